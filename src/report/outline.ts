import { type Dimension, ranksOf } from '../cube/dimension.ts';
import type { Hierarchy } from '../cube/hierarchy.ts';

/**
 * The values in status as a tree, listed with each parent ahead of its children. A value hangs under its nearest
 * ancestor that is in status, and siblings keep their status order. An entry is an index into this list.
 */
export class Outline {
  readonly slots: Int32Array;
  /** The entry of each entry's parent, or -1. */
  readonly parents: Int32Array;
  readonly depths: Int32Array;

  /** `above` gives the index in `slots` of each one's parent, or -1. */
  constructor(slots: Int32Array, above = new Int32Array(slots.length).fill(-1)) {
    const count = slots.length;
    const firstChild = new Int32Array(count + 1).fill(-1);
    const nextSibling = new Int32Array(count);
    for (let index = count - 1; index >= 0; index--) {
      nextSibling[index] = firstChild[above[index] + 1];
      firstChild[above[index] + 1] = index;
    }
    [this.slots, this.parents, this.depths] = [new Int32Array(count), new Int32Array(count), new Int32Array(count)];
    const entries = new Int32Array(count);
    for (let entry = 0, index = firstChild[0]; entry < count; entry++) {
      const parent = above[index] < 0 ? -1 : entries[above[index]];
      entries[index] = entry;
      this.slots[entry] = slots[index];
      this.parents[entry] = parent;
      this.depths[entry] = parent < 0 ? 0 : this.depths[parent] + 1;
      if (firstChild[index + 1] >= 0) index = firstChild[index + 1];
      else {
        while (nextSibling[index] < 0 && above[index] >= 0) index = above[index];
        index = nextSibling[index];
      }
    }
  }

  static of(dimension: Dimension, hierarchy: Hierarchy | undefined): Outline {
    const { status } = dimension;
    if (!hierarchy) return new Outline(status);
    const ranks = ranksOf(dimension, status);
    const nearest = new Int32Array(dimension.slotCount).fill(-1);
    for (const slot of hierarchy.topDown) {
      const parent = hierarchy.parents[slot];
      if (parent >= 0) nearest[slot] = ranks[parent] >= 0 ? ranks[parent] : nearest[parent];
    }
    return new Outline(
      status,
      status.map((slot) => nearest[slot]),
    );
  }

  get size(): number {
    return this.slots.length;
  }

  hasChildren(entry: number): boolean {
    return this.parents[entry + 1] === entry;
  }

  /** How many levels of parents to open at first: as many as keep the list short, and one under a single top. */
  openingDepth(most: number): number {
    const counts: number[] = [];
    for (const depth of this.depths) counts[depth] = (counts[depth] ?? 0) + 1;
    let [depth, shown] = [0, counts[0]];
    while (depth + 1 < counts.length && (shown === 1 || shown + counts[depth + 1] <= most)) shown += counts[++depth];
    return depth;
  }
}
