// A grid as the text of a REPORT: a slice for each page, cut into panels that fit the line.
import { isNA, TEXT } from '../cube/types.ts';
import { type Format, showsZero, sumType } from './cell.ts';
import type { Grid } from './grid.ts';
import { drawHeadings, drawRules, type Headed } from './headings.ts';
import { drawRow, type Entry } from './line.ts';
import { Sum } from './sum.ts';

export interface TableColumn extends Headed {
  readonly type: Entry['type'];
}

/** What says which page a slice is of. */
export interface PageLabel {
  readonly title: string;
  readonly read: () => string;
  /** The index of its course on the pages edge. */
  readonly course: number;
}

export interface Table {
  readonly grid: Grid;
  /** The labels, then the data. */
  readonly columns: readonly TableColumn[];
  readonly labelCount: number;
  /** One entry for each column, where the pages and the rows stand. */
  readonly readRow: () => Entry[];
  /** Slowest first. */
  readonly pageLabels: readonly PageLabel[];
  readonly headings: boolean;
  /** The fastest course of the pages edge that gets subtotals; all slower ones do too. */
  readonly subtotalsFrom?: number;
  readonly grandTotals: boolean;
  readonly dropsZeroRows: boolean;
  readonly lineWidth: number;
}

/** Whether a row has numbers, and all of them show as zero or NA. */
export function isZeroRow(entries: readonly Entry[]): boolean {
  const numbers = entries.filter(
    ({ cell, type, format }) => type.kind === 'number' && cell !== undefined && format.width > 0,
  );
  return (
    numbers.length > 0 &&
    numbers.every(({ cell, type, format }) => isNA(cell as number) || showsZero(cell as number, type, format))
  );
}

/** The data columns from one index up to another. */
type Panel = readonly [from: number, to: number];

function panelsOf({ columns, labelCount, lineWidth }: Table): Panel[] {
  const extents = columns.map(({ format }) => (format.width > 0 ? format.space + format.width : 0));
  const margin = extents.slice(0, labelCount).reduce((sum, extent) => sum + extent, 0);
  const panels: Panel[] = [];
  let [from, used] = [labelCount, margin];
  for (let index = labelCount; index < columns.length; index++) {
    if (used > margin && extents[index] > 0 && used + extents[index] > lineWidth) {
      panels.push([from, index]);
      [from, used] = [index, margin];
    }
    used += extents[index];
  }
  return [...panels, [from, columns.length]];
}

/** The totals of a run of rows: one for each numeric data column. */
type Totals = (Sum | undefined)[];

/** Rows that wait for a later panel. Cells lie end to end, so that a slice of millions holds no object for each. */
class HeldRows {
  private readonly cells: Entry['cell'][] = [];
  private readonly formats = new Map<number, Format>();

  constructor(private readonly columns: readonly TableColumn[]) {}

  get count(): number {
    return this.cells.length / this.columns.length;
  }

  add(entries: readonly Entry[]): void {
    entries.forEach(({ cell, format }, column) => {
      if (format !== this.columns[column].format) this.formats.set(this.cells.length, format);
      this.cells.push(cell);
    });
  }

  entry(row: number, column: number): Entry {
    const at = row * this.columns.length + column;
    const { type, format } = this.columns[column];
    return { cell: this.cells[at], type, format: this.formats.get(at) ?? format };
  }
}

class TablePrinter {
  private readonly panels: { readonly indexes: number[]; readonly headings: string }[];
  /** By course of the pages edge, and last the grand totals. */
  private readonly totals = new Map<number, Totals>();

  constructor(
    private readonly table: Table,
    private readonly write: (text: string) => void,
    private readonly goesOn: () => boolean,
  ) {
    const { columns, labelCount, headings, subtotalsFrom, grandTotals, grid } = table;
    this.panels = panelsOf(table).map(([from, to]) => {
      const indexes = Array.from({ length: labelCount + to - from }, (_, at) =>
        at < labelCount ? at : at - labelCount + from,
      );
      return { indexes, headings: headings ? drawHeadings(indexes.map((index) => columns[index])) : '' };
    });
    if (subtotalsFrom !== undefined) {
      const levels = Math.max(1, grid.pages.courses.length);
      for (let level = subtotalsFrom; level < levels; level++) this.totals.set(level, this.freshTotals());
    }
    if (grandTotals) this.totals.set(Infinity, this.freshTotals());
  }

  print(): void {
    const { pages } = this.table.grid;
    for (let page = 0; page < pages.size && this.goesOn(); page++) {
      pages.standAt(page);
      this.printSlice(page);
    }
  }

  private freshTotals(): Totals {
    const { columns, labelCount } = this.table;
    return columns.map(({ type }, index) =>
      index >= labelCount && type.kind === 'number' ? new Sum(sumType([type])) : undefined,
    );
  }

  private printSlice(page: number): void {
    const { grid, columns, pageLabels, headings } = this.table;
    const { pages } = grid;
    const caption = headings ? `\n${pageLabels.map(({ title, read }) => `${title}: ${read()}\n`).join('')}` : '';
    const ending = [...this.totals.keys()].filter((level) => {
      return (page + 1) % pages.sizes.slice(0, level).reduce((product, size) => product * size, 1) === 0;
    });
    const held = new HeldRows(columns);
    this.panels.forEach(({ indexes, headings: heads }, panel) => {
      this.write(panel > 0 && !headings ? '\n' : caption + heads);
      if (panel === 0) this.streamRows(page, indexes, this.panels.length > 1 ? held : undefined);
      else {
        for (let row = 0; row < held.count && this.goesOn(); row++) {
          this.write(drawRow(indexes.map((column) => held.entry(row, column))));
        }
      }
      for (const level of ending) this.printTotals(level, indexes);
    });
    for (const level of ending) this.totals.set(level, this.freshTotals());
  }

  private streamRows(page: number, indexes: readonly number[], held: HeldRows | undefined): void {
    const { grid, readRow, dropsZeroRows, labelCount } = this.table;
    for (let row = 0; row < grid.down.size && this.goesOn(); row++) {
      // The program that heads a page may have moved any dimension.
      grid.pages.standAt(page);
      grid.down.standAt(row);
      const entries = readRow();
      for (const totals of this.totals.values()) {
        for (let column = labelCount; column < entries.length; column++) {
          totals[column]?.add(entries[column].cell as number, entries[column].type);
        }
      }
      if (dropsZeroRows && isZeroRow(entries.slice(labelCount))) continue;
      held?.add(entries);
      this.write(drawRow(held ? entries.slice(0, indexes.length) : entries));
    }
  }

  private printTotals(level: number, indexes: readonly number[]): void {
    const { columns, labelCount, pageLabels } = this.table;
    const totals = this.totals.get(level) as Totals;
    const grand = level === Infinity;
    const label = ['TOTAL', ...pageLabels.filter(({ course }) => course === level).map(({ read }) => read())].join(' ');
    const entries = indexes.map((index): Entry => {
      const format = { ...columns[index].format, over: '', under: '' };
      const sum = totals[index];
      if (sum) return { cell: sum.value, type: sum.type, format };
      const labelled = index === 0 && labelCount > 0 && !grand;
      return {
        cell: labelled ? label : undefined,
        type: TEXT,
        format: { ...format, prefix: '', suffix: '', fill: ' ' },
      };
    });
    const shown = indexes.map((index) => columns[index]);
    const rules = (character: string): string =>
      drawRules(shown, (at) => (!grand || totals[indexes[at]] ? character : ' '));
    this.write(rules('-') + drawRow(entries) + (grand ? rules('=') : ''));
  }
}

/** Writes whole lines as they are made. Ends early once nobody reads on, which `goesOn` tells before each row. */
export function printTable(table: Table, write: (text: string) => void, goesOn: () => boolean): void {
  new TablePrinter(table, write, goesOn).print();
}
