import type { DmlError } from '../errors/dml-error.ts';
import { sourceOf } from '../language/reader.ts';
import { toDmlError } from './failure.ts';
import { FAMILIES } from './families.ts';
import { Checker } from './programs/check.ts';
import { readScript } from './script-file.ts';
import { Session } from './session.ts';
import { Vocabulary } from './vocabulary.ts';

/** The path of a file, or DML with the name that messages are to call it. */
export type Script = string | { readonly name: string; readonly text: string };

/**
 * Every mistake of syntax in scripts that are meant to run one after another. Nothing is run. A statement that starts
 * with an unknown word is one, unless the scripts define that word or bring in something that could.
 */
export function check(scripts: readonly Script[]): DmlError[] {
  const ignore = (): void => {};
  const settings = { directory: process.cwd(), threads: 1, onOutput: ignore, onNotice: ignore };
  const session = new Session(new Vocabulary(FAMILIES), settings);
  const checker = new Checker(session);
  const unreadable: DmlError[] = [];
  for (const script of scripts) {
    try {
      const isFile = typeof script === 'string';
      checker.script(isFile ? readScript(script, session.path(script)) : sourceOf(script.name, script.text));
    } catch (error) {
      unreadable.push(toDmlError(error));
    }
  }
  session.close();
  return unreadable.concat(checker.finish());
}
