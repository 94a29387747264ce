// The CHARS functions and their BYTES twins. Line breaks take up no position.
import { LINE_BYTES, LINE_CHARACTERS, type Measure } from '../../cube/text-measure.ts';
import { literalPattern } from '../../cube/text-patterns.ts';
import { INTEGER, isNA, NA, TEXT } from '../../cube/types.ts';
import type { Arguments } from '../expression/arguments.ts';
import { derived, type Expr } from '../expression/expr.ts';
import type { DmlFunction, Family } from '../records.ts';
import { bounded, count, described, keyword, LONGEST_LINE, optional, positional, start, text } from './positional.ts';

/** Reads all the arguments as text, and joins those that are not NA. It is NA if all are. */
export function joining(args: Arguments, join: (texts: string[]) => string): Expr {
  const parts = args.each(() => args.text());
  return derived(TEXT, parts, () => {
    const texts: string[] = [];
    for (const part of parts) {
      const value = part.read();
      if (!isNA(value)) texts.push(value as string);
    }
    return texts.length > 0 ? join(texts) : NA;
  });
}

/** Its last result has no breaks, and searching it would copy a text that grows in a loop on every pass. */
function oneLineJoiner(): (texts: readonly string[]) => string {
  let last = '';
  return (texts) => {
    let line = '';
    for (const piece of texts) line += piece !== last && piece.includes('\n') ? piece.replaceAll('\n', '') : piece;
    last = line;
    return line;
  };
}

function change(source: string, old: string, fresh: string, most: number, upcase: string): string {
  if (old === '') return source;
  let left = most;
  const pattern = upcase ? new RegExp(literalPattern(old), 'giu') : old;
  return source.replaceAll(pattern, (found) => (left-- > 0 ? fresh : found));
}

function family(suffix: string, unit: string, measure: Measure): DmlFunction[] {
  const find = (source: string, wanted: string, from: number, byLine: string): number => {
    const [line] = wanted.split('\n', 1);
    const index = line === '' ? -1 : source.indexOf(line, measure.at(source, from));
    return byLine && index >= 0 ? source.slice(0, index).split('\n').length : measure.positionOf(source, index);
  };
  const insert = (source: string, inserted: string, after: number): string => {
    return after < 0 ? source + inserted : measure.splice(measure.padded(source, after), after + 1, 0, inserted);
  };
  const overwrite = (source: string, fresh: string, from: number): string => {
    return from > measure.length(source) ? source : measure.splice(source, from, measure.length(fresh), fresh);
  };
  return [
    described(
      [
        `JOIN${suffix}(expression ...)`,
        'Its arguments as one line of text. NA arguments and line breaks are left out.',
        "'Week ' 7",
      ],
      (args) => joining(args, oneLineJoiner()),
    ),
    positional(
      [`NUM${suffix}(text)`, `The number of ${unit} in all the lines of a text.`, "'Zürich'"],
      INTEGER,
      [text],
      (source: string) => measure.length(source),
    ),
    positional(
      [`MAX${suffix}(text)`, `The number of ${unit} in the longest line of a text.`, "'Rome\\nZürich'"],
      INTEGER,
      [text],
      (source: string) => source.split('\n').reduce((most, line) => Math.max(most, measure.length(line)), 0),
    ),
    positional(
      [`EXT${suffix}(text [start [count]])`, `So many ${unit} from a position, or all the rest.`, "'forecast' 5 4"],
      TEXT,
      [text, optional(start, 1), optional(count, Infinity)],
      (source: string, from: number, length: number) => measure.extract(source, from, length),
    ),
    positional(
      [
        `REM${suffix}(text start [count])`,
        `The text without so many ${unit} from a position, one by default.`,
        "'forecast' 1 4",
      ],
      TEXT,
      [text, start, optional(count, 1)],
      (source: string, from: number, length: number) => measure.splice(source, from, length, ''),
    ),
    positional(
      [
        `INS${suffix}(text inserted [after])`,
        `The text with another put in after so many ${unit}, or at its end. Blanks fill any gap.`,
        "'Q3' '-' 1",
      ],
      TEXT,
      [text, text, optional(bounded('position', 0, LONGEST_LINE), -1)],
      insert,
    ),
    positional(
      [
        `REPL${suffix}(text replacement [start])`,
        `The text with its ${unit} from a position overwritten.`,
        "'plan 2030' '31' 8",
      ],
      TEXT,
      [text, text, optional(start, 1)],
      overwrite,
    ),
    positional(
      [
        `FIND${suffix}(text wanted [start] [LINENUM])`,
        `Where one text first occurs in another, counted in ${unit} or with LINENUM in lines; 0 if it does not.`,
        "'forecast' 'cast'",
      ],
      INTEGER,
      [text, text, optional(start, 1, 'LINENUM'), keyword('LINENUM')],
      find,
    ),
    positional(
      [
        `CHANGE${suffix}(text old new [count] [UPCASE])`,
        'The text with every occurrence of old, or only the first so many, changed to new. UPCASE matches in any letter case.',
        "'a-b-c' '-' '/'",
      ],
      TEXT,
      [text, text, text, optional(count, Infinity, 'UPCASE'), keyword('UPCASE')],
      change,
    ),
  ];
}

export const characterFunctions: Family = {
  title: 'Text',
  functions: [...family('CHARS', 'characters', LINE_CHARACTERS), ...family('BYTES', 'bytes of UTF-8', LINE_BYTES)],
};
