import { Concat } from '../../cube/concat.ts';
import { Conjoint } from '../../cube/conjoint.ts';
import { Dimension } from '../../cube/dimension.ts';
import { AliasDimension, IntegerDimension, NumberDimension } from '../../cube/dimension-kinds.ts';
import { Surrogate } from '../../cube/surrogate.ts';
import { INTEGER, TEXT } from '../../cube/types.ts';
import { basesOf } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Binder } from '../expression/binder.ts';
import { acceptDataType, acceptWidth } from './data-type.ts';
import { namesIn, parseAxes } from './dimension-list.ts';
import { acceptTimeDimension } from './time-dimensions.ts';

function parseConcat(cursor: Cursor): (name: string, binder: Binder) => Dimension {
  const names = namesIn(cursor.group('parentheses'));
  const unique = cursor.accept('UNIQUE') !== undefined;
  return (name, binder) => {
    const concat = new Concat(name, binder.session.journal);
    // Until it is in its workspace it follows nothing, so a refusal here leaves no trace.
    concat.removed = true;
    for (const base of names) concat.addBase(binder.object<Dimension>(base, 'dimension'));
    concat.unique = unique;
    concat.check();
    return concat;
  };
}

function parseConjoint(cursor: Cursor): (name: string, binder: Binder) => Dimension {
  const { place } = cursor;
  const axes = parseAxes(cursor);
  return (name, binder) => {
    const bases = axes(binder).flatMap(basesOf);
    if (bases.length === 0) throw new DmlError('a conjoint needs base dimensions', { place });
    return new Conjoint(name, bases, binder.session.journal);
  };
}

/** Reads what follows `DEFINE name SURROGATE`, and returns what makes the surrogate. */
export function parseSurrogate(cursor: Cursor): (name: string, binder: Binder) => Surrogate {
  const target = cursor.name('a dimension');
  const { place } = cursor;
  const type = acceptWidth(cursor, acceptDataType(cursor) ?? TEXT);
  if (type.kind !== 'text' && type !== INTEGER && type.name !== 'NUMBER') {
    throw new DmlError(`a surrogate of type ${type.name} is not supported`, {
      place,
      fix: 'Use TEXT, ID, INTEGER or NUMBER.',
    });
  }
  return (name, binder) => new Surrogate(name, binder.object<Dimension>(target, 'dimension'), type, binder.session);
}

/** Reads what follows `DEFINE name DIMENSION`, and returns what makes the dimension. */
export function parseDimension(cursor: Cursor): (name: string, binder: Binder) => Dimension {
  if (cursor.accept('ALIASOF')) {
    const base = cursor.name('a dimension');
    return (name, binder) => {
      const { origin } = binder.object<Dimension>(base, 'dimension');
      if (origin instanceof Concat || origin instanceof Conjoint) {
        throw new DmlError('a concat or a conjoint cannot have an alias', { place: base });
      }
      return new AliasDimension(name, origin, binder.session.journal);
    };
  }
  if (cursor.accept('CONCAT')) return parseConcat(cursor);
  if (cursor.peek()?.kind === 'angles') return parseConjoint(cursor);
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
