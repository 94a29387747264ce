// Dates and periods in expressions: their conversions, sums and comparisons. A period stands for its last day.

import { isInCalendar, now, wholeSeconds } from '../../cube/calendar.ts';
import { formatMoment, parseDateModel } from '../../cube/date-model.ts';
import { readDate } from '../../cube/date-reader.ts';
import type { DateStyle } from '../../cube/date-style.ts';
import { formatDate } from '../../cube/date-template.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { readIsoMoment, readMoment } from '../../cube/moment-reader.ts';
import { periodOf } from '../../cube/periods.ts';
import { TimeDimension } from '../../cube/time-dimension.ts';
import { type Cell, DATE, DATETIME, type DataType, INTEGER, isNA, NA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Place } from '../../errors/place.ts';
import { maths } from '../../kernels/maths.ts';
import { calendarNames } from '../../report/locales.ts';
import { DateSettings } from '../options/dates.ts';
import { NLS_DATE_FORMAT, NLS_DATE_LANGUAGE } from '../options/locale.ts';
import type { Session } from '../session.ts';
import { apply, compute, type Expr, retype } from './expr.ts';
import { lastResult } from './last-result.ts';
import { dimensionExpr } from './references.ts';

export function asTime(dimension: Dimension | undefined): TimeDimension | undefined {
  return dimension?.origin instanceof TimeDimension ? dimension.origin : undefined;
}

/** Whether it is a date or a period. */
export function isDated({ type }: Expr): boolean {
  return type.kind === 'date' || asTime(type.dimension) !== undefined;
}

export const dateModelOf = lastResult(parseDateModel);

/** The format model of a DATETIME: its variable's own, or the session's. */
export function dateModelText(session: Session, type: DataType): string {
  return type.dateModel ?? session.option(NLS_DATE_FORMAT);
}

export function displayDate(session: Session, date: number, type: DataType): string {
  if (type !== DATE) {
    return formatMoment(
      dateModelOf(dateModelText(session, type)),
      date,
      calendarNames(session.option(NLS_DATE_LANGUAGE)),
    );
  }
  const { template, style } = session.state(DateSettings).current;
  return formatDate(template, date, style);
}

export function parseDate(text: string, style: DateStyle, place?: Place): number {
  const plain = readDate(text, style);
  const date = isNA(plain) ? Math.floor(readIsoMoment(text)) : plain;
  if (!isNA(date) || ['', 'NA'].includes(text.trim().toUpperCase())) return date;
  throw new DmlError(`'${text}' is not a date`, {
    place,
    fix: "Write day, month and year, as in '24APR2030' or '2030-04-24'.",
  });
}

/** A DATETIME is read by its format model, or else in ISO form, or else as a DATE is. */
export function parseMoment(session: Session, text: string, type: DataType, place?: Place): number {
  const model = dateModelOf(dateModelText(session, type));
  const iso = readIsoMoment(text);
  const moment = isNA(iso) ? readMoment(text, model, calendarNames(session.option(NLS_DATE_LANGUAGE)), now()) : iso;
  return isNA(moment) ? parseDate(text, session.dateStyle, place) : moment;
}

/** A date that has been computed, as its type holds it. */
export function fitDate(date: number, type: DataType, place?: Place): number {
  const fitted = type === DATE ? Math.floor(date) : wholeSeconds(date);
  if (!isInCalendar(fitted)) throw new DmlError('this date is outside the years 1000 to 9999', { place });
  return fitted;
}

/** `compute` for one operand, remembering the last answer: a literal is read once however many cells meet it. */
function remembering<Value extends Cell>(
  session: Session,
  type: DataType,
  expr: Expr,
  body: (value: Value) => Cell,
): Expr {
  let [asked, answer, epoch] = [NA as Cell, NA as Cell, -1];
  return compute(type, [expr], (value: Value) => {
    if (value !== asked || epoch !== session.epoch) [answer, asked, epoch] = [body(value), value, session.epoch];
    return answer;
  });
}

/** As a DATE or a DATETIME, or undefined for a type that does not convert. */
export function toDate(session: Session, expr: Expr, type: DataType, place?: Place): Expr | undefined {
  const time = asTime(expr.type.dimension);
  if (time) return compute(type, [expr], (slot: number) => time.lastDay(slot));
  if (expr.type.kind === 'date') return type === DATE ? apply(maths.floor, type, expr) : retype(expr, type);
  const { dimension } = expr.type;
  if (expr.type.kind !== 'text' && dimension?.keyType.kind !== 'text') return undefined;
  return remembering(session, type, expr, (value) => {
    const text = dimension ? dimension.label(value as number) : (value as string);
    return type === DATE ? parseDate(text, session.dateStyle, place) : parseMoment(session, text, type, place);
  });
}

/** The number of the period that holds a date or another period's end, or that a text names. */
export function periodNumber(session: Session, expr: Expr, time: TimeDimension, place?: Place): Expr {
  if (expr.type.kind === 'text') return remembering(session, INTEGER, expr, (text: string) => time.periodNamed(text));
  const date = toDate(session, expr, DATETIME, place) as Expr;
  return compute(INTEGER, [date], (day: number) => periodOf(time.periods, day));
}

/** The value of a time dimension that holds a date or another period's end. */
export function toPeriod(session: Session, expr: Expr, dimension: Dimension, place?: Place): Expr {
  const time = dimension.origin as TimeDimension;
  return compute(dimension.type, [periodNumber(session, expr, time, place)], (period: number) => {
    const slot = time.slotOfPeriod(period);
    if (slot >= 0) return slot;
    throw Object.assign(time.noSuchValue(time.nameOf(period)), { place });
  });
}

/** Any two time dimensions are related: a period belongs to the one in which it ends. */
export function impliedRelation(from: Dimension, to: Dimension): Expr | undefined {
  const [source, target] = [asTime(from), asTime(to)];
  if (!source || !target) return undefined;
  const period = compute(to.type, [dimensionExpr(from)], (slot: number) => {
    const found = target.slotOfDate(source.lastDay(slot));
    return found < 0 ? NA : found;
  });
  return { ...period, pure: true };
}
