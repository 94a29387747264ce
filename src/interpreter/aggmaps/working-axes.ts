import { type Box, boxOver, boxSize, slotsIn, withSlots } from '../../cube/box.ts';
import { Composite } from '../../cube/composite.ts';
import { slotsAt } from '../../cube/filled-cells.ts';
import { sameInAnyOrder } from '../../cube/lists.ts';
import { sortedUnion, straightList } from '../../cube/slot-lists.ts';
import { Space } from '../../cube/space.ts';
import type { Axis } from '../../cube/variable.ts';
import { Role } from '../../kernels/spread.ts';
import { descentOf } from '../../planning/descent.ts';
import { Lineage } from '../../planning/lineage.ts';
import { scratchAxes } from '../../planning/scratch.ts';
import { checkSize } from '../expression/evaluate.ts';
import type { Expr } from '../expression/expr.ts';
import { type AllocationPlan, ignoresBasis } from './allocation-plan.ts';

/** Up to this many combinations, HOLD is asked about each. Beyond, only about those that hold data, and their totals. */
const MOST_HOLD_COMBINATIONS = 1_000_000;

/**
 * The target's axes, with composites of their own that hold every tuple that could give, receive or lock. While the
 * source and the basis are sparse in the same way as the target, there are about as many as those have.
 */
export function workingAxes(plan: AllocationPlan, reach: Box): Axis[] {
  const axes = scratchAxes(plan.target);
  for (const axis of axes) if (axis instanceof Composite) addTuples(plan, reach, axis);
  return axes;
}

function addTuples(
  { target, source, basis, hold, hasLocks, passes }: AllocationPlan,
  reach: Box,
  composite: Composite,
): void {
  const { bases } = composite;
  const supportOf = ({ support }: Expr): Composite | undefined =>
    support && sameInAnyOrder(support.bases, bases) ? support : undefined;
  const adopt = (box: Box, support?: Composite): void => {
    if (support && target.axes.includes(support)) return;
    const space = Space.of(bases, (base) => slotsIn(box, base), support && [support]);
    checkSize(space);
    composite.checkRoom(space.size);
    const everyCell = straightList(space.size);
    composite.addAll(
      bases.map((base) => slotsAt(space, base, everyCell)),
      true,
    );
  };
  const own = passes.filter(({ descent }) => bases.includes(descent.dimension));
  // Only the parents and the values in status can be sources.
  const sources = own.reduce((box, { descent: { dimension, open, branches, roles } }) => {
    return withSlots(
      box,
      dimension,
      sortedUnion([open, branches.parents.filter((slot) => roles[slot] !== Role.RELAY)]),
    );
  }, reach);
  const basisSupport = supportOf(basis);
  adopt(supportOf(source) ? reach : sources, supportOf(source));
  if (basisSupport) adopt(reach, basisSupport);

  if (hold && boxSize(boxOver(bases, (base) => slotsIn(reach, base))) <= MOST_HOLD_COMBINATIONS) adopt(reach);
  for (const { descent, hierarchy } of own) {
    // Locks are carried up through totals that may hold no value.
    if (hierarchy && hasLocks) new Lineage(composite, reach, descent.dimension, descent.allBranches).addAncestors();
  }
  for (const pass of own) {
    const { descent, hierarchy } = pass;
    // An earlier pass that ignores the basis must know whether anything under a value is free.
    const deciding = hasLocks ? passes.slice(0, passes.indexOf(pass) + 1) : [pass];
    if (!basisSupport || !hierarchy || deciding.some(ignoresBasis))
      new Lineage(composite, reach, descent.dimension, descent.branches).addChildren(true);
  }
  if (!hold) return;
  // A held total holds all under it, even if it lies above the status.
  const hierarchies = own.flatMap(({ hierarchy }) => hierarchy ?? []);
  const everywhere = hierarchies.reduce(
    (box, { dimension }) => withSlots(box, dimension, dimension.members.order),
    reach,
  );
  for (const hierarchy of hierarchies) {
    const { dimension, branches } = descentOf(hierarchy, hierarchy.dimension.members.order);
    new Lineage(composite, everywhere, dimension, branches).addAncestors();
  }
}
