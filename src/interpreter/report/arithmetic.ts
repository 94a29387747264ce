// Row and column arithmetic: the row that is being read, and the 32 running totals of each column.

import { type Cell, DECIMAL, fromUnits, NA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Format } from '../../report/cell.ts';
import type { Entry } from '../../report/line.ts';
import { Sum } from '../../report/sum.ts';
import type { Arguments } from '../expression/arguments.ts';
import { type Expr, volatile } from '../expression/expr.ts';
import type { Command, DmlFunction } from '../records.ts';
import { bound } from '../session.ts';
import type { Column } from './columns.ts';

const LEVELS = 32;

/** The running totals of one column. Levels that nobody has used are all alike, and share one sum. */
class ColumnTotals {
  private readonly shared = new Sum(DECIMAL);
  private sharedMet = false;
  private readonly own = new Map<number, { sum: Sum; met: boolean }>();

  /** NA if it has met only NA. */
  value(level: number): number {
    const { sum, met } = this.own.get(level) ?? { sum: this.shared, met: this.sharedMet };
    return met ? sum.value : 0;
  }

  reset(level: number): void {
    this.own.set(level, { sum: new Sum(DECIMAL), met: false });
  }

  /** A level that the cell has read gains only what the cell adds to it. */
  add(value: number, read: readonly number[]): void {
    for (const level of Number.isNaN(value) ? [] : read) this.reset(level);
    for (const total of this.own.values()) {
      total.sum.add(value, DECIMAL);
      total.met = true;
    }
    this.shared.add(value, DECIMAL);
    this.sharedMet = true;
  }
}

/** The levels that a cell has asked for. */
interface Usage {
  readonly running: number[];
  readonly taken: number[];
}

export class Arithmetic {
  private totals: ColumnTotals[] = [];
  private row: { readonly entries: Entry[]; readonly usages: Usage[] } | undefined;

  /** Reads a row from left to right. The totals change only once all of it is read, so a failed row changes none. */
  read(columns: readonly Column[], formats: readonly Format[], plain: Format, counts: boolean): Entry[] {
    const outer = this.row;
    const entries: Entry[] = [];
    const usages: Usage[] = [];
    this.row = { entries, usages };
    try {
      for (let index = 0; index < columns.length; index++) {
        entries.push(readEntry(columns[index], formats[index], plain));
      }
    } finally {
      this.row = outer;
    }
    if (counts) for (const [index, entry] of entries.entries()) this.count(index, entry, usages[index]);
    return entries;
  }

  zero(level?: number, columns?: readonly number[]): void {
    for (const index of columns ?? this.totals.keys()) {
      if (level === undefined) this.totals[index] &&= new ColumnTotals();
      else this.totals[index]?.reset(level);
    }
  }

  columnValue(number: number): Cell {
    const { entries } = this.reading('COLVAL');
    if (Number.isNaN(number)) return NA;
    const entry = entries[number > 0 ? number - 1 : entries.length + number];
    if (!entry) throw new DmlError(`COLVAL(${number}) names no column to the left of column ${entries.length + 1}`);
    const { cell = NA, type } = entry;
    return type.kind === 'number' || type.kind === 'boolean' ? fromUnits(cell as number, type) : NA;
  }

  total(name: string, level: number, use: keyof Usage): number {
    const { entries, usages } = this.reading(name);
    usages[entries.length] ??= { running: [], taken: [] };
    usages[entries.length][use].push(checkLevel(level));
    return this.totals[entries.length]?.value(level) ?? 0;
  }

  private reading(name: string): NonNullable<Arithmetic['row']> {
    if (!this.row) throw new DmlError(`${name} works only inside ROW and REPORT`);
    return this.row;
  }

  private count(index: number, { cell, type }: Entry, usage: Usage | undefined): void {
    this.totals[index] ??= new ColumnTotals();
    if (usage?.taken.length) for (const level of usage.taken) this.totals[index].reset(level);
    else if (type.kind === 'number') this.totals[index].add(fromUnits(cell as number, type), usage?.running ?? []);
  }
}

function readEntry({ expr, type, styling, places }: Column, format: Format, plain: Format): Entry {
  for (let index = 0; index < places.length; index++) places[index][0].standAt(places[index][1]);
  const cell = expr?.read();
  if (!styling.varies) return { cell, type, format };
  return { cell, type, format: { ...styling.apply(plain), width: format.width, space: format.space } };
}

function checkLevel(level: number): number {
  if (Number.isInteger(level) && level >= 1 && level <= LEVELS) return level;
  throw new DmlError(`a column's totals are numbered from 1 to ${LEVELS}, not ${Number.isNaN(level) ? 'NA' : level}`);
}

function ofRow(args: Arguments, read: (arithmetic: Arithmetic, number: number) => Cell): Expr {
  const number = args.decimal();
  const arithmetic = args.session.state(Arithmetic);
  return volatile(DECIMAL, [number], () => read(arithmetic, number.read() as number));
}

export const COLVAL: DmlFunction = {
  name: 'COLVAL',
  signature: 'COLVAL(n)',
  help: 'In ROW and REPORT, the number in column n of the same row. Labels count as columns. A negative n counts back from this column.',
  example: 'REPORT budget actual COLVAL(-1) - COLVAL(-2)',
  bind: (args) => ofRow(args, (arithmetic, number) => arithmetic.columnValue(number)),
};

export const RUNTOTAL: DmlFunction = {
  name: 'RUNTOTAL',
  signature: 'RUNTOTAL(n)',
  help: 'In ROW and REPORT, total n (1 to 32) of the numbers so far in this column. The total goes on.',
  example: 'REPORT DOWN month sales RUNTOTAL(1) + COLVAL(-1)',
  bind: (args) => ofRow(args, (arithmetic, level) => arithmetic.total('RUNTOTAL', level, 'running')),
};

export const SUBTOTAL: DmlFunction = {
  name: 'SUBTOTAL',
  signature: 'SUBTOTAL(n)',
  help: 'In ROW, total n (1 to 32) of the numbers so far in this column. That total starts again, and no other counts this cell.',
  example: "ROW 'Total' OVER '-' SUBTOTAL(1)",
  bind: (args) => ofRow(args, (arithmetic, level) => arithmetic.total('SUBTOTAL', level, 'taken') || 0),
};

export const ZEROTOTAL: Command = {
  name: 'ZEROTOTAL',
  signature: 'ZEROTOTAL [n | ALL [column...]]',
  help: 'Starts total n, or all 32, again: in the columns given, or in all.',
  example: 'ZEROTOTAL ALL 2 3',
  parse(cursor) {
    const level = cursor.done || cursor.accept('ALL') ? undefined : cursor.expression();
    const columns = cursor.done ? undefined : cursor.expressions();
    const plan = bound((binder) => {
      return { which: level && binder.decimal(level), numbers: columns?.map((column) => binder.decimal(column)) };
    });
    return (session) => {
      const { which, numbers } = plan(session);
      const indexes = numbers?.map((number) => (number.read() as number) - 1);
      if (indexes?.some((index) => !(Number.isInteger(index) && index >= 0)))
        throw new DmlError('columns are numbered from 1');
      session.state(Arithmetic).zero(
        which && checkLevel(which.read() as number),
        indexes?.filter((index) => index < 2 ** 31),
      );
    };
  },
};
