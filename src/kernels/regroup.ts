// Folds cells along one axis of an array, for the operators whose result does not depend on the order. On the way, an
// empty cell holds the value that changes nothing, and not NA, so that no loop has a branch to mispredict.
import { endianness } from 'node:os';
import type { Kernel } from './kernel.ts';
import { isShared } from './memory.ts';
import { PARALLEL_CELLS, type Pool } from './pool.ts';

export type FreeFold = 'sum' | 'count' | 'least' | 'greatest';

/** The arrays are `slabs` times so many steps of the axis, each `run` cells long. */
export interface Regrouping {
  readonly source: Float64Array;
  readonly target: Float64Array;
  readonly run: number;
  readonly slabs: number;
  readonly sourceSteps: number;
  readonly targetSteps: number;
  /** Pairs of steps: the source's `from[i]` goes into the target's `into[i]`. */
  readonly from: Int32Array;
  readonly into: Int32Array;
  readonly fold: FreeFold;
  /** The source is a variable's own cells, so its empty ones are NA, and each counts as one. */
  readonly isFirst: boolean;
  /** The target's empty cells are to be NA. */
  readonly isLast: boolean;
}

/** For each pair, folds `run` neighbouring cells into as many. */
type Loop = (source: Float64Array, target: Float64Array, from: Int32Array, into: Int32Array, run: number) => void;

const addPresent: Loop = (source, target, from, into, run) => {
  for (let pair = 0; pair < from.length; pair++) {
    for (let at = from[pair] * run, to = into[pair] * run, end = at + run; at < end && to >= 0; at++, to++) {
      if (!Number.isNaN(source[at])) target[to] += source[at] + 0;
    }
  }
};

const countPresent: Loop = (source, target, from, into, run) => {
  for (let pair = 0; pair < from.length; pair++) {
    for (let at = from[pair] * run, to = into[pair] * run, end = at + run; at < end && to >= 0; at++, to++) {
      if (!Number.isNaN(source[at])) target[to]++;
    }
  }
};

const add: Loop = (source, target, from, into, run) => {
  if (run === 1) {
    for (let pair = 0; pair < from.length; pair++) target[into[pair]] += source[from[pair]];
    return;
  }
  for (let pair = 0; pair < from.length; pair++) {
    const at = Math.imul(from[pair], run);
    const to = Math.imul(into[pair], run);
    for (let step = 0; step < run; step++) target[(to + step) | 0] += source[(at + step) | 0];
  }
};

const takeLeast: Loop = (source, target, from, into, run) => {
  for (let pair = 0; pair < from.length; pair++) {
    for (let at = from[pair] * run, to = into[pair] * run, end = at + run; at < end && to >= 0; at++, to++) {
      if (source[at] < target[to]) target[to] = source[at];
    }
  }
};

const takeGreatest: Loop = (source, target, from, into, run) => {
  for (let pair = 0; pair < from.length; pair++) {
    for (let at = from[pair] * run, to = into[pair] * run, end = at + run; at < end && to >= 0; at++, to++) {
      if (source[at] > target[to]) target[to] = source[at];
    }
  }
};

/** No value leaves a cell `empty`. Only a fan from a variable's own cells may lead to -1, which leaves a pair out. */
export const FOLDS: Readonly<Record<FreeFold, { empty: number; first: Loop; next: Loop }>> = {
  sum: { empty: -0, first: addPresent, next: add },
  count: { empty: -0, first: countPresent, next: add },
  least: { empty: Infinity, first: takeLeast, next: takeLeast },
  greatest: { empty: -Infinity, first: takeGreatest, next: takeGreatest },
};

/** Short calls let V8 swap in optimised code early. */
const CALL_CELLS = 1 << 14;
/** A chunk's part of the target stays in the cache from being emptied to being finished. */
const CHUNK_CELLS = 1 << 15;

function repeated(steps: Int32Array, times: number, stride: number): Int32Array {
  const all = new Int32Array(steps.length * times);
  for (let time = 0, at = 0; time < times; time++) {
    for (let step = 0; step < steps.length; step++) all[at++] = steps[step] < 0 ? -1 : steps[step] + time * stride;
  }
  return all;
}

const HIGH_WORD = endianness() === 'LE' ? 1 : 0;
const NAN_BITS = 0x7ff80000;

function markEmpty(words: Int32Array, from: number, to: number, empty: number): void {
  for (let at = from + HIGH_WORD; at < to; at += 2) {
    const difference = words[at] ^ empty;
    words[at] |= ~((difference | -difference) >> 31) & NAN_BITS;
  }
}

/** Makes the empty cells NA. The high word tells them, since sums are whole. */
function settle({ buffer, byteOffset, length }: Float64Array, fold: FreeFold): void {
  const words = new Int32Array(buffer, byteOffset, length * 2);
  const empty = new Int32Array(Float64Array.of(FOLDS[fold].empty).buffer)[HIGH_WORD];
  for (let from = 0; from < words.length; from += CALL_CELLS) {
    markEmpty(words, from, Math.min(from + CALL_CELLS, words.length), empty);
  }
}

/** Small slabs go together, as if they were one with the pairs repeated. */
function slabsPerChunk({ run, slabs, from, targetSteps }: Regrouping): number {
  return Math.max(1, Math.min(slabs, Math.floor(CHUNK_CELLS / (run * Math.max(from.length, targetSteps, 1)))));
}

export const regroupKernel: Kernel<Regrouping, never> = {
  name: 'regroup',
  prepare(job) {
    const { run, slabs, sourceSteps, targetSteps, fold } = job;
    const together = slabsPerChunk(job);
    const from = together > 1 ? repeated(job.from, together, sourceSteps) : job.from;
    const into = together > 1 ? repeated(job.into, together, targetSteps) : job.into;
    const loop = FOLDS[fold][job.isFirst ? 'first' : 'next'];
    const pairsPerCall = Math.ceil(CALL_CELLS / run);
    return (chunk) => {
      const [first, end] = [chunk * together, Math.min((chunk + 1) * together, slabs)];
      const source = job.source.subarray(first * sourceSteps * run);
      const target = job.target.subarray(first * targetSteps * run, end * targetSteps * run).fill(FOLDS[fold].empty);
      for (let pair = 0, pairs = (end - first) * job.from.length; pair < pairs; pair += pairsPerCall) {
        const past = Math.min(pair + pairsPerCall, pairs);
        loop(source, target, from.subarray(pair, past), into.subarray(pair, past), run | 0);
      }
      if (job.isLast) settle(target, fold);
      return undefined;
    };
  },
};

export function regroup(pool: Pool, job: Regrouping): void {
  const { source, target, run, slabs, from } = job;
  if (target.length === 0) return;
  // The pairs are copied to each thread, so they must be few beside the cells.
  const isLarge = from.length * run * slabs >= PARALLEL_CELLS && run * slabs >= 16;
  pool.run(regroupKernel, job, Math.ceil(slabs / slabsPerChunk(job)), isLarge && isShared(source) && isShared(target));
}
