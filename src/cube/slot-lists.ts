// Set operations on ordered lists of slots. Each takes time in proportion to its lists, however large the dimension.
import { type Dimension, ranksOf } from './dimension.ts';

export const NO_SLOTS = new Int32Array(0);

/** By slot. All zero between calls: whoever sets a flag clears it, and evaluates nothing meanwhile. */
let flags = new Uint8Array(0);

function flagsFor({ slotCount }: Dimension): Uint8Array {
  if (flags.length < slotCount) flags = new Uint8Array(slotCount * 2);
  return flags;
}

function setFlags(marks: Uint8Array, slots: Int32Array, value: number): void {
  for (let index = 0; index < slots.length; index++) marks[slots[index]] = value;
}

/** The first `length` entries. A short list does not hold on to a long buffer. */
export function trimmed(slots: Int32Array, length: number): Int32Array {
  return length * 2 < slots.length ? slots.slice(0, length) : slots.subarray(0, length);
}

/** Each slot of the lists once, in order of first appearance. A negative entry stands for NA, and is dropped. */
export function distinct(dimension: Dimension, lists: readonly Int32Array[]): Int32Array {
  const seen = flagsFor(dimension);
  const total = lists.reduce((count, { length }) => count + length, 0);
  const result = new Int32Array(Math.min(total, dimension.slotCount));
  let length = 0;
  for (const list of lists) {
    for (let index = 0; index < list.length; index++) {
      const slot = list[index];
      if (slot < 0 || seen[slot] === 1) continue;
      seen[slot] = 1;
      result[length++] = slot;
    }
  }
  const slots = trimmed(result, length);
  setFlags(seen, slots, 0);
  return slots;
}

function sift(dimension: Dimension, slots: Int32Array, others: Int32Array, wanted: number): Int32Array {
  const among = flagsFor(dimension);
  const result = new Int32Array(slots.length);
  setFlags(among, others, 1);
  let length = 0;
  for (let index = 0; index < slots.length; index++) {
    result[length] = slots[index];
    length += among[slots[index]] ^ wanted ^ 1;
  }
  setFlags(among, others, 0);
  return trimmed(result, length);
}

/** The slots that are also among `others`, in their own order. */
export function within(dimension: Dimension, slots: Int32Array, others: Int32Array): Int32Array {
  const { members } = dimension;
  if (others === members.order) return slots;
  if (slots === members.order && others.length * 64 < slots.length) return inDimensionOrder(dimension, others);
  return sift(dimension, slots, others, 1);
}

export function without(dimension: Dimension, slots: Int32Array, others: Int32Array): Int32Array {
  return others.length === 0 ? slots : sift(dimension, slots, others, 0);
}

export function inDimensionOrder({ members }: Dimension, slots: Int32Array): Int32Array {
  return slots
    .map((slot) => members.positionOf(slot))
    .sort()
    .map((position) => members.order[position]);
}

export function sameOrder(first: Int32Array, second: Int32Array): boolean {
  if (first === second) return true;
  if (first.length !== second.length) return false;
  for (let index = 0; index < first.length; index++) if (first[index] !== second[index]) return false;
  return true;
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

/** How many entries of a list have been searched, or its table of ranks once that has cost less than searching. */
const searched = new WeakMap<Int32Array, number | Int32Array>();

/** Where a slot stands in a list, counting from 0, or -1. Many calls on one list cost constant time each. */
export function rankIn(dimension: Dimension, slots: Int32Array, slot: number): number {
  if (slots === dimension.members.order) return dimension.members.positionOf(slot);
  if (slots.length <= SHORT_LIST) return slots.indexOf(slot);
  const known = searched.get(slots) ?? 0;
  if (typeof known !== 'number') return known[slot] ?? -1;
  searched.set(slots, known > dimension.slotCount ? ranksOf(dimension, slots) : known + slots.length);
  return slots.indexOf(slot);
}
