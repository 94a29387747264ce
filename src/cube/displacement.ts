// Where a qualified expression can have a value: at its operand's tuples, moved to the values that lead to them.
import { product } from '../kernels/lanes.ts';
import type { Memory } from '../kernels/memory.ts';
import { Composite } from './composite.ts';
import type { Dimension } from './dimension.ts';
import { slotsAt } from './filled-cells.ts';
import { Journal } from './journal.ts';
import { projectionOf } from './projection.ts';
import { sameLists, type TupleCourse } from './selections.ts';
import { distinct, Groups, NO_SLOTS, pick, straightList } from './slot-lists.ts';
import { Space } from './space.ts';

/** Where a qualifier is an error, only a loop over every cell can tell whether it is read. Past so many, it counts as read. */
const MOST_DOUBTFUL_CELLS = 1 << 24;

/** For each of some values, the value that is read in its place, or -1. A qualifier that is one value gives just that. */
export type Leads = (slots: Int32Array) => Int32Array | { readonly error: unknown };

export interface Displacing {
  readonly source: Composite;
  readonly moves: ReadonlyMap<Dimension, Leads>;
  /** A support that holds wherever the moves lead. */
  readonly steady: Composite | undefined;
  readonly memory: Memory | undefined;
}

type Targets = ReadonlyMap<Dimension, Int32Array>;

/**
 * Its bases are the source's in any order, less those that are moved to one value. It may have others too, and then has
 * each tuple with all their values.
 */
export class Displacement extends Composite {
  private last: { below: TupleCourse; targets: readonly Int32Array[]; course: TupleCourse } | undefined;

  constructor(
    bases: readonly Dimension[],
    private readonly displacing: Displacing,
  ) {
    super('', bases, new Journal());
  }

  override get weight(): number {
    return this.displacing.source.weight;
  }

  override get steady(): Composite | undefined {
    return this.displacing.steady;
  }

  override prefersRectangle(lists: readonly Int32Array[], cells: number): boolean {
    const targets = this.targetsOf(lists);
    return 'error' in targets || this.displacing.source.prefersRectangle(this.listsBelow(lists, targets), cells);
  }

  override over(bases: readonly Dimension[]): Composite | undefined {
    const { source, moves, steady, memory } = this.displacing;
    const keeps = (base: Dimension): boolean => bases.includes(base);
    const isFixed = (base: Dimension): boolean => !this.bases.includes(base);
    const kept = projectionOf(source, (base) => keeps(base) || isFixed(base));
    const own = new Map([...moves].filter(([base]) => keeps(base) || isFixed(base)));
    if (!kept?.bases.some(keeps)) return undefined;
    if (own.size === 0 && steady) return kept;
    return new Displacement(bases, { source: kept, moves: own, steady: projectionOf(steady, keeps), memory });
  }

  override course(lists: readonly Int32Array[], anyOrder?: boolean): TupleCourse {
    const targets = this.targetsOf(lists);
    if ('error' in targets) return this.everyCell(lists, targets.error);
    const below = this.displacing.source.course(this.listsBelow(lists, targets), true);
    const { last } = this;
    const all = [...targets.values()];
    const isKnown = last?.below === below && sameLists(last.targets, all) && sameLists(last.course.covered, lists);
    const composite = isKnown ? last.course.composite : this.fannedOut(below, lists, targets);
    this.last = { below, targets: all, course: composite.course(lists, anyOrder) };
    return this.last.course;
  }

  private targetsOf(lists: readonly Int32Array[]): Targets | { readonly error: unknown } {
    const targets = new Map<Dimension, Int32Array>();
    for (const [dimension, leads] of this.displacing.moves) {
      const slots = leads(lists[this.bases.indexOf(dimension)] ?? NO_SLOTS);
      if (!(slots instanceof Int32Array)) return slots;
      targets.set(dimension, slots);
    }
    return targets;
  }

  private listsBelow(lists: readonly Int32Array[], targets: Targets): Int32Array[] {
    return this.displacing.source.bases.map((base) => {
      const slots = targets.get(base);
      return slots ? distinct(base, [slots]) : lists[this.bases.indexOf(base)];
    });
  }

  private fannedOut(below: TupleCourse, lists: readonly Int32Array[], targets: Targets): Composite {
    const { bases, displacing } = this;
    let columns = bases.map((base) => below.slots[below.dimensions.indexOf(base)] as Int32Array | undefined);
    let count = below.tuples.length;
    for (const [at, base] of bases.entries()) {
      const column = columns[at];
      if (column && !targets.has(base)) continue;
      const keys = column ?? new Int32Array(count);
      const leading = new Groups(lists[at], targets.get(base) ?? new Int32Array(lists[at].length), base.slotCount + 1);
      count = fanSize(keys, leading);
      displacing.memory?.check(count * (bases.length * 8 + 16));
      const { rows, slots } = fanOut(keys, leading, count);
      columns = columns.map((other, index) => (index === at ? slots : other && pick(other, rows)));
    }
    return Composite.of(bases, columns as Int32Array[]);
  }

  private everyCell(lists: readonly Int32Array[], error: unknown): TupleCourse {
    const { bases } = this;
    if (product(lists.map(({ length }) => length)) > MOST_DOUBTFUL_CELLS) throw error;
    const space = Space.of(bases, (base) => lists[bases.indexOf(base)]);
    const columns = bases.map((base) => slotsAt(space, base, straightList(space.size)));
    return Composite.of(bases, columns, lists).course(lists);
  }
}

function fanSize(keys: Int32Array, { starts }: Groups): number {
  let count = 0;
  for (let row = 0; row < keys.length; row++) count += starts[keys[row] + 1] - starts[keys[row]];
  return count;
}

/** Each row once for each item in the group of its key. */
function fanOut(keys: Int32Array, { starts, items }: Groups, count: number): { rows: Int32Array; slots: Int32Array } {
  const [rows, slots] = [new Int32Array(count), new Int32Array(count)];
  for (let row = 0, filled = 0; row < keys.length; row++) {
    for (let at = starts[keys[row]]; at < starts[keys[row] + 1]; at++) {
      rows[filled] = row;
      slots[filled++] = items[at];
    }
  }
  return { rows, slots };
}
