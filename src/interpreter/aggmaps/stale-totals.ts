// Keeps a variable's record of its totals, and erases those that would otherwise be taken for data.
import { ranksOf } from '../../cube/dimension.ts';
import { sameItems } from '../../cube/lists.ts';
import { kept, sortedUnion, without } from '../../cube/slot-lists.ts';
import { recordTotals, Totals, totalsAlong } from '../../cube/totals.ts';
import type { Variable } from '../../cube/variable.ts';
import { isTotal } from '../../planning/ancestry.ts';
import type { Session } from '../session.ts';
import type { PlannedPass } from './aggregation-plan.ts';

/** The test for the totals that PRECOMPUTE leaves out, if it leaves out any. */
export function leftOut({ dimension, precomputed, hierarchies }: PlannedPass): ((slot: number) => boolean) | undefined {
  const ranks = precomputed && ranksOf(dimension, precomputed);
  return ranks && ((slot) => ranks[slot] < 0 && isTotal(hierarchies, slot));
}

/** The hierarchies from which a record was made, so that a run over the same ones need not make it again. */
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
export function retireTotals(variable: Variable, pass: PlannedPass): number {
  const { dimension, relation, hierarchies, precomputed } = pass;
  const earlier = totalsAlong(variable, relation);
  const known = earlier && recorded.get(earlier);
  if (!precomputed && known && sameItems(known, hierarchies)) return 0;
  if (pass.variants.every(({ method }) => !method)) return 0;
  const isLeftOut = leftOut(pass) ?? (() => false);
  const stale = sortedUnion(earlier ? [earlier.orphaned, earlier.slots.filter(isLeftOut)] : []);
  const stored =
    precomputed?.length === 0
      ? precomputed
      : kept(sortedUnion(hierarchies.map(({ totals }) => totals)), (slot) => !isLeftOut(slot));
  const slots = sortedUnion([stored, earlier ? without(dimension, earlier.slots, stale) : stored]);
  const totals = recordTotals(variable, relation, slots);
  if (!precomputed) recorded.set(totals, hierarchies);
  const count = earlier?.erase(earlier.orphaned) ?? 0;
  earlier?.erase(earlier.slots.filter(isLeftOut));
  return count;
}

export function noteErased(session: Session, command: string, variable: Variable, erased: number): void {
  if (erased === 0) return;
  const subject = erased === 1 ? '1 total' : `${erased.toLocaleString('en-US')} totals`;
  session.notice(`${command} erased ${subject} of ${variable.name}, for want of values below`);
}
