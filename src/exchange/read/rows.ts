// For the readers that give one row at a time: finding the header row, and turning the rest into batches.
import {
  asName,
  BATCH_ROWS,
  counted,
  type Field,
  type Labels,
  newFigures,
  putField,
  type Request,
  textOf,
  type Visitor,
} from '../table.ts';

export type Row = readonly Field[];

/** The header is sought among this many rows. */
export const HEAD_ROWS = 100;

function isFilled(field: Field): boolean {
  return typeof field === 'number' || field.trim() !== '';
}

export function filledIn(row: Row): number {
  return row.filter(isFilled).length;
}

/** Whether a row is a header with a blank corner: it spans all the amounts of the row below, and not its names. */
function headsCrossTable(row: Row, below: Row): boolean {
  const start = row.findIndex(isFilled);
  const isAmount = (field: Field): boolean => /^(?!(?:19|20)\d\d$)[^\p{L}\d]*\d[\d.,' ]*\W*$/u.test(textOf(field));
  const under = below.slice(start).filter(isFilled);
  return start > below.findIndex(isFilled) && under.length <= filledIn(row) && under.some(isAmount);
}

/** The first row with the most of the headers that are sought. Among equals, a title has too few cells. */
export function findHeader(rows: readonly Row[], sought: readonly string[]): { index: number; matches: number } {
  const names = new Set(sought.map(asName));
  const found = rows.map((row) => new Set(row.map((field) => asName(textOf(field))).filter((name) => names.has(name))));
  const matches = Math.max(0, ...found.map(({ size }) => size));
  const widths = rows.map((row, index) => (found[index].size === matches ? filledIn(row) : 0));
  const usual = widths.filter(Boolean).sort((a, b) => a - b);
  const least = usual[usual.length >> 1] * 0.7;
  const index = widths.findIndex((width) => width > least);
  return { index: widths[index - 1] > 1 && headsCrossTable(rows[index - 1], rows[index]) ? index - 1 : index, matches };
}

/** Takes the rows under a header. It passes over empty ones. */
export class RowBatcher {
  /** How much of the source has been read. */
  fraction: number | undefined;
  readonly request: Request;
  private readonly codes: Map<Field, number>[];
  private readonly width: number;
  private readonly needed: number;
  private rows: Row[] = [];
  private lines: number[] = [];
  private flaws = new Map<number, string>();

  /** With `delimited`, a field past the last header shows that the row was cut in the wrong places. */
  constructor(
    headers: readonly string[],
    private readonly visitor: Visitor,
    private readonly delimited = false,
  ) {
    this.request = visitor.choose(headers);
    this.codes = this.request.labels.map(() => new Map());
    this.width = headers.findLastIndex(isFilled) + 1;
    this.needed = visitor.ragged ? 0 : Math.max(...this.request.labels, ...this.request.figures) + 1;
  }

  add(row: Row, line: number): void {
    if (!row.some(isFilled)) return;
    const { width } = this;
    if (this.delimited && (row.length < this.needed || (row.length > width && row.slice(width).some(isFilled)))) {
      this.flaws.set(this.rows.length, `it has ${counted(row.length, 'field')}, and the header has ${width}`);
    }
    this.lines.push(line);
    if (this.rows.push(row) * Math.max(1, width / 8) >= BATCH_ROWS) this.flush();
  }

  flush(): void {
    const { rows, lines, flaws, request, fraction } = this;
    [this.rows, this.lines, this.flaws] = [[], [], new Map()];
    const labels = request.labels.map((column, index) => encode(rows, column, this.codes[index]));
    const figures = request.figures.map((column) => {
      const cells = newFigures(rows.length);
      for (let row = 0; row < rows.length; row++) putField(cells, row, rows[row][column] ?? '');
      return cells;
    });
    this.visitor.take({ count: rows.length, labels, figures, lines: Float64Array.from(lines), rows, flaws, fraction });
  }
}

function encode(rows: readonly Row[], column: number, known: Map<Field, number>): Labels {
  const labels: Labels = { codes: new Int32Array(rows.length), fresh: [] };
  for (let row = 0; row < rows.length; row++) {
    const field = rows[row][column] ?? '';
    let code = known.get(field);
    if (code === undefined) {
      // A copy, since a slice would keep alive the whole block of the file that it was cut from.
      const own = structuredClone(field);
      code = known.size;
      known.set(own, code);
      labels.fresh.push(textOf(own));
    }
    labels.codes[row] = code;
  }
  return labels;
}
