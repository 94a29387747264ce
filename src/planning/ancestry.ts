// Which values of a dimension an AGGREGATE works on. A dimension may have several hierarchies at once.

import type { Hierarchy } from '../cube/hierarchy.ts';
import { sameItems } from '../cube/lists.ts';

export function isTotal(hierarchies: readonly Hierarchy[], slot: number): boolean {
  for (let at = 0; at < hierarchies.length; at++) if (!hierarchies[at].isLeaf(slot)) return true;
  return false;
}

/** The slots with all their ancestors, ascending, in time that follows their number. */
export function withAncestors(hierarchies: readonly Hierarchy[], slots: Iterable<number>): Int32Array {
  const found = new Set(slots);
  for (const slot of found) for (const { parents } of hierarchies) if (parents[slot] >= 0) found.add(parents[slot]);
  return Int32Array.from(found).sort();
}

/** The leaves that a status stands for, and their ancestors. A value with no descendant in status stands for all. */
export function affectedBy(hierarchies: readonly Hierarchy[], status: Int32Array): Int32Array {
  if (hierarchies.length === 0 || status.length === hierarchies[0].dimension.size) return status;
  const ancestors = new Set(
    withAncestors(
      hierarchies,
      hierarchies.flatMap(({ parents }) => Array.from(status, (slot) => parents[slot]).filter((parent) => parent >= 0)),
    ),
  );
  const lowest = status.filter((slot) => !ancestors.has(slot));
  const below = hierarchies.flatMap((hierarchy) => {
    const found = Array.from(lowest);
    for (const slot of found) for (const child of hierarchy.childrenOf(slot)) found.push(child);
    return found;
  });
  return withAncestors(hierarchies, below);
}

/** The parents among the slots, deepest first. */
export function bottomUp(hierarchy: Hierarchy, slots: Int32Array): Int32Array {
  const { depths, topDown } = hierarchy;
  const isParent = (slot: number): boolean => !hierarchy.isLeaf(slot);
  if (slots.length === topDown.length) return hierarchy.totals.toReversed();
  return slots.filter(isParent).sort((a, b) => depths[b] - depths[a]);
}

/** As listed, so that the last wins a conflict; but one whose totals are leaves of an earlier one runs before that too. */
export function inWorkingOrder(hierarchies: readonly Hierarchy[]): readonly Hierarchy[] {
  if (hierarchiesAgree(hierarchies)) return hierarchies;
  const [order, begun] = [[] as Hierarchy[], new Set<Hierarchy>()];
  const add = (one: Hierarchy): void => {
    begun.add(one);
    for (const other of hierarchies)
      if (!begun.has(other) && one.children.some((child) => one.isLeaf(child) && !other.isLeaf(child))) add(other);
    order.push(one);
  };
  hierarchies.forEach(add);
  return order;
}

const agreement = new WeakMap<Hierarchy, { hierarchies: readonly Hierarchy[]; agree: boolean }>();

/** Whether every value that counts towards another has the same children in all hierarchies that it is part of. */
export function hierarchiesAgree(hierarchies: readonly Hierarchy[]): boolean {
  if (hierarchies.length < 2) return true;
  const known = agreement.get(hierarchies[0]);
  if (known && sameItems(known.hierarchies, hierarchies)) return known.agree;
  const agree = hierarchies.every((one) =>
    one.children.every((child) => {
      return hierarchies.every(
        (other) =>
          other === one || other.isLeaf(child) || other.childrenOf(child).join() === one.childrenOf(child).join(),
      );
    }),
  );
  agreement.set(hierarchies[0], { hierarchies, agree });
  return agree;
}
