// Groups and sorts the rows of Int32 columns. Each loop does one simple thing to a block of rows, so that it is
// compiled once and for all, and the processor can wait for many places in memory at once.
import { product } from '../kernels/lanes.ts';
import { unrolled } from '../kernels/unrolled.ts';
import { Groups, pick, straightList } from './slot-lists.ts';

/** A column as a key: each slot in it stands for a rank below `size`. */
export interface KeyColumn {
  readonly column: Int32Array;
  readonly ranks: Int32Array;
  readonly size: number;
}

export interface RowGroups {
  /** The group of each of the rows. Groups are numbered as they are first met. */
  readonly into: Int32Array;
  /** The first row of each group. */
  readonly firsts: Int32Array;
}

const BLOCK_ROWS = 2048;
/** Up to this many keys for each row, a table with a place for every key costs less than hashing. */
const DIRECT_KEYS = 4;

/** The slots themselves as a key. */
export function plainKey(column: Int32Array, slotCount: number): KeyColumn {
  return { column, ranks: straightList(slotCount), size: slotCount };
}

type Ranking = [keys: Float64Array, rows: Int32Array, column: Int32Array, ranks: Int32Array, stride: number];

const addRanks = unrolled<Ranking>({
  parameters: 'keys, rows, column, ranks, stride',
  reads: 'const key# = keys[@] + ranks[column[rows[@]]] * stride;',
  writes: 'keys[@] = key#;',
});

/** Each row's place among all combinations of ranks, first column fastest. */
function keysOf(rows: Int32Array, columns: readonly KeyColumn[], block: Float64Array): Float64Array {
  const keys = block.subarray(0, rows.length).fill(0);
  for (let at = 0, stride = 1; at < columns.length; stride *= columns[at++].size) {
    if (columns[at].size > 1) addRanks(rows.length, keys, rows, columns[at].column, columns[at].ranks, stride);
  }
  return keys;
}

const KEPT_BITS = 19;
/** Every table that starts at up to 8 MB starts here, since fresh pages would cost more than the grouping. */
let keptEntries: Float64Array | undefined;

/** Zeros are written, since a fresh page that is read before it is written is faulted in twice. */
function blankEntries(bits: number, isFirst: boolean): Float64Array {
  const length = 2 ** (bits + 1);
  if (!isFirst || bits > KEPT_BITS) return new Float64Array(length).fill(0);
  keptEntries ??= new Float64Array(2 ** (KEPT_BITS + 1));
  return keptEntries.subarray(0, length).fill(0);
}

/** Numbers whole keys of up to 53 bits. An entry is a key + 1 and its number, and at most two thirds are taken. */
class KeyTable {
  count = 0;
  private bits: number;
  private entries: Float64Array;
  private readonly places = new Int32Array(BLOCK_ROWS);

  constructor(expected: number) {
    this.bits = Math.ceil(Math.log2((expected + BLOCK_ROWS) * 1.6));
    this.entries = blankEntries(this.bits, true);
  }

  number(keys: Float64Array, into: Int32Array): void {
    if ((this.count + keys.length) * 1.5 > 2 ** this.bits) this.grow();
    const { entries, places } = this;
    const mask = entries.length - 1;
    let { count } = this;
    for (let at = 0; at < keys.length; at++) places[at] = placeOf(keys[at] + 1, this.bits);
    // These reads overlap, where the ones that decide a branch would wait in turn.
    for (let at = 0; at < keys.length; at++) into[at] = entries[places[at] + 1];
    for (let at = 0; at < keys.length; at++) {
      const key = keys[at] + 1;
      let place = places[at];
      while (entries[place] !== key && entries[place] !== 0) place = (place + 2) & mask;
      if (entries[place] === 0) {
        entries[place] = key;
        entries[place + 1] = count++;
      }
      into[at] = entries[place + 1];
    }
    this.count = count;
  }

  private grow(): void {
    const old = this.entries;
    this.bits += this.bits < 20 ? 2 : 1;
    const entries = blankEntries(this.bits, false);
    for (let from = 0; from < old.length; from += 2) {
      if (old[from] === 0) continue;
      let place = placeOf(old[from], this.bits);
      while (entries[place] !== 0) place = (place + 2) & (entries.length - 1);
      entries[place] = old[from];
      entries[place + 1] = old[from + 1];
    }
    this.entries = entries;
  }
}

/** By the top bits of the hash, so that growing writes the new table from one end to the other. */
function placeOf(key: number, bits: number): number {
  const mixed = Math.imul(key | 0, 0x9e3779b1) ^ Math.imul((key * 2 ** -32) | 0, 0x85ebca6b);
  return (Math.imul(mixed ^ (mixed >>> 15), 0x2c1b3c6d) >>> (32 - bits)) << 1;
}

/** As `KeyTable`, with a place for every key. */
class DirectTable {
  count = 0;
  private readonly numbers: Int32Array;

  constructor(size: number) {
    this.numbers = new Int32Array(size);
  }

  number(keys: Float64Array, into: Int32Array): void {
    const { numbers } = this;
    let { count } = this;
    for (let at = 0; at < keys.length; at++) {
      const key = keys[at] | 0;
      if (numbers[key] === 0) numbers[key] = ++count;
      into[at] = numbers[key] - 1;
    }
    this.count = count;
  }
}

function firstRows(rows: Int32Array, into: Int32Array, count: number): Int32Array {
  const firsts = new Int32Array(count);
  for (let at = 0, group = 0; group < count; at++) if (into[at] === group) firsts[group++] = rows[at];
  return firsts;
}

/** Puts the rows whose ranks agree in every column in one group. Each must have a rank in each. It helps to know how many groups to expect. */
export function groupRows(rows: Int32Array, columns: readonly KeyColumn[], expected = 0): RowGroups {
  const varying = columns.filter(({ size }) => size > 1);
  let [size, fitting] = [1, 0];
  while (fitting < varying.length && size * varying[fitting].size < Number.MAX_SAFE_INTEGER) {
    size *= varying[fitting++].size;
  }
  const isDirect = size <= Math.min(rows.length * DIRECT_KEYS + BLOCK_ROWS, 2 ** 28);
  const table = isDirect ? new DirectTable(size) : new KeyTable(expected);
  const into = new Int32Array(rows.length);
  const block = new Float64Array(Math.min(BLOCK_ROWS, rows.length));
  const keyed = varying.slice(0, fitting);
  for (let from = 0; from < rows.length; from += BLOCK_ROWS) {
    table.number(keysOf(rows.subarray(from, from + BLOCK_ROWS), keyed, block), into.subarray(from, from + BLOCK_ROWS));
  }
  if (fitting === varying.length) return { into, firsts: firstRows(rows, into, table.count) };
  // The groups so far stand in for the columns that made them.
  const rest = varying.slice(fitting).map((key) => ({ ...key, column: pick(key.column, rows) }));
  const groups = groupRows(straightList(rows.length), [plainKey(into, table.count), ...rest]);
  return { into: groups.into, firsts: pick(rows, groups.firsts) };
}

/** Columns are sorted together while they have no more combinations than this, or than there are rows. */
const MOST_BUCKETS = 1 << 16;

/** Each row's place among all combinations of ranks, first column fastest. There must be under 2^31 of them. */
export function offsetsOf(rows: Int32Array, columns: readonly KeyColumn[]): Int32Array {
  const offsets = new Int32Array(rows.length);
  const block = new Float64Array(Math.min(BLOCK_ROWS, rows.length));
  for (let from = 0; from < rows.length; from += BLOCK_ROWS) {
    offsets.set(keysOf(rows.subarray(from, from + BLOCK_ROWS), columns, block), from);
  }
  return offsets;
}

/** A stable sort by rank, first column fastest. Each row must have a rank in each. */
export function sortRows(unsorted: Int32Array, columns: readonly KeyColumn[]): Int32Array {
  const varying = columns.filter(({ size }) => size > 1);
  const most = Math.min(MOST_BUCKETS, unsorted.length);
  let rows = unsorted;
  for (let from = 0, to = 1; from < varying.length && rows.length > 1; from = to++) {
    const bucketsTo = (end: number): number => product(varying.slice(from, end).map(({ size }) => size));
    while (to < varying.length && bucketsTo(to + 1) <= most) to++;
    rows = new Groups(rows, offsetsOf(rows, varying.slice(from, to)), bucketsTo(to)).items;
  }
  return rows;
}
