// Statistics of lists that are not empty and hold no NA. They may reorder their lists.
import { NA } from '../cube/types.ts';
import { type Ranking, ranker } from '../kernels/ranking.ts';

export function mean(values: Float64Array): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index];
  return sum / values.length;
}

/** Moves the values of a stretch that are less than the pivot, or with `ties` equal too, to its front. It takes no branch. */
function partition(values: Float64Array, from: number, to: number, pivot: number, ties: number): number {
  let end = from;
  for (let at = from; at < to; at++) {
    const value = values[at];
    values[at] = values[end];
    values[end] = value;
    end = (end + (+(value < pivot) | (ties & +(value <= pivot)))) | 0;
  }
  return end;
}

/** Moves the value that belongs at `place` there, with none greater before it. */
function select(values: Float64Array, place: number): void {
  let [from, to] = [0, values.length];
  for (let rounds = 0; rounds < 64; rounds++) {
    if (to - from < 2) return;
    const pivot = values[(from + to) >>> 1];
    const less = partition(values, from, to, pivot, 0);
    if (place < less) to = less;
    else if (less > from) from = less;
    else from = partition(values, from, to, pivot, 1);
    if (place < from) return;
  }
  values.subarray(from, to).sort();
}

/** Of an even count, the mean of the middle two. */
export function median(values: Float64Array): number {
  const middle = values.length >> 1;
  select(values, middle);
  if (values.length % 2 === 1) return values[middle];
  let below = values[0];
  for (let index = 1; index < middle; index++) if (values[index] > below) below = values[index];
  return below / 2 + values[middle] / 2;
}

/** The lowest of the most frequent values, or NA if none occurs twice. */
export function mode(values: Float64Array): number {
  values.sort();
  let [best, longest, run] = [NA, 1, 1];
  for (let index = 1; index < values.length; index++) {
    run = values[index] === values[index - 1] ? run + 1 : 1;
    if (run <= longest) continue;
    best = values[index];
    longest = run;
  }
  return best;
}

/** Puts the values between -1 and 1 around their mean, where no square overflows. Returns whether they vary. */
function standardise(values: Float64Array): boolean {
  let [least, most] = [values[0], values[0]];
  for (const value of values) [least, most] = [Math.min(least, value), Math.max(most, value)];
  for (let index = 0; index < values.length; index++)
    values[index] = (values[index] / 2 - least / 2) / (most / 2 - least / 2);
  const centre = mean(values);
  for (let index = 0; index < values.length; index++) values[index] -= centre;
  return least < most;
}

/** NA if either list does not vary, as are the other two coefficients. */
export function pearson(xs: Float64Array, ys: Float64Array): number {
  if (!standardise(xs) || !standardise(ys)) return NA;
  let [xx, yy, xy] = [0, 0, 0];
  for (let index = 0; index < xs.length; index++) {
    xx += xs[index] * xs[index];
    yy += ys[index] * ys[index];
    xy += xs[index] * ys[index];
  }
  return Math.max(-1, Math.min(1, xy / Math.sqrt(xx * yy)));
}

function ranked(values: Float64Array, method: Ranking['method']): Float64Array {
  const ranks = new Float64Array(values.length);
  ranker({ kind: 'rank', method }, values.length)(values, 0, ranks, 0, values.length);
  return ranks;
}

export function spearman(xs: Float64Array, ys: Float64Array): number {
  return pearson(ranked(xs, 'AVERAGE'), ranked(ys, 'AVERAGE'));
}

/** Tau-b. Going through the points in order of x, a Fenwick tree counts the earlier ones on either side in y. */
export function kendall(xs: Float64Array, ys: Float64Array): number {
  const { length } = xs;
  const [xRanks, yRanks, turns] = [ranked(xs, 'MIN'), ranked(ys, 'MIN'), ranked(xs, 'UNIQUE')];
  const order = new Int32Array(length);
  for (let point = 0; point < length; point++) order[turns[point] - 1] = point;
  const tree = new Int32Array(length + 1);
  const upTo = (rank: number): number => {
    let count = 0;
    for (let node = rank; node > 0; node &= node - 1) count += tree[node];
    return count;
  };
  let [score, entered, xPairs, yPairs] = [0, 0, 0, 0];
  for (const point of order) {
    for (; entered < xRanks[point] - 1; entered++) {
      for (let node = yRanks[order[entered]]; node <= length; node += node & -node) tree[node]++;
    }
    score += upTo(yRanks[point] - 1) - (entered - upTo(yRanks[point]));
    xPairs += entered;
    yPairs += yRanks[point] - 1;
  }
  return xPairs === 0 || yPairs === 0 ? NA : score / Math.sqrt(xPairs * yPairs);
}
