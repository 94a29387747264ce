// A member keeps its slot for life, and cells are stored by slot. The order of the members is a list of slots, so
// inserting, moving and deleting never touch the data. A deleted member's slot is retired, not reused.
import { DmlError } from '../errors/dml-error.ts';
import { claimHeap } from '../kernels/heap.ts';
import type { Journal } from './journal.ts';
import type { Cell } from './types.ts';

/** A Map holds 2^24 entries and no more. */
export const MAX_MEMBERS = 16_000_000;

const INDEXED_KEY_BYTES = 64;
const AMBIGUOUS = -2;
/** Below 0 whatever the shift. */
const RETIRED = -2 * MAX_MEMBERS;

/** `list`, or a longer copy with room for `length` entries. A copy has at least `roomy`. */
export function withRoom<List extends Int32Array | Float64Array>(
  list: List,
  length: number,
  roomy = list.length * 2,
): List {
  if (length <= list.length) return list;
  const longer = new (list.constructor as new (length: number) => List)(Math.max(length, roomy));
  longer.set(list);
  return longer;
}

/** A view of `list` and `count` more entries at one end. It shares the buffer while that has room there. */
function extended(list: Int32Array, count: number, atStart: boolean): Int32Array {
  const [whole, start] = [new Int32Array(list.buffer), list.byteOffset / Int32Array.BYTES_PER_ELEMENT];
  const end = start + list.length;
  if (!atStart) return withRoom(whole, end + count).subarray(start, end + count);
  if (count <= start) return whole.subarray(start - count, end);
  const longer = new Int32Array(list.length + count + whole.length - start);
  longer.set(list, list.length + count);
  return longer.subarray(list.length, 2 * list.length + count);
}

/** A dimension built on other members. It hears of each change but not of its undo, since it journals its own. */
export interface Follower {
  appended?(members: Members, count: number, atStart: boolean): void;
  rearranged(members: Members): void;
  renamed?(members: Members, slot: number): void;
}

/** The values of a dimension, shared with its aliases. */
export class Members {
  /** By slot. */
  readonly keys: Cell[] = [];
  /** The live slots, by position. Never changed in place. */
  order: Int32Array = new Int32Array(0);
  /** Goes up with every change, an undo included. */
  version = 0;
  /** Told of every change, an undo included. */
  readonly listeners = new Set<() => void>();
  readonly followers = new Set<Follower>();
  /** By slot: the position less `shift`, so that adding at the start moves no entry. */
  private positions: Int32Array = new Int32Array(0);
  private shift = 0;
  private readonly slots = new Map<Cell, number>();
  /** Upper-case keys of the first `foldedCount` slots, built when first needed. */
  private readonly folded = new Map<string, number>();
  private foldedCount = 0;

  /** Members that are never looked up by key need no index, which is most of the cost of adding them. */
  constructor(
    private readonly journal: Journal,
    private readonly indexed = true,
  ) {}

  /** Counting from 0; -1 for a retired slot. */
  positionOf(slot: number): number {
    return slot >= 0 && slot < this.keys.length ? Math.max(-1, this.positions[slot] + this.shift) : -1;
  }

  /** -1 if there is none. */
  slotOf(key: Cell): number {
    const slot = this.slots.get(key);
    return slot !== undefined && this.positions[slot] !== RETIRED ? slot : -1;
  }

  /** The one member that matches in any letter case; -1 if none does, or several. */
  slotInAnyCase(text: string): number {
    for (; this.foldedCount < this.keys.length; this.foldedCount++) {
      if (this.positions[this.foldedCount] === RETIRED) continue;
      const key = String(this.keys[this.foldedCount]).toUpperCase();
      this.folded.set(key, this.folded.has(key) ? AMBIGUOUS : this.foldedCount);
    }
    return Math.max(-1, this.folded.get(text.toUpperCase()) ?? -1);
  }

  /** Adds distinct new keys at one end, in time that follows their number alone. Their slots follow `keys.length`. */
  append(keys: readonly Cell[], atStart = false): void {
    const [firstSlot, before] = [this.keys.length, this.order];
    if (firstSlot + keys.length > MAX_MEMBERS) throw new DmlError(`a dimension holds at most ${MAX_MEMBERS} values`);
    claimHeap(keys.length * (this.indexed ? INDEXED_KEY_BYTES : 8));
    const after = extended(before, keys.length, atStart);
    const firstPosition = atStart ? 0 : before.length;
    const retired = firstSlot > before.length ? keys.map((key) => this.slots.get(key)) : [];
    this.journal.apply(
      () => {
        const adding = this.keys.length === firstSlot;
        this.positions = withRoom(this.positions, firstSlot + keys.length);
        if (!adding) this.forgetFolded();
        this.keys.length = firstSlot;
        if (atStart) this.shift += adding ? keys.length : -keys.length;
        for (let index = 0; index < keys.length; index++) {
          const slot = adding ? firstSlot + index : retired[index];
          if (slot === undefined) this.slots.delete(keys[index]);
          else if (this.indexed) this.slots.set(keys[index], slot);
          if (!adding) continue;
          this.keys.push(keys[index]);
          after[firstPosition + index] = firstSlot + index;
          this.positions[firstSlot + index] = firstPosition + index - this.shift;
        }
        this.order = adding ? after : before;
        this.changed();
      },
      200 + keys.length * 16,
    );
    for (const follower of this.followers) follower.appended?.(this, keys.length, atStart);
  }

  /** Puts the members in a new order. Those that it leaves out are deleted. */
  rearrange(order: ArrayLike<number>): void {
    let other: Int32Array = new Int32Array(order);
    this.journal.apply(() => {
      [this.order, other] = [other, this.order];
      const { order, positions, shift } = this;
      positions.fill(RETIRED);
      for (let position = 0; position < order.length; position++) positions[order[position]] = position - shift;
      this.forgetFolded();
      this.changed();
    }, other.byteLength);
    for (const follower of this.followers) follower.rearranged(this);
  }

  /** The order in which distinct members, as listed, stand where `position` members now go before them. */
  moved(slots: Int32Array, position: number): Int32Array {
    const { order } = this;
    const moving = new Uint8Array(this.keys.length);
    for (const slot of slots) moving[slot] = 1;
    const moved = new Int32Array(order.length);
    let count = 0;
    for (let index = 0; index <= order.length; index++) {
      if (index === position) {
        moved.set(slots, count);
        count += slots.length;
      }
      if (index < order.length && moving[order[index]] === 0) moved[count++] = order[index];
    }
    return moved;
  }

  rename(slot: number, key: Cell): void {
    let [other, displaced] = [key, undefined as number | undefined];
    this.journal.apply(() => {
      const [old, holder] = [this.keys[slot], this.slots.get(other)];
      if (displaced === undefined) this.slots.delete(old);
      else this.slots.set(old, displaced);
      this.slots.set(other, slot);
      [this.keys[slot], other, displaced] = [other, old, holder];
      this.forgetFolded();
      this.changed();
    });
    for (const follower of this.followers) follower.renamed?.(this, slot);
  }

  private forgetFolded(): void {
    this.folded.clear();
    this.foldedCount = 0;
  }

  private changed(): void {
    this.version++;
    for (const listener of this.listeners) listener();
  }
}
