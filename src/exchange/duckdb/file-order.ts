// On the helper thread. Groups come in no order, and new values must be added in the order of the file. So where that
// matters, a column is also read from its start, and the groups' texts take the codes that they got there.
import type { DuckDBConnection, DuckDBType } from '@duckdb/node-api';
import { withRoom } from '../../cube/members.ts';
import { NO_SLOTS, pick } from '../../cube/slot-lists.ts';
import type { Batch, Summing } from '../table.ts';
import { CHUNK_ROWS, LabelDecoder } from './vectors.ts';

const SAMPLED_ROWS = 4 * CHUNK_ROWS;

interface Column {
  readonly place: number;
  /** The texts whose order does not matter. Undefined if that goes for all. */
  readonly exempt: ReadonlySet<string> | undefined;
  readonly decoder: LabelDecoder;
  /** Its texts in the groups, by their codes there. */
  readonly texts: string[];
  /** The file's codes of the first `coded` of those. */
  codes: Int32Array;
  coded: number;
}

/** Gives as many of its texts their codes as the file has shown, and tells whether any is left. */
function isShort(column: Column): boolean {
  const { decoder, exempt, texts } = column;
  column.codes = withRoom(column.codes, texts.length);
  for (; column.coded < texts.length; column.coded++) {
    const text = texts[column.coded];
    if (!decoder.has(text) && !exempt?.has(text)) break;
    column.codes[column.coded] = decoder.codeOf(text);
  }
  return column.coded < texts.length;
}

function copyOf(batch: Batch): Batch {
  const labels = batch.labels.map((column) => ({ ...column, codes: column.codes.slice() }));
  const figures = batch.figures.map((column) => ({
    ...column,
    digits: column.digits.slice(),
    places: column.places.slice(),
  }));
  return { ...batch, labels, figures };
}

export class FileOrder {
  private readonly columns: readonly Column[];

  constructor(
    private readonly connection: DuckDBConnection,
    private readonly rows: { readonly from: string; readonly types: readonly DuckDBType[] },
    labels: readonly number[],
    exempt: Summing['exempt'],
  ) {
    this.columns = labels.map((place, index) => {
      return {
        place,
        exempt: exempt[index] && new Set(exempt[index]).add(''),
        decoder: new LabelDecoder(rows.types[place]),
        texts: [],
        codes: NO_SLOTS,
        coded: 0,
      };
    });
  }

  /** Reads the first rows, where most columns show all their texts. */
  sample(): Promise<void> {
    return this.read(`${this.rows.from} LIMIT ${SAMPLED_ROWS}`, ({ exempt }) => exempt !== undefined);
  }

  /** Batches wait from the first that has a text which the sample lacks, so that one more pass is enough. */
  async *recode(groups: AsyncIterable<Batch>): AsyncGenerator<Batch> {
    const { columns } = this;
    const waiting: Batch[] = [];
    for await (const batch of groups) {
      for (const [index, { exempt, texts }] of columns.entries()) {
        if (exempt) for (const text of batch.labels[index].fresh) texts.push(text);
      }
      if (columns.some(isShort)) waiting.push(copyOf(batch));
      else yield this.recoded(batch);
    }
    await this.read(this.rows.from, isShort);
    if (columns.some(isShort)) throw new Error('it changed while it was being read');
    for (let batch = waiting.shift(); batch; batch = waiting.shift()) yield this.recoded(batch);
  }

  private recoded(batch: Batch): Batch {
    const labels = batch.labels.map((own, index) => {
      const { exempt, decoder, codes } = this.columns[index];
      if (!exempt) return own;
      return { codes: pick(codes, own.codes.subarray(0, batch.count)), fresh: decoder.fresh.splice(0) };
    });
    return { ...batch, labels };
  }

  /** Reads each column for as long as it is wanted. */
  private async read(from: string, isWanted: (column: Column) => boolean): Promise<void> {
    const wanted = this.columns.filter(isWanted);
    if (wanted.length === 0) return;
    const result = await this.connection.stream(`SELECT ${wanted.map(({ place }) => `#${place + 1}`)} FROM ${from}`);
    const codes = new Int32Array(CHUNK_ROWS);
    for (let chunk = await result.fetchChunk(); chunk?.rowCount; chunk = await result.fetchChunk()) {
      for (const [index, column] of wanted.entries())
        if (isWanted(column)) column.decoder.decode(chunk, index, codes, 0);
      chunk.reset();
      if (!wanted.some(isWanted)) break;
    }
    result.closeSync();
  }
}
