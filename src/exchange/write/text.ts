// CSV and JSON.
import type { DataType } from '../../cube/types.ts';
import { formatNumber, PLAIN } from '../../report/number.ts';
import { csvField, defused, guarded } from '../spreadsheet-text.ts';
import { isoText } from '../table.ts';
import { eachRow, type Spelling, speller, type Table, writeBuffered } from './table.ts';

export interface CsvStyle {
  readonly delimiter: string;
  readonly decimal: string;
}

/** Every digit that the cell holds: all the places of a declared scale, and no exponent. */
export function exactText(cell: number, type: DataType): string {
  if (!type.scale && Number.isSafeInteger(cell)) return String(cell);
  const decimals = type.precision === undefined ? undefined : Math.max(type.scale ?? 0, 0);
  return formatNumber(cell, type, { ...PLAIN, decimals });
}

export function writeLines(
  table: Table,
  spelling: Spelling<string>,
  delimiter: string,
  write: (text: string) => void,
): void {
  const [first, ...others] = table.columns.map((column) => speller(column, spelling));
  eachRow(table, (row) => {
    let line = first(row);
    for (const field of others) line += delimiter + field(row);
    write(`${line}\n`);
  });
}

function isAscii(table: Table): boolean {
  const text = (value: string): boolean => /^[\0-\x7f]*$/.test(value);
  const always = (): boolean => true;
  return table.columns.every((column) => {
    if (!text(column.header)) return false;
    if (column.type.kind !== 'text' && !column.type.dimension) return true;
    const fits = speller(column, { blank: true, text, name: text, number: always, date: always, truth: always });
    for (let row = 0; row < table.rowCount; row++) if (!fits(row)) return false;
    return true;
  });
}

export function writeCsv(descriptor: number, table: Table, { delimiter, decimal }: CsvStyle): void {
  const field = (text: string): string => csvField(text, delimiter);
  const spelling: Spelling<string> = {
    blank: '',
    text: (text) => field(guarded(text)),
    name: (text) => field(defused(text)),
    number(cell, type) {
      const text = exactText(cell, type);
      // 1.234 could be a thousand and more, and 1.2340 cannot.
      const plain = text[text.length - 4] === '.' && /^-?[1-9]\d?\d?\./.test(text) ? `${text}0` : text;
      return decimal === '.' ? plain : field(plain.replace('.', decimal));
    },
    date: (day) => field(isoText(day)),
    truth: (isTrue) => (isTrue ? 'TRUE' : 'FALSE'),
  };
  writeBuffered(descriptor, (write) => {
    // Without the byte-order mark, Excel reads UTF-8 as Windows-1252.
    if (!isAscii(table)) write('\ufeff');
    write(`${table.columns.map(({ header }) => spelling.text(header)).join(delimiter)}\n`);
    writeLines(table, spelling, delimiter, write);
  });
}

/** An array with one object for each row, on a line of its own. */
export function writeJson(descriptor: number, table: Table): void {
  const text = (value: string): string => JSON.stringify(value);
  const date = (day: number): string => text(isoText(day).replace(' ', 'T'));
  const spelling = { blank: 'null', text, name: text, number: exactText, date, truth: String };
  const fields = table.columns.map((column) => ({ key: `${text(column.header)}: `, value: speller(column, spelling) }));
  writeBuffered(descriptor, (write) => {
    write('[');
    eachRow(table, (row) =>
      write(`${row > 0 ? ',' : ''}\n{${fields.map(({ key, value }) => key + value(row)).join(', ')}}`),
    );
    write('\n]\n');
  });
}
