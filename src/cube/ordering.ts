// Stable sorting of cells, in time that follows their number. A key is read as a row of 32-bit words: a radix sort
// orders by one word, and only the runs that tie go on to the next.
import { trimmed } from './slot-lists.ts';
import { type Cell, isNA } from './types.ts';

export interface SortKey {
  /** Numbers or texts, with NA among them. */
  readonly cells: Float64Array | readonly Cell[];
  readonly descending?: boolean;
  readonly naFirst?: boolean;
  /** How texts compare, where that is not by their character codes. */
  readonly collate?: (first: string, second: string) => number;
}

const INSERTION_RUN = 24;
const RADIX_RUN = 512;
const DIGIT_BITS = 11;
const DIGITS = 1 << DIGIT_BITS;

/** 0, 1, 2 and so on. */
export function counting(length: number): Int32Array {
  const indexes = new Int32Array(length);
  for (let index = 0; index < length; index++) indexes[index] = index;
  return indexes;
}

/** The indexes of `length` cells in the order of the keys, of which the first counts most. Ties keep their order. */
export function sortedIndexes(length: number, keys: readonly SortKey[]): Int32Array {
  return keys.reduceRight(sortedBy, counting(length));
}

function sortedBy(indexes: Int32Array, key: SortKey): Int32Array {
  const { cells, naFirst } = key;
  let missing = 0;
  for (let at = 0; at < indexes.length; at++) if (isNA(cells[indexes[at]])) missing++;
  const present = indexes.length - missing;
  const sorted = new Int32Array(indexes.length);
  const values = naFirst ? sorted.subarray(missing) : sorted.subarray(0, present);
  for (let [at, value, blank] = [0, 0, naFirst ? 0 : present]; at < indexes.length; at++) {
    if (isNA(cells[indexes[at]])) sorted[blank++] = indexes[at];
    else values[value++] = indexes[at];
  }
  if (key.collate || present < RADIX_RUN) compareSort(values, 0, present, comparison(key));
  else wordSort(values, key);
  return sorted;
}

type Comparison = (first: number, second: number) => number;

function comparison({ cells, descending, collate }: SortKey): Comparison {
  const sign = descending ? -1 : 1;
  if (collate) return (first, second) => sign * collate(cells[first] as string, cells[second] as string);
  return (first, second) => (cells[first] < cells[second] ? -sign : cells[first] > cells[second] ? sign : 0);
}

function compareSort(indexes: Int32Array, from: number, to: number, compare: Comparison): void {
  if (to - from > INSERTION_RUN) {
    indexes.subarray(from, to).sort(compare);
    return;
  }
  for (let next = from + 1; next < to; next++) {
    const index = indexes[next];
    let at = next;
    for (; at > from && compare(indexes[at - 1], index) > 0; at--) indexes[at] = indexes[at - 1];
    indexes[at] = index;
  }
}

function wordSort(indexes: Int32Array, key: SortKey): void {
  const { cells } = key;
  const compare = comparison(key);
  const flip = key.descending ? -1 : 0;
  const [allWords, spareWords, spareIndexes] = [0, 1, 2].map(() => new Int32Array(indexes.length));
  const runs = [[0, indexes.length, 0]];
  for (let run = runs.pop(); run; run = runs.pop()) {
    const [from, to, depth] = run;
    const [part, words] = [indexes.subarray(from, to), allWords.subarray(from, to)];
    const goesOn =
      cells instanceof Float64Array
        ? numberWords(cells, part, depth, flip, words)
        : textWords(cells as string[], part, depth, flip, words);
    radixSort(words, part, spareWords.subarray(from, to), spareIndexes.subarray(from, to));
    for (let [start, end] = [from, from + 1]; goesOn && start < to; start = end++) {
      while (end < to && allWords[end] === allWords[start]) end++;
      if (end - start >= RADIX_RUN) runs.push([start, end, depth + 1]);
      else compareSort(indexes, start, end, compare);
    }
  }
}

/** Fills in words whose unsigned order is that of the numbers, and says whether a later word could break a tie. */
function numberWords(
  cells: Float64Array,
  indexes: Int32Array,
  depth: number,
  flip: number,
  words: Int32Array,
): boolean {
  const bits = new DataView(new ArrayBuffer(8));
  let lowBits = 0;
  for (let at = 0; at < indexes.length; at++) {
    // Adding zero turns -0 into 0.
    bits.setFloat64(0, cells[indexes[at]] + 0, true);
    const [high, low] = [bits.getInt32(4, true), bits.getInt32(0, true)];
    const negative = high >> 31;
    words[at] = (depth === 0 ? high ^ (negative | 0x80000000) : low ^ negative) ^ flip;
    lowBits |= low;
  }
  return depth === 0 && lowBits !== 0;
}

function textWords(cells: string[], indexes: Int32Array, depth: number, flip: number, words: Int32Array): boolean {
  const offset = depth * 2;
  let longest = 0;
  for (let at = 0; at < indexes.length; at++) {
    const text = cells[indexes[at]];
    const first = offset < text.length ? text.charCodeAt(offset) : 0;
    const second = offset + 1 < text.length ? text.charCodeAt(offset + 1) : 0;
    words[at] = ((first << 16) | second) ^ flip;
    longest = Math.max(longest, text.length);
  }
  return longest > offset + 2;
}

/** Sorts the words as unsigned numbers, and moves the indexes with them. */
function radixSort(words: Int32Array, indexes: Int32Array, spareWords: Int32Array, spareIndexes: Int32Array): void {
  let varying = 0;
  for (let at = 1; at < words.length; at++) varying |= words[at] ^ words[0];
  let [from, to] = [
    [words, indexes],
    [spareWords, spareIndexes],
  ];
  for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
    if (((varying >>> shift) & (DIGITS - 1)) === 0) continue;
    spreadByDigit(shift, from[0], from[1], to[0], to[1]);
    [from, to] = [to, from];
  }
  if (from[0] === words) return;
  words.set(spareWords);
  indexes.set(spareIndexes);
}

function spreadByDigit(
  shift: number,
  words: Int32Array,
  indexes: Int32Array,
  toWords: Int32Array,
  toIndexes: Int32Array,
): void {
  const starts = new Int32Array(DIGITS + 1);
  for (let at = 0; at < words.length; at++) starts[((words[at] >>> shift) & (DIGITS - 1)) + 1]++;
  for (let digit = 1; digit < DIGITS; digit++) starts[digit] += starts[digit - 1];
  for (let at = 0; at < words.length; at++) {
    const place = starts[(words[at] >>> shift) & (DIGITS - 1)]++;
    toWords[place] = words[at];
    toIndexes[place] = indexes[at];
  }
}

/** The first `count` of `sortedIndexes`, without sorting what cannot be among them. NA comes last. */
export function leadingIndexes(key: SortKey, count: number): Int32Array {
  const { cells } = key;
  const few = cells instanceof Float64Array && count > 0 && count * 16 < cells.length;
  const rivals = few ? contenders(cells, count, key.descending ? -1 : 1) : undefined;
  return sortedBy(rivals && rivals.length >= count ? rivals : counting(cells.length), key).slice(0, count);
}

/** The indexes that, when they are met, beat the worst of `count` earlier cells. The smallest signed cell is best. */
function contenders(cells: Float64Array, count: number, sign: number): Int32Array {
  const best = new Float64Array(count * 2 + 64);
  const indexes = new Int32Array(cells.length);
  let [held, found, bar] = [0, 0, Number.POSITIVE_INFINITY];
  for (let index = 0; index < cells.length; index++) {
    const cell = cells[index] * sign;
    if (!(cell < bar)) continue;
    indexes[found++] = index;
    best[held++] = cell;
    if (held === best.length) [held, bar] = [count, best.sort()[count - 1]];
  }
  return trimmed(indexes, found);
}
