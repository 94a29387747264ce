// The first rows of a file that no script describes yet, and what each of its columns seems to hold.
import { fromUnits, isNA, NA, NUMBER } from '../../cube/types.ts';
import { DECIMAL_MARK, type Figure, readFigure } from '../load/number-text.ts';
import type { Row } from '../read/rows.ts';
import { errorCell, unguarded } from '../spreadsheet-text.ts';
import { type Field, nameless, plainName, type Source, textOf } from '../table.ts';
import { datingOf } from './dating.ts';

export interface Amounts {
  readonly values: Float64Array;
  /** The most decimal places in a cell. */
  readonly places: number;
  /** The decimal marks that fit every cell. */
  readonly marks: readonly string[];
  /** A cell that those marks read differently. */
  readonly doubtful?: string;
  /** The rows whose cell is no number. */
  readonly bad: readonly number[];
}

export interface SampleColumn {
  readonly header: string;
  readonly index: number;
  /** By row. */
  readonly texts: string[];
  /** Present if it holds amounts, and not names or codes. */
  amounts?: Amounts;
}

export interface Sample {
  readonly columns: readonly SampleColumn[];
  /** By row, its line in the file. */
  readonly lines: readonly number[];
  /** Whether the file has no further rows. */
  readonly isWhole: boolean;
  /** The place and the fault of the first row that does not fit the header. */
  readonly flaw?: string;
}

interface FirstRows {
  headers: readonly string[];
  readonly rows: Row[];
  readonly lines: number[];
  isWhole: boolean;
  flaw?: string;
}

const SAMPLE_CELLS = 2_000_000;
const ENOUGH = Symbol('enough rows');
const CODE_HEADER =
  /(?:^|[^a-z])(?:id|key|code|no|nr|num|number|ref|zip|postcode|sku|ean|year|fy|jahr|month|monat|week|quarter|period|day|date|account|konto|cent(?:er|re)|#)\.?$|(?:nummer|stelle)$/i;

function readRows(source: Source): FirstRows {
  const read: FirstRows = { headers: [], rows: [], lines: [], isWhole: true };
  try {
    source.scan({
      sought: [],
      wantsRows: true,
      choose(headers) {
        read.headers = headers;
        return { labels: [], figures: [] };
      },
      take({ rows = [], lines, flaws = [] }) {
        if (rows.length > 0 && read.rows.length * read.headers.length >= SAMPLE_CELLS) throw ENOUGH;
        for (const [row, reason] of flaws) read.flaw ??= `${source.name}, ${source.unit} ${lines[row]}: ${reason}`;
        for (const [index, row] of rows.entries()) {
          read.rows.push(row);
          read.lines.push(lines[index]);
        }
      },
    });
  } catch (error) {
    if (error !== ENOUGH) throw error;
    read.isWhole = false;
  }
  return read;
}

function figureOf(field: Field, mark: string): Figure | undefined {
  if (typeof field === 'string') return readFigure(field, mark);
  return readFigure(textOf(field), '.');
}

function amountOf(figure: Figure | undefined): number {
  return figure ? fromUnits(figure.digits, { ...NUMBER, scale: figure.places }) : NA;
}

/** A column holds amounts if most of its cells are numbers. */
function amountsIn(fields: readonly Field[]): Amounts | undefined {
  const readings = Object.keys(DECIMAL_MARK.ways).map((mark) => {
    const figures = fields.map((field) => figureOf(field, mark));
    return { mark, figures, bad: figures.flatMap((figure, row) => (figure ? [] : row)) };
  });
  const fewest = Math.min(...readings.map(({ bad }) => bad.length));
  const best = readings.filter(({ bad }) => bad.length === fewest);
  const [{ figures, bad }, other] = best;
  const values = Float64Array.from(figures, amountOf);
  const words = bad.filter((row) => !errorCell(String(fields[row]).trim())).length;
  if (values.filter((value) => !isNA(value)).length <= words) return undefined;
  const doubtful = other && fields.find((_, row) => !Object.is(values[row], amountOf(other.figures[row])));
  const places = figures.reduce((most, figure) => Math.max(most, figure?.places ?? 0), 0);
  return { values, places, marks: best.map(({ mark }) => mark), doubtful: doubtful as string | undefined, bad };
}

/** Whether numbers are names: account codes, years and the like. `isLeading` says that a column of names follows. */
function holdsCodes({ header, texts }: SampleColumn, isLeading: boolean): boolean {
  const numbers = texts.filter((text) => /\d/.test(text));
  if (datingOf(numbers)?.unit === 'DAY' && numbers.some((text) => /\D.*\D|^\d{8}$/.test(text))) {
    if (isLeading || CODE_HEADER.test(header) || numbers.every((text) => /\D.*\D/.test(text))) return true;
  }
  const areMonths = numbers.every((text) => /^(?:19|20)\d\d\.\d\d?$|^\d\d?\.(?:19|20)\d\d$/.test(text));
  if (areMonths && CODE_HEADER.test(header)) return true;
  if (!numbers.every((text) => /^\d+$/.test(text))) return false;
  if (numbers.some((text) => /^0\d/.test(text))) return true;
  if (CODE_HEADER.test(header.replace(/(?<=[a-z])(?=[A-Z])/g, ' '))) return true;
  return isLeading && numbers.every(({ length }) => length >= 4 && length === numbers[0].length) && !/\d/.test(header);
}

export function sampleOf(source: Source): Sample {
  const { headers, rows, lines, isWhole, flaw } = readRows(source);
  const isText = source.unit === 'line';
  const columns = headers.map((header, index): SampleColumn => {
    const fields = rows.map((row) => row[index] ?? '');
    const texts = fields.map((field) => plainName(isText ? unguarded(String(field)) : textOf(field)));
    return { header: header || nameless(index), index, texts, amounts: amountsIn(fields) };
  });
  const lastAmounts = columns.findLast(({ amounts }) => amounts);
  const lastNames = columns.findLast(({ amounts, texts, index }) => {
    return !amounts && texts.some(Boolean) && index < (lastAmounts?.index ?? 0);
  });
  for (const column of columns) {
    const isLeading = column.index < (lastNames?.index ?? 0) || (column.index === 0 && column !== lastAmounts);
    if (column.amounts && holdsCodes(column, isLeading)) column.amounts = undefined;
  }
  return { columns: columns.filter(({ texts }) => texts.some(Boolean)), lines, isWhole, flaw };
}
