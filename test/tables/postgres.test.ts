import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { failureOf, prorata } from '../transcript.ts';
import { cellsOf, engineWith } from './files.ts';

const password = process.env.TEST_POSTGRES_PASSWORD ?? 'made-up';
const MODEL = 'DEFINE store DIMENSION TEXT; DEFINE month DIMENSION MONTH; DEFINE sales NUMBER(18, 2) <store month>';
const LOAD = 'IMPORT sales FROM SQL query CONNECT address APPEND';
const MANY = "SELECT 's' || n % 3 AS store, DATE '2024-01-31' AS month, 0.01 AS sales FROM generate_series(1, 60000) n";
const addressOf = (at, secret = password) => `postgres://postgres:${secret}@127.0.0.1:${at}/postgres`;
let [server, port, relayPort] = [];

beforeAll(async () => {
  server = spawn(process.execPath, [join(import.meta.dirname, 'postgres-server.mjs')], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  ({ port, relayPort } = JSON.parse((await once(server.stdout, 'data'))[0]));
}, 120_000);
afterAll(() => void server.kill());
afterEach(() => void vi.unstubAllEnvs());

test('rows stream in, and add up exactly', () => {
  const { engine } = engineWith({}, MODEL);
  engine.run(LOAD, { query: MANY, address: addressOf(port) });
  expect(cellsOf(engine, 'sales')).toEqual({ 's0|JAN24': 200, 's1|JAN24': 200, 's2|JAN24': 200 });
});

test('parameters are values, and the PG variables fill in the address', () => {
  const settings = {
    PGHOST: '127.0.0.1',
    PGPORT: String(port),
    PGUSER: 'postgres',
    PGPASSWORD: password,
    PGDATABASE: 'postgres',
  };
  for (const [name, value] of Object.entries(settings)) vi.stubEnv(name, value);
  const { engine } = engineWith({}, MODEL);
  const [query, name] = [
    'SELECT $1::text AS store, $2::timestamptz AS month, $3::numeric AS sales',
    "x'; DROP TABLE y; --",
  ];
  engine.run("IMPORT sales FROM SQL query CONNECT 'postgres://' PARAMETERS (name since 1.234) APPEND", {
    query,
    name,
    since: new Date('2024-03-01'),
  });
  expect(cellsOf(engine, 'sales')).toEqual({ [`${name}|MAR24`]: 1.23 });
});

test('every digit of a long NUMERIC arrives, NULL is NA, and a hierarchy loads', () => {
  const { engine } = engineWith({}, `${MODEL}; DEFINE up RELATION store <store>`);
  const query =
    "SELECT *, '2024-01' AS month FROM (VALUES ('North', 'York', 90071992547409.91), ('North', 'Hull', NULL)) AS t (area, store, sales)";
  engine.run(`IMPORT HIERARCHY up FROM SQL query CONNECT address LEVELS 'area' 'store'; ${LOAD}`, {
    query,
    address: addressOf(port),
  });
  expect(cellsOf(engine, 'up')).toEqual({ York: 'North', Hull: 'North' });
  expect(engine.run("SHOW sales(store 'York'); SHOW sales(store 'Hull')")).toBe('90,071,992,547,409.91\nNA\n');
});

async function closedPort() {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const free = listener.address().port;
  await once(listener.close(), 'close');
  return free;
}

test('a refused connection, a failed query and a dropped connection load nothing', async () => {
  const { engine } = engineWith({}, MODEL);
  const failures = [
    [addressOf(await closedPort()), MANY, 'ECONNREFUSED'],
    [addressOf(port), MANY.replace('0.01', '1 / (n - 50000)'), 'division by zero'],
    [addressOf(relayPort), MANY, /terminated|ECONNRESET/],
    ...(process.env.TEST_POSTGRES_PORT ? [[addressOf(port, 'wrong'), MANY, 'password authentication failed']] : []),
  ];
  for (const [address, query, cause] of failures) {
    expect(() => engine.run(LOAD, { query, address })).toThrow(cause);
    expect(engine.run("SHOW OBJ(DIMMAX 'store')")).toBe('0\n');
  }
  expect(failureOf(engine, "IMPORT sales FROM SQL 'x' CONNECT 'localhost'").message).toContain('postgres://');
});

test('no password is printed', async () => {
  const load = (address) => `IMPORT x FROM SQL 'SELECT 1 AS x' CONNECT '${address}'`;
  const refused = `postgres://postgres@127.0.0.1:${await closedPort()}/?password=${password}`;
  const { stderr, status } = prorata([
    'run',
    '--timing',
    '-e',
    `DEFINE x INTEGER\n${load(addressOf(port))}\n${load(refused)}`,
  ]);
  expect([status, stderr.match(/CONNECT 'postgres/g).length]).toEqual([1, 2]);
  expect(stderr).not.toContain(password.slice(0, 7));
});
