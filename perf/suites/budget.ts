// AGGREGATE, ALLOCATE and formulas on the budget cube, and on cubes a tenth and ten times its size.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { Engine } from 'prorata';
import { CELLS, DIMENSIONS, defineCube, defineDimensions, TO_TOP, withProducts } from '../budget-cube.ts';
import { inDuckdb, numberFrom, totalsSql } from '../peers/duckdb-totals.ts';
import {
  agree,
  type BatchRun,
  batch,
  inFolder,
  median,
  numpy,
  type Row,
  type Suite,
  time,
  timeAsync,
} from '../suite.ts';

const USUAL_POWER = 3;
const MEGABYTE = 1e6;
const ROLL_UP = 'AGGREGATE sales USING roll';
const OTHER_CUBES = 'DEFINE b <store product period>; DEFINE c <store product period>; b = sales + 1; c = b';

interface Work {
  readonly name: string;
  /** What peers/budget.py calls it. */
  readonly key: 'aggregate' | 'blind' | 'formula' | 'long' | 'choice' | 'allocate';
  readonly statement: string;
  readonly once?: string;
  /** Runs before each run of the statement. Writing every cell makes the next AGGREGATE a full one. */
  readonly each?: string;
  readonly answer: string;
  readonly goal: number;
}

const AGGREGATION = { statement: ROLL_UP, each: 'sales = sales', answer: 'TOTAL(sales)' };
const FORMULA = { answer: 'TOTAL(c)', goal: 2 };
const WITHOUT_NA: Work = { ...AGGREGATION, name: 'AGGREGATE, no NA', key: 'blind', goal: 2 };
const WORKS: readonly Work[] = [
  { ...AGGREGATION, name: 'AGGREGATE, 40% NA', key: 'aggregate', goal: 8 },
  { ...FORMULA, name: 'c = a * 1.1 + b', key: 'formula', once: OTHER_CUBES, statement: 'c = sales * 1.1 + b' },
  {
    ...FORMULA,
    name: 'a formula of nine operators',
    key: 'long',
    statement: 'c = (sales - b) * (sales + b) / (b + 1) + sales * 0.25 - b * 3',
  },
  { ...FORMULA, name: 'IF on scattered data', key: 'choice', statement: 'c = IF sales GT 700 THEN sales * 0.9 ELSE b' },
  {
    name: 'ALLOCATE from the top',
    key: 'allocate',
    each: `${TO_TOP}sales = sales * 1.1`,
    statement: 'ALLOCATE sales USING spread',
    answer: 'TOTAL(sales * sales)',
    goal: 6,
  },
];

type Peer = Record<`${Work['key']}${'Ms' | 'Total'}`, number>;

function setUp(power: number, works: readonly Work[]): string {
  const levels = withProducts(power);
  const cube = defineCube('sales', 'DECIMAL', works.includes(WITHOUT_NA) ? 0 : 0.4, levels);
  return `COMMAS = NO; DECIMALS = 255\n${defineDimensions(levels)}${cube}`;
}

/** Runs each work once in each of some processes, since a batch run has no second try. */
async function inBatches(power: number, works: readonly Work[], peer: Peer | undefined): Promise<BatchRun[]> {
  const steps = works.map(
    ({ once = '', each = '', statement, answer }) => `${once}\n${each}\n${statement}\nALLSTAT; SHOW ${answer}\n`,
  );
  const runs: BatchRun[] = [];
  while (runs.length < (power > USUAL_POWER ? 1 : 5)) runs.push(await batch(setUp(power, works) + steps.join('')));
  for (const [at, { name, key }] of works.entries()) agree(name, Number(runs[0].lines[at]), peer?.[`${key}Total`]);
  return runs;
}

function firstRun(runs: readonly BatchRun[], { statement }: Work): number {
  return median(runs.map(({ timesOf }) => timesOf(statement)[0]));
}

async function besideNumpy(power: number, suffix = ''): Promise<{ rows: Row[]; runs: BatchRun[] }> {
  process.env.PRODUCT_POWER = `${power}`;
  const peer = numpy<Peer>('budget.py');
  const [runs, full] = [await inBatches(power, WORKS, peer), await inBatches(power, [WITHOUT_NA], peer)];
  const rows = WORKS.toSpliced(1, 0, WITHOUT_NA).map((work) => ({
    work: work.name + suffix,
    ms: firstRun(work === WITHOUT_NA ? full : runs, work),
    peer: work === WITHOUT_NA ? 'NumPy, blind to NA' : 'NumPy',
    peerMs: peer?.[`${work.key}Ms`],
    goal: work.goal,
  }));
  return { rows, runs };
}

function duckdbTotals(): Promise<{ ms: number; total: number }> {
  return inDuckdb(':memory:', async (connection) => {
    await connection.run(`CREATE TABLE t_0_0_0 AS
      WITH seeded AS (SELECT *, ((store + 1) * 7919 + (product + 1) * 10007 + (period + 1) * 131 + (store + 1) * (product + 1)) % 46337 AS seed
        FROM range(36) c(period), range(1000) b(product), range(500) a(store))
      SELECT store::SMALLINT store, product::SMALLINT product, period::SMALLINT period, (seed * seed % 1009 + 1)::DOUBLE v
      FROM seeded WHERE seed * seed % 1009 >= 404 ORDER BY period, product, store`);
    const { store, sum } = totalsSql();
    return { ms: await timeAsync(() => connection.run(store)), total: await numberFrom(connection, sum) };
  });
}

/** Undefined where there is no C compiler with OpenMP. */
function memoryLimits(): Promise<{ formulaMs: number; scalingMs: number } | undefined> {
  return inFolder((folder) => {
    const program = join(folder, 'memory');
    if (spawnSync('cc', ['-O3', '-march=native', '-fopenmp', '-o', program, 'perf/peers/memory.c']).status !== 0)
      return undefined;
    return JSON.parse(spawnSync(program, [`${CELLS}`], { encoding: 'utf8' }).stdout);
  });
}

/** Once warm, with the journal keeping old contents, and without. */
function journalRows(): Row[] {
  const works = WORKS.filter(({ key }) => key !== 'long' && key !== 'choice');
  const [kept, bare] = [false, true].map((isBatch) => {
    const engine = new Engine({ batch: isBatch });
    engine.run(setUp(USUAL_POWER, works));
    const times = works.map(({ once = '', each = '', statement }) => {
      engine.run(once);
      return time(
        () => engine.run(statement),
        () => engine.run(each),
      );
    });
    engine.close();
    return times;
  });
  return works.map(({ name }, at) => ({
    work: `${name}, in the library`,
    ms: kept[at],
    peer: 'with no journal',
    peerMs: bare[at],
    goal: 1 / 2,
  }));
}

async function memoryRows(peakBytes: number): Promise<Row[]> {
  const cycle = 'DEFINE big <store product period>; big = store + product; DELETE big\n';
  const [once, often] = [await batch(DIMENSIONS + cycle), await batch(DIMENSIONS + cycle.repeat(20))];
  const row = (work: string, bytes: number, peer: string, allowed: number, goal: number): Row => {
    return { work, ms: bytes / MEGABYTE, unit: 'MB', peer, peerMs: allowed / MEGABYTE, goal };
  };
  return [
    row(
      'peak memory with three cubes',
      peakBytes,
      '1.3 x their bytes + 150 MB',
      1.3 * 3 * CELLS * 8 + 150 * MEGABYTE,
      1,
    ),
    row('peak memory: define, fill and delete a cube 20 times', often.peakBytes, 'once', once.peakBytes, 0.9),
  ];
}

export const budget: Suite = {
  name: 'budget',
  async run(table) {
    const { rows, runs } = await besideNumpy(USUAL_POWER);
    const [duckdb, limits] = [await duckdbTotals(), await memoryLimits()];
    agree('AGGREGATE', Number(runs[0].lines[0]), duckdb.total);
    const [aggregation, , formula, , , allocation] = rows;
    const inPlace = { peer: 'C, only scaling the cube in place', peerMs: limits?.scalingMs, goal: undefined };
    table.push(
      ...rows,
      { ...aggregation, peer: 'DuckDB, storing the same totals', peerMs: duckdb.ms, goal: 50 },
      { ...formula, peer: 'a C loop on all cores', peerMs: limits?.formulaMs, goal: 1 / 1.25 },
      { ...aggregation, ...inPlace },
      { ...allocation, ...inPlace },
      ...journalRows(),
      ...(await memoryRows(runs[0].peakBytes)),
    );
  },
};

export const smallBudget: Suite = {
  name: 'small-budget',
  run: async (table) => void table.push(...(await besideNumpy(USUAL_POWER - 1, ', 3 million cells')).rows),
};

export const largeBudget: Suite = {
  name: 'large-budget',
  optIn: true,
  run: async (table) => void table.push(...(await besideNumpy(USUAL_POWER + 1, ', 315 million cells')).rows),
};
