// A caller's rows or columns, as a source for the binder that IMPORT uses.
import { types } from 'node:util';
import { MAX_CELLS } from '../../cube/layout.ts';
import { DmlError } from '../../errors/dml-error.ts';
import {
  BATCH_ROWS,
  type Batch,
  type Field,
  type Figures,
  isoText,
  type Labels,
  newFigures,
  putField,
  type Source,
  shown,
  textOf,
  type Visitor,
} from '../../exchange/table.ts';
import { product } from '../../kernels/lanes.ts';
import type { CodedColumn, Table } from '../api.ts';
import { cellOf, typeOfValue, unfit } from '../host-values.ts';

const NAME = 'the table';
const BITS_PER_ROW = 256;

interface Column {
  readonly header: string;
  at(row: number): unknown;
  readonly numbers?: Float64Array;
  readonly coded?: CodedColumn;
}

function fieldOf(value: unknown, { header }: Column, row: number): Field {
  if (typeof value === 'string' || (typeof value === 'number' && Number.isFinite(value))) return value;
  if (value === null || value === undefined || Number.isNaN(value)) return '';
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'boolean') return Number(value);
  if (types.isDate(value) && typeOfValue(value)) return isoText(cellOf(value) as number);
  throw unfit(value, `${NAME}, row ${row + 1}, column ${shown(header)}: the value`);
}

function fromRows(table: Iterable<object>): [Column[], number] {
  const rows = (Array.isArray(table) ? table : [...table]) as Record<string, unknown>[];
  const headers = new Set<string>();
  let known: string[] = [];
  for (let row = 0; row < rows.length; row++) {
    if (typeof rows[row] !== 'object' || !rows[row]) throw new DmlError(`${NAME}, row ${row + 1}: it is not an object`);
    const keys = Object.keys(rows[row]);
    if (keys.every((key, index) => key === known[index])) continue;
    for (const key of keys) headers.add(key);
    known = keys;
  }
  const columns = [...headers].map((header): Column => {
    // A row that lacks such a key would give what every object inherits.
    if (header in {}) return { header, at: (row) => Object.getOwnPropertyDescriptor(rows[row], header)?.value };
    return { header, at: (row) => rows[row][header] };
  });
  return [columns, rows.length];
}

function fromColumns(table: Exclude<Table, Iterable<object>>): [Column[], number] {
  let count: number | undefined;
  const columns = Object.entries(table).map(([header, cells]): Column => {
    const coded = (cells as CodedColumn | undefined)?.indexes ? (cells as CodedColumn) : undefined;
    const list = coded?.indexes ?? (cells as ArrayLike<unknown> | undefined);
    if (typeof list !== 'object' || list?.length === undefined) {
      throw new DmlError(`the column ${shown(header)} is not a list`, { fix: 'To load one row, put it in a list.' });
    }
    count ??= list.length;
    if (list.length !== count) {
      throw new DmlError(`the column ${shown(header)} has ${list.length} rows, and the first has ${count}`);
    }
    if (!coded) return { header, at: (row) => list[row], numbers: list instanceof Float64Array ? list : undefined };
    const at = (row: number): string => {
      const value = coded.values[coded.indexes[row]];
      if (value !== undefined) return value;
      throw new DmlError(`${NAME}, row ${row + 1}, column ${shown(header)}: no value has the index ${list[row]}`);
    };
    return { header, at, coded };
  });
  return [columns, count ?? 0];
}

/** Gives each distinct field its code in the order of the rows, as the binder requires. */
function labelReader(column: Column): (from: number, count: number) => Labels {
  const known = new Map<Field, number>();
  const { values = [], indexes } = column.coded ?? {};
  const byIndex = new Int32Array(values.length).fill(-1);
  const codeAt = (row: number, fresh: string[]): number => {
    const field = fieldOf(column.at(row), column, row);
    let code = known.get(field);
    if (code === undefined) {
      code = known.size;
      known.set(field, code);
      fresh.push(textOf(field));
    }
    if (indexes) byIndex[indexes[row]] = code;
    return code;
  };
  return (from, count) => {
    const [codes, fresh] = [new Int32Array(count), []];
    for (let row = 0; row < count; row++) {
      const code = indexes ? byIndex[indexes[from + row]] : -1;
      codes[row] = code >= 0 ? code : codeAt(from + row, fresh);
    }
    return { codes, fresh };
  };
}

function readFigures(column: Column, from: number, count: number): Figures {
  const figures = newFigures(count);
  if (column.numbers) figures.digits.set(column.numbers.subarray(from, from + count));
  else for (let row = 0; row < count; row++) putField(figures, row, fieldOf(column.at(from + row), column, from + row));
  return figures;
}

/**
 * Whether a bit for each combination of labels shows that no two rows have the same, which spares the binder its hash
 * table. It gives up where the bits would take more room than that table.
 */
function allDiffer(batches: readonly Pick<Batch, 'count' | 'labels'>[], total: number): boolean {
  const sizes = batches[0].labels.map((_, column) => {
    return batches.reduce((sum, { labels }) => sum + labels[column].fresh.length, 0);
  });
  const combinations = product(sizes);
  if (combinations > Math.min(total * BITS_PER_ROW, MAX_CELLS)) return false;
  const met = new Int32Array(Math.ceil(combinations / 32));
  for (const { count, labels } of batches) {
    const places = new Int32Array(count);
    for (const [column, { codes }] of labels.entries()) {
      for (let row = 0; row < count; row++) places[row] = places[row] * sizes[column] + codes[row];
    }
    for (let row = 0; row < count; row++) {
      const [word, bit] = [places[row] >> 5, 1 << (places[row] & 31)];
      if (met[word] & bit) return false;
      met[word] |= bit;
    }
  }
  return true;
}

/** A table with no rows has no headers either, so there is nothing to bind. */
export function tableSource(table: Table): Source | undefined {
  if (typeof table !== 'object' || !table) throw unfit(table, NAME, 'holds neither rows nor columns');
  const [columns, total] = Symbol.iterator in table ? fromRows(table as Iterable<object>) : fromColumns(table);
  const scan = (visitor: Visitor): void => {
    const request = visitor.choose(columns.map(({ header }) => header));
    const readers = request.labels.map((index) => labelReader(columns[index]));
    const batches = Array.from({ length: Math.ceil(total / BATCH_ROWS) }, (_, batch) => {
      const from = batch * BATCH_ROWS;
      const count = Math.min(BATCH_ROWS, total - from);
      return { from, count, labels: readers.map((read) => read(from, count)) };
    });
    const distinctRows = request.summing && allDiffer(batches, total) ? total : undefined;
    for (const { from, count, labels } of batches) {
      const lines = new Float64Array(count);
      for (let row = 0; row < count; row++) lines[row] = from + row + 1;
      const figures = request.figures.map((index) => readFigures(columns[index], from, count));
      visitor.take({ count, labels, figures, lines, distinctRows, fraction: (from + count) / total });
    }
  };
  return total > 0 ? { name: NAME, unit: 'row', scan } : undefined;
}
