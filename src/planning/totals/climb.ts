// One pass of AGGREGATE over cells that are held as rows, for the operators whose result depends on the order. The rows
// that differ only in the pass's dimension are a family. The hierarchy is walked once, children in their order, with a
// running total for each family at each depth, so each total is folded just as a stored one is.

import { ranksOf } from '../../cube/dimension.ts';
import { cellsAt } from '../../cube/filled-cells.ts';
import type { Hierarchy } from '../../cube/hierarchy.ts';
import { withRoom } from '../../cube/members.ts';
import { Groups, pick, straightList } from '../../cube/slot-lists.ts';
import { groupRows } from '../../cube/tuple-groups.ts';
import type { Capacity } from '../../kernels/fold.ts';
import type { Machine } from '../../kernels/machine.ts';
import type { Grains } from './grains.ts';

export type OrderedFold = 'sum' | 'least' | 'greatest' | 'first' | 'last';

/** Cells that are not NA. */
export interface Rows {
  /** By dimension: the slot in each row, and the distinct slots that may occur. */
  readonly columns: readonly Int32Array[];
  readonly lists: readonly Int32Array[];
  readonly values: Float64Array;
}

/** Some families, each with a value. */
class Entries {
  families: Int32Array = new Int32Array(64);
  values: Float64Array = new Float64Array(64);
  length = 0;

  makeRoom(count: number): void {
    this.families = withRoom(this.families, this.length + count);
    this.values = withRoom(this.values, this.length + count);
  }

  append(families: Int32Array, values: Float64Array, from: number, to: number): void {
    this.makeRoom(to - from);
    for (let at = from, next = this.length; at < to; at++, next++) {
      this.families[next] = families[at];
      this.values[next] = values[at];
    }
    this.length += to - from;
  }
}

/** The total of one value at a time. A family's place is good only if the entry there is that family's. */
class Running extends Entries {
  private readonly places: Int32Array;

  constructor(
    families: number,
    private readonly fold: OrderedFold,
  ) {
    super();
    this.places = new Int32Array(families);
  }

  /** Takes in one child. */
  take(families: Int32Array, values: Float64Array, from: number, to: number): void {
    this.makeRoom(to - from);
    const { places, fold, families: own, values: held } = this;
    const adds = fold === 'sum';
    let { length } = this;
    for (let at = from; at < to; at++) {
      const family = families[at];
      const value = values[at];
      const place = places[family];
      if (place >= length || own[place] !== family) {
        places[family] = length;
        own[length] = family;
        held[length++] = adds ? value + 0 : value;
      } else if (adds) held[place] += value;
      else if (
        fold === 'last' ||
        (fold === 'least' && value < held[place]) ||
        (fold === 'greatest' && value > held[place])
      )
        held[place] = value;
    }
    this.length = length;
  }

  /** Rounds the totals as storing would, and tells whether they all fit. */
  finish({ limit, rounding }: Capacity): boolean {
    const { values, length } = this;
    for (let at = 0; at < length; at++) {
      if (!(Math.abs(values[at]) <= limit)) return false;
      if (rounding === 'single') values[at] = Math.fround(values[at]);
    }
    return true;
  }
}

/** The rows at the `wanted` values of one dimension, from those at its leaves. Undefined if a total does not fit. */
export function climb(
  { memory, pool }: Machine,
  rows: Rows,
  dimensions: readonly Grains[],
  axis: number,
  wanted: Int32Array,
  fold: OrderedFold,
  capacity: Capacity,
): Rows | undefined {
  const { dimension, hierarchies, owners } = dimensions[axis];
  const everyRow = straightList(rows.values.length);
  memory.check(everyRow.length * 64);
  const keys = rows.columns.flatMap((column, at) => {
    const list = rows.lists[at];
    return at === axis ? [] : { column, ranks: ranksOf(dimensions[at].dimension, list), size: list.length };
  });
  const { into, firsts } = groupRows(everyRow, keys);
  const { starts, items } = new Groups(everyRow, rows.columns[axis], dimension.slotCount);
  const [families, values] = [pick(into, items), cellsAt(rows.values, items)];
  const ranks = ranksOf(dimension, wanted);
  const found = new Entries();
  const spans: number[] = [];
  const totals: Running[] = [];
  const emit = (slot: number, ...entries: Parameters<Entries['append']>): void => {
    spans.push(slot, found.length);
    found.append(...entries);
  };

  /** Totals a value and all below it. A stack, since a hierarchy may be deeper than calls can go. */
  function walk(hierarchy: Hierarchy, top: number): boolean {
    const { firstChild, children } = hierarchy;
    const [path, next] = [[top], [firstChild[top]]];
    for (let depth = 0; depth >= 0; ) {
      totals[depth] ??= new Running(firsts.length, fold);
      const [slot, total] = [path[depth], totals[depth]];
      if (next[depth] < firstChild[slot + 1]) {
        const child = children[next[depth]++];
        if (hierarchy.isLeaf(child)) total.take(families, values, starts[child], starts[child + 1]);
        else [path[++depth], next[depth]] = [child, firstChild[child]];
        continue;
      }
      if (!total.finish(capacity)) return false;
      if (ranks[slot] >= 0) emit(slot, total.families, total.values, 0, total.length);
      ranks[slot] = -1;
      totals[--depth]?.take(total.families, total.values, 0, total.length);
      total.length = 0;
      pool.poll();
    }
    return true;
  }

  for (const slot of wanted) if (owners[slot] < 0) emit(slot, families, values, starts[slot], starts[slot + 1]);
  // The last hierarchy goes first, since it has the last word on a value that they share.
  for (let index = hierarchies.length - 1; index >= 0; index--) {
    const { depths } = hierarchies[index];
    for (const slot of wanted.filter((own) => owners[own] === index).sort((a, b) => depths[a] - depths[b])) {
      if (ranks[slot] >= 0 && !walk(hierarchies[index], slot)) return undefined;
    }
  }
  const own = new Int32Array(found.length);
  for (let at = 0; at < spans.length; at += 2) own.fill(spans[at], spans[at + 1], spans[at + 3]);
  const models = pick(firsts, found.families.subarray(0, found.length));
  const columnAt = (column: Int32Array, at: number): Int32Array =>
    rows.lists[at].length === 1 ? new Int32Array(own.length).fill(rows.lists[at][0]) : pick(column, models);
  return {
    columns: rows.columns.map((column, at) => (at === axis ? own : columnAt(column, at))),
    lists: rows.lists.with(axis, wanted),
    values: found.values.subarray(0, found.length),
  };
}
