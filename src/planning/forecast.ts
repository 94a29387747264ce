// Forecasts of one series. Each gives fitted values for the history, and then `length` more.
import { NA } from '../cube/types.ts';
import { DmlError } from '../errors/dml-error.ts';
import { LeastSquares } from './regression.ts';
import { mean } from './statistics.ts';

/** The mean absolute error, as a fraction, over the values that are neither NA nor zero. */
export function meanError(history: Float64Array, fitted: Float64Array): number {
  let [sum, count] = [0, 0];
  for (let period = 0; period < history.length; period++) {
    if (!history[period]) continue;
    sum += Math.abs((history[period] - fitted[period]) / history[period]);
    count++;
  }
  return sum / count;
}

export interface Curve {
  readonly fitted: Float64Array;
  /** `a` and `b` of `a + b * t` or `a * b ** t`, where `t` is `origin` in the first period. */
  readonly coefficients: readonly number[];
}

export function fitCurve(history: Float64Array, length: number, origin: number, exponential: boolean): Curve {
  const squares = new LeastSquares(2);
  const row = new Float64Array(3);
  history.forEach((value, period) => {
    if (exponential ? !(value > 0) : Number.isNaN(value)) return;
    row.set([1, period, exponential ? Math.log(value) : value]);
    squares.add(row);
  });
  if (squares.observations < 2) {
    throw new DmlError(`the forecast needs at least two values ${exponential ? 'above zero' : 'that are not NA'}`);
  }
  const [first, slope] = squares.solve(true).coefficients;
  const restore = exponential ? Math.exp : Number;
  return {
    fitted: new Float64Array(history.length + length).map((_, period) => restore(first + slope * period)),
    coefficients: [restore(first - slope * origin), restore(slope)],
  };
}

/** The state just before the first period. */
export interface WintersStart {
  readonly smoothed: number;
  readonly trend: number;
  readonly seasonal: Float64Array;
}

export interface Winters {
  readonly fitted: Float64Array;
  readonly smoothed: Float64Array;
  readonly seasonal: Float64Array;
  readonly trend: Float64Array;
  /** For the smoothed series, the seasonal index and the trend. */
  readonly weights: readonly number[];
  readonly start: WintersStart;
}

/** A gap takes the mean of its two neighbours, weighted by nearness, or at either end its one neighbour. */
function withoutGaps(history: Float64Array): Float64Array {
  const filled = history.slice();
  let last = -1;
  history.forEach((value, period) => {
    if (Number.isNaN(value)) return;
    for (let gap = last + 1; gap < period; gap++) {
      filled[gap] = last < 0 ? value : history[last] + ((value - history[last]) * (gap - last)) / (period - last);
    }
    last = period;
  });
  if (last < 0) throw new DmlError('the forecast needs values that are not NA');
  return filled.fill(history[last], last);
}

/** The trend joins the means of the first and the last whole cycle. Each index is its season's mean ratio to that slope. */
function estimateStart(values: Float64Array, periodicity: number): WintersStart {
  const cycles = Math.floor(values.length / periodicity);
  if (cycles === 0) {
    throw new DmlError(`WINTERS needs a whole cycle of ${periodicity} periods, and ${values.length} are in status`, {
      fix: 'Widen the status, or give STSMOOTHED, STSEASONAL and STTREND.',
    });
  }
  const means = Array.from({ length: cycles }, (_, cycle) =>
    mean(values.subarray(cycle * periodicity, (cycle + 1) * periodicity)),
  );
  const trend = cycles > 1 ? (means[cycles - 1] - means[0]) / ((cycles - 1) * periodicity) : 0;
  const ratios = new Float64Array(periodicity).map((_, season) => {
    const ratioIn = (middle: number, cycle: number): number => {
      const level = middle + (season - (periodicity - 1) / 2) * trend;
      return level === 0 ? 1 : values[cycle * periodicity + season] / level;
    };
    return mean(Float64Array.from(means, ratioIn));
  });
  const scale = mean(ratios) || 1;
  return {
    smoothed: means[0] - ((periodicity + 1) / 2) * trend,
    trend,
    seasonal: ratios.map((ratio) => ratio / scale),
  };
}

/** Fills the arrays of `into`, by its weights and from its start. A zero divisor leaves that part as it was. */
function smooth(values: Float64Array, into: Winters): void {
  const { fitted, smoothed, seasonal, trend, start } = into;
  const [alpha, beta, gamma] = into.weights;
  const indexes = start.seasonal.slice();
  let [level, slope] = [start.smoothed, start.trend];
  for (let period = 0; period < fitted.length; period++) {
    const season = period % indexes.length;
    const expected = level + slope;
    fitted[period] = expected * indexes[season];
    level = expected;
    if (period >= values.length) continue;
    if (indexes[season] !== 0) level += alpha * (values[period] / indexes[season] - expected);
    if (level !== 0) indexes[season] += beta * (values[period] / level - indexes[season]);
    slope += gamma * (level - expected);
    smoothed[period] = level;
    seasonal[period] = indexes[season];
    trend[period] = slope;
  }
}

const COARSE_WEIGHTS = [0.1, 0.3, 0.5, 0.7, 0.9];
const LEAST_WEIGHT = 0.001;

/** Multiplicative Holt-Winters. A weight that is NA is chosen to make the mean error least. */
export function fitWinters(
  history: Float64Array,
  length: number,
  periodicity: number,
  given: readonly number[],
  start?: WintersStart,
): Winters {
  const values = withoutGaps(history);
  const [smoothed, seasonal, trend] = [values.slice(), values.slice(), values.slice()];
  const fitted = new Float64Array(values.length + length).fill(NA);
  const model = { fitted, smoothed, seasonal, trend, start: start ?? estimateStart(values, periodicity) };
  let [weights, least] = [given.map((weight) => weight || COARSE_WEIGHTS[0]), Infinity];
  const improves = (tried: number[]): boolean => {
    smooth(values, { ...model, weights: tried });
    const error = meanError(history, fitted);
    if (!(error < least - 1e-12)) return false;
    [weights, least] = [tried, error];
    return true;
  };
  const [alphas, betas, gammas] = given.map((weight) => (weight ? [weight] : COARSE_WEIGHTS));
  for (const alpha of alphas) for (const beta of betas) for (const gamma of gammas) improves([alpha, beta, gamma]);
  const free = [0, 1, 2].filter((index) => !given[index]);
  for (let step = 0.1; step >= LEAST_WEIGHT; ) {
    const moves = (index: number, by: number): boolean =>
      improves(weights.with(index, Math.min(1, Math.max(LEAST_WEIGHT, weights[index] + by))));
    if (!free.some((index) => moves(index, step) || moves(index, -step))) step /= 2;
  }
  smooth(values, { ...model, weights });
  return { ...model, weights };
}
