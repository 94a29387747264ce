import {
  civilDate,
  DAY_SECONDS,
  dayNumber,
  monthCount,
  now,
  realDate,
  secondOfDay,
  weekdayOf,
  wrap,
} from '../../cube/calendar.ts';
import { formatMoment } from '../../cube/date-model.ts';
import { readDate } from '../../cube/date-reader.ts';
import { spanNamed } from '../../cube/date-rounding.ts';
import { DEFAULT_DATE_STYLE, fullYear, readName } from '../../cube/date-style.ts';
import { numbered, numberInYear, periodOf, WEEKS } from '../../cube/periods.ts';
import { BOOLEAN, type Cell, DATE, DATETIME, type DataType, ID, INTEGER, isNA, NA, NUMBER } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { calendarNames } from '../../report/locales.ts';
import type { Arguments } from '../expression/arguments.ts';
import { dateModelOf, fitDate } from '../expression/dates.ts';
import { compute, derived, type Expr } from '../expression/expr.ts';
import { lastResult } from '../expression/last-result.ts';
import { NLS_DATE_LANGUAGE } from '../options/locale.ts';
import type { DmlFunction, Family } from '../records.ts';
import { described, integer, optional, positional, text, typed } from './positional.ts';

const date = typed(DATE);
const moment = typed(DATETIME);
const SAMPLE = "'24APR2030'";

/** What ROUND and TRUNC do with a date: they read its unit next. */
export function roundDate(args: Arguments, value: Expr, nearest: boolean): Expr {
  const spanOf = lastResult(spanNamed);
  const type = args.more || value.type === DATE ? DATETIME : value.type;
  return compute(type, [value, optional(text, 'DD')(args)], (time: number, unit: string) => {
    const [start, middle, next] = spanOf(unit)(time);
    return fitDate(nearest && time >= middle ? next : start, type);
  });
}

function lastDayOfMonth(time: number, monthsLater = 0): number {
  return dayNumber(0, monthCount(time) + monthsLater + 2, 0);
}

function isMonthEnd(time: number): boolean {
  return Math.floor(time) === lastDayOfMonth(time);
}

function addMonths(time: number, months: number): number {
  const last = lastDayOfMonth(time, months);
  const daysBeforeLast = isMonthEnd(time) ? 0 : Math.max(0, civilDate(last).day - civilDate(time).day);
  return fitDate(last - daysBeforeLast + wrap(time, 1), DATETIME);
}

function monthsBetween(later: number, earlier: number): number {
  const days = civilDate(later).day - civilDate(earlier).day;
  const whole = days === 0 || (isMonthEnd(later) && isMonthEnd(earlier));
  const rest = whole ? 0 : days + (secondOfDay(later) - secondOfDay(earlier)) / DAY_SECONDS;
  return monthCount(later) - monthCount(earlier) + rest / 31;
}

const MAKEDATE = described(
  [
    'MAKEDATE(year month day)',
    'A DATE, or NA if there is no such day. A month past 12 goes into the next year, and a two-digit year follows YRABSTART.',
    '2030 4 24',
  ],
  (args) =>
    compute(DATE, [integer(args), integer(args), integer(args)], (year: number, month: number, day: number) => {
      return realDate(year >= 0 && year < 100 ? fullYear(year, args.session.dateStyle.centuryStart) : year, month, day);
    }),
);

const WEEKOF = described(
  [
    'WEEKOF(date)',
    'The week of the year, from 1 to 53. Weeks begin on Sunday, and WEEKDAYSNEWYEAR says which is the first.',
    SAMPLE,
  ],
  (args) => {
    const weeks = numbered(WEEKS, args.session.dateStyle);
    return compute(INTEGER, [date(args)], (day: number) => numberInYear(weeks, periodOf(weeks, day)));
  },
);

const ISDATE = described(
  ['ISDATE(text)', 'Whether a text gives the day, month and year of a real date.', "'31/02/2030'"],
  (args) => {
    const value = args.text();
    return derived(BOOLEAN, [value], () => {
      const cell = value.read();
      return Number(typeof cell === 'string' && !isNA(readDate(cell, args.session.dateStyle)));
    });
  },
);

const NEXT_DAY = described(
  ['NEXT_DAY(date weekday)', 'The first such day of the week after a date.', `${SAMPLE} 'Monday'`],
  (args) => {
    const { days } = calendarNames(args.session.option(NLS_DATE_LANGUAGE));
    return compute(DATETIME, [moment(args), args.text()], (time: number, name: string) => {
      const weekday = readName(name.trim(), days);
      if (isNA(weekday)) throw new DmlError(`'${name}' is not a day of the week`, { place: args.place });
      return fitDate(time + wrap(weekday - weekdayOf(time) - 1, 7) + 1, DATETIME);
    });
  },
);

const FIELDS = {
  YEAR: (time: number) => civilDate(time).year,
  MONTH: (time: number) => civilDate(time).month,
  DAY: (time: number) => civilDate(time).day,
  HOUR: (time: number) => Math.floor(secondOfDay(time) / 3600),
  MINUTE: (time: number) => Math.floor(secondOfDay(time) / 60) % 60,
  SECOND: (time: number) => secondOfDay(time) % 60,
};

const EXTRACT: DmlFunction = {
  ...described(
    [
      'EXTRACT(YEAR | MONTH | DAY | HOUR | MINUTE | SECOND FROM date)',
      'One field of a date and time, as a number.',
      `MONTH FROM ${SAMPLE}`,
    ],
    (args) => {
      args.cursor.refuse(['TIMEZONE_HOUR', 'TIMEZONE_MINUTE', 'TIMEZONE_REGION', 'TIMEZONE_ABBR']);
      const field = args.cursor.expect(...(Object.keys(FIELDS) as (keyof typeof FIELDS)[]));
      args.cursor.expect('FROM');
      return compute(INTEGER, [moment(args)], FIELDS[field]);
    },
  ),
  lacks: 'time zones and intervals',
};

/** Hours behind Greenwich, in standard time, by the first letter of the zone. */
const ZONES: Readonly<Record<string, number>> = { A: 4, E: 5, C: 6, M: 7, P: 8, Y: 9, H: 10, B: 11 };

function hoursBehind(zone: string): number {
  const name = zone.toUpperCase();
  if (name === 'GMT' || name === 'NST') return name === 'GMT' ? 0 : 3.5;
  if (/^.[SD]T$/.test(name) && name[0] in ZONES) return ZONES[name[0]] - (name[1] === 'D' ? 1 : 0);
  const known = Object.keys(ZONES).map((letter) => `${letter}ST, ${letter}DT`);
  throw new DmlError(`'${zone}' is not a time zone`, { fix: `Use one of GMT, NST, ${known.join(', ')}.` });
}

/** The clock is read once for a statement, so that all its cells agree. */
function clock(name: string, help: string, type: DataType, show: (time: number) => Cell = (time) => time): DmlFunction {
  const bind = ({ session }: Arguments): Expr => {
    let [epoch, value] = [-1, NA as Cell];
    return derived(type, [], () => {
      if (epoch !== session.epoch) [epoch, value] = [session.epoch, show(now())];
      return value;
    });
  };
  return { name, signature: name, help, example: `SHOW ${name}`, bind };
}

export const dateFunctions: Family = {
  title: 'Dates and time',
  functions: [
    MAKEDATE,
    positional(['DDOF(date)', 'The day of the month.', SAMPLE], INTEGER, [date], FIELDS.DAY),
    positional(['MMOF(date)', 'The month, from 1 to 12.', SAMPLE], INTEGER, [date], FIELDS.MONTH),
    positional(['YYOF(date)', 'The year, in four digits.', SAMPLE], INTEGER, [date], FIELDS.YEAR),
    positional(['DAYOF(date)', 'The day of the week, from 1 for Sunday.', SAMPLE], INTEGER, [date], weekdayOf),
    WEEKOF,
    ISDATE,
    EXTRACT,
    positional(
      [
        'ADD_MONTHS(date n)',
        "The same day n months later. A month's last day, or a day that the later month lacks, gives that month's last.",
        `${SAMPLE} 3`,
      ],
      DATETIME,
      [moment, integer],
      addMonths,
    ),
    positional(['LAST_DAY(date)', 'The last day of the month.', SAMPLE], DATETIME, [moment], (time: number) =>
      fitDate(lastDayOfMonth(time) + wrap(time, 1), DATETIME),
    ),
    NEXT_DAY,
    positional(
      [
        'MONTHS_BETWEEN(later earlier)',
        'The months between two dates. Odd days count as 31sts, unless both dates end their months.',
        `${SAMPLE} '24JAN2030'`,
      ],
      NUMBER,
      [moment, moment],
      monthsBetween,
    ),
    positional(
      [
        'NEW_TIME(date from-zone to-zone)',
        'The same moment in another North American time zone, or in GMT.',
        `${SAMPLE} 'GMT' 'EST'`,
      ],
      DATETIME,
      [moment, text, text],
      (time: number, from: string, to: string) => fitDate(time + (hoursBehind(from) - hoursBehind(to)) / 24, DATETIME),
    ),
    clock('TODAY', "The DATE on the machine's clock.", DATE, Math.floor),
    clock('TOD', 'The time of day, as hh:mm:ss.', ID, (time) =>
      formatMoment(dateModelOf('HH24:MI:SS'), time, DEFAULT_DATE_STYLE),
    ),
    ...['SYSDATE', 'CURRENT_DATE'].map((name) => clock(name, "The DATETIME on the machine's clock.", DATETIME)),
    ...['CURRENT_TIMESTAMP', 'LOCALTIMESTAMP', 'SYSTIMESTAMP'].map((name) => ({
      ...clock(name, 'The same as SYSDATE.', DATETIME),
      lacks: 'fractions of a second, and the time zone',
    })),
  ],
};
