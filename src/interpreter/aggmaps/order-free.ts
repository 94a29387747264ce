// Totals that come out the same in any order: exact sums and averages, least and greatest. They can be made from any
// finer set of totals, which PRECOMPUTE AUTO stores and earlier requests leave behind.
import { type Box, slotsIn } from '../../cube/box.ts';
import { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { straightList } from '../../cube/slot-lists.ts';
import { type Course, Space } from '../../cube/space.ts';
import { SHORTDECIMAL } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { roundHalfAway } from '../../kernels/arithmetic.ts';
import type { AggregationMethod } from '../../planning/aggregation.ts';
import { hierarchiesAgree } from '../../planning/ancestry.ts';
import { storeSets } from '../../planning/totals/advisor.ts';
import type { FreeFold } from '../../planning/totals/folds.ts';
import { type Fan, Grains } from '../../planning/totals/grains.ts';
import { SetValues } from '../../planning/totals/set-values.ts';
import { type Route, TupleSets } from '../../planning/totals/tuple-sets.ts';
import type { AggregationPlan } from './aggregation-plan.ts';
import { type Answer, answerOver } from './answers.ts';
import { routeTo } from './reach.ts';

/** A dimension under the hierarchies that some plans follow. */
export function grainsIn(plans: readonly AggregationPlan[], dimension: Dimension): Grains {
  const passes = plans.flatMap(({ passes }) => passes.filter((pass) => pass.dimension === dimension));
  return Grains.of(
    dimension,
    passes.flatMap(({ hierarchies }) => hierarchies),
  );
}

/** An average is its sum over its count. */
function foldsOf(method: AggregationMethod | undefined): FreeFold[] | undefined {
  if (!method?.skipsNA || method.weights) return undefined;
  if (method.fold === 'sum') return method.ofLeaves ? ['sum', 'count'] : ['sum'];
  return method.fold === 'least' || method.fold === 'greatest' ? [method.fold] : undefined;
}

export class OrderFree {
  private constructor(
    private readonly variable: Variable,
    private readonly composite: Composite,
    private readonly dimensions: readonly Grains[],
    private readonly folds: readonly FreeFold[],
    private readonly values: SetValues,
  ) {}

  /** Undefined unless every pass has the same such operator, and the variable has cells over one composite. */
  static of(variable: Variable, plan: AggregationPlan): OrderFree | undefined {
    const { passes, steps } = plan;
    const [composite, other] = variable.axes.filter((axis) => axis instanceof Composite);
    if (!composite || other || !variable.cells || passes.length < steps.length) return undefined;
    if (!passes.every(({ hierarchies }) => hierarchiesAgree(hierarchies))) return undefined;
    const [folds, ...rest] = passes.flatMap(({ variants }) => variants.map(({ method }) => foldsOf(method)));
    if (!folds || rest.some((own) => own?.join() !== folds.join())) return undefined;
    const dimensions = variable.dimensions.map((dimension) => grainsIn([plan], dimension));
    const values = SetValues.of(variable, dimensions);
    if (folds[0] === 'sum' && (variable.type === SHORTDECIMAL || !values.addsExactly)) return undefined;
    return new OrderFree(variable, composite, dimensions, folds, values);
  }

  get holdsTotals(): boolean {
    return this.values.holdsTotals(this.dimensions);
  }

  /** The totals of the leaves. Undefined if one is too large for the variable's type. */
  answer(box: Box): Answer | undefined {
    const { variable, composite, values, folds } = this;
    const route = this.route(composite.bases.map((base) => slotsIn(box, base)));
    const courses = variable.axes.map((axis): Course => {
      return axis instanceof Composite ? route.course : { dimensions: [axis], slots: [slotsIn(box, axis)] };
    });
    const fans = variable.axes.map((axis): Fan | undefined => {
      return axis instanceof Composite ? undefined : this.grainsOf(axis).leaves.fanTo(slotsIn(box, axis));
    });
    const [cells, counts] = folds.map((fold) => values.along(route, fans, fold).cells);
    const { limit } = variable.type;
    for (let at = 0; counts && at < cells.length; at++) {
      cells[at] = limit === undefined ? cells[at] / counts[at] : roundHalfAway(cells[at] / counts[at]);
    }
    if (limit !== undefined && !counts && folds[0] === 'sum' && exceeds(cells, limit)) return undefined;
    return answerOver(
      box,
      new Space(courses),
      cells,
      route.course.composite === composite ? 0 : route.course.composite.bytes,
    );
  }

  /** Stores the sets of totals that repay their size best. `share` is of all totals, and AUTO gives none. */
  store(share: number | undefined): void {
    const { composite, variable, values, folds } = this;
    const sets = storeSets(TupleSets.of(composite, variable.resources.machine), this.bases, share);
    for (const set of sets) for (const fold of folds) values.in(set, fold, true);
  }

  private get bases(): Grains[] {
    return this.composite.bases.map((base) => this.grainsOf(base));
  }

  private grainsOf(dimension: Dimension): Grains {
    return this.dimensions[this.variable.dimensions.indexOf(dimension)];
  }

  private route(lists: readonly Int32Array[]): Pick<Route, 'set' | 'steps' | 'course'> {
    const { variable, composite, bases } = this;
    const { machine } = variable.resources;
    if (bases.some((grains, base) => grains.hasTotalIn(lists[base]))) {
      return routeTo(machine, variable.name, composite, bases, lists);
    }
    const course = composite.course(lists, true);
    const count = course.tuples.length;
    return {
      set: TupleSets.of(composite, machine).own,
      steps: [{ from: course.tuples, into: straightList(count), count }],
      course,
    };
  }
}

function exceeds(cells: Float64Array, limit: number): boolean {
  for (let at = 0; at < cells.length; at++) if (Math.abs(cells[at]) > limit) return true;
  return false;
}
