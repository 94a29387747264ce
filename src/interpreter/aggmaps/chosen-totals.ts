// Under PRECOMPUTE AUTO and n% the engine chooses what to store, and that must change no result. So where a full
// precompute would overwrite a stored total, AGGREGATE clears it, and from then on it is computed when it is read.
import { type Box, boxOver, boxSize, slotsIn, withSlots } from '../../cube/box.ts';
import { Composite } from '../../cube/composite.ts';
import { filledRows } from '../../cube/filled-cells.ts';
import { distinct, kept } from '../../cube/slot-lists.ts';
import { Space } from '../../cube/space.ts';
import { NA } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { isTotal } from '../../planning/ancestry.ts';
import { narrowed } from '../../planning/grid.ts';
import { holdsAt } from '../../planning/totals/set-values.ts';
import { assignment } from '../assignment.ts';
import { tabulate } from '../expression/evaluate.ts';
import { constant, type Expr } from '../expression/expr.ts';
import { variableExpr } from '../expression/references.ts';
import type { Session } from '../session.ts';
import type { AggregationPlan } from './aggregation-plan.ts';
import { grainsIn, OrderFree } from './order-free.ts';
import { type Places, placesIn } from './typed-totals.ts';

/** Cleared totals of a sparse variable that span more combinations than this are not read again just to be counted. */
const MOST_READ = 1 << 20;

/** Clears such totals within the cells that a full precompute would go over, and says where they were. */
export function clearChosen(session: Session, variable: Variable, plan: AggregationPlan, within: () => Box): Places[] {
  const chosen = plan.passes.filter(({ share }) => share !== undefined);
  if (chosen.length === 0 || (plan.signature && OrderFree.of(variable, plan)?.holdsTotals === false)) return [];
  const cleared: Places[] = [];
  let whole: Box | undefined;
  for (const { dimension, hierarchies, variants } of chosen) {
    if (!holdsAt(variable, dimension, grainsIn([plan], dimension).totals)) continue;
    whole ??= within();
    const totals = kept(slotsIn(whole, dimension), (slot) => isTotal(hierarchies, slot));
    for (const { only } of variants.filter(({ method }) => method)) {
      const box = narrowed(withSlots(whole, dimension, totals), only);
      const places = placesIn(session, variable, box) as Places;
      if (places[0].length === 0) continue;
      assignment(session, variableExpr(variable), constant(variable.type, NA))((own) => slotsIn(box, own));
      cleared.push(places);
    }
  }
  return cleared;
}

/** How many of the cleared totals are NA now. `totalled` is the variable with its totals. */
export function countEmptied(session: Session, variable: Variable, totalled: Expr, cleared: readonly Places[]): number {
  const { dimensions } = variable;
  let count = 0;
  for (const places of cleared) {
    const box = boxOver(dimensions, (own) => distinct(own, [places[dimensions.indexOf(own)]]));
    if (variable.isSparse && boxSize(box) > MOST_READ) continue;
    const lists = dimensions.map((own) => slotsIn(box, own));
    const space = new Space([Composite.of(dimensions, [...places], lists).course(lists)]);
    count += space.size - filledRows(space.size, [tabulate(session, totalled, space)]).length;
  }
  return count;
}
