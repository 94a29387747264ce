// From some tuples to all the totals above them that a request lists, one base at a time. The rows are kept in an order
// in which those that differ only in the next base stand together, so nothing is hashed. They end up sorted, unless
// a base that has nothing to add up comes after one that has.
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
  /** All the tuples of a composite by index, which need not be sorted. */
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

/** Whether each class is one value of the list, in its order, so that the base needs no turn. */
function isPlain({ key, fan: { from, into } }: Ascent): boolean {
  return from.length === key.size && from.every((own, at) => own === at && (at === 0 || into[at] > into[at - 1]));
}

/** Not zero at each row that differs from the one before in some column. */
function changesIn(columns: readonly Int32Array[], length: number): Int32Array {
  const changes = new Int32Array(length);
  for (const column of columns) markChanges(column, changes);
  return changes;
}

/** Replaces each change by the first row of its run. */
function runStarts(changes: Int32Array): Int32Array {
  for (let row = 1; row < changes.length; row++) changes[row] = changes[row] === 0 ? changes[row - 1] : row;
  return changes;
}

/**
 * Takes the first column from classes to slots, and makes it the last. With `sorts` it then also changes slowest, so that
 * the rows are ready for the next column's turn.
 */
function turn(
  { memory, pool }: Machine,
  { key, fan, list }: Ascent,
  [own, ...others]: readonly Int32Array[],
  sorts: boolean,
): [step: Fan, columns: Int32Array[]] {
  const above = new Groups(fan.into, fan.from, key.size);
  const pairs = pairCount(own, above.starts);
  memory.check(pairs * 24);
  const changes = changesIn(others, own.length);
  const fanning = new Fanning(fan.count, pairs);
  for (let first = 0; first < own.length; first += CALL_ROWS) {
    fanning.take(own, changes, above, first, Math.min(first + CALL_ROWS, own.length));
    pool.poll();
  }
  const { from, into, made: count } = fanning;
  const [models, places] = [fanning.models.subarray(0, count), fanning.targets.subarray(0, count)];
  const othersAt = (rows: Int32Array): Int32Array[] =>
    others.map((column) => {
      pool.poll();
      return pick(column, rows);
    });
  if (!sorts) return [{ from, into, count }, [...othersAt(models), pick(list, places)]];
  const { starts, items } = new Groups(models, places, fan.count);
  const columns = [...othersAt(items), repeated(list, starts)];
  takePlaces(places, starts);
  return [{ from, into: pick(places, into, into), count }, columns];
}

/** With `areDistinct`, no two rows have the same classes. */
export function expand(
  machine: Machine,
  rows: Int32Array,
  ascents: readonly Ascent[],
  areDistinct: boolean,
): Expansion {
  const varying = ascents.filter(({ key, list }) => key.size > 1 || list.length > 1);
  const plain = varying.filter(isPlain);
  const turning = varying.filter((ascent) => !plain.includes(ascent));
  const keys = [...turning, ...plain].map(({ key }) => key);
  const groups = areDistinct ? undefined : groupRows(rows, keys, Math.min(rows.length, LIKELY_GROUPS));
  const firsts = groups?.firsts ?? rows;
  const classes = keys.map(({ column, ranks, size }) => ({ column: pick(column, firsts), ranks, size }));
  const sorted = sortRows(straightList(firsts.length), classes);
  const inverse = new Groups(straightList(sorted.length), sorted, sorted.length).items;
  const steps: Fan[] = [
    { from: rows, into: groups ? pick(inverse, groups.into, groups.into) : inverse, count: firsts.length },
  ];
  let columns = classes.map(({ column, ranks }) => {
    const picked = pick(column, sorted);
    return pick(ranks, picked, picked);
  });
  let plainSlots = columns
    .splice(turning.length)
    .map((own, at) => pick(pick(plain[at].list, plain[at].fan.into), own, own));
  // One column stands in for all the plain ones during the turns.
  const hasStandIn = plain.length > 0 && turning.length > 0;
  if (hasStandIn) columns.push(runStarts(changesIn(plainSlots, sorted.length)));
  const isSorted = [...plain, ...turning].every((ascent, at) => ascent === varying[at]);
  for (const ascent of turning) {
    [steps[steps.length], columns] = turn(machine, ascent, columns, isSorted || ascent !== turning.at(-1));
    machine.pool.poll();
  }
  if (hasStandIn) {
    const standIn = columns.shift() as Int32Array;
    plainSlots = plainSlots.map((own) => pick(own, standIn));
  }
  const { count } = steps[steps.length - 1];
  const slots = ascents.map(
    (ascent) =>
      columns[turning.indexOf(ascent)] ??
      plainSlots[plain.indexOf(ascent)] ??
      new Int32Array(count).fill(ascent.list[0]),
  );
  const [bases, lists] = [ascents.map(({ dimension }) => dimension), ascents.map(({ list }) => list)];
  return { steps, course: Composite.of(bases, slots, lists, isSorted).course(lists, true) };
}
