// Values as TypeScript has them, to and from cells.
import { DAY_MS, UNIX_EPOCH_DAY } from '../cube/calendar.ts';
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
import { constant, type Expr } from './expression/expr.ts';

/** NA is null, a dimension value is its name, and a date is a Date in UTC. */
export type Value = number | string | boolean | Date | null;

export function toValue(cell: Cell, type: DataType): Value {
  if (typeof cell === 'string') return cell;
  if (isNA(cell)) return null;
  if (type.dimension) return type.dimension.label(cell);
  if (type.kind === 'date') return new Date(Math.round((cell - UNIX_EPOCH_DAY) * DAY_MS));
  return type.kind === 'boolean' ? cell === 1 : fromUnits(cell, type);
}

export function fromValue(value: Value): Expr {
  if (value === null || Number.isNaN(value)) return constant(NA_TYPE, NA);
  if (typeof value === 'string') return constant(TEXT, value);
  if (typeof value === 'boolean') return constant(BOOLEAN, Number(value));
  if (value instanceof Date) return constant(DATETIME, value.getTime() / DAY_MS + UNIX_EPOCH_DAY);
  if (!Number.isFinite(value)) throw new DmlError(`${String(value)} is not a value that a cell can hold`);
  return constant(Number.isSafeInteger(value) ? LONGINTEGER : DECIMAL, value);
}
