// Statistics of lists that are not empty and hold no NA. They may reorder their lists.
import { NA } from '../cube/types.ts';

export function mean(values: Float64Array): number {
  let sum = 0;
  for (let index = 0; index < values.length; index++) sum += values[index];
  return sum / values.length;
}

/** Of an even count, the mean of the middle two. */
export function median(values: Float64Array): number {
  values.sort();
  return values[(values.length - 1) >> 1] / 2 + values[values.length >> 1] / 2;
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
