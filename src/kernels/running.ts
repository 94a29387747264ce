// Running totals and moving windows. Many series go through each position together, as the lanes of a row, so the
// array is read where it lies whichever way the series run, and the bookkeeping is paid once for a row.
import { compile, generate } from './generate.ts';
import { type Lane, laneOffset } from './lanes.ts';
import {
  EMPTY,
  type Rows,
  type Running,
  rowsText,
  SHORT_WINDOW,
  type Straight,
  scratchBindings,
  straightText,
  type Window,
} from './running-code.ts';

/** Some series in an array. A cell lies at its series' origin plus the offset of its position. */
export interface Bundle {
  readonly cells: Float64Array;
  readonly origins: Int32Array;
  readonly along: Lane;
}

/** Runs through the first `width` series. Each stretch between two of `starts` is a series by itself. */
export type BundleRoutine = (width: number, starts: Int32Array) => void;

interface Compiled {
  make(bindings: object): Rows;
  readonly scratch: Record<string, unknown>;
}

/** Short jobs share their code, since a loop may start one for each cell. */
const compiled = new WeakMap<Running, Compiled>();

function compileRows(running: Running, arrays: readonly string[], fresh: boolean): Compiled {
  const scratch = scratchBindings();
  const rows = { scratch, make: compile<Rows>([...arrays, ...Object.keys(scratch)], rowsText(running), fresh) };
  if (!fresh) compiled.set(running, rows);
  return rows;
}

/** How many values a window takes. */
function sizeOf({ start, stop, step }: Window): number {
  return Math.floor((stop - start) / step) + 1;
}

/** How many rows of partial folds a series of this length needs. */
export function rowsNeeded({ window }: Running, length: number): number {
  return 2 + (window ? Math.min(sizeOf(window), length) : 0);
}

/** The stretch of a series that the window of a position needs. It starts where a block does. */
export function windowSpan(window: Window, position: number): [from: number, to: number] {
  const block = sizeOf(window) * window.step;
  const earliest = Math.max(0, position + Math.min(0, window.start));
  return [earliest - (earliest % block), position + Math.max(0, window.stop) + 1];
}

/** `length` is that of the longest series. `fresh` is for a long job, as in `generate`. */
export function runningRoutine(
  running: Running,
  source: Bundle,
  target: Bundle,
  length: number,
  fresh: boolean,
): BundleRoutine {
  const lanes = source.origins.length;
  const folds = new Float64Array(rowsNeeded(running, length) * lanes).fill(EMPTY[running.fold]);
  const tallies = new Int32Array(running.fold === 'average' ? folds.length : 0);
  const [values, sources, results, targets] = [source.cells, source.origins, target.cells, target.origins];
  const arrays = { values, sources, results, targets, folds, tallies };
  const { make, scratch } = (!fresh && compiled.get(running)) || compileRows(running, Object.keys(arrays), fresh);
  const bindings = { ...arrays, ...scratch };
  const rows = make(bindings);
  const { window, skipsNA } = running;
  // The first row stays empty, and the second holds the fold that runs forwards.
  const [none, forwards] = [0, lanes];

  const { start, step } = window ?? { start: 0, step: 1 };
  const size = window ? sizeOf(window) : 0;
  const offsets =
    window && size <= SHORT_WINDOW ? Array.from({ length: size }, (_, index) => start + index * step) : undefined;
  const [strides, across] = [[source.along, target.along], source.along !== 1];
  const even = fresh && strides.every((stride) => typeof stride === 'number') && (window ? offsets : !across);
  const straight = even
    ? generate<Straight>(bindings, straightText(running, strides as number[], across, offsets), true)
    : undefined;

  function runStraight(run: Straight, width: number, from: number, to: number): void {
    if (across) for (let at = from; at < to; at++) run(at, 0, width);
    else for (let lane = 0; lane < width; lane++) run(lane, from, to);
  }

  function foldShort(width: number, from: number, to: number, taken: readonly number[]): void {
    const [inside, outside] = [Math.max(from, from - start), Math.min(to, to - taken[size - 1])];
    if (straight) runStraight(straight, width, inside, outside);
    for (let at = from; at < to; at++) {
      if (straight && at >= inside && at < outside) {
        at = outside - 1;
        continue;
      }
      let onto = none;
      for (let index = 0; index < size && (skipsNA || (at >= inside && at < outside)); index++) {
        if (at + taken[index] < from || at + taken[index] >= to) continue;
        rows.take(width, forwards, onto, laneOffset(source.along, at + taken[index]));
        onto = forwards;
      }
      rows.give(width, onto, none, laneOffset(target.along, at));
    }
  }

  function accumulate(width: number, from: number, to: number): void {
    for (let at = from; at < to; at++) {
      rows.takeAndGive(
        width,
        forwards,
        at === from ? none : forwards,
        laneOffset(source.along, at),
        none,
        laneOffset(target.along, at),
      );
    }
  }

  /**
   * Gives the result at `output` and at every `step`th after it. The values that they take are cut into blocks as long as
   * the window, so that any window is the end of one block, folded backwards, and the start of the next. No value is ever
   * subtracted from a sum, and the work does not depend on the window's length.
   */
  function slide(width: number, from: number, to: number, output: number): void {
    const phase = (((output - from + start) % step) + step) % step;
    const count = Math.ceil((to - from - phase) / step);
    let [taken, forwardsFrom, backwardsTo] = [0, 0, 0];
    let begin = (output - from + start - phase) / step;
    for (let at = output; at < to; at += step, begin++) {
      const [first, last] = [Math.max(0, begin), Math.min(count, begin + size) - 1];
      if (first > last || (!skipsNA && last - first + 1 < size)) {
        rows.give(width, none, none, laneOffset(target.along, at));
        continue;
      }
      if (first >= backwardsTo) {
        const block = first - (first % size);
        backwardsTo = block + size;
        let onto = none;
        for (let index = Math.min(count, backwardsTo) - 1; index > block; index--) {
          const into = (index - block + 2) * lanes;
          rows.take(width, into, onto, laneOffset(source.along, from + phase + index * step));
          onto = into;
        }
      }
      const within = first - (backwardsTo - size);
      const tail = within === 0 ? none : (within + 2) * lanes;
      const head = within === 0 ? first : backwardsTo;
      if (forwardsFrom !== head) taken = forwardsFrom = head;
      if (taken > last) rows.give(width, last < head ? none : forwards, tail, laneOffset(target.along, at));
      for (; taken <= last; taken++) {
        const onto = taken === head ? none : forwards;
        const read = laneOffset(source.along, from + phase + taken * step);
        if (taken < last) rows.take(width, forwards, onto, read);
        else rows.takeAndGive(width, forwards, onto, read, tail, laneOffset(target.along, at));
      }
    }
  }

  return (width, starts) => {
    for (let run = 1; run < starts.length; run++) {
      const [from, to] = [starts[run - 1], starts[run]];
      if (offsets) foldShort(width, from, to, offsets);
      else if (straight) runStraight(straight, width, from, to);
      else if (!window) accumulate(width, from, to);
      else for (let output = from; output < Math.min(to, from + step); output++) slide(width, from, to, output);
    }
  };
}
