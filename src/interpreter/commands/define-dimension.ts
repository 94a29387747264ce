import { Dimension } from '../../cube/dimension.ts';
import { AliasDimension, IntegerDimension, NumberDimension } from '../../cube/dimension-kinds.ts';
import { INTEGER } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Binder } from '../expression/binder.ts';
import { acceptDataType, acceptWidth } from './data-type.ts';
import { acceptTimeDimension } from './time-dimensions.ts';

/** Reads what follows `DEFINE name DIMENSION`, and returns what makes the dimension. */
export function parseDimension(cursor: Cursor): (name: string, binder: Binder) => Dimension {
  if (cursor.accept('ALIASOF')) {
    const base = cursor.name('a dimension');
    return (name, binder) => new AliasDimension(name, binder.dimension(base).origin, binder.session.journal);
  }
  const time = acceptTimeDimension(cursor);
  if (time) return (name, { session }) => time(name, session);
  const { place } = cursor;
  const type = acceptWidth(cursor, acceptDataType(cursor) ?? cursor.fail('the type of the dimension, such as TEXT'));
  if (type.kind === 'text') return (name, { session }) => new Dimension(name, type, session.journal);
  if (type === INTEGER) return (name, { session }) => new IntegerDimension(name, session.journal);
  if (type.name === 'NUMBER') return (name, { session }) => new NumberDimension(name, type, session.journal);
  throw new DmlError(`a dimension of type ${type.name} is not supported`, {
    place,
    fix: type.kind === 'date' ? 'For dates, use DAY.' : 'Use TEXT, ID, INTEGER, NUMBER or a period such as MONTH.',
  });
}
