// Branches of one base of a composite, followed through its tuples. The tuples that differ only in that base are a
// family. Each family is worked on by itself, with an array by slot, so no tuple is ever looked up.
import { type Box, slotsIn } from '../cube/box.ts';
import type { Composite } from '../cube/composite.ts';
import { type Dimension, ranksOf } from '../cube/dimension.ts';
import { withRoom } from '../cube/members.ts';
import { distinct, Groups, pick, straightList } from '../cube/slot-lists.ts';
import { groupRows } from '../cube/tuple-groups.ts';
import type { Branches } from '../kernels/passage.ts';

/** The tuples of a family stand together, from `starts[f]` up to `starts[f + 1]`. */
interface Families {
  readonly starts: Int32Array;
  readonly tuples: Int32Array;
  /** The slot of the base in each. */
  readonly slots: Int32Array;
}

export class Lineage {
  private readonly base: number;
  /** By slot: its index among the parents, and among the children. */
  private readonly ranks: Int32Array;
  private readonly childRanks: Int32Array;
  private readonly parentOf: Int32Array;
  private families: Families;

  constructor(
    private readonly composite: Composite,
    box: Box,
    dimension: Dimension,
    private readonly values: Branches,
  ) {
    const { bases, columns } = composite;
    const { parents, firstChild, children } = values;
    this.base = bases.indexOf(dimension);
    this.ranks = ranksOf(dimension, parents);
    this.childRanks = ranksOf(dimension, children);
    this.parentOf = new Int32Array(dimension.slotCount).fill(-1);
    for (let index = 0; index < parents.length; index++) {
      for (let at = firstChild[index]; at < firstChild[index + 1]; at++) this.parentOf[children[at]] = parents[index];
    }
    const lists = bases.map((base) => (base === dimension ? distinct(base, [parents, children]) : slotsIn(box, base)));
    const unordered = composite.course(lists, true).tuples;
    const keys = bases.flatMap((base, at) => {
      return base === dimension ? [] : { column: columns[at], ranks: ranksOf(base, lists[at]), size: lists[at].length };
    });
    const { into, firsts } = groupRows(unordered, keys, unordered.length >> 1);
    const { starts, items } = new Groups(unordered, into, firsts.length);
    this.families = { starts, tuples: items, slots: pick(columns[this.base], items) };
  }

  /** Adds the tuples of every ancestor of an existing tuple. */
  addAncestors(): void {
    const { parentOf } = this;
    const parents = parentOf.map((parent, slot) => (parent < 0 ? -1 : slot));
    const { starts, items } = new Groups(parentOf, parents, parentOf.length);
    this.grow(straightList(parentOf.length), starts, items, true);
  }

  /** Adds the tuples of every child of an existing tuple, and with `deep` those of all its descendants. */
  addChildren(deep: boolean): void {
    if (deep) this.composite.checkRoom(this.leastGrown() - this.families.tuples.length);
    this.grow(this.ranks, this.values.firstChild, this.values.children, deep);
  }

  /** The existing tuples as branches, in the order of the values' branches. */
  branches(): Branches {
    const { tuples, slots } = this.families;
    const everyOne = straightList(tuples.length);
    const parents = new Groups(everyOne, pick(this.ranks, slots), this.values.parents.length).items;
    const indexes = new Int32Array(tuples.length);
    for (let index = 0; index < parents.length; index++) indexes[parents[index]] = index;
    const children = new Groups(everyOne, pick(this.childRanks, slots), this.values.children.length).items;
    const keys = pick(parentIndexes(this.families, this.parentOf, indexes), children);
    const { starts, items } = new Groups(pick(tuples, children), keys, parents.length);
    return { parents: pick(tuples, parents), firstChild: starts, children: items };
  }

  /** A family with all its descendants has at least as many tuples as lie below any one of its values. */
  private leastGrown(): number {
    const { parents, firstChild, children } = this.values;
    const { starts, slots } = this.families;
    const sizes = new Int32Array(this.ranks.length).fill(1);
    for (let index = parents.length - 1; index >= 0; index--) {
      for (let at = firstChild[index]; at < firstChild[index + 1]; at++) {
        if (children[at] !== parents[index]) sizes[parents[index]] += sizes[children[at]];
      }
    }
    let count = 0;
    for (let family = 0; family + 1 < starts.length; family++) {
      let most = 0;
      for (let at = starts[family]; at < starts[family + 1]; at++) most = Math.max(most, sizes[slots[at]]);
      count += most;
    }
    return count;
  }

  /** Gives each family the slots that its own lead to: from `ranks[slot]`, those that `starts` marks in `targets`. */
  private grow(ranks: Int32Array, starts: Int32Array, targets: Int32Array, deep: boolean): void {
    const { composite, families } = this;
    const { slotCount } = composite;
    const lastFamily = new Int32Array(ranks.length).fill(-1);
    const grown = new Int32Array(families.starts.length);
    let [tuples, slots, models]: Int32Array[] = [0, 1, 2].map(() => new Int32Array(0));
    let [length, added] = [0, 0];
    for (let family = 0; family + 1 < grown.length; family++) {
      const [from, to, first] = [families.starts[family], families.starts[family + 1], length];
      if (length + ranks.length > tuples.length) {
        const room = Math.max(length, families.tuples.length) + ranks.length;
        composite.checkRoom(added);
        [tuples, slots, models] = [tuples, slots, models].map((list) => withRoom(list, room));
      }
      for (let at = from; at < to; at++) {
        tuples[length] = families.tuples[at];
        slots[length++] = families.slots[at];
        lastFamily[families.slots[at]] = family;
      }
      for (let at = first; at < (deep ? length : first + to - from); at++) {
        const rank = ranks[slots[at]];
        if (rank < 0) continue;
        for (let next = starts[rank]; next < starts[rank + 1]; next++) {
          const slot = targets[next];
          if (lastFamily[slot] === family) continue;
          lastFamily[slot] = family;
          models[added] = tuples[first];
          tuples[length] = slotCount + added++;
          slots[length++] = slot;
        }
      }
      grown[family + 1] = length;
    }
    if (added === 0) return;
    this.families = { starts: grown, tuples: tuples.subarray(0, length), slots: slots.subarray(0, length) };
    this.enter(models.subarray(0, added));
  }

  /** Adds the new tuples of the families to the composite. Each is like its model, but for this base. */
  private enter(models: Int32Array): void {
    const { composite } = this;
    const { tuples, slots } = this.families;
    const known = composite.slotCount;
    const columns = composite.columns.map((column, base) =>
      base === this.base ? new Int32Array(models.length) : pick(column, models),
    );
    const own = columns[this.base];
    for (let at = 0; at < tuples.length; at++) if (tuples[at] >= known) own[tuples[at] - known] = slots[at];
    if (composite.dropped.size === 0) {
      composite.append(columns);
      return;
    }
    const entered = composite.addAll(columns, true);
    for (let at = 0; at < tuples.length; at++) if (tuples[at] >= known) tuples[at] = entered[tuples[at] - known];
  }
}

/** For each tuple of the families, the index of its parent's, or -1. */
function parentIndexes({ starts, slots }: Families, parentOf: Int32Array, indexes: Int32Array): Int32Array {
  const found = new Int32Array(slots.length);
  const places = new Int32Array(parentOf.length).fill(-1);
  for (let family = 0; family + 1 < starts.length; family++) {
    const [from, to] = [starts[family], starts[family + 1]];
    for (let at = from; at < to; at++) places[slots[at]] = at;
    for (let at = from; at < to; at++) {
      const parent = parentOf[slots[at]];
      found[at] = parent >= 0 && places[parent] >= from ? indexes[places[parent]] : -1;
    }
  }
  return found;
}
