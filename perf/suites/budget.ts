import { DuckDBInstance } from '@duckdb/node-api';
import { Engine } from 'prorata';
import { CELLS, DIMENSIONS, defineCube, LEVELS, TO_TOP } from '../budget-cube.ts';
import { agree, batch, median, numpy, type Row, type Suite, time, timeAsync } from '../suite.ts';

type Peer = Record<`${'blind' | 'aggregate' | 'allocate' | 'formula'}${'Ms' | 'Total'}` | 'plainFormulaMs', number>;

const REPEATS = 5;
const MEGABYTE = 1e6;
const PLAIN = 'COMMAS = NO; DECIMALS = 255\n';
/** Writing every cell makes the next AGGREGATE a full one. */
const touch = (variable: string): string => `${variable} = ${variable}\n`;
const rollUp = (variable: string): string => `AGGREGATE ${variable} USING roll\n`;
const RAISE = `${TO_TOP}sales = sales * 1.1\n`;
const SPREAD = 'ALLOCATE sales USING spread\n';
const FORMULA = 'c = sales * 1.1 + b\n';

/** Every combination of levels is one GROUP BY of the stored table one level below it. */
async function duckdbTotals(): Promise<{ ms: number; total: number }> {
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  await connection.run(`CREATE TABLE t_0_0_0 AS
    WITH seeded AS (SELECT *, ((store + 1) * 7919 + (product + 1) * 10007 + (period + 1) * 131 + (store + 1) * (product + 1)) % 46337 AS seed
      FROM range(36) c(period), range(1000) b(product), range(500) a(store))
    SELECT store::SMALLINT store, product::SMALLINT product, period::SMALLINT period, (seed * seed % 1009 + 1)::DOUBLE v
    FROM seeded WHERE seed * seed % 1009 >= 404 ORDER BY period, product, store`);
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
  const ms = await timeAsync(() => connection.run(statements.join(';')));
  const sums = tables.map((levels) => `(SELECT sum(v) FROM t_${levels.join('_')})`);
  const [[total]] = (await connection.runAndReadAll(`SELECT ${sums.join(' + ')}`)).getRows();
  connection.closeSync();
  instance.closeSync();
  return { ms, total: Number(total) };
}

function inLibrary(): Record<'aggregate' | 'allocate' | 'formula', number> {
  const engine = new Engine();
  engine.run(
    `${DIMENSIONS}${defineCube('sales')}DEFINE b <store product period>; DEFINE c <store product period>; b = sales + 1`,
  );
  const timed = (dml: string, before = ''): number =>
    time(
      () => engine.run(dml),
      () => engine.run(before),
    );
  const times = {
    aggregate: timed(rollUp('sales'), touch('sales')),
    formula: timed(FORMULA),
    allocate: timed(SPREAD, RAISE),
  };
  engine.close();
  return times;
}

/** The rows for memory give megabytes in place of milliseconds. */
async function memoryRows(peakBytes: number): Promise<Row[]> {
  const cycle = 'DEFINE big <store product period>; big = store + product; DELETE big\n';
  const [once, often] = [await batch(DIMENSIONS + cycle), await batch(DIMENSIONS + cycle.repeat(20))];
  const allowed = (1.3 * 3 * CELLS * 8) / MEGABYTE + 150;
  return [
    {
      work: 'peak MB of that batch run',
      ms: peakBytes / MEGABYTE,
      peer: "1.3 x its variables' bytes + 150 MB",
      peerMs: allowed,
      goal: 1,
    },
    {
      work: 'peak MB: define, fill and delete a cube 20 times',
      ms: often.peakBytes / MEGABYTE,
      peer: 'once',
      peerMs: once.peakBytes / MEGABYTE,
      goal: 0.9,
    },
  ];
}

export const budget: Suite = {
  name: 'budget',
  async run(table) {
    const peer = numpy<Peer>('budget.py');
    const duckdb = await duckdbTotals();
    const run = await batch(
      [
        PLAIN + DIMENSIONS + defineCube('sales'),
        `${rollUp('sales')}SHOW TOTAL(sales)\n${(touch('sales') + rollUp('sales')).repeat(REPEATS)}`,
        `DEFINE b <store product period>; DEFINE c <store product period>; b = sales + 1\n${FORMULA.repeat(REPEATS + 1)}SHOW TOTAL(c)\n`,
        `${RAISE + SPREAD}ALLSTAT; SHOW TOTAL(sales * sales)\n${(RAISE + SPREAD).repeat(REPEATS)}`,
      ].join(''),
    );
    const full = await batch(
      `${PLAIN + DIMENSIONS + defineCube('sales', 'DECIMAL', 0)}${(touch('sales') + rollUp('sales')).repeat(REPEATS + 1)}SHOW TOTAL(sales)`,
    );
    const [aggregated, computed, allocated] = run.lines.map(Number);
    agree('AGGREGATE', aggregated, peer?.aggregateTotal);
    agree('AGGREGATE', aggregated, duckdb.total);
    agree('the formula', computed, peer?.formulaTotal);
    agree('ALLOCATE', allocated, peer?.allocateTotal);
    agree('AGGREGATE with no NA', Number(full.lines[0]), peer?.blindTotal);

    const library = inLibrary();
    const rows = (
      work: string,
      [first, ...again]: number[],
      against: Omit<Row, 'work' | 'ms'>,
      journalled?: number,
    ): Row[] => [
      { work: `${work}: batch, first run`, ms: first, ...against },
      { work: `${work}: batch, again`, ms: median(again), ...against },
      ...(journalled
        ? [{ work: `${work}: library`, ms: journalled, peer: 'batch, again', peerMs: median(again), goal: 1 / 2 }]
        : []),
    ];
    const [rolls, formulas] = [run.timesOf('AGGREGATE'), run.timesOf('c =')];
    table.push(
      ...rows(
        'AGGREGATE, 40% NA',
        rolls,
        { peer: 'NumPy, NA-aware', peerMs: peer?.aggregateMs, goal: 3 },
        library.aggregate,
      ),
      {
        work: 'AGGREGATE, 40% NA: batch, first run',
        ms: rolls[0],
        peer: 'DuckDB, storing the same totals',
        peerMs: duckdb.ms,
        goal: 2,
      },
      ...rows('AGGREGATE, no NA', full.timesOf('AGGREGATE'), {
        peer: 'NumPy, blind to NA',
        peerMs: peer?.blindMs,
        goal: 2,
      }),
      ...rows(
        'ALLOCATE from the top',
        run.timesOf('ALLOCATE'),
        { peer: 'NumPy, NA-aware', peerMs: peer?.allocateMs, goal: 3 },
        library.allocate,
      ),
      ...rows(
        'c = a * 1.1 + b',
        formulas,
        { peer: 'NumPy, as written', peerMs: peer?.plainFormulaMs, goal: 1 },
        library.formula,
      ),
      {
        work: 'c = a * 1.1 + b: batch, again',
        ms: median(formulas.slice(1)),
        peer: 'NumPy, into an existing array',
        peerMs: peer?.formulaMs,
        goal: 1,
      },
      ...(await memoryRows(run.peakBytes)),
    );
  },
};
