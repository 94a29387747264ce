// Moves series from one kind of period to another. Which source periods feed each target, and with what weight, is
// worked out once from the calendar; the cells then take one pass.
import { countsMonths, firstDayOf, lastDayOf, type PeriodKind, periodLength, periodOf } from '../cube/periods.ts';
import type { Blend } from '../kernels/blend.ts';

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
export function termsOf({ source, target, byDay }: Conversion, period: number): Term[] {
  const [first, last] = [firstDayOf(target, period), lastDayOf(target, period)];
  const [earliest, latest] = byDay ? [periodOf(source, first), periodOf(source, last)] : endingIn(source, first, last);
  return Array.from({ length: latest - earliest + 1 }, (_, index) => {
    const [from, to] = [firstDayOf(source, earliest + index), lastDayOf(source, earliest + index)];
    const [share, whole] = byDay ? [Math.min(to, last) - Math.max(from, first) + 1, to - from + 1] : [1, 1];
    return { period: earliest + index, share, whole };
  });
}

/** The source period in which a target ends, and how far through it that is: in days, or in target periods. */
export function holderOf({ source, target, byDay }: Conversion, period: number): Term {
  const last = lastDayOf(target, period);
  const holder = periodOf(source, last);
  const [opens, closes] = [firstDayOf(source, holder), lastDayOf(source, holder)];
  const [earliest, latest] = byDay ? [opens, closes] : endingIn(target, opens, closes);
  return { period: holder, share: (byDay ? last : period) - earliest + 1, whole: latest - earliest + 1 };
}

/** The slot of the one source period that LAST gives a target, or -1. */
export function latestSlot({ source, target }: Conversion, period: number, slotOf: (period: number) => number): number {
  const [earliest, latest] = endingIn(source, firstDayOf(target, period), lastDayOf(target, period));
  let slot = -1;
  for (let one = latest; one >= earliest && slot < 0; one--) slot = slotOf(one);
  return slot;
}

/** How the target periods are blended, and the slots of the source that the blend's steps stand for. */
export function planBlend(
  conversion: Conversion,
  periods: ArrayLike<number>,
  slotOf: (period: number) => number,
): { blend: Omit<Blend, 'skipsNA' | 'exact'>; slots: Int32Array } {
  const { method, byDay } = conversion;
  const stepOf = new Map<number, number>();
  const starts = new Int32Array(periods.length + 1);
  const [steps, shares, wholes]: number[][] = [[], [], []];
  for (let index = 0; index < periods.length; index++) {
    for (const { period, share, whole } of termsOf(conversion, periods[index])) {
      const slot = slotOf(period);
      if (slot < 0) continue;
      if (!stepOf.has(slot)) stepOf.set(slot, stepOf.size);
      steps.push(stepOf.get(slot) as number);
      shares.push(share);
      wholes.push(whole);
    }
    starts[index + 1] = steps.length;
  }
  return {
    blend: {
      kind: method === 'AVERAGE' ? 'mean' : 'sum',
      weighted: byDay,
      starts,
      steps: Int32Array.from(steps),
      shares: Int32Array.from(shares),
      wholes: Int32Array.from(wholes),
    },
    slots: Int32Array.from(stepOf.keys()),
  };
}
