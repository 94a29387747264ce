// The relatives of some values in one hierarchy. Each takes time in proportion to what it finds. The nearest generation
// comes first, then the order of the origins, then the order of the dimension.
import { rankFinder } from './dimension.ts';
import type { Hierarchy } from './hierarchy.ts';
import { counting, sortedIndexes } from './ordering.ts';
import { distinct, Groups, NO_SLOTS, pick, SlotCollector, within, without } from './slot-lists.ts';

export type Direction = 'up' | 'down';

function addNext(hierarchy: Hierarchy, found: SlotCollector, slot: number, direction: Direction): void {
  const { parents, children, firstChild } = hierarchy;
  if (direction === 'up') found.add(parents[slot]);
  else for (let at = firstChild[slot]; at < firstChild[slot + 1]; at++) found.add(children[at]);
}

/** Ancestors or descendants up to `generations` away. An origin is among them only as another's relative. */
export function lineage(
  hierarchy: Hierarchy,
  origins: Int32Array,
  direction: Direction,
  generations = Number.POSITIVE_INFINITY,
): Int32Array {
  if (generations < 1) return NO_SLOTS;
  const found = new SlotCollector(hierarchy.dimension);
  for (const slot of origins) addNext(hierarchy, found, slot, direction);
  for (let [generation, index] = [2, 0]; generation <= generations && index < found.length; generation++) {
    for (const end = found.length; index < end; index++) addNext(hierarchy, found, found.slots[index], direction);
  }
  return found.finish();
}

/** Those exactly `distance` generations down, or up if it is negative. */
export function generation(hierarchy: Hierarchy, origins: Int32Array, distance: number): Int32Array {
  let slots = origins;
  for (let step = 0; step < Math.abs(distance) && slots.length > 0; step++) {
    slots = lineage(hierarchy, slots, distance < 0 ? 'up' : 'down', 1);
  }
  return slots;
}

/** A root has no parent, and is its own only sibling. */
export function siblings(hierarchy: Hierarchy, origins: Int32Array): Int32Array {
  return distinct(hierarchy.dimension, [generation(hierarchy, generation(hierarchy, origins, -1), 1), origins]);
}

/** A forest with each family next to its parent: after it, or before it if inverted. */
function depthFirst(roots: Int32Array, childrenOf: (node: number) => Int32Array, inverted: boolean): Int32Array {
  const nodes: number[] = [];
  // A complemented entry is a parent whose family has been listed.
  const pending = Array.from(roots).reverse();
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    const children = node < 0 ? NO_SLOTS : childrenOf(node);
    if (inverted && children.length > 0) pending.push(~node);
    else nodes.push(node < 0 ? ~node : node);
    for (let index = children.length - 1; index >= 0; index--) pending.push(children[index]);
  }
  return new Int32Array(nodes);
}

export interface Drill {
  readonly inverted: boolean;
  readonly withOrigins: boolean;
  /** The generations from `skip + 1` to `depth` are taken. */
  readonly skip: number;
  readonly depth: number;
  /** Reorders or thins out a group of children. */
  readonly arrange?: (children: Int32Array) => Int32Array;
}

/** Origins and their descendants in outline order. An origin that lies under another takes its place in the family. */
export function drillDown(hierarchy: Hierarchy, origins: Int32Array, drill: Drill): Int32Array {
  const { dimension, parents } = hierarchy;
  const { skip, depth, arrange } = drill;
  const reached = new SlotCollector(dimension);
  reached.addAll(origins);
  reached.addAll(lineage(hierarchy, origins, 'down', depth));
  const childrenOf = (slot: number): Int32Array => {
    if (hierarchy.isLeaf(slot)) return NO_SLOTS;
    const children = hierarchy.childrenOf(slot).filter((child) => reached.has(child));
    return arrange && children.length > 0 ? within(dimension, arrange(children), children) : children;
  };
  const roots = origins.filter((slot) => !reached.has(parents[slot]));
  let outline = depthFirst(roots, childrenOf, drill.inverted);
  reached.finish();
  if (skip > 0) {
    const taken = lineage(hierarchy, generation(hierarchy, origins, skip), 'down', depth - skip);
    outline = within(dimension, outline, distinct(dimension, [origins, taken]));
  }
  if (!drill.withOrigins) return without(dimension, outline, origins);
  return arrange ? distinct(dimension, [outline, origins]) : outline;
}

export interface Outline {
  readonly inverted: boolean;
  /** Cousins whose parents are all absent are sorted as one family. */
  readonly poolsOrphans: boolean;
  /** Puts any slots in the order that siblings are to have. */
  readonly sort: (slots: Int32Array) => Int32Array;
}

/** The same slots in outline order. An ancestor that is not among them still gives its family a place. */
export function inOutlineOrder(hierarchy: Hierarchy, slots: Int32Array, outline: Outline): Int32Array {
  const { dimension, parents, depths } = hierarchy;
  const listed = new SlotCollector(dimension);
  listed.addAll(slots);
  const tree = new SlotCollector(dimension);
  for (const slot of slots) {
    tree.add(slot);
    for (let up = parents[slot]; up >= 0 && !listed.has(up) && !tree.has(up); up = parents[up]) tree.add(up);
  }
  const nodes = outline.sort(tree.finish());
  const rankOf = rankFinder(dimension, nodes);
  const top = nodes.length;
  const above = nodes.map((slot) => (parents[slot] < 0 ? top : rankOf(parents[slot])));
  if (outline.poolsOrphans) {
    // The first absent child of each parent adopts the children of its absent siblings.
    const [adopter, firstAbsent] = [counting(top + 1), new Int32Array(top + 1).fill(-1)];
    for (const node of sortedIndexes(top, [{ cells: Float64Array.from(pick(depths, nodes)) }])) {
      above[node] = adopter[above[node]];
      if (listed.has(nodes[node])) continue;
      if (firstAbsent[above[node]] < 0) firstAbsent[above[node]] = node;
      adopter[node] = firstAbsent[above[node]];
    }
  }
  listed.finish();
  const families = new Groups(counting(top), above, top + 1);
  const order = depthFirst(families.of(top), (node) => families.of(node), outline.inverted);
  return within(dimension, pick(nodes, order), slots);
}
