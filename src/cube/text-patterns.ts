// LIKE patterns and POSIX regular expressions, as JavaScript's.
import { DmlError } from '../errors/dml-error.ts';

const LONGEST_LIKE = 4000;
const LONGEST_REGEXP = 512;

/** Text that matches only itself in a regular expression. */
export function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

function checkLength(pattern: string, most: number): void {
  if (pattern.length > most)
    throw new DmlError(`a pattern has at most ${most} characters, and this has ${pattern.length}`);
}

/** `%` is any run of characters and `_` any one, unless the escape character comes first. */
export function likePattern(pattern: string, escaper: string, matchesCase: boolean): RegExp {
  checkLength(pattern, LONGEST_LIKE);
  const runs = [''];
  const characters = [...pattern];
  for (let index = 0; index < characters.length; index++) {
    const escaped = characters[index] === escaper && index + 1 < characters.length;
    const character = characters[escaped ? ++index : index];
    if (character === '%' && !escaped) runs.push('');
    else runs[runs.length - 1] += character === '_' && !escaped ? '.' : literalPattern(character);
  }
  const last = runs.length > 1 ? `.*${runs.pop()}` : '';
  // A lookahead is never tried again, so each run takes its first match and many % cannot make the search explode.
  const middle = runs.slice(1).map((run, index) => `(?=(.*?${run}))(?:\\${index + 1})`);
  return new RegExp(`^${runs[0]}${middle.join('')}${last}$`, matchesCase ? 'su' : 'isu');
}

const CLASSES: Readonly<Record<string, string>> = {
  alnum: '\\p{L}\\p{Nd}',
  alpha: '\\p{L}',
  blank: ' \\t',
  cntrl: '\\p{Cc}',
  digit: '0-9',
  graph: '\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}',
  lower: '\\p{Ll}',
  print: '\\p{L}\\p{M}\\p{N}\\p{P}\\p{S} ',
  punct: '\\p{P}\\p{S}',
  space: '\\s',
  upper: '\\p{Lu}',
  xdigit: '0-9A-Fa-f',
};
const ESCAPES: Readonly<Record<string, string>> = {
  A: '(?<![^])',
  Z: '(?=\\n?(?![^]))',
  z: '(?![^])',
  w: '[\\p{L}\\p{Nd}_]',
  W: '[^\\p{L}\\p{Nd}_]',
};
const REGEXP_TOKEN = /\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\.|\{\d+(?:,\d*)?\}|./gsu;

/** Inside brackets a backslash is itself, and so is a `]` that comes first. */
function translateSet(set: string): string {
  const inside = set.slice(1, -1).replace(/\[:(\w+):\]|\[[=.]|[\\[\]]/g, (whole, name?: string) => {
    if (whole.length === 1) return `\\${whole}`;
    if (name && Object.hasOwn(CLASSES, name)) return CLASSES[name];
    throw new DmlError(`${whole} is not supported in a pattern`, {
      fix: `The classes are ${Object.keys(CLASSES).join(', ')}.`,
    });
  });
  return `[${inside}]`;
}

function translate(token: string, ignoresBlanks: boolean): string {
  if (token.length > 1 && token[0] === '[') return translateSet(token);
  if (token.length > 1 && token[0] === '\\') {
    return (
      ESCAPES[token[1]] ??
      (/[1-9]/.test(token) ? `(?:${token})` : /[dDsS]/.test(token) ? token : literalPattern(token.slice(1)))
    );
  }
  if (ignoresBlanks && /\s/.test(token)) return '';
  return /^[{}\]]$/.test(token) ? `\\${token}` : token;
}

/** Each token that counts, as written and in JavaScript's terms. */
export function posixTokens(pattern: string, modes: string): (readonly [string, string])[] {
  return Array.from(
    pattern.matchAll(REGEXP_TOKEN),
    ([token]) => [token, translate(token, modes.includes('x'))] as const,
  ).filter(([, translated]) => translated !== '');
}

/** `modes` holds any of c, i, m, n and x. The expression is global. */
export function posixPattern(pattern: string, modes: string): RegExp {
  checkLength(pattern, LONGEST_REGEXP);
  if (/[^cimnx]/.test(modes)) throw new DmlError(`the match parameter is made of c, i, m, n and x, not '${modes}'`);
  const source = posixTokens(pattern, modes)
    .map(([, translated]) => translated)
    .join('');
  const anyCase = modes.lastIndexOf('i') > modes.lastIndexOf('c');
  try {
    return new RegExp(
      source,
      `gu${anyCase ? 'i' : ''}${modes.includes('m') ? 'm' : ''}${modes.includes('n') ? 's' : ''}`,
    );
  } catch (cause) {
    const reason = (cause as SyntaxError).message.split(': ').at(-1)?.toLowerCase();
    throw new DmlError(`'${pattern}' is not a regular expression: ${reason}`, { cause });
  }
}
