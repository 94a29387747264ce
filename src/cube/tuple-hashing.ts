// The loops over a composite's columns and its hash table, which holds a tuple's index + 1.
import { generate } from '../kernels/generate.ts';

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

type Sieve = (
  columns: readonly Int32Array[],
  from: number,
  to: number,
  bits: Int32Array,
  shift: number,
  kept: Int32Array,
  known: number,
) => number;

/** By the number of columns: loops that set the bit of each row, and that list the rows whose bit is set. */
const sieves = new Map<number, readonly [mark: Sieve, keep: Sieve]>();

function sievesFor(width: number): readonly [Sieve, Sieve] {
  const names = Array.from({ length: width }, (_, base) => `c${base}`);
  const hash = names.map((name, base) => `Math.imul(${name}[row], ${stir(base + 1, 0x2c1b3c6d) | 1})`).join(' ^ ');
  const loop = (body: string): Sieve =>
    generate(
      {},
      `return ([${names}], from, to, bits, shift, kept, length) => {
      for (let row = from; row < to; row++) { const bit = (${hash}) >>> shift; ${body} }
      return length;
    };`,
    );
  const pair = sieves.get(width) ?? [
    loop('bits[bit >>> 5] |= 1 << bit;'),
    loop('if ((bits[bit >>> 5] >>> bit) & 1) kept[length++] = row;'),
  ];
  sieves.set(width, pair);
  return pair;
}

/** Of the first `count` rows of some columns, those that the `sought` columns have too, and a few others. */
export function likelyRows(columns: readonly Int32Array[], count: number, sought: readonly Int32Array[]): Int32Array {
  const [mark, keep] = sievesFor(columns.length);
  const width = Math.min(Math.ceil(Math.log2(sought[0].length * 32)), 30);
  const [bits, kept] = [new Int32Array(2 ** (width - 5)), new Int32Array(count)];
  mark(sought, 0, sought[0].length, bits, 32 - width, kept, 0);
  let length = 0;
  for (let from = 0; from < count; from += TOGETHER * 4) {
    length = keep(columns, from, Math.min(from + TOGETHER * 4, count), bits, 32 - width, kept, length);
  }
  return kept.subarray(0, length);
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
