import { isInCalendar } from '../../cube/calendar.ts';
import { DATE_ORDERS } from '../../cube/date-style.ts';
import { formatDate, formatPeriod, parseTemplate } from '../../cube/date-template.ts';
import { lastDayOf, periodOf } from '../../cube/periods.ts';
import type { TimeDimension } from '../../cube/time-dimension.ts';
import { BOOLEAN, DATE, type DataType, INTEGER, NA, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { FREE_DECIMALS, formatNumber } from '../../report/number.ts';
import { acceptDataType } from '../commands/data-type.ts';
import type { Arguments } from '../expression/arguments.ts';
import { convert, toDecimal } from '../expression/convert.ts';
import { asTime, fitDate, isDated, parseDate } from '../expression/dates.ts';
import { numberStyle } from '../expression/display.ts';
import { compute, type Expr } from '../expression/expr.ts';
import { lastResult } from '../expression/last-result.ts';
import { optionExpr } from '../expression/references.ts';
import { COMMAS, DECIMALS, PARENS } from '../options/display.ts';
import type { DmlFunction, Family } from '../records.ts';

function numberToText(args: Arguments, number: Expr): Expr {
  const { session } = args;
  const settings = [DECIMALS, COMMAS, PARENS].map((option) => {
    return args.more
      ? convert(session, args.any(), option.type === BOOLEAN ? BOOLEAN : INTEGER)
      : optionExpr(session, option);
  });
  return compute(TEXT, [number, ...settings], (cell: number, places: number, commas: number, parens: number) => {
    const decimals = DECIMALS.accept?.(places, session) === FREE_DECIMALS ? undefined : places;
    return formatNumber(cell, number.type, {
      ...numberStyle(session, number.type, commas),
      decimals,
      parentheses: parens === 1,
    });
  });
}

function dateToText({ session }: Arguments, date: Expr, format: Expr): Expr {
  const [own, named] = [asTime(date.type.dimension), asTime(format.type.dimension)];
  const day = convert(session, date, DATE);
  if (named) return compute(TEXT, [day], (value: number) => named.nameOf(periodOf(named.periods, value)));
  const templateOf = lastResult(parseTemplate);
  return compute(TEXT, [day, convert(session, format, TEXT)], (value: number, text: string) => {
    if (!own) return formatDate(templateOf(text), value, session.dateStyle);
    return formatPeriod(templateOf(text), own.periods, periodOf(own.periods, value), session.dateStyle, own.name);
  });
}

function textToDate({ session, place }: Arguments, text: Expr, guide: Expr): Expr {
  const time: TimeDimension | undefined = asTime(guide.type.dimension);
  if (time) return compute(DATE, [text], (name: string) => lastDayOf(time.periods, time.periodNamed(name)));
  return compute(DATE, [text, convert(session, guide, TEXT)], (value: string, order: string) => {
    const known = DATE_ORDERS.find((candidate) => candidate === order.toUpperCase());
    if (!known)
      throw new DmlError(`the order of a date is one of ${DATE_ORDERS.join(', ')}, not '${order}'`, { place });
    return parseDate(value, { ...session.dateStyle, order: known }, place);
  });
}

function numberToDate(number: Expr, type: DataType): Expr {
  return compute(type, [toDecimal(number)], (value: number) => {
    const date = type === DATE ? Math.round(value) : value;
    return date >= 1 && isInCalendar(date) ? fitDate(date, type) : NA;
  });
}

/** The step that a further argument guides, or that no implicit conversion takes. */
function guided(args: Arguments, value: Expr, type: DataType): Expr {
  const { kind } = value.type;
  if (type.kind === 'date' && kind === 'number') return numberToDate(value, type);
  if (!args.more) return value;
  if (type.kind === 'text' && kind === 'number') return numberToText(args, value);
  if (type.kind === 'text' && isDated(value)) return dateToText(args, value, args.any());
  return type.kind === 'date' && !isDated(value)
    ? textToDate(args, convert(args.session, value, TEXT), args.any())
    : value;
}

const CONVERT: DmlFunction = {
  name: 'CONVERT',
  signature: 'CONVERT(expression type)',
  help: 'The value in another type.',
  bind(args) {
    const value = args.any();
    const type = acceptDataType(args.cursor) ?? args.cursor.fail('a data type');
    return convert(args.session, guided(args, value, type), type, args.place);
  },
};

export const conversionFunctions: Family = { title: 'Conversion', functions: [CONVERT] };
