import { DmlError } from '../errors/dml-error.ts';
import { cellName, type Dimension } from './dimension.ts';
import { Groups, pick } from './slot-lists.ts';
import { standingAt } from './space.ts';
import type { Variable } from './variable.ts';

/** A parent relation compiled into child lists. All arrays are by slot, and children are in dimension order. */
export class Hierarchy {
  /** The children of `slot` are `children[firstChild[slot]]` up to `children[firstChild[slot + 1]]`. */
  readonly firstChild: Int32Array;
  readonly children: Int32Array;
  /** Every live slot, level by level from the roots. */
  readonly topDown: Int32Array;
  /** 0 for a root. */
  readonly depths: Int32Array;
  /** The slots that have children, in the order of `topDown`. */
  readonly totals: Int32Array;

  /** `parents` holds -1 for a root. `name` is the relation's, for messages. */
  constructor(
    readonly name: string,
    readonly dimension: Dimension,
    readonly parents: Int32Array,
  ) {
    const { order } = dimension.members;
    const { starts, items } = new Groups(order, pick(parents, order), parents.length);
    [this.firstChild, this.children] = [starts, items];

    this.topDown = new Int32Array(order.length);
    this.depths = new Int32Array(parents.length).fill(-1);
    let reached = 0;
    const reach = (slot: number, depth: number): void => {
      this.topDown[reached++] = slot;
      this.depths[slot] = depth;
    };
    for (const slot of order) if (parents[slot] < 0) reach(slot, 0);
    const totals: number[] = [];
    for (let index = 0; index < reached; index++) {
      const parent = this.topDown[index];
      if (starts[parent] < starts[parent + 1]) totals.push(parent);
      for (let at = starts[parent]; at < starts[parent + 1]; at++) reach(this.children[at], this.depths[parent] + 1);
    }
    this.totals = Int32Array.from(totals);
    if (reached < order.length) throw this.cycleFrom(order.find((slot) => this.depths[slot] < 0) as number);
  }

  childrenOf(slot: number): Int32Array {
    return this.children.subarray(this.firstChild[slot], this.firstChild[slot + 1]);
  }

  isLeaf(slot: number): boolean {
    return this.firstChild[slot] === this.firstChild[slot + 1];
  }

  /** By slot: 1 for a value that has a flagged one somewhere above it. */
  under(flags: Uint8Array): Uint8Array {
    const { totals, firstChild, children } = this;
    const found = new Uint8Array(flags.length);
    for (let index = 0; index < totals.length; index++) {
      const parent = totals[index];
      if ((flags[parent] | found[parent]) === 0) continue;
      for (let at = firstChild[parent]; at < firstChild[parent + 1]; at++) found[children[at]] = 1;
    }
    return found;
  }

  /** By slot: 1 for a value that has a flagged one somewhere below it. */
  over(flags: Uint8Array): Uint8Array {
    const { topDown, parents } = this;
    const found = new Uint8Array(flags.length);
    for (let index = topDown.length - 1; index >= 0; index--) {
      const slot = topDown[index];
      if (parents[slot] >= 0) found[parents[slot]] |= flags[slot] | found[slot];
    }
    return found;
  }

  private cycleFrom(start: number): DmlError {
    const path = new Set<number>();
    let slot = start;
    for (; !path.has(slot); slot = this.parents[slot]) path.add(slot);
    const cycle = [...path].slice([...path].indexOf(slot)).map((member) => `'${this.dimension.label(member)}'`);
    const shown = cycle.length > 20 ? [...cycle.slice(0, 20), '...'] : cycle;
    return new DmlError(`${this.name} has a cycle: ${[...shown, cycle[0]].join(' > ')}`, {
      fix: 'A value cannot be its own ancestor. Give the top value the parent NA.',
      errorName: 'BADHIERARCHY',
    });
  }
}

/** The dimension whose values a relation links to their parents. */
export function hierarchyDimension(relation: Variable): Dimension {
  const { dimension } = relation.type;
  if (dimension && relation.dimensions.includes(dimension)) return dimension;
  throw new DmlError(`${relation.name} is not a parent relation`, {
    fix: 'A parent relation relates a dimension to itself: DEFINE parent RELATION store <store>.',
  });
}

/** The relation's name, with the current values of its other dimensions. */
export function sliceName(relation: Variable): string {
  const others = relation.dimensions.filter((other) => other !== relation.type.dimension);
  return cellName(relation.name, others);
}

/** By slot, what a relation holds along one of its dimensions, or -1. */
export function relatedSlots(relation: Variable, dimension: Dimension): Int32Array {
  const { members } = relation.type.dimension as Dimension;
  const related = new Int32Array(dimension.slotCount).fill(-1);
  standingAt(dimension, -1, () => {
    for (const slot of dimension.members.order) {
      dimension.current = slot;
      const value = relation.read() as number;
      if (members.positionOf(value) >= 0) related[slot] = value;
    }
  });
  return related;
}

const compiled = new WeakMap<Variable, { stamp: string; hierarchies: Map<string, Hierarchy> }>();

/** The hierarchy at the current values of the relation's other dimensions. It is the same object until that changes. */
export function hierarchyOf(relation: Variable): Hierarchy {
  const dimension = hierarchyDimension(relation);
  const { members } = dimension;
  const stamp = `${relation.version} ${members.version}`;
  let cache = compiled.get(relation);
  if (cache?.stamp !== stamp) {
    cache = { stamp, hierarchies: new Map() };
    compiled.set(relation, cache);
  }
  const key = relation.dimensions.map((other) => (other === dimension ? '' : other.current)).join();
  let hierarchy = cache.hierarchies.get(key);
  if (!hierarchy) {
    hierarchy = new Hierarchy(sliceName(relation), dimension, relatedSlots(relation, dimension));
    cache.hierarchies.set(key, hierarchy);
  }
  return hierarchy;
}
