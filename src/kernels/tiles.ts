// For a routine that needs each series in one piece. Series that lie across the array's grain are copied, a tile at a
// time, into a buffer that fits the cache.
import { laneOffset } from './lanes.ts';
import type { Bundle, BundleRoutine } from './running.ts';

/** Reads `count` values from `from` on, and writes as many results from `to` on. */
export type Routine = (values: Float64Array, from: number, results: Float64Array, to: number, count: number) => void;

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

/** One array's part in a tile. */
class Tile {
  readonly cells: Float64Array;
  /** Where each series starts in `cells`. */
  readonly offsets: Int32Array;
  /** Undefined where a series is in one piece already, and is used in place. */
  private readonly steps: Int32Array | undefined;

  constructor(
    private readonly bundle: Bundle,
    length: number,
  ) {
    const { origins, along } = bundle;
    this.steps = along === 1 ? undefined : new Int32Array(length).map((_, step) => laneOffset(along, step));
    this.cells = this.steps ? new Float64Array(origins.length * length) : bundle.cells;
    this.offsets = this.steps ? origins.map((_, series) => series * length) : origins;
  }

  transfer(move: typeof gather, width: number): void {
    if (this.steps) move(this.bundle.cells, this.bundle.origins, width, this.steps, this.cells);
  }
}

export function tiledRoutine(routine: Routine, source: Bundle, target: Bundle, length: number): BundleRoutine {
  const [values, results] = [new Tile(source, length), new Tile(target, length)];
  return (width, starts) => {
    values.transfer(gather, width);
    for (let series = 0; series < width; series++) {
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
    results.transfer(scatter, width);
  };
}
