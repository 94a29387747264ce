// The worth of a series of cash flows, one for each period. The first is not discounted.
import { NA } from '../cube/types.ts';

export function presentValue(flows: Float64Array, rate: number): number {
  const discount = 1 / (1 + rate);
  let value = 0;
  for (let period = flows.length - 1; period >= 0; period--) value = value * discount + flows[period];
  return value;
}

/** It has the sign of the present value. Compounding forwards under a negative rate keeps every term small. */
function worth(flows: Float64Array, rate: number): number {
  if (rate >= 0) return presentValue(flows, rate);
  let value = 0;
  for (let period = 0; period < flows.length; period++) value = value * (1 + rate) + flows[period];
  return value;
}

const [LOWEST_RATE, HIGHEST_RATE] = [-0.999, 100];
const STEPS = 40;

/** The rate at which the flows are worth nothing, or NA. The search goes out from zero, and takes the first that it meets. */
export function internalRate(series: Float64Array): number {
  // Periods with no flow at either end change no root, and would let the worth fade to zero.
  const flows = series.subarray(series.findIndex(Boolean), series.findLastIndex(Boolean) + 1);
  if (!flows.some((flow) => flow > 0) || !flows.some((flow) => flow < 0)) return NA;
  const sign = Math.sign(worth(flows, 0));
  if (sign === 0) return 0;
  const rateAt = (step: number, end: number): number => (1 + end) ** ((step / STEPS) ** 2) - 1;
  for (let step = 1; step <= STEPS; step++) {
    for (const end of [HIGHEST_RATE, LOWEST_RATE]) {
      const rate = rateAt(step, end);
      if (Math.sign(worth(flows, rate)) !== sign) return rootBetween(flows, rateAt(step - 1, end), rate);
    }
  }
  return NA;
}

/** The Illinois form of the rule of false position. */
function rootBetween(flows: Float64Array, from: number, to: number): number {
  let [old, oldWorth, rate, rateWorth] = [from, worth(flows, from), to, worth(flows, to)];
  for (let round = 0; round < 200 && rateWorth !== 0 && Math.abs(rate - old) > 1e-15 * (1 + Math.abs(rate)); round++) {
    const next = rate - (rate - old) * (rateWorth / (rateWorth - oldWorth));
    const nextWorth = worth(flows, next);
    if (nextWorth > 0 === rateWorth > 0) oldWorth /= 2;
    else {
      old = rate;
      oldWorth = rateWorth;
    }
    rate = next;
    rateWorth = nextWorth;
  }
  return rate;
}
