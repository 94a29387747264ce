// FILEQUERY and FILESET.

import { accessSync, constants, existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { likePattern } from '../../cube/text-patterns.ts';
import { BOOLEAN, type Cell, type DataType, INTEGER, isNA, LONGINTEGER, NA, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { attempt } from '../../errors/system.ts';
import { DEFAULT_CHARSET } from '../../exchange/character-sets.ts';
import { InputFile, MAX_RECORD_LENGTH, OutputFile } from '../../exchange/record-files.ts';
import type { Syntax } from '../../language/syntax.ts';
import { type Answer, answerCell } from '../expression/answer.ts';
import { convert } from '../expression/convert.ts';
import { volatile } from '../expression/expr.ts';
import { optionExpr } from '../expression/references.ts';
import { textOrWord } from '../expression/required-text.ts';
import type { Command, DmlFunction, Option } from '../records.ts';
import { LSIZE } from '../report/options.ts';
import { PAGING_OPTIONS, parsePageBreak } from '../report/paging.ts';
import type { Session } from '../session.ts';
import { boundUnit, type OpenFile, STANDARD_UNIT, Units } from './units.ts';

const PAGING = new Map([...PAGING_OPTIONS, LSIZE].map((option) => [option.name, option]));

/** Whether the computers of each ORIGIN put the most significant byte first. */
export const BIG_ENDIAN: ReadonlyMap<string, boolean> = new Map([
  ...['PC', 'IBMPC', 'INTEL5', 'ALPHA', 'NTALPHA'].map((name) => [name, false] as const),
  ...['HP', 'HPS700', 'HPS800', 'MIPS', 'RS6000', 'SOLARIS2', 'SUNOS4'].map((name) => [name, true] as const),
]);

/** In the last part of the path, `*` stands for any characters and `?` for one. */
function exists(path: string): boolean {
  const pattern = basename(path);
  if (existsSync(path)) return true;
  if (!/[*?]/.test(pattern) || !statSync(dirname(path), { throwIfNoEntry: false })?.isDirectory()) return false;
  const like = pattern
    .replace(/[%_\\]/g, '\\$&')
    .replaceAll('*', '%')
    .replaceAll('?', '_');
  const wanted = likePattern(like, '\\', true);
  return readdirSync(dirname(path)).some((name) => wanted.test(name));
}

function isReadOnly(path: string): boolean {
  statSync(path);
  try {
    accessSync(path, constants.W_OK);
    return false;
  } catch {
    return true;
  }
}

type Query<Subject> = readonly [DataType, (subject: Subject, units: Units) => Answer];

const PATH_QUERIES: Readonly<Record<string, Query<string>>> = {
  EXISTS: [BOOLEAN, exists],
  NUMBYTES: [LONGINTEGER, (path) => statSync(path).size],
  RO: [BOOLEAN, isReadOnly],
  UNIT: [INTEGER, (path, { files }) => [...files].find(([, file]) => file.settings.path === path)?.[0] ?? NA],
};

const ofInput = (query: (file: InputFile) => Answer) => (file: OpenFile) =>
  file instanceof InputFile ? query(file) : NA;
const READS: Query<OpenFile> = [BOOLEAN, (file) => file instanceof InputFile];
const WRITES: Query<OpenFile> = [BOOLEAN, (file) => file instanceof OutputFile];

const UNIT_QUERIES: Readonly<Record<string, Query<OpenFile>>> = {
  READ: READS,
  R: READS,
  WRITE: WRITES,
  W: WRITES,
  APPEND: WRITES,
  EOF: [BOOLEAN, (file) => file instanceof InputFile && file.ended],
  FILENAME: [TEXT, ({ settings }) => settings.name],
  LINENUM: [INTEGER, (file) => (file instanceof InputFile ? file.count : file.lines)],
  LSIZE: [INTEGER, ofInput(({ recordLength }) => recordLength)],
  NLS_CHARSET: [TEXT, ({ settings }) => settings.charset ?? DEFAULT_CHARSET],
  ORIGIN: [TEXT, ofInput(({ origin }) => origin)],
  TABEXPAND: [BOOLEAN, ofInput(({ tabStop }) => tabStop > 0)],
};

/** LSIZE and LINENUM are facts of a file as well as paging options. */
function asksForOption(session: Session, unit: Cell, word: string): boolean {
  if (unit === STANDARD_UNIT || !UNIT_QUERIES[word]) return true;
  const units = session.state(Units);
  if (units.file(unit) instanceof InputFile) return false;
  return word !== 'LINENUM' || units.writingTo(unit, () => session.option(PAGING.get('PAGING') as Option)) === 1;
}

/** `file` is a unit or a name. */
function fileFact(session: Session, file: Cell, word: string): Answer {
  const units = session.state(Units);
  const [option, byUnit] = [PAGING.get(word), UNIT_QUERIES[word]];
  if (option && asksForOption(session, file, word)) return units.writingTo(file, () => session.option(option));
  if (file === STANDARD_UNIT) return byUnit === WRITES || (byUnit === READS || word === 'EOF' ? false : NA);
  if (byUnit) return byUnit[1](units.file(file), units);
  const { name, path } =
    typeof file === 'string' ? { name: file, path: session.path(file) } : units.file(file).settings;
  units.flush();
  return attempt(`look at ${name}`, () => PATH_QUERIES[word][1](path, units));
}

export const FILEQUERY: DmlFunction = {
  name: 'FILEQUERY',
  signature:
    "FILEQUERY(unit | 'file' EXISTS | NUMBYTES | RO | UNIT)\nFILEQUERY(unit READ | WRITE | APPEND | EOF | FILENAME | LINENUM | LSIZE | NLS_CHARSET | ORIGIN | TABEXPAND | paging-option)",
  help: 'A fact about a file. With EXISTS, the name may hold * and ?.',
  example: "SHOW FILEQUERY('sales.csv' EXISTS)",
  lacks: 'CHANGED and PAUSEATPAGEEND',
  bind(args) {
    const { cursor, session } = args;
    const given = args.any();
    const id = convert(session, given, given.type.kind === 'text' ? TEXT : INTEGER);
    cursor.refuse(['CHANGED', 'PAUSEATPAGEEND']);
    const word = cursor.expect(...Object.keys(PATH_QUERIES), ...Object.keys(UNIT_QUERIES), ...PAGING.keys());
    const option = PAGING.get(word);
    const [byPath, byUnit] = [PATH_QUERIES[word], UNIT_QUERIES[word]];
    if (!byPath && id.type === TEXT) throw new DmlError(`${word} needs the unit of an open file, not its name`);
    const read = (): Cell => {
      const file = id.read();
      return isNA(file) ? NA : answerCell(fileFact(session, file, word));
    };
    return volatile(option?.type ?? (byPath ?? byUnit)[0], [id], read);
  },
};

function whole(word: string, value: Cell, least: number, most: number): number {
  if (typeof value === 'number' && value >= least && value <= most) return value;
  throw new DmlError(`${word} runs from ${least} to ${most}`);
}

function setInput(file: InputFile, word: string, value: Cell): void {
  const origin = String(value).toUpperCase();
  if (word === 'LSIZE') file.recordLength = whole(word, value, 1, MAX_RECORD_LENGTH);
  else if (word === 'TABEXPAND') file.tabStop = whole(word, value, 0, 255);
  else if (BIG_ENDIAN.has(origin)) file.origin = origin;
  else {
    const fix = `These are: ${[...BIG_ENDIAN.keys()].join(', ')}.`;
    throw new DmlError(`the ORIGIN ${origin} is not supported`, { fix });
  }
}

function set(session: Session, unit: Cell, word: string, syntax: Syntax): void {
  const { binder } = session;
  const units = session.state(Units);
  const option =
    word === 'LSIZE' && units.files.get(unit as number) instanceof InputFile ? undefined : PAGING.get(word);
  const value =
    word === 'ORIGIN' ? textOrWord(session, syntax, word) : binder.as(syntax, option?.type ?? INTEGER).read();
  if (option) units.writingTo(unit, () => optionExpr(session, option).target?.store(value));
  else setInput(units.input(unit), word, value);
}

export const FILESET: Command = {
  name: 'FILESET',
  signature: "FILESET unit LSIZE n | TABEXPAND n | ORIGIN 'computer' | paging-option value ...",
  help: 'For a file that is read: the length of binary records, the distance between tab stops (0 keeps tabs), or the kind of computer whose byte order its numbers have. For one that is written: its own PAGING, PAGESIZE, PAGEPRG, PAGENUM, LINENUM, TMARGIN or BMARGIN.',
  lacks: 'PAUSEATPAGEEND, and the EBCDIC and VAX origins',
  parse(cursor) {
    const unit = boundUnit(cursor.expression());
    const pairs: [string, Syntax][] = [];
    do {
      cursor.refuse(['PAUSEATPAGEEND']);
      pairs.push([cursor.expect('TABEXPAND', 'ORIGIN', ...PAGING.keys()), cursor.expression()]);
    } while (!cursor.done);
    return (session) => {
      for (const [word, syntax] of pairs) set(session, unit(session), word, syntax);
    };
  },
};

export const FILEPAGE: Command = {
  name: 'FILEPAGE',
  signature: 'FILEPAGE unit [n]',
  help: 'As PAGE, for a file whose PAGING has been set with FILESET.',
  parse(cursor) {
    const unit = boundUnit(cursor.expression());
    const endPage = parsePageBreak(cursor);
    return (session) => session.state(Units).writingTo(unit(session), () => endPage(session));
  },
};
