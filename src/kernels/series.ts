// Runs a routine over every series of an array along one axis, a bundle of neighbouring series at a time.
import { Fault, type FaultKind } from './arithmetic.ts';
import type { Finding, Kernel } from './kernel.ts';
import { type Lane, offsetAt, product, simplify } from './lanes.ts';
import { isShared } from './memory.ts';
import { PARALLEL_CELLS, type Pool } from './pool.ts';
import { type Ranking, ranker } from './ranking.ts';
import { type Bundle, type BundleRoutine, type Running, sizeOf, WIDEST_BUNDLE, type Window } from './running.ts';
import { SHORT_WINDOW, scanRoutine } from './scan.ts';
import { rowsNeeded, slideRoutine } from './slide.ts';
import { type Smoothing, smoother } from './smoothing.ts';
import { FRESH_CODE_CELLS, type Operand } from './sweep.ts';
import { tiledRoutine } from './tiles.ts';

/** A routine as plain data, which can be sent to another thread. */
export type Recipe = Running | Ranking | Smoothing;

/** How the series lie. */
interface Setting {
  /** That of the longest. */
  readonly length: number;
  /** Neighbours in memory belong to different series. */
  readonly across: boolean;
  /** The job is long enough for code of its own. */
  readonly fresh: boolean;
}

function longWindow({ window }: Running): Window | undefined {
  return window && sizeOf(window) > SHORT_WINDOW ? window : undefined;
}

function routineOf(recipe: Recipe, source: Bundle, target: Bundle, { length, across, fresh }: Setting): BundleRoutine {
  if (recipe.kind !== 'running') {
    return tiledRoutine(recipe.kind === 'rank' ? ranker(recipe, length) : smoother(recipe), source, target, length);
  }
  if (longWindow(recipe)) return slideRoutine(recipe, source, target, length, fresh);
  return scanRoutine(recipe, source, target, across, fresh);
}

const ORIGIN = new Int32Array(1);

/** The recipe for one series at a time. It keeps its buffers, since a loop may call it for each cell. */
export function singleRoutine(recipe: Recipe): (values: Float64Array, results: Float64Array) => void {
  const starts = new Int32Array(2);
  let [source, target] = [new Float64Array(0), new Float64Array(0)];
  let routine: BundleRoutine | undefined;
  return (values, results) => {
    const { length } = values;
    if (!routine || source.length < length) {
      [source, target] = [new Float64Array(length * 2), new Float64Array(length * 2)];
      const [from, to] = [source, target].map((cells) => ({ cells, origins: ORIGIN, along: 1 }));
      routine = routineOf(recipe, from, to, { length: source.length, across: false, fresh: false });
    }
    source.set(values);
    starts[1] = length;
    routine(1, starts);
    for (let index = 0; index < length; index++) results[index] = target[index];
  };
}

/** An array whose lanes lead from one series to another, and `along` through each. */
interface Side extends Operand {
  readonly along: Lane;
}

interface SeriesJob {
  readonly recipe: Recipe;
  readonly sizes: number[];
  readonly source: Side;
  readonly target: Side;
  readonly starts: Int32Array;
  readonly across: boolean;
  /** Series in a bundle. */
  readonly width: number;
  readonly bundlesPerChunk: number;
}

interface SeriesFault extends Finding {
  readonly kind: FaultKind;
}

/** What a routine keeps at hand for one bundle should fit the cache. */
const WORKING_CELLS = 1 << 15;
/** Series that lie far apart are each a stream from memory, and the processor follows only so many. */
const STREAMS = 32;
const CHUNK_CELLS = 1 << 17;

/** Fills in where the series from the `first` on start. */
function findOrigins(side: Side, sizes: readonly number[], first: number, width: number, origins: Int32Array): void {
  const [lane] = side.lanes;
  for (let series = 0; series < width; ) {
    const row = offsetAt(side, sizes, Math.floor((first + series) / sizes[0]), 1) | 0;
    let column = ((first + series) % sizes[0]) | 0;
    const end = Math.min(width, series + sizes[0] - column) | 0;
    if (typeof lane === 'number') while (series < end) origins[series++] = row + Math.imul(lane, column++);
    else while (series < end) origins[series++] = row + lane[column++];
  }
}

export const seriesKernel: Kernel<SeriesJob, SeriesFault> = {
  name: 'series',
  prepare({ recipe, sizes, source, target, starts, across, width, bundlesPerChunk }) {
    const [from, to] = [source, target].map(({ cells, along }) => ({ cells, along, origins: new Int32Array(width) }));
    const [total, length] = [product(sizes), starts[starts.length - 1]];
    const passes = recipe.kind === 'running' && longWindow(recipe) ? 4 : 1;
    const fresh = total * length * passes >= FRESH_CODE_CELLS;
    const routine = routineOf(recipe, from, to, { length, across, fresh });
    return (chunk) => {
      const end = Math.min(total, (chunk + 1) * bundlesPerChunk * width);
      try {
        for (let first = chunk * bundlesPerChunk * width; first < end; first += width) {
          const count = Math.min(width, end - first) | 0;
          findOrigins(source, sizes, first, count, from.origins);
          findOrigins(target, sizes, first, count, to.origins);
          routine(count, starts);
        }
      } catch (fault) {
        if (!(fault instanceof Fault)) throw fault;
        return { stop: true, kind: fault.kind };
      }
      return undefined;
    };
  },
};

function widthFor(recipe: Recipe, length: number, across: boolean): number {
  if (recipe.kind !== 'running') return Math.ceil(WORKING_CELLS / length);
  const window = longWindow(recipe);
  if (!window) return across ? WIDEST_BUNDLE : Math.ceil(WORKING_CELLS / length);
  const width = Math.ceil(WORKING_CELLS / rowsNeeded(window, length));
  return across ? width : Math.min(width, Math.max(STREAMS, Math.floor(WIDEST_BUNDLE / length)));
}

/**
 * Runs the recipe along one axis, from one array to another, which have a lane for each axis. Each stretch
 * between two of `starts` is a series by itself.
 */
export function runSeries(
  pool: Pool,
  recipe: Recipe,
  allSizes: readonly number[],
  axis: number,
  starts: Int32Array,
  [from, to]: readonly Operand[],
): void {
  const cells = product(allSizes);
  if (cells === 0) return;
  const sizes = allSizes.with(axis, 1);
  const [source, target] = [from, to].map((side) => ({
    ...side,
    lanes: side.lanes.with(axis, 0),
    along: side.lanes[axis],
  }));
  simplify(sizes, [source, target]);
  const [length, count] = [allSizes[axis], product(sizes)];
  const across = axis !== allSizes.findIndex((size) => size > 1);
  const width = Math.min(count, WIDEST_BUNDLE, widthFor(recipe, length, across));
  const bundlesPerChunk = Math.ceil(CHUNK_CELLS / (width * length));
  const job = { recipe, sizes, source, target, starts, across, width, bundlesPerChunk };
  const parallel = cells >= PARALLEL_CELLS && isShared(target.cells);
  const [fault] = pool.run(seriesKernel, job, Math.ceil(count / (width * bundlesPerChunk)), parallel);
  if (fault) throw new Fault(fault.kind);
}
