// SQL's datetime format models, such as `DD-MON-YYYY HH24:MI`: how one is parsed, and how a moment is written by it.
import { DmlError } from '../errors/dml-error.ts';
import { type CivilDate, civilDate, dayNumber, isoWeekStart, isoYearOf, secondOfDay, weekdayOf } from './calendar.ts';
import { type CalendarNames, capitalized } from './date-style.ts';
import { ordinal } from './date-template.ts';

/** The Julian day of day number 0. */
export const JULIAN_EPOCH = 2_415_020;
export const ROMAN_MONTHS = ['I', 'II', 'III', 'IV', 'V', 'VI', 'VII', 'VIII', 'IX', 'X', 'XI', 'XII'];
const LONGEST_MODEL = 250;

export interface LanguageNames {
  readonly months: CalendarNames;
  readonly days: CalendarNames;
}

export interface Element {
  /** In upper case. */
  readonly name: string;
  /** As typed: its letter case is that of the words that it gives. */
  readonly typed: string;
  /** TH, SP, both or neither, in upper case. */
  readonly suffix: string;
  /** FM is not in force. */
  readonly padded: boolean;
}

export interface DateModel {
  readonly text: string;
  /** Literal text and elements, in order. */
  readonly parts: readonly (string | Element)[];
  /** FX: a text must match it character for character. */
  readonly exact: boolean;
}

interface Moment extends CivilDate {
  readonly date: number;
  readonly second: number;
}

const dayOfYear = ({ date, year }: Moment): number => date - dayNumber(year, 1, 0);
const hour12 = ({ second }: Moment): number => Math.floor(second / 3600) % 12 || 12;
const century = ({ year }: Moment): number => Math.ceil(year / 100);

type NumberElement = readonly [width: number, value: (moment: Moment) => number];
const yearIn = (width: number): NumberElement => [width, ({ year }) => year % 10 ** width];
const isoYearIn = (width: number): NumberElement => [width, ({ date }) => isoYearOf(date) % 10 ** width];

export const NUMBERS: Readonly<Record<string, NumberElement>> = {
  CC: [2, century],
  SCC: [2, century],
  SYYYY: yearIn(4),
  YYYY: yearIn(4),
  YYY: yearIn(3),
  YY: yearIn(2),
  Y: yearIn(1),
  RRRR: yearIn(4),
  RR: yearIn(2),
  IYYY: isoYearIn(4),
  IYY: isoYearIn(3),
  IY: isoYearIn(2),
  I: isoYearIn(1),
  Q: [1, ({ month }) => Math.ceil(month / 3)],
  MM: [2, ({ month }) => month],
  WW: [2, (moment) => Math.ceil(dayOfYear(moment) / 7)],
  IW: [2, ({ date }) => Math.floor((date - isoWeekStart(isoYearOf(date))) / 7) + 1],
  W: [1, ({ day }) => Math.ceil(day / 7)],
  DDD: [3, dayOfYear],
  DD: [2, ({ day }) => day],
  D: [1, ({ date }) => weekdayOf(date)],
  J: [7, ({ date }) => date + JULIAN_EPOCH],
  HH: [2, hour12],
  HH12: [2, hour12],
  HH24: [2, ({ second }) => Math.floor(second / 3600)],
  MI: [2, ({ second }) => Math.floor(second / 60) % 60],
  SS: [2, ({ second }) => second % 60],
  SSSSS: [5, ({ second }) => second],
};

type WordElement = (moment: Moment, language: LanguageNames, padded: boolean) => string;

function widest(names: readonly string[]): number {
  return Math.max(...names.map(({ length }) => length));
}

const full = ({ names }: CalendarNames, number: number, padded: boolean): string =>
  names[number - 1].padEnd(padded ? widest(names) : 0);
const short = ({ names, lengths }: CalendarNames, number: number): string =>
  names[number - 1].slice(0, lengths[number - 1] ?? 3);
const meridian =
  (point: string): WordElement =>
  ({ second }) =>
    `${second < 43_200 ? 'A' : 'P'}${point}M${point}`;
const spelledYear: WordElement = ({ year }) =>
  year % 100 < 10 ? spelled(year) : `${spelled(Math.floor(year / 100))} ${spelled(year % 100)}`;

const WORDS: Readonly<Record<string, WordElement>> = {
  MONTH: ({ month }, { months }, padded) => full(months, month, padded),
  MON: ({ month }, { months }) => short(months, month),
  RM: ({ month }, _, padded) => ROMAN_MONTHS[month - 1].padEnd(padded ? 4 : 0),
  DAY: ({ date }, { days }, padded) => full(days, weekdayOf(date), padded),
  DY: ({ date }, { days }) => short(days, weekdayOf(date)),
  AM: meridian(''),
  PM: meridian(''),
  'A.M.': meridian('.'),
  'P.M.': meridian('.'),
  AD: () => 'AD',
  BC: () => 'AD',
  'A.D.': () => 'A.D.',
  'B.C.': () => 'A.D.',
  YEAR: spelledYear,
  SYEAR: spelledYear,
  'Y,YYY': ({ year }) => String(year).replace(/^./, '$&,'),
};

const SHORTHANDS: Readonly<Record<string, string>> = {
  DL: 'fmDay, Month dd, yyyy',
  DS: 'fmMM/DD/RRRR',
  TS: 'fmHH:fmMI:SS AM',
};

const UNITS =
  'ZERO ONE TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE TEN ELEVEN TWELVE THIRTEEN FOURTEEN FIFTEEN SIXTEEN SEVENTEEN EIGHTEEN NINETEEN';
const TENS = 'TWENTY THIRTY FORTY FIFTY SIXTY SEVENTY EIGHTY NINETY';
const SCALES = [
  [1e6, 'MILLION'],
  [1000, 'THOUSAND'],
  [100, 'HUNDRED'],
] as const;
const IRREGULAR_ORDINALS: Readonly<Record<string, string>> = {
  ONE: 'FIRST',
  TWO: 'SECOND',
  THREE: 'THIRD',
  FIVE: 'FIFTH',
  EIGHT: 'EIGHTH',
  NINE: 'NINTH',
  TWELVE: 'TWELFTH',
};

function spelled(number: number): string {
  if (number < 20) return UNITS.split(' ')[number];
  const [size, word] = SCALES.find(([least]) => number >= least) ?? [10];
  const count = Math.floor(number / size);
  const head = word ? `${spelled(count)} ${word}` : TENS.split(' ')[count - 2];
  return number % size === 0 ? head : `${head}${word ? ' ' : '-'}${spelled(number % size)}`;
}

function spelledOrdinal(number: number): string {
  return spelled(number).replace(/[A-Z]+$/, (word) => IRREGULAR_ORDINALS[word] ?? `${word.replace(/Y$/, 'IE')}TH`);
}

export function parseDateModel(text: string): DateModel {
  if (text.length > LONGEST_MODEL) throw new DmlError(`a date format has at most ${LONGEST_MODEL} characters`);
  const names = [...Object.keys({ ...NUMBERS, ...WORDS, ...SHORTHANDS }), 'FM', 'FX'].sort(
    (a, b) => b.length - a.length,
  );
  const token = new RegExp(
    `"([^"]*)"|([^\\p{L}\\d"]+)|(${names.join('|').replaceAll('.', '\\.')})(SPTH|THSP|TH|SP)?|(.+)`,
    'gisu',
  );
  const parts: (string | Element)[] = [];
  let [padded, exact] = [true, false];
  for (const [, quoted, punctuation, typed, ending = '', rest] of text.matchAll(token)) {
    const name = typed?.toUpperCase();
    if (rest || (ending && !(name in NUMBERS))) {
      throw new DmlError(`'${text}' is not a date format: it goes wrong at '${rest ?? ending}'`, {
        fix: 'Put literal text in double quotes. Fractions of a second and time zones are not supported.',
      });
    }
    if (!typed) parts.push(quoted ?? punctuation);
    else if (name === 'FM') padded = !padded;
    else if (name === 'FX') exact = true;
    else if (name in SHORTHANDS) parts.push(...parseDateModel(SHORTHANDS[name]).parts);
    else parts.push({ name, typed, suffix: ending.toUpperCase(), padded });
  }
  return { text, parts, exact };
}

function write({ name, suffix, padded }: Element, moment: Moment, language: LanguageNames): string {
  if (name in WORDS) return WORDS[name](moment, language, padded);
  const [width, value] = NUMBERS[name];
  const number = value(moment);
  if (suffix.includes('SP')) return suffix === 'SP' ? spelled(number) : spelledOrdinal(number);
  const sign = padded && (name === 'SYYYY' || name === 'SCC') ? ' ' : '';
  return (
    sign + String(number).padStart(padded ? width : 0, '0') + (suffix ? ordinal(number).slice(-2).toUpperCase() : '')
  );
}

function inCaseOf({ name, typed }: Element, text: string): string {
  if (/^[a-z]/.test(typed)) return text.toLowerCase();
  return /^.[a-z]/.test(typed) && !/^([AP]M|AD|BC|RM)$/.test(name) ? text.replace(/[\p{L}\d]+/gu, capitalized) : text;
}

export function formatMoment({ parts }: DateModel, value: number, language: LanguageNames): string {
  const { year, month, day } = civilDate(value);
  const moment = { year, month, day, date: Math.floor(value), second: secondOfDay(value) };
  return parts
    .map((part) => (typeof part === 'string' ? part : inCaseOf(part, write(part, moment, language))))
    .join('');
}
