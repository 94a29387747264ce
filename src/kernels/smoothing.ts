import { fail } from './arithmetic.ts';
import type { Routine } from './tiles.ts';

export interface Smoothing {
  readonly kind: 'smoothing';
  readonly alpha: number;
  /** The weight of the trend in Holt's method. Single smoothing has no trend. */
  readonly beta: number | undefined;
  /** How many periods ahead each forecast is made. */
  readonly ahead: number;
  readonly skipsNA: boolean;
}

/** The level starts at the first value, and the trend at the slope from that to the next. */
export function smoother({ alpha, beta, ahead, skipsNA }: Smoothing): Routine {
  return (values, from, results, to, count) => {
    const presentFrom = (start: number): number => {
      let index = start;
      while (skipsNA && index < count && Number.isNaN(values[from + index])) index++;
      return index;
    };
    const first = presentFrom(0);
    const second = presentFrom(first + 1);
    let level = values[from + first];
    let trend = beta === undefined || second >= count ? 0 : (values[from + second] - level) / (second - first) || 0;
    results.fill(Number.NaN, to, to + Math.min(count, first + ahead));
    for (let index = first; index + ahead < count; index++) {
      const value = values[from + index];
      if (index > first) {
        const expected = level + trend;
        level = skipsNA && Number.isNaN(value) ? expected : alpha * value + (1 - alpha) * expected;
        trend += (beta ?? 0) * (level - expected);
      }
      const forecast = level + ahead * trend;
      results[to + index + ahead] = Math.abs(forecast) > Number.MAX_VALUE ? fail('overflow') : forecast;
    }
  };
}
