import { accessSync, constants, statSync } from 'node:fs';
import { extname } from 'node:path';
import { DmlError } from '../../errors/dml-error.ts';
import { attempt } from '../../errors/system.ts';
import type { Helper } from '../helper.ts';
import type { Query } from '../jobs.ts';
import type { Source } from '../table.ts';
import { type CsvOptions, CsvSource } from './csv.ts';
import { Pace } from './pace.ts';
import { WorkbookSource } from './sheets.ts';

export interface FileOptions extends CsvOptions {
  readonly sheet?: string;
}

/** Refuses the options that would have no effect on a kind of source. */
export function allowOnly(options: FileOptions, source: string, ...allowed: (keyof FileOptions)[]): void {
  const idle = (['sheet', 'delimiter', 'encoding', 'skip'] as const).find(
    (key) => options[key] !== undefined && !allowed.includes(key),
  );
  if (idle) throw new DmlError(`${idle.toUpperCase()} does not apply to ${source}`);
}

/** The file's name picks its format. */
export function fileSource(name: string, path: string, options: FileOptions, helper: Helper): Source {
  const ending = extname(name).toLowerCase();
  if (['.xls', '.xlsb', '.ods', '.numbers', '.json', '.html', '.eif', '.aw', '.gz', '.zip'].includes(ending)) {
    throw new DmlError(`${ending} files cannot be imported`, { fix: 'Save the table as .xlsx, .csv or .parquet.' });
  }
  attempt(`read ${name}`, () => accessSync(path, constants.R_OK));
  // A source may be scanned again, which a pipe does not allow, and DuckDB would read all the files in a folder.
  if (!statSync(path).isFile())
    throw new DmlError(`cannot read ${name}: it is not a regular file`, { errorName: 'FILE' });
  if (ending === '.xlsx' || ending === '.xlsm') {
    allowOnly(options, 'a workbook', 'sheet', 'skip');
    return new WorkbookSource(name, path, options, helper);
  }
  if (ending === '.parquet') {
    allowOnly(options, 'a Parquet file');
    const pace = new Pace('streamed');
    const scan: Source['scan'] = (visitor) =>
      helper.scan({ kind: 'parquet', path }, pace.over(visitor), `read ${name}`);
    return { name, unit: 'row', scan, slowDown: pace.slowDown };
  }
  allowOnly(options, 'a text file', 'delimiter', 'encoding', 'skip');
  return new CsvSource(name, path, options, helper);
}

/** Without an address, DuckDB runs the query, and looks for files in `directory`. */
export function querySource(query: Query, address: string | undefined, directory: string, helper: Helper): Source {
  if (address !== undefined && !/^postgres(ql)?:\/\//.test(address)) {
    throw new DmlError("CONNECT takes an address like 'postgres://user@host/database'", {
      fix: "What it leaves out comes from the PG variables, so 'postgres://' may be enough.",
    });
  }
  const job =
    address === undefined ? ({ kind: 'duckdb', directory } as const) : ({ kind: 'postgres', address } as const);
  return {
    name: 'the query',
    unit: 'row',
    scan: (visitor) => helper.scan({ ...job, ...query }, visitor, 'run the query'),
  };
}
