// On the helper thread: the distinct texts of a file's columns. Once no two of a column are known to share a hash, DuckDB
// can group by hashes, which is far quicker than by texts, and each group then gets its texts' codes.
import type { DuckDBConnection, DuckDBDataChunk } from '@duckdb/node-api';
import { KnownValues } from './known-values.ts';
import { type NameDecoder, Vector } from './vectors.ts';

/** More in a column would cost more than they save. */
const MOST_SPELLINGS = 200_000;
const HASH_WORDS = 2;
const CHANGED = 'it changed while it was being read';

/** A column's texts and their hashes, in the order of their codes. */
export interface Spellings {
  readonly texts: readonly string[];
  readonly hashes: readonly string[];
}

/** Those of each column, unless its texts cannot go by their hashes. A column that is not wanted is false. */
export async function spellingsOf(
  connection: DuckDBConnection,
  from: string,
  columns: readonly (string | false)[],
): Promise<(Spellings | undefined)[]> {
  if (!columns.some(Boolean)) return [];
  const wanted = columns.filter(Boolean);
  const lists = `SELECT unnest([${wanted.map((column) => `list(DISTINCT ${column})`)}]) AS texts FROM ${from}`;
  const result = await connection.run(`SELECT to_json(texts), list_transform(texts, lambda text: hash(text))::VARCHAR
    FROM (SELECT if(len(texts) <= ${MOST_SPELLINGS}, texts, NULL) AS texts FROM (${lists}))`);
  const found = ((await result.getRows()) as [string, string | null][]).map(([json, list]) => {
    const hashes = list?.slice(1, -1).split(', ');
    if (!hashes || new Set(hashes).size < hashes.length) return undefined;
    return { texts: (JSON.parse(json) as (string | null)[]).map((text) => text ?? ''), hashes };
  });
  return columns.map((column) => (column ? found.shift() : undefined));
}

/** How a query hands over a column of hashes, and what turns that into the codes of their texts. */
export interface Coding extends NameDecoder {
  readonly output: string;
  /** What the query must join its rows to. */
  readonly join: string;
}

/** DuckDB looks the codes up, on all its threads, and hands over a quarter of the bytes. */
export function codingByJoin({ texts, hashes }: Spellings, hash: string, name: string): Coding {
  const type = texts.length <= 2 ** 8 ? 'UTINYINT' : texts.length <= 2 ** 16 ? 'USMALLINT' : 'INTEGER';
  const table = `SELECT unnest('[${hashes}]'::UBIGINT[]) AS h, unnest(range(${texts.length}))::${type} AS code`;
  return {
    output: `${name}.code`,
    join: `LEFT JOIN (${table}) AS ${name} ON ${name}.h = ${hash}`,
    fresh: [...texts],
    isOneToOne: true,
    decode(chunk: DuckDBDataChunk, column: number, codes: Int32Array, first: number): void {
      const vector = new Vector(chunk, column);
      if (vector.hasNulls) throw new Error(CHANGED);
      codes.set(vector.numbers(type), first);
    },
  };
}

/** For a few rows, which take less time to look up here than a join takes to set up. */
export function codingByHash({ texts, hashes }: Spellings, hash: string): Coding {
  const known = new KnownValues(HASH_WORDS, hashes.length);
  const words = new Int32Array(BigUint64Array.from(hashes, BigInt).buffer);
  for (let code = 0; code < hashes.length; code++) known.note(words, code, code);
  return {
    output: hash,
    join: '',
    fresh: [...texts],
    isOneToOne: true,
    decode(chunk: DuckDBDataChunk, column: number, codes: Int32Array, first: number): void {
      const vector = new Vector(chunk, column);
      const into = codes.subarray(first, first + vector.count);
      if (known.recall(vector.words(HASH_WORDS), 0, into) < into.length) throw new Error(CHANGED);
    },
  };
}
