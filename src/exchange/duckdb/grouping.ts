// On the helper thread: DuckDB adds up a large file's rows by their keys' texts, on all threads, and the binder gets
// one row for each group. Amounts are added as whole numbers, so no sum depends on thread timing. A cell that the
// binder might read differently fails the query, and the source is then scanned row by row.
import type { DuckDBConnection, DuckDBType } from '@duckdb/node-api';
import { pick } from '../../cube/slot-lists.ts';
import type { Link } from '../jobs.ts';
import { readFigure } from '../load/number-text.ts';
import { type Batch, newFigures, type Request, type Summing } from '../table.ts';
import { batchesOf } from './pour.ts';
import { joinSpellings, spellingsOf } from './spellings.ts';
import { CHUNK_ROWS, CodeDecoder, duckdb, LabelDecoder } from './vectors.ts';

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
const SAMPLED_ROWS = 10_000;
/** With fewer, grouping by texts costs less than a second pass over a text file. */
const MANY_GROUPS = 2_000_000;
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

/** A column of the file, with the texts that it has shown from its first row on. */
interface Met {
  readonly column: number;
  readonly decoder: LabelDecoder;
  /** How many texts it has in all, as far as that is known and matters. */
  count: number;
}

/** Reads the file from its start, until each column has shown all its texts. */
async function meet(connection: DuckDBConnection, from: string, columns: readonly Met[]): Promise<void> {
  const isShort = ({ decoder, count }: Met): boolean => decoder.count < count;
  const left = columns.filter(isShort);
  if (left.length === 0) return;
  const result = await connection.stream(`SELECT ${left.map(({ column }) => `#${column + 1}`)} FROM ${from}`);
  const codes = new Int32Array(CHUNK_ROWS);
  for (let chunk = await result.fetchChunk(); chunk?.rowCount; chunk = await result.fetchChunk()) {
    for (const [index, met] of left.entries()) if (isShort(met)) met.decoder.decode(chunk, index, codes, 0);
    chunk.reset();
    if (!left.some(isShort)) break;
  }
  result.closeSync();
}

/** Groups come in no order, and new values must be added in the order of the file. So their texts get its codes. */
async function* inFileOrder(
  connection: DuckDBConnection,
  from: string,
  groups: AsyncIterable<Batch>,
  columns: readonly (Met | undefined)[],
): AsyncGenerator<Batch> {
  const batches: Batch[] = [];
  for await (const batch of groups) batches.push(batch);
  const texts = columns.map((met, index) => (met ? batches.flatMap(({ labels }) => labels[index].fresh) : []));
  for (const [index, met] of columns.entries()) if (met) met.count = new Set(texts[index]).size;
  await meet(
    connection,
    from,
    columns.flatMap((met) => met ?? []),
  );
  const recodings = columns.map(
    (met, index) => met && Int32Array.from(texts[index], (text) => met.decoder.codeOf(text)),
  );
  for (let batch = batches.shift(); batch; batch = batches.shift()) {
    const { count } = batch;
    const labels = batch.labels.map((own, index) => {
      const [met, recoding] = [columns[index], recodings[index]];
      return met && recoding
        ? { codes: pick(recoding, own.codes.subarray(0, count)), fresh: met.decoder.fresh.splice(0) }
        : own;
    });
    yield { ...batch, labels };
  }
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
  const columns = labels.map((column) => ({ column, decoder: new LabelDecoder(rows.types[column]), count: Infinity }));
  const ordered = columns.map((met, index) => (summing.ordered[index] ? met : undefined));
  // Most columns show all their texts within a few rows, and reading on is then quicker without them.
  await meet(
    connection,
    `${rows.from} LIMIT ${SAMPLED_ROWS}`,
    rows.head ? columns : ordered.flatMap((met) => met ?? []),
  );
  const hasFewGroups = rows.head && columns.reduce((most, { decoder }) => most * decoder.count, 1) < MANY_GROUPS;
  const texts = [...new Set(labels)].filter((column) => rows.types[column] instanceof duckdb().DuckDBVarCharType);
  const sums = addends.map(({ sum }, index) => sum(`v${index}`));
  if (rows.count === undefined) sums.push('count(*)::DOUBLE');
  const keys = labels.map((_, index) => `k${index}`);
  const [result, spellings] = await showingProgress(connection, request, link, async () => {
    const known = await spellingsOf(connection, rows.from, hasFewGroups ? [] : texts, !rows.head);
    const cells = [
      ...labels.map((column, index) => `${known.has(column) ? 'hash' : ''}(#${column + 1}) AS ${keys[index]}`),
      ...addends.map(({ value }, index) => `${value} AS v${index}`),
    ];
    const groups = `SELECT ${[...keys, ...sums.map((sum, index) => `${sum} AS s${index}`)]} FROM (SELECT ${cells} FROM ${rows.from}) GROUP BY ALL`;
    const coded = labels.map((column, index) => `${keys[index]}${known.has(column) ? 's.code' : ''}`);
    const joins = labels.map((column, index) => (known.has(column) ? joinSpellings(keys[index], column) : ''));
    const query = `SELECT ${[...coded, ...sums.map((_, index) => `s${index}`)]} FROM (${groups}) ${joins.join(' ')}`;
    return [await connection.run(query), known] as const;
  });
  const decoders = labels.map((column) => {
    const known = spellings.get(column);
    return known ? new CodeDecoder(known) : new LabelDecoder(rows.types[column]);
  });
  const grouped = { labels: keys.map((_, index) => index), figures: sums.map((_, index) => keys.length + index) };
  const groups = batchesOf(result, grouped, link, decoders);
  let uncovered = rows.count ?? 0;
  for await (const batch of ordered.some(Boolean) ? inFileOrder(connection, rows.from, groups, ordered) : groups) {
    const covered = uncovered + sumOf(batch.figures[figures.length]?.digits ?? new Float64Array(0));
    const distinctRows = decoders.every(({ isOneToOne }) => isOneToOne) ? result.rowCount : undefined;
    link.send({
      kind: 'batch',
      batch: { ...batch, figures: batch.figures.slice(0, figures.length), covered, distinctRows },
    });
    uncovered = 0;
  }
  return true;
}

function sumOf(values: Float64Array): number {
  let sum = 0;
  for (let at = 0; at < values.length; at++) sum += values[at];
  return sum;
}
