// Text, dimension values and definitions live on the JavaScript heap, and V8 ends the process when that is full.
import { getHeapStatistics } from 'node:v8';
import { DmlError } from '../errors/dml-error.ts';
import { collectGarbage } from './memory.ts';

const MEGABYTE = 2 ** 20;
const BYTES_BETWEEN_CHECKS = 16 * MEGABYTE;
/** The stated limit takes in the space for young objects, which holds nothing for long. It is at most this large. */
const NURSERY_BYTES = 192 * MEGABYTE;
/** Of the heap's limit. The gap between the two keeps a nearly full heap from being collected at every check. */
const [CROWDED, FULL] = [0.75, 0.65];

let unchecked = 0;

/** Whatever may fill the heap says here about how much it is taking, and is refused while there is still room to go on. */
export function claimHeap(bytes: number): void {
  unchecked += bytes;
  if (unchecked < BYTES_BETWEEN_CHECKS) return;
  unchecked = 0;
  const { used_heap_size: used, heap_size_limit: whole } = getHeapStatistics();
  const limit = whole - Math.min(NURSERY_BYTES, whole / 2);
  if (used + bytes < limit * CROWDED) return;
  collectGarbage();
  if (getHeapStatistics().used_heap_size + bytes < limit * FULL) return;
  throw new DmlError(`not enough memory: this would fill Node's heap of ${Math.round(whole / MEGABYTE)} MB`, {
    fix: 'It holds text, dimension values and rows. NODE_OPTIONS=--max-old-space-size=MEGABYTES gives it more room.',
  });
}
