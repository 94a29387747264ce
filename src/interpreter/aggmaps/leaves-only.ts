// An allocation into a variable that computes all its totals when they are read. It stores only the leaves, so each
// pass can keep to the leaves of the passes before it. In a sparse cube that is a hundredth of the cells.
import { type Box, slotsIn, withSlots } from '../../cube/box.ts';
import { ranksOf } from '../../cube/dimension.ts';
import { without } from '../../cube/slot-lists.ts';
import { isTotal } from '../../planning/ancestry.ts';
import type { Session } from '../session.ts';
import type { AllocationPass, AllocationPlan } from './allocation-plan.ts';
import { plansFor } from './on-demand.ts';
import { storesNothing } from './precompute.ts';
import { bindRequest } from './request.ts';
import { type Places, placesIn } from './typed-totals.ts';

/** The box, less the values that a pass goes down from. */
export function pastTotals(box: Box, { hierarchy, descent: { dimension, allBranches } }: AllocationPass): Box {
  return hierarchy ? withSlots(box, dimension, without(dimension, slotsIn(box, dimension), allBranches.parents)) : box;
}

function wayThrough(passes: readonly AllocationPass[], index: number, reach: Box): Box {
  return passes.reduce((box, pass, at) => {
    const { dimension, open } = pass.descent;
    return at < index ? pastTotals(box, pass) : at > index && pass.hierarchy ? withSlots(box, dimension, open) : box;
  }, reach);
}

/** Whether the target's default map stores no totals, follows the same hierarchies, and every walk ends at its leaves. */
function totalsOnReading(session: Session, { target, passes }: AllocationPlan, reach: Box): boolean {
  if (!target.properties.has('$AGGMAP')) return false;
  const { map, from } = bindRequest(session, target, {});
  const [plan, other] = plansFor(session, target, map).plans;
  if (from || other || !plan || !storesNothing(plan)) return false;
  const ends = passes.reduce(pastTotals, reach);
  const totalling = plan.passes.filter(({ variants }) => variants.every(({ method }) => method));
  return (
    passes.every(
      ({ hierarchy }) => !hierarchy || totalling.some(({ hierarchies }) => hierarchies.includes(hierarchy)),
    ) &&
    plan.passes.every(
      ({ dimension, hierarchies }) => !slotsIn(ends, dimension).some((slot) => isTotal(hierarchies, slot)),
    )
  );
}

/** Whether the target has a value at a total that lies under a source. It would be left stale. */
function holdsInnerTotals(session: Session, { target, passes }: AllocationPlan, reach: Box): boolean {
  const descents = passes.flatMap(({ hierarchy, descent }) => (hierarchy ? descent : []));
  return descents.some(({ dimension, allBranches }) => {
    const totals = placesIn(session, target, withSlots(reach, dimension, allBranches.parents)) as Places;
    return passes.some(({ descent }) => {
      const ranks = ranksOf(descent.dimension, descent.allBranches.children);
      return totals[target.dimensions.indexOf(descent.dimension)].some((slot) => ranks[slot] >= 0);
    });
  });
}

/** The part of the reach that each pass needs on the way to the leaves. Undefined if totals must be stored too. */
export function waysToLeaves(session: Session, plan: AllocationPlan, reach: Box): Box[] | undefined {
  if (plan.targetLog || !totalsOnReading(session, plan, reach) || holdsInnerTotals(session, plan, reach))
    return undefined;
  return plan.passes.map((_, index) => wayThrough(plan.passes, index, reach));
}
