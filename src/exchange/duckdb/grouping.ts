// On the helper thread: DuckDB adds up a large file's rows by their keys' texts, on all threads, and the binder gets
// one row for each group. Amounts are added as whole numbers, so no sum depends on thread timing. A cell that the
// binder might read differently fails the query, and the source is then scanned row by row.
import type { DuckDBConnection, DuckDBMaterializedResult, DuckDBResult, DuckDBType } from '@duckdb/node-api';
import type { Link } from '../jobs.ts';
import { readFigure } from '../load/number-text.ts';
import { newFigures, type Request, type Summing } from '../table.ts';
import { pour } from './pour.ts';
import { duckdb, LabelDecoder } from './vectors.ts';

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
const MOST_SPELLINGS = 200_000;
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
  if (mark === ',') doubts.push(`contains(${cell}, '.')`);
  // Until something shows the mark, 1.250 may be a thousand and more.
  if (!mark) doubts.push(`contains(${cell}, '.') AND regexp_matches(${cell}, '\\.\\d{3}(\\D|$)')`);
  const pointed = mark === ',' ? `replace(${cell}, ',', '.')` : cell;
  const text = `CASE WHEN ${doubts.join(' OR ')} THEN ${IRREGULAR} ELSE ${pointed} END`;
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
    ? { value, sum: (name) => `sum(${name})` }
    : undefined;
}

async function runShowingProgress(
  connection: DuckDBConnection,
  query: string,
  request: Request,
  link: Link,
): Promise<DuckDBMaterializedResult> {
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
  return connection.run(query).finally(() => clearInterval(timer));
}

/**
 * Groups come in no order, and new values must be added in the order of the file. So a column's decoder first reads
 * the file from its start, until it has met as many values as the groups hold.
 */
async function meetInOrder(
  connection: DuckDBConnection,
  from: string,
  columns: readonly { column: number; decoder: LabelDecoder; count: number }[],
): Promise<void> {
  let left = columns.filter(({ count }) => count > 1);
  // Most columns are done within a few rows, and reading on is then quicker without them.
  for (const limit of [' LIMIT 20000', '']) {
    if (left.length === 0) return;
    const result = await connection.stream(`SELECT ${left.map(({ column }) => `#${column + 1}`)} FROM ${from}${limit}`);
    const isShort = ({ decoder, count }: (typeof left)[number]): boolean => decoder.count < count;
    for (let chunk = await result.fetchChunk(); chunk?.rowCount; chunk = await result.fetchChunk()) {
      const codes = new Int32Array(chunk.rowCount);
      for (const [index, entry] of left.entries()) if (isShort(entry)) entry.decoder.decode(chunk, index, codes, 0);
      chunk.reset();
      if (left.some(isShort)) continue;
      // The connection takes no other query while this one is open.
      connection.interrupt();
      while ((await result.fetchChunk().catch(() => null))?.rowCount);
      return;
    }
    left = left.filter(isShort);
  }
}

/** By its hash, each distinct text of a column. Undefined if two have one hash, or there are too many to be worth it. */
type Spellings = Map<string, string> | undefined;

function spellingsFrom(rows: readonly (readonly unknown[])[]): Spellings {
  const spellings = new Map(rows.map(([hash, text]) => [hash as string, text as string]));
  return spellings.size === rows.length && rows.length < MOST_SPELLINGS ? spellings : undefined;
}

const HASH_AND_TEXT = "hash(t)::VARCHAR, coalesce(t, '')";

/** A file that holds each column apart gets a pass for each, and a text file one for all, which also counts its rows. */
async function survey(
  run: (query: string) => Promise<DuckDBMaterializedResult>,
  { from, types, count }: FileRows,
  labels: readonly number[],
): Promise<{ spellings: Spellings[]; count?: number }> {
  if (count !== undefined || labels.length === 0) {
    const spellings: Spellings[] = [];
    for (const column of labels) {
      const texts = `SELECT DISTINCT #${column + 1} AS t FROM ${from} LIMIT ${MOST_SPELLINGS}`;
      const isText = types[column] instanceof duckdb().DuckDBVarCharType;
      spellings.push(
        isText ? spellingsFrom(await (await run(`SELECT ${HASH_AND_TEXT} FROM (${texts})`)).getRows()) : undefined,
      );
    }
    return { spellings, count };
  }
  const keys = labels.map((_, index) => `k${index}`);
  const cells = `SELECT ${labels.map((column, index) => `#${column + 1} AS k${index}`)} FROM ${from}`;
  const combinations = keys.map((key) => `count(DISTINCT ${key})::DOUBLE`).join(' * ');
  const [[possible]] = await (await run(`SELECT ${combinations} FROM (${cells} LIMIT ${SAMPLED_ROWS})`)).getRows();
  const unknown = { spellings: labels.map(() => undefined) };
  if (Number(possible) < MANY_GROUPS) return unknown;
  const texts = `SELECT coalesce(${keys}) AS t, list_position([${keys.map((key) => `grouping(${key})`)}], 0) AS place, count(*) AS n
    FROM (${cells}) GROUP BY GROUPING SETS (${keys}) LIMIT ${MOST_SPELLINGS}`;
  const result = await run(`SELECT ${HASH_AND_TEXT}, place, n FROM (${texts})`);
  if (result.rowCount === MOST_SPELLINGS) return unknown;
  const found = await result.getRows();
  const columns = labels.map((_, index) => found.filter((row) => row[2] === index + 1));
  return { spellings: columns.map(spellingsFrom), count: columns[0].reduce((sum, row) => sum + Number(row[3]), 0) };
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
  const keys = labels.map((_, index) => `k${index}`);
  // Hashes are far quicker than texts to group and to hand over.
  const run = (query: string): Promise<DuckDBMaterializedResult> =>
    runShowingProgress(connection, query, request, link);
  const { spellings, count } = await survey(run, rows, labels);
  const cells = [
    ...labels.map((column, index) => `${spellings[index] ? 'hash' : ''}(#${column + 1}) AS k${index}`),
    ...addends.map(({ value }, index) => `${value} AS v${index}`),
  ];
  const sums = addends.map(({ sum }, index) => `${sum(`v${index}`)} AS s${index}`);
  const queryOf = (...more: string[]): string =>
    `SELECT ${[...keys, ...sums, ...more]} FROM (SELECT ${cells} FROM ${rows.from}) GROUP BY ALL`;
  // How many values each column has whose order matters, if that is known yet.
  let counts = spellings.map((texts, index) => {
    return summing.ordered[index] ? texts && [...texts.values()].filter((text) => text !== '').length : 0;
  });
  let [sourceRows, groupCount] = [count, 0];
  let result: DuckDBResult | undefined;
  if (sourceRows !== undefined && !counts.includes(undefined)) {
    const whole = await run(queryOf());
    [result, groupCount] = [whole, whole.rowCount];
  } else {
    await run(`CREATE TEMP TABLE groups AS ${queryOf('count(*) AS n')}`);
    const distinct = keys.map((key, index) => {
      const blank = rows.types[labels[index]] instanceof duckdb().DuckDBVarCharType ? "''" : 'NULL';
      return counts[index] ?? `count(DISTINCT nullif(${key}, ${blank}))`;
    });
    const [found] = (
      await connection.runAndReadAll(`SELECT ${['sum(n)', 'count(*)', ...distinct]} FROM groups`)
    ).getRows();
    [sourceRows, groupCount, ...counts] = found.map(Number);
  }
  const decoders = labels.map((column) => new LabelDecoder(rows.types[column]));
  await meetInOrder(
    connection,
    rows.from,
    labels.map((column, index) => ({ column, decoder: decoders[index], count: counts[index] as number })),
  );
  for (const [index, texts] of spellings.entries()) if (texts) decoders[index].takeHashes(texts);
  await connection.run('SET preserve_insertion_order = false');
  const grouped = { labels: keys.map((_, index) => index), figures: sums.map((_, index) => keys.length + index) };
  result ??= await connection.stream('SELECT * EXCLUDE (n) FROM groups');
  await pour(result, grouped, link, { decoders, expectedRows: groupCount, sourceRows });
  return true;
}
