// Picks the tuples of a composite that lie in some lists, and remembers the last few picks.
import { product } from '../kernels/lanes.ts';
import { unrolled } from '../kernels/unrolled.ts';
import type { Composite } from './composite.ts';
import { type Dimension, ranksOf } from './dimension.ts';
import { pick, sameOrder, straightList, trimmed } from './slot-lists.ts';
import { type KeyColumn, sortRows } from './tuple-groups.ts';
import { TupleIndex } from './tuple-index.ts';

/** Looking a tuple up costs about as much as scanning this many. */
const PROBE_COST = 16;
/** An index costs about as much as this many passes over the tuples, so it is made only after them. */
const PASSES_PER_INDEX = 4;
const MOST_REMEMBERED = 8;
/** A pass over fewer is over before an unrolled loop would be optimised. */
const MANY_TUPLES = 1 << 18;

/** A loop's axis along some tuples of a composite. */
export class TupleCourse {
  readonly dimensions: readonly Dimension[];
  private picked: readonly Int32Array[] | undefined;

  constructor(
    readonly composite: Composite,
    readonly covered: readonly Int32Array[],
    readonly tuples: Int32Array,
    /** They are in the order of a dense loop over `covered`. */
    readonly isSorted: boolean,
    /** They are all its tuples, by index. */
    readonly isWhole = false,
  ) {
    this.dimensions = composite.bases;
  }

  get slots(): readonly Int32Array[] {
    const { composite, tuples, isWhole } = this;
    this.picked ??= composite.columns.map((column) =>
      isWhole ? column.subarray(0, tuples.length) : pick(column, tuples),
    );
    return this.picked;
  }
}

export function sameLists(one: readonly Int32Array[], other: readonly Int32Array[]): boolean {
  return one.every((list, base) => sameOrder(list, other[base]));
}

/** It is good for one version of the composite. */
export class Selections {
  readonly version: number;
  /** The latest is first. */
  private remembered: TupleCourse[] = [];
  private passes = 0;
  private index: TupleIndex | undefined;

  constructor(private readonly composite: Composite) {
    this.version = composite.version;
  }

  /** Takes it that the tuples, as they stand, are the selection for these lists. */
  assume(lists: readonly Int32Array[], isSorted: boolean): void {
    this.remember(new TupleCourse(this.composite, lists, straightList(this.composite.slotCount), isSorted, true));
  }

  course(lists: readonly Int32Array[], anyOrder: boolean): TupleCourse {
    const { composite } = this;
    const { bases, columns, slotCount, dropped } = composite;
    const alike = this.remembered.filter(({ covered }) => sameLists(covered, lists));
    const known = alike.find(({ isSorted }) => isSorted !== anyOrder) ?? (anyOrder ? alike[0] : undefined);
    if (known) return known;
    const combinations = product(lists.map(({ length }) => length));
    const canProbe = !composite.mayRepeat && (composite.isHashed || this.index);
    if (combinations === 0 || (combinations * PROBE_COST < slotCount && canProbe)) {
      return new TupleCourse(composite, lists, this.probeAll(lists), true);
    }
    const few = this.index?.select(lists);
    if (few) return new TupleCourse(composite, lists, dropped.sift(few), true);
    if (++this.passes >= PASSES_PER_INDEX) this.index ??= new TupleIndex(bases, columns, slotCount);
    const ranks = bases.map((base, at) => ranksOf(base, lists[at]));
    let tuples = alike[0]?.tuples ?? this.sift(lists, ranks);
    if (anyOrder) return this.remember(new TupleCourse(composite, lists, tuples, false, tuples.length === slotCount));
    tuples = sortRows(
      tuples,
      columns.map((column, base) => ({ column, ranks: ranks[base], size: lists[base].length })),
    );
    return this.remember(new TupleCourse(composite, lists, tuples, true));
  }

  private remember(course: TupleCourse): TupleCourse {
    let room = this.composite.slotCount * 2;
    this.remembered = [course, ...this.remembered].filter(({ tuples, isWhole }, age) => {
      if (isWhole) return age <= MOST_REMEMBERED * 4;
      room -= tuples.length;
      return age < MOST_REMEMBERED && room >= 0;
    });
    return course;
  }

  /** The tuples in the lists, by index. */
  private sift(lists: readonly Int32Array[], ranks: readonly Int32Array[]): Int32Array {
    const { composite } = this;
    const { bases, columns, slotCount, dropped } = composite;
    const shares = bases.map((base, at) =>
      lists[at].length === base.slotCount ? slotCount : composite.countIn(at, lists[at]),
    );
    const narrowed = [...bases.keys()].filter((base) => shares[base] < slotCount).sort((a, b) => shares[a] - shares[b]);
    const tuples = ranked(
      straightList(slotCount),
      narrowed.map((base) => ({ column: columns[base], ranks: ranks[base] })),
    );
    return dropped.sift(tuples);
  }

  /** For lists with few combinations: it looks each up, and never scans the tuples. */
  private probeAll(lists: readonly Int32Array[]): Int32Array {
    const found: number[] = [];
    const slots = new Int32Array(lists.length);
    const visit = (base: number): void => {
      for (const slot of lists[base]) {
        slots[base] = slot;
        const tuple = base === 0 ? this.composite.find(slots) : -1;
        if (base > 0) visit(base - 1);
        else if (tuple >= 0) found.push(tuple);
      }
    };
    if (lists.every(({ length }) => length > 0)) visit(lists.length - 1);
    return Int32Array.from(found);
  }
}

/**
 * Those of some tuples that have a rank in each column, whose `ranks` must cover every slot. The narrowest should go
 * first, so that the others see few.
 */
export function ranked(among: Int32Array, keys: readonly Omit<KeyColumn, 'size'>[]): Int32Array {
  let tuples = among;
  if (keys.length === 0) return tuples;
  // Pages that are never written cost nothing.
  const kept = new Int32Array(among.length);
  for (const { column, ranks } of keys)
    tuples = kept.subarray(0, keepRanked(tuples.length, tuples, column, ranks, kept));
  return trimmed(kept, tuples.length);
}

const keepRanked = unrolled<[tuples: Int32Array, column: Int32Array, ranks: Int32Array, kept: Int32Array]>(
  {
    parameters: 'tuples, column, ranks, kept',
    reads: 'const tuple# = tuples[@], isKept# = ~ranks[column[tuple#]] >>> 31;',
    writes: 'kept[count] = tuple#; count = (count + isKept#) | 0;',
  },
  MANY_TUPLES,
);
