// A grain cuts a dimension's leaves into classes: months, say, or weeks within months. A class goes by its lowest slot,
// its head, so it keeps its name when the dimension grows. Sums by one grain give those by any coarser one.
import type { Dimension } from '../../cube/dimension.ts';
import type { Hierarchy } from '../../cube/hierarchy.ts';
import { Groups, kept, pick, SlotCollector, sameOrder, straightList } from '../../cube/slot-lists.ts';
import { groupRows, plainKey } from '../../cube/tuple-groups.ts';

/** Pairs: `from[i]` counts towards `into[i]`, which is below `count`. */
export interface Fan {
  readonly from: Int32Array;
  readonly into: Int32Array;
  readonly count: number;
}

function joined(lists: readonly Int32Array[]): Int32Array {
  const all = new Int32Array(lists.reduce((sum, list) => sum + list.length, 0));
  for (let index = 0, at = 0; index < lists.length; at += lists[index++].length) all.set(lists[index], at);
  return all;
}

export class Grain {
  private under: Groups | undefined;
  private readonly served = new WeakMap<Grain, boolean>();

  constructor(
    readonly grains: Grains,
    /** For each hierarchy, how deep it tells values apart. */
    readonly depths: readonly number[],
    /** The head of each class, ascending. */
    readonly heads: Int32Array,
    /** By slot, the index of a leaf's class, and -1 for a total or a deleted value. */
    readonly ranks: Int32Array,
  ) {}

  get size(): number {
    return this.heads.length;
  }

  /** `ranks`, with another number for each class. */
  renumbered(numbers: Int32Array): Int32Array {
    const { ranks } = this;
    if (sameOrder(numbers, straightList(numbers.length))) return ranks;
    const renumbered = new Int32Array(ranks.length);
    for (let slot = 0; slot < ranks.length; slot++) renumbered[slot] = ranks[slot] < 0 ? -1 : numbers[ranks[slot]];
    return renumbered;
  }

  /** Replaces each leaf in a list by the head of its class. */
  toHeads(slots: Int32Array): Int32Array {
    const { heads, ranks } = this;
    for (let at = 0; at < slots.length; at++) slots[at] = heads[ranks[slots[at]]];
    return slots;
  }

  /** Whether each of its classes lies within one of the other's. */
  serves(other: Grain): boolean {
    if (other === this || this === this.grains.leaves) return true;
    let serves = this.size >= other.size && this.served.get(other);
    if (serves === undefined) {
      const { heads, ranks } = this;
      serves = this.grains.leaves.heads.every((leaf) => other.ranks[leaf] === other.ranks[heads[ranks[leaf]]]);
      this.served.set(other, serves);
    }
    return serves;
  }

  /** From the heads of its classes to the index of each slot above them. Each slot must be made of whole classes. */
  fanTo(slots: Int32Array): Fan {
    this.under ??= this.classesUnder();
    const { starts } = this.under;
    const from = this.under.ofEach(slots);
    const into = new Int32Array(from.length);
    for (let index = 0, at = 0; index < slots.length; index++) {
      for (let left = starts[slots[index] + 1] - starts[slots[index]]; left > 0; left--) into[at++] = index;
    }
    return { from, into, count: slots.length };
  }

  private classesUnder(): Groups {
    const { hierarchies, owners } = this.grains;
    const [classes, nodes] = [[this.heads], [this.heads]];
    for (const [index, { parents }] of hierarchies.entries()) {
      for (let [heads, above] = [this.heads, this.heads]; heads.length > 0; ) {
        const up = pick(parents, above);
        const rising = kept(straightList(up.length), (at) => up[at] >= 0);
        [heads, above] = [pick(heads, rising), pick(up, rising)];
        classes.push(heads);
        nodes.push(hierarchies.length > 1 ? above.map((slot) => (owners[slot] === index ? slot : -1)) : above);
      }
    }
    return new Groups(joined(classes), joined(nodes), owners.length);
  }
}

const known = new WeakMap<Dimension, Grains[]>();
const MOST_KNOWN = 8;

/** One dimension under the hierarchies of a pass, or under none. It is the same object until they change. */
export class Grains {
  /** By slot, the last hierarchy in which it has children, which is the one that gives its total, or -1. */
  readonly owners: Int32Array;
  readonly totals: Int32Array;
  readonly leaves: Grain;
  private readonly version: number;
  private readonly byDepths = new Map<string, Grain>();
  private readonly adopted = new WeakMap<Grain, Grain | undefined>();
  private levels: Grain[] | undefined;

  private constructor(
    readonly dimension: Dimension,
    readonly hierarchies: readonly Hierarchy[],
  ) {
    const { order, version } = dimension.members;
    this.version = version;
    this.owners = new Int32Array(dimension.slotCount).fill(-1);
    for (const [index, { children, parents }] of hierarchies.entries()) {
      for (const child of children) this.owners[parents[child]] = index;
    }
    this.totals = order.filter((slot) => this.isTotal(slot));
    const heads = order.filter((slot) => !this.isTotal(slot)).sort();
    const deepest = hierarchies.map(({ depths, topDown }) => depths[topDown[topDown.length - 1]] ?? 0);
    this.leaves = this.grainOf(deepest, heads, heads, straightList(heads.length));
  }

  static of(dimension: Dimension, hierarchies: readonly Hierarchy[]): Grains {
    const current = (known.get(dimension) ?? []).filter(({ version }) => version === dimension.members.version);
    const isSame = (other: readonly Hierarchy[]): boolean =>
      other.length === hierarchies.length && other.every((one, at) => one === hierarchies[at]);
    const found = current.find((grains) => isSame(grains.hierarchies));
    if (found) return found;
    const grains = new Grains(dimension, hierarchies);
    known.set(dimension, [grains, ...current.slice(0, MOST_KNOWN)]);
    return grains;
  }

  /** The grain of each level of each hierarchy, finest first. */
  get ladder(): readonly Grain[] {
    const { depths } = this.leaves;
    this.levels ??= [
      ...new Set([
        this.leaves,
        ...depths.flatMap((deepest, index) => {
          return Array.from({ length: deepest }, (_, depth) =>
            this.at(depths.map((_, at) => (at === index ? depth : 0))),
          );
        }),
      ]),
    ].sort((a, b) => b.size - a.size);
    return this.levels;
  }

  isTotal(slot: number): boolean {
    return this.owners[slot] >= 0;
  }

  hasTotalIn(slots: Int32Array): boolean {
    return this.totals.length > 0 && slots.some((slot) => this.isTotal(slot));
  }

  /** The coarsest grain of whose classes each of the slots is made. */
  grainFor(slots: Int32Array): Grain {
    const { hierarchies, owners } = this;
    if (slots.length === this.dimension.size) return this.leaves;
    const depths = hierarchies.map(() => 0);
    for (let index = 0; index < slots.length && depths.length > 0; index++) {
      const slot = slots[index];
      // Any hierarchy tells a leaf from the others, at the leaf's own depth.
      let owner = owners[slot];
      if (owner < 0 && hierarchies.some((one, at) => one.depths[slot] <= depths[at])) continue;
      if (owner < 0) owner = 0;
      depths[owner] = Math.max(depths[owner], hierarchies[owner].depths[slot]);
    }
    return this.at(depths);
  }

  /** The grain here that puts every slot that another knows of in the class with the same head. */
  adopt(other: Grain): Grain | undefined {
    if (other.grains === this) return other;
    if (!this.adopted.has(other)) {
      const alike = other.depths.length === this.hierarchies.length ? [this.at(other.depths)] : [];
      const isSame = ({ heads, ranks }: Grain): boolean =>
        sameOrder(ranks.subarray(0, other.ranks.length), other.ranks) &&
        sameOrder(heads.subarray(0, other.size), other.heads);
      this.adopted.set(other, alike.find(isSame) ?? this.ladder.find(isSame));
    }
    return this.adopted.get(other);
  }

  /** The slots, and all below them in any of the hierarchies. With `through`, only the slots that it picks lead down. */
  cone(slots: Int32Array, through: (slot: number) => boolean = () => true): Int32Array {
    const found = new SlotCollector(this.dimension);
    found.addAll(slots);
    for (let index = 0; index < found.length; index++) {
      const slot = found.slots[index];
      if (!this.isTotal(slot) || !through(slot)) continue;
      for (const hierarchy of this.hierarchies) found.addAll(hierarchy.childrenOf(slot));
    }
    return found.finish();
  }

  /** From every slot to the index of each of these that it is, or lies below. */
  fanFromAll(slots: Int32Array): Fan {
    const cones = Array.from(slots, (slot) => this.cone(Int32Array.of(slot)));
    const into = joined(cones.map(({ length }, index) => new Int32Array(length).fill(index)));
    return { from: joined(cones), into, count: slots.length };
  }

  /** The slots by level: leaves, and then totals by hierarchy and depth. No two of one level have a leaf in common. */
  strataOf(slots: Int32Array): Int32Array[] {
    const keys = slots.map((slot) => this.stratumOf(slot));
    const groups = new Groups(
      slots,
      keys,
      keys.reduce((count, key) => Math.max(count, key + 1), 0),
    );
    return Array.from(new Set(keys), (key) => groups.of(key));
  }

  /** The values on the same level as one. */
  peersOf(slot: number): Int32Array {
    const stratum = this.stratumOf(slot);
    return stratum === 0 ? this.leaves.heads : this.totals.filter((other) => this.stratumOf(other) === stratum);
  }

  private stratumOf(slot: number): number {
    const [owner, { hierarchies }] = [this.owners[slot], this];
    return owner < 0 ? 0 : 1 + owner + hierarchies[owner].depths[slot] * hierarchies.length;
  }

  private at(depths: readonly number[]): Grain {
    const { leaves, byDepths } = this;
    const key = depths.join();
    let grain = depths.every((depth, at) => depth >= leaves.depths[at]) ? leaves : byDepths.get(key);
    if (grain) return grain;
    const cuts = this.hierarchies.map(({ topDown, parents, depths: own }, at) => {
      const cut = new Int32Array(parents.length);
      for (const slot of topDown) cut[slot] = own[slot] > depths[at] ? cut[parents[slot]] : slot;
      return plainKey(cut, cut.length);
    });
    const { into, firsts } = groupRows(leaves.heads, cuts);
    const isSame = ({ size, ranks }: Grain): boolean =>
      size === firsts.length && sameOrder(pick(ranks, leaves.heads), into);
    grain = [leaves, ...byDepths.values()].find(isSame) ?? this.grainOf(depths, firsts, leaves.heads, into);
    byDepths.set(key, grain);
    return grain;
  }

  private grainOf(depths: readonly number[], heads: Int32Array, leaves: Int32Array, classes: Int32Array): Grain {
    const ranks = new Int32Array(this.owners.length).fill(-1);
    for (let index = 0; index < leaves.length; index++) ranks[leaves[index]] = classes[index];
    return new Grain(this, depths, heads, ranks);
  }
}
