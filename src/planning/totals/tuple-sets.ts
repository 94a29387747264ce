// The sets of totals that one composite has at present, and the choice of the one that answers a request.
import { Composite } from '../../cube/composite.ts';
import { sameItems } from '../../cube/lists.ts';
import { NO_SLOTS, sameOrder } from '../../cube/slot-lists.ts';
import { product } from '../../kernels/lanes.ts';
import type { Machine } from '../../kernels/machine.ts';
import { Shelf } from './cache.ts';
import type { Grain, Grains } from './grains.ts';
import { Asked, Route } from './route.ts';
import { FEW_PASSES, LEAST_GAIN, mostTuplesOf, servesAll, TupleSet } from './tuple-set.ts';

const MOST_SETS = 32;
const MOST_ROUTES = 32;
/** A set this many times smaller than its source costs little more than the pass over that. */
const CHEAP_SET = 32;
/** A pass over a set of no more tuples is over too soon to be worth saving. */
const SMALL_SOURCE = 1 << 18;
/** A pass that only picks some tuples out of so many takes a few milliseconds. */
const QUICK_SOURCE = 1 << 21;

const known = new WeakMap<Composite, TupleSets>();

export class TupleSets {
  readonly own: TupleSet;
  /** The sets that AGGREGATE has chosen, and what it went by. */
  stored: { readonly sets: readonly TupleSet[]; readonly share: number | undefined; readonly size: number } | undefined;
  private readonly retractions: number;
  /** The version of the composite that the routes are for. */
  private version = -1;
  /** When `hasOnlyLeaves` last held. */
  private ofLeaves: readonly unknown[] = [];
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
      composite.onUnused = sets.clear.bind(sets);
    }
    return sets;
  }

  clear(): void {
    this.sets.clear();
    this.routes.clear();
    this.stored = undefined;
  }

  /** Whether every tuple is of leaves. */
  hasOnlyLeaves(dimensions: readonly Grains[]): boolean {
    const { composite } = this.own;
    const key = [composite.version, ...dimensions];
    if (sameItems(key, this.ofLeaves)) return true;
    if (dimensions.every(({ totals }, base) => composite.countIn(base, totals) === 0)) this.ofLeaves = key;
    return this.ofLeaves === key;
  }

  /** The set with just these grains. */
  setFor(grains: readonly Grain[], expected?: number): TupleSet {
    const source = this.smallestFor(grains);
    if (source.source && servesAll(grains, source.grains)) return this.use(source);
    const { bases } = source.composite;
    const set = new TupleSet(
      Composite.of(
        bases,
        bases.map(() => NO_SLOTS),
      ),
      grains,
      source,
    );
    set.catchUp(expected);
    return this.use(set);
  }

  /** Makes these the sets that leave the cache last. */
  store(stored: NonNullable<TupleSets['stored']>): void {
    for (const set of this.sets.items) if (!stored.sets.includes(set)) this.sets.put(set, false);
    for (const set of stored.sets.toReversed()) {
      this.use(set).chainUp();
      this.sets.put(set, true);
    }
    this.stored = stored;
  }

  /** The way to the tuples in some lists that have a leaf tuple below them. `check` may refuse to make them. */
  route(dimensions: readonly Grains[], lists: readonly Int32Array[], check: (source: Composite) => void): Route {
    const { routes, own } = this;
    if (this.version !== own.composite.version) routes.clear();
    this.version = own.composite.version;
    const isAsked = ({ grain, list }: Asked, base: number): boolean =>
      grain.grains === dimensions[base] && sameOrder(list, lists[base]);
    const known = routes.items;
    const same = known.findLast(({ asked }) => asked.every(isAsked));
    if (same) return routes.put(same);
    const asked = dimensions.map((grains, base) => {
      const earlier = known.findLast((route) => isAsked(route.asked[base], base));
      return earlier?.asked[base] ?? new Asked(grains.grainFor(lists[base]), lists[base]);
    });
    const set = this.use(
      this.sourceFor(
        asked.map(({ grain }) => grain),
        product(asked.map(({ size }) => size)),
      ),
    );
    const route: Route = new Route(
      set,
      asked,
      this.machine,
      () => check(set.composite),
      () => routes.put(route),
    );
    return routes.put(route);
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
   * The set that a request for `classes` combinations of classes goes over. The smallest that serves will do if a new one
   * would save little, or if the request is narrow and among the first few over a set that is quick to sift. Otherwise
   * a new one covers whole levels, and goes finer while it stays small, for the sake of the next requests.
   */
  private sourceFor(wanted: readonly Grain[], classes: number): TupleSet {
    const source = this.smallestFor(wanted);
    const [most, room] = [mostTuplesOf(wanted), source.size / CHEAP_SET];
    const [isNarrow, isSmaller] = [classes * LEAST_GAIN < most, most * LEAST_GAIN <= source.size];
    const mayPassAgain = source.narrowPasses < FEW_PASSES && source.size <= QUICK_SOURCE;
    if (source.isAt(wanted) || (isNarrow && (!isSmaller || mayPassAgain))) return source;
    // The leaves may fill far fewer than `most`, so a pass over all of them always leaves a set.
    if (source.source && (!isSmaller || source.size <= SMALL_SOURCE)) return source;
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
