// Set operations on ordered lists of slots. Each takes time in proportion to its lists, however large the dimension.
import { unrolled } from '../kernels/unrolled.ts';
import { type Dimension, rankFinder } from './dimension.ts';
import { withRoom } from './members.ts';

export const NO_SLOTS = new Int32Array(0);

/** Making a typed array costs as much as a whole pass of a loop, so the one-value lists of this many slots are kept. */
const KEPT_SINGLES = 1 << 14;
const singles: Int32Array[] = [];

export function onlySlot(slot: number): Int32Array {
  while (slot < KEPT_SINGLES && singles.length <= slot) singles.push(new Int32Array(1).fill(singles.length));
  const single = slot < KEPT_SINGLES ? singles[slot] : new Int32Array(1);
  single[0] = slot;
  return single;
}

/** Arrays by slot that hold only zeros. A borrower clears the flags that it set before it gives one back. */
const spareFlags: Uint8Array[] = [];

function borrowFlags({ slotCount }: Dimension): Uint8Array {
  const flags = spareFlags.pop();
  return flags && flags.length >= slotCount ? flags : new Uint8Array(slotCount * 2);
}

export function setFlags(marks: Uint8Array, slots: Int32Array, value: number): void {
  for (let index = 0; index < slots.length; index++) marks[slots[index]] = value;
}

/** The first `length` entries. A short list does not hold on to a long buffer. */
export function trimmed(slots: Int32Array, length: number): Int32Array {
  return length * 2 < slots.length ? slots.slice(0, length) : slots.subarray(0, length);
}

/** The slots that pass a test. On a long list it is ten times as quick as a typed array's own `filter`. */
export function kept(slots: Int32Array, passes: (slot: number, index: number) => boolean | number): Int32Array {
  const result = new Int32Array(slots.length);
  let length = 0;
  for (let index = 0; index < slots.length; index++) if (passes(slots[index], index)) result[length++] = slots[index];
  return trimmed(result, length);
}

/** Collects slots, each once, in the order in which they come. */
export class SlotCollector {
  /** Entries from `length` on mean nothing. */
  slots: Int32Array = new Int32Array(16);
  length = 0;
  private readonly flags: Uint8Array;

  constructor(dimension: Dimension) {
    this.flags = borrowFlags(dimension);
  }

  has(slot: number): boolean {
    return this.flags[slot] === 1;
  }

  /** A negative slot or NA is no value, and is dropped. */
  add(slot: number): void {
    if (!(slot >= 0) || this.flags[slot] === 1) return;
    if (this.length === this.slots.length) this.slots = withRoom(this.slots, this.length + 1);
    this.flags[slot] = 1;
    this.slots[this.length++] = slot;
  }

  addAll(slots: ArrayLike<number>): void {
    for (let index = 0; index < slots.length; index++) this.add(slots[index]);
  }

  /** Ends its use. */
  finish(): Int32Array {
    const slots = trimmed(this.slots, this.length);
    setFlags(this.flags, slots, 0);
    spareFlags.push(this.flags);
    return slots;
  }
}

/** Each slot of the lists once, in order of first appearance. */
export function distinct(dimension: Dimension, lists: readonly ArrayLike<number>[]): Int32Array {
  const collector = new SlotCollector(dimension);
  for (const list of lists) collector.addAll(list);
  return collector.finish();
}

/** As `distinct`, for lists that each hold no slot twice. */
export function united(dimension: Dimension, lists: readonly Int32Array[]): Int32Array {
  return lists.length === 1 ? lists[0] : distinct(dimension, lists);
}

/** The distinct values of the lists, ascending. */
export function sortedUnion(lists: readonly Int32Array[]): Int32Array {
  const length = lists.reduce((sum, list) => sum + list.length, 0);
  const span = Math.max(-1, ...lists.map(greatest)) + 1;
  if (length * 64 > span) {
    const marks = new Int32Array(span);
    for (const list of lists) mark(marks, list);
    return negativesIn(marks);
  }
  return Int32Array.from(new Set(lists.flatMap((list) => [...list]))).sort();
}

function greatest(list: Int32Array): number {
  let most = -1;
  for (let index = 0; index < list.length; index++) most = Math.max(most, list[index]);
  return most;
}

function mark(marks: Int32Array, list: Int32Array): void {
  for (let index = 0; index < list.length; index++) marks[list[index]] = -1;
}

function sift(dimension: Dimension, slots: Int32Array, others: Int32Array, wanted: number): Int32Array {
  const among = borrowFlags(dimension);
  const result = new Int32Array(slots.length);
  setFlags(among, others, 1);
  let length = 0;
  for (let index = 0; index < slots.length; index++) {
    result[length] = slots[index];
    length += among[slots[index]] ^ wanted ^ 1;
  }
  setFlags(among, others, 0);
  spareFlags.push(among);
  return trimmed(result, length);
}

/** The slots that are also among `others`, in their own order. */
export function within(dimension: Dimension, slots: Int32Array, others: Int32Array): Int32Array {
  const { members } = dimension;
  if (others === members.order) return slots;
  return slots === members.order ? inDimensionOrder(dimension, others) : sift(dimension, slots, others, 1);
}

export function without(dimension: Dimension, slots: Int32Array, others: Int32Array): Int32Array {
  return others.length === 0 ? slots : sift(dimension, slots, others, 0);
}

export function inDimensionOrder(dimension: Dimension, slots: Int32Array): Int32Array {
  const { members } = dimension;
  if (slots === members.order || slots.length < 2) return slots;
  if (slots.length * 64 >= members.order.length) return sift(dimension, members.order, slots, 1);
  return slots
    .map((slot) => members.positionOf(slot))
    .sort()
    .map((position) => members.order[position]);
}

const bytesOf = ({ buffer, byteOffset, byteLength }: Int32Array): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

export function sameOrder(first: Int32Array, second: Int32Array): boolean {
  if (first === second) return true;
  if (first.length !== second.length) return false;
  if (first.length >= LONG_LIST) return Buffer.compare(bytesOf(first), bytesOf(second)) === 0;
  for (let index = 0; index < first.length; index++) if (first[index] !== second[index]) return false;
  return true;
}

const LONG_LIST = 4096;
const straightLists = new WeakMap<Int32Array, boolean>();

/** Whether a long list is 0, 1, 2 and so on, as most dimensions are: cells along it can then be read where they lie. */
export function isStraight(slots: Int32Array): boolean {
  if (slots.length < LONG_LIST) return false;
  let straight = straightLists.get(slots);
  if (straight === undefined) {
    let index = 0;
    while (index < slots.length && slots[index] === index) index++;
    straight = index === slots.length;
    straightLists.set(slots, straight);
  }
  return straight;
}

/** 0, 1, 2 and so on. All such lists share one buffer. */
export function straightList(length: number): Int32Array {
  if (length > counting.length) {
    counting = new Int32Array(Math.ceil(length * 1.125));
    for (let index = 0; index < counting.length; index++) counting[index] = index;
  }
  const list = counting.subarray(0, length);
  if (length >= LONG_LIST) straightLists.set(list, true);
  return list;
}

let counting = NO_SLOTS;

const gather = unrolled<[values: Int32Array, indexes: Int32Array, picked: Int32Array]>({
  parameters: 'values, indexes, picked',
  reads: 'const value# = values[indexes[@]];',
  writes: 'picked[@] = value#;',
});

/** The values at the indexes, which `picked` may replace. */
export function pick(
  values: Int32Array,
  indexes: Int32Array,
  picked: Int32Array = new Int32Array(indexes.length),
): Int32Array {
  gather(indexes.length, values, indexes, picked);
  return picked;
}

/** The indexes at which a list is negative. */
export function negativesIn(values: Int32Array): Int32Array {
  let count = 0;
  for (let index = 0; index < values.length; index++) count += values[index] >>> 31;
  if (count === values.length) return straightList(count);
  const indexes = new Int32Array(count);
  for (let index = 0, found = 0; found < count; index++) if (values[index] < 0) indexes[found++] = index;
  return indexes;
}

/** A list that was kept for a while, less the values that have been deleted since. */
export function stillLive({ members }: Dimension, slots: Int32Array): Int32Array {
  if (members.order.length === members.keys.length) return slots;
  const known = checked.get(slots);
  if (known?.version === members.version) return known.live;
  const live = slots.filter((slot) => members.positionOf(slot) >= 0);
  checked.set(slots, { version: members.version, live });
  return live;
}

const checked = new WeakMap<Int32Array, { version: number; live: Int32Array }>();

const SHORT_LIST = 32;

const finders = new WeakMap<Int32Array, (slot: number) => number>();

/** Where a slot stands in a list, counting from 0, or -1. For callers with nowhere to keep a `rankFinder`. */
export function rankIn(dimension: Dimension, slots: Int32Array, slot: number): number {
  if (slots === dimension.members.order) return dimension.members.positionOf(slot);
  if (slots.length <= SHORT_LIST) return slots.indexOf(slot);
  let rankOf = finders.get(slots);
  if (!rankOf) {
    rankOf = rankFinder(dimension, slots);
    finders.set(slots, rankOf);
  }
  return rankOf(slot);
}

function keysIn(cells: ArrayLike<number>, count: number): Int32Array {
  const keys = new Int32Array(count);
  for (let index = 0; index < count; index++) keys[index] = cells[index] >= 0 ? cells[index] : -1;
  return keys;
}

/** At `key + 1`, how many items have a lower key. */
export function startsOf(keys: Int32Array, count: number, keyCount: number): Int32Array {
  const starts = new Int32Array(keyCount + 2);
  for (let index = 0; index < count; index++) if (keys[index] >= 0) starts[keys[index] + 2]++;
  for (let key = 2; key < starts.length; key++) starts[key] += starts[key - 1];
  return starts;
}

function deal(items: Int32Array, keys: Int32Array, starts: Int32Array, sorted: Int32Array): void {
  for (let index = 0; index < items.length; index++) {
    if (keys[index] >= 0) sorted[starts[keys[index] + 1]++] = items[index];
  }
}

/** The items that share each key, in their own order. An item whose key is NA or negative is in no group. */
export class Groups {
  /** Those with the key `k` stand in `items` from `starts[k]` up to `starts[k + 1]`. */
  readonly starts: Int32Array;
  readonly items: Int32Array;

  constructor(items: Int32Array, cells: ArrayLike<number>, keyCount: number) {
    const keys = cells instanceof Int32Array ? cells : keysIn(cells, items.length);
    const starts = startsOf(keys, items.length, keyCount);
    this.items = new Int32Array(starts[keyCount + 1]);
    deal(items, keys, starts, this.items);
    this.starts = starts.subarray(0, keyCount + 1);
  }

  of(key: number): Int32Array {
    const [from, to] = [this.starts[key], this.starts[key + 1]];
    return from < to ? this.items.subarray(from, to) : NO_SLOTS;
  }

  /** The groups of distinct keys, one after another. */
  ofEach(keys: Int32Array): Int32Array {
    const { starts, items } = this;
    const result = new Int32Array(keys.reduce((count, key) => count + starts[key + 1] - starts[key], 0));
    let length = 0;
    for (const key of keys) {
      const end = starts[key + 1];
      for (let at = starts[key]; at < end; at++) result[length++] = items[at];
    }
    return result;
  }
}
