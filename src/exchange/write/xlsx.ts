// On the helper thread: one sheet, formatted to be sent on.
import type { Cell, Row } from 'write-excel-file/node';
import type { Link } from '../jobs.ts';

export interface SheetColumn {
  readonly header: string;
  /** Excel's format for its numbers or dates. */
  readonly format?: string;
  /** Its cells are totals whatever their row. */
  readonly isTotal: boolean;
  readonly width: number;
}

export type SheetCell = string | number | boolean | Date | null;

export interface SheetRow {
  readonly cells: readonly SheetCell[];
  /** By key column. */
  readonly indents: readonly number[];
  readonly isTotal: boolean;
}

export interface Sheet {
  readonly name: string;
  readonly keyCount: number;
  readonly columns: readonly SheetColumn[];
  readonly rows: readonly SheetRow[];
}

const DEEPEST_INDENT = 15;

/** The format spells a control character as `_x000D_`, which the library neither does nor guards against. */
function escaped(text: string): string {
  return text.replace(
    /_(?=x[\da-f]{4}_)|[^\P{Cc}\t\n]/giu,
    (character) => `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`,
  );
}

export async function writeWorkbook({ name, keyCount, columns, rows }: Sheet, link: Link): Promise<void> {
  const { default: writeExcelFile } = await import('write-excel-file/node');
  const heading: Row = columns.map(({ header, format }) => {
    const align = format ? 'right' : 'left';
    return { value: escaped(header), type: String, format: '@', fontWeight: 'bold', align, bottomBorderStyle: 'thin' };
  });
  const body = rows.map(({ cells, indents, isTotal }): Row => {
    return cells.map((value, index): Cell => {
      if (value === null) return null;
      const column = columns[index];
      const format = typeof value === 'string' ? '@' : column.format;
      const indent = indents[index]
        ? ({ indent: Math.min(indents[index], DEEPEST_INDENT), align: 'left' } as const)
        : {};
      return {
        value: typeof value === 'string' ? escaped(value) : value,
        format,
        fontWeight: isTotal || column.isTotal ? 'bold' : undefined,
        ...indent,
      };
    });
  });
  const options = {
    sheet: name,
    columns: columns.map(({ width }) => ({ width })),
    stickyRowsCount: 1,
    stickyColumnsCount: keyCount,
  };
  link.send({ kind: 'bytes', bytes: await writeExcelFile([heading, ...body], options).toBuffer() });
}
