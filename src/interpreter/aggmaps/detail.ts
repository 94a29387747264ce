// DROP DIMENSION and BREAKOUT DIMENSION: how the cells that FROM names become the leaves of a variable of another shape.
import type { Dimension } from '../../cube/dimension.ts';
import { inDimensionOrder } from '../../cube/slot-lists.ts';
import type { Space } from '../../cube/space.ts';
import { DECIMAL } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { operators } from '../../kernels/operators.ts';
import type { SinkName } from '../../kernels/sweep.ts';
import type { Name } from '../../language/syntax.ts';
import { AGGREGATION_OPERATORS } from '../../planning/aggregation-operators.ts';
import { foldGroups } from '../expression/absent-cells.ts';
import { toDecimal } from '../expression/convert.ts';
import { Grouped, type Grouping, reduceLists } from '../expression/evaluate.ts';
import { apply, constant, type Expr } from '../expression/expr.ts';
import { ownGrouping } from '../expression/groupings.ts';
import { checked, widest } from '../expression/operations.ts';
import { variableExpr } from '../expression/references.ts';
import { perGroup } from '../functions/total.ts';
import { DIVIDEBYZERO, NASKIP } from '../options/arithmetic.ts';
import type { Session } from '../session.ts';
import { withStatus } from '../status/with-status.ts';
import { AGGREGATION_WORDS, aggregationWord, type DetailStatement } from './aggregation-specification.ts';
import { bindWeights, operatorWord, valuesOf } from './operands.ts';

/** The hierarchical operators count children that hold nothing, and detail has no such list. */
const DETAIL_WORDS = AGGREGATION_WORDS.filter((word) => word !== 'NOAGG' && !AGGREGATION_OPERATORS[word].hierarchical);

function groupingsOf(
  { binder }: Session,
  variable: Variable,
  detail: Expr,
  dimension: Dimension,
  relations: readonly Name[],
): Grouping[] {
  const groupings = detail.dimensions.filter((own) => own !== dimension).map(ownGrouping);
  for (const name of relations) {
    const relation = binder.object<Variable>(name, 'relation');
    const to = relation.type.dimension as Dimension;
    const isNew = variable.dimensions.includes(to) && !groupings.some((grouping) => grouping.dimension === to);
    if (
      !isNew ||
      !relation.dimensions.includes(dimension) ||
      !relation.dimensions.every((own) => detail.dimensions.includes(own))
    ) {
      throw new DmlError(
        `${relation.name} does not lead from ${dimension.name} to a further dimension of ${variable.name}`,
        { place: name },
      );
    }
    groupings.push({ dimension: to, member: variableExpr(relation) });
  }
  return groupings;
}

/** The detail, less one of its dimensions. */
export function gathered(session: Session, variable: Variable, detail: Expr, statement: DetailStatement): Expr {
  const { binder } = session;
  const { relations = [], values, operator: place = statement.dimension, args = {} } = statement;
  const dimension = binder.dimension(statement.dimension);
  if (!detail.dimensions.includes(dimension) || variable.dimensions.includes(dimension)) {
    throw new DmlError(`${dimension.name} must be a dimension of what FROM names, and not of ${variable.name}`, {
      place: statement.dimension,
    });
  }
  const text = statement.operator ? String(binder.text(statement.operator).read()) : 'SUM';
  const word = operatorWord(aggregationWord(text) ?? text, DETAIL_WORDS, 'an operator for DROP or BREAKOUT', place);
  const { fold, children, naWeight, addsWeight, ofLeaves, booleansOnly } = AGGREGATION_OPERATORS[word];
  if (detail.type.kind !== (booleansOnly ? 'boolean' : 'number'))
    throw new DmlError(`${word} needs ${booleansOnly ? 'BOOLEAN' : 'numeric'} detail`, { place });
  if ((naWeight === undefined) !== (args.weights === undefined))
    throw new DmlError(args.weights ? `${word} takes no weights` : `${word} needs ARGS WEIGHTBY`, { place });

  const skipsNA = args.skipsNA ?? session.option(NASKIP) === 1;
  const groupings = groupingsOf(session, variable, detail, dimension, relations);
  const folded = (expr: Expr, by: 'sum' | 'least' | 'greatest' | 'last'): Expr => {
    const type = by === 'sum' ? widest([expr.type]) : expr.type;
    const sink = `${by === 'sum' && type.limit ? 'exactSum' : by}${skipsNA ? 'OfPresent' : ''}` as SinkName;
    const end = (list: Float64Array): number => list[children === 'reversed' ? 0 : list.length - 1];
    const compute = (result: Space): Float64Array =>
      by === 'last'
        ? reduceLists(session, [expr], new Grouped(session, expr, groupings, result, skipsNA), skipsNA, end)
        : foldGroups(session, expr, groupings, result, [sink])[0];
    return perGroup(session, { expr, groupings }, type, (result) => {
      const slots =
        values === 'ALL' ? dimension.members.order : values ? valuesOf(session, values, dimension) : dimension.status;
      return withStatus(session, new Map([[dimension, inDimensionOrder(dimension, slots)]]), () => compute(result));
    });
  };

  const weights = args.weights
    ? bindWeights(session, variable, { ...args, weights: args.weights }, naWeight ?? 1)
    : constant(DECIMAL, 1);
  if (weights.dimensions.some((own) => !detail.dimensions.includes(own)))
    throw new DmlError('the weights have a dimension that the detail lacks', { place: args.weights });
  const weighted = args.weights
    ? checked(apply(addsWeight ? operators.add : operators.multiply, DECIMAL, toDecimal(detail), weights))
    : detail;
  if (!ofLeaves && fold !== 'mean' && fold !== 'fullMean') return folded(weighted, fold);
  const present = apply(operators.multiply, DECIMAL, toDecimal(weighted), constant(DECIMAL, 0));
  const divide = (args.zeroDivisorIsNA ?? session.option(DIVIDEBYZERO) === 1) ? operators.divideOrNA : operators.divide;
  return apply(
    divide,
    DECIMAL,
    toDecimal(folded(weighted, 'sum')),
    folded(apply(operators.add, DECIMAL, present, weights), 'sum'),
  );
}
