import type { Composite } from '../../cube/composite.ts';
import { projectionOf } from '../../cube/projection.ts';
import type { Space } from '../../cube/space.ts';
import { BOOLEAN, type DataType, DECIMAL, INTEGER, LONGINTEGER, NA, powerOfTen } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { maths } from '../../kernels/maths.ts';
import { operators } from '../../kernels/operators.ts';
import type { SinkName } from '../../kernels/sweep.ts';
import { median, mode } from '../../planning/statistics.ts';
import { foldGroups, onesOver } from '../expression/absent-cells.ts';
import type { Arguments } from '../expression/arguments.ts';
import { toDecimal, toNumber } from '../expression/convert.ts';
import { Grouped, type Grouping, isOwn, reduceLists } from '../expression/evaluate.ts';
import { apply, constant, contains, type Expr } from '../expression/expr.ts';
import { foldFewer } from '../expression/fewer-cells.ts';
import { type Breakdown, readBreakdown } from '../expression/groupings.ts';
import { checked, widest } from '../expression/operations.ts';
import { qualify } from '../expression/references.ts';
import { summary } from '../expression/summary.ts';
import { NASKIP } from '../options/arithmetic.ts';
import type { DmlFunction, Family } from '../records.ts';
import type { Session } from '../session.ts';

type Fold = 'sum' | 'exactSum' | 'least' | 'greatest';

/** A single base would save little, and cost a pass over the tuples. */
function sparseIn({ support }: Expr, groupings: readonly Grouping[]): Composite | undefined {
  const kept = projectionOf(support, (base) =>
    groupings.some((grouping) => grouping.dimension === base && isOwn(grouping)),
  );
  return kept && kept.bases.length > 1 ? kept : undefined;
}

/** A summary with one cell for each group. */
export function perGroup(
  session: Session,
  { expr, groupings, dimensions, inStatusOnly }: Breakdown,
  type: DataType,
  compute: (result: Space) => Float64Array,
): Expr {
  const result = summary(session, {
    type,
    dimensions: groupings.map(({ dimension }) => dimension),
    parts: [expr, ...groupings.map(({ member }) => member)],
    cover: inStatusOnly ? ({ status }) => status : undefined,
    support: sparseIn(expr, groupings),
    compute,
  });
  return dimensions ? { ...result, dimensions } : result;
}

function folded(session: Session, breakdown: Breakdown, type: DataType, fold: Fold, skipsNA?: boolean): Expr {
  const sink = (skipsNA ?? session.option(NASKIP)) ? (`${fold}OfPresent` as const) : fold;
  const { expr, groupings } = breakdown;
  return perGroup(
    session,
    breakdown,
    type,
    (result) =>
      foldFewer(session, expr, groupings, result, sink) ?? foldGroups(session, expr, groupings, result, [sink])[0],
  );
}

/** `skipsNA` overrides NASKIP. */
export function total(session: Session, breakdown: Breakdown, skipsNA?: boolean): Expr {
  const type = widest([breakdown.expr.type]);
  return folded(session, breakdown, type, type.limit ? 'exactSum' : 'sum', skipsNA);
}

/** An exact sum needs no sorting of tuples. A mean may also come from a sum that is too large to be exact. */
function sumsAndCounts(session: Session, { expr, groupings }: Breakdown, result: Space): Float64Array[] {
  const skipsNA = session.option(NASKIP);
  const by = (sink: SinkName): Float64Array[] => foldGroups(session, expr, groupings, result, [sink, 'countOfPresent']);
  try {
    if (skipsNA && expr.support && expr.type.limit && !contains(expr, (part) => part.volatile))
      return by('exactSumOfPresent');
  } catch (error) {
    if (!(error instanceof DmlError && error.errorName === 'OVERFLOW')) throw error;
  }
  return by(skipsNA ? 'sumOfPresent' : 'sum');
}

/** The sum of each group over its count less `freedom`. */
function average(session: Session, breakdown: Breakdown, freedom = 0): Expr {
  const unit = powerOfTen(breakdown.expr.type.scale ?? 0);
  return perGroup(session, breakdown, DECIMAL, (result) => {
    const [sums, counts] = sumsAndCounts(session, breakdown, result);
    for (let group = 0; group < sums.length; group++) {
      sums[group] = counts[group] > freedom ? sums[group] / ((counts[group] - freedom) * unit) : NA;
    }
    return sums;
  });
}

/** Measured from the mean, since a sum of squares loses the spread of large numbers that lie close together. */
function standardDeviation(session: Session, breakdown: Breakdown): Expr {
  const { expr, groupings } = breakdown;
  const qualifiers = groupings.map(({ dimension, member }) => [dimension, member] as const);
  const deviation = apply(
    operators.subtract,
    DECIMAL,
    toDecimal(expr),
    qualify(average(session, breakdown), qualifiers),
  );
  const square = checked(apply(maths.square, DECIMAL, deviation));
  return apply(maths.root, DECIMAL, average(session, { ...breakdown, expr: square }, 1), constant(BOOLEAN, 0));
}

function ofLists(args: Arguments, skipsNA: boolean, statistic: (values: Float64Array) => number): Expr {
  const { session } = args;
  const breakdown = readBreakdown(args, args.number());
  const { expr, groupings } = breakdown;
  const inUnits = perGroup(session, breakdown, expr.type, (result) => {
    return reduceLists(
      session,
      [expr],
      new Grouped(session, expr, groupings, result, skipsNA, true),
      skipsNA,
      statistic,
    );
  });
  return toDecimal(inUnits);
}

function ofConditions(args: Arguments, type: DataType, fold: Fold): Expr {
  return folded(args.session, readBreakdown(args, args.boolean()), type, fold);
}

function extreme(args: Arguments, fold: Fold): Expr {
  const { place } = args.cursor;
  const operand = args.any();
  const expr = operand.type.kind === 'date' ? operand : toNumber(operand, place);
  return folded(args.session, readBreakdown(args, expr), expr.type, fold);
}

function aggregating(
  name: string,
  operand: string,
  what: string,
  example: string,
  bind: DmlFunction['bind'],
): DmlFunction {
  return {
    name,
    signature: `${name}(${operand} [STATUS] [CACHE] [dimension | relation ...])`,
    help:
      `${what} The dimensions listed are those that the result keeps; they may be related ones. With STATUS the result ` +
      'is NA outside their status. CACHE is a storage hint, and changes nothing.',
    example: `REPORT ${name}(${example})`,
    bind,
  };
}

const TALLY: DmlFunction = {
  name: 'TALLY',
  signature: 'TALLY(dimension [related-dimension | relation ...])',
  help: 'How many values of a dimension are in status, for each value of the related dimensions. NA where there is none.',
  example: 'REPORT TALLY(store region)',
  bind(args) {
    return folded(args.session, readBreakdown(args, onesOver([args.dimension()])), INTEGER, 'sum');
  },
};

export const totalFunctions: Family = {
  title: 'Aggregating functions',
  functions: [
    aggregating('TOTAL', 'expression', 'The sum of the cells in status.', 'sales store', (args) =>
      total(args.session, readBreakdown(args, args.number())),
    ),
    aggregating('AVERAGE', 'expression', 'The mean of the cells in status.', 'sales region', (args) =>
      average(args.session, readBreakdown(args, args.number())),
    ),
    aggregating(
      'STDDEV',
      'expression',
      'The sample standard deviation, which is NA for one value.',
      'sales store',
      (args) => standardDeviation(args.session, readBreakdown(args, args.number())),
    ),
    aggregating(
      'MEDIAN',
      'expression',
      'The middle value in status, or the mean of the middle two.',
      'sales store',
      (args) => ofLists(args, args.session.option(NASKIP) === 1, median),
    ),
    aggregating(
      'MODE',
      'expression',
      'The lowest of the most frequent values, or NA if none repeats.',
      'price store',
      (args) => ofLists(args, true, mode),
    ),
    aggregating('LARGEST', 'expression', 'The greatest number or latest date in status.', 'sales store', (args) =>
      extreme(args, 'greatest'),
    ),
    aggregating('SMALLEST', 'expression', 'The least number or earliest date in status.', 'sales store', (args) =>
      extreme(args, 'least'),
    ),
    aggregating('COUNT', 'condition', 'How many cells in status meet the condition.', 'sales GT 100, store', (args) =>
      ofConditions(args, LONGINTEGER, 'sum'),
    ),
    aggregating('ANY', 'condition', 'Whether some cell in status meets the condition.', 'sales GT 100, store', (args) =>
      ofConditions(args, BOOLEAN, 'greatest'),
    ),
    aggregating(
      'EVERY',
      'condition',
      'Whether all cells in status meet the condition.',
      'sales GT 100, store',
      (args) => ofConditions(args, BOOLEAN, 'least'),
    ),
    aggregating('NONE', 'condition', 'Whether no cell in status meets the condition.', 'sales LT 0, store', (args) =>
      apply(operators.not, BOOLEAN, ofConditions(args, BOOLEAN, 'greatest')),
    ),
    TALLY,
  ],
};
