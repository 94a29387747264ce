import { DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Syntax } from '../../language/syntax.ts';

/** By keyword, what reads the rest of its clause. */
type Readers = Readonly<Record<string, (cursor: Cursor) => unknown>>;

export type Clauses<Table extends Readers> = { [Word in keyof Table]?: ReturnType<Table[Word]> };

export const flag = (): true => true;
export const value = (cursor: Cursor): Syntax => cursor.expression();

/** Reads clauses in any order, each at most once. */
export function readClauses<Table extends Readers>(cursor: Cursor, readers: Table): Clauses<Table> {
  const clauses: Record<string, unknown> = {};
  const words = Object.keys(readers);
  while (!cursor.done) {
    const { place } = cursor;
    const word = cursor.expect(...words);
    if (word in clauses) throw new DmlError(`${word} is given twice`, { place });
    clauses[word] = readers[word](cursor);
  }
  return clauses as Clauses<Table>;
}
