/** Why a cell has no value that could be stored. */
const FAULT_KINDS = ['zero', 'overflow', 'inexact', 'range', 'root', 'bit', 'buckets'] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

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

/**
 * Text that notes a fault and gives 0. V8 hoists nothing out of a loop that holds code which has never run, and that
 * halves its speed, so generated code only sets these locals. `value` must be a plain name.
 */
export function failing(kind: FaultKind, value?: string): string {
  return `(fault || (fault = ${FAULT_KINDS.indexOf(kind) + 1}${value ? `, faulty = ${value}` : ''}), 0)`;
}

export function mayFault(text: string): boolean {
  return text.includes('fault');
}

export const FAULT_LOCALS = 'let fault = 0, faulty = 0;';
/** Leaves the innermost loop once a fault has been noted. What follows the loop then calls `raise`. */
export const STOP_AT_FAULT = 'if (fault !== 0) break;';

/** Throws the fault that generated code has noted. */
export function raise(fault: number, faulty: number): never {
  throw new Fault(FAULT_KINDS[fault - 1], faulty);
}

/** The largest count of units that a double holds along with all below it. */
export const EXACT_LIMIT = Number.MAX_SAFE_INTEGER;

/**
 * The nearest whole number, with halves away from zero. A double that misses a half only by its own rounding error,
 * as 1.005 * 100 does, counts as the half that was meant.
 */
export function roundHalfAway(value: number): number {
  // Neither NA nor the sign takes a branch.
  if (Math.abs(value) >= 1e14 + 0.5) return Math.sign(value) * Math.round(Math.abs(value));
  return Math.trunc(value * (1 + Number.EPSILON) + (0.5 - Number(value < -0.25))) + 0;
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
