// Each kind of time dimension cuts the calendar into periods without gaps, and numbers them consecutively.
import { civilDate, dayNumber, monthCount, wrap } from './calendar.ts';

export const TIME_UNITS = ['DAY', 'WEEK', 'MONTH', 'QUARTER', 'YEAR'] as const;
export type TimeUnit = (typeof TIME_UNITS)[number];

/** Plain data: all that is needed to cut the calendar. */
export interface PeriodKind {
  readonly unit: TimeUnit;
  /** The weeks or months in a period; otherwise 1. */
  readonly multiple: number;
  /** For weeks, a day number on which a period begins. From months up, the fiscal year's first month, January being 0. */
  readonly phase: number;
}

const UNIT_LENGTHS: Readonly<Record<TimeUnit, number>> = { DAY: 1, WEEK: 7, MONTH: 1, QUARTER: 3, YEAR: 12 };

export const DAYS: PeriodKind = { unit: 'DAY', multiple: 1, phase: 0 };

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
  if (!countsMonths(kind)) return civilDate(lastDayOf(kind, period)).year;
  return Math.floor((period * periodLength(kind)) / 12) + (kind.phase > 0 ? 1 : 0);
}

/** Period 1 of a fiscal year. Among weeks it is the first that ends in that year. */
export function openingPeriod(kind: PeriodKind, fiscalYear: number): number {
  if (!countsMonths(kind)) return periodOf(kind, dayNumber(fiscalYear, 1, 1));
  return ((fiscalYear - (kind.phase > 0 ? 1 : 0)) * 12) / periodLength(kind);
}

/** The kind whose weeks, or whose fiscal years, begin or end on a date. From months up, only its month counts. */
export function phased(kind: PeriodKind, edge: 'BEGINNING' | 'ENDING', date: number): PeriodKind {
  const step = edge === 'ENDING' ? 1 : 0;
  const phase = countsMonths(kind) ? wrap(monthCount(date) + step, 12) : wrap(date + step, periodLength(kind));
  return { ...kind, phase };
}
