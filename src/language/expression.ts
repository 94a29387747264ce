import { DmlError } from '../errors/dml-error.ts';
import type { Place } from '../errors/place.ts';
import type { Phrase } from './postprocessors.ts';
import { ShapeReader } from './shapes.ts';
import { type Group, type Item, isGroup, type Literal, type Name, type Syntax } from './syntax.ts';

const MAX_EXPRESSION_ITEMS = 4000;

const TERMINAL_WORDS = {
  or: ['OR'],
  and: ['AND'],
  compare: ['EQ', 'NE', 'LT', 'LE', 'GT', 'GE', 'IN', 'LIKE'],
  sign: ['+', '-'],
  times: ['*', '/'],
  power: ['**'],
  not: ['NOT'],
  when: ['IF'],
};
const TERMINALS = new Map<string, string>([
  ...Object.entries(TERMINAL_WORDS).flatMap(([type, words]) => words.map((word) => [word, type] as const)),
  ['THEN', 'then'],
  ['ELSE', 'otherwise'],
]);
/** These are terminals only where a SWITCH expression expects them. */
const SWITCH_PARTS = new Map([
  ['DO', 'begin'],
  ['CASE', 'match'],
  ['DEFAULT', 'fallback'],
  ['DOEND', 'doend'],
  [':', 'colon'],
  [',', 'comma'],
]);
/** What an unfinished expression lacks, by a terminal that could come next. */
const MISSING_WORDS = [
  ['then', 'THEN'],
  ['otherwise', 'ELSE'],
  ['begin', 'DO'],
  ['colon', ':'],
  ['doend', 'CASE, DEFAULT or DOEND'],
  ['match', 'CASE, DEFAULT or a result'],
];
const INFIXES = new Set(['or', 'and', 'compare', 'sign', 'times', 'power']);
const OPENERS = new Set(['literal', 'name', 'parentheses', 'angles', 'sign', 'not', 'when']);

/** The words that an expression takes as operators, and that therefore cannot name an object. */
export function operatorWords(): string[] {
  return [...TERMINALS.keys()].filter((word) => /^\w/.test(word));
}

export function isOperatorWord(word: string): boolean {
  return TERMINALS.has(word);
}

function terminalType(item: Item | undefined): string {
  if (!item) return 'end';
  if (isGroup(item)) return item.kind;
  if (item.kind === 'number' || item.kind === 'text') return 'literal';
  return TERMINALS.get(item.value) ?? item.kind;
}

function wordOf(item: Item | undefined): string {
  return item?.kind === 'name' || item?.kind === 'symbol' ? item.value : '';
}

/** SWITCH is not reserved: it starts an expression only if a DO follows. */
function startsSwitch(items: readonly Item[], index: number): boolean {
  return wordOf(items[index]) === 'SWITCH' && items.some((item, at) => at > index + 1 && wordOf(item) === 'DO');
}

/** Parentheses that start with a name and a value cannot hold one expression, so they are never the next item. */
function holdsQualifiers(item: Item | undefined): boolean {
  if (item?.kind !== 'parentheses' || startsSwitch(item.items, 0)) return false;
  return terminalType(item.items[0]) === 'name' && ['literal', 'name', 'angles'].includes(terminalType(item.items[1]));
}

export function startsExpression(item: Item | undefined): boolean {
  return OPENERS.has(terminalType(item));
}

function describeItem(item: Item | undefined): string {
  if (!item) return 'nothing';
  return isGroup(item) ? item.source.text[item.offset] : item.text.slice(0, 60);
}

export interface Parsed {
  readonly syntax: Syntax;
  /** The index of the first item that is not part of the expression. */
  readonly next: number;
}

/**
 * Parses the longest expression that starts at `from`. Taking the longest is what makes commas optional without
 * ambiguity: a following item never starts with a sign, nor with a parenthesis after a name.
 */
export function parseExpression(items: readonly Item[], from: number, end: Place): Parsed {
  const [first, second] = [terminalType(items[from]), terminalType(items[from + 1])];
  const isName = first === 'name' && second !== 'parentheses' && !startsSwitch(items, from);
  if ((first === 'literal' || isName) && !INFIXES.has(second)) {
    return { syntax: items[from] as Literal | Name, next: from + 1 };
  }
  const reader = new ShapeReader();
  let next = from;
  for (; next < items.length; next++) {
    const item = items[next];
    const { expected } = reader.shape;
    const phrase = startsSwitch(items, next) ? 'select' : holdsQualifiers(item) ? 'qualifiers' : undefined;
    const special = phrase ?? SWITCH_PARTS.get(wordOf(item));
    const type = special && expected.has(special) ? special : terminalType(item);
    if (!expected.has(type)) break;
    if (next - from === MAX_EXPRESSION_ITEMS) {
      throw new DmlError(`an expression may have at most ${MAX_EXPRESSION_ITEMS} operands and operators`, {
        place: item,
      });
    }
    reader.take(type);
  }
  const { expected, parses } = reader.shape;
  if (parses.length === 1) return { syntax: parses[0](phraseAt(items, from)), next };
  if (parses.length > 1) throw new Error('the grammar is ambiguous');
  const [, wanted = 'an expression'] = MISSING_WORDS.find(([type]) => expected.has(type)) ?? [];
  throw new Unexpected(wanted, items[next], end);
}

function phraseAt(items: readonly Item[], from: number): Phrase {
  return {
    item: ({ at }) => items[from + at] as never,
    inner: ({ at }) => parseParentheses(items[from + at] as Group),
  };
}

function parseParentheses({ items, source, close }: Group): Syntax {
  const end = { source, offset: close };
  const { syntax, next } = parseExpression(items, 0, end);
  if (next < items.length) throw new Unexpected('an operator or )', items[next], end);
  return syntax;
}

/** A fix for a statement that a double quote cut short, somewhere after the place on its line. */
export function commentHint({ source, offset }: Place): string | undefined {
  const quoted = /^[^\r\n"]*"[^\r\n"]*"/.test(source.text.slice(offset, offset + 200));
  return quoted ? "A double quote starts a comment. Text goes between single quotes: 'like this'." : undefined;
}

/** An item, or the end, stands where the syntax wants something else. */
export class Unexpected extends DmlError {
  constructor(
    readonly wanted: string,
    found: Item | undefined,
    end: Place,
    fix?: string,
  ) {
    const hint = found?.kind === 'symbol' && found.value === '=' ? 'To compare two values, write EQ.' : undefined;
    super(`expected ${wanted}, but found ${describeItem(found)}`, {
      place: found ?? end,
      fix: fix ?? hint ?? (found ? undefined : commentHint(end)),
    });
  }
}
