// Lays one pass along a hierarchy over a variable's axes. Along a composite, the hierarchy of values becomes a
// hierarchy of tuples, so the same kernels serve dense and sparse variables, and add in the same order.
import { type Box, regionAt, slotsIn, stepsIn, withSlots } from '../cube/box.ts';
import { Composite } from '../cube/composite.ts';
import type { Dimension } from '../cube/dimension.ts';
import type { Hierarchy } from '../cube/hierarchy.ts';
import type { Region } from '../cube/layout.ts';
import { pick, sortedUnion } from '../cube/slot-lists.ts';
import { type Course, Space } from '../cube/space.ts';
import { type Axis, basesOf, type Variable } from '../cube/variable.ts';
import type { Branches, Passage } from '../kernels/passage.ts';
import type { Operand } from '../kernels/sweep.ts';
import { Lineage } from './lineage.ts';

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

/** The branches of a hierarchy at some of its parents. */
export function branchesAt({ firstChild: starts, children: all }: Hierarchy, parents: Int32Array): Branches {
  const firstChild = new Int32Array(parents.length + 1);
  for (let index = 0; index < parents.length; index++) {
    firstChild[index + 1] = firstChild[index] + starts[parents[index] + 1] - starts[parents[index]];
  }
  const children = new Int32Array(firstChild[parents.length]);
  for (let index = 0, to = 0; index < parents.length; index++) {
    for (let from = starts[parents[index]]; to < firstChild[index + 1]; from++) children[to++] = all[from];
  }
  return { parents, firstChild, children };
}

export function childrenAt({ firstChild, children }: Branches, index: number): Int32Array {
  return children.subarray(firstChild[index], firstChild[index + 1]);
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
    lineage = lineageIn(axes, box, dimension, branches),
  ) {
    const axis = axes.findIndex((candidate) => basesOf(candidate).includes(dimension));
    const own = axes[axis];
    this.branches = lineage?.branches() ?? branches;
    const { parents, firstChild, children } = this.branches;
    const stepOf = new Int32Array(own.slotCount);
    const nodes = sortedUnion([parents, children]);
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

  /** For each parent of the passage, the byte that its slot gives. `Uint8Array.from` would take twenty times as long. */
  byParent(byteOf: (slot: number) => number | boolean): Uint8Array {
    const slots = this.slotsOf('parents');
    const bytes = new Uint8Array(slots.length);
    for (let at = 0; at < slots.length; at++) bytes[at] = Number(byteOf(slots[at]));
    return bytes;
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
