import type { Dimension } from '../../cube/dimension.ts';
import { type DataType, LONGINTEGER, NA } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { type Running, windowSpan } from '../../kernels/running.ts';
import { type Recipe, singleRoutine } from '../../kernels/series.ts';
import type { Arguments } from '../expression/arguments.ts';
import { convert, toDecimal } from '../expression/convert.ts';
import { derived, type Expr } from '../expression/expr.ts';
import { acceptUnlessDimension } from '../expression/groupings.ts';
import { widest } from '../expression/operations.ts';
import { dimensionExpr, type Qualifier, qualify, variableExpr } from '../expression/references.ts';
import { relatedValue } from '../expression/related.ts';
import { alongSeries, type SeriesMethod } from '../expression/series.ts';
import { readCounted, readTimeDimension, readTrack, trackOf } from '../expression/track.ts';
import { NASKIP } from '../options/arithmetic.ts';
import type { DmlFunction, Family } from '../records.ts';
import type { Session } from '../session.ts';

function methodOf(recipe: Recipe): SeriesMethod {
  const routine = singleRoutine(recipe);
  return { recipe, run: (results, series) => routine(series[0], results) };
}

/** Reads the dimension or relation with each new value of which a running total starts again. */
function readReset({ binder, cursor, session }: Arguments, along: Dimension): Expr {
  const name = cursor.name('a dimension');
  const named = binder.object<Dimension | Variable>(name, 'dimension', 'relation');
  const group = named.kind === 'dimension' ? relatedValue(session, along, named) : variableExpr(named);
  if (group?.dimensions.includes(along)) return group;
  throw new DmlError(`${named.name} is not related to ${along.name}`, { place: name });
}

/** `expr`, but NA outside the status of the dimensions. */
function withinStatus(session: Session, expr: Expr, dimensions: readonly Dimension[]): Expr {
  const qualifiers = dimensions.map((dimension): Qualifier => {
    const { runs } = trackOf(session, dimension, true);
    const read = (): number => (runs().rankOf(dimension.current) < 0 ? NA : dimension.current);
    return [dimension, derived(dimension.type, [dimensionExpr(dimension)], read)];
  });
  return { ...qualify(expr, qualifiers), dimensions: expr.dimensions, support: expr.support };
}

const CUMSUM: DmlFunction = {
  name: 'CUMSUM',
  signature: 'CUMSUM(expression [STATUS] dimension [reset-dimension | relation] [INSTAT])',
  help:
    'The running total along a dimension, from its first value whatever the status. It starts again with each value of ' +
    'the reset dimension. INSTAT adds only the values in status. With STATUS it is NA outside the status of the other dimensions.',
  example: 'REPORT CUMSUM(sales, month, year)',
  bind(args) {
    const { session, cursor } = args;
    const operand = args.number();
    const confined = acceptUnlessDimension(args, 'STATUS');
    const along = readTimeDimension(args, operand.dimensions, 'INSTAT');
    const group = args.more && !cursor.at('INSTAT') ? readReset(args, along) : undefined;
    const track = trackOf(session, along, cursor.accept('INSTAT') !== undefined, group);
    const type = widest([operand.type]);
    const recipe = {
      kind: 'running',
      fold: 'total',
      skipsNA: session.option(NASKIP) === 1,
      exact: Boolean(type.limit),
    } as const;
    const sums = alongSeries(session, {
      type,
      operands: [operand],
      track,
      keepsNA: true,
      method: () => methodOf(recipe),
    });
    return confined
      ? withinStatus(
          session,
          sums,
          operand.dimensions.filter((dimension) => dimension !== along),
        )
      : sums;
  },
};

function moving(name: string, abbreviation: string, fold: Running['fold'], what: string): DmlFunction {
  function bind(args: Arguments): Expr {
    const { session } = args;
    const written = readCounted(args, 'the start', 'the stop', 'the step');
    const [operand, ...counts] = written.map((syntax) => args.binder.number(syntax));
    const settings = counts.map((expr) => convert(session, expr, LONGINTEGER));
    const type: DataType = fold === 'total' ? widest([operand.type]) : operand.type;
    const [skipsNA, exact] = [session.option(NASKIP) === 1, Boolean(type.limit)];
    const method = (start: number, stop: number, step: number): SeriesMethod => {
      if (step < 1) throw new DmlError(`the step of ${name} must be 1 or more, not ${step}`, { place: args.place });
      if (start > stop)
        throw new DmlError(`the window of ${name} starts at ${start}, after its stop at ${stop}`, {
          place: args.place,
        });
      const window = { start, stop, step };
      return {
        ...methodOf({ kind: 'running', fold, window, skipsNA, exact }),
        span: (position) => windowSpan(window, position),
      };
    };
    const track = readTrack(args, operand);
    const folded = alongSeries(session, { type, operands: [operand], track, keepsNA: true, settings, method });
    return fold === 'average' ? toDecimal(folded) : folded;
  }
  return {
    name,
    abbreviations: [abbreviation],
    signature: `${name}(expression, start, stop, step, [dimension] [STATUS | LEVELREL relation | limit-clause])`,
    help:
      `${what} of a window that runs from start to stop, counted from the current value, and takes every step-th. ` +
      'A position past either end counts as NA. The values are counted through as in LAG.',
    example: `REPORT ${name}(sales, -2, 0, 1, month)`,
    bind,
  };
}

export const runningFunctions: Family = {
  title: 'Time series',
  functions: [
    CUMSUM,
    moving('MOVINGTOTAL', 'MVTOT', 'total', 'The sum'),
    moving('MOVINGAVERAGE', 'MVAVG', 'average', 'The mean'),
    moving('MOVINGMIN', 'MVMIN', 'least', 'The least value'),
    moving('MOVINGMAX', 'MVMAX', 'greatest', 'The greatest value'),
  ],
};
