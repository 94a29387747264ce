import { type Box, boxOver, boxSize, slotsIn, withSlots } from '../../cube/box.ts';
import { Composite } from '../../cube/composite.ts';
import { putCells, slotsAt } from '../../cube/filled-cells.ts';
import { sameInAnyOrder } from '../../cube/lists.ts';
import { sortedUnion, straightList } from '../../cube/slot-lists.ts';
import { type Course, Space } from '../../cube/space.ts';
import type { Axis } from '../../cube/variable.ts';
import { Role } from '../../kernels/spread.ts';
import { type Descent, descentOf } from '../../planning/descent.ts';
import { Lineage } from '../../planning/lineage.ts';
import { scratchVariable } from '../../planning/scratch.ts';
import { checkSize, tabulate } from '../expression/evaluate.ts';
import type { Expr } from '../expression/expr.ts';
import { variableExpr } from '../expression/references.ts';
import type { Session } from '../session.ts';
import { type AllocationPass, type AllocationPlan, ignoresBasis } from './allocation-plan.ts';
import { MOST_HOLD_COMBINATIONS } from './hold.ts';
import { forThisEpoch } from './operands.ts';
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

/** Some tuples of an expression's support, and where they stand in a working composite. */
interface Adopted {
  readonly space: Space;
  readonly tuples: Int32Array;
}

/**
 * The target's axes, with composites of their own that hold every tuple that could give, receive or lock. While the
 * source and the basis are sparse in the same way as the target, there are about as many as those have. In the plan
 * that it returns, they may lie over those axes too.
 */
export function workingAxes(
  session: Session,
  plan: AllocationPlan,
  reach: Box,
  ways: Ground['ways'],
): [Axis[], AllocationPlan] {
  const { target } = plan;
  let adopted = new Map<Expr, Adopted[]>();
  const axes = target.axes.map((axis) => {
    if (!(axis instanceof Composite)) return axis;
    const lists = axis.bases.map((base) => slotsIn(reach, base));
    const composite = axis.copyOf(axis.course(lists, true).tuples, session.machine.memory);
    adopted = addTuples(plan, reach, ways, composite);
    return composite;
  });
  // Each pass would otherwise have the totals worked out again, and look up every tuple.
  const [source, basis] = [plan.source, plan.basis].map((expr) => {
    const parts = adopted.get(expr);
    if (!parts || axes.length > 1 || expr.type.kind !== 'number') return expr;
    const copy = forThisEpoch(session, scratchVariable(target, expr.type, axes));
    const cells = copy.open(copy.fit().whole) as Float64Array;
    for (const { space, tuples } of parts) putCells(cells, tuples, tabulate(session, expr, space) as Float64Array);
    return variableExpr(copy);
  });
  return [axes, { ...plan, source, basis }];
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

function addTuples(plan: AllocationPlan, reach: Box, ways: Ground['ways'], composite: Composite): Map<Expr, Adopted[]> {
  const { target, source, basis, hold, hasLocks, passes } = plan;
  const { bases } = composite;
  const supportOf = ({ support }: Expr): Composite | undefined =>
    support && sameInAnyOrder(support.bases, bases) ? support : undefined;
  const add = (space: Space): Int32Array => {
    checkSize(space);
    composite.checkRoom(space.size);
    const everyCell = straightList(space.size);
    return composite.addAll(
      bases.map((base) => slotsAt(space, base, everyCell)),
      true,
    );
  };
  const spaceOf = (box: Box, ...support: Composite[]): Space =>
    Space.of(bases, (base) => slotsIn(box, base), support, true);
  // A source and a basis that share a composite have the same courses.
  const byCourse = new Map<Course, Int32Array>();
  const adopt = (box: Box, support: Composite): Adopted => {
    const space = spaceOf(box, support);
    const [course] = space.courses;
    byCourse.set(course, byCourse.get(course) ?? add(space));
    return { space, tuples: byCourse.get(course) as Int32Array };
  };
  const own = passes.filter(({ descent }) => bases.includes(descent.dimension));
  // Only the parents and the values in status can be sources.
  const sources = own.reduce((box, { descent: { dimension, open, branches, roles } }) => {
    return withSlots(
      box,
      dimension,
      sortedUnion([open, branches.parents.filter((slot) => roles[slot] !== Role.RELAY)]),
    );
  }, reach);
  const basisSupport = supportOf(basis);
  if (!ways) checkTotals(plan, reach, basisSupport);
  const boxFor = (pass: AllocationPass): Box => ways?.[passes.indexOf(pass)] ?? reach;
  if (!supportOf(source)) add(spaceOf(sources));
  const adopted = new Map<Expr, Adopted[]>();
  for (const expr of [source, basis]) {
    const support = supportOf(expr);
    if (support && !target.axes.includes(support))
      adopted.set(
        expr,
        (ways ?? [reach]).map((box) => adopt(box, support)),
      );
  }

  if (hold && boxSize(boxOver(bases, (base) => slotsIn(reach, base))) <= MOST_HOLD_COMBINATIONS) add(spaceOf(reach));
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
  return adopted;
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
  composite.checkRoom(below.slotCount);
  composite.addAll(
    below.columns.map((column) => column.subarray(0, below.slotCount)),
    true,
  );
}
