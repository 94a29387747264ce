// On the helper thread: the distinct texts of a file's columns. Once no two of a column are known to share a hash, DuckDB
// can group by hashes, which is far quicker than by texts, and then give each group its texts' codes.
import type { DuckDBConnection } from '@duckdb/node-api';

/** More in a column would cost more than they save. */
const MOST_SPELLINGS = 200_000;

/** For each column, its texts in the order of their codes, unless they cannot go by their hashes. */
export type Spellings = readonly (readonly string[] | undefined)[];

/** A column that is not wanted is false. */
export async function spellingsOf(
  connection: DuckDBConnection,
  from: string,
  columns: readonly (string | false)[],
): Promise<Spellings> {
  if (!columns.some(Boolean)) return [];
  const lists = columns.flatMap((column, index) => (column ? `list(DISTINCT ${column}) AS t${index}` : []));
  await connection.run(`CREATE TEMP TABLE spellings AS SELECT ${lists} FROM ${from}`);
  const texts = columns.map((column, index) => {
    const [count, hashes] = [`len(t${index})`, `list_unique(list_transform(t${index}, lambda text: hash(text)))`];
    return column
      ? `CASE WHEN ${count} <= ${MOST_SPELLINGS} AND ${hashes} = ${count} THEN to_json(t${index}) END`
      : 'NULL';
  });
  const [row] = await (await connection.run(`SELECT ${texts} FROM spellings`)).getRows();
  return row.map((json) =>
    json ? (JSON.parse(json as string) as (string | null)[]).map((text) => text ?? '') : undefined,
  );
}

/** What joins the hashes of a column's texts to their codes, which are then `c<index>.code`. */
export function joinCodes(spellings: Spellings, index: number, hash: string): string {
  const count = spellings[index]?.length ?? 0;
  const type = count <= 2 ** 8 ? 'UTINYINT' : count <= 2 ** 16 ? 'USMALLINT' : 'INTEGER';
  const codes = `SELECT hash(unnest(t${index})) AS h, unnest(range(len(t${index})))::${type} AS code FROM spellings`;
  return `LEFT JOIN (${codes}) AS c${index} ON c${index}.h = ${hash}`;
}
