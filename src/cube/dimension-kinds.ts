// The dimensions whose values are numbers, and the alias of another dimension.
import { DmlError } from '../errors/dml-error.ts';
import { Dimension } from './dimension.ts';
import type { Journal } from './journal.ts';
import { MAX_MEMBERS, Members } from './members.ts';
import type { Named } from './named.ts';
import { type Cell, type DataType, fromUnits, INTEGER, NA, powerOfTen, typeName } from './types.ts';

/** NA if the text is not a plain number. */
export function numberIn(text: string): number {
  return /^\s*[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\s*$/i.test(text) ? Number(text) : NA;
}

/** Its values are their own positions, so they are renumbered by every change. A member's key is its slot. */
export class IntegerDimension extends Dimension {
  constructor(name: string, journal: Journal) {
    super(name, INTEGER, journal, new Members(journal, false));
  }

  /** Adds values at the end. */
  grow(count: number): void {
    const first = this.slotCount;
    if (first + count > MAX_MEMBERS) throw new DmlError(`a dimension holds at most ${MAX_MEMBERS} values`);
    const keys = new Array<number>(count);
    for (let index = 0; index < count; index++) keys[index] = first + index;
    this.members.append(keys);
  }

  override keyFor(): never {
    throw new DmlError(`the values of ${this.name} are positions, and have no names`, {
      fix: `Add a number of them: MAINTAIN ${this.name} ADD 10.`,
    });
  }

  override label(slot: number): string {
    return String(this.numberOf(slot));
  }

  override find(text: string): number {
    const number = numberIn(text);
    return Number.isInteger(number) ? this.findNumber(number) : -1;
  }
}

/** A number names one of its values, never a position. A member's key is the number itself, not its units. */
export class NumberDimension extends Dimension {
  override keyFor(text: string): number {
    const number = numberIn(text);
    if (!Number.isFinite(number)) throw new DmlError(`'${text}' is not a number, as the values of ${this.name} are`);
    return fitted(number, this.keyType);
  }

  override label(slot: number): string {
    const { scale } = this.keyType;
    const number = this.numberOf(slot);
    return scale === undefined ? String(number) : number.toFixed(Math.max(scale, 0));
  }

  override find(text: string): number {
    return this.findNumber(numberIn(text));
  }

  override findNumber(number: number): number {
    return this.members.slotOf(number);
  }

  override numberOf(slot: number): number {
    return this.members.keys[slot] as number;
  }

  override noSuchValue(value: Cell): DmlError {
    return new DmlError(`${value} is not a value of ${this.name}`, { errorName: 'BADMEMBER' });
  }
}

/** The nearest number that the type holds, with halves away from zero. */
function fitted(number: number, type: DataType): number {
  if (type.scale === undefined) return number;
  const scaled = Math.abs(number) * powerOfTen(type.scale);
  // Fifteen digits undo the binary error of the product, so that 1.005 rounds as it reads.
  const units = Math.round(scaled < 1e14 ? Number(scaled.toPrecision(15)) : scaled);
  if (units > (type.limit ?? Infinity)) {
    throw new DmlError(`${number} is too large for ${typeName(type)}`, { errorName: 'OVERFLOW' });
  }
  return fromUnits(units === 0 ? 0 : Math.sign(number) * units, type);
}

/** A second name for a dimension's values, with a status of its own. */
export class AliasDimension extends Dimension {
  constructor(
    name: string,
    readonly base: Dimension,
    journal: Journal,
  ) {
    super(name, base.keyType, journal, base.members);
    base.aliases.add(this);
  }

  override get origin(): Dimension {
    return this.base;
  }

  override get needs(): readonly Named[] {
    return [this.base];
  }

  override keyFor(): never {
    throw new DmlError(`${this.name} is an alias`, { fix: `Add the value to ${this.base.name}.` });
  }

  override label(slot: number): string {
    return this.base.label(slot);
  }

  override find(text: string): number {
    return this.base.find(text);
  }

  override findLoosely(text: string): number {
    return this.base.findLoosely(text);
  }

  override findNumber(number: number): number {
    return this.base.findNumber(number);
  }

  override numberOf(slot: number): number {
    return this.base.numberOf(slot);
  }

  override dispose(): void {
    super.dispose();
    this.base.aliases.delete(this);
  }
}
