// What can be said about the object that is being considered.

import type { Dimension } from '../../cube/dimension.ts';
import type { Named, Property } from '../../cube/named.ts';
import { isNA, TEXT } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { Cursor } from '../../language/cursor.ts';
import { joinLines } from '../../language/reader.ts';
import { endOf, type Syntax, type Token } from '../../language/syntax.ts';
import { convert } from '../expression/convert.ts';
import { declarable } from '../expression/formula.ts';
import { relationsBetween } from '../expression/related.ts';
import { requiredText } from '../expression/required-text.ts';
import { unsupportedError } from '../help/unsupported.ts';
import type { Command, Family } from '../records.ts';
import type { Session } from '../session.ts';
import { considered, setProperty } from './objects.ts';

const MAX_PROPERTY_NAME = 256;

/** The words as typed, where each continued line is a line; or the text that `&expression` gives. */
function descriptionOf(session: Session, words: readonly Token[]): string | undefined {
  const [first, second] = words;
  if (!first) return undefined;
  if (first.text !== '&' || second?.offset !== endOf(first)) {
    return joinLines(first.source.text.slice(first.offset, endOf(words[words.length - 1])), '\n');
  }
  const cursor = Cursor.over(words.slice(1));
  const text = session.binder.text(cursor.expression()).read();
  cursor.end();
  return isNA(text) ? undefined : String(text);
}

const LD: Command = {
  name: 'LD',
  signature: 'LD [text]\nLD &expression',
  help: 'Gives the object being considered a description: the rest of the line, without quotes. With no text, removes it.',
  example: 'CONSIDER sales\nLD Net sales, in pounds',
  parseRaw:
    ({ tokens }) =>
    (session) =>
      session.journal.set(considered(session), 'description', descriptionOf(session, tokens.slice(1))),
};

function propertyName(session: Session, syntax: Syntax): string {
  const name = requiredText(session, syntax, "a property's name").toUpperCase();
  if (name !== '' && name.length <= MAX_PROPERTY_NAME && !name.includes('\n')) return name;
  throw new DmlError(`a property's name is one line of 1 to ${MAX_PROPERTY_NAME} characters`, { place: syntax });
}

function propertyOf(session: Session, syntax: Syntax): Property {
  const expr = session.binder.bind(syntax);
  const { type, read } = expr.type.dimension || expr.type.kind === 'text' ? convert(session, expr, TEXT) : expr;
  return { type: type.naming ? declarable(type) : type, value: read() };
}

/** These count by being there, so they need no value. */
const FLAG_PROPERTIES = ['$AGGREGATE_FORCECALC', '$AGGREGATE_FORCEORDER'];
const YES = { kind: 'name', value: 'YES', text: 'YES' } as const;

const PROPERTY: Command = {
  name: 'PROPERTY',
  abbreviations: ['PRP'],
  signature: "PROPERTY 'name' value\nPROPERTY DELETE 'name' | ALL",
  help: "Sets or removes a named value on the object being considered; OBJ reads it. The text of a variable's $NATRIGGER is an expression that is read in place of its NA cells. ACROSS after $AGGREGATE_FROMVAR is a storage hint, and is ignored.",
  example: "CONSIDER sales\nPROPERTY 'owner' 'Finance'",
  parse(cursor) {
    const deleting = cursor.accept('DELETE');
    const name = deleting && cursor.accept('ALL') ? undefined : cursor.expression();
    const isFlag = cursor.done && name?.kind === 'text' && FLAG_PROPERTIES.includes(name.value.toUpperCase());
    const value = deleting ? undefined : isFlag ? { ...name, ...YES } : cursor.expression();
    const across = value && cursor.accept('ACROSS') ? cursor.name('a dimension') : undefined;
    if (across && (name?.kind !== 'text' || name.value.toUpperCase() !== '$AGGREGATE_FROMVAR'))
      throw new DmlError('ACROSS belongs only to $AGGREGATE_FROMVAR', { place: across });
    return (session) => {
      if (across) session.binder.object(across, 'dimension', 'composite');
      const object = considered(session);
      if (!name) return session.journal.set(object, 'properties', new Map(), session.catalog.touch);
      const key = propertyName(session, name);
      const unsupported = value && unsupportedError(key, ['property'], name);
      if (unsupported) throw unsupported;
      setProperty(session, object, key, value && propertyOf(session, value));
    };
  },
};

function prefer({ journal, catalog }: Session, relation: Variable, preferred: boolean): void {
  if (relation.preferred !== preferred) journal.set(relation, 'preferred', preferred, catalog.touch);
}

export function relates({ kind, type, dimensions }: Variable, dimension: Named): boolean {
  return kind === 'relation' && (type.dimension === dimension || dimensions.includes(dimension as Dimension));
}

const RELATION: Command = {
  name: 'RELATION',
  signature: 'RELATION dimension relation\nRELATION DELETE dimension | ALL',
  help: 'Makes a relation the one that statements follow between its dimensions, in place of the first defined. The object being considered is one of those dimensions, or the relation.',
  example: 'CONSIDER store\nRELATION store new.region',
  lacks: 'a default that holds for one variable only',
  parse(cursor) {
    const deleting = cursor.accept('DELETE');
    const dimensionName = deleting && cursor.accept('ALL') ? undefined : cursor.name('a dimension');
    const relationName = deleting ? undefined : cursor.name('a relation');
    return (session) => {
      const { binder, catalog } = session;
      const object = considered(session);
      if (object.kind !== 'dimension' && object.kind !== 'relation') {
        throw new DmlError(`a default relation for ${object.name} alone is not supported`, {
          fix: 'CONSIDER the dimension first: the default then holds for all objects.',
        });
      }
      const dimension = dimensionName && binder.dimension(dimensionName);
      const concerns = (relation: Variable): boolean =>
        (relation === object || relates(relation, object)) && (!dimension || relates(relation, dimension));
      if (!relationName) {
        for (const relation of catalog.variables.filter(concerns)) prefer(session, relation, false);
        return;
      }
      const chosen = binder.object<Variable>(relationName, 'relation');
      if (!concerns(chosen) || chosen.dimensions.length === 0) {
        const names = [...new Set([object, dimension])].filter((one) => one !== chosen).map((one) => one?.name);
        throw new DmlError(`${chosen.name} is not a relation of ${names.join(' and ')}`, { place: relationName });
      }
      for (const from of chosen.dimensions) {
        for (const rival of relationsBetween(catalog, from, chosen.type.dimension as Dimension))
          prefer(session, rival, false);
      }
      prefer(session, chosen, true);
    };
  },
};

export const annotationCommands: Family = { title: 'Objects', commands: [LD, PROPERTY, RELATION] };
