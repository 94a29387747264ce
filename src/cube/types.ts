import { DmlError } from '../errors/dml-error.ts';
import { EXACT_LIMIT } from '../kernels/arithmetic.ts';
import type { Dimension } from './dimension.ts';

/**
 * One value. Text is a string and all else a number: yes and no are 1 and 0, a date is its day number, a dimension
 * value is its slot, and an exact number is a count of its type's units. NA is NaN in every type.
 */
export type Cell = number | string;

export const NA = Number.NaN;

export function isNA(cell: Cell): boolean {
  return Number.isNaN(cell);
}

export interface DataType {
  /** As DEFINE spells it, without precision or scale. */
  readonly name: string;
  /** `na` is the type of the word NA alone, which fits anywhere. */
  readonly kind: 'number' | 'boolean' | 'text' | 'date' | 'member' | 'na';
  /** An exact number counts units of 10^-scale. A floating-point one has no scale. */
  readonly scale?: number;
  /** The most units that a declared exact type holds. Literals and products have a scale but no limit. */
  readonly limit?: number;
  readonly precision?: number;
  /** Longer text is cut to this many characters, as the language defines. */
  readonly width?: number;
  /** How a DATETIME is printed and read, where its variable has a DATE_FORMAT. */
  readonly dateModel?: string;
  /** The dimension that a member is a value of. */
  readonly dimension?: Dimension;
  /** For a surrogate's text or number: what finds the member that it stands for. */
  readonly naming?: Dimension;
}

export const SHORTINTEGER: DataType = { name: 'SHORTINTEGER', kind: 'number', scale: 0, limit: 2 ** 15 - 1 };
export const INTEGER: DataType = { name: 'INTEGER', kind: 'number', scale: 0, limit: 2 ** 31 - 1 };
export const LONGINTEGER: DataType = { name: 'LONGINTEGER', kind: 'number', scale: 0, limit: EXACT_LIMIT };
export const SHORTDECIMAL: DataType = { name: 'SHORTDECIMAL', kind: 'number' };
export const DECIMAL: DataType = { name: 'DECIMAL', kind: 'number' };
export const NUMBER: DataType = { name: 'NUMBER', kind: 'number' };
export const BOOLEAN: DataType = { name: 'BOOLEAN', kind: 'boolean' };
export const TEXT: DataType = { name: 'TEXT', kind: 'text' };
export const NTEXT: DataType = { name: 'NTEXT', kind: 'text' };
export const ID: DataType = { name: 'ID', kind: 'text', width: 8 };
export const DATE: DataType = { name: 'DATE', kind: 'date' };
/** Its day numbers have the time of day as their fraction. */
export const DATETIME: DataType = { name: 'DATETIME', kind: 'date' };
export const NA_TYPE: DataType = { name: 'NA', kind: 'na' };

/** The types that a single word names. */
export const NAMED_TYPES: ReadonlyMap<string, DataType> = new Map(
  [SHORTINTEGER, INTEGER, LONGINTEGER, SHORTDECIMAL, DECIMAL, NUMBER, BOOLEAN, TEXT, NTEXT, ID, DATE, DATETIME].map(
    (type) => [type.name, type],
  ),
);

const LARGEST_SINGLE = 3.4028234663852886e38;

/** The greatest size that a cell of a numeric type can have, in its units. */
export function largestOf(type: DataType): number {
  return type.limit ?? (type === SHORTDECIMAL ? LARGEST_SINGLE : Number.MAX_VALUE);
}

/** Past this, a power of ten is no longer exact in a double. */
export const MAX_SCALE = 22;

export function exactNumber(precision: number, scale: number): DataType {
  if (!Number.isInteger(precision) || precision < 1 || precision > 38) {
    throw new DmlError(`a NUMBER's precision runs from 1 to 38, not ${precision}`);
  }
  if (!Number.isInteger(scale) || Math.abs(scale) > MAX_SCALE) {
    throw new DmlError(`a NUMBER's scale runs from -${MAX_SCALE} to ${MAX_SCALE}, not ${scale}`);
  }
  return { name: 'NUMBER', kind: 'number', precision, scale, limit: Math.min(powerOfTen(precision) - 1, EXACT_LIMIT) };
}

/** TEXT or NTEXT of a fixed width, or an INTEGER of one byte. */
export function withWidth(type: DataType, width: number): DataType {
  if (type === INTEGER && width === 1) return { ...type, width, limit: 127 };
  if (type !== TEXT && type !== NTEXT) throw new DmlError('WIDTH is for TEXT and NTEXT; an INTEGER takes WIDTH 1 only');
  if (width < 1 || width > 4000) throw new DmlError(`WIDTH runs from 1 to 4000, not ${width}`);
  return { ...type, width };
}

/** What a fixed-width type keeps of a text. */
export function cutTo(text: string, width: number): string {
  return [...text.split('\n', 1)[0]].slice(0, width).join('');
}

/** V8's `10 ** n` is not always the nearest double. */
export function powerOfTen(exponent: number): number {
  return Number(`1e${exponent}`);
}

/** The number that a cell stands for. */
export function fromUnits(units: number, { scale = 0 }: DataType): number {
  return scale === 0 ? units : scale > 0 ? units / powerOfTen(scale) : units * powerOfTen(-scale);
}

/** Whether the type is one of the three integer types, which print with no decimals. */
export function isWhole(type: DataType): boolean {
  return type.name.endsWith('INTEGER') && type.kind === 'number';
}

export function typeName({ name, precision, scale, dimension }: DataType): string {
  return dimension ? dimension.name : precision ? `${name}(${precision}, ${scale})` : name;
}
