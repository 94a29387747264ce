// A concat has one member for each value of each of its bases, and follows their maintenance. A member's key is its
// base's slot times MAX_BASES, plus the index of that base.
import { DmlError } from '../errors/dml-error.ts';
import { Dimension } from './dimension.ts';
import type { Journal } from './journal.ts';
import type { Follower, Members } from './members.ts';
import type { Named } from './named.ts';
import { asPart, insideAngles, partOf, slotOfPart } from './tuple-text.ts';
import { TEXT } from './types.ts';

const MAX_BASES = 128;

/** The dimensions other than concats that a dimension's values come from. */
export function leavesOf(dimension: Dimension): Dimension[] {
  return dimension instanceof Concat ? dimension.bases.flatMap(leavesOf) : [dimension];
}

/** The leaf that a value comes from, and its slot there. */
export function leafOf(dimension: Dimension, slot: number): [Dimension, number] {
  return dimension instanceof Concat ? leafOf(dimension.baseOf(slot), dimension.baseSlot(slot)) : [dimension, slot];
}

/** The slot that a leaf's value has in a dimension, or -1. */
function slotOfLeaf(dimension: Dimension, leaf: Dimension, slot: number): number {
  if (!(dimension instanceof Concat)) return dimension === leaf ? slot : -1;
  for (let base = 0; base < dimension.bases.length; base++) {
    const inBase = slotOfLeaf(dimension.bases[base], leaf, slot);
    if (inBase >= 0) return dimension.slotOf(base, inBase);
  }
  return -1;
}

/** Where one of two dimensions is a concat and they share values: what gives a slot of `from` in `to`, or -1. */
export function sharedValues(from: Dimension, to: Dimension): ((slot: number) => number) | undefined {
  if (!(from instanceof Concat || to instanceof Concat)) return undefined;
  const leaves = leavesOf(to);
  if (!leavesOf(from).some((leaf) => leaves.includes(leaf))) return undefined;
  return (slot) => slotOfLeaf(to, ...leafOf(from, slot));
}

export class Concat extends Dimension implements Follower {
  bases: readonly Dimension[] = [];
  /** Its values go by their bare names, which must then differ. */
  unique = false;
  /** Its values have been moved, so it no longer takes its order from its bases. */
  reordered = false;

  constructor(name: string, journal: Journal) {
    super(name, TEXT, journal);
  }

  override get needs(): readonly Named[] {
    return this.bases;
  }

  override get bracketed(): boolean {
    return !this.unique;
  }

  /** The bases, and theirs in turn where they are concats. */
  get components(): Dimension[] {
    return this.bases.flatMap((base) => [base, ...(base instanceof Concat ? base.components : [])]);
  }

  baseOf(slot: number): Dimension {
    return this.bases[this.baseIndex(slot)];
  }

  baseIndex(slot: number): number {
    return (this.members.keys[slot] as number) % MAX_BASES;
  }

  baseSlot(slot: number): number {
    return Math.floor((this.members.keys[slot] as number) / MAX_BASES);
  }

  slotOf(base: number, baseSlot: number): number {
    return this.members.slotOf(baseSlot * MAX_BASES + base);
  }

  addBase(base: Dimension): void {
    if (this.bases.length === MAX_BASES) throw new DmlError(`a concat has at most ${MAX_BASES} base dimensions`);
    this.journal.set(this, 'bases', [...this.bases, base]);
    if (this.temporary && !base.temporary) this.journal.set(this, 'temporary', false);
    base.members.followers.add(this);
    this.take(this.bases.length - 1, base.members.order);
  }

  /** Gives a concat that has bases but no members these, each as the index of its base and its slot there. */
  restore(baseIndexes: Int32Array, baseSlots: Int32Array): void {
    this.members.append(Array.from(baseSlots, (slot, at) => slot * MAX_BASES + baseIndexes[at]));
  }

  /** Refuses a definition in which a value could not be told from another. */
  check(): void {
    const leaves = leavesOf(this);
    const twice = leaves.find((leaf, index) => leaves.findIndex(({ members }) => members === leaf.members) < index);
    if (twice) throw new DmlError(`${twice.name} would be part of ${this.name} twice`);
    if (!this.unique) return;
    const unfit = this.components.find(({ keyType, bracketed }) => keyType.kind !== 'text' || bracketed);
    if (unfit) throw new DmlError(`${unfit.name} cannot be part of a UNIQUE concat: its values are not plain text`);
    for (const slot of this.members.order) this.checkUnique(slot, leaves);
  }

  override keyFor(): never {
    throw new DmlError(`${this.name} is a concat, and takes its values from its bases`, {
      fix: `Maintain ${this.bases.map(({ name }) => name).join(' or ')}.`,
    });
  }

  override label(slot: number): string {
    const [leaf, inLeaf] = leafOf(this, slot);
    return this.unique ? leaf.label(inLeaf) : `<${leaf.name}: ${asPart(leaf.label(inLeaf), leaf.bracketed)}>`;
  }

  override find(text: string, loosely = false): number {
    const found = (this.unique ? leavesOf(this) : [])
      .map((leaf) => [leaf, loosely ? leaf.findLoosely(text) : leaf.find(text)] as const)
      .filter(([, slot]) => slot >= 0);
    if (found.length === 1) return slotOfLeaf(this, ...found[0]);
    const [, name, value] = /^([^:]*):(.*)$/s.exec(insideAngles(text) ?? '') ?? [];
    const component = name ? this.components.find((one) => one.name === name.trim().toUpperCase()) : undefined;
    const slot = component ? slotOfPart(component, partOf(value), loosely) : -1;
    return component && slot >= 0 ? slotOfLeaf(this, ...leafOf(component, slot)) : -1;
  }

  override findLoosely(text: string): number {
    const slot = this.find(text);
    return slot >= 0 ? slot : this.find(text, true);
  }

  appended(members: Members, count: number, atStart: boolean): void {
    const base = this.indexOf(members);
    if (base < 0) return;
    const first = atStart ? 0 : members.order.length - count;
    this.take(base, members.order.subarray(first, first + count));
    if (atStart) this.rearranged(members);
  }

  rearranged(members: Members): void {
    if (this.indexOf(members) < 0) return;
    const isLive = (slot: number): boolean => this.baseOf(slot).members.positionOf(this.baseSlot(slot)) >= 0;
    this.follow(this.reordered ? this.members.order.filter(isLive) : this.naturalOrder());
  }

  renamed(members: Members, baseSlot: number): void {
    const base = this.indexOf(members);
    if (base < 0) return;
    const slot = this.slotOf(base, baseSlot);
    if (this.unique) this.checkUnique(slot, leavesOf(this));
    for (const follower of this.members.followers) follower.renamed?.(this.members, slot);
  }

  override dispose(): void {
    super.dispose();
    for (const { members } of this.bases) members.followers.delete(this);
  }

  private indexOf(members: Members): number {
    return this.removed ? -1 : this.bases.findIndex((base) => base.members === members);
  }

  /** Adds a base's new values, after the last that it or an earlier base has here. */
  private take(base: number, baseSlots: Int32Array): void {
    const { members, size } = this;
    members.append(Array.from(baseSlots, (slot) => slot * MAX_BASES + base));
    const { order } = members;
    const leaves = this.unique ? leavesOf(this) : undefined;
    if (leaves) for (const slot of order.subarray(size)) this.checkUnique(slot, leaves);
    let place = size;
    if (this.reordered) while (place > 0 && this.baseIndex(order[place - 1]) > base) place--;
    else place = this.bases.slice(0, base + 1).reduce((count, one) => count + one.size, -baseSlots.length);
    if (place < size) members.rearrange(members.moved(order.subarray(size), place));
  }

  private naturalOrder(): Int32Array {
    const order = new Int32Array(this.bases.reduce((count, { size }) => count + size, 0));
    let count = 0;
    this.bases.forEach(({ members }, base) => {
      for (const slot of members.order) order[count++] = this.slotOf(base, slot);
    });
    return order;
  }

  private checkUnique(slot: number, leaves: readonly Dimension[]): void {
    const [leaf, inLeaf] = leafOf(this, slot);
    const label = leaf.label(inLeaf);
    const other = leaves.find((one) => one !== leaf && one.find(label) >= 0);
    if (other) {
      throw new DmlError(
        `'${label}' would be a value of both ${leaf.name} and ${other.name}, but ${this.name} is UNIQUE`,
      );
    }
  }
}
