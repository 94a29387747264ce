// Prepares the weights and reserves that kernels/reserve.ts describes.
import { type Box, boxOver, slotsIn, withSlots } from '../../cube/box.ts';
import { without } from '../../cube/slot-lists.ts';
import { BOOLEAN, type DataType, DECIMAL, NA } from '../../cube/types.ts';
import { type Axis, basesOf, type Variable } from '../../cube/variable.ts';
import { type Operator, operators } from '../../kernels/operators.ts';
import { type Passage, runPassage } from '../../kernels/passage.ts';
import { LOCKED, reserveKernel } from '../../kernels/reserve.ts';
import { Role, spreadKernel } from '../../kernels/spread.ts';
import type { Operand } from '../../kernels/sweep.ts';
import { descentOf, Lock } from '../../planning/descent.ts';
import { Grid, reversed } from '../../planning/grid.ts';
import { scratchVariable } from '../../planning/scratch.ts';
import { storeInto } from '../assignment.ts';
import { apply, constant, type Expr } from '../expression/expr.ts';
import { qualify, variableExpr } from '../expression/references.ts';
import type { Session } from '../session.ts';
import type { AllocationPlan } from './allocation-plan.ts';
import { operandOver, perSlot, spaceIn, tableOver } from './operands.ts';

export interface Locked {
  readonly weights: Expr;
  readonly reserves?: Expr;
}

const IF_YES: Operator = { text: (test, then, otherwise) => `${test} === 1 ? ${then} : ${otherwise}`, eager: 1 };
const number = (value: number): Expr => constant(DECIMAL, value);

/** The weights and reserves, with the cells for which `isLocked` is yes locked at `amount`. */
function locking(isLocked: Expr, amount: Expr, { weights, reserves = number(NA) }: Locked): Required<Locked> {
  return {
    weights: apply(IF_YES, DECIMAL, isLocked, number(LOCKED), weights),
    reserves: apply(IF_YES, DECIMAL, isLocked, apply(operators.fillNumber, DECIMAL, amount, number(0)), reserves),
  };
}

function carryUp({ machine }: Session, passage: Passage, weights: Operand, reserves: Operand): void {
  runPassage(machine.pool, reserveKernel, { ...passage, ...reversed(passage), weights, reserves }, [weights, reserves]);
}

/** What one pass weighs by: HOLD's locks, and its own protected and out-of-status values. */
export function locksOfPass(
  session: Session,
  plan: AllocationPlan,
  index: number,
  common: Locked,
  grid: Grid,
): { weights: Operand; reserves?: Operand } {
  const { descent, statement } = plan.passes[index];
  const { dimension, locks } = descent;
  const { space } = grid;
  const basis = { ...common, weights: overLaterLists(plan, index, common.weights) };
  if (!locks) {
    return {
      weights: operandOver(session, basis.weights, space),
      reserves: basis.reserves && operandOver(session, basis.reserves, space),
    };
  }
  const isLocked = perSlot(BOOLEAN, dimension, (slot) => Number(locks[slot] !== Lock.FREE));
  const counts = perSlot(DECIMAL, dimension, (slot) => Number(locks[slot] === Lock.KEEPS_AMOUNT));
  const locked = locking(isLocked, apply(operators.multiply, DECIMAL, plan.kept, counts), basis);
  const [weights, reserves] = [locked.weights, locked.reserves].map((expr) => tableOver(session, expr, space));
  if (statement.kind === 'relation') carryUp(session, grid.passage, weights, reserves);
  return { weights, reserves };
}

/** An amount that a VALUESET has yet to spread weighs what its listed values weigh together. */
function overLaterLists({ passes }: AllocationPlan, index: number, weights: Expr): Expr {
  let summed = weights;
  for (const { descent, statement } of passes.slice(index + 1)) {
    const { dimension, reach } = descent;
    if (statement.kind !== 'valueset' || !summed.dimensions.includes(dimension)) continue;
    const each = Array.from(reach, (slot) => qualify(summed, [[dimension, constant(dimension.type, slot)]]));
    const add = (from: number, to: number): Expr => {
      const middle = (from + to) >> 1;
      return to - from === 1 ? each[from] : apply(operators.addSkippingNA, DECIMAL, add(from, middle), add(middle, to));
    };
    if (each.length > 0) summed = add(0, each.length);
  }
  return summed;
}

/** HOLD: a held total holds all under it, and the locks count in every pass, whichever dimension they lie along. */
export function locksOfHold(
  session: Session,
  plan: AllocationPlan,
  hold: Expr,
  axes: readonly Axis[],
  reach: Box,
): Locked {
  const { target, passes } = plan;
  const filledWith = (type: DataType, own: readonly Axis[], value: Expr, box: Box): Variable => {
    const variable = scratchVariable(target, type, own);
    session.defer(() => variable.dispose());
    variable.open(variable.fit().whole, true);
    storeInto(session, variable, value, spaceIn(variable, box));
    return variable;
  };

  const hierarchies = passes
    .flatMap(({ hierarchy }) => hierarchy ?? [])
    .filter(({ dimension }) => hold.dimensions.includes(dimension));
  const everywhere = boxOver(target.dimensions, (dimension) => {
    return hierarchies.some((hierarchy) => hierarchy.dimension === dimension)
      ? dimension.members.order
      : slotsIn(reach, dimension);
  });
  const heldAxes = axes.filter((axis) => basesOf(axis).some((base) => hold.dimensions.includes(base)));
  const held = filledWith(BOOLEAN, heldAxes, apply(IF_YES, BOOLEAN, hold, number(1), number(NA)), everywhere);
  for (const hierarchy of hierarchies) {
    const { dimension, branches } = descentOf(hierarchy, hierarchy.dimension.members.order);
    const grid = new Grid(heldAxes, everywhere, dimension, branches);
    if (grid.isEmpty) continue;
    const receipts = grid.open(held, 'children');

    const roles = new Uint8Array(grid.passage.parents.length).fill(Role.SOURCE);
    const job = {
      ...grid.passage,
      roles,
      receipts,
      weights: receipts,
      pass: 0,
      reported: 0,
      stopsAtDeadlock: false,
    };
    runPassage(session.machine.pool, spreadKernel, { ...job, operator: 'HCOPY' as const }, [receipts]);
  }

  const locked = locking(variableExpr(held), plan.kept, { weights: plan.basis });
  const [weights, reserves] = [locked.weights, locked.reserves].map((expr) => filledWith(DECIMAL, axes, expr, reach));
  // The last pass's dimension comes first, at the values where the earlier passes end.
  let box = reach;
  const downHierarchies = passes.filter(({ hierarchy }) => hierarchy).map(({ descent }) => descent);
  for (const { dimension, branches } of downHierarchies)
    box = withSlots(box, dimension, without(dimension, slotsIn(reach, dimension), branches.parents));
  for (const { dimension, branches } of downHierarchies.toReversed()) {
    const grid = new Grid(axes, box, dimension, branches);
    if (!grid.isEmpty) carryUp(session, grid.passage, grid.open(weights, 'parents'), grid.open(reserves, 'parents'));
    box = withSlots(box, dimension, slotsIn(reach, dimension));
  }
  return { weights: variableExpr(weights), reserves: variableExpr(reserves) };
}
