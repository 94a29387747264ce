// Finds a few tuples among many without a hash table of them. One pass turns most away by a bit for each hash, and
// the rest are grouped together with those that are sought.
import { loopOf } from '../kernels/generate.ts';
import { pick, straightList } from './slot-lists.ts';
import { groupRows, plainKey } from './tuple-groups.ts';
import { stir } from './tuple-hashing.ts';

/** For each tuple that is sought. */
const BITS = 128;
/** Calls start short, so that V8 compiles the loop once, and not again to enter it halfway. */
const FIRST_ROWS = 16;

/** Runs a statement about each row's `bit`, which is in `bits[word]`. It may add to `count`, which is returned. */
function eachBit(
  columns: readonly Int32Array[],
  length: number,
  arrays: { bits: Int32Array },
  statement: string,
): number {
  const terms = columns.map((_, base) => `Math.imul(column${base}[row], ${stir(base + 1, 0x2c1b3c6d) | 1})`);
  const statements = `let count = counted | 0;
    for (let row = from | 0; row < to; row++) {
      const bit = (${terms.join(' ^ ')}) >>> ${27 - Math.log2(arrays.bits.length)}, word = bit >>> 5;
      ${statement}
    }
    return count;`;
  const inputs = { ...arrays, ...Object.fromEntries(columns.map((column, base) => [`column${base}`, column])) };
  const text = { scratch: () => ({}), inputs, parameters: 'from, to, counted', statements };
  const loop = loopOf<(from: number, to: number, counted: number) => number>(text, true);
  let count = 0;
  for (let from = 0, to = 0; from < length; from = to) {
    to = Math.min(from + FIRST_ROWS + (from >> 6), length);
    count = loop(from, to, count);
  }
  return count;
}

/** For each row of `sought`, its equal among the first `count` rows of some columns, or -1. `sizes` bound their slots. */
export function scanFor(
  columns: readonly Int32Array[],
  count: number,
  sought: readonly Int32Array[],
  sizes: readonly number[],
): Int32Array {
  const { length } = sought[0];
  const bits = new Int32Array(2 ** Math.min(Math.ceil(Math.log2((length * BITS) / 32)), 25));
  // Pages that are never written cost nothing.
  const arrays = { bits, rows: new Int32Array(count) };
  eachBit(sought, length, { bits }, 'bits[word] |= 1 << bit;');
  const left = eachBit(columns, count, arrays, 'if ((bits[word] >>> bit) & 1) rows[count++] = row;');
  const candidates = arrays.rows.subarray(0, left);
  const keys = columns.map((own, base) => {
    const column = new Int32Array(left + length);
    const [slots, size] = [sought[base], sizes[base]];
    // NA stands for a slot that no tuple has.
    pick(own, candidates, column).set(slots.includes(-1) ? slots.map((slot) => (slot < 0 ? size : slot)) : slots, left);
    return plainKey(column, size + 1);
  });
  // Candidates come first, so a group that has one starts with it.
  const { into, firsts } = groupRows(straightList(left + length), keys, left + length);
  const tuples = new Int32Array(left + length).fill(-1);
  tuples.set(candidates);
  return pick(tuples, pick(firsts, into.subarray(left)));
}
