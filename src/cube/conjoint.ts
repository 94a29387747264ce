// A conjoint's values are chosen combinations of its bases' values. A member's key is its base slots joined by commas,
// so renaming or moving a base value needs no work here.
import { DmlError } from '../errors/dml-error.ts';
import { Dimension } from './dimension.ts';
import type { Journal } from './journal.ts';
import { type Follower, withRoom } from './members.ts';
import type { Named } from './named.ts';
import { partsOf, slotOfPart, tupleLabel } from './tuple-text.ts';
import { TEXT } from './types.ts';

/** The base slots that a text such as `<Tea, North>` spells. It is an error if they do not all exist. */
export function slotsOfTuple(name: string, bases: readonly Dimension[], text: string): number[] {
  const parts = partsOf(text, bases.length);
  if (!parts) throw notATuple(name, bases);
  return parts.map((part, base) => {
    const slot = slotOfPart(bases[base], part, true);
    if (slot < 0) throw bases[base].noSuchValue(part.text);
    return slot;
  });
}

export function notATuple(name: string, bases: readonly Dimension[]): DmlError {
  return new DmlError(`a value of ${name} is written <${bases.map((base) => base.name).join(', ')}>`);
}

export class Conjoint extends Dimension implements Follower {
  /** The base slots of the first `decoded` members, taken from their keys when first needed. */
  private readonly columns: Int32Array[];
  private decoded = 0;

  constructor(
    name: string,
    readonly bases: readonly Dimension[],
    journal: Journal,
  ) {
    super(name, TEXT, journal);
    this.columns = bases.map(() => new Int32Array(0));
    this.members.listeners.add(() => {
      this.decoded = Math.min(this.decoded, this.slotCount);
    });
    for (const { members } of bases) members.followers.add(this);
  }

  override get needs(): readonly Named[] {
    return this.bases;
  }

  override get bracketed(): boolean {
    return true;
  }

  baseSlot(slot: number, base: number): number {
    if (slot >= this.decoded) this.decode();
    return this.columns[base][slot];
  }

  /** The member made of these base slots, or -1. */
  slotOf(baseSlots: readonly number[]): number {
    return this.members.slotOf(baseSlots.join());
  }

  override keyFor(text: string): string {
    return slotsOfTuple(this.name, this.bases, text).join();
  }

  override label(slot: number): string {
    return tupleLabel(this.bases, (base) => this.baseSlot(slot, base));
  }

  override find(text: string, loosely = false): number {
    const parts = partsOf(text, this.bases.length);
    return parts ? this.slotOf(parts.map((part, base) => slotOfPart(this.bases[base], part, loosely))) : -1;
  }

  override findLoosely(text: string): number {
    return this.find(text, true);
  }

  /** A combination goes when one of its base values does. */
  rearranged(): void {
    if (this.removed) return;
    const kept = this.members.order.filter((slot) => {
      return this.bases.every(({ members }, base) => members.positionOf(this.baseSlot(slot, base)) >= 0);
    });
    if (kept.length < this.size) this.follow(kept);
  }

  override dispose(): void {
    super.dispose();
    for (const { members } of this.bases) members.followers.delete(this);
  }

  private decode(): void {
    const { columns, slotCount } = this;
    for (let base = 0; base < columns.length; base++) columns[base] = withRoom(columns[base], slotCount);
    for (; this.decoded < slotCount; this.decoded++) {
      const slots = String(this.members.keys[this.decoded]).split(',');
      for (let base = 0; base < columns.length; base++) columns[base][this.decoded] = Number(slots[base]);
    }
  }
}
