import { DmlError } from '../errors/dml-error.ts';
import { commentHint } from './expression.ts';
import { endOf, type Item, type Token } from './syntax.ts';

const MAX_NESTING = 200;

const COMPARISON_FIX = 'Comparisons are words: EQ, NE, LT, LE, GT and GE.';

/** Nests a statement's tokens by their brackets, and refuses characters that the language does not have. */
export function groupBrackets(tokens: readonly Token[]): Item[] {
  const open: { opener: Token; outside: Item[] }[] = [];
  let items: Item[] = [];
  const isLimit = /^(LIMIT|LMT)$/.test(tokens[0]?.value);
  for (const token of tokens) {
    const symbol = token.kind === 'symbol' ? token.value : '';
    if (symbol === '(' || symbol === '<') {
      if (open.length === MAX_NESTING) {
        throw new DmlError(`brackets may nest at most ${MAX_NESTING} deep`, { place: token });
      }
      open.push({ opener: token, outside: items });
      items = [];
    } else if (symbol === ')' || symbol === '>') {
      const pair = open.pop();
      const parentheses = symbol === ')';
      if (pair?.opener.value !== (parentheses ? '(' : '<')) throw unmatched(pair && parentheses ? pair.opener : token);
      const { source, offset } = pair.opener;
      pair.outside.push({ kind: parentheses ? 'parentheses' : 'angles', items, source, offset, close: token.offset });
      items = pair.outside;
    } else {
      // In a LIMIT, a name that was cut in two at an apostrophe is no value, and so is still an error.
      checkToken(token, isLimit ? undefined : items.at(-1));
      if (!joinDateLiteral(items, token)) items.push(token);
    }
  }
  const unclosed = open.pop();
  if (unclosed) throw unmatched(unclosed.opener);
  return items;
}

/** `DATETIME '2030-04-24'` is a literal, and becomes a call of TO_DATE. */
function joinDateLiteral(items: Item[], token: Token): boolean {
  const word = items.at(-1);
  if (token.kind !== 'text' || word?.kind !== 'name' || word.value !== 'DATETIME' || !/^\d{4}-/.test(token.value))
    return false;
  const { source, offset } = token;
  items.splice(
    -1,
    1,
    { ...word, value: 'TO_DATE' },
    { kind: 'parentheses', items: [token], source, offset, close: endOf(token) - 1 },
  );
  return true;
}

function unmatched(bracket: Token): DmlError {
  const partner = { '(': ')', ')': '(', '<': '>', '>': '<' }[bracket.value];
  const fix = '<>'.includes(bracket.value) ? COMPARISON_FIX : commentHint(bracket);
  return new DmlError(`this ${bracket.value} has no matching ${partner}`, { place: bracket, fix });
}

function checkToken(token: Token, previous: Item | undefined): void {
  if (token.kind === 'text' && previous?.kind === 'text' && endOf(previous) === token.offset) {
    throw new DmlError('two quotes in a row could be an apostrophe or two texts', {
      place: token,
      fix: "Write an apostrophe as \\', and put a space between two texts.",
    });
  }
  if (token.kind !== 'stray') return;
  if (token.text === "'") throw new DmlError('this text has no closing quote', { place: token });
  const fix = /[‘’“”`]/.test(token.text)
    ? "Text goes between straight single quotes: 'like this'."
    : /[–—−]/.test(token.text)
      ? 'Use a plain hyphen for minus.'
      : token.text === '^'
        ? 'Raise to a power with **.'
        : undefined;
  throw new DmlError(`unexpected character ${JSON.stringify(token.text)}`, { place: token, fix });
}
