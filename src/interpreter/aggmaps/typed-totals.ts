// The few totals at which a variable that computes its totals on reading has a value of its own, as when a target has
// been typed at the top. A request that has none of them under it can still be answered from the leaves.
import { type Box, boxOver, slotsIn, withSlots } from '../../cube/box.ts';
import { ranksOf } from '../../cube/dimension.ts';
import { filledRows, slotsAt } from '../../cube/filled-cells.ts';
import { sameItems } from '../../cube/lists.ts';
import { allValues } from '../../cube/space.ts';
import type { Variable } from '../../cube/variable.ts';
import type { Grains } from '../../planning/totals/grains.ts';
import { tabulate } from '../expression/evaluate.ts';
import { variableExpr } from '../expression/references.ts';
import type { Session } from '../session.ts';
import { spaceIn } from './operands.ts';

/** With room for more totals than this along a dimension, they are not looked through. */
const MOST_TOTALS = 1 << 16;

/** For each of a variable's dimensions, its slot in each of some cells. */
export type Places = readonly Int32Array[];

/** The cells of a box that hold a value. Undefined if more than `most` may. */
export function placesIn(session: Session, variable: Variable, box: Box, most = Infinity): Places | undefined {
  const space = spaceIn(variable, box, true);
  if (space.size > most) return undefined;
  const rows = filledRows(space.size, [tabulate(session, variableExpr(variable), space)]);
  return variable.dimensions.map((dimension) => (rows.length > 0 ? slotsAt(space, dimension, rows) : rows));
}

const known = new WeakMap<Variable, { key: readonly unknown[]; totals: readonly (Places | undefined)[] }>();

/** By the dimension in which they are totals. */
function storedTotals(
  session: Session,
  variable: Variable,
  grains: readonly Grains[],
): readonly (Places | undefined)[] {
  const [key, last] = [[variable.version, ...grains], known.get(variable)];
  if (last && sameItems(last.key, key)) return last.totals;
  const all = boxOver(variable.dimensions, allValues);
  const totals: (Places | undefined)[] = [];
  for (const { dimension, totals: slots } of grains) {
    const box = withSlots(all, dimension, slots);
    totals.push(totals.includes(undefined) ? undefined : placesIn(session, variable, box, MOST_TOTALS));
  }
  known.set(variable, { key, totals });
  return totals;
}

/**
 * Where the stored totals lie that a request has to reckon with: nowhere, at its own cells with none of the others
 * above them, or under some of its cells. If they are many, it is taken to be the last.
 */
export function typedTotalsIn(
  session: Session,
  variable: Variable,
  grains: readonly Grains[],
  box: Box,
): 'nowhere' | 'on top' | 'under' {
  const totals = storedTotals(session, variable, grains);
  if (totals.includes(undefined)) return 'under';
  const filled = (totals as Places[]).filter(([slots]) => slots.length > 0);
  if (filled.length === 0) return 'nowhere';
  const tests = grains.map((own) => {
    const { dimension, hierarchies } = own;
    const cone = ranksOf(dimension, own.cone(slotsIn(box, dimension)));
    const isUnder = (slot: number): boolean => hierarchies.some(({ parents }) => cone[parents[slot]] >= 0);
    return { cone, isUnder };
  });
  let found: 'nowhere' | 'on top' = 'nowhere';
  for (const places of filled) {
    for (let cell = 0; cell < places[0].length; cell++) {
      if (!tests.every(({ cone }, at) => cone[places[at][cell]] >= 0)) continue;
      if (tests.some(({ isUnder }, at) => isUnder(places[at][cell]))) return 'under';
      found = 'on top';
    }
  }
  return found;
}
