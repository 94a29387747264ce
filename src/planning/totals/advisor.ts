// PRECOMPUTE AUTO and n%: which sets of totals to store. A request costs as many steps as the smallest set that serves
// it has tuples. Sets are taken greedily, by what they save over all requests for each tuple that they take.
import type { Composite } from '../../cube/composite.ts';
import { product } from '../../kernels/lanes.ts';
import type { Grain, Grains } from './grains.ts';
import { Sample } from './sizes.ts';
import { LEAST_GAIN, OVERHEAD, servesAll, type TupleSet } from './tuple-set.ts';
import type { TupleSets } from './tuple-sets.ts';

const MOST_CANDIDATES = 200;
const MOST_STORED = 12;
/** AUTO stores up to this share of the number of leaf tuples. */
const AUTO_SHARE = 1 / 3;

/** A grain, and how many levels it stands for. The top counts as all the others: half of all requests keep to it. */
interface Rung {
  readonly grain: Grain;
  levels: number;
}

interface Candidate {
  readonly grains: readonly Grain[];
  readonly weight: number;
  readonly size: number;
  /** The size of the smallest chosen set that serves it. */
  cost: number;
}

/** Drops the levels that differ least from a finer one, until few combinations are left. The ends stay. */
function thinned(dimensions: readonly Grains[]): Rung[][] {
  const ladders = dimensions.map(({ ladder }) =>
    ladder.map((grain, at) => ({ grain, levels: at === ladder.length - 1 ? Math.max(at, 1) : 1 })),
  );
  while (product(ladders.map(({ length }) => length)) > MOST_CANDIDATES) {
    const merges = ladders.flatMap((ladder) => {
      return ladder.slice(1, -1).map((rung, at) => {
        const finer = ladder.slice(0, at + 1).findLast(({ grain }) => grain.serves(rung.grain)) as Rung;
        return { ladder, rung, finer, ratio: finer.grain.size / rung.grain.size };
      });
    });
    const [least] = merges.sort((a, b) => a.ratio - b.ratio);
    if (!least) break;
    least.finer.levels += least.rung.levels;
    least.ladder.splice(least.ladder.indexOf(least.rung), 1);
  }
  return ladders;
}

/** Of very many combinations, those stay that keep the fewest dimensions below their top. */
function combinations(ladders: readonly Rung[][]): Rung[][] {
  const detail = (rungs: readonly Rung[]): number => rungs.filter((rung, at) => rung !== ladders[at].at(-1)).length;
  return ladders.reduce<Rung[][]>(
    (found, ladder) =>
      found
        .flatMap((rungs) => ladder.map((rung) => [...rungs, rung]))
        .sort((a, b) => detail(a) - detail(b))
        .slice(0, MOST_CANDIDATES),
    [[]],
  );
}

/** `share` is of all totals. The largest set comes first. */
function choose(composite: Composite, dimensions: readonly Grains[], share: number | undefined): Candidate[] {
  const sample = new Sample(composite);
  const candidates = combinations(thinned(dimensions)).map((rungs): Candidate => {
    const grains = rungs.map(({ grain }) => grain);
    const weight = product(rungs.map(({ levels }) => levels));
    return { grains, weight, size: sample.distinct(grains), cost: composite.slotCount };
  });
  const served = candidates.map(({ grains }) => candidates.filter((other) => servesAll(grains, other.grains)));
  const everything = dimensions.map(({ dimension }) => dimension.members.order);
  let room =
    share === undefined
      ? composite.slotCount * AUTO_SHARE
      : (sample.reached(dimensions, everything) - composite.slotCount) * share;
  const chosen: Candidate[] = [];
  while (chosen.length < MOST_STORED) {
    const gains = candidates.map(({ size, cost }, at) => {
      // The sample tells too few if the data is skewed, and the smaller sets to come need room too.
      if (size * 2 > room || size * LEAST_GAIN > cost || OVERHEAD * 2 > cost) return 0;
      const steps = Math.max(size, OVERHEAD);
      const saved = served[at].reduce((sum, other) => sum + other.weight * Math.max(other.cost - steps, 0), 0);
      // Making a set takes a pass over its source, so a tiny one is not free.
      return saved / (size + cost / 4);
    });
    const best = gains.indexOf(Math.max(...gains));
    if (!(gains[best] > 0)) break;
    const { size } = candidates[best];
    for (const other of served[best]) other.cost = Math.min(other.cost, size);
    chosen.push(candidates[best]);
    room -= size;
  }
  return chosen.sort((a, b) => b.size - a.size);
}

/** The sets to store. A choice stands until the hierarchies are rearranged, or the tuples have doubled. */
export function storeSets(
  sets: TupleSets,
  dimensions: readonly Grains[],
  share: number | undefined,
): readonly TupleSet[] {
  const { own, stored: earlier } = sets;
  const stands =
    earlier &&
    earlier.share === share &&
    own.size <= earlier.size * 2 &&
    earlier.sets.every((set) => set.adopt(dimensions));
  const stored = stands
    ? earlier
    : {
        sets: choose(own.composite, dimensions, share).map(({ grains, size }) => sets.setFor(grains, size * 1.5)),
        share,
        size: own.size,
      };
  sets.store(stored);
  return stored.sets;
}
