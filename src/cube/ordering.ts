// Stable sorting of cells, in time that follows their number. A run of cells is boiled down to one 32-bit word each and
// sorted by radix; only the stretches that tie go on, to finer words or to the next key.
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

/** A shorter run is sorted by insertion. */
const RADIX_RUN = 40;
const WIDE_DIGIT = 11;
const NARROW_DIGIT = 8;

/** 0, 1, 2 and so on. */
export function counting(length: number): Int32Array {
  const indexes = new Int32Array(length);
  for (let index = 0; index < length; index++) indexes[index] = index;
  return indexes;
}

/** The indexes of `length` cells in the order of the keys, of which the first counts most. Ties keep their order. */
export function sortedIndexes(length: number, keys: readonly SortKey[]): Int32Array {
  return sortIndexes(counting(length), keys);
}

type Comparison = (first: number, second: number) => number;

function comparison([key, ...later]: readonly SortKey[]): Comparison {
  if (!key) return () => 0;
  const { cells, collate } = key;
  const [sign, naSign, next] = [key.descending ? -1 : 1, key.naFirst ? -1 : 1, comparison(later)];
  return (first, second) => {
    const a = cells[first];
    const b = cells[second];
    if (isNA(a) || isNA(b)) return naSign * (Number(isNA(a)) - Number(isNA(b))) || next(first, second);
    return sign * (collate ? collate(a as string, b as string) : a < b ? -1 : a > b ? 1 : 0) || next(first, second);
  };
}

function insertionSort(indexes: Int32Array, from: number, to: number, compare: Comparison): void {
  for (let next = from + 1; next < to; next++) {
    const index = indexes[next];
    let at = next;
    for (; at > from && compare(indexes[at - 1], index) > 0; at--) indexes[at] = indexes[at - 1];
    indexes[at] = index;
  }
}

/** Indexes that agree in all keys before `key`, and in the first `offset` characters of that. */
interface Run {
  readonly from: number;
  readonly to: number;
  readonly key: number;
  readonly offset: number;
}

/** What a filler of words returns when equal words mean equal cells. Otherwise it returns the offset to go on at. */
const SETTLED = -1;

/** Sorts in place. */
function sortIndexes(indexes: Int32Array, keys: readonly SortKey[]): Int32Array {
  const comparisons = keys.map((_, key) => comparison(keys.slice(key)));
  const runs: Run[] = [];
  const order = (from: number, to: number, key: number, offset: number): void => {
    if (to - from < RADIX_RUN) insertionSort(indexes, from, to, comparisons[key]);
    else if (keys[key].collate) indexes.subarray(from, to).sort(comparisons[key]);
    else runs.push({ from, to, key, offset });
  };
  if (keys.length > 0) order(0, indexes.length, 0, 0);
  const [allWords, spareWords, spareIndexes] =
    runs.length > 0 ? [0, 1, 2].map(() => new Int32Array(indexes.length)) : [];
  for (let run = runs.pop(); run; run = runs.pop()) {
    const { from, to } = run;
    const [part, words] = [indexes.subarray(from, to), allWords.subarray(0, to - from)];
    const offset = fillWords(keys[run.key], part, run.offset, words);
    radixSort(words, part, spareWords.subarray(0, to - from), spareIndexes.subarray(0, to - from));
    const key = offset === SETTLED ? run.key + 1 : run.key;
    if (key < keys.length) forEachTie(words, (start, end) => order(from + start, from + end, key, Math.max(offset, 0)));
  }
  return indexes;
}

function forEachTie(words: Int32Array, visit: (start: number, end: number) => void): void {
  for (let end = 1; end < words.length; end++) {
    if (words[end] !== words[end - 1]) continue;
    const start = end - 1;
    while (end < words.length && words[end] === words[start]) end++;
    visit(start, end);
  }
}

/** Fills in words whose unsigned order agrees with that of the cells. NA is first set apart from the rest. */
function fillWords(key: SortKey, indexes: Int32Array, offset: number, words: Int32Array): number {
  const { cells } = key;
  const flip = key.descending ? -1 : 0;
  const next =
    cells instanceof Float64Array
      ? numberWords(cells, indexes, flip, words)
      : textWords(cells, indexes, offset, flip, words);
  if (next !== undefined) return next;
  let missing = 0;
  for (let at = 0; at < indexes.length; at++) {
    const blank = Number(isNA(cells[indexes[at]]));
    words[at] = key.naFirst ? 1 - blank : blank;
    missing += blank;
  }
  return missing === indexes.length ? SETTLED : offset;
}

function digitBits(length: number): number {
  return length < 1 << WIDE_DIGIT ? NARROW_DIGIT : WIDE_DIGIT;
}

/** Spreads the run's own range over the words, so its least and its greatest number always part. Undefined on NA. */
function numberWords(cells: Float64Array, indexes: Int32Array, flip: number, words: Int32Array): number | undefined {
  let least = cells[indexes[0]];
  let most = least;
  let whole = true;
  for (let at = 0; at < indexes.length; at++) {
    const cell = cells[indexes[at]];
    if (Number.isNaN(cell)) return undefined;
    if (cell < least) least = cell;
    if (cell > most) most = cell;
    whole &&= Math.floor(cell) === cell;
  }
  const exact = least === most || (whole && most - least < 2 ** 32);
  // Halving keeps the widest range finite.
  const shrink = Number.isFinite(most - least) ? 1 : 0.5;
  const range = exact ? 1 : most * shrink - least * shrink;
  const top = exact ? 1 : 2 ** Math.min(32, 3 * digitBits(indexes.length)) - 1;
  for (let at = 0; at < indexes.length; at++) {
    words[at] = (((cells[indexes[at]] * shrink - least * shrink) / range) * top) ^ flip;
  }
  return exact ? SETTLED : 0;
}

/** A word holds four characters if each fits a byte, and otherwise two. Undefined on NA. */
function textWords(
  cells: readonly Cell[],
  indexes: Int32Array,
  offset: number,
  flip: number,
  words: Int32Array,
  width = 4,
): number | undefined {
  const bits = width === 4 ? 8 : 16;
  let longest = 0;
  // The texts lie all over the heap, and a loop that does little else waits for many of them at once.
  for (let at = 0; at < indexes.length; at++) {
    const text = cells[indexes[at]];
    if (typeof text !== 'string') return undefined;
    if (text.length > longest) longest = text.length;
  }
  for (let at = 0; at < indexes.length; at++) {
    const text = cells[indexes[at]] as string;
    const count = Math.min(width, text.length - offset) | 0;
    let word = 0;
    let codes = 0;
    for (let index = 0; index < count; index++) {
      const code = text.charCodeAt(offset + index);
      codes |= code;
      word |= code << (32 - bits - index * bits);
    }
    if (codes >> bits > 0) return textWords(cells, indexes, offset, flip, words, 2);
    words[at] = word ^ flip;
  }
  return longest > offset + width ? offset + width : SETTLED;
}

/** Sorts the words as unsigned numbers, and moves the indexes with them. */
function radixSort(words: Int32Array, indexes: Int32Array, spareWords: Int32Array, spareIndexes: Int32Array): void {
  const bits = digitBits(words.length);
  const varying = varyingBits(words);
  const starts = new Int32Array(1 << bits);
  let [from, to] = [
    [words, indexes],
    [spareWords, spareIndexes],
  ];
  for (let shift = 0; shift < 32; shift += bits) {
    if (((varying >>> shift) & (starts.length - 1)) === 0) continue;
    findStarts(from[0], shift, starts);
    spreadByDigit(from, to, shift, starts);
    [from, to] = [to, from];
  }
  if (from[0] === words) return;
  words.set(spareWords);
  indexes.set(spareIndexes);
}

function varyingBits(words: Int32Array): number {
  const [first] = words;
  let varying = 0;
  for (let at = 1; at < words.length; at++) varying |= words[at] ^ first;
  return varying;
}

/** Where the words with each digit will begin. */
function findStarts(words: Int32Array, shift: number, starts: Int32Array): void {
  const mask = starts.length - 1;
  starts.fill(0);
  for (let at = 0; at < words.length; at++) starts[(words[at] >>> shift) & mask]++;
  let start = 0;
  for (let digit = 0; digit <= mask; digit++) {
    const count = starts[digit];
    starts[digit] = start;
    start += count;
  }
}

function spreadByDigit(
  [words, indexes]: Int32Array[],
  [toWords, toIndexes]: Int32Array[],
  shift: number,
  starts: Int32Array,
): void {
  const mask = starts.length - 1;
  for (let at = 0; at < words.length; at++) {
    const place = starts[(words[at] >>> shift) & mask]++;
    toWords[place] = words[at];
    toIndexes[place] = indexes[at];
  }
}

/** The first `count` of `sortedIndexes`, without sorting what cannot be among them. NA comes last. */
export function leadingIndexes(key: SortKey, count: number): Int32Array {
  const { cells } = key;
  const few = cells instanceof Float64Array && count > 0 && count * 16 < cells.length;
  const rivals = few ? contenders(cells, count, key.descending ? -1 : 1) : undefined;
  return sortIndexes(rivals && rivals.length >= count ? rivals : counting(cells.length), [key]).slice(0, count);
}

/** The indexes that, when they are met, beat the worst of `count` earlier cells. The smallest signed cell is best. */
function contenders(cells: Float64Array, count: number, sign: number): Int32Array {
  const best = new Float64Array(count * 2 + 64);
  const indexes = new Int32Array(cells.length);
  let held = 0;
  let found = 0;
  let bar = Number.POSITIVE_INFINITY;
  for (let index = 0; index < cells.length; index++) {
    const cell = cells[index] * sign;
    if (!(cell < bar)) continue;
    indexes[found++] = index;
    best[held++] = cell;
    if (held < best.length) continue;
    held = count;
    bar = best.sort()[count - 1];
  }
  return trimmed(indexes, found);
}
