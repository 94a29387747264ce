// The quality cube of dml/quality beside DuckDB: the load, the twelve questions, and a night's changes.
import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import type { Columns } from 'prorata';
import { generate } from '../quality-data.ts';
import { ask, LEVELS, loaded, type Name, QUESTIONS, type Question, SCRIPTS, timed } from '../quality-questions.ts';
import { agree, type BatchRun, batch, inFolder, median, type Row, type Suite, time, timeAsync } from '../suite.ts';

const GIGABYTE = 2 ** 30;
const LOADS = 7;
const ALLOCATIONS = 5;

/** It groups by the finest levels first, and rolls that up. */
function sqlOf({ only = {}, measure, ...depths }: Question): string {
  const dimensions = (Object.keys(LEVELS) as Name[]).map((name) => {
    const [level = 0, value] = only[name] ?? [];
    const below = LEVELS[name].slice(level, depths[name] ?? 0);
    return { name, below, top: value ?? 'All', filter: value && `${LEVELS[name][level - 1]} = '${value}'` };
  });
  const columns = dimensions.flatMap(({ below }) => below);
  const finest = `SELECT ${columns}, sum(units) AS units, sum(back) AS back FROM cells
    WHERE ${dimensions.map(({ filter }) => filter ?? 'true').join(' AND ')} GROUP BY ALL`;
  const rollUps = dimensions.flatMap(({ below }) => (below.length > 0 ? `ROLLUP (${below})` : []));
  return `SELECT ${columns}, ${measure ? 'sum(units)::DOUBLE' : '100 * sum(back) / sum(units)'} AS x FROM (${finest}) GROUP BY ${rollUps}`;
}

/** The same rows, each named by its value of every dimension. */
function labelled(question: Question): string {
  const labels = (Object.keys(LEVELS) as Name[]).map((name) => {
    const [level = 0, value = 'All'] = question.only?.[name] ?? [];
    const below = LEVELS[name].slice(level, question[name] ?? 0).map((column) => `${column}::VARCHAR`);
    return `coalesce(${[...below.reverse(), `'${value}'`]})`;
  });
  return `SELECT concat_ws('|', ${labels}), x FROM (${sqlOf(question)})`;
}

/** DuckDB's best form of the cells: every level at hand as an enum, and the rows in the order of time. */
async function prepareCells(connection: DuckDBConnection, units: 'before' | 'after'): Promise<void> {
  const columns = Object.values(LEVELS).flat();
  await connection.run(`CREATE OR REPLACE TABLE cells AS
    SELECT d.year, d.quarter, d.month, p."group" AS family, p.name AS model, p.version, c.continent, c.country, c.city,
      c.name AS customer, f.continent AS f_continent, f.country AS f_country, f.city AS f_city, f.name AS factory,
      e.name AS fault, units, back, t.day
    FROM (SELECT day, product, customer, factory, fault, count(*)::INT AS units, count(*) FILTER (fault > 0)::INT AS back
        FROM ${units} GROUP BY ALL) t
      JOIN days d ON d.id = t.day JOIN products p ON p.id = t.product JOIN customers c ON c.id = t.customer
      JOIN factories f ON f.id = t.factory JOIN faults e ON e.id = t.fault`);
  for (const column of columns) {
    await connection.run(`CREATE TYPE ${units}_${column} AS ENUM (SELECT DISTINCT ${column} FROM cells ORDER BY 1)`);
  }
  const enums = columns.map((column) => `${column}::${units}_${column} AS ${column}`);
  await connection.run(`CREATE OR REPLACE TABLE cells AS SELECT ${enums}, units, back FROM cells ORDER BY day`);
}

async function compare(connection: DuckDBConnection, index: number, { count, keys, values }: Columns): Promise<void> {
  const theirs = new Map((await connection.runAndReadAll(labelled(QUESTIONS[index]))).getRows() as [string, number][]);
  agree(`the rows of question ${index + 1}`, count, theirs.size, 0);
  const columns = Object.keys(LEVELS).map((name) => keys[name]);
  for (let row = 0; row < count; row++) {
    const key = columns.map(({ values, indexes }) => values[indexes[row]]).join('|');
    agree(`question ${index + 1} at ${key}`, values.x[row], theirs.get(key) ?? Number.NaN, 0);
  }
}

function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

/** For each question, the median over some new processes. */
function firstAsked(folder: string): number[] {
  const runs = Array.from({ length: LOADS }, (): number[] =>
    JSON.parse(execFileSync(process.execPath, ['build/perf/first-asked.js', folder], { encoding: 'utf8' })),
  );
  return QUESTIONS.map((_, index) => median(runs.map((times) => times[index])));
}

const ALLOCATION = `DEFINE plan INTEGER <facts <period product customer factory fault>>
  AGGMAP SET roll AS DEFAULT FOR plan
  DEFINE down AGGMAP
  ALLOCMAP
  ${Object.keys(LEVELS)
    .map((name) => `RELATION ${name}.parent${name === 'period' ? "(calendar 'By month')" : ''} OPERATOR PROPORTIONAL`)
    .join('\n')}
  END
  ${Object.keys(LEVELS)
    .map((name) => `LIMIT ${name} TO '${name === 'period' ? 2008 : 'All'}'`)
    .join('\n')}
  COMMAS = NO; plan = units * 1.1; SHOW plan
  ALLOCATE plan BASIS units USING down
  AGGREGATE plan; SHOW plan`;

interface Figures {
  readonly load: number;
  readonly first: number;
  readonly allocation: number;
}

async function measure(table: Row[], millions: number, folder: string): Promise<Figures> {
  const add = (work: string, row: Omit<Row, 'work'>): unknown =>
    table.push({ work: `${millions}M rows: ${work}`, ...row });
  const instance = await DuckDBInstance.create();
  const connection = await instance.connect();
  await generate(connection, folder, millions * 1e6);
  const file = (name: string): string => `'${resolve(folder, name)}.parquet'`;
  const grouping = await timeAsync(() => {
    return connection.run(`CREATE OR REPLACE TABLE cells AS SELECT period, product, customer, factory, fault,
      sum(units)::INT AS units, sum("returns")::INT AS back FROM ${file('units')} GROUP BY ALL`);
  });

  const runs: BatchRun[] = [];
  const script = `${SCRIPTS.map((path) => `INFILE '${path}'`).join('\n')}\nCDA '${folder}'\nload.files
    load.units ${file('units')}\nAGGREGATE units returns`;
  while (runs.length < LOADS)
    runs.push(await batch(`${script}\nload.units ${file('change')}\nAGGREGATE units returns`));
  const [load, change, choice, upkeep] = ['load.units', 'AGGREGATE'].flatMap((start) => {
    return [0, 1].map((turn) => median(runs.map((run) => run.timesOf(start)[turn])));
  });
  const peak = Math.max(...runs.map(({ peakBytes }) => peakBytes)) / GIGABYTE;
  add('IMPORT from Parquet', { ms: load, peer: 'DuckDB, grouping that file', peerMs: grouping, goal: 1 / 2 });
  add('AGGREGATE with PRECOMPUTE AUTO', { ms: choice });
  add('peak memory', { ms: peak, unit: 'GiB', peer: 'the limit', peerMs: 4, goal: 1 });
  add('IMPORT of a 0.1% change', { ms: change, peer: 'the full IMPORT', peerMs: load, goal: 20 });
  add('a 0.1% change, with AGGREGATE', {
    ms: change + upkeep,
    peer: 'the full load, with AGGREGATE',
    peerMs: load + choice,
    goal: 20,
  });
  const allocations: number[] = [];
  while (allocations.length < ALLOCATIONS) {
    const { lines, timesOf } = await batch(`${script}\n${ALLOCATION}`);
    agree('the leaves of an allocation', Number(lines[1]), Number(lines[0]), 0);
    allocations.push(...timesOf('ALLOCATE'));
  }
  const allocation = median(allocations);
  add("ALLOCATE a year's target to its leaves", { ms: allocation });

  await prepareCells(connection, 'before');
  const theirs: number[] = [];
  for (const question of QUESTIONS) theirs.push(await timeAsync(() => connection.run(sqlOf(question))));
  const beside = { peer: 'DuckDB', peerMs: geometricMean(theirs) };
  const [first, engine] = [firstAsked(folder), loaded(folder, true)];
  const answers = QUESTIONS.map((_, index) => ask(engine, index));
  const again = QUESTIONS.map((_, index) => time(() => ask(engine, index)));
  for (const [index, ms] of first.entries()) {
    await compare(connection, index, answers[index]);
    add(`question ${index + 1}, first asked`, { ms, peer: 'DuckDB', peerMs: theirs[index], goal: 1 });
  }
  add('the twelve, first asked', { ms: geometricMean(first), ...beside, goal: 2 });
  add('the twelve, asked again', { ms: geometricMean(again), ...beside, goal: 20 });

  const bare = loaded(folder, false);
  const unaided = QUESTIONS.map((_, index) => timed(() => ask(bare, index)));
  for (const [index, [answer]] of unaided.entries()) await compare(connection, index, answer);
  add('the twelve, first asked, with no AGGREGATE', { ms: geometricMean(unaided.map(([, ms]) => ms)), ...beside });
  bare.close();

  engine.run("load.units 'change.parquet'");
  await prepareCells(connection, 'after');
  for (const index of QUESTIONS.keys()) await compare(connection, index, ask(engine, index));
  engine.close();
  connection.closeSync();
  instance.closeSync();
  return { load: load + choice, first: first.reduce((sum, ms) => sum + ms, 0), allocation };
}

function suiteAt(name: string, sizes: readonly number[]): Suite {
  return {
    name,
    optIn: true,
    async run(table) {
      const figures: Figures[] = [];
      for (const millions of sizes) figures.push(await inFolder((folder) => measure(table, millions, folder)));
      const [small, large] = figures;
      if (!large) return;
      const peer = 'a tenth of the rows';
      table.push({ work: 'the full load', ms: large.load, peer, peerMs: small.load, goal: 1 / 12 });
      table.push({ work: 'all twelve, first asked', ms: large.first, peer, peerMs: small.first, goal: 1 / 12 });
      table.push({ work: 'the ALLOCATE', ms: large.allocation, peer, peerMs: small.allocation, goal: 1 / 12 });
    },
  };
}

export const sparse = suiteAt('sparse', [5, 50]);
export const smallSparse = suiteAt('sparse-5', [5]);
