// What running an aggregation plan takes, whether its totals are stored or only read.
import { type Box, boxOver, slotsIn } from '../../cube/box.ts';
import type { Variable } from '../../cube/variable.ts';
import { type AggregationPass, type AggregationStep, CellFault } from '../../planning/aggregation.ts';
import { affectedBy, isTotal } from '../../planning/ancestry.ts';
import type { Definition } from '../../workspace/definition.ts';
import { assignment } from '../assignment.ts';
import type { Expr } from '../expression/expr.ts';
import { variableExpr } from '../expression/references.ts';
import { faultError } from '../failure.ts';
import { runModel } from '../models/run.ts';
import type { Session } from '../session.ts';
import { withStatus } from '../status/with-status.ts';
import type { AggregationPlan, PlannedPass } from './aggregation-plan.ts';

/** Runs `work`, and names the cell of any total that cannot be stored. */
export function namingCells<Result>(variable: Variable, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof CellFault ? faultError(error.inValues(variable.type), error.cell, variable.type) : error;
  }
}

/** The plan's steps for a variable or a copy of it. `keeps` says which stored totals stand. */
export function stepsFor(
  session: Session,
  plan: AggregationPlan,
  cells: Variable,
  allModels: boolean,
  keeps?: (pass: PlannedPass) => AggregationPass['keepsStored'],
): AggregationStep[] {
  return plan.steps.flatMap((step): AggregationStep[] => {
    if ('relation' in step) return [keeps ? { ...step, keepsStored: keeps(step) } : step];
    const model = session.binder.object<Definition>(step.model, 'model');
    return step.isStored || allModels ? [(box) => withStatus(session, box, () => runModel(session, model, cells))] : [];
  });
}

export function affectedBox({ status, passes }: AggregationPlan): Box {
  return boxOver([...status.keys()], (dimension) => {
    return affectedBy(
      passes.find((pass) => pass.dimension === dimension)?.hierarchies ?? [],
      slotsIn(status, dimension),
    );
  });
}

/** The box, less the values that a test for their dimension picks. */
export function except(
  box: Box,
  passes: readonly PlannedPass[],
  testFor: (pass: PlannedPass) => ((slot: number) => boolean) | undefined,
): Box {
  return boxOver([...box.keys()], (dimension) => {
    const pass = passes.find((candidate) => candidate.dimension === dimension);
    const test = pass && testFor(pass);
    return test ? slotsIn(box, dimension).filter((slot) => !test(slot)) : slotsIn(box, dimension);
  });
}

/** Gives a variable's leaves in the box the values of an expression. */
export function loadLeaves(session: Session, variable: Variable, plan: AggregationPlan, from: Expr): void {
  const leaves = except(
    affectedBox(plan),
    plan.passes,
    ({ hierarchies }) =>
      (slot) =>
        isTotal(hierarchies, slot),
  );
  assignment(session, variableExpr(variable), from)((dimension) => slotsIn(leaves, dimension));
}
