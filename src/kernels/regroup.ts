// Folds cells along one axis of an array, for the operators whose result does not depend on the order. On the way, an
// empty cell holds the value that changes nothing, and not NA, so that no loop has a branch to mispredict.
import { endianness } from 'node:os';
import type { Kernel } from './kernel.ts';
import { isShared } from './memory.ts';
import { PARALLEL_CELLS, type Pool } from './pool.ts';
import { compileLoop, type Loop, unrolled } from './unrolled.ts';

export type FreeFold = 'sum' | 'count' | 'least' | 'greatest';

/** The arrays are `slabs` times so many steps of the axis, each `run` cells long. */
export interface Regrouping {
  readonly source: Float64Array;
  readonly target: Float64Array;
  readonly run: number;
  readonly slabs: number;
  readonly sourceSteps: number;
  readonly targetSteps: number;
  /** Pairs of steps: the source's `from[i]` goes into the target's `into[i]`, unless that is -1. */
  readonly from: Int32Array;
  readonly into: Int32Array;
  readonly fold: FreeFold;
  /** The source is a variable's own cells, so its empty ones are NA, and each counts as one. */
  readonly isFirst: boolean;
  /** The target's empty cells are to be NA. */
  readonly isLast: boolean;
  /** The target is not emptied first. */
  readonly goesOn?: boolean;
}

/** No value leaves a cell `empty`. The texts take `value#` into `target[to#]`, from a variable's own cells and later. */
export const FOLDS: Readonly<Record<FreeFold, { empty: number; first: string; next?: string }>> = {
  sum: { empty: -0, first: 'if (value# === value#) target[to#] += value# + 0;', next: 'target[to#] += value#;' },
  count: { empty: -0, first: 'if (value# === value#) target[to#]++;', next: 'target[to#] += value#;' },
  least: { empty: Infinity, first: 'if (value# < target[to#]) target[to#] = value#;' },
  greatest: { empty: -Infinity, first: 'if (value# > target[to#]) target[to#] = value#;' },
};

type Ends = [source: Float64Array, target: Float64Array, start: number, goal: number];

/** The two inner loops of a fold: along neighbouring cells, and along the pairs. */
class Loops {
  private runs: Loop<Ends> | undefined;
  private pairs: Loop<[...Ends, from: Int32Array, into: Int32Array, run: number]> | undefined;

  constructor(private readonly writes: string) {}

  get alongRun(): NonNullable<Loops['runs']> {
    const reads = 'const value# = source[(start + @) | 0], to# = (goal + @) | 0;';
    this.runs ??= compileLoop({ parameters: 'source, target, start, goal', reads, writes: this.writes });
    return this.runs;
  }

  get alongPairs(): NonNullable<Loops['pairs']> {
    this.pairs ??= compileLoop({
      parameters: 'source, target, start, goal, from, into, run',
      reads: `const value# = source[(start + Math.imul(from[@], run)) | 0], step# = into[@],
        to# = (goal + Math.imul(step#, run)) | 0;`,
      writes: `if (step# >= 0) ${this.writes}`,
    });
    return this.pairs;
  }
}

const loops = new Map<string, Loops>();

const HIGH_WORD = endianness() === 'LE' ? 1 : 0;
const NAN_BITS = 0x7ff80000;

/** Makes the empty cells NA. The high word tells them, since sums are whole. */
const markEmpty = unrolled<[words: Int32Array, start: number, empty: number]>({
  parameters: 'words, start, empty',
  reads: `const at# = (start + @) * 2 + ${HIGH_WORD}, word# = words[at#], other# = word# ^ empty;`,
  writes: `words[at#] = word# | (~((other# | ((0 - other#) | 0)) >> 31) & ${NAN_BITS});`,
});

/** A chunk's part of the target stays in the cache from being emptied to being finished. */
const CHUNK_CELLS = 1 << 15;
const LEAST_WIDTH = 1024;
const CALL_PAIRS = 1 << 11;
/** With shorter runs, or with fewer cells in all, the loop along the pairs does it all, which saves compiling another. */
const LONG_RUN = 12;
const MANY_CELLS = 1 << 17;
/** Slabs with fewer pairs go together, as if they were one with the pairs repeated, if there are many. */
const FEW_PAIRS = 32;

/** A chunk has several small slabs, or a stretch of the runs of one large slab. */
function chunksOf({ run, slabs, from, targetSteps }: Regrouping): { together: number; pieces: number; width: number } {
  const together = Math.max(1, Math.min(slabs, Math.floor(CHUNK_CELLS / (run * Math.max(from.length, targetSteps)))));
  const pieces = Math.ceil(run / Math.max(LEAST_WIDTH, Math.floor(CHUNK_CELLS / targetSteps)));
  return { together, pieces, width: Math.ceil(run / pieces) };
}

function repeated(steps: Int32Array, count: number, stride: number): Int32Array {
  const all = new Int32Array(steps.length * count);
  for (let slab = 0, at = 0; slab < count; slab++) {
    for (let step = 0; step < steps.length; step++) all[at++] = steps[step] < 0 ? -1 : steps[step] + slab * stride;
  }
  return all;
}

type Slab = Pick<Regrouping, 'source' | 'target' | 'from' | 'into' | 'run'>;

/** Folds `length` neighbouring cells for each pair. The slab starts at `start` in the source, and `goal` in the target. */
type SlabFold = (slab: Slab, loops: Loops, pairs: number, start: number, goal: number, length: number) => void;

const byRuns: SlabFold = ({ source, target, from, into, run }, { alongRun }, pairs, start, goal, length) => {
  for (let pair = 0; pair < pairs; pair++) {
    if (into[pair] >= 0) alongRun(0, length, 0, source, target, start + from[pair] * run, goal + into[pair] * run);
  }
};

const byPairs: SlabFold = ({ source, target, from, into, run }, { alongPairs }, pairs, start, goal, length) => {
  for (let pair = 0; pair < pairs; pair += CALL_PAIRS) {
    const past = Math.min(pair + CALL_PAIRS, pairs);
    for (let at = 0; at < length; at++)
      alongPairs(pair, past, 0, source, target, start + at, goal + at, from, into, run);
  }
};

/** A loop of its own keeps its caller from growing hot, and being compiled with all that it calls. */
function times(count: number, work: (index: number) => unknown): void {
  for (let index = 0; index < count; index++) work(index);
}

export const regroupKernel: Kernel<Regrouping, never> = {
  name: 'regroup',
  prepare(job) {
    const { source, target, slabs, sourceSteps, targetSteps, isLast } = job;
    const [run, pairs] = [job.run | 0, job.from.length];
    const { empty, first, next = first } = FOLDS[job.fold];
    const text = job.isFirst ? first : next;
    const own = loops.get(text) ?? new Loops(text);
    loops.set(text, own);
    const { together, pieces, width } = chunksOf(job);
    const joins = pairs < FEW_PAIRS && together > 1 && slabs > together;
    const from = joins ? repeated(job.from, together, sourceSteps) : job.from;
    const into = joins ? repeated(job.into, together, targetSteps) : job.into;
    const slab = { source, target, from, into, run };
    const words = new Int32Array(target.buffer, target.byteOffset, isLast ? target.length * 2 : 0);
    const emptyWord = new Int32Array(Float64Array.of(empty).buffer)[HIGH_WORD];
    const fold = run >= LONG_RUN && pairs * run * slabs >= MANY_CELLS ? byRuns : byPairs;
    const [sourceSlab, targetSlab] = [sourceSteps * run, targetSteps * run];
    return (chunk) => {
      const [done, column] = [Math.floor(chunk / pieces) * together, (chunk % pieces) * width];
      const [count, length] = [Math.min(together, slabs - done), Math.min(width, run - column) | 0];
      const [start, goal] = [done * sourceSlab + column, done * targetSlab + column];
      const [stretches, cells] = pieces > 1 ? [targetSteps, length] : [1, count * targetSlab];
      const [calls, taken] = joins ? [1, count * pairs] : [count, pairs];
      if (!job.goesOn) times(stretches, (at) => target.fill(empty, goal + at * run, goal + at * run + cells));
      times(calls, (at) => fold(slab, own, taken, (start + at * sourceSlab) | 0, (goal + at * targetSlab) | 0, length));
      if (isLast) times(stretches, (at) => markEmpty(cells, words, (goal + at * run) | 0, emptyWord));
      return undefined;
    };
  },
};

export function regroup(pool: Pool, job: Regrouping): void {
  const { source, target, run, slabs, from } = job;
  if (target.length === 0) return;
  // The pairs are copied to each thread, so they must be few beside the cells.
  const isLarge = from.length * run * slabs >= PARALLEL_CELLS && run * slabs >= 16;
  const { together, pieces } = chunksOf(job);
  pool.run(regroupKernel, job, Math.ceil(slabs / together) * pieces, isLarge && isShared(source) && isShared(target));
}
