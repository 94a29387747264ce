import { DmlError } from '../errors/dml-error.ts';
import type { Cursor } from './cursor.ts';

/** By keyword, what reads the rest of its clause. */
type Readers = Readonly<Record<string, (cursor: Cursor) => unknown>>;

export type Clauses<Table extends Readers> = { [Word in keyof Table]?: ReturnType<Table[Word]> };

/** Reads clauses in any order, each at most once, until none fits. */
export function acceptClauses<Table extends Readers>(cursor: Cursor, readers: Table): Clauses<Table> {
  const clauses: Record<string, unknown> = {};
  const words = Object.keys(readers);
  while (cursor.at(...words)) {
    const { place } = cursor;
    const word = cursor.expect(...words);
    if (word in clauses) throw new DmlError(`${word} is given twice`, { place });
    clauses[word] = readers[word](cursor);
  }
  return clauses as Clauses<Table>;
}

/** As `acceptClauses`, where nothing else may follow. */
export function readClauses<Table extends Readers>(cursor: Cursor, readers: Table): Clauses<Table> {
  const clauses = acceptClauses(cursor, readers);
  if (!cursor.done) cursor.expect(...Object.keys(readers));
  return clauses;
}
