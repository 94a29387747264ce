// dml/quality: the nightly load from PostgreSQL, and the twelve questions.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import pg from 'pg';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Engine } from '../dist/index.js';
import { scratchFolder } from './transcript.ts';

const SCHEMA = 'quality_test';
const ROWS = `
  INSERT INTO places VALUES (1, 'Europe', 'Sweden', 'Lund'), (2, 'Europe', 'Norway', 'Oslo'), (3, 'Asia', 'Japan', 'Kobe');
  INSERT INTO customers SELECT n, 'Customer ' || n, 1 + n % 3 FROM generate_series(1, 5) n;
  INSERT INTO factories VALUES (1, 'North', 1), (2, 'East', 3);
  INSERT INTO products SELECT n, 'Group ' || n / 3, 'Product 0' || n / 2 + 4, 'Version ' || n FROM generate_series(4, 7) n;
  INSERT INTO faults VALUES (1, 'Cracked'), (2, 'Silent');
  INSERT INTO orders SELECT n, 4 + n % 4, 1 + n % 5, 1 + n % 2, '2009-01-01' FROM generate_series(1, 12) n;
  INSERT INTO units (order_id, produced, fault, last_modified)
    SELECT 1 + n % 12, DATE '2008-03-20' + n * 7 % 23, CASE WHEN n % 11 < 2 THEN 1 + n % 11 END, '2009-01-01'
    FROM generate_series(1, 600) n`;
const CELLS = `
  SELECT produced::text || p.version || c.name || f.name || coalesce(e.name, 'None'), count(*)::int, count(fault)::int
  FROM units JOIN orders o ON o.id = order_id JOIN products p ON p.id = product JOIN customers c ON c.id = customer
    JOIN factories f ON f.id = factory LEFT JOIN faults e ON e.id = fault GROUP BY 1`;
let [server, address] = [];

/** The server takes one connection at a time, so none is kept. */
async function sql(text) {
  const client = new pg.Client(address);
  await client.connect();
  return client.query({ text, rowMode: 'array' }).finally(() => client.end());
}

beforeAll(async () => {
  const script = join(import.meta.dirname, 'tables/postgres-server.mjs');
  server = spawn(process.execPath, [script], { stdio: ['pipe', 'pipe', 'inherit'] });
  const { port } = JSON.parse((await once(server.stdout, 'data'))[0]);
  const password = process.env.TEST_POSTGRES_PASSWORD ?? 'made-up';
  address = `postgres://postgres:${password}@127.0.0.1:${port}/postgres?options=-csearch_path%3D${SCHEMA}`;
  const schema = readFileSync('dml/quality/schema.sql', 'utf8');
  await sql(
    `DROP SCHEMA IF EXISTS ${SCHEMA} CASCADE; CREATE SCHEMA ${SCHEMA}; SET search_path = ${SCHEMA}; ${schema} ${ROWS}`,
  );
}, 120_000);
afterAll(() => void server.kill());

test('each night brings the cube to what the tables hold, and reads only what it must', async () => {
  const directory = scratchFolder();
  const inWorkspace = (work) => {
    const notices = [];
    const engine = new Engine({ directory, onNotice: (line) => notices.push(line) });
    engine.attach('quality.aw', { write: true });
    try {
      return work(engine, notices);
    } finally {
      engine.close();
    }
  };
  inWorkspace((engine) => {
    for (const name of ['model', 'nightly', 'queries']) engine.runFile(resolve(`dml/quality/${name}.dml`));
    engine.run('UPDATE');
  });

  /** Returns how many rows each load of cells has read. */
  async function night(change) {
    await sql(
      `UPDATE units SET last_modified = '2009-01-01'; UPDATE orders SET last_modified = '2009-01-01'; ${change}`,
    );
    const expected = (await sql(CELLS)).rows.map(String).sort();
    return inWorkspace((engine, notices) => {
      engine.run('CALL nightly(server)', { server: address });
      const loads = notices
        .filter((line) => line.includes('UNITS:'))
        .map((line) => Number(/(\d+) rows? read/.exec(line)[1]));
      engine.run(`LIMIT period TO period.level 'day'; LIMIT product TO product.level 'version'; LIMIT fault REMOVE 'All'
        LIMIT customer TO customer.level 'name'; LIMIT factory TO factory.level 'name'`);
      const cells = engine.rows({ units: 'units', returns: 'returns' }).map((row) => {
        return String([row.period + row.product + row.customer + row.factory + row.fault, row.units, row.returns]);
      });
      expect(cells.sort()).toEqual(expected);
      return loads;
    });
  }

  const touch = (change, id) => `UPDATE units SET ${change}, last_modified = now() WHERE id = ${id}`;
  const [full] = await night('');
  expect(full).toBeGreaterThan(250);
  expect(await night('')).toEqual([1]);
  expect(await night(touch('fault = 1', 2))).toEqual([3]);
  expect(await night("INSERT INTO units (order_id, produced) VALUES (3, '2009-01-02')")).toEqual([2]);
  expect(await night(touch('fault = 2', 601))).toEqual([3]);
  expect(await night(touch('fault = 1', 601))).toEqual([3, 4]);
  expect(await night(touch("produced = '2008-03-21'", 601))).toHaveLength(3);
  expect(await night('DELETE FROM units WHERE id < 4')).toHaveLength(3);
  expect(await night('UPDATE orders SET customer = 5, last_modified = now() WHERE id = 1')).toHaveLength(3);

  const [[percent]] = (
    await sql("SELECT 100.0::float * count(fault) / count(*) FROM units WHERE produced >= '2008-04-01'")
  ).rows;
  inWorkspace((engine) => {
    for (let number = 1; number <= 12; number++) expect(engine.run(`answer ${number}`)).toContain('2008-Q2');
    engine.run('question 12');
    expect(engine.value("percent(period '2008-Q2' customer 'All')")).toBeCloseTo(percent, 10);
  });
}, 120_000);
