import { DmlError } from '../errors/dml-error.ts';
import { Dimension } from './dimension.ts';
import { numberIn } from './dimension-kinds.ts';
import { Named, type Resources } from './named.ts';
import { type Cell, type DataType, fromUnits, INTEGER, isNA, NA } from './types.ts';
import { Variable } from './variable.ts';

/** Other names for a dimension's values: distinct texts or numbers, or for an INTEGER surrogate the positions. */
export class Surrogate extends Named {
  readonly kind = 'surrogate';
  /** An INTEGER surrogate stores nothing here. */
  readonly values: Variable;
  /** The dimension's members under these names. It lends them to look-ups, and its own status is never used. */
  readonly naming: Dimension;
  private slots = new Map<Cell, number>();
  private indexed = { values: -1, members: -1 };

  constructor(
    name: string,
    readonly dimension: Dimension,
    readonly type: DataType,
    resources: Resources,
  ) {
    super(name);
    this.values = new Variable(name, type, [dimension], resources);
    this.naming = new Naming(this, resources);
  }

  override get needs(): readonly Named[] {
    return [this.dimension];
  }

  /** The text or the number itself that names a member; NA if none does. */
  nameOf(slot: number): Cell {
    if (this.type === INTEGER) return this.dimension.members.positionOf(slot) + 1;
    return this.keyOf(this.values.cells?.[slot] ?? NA);
  }

  /** The member with this name, or -1. */
  slotOf(key: Cell): number {
    const { members } = this.dimension;
    if (this.type === INTEGER) return members.order[(key as number) - 1] ?? -1;
    if (this.indexed.values !== this.values.version) this.index();
    let slot = this.slots.get(key);
    if (slot !== undefined && members.positionOf(slot) < 0 && this.indexed.members !== members.version) {
      this.index();
      slot = this.slots.get(key);
    }
    return slot !== undefined && members.positionOf(slot) >= 0 ? slot : -1;
  }

  /** Names the dimension's current value with a cell of the surrogate's type. */
  store(value: Cell): void {
    const { dimension, values } = this;
    if (this.type === INTEGER) throw new DmlError(`${this.name} holds positions, and cannot be assigned to`);
    const [key, slot] = [this.keyOf(value), dimension.current];
    const holder = this.slotOf(key);
    if (slot < 0 || holder === slot) return;
    if (holder >= 0) {
      throw new DmlError(`'${key}' already stands for '${dimension.label(holder)}' in ${this.name}`, {
        fix: 'The values of a surrogate must differ. To give them out anew, set them to NA first.',
      });
    }
    this.slots.delete(this.nameOf(slot));
    values.store(value);
    if (!isNA(key)) this.slots.set(key, slot);
    this.indexed.values = values.version;
  }

  override dispose(): void {
    this.values.dispose();
    this.naming.dispose();
  }

  private keyOf(cell: Cell): Cell {
    return typeof cell === 'number' ? fromUnits(cell, this.type) : cell;
  }

  /** Deleted members are indexed too, since an undo may bring them back; a live one has the last word. */
  private index(): void {
    const { members } = this.dimension;
    this.slots = new Map();
    for (let slot = 0; slot < members.keys.length; slot++) {
      const key = this.nameOf(slot);
      if (!isNA(key) && (members.positionOf(slot) >= 0 || !this.slots.has(key))) this.slots.set(key, slot);
    }
    this.indexed = { values: this.values.version, members: members.version };
  }
}

class Naming extends Dimension {
  constructor(
    private readonly surrogate: Surrogate,
    { journal }: Resources,
  ) {
    super(surrogate.name, surrogate.type, journal, surrogate.dimension.members);
  }

  override label(slot: number): string {
    const name = this.surrogate.nameOf(slot);
    return isNA(name) ? 'NA' : String(name);
  }

  override find(text: string): number {
    return this.surrogate.slotOf(this.keyType.kind === 'text' ? text : numberIn(text));
  }

  override findLoosely(text: string): number {
    const slot = this.find(text);
    if (slot >= 0 || this.keyType.kind !== 'text') return slot;
    const wanted = text.toUpperCase();
    const matches = this.members.order.filter((one) => {
      const name = this.surrogate.nameOf(one);
      return typeof name === 'string' && name.toUpperCase() === wanted;
    });
    return matches.length === 1 ? matches[0] : -1;
  }

  override findNumber(number: number): number {
    return this.keyType.name === 'NUMBER' ? this.surrogate.slotOf(number) : super.findNumber(number);
  }
}
