// On the helper thread: the jobs that run in DuckDB.
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import type { DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import type { DuckdbScan, Link, ParquetWriting } from '../jobs.ts';
import { type FileRows, pourGroups } from './grouping.ts';
import { pour } from './pour.ts';
import { duckdb } from './vectors.ts';

/** Fewer rows are not worth the queries that group them. */
const GROUPED_ROWS = 2000;
/** DuckDB's own, larger buffers are no quicker, and take more memory. */
const BUFFER_BYTES = 4 << 20;

function literal(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** DuckDB takes a file name as a pattern, in which a backslash separates folders on any system. */
function onlyFile(path: string): string {
  if (sep === '/' && path.includes('\\')) throw new Error('its path has a backslash');
  return literal(path.replace(/[*?[]/g, '[$&]'));
}

function csvRows(path: string, types: readonly string[], options: string): string {
  const columns = types.map((type, index) => `c${index}: '${type}'`).join();
  const fixed = `auto_detect = false, header = false, hive_partitioning = false, quote = '"', escape = '"'`;
  return `read_csv(${onlyFile(path)}, columns = {${columns}}, ${fixed}, ${options})`;
}

interface Database {
  readonly instance: DuckDBInstance;
  /** The folder that DuckDB makes if it runs short of memory, and removes when it is closed. */
  readonly overflow: string;
}

/** Opening one costs more than reading a small file, so one is kept for files. It holds nothing between jobs. */
let kept: Database | undefined;

async function open({ threads }: Link): Promise<Database> {
  const overflow = join(tmpdir(), `prorata-${crypto.randomUUID()}`);
  const instance = await duckdb().DuckDBInstance.create(':memory:', {
    threads: String(threads),
    autoinstall_known_extensions: 'false',
    enable_external_file_cache: 'false',
    temp_directory: overflow,
  });
  return { instance, overflow };
}

/** A failure is left for the job that needs the database. */
export async function startDuckdb(link: Link): Promise<void> {
  kept ??= await open(link).catch(() => undefined);
}

/** A user's query may define or set anything, so it gets a database of its own. */
async function withDatabase(
  link: Link,
  isOwn: boolean,
  work: (connection: DuckDBConnection) => Promise<unknown>,
): Promise<void> {
  if (!isOwn) await startDuckdb(link);
  const database = isOwn || !kept ? await open(link) : kept;
  const connection = await database.instance.connect();
  link.onCancel = () => connection.interrupt();
  try {
    await work(connection);
  } catch (error) {
    // Some errors leave a database unusable.
    if (database === kept && !(await connection.run('SELECT 1').catch(() => false))) kept = undefined;
    throw error;
  } finally {
    link.onCancel = undefined;
    if (database === kept && existsSync(database.overflow)) kept = undefined;
    // Not after the job: the thread may then be stopped, which aborts the process if it is in a call to DuckDB.
    connection.closeSync();
    if (database !== kept) database.instance.closeSync();
  }
}

async function scanColumns(
  connection: DuckDBConnection,
  rows: FileRows,
  headers: readonly string[],
  link: Link,
  expectedRows: number,
): Promise<void> {
  const request = link.choose(headers);
  if (expectedRows >= GROUPED_ROWS && (await pourGroups(connection, rows, request, link))) return;
  const { labels, figures } = request;
  const result = await connection.stream(
    `SELECT ${[...labels, ...figures].map((column) => `#${column + 1}`)} FROM ${rows.from}`,
  );
  const columns = {
    labels: labels.map((_, index) => index),
    figures: figures.map((_, index) => labels.length + index),
  };
  await pour(result, columns, link, expectedRows);
}

export function scanDuckdb(job: DuckdbScan, link: Link): Promise<void> {
  return withDatabase(link, job.kind === 'duckdb', async (connection) => {
    if (job.kind === 'csv') {
      const options = `delim = ${literal(job.delimiter)}, skip = ${job.skip}, strict_mode = true, compression = 'none',
        buffer_size = ${BUFFER_BYTES}`;
      const from = csvRows(
        job.path,
        job.headers.map(() => 'VARCHAR'),
        options,
      );
      await scanColumns(
        connection,
        { from, head: job.head, types: job.headers.map(() => duckdb().VARCHAR) },
        job.headers,
        link,
        job.expectedRows,
      );
    } else if (job.kind === 'parquet') {
      const from = `read_parquet(${onlyFile(job.path)}, hive_partitioning = false)`;
      const empty = await connection.run(`FROM ${from} LIMIT 0`);
      const [[rows]] = (await connection.runAndReadAll(`SELECT count(*) FROM ${from}`)).getRows();
      await scanColumns(
        connection,
        { from, types: empty.columnTypes(), count: Number(rows) },
        empty.columnNames(),
        link,
        Number(rows),
      );
    } else {
      await connection.run(`SET file_search_path = ${literal(job.directory)}`);
      const values = [...job.parameters];
      const result = await connection.stream(job.text, values.length > 0 ? values : undefined);
      await pour(result, link.choose(result.columnNames()), link);
    }
  });
}

export function writeParquet({ from, to, columns }: ParquetWriting, link: Link): Promise<void> {
  const named = columns.map(({ header }, index) => `c${index} AS "${header.replaceAll('"', '""')}"`);
  const types = columns.map(({ type }) => type);
  const rows = csvRows(from, types, "delim = ',', new_line = '\\n', allow_quoted_nulls = false");
  return withDatabase(link, false, (connection) =>
    connection.run(`COPY (SELECT ${named} FROM ${rows}) TO ${literal(to)} (FORMAT parquet)`),
  );
}
