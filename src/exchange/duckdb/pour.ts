// On the helper thread: a result's chunks as batches, in their order.
import type { DuckDBDataChunk, DuckDBResult } from '@duckdb/node-api';
import type { Link } from '../jobs.ts';
import { BATCH_ROWS, type Batch, newFigures, type Request } from '../table.ts';
import { CHUNK_ROWS, duckdb, FigureDecoder, LabelDecoder, type NameDecoder } from './vectors.ts';

/** They have no line numbers. */
export async function* batchesOf(
  result: DuckDBResult,
  request: Request,
  link: Link,
  labelDecoders: readonly NameDecoder[] = request.labels.map((column) => new LabelDecoder(result.columnType(column))),
): AsyncGenerator<Batch> {
  const figureDecoders = request.figures.map((column) => new FigureDecoder(column, result.columnType(column)));
  const room = Math.max(CHUNK_ROWS, Math.min(BATCH_ROWS, Math.floor((BATCH_ROWS * 8) / request.figures.length)));
  let [fetched, more] = [0, true];
  // A result that is complete hands its chunks over without a trip to another thread.
  const fetch = async (): Promise<DuckDBDataChunk | null> => {
    if (!(result instanceof duckdb().DuckDBMaterializedResult)) return result.fetchChunk();
    return fetched < result.chunkCount ? result.getChunk(fetched++) : null;
  };
  let next: Promise<DuckDBDataChunk | null> = fetch();
  try {
    while (more) {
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
      const labels = labelDecoders.map(({ fresh }, index) => ({ codes: codes[index], fresh: fresh.splice(0) }));
      yield { count, labels, figures, lines: new Float64Array(0) };
    }
  } finally {
    if (more) link.onCancel?.();
    await next.catch(() => {});
    setImmediate(() => result.closeSync());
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
