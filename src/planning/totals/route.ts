// The way from a set of totals to those that a request lists. Where most of them have a value, the classes are laid out
// as a rectangle, whose axes are then folded one by one. Otherwise the way leads through tuples.
import { type Dimension, ranksOf } from '../../cube/dimension.ts';
import { ranked } from '../../cube/selections.ts';
import { distinct, pick, straightList } from '../../cube/slot-lists.ts';
import { offsetsOf } from '../../cube/tuple-groups.ts';
import { product } from '../../kernels/lanes.ts';
import type { Machine } from '../../kernels/machine.ts';
import { type Ascent, type Expansion, expand } from './expansion.ts';
import type { Fan, Grain } from './grains.ts';
import { FEW_PASSES, type TupleSet } from './tuple-set.ts';

/** A cell of a rectangle costs this many times less than a tuple. */
const DENSITY = 8;
const SMALL_RECTANGLE = 1 << 13;
const LARGEST_RECTANGLE = 1 << 24;

/** What a request lists of one base, as classes of the coarsest grain that will do. */
export class Asked {
  readonly dimension: Dimension;
  /** How many classes lie below the list. */
  readonly size: number;
  /** By slot, the number of a leaf's class among those, or -1. */
  readonly ranks: Int32Array;
  /** From those numbers to the list. */
  readonly fan: Fan;
  private readonly below = new WeakMap<Grain, Int32Array>();

  constructor(
    readonly grain: Grain,
    readonly list: Int32Array,
  ) {
    const { dimension } = grain.grains;
    const fan = grain.fanTo(list);
    const heads = distinct(dimension, [fan.from]);
    const numbers = ranksOf(dimension, heads);
    this.dimension = dimension;
    this.size = heads.length;
    this.ranks = grain.renumbered(pick(numbers, grain.heads));
    this.fan = { ...fan, from: pick(numbers, fan.from) };
  }

  /** The heads of the classes of a finer grain that lie below the list. */
  headsIn(finer: Grain): Int32Array {
    if (this.size === this.grain.size) return finer.heads;
    if (!this.below.has(finer))
      this.below.set(
        finer,
        finer.heads.filter((head) => this.ranks[head] >= 0),
      );
    return this.below.get(finer) as Int32Array;
  }
}

export class Route {
  readonly prefersRectangle: boolean;
  private expanded: Expansion | undefined;
  private placed: Fan | undefined;

  /** `check` may refuse to make the tuples. */
  constructor(
    readonly set: TupleSet,
    readonly asked: readonly Asked[],
    private readonly machine: Machine,
    private readonly check: () => void,
    private readonly onGrowth: () => void,
  ) {
    const cells = product(asked.map(({ list, size }) => Math.max(list.length, size)));
    const isFull = product(asked.map(({ grain }) => grain.size)) <= set.size * DENSITY;
    this.prefersRectangle =
      cells <= (isFull ? Math.min(LARGEST_RECTANGLE, machine.memory.budget / 256) : SMALL_RECTANGLE);
  }

  get bytes(): number {
    const fans = [...(this.expanded?.steps ?? []), ...(this.placed ? [this.placed] : [])];
    const course = this.expanded?.course;
    // A loop that needs the tuples in order leaves a sorted copy with them.
    const tuples = course ? course.composite.bytes * (course.isSorted ? 1 : 2) : 0;
    return fans.reduce((sum, { into }) => sum + into.byteLength * 2, tuples);
  }

  /** From the set's tuples to the cells of the rectangle of classes. */
  get placing(): Fan {
    if (this.placed) return this.placed;
    const { rows, ascents } = this;
    const count = product(ascents.map(({ key }) => key.size));
    this.placed = {
      from: rows,
      into: offsetsOf(
        rows,
        ascents.map(({ key }) => key),
      ),
      count,
    };
    this.onGrowth();
    return this.placed;
  }

  get isExpanded(): boolean {
    return this.expanded !== undefined;
  }

  get expansion(): Expansion {
    if (this.expanded) return this.expanded;
    this.check();
    const { set, asked } = this;
    const areDistinct = !set.composite.mayRepeat && set.isAt(asked.map(({ grain }) => grain));
    this.expanded = expand(this.machine, this.rows, this.ascents, areDistinct);
    this.onGrowth();
    return this.expanded;
  }

  private get rows(): Int32Array {
    const { set, asked } = this;
    // Every tuple of a set is of leaves, so a base that the request does not narrow needs no look.
    const isOpen = ({ size, grain }: Asked): boolean => set.source !== undefined && size === grain.size;
    if (asked.every(isOpen)) return set.everyTuple;
    // A few passes cost less than what the composite prepares for many.
    if (set.narrowPasses++ < FEW_PASSES && set.source) {
      const narrowed = [...asked.entries()]
        .filter(([, one]) => !isOpen(one))
        .sort(([, a], [, b]) => a.size / a.grain.size - b.size / b.grain.size);
      return ranked(
        set.everyTuple,
        narrowed.map(([base, { ranks }]) => ({ column: set.composite.columns[base], ranks })),
      );
    }
    const lists = asked.map((one, base) => {
      return isOpen(one)
        ? straightList(one.dimension.slotCount)
        : one.headsIn(set.grains[base] ?? one.grain.grains.leaves);
    });
    return set.composite.course(lists, true).tuples;
  }

  private get ascents(): Ascent[] {
    const { columns } = this.set.composite;
    return this.asked.map(({ dimension, list, ranks, size, fan }, base) => {
      return { dimension, list, key: { column: columns[base], ranks, size }, fan };
    });
  }
}
