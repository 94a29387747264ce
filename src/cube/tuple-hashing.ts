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

/** A word of `bits` has the chain of sought rows that starts at its entry in `firsts`. A link is a row + 1. */
interface Sieve {
  readonly sought: readonly Int32Array[];
  readonly shift: number;
  readonly bits: Int32Array;
  readonly firsts: Int32Array;
  readonly nexts: Int32Array;
  readonly found: Int32Array;
}
type SieveLoop = (sieve: Sieve, columns: readonly Int32Array[], from: number, to: number) => void;

/** By the number of columns: a loop that puts rows in a sieve, and one that finds their equals. */
const sieveLoops = new Map<number, readonly [SieveLoop, SieveLoop]>();

function sieveLoopsFor(width: number): readonly [SieveLoop, SieveLoop] {
  const bases = Array.from({ length: width }, (_, base) => base);
  const hash = bases.map((base) => `imul(c${base}[row], ${stir(base + 1, 0x2c1b3c6d) | 1})`).join(' ^ ');
  const isEqual = bases.map((base) => `c${base}[row] === sought[${base}][link - 1]`).join(' && ');
  const loop = (body: string): SieveLoop =>
    generate(
      {},
      `return ({ sought, shift, bits, firsts, nexts, found }, columns, from, to) => {
      const imul = Math.imul, ${bases.map((base) => `c${base} = columns[${base}]`)};
      for (let row = from; row < to; row++) { const bit = (${hash}) >>> shift, word = bit >>> 5; ${body} }
    };`,
    );
  const pair = sieveLoops.get(width) ?? [
    loop('bits[word] |= 1 << bit; nexts[row] = firsts[word]; firsts[word] = row + 1;'),
    loop(`if ((bits[word] >>> bit) & 1)
      for (let link = firsts[word]; link > 0; link = nexts[link - 1]) if (${isEqual}) found[link - 1] = row;`),
  ];
  sieveLoops.set(width, pair);
  return pair;
}

/** For each row of `sought`, its equal among the first `count` rows of some columns, or -1. It takes one pass. */
export function scanFor(columns: readonly Int32Array[], count: number, sought: readonly Int32Array[]): Int32Array {
  const [mark, match] = sieveLoopsFor(columns.length);
  const { length } = sought[0];
  const width = Math.min(Math.ceil(Math.log2(length * 64)), 30);
  const [bits, firsts] = [new Int32Array(2 ** (width - 5)), new Int32Array(2 ** (width - 5))];
  const [nexts, found] = [new Int32Array(length), new Int32Array(length).fill(-1)];
  const sieve = { sought, shift: 32 - width, bits, firsts, nexts, found };
  mark(sieve, sought, 0, length);
  for (let from = 0; from < count; from += TOGETHER) match(sieve, columns, from, Math.min(from + TOGETHER, count));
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
