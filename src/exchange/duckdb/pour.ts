// On the helper thread: a result's chunks as batches, in their order.
import type { DuckDBDataChunk, DuckDBResult } from '@duckdb/node-api';
import type { Link } from '../jobs.ts';
import { BATCH_ROWS, type Batch, type Figures, type Request } from '../table.ts';
import { CHUNK_ROWS, duckdb, FigureDecoder, LabelDecoder, type NameDecoder } from './vectors.ts';

/** Each array starts at a multiple of eight bytes, since `rows` is one. */
function arraysIn(link: Link, { labels, figures }: Request, rows: number): { codes: Int32Array[]; figures: Figures[] } {
  const buffer = link.room(rows * (labels.length * 4 + figures.length * 9));
  const first = rows * labels.length * 4;
  return {
    codes: labels.map((_, index) => new Int32Array(buffer, rows * index * 4, rows)),
    figures: figures.map((_, index) => ({
      digits: new Float64Array(buffer, first + rows * index * 9, rows),
      places: new Int8Array(buffer, first + rows * (index * 9 + 8), rows),
      texts: [],
    })),
  };
}

/** They have no line numbers, and each must be sent or copied before the next is asked for. */
export async function* batchesOf(
  result: DuckDBResult,
  request: Request,
  link: Link,
  labelDecoders: readonly NameDecoder[] = request.labels.map((column) => new LabelDecoder(result.columnType(column))),
): AsyncGenerator<Batch> {
  const figureDecoders = request.figures.map((column) => new FigureDecoder(column, result.columnType(column)));
  const room = CHUNK_ROWS * Math.ceil(BATCH_ROWS / CHUNK_ROWS / Math.max(1, request.figures.length / 8));
  let [fetched, more] = [0, true];
  // A result that is complete hands its chunks over without a trip to another thread.
  const fetch = async (): Promise<DuckDBDataChunk | null> => {
    if (!(result instanceof duckdb().DuckDBMaterializedResult)) return result.fetchChunk();
    return fetched < result.chunkCount ? result.getChunk(fetched++) : null;
  };
  let next: Promise<DuckDBDataChunk | null> = fetch();
  try {
    while (more) {
      const { codes, figures } = arraysIn(link, request, room);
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
      const labels = labelDecoders.map(({ fresh }, index) => ({ codes: codes[index], fresh: fresh.splice(0) }));
      yield { count, labels, figures, lines: new Float64Array(0) };
    }
  } finally {
    if (more) link.onCancel?.();
    await next.catch(() => {});
    result.closeSync();
  }
}

export async function pour(result: DuckDBResult, request: Request, link: Link, expectedRows?: number): Promise<void> {
  let rows = 0;
  for await (const batch of batchesOf(result, request, link)) {
    const lines = new Float64Array(batch.count);
    for (let row = 0; row < lines.length; row++) lines[row] = ++rows;
    link.send({
      kind: 'batch',
      batch: { ...batch, lines, fraction: expectedRows && Math.min(1, rows / expectedRows) },
    });
  }
}
