// Functions on the lines of a text, and on the columns of its lines.

import { LineIndex } from '../../cube/text-lines.ts';
import { CHARACTERS } from '../../cube/text-measure.ts';
import { BOOLEAN, type Cell, type DataType, INTEGER, isNA, NA, TEXT } from '../../cube/types.ts';
import { asLines } from '../expression/answer.ts';
import { Binder } from '../expression/binder.ts';
import { compute, derived, type Expr, volatile } from '../expression/expr.ts';
import { lastResult } from '../expression/last-result.ts';
import { textOrder } from '../options/locale.ts';
import type { DmlFunction, Family } from '../records.ts';
import { joining } from './characters.ts';
import {
  bounded,
  count,
  type Description,
  described,
  keyword,
  LONGEST_LINE,
  naAs,
  optional,
  type Parameter,
  positional,
  start,
  text,
} from './positional.ts';

const LIST = "'north\\nsouth\\neast'";
/** Stands in for an NA text, which is a list with no lines. */
const NO_LINES = 0;

function linesOf(list: Cell): string[] {
  return typeof list === 'string' ? list.split('\n') : [];
}

/** Joined with `+`, which does not copy a long text that grows in a loop. */
export function stacked(texts: readonly (Cell | undefined)[]): Cell {
  let result: string | undefined;
  for (const part of texts) if (typeof part === 'string') result = result === undefined ? part : `${result}\n${part}`;
  return result ?? NA;
}

function spliceLines(lines: LineIndex | undefined, index: number, removed: number, inserted: Cell): Cell {
  if (!lines || index === Infinity) return stacked([lines?.text, inserted]);
  return stacked([lines.slice(0, index), inserted, lines.from(index + removed)]);
}

/** As `positional`, with the first argument indexed for as long as it stays the same. A list with no lines is undefined. */
function indexed<Lines extends LineIndex | undefined, Values extends Cell[]>(
  description: Description,
  type: DataType,
  parameters: readonly Parameter[],
  body: (lines: Lines, ...values: Values) => Cell,
): DmlFunction {
  return described(description, (args) => {
    const indexOf = lastResult((source) => new LineIndex(source));
    const parts = parameters.map((parameter) => parameter(args));
    return compute(type, parts, (source: Cell, ...values: Values) =>
      body((typeof source === 'string' ? indexOf(source) : undefined) as Lines, ...values),
    );
  });
}

/** The line at an index, or the last where there are too few. */
function lineAt(lines: readonly string[], index: number): string {
  return lines[Math.min(index, lines.length - 1)];
}

function byLine(source: string, other: string, make: (line: string, beside: string) => string): string {
  const others = linesOf(other);
  return linesOf(source)
    .map((line, index) => make(line, lineAt(others, index)))
    .join('\n');
}

function joinColumns(texts: readonly string[]): string {
  const columns = texts.map(linesOf);
  const length = columns.reduce((most, lines) => Math.max(most, lines.length), 0);
  return Array.from({ length }, (_, index) => columns.map((lines) => lineAt(lines, index)).join('')).join('\n');
}

function fill(source: string, width: number): string {
  const pieces = source.match(new RegExp(`\\S{1,${width}}`, 'gu')) ?? [];
  const lines: string[] = [];
  let room = 0;
  for (const piece of pieces) {
    const length = CHARACTERS.length(piece);
    if (length < room) lines[lines.length - 1] += ` ${piece}`;
    else lines.push(piece);
    room = length < room ? room - length - 1 : width - length;
  }
  return lines.join('\n');
}

const FILTERLINES = described(
  [
    'FILTERLINES(text expression)',
    'The expression for each line of a text, which it reads as VALUE. A line for which it is NA is dropped.',
    `${LIST} IF VALUE LIKE '%th' THEN UPCASE(VALUE) ELSE NA`,
  ],
  (args) => {
    const { binder, session } = args;
    const source = args.text();
    let line = '';
    // Being volatile keeps it from being read once for a whole statement.
    const value: Expr = volatile(TEXT, [], () => line);
    const filter = new Binder(session, (name) => (name.value === 'VALUE' ? value : binder.scope?.(name))).text(
      args.cursor.expression(),
    );
    return derived(TEXT, [source, filter], () => {
      const results = linesOf(source.read()).map((next) => {
        line = next;
        return session.afresh(filter.read);
      });
      return asLines(results.filter((result) => !isNA(result)));
    });
  },
);

const SORTLINES = described(
  ['SORTLINES(text [A | D])', 'The lines in ascending or descending order, by NLS_SORT.', `${LIST} D`],
  (args) => {
    const order = textOrder(args.session);
    return compute(TEXT, [args.text(), keyword('A', 'D')(args)], (source: string, direction: string) => {
      return asLines(linesOf(source).sort(direction === 'D' ? (a, b) => order(b, a) : order));
    });
  },
);

const UNIQUELINES = described(
  ['UNIQUELINES(text)', 'The distinct lines, in ascending order by NLS_SORT.', "'b\\na\\nb'"],
  (args) => {
    const order = textOrder(args.session);
    return compute(TEXT, [args.text()], (source: string) => asLines([...new Set(linesOf(source))].sort(order)));
  },
);

const list = naAs(text, NO_LINES);
const column = bounded('column', 1, LONGEST_LINE);

const LINES: readonly DmlFunction[] = [
  indexed(
    ['NUMLINES(text)', 'The number of lines in a text.', LIST],
    INTEGER,
    [text],
    (lines: LineIndex) => lines.count,
  ),
  indexed(
    [
      'EXTLINES(text [start [count]])',
      'So many lines from a line number, or all the rest. It is NA if there are none.',
      `${LIST} 2 1`,
    ],
    TEXT,
    [text, optional(start, 1), optional(count, Infinity)],
    (lines: LineIndex, from: number, length: number) =>
      (length === Infinity ? lines.from(from - 1) : lines.slice(from - 1, from - 1 + length)) ?? NA,
  ),
  indexed(
    [
      'REMLINES(text start [count])',
      'The text without so many lines, one by default. It is NA if none are left.',
      `${LIST} 2`,
    ],
    TEXT,
    [text, start, optional(count, 1)],
    (lines: LineIndex, from: number, length: number) => spliceLines(lines, from - 1, length, NO_LINES),
  ),
  indexed(
    [
      'INSLINES(text lines [after])',
      'The text with lines put in after a line number, or at its end. An NA text has no lines.',
      `${LIST} 'west' 1`,
    ],
    TEXT,
    [list, list, optional(count, Infinity)],
    (lines: LineIndex | undefined, inserted: Cell, after: number) => spliceLines(lines, after, 0, inserted),
  ),
  indexed(
    ['REPLLINES(text lines [start])', 'The text with its lines from a line number overwritten.', `${LIST} 'west' 3`],
    TEXT,
    [text, text, optional(start, 1)],
    (lines: LineIndex, fresh: string, from: number) =>
      lines.from(from - 1) === undefined ? lines.text : spliceLines(lines, from - 1, linesOf(fresh).length, fresh),
  ),
  indexed(
    [
      'FINDLINES(text lines)',
      'The line number at which a line, or a block of lines, first occurs; 0 if it does not.',
      `${LIST} 'east'`,
    ],
    INTEGER,
    [text, text],
    (lines: LineIndex, wanted: string) => lines.numberOf(wanted),
  ),
  indexed(
    [
      'INLIST(master list)',
      'Whether every line of the list is a line of the master. An NA master has no lines.',
      `${LIST} 'east'`,
    ],
    BOOLEAN,
    [list, text],
    (master: LineIndex | undefined, wanted: string) => Number(linesOf(wanted).every((line) => master?.numberOf(line))),
  ),
  positional(
    [
      'TEXTFILL(text width)',
      'The words of a text, laid out again in lines of at most this width.',
      "'net of all returns' 10",
    ],
    TEXT,
    [text, bounded('width', 1, LONGEST_LINE)],
    fill,
  ),
];

const COLUMNS: readonly DmlFunction[] = [
  described(
    [
      'JOINCOLS(text ...)',
      'Texts side by side, line by line. One with too few lines repeats its last, and NA is left out.',
      `${LIST} ' region'`,
    ],
    (args) => joining(args, joinColumns),
  ),
  positional(
    ['EXTCOLS(text [start [count]])', 'So many columns of each line, or all the rest.', `${LIST} 1 3`],
    TEXT,
    [text, optional(column, 1), optional(count, Infinity)],
    (source: string, from: number, length: number) =>
      byLine(source, '', (line) => CHARACTERS.extract(line, from, length)),
  ),
  positional(
    ['REMCOLS(text start [count])', 'Each line without so many columns, one by default.', `${LIST} 1`],
    TEXT,
    [text, column, optional(count, 1)],
    (source: string, from: number, length: number) =>
      byLine(source, '', (line) => CHARACTERS.splice(line, from, length, '')),
  ),
  positional(
    [
      'INSCOLS(text columns [after])',
      'Each line with the same line of another text put in after a column, or at its end. Blanks fill any gap.',
      `${LIST} '* ' 0`,
    ],
    TEXT,
    [text, text, optional(bounded('column', 0, LONGEST_LINE), -1)],
    (source: string, columns: string, after: number) =>
      byLine(source, columns, (line, beside) =>
        after < 0 ? line + beside : CHARACTERS.splice(CHARACTERS.padded(line, after), after + 1, 0, beside),
      ),
  ),
  positional(
    [
      'REPLCOLS(text columns [start])',
      'Each line overwritten from a column with the same line of another text. Blanks fill any gap.',
      `${LIST} 'N\\nS\\nE' 8`,
    ],
    TEXT,
    [text, text, optional(column, 1)],
    (source: string, columns: string, from: number) =>
      byLine(source, columns, (line, beside) =>
        CHARACTERS.splice(CHARACTERS.padded(line, from - 1), from, CHARACTERS.length(beside), beside),
      ),
  ),
];

export const lineFunctions: Family = {
  title: 'Text',
  functions: [...LINES, FILTERLINES, SORTLINES, UNIQUELINES, ...COLUMNS],
};
