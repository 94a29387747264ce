import { DmlError } from '../../errors/dml-error.ts';
import { didYouMean } from '../../errors/suggest.ts';
import { withOwnCode } from '../../kernels/generate.ts';
import { textOf } from '../../language/reader.ts';
import { hasAmpersand } from '../ampersand.ts';
import { switchOption } from '../options/option.ts';
import type { Session } from '../session.ts';
import { type Bound, failureIn } from '../statement.ts';
import { Calls, EXIT, type Frame } from './frames.ts';
import { compileInstruction } from './headers.ts';
import type { Hold } from './loops.ts';
import { Profile } from './profile.ts';
import { type Instruction, labelOf, type Routine } from './routine.ts';

export const PRGTRACE = switchOption(
  'PRGTRACE',
  false,
  'Prints each line of a program before it runs, in the DBGOUTFILE if there is one.',
);

const POLL_INTERVAL = 1000;
/** A statement that has run this often is worth code of its own. */
const HOT_RUNS = 20_000;

/** The FOR loops and TEMPSTAT blocks that one run of a routine is in, outermost first. */
type Open = { readonly opener: Instruction; readonly hold: Hold }[];

export function noSuchLabel(label: string, labels: Iterable<string>): DmlError {
  return new DmlError(`there is no label ${label}`, { fix: didYouMean(label, labels) });
}

/**
 * Runs a routine in a frame. A block in a script may end with `frame.jump` set to a label that is not its own, for
 * the script to find.
 */
export function execute(session: Session, routine: Routine, frame: Frame): void {
  const { instructions } = routine;
  const outer = session.statement;
  const open: Open = [];
  try {
    for (let at = 0; at < instructions.length; ) {
      try {
        at = advance(session, routine, frame, open, at);
      } catch (thrown) {
        session.state(Calls).catch(frame, failureIn(session.statement, thrown));
        at = follow(routine, frame, open);
      }
    }
  } finally {
    while (open.length > 0) open.pop()?.hold.leave();
    session.statement = outer;
  }
}

/** Runs instructions from `start` for a while, and returns the index of the next. */
function advance(session: Session, routine: Routine, frame: Frame, open: Open, start: number): number {
  const { instructions } = routine;
  const { catalog } = session;
  // Setting an option moves the catalog's version on.
  const { version } = catalog;
  const watch = frame.invocation && watcherOf(session, frame);
  let at = start;
  session.statement = instructions[at].statement;
  session.machine.pool.poll();
  for (let count = 0; count < POLL_INTERVAL && at < instructions.length && catalog.version === version; count++) {
    const instruction = instructions[at];
    const { operation } = instruction;
    if (watch) watch(instruction);
    if (operation === 'jump') {
      at = instruction.target;
      if (open.length > 0) unwind(open, instructions[at]);
    } else if (operation === 'next') {
      if (open[open.length - 1].hold.advance()) at = instruction.target;
      else {
        open.pop()?.hold.leave();
        at++;
      }
    } else {
      session.statement = instruction.statement;
      const isBound = instruction.version === version && instruction.binder === session.binder;
      if (!isBound || (instruction.runs < HOT_RUNS && ++instruction.runs === HOT_RUNS))
        bind(session, instruction, isBound);
      const result = session.afresh(instruction.bound as Bound);
      if (operation === 'run') at = frame.jump === undefined ? at + 1 : follow(routine, frame, open);
      else if (operation === 'test') at = result === 1 ? at + 1 : result === 0 ? instruction.target : instruction.end;
      else if (operation === 'select') at = result as number;
      else if (result === undefined) at = instruction.end;
      else {
        open.push({ opener: instruction, hold: result as Hold });
        at++;
      }
    }
  }
  return at;
}

function bind(session: Session, instruction: Instruction, isHot: boolean): void {
  const { version } = session.catalog;
  if (isHot || !instruction.bind) instruction.bind = compileInstruction(session.vocabulary, instruction);
  const { bind } = instruction;
  instruction.bound = isHot ? withOwnCode(() => session.afresh(bind)) : session.afresh(bind);
  [instruction.version, instruction.binder, instruction.runs] = [version, session.binder, isHot ? HOT_RUNS : 0];
}

/** Ends the holds that an instruction is outside of. */
function unwind(open: Open, destination: Instruction | undefined): void {
  while (open.length > 0 && !isInside(destination, open[open.length - 1].opener)) open.pop()?.hold.leave();
}

function isInside(instruction: Instruction | undefined, opener: Instruction): boolean {
  let within = instruction?.within;
  while (within && within !== opener) within = within.within;
  return within === opener;
}

/** The index of the instruction that the frame's jump leads to. */
function follow({ instructions, labels }: Routine, frame: Frame, open: Open): number {
  const label = frame.jump as string;
  if (label === EXIT) return instructions.length;
  const at = labels.get(label);
  if (at === undefined && !frame.invocation) return instructions.length;
  frame.jump = undefined;
  if (at === undefined) throw noSuchLabel(label, labels.keys());
  const { within } = instructions[at];
  if (within && !open.some(({ opener }) => opener === within)) {
    throw new DmlError(`${label} is inside a ${within.statement.tokens[0].value}, and cannot be reached from outside`);
  }
  unwind(open, instructions[at]);
  return at;
}

/** What PRGTRACE and MONITOR do ahead of each instruction of a program, if either is on. */
function watcherOf(session: Session, frame: Frame): ((instruction: Instruction) => void) | undefined {
  const profile = session.state(Profile);
  const traces = session.option(PRGTRACE) === 1;
  const monitors = profile.monitors && profile.isMonitored(frame.name);
  return traces || monitors ? watching(session, frame, traces, monitors ? profile : undefined) : undefined;
}

function watching(
  session: Session,
  frame: Frame,
  traces: boolean,
  profile?: Profile,
): (instruction: Instruction) => void {
  return ({ operation, statement }) => {
    const { tokens } = statement;
    const isWritten = labelOf(statement) || tokens[0].value === 'BREAK' || tokens[0].value === 'CONTINUE';
    if (operation === 'next' || (operation === 'jump' && !isWritten)) return;
    if (traces) session.trace(`(PRG${hasAmpersand(tokens) ? ':' : '='} ${frame.name}) ${textOf(tokens)}`);
    profile?.reach(frame, statement);
  };
}
