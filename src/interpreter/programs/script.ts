// A script runs one top-level statement or block at a time, as it is read. Only a jump makes it be held whole.
import { DmlError, Interruption } from '../../errors/dml-error.ts';
import type { Source } from '../../errors/place.ts';
import { readStatements, type Statement, sourceOf, UnclosedBlock } from '../../language/reader.ts';
import type { Token } from '../../language/syntax.ts';
import { Units } from '../files/units.ts';
import { switchOption } from '../options/option.ts';
import type { Session } from '../session.ts';
import { failureIn, runAs, runStatement } from '../statement.ts';
import { execute, noSuchLabel } from './execute.ts';
import { Calls, EXIT, Frame, Stop } from './frames.ts';
import { Lines, labelOf, opensBlock, type Routine, RoutineBuilder } from './routine.ts';

export const INF_STOP_ON_ERROR = switchOption(
  'INF_STOP_ON_ERROR',
  true,
  'Whether an error ends a file that INFILE is running. If not, the error is shown and the next statement runs.',
);

/** A top-level statement, with its block if it opens one; or a label. */
export interface Unit {
  readonly statement: Statement;
  readonly block?: Routine;
  readonly label?: string;
}

export function* unitsOf(lines: Lines): Generator<Unit> {
  for (let statement = lines.take(); statement; statement = lines.take()) {
    const label = labelOf(statement);
    if (label) yield { statement: lines.cut(statement, 2), label };
    else if (opensBlock(statement)) {
      const block = new RoutineBuilder(lines, false);
      block.add(statement);
      yield { statement, block };
    } else yield { statement };
  }
}

/** Finds the top-level labels of a script. */
class Labels {
  private readonly units: readonly Unit[];
  private readonly indexes = new Map<string, number>();

  constructor(source: Source) {
    this.units = [...unitsOf(new Lines(readStatements(source)))];
    this.units.forEach(({ label, statement }, index) => {
      if (!label) return;
      if (this.indexes.has(label)) throw new DmlError(`there are two labels named ${label}`, { place: statement });
      this.indexes.set(label, index);
    });
  }

  *after(label: string, from: Statement): Generator<Unit> {
    const start = this.indexes.get(label);
    if (start === undefined) throw failureIn(from, noSuchLabel(label, this.indexes.keys()));
    for (let index = start + 1; index < this.units.length; index++) yield this.units[index];
  }
}

/** Wraps each top-level statement or block, and must call `run`. */
export type Supervisor = (statement: Statement, run: () => void) => void;

function runUnit(session: Session, frame: Frame, { statement, block }: Unit): void {
  const calls = session.state(Calls);
  const waiting = calls.deferred.length;
  try {
    if (block) session.journal.together(() => execute(session, block, frame));
    else runStatement(session, statement);
    while (calls.deferred.length > waiting && !calls.call)
      runAs(session, statement, calls.deferred.pop() as () => void);
  } finally {
    if (!calls.call) calls.deferred.length = waiting;
    // Whatever a statement of the outermost script has written is in its file when the statement ends.
    if (calls.frames.length === 1) runAs(session, statement, () => session.state(Units).flush());
  }
}

/** Deals with the error of a script's statement, or throws it if that ends the script. */
function settle(session: Session, frame: Frame, error: unknown, goesOn: boolean): void {
  const calls = session.state(Calls);
  const isOutermost = calls.frames.length === 1;
  if (error instanceof Stop && isOutermost) return;
  if (!(error instanceof DmlError) || error instanceof Interruption) throw error;
  calls.error = error;
  if (isOutermost || goesOn) session.state(Units).echo(error);
  if (goesOn && !frame.trap) session.notice(`passed over: ${error.describe()}`);
  else calls.catch(frame, error);
}

export function runScript(session: Session, source: Source, supervise: Supervisor = (_, run) => run()): void {
  const calls = session.state(Calls);
  const frame = new Frame(source.name);
  let units: Iterator<Unit, undefined> = unitsOf(new Lines(readStatements(source)));
  let labels: Labels | undefined;
  calls.enter(frame);
  try {
    for (let next = units.next(); !next.done; next = units.next()) {
      const unit = next.value;
      if (unit.label) continue;
      const goesOn = calls.frames.length > 1 && !session.option(INF_STOP_ON_ERROR);
      const release = goesOn ? session.journal.keep() : undefined;
      try {
        session.state(Units).echo(unit.statement);
        supervise(unit.statement, () => runUnit(session, frame, unit));
      } catch (error) {
        settle(session, frame, error, goesOn);
      } finally {
        release?.();
      }
      if (frame.jump === EXIT) return;
      if (frame.jump === undefined) continue;
      labels ??= new Labels(source);
      units = labels.after(frame.jump, unit.statement);
      frame.jump = undefined;
    }
  } finally {
    calls.leave();
  }
}

/**
 * Whether typed text can run as it stands: no block is open and the last line is not continued. An IF whose THEN has
 * a line of its own waits for an ELSE or an empty line. Text with a mistake is complete, since running it shows that.
 */
export function isComplete(text: string): boolean {
  const source = sourceOf('input', text);
  const lines = new Lines(readStatements(source));
  let last: Token | undefined;
  try {
    for (const { tokens } of readStatements(source)) last = tokens.at(-1);
    for (const _ of unitsOf(lines));
  } catch (error) {
    return !(error instanceof UnclosedBlock);
  }
  // With no line after it, a continuation is read as a minus.
  const isContinued = last?.kind === 'symbol' && last.text === '-' && !text.includes('\n', last.offset);
  return !isContinued && !(lines.awaitsElse && !/\n[ \t\r]*$/.test(text));
}
