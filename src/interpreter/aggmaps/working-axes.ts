import { type Box, boxOver, boxSize, slotsIn, withSlots } from '../../cube/box.ts';
import { Composite } from '../../cube/composite.ts';
import { slotsAt } from '../../cube/filled-cells.ts';
import { sameInAnyOrder } from '../../cube/lists.ts';
import { sortedUnion, straightList } from '../../cube/slot-lists.ts';
import { type Course, Space } from '../../cube/space.ts';
import type { Axis } from '../../cube/variable.ts';
import { Role } from '../../kernels/spread.ts';
import { type Descent, descentOf } from '../../planning/descent.ts';
import { Lineage } from '../../planning/lineage.ts';
import { checkSize } from '../expression/evaluate.ts';
import type { Expr } from '../expression/expr.ts';
import { type AllocationPass, type AllocationPlan, ignoresBasis } from './allocation-plan.ts';
import { MOST_HOLD_COMBINATIONS } from './hold.ts';
import { Reach } from './reach.ts';

/** The cells that an allocation works on. */
export interface Ground {
  readonly axes: readonly Axis[];
  /** Every value that a pass may read or write. */
  readonly reach: Box;
  /** Where only leaves are stored: the part of the reach that each pass needs. */
  readonly ways?: readonly Box[];
}

/** The weights, the receipts and the target each hold the tuples. */
const WORKING_COPIES = 3;

/**
 * The target's axes, with composites of their own that hold every tuple that could give, receive or lock. While the
 * source and the basis are sparse in the same way as the target, there are about as many as those have.
 */
export function workingAxes(plan: AllocationPlan, reach: Box, ways: Ground['ways']): Axis[] {
  const { axes, resources } = plan.target;
  return axes.map((axis) => {
    if (!(axis instanceof Composite)) return axis;
    const lists = axis.bases.map((base) => slotsIn(reach, base));
    const composite = axis.copyOf(axis.course(lists, true).tuples, resources.machine.memory);
    addTuples(plan, reach, ways, composite);
    return composite;
  });
}

/** A basis that totals on reading has a weight at every total above its leaves, and each of those receives. */
function checkTotals({ target: { name } }: AllocationPlan, reach: Box, support: Composite | undefined): void {
  if (!(support instanceof Reach)) return;
  const fix = `ALLOCATE needs only the leaves if ${name} has a default map with PRECOMPUTE AUTO (AGGMAP SET map AS DEFAULT FOR ${name}) and holds no totals under the source, the walk goes down to the leaves, and there is no TARGETLOG or skipped deadlock.`;
  support.checkDemand(
    support.bases.map((base) => slotsIn(reach, base)),
    { doing: `allocating to every total of ${name}`, fix, planes: 1, copies: WORKING_COPIES },
  );
}

function addTuples(plan: AllocationPlan, reach: Box, ways: Ground['ways'], composite: Composite): void {
  const { target, source, basis, hold, hasLocks, passes } = plan;
  const { bases } = composite;
  const adopted = new Set<Course>();
  const supportOf = ({ support }: Expr): Composite | undefined =>
    support && sameInAnyOrder(support.bases, bases) ? support : undefined;
  const adopt = (box: Box, support?: Composite): void => {
    if (support && target.axes.includes(support)) return;
    const space = Space.of(bases, (base) => slotsIn(box, base), support && [support]);
    // A source and a basis that total on reading have the same tuples, if they share a composite.
    if (support && adopted.size === adopted.add(space.courses[0]).size) return;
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
  if (!ways) checkTotals(plan, reach, basisSupport);
  const boxFor = (pass: AllocationPass): Box => ways?.[passes.indexOf(pass)] ?? reach;
  const boxes = ways ?? [reach];
  for (const box of supportOf(source) ? boxes : [sources]) adopt(box, supportOf(source));
  for (const box of basisSupport ? boxes : []) adopt(box, basisSupport);

  if (hold && boxSize(boxOver(bases, (base) => slotsIn(reach, base))) <= MOST_HOLD_COMBINATIONS) adopt(reach);
  // Locks are carried up through totals that may hold no value.
  for (const pass of hasLocks ? own.toReversed() : []) {
    const { dimension, allBranches } = pass.descent;
    if (pass.hierarchy) new Lineage(composite, boxFor(pass), dimension, allBranches).addAncestors();
  }
  for (const pass of own) {
    const { descent, hierarchy } = pass;
    // An earlier pass that ignores the basis must know whether anything under a value is free.
    const needsAll = hasLocks
      ? passes.slice(0, passes.indexOf(pass) + 1).some((one) => ignoresBasis(one))
      : ignoresBasis(pass, false);
    if (!basisSupport || !hierarchy || needsAll)
      new Lineage(composite, boxFor(pass), descent.dimension, descent.branches).addChildren(true);
  }
  if (!hold || plan.denseHold) return;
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

/** Adds the tuples of all that lies under some tuples, along one pass. */
export function addDescendants(
  composite: Composite,
  tuples: Int32Array,
  { dimension, branches }: Descent,
  box: Box,
): void {
  const below = composite.copyOf(tuples);
  new Lineage(below, box, dimension, branches).addChildren(true);
  composite.checkRoom(below.slotCount);
  composite.addAll(
    below.columns.map((column) => column.subarray(0, below.slotCount)),
    true,
  );
}
