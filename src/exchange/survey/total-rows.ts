// The rows and columns of a sample that add up others. Loaded beside those, they would be counted twice.
import { isNA } from '../../cube/types.ts';
import { folded, TOTAL_NAME } from '../table.ts';
import { spanOf } from './dating.ts';
import type { Amounts, SampleColumn } from './sample.ts';

const TOTAL_WORD = /(?<!\p{L})(?:(?:sub-?)?totals?|totale|totaal|sum|(?:zwischen)?summe|gesamt\p{L}*)(?!\p{L})/iu;

const LONGEST_RUN = 50;
const ROUNDING = 1e-5;
/** The header shows half of it already, so the figures may have been rounded harder. */
const COLUMN_ROUNDING = 1e-3;

export interface Omitted {
  readonly column: SampleColumn;
  readonly text: string;
  readonly rows: readonly number[];
}

/** One number for each row, which adds up as its amounts do. It is NA for a row that has none. */
export function rowSums(amounts: readonly Amounts[], count: number): Float64Array {
  const sums = new Float64Array(count).fill(Number.NaN);
  for (const { values } of amounts) {
    for (let row = 0; row < count; row++) if (!isNA(values[row])) sums[row] = (sums[row] || 0) + values[row];
  }
  return sums;
}

/** By row, how many amounts other than zero it is the sum of: those of the rows just above, candidates aside. */
function runLengths(sums: Float64Array, isCandidate: (row: number) => boolean): Int32Array {
  const lengths = new Int32Array(sums.length);
  const cents = sums.map((sum) => Math.round(sum * 100) || 0);
  // By running total, how many amounts had been added when it was last reached.
  const reached = new Map([[0, 0]]);
  let [total, count] = [0, 0];
  for (const [row, value] of cents.entries()) {
    if (value === 0) continue;
    lengths[row] = count - (reached.get(total - value) ?? count);
    if (isCandidate(row)) continue;
    total += value;
    reached.set(total, ++count);
  }
  return lengths;
}

function rowsByText({ texts }: SampleColumn, rows: Iterable<number>): Map<string, number[]> {
  const found = new Map<string, number[]>();
  for (const row of rows) {
    const text = folded(texts[row]);
    if (!found.get(text)?.push(row)) found.set(text, [row]);
  }
  return found;
}

/**
 * The names whose rows are no data. `Total` is taken at its word. A blank, or a name like `North total`, must also be
 * the sum of the rows above wherever it stands. A row that holds one text and nothing else is a heading or a footnote,
 * and one with no name and no amount gives units.
 */
export function omittedRows(names: readonly SampleColumn[], sums: Float64Array): Omitted[] {
  const namedTotals = sums.map((_, row) => Number(names.some(({ texts }) => TOTAL_WORD.test(texts[row]))));
  const isNamedTotal = (row: number): boolean => namedTotals[row] === 1;
  const isUnits = (row: number): boolean => !sums[row] && names.every(({ texts }) => !texts[row]);
  const isNote = (row: number): boolean => isNA(sums[row]) && names.filter(({ texts }) => texts[row]).length === 1;
  const named = runLengths(sums, isNamedTotal);
  const left = new Set(sums.keys());
  const omitted: Omitted[] = [];
  const omitWhere = (column: SampleColumn, test: (text: string, rows: number[]) => boolean): void => {
    for (const [text, rows] of rowsByText(column, left)) {
      if (!test(text, rows)) continue;
      omitted.push({ column, text: column.texts[rows[0]], rows });
      for (const row of rows) left.delete(row);
    }
  };
  for (const column of names) {
    const { texts } = column;
    const addsUp = (rows: number[], lengths: Int32Array, least: number): boolean => {
      return rows.every((row) => !sums[row] || lengths[row] > 0) && rows.some((row) => lengths[row] >= least);
    };
    const blank = (): Int32Array => runLengths(sums, (row) => !texts[row] || isNamedTotal(row));
    omitWhere(column, (text, rows) => {
      if (text === '') return rows.every(isUnits) || (addsUp(rows, blank(), 2) && !rows.every(isNamedTotal));
      return TOTAL_NAME.test(text) || (TOTAL_WORD.test(text) && addsUp(rows, named, 1)) || rows.every(isNote);
    });
  }
  return omitted;
}

/**
 * To omit a heading by its name would also omit the rows that it is filled down into. So it goes by its blank in
 * `detail`, a column that all of `rows` fill.
 */
export function sparingFilledRows(
  omitted: readonly Omitted[],
  filled: readonly SampleColumn[],
  detail: SampleColumn,
  rows: readonly number[],
): Omitted[] {
  const keptNames = new Map(filled.map((column) => [column, rowsByText(column, rows)]));
  const headings = omitted.filter(({ column, text, rows: own }) => {
    return keptNames.get(column)?.has(folded(text)) && own.every((row) => !detail.texts[row]);
  });
  if (headings.length === 0) return [...omitted];
  const blank = { column: detail, text: '', rows: headings.flatMap((heading) => heading.rows) };
  return [...omitted.filter((each) => !headings.includes(each) && (each.column !== detail || each.text !== '')), blank];
}

/** Whether a row is the sum of two or more just above it, but for the rounding of published figures. */
function isSubtotal(rows: readonly number[], index: number, sums: Float64Array): boolean {
  const value = sums[rows[index]];
  let left = value - sums[rows[index - 1]];
  for (let above = index - 2; above >= Math.max(0, index - LONGEST_RUN); above--) {
    left -= sums[rows[above]];
    if (Math.abs(left) <= Math.abs(value) * ROUNDING) return true;
  }
  return false;
}

/** Names like `Gross profit`, whose rows are for the most part the sums of the rows just above. */
export function subtotalNames(
  column: SampleColumn,
  rows: readonly number[],
  sums: Float64Array,
): { text: string; count: number }[] {
  const amounts = rows.filter((row) => sums[row]);
  const sumRows = new Set(amounts.filter((_, index) => isSubtotal(amounts, index, sums)));
  return [...rowsByText(column, amounts).values()].flatMap((own) => {
    const count = own.filter((row) => sumRows.has(row)).length;
    return count > own.length * 0.6 ? { text: column.texts[own[0]], count } : [];
  });
}

/** Quarters among months, and the like: a column whose sum is that of a run of columns for shorter periods. */
export function subtotalColumns<Column extends { header: string; amounts: Amounts }>(
  columns: readonly Column[],
): Column[] {
  const spans = columns.map(({ header }) => spanOf(header));
  const sums = columns.map(({ amounts }) => amounts.values.reduce((sum, value) => sum + (value || 0), 0));
  const shortest = Math.min(...spans.filter((span) => span >= 0));
  const parts = sums.filter((_, index) => spans[index] === shortest);
  const startsRun = (sum: number, start: number): boolean => {
    let left = sum - parts[start];
    return parts.slice(start + 1, start + LONGEST_RUN).some((part) => {
      left -= part;
      return Math.abs(left) <= Math.abs(sum) * COLUMN_ROUNDING;
    });
  };
  return columns.filter(
    (_, index) => spans[index] > shortest && parts.some((_, start) => startsRun(sums[index], start)),
  );
}

/** The first name that speaks of a total, though its rows do not add up as one. */
export function suspectName({ texts }: SampleColumn, rows: readonly number[]): string | undefined {
  return [...new Set(rows.map((row) => texts[row]))].find((text) => TOTAL_WORD.test(text));
}
