import { unionOf } from '../../cube/dimension.ts';
import { projectionOf } from '../../cube/projection.ts';
import { Space } from '../../cube/space.ts';
import { type Cell, LONGINTEGER, NA } from '../../cube/types.ts';
import { walkFrom } from '../../kernels/lanes.ts';
import { maths } from '../../kernels/maths.ts';
import { operators } from '../../kernels/operators.ts';
import { copyCells, type Operand } from '../../kernels/sweep.ts';
import type { Syntax } from '../../language/syntax.ts';
import type { Arguments } from '../expression/arguments.ts';
import { convert } from '../expression/convert.ts';
import { operandOf } from '../expression/evaluate.ts';
import { apply, dimensionsOf, type Expr } from '../expression/expr.ts';
import type { Fusion } from '../expression/fusion.ts';
import { checked, divide, inCommonUnits } from '../expression/operations.ts';
import { qualifiedSupport } from '../expression/qualified-support.ts';
import { qualify } from '../expression/references.ts';
import { readCounted, readTrack } from '../expression/track.ts';
import type { DmlFunction, Family } from '../records.ts';
import type { Session } from '../session.ts';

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
  const member: Expr = { type: dimension.type, dimensions: unionOf([dimension], dimensionsOf(parts)), parts, read };
  if (member.dimensions.length === 1 && offset.dimensions.length === 0 && track.steering.length === 0) {
    member.atSlots = (slots) => track.runs().allShifted(slots, direction * (offset.read() as number));
  }
  const there = qualify(expr, [[dimension, member]]);
  const dimensions = unionOf(expr.dimensions, there.dimensions);
  const anywhere = projectionOf(expr.support, (base) => base !== dimension);
  return {
    ...there,
    support: (anywhere && qualifiedSupport(expr, [[dimension, member]], dimensions, anywhere.steady)) ?? anywhere,
    dimensions,
    target: undefined,
    pour(loop, open) {
      // A copy of this expression that reads in another way has other cells.
      return this.read === there.read && copyShifted(args.session, expr, member, loop, open);
    },
  };
}

const BLANK = Float64Array.of(NA);

/** Stores a variable's cells as one copy and an edge of NA, where the shift leaves no gaps. */
function copyShifted(session: Session, expr: Expr, member: Expr, loop: Fusion, open: () => Operand): boolean {
  const { courses, sizes } = loop.space;
  const [dimension] = member.dimensions;
  const axis = courses.findIndex(({ dimensions }) => dimensions.length === 1 && dimensions[0] === dimension);
  const isStored = expr.variable && !expr.support && expr.type.kind !== 'text' && expr.parts.length === 0;
  if (!isStored || axis < 0 || !member.atSlots || loop.readsWritten(expr)) return false;
  const slots = loop.coordinateFrom(member)?.slots;
  if (!slots) return false;
  const [from, to] = [slots.findIndex((slot) => slot >= 0), slots.findLastIndex((slot) => slot >= 0) + 1];
  const inside = slots.subarray(from, to);
  if (from < 0 || inside.includes(-1)) return false;
  const source = operandOf(session, expr, new Space(courses.with(axis, { dimensions: [dimension], slots: [inside] })));
  const target = open();
  const copy = (cells: Operand, first: number, past: number): void =>
    copyCells(session.machine.pool, sizes.with(axis, past - first), cells, {
      ...target,
      ...walkFrom(target, axis, first, past),
    });
  const blank = { cells: BLANK, base: 0, lanes: sizes.map(() => 0) };
  copy(blank, 0, from);
  copy(source, from, to);
  copy(blank, to, slots.length);
  return true;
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
