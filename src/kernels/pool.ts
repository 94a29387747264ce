import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { DmlError, Interruption } from '../errors/dml-error.ts';
import { CHUNKS_DONE, cancel, type Finding, type Kernel, NEXT_CHUNK, pack, type Report } from './kernel.ts';
import { sharedIntegers } from './memory.ts';

/** A job of fewer cells is over before a second thread could help. */
export const PARALLEL_CELLS = 1 << 19;

/** No chunk takes this long, so a worker that has been silent for it is lost. */
const PATIENCE_MS = 120_000;

interface Helper {
  readonly worker: Worker;
  readonly port: MessagePort;
}

/**
 * Runs kernels. The calling thread takes chunks too, so it never waits for a worker to start, and a chunk's result
 * does not depend on who ran it.
 */
export class Pool {
  /** Whether the running work must finish, as a rollback must after an interruption. */
  mustFinish: () => boolean = () => false;
  private helpers: Helper[] = [];

  constructor(
    readonly threads: number,
    /** Another thread sets this flag's one cell to stop the running statement. */
    private readonly interrupt: Int32Array | undefined,
  ) {}

  /** Every long loop calls this now and then. */
  poll(): void {
    if (this.interrupt && Atomics.load(this.interrupt, 0) !== 0 && !this.mustFinish()) throw new Interruption();
  }

  /** Starts the workers ahead of the first job that wants them. */
  warmUp(): void {
    while (this.helpers.length < this.threads - 1) {
      const { port1, port2 } = new MessageChannel();
      const options = { workerData: port2, transferList: [port2], execArgv: [] };
      const worker = new Worker(new URL('./kernel-worker.js', import.meta.url), options);
      // A worker that dies before it claims a chunk only leaves more for the others.
      worker.on('error', () => this.close()).unref();
      this.helpers.push({ worker, port: port1 });
    }
  }

  /** Runs every chunk, and returns the findings in chunk order. Chunks before one that stops the job all finish. */
  run<Job, Found extends Finding>(kernel: Kernel<Job, Found>, job: Job, chunks: number, parallel: boolean): Found[] {
    const together = parallel && chunks > 1 && this.threads > 1;
    const control = together ? sharedIntegers(2) : new Int32Array(2);
    if (together) {
      this.warmUp();
      const assignment = { kernel: kernel.name, job: pack(job), chunks, control };
      for (const { port } of this.helpers) port.postMessage(assignment);
    }
    const reports: Report[] = [];
    try {
      const work = kernel.prepare(job);
      for (
        let chunk = Atomics.add(control, NEXT_CHUNK, 1);
        chunk < chunks;
        chunk = Atomics.add(control, NEXT_CHUNK, 1)
      ) {
        Atomics.add(control, CHUNKS_DONE, 1);
        const found = work(chunk);
        if (found) reports.push({ chunk, found });
        if (found?.stop) break;
        this.poll();
      }
    } finally {
      cancel(control, chunks);
      if (together) this.gather(control, chunks, reports);
    }
    const failure = reports.find((report) => report.failure)?.failure;
    if (failure) throw new DmlError(`a worker thread failed: ${failure}`);
    reports.sort((a, b) => a.chunk - b.chunk);
    const stop = reports.findIndex(({ found }) => found?.stop);
    return reports.slice(0, stop < 0 ? undefined : stop + 1).map(({ found }) => found as Found);
  }

  /** Has every worker let go of the buffers that it no longer refers to. */
  collect(): void {
    for (const { port } of this.helpers) port.postMessage('collect');
  }

  close(): void {
    for (const { worker } of this.helpers) void worker.terminate();
    this.helpers = [];
  }

  private gather(control: Int32Array, chunks: number, reports: Report[]): void {
    for (let done = Atomics.load(control, CHUNKS_DONE); done < chunks; done = Atomics.load(control, CHUNKS_DONE)) {
      if (Atomics.wait(control, CHUNKS_DONE, done, PATIENCE_MS) !== 'timed-out') continue;
      this.close();
      throw new DmlError('a worker thread stopped answering');
    }
    for (const { port } of this.helpers) {
      for (let mail = receiveMessageOnPort(port); mail; mail = receiveMessageOnPort(port)) reports.push(mail.message);
    }
  }
}
