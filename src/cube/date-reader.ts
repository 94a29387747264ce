// Reads a date in any input style: numeric (24/4/97), packed (240497) or with a month name (24APR97).
import { realDate } from './calendar.ts';
import { type DateStyle, readName, readYear } from './date-style.ts';
import { NA } from './types.ts';

const LONGEST_DATE = 80;
const DATE_TEXT = /^[\p{L}\p{M}\d\s/:,.-]+$/u;
const FIELDS = /[\p{L}\p{M}]+|\d+/gu;
const USUAL_ORDERS = ['MDY', 'DMY', 'YMD', 'MY', 'YM'];

interface Reading {
  readonly order: string;
  readonly year: number;
  readonly month: number;
  readonly day: number;
}

/** The orders to try: the chosen one, then those that are closest to it. Year first means year, month, day. */
function ordersFor({ order }: DateStyle, withDay: boolean): string[] {
  if (!withDay) return order.indexOf('M') < order.indexOf('Y') ? ['MY', 'YM'] : ['YM', 'MY'];
  const monthFirst = order.indexOf('M') < order.indexOf('D');
  return [
    order,
    ...(monthFirst ? ['MDY', 'DMY', 'YMD', 'YDM', 'MYD', 'DYM'] : ['DMY', 'MDY', 'YMD', 'YDM', 'DYM', 'MYD']),
  ];
}

function unpack(digits: string, order: string): string[] {
  const yearWidth = digits.length - 2 * (order.length - 1);
  let end = 0;
  return [...order].map((letter) => {
    const start = end;
    end += letter === 'Y' ? yearWidth : 2;
    return digits.slice(start, end);
  });
}

/** The fields taken in this order, if each is in its range. The month may still lack the day. */
function readAs(fields: readonly string[], order: string, style: DateStyle): Reading | undefined {
  if (fields.length !== order.length) return undefined;
  const [yearText, monthText, dayText = '1'] = ['Y', 'M', 'D'].map((letter) => fields[order.indexOf(letter)]);
  const named = !(monthText[0] <= '9');
  const year = readYear(yearText, style);
  const month = named ? readName(monthText, style.months) : monthText.length <= 2 ? Number(monthText) : NA;
  const day = dayText.length <= 2 ? Number(dayText) : NA;
  if (!(year > 0 && month >= 1 && month <= 12 && day >= 1 && day <= 31)) return undefined;
  // An odd order would turn a mistyped date into a wrong one, unless the text leaves no doubt.
  const doubtful = !named && Number(yearText) <= 31 && order !== style.order && !USUAL_ORDERS.includes(order);
  return doubtful ? undefined : { order, year, month, day };
}

function read(text: string, style: DateStyle, withDay: boolean): Reading | undefined {
  const fields = text.length <= LONGEST_DATE && DATE_TEXT.test(text) ? text.match(FIELDS) : null;
  if (!fields) return undefined;
  const packed = fields.length === 1 && /^(\d\d){2,4}$/.test(fields[0]) && fields[0].length > (withDay ? 4 : 0);
  let remote: Reading | undefined;
  for (const order of ordersFor(style, withDay)) {
    const reading = readAs(packed ? unpack(fields[0], order) : fields, order, style);
    // 20111012 is in 2011, not in 1012.
    if (reading && (!packed || (reading.year >= 1900 && reading.year < 2200))) return reading;
    remote ??= reading;
  }
  return withDay ? remote : undefined;
}

function dateOf(reading: Reading | undefined): number {
  return reading ? realDate(reading.year, reading.month, reading.day) : NA;
}

/** The day number of a text that gives day, month and year; otherwise NA. */
export function readDate(text: string, style: DateStyle): number {
  return dateOf(read(text, style, true));
}

/** A day in the month that a text names, with or without a day of its own; otherwise NA. */
export function readMonth(text: string, style: DateStyle): number {
  const full = read(text, style, true);
  return dateOf(full?.order === style.order ? full : (read(text, style, false) ?? full));
}
