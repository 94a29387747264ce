import { DmlError } from '../errors/dml-error.ts';
import { locate, type Place, type Source } from '../errors/place.ts';
import { tokenize } from './lexer.ts';
import { endOf, type Token } from './syntax.ts';

export interface Statement extends Place {
  readonly tokens: readonly Token[];
  /** The lines between a lone PROGRAM, MODEL, AGGMAP or ALLOCMAP and its END. */
  readonly body?: Source;
}

/** A block that the text does not close. A REPL takes it as a reason to ask for more lines. */
export class UnclosedBlock extends DmlError {}

/** The commands whose lines up to END are a body. */
export const BODY_WORDS = new Set(['PROGRAM', 'MODEL', 'AGGMAP', 'ALLOCMAP']);

export function sourceOf(name: string, text: string): Source {
  return { name, text, firstLine: 1 };
}

/** The keyword of a statement that has nothing else. */
export function loneWord(tokens: readonly Token[]): string | undefined {
  return tokens.length === 1 && tokens[0].kind === 'name' ? tokens[0].value : undefined;
}

/** Cuts a source into statements as they are asked for, so that a long script is never held as tokens. */
export function* readStatements(source: Source): Generator<Statement> {
  const lines = tokenize(source);
  for (const tokens of lines) {
    const [first] = tokens;
    const body = BODY_WORDS.has(loneWord(tokens) ?? '') ? readBody(first, lines) : undefined;
    yield { source, offset: first.offset, tokens, body };
  }
}

function readBody(opener: Token, lines: Iterator<Token[]>): Source {
  const { name, text } = opener.source;
  let depth = 1;
  for (let line = lines.next(); !line.done; line = lines.next()) {
    const word = loneWord(line.value) ?? '';
    // A program may itself give an object a body.
    if (opener.value === 'PROGRAM' && BODY_WORDS.has(word)) depth++;
    if (word !== 'END' || --depth > 0) continue;
    const inside = text.slice(endOf(opener), line.value[0].offset);
    const [lead, lineBreak] = /^[ \t]*(?:;|(\r\n?|\n))?/.exec(inside) ?? [''];
    const body = inside.slice(lead.length).trimEnd().replace(/\r\n?/g, '\n');
    return { name, text: body, firstLine: locate(opener).line + (lineBreak ? 1 : 0) };
  }
  throw new UnclosedBlock(`this ${opener.value} block has no END`, {
    place: opener,
    fix: 'Close it with END on a line of its own.',
  });
}

/** The text from one token through another as typed, with continued lines joined. */
export function textOf(tokens: readonly Token[]): string {
  if (tokens.length === 0) return '';
  const [first] = tokens;
  return joinLines(first.source.text.slice(first.offset, endOf(tokens[tokens.length - 1])));
}

export function joinLines(text: string, joint = ' '): string {
  return text.replace(/(?:(?<![ \t])[ \t]+)?-[ \t]*(?:"[^\r\n]*)?(?:\r\n?|\n)[ \t]*/g, joint);
}
