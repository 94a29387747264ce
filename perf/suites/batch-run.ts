// A night's run on the budget cube, from the start of the process to its end: load, roll up, spread, roll up, save.
import { join } from 'node:path';
import { quote } from 'prorata';
import { DIMENSIONS, TO_TOP } from '../budget-cube.ts';
import { inDuckdb, numberFrom, totalsSql } from '../peers/duckdb-totals.ts';
import { agree, batch, inFolder, type Suite, timeAsync } from '../suite.ts';

const ROWS = 5_000_000;
const sqlText = (text: string): string => `'${text.replaceAll("'", "''")}'`;

function writeRows(file: string): Promise<unknown> {
  const key = (name: string, count: number): string =>
    `'${name}.0.' || hash(i * 1000 + ${count}) % ${count} AS ${name}`;
  const keys = [key('store', 500), key('product', 1000), key('period', 36)];
  const rows = `SELECT ${keys}, (hash(i) % 100000 / 100)::DECIMAL(9, 2) AS sales FROM range(${ROWS}) t(i)`;
  return inDuckdb(':memory:', (connection) => connection.run(`COPY (${rows}) TO ${sqlText(file)}`));
}

/** In proportion all the way down, a spread is one factor a year, so DuckDB is let off with scaling the leaves. */
function jobInDuckdb(file: string, saved: string): Promise<number> {
  const totals = totalsSql();
  const keys = ['store', 'product', 'period'].map((name) => `${name}[${name.length + 4}:]::SMALLINT AS ${name}`);
  const columns = "{store: 'VARCHAR', product: 'VARCHAR', period: 'VARCHAR', sales: 'DOUBLE'}";
  return inDuckdb(':memory:', async (connection) => {
    await connection.run(`CREATE TABLE t_0_0_0 AS SELECT ${keys}, sum(sales) v
        FROM read_csv(${sqlText(file)}, header = true, auto_detect = false, columns = ${columns}) GROUP BY ALL;
      ${totals.store};
      CREATE OR REPLACE TABLE t_0_0_0 AS SELECT l.store, l.product, l.period, l.v * (y.v * 1.1 / y.v) v
        FROM t_0_0_0 l JOIN t_3_3_2 y ON y.period = l.period // 12;
      ${totals.store};
      ATTACH ${sqlText(saved)} AS saved; COPY FROM DATABASE memory TO saved; DETACH saved`);
    return numberFrom(connection, totals.sum);
  });
}

export const batchRun: Suite = {
  name: 'batch-run',
  run: (table) =>
    inFolder(async (folder) => {
      const file = join(folder, 'sales.csv');
      await writeRows(file);
      const job = `${DIMENSIONS}DEFINE sales <store product period>
IMPORT sales FROM FILE ${quote(file)}
AGGREGATE sales USING roll
${TO_TOP}sales = sales * 1.1
ALLOCATE sales USING spread
ALLSTAT; AGGREGATE sales USING roll
UPDATE
COMMAS = NO; SHOW TOTAL(sales)`;
      let [runs, ours, theirs] = [0, 0, 0];
      const ms = await timeAsync(async () => {
        ours = Number((await batch(job, '--write', '-w', join(folder, `${runs++}.aw`))).lines[0]);
      });
      const peerMs = await timeAsync(async () => {
        theirs = await jobInDuckdb(file, join(folder, `${runs++}.duckdb`));
      });
      agree('the batch run', ours, theirs);
      const work = 'a batch run: load 5 million CSV rows, roll up, spread, roll up, save';
      table.push({ work, ms, peer: 'the same job in DuckDB', peerMs, goal: 3 });
    }),
};
