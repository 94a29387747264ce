// What the options say about the spelling of dates, as plain data.
import { wrap } from './calendar.ts';

export const DATE_ORDERS = ['MDY', 'DMY', 'YMD', 'YDM', 'MYD', 'DYM'] as const;

/** The names of the months or of the days: one full set or more, the later ones being synonyms. */
export interface CalendarNames {
  /** 12 or 7. */
  readonly count: number;
  readonly names: readonly string[];
  /** By name, the length of its abbreviation, where one was chosen. */
  readonly lengths: readonly (number | undefined)[];
}

export interface DateStyle {
  /** One of `DATE_ORDERS`: how a date that could be read several ways is read. */
  readonly order: string;
  /** The first of the hundred years that two digits can name. */
  readonly centuryStart: number;
  readonly months: CalendarNames;
  readonly days: CalendarNames;
  /** The days of a new year that its week 1 must hold. */
  readonly newYearDays: number;
  /** Weeks are numbered from New Year, and not from the date in their definition. */
  readonly calendarWeeks: boolean;
}

export const MONTH_NAMES =
  'JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER'.split(' ');
export const DAY_NAMES = 'SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY'.split(' ');

export const DEFAULT_DATE_STYLE: DateStyle = {
  order: 'MDY',
  centuryStart: 1950,
  months: { count: 12, names: MONTH_NAMES, lengths: [] },
  days: { count: 7, names: DAY_NAMES, lengths: [] },
  newYearDays: 1,
  calendarWeeks: true,
};

export function fullYear(twoDigits: number, centuryStart: number): number {
  return centuryStart + wrap(twoDigits - centuryStart, 100);
}

/** A year as typed, in two digits or four; otherwise NaN. */
export function readYear(digits: string, { centuryStart }: DateStyle): number {
  if (digits.length === 2) return fullYear(Number(digits), centuryStart);
  return digits.length === 4 && digits[0] !== '0' ? Number(digits) : Number.NaN;
}

/** The month or day, from 1, whose name alone starts with the word or is abbreviated to it; otherwise NaN. */
export function readName(word: string, { count, names, lengths }: CalendarNames): number {
  const start = word.toUpperCase();
  let [found, ambiguous] = [Number.NaN, false];
  for (let index = 0; index < names.length; index++) {
    const name = names[index].toUpperCase();
    if (!name.startsWith(start)) continue;
    const number = (index % count) + 1;
    if (name === start) return number;
    if (lengths[index] === start.length && isOnlyAbbreviation(start, index, names, lengths)) return number;
    ambiguous ||= found > 0 && found !== number;
    found = number;
  }
  return ambiguous ? Number.NaN : found;
}

function isOnlyAbbreviation(
  start: string,
  own: number,
  names: readonly string[],
  lengths: CalendarNames['lengths'],
): boolean {
  return !names.some(
    (name, index) => index !== own && lengths[index] === start.length && name.toUpperCase().startsWith(start),
  );
}

export function capitalized(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1).toLowerCase();
}

/** A month or day by the synonym that suits the letter case. With `letters`, it is abbreviated. */
export function spellName(
  { count, names, lengths }: CalendarNames,
  number: number,
  upper: boolean,
  letters?: number,
): string {
  const isUpper = (name: string): boolean => name === name.toUpperCase();
  let index = number - 1;
  while (index < names.length && isUpper(names[index]) !== upper) index += count;
  if (index >= names.length) index = number - 1;
  const name = letters ? names[index].slice(0, lengths[index] || letters) : names[index];
  if (!upper) return isUpper(names[index]) ? capitalized(name) : name;
  return name === name.toLowerCase() ? name.toUpperCase() : name.charAt(0).toUpperCase() + name.slice(1);
}
