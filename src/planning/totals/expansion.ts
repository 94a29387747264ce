// From some tuples to all the totals above them that a request lists, one base at a time. The rows are kept in an order
// in which those that differ only in the next base stand together, so nothing is hashed, and they end up sorted.
import { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import type { TupleCourse } from '../../cube/selections.ts';
import { Groups, pick, straightList } from '../../cube/slot-lists.ts';
import { groupRows, type KeyColumn, sortRows } from '../../cube/tuple-groups.ts';
import type { Machine } from '../../kernels/machine.ts';
import type { Fan } from './grains.ts';

/** How one base gets to its list: the key gives each row a class, and the fan leads from classes to the list. */
export interface Ascent {
  readonly dimension: Dimension;
  readonly list: Int32Array;
  readonly key: KeyColumn;
  readonly fan: Fan;
}

export interface Expansion {
  /** Taken in turn, they lead from the rows to the course's tuples. */
  readonly steps: readonly Fan[];
  readonly course: TupleCourse;
}

function markChanges(column: Int32Array, changes: Int32Array): void {
  for (let row = 1; row < column.length; row++) changes[row] |= column[row] ^ column[row - 1];
}

/** Replaces each key by the next place for that key. */
function takePlaces(keys: Int32Array, next: Int32Array): void {
  for (let row = 0; row < keys.length; row++) keys[row] = next[keys[row]]++;
}

/** A table for so many groups costs less than growing one. */
const LIKELY_GROUPS = 1 << 16;
/** Short calls let V8 swap in optimised code early. */
const CALL_ROWS = 1 << 8;

/** Each run of rows gives one new row for each target that it reaches. */
class Fanning {
  readonly from: Int32Array;
  readonly into: Int32Array;
  /** For each new row: a row of its run, and its target. */
  readonly models: Int32Array;
  readonly targets: Int32Array;
  made = 0;
  /** By target, its last new row. It is of the present run if it is not before `firstOfRun`. */
  private readonly latest: Int32Array;
  private firstOfRun = 0;
  private pair = 0;

  constructor(targets: number, pairs: number) {
    [this.from, this.into, this.models, this.targets] = Array.from({ length: 4 }, () => new Int32Array(pairs));
    this.latest = new Int32Array(targets).fill(-1);
  }

  take(classes: Int32Array, changes: Int32Array, { starts, items }: Groups, first: number, past: number): void {
    const { latest, from, into, models, targets } = this;
    let { made, firstOfRun, pair } = this;
    for (let row = first; row < past; row++) {
      if (changes[row] !== 0) firstOfRun = made;
      for (let at = starts[classes[row]], end = starts[classes[row] + 1]; at < end; at++, pair++) {
        const target = items[at];
        let place = latest[target];
        if (place < firstOfRun) {
          latest[target] = place = made++;
          models[place] = row;
          targets[place] = target;
        }
        from[pair] = row;
        into[pair] = place;
      }
    }
    this.made = made;
    this.firstOfRun = firstOfRun;
    this.pair = pair;
  }
}

/** Each entry of a list, from its start up to that of the next. */
function repeated(list: Int32Array, starts: Int32Array): Int32Array {
  const column = new Int32Array(starts[list.length]);
  for (let at = 0; at < list.length; at++) column.fill(list[at], starts[at], starts[at + 1]);
  return column;
}

function pairCount(classes: Int32Array, starts: Int32Array): number {
  let count = 0;
  for (let row = 0; row < classes.length; row++) count += starts[classes[row] + 1] - starts[classes[row]];
  return count;
}

export function expand({ memory, pool }: Machine, rows: Int32Array, ascents: readonly Ascent[]): Expansion {
  const keys = ascents.map(({ key }) => key);
  const groups = groupRows(rows, keys, Math.min(rows.length, LIKELY_GROUPS));
  const { firsts } = groups;
  const classes = keys.map(({ column, ranks, size }) => ({ column: pick(column, firsts), ranks, size }));
  const sorted = sortRows(straightList(firsts.length), classes);
  const inverse = new Groups(straightList(sorted.length), sorted, sorted.length).items;
  const steps: Fan[] = [{ from: rows, into: pick(inverse, groups.into, groups.into), count: firsts.length }];
  // A column holds classes until its base has had its turn, and then slots. A base with one value throughout has none.
  let columns = ascents.map(({ key, list }, base) =>
    key.size > 1 || list.length > 1 ? pick(key.ranks, pick(classes[base].column, sorted)) : undefined,
  );
  for (const [base, { key, fan, list }] of ascents.entries()) {
    const own = columns[base];
    if (!own) continue;
    const above = new Groups(fan.into, fan.from, key.size);
    const pairs = pairCount(own, above.starts);
    memory.check(pairs * 24);
    const changes = new Int32Array(own.length);
    for (const column of columns) if (column && column !== own) markChanges(column, changes);
    const fanning = new Fanning(fan.count, pairs);
    for (let first = 0; first < own.length; first += CALL_ROWS) {
      fanning.take(own, changes, above, first, Math.min(first + CALL_ROWS, own.length));
      pool.poll();
    }
    const { from, into, made, models, targets } = fanning;
    const places = targets.subarray(0, made);
    const { starts, items } = new Groups(models.subarray(0, made), places, fan.count);
    columns = columns.with(base, undefined).map((column) => {
      pool.poll();
      return column && pick(column, items);
    });
    if (list.length > 1) columns[base] = repeated(list, starts);
    takePlaces(places, starts);
    steps.push({ from, into: pick(places, into, into), count: made });
    pool.poll();
  }
  const { count } = steps[steps.length - 1];
  const lists = ascents.map(({ list }) => list);
  const slots = lists.map((list, base) => columns[base] ?? new Int32Array(count).fill(list[0]));
  const bases = ascents.map(({ dimension }) => dimension);
  return { steps, course: Composite.of(bases, slots, lists).course(lists) };
}
