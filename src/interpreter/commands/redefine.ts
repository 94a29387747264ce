// The commands that change, copy or reorder definitions.

import { Composite } from '../../cube/composite.ts';
import { Concat } from '../../cube/concat.ts';
import type { Dimension } from '../../cube/dimension.ts';
import type { Named } from '../../cube/named.ts';
import { Surrogate } from '../../cube/surrogate.ts';
import { TimeDimension } from '../../cube/time-dimension.ts';
import { atPlace, DmlError } from '../../errors/dml-error.ts';
import { Cursor } from '../../language/cursor.ts';
import { tokenize } from '../../language/lexer.ts';
import { sourceOf } from '../../language/reader.ts';
import type { Item, Name } from '../../language/syntax.ts';
import { dependenciesOf, type Workspace } from '../../workspace/catalog.ts';
import { Definition } from '../../workspace/definition.ts';
import type { Action, Command, Family } from '../records.ts';
import type { Session } from '../session.ts';
import { parseSelection } from '../status/selection.ts';
import { parseInteger } from './data-type.ts';
import { checkNeed, defineObject, parseDefinition } from './define.ts';
import { headingOf } from './definition-text.ts';
import { firstUser, parseAxis } from './dimension-list.ts';
import { PLACES, parsePosition } from './maintain.ts';
import { checkName } from './names.ts';
import { storedObject } from './objects.ts';

function parseNaming(cursor: Cursor): Action {
  const { place } = cursor;
  const axis = parseAxis(cursor);
  const name = cursor.name();
  return (session) => {
    const composite = axis(session.binder);
    const home = session.catalog.homeOf(firstUser(session, composite, place))?.name as string;
    const named = (value: string): Named => {
      session.journal.set(composite, 'name', value);
      return composite;
    };
    defineObject(session, name, named, { ...name, value: home });
  };
}

function unname({ catalog, journal }: Session, composite: Composite): void {
  const twin = catalog.sparse(composite.bases);
  const isUsed = (axis: Composite): boolean => catalog.variables.some(({ axes }) => axes.includes(axis));
  if (!isUsed(composite) || isUsed(twin) || composite.properties.size > 0) {
    throw new DmlError(`${composite.name} cannot lose its name`, {
      fix: 'It must be in use, have no properties, and differ from every SPARSE list.',
    });
  }
  catalog.remove(composite, true);
  journal.set(composite, 'name', '');
}

const RENAME: Command = {
  name: 'RENAME',
  signature: 'RENAME object new-name [AW workspace]\nRENAME SPARSE <dimension ...> name\nRENAME composite SPARSE',
  help: 'Gives an object another name. Definitions over it follow; the text of formulas, programs and models does not.',
  example: 'RENAME sales turnover',
  parse(cursor) {
    if (cursor.at('SPARSE') && cursor.peek(1)?.kind === 'angles') return parseNaming(cursor);
    const [old, name] = [cursor.name('an object'), cursor.name('a new name')];
    const workspace = cursor.accept('AW') ? cursor.name('a workspace') : undefined;
    return (session) => {
      const object = storedObject(session, old, workspace);
      if (object instanceof Composite && name.value === 'SPARSE') return unname(session, object);
      checkName(session, name);
      atPlace(name, () => session.catalog.rename(object, name.value));
      for (const part of object instanceof Surrogate ? [object.values, object.naming] : []) {
        session.journal.set(part, 'name', name.value);
      }
    };
  },
};

const COPYDFN: Command = {
  name: 'COPYDFN',
  signature: 'COPYDFN new-name object',
  help: 'Defines an object like another, with its description, properties and text, but without its data.',
  example: 'COPYDFN forecast sales',
  parse(cursor) {
    const [name, old] = [cursor.name('a new name'), cursor.name('an object')];
    return (session) => {
      const { journal, catalog } = session;
      const original = storedObject(session, old);
      const [heading] = tokenize(sourceOf(original.name, headingOf(original)));
      parseDefinition(name, Cursor.over(heading))(session);
      const copy = catalog.considered as Named;
      journal.set(copy, 'description', original.description);
      journal.set(copy, 'properties', original.properties);
      if (copy instanceof TimeDimension) copy.setFormat((original as TimeDimension).vnf);
      if (copy instanceof Definition && original instanceof Definition) {
        journal.set(copy, 'mapType', original.mapType);
        journal.set(copy, 'body', original.body && { ...original.body });
      }
    };
  },
};

/** The rest of a cursor, in which an object's name stands for itself and not for its value. */
function withNamesQuoted(cursor: Cursor, { objects }: Workspace): Cursor {
  const items: Item[] = [];
  while (!cursor.done) {
    const isPlace = cursor.at(...PLACES);
    const item = cursor.take();
    items.push(item.kind === 'name' && !isPlace && objects.has(item.value) ? { ...item, kind: 'text' } : item);
  }
  return new Cursor(items, cursor.place);
}

const MOVE: Command = {
  name: 'MOVE',
  signature: 'MOVE object ... [FIRST | LAST | BEFORE object | AFTER object]',
  help: 'Changes the order in which NAME, and so DESCRIBE, lists the objects of the current workspace. It takes names, or any selection of NAME.',
  example: 'MOVE sales FIRST',
  lacks: 'the AW clause',
  parse(cursor) {
    const { mark } = cursor;
    parseSelection(cursor, ...PLACES, 'AW');
    parsePosition(cursor, cursor.accept(...PLACES));
    cursor.refuse(['AW'], 'is not supported here: make that workspace the current one');
    return (session) => {
      const { catalog, journal } = session;
      const { names, workspaces } = catalog;
      cursor.rewind(mark);
      const clauses = withNamesQuoted(cursor, workspaces[0]);
      const slots = parseSelection(clauses, ...PLACES)(session.binder, names, names.members.order);
      const position = parsePosition(clauses, clauses.accept(...PLACES))(session.binder, names);
      const listing = Array.from(names.members.moved(slots, position), (slot) => {
        return workspaces[0].objects.get(names.label(slot)) as Named;
      });
      journal.set(workspaces[0], 'listing', listing, catalog.touch);
    };
  },
};

/** Changes a concat, and checks it and every concat that is built on it. */
function changeConcat(name: Name, change: (concat: Concat, session: Session) => void): Action {
  return (session) => {
    const concat = storedObject(session, name);
    if (!(concat instanceof Concat)) throw new DmlError(`${concat.name} is not a concat dimension`, { place: name });
    change(concat, session);
    for (const object of session.catalog.objects) if (object instanceof Concat) object.check();
    session.catalog.touch();
  };
}

/** Reads a change to how Oracle would store an object, which has no effect here. */
function acceptStorageHint(cursor: Cursor): boolean {
  if (cursor.accept('HASH', 'NOHASH', 'BTREE', 'BTREE64', 'NULLTRACKING')) return true;
  if (cursor.accept('ADD', 'DROP')) return Boolean(cursor.expect('AGGCOUNT', 'NULLTRACKING'));
  if (!cursor.accept('SEGWIDTH')) return false;
  do parseInteger(cursor);
  while (!cursor.done);
  return true;
}

const CHGDFN: Command = {
  name: 'CHGDFN',
  signature: 'CHGDFN concat BASE ADD dimension ...\nCHGDFN concat [NOT] UNIQUE',
  help: 'Changes the definition of a concat. The storage hints SEGWIDTH, HASH, NOHASH, BTREE, BTREE64 and NULLTRACKING have no effect, and nor has AGGCOUNT, which every variable has.',
  example: 'CHGDFN place BASE ADD district',
  lacks: "partitions, changing a dimension's type or phase, and turning a conjoint into a composite or back",
  parse(cursor) {
    const name = cursor.name('an object');
    if (acceptStorageHint(cursor)) return (session) => void storedObject(session, name);
    const others = 'COMPOSITE DIMENSION TEXT NTEXT NUMBER BEGINNING ENDING EARLIER LATER DEFINE DELETE RENAME';
    cursor.refuse(others.split(' '), 'is not supported by CHGDFN: define a new object and assign to it');
    const word = cursor.expect('BASE', 'NOT', 'UNIQUE');
    if (word === 'NOT') cursor.expect('UNIQUE');
    if (word !== 'BASE')
      return changeConcat(name, (concat, { journal }) => journal.set(concat, 'unique', word === 'UNIQUE'));
    cursor.expect('ADD');
    const bases = cursor.names('a dimension');
    return changeConcat(name, (concat, { binder }) => {
      for (const one of bases) {
        const base = binder.object<Dimension>(one, 'dimension');
        if (dependenciesOf([base]).includes(concat))
          throw new DmlError(`${concat.name} would be part of itself`, { place: one });
        checkNeed(binder.session, concat, base);
        concat.addBase(base);
      }
    });
  },
};

export const redefiningCommands: Family = { title: 'Objects', commands: [RENAME, COPYDFN, MOVE, CHGDFN] };
