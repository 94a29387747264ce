// The nightly load of dml/quality from PostgreSQL: the first night, and then nights with little or no change.
// It needs psql, and a server whose address is in PERF_POSTGRES. It makes one schema there, and drops it.
import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { DuckDBConnection } from '@duckdb/node-api';
import { inDuckdb, numberFrom } from '../peers/duckdb-totals.ts';
import { generate } from '../quality-data.ts';
import { agree, batch, inFolder, median, type Row, type Suite } from '../suite.ts';

const SCHEMA = 'prorata_perf';
const LONG_AGO = "TIMESTAMP '2011-01-01'";

const placeOf = (table: string): string => `SELECT id, name, right(city, 3)::INT FROM ${table}`;
const unitsOf = (rows: string, modified: string): string =>
  `SELECT unit, order_id, DATE '2005-01-01' + day, nullif(fault, 0), ${modified} FROM ${rows}`;
const ordersOf = (rows: string, modified: string): string =>
  `SELECT id, product, customer, factory, ${modified} FROM orders WHERE id IN (SELECT order_id FROM ${rows})`;

/** The generator's rows, as schema.sql holds them. */
const TABLES: Readonly<Record<string, string>> = {
  places: 'SELECT DISTINCT right(city, 3)::INT, continent, country, city FROM customers',
  customers: placeOf('customers'),
  factories: placeOf('factories'),
  products: 'FROM products',
  faults: 'FROM faults WHERE id > 0',
  orders: ordersOf('before', LONG_AGO),
  units: unitsOf('before', LONG_AGO),
};

/** The schema, on the server of `address`, and the generator's rows to fill it with. */
class Server {
  constructor(
    readonly address: string,
    private readonly generated: DuckDBConnection,
    private readonly folder: string,
  ) {}

  run(sql: string): void {
    const flags = ['--quiet', '--no-psqlrc', '--set=ON_ERROR_STOP=1'];
    execFileSync('psql', [...flags, this.address], {
      input: `SET client_min_messages = error; ${sql}`,
      cwd: this.folder,
    });
  }

  async fill(): Promise<void> {
    // Rows go in far sooner before the indexes, and unchecked.
    const [tables, indexes] = readFileSync('dml/quality/schema.sql', 'utf8').split(/(?=CREATE INDEX)(.*)/s);
    this.run(tables.replace(/ REFERENCES \w+/g, ''));
    for (const [table, query] of Object.entries(TABLES)) this.run(await this.copying(query, table));
    this.run(`${indexes} VACUUM ANALYZE ${Object.keys(TABLES)};`);
  }

  async change(): Promise<void> {
    const changed = 'after WHERE changed';
    this.run(`CREATE TEMP TABLE new_orders (LIKE orders); CREATE TEMP TABLE new_units (LIKE units);
      ${await this.copying(ordersOf(changed, 'now()'), 'new_orders')}
      ${await this.copying(unitsOf(changed, 'now()'), 'new_units')}
      INSERT INTO orders SELECT * FROM new_orders ON CONFLICT DO NOTHING;
      INSERT INTO units OVERRIDING SYSTEM VALUE SELECT * FROM new_units
        ON CONFLICT (id) DO UPDATE SET fault = excluded.fault, last_modified = excluded.last_modified;`);
  }

  private async copying(query: string, table: string): Promise<string> {
    await this.generated.run(
      `COPY (${query}) TO '${join(this.folder, table).replaceAll("'", "''")}.csv' (HEADER false)`,
    );
    return `\\copy ${table} FROM '${table}.csv' CSV\n`;
  }
}

/** A unit that is counted twice, or in another cell, changes these. */
async function check(workspace: string, generated: DuckDBConnection, rows: 'before' | 'after'): Promise<void> {
  const { lines } = await batch(
    `LIMIT period TO period.level 'day'; LIMIT product TO product.level 'version'; LIMIT fault REMOVE 'All'
    LIMIT customer TO customer.level 'name'; LIMIT factory TO factory.level 'name'
    COMMAS = NO; SHOW TOTAL(units * units); SHOW TOTAL(returns * returns)`,
    ...['-w', workspace],
  );
  const cells = `SELECT fault, count(*) AS units FROM ${rows} GROUP BY day, product, customer, factory, fault`;
  for (const [at, filter] of ['true', 'fault > 0'].entries()) {
    const theirs = await numberFrom(generated, `SELECT sum(units * units) FROM (${cells}) WHERE ${filter}`);
    agree('the nightly load', Number(lines[at]), theirs, 0);
  }
}

/** The whole process is timed, from its start to its exit. */
async function nights(server: Server, generated: DuckDBConnection, folder: string): Promise<number[]> {
  const [saved, workspace] = ['saved.aw', 'quality.aw'].map((name) => join(folder, name));
  const night = async (): Promise<number> => {
    copyFileSync(saved, workspace);
    const start = performance.now();
    await batch(`nightly '${server.address.replaceAll("'", '%27')}'`, '-w', workspace, '--write');
    return performance.now() - start;
  };
  const usualNight = async (): Promise<number> => median([await night(), await night(), await night()]);
  const model = ['model', 'nightly'].map((name) => `INFILE '${resolve(`dml/quality/${name}.dml`)}'\n`);
  await batch(`${model.join('')}UPDATE`, '-w', saved, '--write');
  const first = await night();
  await check(workspace, generated, 'before');
  copyFileSync(workspace, saved);
  const quiet = await usualNight();
  await server.change();
  const changed = await usualNight();
  await check(workspace, generated, 'after');
  return [first, quiet, changed];
}

function measure(millions: number, address: string, folder: string): Promise<Row[]> {
  return inDuckdb(':memory:', async (generated) => {
    await generate(generated, folder, millions * 1e6);
    const server = new Server(address, generated, folder);
    server.run(`CREATE SCHEMA ${SCHEMA}`);
    try {
      await server.fill();
      const [first, quiet, changed] = await nights(server, generated, folder);
      const beside = { peer: 'the first night', peerMs: first };
      return [
        { work: `${millions}M rows: a night with no change`, ms: quiet, ...beside },
        { work: `${millions}M rows: a night with a 0.1% change`, ms: changed, ...beside, goal: 20 },
      ];
    } finally {
      server.run(`DROP SCHEMA ${SCHEMA} CASCADE`);
    }
  });
}

function suiteAt(name: string, sizes: readonly number[]): Suite {
  return {
    name,
    optIn: true,
    async run(table) {
      if (!process.env.PERF_POSTGRES) return console.log(`PERF_POSTGRES names no server, so ${name} is skipped.`);
      const address = new URL(process.env.PERF_POSTGRES);
      address.searchParams.set('options', `-csearch_path=${SCHEMA}`);
      for (const millions of sizes)
        table.push(...(await inFolder((folder) => measure(millions, address.href, folder))));
    },
  };
}

export const nightly = suiteAt('nightly', [5, 50]);
export const smallNightly = suiteAt('nightly-5', [5]);
