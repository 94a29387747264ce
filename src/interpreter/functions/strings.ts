// The text functions that SQL has too, with letter case and trimming. A line break is a character like any other.

import { BYTES, CHARACTERS, type Measure } from '../../cube/text-measure.ts';
import { type Cell, INTEGER, NA, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { compute, constant } from '../expression/expr.ts';
import type { DmlFunction, Family } from '../records.ts';
import { bounded, described, integer, keyword, LONGEST_LINE, naAs, optional, positional, text } from './positional.ts';

const LAST_CODE_POINT = 0x10ffff;
const SIDES = ['LEADING', 'TRAILING', 'BOTH'] as const;

function measured(suffix: string, unit: string, measure: Measure): DmlFunction[] {
  const substring = (source: string, position: number, length: number): Cell => {
    const from = position < 0 ? measure.length(source) + position + 1 : Math.max(position, 1);
    return (from >= 1 && length >= 1 && measure.extract(source, from, length)) || NA;
  };
  const locate = (source: string, wanted: string, position: number, occurrence: number): Cell => {
    const from = position < 0 ? measure.length(source) + position + 1 : position;
    if (wanted === '') return NA;
    if (from < 1) return 0;
    let index = measure.at(source, from) + (position < 0 ? 1 : -1);
    for (let left = occurrence; left > 0; left--) {
      index = position > 0 ? source.indexOf(wanted, index + 1) : index > 0 ? source.lastIndexOf(wanted, index - 1) : -1;
      if (index < 0) break;
    }
    return measure.positionOf(source, index);
  };
  return [
    positional(
      [`LENGTH${suffix}(text)`, `The number of ${unit}. It is NA for an empty text.`, "'Zürich'"],
      INTEGER,
      [text],
      (source: string) => measure.length(source) || NA,
    ),
    positional(
      [
        `SUBSTR${suffix}(text position [count])`,
        `So many ${unit} from a position, or all the rest; NA if there are none. A negative position counts from the end.`,
        "'forecast', -4",
      ],
      TEXT,
      [text, integer, optional(integer, Infinity)],
      substring,
    ),
    positional(
      [
        `INSTR${suffix}(text wanted [position [occurrence]])`,
        `Where one text occurs in another, in ${unit}; 0 if it does not. A negative position searches backward from that far before the end.`,
        "'a/b/c', '/', -1",
      ],
      INTEGER,
      [text, text, optional(integer, 1), optional(bounded('occurrence', 1), 1)],
      locate,
    ),
  ];
}

function pad(name: string, side: 'left' | 'right'): DmlFunction {
  const body = (source: string, length: number, filler: string): Cell => {
    const missing = length - CHARACTERS.length(source);
    if (length < 1 || filler === '') return NA;
    if (missing <= 0) return CHARACTERS.extract(source, 1, length);
    const padding = CHARACTERS.extract(filler.repeat(Math.ceil(missing / CHARACTERS.length(filler))), 1, missing);
    return side === 'left' ? padding + source : source + padding;
  };
  const help = `The text at exactly this length: cut, or filled on the ${side} with blanks or a filler.`;
  return positional(
    [`${name}(text length [filler])`, help, "'42' 5 '0'"],
    TEXT,
    [text, bounded('length', -LONGEST_LINE, LONGEST_LINE), optional(text, ' ')],
    body,
  );
}

function trim(source: string, unwanted: string, side: string): string {
  let [from, to] = [0, source.length];
  const characters = [...unwanted];
  const lengthOf = (test: (character: string) => boolean): number => (from < to && characters.find(test)?.length) || 0;
  for (let step = 1; side !== 'TRAILING' && step > 0; from += step)
    step = lengthOf((one) => source.startsWith(one, from));
  for (let step = 1; side !== 'LEADING' && step > 0; to -= step) step = lengthOf((one) => source.endsWith(one, to));
  return source.slice(from, to);
}

const TRIM = described(
  [
    'TRIM([[LEADING | TRAILING | BOTH] [characters] FROM] text)',
    'The text without blanks, or without any of these characters, at one end or both.',
    "LEADING '0' FROM '00420'",
  ],
  (args) => {
    const { cursor } = args;
    const side = cursor.accept(...SIDES);
    const blank = constant(TEXT, ' ');
    const first = cursor.at('FROM') ? blank : args.text();
    const parts = cursor.accept('FROM') ? [args.text(), first] : [first, blank];
    return compute(TEXT, [...parts, constant(TEXT, side ?? 'BOTH')], trim);
  },
);

function translate(source: string, from: string, to: string): Cell {
  if (from === '' || to === '') return NA;
  const [old, fresh] = [[...from], [...to]];
  return Array.from(source, (character) =>
    old.includes(character) ? (fresh[old.indexOf(character)] ?? '') : character,
  ).join('');
}

/** By letter: its digit, 0 for a vowel, which parts equal digits, and a blank for H and W, which do not. */
const SOUNDS = '0123012 02245501262301 202';

function soundex(source: string): Cell {
  const letters = source.toUpperCase().replace(/[^A-Z]/g, '');
  if (letters === '') return NA;
  const sounds = letters.replace(/./g, (letter) => SOUNDS[letter.charCodeAt(0) - 65]);
  const digits = (sounds[0] + sounds.slice(1).replaceAll(' ', '')).replace(/(.)\1+/g, '$1');
  return (letters[0] + digits.slice(1).replaceAll('0', '')).padEnd(4, '0').slice(0, 4);
}

const CHR = described(['CHR(code [USING NCHAR_CS])', 'The character with this Unicode code point.', '8364'], (args) => {
  const code = bounded('code point', 0, LAST_CODE_POINT)(args);
  if (args.cursor.accept('USING')) args.cursor.expect('NCHAR_CS');
  return compute(TEXT, [code], (point: number) => {
    if (point >= 0xd800 && point < 0xe000) throw new DmlError(`no character has the code point ${point}`);
    return String.fromCodePoint(point);
  });
});

function recased(name: string, help: string, body: (source: string) => string): DmlFunction {
  return positional([`${name}(text)`, help, "'net SALES'"], TEXT, [text], body);
}

const upper = (source: string): string => source.toUpperCase();
const lower = (source: string): string => source.toLowerCase();
const unwanted = optional(text, ' ');

export const stringFunctions: Family = {
  title: 'Text',
  functions: [
    ...measured('', 'characters', CHARACTERS),
    ...measured('C', 'Unicode characters', CHARACTERS),
    ...measured('B', 'bytes of UTF-8', BYTES),
    pad('LPAD', 'left'),
    pad('RPAD', 'right'),
    TRIM,
    positional(
      ['LTRIM(text [characters])', 'The text without blanks, or any of these characters, at its start.', "'00420' '0'"],
      TEXT,
      [text, unwanted],
      (source: string, set: string) => trim(source, set, 'LEADING'),
    ),
    positional(
      ['RTRIM(text [characters])', 'The text without blanks, or any of these characters, at its end.', "'4.200' '0'"],
      TEXT,
      [text, unwanted],
      (source: string, set: string) => trim(source, set, 'TRAILING'),
    ),
    positional(
      [
        'BLANKSTRIP(text [TRAILING | LEADING | BOTH])',
        'Each line without blanks at one end, or by default at both.',
        "'  net  ' LEADING",
      ],
      TEXT,
      [text, keyword(...SIDES)],
      (source: string, side: string) =>
        source
          .split('\n')
          .map((line) => trim(line, ' ', side))
          .join('\n'),
    ),
    recased('UPCASE', 'The text in upper case.', upper),
    recased('UPPER', 'The same as UPCASE.', upper),
    recased('LOWCASE', 'The text in lower case.', lower),
    recased('LOWER', 'The same as LOWCASE.', lower),
    recased('INITCAP', 'The text in lower case, but for the first letter of each word.', (source) =>
      lower(source).replace(/(?<![\p{L}\p{M}\p{N}])\p{L}/gu, upper),
    ),
    positional(
      [
        'REPLACE(text old [new])',
        'The text with every occurrence of old changed to new, or removed where new is NA or left out.',
        "'a-b-c' '-' '/'",
      ],
      TEXT,
      [text, naAs(text, ''), optional(naAs(text, ''), '')],
      (source: string, old: string, fresh: string) => (old === '' ? source : source.split(old).join(fresh)),
    ),
    positional(
      [
        'TRANSLATE(text from to)',
        'The text with each character of from changed to the one at its place in to, or removed if there is none.',
        "'1.234,5' ',.' '.'",
      ],
      TEXT,
      [text, text, text],
      translate,
    ),
    positional(
      [
        'SOUNDEX(text)',
        'A letter and three digits, which are the same for words that sound alike in English.',
        "'Meyer'",
      ],
      TEXT,
      [text],
      soundex,
    ),
    positional(
      ['ASCII(text)', 'The Unicode code point of the first character.', "'A'"],
      INTEGER,
      [text],
      (source: string) => source.codePointAt(0) ?? NA,
    ),
    positional(
      [
        'ASCIISTR(text)',
        'The text with each UTF-16 unit outside ASCII, and each backslash, as a backslash and four hexadecimal digits.',
        "'Zürich'",
      ],
      TEXT,
      [text],
      (source: string) =>
        source.replace(/[\\\u0080-\uffff]/g, (unit) => `\\${upper(unit.charCodeAt(0).toString(16)).padStart(4, '0')}`),
    ),
    CHR,
  ],
};
