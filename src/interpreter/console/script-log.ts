// The statements that have run and still stand, as a script that would do the same in a batch run.
import { DmlError } from '../../errors/dml-error.ts';
import { withoutPasswords } from '../../errors/passwords.ts';
import type { Source } from '../../errors/place.ts';
import { readStatements, type Statement } from '../../language/reader.ts';
import type { Standing } from '../../workspace/history.ts';
import { Lines } from '../programs/routine.ts';
import { unitsOf } from '../programs/script.ts';
import type { Session } from '../session.ts';
import { isAssignment } from '../statement.ts';
import { Workspaces } from '../workspaces/state.ts';

const LEFT_OUT = new Set(['UNDO', 'REDO', 'BROWSE', 'EDIT', 'HISTORY', 'HELP', 'EXPLAIN', 'EXIT', 'QUIT']);

/** For each top-level statement or block, by its offset, where the next one starts. */
function endsIn(source: Source): Map<number, number> {
  const ends = new Map<number, number>();
  let last = -1;
  try {
    for (const { statement } of unitsOf(new Lines(readStatements(source)))) {
      ends.set(last, statement.offset);
      last = statement.offset;
    }
  } catch (error) {
    if (!(error instanceof DmlError)) throw error;
    ends.set(last, error.place?.offset ?? source.text.length);
  }
  return ends;
}

export class ScriptLog {
  private readonly entries: { source: Source; offset: number; standing?: Standing }[] = [];
  private readonly seen = new WeakSet<Standing>();

  constructor(private readonly session: Session) {}

  /** Takes a top-level statement that has just succeeded. */
  add({ source, offset, tokens }: Statement): void {
    const latest = this.session.state(Workspaces).history?.latest;
    const standing = latest && !this.seen.has(latest) ? latest : undefined;
    if (standing) this.seen.add(standing);
    if (isAssignment(tokens) || !LEFT_OUT.has(tokens[0].value)) this.entries.push({ source, offset, standing });
  }

  *statements(): Generator<string> {
    const ends = new Map<Source, Map<number, number>>();
    for (const { source, offset, standing } of this.entries) {
      if (!ends.has(source)) ends.set(source, endsIn(source));
      if (standing?.undone) continue;
      yield withoutPasswords(source.text.slice(offset, ends.get(source)?.get(offset)).trimEnd().replace(/;$/, ''));
    }
  }
}
