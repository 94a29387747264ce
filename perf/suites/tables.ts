import { execFileSync } from 'node:child_process';
import { closeSync, openSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { Engine, quote } from 'prorata';
import { inDuckdb, numberFrom } from '../peers/duckdb-totals.ts';
import { agree, type BatchRun, batch, inFolder, median, type Row, type Suite, timeAsync } from '../suite.ts';

const ROWS = 5_000_000;
const ROUNDS = 5;
const MEGABYTE = 1e6;
const [STORES, PRODUCTS, MONTHS] = [100, 200, 24];

const MODEL = `COMMAS = NO
DEFINE store DIMENSION TEXT; DEFINE product DIMENSION TEXT; DEFINE month DIMENSION MONTH
DEFINE units VARIABLE INTEGER <month store product>
DEFINE revenue VARIABLE NUMBER(14, 2) <month store product>`;

/** Sales lines from a fixed seed, in no order or by store. */
function writeSales(path: string, rows: number, byStore = false): void {
  let [seed, written] = [1, 0];
  const below = (count: number): number => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * count);
  };
  const months = Array.from(
    { length: MONTHS },
    (_, at) => `${2023 + Math.floor(at / 12)}-${String((at % 12) + 1).padStart(2, '0')}`,
  );
  const line = (): string => {
    const store = byStore ? Math.floor((written++ * STORES) / rows) : below(STORES);
    const keys = `${months[below(MONTHS)]},Store ${store},P${1000 + below(PRODUCTS)}`;
    return `${keys},${1 + below(20)},${(below(100_000) / 100).toFixed(2)}\n`;
  };
  const file = openSync(path, 'w');
  writeSync(file, 'month,store,product,units,revenue\n');
  for (let done = 0; done < rows; done += 10_000) writeSync(file, Array.from({ length: 10_000 }, line).join(''));
  closeSync(file);
}

/** DuckDB groups a file into a table, with the types given. */
function groupingOf(path: string): string {
  const types = "{month: 'VARCHAR', store: 'VARCHAR', product: 'VARCHAR', units: 'INTEGER', revenue: 'DECIMAL(14, 2)'}";
  return `CREATE OR REPLACE TABLE cells AS SELECT month, store, product, sum(units) AS units, sum(revenue) AS revenue
    FROM read_csv('${path.replaceAll("'", "''")}', header = true, auto_detect = false, columns = ${types}) GROUP BY ALL`;
}

/** Like a first IMPORT, it counts loading DuckDB and not starting Node. */
const FIRST_QUERY = `const start = performance.now();
  require('@duckdb/node-api').DuckDBInstance.create().then((instance) => instance.connect())
    .then((connection) => connection.run(process.argv[1])).then(() => console.log(performance.now() - start))`;

const inNewProcess = (query: string): number =>
  Number(execFileSync(process.execPath, ['-e', FIRST_QUERY, query], { encoding: 'utf8' }));

const load = (path: string): string => `IMPORT units revenue FROM FILE ${quote(path)} APPEND`;

/** Times a first IMPORT and a later one beside DuckDB, and gives the peak memory of the first. */
async function besideDuckdb(table: Row[], work: string, path: string): Promise<number> {
  const peer = await inDuckdb(':memory:', async (connection) => ({
    ms: await timeAsync(() => connection.run(groupingOf(path))),
    cells: await numberFrom(connection, 'SELECT count(*) FROM cells'),
    revenue: await numberFrom(connection, 'SELECT sum(revenue)::DOUBLE FROM cells'),
  }));
  const engine = new Engine();
  engine.run(MODEL);
  const again = await timeAsync(async () => engine.run(load(path)));
  engine.close();
  const [runs, peerRuns]: [BatchRun[], number[]] = [[], []];
  while (runs.length < ROUNDS) {
    runs.push(await batch(`${MODEL}\n${load(path)}\nSHOW COUNT(units GT 0)\nSHOW TOTAL(revenue)`));
    peerRuns.push(inNewProcess(groupingOf(path)));
  }
  agree('the cells loaded', Number(runs[0].lines[0]), peer.cells, 0);
  agree('the revenue loaded', Number(runs[0].lines[1]), peer.revenue, 1e-15);
  const first = median(runs.map((run) => run.timesOf('IMPORT')[0]));
  const warm = { peer: 'DuckDB, warm', peerMs: peer.ms };
  table.push(
    {
      work: `${work}, first run`,
      ms: first,
      peer: 'DuckDB reading and grouping them, in a new process too',
      peerMs: median(peerRuns),
      goal: 1 / 1.5,
    },
    { work: 'the same', ms: first, ...warm },
    { work: 'again, through the library', ms: again, ...warm, goal: 1 / 1.5 },
  );
  return runs[0].peakBytes;
}

async function importing(table: Row[], folder: string): Promise<void> {
  const [large, small, sorted] = ['large', 'small', 'sorted'].map((name) => join(folder, `${name}.csv`));
  writeSales(large, ROWS);
  writeSales(small, ROWS / 4);
  writeSales(sorted, ROWS, true);
  const work = `IMPORT 5 million CSV rows, ${Math.round(statSync(large).size / MEGABYTE)} MB`;
  const [ms, peerMs] = [await besideDuckdb(table, work, large), (await batch(`${MODEL}\n${load(small)}`)).peakBytes];
  table.push({
    work: 'its peak memory',
    unit: 'MB',
    ms: ms / MEGABYTE,
    peer: 'a quarter of the rows',
    peerMs: peerMs / MEGABYTE,
  });
  await besideDuckdb(table, 'sorted by store, with the stores new', sorted);
}

async function exporting(table: Row[], folder: string): Promise<void> {
  const formats = ['csv', 'parquet', 'xlsx'];
  const file = (format: string): string => `FILE ${quote(join(folder, `out.${format}`))}`;
  const trips = formats.map((format) => {
    return `EXPORT revenue TO ${file(format)} ACROSS month\nrevenue = NA\nIMPORT revenue FROM ${file(format)} ACROSS month\nSHOW TOTAL(revenue)`;
  });
  const run = await batch(
    [
      MODEL,
      `IMPORT revenue FROM FILE ${quote(join(folder, 'large.csv'))} APPEND`,
      'SHOW TOTAL(revenue)',
      ...trips,
    ].join('\n'),
  );
  const cells = (STORES * PRODUCTS * MONTHS).toLocaleString('en-US');
  for (const [index, format] of formats.entries()) {
    agree(`the total after ${format}`, Number(run.lines[index + 1]), Number(run.lines[0]), 0);
    table.push(
      { work: `EXPORT ${cells} cells to ${format}`, ms: run.timesOf('EXPORT')[index] },
      { work: `IMPORT them from ${format}`, ms: run.timesOf('IMPORT')[index + 1] },
    );
  }
}

export const tables: Suite = {
  name: 'tables',
  run: (table) =>
    inFolder(async (folder) => {
      await importing(table, folder);
      await exporting(table, folder);
    }),
};
