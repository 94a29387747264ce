import { type DataType, exactNumber, NAMED_TYPES, NUMBER } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';

/** A whole number as written, with its sign. */
export function parseInteger(cursor: Cursor): number {
  const sign = cursor.accept('-') ? -1 : 1;
  const item = cursor.peek();
  if (item?.kind !== 'number' || !Number.isInteger(Number(item.value))) return cursor.fail('a whole number');
  cursor.take();
  return sign * Number(item.value);
}

/** A data type, if one comes next. */
export function acceptDataType(cursor: Cursor): DataType | undefined {
  const { place } = cursor;
  const type = NAMED_TYPES.get(cursor.accept(...NAMED_TYPES.keys()) ?? '');
  const size = type === NUMBER ? cursor.acceptGroup('parentheses') : undefined;
  if (!size) return type;
  const precision = parseInteger(size);
  const scale = size.done ? 0 : parseInteger(size);
  size.end();
  try {
    return exactNumber(precision, scale);
  } catch (error) {
    throw error instanceof DmlError ? Object.assign(error, { place }) : error;
  }
}
