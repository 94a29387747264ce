import { DmlError } from '../../errors/dml-error.ts';
import { quote, tokenize } from '../../language/lexer.ts';
import { sourceOf } from '../../language/reader.ts';
import type { LoadOptions } from '../api.ts';

/** Refuses any text but one name, so that it can stand in a statement. */
export function soleName(text: string): string {
  const [tokens] = typeof text === 'string' ? tokenize(sourceOf('name', text)) : [];
  if (tokens?.[0].kind === 'name' && tokens[0].text === text) return text;
  throw new DmlError(`${quote(String(text))} is not a name`);
}

/** What follows IMPORT in a statement that does what the options say. */
export function importText(objects: string | readonly string[], options: LoadOptions): string {
  const { columns = {}, across, append, add, duplicates, decimal, dateOrder } = options;
  const headers = Object.entries(columns).map(([name, header]) => `${soleName(name)} = ${quote(header)}`);
  const clauses = [
    headers.length > 0 && `COLUMNS (${headers.join(' ')})`,
    across && `ACROSS ${soleName(across)}`,
    append && 'APPEND',
    add && 'ADD',
    duplicates && `DUPLICATES ${soleName(duplicates)}`,
    decimal && `DECIMAL ${quote(decimal)}`,
    dateOrder && `DATEORDER ${quote(dateOrder)}`,
  ];
  return [...[objects].flat().map(soleName), 'FROM', 'TABLE', ...clauses.filter(Boolean)].join(' ');
}
