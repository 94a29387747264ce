// On the helper thread: everything that runs in DuckDB. It only scans. Rows arrive in the order of the source and the
// binder adds them up, so no sum depends on thread timing.
import { tmpdir } from 'node:os';
import { join, sep } from 'node:path';
import type { DuckDBConnection, DuckDBDataChunk, DuckDBResult } from '@duckdb/node-api';
import type { DuckdbScan, Link, ParquetWriting } from './jobs.ts';
import { duckdb, FigureDecoder, LabelDecoder } from './read/vectors.ts';
import { BATCH_ROWS, newFigures, type Request } from './table.ts';

/** The most rows in one of DuckDB's chunks. */
const CHUNK_ROWS = 2048;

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

async function withDatabase(link: Link, work: (connection: DuckDBConnection) => Promise<unknown>): Promise<void> {
  const instance = await duckdb().DuckDBInstance.create(':memory:', {
    threads: String(link.threads),
    autoinstall_known_extensions: 'false',
    temp_directory: join(tmpdir(), `prorata-${crypto.randomUUID()}`),
  });
  const connection = await instance.connect();
  link.onCancel = () => connection.interrupt();
  try {
    await work(connection);
  } finally {
    link.onCancel = undefined;
    connection.closeSync();
    instance.closeSync();
  }
}

async function pour(result: DuckDBResult, request: Request, link: Link, expectedRows?: number): Promise<void> {
  const labelDecoders = request.labels.map((column) => new LabelDecoder(column, result.columnType(column)));
  const figureDecoders = request.figures.map((column) => new FigureDecoder(column, result.columnType(column)));
  const room = Math.max(CHUNK_ROWS, Math.min(BATCH_ROWS, Math.floor((BATCH_ROWS * 8) / request.figures.length)));
  let next: Promise<DuckDBDataChunk | null> = result.fetchChunk();
  try {
    for (let [rows, more] = [0, true]; more; ) {
      const labels = labelDecoders.map(() => ({ codes: new Int32Array(room), fresh: [] }));
      const figures = figureDecoders.map(() => newFigures(room));
      let count = 0;
      while (count + CHUNK_ROWS <= room) {
        const chunk = await next;
        more = Boolean(chunk?.rowCount);
        if (!chunk || !more) break;
        next = result.fetchChunk();
        for (const [index, decoder] of labelDecoders.entries()) decoder.decode(chunk, labels[index], count);
        for (const [index, decoder] of figureDecoders.entries()) decoder.decode(chunk, figures[index], count);
        count += chunk.rowCount;
        // The collector does not know how much a chunk holds on to.
        chunk.reset();
      }
      const lines = new Float64Array(count);
      for (let row = 0; row < count; row++) lines[row] = ++rows;
      const fraction = expectedRows ? Math.min(1, rows / expectedRows) : undefined;
      link.send({ kind: 'batch', batch: { count, labels, figures, lines, fraction } });
    }
  } catch (error) {
    link.onCancel?.();
    await next.catch(() => {});
    throw error;
  }
}

async function scanColumns(
  connection: DuckDBConnection,
  from: string,
  headers: readonly string[],
  link: Link,
  expectedRows: number,
): Promise<void> {
  const { labels, figures } = link.choose(headers);
  const result = await connection.stream(
    `SELECT ${[...labels, ...figures].map((column) => `#${column + 1}`)} FROM ${from}`,
  );
  const request = {
    labels: labels.map((_, index) => index),
    figures: figures.map((_, index) => labels.length + index),
  };
  await pour(result, request, link, expectedRows);
}

export function scanDuckdb(job: DuckdbScan, link: Link): Promise<void> {
  return withDatabase(link, async (connection) => {
    await connection.run("SET streaming_buffer_size = '16MB'");
    if (job.kind === 'csv') {
      const options = `delim = ${literal(job.delimiter)}, skip = ${job.skip}, strict_mode = true, compression = 'none'`;
      const from = csvRows(
        job.path,
        job.headers.map(() => 'VARCHAR'),
        options,
      );
      await scanColumns(connection, from, job.headers, link, job.expectedRows);
    } else if (job.kind === 'parquet') {
      const from = `read_parquet(${onlyFile(job.path)}, hive_partitioning = false)`;
      const headers = (await connection.run(`FROM ${from} LIMIT 0`)).columnNames();
      const [[rows]] = (await connection.runAndReadAll(`SELECT count(*) FROM ${from}`)).getRows();
      await scanColumns(connection, from, headers, link, Number(rows));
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
  return withDatabase(link, (connection) =>
    connection.run(`COPY (SELECT ${named} FROM ${rows}) TO ${literal(to)} (FORMAT parquet)`),
  );
}
