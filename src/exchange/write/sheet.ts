// A table as the rows and formats of one sheet, which the helper thread writes.
import { writeFileSync } from 'node:fs';
import { DAY_MS, UNIX_EPOCH_DAY } from '../../cube/calendar.ts';
import { DATE, type DataType, fromUnits, SHORTDECIMAL } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { shortestSingle } from '../../report/number.ts';
import type { Outline } from '../../report/outline.ts';
import type { Helper } from '../helper.ts';
import { counted, isoText, shown } from '../table.ts';
import { type Column, eachRow, outerType, type Spelling, speller, type Table } from './table.ts';
import { exactText } from './text.ts';
import type { SheetCell, SheetRow } from './xlsx.ts';

export interface SheetStyle {
  readonly name: string;
  /** By key column. */
  readonly outlines: readonly Outline[];
  /** The places that a floating-point number shows. */
  readonly decimals: number | undefined;
}

const MAX_ROWS = 1_048_576;
const MAX_COLUMNS = 16_384;
/** The library holds the whole sheet as objects and then as text. */
const MAX_CELLS = 3_000_000;
const MAX_TEXT = 32_767;
/** A spreadsheet keeps fifteen digits. */
const DIGITS_LIMIT = 1e15;
/** Excel's calendar is right from 1 March 1900. */
const FIRST_DAY = UNIX_EPOCH_DAY + Date.UTC(1900, 2, 1) / DAY_MS;
const WIDEST_COLUMN = 60;

const SPELLING: Spelling<SheetCell> = {
  blank: null,
  text(text) {
    if (text.length <= MAX_TEXT) return text;
    throw new DmlError(`${shown(text)} is too long: a spreadsheet's cell holds ${counted(MAX_TEXT, 'character')}`);
  },
  name: (text) => text,
  number(cell, type) {
    if (type.scale !== undefined && Math.abs(cell) >= DIGITS_LIMIT) return exactText(cell, type);
    return type === SHORTDECIMAL ? shortestSingle(cell) : fromUnits(cell, type);
  },
  date: (day) =>
    day < FIRST_DAY ? isoText(day) : new Date(`${isoText(day).replace(' ', 'T').padEnd(19, 'T00:00:00')}Z`),
  truth: (isTrue) => isTrue,
};

function formatOf(type: DataType, decimals: number | undefined): string | undefined {
  if (type.kind === 'date') return type === DATE ? 'yyyy-mm-dd' : 'yyyy-mm-dd hh:mm:ss';
  if (type.kind !== 'number') return undefined;
  const places = type.scale ?? decimals;
  if (places === undefined) return '#,##0.0#########';
  return places > 0 ? `#,##0.${'0'.repeat(places)}` : '#,##0';
}

/** About how many characters a cell shows. */
function lengthOf(cell: SheetCell, format = ''): number {
  if (typeof cell === 'number') return Math.log10(Math.abs(cell) + 1) * (4 / 3) + format.length - 3;
  return cell instanceof Date ? format.length : String(cell ?? '').length;
}

function checkSheet({ rowCount, columns }: Table, name: string): void {
  if (!/^(?!')[^\\/?*[\]:\p{Cc}]{1,31}(?<!')$/u.test(name)) {
    throw new DmlError(`${shown(name)} cannot be the name of a sheet`, {
      fix: 'It takes 1 to 31 characters, none of \\ / ? * [ ] :, and no apostrophe at either end.',
    });
  }
  if (rowCount < MAX_ROWS && columns.length <= MAX_COLUMNS && rowCount * columns.length <= MAX_CELLS) return;
  const size = `${counted(rowCount + 1, 'row')} and ${counted(columns.length, 'column')}`;
  const limits = `${counted(MAX_ROWS, 'row')}, ${counted(MAX_COLUMNS, 'column')} and ${counted(MAX_CELLS, 'cell')}`;
  throw new DmlError(`this sheet would have ${size}, and the limits are ${limits}`, {
    fix: 'LIMIT some dimensions first, or export to .csv or .parquet.',
  });
}

/** Where each row's value of a key column stands in its outline. */
function entryFinder({ cell }: Column, outline: Outline): (row: number) => number {
  const entries = new Map(Array.from(outline.slots, (slot, entry) => [slot, entry]));
  return (row) => entries.get(cell(row) as number) as number;
}

export function writeSheet(descriptor: number, table: Table, style: SheetStyle, helper: Helper, doing: string): void {
  const { name, outlines, decimals } = style;
  checkSheet(table, name);
  const spellers = table.columns.map((column) => speller(column, SPELLING));
  const finders = outlines.map((outline, key) => entryFinder(table.columns[key], outline));
  const formats = table.columns.map((column) => formatOf(outerType(column), decimals));
  const widths = table.columns.map(({ header }) => header.length);
  const rows: SheetRow[] = [];
  eachRow(table, (row) => {
    const cells = spellers.map((spell) => spell(row));
    const entries = finders.map((find) => find(row));
    const indents = entries.map((entry, key) => outlines[key].depths[entry]);
    for (const [index, cell] of cells.entries()) {
      widths[index] = Math.max(widths[index], lengthOf(cell, formats[index]) + (indents[index] ?? 0) * 1.5);
    }
    rows.push({ cells, indents, isTotal: entries.some((entry, key) => outlines[key].hasChildren(entry)) });
  });
  const columns = table.columns.map(({ header, isTotal = false }, index) => {
    return {
      header,
      isTotal,
      format: formats[index],
      width: Math.min(Math.ceil(widths[index] * 1.1) + 2, WIDEST_COLUMN),
    };
  });
  helper.run({ kind: 'write xlsx', sheet: { name, keyCount: table.keyCount, columns, rows } }, doing, (message) => {
    if (message.kind === 'bytes') writeFileSync(descriptor, message.bytes);
  });
}
