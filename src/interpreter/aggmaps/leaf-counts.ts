import { type Box, boxOver, slotsIn } from '../../cube/box.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { sameInAnyOrder } from '../../cube/lists.ts';
import { allValues } from '../../cube/space.ts';
import { INTEGER } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Operator } from '../../kernels/operators.ts';
import type { AggregationPass } from '../../planning/aggregation.ts';
import { aggregateOnce } from '../../planning/incremental.ts';
import { scratchAxes, scratchVariable } from '../../planning/scratch.ts';
import { assignment, storeInto } from '../assignment.ts';
import { convert } from '../expression/convert.ts';
import { apply } from '../expression/expr.ts';
import { variableExpr } from '../expression/references.ts';
import type { Session } from '../session.ts';
import type { PlannedPass } from './aggregation-plan.ts';
import { forThisEpoch, spaceIn } from './operands.ts';

const PRESENCE: Operator = { text: (value) => `${value} * 0 + 1`, na: 'any' };

/** How many leaves with a value are behind each cell. It is good until the epoch ends. */
export function leafCounts(
  session: Session,
  variable: Variable,
  passes: readonly Pick<AggregationPass, 'dimension' | 'hierarchies'>[],
): Variable {
  const counts = forThisEpoch(session, scratchVariable(variable, INTEGER, scratchAxes(variable)));
  const all = boxOver(variable.dimensions, allValues);
  storeInto(session, counts, apply(PRESENCE, INTEGER, variableExpr(variable)), spaceIn(counts, all));
  const variants = [{ only: new Map<Dimension, Set<number>>(), method: { fold: 'sum', skipsNA: true } as const }];
  aggregateOnce(
    counts,
    passes.map(({ dimension, hierarchies }) => ({ dimension, hierarchies, variants })),
    all,
  );
  return counts;
}

/** COUNTVAR */
export function storeCounts(
  session: Session,
  variable: Variable,
  counter: Variable,
  passes: readonly PlannedPass[],
  box: Box,
): void {
  if (
    counter.type.kind !== 'number' ||
    counter === variable ||
    !sameInAnyOrder(counter.dimensions, variable.dimensions)
  ) {
    throw new DmlError(
      `${counter.name} cannot count for ${variable.name}: it must be another numeric variable with the same dimensions`,
    );
  }
  const counts = leafCounts(session, variable, passes);
  assignment(
    session,
    variableExpr(counter),
    convert(session, variableExpr(counts), counter.type),
  )((dimension) => slotsIn(box, dimension));
}
