import { accessSync, constants } from 'node:fs';
import { extname } from 'node:path';
import { DmlError } from '../../errors/dml-error.ts';
import { attempt } from '../../errors/system.ts';
import type { Helper } from '../helper.ts';
import type { Query } from '../jobs.ts';
import { folded, listed, type Source, shown, textOf, type Visitor } from '../table.ts';
import { type CsvOptions, CsvSource } from './csv.ts';
import { findHeader, HEAD_ROWS, type Row, RowBatcher } from './rows.ts';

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

export class WorkbookSource implements Source {
  readonly unit = 'row';
  /** The sheet that is read. */
  sheet: string | undefined;
  private sheets: Map<string, readonly Row[]> | undefined;

  constructor(
    private readonly file: string,
    private readonly path: string,
    private readonly options: FileOptions,
    private readonly helper: Helper,
  ) {}

  get name(): string {
    return this.sheet && this.sheets?.size !== 1 ? `${this.file}, sheet ${shown(this.sheet)}` : this.file;
  }

  get sheetNames(): string[] {
    return [...(this.sheets?.keys() ?? [])];
  }

  scan(visitor: Visitor): void {
    const { sheet: wanted, skip = 0 } = this.options;
    this.sheets ??= this.read();
    const named = [...this.sheets].filter(([name]) => wanted === undefined || folded(name) === folded(wanted));
    if (wanted !== undefined && named.length === 0) {
      throw new DmlError(`${this.file} has no sheet ${shown(wanted)}`, { fix: `It has ${listed(this.sheetNames)}.` });
    }
    const tables = named
      .map(([name, rows]) => ({ name, rows, ...findHeader(rows.slice(skip, skip + HEAD_ROWS), visitor.sought) }))
      .filter(({ index }) => index >= 0);
    if (tables.length === 0) throw new DmlError(`${this.file} has no rows to read`);
    const most = Math.max(...tables.map(({ matches }) => matches));
    const fitting = tables.filter(({ matches }) => matches === most);
    if (most > 0 && fitting.length > 1) {
      throw new DmlError(
        `${this.file} has such a table on more than one sheet: ${listed(fitting.map(({ name }) => name))}`,
        {
          fix: `Choose one, as in SHEET ${shown(fitting[0].name)}.`,
        },
      );
    }
    const { name, rows, index } = fitting.reduce((one, other) => (other.rows.length > one.rows.length ? other : one));
    this.sheet = name;
    const batcher = new RowBatcher(
      rows[skip + index].map((field) => textOf(field).trim()),
      visitor,
    );
    for (let row = skip + index + 1; row < rows.length; row++) {
      batcher.fraction = row / rows.length;
      batcher.add(rows[row], row + 1);
    }
    batcher.flush();
  }

  private read(): Map<string, readonly Row[]> {
    const sheets = new Map<string, readonly Row[]>();
    this.helper.run({ kind: 'xlsx', path: this.path }, `read ${this.file}`, (message) => {
      if (message.kind === 'sheet') sheets.set(message.name, message.rows);
    });
    return sheets;
  }
}

/** The file's name picks its format. */
export function fileSource(name: string, path: string, options: FileOptions, helper: Helper): Source {
  const ending = extname(name).toLowerCase();
  if (['.xls', '.xlsb', '.ods', '.numbers', '.json', '.html', '.eif', '.aw', '.gz', '.zip'].includes(ending)) {
    throw new DmlError(`${ending} files cannot be imported`, { fix: 'Save the table as .xlsx, .csv or .parquet.' });
  }
  attempt(`read ${name}`, () => accessSync(path, constants.R_OK));
  if (ending === '.xlsx' || ending === '.xlsm') {
    allowOnly(options, 'a workbook', 'sheet', 'skip');
    return new WorkbookSource(name, path, options, helper);
  }
  if (ending === '.parquet') {
    allowOnly(options, 'a Parquet file');
    return { name, unit: 'row', scan: (visitor) => helper.scan({ kind: 'parquet', path }, visitor, `read ${name}`) };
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
