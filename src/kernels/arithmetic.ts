/** Why a cell has no value that could be stored. */
export type FaultKind = 'zero' | 'overflow' | 'inexact' | 'range' | 'root' | 'bit' | 'buckets';

/** Thrown from inside a loop, which knows no names. Whoever started the loop words it and names the cell. */
export class Fault {
  constructor(
    readonly kind: FaultKind,
    readonly value: number = Number.NaN,
  ) {}
}

export function fail(kind: FaultKind, value?: number): never {
  throw new Fault(kind, value);
}

/** The largest count of units that a double holds along with all below it. */
export const EXACT_LIMIT = Number.MAX_SAFE_INTEGER;

/**
 * The nearest whole number, with halves away from zero. A double that misses a half only by its own rounding error,
 * as 1.005 * 100 does, counts as the half that was meant.
 */
export function roundHalfAway(value: number): number {
  const size = Math.abs(value);
  const rounded = size < 1e14 ? Math.floor(size * (1 + Number.EPSILON) + 0.5) : Math.round(size);
  return value < 0 ? 0 - rounded : rounded;
}

/** The sign is the dividend's. Whole operands take a far quicker instruction than `%` on doubles does. */
export function remainder(dividend: number, divisor: number): number {
  const whole = (dividend | 0) === dividend && (divisor | 0) === divisor && dividend >= 0;
  return whole ? (dividend | 0) % (divisor | 0) : (dividend % divisor) + 0;
}

/**
 * Text for "`value`, or `picks[0]` where that is NA", with no branch to mispredict on scattered NA. `value` must be a
 * plain name, and `picks` a Float64Array of two cells.
 */
export function unlessNA(value: string, picks: string): string {
  return `(${picks}[1] = ${value}, ${picks}[(${value} >= ${-Number.MAX_VALUE}) | 0])`;
}
