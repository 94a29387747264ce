import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { DmlError } from '../errors/dml-error.ts';
import { withoutPasswords } from '../errors/passwords.ts';
import { CANCELLED, type Job, type Message, PULSE, TAKEN } from './jobs.ts';
import type { Visitor } from './table.ts';

const POLL_MS = 25;
/** The helper shows a pulse even while a query runs, so one that has been silent for this long is lost. */
const PATIENCE_MS = 300_000;

interface Thread {
  readonly worker: Worker;
  readonly port: MessagePort;
  readonly control: Int32Array;
}

/** Runs the asynchronous libraries on a thread of their own, for an engine that never yields. */
export class Helper {
  private thread: Thread | undefined;

  constructor(private readonly pool: { readonly threads: number; poll(): void }) {}

  scan(job: Job, visitor: Visitor, doing = 'read the file'): void {
    this.run(job, doing, (message) => {
      if (message.kind === 'batch') visitor.take(message.batch);
      if (message.kind === 'headers') this.thread?.port.postMessage({ request: visitor.choose(message.headers) });
    });
  }

  /** Does `work` while DuckDB starts. */
  whileStarting<Result>(work: () => Result): Result {
    const results: Result[] = [];
    this.run(
      { kind: 'start duckdb' },
      'start DuckDB',
      () => {},
      () => results.push(work()),
    );
    return results[0];
  }

  /** Whatever happens, it returns only once the job has ended: DuckDB aborts a process that exits under it. */
  run(job: Job, doing: string, take: (message: Message) => void, meanwhile?: () => void): void {
    this.thread ??= this.start();
    const thread = this.thread;
    const { port, control } = thread;
    control.fill(0);
    // The helper has a copy of the environment, and the PG variables may have changed since it started.
    const environment = job.kind === 'postgres' ? { ...process.env } : undefined;
    port.postMessage({ job, threads: this.pool.threads, environment });
    let message: Message;
    try {
      meanwhile?.();
      for (message = this.next(thread, true); message.kind !== 'done'; message = this.next(thread, true)) {
        take(message);
        Atomics.add(control, TAKEN, 1);
        Atomics.notify(control, TAKEN);
      }
    } catch (error) {
      Atomics.store(control, CANCELLED, 1);
      Atomics.notify(control, TAKEN);
      while (this.thread && this.next(thread, false).kind !== 'done');
      throw error;
    }
    if (message.failure !== undefined) throw new DmlError(`cannot ${doing}: ${withoutPasswords(message.failure)}`);
  }

  close(): void {
    void this.thread?.worker.terminate();
    this.thread = undefined;
  }

  private start(): Thread {
    const { port1, port2 } = new MessageChannel();
    const control = new Int32Array(new SharedArrayBuffer(12));
    const options = { workerData: { port: port2, control }, transferList: [port2], execArgv: [] };
    const worker = new Worker(new URL('./table-worker.js', import.meta.url), options);
    worker.on('error', () => this.thread?.worker === worker && this.close()).unref();
    return { worker, port: port1, control };
  }

  private next({ port, control }: Thread, interruptible: boolean): Message {
    for (let silence = 0; silence < PATIENCE_MS; ) {
      if (interruptible) this.pool.poll();
      const pulse = Atomics.load(control, PULSE);
      const mail = receiveMessageOnPort(port);
      if (mail) return mail.message as Message;
      silence = Atomics.wait(control, PULSE, pulse, POLL_MS) === 'timed-out' ? silence + POLL_MS : 0;
    }
    this.close();
    throw new DmlError('the thread that reads and writes tables stopped answering');
  }
}
