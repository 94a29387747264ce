// A counter-based generator: the two seeds are one 62-bit counter, and each number is a hash of it.

/** Two 31-bit words, low first. */
export type Seeds = Int32Array;

const WORD_MASK = 0x7fffffff;
/** Odd, so the low word takes every value before it repeats. */
const STEP = 0x4f1bbcdd;

function scramble(word: number): number {
  let bits = Math.imul(word ^ (word >>> 16), 0x7feb352d);
  bits = Math.imul(bits ^ (bits >>> 15), 0x846ca68b);
  return bits ^ (bits >>> 16);
}

/** Advances the seeds, and returns a number from 0 up to but not including 1. */
export function drawUniform(seeds: Seeds): number {
  const low = (seeds[0] + STEP) & WORD_MASK;
  const high = (seeds[1] + (low < STEP ? 1 : 0)) & WORD_MASK;
  seeds[0] = low;
  seeds[1] = high;
  const first = scramble(scramble(low) + scramble(~high));
  return ((first >>> 6) * 2 ** 27 + (scramble(first ^ low) >>> 5)) / 2 ** 53;
}

/** A standard normal deviate, by the Box-Muller transform. */
export function drawNormal(seeds: Seeds): number {
  return Math.sqrt(-2 * Math.log(1 - drawUniform(seeds))) * Math.cos(2 * Math.PI * drawUniform(seeds));
}
