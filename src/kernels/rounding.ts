// Rounding to a multiple or to decimal places. Whole operands, which exact numbers are, never pass through a fraction.
import { EXACT_LIMIT, remainder, roundHalfAway } from './arithmetic.ts';

const LARGEST_EXPONENT = 308;
let tens: Float64Array | undefined;

function tenTo(exponent: number): number {
  tens ??= Float64Array.from({ length: LARGEST_EXPONENT + 1 }, (_, power) => Number(`1e${power}`));
  return tens[Math.min(exponent, LARGEST_EXPONENT)];
}

/** Halves go away from zero. */
export function nearestMultiple(value: number, multiple: number): number {
  const step = Math.abs(multiple);
  const count = value / step;
  if (Math.abs(count) > EXACT_LIMIT) return value;
  if (Math.abs(value) > 1e13 && Number.isInteger(value) && Number.isInteger(step)) {
    const rest = value % step;
    return value - rest + (Math.abs(rest) * 2 >= step ? Math.sign(value) * step : 0);
  }
  // 3 / 10 is the double nearest to 0.3, and 3 * 0.1 is not.
  return step < 1 && Number.isInteger(1 / step) ? roundHalfAway(count) / (1 / step) : roundHalfAway(count) * step;
}

export function roundToPlaces(value: number, places: number): number {
  if (places < 0) return nearestMultiple(value, tenTo(-places));
  const shifted = value * tenTo(places);
  return Math.abs(shifted) > EXACT_LIMIT ? value : roundHalfAway(shifted) / tenTo(places);
}

export function cutToPlaces(value: number, places: number): number {
  if (places < 0) return value - remainder(value, tenTo(-places));
  const [size, unit] = [Math.abs(value), tenTo(places)];
  if (size * unit > EXACT_LIMIT) return value;
  // 0.29 * 100 falls just short of 29, so the nearest count is tried first.
  const count = Math.round(size * unit);
  const cut = (count / unit > size ? count - 1 : count) / unit;
  return value < 0 ? 0 - cut : cut;
}

/** What is left after taking the nearest multiple of the divisor. A tie takes the even multiple, as in IEEE 754. */
export function nearestRemainder(dividend: number, divisor: number): number {
  const step = Math.abs(divisor);
  const rest = remainder(dividend, step);
  const twice = Math.abs(rest) * 2;
  const over = twice > step || (twice === step && Math.abs(dividend % (2 * step)) > step);
  return over ? rest - Math.sign(dividend) * step : rest;
}
