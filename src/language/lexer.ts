import moo from 'moo';
import { DmlError } from '../errors/dml-error.ts';
import type { Source } from '../errors/place.ts';
import type { Token } from './syntax.ts';

const MAX_STATEMENT_TOKENS = 5_000_000;

// Any character past Latin-1's punctuation may be in a name, except the blocks of spaces, dashes and quotes.
const LETTER = 'A-Za-z_$\\u00c0-\\u1fff\\u3040-\\ud7ff';
const NAME_PART = `[${LETTER}0-9.#@!]`;
const NUMBER = '(?:[0-9]+(?:\\.[0-9]*)?|\\.[0-9]+)(?:[eE][+-]?[0-9]+)?';

const lexer = moo.compile({
  // DOS editors end a file with Ctrl-Z.
  blank: new RegExp(`[ \\t\\f\\u00a0\\ufeff${String.fromCharCode(26)}]+`),
  comment: /"[^\r\n]*/,
  continuation: { match: /-[ \t]*(?:"[^\r\n]*)?(?:\r\n?|\n)/, lineBreaks: true },
  newline: { match: /\r\n?|\n/, lineBreaks: true },
  semicolon: ';',
  text: { match: /'[^'\\\r\n-]*(?:(?:-[ \t]*(?:\r\n?|\n)|-|\\[^\r\n])[^'\\\r\n-]*)*'/, lineBreaks: true },
  number: new RegExp(`${NUMBER}(?!${NAME_PART})`),
  name: new RegExp(`[${LETTER}0-9.]${NAME_PART}*`),
  symbol: ['**', '+', '-', '*', '/', '(', ')', '<', '>', '=', ',', ':', '&', '%'],
  // Taken alone, each escaped quote of an unclosed text would start a search to the end of the line.
  stray: { match: /\\['\\]|[\ud800-\udbff][\udc00-\udfff]|[\s\S]/, lineBreaks: true },
});

/** moo's declarations omit `clone`. One script may start another, so each needs a scanner of its own. */
type Cloneable = typeof lexer & { clone(): typeof lexer };

const ESCAPES: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
// A line that is broken after a space goes on at the next one's first word.
const ESCAPE =
  /(?<= )-[ \t]*(?:\r\n?|\n)[ \t]*|-[ \t]*(?:\r\n?|\n)|\\(?:([bfnrt])|(['"\\])|d(\d{3})|x([\da-fA-F]{2})|U([\da-fA-F]{4}))/g;

function content(literal: string): string {
  return literal
    .slice(1, -1)
    .replace(ESCAPE, (_all, letter?: string, itself?: string, decimal?: string, byte?: string, unit?: string) => {
      const hexadecimal = byte ?? unit;
      if (hexadecimal) return String.fromCharCode(Number.parseInt(hexadecimal, 16));
      if (decimal) return String.fromCharCode(Number(decimal));
      return letter ? ESCAPES[letter] : (itself ?? '');
    });
}

/** The text literal whose content is `text`. */
export function quote(text: string): string {
  const escaped = text.replace(/['"\\]/g, '\\$&').replace(/\p{Cc}/gu, (control) => {
    return control === '\n' ? '\\n' : `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`;
  });
  return `'${escaped.replace(/\p{Cs}/gu, (half) => `\\U${half.charCodeAt(0).toString(16)}`)}'`;
}

/** The tokens of each statement in turn. Comments, continuations, line ends and semicolons stop here. */
export function* tokenize(source: Source): Generator<Token[]> {
  const scanner = (lexer as Cloneable).clone();
  scanner.reset(source.text);
  let tokens: Token[] = [];
  let end = 0;
  const next = (): moo.Token | undefined => {
    try {
      return scanner.next();
    } catch (cause) {
      // A regular expression has a stack of its own, which some millions of escapes or hyphens in one text fill.
      if (source.text[end] !== "'" || source.text.length - end < 1_000_000) throw cause;
      throw new DmlError('this text is too long to be written in a script', { place: { source, offset: end }, cause });
    }
  };
  for (let found = next(); found; found = next()) {
    const { type, text, offset } = found;
    end = offset + text.length;
    if (type === 'blank' || type === 'comment' || type === 'continuation') continue;
    if (type === 'newline' || type === 'semicolon') {
      if (tokens.length === 0) continue;
      yield tokens;
      tokens = [];
    } else {
      const value = type === 'name' ? text.toUpperCase() : type === 'text' ? content(text) : text;
      if (tokens.push({ kind: type as Token['kind'], text, value, source, offset }) > MAX_STATEMENT_TOKENS) {
        const most = MAX_STATEMENT_TOKENS.toLocaleString('en-US');
        throw new DmlError(`a statement may have at most ${most} words and values`, { place: tokens[0] });
      }
    }
  }
  if (tokens.length > 0) yield tokens;
}
