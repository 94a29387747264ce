import { type Cell, INTEGER, isNA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { type FileSettings, InputFile, OutputFile } from '../../exchange/record-files.ts';
import { type Statement, textOf } from '../../language/reader.ts';
import type { Syntax } from '../../language/syntax.ts';
import { switchOption } from '../options/option.ts';
import { bound, Outfile, type Session } from '../session.ts';

export const ECHOPROMPT = switchOption(
  'ECHOPROMPT',
  false,
  "Copies a script's statements and errors to the DBGOUTFILE, or else to the output.",
);

export type OpenFile = InputFile | OutputFile;

/** The files that the engine writes to of its own accord, by the command that names each. */
export type Role = 'OUTFILE' | 'LOG' | 'DBGOUTFILE';

/** The unit of the output when there is no OUTFILE. */
export const STANDARD_UNIT = -1;

/** The open files, by unit number. A number is never used twice, so a stale one cannot reach another file. */
export class Units {
  readonly files = new Map<number, OpenFile>();
  readonly roles = new Map<Role, number>();
  /** How printed text reaches each unit that is open for writing, with that unit's paging options. */
  private readonly outfiles = new Map<number, Outfile>();
  private lastUnit = 0;

  constructor(private readonly session: Session) {
    const standard = this.addOutfile(STANDARD_UNIT, session.outfile.write);
    const { optionValues, isRead } = session.outfile;
    session.outfile = Object.assign(standard, { optionValues, isRead });
  }

  open(settings: FileSettings, mode: 'READ' | 'WRITE' | 'APPEND'): number {
    this.flush();
    const file = mode === 'READ' ? new InputFile(settings) : new OutputFile(settings, mode === 'APPEND');
    this.files.set(++this.lastUnit, file);
    if (file instanceof OutputFile) this.addOutfile(this.lastUnit, (text) => file.write(text));
    return this.lastUnit;
  }

  file(unit: Cell): OpenFile {
    const file = this.files.get(unit as number);
    if (file) return file;
    throw new DmlError(`no file is open as unit ${isNA(unit) ? 'NA' : unit}`, {
      fix: 'FILEOPEN opens a file and gives its unit.',
      errorName: 'FILE',
    });
  }

  input(unit: Cell): InputFile {
    const file = this.file(unit);
    if (file instanceof InputFile) return file;
    throw new DmlError(`${file.settings.name} is open for writing, not for reading`, { errorName: 'FILE' });
  }

  output(unit: Cell): OutputFile {
    const file = this.file(unit);
    if (file instanceof OutputFile) return file;
    throw new DmlError(`${file.settings.name} is open for reading, not for writing`, { errorName: 'FILE' });
  }

  /** Runs `work` with output and the paging options being those of a unit. */
  writingTo<Result>(unit: Cell, work: () => Result): Result {
    const { session } = this;
    const { outfile } = session;
    if (unit !== STANDARD_UNIT) this.output(unit);
    session.outfile = this.outfiles.get(unit as number) as Outfile;
    try {
      return work();
    } finally {
      session.outfile = outfile;
    }
  }

  /** What writes lines to a unit. */
  lineWriter(unit: Cell): (line: string) => void {
    if (unit !== STANDARD_UNIT) this.output(unit);
    return (line) => this.writingTo(unit, () => this.session.output(`${line}\n`));
  }

  get outfileUnit(): number {
    return this.roles.get('OUTFILE') ?? STANDARD_UNIT;
  }

  inRole(role: Role): OutputFile | undefined {
    return this.files.get(this.roles.get(role) ?? STANDARD_UNIT) as OutputFile | undefined;
  }

  /** Gives a role to an open file, or to none, and closes the file that had it. */
  assign(role: Role, unit?: number): void {
    const former = this.roles.get(role);
    if (former !== undefined) this.release(former);
    if (unit !== undefined) this.roles.set(role, unit);
    this.route();
  }

  release(unit: number): void {
    const file = this.file(unit);
    this.files.delete(unit);
    this.outfiles.delete(unit);
    for (const [role, holder] of this.roles) {
      if (holder !== unit) continue;
      this.roles.delete(role);
      this.route();
    }
    file.close();
  }

  /** Records a script's statement or error where LOG and ECHOPROMPT ask for it. */
  echo(what: Statement | DmlError): void {
    const { session } = this;
    const echoes = session.option(ECHOPROMPT) === 1;
    if (!echoes && this.roles.size === 0) return;
    const line = what instanceof DmlError ? what.describe() : textOf(what.tokens);
    if (echoes) session.trace(line);
    if (!echoes || session.debugOutput) this.inRole('LOG')?.write(`${line}\n`);
  }

  flush(): void {
    for (const file of this.files.values()) if (file instanceof OutputFile) file.flush();
  }

  close(): void {
    for (const unit of this.files.keys()) this.release(unit);
  }

  private addOutfile(unit: number, write: (text: string) => void): Outfile {
    const outfile = new Outfile((text) => {
      write(text);
      if (this.roles.size === 0 || unit !== this.outfileUnit) return;
      this.inRole('LOG')?.write(text);
      this.inRole('DBGOUTFILE')?.write(text);
    });
    this.outfiles.set(unit, outfile);
    return outfile;
  }

  private route(): void {
    const debug = this.inRole('DBGOUTFILE');
    this.session.debugOutput = debug && ((text) => debug.write(text));
    this.session.outfile = this.outfiles.get(this.outfileUnit) as Outfile;
  }
}

/** What gives the number that a unit argument holds now. */
export function boundUnit(syntax: Syntax): (session: Session) => Cell {
  const unit = bound((binder) => binder.as(syntax, INTEGER));
  return (session) => unit(session).read();
}
