// Dates and periods as files spell them. The engine's own readers try one order after another, which suits a typed
// date. In a column the order must be the same throughout, so a date in digits is read here in each order by itself.
import { DAY_SECONDS, realDate, wholeSeconds } from '../../cube/calendar.ts';
import { readDate } from '../../cube/date-reader.ts';
import { type DateStyle, readYear } from '../../cube/date-style.ts';
import { countsMonths, openingPeriod, periodOf } from '../../cube/periods.ts';
import type { TimeDimension } from '../../cube/time-dimension.ts';
import { isNA, NA } from '../../cube/types.ts';
import type { Wording } from './convention.ts';
import { withEnglishMonth } from './month-names.ts';

export const DATE_ORDER: Wording = {
  subject: 'order of day and month',
  option: 'DATEORDER',
  ways: { DMY: 'the day first', MDY: 'the month first', YMD: 'the year first' },
};

const CLOCK = /(?:T|,?\s+)(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)?\s*([AP]M)?\s*(?:Z|UTC|[+-]\d\d(?::?\d\d)?)?$/i;
const WEEKDAY = /^(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\.?,?\s+/i;
const IN_DIGITS = /^(\d{1,4})([-/. ]) ?(\d\d?)\2 ?(\d{1,4})\.?$/;
const PACKED = /^(\d\d)(\d\d)(\d\d)$|^(\d\d)(\d\d)((?:19|20)\d\d)$/;
const NUMBERED = /^(?:FY ?)?(\d{4})[-/ .]?([QMW])(\d\d?)$|^([QMW])(\d\d?)[-/ .]+(?:FY ?)?(\d{4}|\d\d)$/i;

const SERIAL_EPOCH = realDate(1899, 12, 30);

/** A spreadsheet's date that has lost its format: a count of days, here from 1982 to 2091. */
export function isSerial(text: string): boolean {
  return /^[3-6]\d{4}(?:\.\d+)?$/.test(text);
}

function withoutTrimmings(text: string): string {
  return withEnglishMonth(
    text
      .replace(CLOCK, '')
      .replace(WEEKDAY, '')
      .replace(/(?<=\d)(?:st|nd|rd|th)\b/i, '')
      .replace(/['’](?=\d\d$)/, ' '),
  );
}

/** Why a text that reads as a month may well be another, if so. `isYearFirst` is the user's word. */
export function doubtAboutMonth(text: string, isYearFirst: boolean): string | undefined {
  if (isYearFirst) return undefined;
  if (/^\d{4}\.1$/.test(text)) return "it may be October that has lost its zero. DATEORDER 'YMD' takes it for January";
  // This is how a spreadsheet shows a date that was typed without a year.
  if (!/^(?:[0-2]\d|3[01])[-/. ]+\p{L}{3,}\.?$|^(?:1[3-9]|2\d|3[01])[-/.]\d\d?\.?$/u.test(text)) return undefined;
  return "it may be a day without its year. DATEORDER 'YMD' takes it for a year and a month";
}

/** The day number in one order, or NA. `alone` says that no other order is in question. */
export function dayIn(text: string, order: string, style: DateStyle, alone: boolean): number {
  if (isSerial(text)) return SERIAL_EPOCH + Math.floor(Number(text));
  const bare = withoutTrimmings(text);
  const [, first, separator, second, third] = IN_DIGITS.exec(bare) ?? [];
  const fields = first ? [first, second, third] : PACKED.exec(bare)?.slice(1).filter(Boolean);
  const isIso = first?.length === 4 || /^(?:19|20)\d\d(?:0\d|1[0-2])\d\d$/.test(bare);
  // A month's name leaves only the day and the year to tell apart, and the day comes first unless the user says not.
  if (!fields || (isIso && !first))
    return readDate(bare, { ...style, order: isIso || (alone && order === 'YMD') ? 'YMD' : 'DMY' });
  // Nobody puts a year of two digits first with slashes or dots.
  if (!isIso && order === 'YMD' && !alone && /[/.]/.test(separator ?? '')) return NA;
  const [year, month, day] = ['Y', 'M', 'D'].map((letter) => fields[(isIso ? 'YMD' : order).indexOf(letter)]);
  return Number(month) >= 1 && Number(month) <= 12 ? realDate(readYear(year, style), Number(month), Number(day)) : NA;
}

/** As `dayIn`, with the time of day that is written there, whatever its zone. */
export function momentIn(text: string, order: string, style: DateStyle, alone: boolean): number {
  if (isSerial(text)) return wholeSeconds(SERIAL_EPOCH + Number(text));
  const [, hours = 0, minutes = 0, seconds = 0, half] = CLOCK.exec(text) ?? [];
  const hour = half ? (Number(hours) % 12) + (/^p/i.test(half) ? 12 : 0) : Number(hours);
  const time = hour < 24 ? (hour * 3600 + Number(minutes) * 60 + Number(seconds)) / DAY_SECONDS : NA;
  return wholeSeconds(dayIn(text, order, style, alone) + time);
}

/** The number of the period that a text names or falls in, or NA. */
export function periodIn(time: TimeDimension, text: string, order: string, style: DateStyle, alone: boolean): number {
  const { periods } = time;
  const named = time.readPeriod(text);
  if (!isNA(named) && time.nameOf(named).toUpperCase() === text.toUpperCase()) return named;
  const year = /^(?:[FC]Y ?)?(\d{4})$|^FY ?(\d\d)$/i.exec(text);
  if (year) return periods.unit === 'YEAR' ? openingPeriod(periods, readYear(year[1] ?? year[2], style)) : NA;
  const numbered = NUMBERED.exec(text);
  if (numbered) {
    const [digits, letter, number] = numbered[1] ? numbered.slice(1, 4) : [numbered[6], numbered[4], numbered[5]];
    if (/m/i.test(letter)) return periodIn(time, `${readYear(digits, style)}-${number}`, order, style, alone);
    if (letter.toUpperCase() !== periods.unit[0] || periods.multiple > 1) return NA;
    const period = openingPeriod(periods, readYear(digits, style)) + Number(number) - 1;
    return Number(number) > 0 && period < openingPeriod(periods, readYear(digits, style) + 1) ? period : NA;
  }
  const bare = withoutTrimmings(text);
  const isMonth = countsMonths(periods) && /^(?:19|20)\d\d(?:0[1-9]|1[0-2])$/.test(bare);
  if (isMonth) return time.readPeriod(`${bare.slice(0, 4)}-${bare.slice(4)}`);
  const day = dayIn(text, order, style, alone);
  if (!isNA(day) || IN_DIGITS.test(bare) || /^\d{3,}$/.test(bare)) return periodOf(periods, day);
  return time.readPeriod(bare);
}
