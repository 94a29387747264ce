import { totalmem } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { DmlError } from '../errors/dml-error.ts';
import { coolDown } from './warm.ts';

/** Arrays of fewer cells are private to their thread and left to the garbage collector. */
export const SHARED_CELLS = 1 << 16;

const MEGABYTE = 2 ** 20;
/** A spare buffer serves a request of down to this fraction of its size. */
const LOOSEST_FIT = 4;

export function isShared(cells: ArrayBufferView): boolean {
  return cells.buffer instanceof SharedArrayBuffer;
}

const serials = new WeakMap<ArrayBufferLike, number>();
let lastSerial = 0;

/** A number from 1 up that stays with a buffer. */
export function serialOf(buffer: ArrayBufferLike): number {
  if (!serials.has(buffer)) serials.set(buffer, ++lastSerial);
  return serials.get(buffer) as number;
}

export function sharedIntegers(length: number): Int32Array {
  return new Int32Array(new SharedArrayBuffer(length * 4));
}

/** Shared buffers put no pressure on the collector, so dropping one frees nothing until it is asked to run. */
export function collectGarbage(): void {
  coolDown();
  setFlagsFromString('--expose-gc');
  (runInNewContext('gc') as () => void)();
}

/**
 * Counts, budgets and recycles the large arrays. Reuse matters twice: fresh pages cost ten times what writing them
 * does, and a dropped shared buffer stays resident until every thread that saw it has collected garbage.
 */
export class Memory {
  /** Bytes handed out and not yet released. */
  inUse = 0;
  /** Gives up so many bytes of what is kept only to save time, or all of it. */
  reclaim: ((bytes: number) => void) | undefined;
  /** How much of `inUse` that is. */
  reclaimable = 0;
  private spare: ArrayBufferLike[] = [];
  private readonly lent = new WeakSet<ArrayBufferLike>();

  constructor(
    private readonly onDrop: () => void,
    readonly budget: number = Math.min(process.constrainedMemory() || Infinity, totalmem()) * 0.85,
  ) {}

  /** An array whose contents are left over from its last use. */
  allocate(length: number): Float64Array {
    if (length < SHARED_CELLS) return new Float64Array(length);
    const bytes = length * 8;
    this.check(bytes);
    const fits = this.spare.findIndex(({ byteLength }) => byteLength >= bytes && byteLength <= bytes * LOOSEST_FIT);
    const buffer = fits >= 0 ? this.spare.splice(fits, 1)[0] : this.reserve(bytes);
    this.inUse += bytes;
    this.lent.add(buffer);
    return new Float64Array(buffer, 0, length);
  }

  /** An ordinary array, for the library's caller to keep. It must fit the budget now, and is not counted after. */
  forCaller(length: number): Float64Array {
    this.check(length * 8);
    return new Float64Array(length);
  }

  hasRoomFor(bytes: number): boolean {
    return this.inUse - this.reclaimable + bytes <= this.budget;
  }

  /** Refuses to go on unless so many bytes more would fit. */
  check(bytes: number): void {
    if (this.inUse + bytes > this.budget) this.reclaim?.(this.inUse + bytes - this.budget);
    if (this.inUse + bytes > this.budget) throw this.exhausted(bytes);
  }

  /** Counts memory that is allocated elsewhere, until it is refunded. */
  charge(bytes: number): void {
    this.check(bytes);
    this.inUse += bytes;
  }

  refund(bytes: number): void {
    this.inUse -= bytes;
  }

  /** Takes back an array that nothing refers to any more. */
  release(cells: Float64Array): void {
    if (!this.lent.delete(cells.buffer)) return;
    this.inUse -= cells.byteLength;
    this.spare.push(cells.buffer);
    // In a fixed order, a statement that runs again gets the same arrays, and so finds its loops compiled.
    this.spare.sort((a, b) => a.byteLength - b.byteLength || serialOf(a) - serialOf(b));
  }

  dropSpare(): void {
    this.spare = [];
  }

  private reserve(bytes: number): SharedArrayBuffer {
    // Spare buffers that this request has outgrown would otherwise pile up as a variable grows.
    const outgrown = this.spare.filter(({ byteLength }) => byteLength < bytes);
    const waste = outgrown.reduce((sum, { byteLength }) => sum + byteLength, 0);
    if (waste > Math.max(64 * MEGABYTE, bytes / 4)) {
      this.spare = this.spare.slice(outgrown.splice(0).length);
      this.onDrop();
    }
    try {
      // Untouched pages cost nothing, and the room lets the buffer serve a slightly larger request later.
      return new SharedArrayBuffer(Math.ceil((bytes * 1.125) / 4096) * 4096);
    } catch (cause) {
      throw this.exhausted(bytes, cause);
    }
  }

  private exhausted(bytes: number, cause?: unknown): DmlError {
    const [needed, used, budget] = [bytes, this.inUse, this.budget].map((size) => Math.ceil(size / MEGABYTE));
    return new DmlError(`not enough memory: this needs ${needed} MB more, and ${used} of ${budget} MB are in use`, {
      fix: 'Delete variables that are no longer needed, or define mostly empty ones as SPARSE.',
      cause,
    });
  }
}
