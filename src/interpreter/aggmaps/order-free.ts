// Totals that come out the same in any order: exact sums and averages, least and greatest. They can be made from any
// finer set of totals, which PRECOMPUTE AUTO stores and earlier requests leave behind.
import { type Box, slotsIn } from '../../cube/box.ts';
import { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { straightList } from '../../cube/slot-lists.ts';
import { type Course, type Coverage, Space } from '../../cube/space.ts';
import { SHORTDECIMAL } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { EXACT_LIMIT, roundHalfAway } from '../../kernels/arithmetic.ts';
import { product } from '../../kernels/lanes.ts';
import { PARALLEL_CELLS } from '../../kernels/pool.ts';
import type { FreeFold } from '../../kernels/regroup.ts';
import type { AggregationMethod } from '../../planning/aggregation.ts';
import { hierarchiesAgree } from '../../planning/ancestry.ts';
import { storeSets } from '../../planning/totals/advisor.ts';
import type { RollUp } from '../../planning/totals/fewer-values.ts';
import { type Fan, Grains } from '../../planning/totals/grains.ts';
import type { Asked } from '../../planning/totals/route.ts';
import { SetValues } from '../../planning/totals/set-values.ts';
import type { TupleSet } from '../../planning/totals/tuple-set.ts';
import { TupleSets } from '../../planning/totals/tuple-sets.ts';
import type { AggregationPlan } from './aggregation-plan.ts';
import { Answer } from './answers.ts';
import { routeTo } from './reach.ts';

/** A dimension under the hierarchies that some plans follow. */
export function grainsIn(plans: readonly AggregationPlan[], dimension: Dimension): Grains {
  const passes = plans.flatMap(({ passes }) => passes.filter((pass) => pass.dimension === dimension));
  return Grains.of(
    dimension,
    passes.flatMap(({ hierarchies }) => hierarchies),
  );
}

/** A pass over fewer leaves is over before a request could be planned. */
const MANY_LEAVES = 1 << 17;

/** Whether AGGREGATE has stored sets for a variable, and some lists of leaves may have enough tuples to repay using them. */
export function setsBeatLeaves(variable: Variable, dimensions: readonly Grains[], cover: Coverage): boolean {
  const composite = variable.axes.find((axis) => axis instanceof Composite);
  const share = product(dimensions.map(({ dimension, leaves }) => cover(dimension).length / leaves.size));
  if (!composite || variable.layout.size * share < MANY_LEAVES) return false;
  return Boolean(TupleSets.of(composite, variable.resources.machine).stored?.sets.length);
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
    const { passes, hasModel } = plan;
    const [composite, other] = variable.axes.filter((axis) => axis instanceof Composite);
    if (!composite || other || !variable.cells || hasModel) return undefined;
    if (!passes.every(({ hierarchies }) => hierarchiesAgree(hierarchies))) return undefined;
    const [folds, ...rest] = passes.flatMap(({ variants }) => variants.map(({ method }) => foldsOf(method)));
    if (!folds || rest.some((own) => own?.join() !== folds.join())) return undefined;
    const dimensions = variable.dimensions.map((dimension) => grainsIn([plan], dimension));
    const values = SetValues.of(variable, dimensions);
    if (folds[0] === 'sum' && (variable.type === SHORTDECIMAL || values.magnitude > EXACT_LIMIT)) return undefined;
    return new OrderFree(variable, composite, dimensions, folds, values);
  }

  get holdsTotals(): boolean {
    return this.values.holdsTotals(this.dimensions);
  }

  get rollUp(): Omit<RollUp, 'hasTotals'> {
    const { variable, composite, dimensions, folds, values } = this;
    const [fold, { limit = Infinity }] = [folds.length > 1 ? ('average' as const) : folds[0], variable.type];
    const magnitude = fold === 'sum' ? values.magnitude : 0;
    return {
      dimensions,
      fold,
      tuples: composite.slotCount,
      magnitude,
      alwaysFits: magnitude <= limit,
      hasNegatives: () => hasNegatives(variable),
    };
  }

  /** The totals of the leaves, in the form that suits a loop over `space`. Undefined if one is too large for the type. */
  answer(box: Box, space?: Space): Answer | undefined {
    const { variable, composite, values, folds } = this;
    const { memory } = variable.resources.machine;
    const { set, steps, split, courses } = this.route(box, space);
    const others = variable.axes.filter((axis) => axis.kind === 'dimension');
    const fans = others.map((axis) => this.grainsOf(axis).leaves.fanTo(slotsIn(box, axis)));
    const [cells, counts] = folds.map((fold) => values.along(set, steps, split, fans, fold));
    const { limit } = variable.type;
    for (let at = 0; counts && at < cells.length; at++) {
      cells[at] = limit === undefined ? cells[at] / counts[at] : roundHalfAway(cells[at] / counts[at]);
    }
    if (counts) memory.release(counts);
    else if (limit !== undefined && folds[0] === 'sum' && values.magnitude > limit && exceeds(cells, limit)) {
      memory.release(cells);
      return undefined;
    }
    const all = variable.axes.flatMap((axis) => (axis === composite ? courses : courseOf(box, axis as Dimension)));
    return Answer.over(memory, box, new Space(all), cells);
  }

  /** Stores the sets of totals that repay their size best. `share` is of all totals, and AUTO gives none. */
  store(share: number | undefined): void {
    const { composite, variable, values, folds } = this;
    // A large answer would otherwise have to wait for the threads to start.
    if (composite.slotCount >= PARALLEL_CELLS) variable.resources.machine.pool.warmUp();
    const sets = storeSets(TupleSets.of(composite, variable.resources.machine), this.bases, share);
    for (const set of sets) for (const fold of folds) values.in(set, fold, true);
  }

  private get bases(): Grains[] {
    return this.composite.bases.map((base) => this.grainsOf(base));
  }

  private grainsOf(dimension: Dimension): Grains {
    return this.dimensions[this.variable.dimensions.indexOf(dimension)];
  }

  private route(box: Box, space: Space | undefined): Way {
    const { variable, composite, bases } = this;
    const { machine } = variable.resources;
    const lists = composite.bases.map((base) => slotsIn(box, base));
    if (!bases.some((grains, base) => grains.hasTotalIn(lists[base]))) {
      const course = composite.course(lists, true);
      const count = course.tuples.length;
      const steps = [{ from: course.tuples, into: straightList(count), count }];
      return { set: TupleSets.of(composite, machine).own, steps, split: [], courses: [course] };
    }
    const route = routeTo(machine, variable.name, composite, bases, lists);
    const { set, asked } = route;
    if (route.prefersRectangle && !space?.courses.some((course) => course.composite?.isAnswer)) {
      return { set, steps: [route.placing], split: asked, courses: composite.bases.map((base) => courseOf(box, base)) };
    }
    return { set, steps: route.expansion.steps, split: [], courses: [route.expansion.course] };
  }
}

/** As `SetValues.along` takes it, with the courses that it makes of the composite. */
interface Way {
  readonly set: TupleSet;
  readonly steps: readonly Fan[];
  readonly split: readonly Asked[];
  readonly courses: readonly Course[];
}

function courseOf(box: Box, dimension: Dimension): Course {
  return { dimensions: [dimension], slots: [slotsIn(box, dimension)] };
}

const signs = new WeakMap<Variable, { readonly version: number; readonly hasNegatives: boolean }>();

function hasNegatives(variable: Variable): boolean {
  const { version, cells } = variable;
  let known = signs.get(variable);
  if (known?.version !== version) {
    known = { version, hasNegatives: isAnyNegative(cells as Float64Array) };
    signs.set(variable, known);
  }
  return known.hasNegatives;
}

function isAnyNegative(cells: Float64Array): boolean {
  for (let at = 0; at < cells.length; at++) if (cells[at] < 0) return true;
  return false;
}

function exceeds(cells: Float64Array, limit: number): boolean {
  for (let at = 0; at < cells.length; at++) if (Math.abs(cells[at]) > limit) return true;
  return false;
}
