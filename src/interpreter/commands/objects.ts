import type { Named } from '../../cube/named.ts';
import { BOOLEAN, isNA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Source } from '../../errors/place.ts';
import type { Cursor } from '../../language/cursor.ts';
import { loneWord, readStatements, type Statement, sourceOf } from '../../language/reader.ts';
import { withArticle } from '../../workspace/catalog.ts';
import type { Definition } from '../../workspace/definition.ts';
import { compute } from '../expression/expr.ts';
import type { Command, DmlFunction, Family } from '../records.ts';
import type { Session } from '../session.ts';
import { DEFINE } from './define.ts';

/** The object last defined or considered, which must be of the kind if one is given. */
export function considered<Found extends Named = Named>({ catalog }: Session, kind?: string): Found {
  const object = catalog.considered;
  const fix = `DEFINE or CONSIDER ${withArticle(kind ?? 'object')} first.`;
  if (!object) throw new DmlError('no object is being considered', { fix });
  if (!kind || object.kind === kind) return object as Found;
  throw new DmlError(`${object.name} is ${withArticle(object.kind)}, not ${withArticle(kind)}`, { fix });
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

const CONSIDER: Command = {
  name: 'CONSIDER',
  abbreviations: ['CNS'],
  signature: 'CONSIDER name',
  help: 'Makes an object the one that LD, PROPERTY, EQ, VNF and the bodies of programs, models and aggmaps apply to.',
  parse(cursor) {
    const name = cursor.name();
    return ({ catalog, binder }) => catalog.consider(binder.object(name));
  },
};

const DELETE: Command = {
  name: 'DELETE',
  signature: 'DELETE name ...',
  help: 'Removes objects, in the order given. A dimension can go only after the objects that use it.',
  parse(cursor) {
    const names = cursor.names('an object');
    return ({ catalog, binder }) => {
      for (const name of names) catalog.remove(binder.object(name));
    };
  },
};

const EXISTS: DmlFunction = {
  name: 'EXISTS',
  signature: "EXISTS('name')",
  help: 'Whether an attached workspace has an object of that name.',
  example: "SHOW EXISTS('sales')",
  bind(args) {
    const { catalog } = args.session;
    return compute(BOOLEAN, [args.text()], (name: string) => (catalog.find(name.trim().toUpperCase()) ? 1 : 0));
  },
};

export const objectCommands: Family = { title: 'Objects', commands: [DEFINE, CONSIDER, DELETE], functions: [EXISTS] };
