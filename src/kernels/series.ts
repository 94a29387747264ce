// Runs a routine over every series of an array along one axis. Series that lie across the array's grain are copied a
// tile at a time into a buffer that fits the cache, so that a routine only ever sees consecutive cells.
import { Fault, type FaultKind } from './arithmetic.ts';
import type { Finding, Kernel } from './kernel.ts';
import { type Lane, laneOffset, offsetAt, product, simplify } from './lanes.ts';
import { isShared } from './memory.ts';
import { PARALLEL_CELLS, type Pool } from './pool.ts';
import { type Ranking, ranker } from './ranking.ts';
import { type Accumulation, accumulator, type Routine, type Window, windowFolder } from './running.ts';
import { type Smoothing, smoother } from './smoothing.ts';
import type { Operand } from './sweep.ts';

/** A routine as plain data, which can be sent to another thread. */
export type Recipe = Accumulation | Window | Ranking | Smoothing;

export function routineOf(recipe: Recipe): Routine {
  if (recipe.kind === 'rank') return ranker(recipe);
  if (recipe.kind === 'smoothing') return smoother(recipe);
  return recipe.kind === 'window' ? windowFolder(recipe) : accumulator(recipe);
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
  /** Series in a tile. */
  readonly width: number;
  readonly tilesPerChunk: number;
}

interface SeriesFault extends Finding {
  readonly kind: FaultKind;
}

const TILE_CELLS = 1 << 15;
const WIDEST_TILE = 512;
const CHUNK_CELLS = 1 << 17;

/** Four steps at a time, so that a line of the tile is not fetched again for each. */
function gather(cells: Float64Array, origins: Int32Array, width: number, steps: Int32Array, tile: Float64Array): void {
  const { length } = steps;
  let step = 0;
  for (; step + 4 <= length; step += 4) {
    const [a, b, c, d] = [steps[step], steps[step + 1], steps[step + 2], steps[step + 3]];
    for (let series = 0, at = step; series < width; series++, at = (at + length) | 0) {
      const origin = origins[series];
      tile[at] = cells[(origin + a) | 0];
      tile[(at + 1) | 0] = cells[(origin + b) | 0];
      tile[(at + 2) | 0] = cells[(origin + c) | 0];
      tile[(at + 3) | 0] = cells[(origin + d) | 0];
    }
  }
  for (; step < length; step++) {
    for (let series = 0; series < width; series++) tile[series * length + step] = cells[origins[series] + steps[step]];
  }
}

function scatter(cells: Float64Array, origins: Int32Array, width: number, steps: Int32Array, tile: Float64Array): void {
  const { length } = steps;
  let step = 0;
  for (; step + 4 <= length; step += 4) {
    const [a, b, c, d] = [steps[step], steps[step + 1], steps[step + 2], steps[step + 3]];
    for (let series = 0, at = step; series < width; series++, at = (at + length) | 0) {
      const origin = origins[series];
      cells[(origin + a) | 0] = tile[at];
      cells[(origin + b) | 0] = tile[(at + 1) | 0];
      cells[(origin + c) | 0] = tile[(at + 2) | 0];
      cells[(origin + d) | 0] = tile[(at + 3) | 0];
    }
  }
  for (; step < length; step++) {
    for (let series = 0; series < width; series++) cells[origins[series] + steps[step]] = tile[series * length + step];
  }
}

/** One array's part in a tile: where its series are, and where the routine finds them. */
class Tile {
  readonly cells: Float64Array;
  readonly offsets: Int32Array;
  private readonly origins: Int32Array;
  /** Undefined where a series is consecutive already, and is used in place. */
  private readonly steps: Int32Array | undefined;

  constructor(
    private readonly side: Side,
    private readonly sizes: readonly number[],
    width: number,
    length: number,
  ) {
    this.origins = new Int32Array(width);
    this.steps = side.along === 1 ? undefined : new Int32Array(length).map((_, step) => laneOffset(side.along, step));
    this.cells = this.steps ? new Float64Array(width * length) : side.cells;
    this.offsets = this.steps ? this.origins.map((_, series) => series * length) : this.origins;
  }

  moveTo(first: number, width: number): void {
    const { side, sizes, origins } = this;
    for (let series = 0; series < width; ) {
      const row = offsetAt(side, sizes, Math.floor((first + series) / sizes[0]), 1);
      for (let column = (first + series) % sizes[0]; column < sizes[0] && series < width; column++) {
        origins[series++] = row + laneOffset(side.lanes[0], column);
      }
    }
  }

  transfer(move: typeof gather, width: number): void {
    if (this.steps) move(this.side.cells, this.origins, width, this.steps, this.cells);
  }
}

export const seriesKernel: Kernel<SeriesJob, SeriesFault> = {
  name: 'series',
  prepare({ recipe, sizes, source, target, starts, width, tilesPerChunk }) {
    const routine = routineOf(recipe);
    const [values, results] = [source, target].map((side) => new Tile(side, sizes, width, starts[starts.length - 1]));
    const total = product(sizes);

    function runTile(first: number, count: number): void {
      values.moveTo(first, count);
      results.moveTo(first, count);
      values.transfer(gather, count);
      for (let series = 0; series < count; series++) {
        for (let run = 1; run < starts.length; run++) {
          const start = starts[run - 1];
          routine(
            values.cells,
            values.offsets[series] + start,
            results.cells,
            results.offsets[series] + start,
            starts[run] - start,
          );
        }
      }
      results.transfer(scatter, count);
    }

    return (chunk) => {
      const end = Math.min(total, (chunk + 1) * tilesPerChunk * width);
      try {
        for (let first = chunk * tilesPerChunk * width; first < end; first += width)
          runTile(first, Math.min(width, end - first));
      } catch (fault) {
        if (!(fault instanceof Fault)) throw fault;
        return { stop: true, kind: fault.kind };
      }
      return undefined;
    };
  },
};

/**
 * Runs the recipe along one axis of `sizes`, from `source` to `target`, which have a lane for each axis. Each stretch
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
  const width = Math.min(count, WIDEST_TILE, Math.ceil(TILE_CELLS / length));
  const tilesPerChunk = Math.ceil(CHUNK_CELLS / (width * length));
  const job = { recipe, sizes, source, target, starts, width, tilesPerChunk };
  const parallel = cells >= PARALLEL_CELLS && isShared(target.cells);
  const [fault] = pool.run(seriesKernel, job, Math.ceil(count / (width * tilesPerChunk)), parallel);
  if (fault) throw new Fault(fault.kind);
}
