// Questions about the shape of hierarchies. `levels` holds the slot of each value's level, or -1. A function that looks
// for a flaw returns its description, or undefined if there is none.
import type { Hierarchy } from './hierarchy.ts';
import { SlotCollector, sameOrder } from './slot-lists.ts';

function quoted({ dimension }: Hierarchy, slot: number): string {
  return `'${dimension.label(slot)}'`;
}

/** How many generations it has. */
export function heightOf({ topDown, depths }: Hierarchy): number {
  return topDown.length > 0 ? depths[topDown[topDown.length - 1]] + 1 : 0;
}

/** A value that reaches an ancestor along two paths, once the hierarchies are laid over each other. */
export function secondPath(hierarchies: readonly Hierarchy[]): string | undefined {
  const [first] = hierarchies;
  const parentsOf = (slot: number): number[] =>
    [...new Set(hierarchies.map(({ parents }) => parents[slot]))].filter((parent) => parent >= 0);
  for (const start of hierarchies.length > 1 ? first.topDown : []) {
    if (parentsOf(start).length < 2) continue;
    const above = new SlotCollector(first.dimension);
    above.add(start);
    for (let index = 0; index < above.length; index++) {
      for (const parent of parentsOf(above.slots[index])) {
        if (above.has(parent)) return `${quoted(first, start)} reaches ${quoted(first, parent)} by more than one path`;
        above.add(parent);
      }
    }
    above.finish();
  }
  return undefined;
}

/** A value that is a parent in two hierarchies, but not of the same children. */
export function inconsistency(hierarchies: readonly Hierarchy[]): string | undefined {
  const [first] = hierarchies;
  for (const slot of hierarchies.length > 1 ? first.topDown : []) {
    const families = hierarchies.filter((one) => !one.isLeaf(slot)).map((one) => one.childrenOf(slot));
    if (families.some((children) => !sameOrder(children, families[0]))) {
      return `${quoted(first, slot)} has different children in different hierarchies`;
    }
  }
  return undefined;
}

/** A value that keeps levels and depths from matching one to one. Only a leaf may have no level. */
export function imbalance(hierarchy: Hierarchy, levels: Int32Array): string | undefined {
  const { topDown, depths } = hierarchy;
  const [firstOnLevel, firstAtDepth] = [new Map<number, number>(), new Map<number, number>()];
  for (const slot of topDown) {
    if (levels[slot] < 0) {
      if (!hierarchy.isLeaf(slot)) return `${quoted(hierarchy, slot)} has children but no level`;
      continue;
    }
    const [peer, neighbour] = [firstOnLevel.get(levels[slot]) ?? slot, firstAtDepth.get(depths[slot]) ?? slot];
    const pair = (other: number): string => `${quoted(hierarchy, other)} and ${quoted(hierarchy, slot)}`;
    if (depths[peer] !== depths[slot]) return `${pair(peer)} are on one level but at different depths`;
    if (levels[neighbour] !== levels[slot]) return `${pair(neighbour)} are at one depth but on different levels`;
    firstOnLevel.set(levels[slot], peer);
    firstAtDepth.set(depths[slot], neighbour);
  }
  return undefined;
}

/** The levels that some values are on, from the top down: in the order of the deepest value of each. */
export function levelsTopDown({ depths }: Hierarchy, slots: Int32Array, levels: Int32Array): Int32Array {
  const deepest = new Map<number, number>();
  for (const slot of slots) {
    if (levels[slot] >= 0) deepest.set(levels[slot], Math.max(depths[slot], deepest.get(levels[slot]) ?? 0));
  }
  return Int32Array.from(
    [...deepest].sort((a, b) => a[1] - b[1]),
    ([level]) => level,
  );
}

export type Shape = Record<'LEVEL' | 'RAGGED' | 'SKIPLEVEL' | 'REGULAR', boolean>;

/** `rankOf` gives the place of a value's level from the top, or -1. */
export function shapeOf(hierarchy: Hierarchy, slots: Int32Array, rankOf: (slot: number) => number): Shape {
  const leafRanks = new Set<number>();
  let [level, skips] = [true, false];
  for (const slot of slots) {
    const [rank, parent] = [rankOf(slot), hierarchy.parents[slot]];
    const above = parent < 0 ? -1 : rankOf(parent);
    if (rank <= above) level = false;
    if (above >= 0 && rank > above + 1) skips = true;
    if (rank >= 0 && hierarchy.isLeaf(slot)) leafRanks.add(rank);
  }
  const ragged = leafRanks.size > 1;
  return { LEVEL: level, RAGGED: ragged, SKIPLEVEL: skips, REGULAR: level && !ragged && !skips };
}
