import { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Arguments } from '../expression/arguments.ts';
import { type Grouping, reduce } from '../expression/evaluate.ts';
import type { Expr } from '../expression/expr.ts';
import { widest } from '../expression/operations.ts';
import { dimensionExpr, variableExpr } from '../expression/references.ts';
import { relatedValueAmong } from '../expression/related.ts';
import { summary } from '../expression/summary.ts';
import { NASKIP } from '../options/arithmetic.ts';
import type { DmlFunction, Family } from '../records.ts';

/** The dimensions that an aggregating function keeps: the expression's own, related ones, or those of relations. */
export function groupingsOf({ binder, cursor, session }: Arguments, expr: Expr): Grouping[] {
  const groupings: Grouping[] = [];
  while (!cursor.done) {
    const name = cursor.name('a dimension');
    const named = binder.object(name, 'dimension', 'relation');
    const dimension = (named instanceof Variable && named.type.dimension) || binder.dimension(name);
    if (groupings.some((grouping) => grouping.dimension === dimension)) {
      throw new DmlError(`${dimension.name} is listed twice`, { place: name });
    }
    const related = expr.dimensions.includes(dimension)
      ? undefined
      : relatedValueAmong(session, expr.dimensions, dimension);
    groupings.push({
      dimension,
      member: named instanceof Variable ? variableExpr(named) : (related ?? dimensionExpr(dimension)),
    });
  }
  return groupings;
}

const TOTAL: DmlFunction = {
  name: 'TOTAL',
  signature: 'TOTAL(expression [dimension ...])',
  help: 'The sum of the cells in status. The dimensions listed are those that the result keeps.',
  example: 'REPORT TOTAL(sales store)',
  bind(args) {
    const { session } = args;
    const expr = args.number();
    const groupings = groupingsOf(args, expr);
    const type = widest([expr.type]);
    const sink = `${type.limit ? 'exactSum' : 'sum'}${session.option(NASKIP) ? 'OfPresent' : ''}` as const;
    return summary(session, {
      type,
      dimensions: groupings.map(({ dimension }) => dimension),
      parts: [expr, ...groupings.map(({ member }) => member)],
      compute: (space) => reduce(session, expr, groupings, space, sink),
    });
  },
};

export const totalFunctions: Family = { title: 'Aggregating functions', functions: [TOTAL] };
