// What the AGGREGATE command does to one variable.

import { type Box, boxOver, hasAllValues, slotsIn, withSlots } from '../../cube/box.ts';
import { ranksOf } from '../../cube/dimension.ts';
import { inStatus } from '../../cube/space.ts';
import { deriving } from '../../cube/totals.ts';
import type { Variable } from '../../cube/variable.ts';
import { type AggregationPass, type AggregationStep, aggregateFor, CellFault } from '../../planning/aggregation.ts';
import { affectedBy, isTotal } from '../../planning/ancestry.ts';
import { Aggregator, type Repeatable } from '../../planning/incremental.ts';
import { scratchCopy } from '../../planning/scratch.ts';
import type { Definition } from '../../workspace/definition.ts';
import { assignment, storeInto } from '../assignment.ts';
import type { Expr } from '../expression/expr.ts';
import { variableExpr } from '../expression/references.ts';
import { faultError } from '../failure.ts';
import { runModel } from '../models/run.ts';
import type { Session } from '../session.ts';
import { withStatus } from '../status/with-status.ts';
import { Workspaces } from '../workspaces/state.ts';
import { type AggregationPlan, type PlannedPass, planAggregation } from './aggregation-plan.ts';
import type { AggregationSpecification } from './aggregation-specification.ts';
import { storeCounts } from './leaf-counts.ts';
import { forThisEpoch, spaceIn } from './operands.ts';
import { grainsIn } from './order-free.ts';
import { checkStoring, finishStoring, storesNothing } from './precompute.ts';
import { withPins } from './specification.ts';
import { leftOut, noteErased, retireOthers, retireTotals } from './stale-totals.ts';
import { explainTotal } from './total-reasons.ts';

export interface Aggregating {
  readonly variable: Variable;
  readonly map: AggregationSpecification;
  /** Where the leaves come from, if not from the variable. */
  readonly from?: Expr;
  readonly counter?: Variable;
}

/** Each map that has been used on a variable keeps track of what has changed since. */
const MOST_AGGREGATORS = 8;
const aggregators = new WeakMap<Variable, Map<AggregationSpecification, Aggregator>>();

/** The latest is last. */
export function mapsUsedOn(variable: Variable): AggregationSpecification[] {
  return [...(aggregators.get(variable)?.keys() ?? [])];
}

function aggregatorFor(variable: Variable, map: AggregationSpecification): Aggregator {
  const known = aggregators.get(variable) ?? new Map<AggregationSpecification, Aggregator>();
  const aggregator = known.get(map) ?? new Aggregator(variable);
  known.delete(map);
  aggregators.set(variable, known.set(map, aggregator));
  if (known.size > MOST_AGGREGATORS) {
    const [[oldMap, oldest]] = known;
    oldest.dispose();
    known.delete(oldMap);
  }
  return aggregator;
}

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

function affectedBox({ status, passes }: AggregationPlan): Box {
  return boxOver([...status.keys()], (dimension) => {
    return affectedBy(
      passes.find((pass) => pass.dimension === dimension)?.hierarchies ?? [],
      slotsIn(status, dimension),
    );
  });
}

/** The box, less the values that a test for their dimension picks. */
function except(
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

export function aggregate(session: Session, { variable, map, from, counter }: Aggregating): void {
  const run = (): number =>
    namingCells(variable, () => {
      let count = 0;
      const plans = planAggregation(session, variable, map, inStatus);
      plans.forEach((plan, index) => {
        if (!storesNothing(plan)) checkStoring(variable, plan, () => except(affectedBox(plan), plan.passes, leftOut));
        count += retireOthers(variable, plan.passes);
        for (const pass of plan.passes) count += retireTotals(variable, pass);
        const before = from && map.dropsLeaves ? forThisEpoch(session, scratchCopy(variable)) : undefined;
        if (from) loadLeaves(session, variable, plan, from);
        count += session.state(Workspaces).provenance.explaining(
          () => explainTotal(session, variable, plan.passes) ?? [],
          () =>
            plan.passes.some(({ precomputed }) => precomputed)
              ? storeSome(session, variable, map, plan, index)
              : aggregatorFor(variable, map).run(
                  stepsFor(session, plan, variable, false),
                  plan.status,
                  repeatable(plan),
                ),
        );
        if (counter) storeCounts(session, variable, counter, plan.passes, affectedBox(plan));
        if (before) loadLeaves(session, variable, plan, variableExpr(before));
      });
      finishStoring(variable, plans);
      return count;
    });
  const erased = withPins(session, map, () => deriving(variable, () => [variable], run));
  noteErased(session, 'AGGREGATE', variable, erased);
}

function repeatable({ signature, linked, passes }: AggregationPlan): Repeatable | undefined {
  return signature && { linked, signature: [...signature, ...passes.map(({ precomputed }) => precomputed?.join())] };
}

/**
 * PRECOMPUTE: the totals that are left out are still needed on the way up, so the work is done on a copy. That of a
 * dense variable is kept, so that the next run can be partial.
 */
function storeSome(
  session: Session,
  variable: Variable,
  map: AggregationSpecification,
  own: AggregationPlan,
  index: number,
): number {
  const { passes, status } = own;
  if (storesNothing(own)) return 0;
  const aggregator = aggregatorFor(variable, map);
  const isKept = own.signature && !variable.isSparse && hasAllValues(status);
  const copy = isKept ? aggregator.stage : forThisEpoch(session, scratchCopy(variable));
  const plan = planAggregation(session, variable, map, inStatus, copy)[index];
  const steps = stepsFor(session, plan, copy, false, leftOut);
  const store = (box: Box): void => {
    const stored = except(box, passes, leftOut);
    assignment(session, variableExpr(variable), variableExpr(copy))((dimension) => slotsIn(stored, dimension));
  };
  if (isKept) {
    return aggregator.run(steps, status, repeatable(plan), (box, run) => {
      storeInto(session, copy, variableExpr(variable), spaceIn(copy, box));
      run();
      store(box);
    });
  }
  // A total outside the status counts as stored, unless it is one that is never stored.
  const affected = affectedBox(plan);
  const box = passes.reduce((wider, pass) => {
    const [slots, isLeftOut] = [slotsIn(affected, pass.dimension), leftOut(pass)];
    const ranks = ranksOf(pass.dimension, slots);
    const isComputed = (slot: number): boolean => ranks[slot] >= 0 || Boolean(isLeftOut?.(slot));
    return withSlots(
      wider,
      pass.dimension,
      grainsIn([plan], pass.dimension).cone(slots, isComputed).filter(isComputed),
    );
  }, affected);
  const erased = aggregateFor(copy, steps, box, plan.isLocal ? except(affected, passes, leftOut) : box, false);
  store(affected);
  return erased;
}
