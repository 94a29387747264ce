// What every writer is given: rows that it reads a cell at a time.
import { writeFileSync } from 'node:fs';
import type { Dimension } from '../../cube/dimension.ts';
import { TimeDimension } from '../../cube/time-dimension.ts';
import { type Cell, DATE, type DataType, isNA } from '../../cube/types.ts';
import { isoText } from '../table.ts';

export interface Column {
  readonly header: string;
  readonly type: DataType;
  cell(row: number): Cell;
  /** Its header is a value that has children. */
  readonly isTotal?: boolean;
}

export interface Table {
  /** The dimensions' columns come first. */
  readonly columns: readonly Column[];
  readonly keyCount: number;
  readonly rowCount: number;
  /** Called now and then with the rows done. It may throw, to stop the export. */
  progress(rows: number): void;
}

/** How a format writes each kind of value. */
export interface Spelling<Written> {
  readonly blank: Written;
  text(text: string): Written;
  /** The name of a period or of a numbered value, which a spreadsheet may well read as a date or a number. */
  name(text: string): Written;
  number(cell: number, type: DataType): Written;
  date(day: number): Written;
  truth(isTrue: boolean): Written;
}

const PROGRESS_MASK = 0x3fff;
const BUFFER_CHARACTERS = 1 << 18;

function isDaily(dimension: Dimension | undefined): dimension is TimeDimension {
  return dimension instanceof TimeDimension && dimension.periods.unit === 'DAY';
}

/** The type that a column has outside: a day is a date. */
export function outerType({ type }: Column): DataType {
  return isDaily(type.dimension) ? DATE : type;
}

/** A value's name, spelled so that it reads back as that value: a year of two digits may not. */
export function nameOf(dimension: Dimension, slot: number): string {
  const label = dimension.label(slot);
  return dimension instanceof TimeDimension && dimension.find(label) !== slot
    ? isoText(dimension.lastDay(slot))
    : label;
}

/** What gives a column's cell in each row, as a format writes it. */
export function speller<Written>({ type, cell }: Column, spelling: Spelling<Written>): (row: number) => Written {
  const { dimension, kind } = type;
  const bySlot = new Array<Written | undefined>(dimension?.slotCount ?? 0);
  const member = (owner: Dimension, slot: number): Written => {
    if (isDaily(owner)) return spelling.date(owner.lastDay(slot));
    return owner.keyType.kind === 'text' ? spelling.text(owner.label(slot)) : spelling.name(nameOf(owner, slot));
  };
  return (row) => {
    const value = cell(row);
    if (typeof value === 'string') return spelling.text(value);
    if (isNA(value)) return spelling.blank;
    if (dimension) {
      bySlot[value] ??= member(dimension, value);
      return bySlot[value] as Written;
    }
    if (kind === 'number') return spelling.number(value, type);
    return kind === 'date' ? spelling.date(value) : spelling.truth(value === 1);
  };
}

export function eachRow(table: Table, visit: (row: number) => void): void {
  for (let row = 0; row < table.rowCount; row++) {
    if ((row & PROGRESS_MASK) === PROGRESS_MASK) table.progress(row);
    visit(row);
  }
}

/** Writes all that `produce` gives out, in blocks. */
export function writeBuffered(descriptor: number, produce: (write: (text: string) => void) => void): void {
  let pending = '';
  produce((text) => {
    pending += text;
    if (pending.length < BUFFER_CHARACTERS) return;
    writeFileSync(descriptor, pending);
    pending = '';
  });
  writeFileSync(descriptor, pending);
}
