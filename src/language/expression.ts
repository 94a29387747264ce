import type { Grammar, Lexer, Parser } from 'nearley';
import { DmlError } from '../errors/dml-error.ts';
import { lazyLibrary } from '../errors/library.ts';
import type { Place } from '../errors/place.ts';
import rules from './grammar.js';
import type { Terminal } from './postprocessors.ts';
import { type Group, type Item, isGroup, type Literal, type Name, type Syntax } from './syntax.ts';

const nearley = lazyLibrary<typeof import('nearley')>('nearley');
let grammar: Grammar | undefined;

export const MAX_EXPRESSION_ITEMS = 4000;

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

export function describeItem(item: Item | undefined): string {
  if (!item) return 'nothing';
  return isGroup(item) ? item.source.text[item.offset] : item.text.slice(0, 60);
}

/** The part of nearley's chart that tells which terminals may come next. */
interface Chart {
  readonly current: number;
  readonly table: { scannable: { dot: number; rule: { symbols: { type: string }[] } }[] }[];
}

function expectedTypes(parser: Parser): string[] {
  const { table, current } = parser as unknown as Chart;
  return table[current].scannable.map(({ rule, dot }) => rule.symbols[dot].type);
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
  const { Grammar, Parser } = nearley();
  grammar ??= Grammar.fromCompiled(rules);
  let next = from;
  const lexer = {
    reset(): void {},
    save: (): object => ({}),
    next(): Terminal | undefined {
      const item = items[next];
      const expected = expectedTypes(parser);
      const phrase = startsSwitch(items, next) ? 'select' : holdsQualifiers(item) ? 'qualifiers' : undefined;
      const special = phrase ?? SWITCH_PARTS.get(wordOf(item));
      const type = special && expected.includes(special) ? special : terminalType(item);
      if (!expected.includes(type)) return undefined;
      if (++next - from > MAX_EXPRESSION_ITEMS) {
        throw new DmlError(`an expression may have at most ${MAX_EXPRESSION_ITEMS} operands and operators`, {
          place: item,
        });
      }
      return { type, value: type, item, inner: () => parseParentheses(item as Group) };
    },
  };
  const parser = new Parser(grammar, { lexer: lexer as unknown as Lexer });
  const results = feed(parser);
  if (results.length === 1) return { syntax: results[0], next };
  if (results.length > 1) throw new Error('the grammar is ambiguous');
  const expected = expectedTypes(parser);
  const [, wanted = 'an expression'] = MISSING_WORDS.find(([type]) => expected.includes(type)) ?? [];
  throw unexpected(wanted, items[next], end);
}

function feed(parser: Parser): Syntax[] {
  // nearley rewords what its lexer throws; a refusal of ours must come through as it is.
  Object.assign(parser, {
    reportLexerError(error: unknown): never {
      throw error;
    },
  });
  return parser.feed('').results as Syntax[];
}

function parseParentheses({ items, source, close }: Group): Syntax {
  const end = { source, offset: close };
  const { syntax, next } = parseExpression(items, 0, end);
  if (next < items.length) throw unexpected('an operator or )', items[next], end);
  return syntax;
}

/** A fix for a statement that a double quote cut short, somewhere after the place on its line. */
export function commentHint({ source, offset }: Place): string | undefined {
  const quoted = /^[^\r\n"]*"[^\r\n"]*"/.test(source.text.slice(offset, offset + 200));
  return quoted ? "A double quote starts a comment. Text goes between single quotes: 'like this'." : undefined;
}

export function unexpected(wanted: string, found: Item | undefined, end: Place, fix?: string): DmlError {
  const hint = found?.kind === 'symbol' && found.value === '=' ? 'To compare two values, write EQ.' : undefined;
  return new DmlError(`expected ${wanted}, but found ${describeItem(found)}`, {
    place: found ?? end,
    fix: fix ?? hint ?? (found ? undefined : commentHint(end)),
  });
}
