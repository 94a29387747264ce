// Templates with codes in angle brackets, as DATEFORMAT and VNF use: `<DD><MTXT><YY>`, `Q<P>.<FF>`.
import { DmlError } from '../errors/dml-error.ts';
import { didYouMean } from '../errors/suggest.ts';
import { civilDate, weekdayOf } from './calendar.ts';
import { type DateStyle, spellName } from './date-style.ts';
import { DAYS, firstDayOf, fiscalYearOf, lastDayOf, numberInYear, openingPeriod, type PeriodKind } from './periods.ts';

export interface Code {
  /** In upper case, without the B. Its first letter says which component it is. */
  readonly name: string;
  /** It describes the period's first day rather than its last. */
  readonly beginning: boolean;
}

/** Literal text and codes, in order. */
export type Template = readonly (string | Code)[];

type Speller = (value: number, style: DateStyle) => string;

const padded =
  (width: number, filler: string): Speller =>
  (value) =>
    String(value).padStart(width, filler);
const shortYear: Speller = (year, { centuryStart }) =>
  String(year).slice(year >= centuryStart && year < centuryStart + 100 ? -2 : 0);
const named =
  (list: 'months' | 'days', upper: boolean, letters?: number): Speller =>
  (value, style) =>
    spellName(style[list], value, upper, letters);

export function ordinal(number: number): string {
  return number + (Math.floor((number % 100) / 10) === 1 ? 'th' : (['th', 'st', 'nd', 'rd'][number % 10] ?? 'th'));
}

const SPELLERS: Readonly<Record<string, Speller>> = {
  D: String,
  DD: padded(2, '0'),
  DS: padded(2, ' '),
  DT: (day) => ordinal(day).toUpperCase(),
  DTL: ordinal,
  W: String,
  WT: named('days', true, 1),
  WTXT: named('days', true, 3),
  WTXTL: named('days', false, 3),
  WTEXT: named('days', true),
  WTEXTL: named('days', false),
  M: String,
  MM: padded(2, '0'),
  MS: padded(2, ' '),
  MT: named('months', true, 1),
  MTXT: named('months', true, 3),
  MTXTL: named('months', false, 3),
  MTEXT: named('months', true),
  MTEXTL: named('months', false),
  YY: shortYear,
  YYYY: String,
  FF: shortYear,
  FFFF: String,
  P: String,
  PP: padded(2, '0'),
  PS: padded(2, ' '),
  PPP: padded(3, '0'),
  PPS: padded(3, ' '),
};

export function parseTemplate(text: string): Template {
  return Array.from(text.matchAll(/<<|>>|<([^<>]*)>|[^<>]+|./g), ([whole, inside]) => {
    if (whole === '<')
      throw new DmlError(`a < is not closed in '${text}'`, { fix: 'Write << for the bracket itself.' });
    if (inside === undefined) return whole === '<<' || whole === '>>' ? whole[0] : whole;
    const name = inside.toUpperCase().replace(/(?<=^[DWMYF].*)B$/, '');
    if (name === 'NAME' || name in SPELLERS) return { name, beginning: name.length < inside.length };
    const codes = Object.keys(SPELLERS).map((code) => `<${code}>`);
    throw new DmlError(`${whole} is not a date code`, { fix: didYouMean(whole.toUpperCase(), codes) });
  });
}

/** The number that a code shows for a period. */
export function componentOf({ name, beginning }: Code, kind: PeriodKind, period: number): number {
  if (name[0] === 'P') return numberInYear(kind, period);
  if (name[0] === 'F') {
    const year = fiscalYearOf(kind, period);
    return beginning ? civilDate(firstDayOf(kind, openingPeriod(kind, year))).year : year;
  }
  const date = (beginning ? firstDayOf : lastDayOf)(kind, period);
  if (name[0] === 'W') return weekdayOf(date);
  const { year, month, day } = civilDate(date);
  return name[0] === 'Y' ? year : name[0] === 'M' ? month : day;
}

/** `name` is what `<NAME>` shows. */
export function formatPeriod(
  template: Template,
  kind: PeriodKind,
  period: number,
  style: DateStyle,
  name: string,
): string {
  let text = '';
  for (const part of template) {
    if (typeof part === 'string') text += part;
    else text += part.name === 'NAME' ? name : SPELLERS[part.name](componentOf(part, kind, period), style);
  }
  return text;
}

export function formatDate(template: Template, date: number, style: DateStyle): string {
  return formatPeriod(template, DAYS, Math.floor(date), style, '');
}
