import { copyFileSync, renameSync, statSync, unlinkSync } from 'node:fs';
import { BOOLEAN, type Cell, type DataType, INTEGER, isNA, NA, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { attempt } from '../../errors/system.ts';
import { InputFile, MAX_RECORD_LENGTH } from '../../exchange/record-files.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Syntax } from '../../language/syntax.ts';
import { convert } from '../expression/convert.ts';
import { volatile } from '../expression/expr.ts';
import { requiredText, textOrWord } from '../expression/required-text.ts';
import { computedOption } from '../options/option.ts';
import type { Command, DmlFunction, Family } from '../records.ts';
import { bound, type Session } from '../session.ts';
import { FILEERROR, FILEREAD, FILEVIEW } from './fileread.ts';
import { FILEPAGE, FILEQUERY, FILESET } from './settings.ts';
import { boundUnit, ECHOPROMPT, type Role, STANDARD_UNIT, Units } from './units.ts';

/** `[NLS_CHARSET name]` */
export function parseCharset(cursor: Cursor): (session: Session) => string | undefined {
  const syntax = cursor.accept('NLS_CHARSET') ? cursor.expression() : undefined;
  return (session) => syntax && requiredText(session, syntax, 'a character set');
}

function named(session: Session, syntax: Syntax): { name: string; path: string } {
  const name = textOrWord(session, syntax, 'a file name');
  return { name, path: session.path(name) };
}

const MODES = { R: 'READ', READ: 'READ', W: 'WRITE', WRITE: 'WRITE', APPEND: 'APPEND' } as const;

const FILEOPEN: DmlFunction = {
  name: 'FILEOPEN',
  signature: "FILEOPEN('file' READ | WRITE | APPEND [BINARY] [NLS_CHARSET 'name'])",
  help: 'Opens a file, and gives the unit number by which the other file statements know it. WRITE empties the file. Text is UTF-8 unless a character set is named; a BINARY file has records of the length that FILESET LSIZE gives.',
  example: "DEFINE unit INTEGER\nunit = FILEOPEN('notes.txt' WRITE)\nFILEPUT unit 'Done.'\nFILECLOSE unit",
  bind(args) {
    const { cursor, session } = args;
    const file = args.text();
    const mode = MODES[cursor.expect('READ', 'WRITE', 'APPEND', 'R', 'W')];
    const binary = cursor.accept('BINARY') !== undefined;
    const charset = cursor.accept('NLS_CHARSET') ? args.text() : undefined;
    return volatile(INTEGER, [file], () => {
      const name = file.read();
      if (typeof name !== 'string') throw new DmlError('a file name cannot be NA', { place: args.place });
      const set = charset?.read();
      if (typeof set === 'number') throw new DmlError('a character set cannot be NA', { place: args.place });
      const settings = { name, path: session.path(name), binary, charset: set };
      return session.state(Units).open(settings, mode);
    });
  },
};

/** A function of a file that is open for reading. */
function reading(signature: string, type: DataType, help: string, body: (file: InputFile) => Cell): DmlFunction {
  return {
    name: signature.replace(/\(.*/, ''),
    signature,
    help,
    bind(args) {
      const unit = convert(args.session, args.number(), INTEGER);
      const units = args.session.state(Units);
      return volatile(type, [unit], () => body(units.input(unit.read())));
    },
  };
}

const FILENEXT = reading(
  'FILENEXT(unit)',
  BOOLEAN,
  'Reads the next record, for FILEVIEW, and says whether there was one.',
  (file) => Number(file.next() !== undefined),
);

const RECNO = reading(
  'RECNO(unit)',
  INTEGER,
  'The number of the record that was read last, or NA once the file has ended.',
  ({ ended, count }) => (ended ? NA : count),
);

const FILEGET: DmlFunction = {
  name: 'FILEGET',
  signature: 'FILEGET(unit [LENGTH n])',
  help: 'The next line of a text file, or its next n characters; NA at its end. Tabs become spaces unless FILESET TABEXPAND is 0.',
  bind(args) {
    const unit = convert(args.session, args.number(), INTEGER);
    const length = args.cursor.accept('LENGTH') ? convert(args.session, args.number(), INTEGER) : undefined;
    const units = args.session.state(Units);
    return volatile(TEXT, length ? [unit, length] : [unit], () => {
      const file = units.input(unit.read());
      if (file.settings.binary) throw new DmlError(`FILEGET reads text, and ${file.settings.name} is open as BINARY`);
      const count = length?.read() as number | undefined;
      if (count !== undefined && !(count >= 1 && count <= MAX_RECORD_LENGTH)) {
        throw new DmlError(`LENGTH runs from 1 to ${MAX_RECORD_LENGTH}`, { place: args.place });
      }
      const text = count ? file.characters(count) : file.next();
      return text === undefined ? NA : file.expandTabs(text);
    });
  },
};

const FILEPUT: Command = {
  name: 'FILEPUT',
  signature: 'FILEPUT unit text | FROM unit [EOL | NOEOL]',
  help: 'Writes a line to a file: a text, or the record that was last read from another file. NOEOL leaves the line open.',
  keepsFinished: true,
  parse(cursor) {
    const unit = boundUnit(cursor.expression());
    const from = cursor.accept('FROM') ? boundUnit(cursor.expression()) : undefined;
    const syntax = from ? undefined : cursor.expression();
    const text = bound((binder) => syntax && binder.text(syntax));
    const ending = cursor.accept('EOL', 'NOEOL') === 'NOEOL' ? '' : '\n';
    return (session) => {
      const units = session.state(Units);
      const number = unit(session);
      const file = number === STANDARD_UNIT ? undefined : units.output(number);
      const source = from && units.input(from(session));
      const line = source ? source.record : (text(session)?.read() as Cell);
      if (line === undefined) throw new DmlError(`${source?.settings.name} is at no record`, { fix: 'Call FILENEXT.' });
      const binary = file?.settings.binary ?? false;
      if (source && source.settings.binary !== binary) throw new DmlError('both files must be BINARY, or neither');
      const written = (isNA(line) ? 'NA' : line) + (binary ? '' : ending);
      if (source && binary) file?.writeBytes(written);
      else units.writingTo(number, () => session.output(written));
    };
  },
};

const FILECLOSE: Command = {
  name: 'FILECLOSE',
  signature: 'FILECLOSE unit',
  help: 'Closes a file.',
  parse(cursor) {
    const unit = boundUnit(cursor.expression());
    return (session) => session.state(Units).release(unit(session) as number);
  },
};

/** A command over whole files. `verb` words its failure. */
function fileCommand(
  name: string,
  verb: string,
  count: number,
  help: string,
  act: (from: string, to: string) => void,
): Command {
  return {
    name,
    signature: `${name} 'file'${count > 1 ? " 'new file'" : ''}`,
    help,
    parse(cursor) {
      const list = Array.from({ length: count }, () => cursor.expression());
      return (session) => {
        const files = list.map((syntax) => named(session, syntax));
        session.state(Units).flush();
        attempt(`${verb} ${files.map((file) => file.name).join(' to ')}`, () =>
          act(files[0].path, files[count - 1].path),
        );
      };
    },
  };
}

function move(from: string, to: string): void {
  // A folder may hold links, which a move would put on the way to files that are already attached.
  if (statSync(from, { throwIfNoEntry: false })?.isDirectory()) throw new DmlError('FILEMOVE moves files, not folders');
  try {
    renameSync(from, to);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EXDEV') throw error;
    copyFileSync(from, to);
    unlinkSync(from);
  }
}

const LISTFILES: Command = {
  name: 'LISTFILES',
  signature: 'LISTFILES',
  help: 'Lists the open files: the unit, r or w, and the path.',
  parse: () => (session) => {
    for (const [unit, file] of session.state(Units).files) {
      session.print(`${unit} ${file instanceof InputFile ? 'r' : 'w'}  ${file.settings.path}`);
    }
  },
};

function redirection(name: Role, help: string, ...abbreviations: string[]): Command {
  return {
    name,
    abbreviations,
    signature: `${name} [APPEND] 'file' [NOCACHE] [NLS_CHARSET 'name']\n${name} EOF${name === 'LOG' ? ' | SAVE' : ''}`,
    help: `${help} EOF ends that. NOCACHE writes each line at once.`,
    lacks: 'TRACEFILE',
    parse(cursor) {
      cursor.refuse(['TRACEFILE'], 'belongs to the Oracle database, and is not supported');
      if (cursor.accept('EOF')) return (session) => session.state(Units).assign(name);
      if (name === 'LOG' && cursor.accept('SAVE')) return (session) => session.state(Units).flush();
      const mode = cursor.accept('APPEND') ?? 'WRITE';
      const file = cursor.expression();
      const caches = !cursor.accept('NOCACHE');
      const charset = parseCharset(cursor);
      return (session) => {
        const units = session.state(Units);
        const unit = units.open({ ...named(session, file), charset: charset(session) }, mode);
        units.output(unit).caches = caches;
        units.assign(name, unit);
      };
    },
  };
}

const CDA: Command = {
  name: 'CDA',
  signature: "CDA ['folder']",
  help: 'Sets the folder that file names are relative to, or prints it. The folder is itself relative to the one in which the engine started.',
  parse(cursor) {
    if (cursor.done) return (session) => session.print(`The current directory is ${session.directory}.`);
    const syntax = cursor.expression();
    return (session) => {
      const name = textOrWord(session, syntax, 'a folder');
      const path = session.folder(name, session.settings.directory);
      if (!attempt(`go to ${name}`, () => statSync(path)).isDirectory()) throw new DmlError(`${name} is not a folder`);
      session.journal.set(session, 'directory', path);
    };
  },
};

const OUTFILEUNIT = computedOption(
  'OUTFILEUNIT',
  INTEGER,
  'The unit to which output goes, for FILEPUT and FILEQUERY.',
  (session) => session.state(Units).outfileUnit,
);

export const fileCommands: Family = {
  title: 'Files',
  commands: [
    FILEPUT,
    FILEREAD,
    FILEVIEW,
    FILESET,
    FILEPAGE,
    FILECLOSE,
    fileCommand('FILECOPY', 'copy', 2, 'Copies a file, over any that has the new name.', copyFileSync),
    fileCommand('FILEMOVE', 'move', 2, 'Moves or renames a file, over any that has the new name.', move),
    fileCommand('FILEDELETE', 'delete', 1, 'Deletes a file.', (path) => unlinkSync(path)),
    LISTFILES,
    redirection('OUTFILE', 'Sends output to a file instead.'),
    redirection('LOG', "Copies scripts' statements, their output and their errors to a file."),
    redirection('DBGOUTFILE', 'Sends what PRGTRACE and ECHOPROMPT print to a file, with a copy of the output.', 'DOTF'),
    CDA,
  ],
  functions: [FILEOPEN, FILEGET, FILENEXT, RECNO, FILEQUERY, FILEERROR],
  options: [OUTFILEUNIT, ECHOPROMPT],
};
