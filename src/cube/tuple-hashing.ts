// The loops over a composite's columns and its hash table, which holds a tuple's index + 1.
import { loopOf } from '../kernels/generate.ts';

/** Tuples go through a loop so many at a time. With their hashes at hand, the processor waits for many buckets at once. */
export const TOGETHER = 2048;

export function stir(hash: number, slot: number): number {
  const mixed = Math.imul(hash ^ slot, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

export function stirColumn(hashes: Int32Array, column: Int32Array, from: number, count: number): void {
  for (let at = 0; at < count; at++) hashes[at] = stir(hashes[at], column[from + at]);
}

export function firstCandidates(table: Int32Array, hashes: Int32Array, found: Int32Array): void {
  const mask = table.length - 1;
  for (let at = 0; at < found.length; at++) found[at] = table[hashes[at] & mask] - 1;
}

export function compare(
  own: Int32Array,
  found: Int32Array,
  column: Int32Array,
  from: number,
  differences: Int32Array,
): void {
  for (let at = 0; at < found.length; at++) differences[at] |= own[found[at] & ~(found[at] >> 31)] ^ column[from + at];
}

/**
 * For each row of `sought`, its equal among the first `count` rows of some columns, or -1. It takes one pass, in which
 * a bit for each hash turns most rows away. A word of those bits has a chain of sought rows, and a link is a row + 1.
 */
export function scanFor(columns: readonly Int32Array[], count: number, sought: readonly Int32Array[]): Int32Array {
  const { length } = sought[0];
  const width = Math.min(Math.ceil(Math.log2(length * 32)), 30);
  const found = new Int32Array(length).fill(-1);
  const arrays = {
    ...Object.fromEntries(
      columns.flatMap((column, base) => [
        [`own${base}`, column],
        [`sought${base}`, sought[base]],
      ]),
    ),
    bits: new Int32Array(2 ** (width - 5)),
    firsts: new Int32Array(2 ** (width - 5)),
    nexts: new Int32Array(length),
    found,
  };
  const run = (side: string, rows: number, statement: string): void => {
    const hash = columns.map((_, base) => `Math.imul(${side}${base}[row], ${stir(base + 1, 0x2c1b3c6d) | 1})`);
    const statements = `for (let row = from; row < to; row++) {
      const bit = (${hash.join(' ^ ')}) >>> ${32 - width}, word = bit >>> 5;
      ${statement}
    }`;
    const text = { scratch: () => ({}), inputs: arrays, parameters: 'from, to', statements };
    const loop = loopOf<(from: number, to: number) => void>(text, true);
    for (let from = 0; from < rows; from += TOGETHER) loop(from, Math.min(from + TOGETHER, rows));
  };
  const isEqual = columns.map((_, base) => `own${base}[row] === sought${base}[link - 1]`).join(' && ');
  run('sought', length, 'bits[word] |= 1 << bit; nexts[row] = firsts[word]; firsts[word] = row + 1;');
  run(
    'own',
    count,
    `if ((bits[word] >>> bit) & 1)
    for (let link = firsts[word]; link > 0; link = nexts[link - 1]) if (${isEqual}) found[link - 1] = row;`,
  );
  return found;
}

export function tally(counts: Int32Array, slots: Int32Array): void {
  for (let at = 0; at < slots.length; at++) counts[slots[at]]++;
}

export function enter(table: Int32Array, hashes: Int32Array, from: number, count: number): void {
  const mask = table.length - 1;
  for (let at = 0; at < count; at++) {
    let bucket = hashes[at] & mask;
    while (table[bucket] > 0) bucket = (bucket + 1) & mask;
    table[bucket] = from + at + 1;
  }
}
