import { Worker } from 'node:worker_threads';
import { INTERRUPT, type Report, type Service, type Settings, SIGNAL_COUNT, SKIPPING, UNSHOWN } from './protocol.ts';

/** The screen's end of the engine's thread. Calls are answered in order. */
export class Link {
  private readonly signals = new Int32Array(new SharedArrayBuffer(SIGNAL_COUNT * 4));
  private readonly worker: Worker;
  private readonly waiting: { resolve: (value: never) => void; reject: (error: Error) => void }[] = [];

  constructor(
    settings: Settings,
    onReport: (report: Exclude<Report, { kind: 'answer' }>) => void,
    onLoss: (error: Error) => void,
  ) {
    const workerData = { signals: this.signals, settings };
    this.worker = new Worker(new URL('./engine-worker.js', import.meta.url), { workerData, execArgv: [] });
    this.worker.on('error', onLoss).on('message', (report: Report) => {
      if (report.kind !== 'answer') onReport(report);
      else if (report.problem === undefined) this.waiting.shift()?.resolve(report.value as never);
      else this.waiting.shift()?.reject(new Error(report.problem));
    });
  }

  call<Name extends keyof Service>(name: Name, ...args: Parameters<Service[Name]>): Promise<ReturnType<Service[Name]>> {
    // A Ctrl-C that came just too late for the last call is not meant for this one.
    if (this.waiting.length === 0) Atomics.store(this.signals, INTERRUPT, 0);
    this.worker.postMessage({ name, args });
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  interrupt(): void {
    Atomics.store(this.signals, INTERRUPT, 1);
  }

  /** Lets the engine print that many more characters. */
  shown(count: number): void {
    Atomics.sub(this.signals, UNSHOWN, count);
    Atomics.notify(this.signals, UNSHOWN);
  }

  skipOutput(skips: boolean): void {
    Atomics.store(this.signals, SKIPPING, Number(skips));
  }

  async close(): Promise<void> {
    if (this.worker.threadId < 0) return;
    if (this.waiting.length > 0) this.interrupt();
    this.skipOutput(true);
    await this.call('close');
    await this.worker.terminate();
  }
}
