import { type Box, boxOver, hasAllValues, slotsIn, withSlots } from '../../cube/box.ts';
import { ranksOf } from '../../cube/dimension.ts';
import { allValues, type Coverage, inStatus } from '../../cube/space.ts';
import { NA } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import type { Name } from '../../language/syntax.ts';
import { isTotal } from '../../planning/ancestry.ts';
import { type AggregationPlan, planAggregation } from '../aggmaps/aggregation-plan.ts';
import { parseAggregation } from '../aggmaps/aggregation-specification.ts';
import { mapFor, withPins } from '../aggmaps/specification.ts';
import { assignment } from '../assignment.ts';
import { constant } from '../expression/expr.ts';
import { variableExpr } from '../expression/references.ts';
import type { Command, Family } from '../records.ts';
import type { Session } from '../session.ts';

const PARTS = ['AGGREGATES', 'LEAVES', 'PRECOMPUTES', 'NONPRECOMPUTES'] as const;
type Part = (typeof PARTS)[number];

function erase(session: Session, variable: Variable, box: Box): void {
  if (!variable.cells) return;
  if (hasAllValues(box)) variable.replace(undefined);
  else assignment(session, variableExpr(variable), constant(variable.type, NA))((dimension) => slotsIn(box, dimension));
}

/** The boxes that make up a part. A cell is a total if it is one along any dimension, and likewise left to be computed. */
function boxesOf(part: Part, { passes, status }: AggregationPlan): Box[] {
  let whole = status;
  const marked = passes.map(({ dimension, hierarchies, precomputed }) => {
    const ranks = precomputed && ranksOf(dimension, precomputed);
    const total = (slot: number): boolean => isTotal(hierarchies, slot);
    const deferred = (slot: number): boolean => ranks !== undefined && ranks[slot] < 0 && total(slot);
    const excluded = part === 'LEAVES' ? total : part === 'PRECOMPUTES' ? deferred : undefined;
    if (excluded)
      whole = withSlots(
        whole,
        dimension,
        slotsIn(whole, dimension).filter((slot) => !excluded(slot)),
      );
    return { dimension, isMeant: part === 'NONPRECOMPUTES' ? deferred : total };
  });
  if (part === 'LEAVES') return [whole];
  return marked.map(({ dimension, isMeant }) => withSlots(whole, dimension, slotsIn(whole, dimension).filter(isMeant)));
}

function eraseParts(
  session: Session,
  variable: Variable,
  parts: readonly Part[],
  using: Name | undefined,
  cover: Coverage,
): void {
  const map = parseAggregation(mapFor(session.binder, using, variable, 'AGGMAP').body);
  withPins(session, map, () => {
    // LOAD_STATUS says where totals come from, and not which cells are meant here.
    const steps = map.steps.map((step) => ({ ...step, loadStatus: undefined }));
    for (const plan of planAggregation(session, variable, { ...map, steps }, cover)) {
      for (const box of parts.flatMap((part) => boxesOf(part, plan))) erase(session, variable, box);
    }
  });
}

const CLEAR: Command = {
  name: 'CLEAR',
  signature:
    'CLEAR [STATUS | ALL] [VALUES | AGGREGATES | LEAVES | PRECOMPUTES | NONPRECOMPUTES ... [USING aggmap]] FROM variable ...',
  help: "Sets the cells in status, or all cells, to NA. It can keep to the totals of an aggmap's relations, to their leaves, or to the totals that PRECOMPUTE takes in or leaves out. CLEAR ALL CACHE changes nothing, since a computed total is never stale.",
  example: 'CLEAR ALL FROM sales',
  lacks: 'partitions',
  parse(cursor) {
    const all = cursor.accept('STATUS', 'ALL') === 'ALL';
    const cache = all && cursor.accept('CACHE');
    const values = cursor.accept('VALUES');
    const parts = values ? [] : [...cursor.acceptEach(...PARTS)];
    const using = parts.length > 0 && cursor.accept('USING') ? cursor.name('an aggmap') : undefined;
    cursor.expect('FROM');
    const names = cursor.names('a variable');
    const cover = all ? allValues : inStatus;
    return (session) => {
      for (const name of names) {
        const variable = session.binder.object<Variable>(name, 'variable', 'relation');
        if (parts.length > 0) eraseParts(session, variable, parts, using, cover);
        else if (values || !cache) erase(session, variable, boxOver(variable.dimensions, cover));
      }
    };
  },
};

export const clearCommands: Family = { title: 'Objects', commands: [CLEAR] };
