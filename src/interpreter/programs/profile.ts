// Where the time of programs goes: by call for TRACKPRG, and by line for MONITOR.

import { locate } from '../../errors/place.ts';
import type { Cursor } from '../../language/cursor.ts';
import { type Statement, textOf } from '../../language/reader.ts';
import type { Definition } from '../../workspace/definition.ts';
import { attachedWorkspace } from '../commands/names.ts';
import { textOrWord } from '../expression/required-text.ts';
import { Units } from '../files/units.ts';
import type { Action, Command } from '../records.ts';
import type { Session } from '../session.ts';
import { Calls, type Frame } from './frames.ts';

interface Call {
  readonly name: string;
  readonly depth: number;
  readonly caller: Call | undefined;
  readonly start: number;
  /** Undefined while it runs. */
  inclusive?: number;
  /** The time of the tracked calls that it made. */
  inner: number;
}

interface Line {
  time: number;
  runs: number;
}

/** Times are in milliseconds. */
export class Profile {
  tracks = false;
  calls: Call[] = [];
  monitors = false;
  isMonitored: (program: string) => boolean = () => false;
  readonly lines = new Map<string, Map<Statement, Line>>();
  private tracked: Call | undefined;
  /** The line that each frame is on. */
  private readonly running = new Map<Frame, { readonly line: Line; readonly start: number }>();

  /** Notes the start of a call, and returns what notes its end. */
  begin({ name }: Frame): (() => void) | undefined {
    if (!this.tracks) return undefined;
    const caller = this.tracked;
    const call: Call = { name, depth: caller ? caller.depth + 1 : 0, caller, start: performance.now(), inner: 0 };
    this.calls.push(call);
    this.tracked = call;
    return () => {
      call.inclusive = performance.now() - call.start;
      if (caller) caller.inner += call.inclusive;
      this.tracked = caller;
    };
  }

  reach(frame: Frame, statement: Statement): void {
    this.leaveLine(frame);
    const lines = this.lines.get(frame.name) ?? new Map<Statement, Line>();
    const line = lines.get(statement) ?? { time: 0, runs: 0 };
    this.lines.set(frame.name, lines.set(statement, line));
    line.runs++;
    this.running.set(frame, { line, start: performance.now() });
  }

  leaveLine(frame: Frame): void {
    const current = this.running.size > 0 && this.running.get(frame);
    if (!current) return;
    current.line.time += performance.now() - current.start;
    this.running.delete(frame);
  }
}

const timeText = (time: number): string => time.toFixed(3).padStart(10).padEnd(11);

function callLines({ calls }: Profile): string[] {
  return calls.map(({ name, depth, caller, start, inner, inclusive = performance.now() - start }) => {
    const times = timeText(inclusive - inner) + timeText(inclusive);
    return `${' '.repeat(depth)}${name}`.padEnd(38) + times + (caller?.name ?? '');
  });
}

function statementLines({ lines }: Profile): string[] {
  return [...lines].flatMap(([name, own]) => [
    ...(lines.size > 1 ? [`${' '.repeat(23)}" ${name}`] : []),
    ...[...own]
      .sort(([a], [b]) => a.offset - b.offset)
      .map(([statement, { time, runs }]) => {
        const number = String(locate(statement).line - statement.source.firstLine + 1);
        return `${timeText(time)}${String(runs).padStart(6)} ${number.padStart(4)} ${textOf(statement.tokens)}`;
      }),
  ]);
}

/** `[[APPEND] file]`, after FILE. */
function parseListing(cursor: Cursor, linesOf: (profile: Profile) => string[]): Action {
  const mode = cursor.accept('APPEND') ?? 'WRITE';
  const file = cursor.done && mode === 'WRITE' ? undefined : cursor.expression();
  return (session) => {
    const lines = linesOf(session.state(Profile)).map((line) => line.trimEnd());
    const name = file && textOrWord(session, file, 'a file name');
    if (name === undefined) {
      for (const line of lines) session.print(line);
      return;
    }
    const units = session.state(Units);
    const unit = units.open({ name, path: session.path(name) }, mode);
    try {
      for (const line of lines) units.output(unit).write(`${line}\n`);
    } finally {
      units.release(unit);
    }
  };
}

export const TRACKPRG: Command = {
  name: 'TRACKPRG',
  signature: "TRACKPRG ON | OFF | INIT\nTRACKPRG FILE [[APPEND] 'file']",
  help: 'Times each call of a program. FILE lists the calls, each with its milliseconds without and with the calls that it made, and its caller. INIT empties the list.',
  lacks: 'the TRACKREPORT program',
  parse(cursor) {
    const word = cursor.expect('ON', 'OFF', 'INIT', 'FILE');
    if (word === 'FILE') return parseListing(cursor, callLines);
    return (session) => {
      const profile = session.state(Profile);
      if (word === 'INIT') profile.calls = [];
      else profile.tracks = word === 'ON';
    };
  },
};

/** `program | ALL [workspace ...]` */
function parsePrograms(cursor: Cursor): (session: Session) => Profile['isMonitored'] {
  if (!cursor.accept('ALL')) {
    const name = cursor.name('a program');
    return ({ binder }) => {
      const program = binder.object<Definition>(name, 'program');
      return (running) => running === program.name;
    };
  }
  const names = cursor.done ? undefined : cursor.names('a workspace');
  return (session) => {
    const workspaces = names?.map((name) => attachedWorkspace(session, name));
    return (running) => workspaces?.some(({ objects }) => objects.has(running)) ?? true;
  };
}

export const MONITOR: Command = {
  name: 'MONITOR',
  signature: "MONITOR ON [program | ALL [workspace ...]] | OFF | RESET | INIT\nMONITOR FILE [[APPEND] 'file']",
  help: 'Times the lines of programs. FILE lists those that have run: milliseconds, runs, line number and text. RESET empties the list, and so does naming programs again. INIT also forgets the programs.',
  parse(cursor) {
    const word = cursor.expect('ON', 'OFF', 'RESET', 'INIT', 'FILE');
    if (word === 'FILE') return parseListing(cursor, statementLines);
    const programs = word === 'ON' && !cursor.done ? parsePrograms(cursor) : undefined;
    return (session) => {
      const profile = session.state(Profile);
      if (programs || word === 'INIT') profile.isMonitored = programs?.(session) ?? (() => false);
      if (word === 'ON' || word === 'OFF') profile.monitors = word === 'ON';
      if (programs || word === 'RESET' || word === 'INIT') profile.lines.clear();
      for (const frame of session.state(Calls).frames) profile.leaveLine(frame);
      // Running programs look again at what watches them when the version moves on.
      session.catalog.touch();
    };
  },
};
