// Lays one pass along a hierarchy over a variable's axes. Along a composite, the hierarchy of values becomes a
// hierarchy of tuples, so the same kernels serve dense and sparse variables, and add in the same order.
import { type Box, regionAt, slotsIn, stepsIn, withSlots } from '../cube/box.ts';
import { Composite } from '../cube/composite.ts';
import type { Dimension } from '../cube/dimension.ts';
import type { Region } from '../cube/layout.ts';
import { type Course, Space } from '../cube/space.ts';
import { pick } from '../cube/slot-lists.ts';
import { type Axis, basesOf, type Variable } from '../cube/variable.ts';
import type { Branches, Passage } from '../kernels/passage.ts';
import type { Operand } from '../kernels/sweep.ts';

/** An expression's cells over a space. */
export type Evaluator = (space: Space) => Operand;

/** Branches whose nodes are slots. */
export function branchesOf(parents: Int32Array, childrenOf: (parent: number) => ArrayLike<number>): Branches {
  const firstChild = new Int32Array(parents.length + 1);
  const lists = Array.from(parents, (parent, index) => {
    const list = childrenOf(parent);
    firstChild[index + 1] = firstChild[index] + list.length;
    return list;
  });
  const children = new Int32Array(firstChild[parents.length]);
  for (let index = 0; index < lists.length; index++) children.set(lists[index], firstChild[index]);
  return { parents, firstChild, children };
}

export function childrenAt({ firstChild, children }: Branches, index: number): Int32Array {
  return children.subarray(firstChild[index], firstChild[index + 1]);
}

/** The same branches, worked on in the opposite order. */
export function reversed(branches: Branches): Branches {
  let index = branches.parents.length;
  return branchesOf(branches.parents.toReversed(), () => childrenAt(branches, --index));
}

/** The distinct values of the lists, ascending. */
export function distinct(lists: readonly Int32Array[]): Int32Array {
  const all = new Int32Array(lists.reduce((length, list) => length + list.length, 0));
  lists.reduce((at, list) => {
    all.set(list, at);
    return at + list.length;
  }, 0);
  all.sort();
  let count = 0;
  for (let index = 0; index < all.length; index++)
    if (index === 0 || all[index] !== all[count - 1]) all[count++] = all[index];
  return all.subarray(0, count);
}

export class Grid {
  readonly passage: Passage;
  /** For each axis, the slots or tuples that the pass touches. */
  private readonly steps: Int32Array[];
  /** The branches in slots or tuples. */
  private readonly branches: Branches;

  /** `box` gives the other dimensions' values; `branches` are slots of `dimension`. */
  constructor(
    private readonly axes: readonly Axis[],
    box: Box,
    private readonly dimension: Dimension,
    branches: Branches,
  ) {
    const axis = axes.findIndex((candidate) => basesOf(candidate).includes(dimension));
    const own = axes[axis];
    this.branches = own instanceof Composite ? new Lineage(own, box, dimension, branches).branches() : branches;
    const { parents, firstChild, children } = this.branches;
    const nodes = distinct([parents, children]);
    const stepOf = new Int32Array(own.slotCount);
    for (let step = 0; step < nodes.length; step++) stepOf[nodes[step]] = step;
    this.steps = axes.map((other, index) => (index === axis ? nodes : stepsIn(box, other)));
    const sizes = this.steps.map(({ length }) => length);
    this.passage = { sizes, axis, firstChild, parents: pick(stepOf, parents), children: pick(stepOf, children) };
  }

  get isEmpty(): boolean {
    return this.passage.sizes.includes(0);
  }

  /** The dimension's slot at each parent or child of the passage. */
  slotsOf(nodes: 'parents' | 'children'): Int32Array {
    const own = this.axes[this.passage.axis];
    const found = this.branches[nodes];
    return own instanceof Composite ? pick(own.columns[own.bases.indexOf(this.dimension)], found) : found;
  }

  get space(): Space {
    return new Space(
      this.axes.map((axis, index): Course => {
        const steps = this.steps[index];
        if (!(axis instanceof Composite)) return { dimensions: [axis], slots: [steps] };
        return {
          dimensions: axis.bases,
          slots: axis.columns.map((column) => pick(column, steps)),
          composite: axis,
          tuples: steps,
        };
      }),
    );
  }

  /** The cells of a variable over these axes: all that the pass touches, or only its parents or children. */
  regionIn(variable: Variable, nodes?: 'parents' | 'children'): Region {
    return regionAt(variable.fit(), nodes ? this.steps.with(this.passage.axis, this.branches[nodes]) : this.steps);
  }

  /** Opens a variable over these axes for writing at the parents or the children. */
  open(variable: Variable, nodes: 'parents' | 'children'): Operand {
    const cells = variable.open(this.regionIn(variable, nodes)) as Float64Array;
    const { base, lanes } = this.regionIn(variable);
    return { cells, base, lanes };
  }
}

/** Branches of one base of a composite, followed through its tuples. */
export class Lineage {
  private readonly base: number;
  private readonly column = (): Int32Array => this.composite.columns[this.base];
  private readonly probe: Int32Array;
  /** By slot: the index of the value among the parents, and that of its own parent, each plus one. */
  private readonly ranks: Int32Array;
  private readonly parentRanks: Int32Array;

  constructor(
    private readonly composite: Composite,
    private readonly box: Box,
    private readonly dimension: Dimension,
    private readonly values: Branches,
  ) {
    this.base = composite.bases.indexOf(dimension);
    this.probe = new Int32Array(composite.bases.length);
    this.ranks = new Int32Array(dimension.slotCount);
    this.parentRanks = new Int32Array(dimension.slotCount);
    values.parents.forEach((parent, index) => {
      this.ranks[parent] = index + 1;
      for (const child of childrenAt(values, index)) this.parentRanks[child] = index + 1;
    });
  }

  /** Adds the tuples of every ancestor of an existing tuple. */
  addAncestors(): void {
    const { composite, values } = this;
    for (const start of this.tuplesAt(values.children)) {
      for (let tuple = start; this.parentRanks[this.column()[tuple]] > 0; ) {
        const known = composite.slotCount;
        tuple = composite.add(this.beside(tuple, values.parents[this.parentRanks[this.column()[tuple]] - 1]));
        if (tuple < known) break;
      }
    }
  }

  /** Adds the tuples of every child of an existing tuple, and with `deep` those of all its descendants. */
  addChildren(deep: boolean): void {
    const { composite, values } = this;
    const pending = Array.from(this.tuplesAt(values.parents));
    for (let tuple = pending.pop(); tuple !== undefined; tuple = pending.pop()) {
      for (const child of childrenAt(values, this.ranks[this.column()[tuple]] - 1)) {
        const known = composite.slotCount;
        if (composite.add(this.beside(tuple, child)) === known && deep && this.ranks[child] > 0) pending.push(known);
      }
    }
  }

  /** The existing tuples as branches, in the order of the values' branches. */
  branches(): Branches {
    const { composite, values } = this;
    const unordered = this.tuplesAt(values.parents);
    const parents = groupBy(unordered, pick(this.ranks, pick(this.column(), unordered)), values.parents.length).items;
    const ranks = new Int32Array(composite.slotCount + 1);
    for (let index = 0; index < parents.length; index++) ranks[parents[index] + 1] = index + 1;
    const children = this.tuplesAt(values.children);
    const keys = children.map((tuple) => {
      const parent = values.parents[this.parentRanks[this.column()[tuple]] - 1];
      return ranks[composite.find(this.beside(tuple, parent)) + 1];
    });
    const { starts, items } = groupBy(children, keys, parents.length);
    return { parents, firstChild: starts, children: items };
  }

  /** Tuples that differ only in this base come in the order of `slots`. */
  private tuplesAt(slots: Int32Array): Int32Array {
    return stepsIn(withSlots(this.box, this.dimension, slots), this.composite);
  }

  /** The tuple's slots, with another value of this base. */
  private beside(tuple: number, slot: number): Int32Array {
    const { probe, composite } = this;
    for (let base = 0; base < probe.length; base++) probe[base] = composite.columns[base][tuple];
    probe[this.base] = slot;
    return probe;
  }
}

/** A stable counting sort by keys from 1 to `count`. Items with the key 0 are dropped. */
function groupBy(unordered: Int32Array, keys: Int32Array, count: number): { starts: Int32Array; items: Int32Array } {
  const starts = new Int32Array(count + 2);
  for (const key of keys) if (key > 0) starts[key + 1]++;
  for (let key = 1; key < starts.length; key++) starts[key] += starts[key - 1];
  const items = new Int32Array(starts[count + 1]);
  for (let index = 0; index < keys.length; index++)
    if (keys[index] > 0) items[starts[keys[index]]++] = unordered[index];
  return { starts: starts.subarray(0, count + 1), items };
}

/** The composite among the axes that holds a dimension, with the branches followed through it. */
export function lineageIn(
  axes: readonly Axis[],
  box: Box,
  dimension: Dimension,
  branches: Branches,
): Lineage | undefined {
  const composite = axes.find((axis) => axis instanceof Composite && axis.bases.includes(dimension));
  return composite && new Lineage(composite as Composite, box, dimension, branches);
}

/** Narrows a box to the values for which a variant of a pass applies. */
export function narrowed(box: Box, only: ReadonlyMap<Dimension, ReadonlySet<number>>): Box {
  let narrow = box;
  for (const [dimension, kept] of only)
    narrow = withSlots(
      narrow,
      dimension,
      slotsIn(box, dimension).filter((slot) => kept.has(slot)),
    );
  return narrow;
}
