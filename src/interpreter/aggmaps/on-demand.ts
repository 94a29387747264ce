// Totals that are computed when they are read. They live in a copy of the variable, which is made again whenever the
// variable, a hierarchy or a weight has changed, so they are never stale.
import { isNA } from '../../cube/types.ts';
import type { Variable, Watcher } from '../../cube/variable.ts';
import { isTotal } from '../../planning/ancestry.ts';
import { aggregateOnce } from '../../planning/incremental.ts';
import { scratchCopy } from '../../planning/scratch.ts';
import type { Expr } from '../expression/expr.ts';
import { variableExpr } from '../expression/references.ts';
import type { Session } from '../session.ts';
import { type Aggregating, loadLeaves, namingCells, stepsFor } from './aggregate.ts';
import { type AggregationPlan, planAggregation } from './aggregation-plan.ts';
import type { AggregationSpecification } from './aggregation-specification.ts';
import { withPins } from './specification.ts';

/** The last copy that was computed for a variable. Any write to the variable drops it. */
class Computed implements Watcher {
  signature: readonly unknown[] = [];
  copy: Variable | undefined;
  /** Statements that are still reading a dropped copy keep it until they end. */
  readers = 0;
  private readonly dropped: Variable[] = [];

  cell(): void {
    this.drop();
  }

  region(): void {
    this.drop();
  }

  drop(): void {
    if (this.copy) this.dropped.push(this.copy);
    this.copy = undefined;
    this.release(0);
  }

  release(count: number): void {
    this.readers -= count;
    if (this.readers === 0) for (const copy of this.dropped.splice(0)) copy.dispose();
  }

  dispose(): void {
    this.drop();
  }
}

function computedFor(variable: Variable): Computed {
  const known = variable.watchers.find((watcher) => watcher instanceof Computed);
  if (known) return known;
  const computed = new Computed();
  variable.watchers.push(computed);
  return computed;
}

/** The variables whose totals are being computed. A weight or a model that reads one gets its stored cells. */
const computing = new Set<Variable>();

function plansFor(
  session: Session,
  variable: Variable,
  map: AggregationSpecification,
  cells?: Variable,
): AggregationPlan[] {
  return withPins(session, map, () => planAggregation(session, variable, map, ({ members }) => members.order, cells));
}

function computeCopy(session: Session, { variable, map, from }: Aggregating, recomputes: boolean): Variable {
  const copy = scratchCopy(variable);
  computing.add(variable);
  try {
    for (const plan of plansFor(session, variable, map, copy)) {
      withPins(session, map, () => {
        if (from) loadLeaves(session, copy, plan, from);
        const steps = stepsFor(session, plan, copy, true, recomputes ? undefined : () => () => true);
        namingCells(variable, () => aggregateOnce(copy, steps, plan.status));
      });
    }
    return copy;
  } catch (error) {
    copy.dispose();
    throw error;
  } finally {
    computing.delete(variable);
  }
}

/** A variable with its totals. A stored value stands, unless `recomputes` says to compute every total. */
export function withTotals(session: Session, request: Aggregating, recomputes: boolean): Expr {
  const { variable, map, from } = request;
  const stored = variableExpr(variable);
  let epoch = -1;
  let plans: AggregationPlan[] = [];
  let copy: Variable | undefined;

  function currentPlans(): AggregationPlan[] {
    if (epoch !== session.epoch) [epoch, plans, copy] = [session.epoch, plansFor(session, variable, map), undefined];
    return plans;
  }

  function totals(): Variable {
    const [plan, other] = currentPlans();
    if (copy) return copy;
    const computed = computedFor(variable);
    const isKnown = plan?.signature && !other && !from && plan.passes.length === plan.steps.length;
    const signature = isKnown
      ? [recomputes, ...(plan.signature ?? []), ...plan.passes.flatMap((pass) => pass.hierarchies)]
      : [{}];
    if (signature.length !== computed.signature.length || signature.some((item, at) => item !== computed.signature[at]))
      computed.drop();
    computed.copy ??= computeCopy(session, request, recomputes);
    computed.signature = signature;
    computed.readers++;
    session.defer(() => {
      epoch = -1;
      computed.release(1);
    });
    copy = computed.copy;
    return copy;
  }

  function read(): number {
    const value = variable.read() as number;
    if (computing.has(variable) || (!recomputes && !from && !isNA(value))) return value;
    const isComputed = ({ steps, passes }: AggregationPlan): boolean =>
      steps.length > passes.length ||
      passes.some(({ dimension, hierarchies }) => dimension.current >= 0 && isTotal(hierarchies, dimension.current));
    return from || currentPlans().some(isComputed) ? (totals().read() as number) : value;
  }

  return {
    type: variable.type,
    dimensions: variable.dimensions,
    parts: from ? [stored, from] : [stored],
    read,
    fuse: (loop) => loop.read(computing.has(variable) ? variable : totals()),
    prepare: () => void (computing.has(variable) || totals()),
  };
}
