import { searchSteps } from '../../cube/search-steps.ts';
import { CHARACTERS } from '../../cube/text-measure.ts';
import { posixPattern } from '../../cube/text-patterns.ts';
import { type Cell, type DataType, INTEGER, NA, TEXT } from '../../cube/types.ts';
import { compute } from '../expression/expr.ts';
import { lastResult } from '../expression/last-result.ts';
import { SAFE_STEPS, searching } from '../expression/searching.ts';
import type { DmlFunction, Family } from '../records.ts';
import { bounded, type Description, described, naAs, optional, type Parameter, start, text } from './positional.ts';

const patternsIn = lastResult((modes) => lastResult((pattern) => posixPattern(pattern, modes)));

/** The text before a position, and the text from it. */
function cut(source: string, position: number): [string, string] {
  const index = CHARACTERS.at(source, position);
  return [source.slice(0, index), source.slice(index)];
}

function nthMatch(source: string, pattern: RegExp, occurrence: number): RegExpExecArray | undefined {
  let left = occurrence;
  for (const match of source.matchAll(pattern)) if (--left === 0) return match;
  return undefined;
}

function countMatches(source: string, pattern: string, position: number, modes: string): number {
  return cut(source, position)[1].match(patternsIn(modes)(pattern))?.length ?? 0;
}

function locate(
  source: string,
  pattern: string,
  position: number,
  occurrence: number,
  past: number,
  modes: string,
): number {
  const [before, rest] = cut(source, position);
  const match = nthMatch(rest, patternsIn(modes)(pattern), occurrence);
  return match ? CHARACTERS.positionOf(source, before.length + match.index + past * match[0].length) : 0;
}

function extract(source: string, pattern: string, position: number, occurrence: number, modes: string): Cell {
  return nthMatch(cut(source, position)[1], patternsIn(modes)(pattern), occurrence)?.[0] || NA;
}

function replace(
  source: string,
  pattern: string,
  fresh: string,
  position: number,
  occurrence: number,
  modes: string,
): string {
  const [before, rest] = cut(source, position);
  let [result, end, seen] = [before, 0, 0];
  for (const match of rest.matchAll(patternsIn(modes)(pattern))) {
    if (++seen !== occurrence && occurrence > 0) continue;
    const filledIn = fresh.replace(/\\([1-9\\])/g, (_, group: string) =>
      group === '\\' ? group : (match[Number(group)] ?? ''),
    );
    result += rest.slice(end, match.index) + filledIn;
    end = match.index + match[0].length;
  }
  return result + rest.slice(end);
}

const stepsFor = lastResult((modes) => lastResult((pattern) => searchSteps(pattern, modes, SAFE_STEPS)));

/** A function of a text, a pattern and more, of which the modes are last. NA in any argument gives NA. */
function searcher<Values extends [string, string, ...Cell[]]>(
  description: Description,
  type: DataType,
  parameters: readonly Parameter[],
  body: (...values: Values) => Cell,
): DmlFunction {
  return described(description, (args) => {
    const parts = parameters.map((parameter) => parameter(args));
    return compute(type, parts, (...values: Values) =>
      searching(args.session, stepsFor(values.at(-1) as string)(values[1])(values[0]), values[1], () =>
        body(...values),
      ),
    );
  });
}

const position = optional(start, 1);
const occurrence = optional(bounded('occurrence', 1), 1);
const modes = optional(naAs(text, ''), '');

export const regexpFunctions: Family = {
  title: 'Text',
  functions: [
    searcher(
      [
        'REGEXP_COUNT(text pattern [position [modes]])',
        'How often a POSIX regular expression matches. The modes are i (any case), c (exact case), m (^ and $ at each line), n (a dot matches a line break) and x (blanks in the pattern do not count).',
        "'A1-B22' '[0-9]+'",
      ],
      INTEGER,
      [text, text, position, modes],
      countMatches,
    ),
    searcher(
      [
        'REGEXP_INSTR(text pattern [position [occurrence [end [modes]]]])',
        'The position of a match, or with an end of 1 the position after it; 0 if there is none.',
        "'A1-B22' '[0-9]+' 1 2",
      ],
      INTEGER,
      [text, text, position, occurrence, optional(bounded('return option', 0, 1), 0), modes],
      locate,
    ),
    searcher(
      [
        'REGEXP_SUBSTR(text pattern [position [occurrence [modes]]])',
        'The text of a match, or NA.',
        "'A1-B22' '[0-9]+' 1 2",
      ],
      TEXT,
      [text, text, position, occurrence, modes],
      extract,
    ),
    searcher(
      [
        'REGEXP_REPLACE(text pattern [new [position [occurrence [modes]]]])',
        'The text with every match, or one occurrence, changed to new. In new, \\1 to \\9 stand for the groups.',
        "'A1-B22' '[0-9]+' '#'",
      ],
      TEXT,
      [text, text, optional(naAs(text, ''), ''), position, optional(bounded('occurrence', 0), 0), modes],
      replace,
    ),
  ],
};
