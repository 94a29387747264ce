// Where an import's rows come from, and how they are spelled.

import { realpathSync, writeFileSync } from 'node:fs';
import { type Cell, type DataType, isNA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { replaceFile } from '../../errors/replace-file.ts';
import { attempt, ifPossible } from '../../errors/system.ts';
import type { Parameter } from '../../exchange/jobs.ts';
import { DATE_ORDER } from '../../exchange/load/date-text.ts';
import { Reading } from '../../exchange/load/reading.ts';
import { allowOnly, type FileOptions, fileSource, querySource } from '../../exchange/read/sources.ts';
import { isoText, type Source } from '../../exchange/table.ts';
import type { Clauses } from '../../language/clauses.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Syntax } from '../../language/syntax.ts';
import { requiredText } from '../expression/required-text.ts';
import { toValue } from '../host-values.ts';
import type { Session } from '../session.ts';
import { choiceOf, decimalOf, delimiterOf, list, readPairs, value } from './clauses.ts';
import { progressOf, TableHelper } from './helper.ts';

export const SOURCE_CLAUSES = {
  SHEET: value,
  CONNECT: value,
  PARAMETERS: list,
  FILLDOWN: list,
  OMIT: (cursor: Cursor) => readPairs(cursor, value),
  REJECTS: value,
  DECIMAL: value,
  DELIMITER: value,
  ENCODING: value,
  DATEORDER: value,
  SKIP: value,
};

type SourceClauses = Clauses<typeof SOURCE_CLAUSES>;

export type From = { readonly kind: 'FILE' | 'SQL'; readonly text: Syntax } | Source;

export function parseFrom(cursor: Cursor, given?: Source): From {
  cursor.expect('FROM');
  if (given && cursor.accept('TABLE')) return given;
  cursor.refuse(['EIF'], 'files cannot be read: AW ATTACH opens a workspace file, and INFILE runs a script');
  return { kind: cursor.expect('FILE', 'SQL'), text: cursor.expression() };
}

function fileOptions(session: Session, { SHEET, DELIMITER, ENCODING, SKIP }: SourceClauses): FileOptions {
  const skip = SKIP && (session.binder.decimal(SKIP).read() as number);
  if (skip !== undefined && !(Number.isInteger(skip) && skip >= 0)) {
    throw new DmlError('SKIP takes the number of lines above the header', { place: SKIP });
  }
  return {
    delimiter: delimiterOf(session, DELIMITER),
    skip,
    sheet: SHEET && requiredText(session, SHEET, 'SHEET'),
    encoding: ENCODING && requiredText(session, ENCODING, 'ENCODING'),
  };
}

function parameterOf(cell: Cell, type: DataType): Parameter {
  return type.kind === 'date' && !isNA(cell) ? isoText(cell as number) : (toValue(cell, type) as Parameter);
}

/** The one way in which SQL gets to run, embedded or on a server. */
function sqlSource(session: Session, query: Syntax, { CONNECT, PARAMETERS = [] }: SourceClauses): Source {
  session.checkSqlAllowed();
  const parameters = PARAMETERS.map((syntax) => {
    const { read, type } = session.binder.bind(syntax);
    return parameterOf(read(), type);
  });
  const text = requiredText(session, query, 'a query');
  const address = CONNECT && requiredText(session, CONNECT, 'CONNECT');
  return querySource({ text, parameters }, address, session.directory, session.state(TableHelper));
}

function isSameFile(...paths: [string, string]): boolean {
  const [one, other] = paths.map((path) => ifPossible(() => realpathSync.native(path)) ?? path);
  return one === other;
}

function sourceOf(session: Session, from: From, clauses: SourceClauses): Source {
  if ('scan' in from) return from;
  const { kind, text } = from;
  const options = fileOptions(session, clauses);
  if (kind === 'SQL') {
    allowOnly(options, 'a query');
    return sqlSource(session, text, clauses);
  }
  const idle = (['CONNECT', 'PARAMETERS'] as const).find((word) => clauses[word]);
  if (idle) throw new DmlError(`${idle} goes with FROM SQL, not with a file`);
  const name = requiredText(session, text, 'a file name');
  const path = session.path(name);
  if (clauses.REJECTS && isSameFile(path, session.path(requiredText(session, clauses.REJECTS, 'REJECTS')))) {
    throw new DmlError(`REJECTS would overwrite ${name}, which is being read`, { place: clauses.REJECTS });
  }
  return fileSource(name, path, options, session.state(TableHelper));
}

/** `read` takes in the whole source and changes nothing. What it returns makes the changes, and gives notes on them. */
export function importFrom(
  session: Session,
  from: From,
  clauses: SourceClauses,
  read: (reading: Reading) => (poll: () => void) => string[],
): void {
  const rejects = clauses.REJECTS && requiredText(session, clauses.REJECTS, 'REJECTS');
  if (rejects !== undefined && !/\.(csv|tsv|txt)$/i.test(rejects)) {
    throw new DmlError('REJECTS writes a text file, so its name must end in .csv, .tsv or .txt', {
      place: clauses.REJECTS,
    });
  }
  const rejectsPath = rejects && session.path(rejects);
  const options = {
    decimal: decimalOf(session, clauses.DECIMAL),
    dateOrder: choiceOf(session, clauses.DATEORDER, 'DATEORDER', DATE_ORDER.ways),
    rejects: rejects !== undefined,
    filled: clauses.FILLDOWN?.map((header) => requiredText(session, header, 'a header')),
    omissions: clauses.OMIT?.map(({ key, values }) => ({
      header: requiredText(session, key, 'a header'),
      texts: values.map((text) => requiredText(session, text, 'a text to omit')),
    })),
  };
  const poll = (): void => session.machine.pool.poll();
  const reading = new Reading(sourceOf(session, from, clauses), options, {
    dateStyle: session.dateStyle,
    progress: progressOf(session),
  });
  const store = read(reading);
  if (rejectsPath) {
    const write = (descriptor: number): void => writeFileSync(descriptor, reading.rejectsText);
    attempt(`write ${rejects}`, () => replaceFile(rejectsPath, write));
  }
  const rejected = reading.rejected.length > 0 ? ` (see ${rejects})` : '';
  session.notice([reading.summary + rejected, ...store(poll)].join('; '));
}
