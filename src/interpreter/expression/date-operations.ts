// The operators on dates and periods.

import { DAY_SECONDS } from '../../cube/calendar.ts';
import { BOOLEAN, DATE, DATETIME, DECIMAL, INTEGER, NA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Place } from '../../errors/place.ts';
import { operators } from '../../kernels/operators.ts';
import type { Session } from '../session.ts';
import { convert, toDecimal } from './convert.ts';
import { asTime, fitDate, isDated, periodNumber } from './dates.ts';
import { apply, compute, type Expr } from './expr.ts';

function isCount({ type }: Expr): boolean {
  return type.kind === 'number' || type.kind === 'na';
}

/** A sum or a difference with a date or a period in it; undefined where it is one of plain numbers. */
export function dateSum(session: Session, adding: boolean, left: Expr, right: Expr, place?: Place): Expr | undefined {
  if (adding && isCount(left) && isDated(right)) return dateSum(session, adding, right, left, place);
  const sign = adding ? 1 : -1;
  const time = asTime(left.type.dimension);
  if (time && isCount(right)) {
    return compute(left.type, [left, toDecimal(right)], (slot: number, steps: number) => {
      return time.members.order[time.members.positionOf(slot) + sign * Math.trunc(steps)] ?? NA;
    });
  }
  const dates = [left, right].filter(({ type }) => type.kind === 'date');
  if (dates.length === 0) return undefined;
  if (isCount(right)) {
    return compute(left.type, [left, toDecimal(right)], (date: number, days: number) =>
      fitDate(date + sign * days, left.type, place),
    );
  }
  if (adding || isCount(left)) {
    throw new DmlError(
      adding ? 'only a number of days can be added to a date' : 'a date cannot be subtracted from a number',
      { place },
    );
  }
  const type = dates.some((date) => date.type !== DATE) ? DATETIME : DATE;
  const sides = [left, right].map((side) => convert(session, side, side.type.kind === 'text' ? type : DATETIME, place));
  if (type === DATE) return apply(operators.subtract, INTEGER, ...sides);
  return compute(DECIMAL, sides, (from: number, to: number) => Math.round((from - to) * DAY_SECONDS) / DAY_SECONDS);
}

/**
 * The sides of a comparison with a period, as numbers in the order of time; undefined where the usual rules serve. A
 * text may name a period that the dimension does not reach.
 */
export function periodSides(session: Session, word: string, sides: readonly Expr[], place?: Place): Expr[] | undefined {
  const time = asTime(sides[0].type.dimension) ?? asTime(sides[1].type.dimension);
  if (!time || sides[0].type.dimension?.members === sides[1].type.dimension?.members) return undefined;
  if (sides.every(isDated)) return sides.map((side) => convert(session, side, DATETIME, place));
  if (word === 'EQ' || word === 'NE' || !sides.some(({ type }) => type.kind === 'text')) return undefined;
  return sides.map((side) => periodNumber(session, side, time, place));
}

/** `date IN period`. A period on the left counts by its last day. */
export function isWithin(session: Session, date: Expr, period: Expr, place?: Place): Expr {
  const time = asTime(period.type.dimension);
  if (!time)
    throw new DmlError('IN needs a value of a DAY, WEEK, MONTH, QUARTER or YEAR dimension on its right', { place });
  const dated = date.type.kind === 'text' ? date : convert(session, date, DATE, place);
  const sides = [dated, period].map((side) => periodNumber(session, side, time, place));
  return compute(BOOLEAN, sides, (one: number, other: number) => Number(one === other));
}
