// The units that ROUND and TRUNC take a moment to.
import { DmlError } from '../errors/dml-error.ts';
import {
  civilDate,
  DAY_SECONDS,
  dayNumber,
  isoWeekStart,
  isoYearOf,
  secondOfDay,
  weekdayOf,
  wrap,
} from './calendar.ts';

/** The start of the unit that holds a moment, the point from which it rounds up, and the start of the next. */
type Span = (moment: number) => readonly [start: number, middle: number, next: number];

/** Units of whole months, counted from January of `firstYear`. They round up on a day of their middle month. */
function months(length: number, middleDay: number, firstYear = 0): Span {
  return (moment) => {
    const { year, month } = civilDate(moment);
    const first = month - wrap((year - firstYear) * 12 + month - 1, length);
    return [
      dayNumber(year, first, 1),
      dayNumber(year, first + Math.floor(length / 2), middleDay),
      dayNumber(year, first + length, 1),
    ];
  };
}

function weeks(daysIntoWeek: (date: number) => number): Span {
  return (moment) => {
    const start = Math.floor(moment) - wrap(daysIntoWeek(Math.floor(moment)), 7);
    return [start, start + 3.5, start + 7];
  };
}

function seconds(length: number): Span {
  return (moment) => {
    const start = Math.floor(moment) * DAY_SECONDS + secondOfDay(moment) - (secondOfDay(moment) % length);
    return [start / DAY_SECONDS, (start + length / 2) / DAY_SECONDS, (start + length) / DAY_SECONDS];
  };
}

const isoYears: Span = (moment) => {
  const year = isoYearOf(moment);
  return [isoWeekStart(year), dayNumber(year, 7, 1), isoWeekStart(year + 1)];
};

const UNITS: readonly (readonly [names: readonly string[], span: Span])[] = [
  [['CC', 'SCC'], months(1200, 1, 1)],
  [['YYYY', 'SYYYY', 'YEAR', 'SYEAR', 'YYY', 'YY', 'Y', 'RRRR', 'RR'], months(12, 1)],
  [['IYYY', 'IYY', 'IY', 'I'], isoYears],
  [['Q'], months(3, 16)],
  [['MONTH', 'MON', 'MM', 'RM'], months(1, 16)],
  [['WW'], weeks((date) => date - dayNumber(civilDate(date).year, 1, 1))],
  [['IW'], weeks((date) => weekdayOf(date) - 2)],
  [['W'], weeks((date) => civilDate(date).day - 1)],
  [['DAY', 'DY', 'D'], weeks((date) => weekdayOf(date) - 1)],
  [['DD', 'DDD', 'J'], seconds(DAY_SECONDS)],
  [['HH', 'HH12', 'HH24'], seconds(3600)],
  [['MI'], seconds(60)],
];

export function spanNamed(unit: string): Span {
  const found = UNITS.find(([names]) => names.includes(unit.trim().toUpperCase()));
  if (found) return found[1];
  throw new DmlError(`'${unit}' is not a unit of time`, {
    fix: `Use one of ${UNITS.map(([[name]]) => name).join(', ')}.`,
  });
}
