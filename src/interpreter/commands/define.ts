import { Composite } from '../../cube/composite.ts';
import { Dimension } from '../../cube/dimension.ts';
import type { Named } from '../../cube/named.ts';
import { DECIMAL, TEXT } from '../../cube/types.ts';
import { Valueset } from '../../cube/valueset.ts';
import { basesOf, Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import { isOperatorWord } from '../../language/expression.ts';
import type { Name } from '../../language/syntax.ts';
import { Definition } from '../../workspace/definition.ts';
import type { Binder } from '../expression/binder.ts';
import { truthOf } from '../expression/convert.ts';
import type { Command } from '../records.ts';
import type { Session } from '../session.ts';
import { acceptDataType } from './data-type.ts';
import { parseAxes } from './dimension-list.ts';

/** Reads what follows `DEFINE name KIND`, and returns what makes the object. */
type Definer = (cursor: Cursor) => (name: string, binder: Binder) => Named;

const DEFINERS: Readonly<Record<string, Definer>> = {
  VARIABLE(cursor) {
    const type = acceptDataType(cursor) ?? DECIMAL;
    const axes = parseAxes(cursor);
    // Every variable can say how many leaves are behind a total, so asking for it changes nothing.
    if (cursor.accept('WITH')) cursor.expect('AGGCOUNT');
    return (name, binder) => new Variable(name, type, axes(binder), binder.session);
  },
  DIMENSION(cursor) {
    cursor.expect('TEXT');
    return (name, { session }) => new Dimension(name, TEXT, session.journal);
  },
  RELATION(cursor) {
    const related = cursor.name('a dimension');
    const axes = parseAxes(cursor);
    return (name, binder) => new Variable(name, binder.dimension(related).type, axes(binder), binder.session);
  },
  COMPOSITE(cursor) {
    if (cursor.peek()?.kind !== 'angles') cursor.fail('<');
    const axes = parseAxes(cursor);
    return (name, binder) => new Composite(name, axes(binder).flatMap(basesOf), binder.session.journal);
  },
  VALUESET(cursor) {
    const dimension = cursor.name('a dimension');
    const axes = parseAxes(cursor);
    return (name, binder) =>
      new Valueset(name, binder.dimension(dimension), axes(binder).flatMap(basesOf), binder.session.journal);
  },
  AGGMAP(cursor) {
    const axes = parseAxes(cursor);
    return (name, binder) => new Definition(name, 'aggmap', undefined, axes(binder).flatMap(basesOf));
  },
  MODEL: () => (name) => new Definition(name, 'model'),
  PROGRAM(cursor) {
    const type = acceptDataType(cursor);
    const dimension = !type && cursor.atName() ? cursor.name() : undefined;
    return (name, binder) => new Definition(name, 'program', dimension ? binder.dimension(dimension).type : type);
  },
};

/** Refuses a name that an expression could never reach. */
export function checkName({ vocabulary }: Session, name: Name): void {
  const { value } = name;
  const reserved =
    value === 'NA' || isOperatorWord(value) || truthOf(value) !== undefined || vocabulary.options.has(value);
  if (reserved) throw new DmlError(`${value} is a reserved word, and cannot name an object`, { place: name });
  if (/^\d|!/.test(value)) throw new DmlError('a name cannot start with a digit or hold a !', { place: name });
}

export const DEFINE: Command = {
  name: 'DEFINE',
  abbreviations: ['DFN'],
  signature: [
    'DEFINE name DIMENSION type',
    'DEFINE name [VARIABLE] [type] [<dimension ...>]',
    'DEFINE name RELATION dimension <dimension ...>',
    'DEFINE name COMPOSITE <dimension ...>',
    'DEFINE name VALUESET dimension [<dimension ...>]',
    'DEFINE name AGGMAP | MODEL | PROGRAM [type]',
  ].join('\n'),
  help: 'Adds an object to the current workspace. A variable over SPARSE <dimension ...> takes memory only for the combinations that hold data.',
  example: 'DEFINE store DIMENSION TEXT\nDEFINE sales VARIABLE NUMBER(12, 2) <store>',
  parse(cursor) {
    const name = cursor.name();
    const make = DEFINERS[cursor.accept(...Object.keys(DEFINERS)) ?? 'VARIABLE'](cursor);
    return (session) => {
      checkName(session, name);
      session.catalog.add(make(name.value, session.binder));
    };
  },
};
