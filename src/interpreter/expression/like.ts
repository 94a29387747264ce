import { likePattern } from '../../cube/text-patterns.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { switchOption, textOption } from '../options/option.ts';
import type { Family, Option } from '../records.ts';
import type { Session } from '../session.ts';
import { lastResult } from './last-result.ts';
import { searching } from './searching.ts';

const LIKECASE = switchOption('LIKECASE', true, 'Whether LIKE tells upper case from lower case.');
const LIKENL = switchOption('LIKENL', true, 'Whether LIKE sees line breaks. With NO they are dropped from both sides.');
const LIKEESCAPE: Option<string> = {
  ...textOption(
    'LIKEESCAPE',
    '',
    'A character that makes the next one in a LIKE pattern stand for itself. There is none at first.',
  ),
  accept(character) {
    if ([...character].length > 1) throw new DmlError(`LIKEESCAPE is one character, not '${character}'`);
    return character;
  },
};

/** The LIKE test, as the options stand now. */
export function likeTest(session: Session): (text: string, pattern: string) => boolean {
  const seen = session.option(LIKENL) ? (text: string) => text : (text: string) => text.replaceAll('\n', '');
  const [escaper, matchesCase] = [session.option(LIKEESCAPE), session.option(LIKECASE) === 1];
  const compiled = lastResult((pattern) => likePattern(seen(pattern), escaper, matchesCase));
  return (text, pattern) =>
    searching(session, text.length * pattern.length, pattern, () => compiled(pattern).test(seen(text)));
}

export const likeOptions: Family = { title: 'Text', options: [LIKECASE, LIKENL, LIKEESCAPE] };
