import { DmlError, Engine, type Position, type Value } from '../index.ts';
import { Streams } from './streams.ts';

export interface BatchOptions {
  readonly workspace?: string;
  readonly write?: boolean;
  readonly set?: readonly (readonly [string, Value])[];
  readonly threads?: number;
  readonly timing?: boolean;
}

/** Runs `work` on a fresh engine, and returns the exit status. */
export function runBatch(options: BatchOptions, work: (engine: Engine) => void): number {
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
    onOutput: streams.print,
    onNotice: streams.warn,
    onProgress: streams.progress,
    onStatement,
  });
  try {
    for (const [name, value] of options.set ?? []) engine.define(name, value);
    if (options.workspace !== undefined) engine.attach(options.workspace, { write: options.write });
    started = true;
    work(engine);
    return 0;
  } catch (error) {
    if (!(error instanceof DmlError)) throw error;
    streams.warn(error.describe());
    return 1;
  } finally {
    engine.close();
    streams.flush();
  }
}
