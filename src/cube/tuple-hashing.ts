// The loops over a composite's columns and its hash table, which holds a tuple's index + 1.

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
