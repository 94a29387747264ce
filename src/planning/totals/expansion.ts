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

function inverted(order: Int32Array): Int32Array {
  const places = new Int32Array(order.length);
  for (let place = 0; place < order.length; place++) places[order[place]] = place;
  return places;
}

function markChanges(column: Int32Array, changes: Int32Array): void {
  for (let row = 1; row < column.length; row++) changes[row] |= column[row] ^ column[row - 1];
}

function pairCount(classes: Int32Array, starts: Int32Array): number {
  let count = 0;
  for (let row = 0; row < classes.length; row++) count += starts[classes[row] + 1] - starts[classes[row]];
  return count;
}

/** Each run of rows gives one new row for each target that it reaches. `models` are rows of the run. */
function fanOut(classes: Int32Array, changes: Int32Array, { starts, items }: Groups, count: number, pairs: number) {
  const from = new Int32Array(pairs);
  const into = new Int32Array(pairs);
  const models = new Int32Array(pairs);
  const targets = new Int32Array(pairs);
  const latest = new Int32Array(count).fill(-1);
  let made = 0;
  for (let row = 0, pair = 0, first = 0; row < classes.length; row++) {
    if (changes[row] !== 0) first = made;
    for (let at = starts[classes[row]], end = starts[classes[row] + 1]; at < end; at++) {
      const target = items[at];
      if (latest[target] < first) {
        models[made] = row;
        targets[made] = target;
        latest[target] = made++;
      }
      from[pair] = row;
      into[pair++] = latest[target];
    }
  }
  return { from, into, models: models.subarray(0, made), targets: targets.subarray(0, made) };
}

export function expand({ memory, pool }: Machine, rows: Int32Array, ascents: readonly Ascent[]): Expansion {
  const keys = ascents.map(({ key }) => key);
  const groups = groupRows(rows, keys);
  const { firsts } = groups;
  const classes = keys.map((key) => ({ ...key, column: pick(key.column, firsts) }));
  const sorted = sortRows(straightList(firsts.length), classes);
  const steps: Fan[] = [{ from: rows, into: pick(inverted(sorted), groups.into), count: firsts.length }];
  let columns = classes.map(({ ranks, column }) => pick(ranks, pick(column, sorted)));
  // A base that holds one value throughout is left out until the end.
  const moves = ascents.map(({ key, list }) => key.size > 1 || list.length > 1);
  for (const [base, { key, fan }] of ascents.entries()) {
    if (!moves[base]) continue;
    const own = columns[base];
    const above = new Groups(fan.into, fan.from, key.size);
    const pairs = pairCount(own, above.starts);
    memory.check(pairs * 24);
    const changes = new Int32Array(own.length);
    for (const [other, column] of columns.entries()) if (other !== base && moves[other]) markChanges(column, changes);
    const { from, into, models, targets } = fanOut(own, changes, above, fan.count, pairs);
    const order = new Groups(straightList(targets.length), targets, fan.count).items;
    const kept = pick(models, order);
    steps.push({ from, into: pick(inverted(order), into), count: order.length });
    columns = columns.map((column, other) =>
      other === base ? pick(targets, order) : moves[other] ? pick(column, kept) : column,
    );
    moves[base] = fan.count > 1;
    pool.poll();
  }
  const { count } = steps[steps.length - 1];
  const lists = ascents.map(({ list }) => list);
  const slots = lists.map((list, base) =>
    moves[base] ? pick(list, columns[base]) : new Int32Array(count).fill(list[0]),
  );
  const bases = ascents.map(({ dimension }) => dimension);
  return { steps, course: Composite.of(bases, slots, lists).course(lists) };
}
