// On the helper thread: a result's chunks as batches, in their order.
import type { DuckDBDataChunk, DuckDBResult } from '@duckdb/node-api';
import type { Link } from '../jobs.ts';
import { BATCH_ROWS, newFigures, type Request } from '../table.ts';
import { duckdb, FigureDecoder, LabelDecoder } from './vectors.ts';

/** The most rows in one of DuckDB's chunks. */
const CHUNK_ROWS = 2048;

interface Pouring {
  readonly expectedRows?: number;
  /** For the labels, where some have their codes already. */
  readonly decoders?: readonly LabelDecoder[];
  /** How many rows the result stands for, if it is one of groups. */
  readonly sourceRows?: number;
}

export async function pour(
  result: DuckDBResult,
  request: Request,
  link: Link,
  { expectedRows, decoders, sourceRows }: Pouring = {},
): Promise<void> {
  const labelDecoders = decoders ?? request.labels.map((column) => new LabelDecoder(result.columnType(column)));
  const figureDecoders = request.figures.map((column) => new FigureDecoder(column, result.columnType(column)));
  const room = Math.max(CHUNK_ROWS, Math.min(BATCH_ROWS, Math.floor((BATCH_ROWS * 8) / request.figures.length)));
  let fetched = 0;
  // A result that is complete hands its chunks over without a trip to another thread.
  const fetch = async (): Promise<DuckDBDataChunk | null> => {
    if (!(result instanceof duckdb().DuckDBMaterializedResult)) return result.fetchChunk();
    return fetched < result.chunkCount ? result.getChunk(fetched++) : null;
  };
  let next: Promise<DuckDBDataChunk | null> = fetch();
  try {
    for (let [rows, more] = [0, true]; more; ) {
      const codes = labelDecoders.map(() => new Int32Array(room));
      const figures = figureDecoders.map(() => newFigures(room));
      let count = 0;
      while (count + CHUNK_ROWS <= room) {
        const chunk = await next;
        more = Boolean(chunk?.rowCount);
        if (!chunk || !more) break;
        next = fetch();
        for (const [index, decoder] of labelDecoders.entries())
          decoder.decode(chunk, request.labels[index], codes[index], count);
        for (const [index, decoder] of figureDecoders.entries()) decoder.decode(chunk, figures[index], count);
        count += chunk.rowCount;
        // The collector does not know how much a chunk holds on to.
        chunk.reset();
      }
      const lines = new Float64Array(count);
      for (let row = 0; row < count; row++) lines[row] = ++rows;
      const differ = sourceRows !== undefined && labelDecoders.every(({ isOneToOne }) => isOneToOne);
      const distinctRows = differ ? expectedRows : undefined;
      const fraction = expectedRows && sourceRows === undefined ? Math.min(1, rows / expectedRows) : undefined;
      const labels = labelDecoders.map(({ fresh }, index) => ({ codes: codes[index], fresh: fresh.splice(0) }));
      const covered = sourceRows === undefined ? count : more ? 0 : sourceRows;
      link.send({ kind: 'batch', batch: { count, covered, labels, figures, lines, distinctRows, fraction } });
    }
  } catch (error) {
    link.onCancel?.();
    await next.catch(() => {});
    throw error;
  }
}
