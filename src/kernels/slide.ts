// Long windows. Each step works on a row, which is one position of all lanes, so its bookkeeping is paid once for them.
import { fail } from './arithmetic.ts';
import { loopOf } from './generate.ts';
import { laneOffset } from './lanes.ts';
import { type Bundle, type BundleRoutine, FoldText, type Running, sizeOf, type Window } from './running.ts';

/** How many rows of partial folds a series of this length needs. */
export function rowsNeeded(window: Window, length: number): number {
  return 2 + Math.min(sizeOf(window), length);
}

/** `into`, `onto` and `other` are rows of partial folds. */
interface Rows {
  take(width: number, into: number, onto: number, read: number): void;
  give(width: number, onto: number, other: number, write: number): void;
  takeAndGive(width: number, into: number, onto: number, read: number, other: number, write: number): void;
}

function rowsOf(running: Running, source: Bundle, target: Bundle, cells: number, fresh: boolean): Rows {
  const fold = new FoldText(running);
  const inputs = {
    ...{ values: source.cells, sources: source.origins, results: target.cells, targets: target.origins },
    ...{ folds: new Float64Array(cells).fill(fold.empty), tallies: new Int32Array(cells), fail },
  };
  const take = `${fold.read('sources[lane] + read')} ${fold.join('value')} count = (count + present) | 0;
    folds[(into + lane) | 0] = held; tallies[(into + lane) | 0] = count;`;
  const give = `const rest = folds[(other + lane) | 0]; ${fold.join('rest')}
    count = (count + tallies[(other + lane) | 0]) | 0; ${fold.write('targets[lane] + write', 'count')}`;
  // An offset may arrive as a double, and would be added as one in every lane.
  const loop = <Name extends keyof Rows>(offsets: string[], body: string): Rows[Name] => {
    const statements = `${offsets.map((offset) => `${offset} |= 0;`).join('')}
      let over = 0;
      for (let lane = 0; lane < width; lane++) {
        let held = folds[(onto + lane) | 0], count = tallies[(onto + lane) | 0];
        ${body}
      }
      if (over !== 0) fail('${fold.fault}');`;
    return loopOf({ scratch: fold.scratch, inputs, parameters: `width, ${offsets}`, statements }, fresh);
  };
  return {
    take: loop<'take'>(['into', 'onto', 'read'], take),
    give: loop<'give'>(['onto', 'other', 'write'], give),
    takeAndGive: loop<'takeAndGive'>(['into', 'onto', 'read', 'other', 'write'], take + give),
  };
}

/** `length` is that of the longest series. `fresh` is as in `generate`. */
export function slideRoutine(
  running: Running,
  source: Bundle,
  target: Bundle,
  length: number,
  fresh: boolean,
): BundleRoutine {
  const window = running.window as Window;
  const [{ skipsNA }, { start, step }, size] = [running, window, sizeOf(window)];
  const lanes = source.origins.length;
  const { take, give, takeAndGive } = rowsOf(running, source, target, rowsNeeded(window, length) * lanes, fresh);
  // The first row stays empty, and the second holds the fold that runs forwards.
  const [none, forwards] = [0, lanes];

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
        give(width, none, none, laneOffset(target.along, at));
        continue;
      }
      if (first >= backwardsTo) {
        const block = first - (first % size);
        backwardsTo = block + size;
        let onto = none;
        for (let index = Math.min(count, backwardsTo) - 1; index > block; index--) {
          const into = (index - block + 2) * lanes;
          take(width, into, onto, laneOffset(source.along, from + phase + index * step));
          onto = into;
        }
      }
      const within = first - (backwardsTo - size);
      const tail = within === 0 ? none : (within + 2) * lanes;
      const head = within === 0 ? first : backwardsTo;
      if (forwardsFrom !== head) taken = forwardsFrom = head;
      if (taken > last) give(width, last < head ? none : forwards, tail, laneOffset(target.along, at));
      for (; taken <= last; taken++) {
        const onto = taken === head ? none : forwards;
        const read = laneOffset(source.along, from + phase + taken * step);
        if (taken < last) take(width, forwards, onto, read);
        else takeAndGive(width, forwards, onto, read, tail, laneOffset(target.along, at));
      }
    }
  }

  return (width, starts) => {
    for (let run = 1; run < starts.length; run++) {
      const [from, to] = [starts[run - 1], starts[run]];
      for (let output = from; output < Math.min(to, from + step); output++) slide(width, from, to, output);
    }
  };
}
