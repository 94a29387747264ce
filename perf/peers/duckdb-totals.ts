// The budget cube's totals in DuckDB. The table t_0_0_0 holds the leaves, with each dimension counted from 0.
import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { LEVELS } from '../budget-cube.ts';

export async function inDuckdb<Result>(
  path: string,
  work: (connection: DuckDBConnection) => Promise<Result>,
): Promise<Result> {
  const instance = await DuckDBInstance.create(path);
  const connection = await instance.connect();
  try {
    return await work(connection);
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

/** Every combination of levels is one GROUP BY of the stored table one level below it. `sum` adds up every cell. */
export function totalsSql(): { store: string; sum: string } {
  const names = Object.keys(LEVELS) as (keyof typeof LEVELS)[];
  let tables = [[0, 0, 0]];
  const statements = names.flatMap((name, axis) => {
    const [levels, sources] = [LEVELS[name], tables];
    return levels.slice(1).flatMap((count, below) =>
      sources.map((source) => {
        const [from, to] = [below, below + 1].map((level) => source.with(axis, level));
        tables = [...tables, to];
        const keys = names.map((key) => (key === name ? `${key} // ${levels[below] / count} AS ${key}` : key));
        return `CREATE OR REPLACE TABLE t_${to.join('_')} AS SELECT ${keys}, sum(v) v FROM t_${from.join('_')} GROUP BY 1, 2, 3`;
      }),
    );
  });
  const sums = tables.map((levels) => `(SELECT sum(v) FROM t_${levels.join('_')})`);
  return { store: statements.join(';'), sum: `SELECT ${sums.join(' + ')}` };
}

export async function numberFrom(connection: DuckDBConnection, query: string): Promise<number> {
  return Number((await connection.runAndReadAll(query)).getRows()[0][0]);
}
