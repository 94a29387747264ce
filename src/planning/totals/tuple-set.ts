// A set of totals over a composite, without their values, which lets all its variables share it. It has a grain for
// each base, and is made from a finer set, down to the composite itself.

import type { Composite } from '../../cube/composite.ts';
import { withRoom } from '../../cube/members.ts';
import { ranked } from '../../cube/selections.ts';
import { NO_SLOTS, pick, sameOrder, straightList } from '../../cube/slot-lists.ts';
import { groupRows } from '../../cube/tuple-groups.ts';
import { product } from '../../kernels/lanes.ts';
import { unrolled } from '../../kernels/unrolled.ts';
import type { Fan, Grain, Grains } from './grains.ts';

/** Making a set costs about as much as this many passes that only pick some tuples out. */
export const FEW_PASSES = 8;
/** A set is worth its upkeep only if it is this many times smaller than the one that would serve instead. */
export const LEAST_GAIN = 4;
/** A request takes as long as a pass over this many tuples anyway. */
export const OVERHEAD = 1 << 14;
/** The share of a set's tuples that may be repeats, besides those that no request would notice. */
const MOST_REPEATS = 1 / 4;

export function mostTuplesOf(grains: readonly Grain[]): number {
  return product(grains.map(({ size }) => size));
}

export function servesAll(grains: readonly Grain[], wanted: readonly Grain[]): boolean {
  return grains.every((grain, base) => grain.serves(wanted[base]));
}

/** These lists are long, and grow by little. */
function withSpare(list: Int32Array, length: number): Int32Array {
  return withRoom(list, length, length + (length >> 3));
}

/** Puts each of the source's tuples from `start` on at the head of the chain of the tuple that it goes into. */
const chain = unrolled<[into: Int32Array, start: number, lasts: Int32Array, earlier: Int32Array]>({
  parameters: 'into, start, lasts, earlier',
  reads: 'const below# = (start + @) | 0, tuple# = (into[below#] + 1) | 0;',
  writes: 'earlier[below#] = lasts[tuple#]; lasts[tuple#] = below# + 1;',
});

export class TupleSet {
  /** How many requests have passed over all its tuples for the sake of a few. */
  narrowPasses = 0;
  /** For each of the first `linked` tuples of the source, its tuple here, or -1 if it has a total or a deleted value. */
  private into: Int32Array = NO_SLOTS;
  private linked = 0;
  /** The way back, for the first `chained`: the last that goes into each tuple, and the one before each. All are + 1. */
  private lasts: Int32Array = NO_SLOTS;
  private earlier: Int32Array = NO_SLOTS;
  private chained = 0;
  /** How many tuples it has been given since it was made. */
  private added = 0;
  /** What `above` was last asked, and its answer: a load writes the same tuples of several variables. */
  private lastAsked = [NO_SLOTS, NO_SLOTS] as Int32Array[];

  /**
   * Its tuples are of the heads of classes. One may be there several times, each with a part of the total. With no
   * source, they are the variables' own.
   */
  constructor(
    readonly composite: Composite,
    public grains: readonly Grain[],
    readonly source?: TupleSet,
  ) {}

  get size(): number {
    return this.composite.slotCount;
  }

  get bytes(): number {
    return (
      this.composite.bytes + (this.into.length + this.lasts.length + this.earlier.length + this.lastAsked[1].length) * 4
    );
  }

  get everyTuple(): Int32Array {
    return straightList(this.size);
  }

  get link(): Fan {
    return { from: straightList(this.linked), into: this.into.subarray(0, this.linked), count: this.size };
  }

  isAt(wanted: readonly Grain[]): boolean {
    return wanted.every((grain, base) => grain === (this.grains[base] ?? grain.grains.leaves));
  }

  /** Its tuple for each of some of its source's, or -1. */
  above(tuples: Int32Array): Int32Array {
    const { into, lastAsked } = this;
    if (sameOrder(tuples, lastAsked[0])) return lastAsked[1];
    const found = tuples.includes(-1) ? tuples.map((below) => (below < 0 ? -1 : into[below])) : pick(into, tuples);
    this.lastAsked = [tuples, found];
    return found;
  }

  /** The tuples of its source that go into one of its own. */
  *below(tuple: number): Generator<number> {
    this.chainUp();
    for (let next = this.lasts[tuple + 1]; next > 0; next = this.earlier[next - 1]) yield next - 1;
  }

  /** Makes `below` cost only what it finds. */
  chainUp(): void {
    const { linked, chained } = this;
    if (chained === linked) return;
    [this.lasts, this.earlier] = [withSpare(this.lasts, this.size + 1), withSpare(this.earlier, linked)];
    chain(linked - chained, this.into, chained, this.lasts, this.earlier);
    this.chained = linked;
  }

  /** Whether it holds under these hierarchies, as it does if they have only gained values. It then takes them on. */
  adopt(dimensions: readonly Grains[]): boolean {
    if (!this.source) return true;
    if (this.grains.every(({ grains }, base) => grains === dimensions[base])) return this.source.adopt(dimensions);
    const grains = this.grains.map((grain, base) => dimensions[base].adopt(grain));
    if (!grains.every((grain) => grain !== undefined) || !this.source.adopt(dimensions)) return false;
    if (!servesAll(this.source.grains, grains)) return false;
    this.grains = grains;
    return true;
  }

  /** Takes in the tuples that its source has gained, which may be `expected` to make so many here. */
  catchUp(expected = 0): void {
    const { source, grains, linked, composite } = this;
    source?.catchUp();
    if (!source || linked === source.size) return;
    const { columns } = source.composite;
    const keys = grains.map(({ ranks, size }, base) => ({ column: columns[base], ranks, size }));
    const hasOthers = (base: number): boolean =>
      !source.source && source.composite.countIn(base, grains[base].grains.leaves.heads) < source.size;
    const rows = ranked(
      linked > 0 ? source.everyTuple.subarray(linked) : source.everyTuple,
      keys.filter((_, base) => hasOthers(base)),
    );
    const { into, firsts } = groupRows(rows, keys, linked > 0 ? rows.length : expected);
    const heads = grains.map((grain, base) => grain.toHeads(pick(columns[base], firsts)));
    if (linked === 0) composite.append(heads);
    const tuples = linked === 0 ? into : pick(this.add(heads), into);
    this.into = withSpare(this.into, source.size);
    if (rows.length === source.size - linked) this.into.set(tuples, linked);
    else {
      this.into.fill(-1, linked);
      for (let at = 0; at < rows.length; at++) this.into[rows[at]] = tuples[at];
    }
    this.linked = source.size;
  }

  /** Looking up even a few tuples takes a pass over all, so the first few are appended as if they were new. */
  private add(heads: readonly Int32Array[]): Int32Array {
    const { composite, size } = this;
    this.added += heads[0].length;
    if (composite.isHashed || this.added > size * MOST_REPEATS + OVERHEAD) return composite.addAll(heads, true);
    composite.mayRepeat = true;
    composite.append(heads);
    return straightList(this.size).subarray(size);
  }
}
