import { DmlError } from '../errors/dml-error.ts';
import { didYouMean } from '../errors/suggest.ts';
import type { Journal } from './journal.ts';
import { Members } from './members.ts';
import { Named } from './named.ts';
import { type Cell, cutTo, type DataType } from './types.ts';

/** Suggestions look no further, so that an error on a huge dimension stays quick. */
const SUGGESTION_POOL = 20_000;

/** An ordered list of values with a status. This class serves text values; other kinds change how values are named. */
export class Dimension extends Named {
  readonly kind = 'dimension';
  /** The type of a cell that holds one of this dimension's values. */
  readonly type: DataType = { name: 'DIMENSION', kind: 'member', dimension: this };
  /**
   * The slot that an expression reads: where a loop has come to, and otherwise the first in status (-1 if none is).
   * Whoever moves it puts it back.
   */
  current = -1;
  /** The status, or undefined for all values. Never changed in place. */
  limited: Int32Array | undefined;
  /** Goes up whenever the status may have changed. */
  statusVersion = 0;
  /** The other dimensions that have these very members. */
  readonly aliases = new Set<Dimension>();

  constructor(
    name: string,
    /** The type of its values. */
    readonly keyType: DataType,
    protected readonly journal: Journal,
    readonly members: Members = new Members(journal),
  ) {
    super(name);
    members.listeners.add(this.settle);
    this.settle();
  }

  /** The dimension that owns the members: this one, unless it is an alias. */
  get origin(): Dimension {
    return this;
  }

  /** Whether its labels stand in angle brackets. */
  get bracketed(): boolean {
    return false;
  }

  /** Slots in use or retired: the room that a variable needs along this dimension. */
  get slotCount(): number {
    return this.members.keys.length;
  }

  get size(): number {
    return this.members.order.length;
  }

  /** The slots in status, in status order. */
  get status(): Int32Array {
    return this.limited ?? this.members.order;
  }

  /** Sets the status to distinct live slots, or to all values. */
  limit(slots: Int32Array | undefined): void {
    if (slots === this.limited) return;
    this.recordStatus();
    this.narrow(slots);
  }

  /** Makes an undo come back to the present status, however that is changed next. */
  recordStatus(): void {
    if (!this.journal.keeping) return;
    let other = this.limited;
    const swap = (): void => {
      const held = this.limited;
      this.narrow(other);
      other = held;
    };
    this.journal.record({ swap, bytes: 96, subject: this, absorb: () => true });
  }

  /** Sets the status past the journal: for a caller that puts it back itself, whatever happens. */
  narrow(slots: Int32Array | undefined): void {
    this.limited = slots;
    this.settle();
  }

  /** Puts all values in status, here and in every alias: what a change to the members starts with. */
  resetStatus(): void {
    this.limit(undefined);
    for (const alias of this.aliases) alias.limit(undefined);
  }

  /** Deletes and reorders members on behalf of a base. What is left of the status stands, if anything is. */
  protected follow(order: Int32Array): void {
    const ranks = this.limited && ranksOf(this, order);
    const left = ranks && this.status.filter((slot) => ranks[slot] >= 0);
    if (left && left.length < this.status.length) this.limit(left.length > 0 ? left : undefined);
    this.members.rearrange(order);
  }

  /** The key under which `members` holds, or would hold, the value that a text spells. */
  keyFor(text: string): Cell {
    const { width } = this.keyType;
    const key = width ? cutTo(text, width) : text;
    if (key.trim() === '') throw new DmlError(`a value of ${this.name} cannot be blank`);
    return key;
  }

  /** Refuses a new order of the members, or of some of them, that this kind of dimension cannot have. */
  checkOrder(_order: Int32Array): void {}

  /** The value as it is printed. */
  label(slot: number): string {
    return String(this.members.keys[slot]);
  }

  /** The slot of the value with exactly this name, or -1. */
  find(text: string): number {
    return this.members.slotOf(text);
  }

  /** As `find`, or else the only match in any letter case. */
  findLoosely(text: string): number {
    const slot = this.find(text);
    return slot >= 0 || this.keyType.kind !== 'text' ? slot : this.members.slotInAnyCase(text);
  }

  /** The slot that a number stands for, or -1. It is a position, counting from 1. */
  findNumber(number: number): number {
    const { order } = this.members;
    return number >= 1 && number < order.length + 1 ? order[(number | 0) - 1] : -1;
  }

  /** What a value is in arithmetic: the inverse of `findNumber`. */
  numberOf(slot: number): number {
    return this.members.positionOf(slot) + 1;
  }

  /** The error for a text or number that names no value. */
  noSuchValue(value: Cell): DmlError {
    const errorName = 'BADMEMBER';
    if (typeof value === 'number') {
      return new DmlError(`${this.name} has no value at ${value}; it has ${this.size} values`, { errorName });
    }
    const label = (slot: number): string => this.label(slot);
    return new DmlError(`'${value}' is not a value of ${this.name}`, {
      fix: () => didYouMean(value, Array.from(this.members.order.subarray(0, SUGGESTION_POOL), label), "'"),
      errorName,
    });
  }

  override dispose(): void {
    this.members.listeners.delete(this.settle);
  }

  private readonly settle = (): void => {
    const { status } = this;
    this.current = status.length > 0 ? status[0] : -1;
    this.statusVersion++;
  };
}

/** A cell as a qualified data reference would name it: by default, the one at which the dimensions stand. */
export function cellName(
  name: string,
  dimensions: readonly Dimension[],
  slots: readonly number[] = dimensions.map(({ current }) => current),
): string {
  const pairs = dimensions.map((dimension, index) => {
    return `${dimension.name} ${slots[index] >= 0 ? `'${dimension.label(slots[index])}'` : 'NA'}`;
  });
  return pairs.length > 0 ? `${name}(${pairs.join(' ')})` : name;
}

/** The dimensions of all the lists, each once, in order of first appearance. */
export function unionOf(...lists: readonly (readonly Dimension[])[]): readonly Dimension[] {
  if (lists.length === 1) return lists[0];
  const union: Dimension[] = [];
  for (const list of lists) for (const dimension of list) if (!union.includes(dimension)) union.push(dimension);
  return union;
}

/** Where each slot stands in the list, or -1. */
export function ranksOf(dimension: Dimension, slots: Int32Array): Int32Array {
  const ranks = new Int32Array(dimension.slotCount).fill(-1);
  for (let rank = 0; rank < slots.length; rank++) ranks[slots[rank]] = rank;
  return ranks;
}

/** As `ranksOf`. The list is searched until that has cost as much as a table, so a short-lived one costs little. */
export function rankFinder(dimension: Dimension, slots: Int32Array): (slot: number) => number {
  if (slots === dimension.members.order) return (slot) => dimension.members.positionOf(slot);
  let ranks: Int32Array | undefined;
  let searched = 0;
  return (slot) => {
    if (ranks) return ranks[slot] ?? -1;
    searched += slots.length;
    if (searched > dimension.slotCount) ranks = ranksOf(dimension, slots);
    return slots.indexOf(slot);
  };
}
