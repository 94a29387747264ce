import { type MessagePort, workerData } from 'node:worker_threads';
import { blendKernel } from './blend.ts';
import { cascadeKernel } from './cascade.ts';
import { intakeKernel, outflowKernel } from './file-blocks.ts';
import { foldKernel } from './fold.ts';
import { type Assignment, CHUNKS_DONE, cancel, type Finding, type Kernel, NEXT_CHUNK, unpack } from './kernel.ts';
import { collectGarbage } from './memory.ts';
import { regroupKernel } from './regroup.ts';
import { reserveKernel } from './reserve.ts';
import { seriesKernel } from './series.ts';
import { spreadKernel } from './spread.ts';
import { sweepKernel } from './sweep.ts';
import { transferKernel } from './transfer.ts';

const KERNELS: Kernel<never, Finding>[] = [
  blendKernel,
  cascadeKernel,
  foldKernel,
  intakeKernel,
  outflowKernel,
  regroupKernel,
  reserveKernel,
  seriesKernel,
  spreadKernel,
  sweepKernel,
  transferKernel,
];
const port = workerData as MessagePort;

function help({ kernel, job, chunks, control }: Assignment): void {
  let work: ((chunk: number) => Finding | undefined) | undefined;
  for (let chunk = Atomics.add(control, NEXT_CHUNK, 1); chunk < chunks; chunk = Atomics.add(control, NEXT_CHUNK, 1)) {
    try {
      work ??= KERNELS.filter(({ name }) => name === kernel)[0].prepare(unpack(job) as never);
      const found = work(chunk);
      if (found) port.postMessage({ chunk, found });
      if (found?.stop) cancel(control, chunks);
    } catch (error) {
      port.postMessage({ chunk, failure: String(error) });
      cancel(control, chunks);
    }
    Atomics.add(control, CHUNKS_DONE, 1);
    Atomics.notify(control, CHUNKS_DONE);
  }
}

port.on('message', (message: Assignment | 'collect') => (message === 'collect' ? collectGarbage() : help(message)));
