// The sets of totals over one composite, without their values, which lets all its variables share them. A set has a
// grain for each base, and is made from the smallest one that serves it, down to the composite itself.
import { Composite } from '../../cube/composite.ts';
import { ranksOf } from '../../cube/dimension.ts';
import { sameLists } from '../../cube/selections.ts';
import { distinct, NO_SLOTS, pick, straightList } from '../../cube/slot-lists.ts';
import { groupRows } from '../../cube/tuple-groups.ts';
import { product } from '../../kernels/lanes.ts';
import type { Machine } from '../../kernels/machine.ts';
import { Shelf } from './cache.ts';
import { type Ascent, type Expansion, expand } from './expansion.ts';
import type { Fan, Grain, Grains } from './grains.ts';

const MOST_SETS = 32;
const MOST_ROUTES = 32;
/** A set this many times smaller than its source costs little more than the pass over that. */
const CHEAP_SET = 32;
/** A pass over a set of no more tuples is over too soon to be worth saving. */
const SMALL_SOURCE = 1 << 15;

export function mostTuplesOf(grains: readonly Grain[]): number {
  return product(grains.map(({ size }) => size));
}

export function servesAll(grains: readonly Grain[], wanted: readonly Grain[]): boolean {
  return grains.every((grain, base) => grain.serves(wanted[base]));
}

export class TupleSet {
  /** For each of the first `linked` tuples of the source, its tuple here, or -1 if it has a total or a deleted value. */
  private into: Int32Array = NO_SLOTS;
  private linked = 0;

  /** Its tuples are of the heads of classes. With no source, they are the variables' own. */
  constructor(
    readonly composite: Composite,
    public grains: readonly Grain[],
    readonly source?: TupleSet,
  ) {}

  get size(): number {
    return this.composite.slotCount;
  }

  get bytes(): number {
    return this.composite.bytes + this.into.byteLength;
  }

  get link(): Fan {
    return { from: straightList(this.linked), into: this.into, count: this.size };
  }

  /** Its tuple for one of the variables' own, or -1. */
  locate(tuple: number): number {
    if (!this.source) return tuple;
    const below = this.source.locate(tuple);
    return below < 0 ? -1 : this.into[below];
  }

  /** Whether it holds under these hierarchies, as it does if they have only gained values. It then takes them on. */
  adopt(dimensions: readonly Grains[]): boolean {
    if (!this.source) return true;
    const grains = this.grains.map((grain, base) => dimensions[base].adopt(grain));
    if (!grains.every((grain) => grain !== undefined) || !this.source.adopt(dimensions)) return false;
    if (!servesAll(this.source.grains, grains)) return false;
    this.grains = grains;
    return true;
  }

  /** Takes in the tuples that its source has gained. */
  catchUp(): void {
    const { source, grains, linked, composite } = this;
    source?.catchUp();
    if (!source || linked === source.size) return;
    const { columns } = source.composite;
    let rows = straightList(source.size);
    if (linked > 0) rows = rows.subarray(linked);
    for (const [base, { ranks, grains: own }] of grains.entries()) {
      if (source.source || source.composite.countIn(base, own.leaves.heads) === source.size) continue;
      rows = rows.filter((row) => ranks[columns[base][row]] >= 0);
    }
    const keys = grains.map(({ ranks, size }, base) => ({ column: columns[base], ranks, size }));
    const { into, firsts } = groupRows(rows, keys);
    const heads = grains.map(({ heads, ranks }, base) => pick(heads, pick(ranks, pick(columns[base], firsts))));
    if (linked === 0 && rows.length === source.size) {
      composite.restore(heads);
      this.into = into;
    } else {
      const tuples = composite.addAll(heads, true);
      if (this.into.length < source.size) {
        const longer = new Int32Array(Math.ceil(source.size * 1.125));
        longer.set(this.into);
        this.into = longer;
      }
      this.into.fill(-1, linked, source.size);
      for (let at = 0; at < rows.length; at++) this.into[rows[at]] = tuples[into[at]];
    }
    this.linked = source.size;
  }
}

/** The tuples that a request has, and the way to their values from those of a set. */
export interface Route extends Expansion {
  readonly set: TupleSet;
  readonly dimensions: readonly Grains[];
  readonly version: number;
  readonly bytes: number;
}

export function bytesOf({ steps, course }: Expansion): number {
  return steps.reduce(
    (sum, { into }) => sum + into.byteLength * 2,
    course.tuples.length * (course.dimensions.length * 4 + 12),
  );
}

const known = new WeakMap<Composite, TupleSets>();

export class TupleSets {
  readonly own: TupleSet;
  /** The sets that AGGREGATE has chosen, and what it went by. */
  stored: { readonly sets: readonly TupleSet[]; readonly share: number | undefined; readonly size: number } | undefined;
  private readonly retractions: number;
  private readonly sets: Shelf<TupleSet>;
  private readonly routes: Shelf<Route>;

  private constructor(
    composite: Composite,
    private readonly machine: Machine,
  ) {
    this.own = new TupleSet(composite, []);
    this.retractions = composite.retractions;
    this.sets = new Shelf(machine.memory, MOST_SETS);
    this.routes = new Shelf(machine.memory, MOST_ROUTES);
  }

  /** It is the same object until tuples are taken back. */
  static of(composite: Composite, machine: Machine): TupleSets {
    let sets = known.get(composite);
    if (sets?.retractions !== composite.retractions) {
      sets?.clear();
      sets = new TupleSets(composite, machine);
      known.set(composite, sets);
    }
    return sets;
  }

  clear(): void {
    this.sets.clear();
    this.routes.clear();
    this.stored = undefined;
  }

  /** The set with just these grains. */
  setFor(grains: readonly Grain[]): TupleSet {
    const source = this.smallestFor(grains);
    if (source.source && servesAll(grains, source.grains)) return this.use(source);
    const { bases } = source.composite;
    return this.use(
      new TupleSet(
        Composite.of(
          bases,
          bases.map(() => NO_SLOTS),
        ),
        grains,
        source,
      ),
    );
  }

  /** Makes these the sets that leave the cache last. */
  store(stored: NonNullable<TupleSets['stored']>): void {
    for (const set of this.sets.items) if (!stored.sets.includes(set)) this.sets.put(set, false);
    for (const set of stored.sets.toReversed()) this.sets.put(this.use(set), true);
    this.stored = stored;
  }

  /** The way to the tuples in some lists that have a leaf tuple below them. `check` may refuse to make a new one. */
  route(dimensions: readonly Grains[], lists: readonly Int32Array[], check: (source: Composite) => void): Route {
    const { routes, own } = this;
    const { version } = own.composite;
    for (const route of routes.items.reverse()) {
      if (route.version !== version) routes.remove(route);
      else if (route.dimensions.every((one, at) => one === dimensions[at]) && sameLists(route.course.covered, lists)) {
        return routes.put(route);
      }
    }
    const wanted = dimensions.map((grains, base) => grains.grainFor(lists[base]));
    const fans = wanted.map((grain, base) => grain.fanTo(lists[base]));
    const heads = fans.map(({ from }, base) => distinct(dimensions[base].dimension, [from]));
    const set = this.use(this.sourceFor(wanted, product(heads.map(({ length }) => length))));
    check(set.composite);
    const ascents = wanted.map((grain, base): Ascent => {
      const { dimension } = grain.grains;
      const classes = ranksOf(dimension, heads[base]);
      const ranks = grain.ranks.map((rank) => (rank < 0 ? -1 : classes[grain.heads[rank]]));
      const key = { column: set.composite.columns[base], ranks, size: heads[base].length };
      return { dimension, list: lists[base], key, fan: { ...fans[base], from: pick(classes, fans[base].from) } };
    });
    const below = ascents.map(({ key }, base) => {
      return (set.grains[base] ?? dimensions[base].leaves).heads.filter((head) => key.ranks[head] >= 0);
    });
    const expansion = expand(this.machine, set.composite.course(below, true).tuples, ascents);
    return routes.put({ ...expansion, set, dimensions, version, bytes: bytesOf(expansion) });
  }

  /** A source must outlast what is made from it, so it counts as used later. */
  private use(set: TupleSet): TupleSet {
    set.catchUp();
    for (let at = set; at.source; at = at.source) this.sets.put(at);
    return set;
  }

  private smallestFor(wanted: readonly Grain[]): TupleSet {
    const dimensions = wanted.map(({ grains }) => grains);
    let smallest = this.own;
    for (const set of this.sets.items) {
      const isSmaller = set.size < smallest.size || smallest === this.own;
      if (isSmaller && set.adopt(dimensions) && servesAll(set.grains, wanted)) smallest = set;
    }
    return smallest;
  }

  /**
   * A request for `classes` combinations of classes costs a pass over its source. If that pass can leave a far smaller
   * set behind, it covers whole levels, and goes finer while the set stays small, for the sake of the next requests.
   */
  private sourceFor(wanted: readonly Grain[], classes: number): TupleSet {
    const source = this.smallestFor(wanted);
    const [most, room] = [mostTuplesOf(wanted), source.size / CHEAP_SET];
    const isSame = wanted.every((grain, base) => grain === (source.grains[base] ?? grain.grains.leaves));
    const isNarrow = most * 4 > source.size && classes * 4 < most;
    if (isSame || isNarrow || (source.source && source.size <= SMALL_SOURCE)) return source;
    let grains = wanted;
    for (;;) {
      const finer = grains.flatMap((grain, base) => {
        const limit = source.grains[base] ?? grain.grains.leaves;
        const next = grain.grains.ladder.findLast((one) => one !== grain && one.serves(grain) && limit.serves(one));
        return next ? [grains.with(base, next)] : [];
      });
      const [least] = finer.sort((a, b) => mostTuplesOf(a) - mostTuplesOf(b));
      if (!least || mostTuplesOf(least) > room) return this.setFor(grains);
      grains = least;
    }
  }
}
