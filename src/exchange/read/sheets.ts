// A workbook as a source: which of its sheets holds the table, and where on that sheet.
import { DmlError } from '../../errors/dml-error.ts';
import type { Helper } from '../helper.ts';
import type { PaddedCode, StoredSheet } from '../jobs.ts';
import { type Field, folded, listed, type Source, shown, textOf, type Visitor } from '../table.ts';
import { findHeader, HEAD_ROWS, RowBatcher } from './rows.ts';

/**
 * Where no script says what the columns are, those with padded numbers are taken for codes. After the names, they are
 * amounts if they have a sign or a fraction, or if the sheet has no other numbers.
 */
function codeColumns({ rows, codes }: StoredSheet, header: number): Set<number> {
  const padded = new Set(codes.filter(({ row }) => row > header).map(({ column }) => column));
  const body = rows.slice(header + 1);
  const holds = (column: number, test: (field: Field) => boolean): boolean =>
    body.some((row) => test(row[column] ?? ''));
  const others = padded.size > 0 ? [...rows[header].keys()].filter((column) => !padded.has(column)) : [];
  const hasAmounts = others.some((column) => holds(column, (field) => typeof field === 'number'));
  // Text after the last padded column is a note.
  const last = Math.max(...padded);
  const lastName = others.findLast((column) => column < last && holds(column, Boolean)) ?? 0;
  const isNoCode = (field: Field): boolean => typeof field === 'number' && (field < 0 || !Number.isInteger(field));
  return new Set([...padded].filter((column) => column <= lastName || (hasAmounts && !holds(column, isNoCode))));
}

export class WorkbookSource implements Source {
  readonly unit = 'row';
  /** The sheet that is read. */
  sheet: string | undefined;
  private sheets: StoredSheet[] | undefined;

  constructor(
    private readonly file: string,
    private readonly path: string,
    private readonly options: { readonly sheet?: string; readonly skip?: number },
    private readonly helper: Helper,
  ) {}

  get name(): string {
    return this.sheet && this.sheets?.length !== 1 ? `${this.file}, sheet ${shown(this.sheet)}` : this.file;
  }

  get sheetNames(): string[] {
    return this.sheets?.map(({ name }) => name) ?? [];
  }

  scan(visitor: Visitor): void {
    const { sheet, header } = this.find(visitor.sought);
    const { rows, merges, codes } = sheet;
    this.sheet = sheet.name;
    const spell = (isName: (code: PaddedCode) => boolean): void => {
      for (const { row, column, text } of codes.filter(isName)) rows[row][column] = text;
    };
    spell(({ row }) => row === header);
    const headers = rows[header].map((field) => textOf(field).trim());
    for (const { column, top, bottom } of merges) {
      if (top < header && bottom >= header) headers[column] = textOf(rows[top][column] ?? '').trim();
    }
    const batcher = new RowBatcher(headers, visitor);
    const names = new Set(batcher.request.labels);
    const spelled = visitor.wantsRows ? codeColumns(sheet, header) : names;
    spell(({ column }) => spelled.has(column));
    // A name that is merged down over several rows belongs to each. An amount counts once.
    for (const { column, top, bottom } of merges) {
      const name = rows[top]?.[column];
      if (top <= header || !(names.has(column) || (visitor.wantsRows && typeof name === 'string'))) continue;
      for (let row = top + 1; name && row <= bottom && rows[row]?.[column] === ''; row++) rows[row][column] = name;
    }
    for (let row = header + 1; row < rows.length; row++) {
      batcher.fraction = row / rows.length;
      batcher.add(rows[row], row + 1);
    }
    batcher.flush();
  }

  /** The sheet with the most of the headers that are sought or, if none is, the most rows. */
  private find(sought: readonly string[]): { sheet: StoredSheet; header: number } {
    const { sheet: wanted, skip = 0 } = this.options;
    this.sheets ??= this.read();
    const named = this.sheets.filter(({ name }) => wanted === undefined || folded(name) === folded(wanted));
    if (wanted !== undefined && named.length === 0) {
      throw new DmlError(`${this.file} has no sheet ${shown(wanted)}`, { fix: `It has ${listed(this.sheetNames)}.` });
    }
    const tables = named
      .map((sheet) => ({ sheet, ...findHeader(sheet.rows.slice(skip, skip + HEAD_ROWS), sought) }))
      .filter(({ index }) => index >= 0);
    if (tables.length === 0) throw new DmlError(`${this.file} has no rows to read`);
    const most = Math.max(...tables.map(({ matches }) => matches));
    const fitting = tables.filter(({ matches }) => matches === most);
    if (most > 0 && fitting.length > 1) {
      const names = fitting.map(({ sheet }) => sheet.name);
      const fix = `Choose one, as in SHEET ${shown(names[0])}.`;
      throw new DmlError(`${this.file} has such a table on more than one sheet: ${listed(names)}`, { fix });
    }
    const { sheet, index } = fitting.reduce((one, other) =>
      other.sheet.rows.length > one.sheet.rows.length ? other : one,
    );
    return { sheet, header: skip + index };
  }

  private read(): StoredSheet[] {
    const sheets: StoredSheet[] = [];
    this.helper.run({ kind: 'xlsx', path: this.path, sheet: this.options.sheet }, `read ${this.file}`, (message) => {
      if (message.kind === 'sheet') sheets.push(message);
    });
    return sheets;
  }
}
