// What the AGGREGATE command does to one variable.

import { type Box, boxOver, hasAllValues, slotsIn, withSlots } from '../../cube/box.ts';
import { type Dimension, ranksOf } from '../../cube/dimension.ts';
import { sameInAnyOrder, sameItems } from '../../cube/lists.ts';
import { kept, without } from '../../cube/slot-lists.ts';
import { allValues, inStatus } from '../../cube/space.ts';
import { deriving, Totals } from '../../cube/totals.ts';
import { INTEGER } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Operator } from '../../kernels/operators.ts';
import { type AggregationPass, type AggregationStep, aggregateFor, CellFault } from '../../planning/aggregation.ts';
import { affectedBy, isTotal } from '../../planning/ancestry.ts';
import { distinct } from '../../planning/grid.ts';
import { Aggregator, aggregateOnce, type Repeatable } from '../../planning/incremental.ts';
import { scratchAxes, scratchCopy, scratchVariable } from '../../planning/scratch.ts';
import type { Definition } from '../../workspace/definition.ts';
import { assignment, storeInto } from '../assignment.ts';
import { convert } from '../expression/convert.ts';
import { apply, type Expr } from '../expression/expr.ts';
import { variableExpr } from '../expression/references.ts';
import { faultError } from '../failure.ts';
import { runModel } from '../models/run.ts';
import type { Session } from '../session.ts';
import { withStatus } from '../status/with-status.ts';
import { Workspaces } from '../workspaces/state.ts';
import { type AggregationPlan, type PlannedPass, planAggregation } from './aggregation-plan.ts';
import type { AggregationSpecification } from './aggregation-specification.ts';
import { spaceIn } from './operands.ts';
import { grainsIn } from './order-free.ts';
import { checkStoring, finishStoring, storesNothing } from './precompute.ts';
import { withPins } from './specification.ts';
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

function leftOut({ dimension, precomputed, hierarchies }: PlannedPass): ((slot: number) => boolean) | undefined {
  const ranks = precomputed && ranksOf(dimension, precomputed);
  return ranks && ((slot) => ranks[slot] < 0 && isTotal(hierarchies, slot));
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
        const before = from && map.dropsLeaves ? temporaryCopy(session, variable) : undefined;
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
        if (counter) storeCounts(session, variable, counter, plan);
        if (before) loadLeaves(session, variable, plan, variableExpr(before));
      });
      finishStoring(variable, plans);
      return count;
    });
  const erased = withPins(session, map, () => deriving(variable, () => [variable], run));
  noteErased(session, 'AGGREGATE', variable, erased);
}

export function noteErased(session: Session, command: string, variable: Variable, erased: number): void {
  if (erased === 0) return;
  const subject = erased === 1 ? '1 total' : `${erased.toLocaleString('en-US')} totals`;
  session.notice(`${command} erased ${subject} of ${variable.name}, for want of values below`);
}

function repeatable({ signature, linked, passes }: AggregationPlan): Repeatable | undefined {
  return signature && { linked, signature: [...signature, ...passes.map(({ precomputed }) => precomputed?.join())] };
}

function temporaryCopy(session: Session, variable: Variable): Variable {
  const copy = scratchCopy(variable);
  session.defer(() => copy.dispose());
  return copy;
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
  const copy = isKept ? aggregator.stage : temporaryCopy(session, variable);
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

const recorded = new WeakMap<Totals, readonly unknown[]>();

/**
 * Erases and counts the childless totals of relations that no pass has: along its own dimensions, where
 * it would take them for leaves, and wherever it would add them to data that has been entered since.
 */
export function retireOthers(
  variable: Variable,
  passes: readonly (Pick<PlannedPass, 'dimension' | 'hierarchies'> & { relation?: Variable })[],
): number {
  let count = 0;
  for (const earlier of variable.totals) {
    const { dimension, relation } = earlier;
    if (passes.some((pass) => pass.relation === relation)) continue;
    const along = passes.filter((pass) => pass.dimension === dimension);
    const { orphaned } = earlier;
    if (orphaned.length === 0 || (along.length === 0 && earlier.entered.length === 0)) continue;
    const slots = without(dimension, earlier.slots, orphaned);
    const rest = slots.length > 0 && !relation.removed ? [new Totals(variable, relation, slots)] : [];
    const totals = variable.totals.flatMap((other) => (other === earlier ? rest : other));
    variable.resources.journal.set(variable, 'totals', totals);
    count += earlier.erase(orphaned.filter((slot) => !along.some(({ hierarchies }) => isTotal(hierarchies, slot))));
  }
  return count;
}

/** Erases the totals that this run would leave stale, counts the childless ones, and records where it stores totals. */
function retireTotals(variable: Variable, pass: PlannedPass): number {
  const { dimension, relation, hierarchies, precomputed } = pass;
  const { journal } = variable.resources;
  const earlier = variable.totals.find((totals) => totals.relation === relation);
  const known = earlier && recorded.get(earlier);
  if (!precomputed && known && sameItems(known, hierarchies)) return 0;
  if (pass.variants.every(({ method }) => !method)) return 0;
  const isLeftOut = leftOut(pass) ?? (() => false);
  const stale = distinct(earlier ? [earlier.orphaned, earlier.slots.filter(isLeftOut)] : []);
  const stored = kept(distinct(hierarchies.map(({ totals }) => totals)), (slot) => !isLeftOut(slot));
  const slots = distinct([stored, earlier ? without(dimension, earlier.slots, stale) : stored]);
  const totals = new Totals(variable, relation, slots);
  if (!precomputed) recorded.set(totals, hierarchies);
  journal.set(variable, 'totals', [...variable.totals.filter((other) => other !== earlier), totals]);
  const count = earlier?.erase(earlier.orphaned) ?? 0;
  earlier?.erase(earlier.slots.filter(isLeftOut));
  return count;
}

const PRESENCE: Operator = { text: (value) => `${value} * 0 + 1`, na: 'any' };

/** How many leaves with a value are behind each cell. It is good until the epoch ends. */
export function leafCounts(
  session: Session,
  variable: Variable,
  passes: readonly Pick<AggregationPass, 'dimension' | 'hierarchies'>[],
): Variable {
  const counts = scratchVariable(variable, INTEGER, scratchAxes(variable));
  session.defer(() => counts.dispose());
  const all = boxOver(variable.dimensions, allValues);
  storeInto(session, counts, apply(PRESENCE, INTEGER, variableExpr(variable)), spaceIn(counts, all));
  const variants = [{ only: new Map<Dimension, Set<number>>(), method: { fold: 'sum', skipsNA: true } as const }];
  aggregateOnce(
    counts,
    passes.map(({ dimension, hierarchies }) => ({ dimension, hierarchies, variants })),
    all,
  );
  return counts;
}

function storeCounts(session: Session, variable: Variable, counter: Variable, plan: AggregationPlan): void {
  if (
    counter.type.kind !== 'number' ||
    counter === variable ||
    !sameInAnyOrder(counter.dimensions, variable.dimensions)
  ) {
    throw new DmlError(
      `${counter.name} cannot count for ${variable.name}: it must be another numeric variable with the same dimensions`,
    );
  }
  const counts = leafCounts(session, variable, plan.passes);
  const box = affectedBox(plan);
  assignment(
    session,
    variableExpr(counter),
    convert(session, variableExpr(counts), counter.type),
  )((dimension) => slotsIn(box, dimension));
}
