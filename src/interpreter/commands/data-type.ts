import { DATETIME, type DataType, exactNumber, NAMED_TYPES, NUMBER, withWidth } from '../../cube/types.ts';
import { atPlace } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';

const OTHER_SPELLINGS: Readonly<Record<string, string>> = {
  BOOL: 'BOOLEAN',
  INT: 'INTEGER',
  SHORTINT: 'SHORTINTEGER',
  LONGINT: 'LONGINTEGER',
  DEC: 'DECIMAL',
  SHORT: 'SHORTDECIMAL',
  SHORTDEC: 'SHORTDECIMAL',
  TIMESTAMP: DATETIME.name,
};
export const UNSUPPORTED_TYPES = [
  'TIMESTAMP_TZ',
  'TIMESTAMP_LTZ',
  'DSINTERVAL',
  'YMINTERVAL',
  'RAW',
  'ROWID',
  'UROWID',
];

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
  cursor.refuse(UNSUPPORTED_TYPES, 'is not a supported data type');
  const word = cursor.accept(...NAMED_TYPES.keys(), ...Object.keys(OTHER_SPELLINGS)) ?? '';
  const type = NAMED_TYPES.get(OTHER_SPELLINGS[word] ?? word);
  const size = type === NUMBER ? cursor.acceptGroup('parentheses') : undefined;
  if (!size) return type;
  const precision = parseInteger(size);
  const scale = size.done ? 0 : parseInteger(size);
  size.end();
  return atPlace(place, () => exactNumber(precision, scale));
}

/** The type, narrowed by `WIDTH n` if that comes next. */
export function acceptWidth(cursor: Cursor, type: DataType): DataType {
  const { place } = cursor;
  return cursor.accept('WIDTH', 'W') ? atPlace(place, () => withWidth(type, parseInteger(cursor))) : type;
}
