import type { DmlError } from '../errors/dml-error.ts';
import { sourceOf } from '../language/reader.ts';
import { toDmlError } from './failure.ts';
import { FAMILIES } from './families.ts';
import { Checker } from './programs/check.ts';
import { readScript } from './script-file.ts';
import { Session } from './session.ts';
import { Vocabulary } from './vocabulary.ts';
import { attach } from './workspaces/attach.ts';

/** The path of a file, or DML with the name that messages are to call it. */
export type Script = string | { readonly name: string; readonly text: string };

/**
 * Every mistake of syntax in scripts that are meant to run one after another. Nothing is run. A statement that starts
 * with an unknown word is one, unless the scripts define that word or bring in something that could.
 * `workspace` is the file of one that will be attached when they run.
 */
export function check(
  scripts: Script | readonly Script[],
  { workspace }: { readonly workspace?: string } = {},
): DmlError[] {
  const ignore = (): void => {};
  const settings = { directory: process.cwd(), threads: 1, onOutput: ignore, onNotice: ignore };
  const session = new Session(new Vocabulary(FAMILIES), settings);
  const checker = new Checker(session);
  const unreadable: DmlError[] = [];
  const reading = (work: () => unknown): void => {
    try {
      work();
    } catch (error) {
      unreadable.push(toDmlError(error));
    }
  };
  if (workspace !== undefined) reading(() => attach(session, { text: workspace, isWord: false }, {}));
  for (const script of [scripts].flat()) {
    const isFile = typeof script === 'string';
    reading(() =>
      checker.script(isFile ? readScript(script, session.path(script)) : sourceOf(script.name, script.text)),
    );
  }
  const mistakes = unreadable.concat(checker.finish());
  session.close();
  return mistakes;
}
