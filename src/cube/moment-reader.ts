// Reads a date and time by a format model. Punctuation need not be the model's, and trailing time fields may be missing.
import { DmlError } from '../errors/dml-error.ts';
import { civilDate, DAY_SECONDS, dayNumber, isInCalendar, realDate, weekdayOf, wholeSeconds } from './calendar.ts';
import { type DateModel, type Element, JULIAN_EPOCH, type LanguageNames, NUMBERS, ROMAN_MONTHS } from './date-model.ts';
import { type CalendarNames, fullYear } from './date-style.ts';
import { NA } from './types.ts';

type Field =
  | 'year'
  | 'month'
  | 'day'
  | 'weekday'
  | 'yearDay'
  | 'julian'
  | 'hour'
  | 'hour12'
  | 'half'
  | 'minute'
  | 'second'
  | 'daySecond'
  | 'era';
type Fields = Partial<Record<Field, number>>;

const ELEMENTS: Readonly<Record<Field, readonly string[]>> = {
  year: ['YYYY', 'SYYYY', 'Y,YYY', 'YYY', 'YY', 'Y', 'RRRR', 'RR'],
  month: ['MM', 'MON', 'MONTH', 'RM'],
  day: ['DD'],
  weekday: ['D', 'DY', 'DAY'],
  yearDay: ['DDD'],
  julian: ['J'],
  hour: ['HH24'],
  hour12: ['HH', 'HH12'],
  half: ['AM', 'PM', 'A.M.', 'P.M.'],
  minute: ['MI'],
  second: ['SS'],
  daySecond: ['SSSSS'],
  era: ['AD', 'BC', 'A.D.', 'B.C.'],
};
const TIME_FIELDS: readonly Field[] = ['hour', 'hour12', 'half', 'minute', 'second', 'daySecond'];
const PUNCTUATION = /^[^\p{L}\d]*/u;

/** A value, and how many characters spelled it. */
type Found = readonly [value: number, length: number] | undefined;

function longestWord(text: string, words: readonly string[]): Found {
  let found: Found;
  words.forEach((word, index) => {
    if (text.startsWith(word) && word.length > (found?.[1] ?? 0)) found = [index + 1, word.length];
  });
  return found;
}

function readName(text: string, { names, lengths }: CalendarNames): Found {
  return (
    longestWord(text, names) ??
    longestWord(
      text,
      names.map((name, index) => name.slice(0, lengths[index] ?? 3)),
    )
  );
}

function fullYearOf(name: string, digits: string, thisYear: number): number {
  const number = Number(digits.replace(',', ''));
  if (digits.length > (name === 'YYY' ? 3 : 2) || name.includes('YYYY')) return number;
  // RR takes the fifty years either side of the nearest turn of a century.
  if (name[0] === 'R') return fullYear(number, Math.round(thisYear / 100) * 100 - 50);
  return thisYear - (thisYear % 10 ** name.length) + number;
}

function fieldOf({ name, suffix }: Element): Field {
  const field = (Object.keys(ELEMENTS) as Field[]).find((key) => ELEMENTS[key].includes(name));
  if (!field || suffix) throw new DmlError(`${name}${suffix} can be used to print a date, but not to read one`);
  return field;
}

class MomentReader {
  private readonly fields: Fields = {};
  /** What is still to be read, in upper case. */
  private rest: string;

  constructor(
    text: string,
    private readonly model: DateModel,
    private readonly language: LanguageNames,
    private readonly today: number,
  ) {
    this.rest = (model.exact ? text : text.trim()).toUpperCase();
  }

  read(): number {
    const { parts, exact } = this.model;
    for (const [index, part] of parts.entries()) {
      if (typeof part === 'string') {
        if (!this.skip(part.toUpperCase())) return NA;
        continue;
      }
      const field = fieldOf(part);
      if (field in this.fields) throw new DmlError(`'${this.model.text}' gives the same part of a date twice`);
      if (!exact) this.rest = this.rest.trimStart();
      if (this.rest === '' && !exact && TIME_FIELDS.includes(field)) continue;
      const found = this.find(part, field, typeof parts[index + 1] === 'object');
      if (!found) return NA;
      this.fields[field] = found[0];
      this.rest = this.rest.slice(found[1]);
    }
    return this.rest === '' ? wholeSeconds(this.date() + this.seconds() / DAY_SECONDS) : NA;
  }

  private skip(literal: string): boolean {
    const loose = !this.model.exact && !/[\p{L}\d]/u.test(literal);
    const skipped = loose ? (PUNCTUATION.exec(this.rest) as RegExpExecArray)[0] : literal;
    if (!this.rest.startsWith(skipped)) return this.rest === '' && !this.model.exact;
    this.rest = this.rest.slice(skipped.length);
    return true;
  }

  /** `crowded` says that another element follows with nothing between. */
  private find({ name, padded }: Element, field: Field, crowded: boolean): Found {
    const { rest, language, model } = this;
    if (field === 'half') {
      const found = longestWord(rest, ELEMENTS.half);
      return found && [1 - (found[0] % 2), found[1]];
    }
    if (field === 'era') return longestWord(rest, ['AD', 'A.D.']);
    if (name === 'RM') return longestWord(rest, ROMAN_MONTHS);
    if (name === 'DY' || name === 'DAY') return readName(rest, language.days);
    if (field === 'month' && (name !== 'MM' || (!model.exact && !/^\d/.test(rest))))
      return readName(rest, language.months);
    const width = NUMBERS[name]?.[0] ?? 5;
    const run = (name === 'Y,YYY' ? /^\d,\d{3}/ : /^\d*/).exec(rest)?.[0] ?? '';
    const widens = (name === 'YY' || name === 'RR') && run.length === 4 && !crowded && !model.exact;
    const digits = widens ? run : run.slice(0, width);
    if (digits === '' || (model.exact && padded && digits.length < width)) return undefined;
    return [field === 'year' ? fullYearOf(name, digits, civilDate(this.today).year) : Number(digits), digits.length];
  }

  /** What the text leaves out is the first of the present month. */
  private date(): number {
    const now = civilDate(this.today);
    const { year = now.year, month = now.month, day = 1, yearDay, julian, weekday } = this.fields;
    let date = month >= 1 && month <= 12 ? realDate(year, month, day) : NA;
    if (yearDay !== undefined)
      date = civilDate(dayNumber(year, 1, yearDay)).year === year ? dayNumber(year, 1, yearDay) : NA;
    if (julian !== undefined) date = julian - JULIAN_EPOCH;
    return isInCalendar(date) && (weekday === undefined || weekday === weekdayOf(date)) ? date : NA;
  }

  private seconds(): number {
    const { hour12, half, minute = 0, second = 0, daySecond } = this.fields;
    if (hour12 !== undefined && (hour12 < 1 || hour12 > 12)) return NA;
    const hour = this.fields.hour ?? (half === undefined ? (hour12 ?? 0) : ((hour12 ?? 0) % 12) + half * 12);
    const seconds = daySecond ?? hour * 3600 + minute * 60 + second;
    return minute < 60 && second < 60 && seconds < DAY_SECONDS ? seconds : NA;
  }
}

/** NA if the text does not fit the model, or names no real moment. */
export function readMoment(text: string, model: DateModel, language: LanguageNames, today: number): number {
  return new MomentReader(text, model, language, today).read();
}

/** As `2030-04-24 17:30` or `2030-04-24T17:30:00`; otherwise NA. */
export function readIsoMoment(text: string): number {
  const match = /^\s*(\d{4})-(\d\d)-(\d\d)[T ](\d\d?):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)?Z?\s*$/.exec(text);
  if (!match) return NA;
  const [year, month, day, hour, minute, second] = match.slice(1).map((digits) => Number(digits ?? 0));
  if (month < 1 || month > 12 || hour > 23) return NA;
  return wholeSeconds(realDate(year, month, day) + (hour * 3600 + minute * 60 + second) / DAY_SECONDS);
}
