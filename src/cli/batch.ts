import { DmlError, Engine, type Position, type Value } from '../index.ts';
import { Streams } from './streams.ts';

export interface BatchOptions {
  readonly workspace?: string;
  readonly write?: boolean;
  readonly set?: readonly (readonly [string, Value])[];
  readonly threads?: number;
  /** In megabytes. */
  readonly memory?: number;
  readonly timing?: boolean;
}

/** Runs `work` on a fresh engine, and sets the exit status. */
export function runBatch(options: BatchOptions, work: (engine: Engine) => void): void {
  const streams = new Streams();
  let started = false;
  const onStatement = ({ file, line, column, text }: Position, milliseconds: number): void => {
    if (options.timing && started)
      streams.warn(`${milliseconds.toFixed(1)} ms  ${file}:${line}  ${text.slice(column - 1, column + 99)}`);
    else streams.flush();
  };
  const engine = new Engine({
    batch: true,
    threads: options.threads,
    memory: options.memory && options.memory * 2 ** 20,
    onOutput: streams.print,
    onNotice: streams.warn,
    onProgress: streams.progress,
    onStatement,
  });
  streams.maySave = () => engine.status.writable || engine.status.unsaved.length > 0;
  reporting(streams, () => {
    for (const [name, value] of options.set ?? []) engine.define(name, value);
    if (options.workspace !== undefined) engine.attach(options.workspace, { write: options.write });
    started = true;
    work(engine);
  });
  reporting(streams, () => engine.close());
}

/** Shows the error in which `work` ends, if any, and makes it the exit status. */
export function reporting(streams: Streams, work: () => void): void {
  try {
    work();
  } catch (error) {
    if (!(error instanceof DmlError)) throw error;
    process.exitCode = 1;
    streams.warn(error.describe());
  }
  streams.flush();
}
