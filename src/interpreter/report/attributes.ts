// The words that format a column.
import { type Cell, DECIMAL, isNA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Syntax } from '../../language/syntax.ts';
import type { Format } from '../../report/cell.ts';
import { FREE_DECIMALS } from '../../report/number.ts';
import type { Binder } from '../expression/binder.ts';
import { display, numberStyle } from '../expression/display.ts';
import { contains } from '../expression/expr.ts';
import { COMMAS, NASPELL, NOSPELL, YESSPELL } from '../options/display.ts';
import type { Session } from '../session.ts';
import { COLWIDTH, MAX_WIDTH, ZSPELL } from './options.ts';

const FLAGS: Readonly<Record<string, Partial<Format>>> = {
  LEFT: { alignment: 'left' },
  RIGHT: { alignment: 'right' },
  CENTER: { alignment: 'center' },
  TRUNCATE: { truncate: true },
  NOTRUNCATE: { truncate: false },
  COMMA: { commas: true },
  NOCOMMA: { commas: false },
  PAREN: { parentheses: true },
  NOPAREN: { parentheses: false },
  ENOTATION: { exponent: 'always' },
  CENOTATION: { exponent: 'to fit' },
  NOENOTATION: { exponent: 'never' },
  MNOTATION: { millions: 'always' },
  CMNOTATION: { millions: 'to fit' },
  NOMNOTATION: { millions: 'never' },
  LEADINGZERO: { leadingZero: 'always' },
  CNLEADINGZERO: { leadingZero: 'to fit' },
  NOLEADINGZERO: { leadingZero: 'never' },
  FOLDUP: { foldUp: true },
  FOLDDOWN: { foldUp: false },
  VALONLY: { valueOnly: true },
  NOVALONLY: { valueOnly: false },
};

/** These go back to what the options say. */
const RESETS: Readonly<Record<string, keyof Format>> = {
  NODECIMAL: 'decimals',
  NOLSET: 'prefix',
  NORSET: 'suffix',
  NONASPELL: 'na',
  NOZSPELL: 'zero',
};

const COUNTS: Readonly<Record<string, readonly [field: keyof Format, most: number]>> = {
  WIDTH: ['width', MAX_WIDTH],
  SPACE: ['space', MAX_WIDTH],
  INDENT: ['indent', MAX_WIDTH],
  DECIMAL: ['decimals', 40],
  MDECIMAL: ['millionDecimals', 16],
  EDECIMAL: ['exponentDecimals', 16],
};

const TEXTS: Readonly<Record<string, keyof Format>> = {
  FILL: 'fill',
  LSET: 'prefix',
  RSET: 'suffix',
  NASPELL: 'na',
  ZSPELL: 'zero',
  YESSPELL: 'yes',
  NOSPELL: 'no',
  OVER: 'over',
  UNDER: 'under',
};

const ABBREVIATIONS: Readonly<Record<string, string>> = {
  W: 'WIDTH',
  SP: 'SPACE',
  D: 'DECIMAL',
  L: 'LEFT',
  R: 'RIGHT',
  C: 'CENTER',
  TRUNC: 'TRUNCATE',
  NOTRUNC: 'NOTRUNCATE',
};

export const ATTRIBUTE_WORDS: readonly string[] = [FLAGS, RESETS, COUNTS, TEXTS, ABBREVIATIONS].flatMap(Object.keys);

export interface Attribute {
  /** Unabbreviated. */
  readonly word: string;
  readonly argument?: Syntax;
}

export function fullWord(word: string): string {
  return ABBREVIATIONS[word] ?? word;
}

export function takesArgument(word: string): boolean {
  return word in COUNTS || word in TEXTS;
}

function zeroSpelling(text: string): string | undefined {
  return text.toUpperCase() === 'OFF' ? undefined : text;
}

/** The format of a column with no attributes. */
export function plainFormat(session: Session): Format {
  const style = numberStyle(session, DECIMAL, 1);
  return {
    width: session.option(COLWIDTH),
    space: 1,
    indent: 0,
    fill: ' ',
    prefix: '',
    suffix: '',
    style,
    commas: session.option(COMMAS) === 1,
    parentheses: style.parentheses,
    leadingZero: 'to fit',
    millions: 'to fit',
    exponent: 'never',
    na: session.option(NASPELL),
    zero: zeroSpelling(session.option(ZSPELL)),
    yes: session.option(YESSPELL),
    no: session.option(NOSPELL),
    truncate: false,
    foldUp: false,
    over: '',
    under: '',
    valueOnly: false,
    spell: (cell, type) => display(session, cell, type),
  };
}

function countOf({ word, argument }: Attribute, value: number): number {
  const most = COUNTS[word][1];
  const count = Math.round(value);
  if ((count >= 0 && count <= most) || (count === FREE_DECIMALS && word.endsWith('DECIMAL'))) return count;
  throw new DmlError(`${word} runs from 0 to ${most}, not ${value}`, { place: argument });
}

function settingOf(attribute: Attribute, value: Cell): Partial<Format> {
  const { word } = attribute;
  if (isNA(value)) return {};
  if (word in COUNTS) return { [COUNTS[word][0]]: countOf(attribute, value as number) };
  const text = (value as string).split('\n', 1)[0];
  return { [TEXTS[word]]: word === 'ZSPELL' ? zeroSpelling(text) : word === 'FILL' ? text || ' ' : text };
}

export interface Styling {
  /** The format where the dimensions stand. Later attributes win, and one whose value is NA does not count. */
  readonly apply: (plain: Format) => Format;
  /** It may differ from cell to cell. */
  readonly varies: boolean;
}

export function bindAttributes(binder: Binder, attributes: readonly Attribute[]): Styling {
  let varies = false;
  const steps = attributes.map((attribute): ((plain: Format) => Partial<Format>) => {
    const { word, argument } = attribute;
    if (!argument) return (plain) => FLAGS[word] ?? { [RESETS[word]]: plain[RESETS[word]] };
    const expr = word in COUNTS ? binder.decimal(argument) : binder.text(argument);
    varies ||= expr.dimensions.length > 0 || contains(expr, (part) => part.volatile);
    return () => settingOf(attribute, expr.read());
  });
  const apply = (plain: Format): Format => {
    return steps.length > 0 ? Object.assign({ ...plain }, ...steps.map((step) => step(plain))) : plain;
  };
  return { apply, varies };
}
