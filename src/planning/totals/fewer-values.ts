// Shorter lists of a dimension's values, over which a reduction of a rolled-up cube comes to the same as over a list
// of totals and leaves. The hierarchies must agree.
import { setFlags } from '../../cube/slot-lists.ts';
import type { FreeFold } from '../../kernels/regroup.ts';
import type { Grains } from './grains.ts';

/** A sparse variable whose every total is one fold of the leaves under it. */
export interface RollUp {
  readonly dimensions: readonly Grains[];
  readonly fold: FreeFold | 'average';
  readonly tuples: number;
  /** Some of the cells that are asked for are totals. */
  readonly hasTotals: boolean;
  /** Where the fold is a sum, none is larger. */
  readonly magnitude: number;
  /** Any total can be read: none is too large for the type. */
  readonly alwaysFits: boolean;
  hasNegatives(): boolean;
}

/** Values with no leaf in common, each of which stands for `weights[slot]` of itself. */
export interface Cover {
  readonly slots: Int32Array;
  readonly weights: Int32Array;
}

/** The leaves in or under some slots. Each weighs as many of the slots as it counts towards. */
export function leafCover({ leaves, owners }: Grains, slots: Int32Array): Cover {
  const weights = new Int32Array(owners.length);
  for (const leaf of leaves.fanTo(slots).from) weights[leaf]++;
  return { slots: leaves.heads.filter((leaf) => weights[leaf] > 0), weights };
}

/** The same leaves by as few values as one hierarchy allows: a total takes the place of leaves that weigh the same. */
export function shortestCover(grains: Grains, cover: Cover): Cover {
  let shortest = cover;
  for (const [index, hierarchy] of grains.hierarchies.entries()) {
    const weights = cover.weights.slice();
    for (const total of hierarchy.totals.toReversed()) {
      const children = hierarchy.childrenOf(total);
      const weight = weights[children[0]];
      if (!isOwnTotal(grains, index, total) || children.some((child) => weights[child] !== weight)) continue;
      for (const child of children) weights[child] = 0;
      weights[total] = weight;
    }
    const slots = grains.dimension.members.order.filter((slot) => weights[slot] > 0);
    if (slots.length < shortest.slots.length) shortest = { slots, weights };
  }
  return shortest;
}

/** Whether a total is that of its children in one hierarchy. Only a root can have others in the one that gives it. */
function isOwnTotal({ hierarchies, owners }: Grains, index: number, total: number): boolean {
  return owners[total] === index || hierarchies[index].parents[total] >= 0;
}

function flagged({ owners }: Grains, slots: Int32Array): Uint8Array {
  const flags = new Uint8Array(owners.length);
  setFlags(flags, slots, 1);
  return flags;
}

/** The slots that are part of none of the others. */
export function highest(grains: Grains, slots: Int32Array): Int32Array {
  const below = grains.hierarchies.map((hierarchy, index) => {
    const totals = slots.filter((slot) => isOwnTotal(grains, index, slot));
    return hierarchy.under(flagged(grains, totals));
  });
  return slots.filter((slot) => !below.some((flags) => flags[slot]));
}

/** The slots that the others do not make up. */
export function lowest(grains: Grains, slots: Int32Array): Int32Array {
  const [listed, madeUp] = [flagged(grains, slots), new Uint8Array(grains.owners.length)];
  for (const [index, hierarchy] of grains.hierarchies.entries()) {
    for (const total of hierarchy.totals.toReversed()) {
      const isWhole = hierarchy.childrenOf(total).every((child) => listed[child] || madeUp[child]);
      if (isWhole && isOwnTotal(grains, index, total)) madeUp[total] = 1;
    }
  }
  return slots.filter((slot) => !madeUp[slot]);
}
