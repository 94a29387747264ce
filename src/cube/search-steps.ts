// A bound on the work of a backtracking search. A repeat leaves a real choice only at a character that could either go
// on with it or start what follows it, so the bound follows the number of such characters in the text.
import { posixPattern, posixTokens } from './text-patterns.ts';

type Part =
  | { readonly kind: 'character'; readonly source: string }
  | { readonly kind: 'choice'; readonly branches: readonly (readonly Part[])[] }
  | { readonly kind: 'repeat'; readonly part: Part; readonly least: number; readonly most: number };

/** How many characters of a text match a pattern. */
type Counter = (pattern: RegExp) => number;
/** In how many ways a part can match at one place and let what follows make a start. */
type Ways = (count: Counter) => number;

const REPEATS: Readonly<Record<string, readonly number[]>> = { '*': [0, Infinity], '+': [1, Infinity], '?': [0, 1] };
const NOTHING: Part = { kind: 'choice', branches: [[]] };
const ANYTHING: Part = { kind: 'character', source: '[^]' };

function rangeOf(token: string): readonly number[] | undefined {
  const [, least, comma, most] = /^\{(\d+)(,?)(\d*)\}$/.exec(token) ?? [];
  return least ? [Number(least), Number(comma ? most || Infinity : least)] : REPEATS[token];
}

function singlePart([token, source]: readonly string[]): Part {
  if (token === '^' || token === '\\A') return NOTHING;
  if (token === '$' || /^\\z$/i.test(token)) return { kind: 'character', source: '\\s' };
  return /^\\[1-9]$/.test(token)
    ? { kind: 'repeat', part: ANYTHING, least: 0, most: 1 }
    : { kind: 'character', source };
}

/** Takes tokens up to the end of a group. */
function parse(tokens: (readonly string[])[]): Part {
  const branches: Part[][] = [[]];
  for (let next = tokens.shift(); next && next[0] !== ')'; next = tokens.shift()) {
    const [parts, range] = [branches[branches.length - 1], rangeOf(next[0])];
    if (next[0] === '|') branches.push([]);
    else if (range) parts.push({ kind: 'repeat', part: parts.pop() as Part, least: range[0], most: range[1] });
    else parts.push(next[0] === '(' ? parse(tokens) : singlePart(next));
  }
  return { kind: 'choice', branches };
}

function mayBeEmpty(part: Part): boolean {
  if (part.kind === 'choice') return part.branches.some((parts) => parts.every(mayBeEmpty));
  return part.kind === 'repeat' && (part.least === 0 || mayBeEmpty(part.part));
}

/** The characters that can come first in some parts, where `follow` can come after them. */
function firstOf([part, ...rest]: readonly Part[], follow: readonly string[] = []): readonly string[] {
  if (!part) return follow;
  if (part.kind === 'character') return [part.source];
  const own = part.kind === 'repeat' ? firstOf([part.part]) : part.branches.flatMap((parts) => firstOf(parts));
  return mayBeEmpty(part) ? [...own, ...firstOf(rest, follow)] : own;
}

function waysOf(part: Part, follow: readonly string[], flags: string): Ways {
  if (part.kind === 'character') return () => 1;
  if (part.kind === 'choice') {
    const branches = part.branches.map((parts) =>
      parts.map((one, index) => waysOf(one, firstOf(parts.slice(index + 1), follow), flags)),
    );
    return (count) => branches.reduce((sum, parts) => sum + parts.reduce((all, ways) => all * ways(count), 1), 0);
  }
  const { least, most } = part;
  const first = firstOf([part.part]);
  const inner = waysOf(part.part, most > 1 ? [...first, ...follow] : follow, flags);
  const anyOf = (sources: readonly string[]): string => `(?:${[...new Set(sources)].join('|') || '[]'})`;
  const [starts, shared] = [anyOf(first), `(?=${anyOf(follow)})${anyOf(first)}`].map((one) => new RegExp(one, flags));
  return (count) => {
    const [ways, stops] = [inner(count), 1 + Math.min(most - least, count(shared))];
    return ways === 1 ? stops : stops * ways ** Math.min(most, least + count(starts));
  };
}

/** What gives the bound for a POSIX pattern and a text. It looks into the text only if its length alone gives more than `enough`. */
export function searchSteps(pattern: string, modes: string, enough: number): (text: string) => number {
  const { flags } = posixPattern(pattern, modes);
  const tokens = posixTokens(pattern, modes);
  // JavaScript's own groups, such as lookaheads, are not analysed.
  if (tokens.some(([token], index) => token === '(' && tokens[index + 1]?.[0] === '?')) return () => Infinity;
  const ways = waysOf(parse([...tokens]), [], flags);
  return (text) => {
    const each = tokens.length * (text.length + 1) ** 2;
    const rough = each * ways(() => text.length);
    return rough <= enough ? rough : each * ways((characters) => text.match(characters)?.length ?? 0);
  };
}
