// Moves series from one kind of period to another. Which source periods feed each target, and with what weight, is
// worked out once from the calendar; the cells then take one pass.
import { countsMonths, firstDayOf, lastDayOf, type PeriodKind, periodLength, periodOf } from '../cube/periods.ts';
import { type Cell, NA } from '../cube/types.ts';
import { EXACT_LIMIT, fail } from '../kernels/arithmetic.ts';

export const AGGREGATIONS = ['SUM', 'AVERAGE', 'LAST'] as const;
/** Each is the partner of the aggregation at its place. */
export const ALLOCATIONS = ['SPLIT', 'REPEAT', 'INTERPOLATE'] as const;
export type Method = (typeof AGGREGATIONS)[number] | (typeof ALLOCATIONS)[number];

const MEAN_MONTH_DAYS = 365.2425 / 12;

export function meanDays(kind: PeriodKind): number {
  return periodLength(kind) * (countsMonths(kind) ? MEAN_MONTH_DAYS : 1);
}

export interface Conversion {
  readonly source: PeriodKind;
  readonly target: PeriodKind;
  readonly method: Method;
  readonly byDay: boolean;
}

/** A source period's part in a target: `share` out of `whole`, which are kept apart so that even shares come out even. */
export interface Term {
  readonly period: number;
  readonly share: number;
  readonly whole: number;
}

/** The first and the last period of a kind that end between two days. */
function endingIn(kind: PeriodKind, first: number, last: number): [number, number] {
  return [periodOf(kind, first), periodOf(kind, last + 1) - 1];
}

/** The source periods that feed a target period, in order. */
export function termsOf({ source, target, method, byDay }: Conversion, period: number): Term[] {
  const [first, last] = [firstDayOf(target, period), lastDayOf(target, period)];
  const holder = periodOf(source, last);
  const range = (from: number, to: number): number[] =>
    Array.from({ length: to - from + 1 }, (_, index) => from + index);
  const plain = (one: number): Term => ({ period: one, share: 1, whole: 1 });
  if (method === 'REPEAT') return [plain(holder)];
  if (method === 'LAST' || (!byDay && (method === 'SUM' || method === 'AVERAGE'))) {
    return range(...endingIn(source, first, last)).map(plain);
  }
  const [opens, closes] = [firstDayOf(source, holder), lastDayOf(source, holder)];
  const [earliest, latest] = endingIn(target, opens, closes);
  if (method === 'INTERPOLATE') {
    const [share, whole] = byDay
      ? [last - opens + 1, closes - opens + 1]
      : [period - earliest + 1, latest - earliest + 1];
    return [plain(holder - 1), { period: holder, share, whole }];
  }
  if (!byDay) return [{ period: holder, share: 1, whole: latest - earliest + 1 }];
  return range(periodOf(source, first), holder).map((one) => {
    const [from, to] = [firstDayOf(source, one), lastDayOf(source, one)];
    return { period: one, share: Math.min(to, last) - Math.max(from, first) + 1, whole: to - from + 1 };
  });
}

/** A term, with where its period's cells stand in the source. */
export interface Feed extends Term {
  readonly offset: number;
}

/** One target cell from the source cells at `base` plus each feed's offset. */
type Blend = (cells: Float64Array, base: number, feeds: readonly Feed[]) => number;

function blendOf(method: Method, skipsNA: boolean, exact: boolean): Blend {
  if (method === 'LAST' || method === 'REPEAT') {
    return (cells, base, feeds) => (feeds.length > 0 ? cells[base + feeds[feeds.length - 1].offset] : NA);
  }
  if (method === 'INTERPOLATE') {
    return (cells, base, feeds) => {
      if (feeds.length < 2) return NA;
      const before = cells[base + feeds[0].offset];
      const { offset, share, whole } = feeds[1];
      const value = cells[base + offset];
      return share === whole && !Number.isNaN(before) ? value : before + ((value - before) * share) / whole;
    };
  }
  const averages = method === 'AVERAGE';
  const limit = exact ? EXACT_LIMIT : Number.MAX_VALUE;
  return (cells, base, feeds) => {
    let sum = 0;
    let weight = 0;
    for (let index = 0; index < feeds.length; index++) {
      const { offset, share, whole } = feeds[index];
      const value = cells[base + offset];
      if (skipsNA && Number.isNaN(value)) continue;
      sum += averages ? value * share : share === whole ? value : (value * share) / whole;
      weight += share;
      if (Math.abs(sum) > limit) fail(exact ? 'inexact' : 'overflow');
    }
    return weight === 0 ? NA : averages ? sum / weight : sum;
  };
}

export interface ConversionJob {
  readonly method: Method;
  readonly skipsNA: boolean;
  /** The cells are units, whose sums must stay exact. */
  readonly exact: boolean;
  /** By target period. */
  readonly feeds: readonly (readonly Feed[])[];
  /** The cells between one period and the next, in the source and the result alike. */
  readonly stride: number;
  readonly sourcePeriods: number;
  poll(): void;
}

const CELLS_BETWEEN_POLLS = 65_536;

/** Text can be converted by LAST and REPEAT, which only pick a cell. */
export function convertPeriods(job: ConversionJob, source: ArrayLike<Cell>, result: Float64Array | Cell[]): void {
  const { feeds, stride } = job;
  const blend = blendOf(job.method, job.skipsNA, job.exact);
  for (let [cell, base] = [0, 0]; cell < result.length; base += stride * job.sourcePeriods) {
    for (const own of feeds) {
      for (let step = 0; step < stride; step++) {
        result[cell] = blend(source as Float64Array, base + step, own);
        if (++cell % CELLS_BETWEEN_POLLS === 0) job.poll();
      }
    }
  }
}
