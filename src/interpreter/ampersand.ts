import { isNA } from '../cube/types.ts';
import { DmlError } from '../errors/dml-error.ts';
import { locate, type Source } from '../errors/place.ts';
import { Cursor } from '../language/cursor.ts';
import { joinLines } from '../language/reader.ts';
import { endOf, type Name, type Token } from '../language/syntax.ts';
import type { Session } from './session.ts';

/** Text that brings in two more ampersands doubles at each level. */
const MAX_DEPTH = 10;
const depths = new WeakMap<Source, number>();

export function hasAmpersand(tokens: readonly Token[]): boolean {
  return tokens.some(({ text }) => text === '&');
}

function isCallable({ binder, catalog, vocabulary }: Session, name: Token): boolean {
  if (binder.scope?.(name as Name)) return false;
  const object = catalog.find(name.value);
  return object ? object.kind === 'program' : vocabulary.functions.has(name.value);
}

/** The index just past the operand of an ampersand: a name, parentheses, or a call. Qualifiers are not part of it. */
function operandEnd(session: Session, tokens: readonly Token[], start: number): number {
  let index = start;
  if (tokens[index].text !== '(') {
    const next = tokens[++index];
    if (next?.text !== '(' || !isCallable(session, tokens[start])) return index;
  }
  for (let depth = 0; index < tokens.length; ) {
    const { text } = tokens[index++];
    depth += text === '(' ? 1 : text === ')' ? -1 : 0;
    if (depth === 0) break;
  }
  return index;
}

/** The tokens' text, with each `&operand` replaced by the text that the operand now holds. */
function splice(session: Session, tokens: readonly Token[]): Source {
  const { source } = tokens[0];
  const depth = (depths.get(source) ?? 0) + 1;
  if (depth > MAX_DEPTH) throw new DmlError(`text after & may bring in another & at most ${MAX_DEPTH} times over`);
  let [text, copied] = ['', tokens[0].offset];
  for (let index = 0; index < tokens.length; index++) {
    const ampersand = tokens[index];
    if (ampersand.text !== '&') continue;
    if (index + 1 === tokens.length) throw new DmlError('expected a name after &', { place: ampersand });
    const operand = tokens.slice(index + 1, operandEnd(session, tokens, index + 1));
    const value = session.binder.text(Cursor.over(operand).expression()).read();
    if (isNA(value))
      throw new DmlError('there is no text to substitute: the value after & is NA', { place: ampersand });
    text += joinLines(source.text.slice(copied, ampersand.offset)) + String(value).replaceAll('\n', ' ');
    index += operand.length;
    copied = endOf(tokens[index]);
  }
  text += joinLines(source.text.slice(copied, endOf(tokens[tokens.length - 1])));
  const spliced = { name: source.name, text, firstLine: locate(tokens[0]).line };
  depths.set(spliced, depth);
  return spliced;
}

/** Substitutes on each run, and parses again whenever that gives another text. */
export function substituting<Parsed>(
  tokens: readonly Token[],
  parse: (source: Source) => Parsed,
): (session: Session) => Parsed {
  let last: { readonly text: string; readonly parsed: Parsed } | undefined;
  return (session) => {
    const source = session.afresh(() => splice(session, tokens));
    if (last?.text !== source.text) last = { text: source.text, parsed: parse(source) };
    return last.parsed;
  };
}
