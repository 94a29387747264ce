// On the helper thread: DuckDB adds up a large file's rows by their keys' texts, on all threads, and the binder gets
// one row for each group. Amounts are added as whole numbers, so no sum depends on thread timing. A cell that the
// binder might read differently fails the query, and the source is then scanned row by row.
import type { DuckDBConnection, DuckDBMaterializedResult, DuckDBType } from '@duckdb/node-api';
import type { Link } from '../jobs.ts';
import { readFigure } from '../load/number-text.ts';
import { newFigures, type Request, type Summing } from '../table.ts';
import { FileOrder } from './file-order.ts';
import { batchesOf } from './pour.ts';
import { type Coding, codingByHash, codingByJoin, type Spellings, spellingsOf } from './spellings.ts';
import { duckdb, INLINE_BYTES, LabelDecoder } from './vectors.ts';

export interface FileRows {
  /** What follows FROM. */
  readonly from: string;
  readonly types: readonly DuckDBType[];
  /** Known of a file that holds each column apart, and in which a pass over one is cheap. */
  readonly count?: number;
  /** The first rows, of a text file. */
  readonly head?: readonly (readonly string[])[];
}

const LEAST_PLACES = 2;
const MOST_PLACES = 6;
const PLACES_OF_DOUBLE = 4;
/** So few rows are grouped in less time than it takes to set up progress reports and joins. */
const FEW_ROWS = 200_000;
const PROGRESS_MS = 100;
const IRREGULAR = "error('irregular')";

/** The sum of doubles that are all whole numbers of one small unit, and short enough to be sure of that. */
function sumOfUnits(value: string, places: number): string {
  const units = `(${value} * 1e${places})::BIGINT`;
  const checked = `CASE WHEN ${units} / 1e${places} <> ${value} OR abs(${value}) > 1e${15 - places} THEN ${IRREGULAR} ELSE ${units} END`;
  return `(sum(${checked})::DECIMAL(18, 0) * ${(10 ** -places).toFixed(places)})::DECIMAL(18, ${places})`;
}

interface Addend {
  /** For each row. */
  readonly value: string;
  /** Over the rows of a group, whose values have this name. */
  sum(name: string): string;
}

function textAddend(cell: string, sample: readonly string[], given: string | undefined): Addend | undefined {
  const shows = (mark: string, other: string): boolean =>
    sample.some((text) => readFigure(text, mark) && !readFigure(text, other));
  const mark = given ?? (shows(',', '.') ? ',' : shows('.', ',') ? '.' : undefined);
  if (!sample.every((text) => /^(?:-?\d+(?:[.,]\d+)?)?$/.test(text))) return undefined;
  const places = Math.max(LEAST_PLACES, ...sample.map((text) => text.split(/[.,]/)[1]?.length ?? 0));
  if (places > MOST_PLACES) return undefined;
  // DuckDB would read 2024_01 and +-5 as numbers.
  const doubts = [`contains(${cell}, '_')`, `prefix(${cell}, '+-')`];
  // Until something shows the mark, 1.250 may be a thousand and more.
  if (!mark) doubts.push(`contains(${cell}, '.') AND regexp_matches(${cell}, '\\.\\d{3}(\\D|$)')`);
  // No shorter number has any of these, and a length costs far less to test.
  const doubt = `strlen(${cell}) > 2 AND (${doubts.join(' OR ')})${mark === ',' ? ` OR contains(${cell}, '.')` : ''}`;
  const text = `CASE WHEN ${doubt} THEN ${IRREGULAR} ELSE ${mark === ',' ? `replace(${cell}, ',', '.')` : cell} END`;
  return { value: `(${text})::DOUBLE`, sum: (name) => sumOfUnits(name, places) };
}

function addendOf({ types, head }: FileRows, column: number, { decimal }: Summing): Addend | undefined {
  const [value, type] = [`#${column + 1}`, duckdb().DuckDBTypeId[types[column].typeId]];
  if (head)
    return textAddend(
      value,
      head.map((row) => row[column] ?? ''),
      decimal,
    );
  if (type === 'DOUBLE') return { value, sum: (name) => sumOfUnits(name, PLACES_OF_DOUBLE) };
  return /^(?:U?(?:TINY|SMALL|BIG)INT|U?INTEGER|DECIMAL)$/.test(type)
    ? { value, sum: (name) => `sum(${name})${type === 'DECIMAL' ? '' : '::BIGINT'}` }
    : undefined;
}

/** Tells the engine how far the connection's queries have got, until `work` is done. */
async function showingProgress<Result>(
  connection: DuckDBConnection,
  request: Request,
  link: Link,
  work: () => Promise<Result>,
): Promise<Result> {
  await connection.run('SET enable_progress_bar = true; SET enable_progress_bar_print = false');
  const timer = setInterval(() => {
    const labels = request.labels.map(() => ({ codes: new Int32Array(0), fresh: [] }));
    const figures = request.figures.map(() => newFigures(0));
    const fraction = Math.max(0, connection.progress.percentage / 100);
    try {
      link.send({ kind: 'batch', batch: { count: 0, labels, figures, lines: new Float64Array(0), fraction } });
    } catch {
      connection.interrupt();
    }
  }, PROGRESS_MS);
  return work().finally(() => clearInterval(timer));
}

/** A column for each label, then the sums. */
async function group(
  connection: DuckDBConnection,
  { from, types, head }: FileRows,
  labels: readonly number[],
  values: readonly string[],
  sums: readonly string[],
  coding: typeof codingByJoin,
): Promise<{ result: DuckDBMaterializedResult; codings: readonly (Coding | undefined)[] }> {
  const keys = labels.map((_, index) => `k${index}`);
  const cells = labels.map((column) => `#${column + 1}`);
  const outputs = [...keys, ...sums.map((sum, index) => `${sum} AS s${index}`)];
  const groupsBy = (parts: readonly string[]): string => {
    const inputs = [...parts.map((part, index) => `${part} AS k${index}`), ...values];
    return `(SELECT ${outputs} FROM (SELECT ${inputs} FROM ${from}) GROUP BY ALL)`;
  };
  let spellings: (Spellings | undefined)[] = [];
  let groups = groupsBy(cells);
  if (!head) {
    // A pass over a few columns costs less than grouping by texts, and far less than handing them over.
    const texts = labels.map((column, index) => types[column] instanceof duckdb().DuckDBVarCharType && cells[index]);
    spellings = await spellingsOf(connection, from, texts);
    groups = groupsBy(cells.map((cell, index) => (spellings[index] ? `hash(${cell})` : cell)));
  } else if (head.some((row) => labels.some((column) => Buffer.byteLength(row[column] ?? '') > INLINE_BYTES))) {
    // Long texts are slow to hand over.
    await connection.run(`CREATE TEMP TABLE groups AS ${groups}`);
    spellings = await spellingsOf(connection, 'groups', keys);
    groups = 'groups';
  }
  const codings = spellings.map(
    (own, index) => own && coding(own, head ? `hash(k${index})` : keys[index], `c${index}`),
  );
  const coded = keys.map((key, index) => codings[index]?.output ?? key);
  const joins = codings.map((own) => own?.join ?? '');
  const query = `SELECT ${[...coded, ...sums.map((_, index) => `s${index}`)]} FROM ${groups} ${joins.join(' ')}`;
  return { result: await connection.run(query), codings };
}

/** Returns false, having sent nothing, if the columns do not lend themselves to it. */
export async function pourGroups(
  connection: DuckDBConnection,
  rows: FileRows,
  request: Request,
  link: Link,
): Promise<boolean> {
  const { labels, figures, summing } = request;
  const addends = figures.flatMap((column) => (summing && addendOf(rows, column, summing)) ?? []);
  if (!summing || addends.length < figures.length) return false;
  const order = new FileOrder(connection, rows, labels, summing.exempt);
  await order.sample();
  const sums = addends.map(({ sum }, index) => sum(`v${index}`));
  // With no keys to put them in a group of their own, empty rows are left out of the count here.
  const counted = labels.length > 0 ? '*' : `coalesce(${addends.map((_, index) => `v${index}`)})`;
  if (rows.count === undefined) sums.push(`count(${counted})::DOUBLE`);
  const values = addends.map(({ value }, index) => `${value} AS v${index}`);
  const { result, codings } = await ((rows.count ?? Infinity) < FEW_ROWS
    ? group(connection, rows, labels, values, sums, codingByHash)
    : showingProgress(connection, request, link, () => group(connection, rows, labels, values, sums, codingByJoin)));
  const decoders = labels.map((column, index) => codings[index] ?? new LabelDecoder(rows.types[column]));
  const grouped = { labels: labels.map((_, index) => index), figures: sums.map((_, index) => labels.length + index) };
  // A count that is known of the whole file goes with the first batch.
  let known = rows.count ?? 0;
  for await (const batch of order.recode(batchesOf(result, grouped, link, decoders))) {
    const weights: Float64Array | undefined = batch.figures[figures.length]?.digits;
    const covered = weights ? sumOf(weights, batch.count) : known;
    const distinctRows = decoders.every(({ isOneToOne }) => isOneToOne) ? result.rowCount : undefined;
    link.send({
      kind: 'batch',
      batch: { ...batch, figures: batch.figures.slice(0, figures.length), covered, weights, distinctRows },
    });
    known = 0;
  }
  return true;
}

function sumOf(values: Float64Array, count: number): number {
  let sum = 0;
  for (let at = 0; at < count; at++) sum += values[at];
  return sum;
}
