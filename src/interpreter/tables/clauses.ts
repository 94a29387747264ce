import { DmlError } from '../../errors/dml-error.ts';
import { DECIMAL_MARK } from '../../exchange/load/number-text.ts';
import { listed } from '../../exchange/table.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Syntax } from '../../language/syntax.ts';
import { requiredText } from '../expression/required-text.ts';
import type { Session } from '../session.ts';

export const flag = (): true => true;
export const value = (cursor: Cursor): Syntax => cursor.expression();

/** `(expression...)` */
export function list(cursor: Cursor): Syntax[] {
  const inside = cursor.group('parentheses');
  const expressions = inside.expressions();
  inside.end();
  return expressions;
}

export function choiceOf(session: Session, syntax: Syntax | undefined, word: string, ways: object): string | undefined {
  const text = syntax && requiredText(session, syntax, word).toUpperCase();
  if (text === undefined || Object.hasOwn(ways, text)) return text;
  throw new DmlError(`${word} takes one of ${listed(Object.keys(ways))}`, { place: syntax });
}

export function decimalOf(session: Session, syntax: Syntax | undefined): string | undefined {
  return choiceOf(session, syntax, 'DECIMAL', DECIMAL_MARK.ways);
}

export function delimiterOf(session: Session, syntax: Syntax | undefined): string | undefined {
  const delimiter = syntax && requiredText(session, syntax, 'DELIMITER');
  if (delimiter === undefined || /^[^"\r\n\d.-]$/.test(delimiter)) return delimiter;
  throw new DmlError("DELIMITER takes one character, such as ';' or '\\t'", { place: syntax });
}

export interface Pair<Key> {
  readonly key: Key;
  readonly values: readonly Syntax[];
}

/** `(key = value ...)`, where several values stand in parentheses of their own. */
export function readPairs<Key>(cursor: Cursor, readKey: (cursor: Cursor) => Key): Pair<Key>[] {
  const inside = cursor.group('parentheses');
  const pairs: Pair<Key>[] = [];
  do {
    const key = readKey(inside);
    inside.expect('=');
    pairs.push({ key, values: inside.peek()?.kind === 'parentheses' ? list(inside) : [inside.expression()] });
  } while (!inside.done);
  return pairs;
}
