import { type Box, boxOver, boxSize, slotsIn, withSlots } from '../../cube/box.ts';
import { Composite } from '../../cube/composite.ts';
import { ranksOf } from '../../cube/dimension.ts';
import { slotsAt } from '../../cube/filled-cells.ts';
import { Layout } from '../../cube/layout.ts';
import { sameInAnyOrder } from '../../cube/lists.ts';
import { NO_SLOTS, pick, sortedUnion, straightList } from '../../cube/slot-lists.ts';
import { Space } from '../../cube/space.ts';
import { NA } from '../../cube/types.ts';
import type { Axis, Variable } from '../../cube/variable.ts';
import { Role } from '../../kernels/spread.ts';
import { type Descent, descentOf } from '../../planning/descent.ts';
import { Lineage } from '../../planning/lineage.ts';
import { checkSize } from '../expression/evaluate.ts';
import { derived, type Expr, retype } from '../expression/expr.ts';
import { Table } from '../expression/table.ts';
import { unlessFault } from '../failure.ts';
import type { Session } from '../session.ts';
import { type AllocationPass, type AllocationPlan, ignoresBasis } from './allocation-plan.ts';
import { FilledTuples, thinned } from './filled-tuples.ts';
import { MOST_HOLD_COMBINATIONS } from './hold.ts';
import { Reach } from './reach.ts';

/** The cells that an allocation works on. */
export interface Ground {
  readonly axes: readonly Axis[];
  /** Every value that a pass may read or write. */
  readonly reach: Box;
  /** Where only leaves are stored: the part of the reach that each pass needs. */
  readonly ways?: readonly Box[];
}

/** The weights, the receipts and the target each hold the tuples. */
const WORKING_COPIES = 3;

/**
 * The target's axes, with composites of their own that hold every tuple that could give, receive or lock. While the
 * source and the basis are sparse in the same way as the target, there are about as many as hold their data. In the
 * plan that it returns, they may lie over those axes too.
 */
export function workingAxes(
  session: Session,
  given: AllocationPlan,
  reach: Box,
  ways: Ground['ways'],
): [Axis[], AllocationPlan] {
  const { target, hasLocks, passes } = given;
  if (!target.isSparse) return [[...target.axes], given];
  let plan = withOperands(given, (expr) => thinned(expr, reach));
  const axes = target.axes.map((axis) => {
    if (!(axis instanceof Composite)) return axis;
    const composite = axis.copyOf(NO_SLOTS, session.machine.memory);
    if (!ways) checkTotals(plan, reach, supportAlong(composite, plan.basis));
    const boxesFor = ({ read }: Expr): readonly Box[] =>
      ways?.map((way, at) => (hasLocks || read === plan.basis.read ? way : atSources(way, passes[at]))) ?? [reach];
    plan = withOperands(plan, (expr) => adopted(session, target, expr, boxesFor(expr), composite));
    if (hasLocks && !supportAlong(composite, plan.kept)) addSpace(composite, reach, axis);
    addTuples(plan, reach, ways, composite);
    return composite;
  });
  return [axes, plan];
}

/** Changes each expression that the passes read. They are often one variable, under several types. */
function withOperands(plan: AllocationPlan, change: (expr: Expr) => Expr): AllocationPlan {
  const made = new Map<Expr['read'], Expr>();
  const changed = (expr: Expr): Expr => {
    made.set(expr.read, made.get(expr.read) ?? change(expr));
    return retype(made.get(expr.read) as Expr, expr.type);
  };
  const { source, basis, kept, hasLocks } = plan;
  return { ...plan, source: changed(source), basis: changed(basis), kept: hasLocks ? changed(kept) : kept };
}

/** Only the parents and the values in status can be sources. */
function atSources(box: Box, { descent: { dimension, open, branches, roles } }: AllocationPass): Box {
  return withSlots(box, dimension, sortedUnion([open, branches.parents.filter((slot) => roles[slot] !== Role.RELAY)]));
}

function supportAlong({ bases }: Composite, { support }: Expr): Composite | undefined {
  return support && sameInAnyOrder(support.bases, bases) ? support : undefined;
}

function addRows(composite: Composite, columns: readonly Int32Array[]): Int32Array {
  composite.checkRoom(columns[0].length);
  return composite.addAll(columns, true);
}

function addSpace(composite: Composite, box: Box, ...support: Composite[]): void {
  const { bases } = composite;
  const space = Space.of(bases, (base) => slotsIn(box, base), support, true);
  checkSize(space);
  composite.checkRoom(space.size);
  const everyCell = straightList(space.size);
  addRows(
    composite,
    bases.map((base) => slotsAt(space, base, everyCell)),
  );
}

/**
 * Gives the composite the tuples at which a sparse expression has a value in some boxes. It returns those values as a
 * table along it, since each pass would otherwise have the totals worked out again, and look up every tuple.
 */
function adopted(session: Session, target: Variable, expr: Expr, boxes: readonly Box[], composite: Composite): Expr {
  const support = supportAlong(composite, expr);
  if (!support) return expr;
  const { bases } = composite;
  const others = target.dimensions.filter((own) => expr.dimensions.includes(own) && !bases.includes(own));
  const axis = others.length;
  const filledIn = (box: Box): FilledTuples =>
    new FilledTuples(
      session,
      expr,
      Space.of([...others, ...bases], (own) => slotsIn(box, own), [support], true),
      axis,
    );
  const suitsTable = expr.type.kind === 'number' && others.every((own) => target.axes.includes(own));
  // A fault may lie in a cell that no pass reads.
  const parts = suitsTable ? unlessFault(() => boxes.map(filledIn)) : undefined;
  if (!parts) {
    for (const box of boxes) addSpace(composite, box, support);
    return expr;
  }
  const places = parts.map((part) => addRows(composite, part.columns(bases)));
  const lists = others.map((own) => sortedUnion(boxes.map((box) => slotsIn(box, own))));
  const space = new Space([
    ...others.map((own, at) => ({ dimensions: [own], slots: [lists[at]] })),
    { dimensions: bases, slots: composite.columns, composite, tuples: straightList(composite.slotCount) },
  ]);
  const cells = session.scratch(space.size, NA);
  parts.forEach((part, index) => {
    const steps = others.map((own, at) => pick(ranksOf(own, lists[at]), slotsIn(boxes[index], own)));
    part.copyTo(cells, new Layout(space.sizes), [...steps, places[index]]);
  });
  const table = new Table(space, cells);
  return {
    ...derived(expr.type, [], () => table.read()),
    dimensions: space.dimensions,
    support: composite,
    fuse: (loop) => table.fuse(loop),
  };
}

/** A basis that totals on reading has a weight at every total above its leaves, and each of those receives. */
function checkTotals({ target: { name } }: AllocationPlan, reach: Box, support: Composite | undefined): void {
  if (!(support instanceof Reach)) return;
  const fix = `ALLOCATE needs only the leaves if ${name} has a default map with PRECOMPUTE AUTO (AGGMAP SET map AS DEFAULT FOR ${name}) and holds no totals under the source, the walk goes down to the leaves, and there is no TARGETLOG or skipped deadlock.`;
  support.checkDemand(
    support.bases.map((base) => slotsIn(reach, base)),
    { doing: `allocating to every total of ${name}`, fix, planes: 1, copies: WORKING_COPIES },
  );
}

/** Adds the tuples that neither the source nor the basis has. */
function addTuples(plan: AllocationPlan, reach: Box, ways: Ground['ways'], composite: Composite): void {
  const { source, basis, hold, hasLocks, passes } = plan;
  const { bases } = composite;
  const own = passes.filter(({ descent }) => bases.includes(descent.dimension));
  const basisSupport = supportAlong(composite, basis);
  const boxFor = (pass: AllocationPass): Box => ways?.[passes.indexOf(pass)] ?? reach;
  if (!supportAlong(composite, source)) addSpace(composite, own.reduce(atSources, reach));
  if (hold && boxSize(boxOver(bases, (base) => slotsIn(reach, base))) <= MOST_HOLD_COMBINATIONS)
    addSpace(composite, reach);
  // Locks are carried up through totals that may hold no value.
  for (const pass of hasLocks ? own.toReversed() : []) {
    const { dimension, allBranches } = pass.descent;
    if (pass.hierarchy) new Lineage(composite, boxFor(pass), dimension, allBranches).addAncestors();
  }
  for (const pass of own) {
    const { descent, hierarchy } = pass;
    // An earlier pass that ignores the basis must know whether anything under a value is free.
    const needsAll = hasLocks
      ? passes.slice(0, passes.indexOf(pass) + 1).some((one) => ignoresBasis(one))
      : ignoresBasis(pass, false);
    if (!basisSupport || !hierarchy || needsAll)
      new Lineage(composite, boxFor(pass), descent.dimension, descent.branches).addChildren(true);
  }
  if (hold && !plan.denseHold) addEveryAncestor(composite, own, reach);
}

/** A held total holds all under it, even if it lies above the status. */
function addEveryAncestor(composite: Composite, passes: readonly AllocationPass[], reach: Box): void {
  const hierarchies = passes.flatMap(({ hierarchy }) => hierarchy ?? []);
  const everywhere = hierarchies.reduce(
    (box, { dimension }) => withSlots(box, dimension, dimension.members.order),
    reach,
  );
  for (const hierarchy of hierarchies) {
    const { dimension, branches } = descentOf(hierarchy, hierarchy.dimension.members.order);
    new Lineage(composite, everywhere, dimension, branches).addAncestors();
  }
}

/** Adds the tuples of all that lies under some tuples, along one pass. */
export function addDescendants(
  composite: Composite,
  tuples: Int32Array,
  { dimension, branches }: Descent,
  box: Box,
): void {
  const below = composite.copyOf(tuples);
  new Lineage(below, box, dimension, branches).addChildren(true);
  addRows(
    composite,
    below.columns.map((column) => column.subarray(0, below.slotCount)),
  );
}
