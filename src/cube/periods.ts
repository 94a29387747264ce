// Each kind of time dimension cuts the calendar into periods without gaps, and numbers them consecutively.

import { type CivilDate, civilDate, dayNumber, monthCount, wrap } from './calendar.ts';
import type { DateStyle } from './date-style.ts';

export const TIME_UNITS = ['DAY', 'WEEK', 'MONTH', 'QUARTER', 'YEAR'] as const;
export type TimeUnit = (typeof TIME_UNITS)[number];

/** Plain data: all that is needed to cut the calendar. */
export interface PeriodKind {
  readonly unit: TimeUnit;
  /** The weeks or months in a period; otherwise 1. */
  readonly multiple: number;
  /** For weeks, a day number on which a period begins. From months up, the fiscal year's first month, January being 0. */
  readonly phase: number;
  /** A day in week 1, where that is not 1 January. Its year is counted from the fiscal year. */
  readonly firstWeek?: CivilDate;
}

const UNIT_LENGTHS: Readonly<Record<TimeUnit, number>> = { DAY: 1, WEEK: 7, MONTH: 1, QUARTER: 3, YEAR: 12 };

const NEW_YEAR: CivilDate = { year: 0, month: 1, day: 1 };

export const DAYS: PeriodKind = { unit: 'DAY', multiple: 1, phase: 0 };
export const WEEKS: PeriodKind = { ...DAYS, unit: 'WEEK' };

/** The kind with its weeks numbered as the options say. The periods themselves stay the same. */
export function numbered(kind: PeriodKind, { newYearDays, calendarWeeks }: DateStyle): PeriodKind {
  if (kind.unit !== 'WEEK') return kind;
  // A phase within a week of day 0 came from the name of a day, and singles out no week.
  if (calendarWeeks || Math.abs(kind.phase) < 7) return { ...kind, firstWeek: { year: 0, month: 1, day: newYearDays } };
  const { month, day } = civilDate(kind.phase);
  return { ...kind, firstWeek: { year: month === 1 && day === 1 ? 0 : -1, month, day } };
}

export function countsMonths({ unit }: PeriodKind): boolean {
  return unit !== 'DAY' && unit !== 'WEEK';
}

/** In months where the kind counts months, and otherwise in days. */
export function periodLength({ unit, multiple }: PeriodKind): number {
  return UNIT_LENGTHS[unit] * multiple;
}

/** The number of the period that holds a date. */
export function periodOf(kind: PeriodKind, date: number): number {
  return Math.floor(((countsMonths(kind) ? monthCount(date) : date) - kind.phase) / periodLength(kind));
}

export function firstDayOf(kind: PeriodKind, period: number): number {
  const start = period * periodLength(kind) + kind.phase;
  return countsMonths(kind) ? dayNumber(0, start + 1, 1) : start;
}

export function lastDayOf(kind: PeriodKind, period: number): number {
  return firstDayOf(kind, period + 1) - 1;
}

/** The calendar year in which the period's fiscal year ends. */
export function fiscalYearOf(kind: PeriodKind, period: number): number {
  if (countsMonths(kind)) return Math.floor((period * periodLength(kind)) / 12) + (kind.phase > 0 ? 1 : 0);
  let year = civilDate(lastDayOf(kind, period)).year + 1;
  while (openingPeriod(kind, year) > period) year--;
  return year;
}

/** Period 1 of a fiscal year. */
export function openingPeriod(kind: PeriodKind, fiscalYear: number): number {
  const { firstWeek = NEW_YEAR } = kind;
  if (!countsMonths(kind))
    return periodOf(kind, dayNumber(fiscalYear + firstWeek.year, firstWeek.month, firstWeek.day));
  return ((fiscalYear - (kind.phase > 0 ? 1 : 0)) * 12) / periodLength(kind);
}

/** A period's number within its fiscal year, from 1. */
export function numberInYear(kind: PeriodKind, period: number): number {
  return period - openingPeriod(kind, fiscalYearOf(kind, period)) + 1;
}

/** The kind whose weeks, or whose fiscal years, begin or end on a date. From months up, only its month counts. */
export function phased(kind: PeriodKind, edge: 'BEGINNING' | 'ENDING', date: number): PeriodKind {
  if (countsMonths(kind)) return { ...kind, phase: wrap(monthCount(date) + (edge === 'ENDING' ? 1 : 0), 12) };
  return { ...kind, phase: edge === 'ENDING' ? date + 1 - periodLength(kind) : date };
}
