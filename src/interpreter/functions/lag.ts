import { unionOf } from '../../cube/dimension.ts';
import { projectionOf } from '../../cube/projection.ts';
import { type Cell, LONGINTEGER, NA } from '../../cube/types.ts';
import { maths } from '../../kernels/maths.ts';
import { operators } from '../../kernels/operators.ts';
import type { Syntax } from '../../language/syntax.ts';
import type { Arguments } from '../expression/arguments.ts';
import { convert } from '../expression/convert.ts';
import { apply, dimensionsOf, type Expr } from '../expression/expr.ts';
import { checked, divide, inCommonUnits } from '../expression/operations.ts';
import { qualify } from '../expression/references.ts';
import { readCounted, readTrack } from '../expression/track.ts';
import type { DmlFunction, Family } from '../records.ts';

const COUNT = 'the number of values';

/** Reads `[dimension] [track]`, and gives the expression `count` values ahead (1) or back (-1). */
function shifted(args: Arguments, expr: Expr, count: Syntax, direction: 1 | -1): Expr {
  const offset = convert(args.session, args.binder.number(count), LONGINTEGER);
  const track = readTrack(args, expr);
  const { dimension } = track;
  const parts = [offset, ...track.parts];
  const read = (): Cell => {
    const slot = track.runs().shifted(dimension.current, direction * (offset.read() as number));
    return slot < 0 ? NA : slot;
  };
  const member = { type: dimension.type, dimensions: unionOf([dimension], dimensionsOf(parts)), parts, read };
  const there = qualify(expr, [[dimension, member]]);
  const support = projectionOf(expr.support, (base) => base !== dimension);
  return { ...there, support, dimensions: unionOf(expr.dimensions, there.dimensions), target: undefined };
}

function moved(args: Arguments, direction: 1 | -1): Expr {
  const [syntax, count] = readCounted(args, COUNT);
  return shifted(args, args.binder.bind(syntax), count, direction);
}

/** The change since an earlier value, and that value. NASKIP2 has no say: a change from NA is NA. */
function change(args: Arguments): [difference: Expr, before: Expr] {
  const [syntax, count] = readCounted(args, COUNT);
  const now = args.binder.number(syntax);
  const [after, before] = inCommonUnits([now, shifted(args, now, count, -1)]);
  return [checked(apply(operators.subtract, after.type, after, before)), before];
}

function lagging(name: string, what: string, bind: DmlFunction['bind']): DmlFunction {
  return {
    name,
    signature: `${name}(expression, n, [dimension] [STATUS | NOSTATUS | LEVELREL relation | limit-clause])`,
    help:
      `${what} It is NA past either end. The count goes through all values of the dimension, or else through those ` +
      'in status, those on the same level, or those that the limit clause picks.',
    example: `REPORT sales ${name}(sales, 12, month)`,
    bind,
  };
}

export const lagFunctions: Family = {
  title: 'Time series',
  functions: [
    lagging('LAG', 'The expression n values earlier.', (args) => moved(args, -1)),
    lagging('LEAD', 'The expression n values later.', (args) => moved(args, 1)),
    lagging('LAGDIF', 'The change since n values earlier.', (args) => change(args)[0]),
    lagging('LAGPCT', 'The change since n values earlier, as a fraction of the earlier value.', (args) =>
      divide(args.session, ...change(args)),
    ),
    lagging('LAGABSPCT', 'As LAGPCT, but a rise is positive even from a negative value.', (args) => {
      const [difference, before] = change(args);
      return divide(args.session, difference, apply(maths.abs, before.type, before));
    }),
  ],
};
