// What the AGGREGATE command does to one variable.

import { type Box, hasAllValues, slotsIn, withSlots } from '../../cube/box.ts';
import { ranksOf } from '../../cube/dimension.ts';
import { inStatus } from '../../cube/space.ts';
import { deriving } from '../../cube/totals.ts';
import type { Variable } from '../../cube/variable.ts';
import { aggregateFor } from '../../planning/aggregation.ts';
import { Aggregator, type Repeatable } from '../../planning/incremental.ts';
import { scratchCopy } from '../../planning/scratch.ts';
import { assignment, storeInto } from '../assignment.ts';
import type { Expr } from '../expression/expr.ts';
import { variableExpr } from '../expression/references.ts';
import type { Session } from '../session.ts';
import { Workspaces } from '../workspaces/state.ts';
import { type AggregationPlan, planAggregation } from './aggregation-plan.ts';
import type { AggregationSpecification } from './aggregation-specification.ts';
import { clearChosen, countEmptied } from './chosen-totals.ts';
import { storeCounts } from './leaf-counts.ts';
import { withTotals } from './on-demand.ts';
import { forThisEpoch, spaceIn } from './operands.ts';
import { grainsIn } from './order-free.ts';
import { affectedBox, except, loadLeaves, namingCells, stepsFor } from './plan-steps.ts';
import { checkStoring, finishStoring, storesNothing } from './precompute.ts';
import { withPins } from './specification.ts';
import { leftOut, noteErased, retireOthers, retireTotals } from './stale-totals.ts';
import { explainTotal } from './total-reasons.ts';
import type { Places } from './typed-totals.ts';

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

export function aggregate(session: Session, { variable, map, from, counter }: Aggregating): void {
  const run = (): number =>
    namingCells(variable, () => {
      let count = 0;
      const cleared: Places[] = [];
      const plans = planAggregation(session, variable, map, inStatus);
      plans.forEach((plan, index) => {
        if (!storesNothing(plan)) checkStoring(variable, plan, () => except(affectedBox(plan), plan.passes, leftOut));
        count += retireOthers(variable, plan.passes);
        for (const pass of plan.passes) count += retireTotals(variable, pass);
        const overwritten = (): Box =>
          except(affectedBox(plan), plan.passes, (pass) => (pass.share === undefined ? leftOut(pass) : undefined));
        cleared.push(...clearChosen(session, variable, plan, overwritten));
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
      if (cleared.length === 0) return count;
      return count + countEmptied(session, variable, withTotals(session, { variable, map, from }, false), cleared);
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
