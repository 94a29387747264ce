// Prepares the weights and reserves that kernels/reserve.ts describes.
import { type Box, boxOver, slotsIn, withSlots } from '../../cube/box.ts';
import type { Hierarchy } from '../../cube/hierarchy.ts';
import { lineage } from '../../cube/relatives.ts';
import { sortedUnion, within, without } from '../../cube/slot-lists.ts';
import { BOOLEAN, type DataType, DECIMAL, NA } from '../../cube/types.ts';
import { basesOf, type Variable } from '../../cube/variable.ts';
import { type Operator, operators } from '../../kernels/operators.ts';
import { runPassage } from '../../kernels/passage.ts';
import { LOCKED, NO_AMOUNT, reserveKernel } from '../../kernels/reserve.ts';
import { Role, spreadKernel } from '../../kernels/spread.ts';
import { aboveLocks, type Descent, descentOf, Lock, protectorsOf } from '../../planning/descent.ts';
import { extentOf } from '../../planning/extent.ts';
import { branchesAt, Grid } from '../../planning/grid.ts';
import { storeInto } from '../assignment.ts';
import { apply, constant, type Expr } from '../expression/expr.ts';
import { perSlot, qualify, variableExpr } from '../expression/references.ts';
import type { Session } from '../session.ts';
import { type AllocationPass, type AllocationPlan, ignoresBasis } from './allocation-plan.ts';
import type { DenseHold } from './hold.ts';
import { IF_PRESENT, operandOver, spaceIn, workingVariable } from './operands.ts';
import type { Ground } from './working-axes.ts';

export interface Locked {
  readonly weights: Expr;
  readonly reserves?: Expr;
}

const IF_YES: Operator = { text: (test, then, otherwise) => `${test} === 1 ? ${then} : ${otherwise}`, eager: 1 };
const number = (value: number): Expr => constant(DECIMAL, value);

/** Two weights, or two reserves, as one: the sum of those that are numbers. Two that are both shut stay so. */
const JOINED: Operator = {
  text: (a, b) =>
    `${a} - ${a} === 0 ? (${b} - ${b} === 0 ? ${a} + ${b} : ${a}) : ${b} - ${b} === 0 ? ${b} : -Math.abs(${a} * ${b})`,
};

function marking(
  isMarked: Expr,
  weight: number,
  amount: Expr,
  { weights, reserves = number(NA) }: Locked,
): Required<Locked> {
  return {
    weights: apply(IF_YES, DECIMAL, isMarked, number(weight), weights),
    reserves: apply(IF_YES, DECIMAL, isMarked, apply(operators.fill, DECIMAL, amount, number(NO_AMOUNT)), reserves),
  };
}

/** It is NA in the rest of the reach. */
function filledWith(
  session: Session,
  like: Variable,
  type: DataType,
  value: Expr,
  { axes, reach, ways }: Ground,
): Variable {
  const variable = workingVariable(session, like, type, axes, ways && reach);
  for (const box of ways ?? [reach]) storeInto(session, variable, value, spaceIn(variable, box, true));
  return variable;
}

/** What one pass weighs by. An amount that a later VALUESET has yet to spread stands for all its listed values. */
export function locksOfPass({ passes }: AllocationPlan, index: number, { weights, reserves }: Locked): Locked {
  const lists = passes.slice(index + 1).filter(({ hierarchy }) => !hierarchy);
  const overLists = (expr: Expr): Expr =>
    lists.reduce((summed, { descent: { dimension, reach } }) => {
      const join = (from: number, to: number): Expr => {
        const middle = (from + to) >> 1;
        return to - from === 1
          ? qualify(summed, [[dimension, constant(dimension.type, reach[from])]])
          : apply(JOINED, DECIMAL, join(from, middle), join(middle, to));
      };
      return reach.length > 0 && summed.dimensions.includes(dimension) ? join(0, reach.length) : summed;
    }, expr);
  return { weights: overLists(weights), reserves: reserves && overLists(reserves) };
}

/** Every lock counts in every pass, whichever dimension it lies along, so that no pass hands out what another keeps. */
export function locksOf(session: Session, plan: AllocationPlan, ground: Ground): Locked & { held?: Expr } {
  const [{ target, passes, hold }, { axes, reach }] = [plan, ground];
  const held = plan.denseHold
    ? heldByParts(session, plan, plan.denseHold, reach)
    : hold && heldCells(session, plan, hold, ground);
  const marked = markedLocks(session, plan, ground, held);
  const [weights, reserves] = [marked.weights, marked.reserves as Expr].map((expr) =>
    filledWith(session, target, DECIMAL, expr, ground),
  );
  // The last pass's dimension comes first, at the values where the earlier passes end.
  const around = aroundLocks(plan, reach, held);
  let box = around;
  const downHierarchies = passes.filter(({ hierarchy }) => hierarchy);
  for (const { dimension, allBranches } of downHierarchies.map(({ descent }) => descent))
    box = withSlots(box, dimension, without(dimension, slotsIn(around, dimension), allBranches.parents));
  for (const pass of downHierarchies.toReversed()) {
    const { dimension, allBranches, locks } = pass.descent;
    const parents = within(dimension, allBranches.parents, slotsIn(around, dimension)).toReversed();
    const grid = new Grid(axes, box, dimension, branchesAt(pass.hierarchy as Hierarchy, parents));
    box = withSlots(box, dimension, slotsIn(around, dimension));
    if (grid.isEmpty) continue;
    const isNamed = (slot: number): boolean => Boolean(locks?.[slot] || hold?.dimensions.includes(dimension));
    const job = {
      ...grid.passage,
      weights: grid.open(weights, 'parents'),
      reserves: grid.open(reserves, 'parents'),
      keepsOwn: grid.byParent(isNamed),
      basis: ignoresBasis(pass) ? operandOver(session, plan.basis, grid.space) : undefined,
    };
    runPassage(session.machine.pool, reserveKernel, job, [job.weights, job.reserves]);
  }
  return { weights: variableExpr(weights), reserves: variableExpr(reserves), held: held?.cells };
}

function widened(box: Box, hierarchy: Hierarchy, direction: 'up' | 'down'): Box {
  const slots = slotsIn(box, hierarchy.dimension);
  return withSlots(box, hierarchy.dimension, sortedUnion([slots, lineage(hierarchy, slots, direction)]));
}

/** The part of the reach that holds the locks and all above them. Nothing elsewhere has a lock to carry up. */
function aroundLocks({ passes }: AllocationPlan, reach: Box, held: Held | undefined): Box {
  const extents = passes.flatMap(({ hierarchy, descent: { dimension, locks } }) => {
    const locked =
      locks &&
      withSlots(
        reach,
        dimension,
        slotsIn(reach, dimension).filter((slot) => locks[slot]),
      );
    return (locked && hierarchy ? widened(locked, hierarchy, 'down') : locked) ?? [];
  });
  if (held) extents.push(held.extent);
  if (extents.length !== 1) return reach;
  const around = passes.reduce((box, { hierarchy }) => (hierarchy ? widened(box, hierarchy, 'up') : box), extents[0]);
  return boxOver([...reach.keys()], (dimension) =>
    within(dimension, slotsIn(reach, dimension), slotsIn(around, dimension)),
  );
}

/** The weights and reserves before any lock is carried up. */
function markedLocks(session: Session, plan: AllocationPlan, ground: Ground, held?: Held): Locked {
  const { passes, kept } = plan;
  const locking = passes.filter(({ descent }) => descent.locks);
  let marked: Locked = { weights: plan.basis };
  // A sparse variable may have no tuple at a lock, and then nothing would be carried up from it.
  for (const { descent, hierarchy } of plan.target.isSparse ? locking : []) {
    const isAbove = hierarchy && aboveLocks(descent);
    if (isAbove)
      marked = marking(
        perSlot(BOOLEAN, descent.dimension, (slot) => isAbove[slot]),
        NA,
        number(NA),
        marked,
      );
  }
  for (const pass of locking) {
    const { dimension, locks = [] } = pass.descent;
    const copies = pass.variants.every(({ method }) => method.operator.endsWith('COPY'));
    const isStranded = underEmptyTotals(session, plan, pass, ground);
    if (isStranded) marked = marking(isStranded, LOCKED, copies ? number(NA) : kept, marked);
    const isLocked = perSlot(BOOLEAN, dimension, (slot) => Number(locks[slot] !== Lock.FREE));
    const counts = perSlot(DECIMAL, dimension, (slot) => (locks[slot] === Lock.KEEPS_AMOUNT && !copies ? 1 : NA));
    marked = marking(isLocked, LOCKED, apply(operators.multiply, DECIMAL, kept, counts), marked);
  }
  return held ? marking(held.cells, LOCKED, passes.at(-1)?.sign ? number(NA) : kept, marked) : marked;
}

interface Held {
  readonly cells: Expr;
  /** None lies outside it. */
  readonly extent: Box;
}

function heldByParts(session: Session, plan: AllocationPlan, hold: DenseHold, reach: Box): Held {
  const { dimensions } = plan.target;
  if (!('operator' in hold)) return heldCells(session, plan, hold, { axes: dimensions, reach });
  const [one, other] = hold.parts.map((part) => heldByParts(session, plan, part, reach));
  const extent = boxOver(dimensions, (dimension) => {
    const [first, second] = [one, other].map(({ extent }) => slotsIn(extent, dimension));
    return hold.operator === 'AND' ? within(dimension, first, second) : sortedUnion([first, second]);
  });
  // A cell is either 1 or NA.
  return {
    cells: apply(hold.operator === 'AND' ? operators.multiply : operators.fill, BOOLEAN, one.cells, other.cells),
    extent,
  };
}

/** HOLD: a held total holds all under it. */
function heldCells(session: Session, plan: AllocationPlan, hold: Expr, { axes, reach }: Ground): Held {
  const { target, passes } = plan;
  const hierarchies = passes
    .flatMap(({ hierarchy }) => hierarchy ?? [])
    .filter(({ dimension }) => hold.dimensions.includes(dimension));
  const everywhere = boxOver(target.dimensions, (dimension) => {
    return hierarchies.some((hierarchy) => hierarchy.dimension === dimension)
      ? dimension.members.order
      : slotsIn(reach, dimension);
  });
  const heldAxes = axes.filter((axis) => basesOf(axis).some((base) => hold.dimensions.includes(base)));
  const held = filledWith(session, target, BOOLEAN, apply(IF_YES, BOOLEAN, hold, number(1), number(NA)), {
    axes: heldAxes,
    reach: everywhere,
  });
  let extent = extentOf(held, everywhere);
  for (const hierarchy of hierarchies) {
    extent = widened(extent, hierarchy, 'down');
    copyDown(session, held, extent, descentOf(hierarchy, slotsIn(extent, hierarchy.dimension)));
  }
  return { cells: variableExpr(held), extent };
}

/**
 * PROTECT WRITE: a protected total that is NA has nothing to hand down, so the cells under it are locked too. Along the
 * later passes' hierarchies, the highest value at which this pass has any amount decides for all under it.
 */
function underEmptyTotals(
  session: Session,
  { source, target, kept, passes }: AllocationPlan,
  pass: AllocationPass,
  ground: Ground,
): Expr | undefined {
  const [{ dimension, roles }, { reach }] = [pass.descent, ground];
  if (!roles.includes(Role.LOCKED_SOURCE)) return undefined;
  const descents = passes.map(({ descent }) => descent);
  const later = descents.splice(passes.indexOf(pass) + 1);
  const protectors = protectorsOf(pass.descent);
  const protector = perSlot(dimension.type, dimension, (slot) => (protectors[slot] < 0 ? NA : protectors[slot]));
  const amount = qualify(kept, [[dimension, protector]]);

  // Yes where the protected total hands something down, no where only a source does, and otherwise NA.
  const isFed = filledWith(session, target, BOOLEAN, apply(IF_PRESENT, BOOLEAN, source, number(0), number(NA)), ground);
  for (const descent of descents) copyDown(session, isFed, reach, descent);
  const way = ground.ways?.[passes.indexOf(pass)] ?? reach;
  const walked = later.reduce((box, { dimension, open }) => withSlots(box, dimension, open), way);
  storeInto(session, isFed, apply(IF_PRESENT, BOOLEAN, amount, number(1), variableExpr(isFed)), spaceIn(isFed, walked));
  for (const descent of later) copyDown(session, isFed, reach, descent);

  const isUnder = perSlot(BOOLEAN, dimension, (slot) => Number(protectors[slot] >= 0));
  return apply(IF_YES, BOOLEAN, variableExpr(isFed), number(0), isUnder);
}

/** Gives each cell that is not NA to all the cells under it. */
function copyDown(session: Session, flags: Variable, box: Box, { dimension, branches }: Descent): void {
  const grid = new Grid(flags.axes, box, dimension, branches);
  if (grid.isEmpty) return;
  const receipts = grid.open(flags, 'children');
  const job = {
    ...grid.passage,
    operator: 'HCOPY' as const,
    roles: new Uint8Array(grid.passage.parents.length).fill(Role.SOURCE),
    receipts,
    weights: receipts,
    pass: 0,
    reported: 0,
    stopsAtDeadlock: false,
  };
  runPassage(session.machine.pool, spreadKernel, job, [receipts]);
}
