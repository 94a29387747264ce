// Values as TypeScript has them, to and from cells.

import { types } from 'node:util';
import { DAY_MS, isInCalendar, UNIX_EPOCH_DAY, wholeSeconds } from '../cube/calendar.ts';
import {
  BOOLEAN,
  type Cell,
  DATETIME,
  type DataType,
  DECIMAL,
  fromUnits,
  isNA,
  LONGINTEGER,
  NA,
  NA_TYPE,
  TEXT,
} from '../cube/types.ts';
import { DmlError } from '../errors/dml-error.ts';
import type { Value } from './api.ts';
import { asLines } from './expression/answer.ts';
import { constant, type Expr } from './expression/expr.ts';

export function toValue(cell: Cell, type: DataType): Value {
  if (typeof cell === 'string') return cell;
  if (isNA(cell)) return null;
  if (type.dimension) return type.dimension.label(cell);
  if (type.kind === 'date') return new Date(Math.round((cell - UNIX_EPOCH_DAY) * DAY_MS));
  return type.kind === 'boolean' ? cell === 1 : fromUnits(cell, type);
}

/** `what` is what the message calls the value. */
export function unfit(value: unknown, what: string, wanted = 'no cell can hold'): DmlError {
  const isPlain = value === undefined || typeof value === 'number';
  const kind = types.isPromise(value) ? 'a promise' : typeof value === 'object' ? 'an object' : `a ${typeof value}`;
  const date = types.isDate(value) && (Number.isNaN(value.getTime()) ? 'an invalid date' : value.toISOString());
  return new DmlError(`${what} is ${isPlain ? value : date || kind}, which ${wanted}`);
}

/** The type in which a value arrives, or nothing if no cell can hold it. */
export function typeOfValue(value: unknown): DataType | undefined {
  if (value === null || Number.isNaN(value)) return NA_TYPE;
  if (typeof value === 'number') return Number.isFinite(value) ? DECIMAL : undefined;
  if (types.isDate(value)) return isInCalendar(cellOf(value) as number) ? DATETIME : undefined;
  return typeof value === 'string' ? TEXT : typeof value === 'boolean' ? BOOLEAN : undefined;
}

/** A value as a cell of its own type. */
export function cellOf(value: Value): Cell {
  if (types.isDate(value)) return wholeSeconds(value.getTime() / DAY_MS + UNIX_EPOCH_DAY);
  return typeof value === 'boolean' ? Number(value) : (value ?? NA);
}

export function fromValue(value: Value | readonly string[], what: string): Expr {
  if (Array.isArray(value)) {
    const odd = value.findIndex((line) => typeof line !== 'string' || line.includes('\n'));
    if (odd >= 0) throw new DmlError(`${what} is a list, but its item at index ${odd} is not one line of text`);
    return constant(TEXT, asLines(value));
  }
  const type = typeOfValue(value);
  if (!type) throw unfit(value, what);
  return constant(Number.isSafeInteger(value) ? LONGINTEGER : type, cellOf(value as Value));
}

/** Runs the embedder's code, whose exceptions are not faults of the engine. */
export function callHost<Result>(name: string, call: () => Result): Result {
  try {
    return call();
  } catch (cause) {
    if (cause instanceof DmlError) throw cause;
    throw new DmlError(`${name} failed: ${cause instanceof Error ? cause.message : String(cause)}`, { cause });
  }
}
