// On the helper thread: the distinct texts of a file's columns. Once no two of a column are known to share a hash, DuckDB
// can group by hashes, which is far quicker than by texts, and then give each group its texts' codes.
import type { DuckDBConnection } from '@duckdb/node-api';

/** More would cost more than they save. */
const MOST_SPELLINGS = 400_000;

/** A file that holds each column apart gets a scan for each, and a text file one for all. */
function distinctTexts(from: string, columns: readonly number[], isColumnar: boolean): string {
  const scan = (column: number): string =>
    `SELECT ${column}, t FROM (SELECT #${column + 1} AS t FROM ${from} GROUP BY t)`;
  if (isColumnar) return columns.map(scan).join(' UNION ALL ');
  const keys = columns.map((column) => `k${column}`);
  return `SELECT [${columns}][list_position([${keys.map((key) => `grouping(${key})`)}], 0)], coalesce(${keys})
    FROM (SELECT ${columns.map((column) => `#${column + 1} AS k${column}`)} FROM ${from}) GROUP BY GROUPING SETS (${keys})`;
}

/** By column, its texts in the order of their codes. One whose texts cannot go by their hashes is left out. */
export async function spellingsOf(
  connection: DuckDBConnection,
  from: string,
  columns: readonly number[],
  isColumnar: boolean,
): Promise<Map<number, string[]>> {
  if (columns.length === 0) return new Map();
  await connection.run(`CREATE TEMP TABLE spellings AS
    SELECT place, hash(t) AS h, coalesce(t, '') AS t, (row_number() OVER (PARTITION BY place) - 1)::INT AS code
    FROM (FROM (${distinctTexts(from, columns, isColumnar)}) LIMIT ${MOST_SPELLINGS}) AS texts(place, t)`);
  const lists = await connection.runAndReadAll(`SELECT place, list(t ORDER BY code) FROM spellings GROUP BY place
    HAVING count(DISTINCT h) = count(*) AND (SELECT count(*) FROM spellings) < ${MOST_SPELLINGS}`);
  return new Map(lists.getRowsJS() as [number, string[]][]);
}

/** What joins the hashes in `key` to their codes, which are then `<key>s.code`. */
export function joinSpellings(key: string, column: number): string {
  return `LEFT JOIN (FROM spellings WHERE place = ${column}) AS ${key}s ON ${key}s.h = ${key}`;
}
