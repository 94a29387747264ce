// Totals on demand for any map: the passes of AGGREGATE, run on a copy. Of a sparse variable the copy has only the
// tuples below the request, and each pass goes on only from the values that the request has for the passes before it.
import { type Box, boxOver, regionAt, slotsIn } from '../../cube/box.ts';
import { Composite } from '../../cube/composite.ts';
import { copyWalk, Layout } from '../../cube/layout.ts';
import { straightList } from '../../cube/slot-lists.ts';
import { type Course, Space } from '../../cube/space.ts';
import { Totals } from '../../cube/totals.ts';
import type { Variable } from '../../cube/variable.ts';
import { product } from '../../kernels/lanes.ts';
import { aggregateFor } from '../../planning/aggregation.ts';
import { aggregateOnce } from '../../planning/incremental.ts';
import { scratchCopy, scratchVariable } from '../../planning/scratch.ts';
import { holdsAt } from '../../planning/totals/set-values.ts';
import { checkReach } from '../../planning/totals/sizes.ts';
import type { Session } from '../session.ts';
import type { Aggregating } from './aggregate.ts';
import { type AggregationPlan, planAggregation } from './aggregation-plan.ts';
import { Answer } from './answers.ts';
import { grainsIn } from './order-free.ts';
import { loadLeaves, namingCells, stepsFor } from './plan-steps.ts';
import { demandFor } from './reach.ts';
import { withPins } from './specification.ts';

/** The variables whose totals are being computed. A weight or a model that reads one gets its stored cells. */
export const computing = new Set<Variable>();

/** Whether a total needs only the cells below it. */
export function isLocal({ map }: Aggregating, [plan, other]: readonly AggregationPlan[]): boolean {
  return plan?.isLocal === true && !other && !map.steps.some((step) => 'relation' in step && step.loadStatus);
}

/** The records, along the plans' relations, of stored totals that have since lost their last child. */
export function emptiedIn({ totals }: Variable, plans: readonly AggregationPlan[]): Totals[] {
  return totals.filter(
    ({ relation, orphaned }) =>
      orphaned.length > 0 && plans.some(({ passes }) => passes.some((pass) => pass.relation === relation)),
  );
}

/** Refuses to compute the totals in a box if they would not fit. */
export function checkAsked(variable: Variable, plans: readonly AggregationPlan[], box: Box): void {
  const { axes, name, resources } = variable;
  for (const composite of axes.filter((axis) => axis instanceof Composite)) {
    const planes = product(
      axes.map((axis) =>
        axis === composite ? 1 : axis instanceof Composite ? axis.slotCount : slotsIn(box, axis).length,
      ),
    );
    const [dimensions, lists] = [
      composite.bases.map((base) => grainsIn(plans, base)),
      composite.bases.map((base) => slotsIn(box, base)),
    ];
    checkReach(resources.machine.memory, composite, dimensions, lists, { ...demandFor(name), planes });
  }
}

function copyWithin(cells: Variable, box: Box): Variable {
  const layout = cells.fit();
  const courses = cells.axes.map((axis) => {
    return axis instanceof Composite
      ? axis.course(
          axis.bases.map((base) => slotsIn(box, base)),
          true,
        )
      : undefined;
  });
  const axes = courses.map((course, at) => (course ? Composite.of(course.dimensions, course.slots) : cells.axes[at]));
  const copy = scratchVariable(cells, cells.type, axes);
  const { machine } = cells.resources;
  const packed = copy.fit();
  if (!cells.cells) return copy;
  const region = regionAt(
    layout,
    courses.map((course, at) => course?.tuples ?? straightList(axes[at].slotCount)),
  );
  copy.replace(machine.memory.allocate(packed.size));
  copyWalk(machine, region.sizes, cells.cells, region, copy.cells as Float64Array, packed.whole);
  return copy;
}

function answerFrom(copy: Variable, box: Box): Answer {
  const lists = ({ bases }: Composite): Int32Array[] => bases.map((base) => slotsIn(box, base));
  const steps = copy.axes.map((axis) => (axis instanceof Composite ? axis.select(lists(axis)) : slotsIn(box, axis)));
  const courses = copy.axes.map((axis, at): Course => {
    if (!(axis instanceof Composite)) return { dimensions: [axis], slots: [steps[at]] };
    return Composite.of(axis.bases, axis.course(lists(axis)).slots, lists(axis)).course(lists(axis));
  });
  const region = regionAt(copy.fit(), steps);
  const { machine } = copy.resources;
  const packed = new Layout(region.sizes);
  const cells = machine.memory.allocate(packed.size);
  if (copy.cells) copyWalk(machine, region.sizes, copy.cells, region, cells, packed.whole);
  else cells.fill(Number.NaN);
  return Answer.over(machine.memory, box, new Space(courses), cells);
}

/**
 * `cells` is the variable, or what it was when the statement began. With `recomputes`, no stored total stands. With
 * `isNarrow`, which needs a local plan, only the totals in and under the box are worked out.
 */
export function answerInOrder(
  session: Session,
  request: Aggregating,
  plans: readonly AggregationPlan[],
  cells: Variable,
  box: Box,
  recomputes: boolean,
  isNarrow: boolean,
): Answer {
  const { variable, map, from } = request;
  const wanted = boxOver(variable.dimensions, (own) =>
    isNarrow && !plans[0].linked.includes(own) ? slotsIn(box, own) : own.members.order,
  );
  const cone = isNarrow
    ? boxOver(variable.dimensions, (own) => grainsIn(plans, own).cone(slotsIn(wanted, own)))
    : wanted;
  if (!isNarrow) checkAsked(variable, plans, wanted);
  const copy = isNarrow ? copyWithin(cells, cone) : scratchCopy(cells);
  let isKept = false;
  computing.add(variable);
  try {
    // A total that has lost its last child would be taken for a leaf.
    const emptied = emptiedIn(variable, plans);
    for (const { relation, slots, entered, orphaned } of emptied)
      new Totals(copy, relation, slots, [...entered]).erase(orphaned);
    withPins(session, map, () => {
      for (const plan of planAggregation(session, variable, map, (own) => slotsIn(cone, own), copy)) {
        if (from) loadLeaves(session, copy, plan, from);
        const keeps =
          !recomputes &&
          plan.passes.some(({ dimension }) => holdsAt(copy, dimension, grainsIn([plan], dimension).totals));
        const steps = stepsFor(session, plan, copy, true, keeps ? () => () => true : undefined);
        namingCells(variable, () =>
          isNarrow ? aggregateFor(copy, steps, cone, wanted, true) : aggregateOnce(copy, steps, plan.status),
        );
      }
    });
    isKept = !isNarrow;
    const answer = isNarrow ? answerFrom(copy, wanted) : Answer.in(wanted, copy);
    // It counts in no total, but is read as any stored value is.
    return emptied.length > 0 && !recomputes && !from ? answer.beneath(cells) : answer;
  } finally {
    computing.delete(variable);
    if (!isKept) copy.dispose();
  }
}
