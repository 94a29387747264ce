import type { Named, Property } from '../../cube/named.ts';
import { BOOLEAN, isNA } from '../../cube/types.ts';
import { atPlace, DmlError } from '../../errors/dml-error.ts';
import type { Source } from '../../errors/place.ts';
import type { Cursor } from '../../language/cursor.ts';
import { loneWord, readStatements, type Statement, sourceOf } from '../../language/reader.ts';
import type { Name } from '../../language/syntax.ts';
import { withArticle } from '../../workspace/catalog.ts';
import type { Definition } from '../../workspace/definition.ts';
import { compute } from '../expression/expr.ts';
import type { Action, Command, DmlFunction, Family } from '../records.ts';
import type { Session } from '../session.ts';
import { DEFINE } from './define.ts';
import { attachedWorkspace } from './names.ts';

/** The object last defined or considered, which must be of the kind if one is given. */
export function considered<Found extends Named = Named>({ catalog }: Session, kind?: string): Found {
  const object = catalog.considered;
  const fix = `DEFINE or CONSIDER ${withArticle(kind ?? 'object')} first.`;
  if (!object) throw new DmlError('no object is being considered', { fix });
  if (!kind || object.kind === kind) return object as Found;
  throw new DmlError(`${object.name} is ${withArticle(object.kind)}, not ${withArticle(kind)}`, { fix });
}

/** An object of a workspace, which NAME and a program's locals are not. */
export function storedObject(session: Session, name: Name, workspace?: Name): Named {
  const prefix = workspace ? `${attachedWorkspace(session, workspace).name}!` : '';
  const object = session.binder.object({ ...name, value: prefix + name.value });
  if (session.catalog.homeOf(object)) return object;
  throw new DmlError(`${object.name} is not an object of a workspace`, { place: name });
}

/** Sets a property, or with no value removes it. Expressions are then bound again, since they may depend on it. */
export function setProperty({ journal, catalog }: Session, object: Named, name: string, value?: Property): void {
  const properties = new Map(object.properties);
  if (value) properties.set(name, value);
  else properties.delete(name);
  journal.set(object, 'properties', properties, catalog.touch);
}

/** A body, as a block up to END or as a text expression whose last line may be END. */
export function parseBody(cursor: Cursor, statement: Statement): (session: Session, owner: Definition) => Source {
  const { body } = statement;
  if (body) return () => body;
  const syntax = cursor.expression();
  return (session, owner) => {
    const text = session.binder.text(syntax).read();
    const source = sourceOf(owner.name, isNA(text) ? '' : String(text));
    const statements = [...readStatements(source)];
    const end = statements.findIndex(({ tokens }) => loneWord(tokens) === 'END');
    if (end < 0) return source;
    if (end + 1 < statements.length) throw new DmlError('nothing may follow END', { place: statements[end + 1] });
    return sourceOf(owner.name, source.text.slice(0, statements[end].offset).trimEnd());
  };
}

/** Reads a body, and returns what gives it to the program or the model that is being considered. */
export function parseBodyOf(kind: 'program' | 'model', cursor: Cursor, statement: Statement): Action {
  const body = parseBody(cursor, statement);
  return (session) => {
    const owner = considered<Definition>(session, kind);
    session.journal.set(owner, 'body', body(session, owner), session.catalog.touch);
  };
}

const CONSIDER: Command = {
  name: 'CONSIDER',
  abbreviations: ['CNS'],
  signature: 'CONSIDER name',
  help: 'Makes an object the one that LD, PROPERTY, EQ, VNF and the bodies of programs, models and aggmaps apply to.',
  parse(cursor) {
    const name = cursor.name();
    return (session) => session.catalog.consider(storedObject(session, name));
  },
};

const DELETE: Command = {
  name: 'DELETE',
  signature: 'DELETE name ... [AW workspace]',
  help: 'Removes objects, in the order given. A dimension can go only after the objects that use it.',
  parse(cursor) {
    const names = cursor.names('an object', 'AW');
    const workspace = cursor.accept('AW') ? cursor.name('a workspace') : undefined;
    return (session) => {
      for (const name of names) atPlace(name, () => session.catalog.remove(storedObject(session, name, workspace)));
    };
  },
};

const EXISTS: DmlFunction = {
  name: 'EXISTS',
  signature: "EXISTS('name')",
  help: 'Whether an attached workspace has an object of that name. Options count as objects.',
  example: "SHOW EXISTS('sales')",
  bind(args) {
    const { catalog, vocabulary } = args.session;
    return compute(BOOLEAN, [args.text()], (text: string) => {
      const name = text.trim().toUpperCase();
      return catalog.find(name) || vocabulary.options.has(name) ? 1 : 0;
    });
  },
};

export const objectCommands: Family = { title: 'Objects', commands: [DEFINE, CONSIDER, DELETE], functions: [EXISTS] };
