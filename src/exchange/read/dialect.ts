// Cutting text into fields, and which separator and header row a file's first lines have.
import { lazyLibrary } from '../../errors/library.ts';
import { unguarded } from '../spreadsheet-text.ts';
import { filledIn, findHeader, HEAD_ROWS } from './rows.ts';

const papa = lazyLibrary<typeof import('papaparse')>('papaparse');

const DELIMITERS = [',', ';', '\t', '|'];

interface ParsedRow {
  readonly fields: string[];
  /** The offset in the text at which the next row starts. */
  readonly end: number;
  readonly misquoted: boolean;
}

export function parse(text: string, delimiter: string, preview = 0): ParsedRow[] {
  const rows: ParsedRow[] = [];
  papa().parse<string[]>(text, {
    delimiter,
    newline: '\n',
    preview,
    step: ({ data, meta, errors }) => rows.push({ fields: data, end: meta.cursor, misquoted: errors.length > 0 }),
  });
  return rows;
}

export interface Dialect {
  readonly delimiter: string;
  readonly rows: readonly ParsedRow[];
  /** The index of the header among the rows. */
  readonly index: number;
  /** What makes one dialect likelier than another, weightiest first. */
  readonly merits: readonly number[];
}

function dialectOf(head: string, delimiter: string, sought: readonly string[]): Dialect {
  const rows = parse(head, delimiter, HEAD_ROWS);
  const cells = rows.map(({ fields }) => fields.map(unguarded));
  const { index, matches } = findHeader(cells, sought);
  const header = cells[index] ?? [];
  const alike = cells.filter(({ length }) => length > 1 && length === header.length).length;
  return { delimiter, rows, index, merits: [matches, alike, filledIn(header)] };
}

function likelier(one: Dialect, other: Dialect): Dialect {
  const lead = other.merits.map((merit, index) => merit - one.merits[index]).find(Boolean) ?? 0;
  return lead > 0 ? other : one;
}

export function likeliestDialect(head: string, sought: readonly string[], given: string | undefined): Dialect {
  return (given ? [given] : DELIMITERS).map((delimiter) => dialectOf(head, delimiter, sought)).reduce(likelier);
}
