// The data of dml/quality, made by DuckDB as Parquet files. Every draw is a hash of a row's number and the seed.
import { join } from 'node:path';
import type { DuckDBConnection } from '@duckdb/node-api';

const DAYS = 2191;
const PRODUCTION_DAYS = 100;
const [SMALLEST_ORDER, LARGEST_ORDER] = [10, 5000];

/** 5 continents, 40 countries and 300 cities. */
const placeOf = (city: string): string =>
  `'Continent ' || (${city}) // 60 AS continent, printf('Country %02d', (${city}) * 2 // 15) AS country, printf('City %03d', ${city}) AS city`;

const DIMENSIONS: Readonly<Record<string, string>> = {
  days: `SELECT id, strftime(d, '%Y') AS year, strftime(d, '%Y-Q') || quarter(d) AS quarter, strftime(d, '%Y-%m') AS month,
      isoyear(d) || ' weeks' AS "week year", printf('%d-W%02d', isoyear(d), week(d)) AS week, d AS day
    FROM (SELECT id, DATE '2005-01-01' + id::INT AS d FROM range(${DAYS}) t(id))`,
  products: `SELECT id, 'Group ' || id // 20 AS "group", printf('Product %02d', id // 4) AS name,
    printf('Product %02d v%d', id // 4, id % 4 + 1) AS version FROM range(120) t(id)`,
  customers: `SELECT id, ${placeOf('id // 12')}, printf('Customer %04d', id) AS name FROM range(3600) t(id)`,
  factories: `SELECT id, ${placeOf('id // 2 * 50 + id % 2')}, printf('Factory %02d', id) AS name FROM range(12) t(id)`,
  faults: `SELECT id, if(id = 0, 'None', printf('Error %02d', id)) AS name FROM range(16) t(id)`,
};

/** From ids to what a file holds. */
const named = (table: string, measures: string): string =>
  `SELECT d.day AS period, p.version AS product, c.name AS customer, f.name AS factory, e.name AS fault, ${measures}
  FROM ${table} t JOIN days d ON d.id = t.day JOIN products p ON p.id = t.product JOIN customers c ON c.id = t.customer
    JOIN factories f ON f.id = t.factory JOIN faults e ON e.id = t.fault`;

/**
 * Writes the dimensions, `units.parquet` with a row for each unit, and `change.parquet`. That has the cells that the
 * nightly query gives after a thousandth of the rows has changed: half are new orders, and half are units from all
 * over the cube that have come back. The connection keeps the dimensions as tables, and `before` and `after` as views.
 */
export async function generate(connection: DuckDBConnection, folder: string, rows: number, seed = 1): Promise<void> {
  const copy = (query: string, name: string): Promise<unknown> =>
    connection.run(`COPY (${query}) TO '${join(folder, name).replaceAll("'", "''")}.parquet'`);
  for (const [name, query] of Object.entries(DIMENSIONS)) {
    await connection.run(`CREATE TABLE ${name} AS ${query}`);
    await copy(`FROM ${name} ORDER BY id`, name);
  }
  const added = Math.round(rows / 2000);
  await connection.run(`
    CREATE MACRO draw(number, purpose, count) AS (hash(xor(hash(number * 8 + purpose), hash(${seed}))) % count::UBIGINT)::INT;
    CREATE TABLE orders AS
      SELECT *, (sum(size) OVER (ORDER BY id) - size)::BIGINT AS first FROM (
        SELECT id, ${SMALLEST_ORDER} + draw(id, 0, ${LARGEST_ORDER - SMALLEST_ORDER + 1}) AS size, draw(id, 1, 120) AS product,
          draw(id, 2, 3600) AS customer, draw(id, 3, 12) AS factory, draw(id, 4, ${DAYS - PRODUCTION_DAYS + 1}) AS start
        FROM range(${Math.ceil(rows / 2000) + 100}) t(id));
    CREATE TABLE made AS
      SELECT first + place AS unit, id AS order_id, (start + place * ${PRODUCTION_DAYS} // size)::INT AS day, product, customer, factory,
        if(draw(first + place, 5, 10) = 0, 1 + draw(first + place, 6, 15), 0) AS fault
      FROM (SELECT *, unnest(range(size)) AS place FROM orders) WHERE first + place < ${rows + added};
    CREATE VIEW before AS FROM made WHERE unit < ${rows};
    CREATE VIEW after AS
      SELECT * REPLACE (if(back, 1 + draw(unit, 6, 15), fault) AS fault), back OR unit >= ${rows} AS changed
      FROM (SELECT *, fault = 0 AND draw(unit, 7, 1800) = 0 AS back FROM made)`);
  await copy(named('before', '1 AS units, (t.fault > 0)::INT AS returns'), 'units');
  const cells = `(WITH listed AS (SELECT DISTINCT day, product, customer, factory, unnest([fault, 0]) AS fault FROM after WHERE changed),
    counts AS (SELECT day, product, customer, factory, fault, count(*) AS units, count(*) FILTER (fault > 0) AS returns
      FROM after SEMI JOIN listed USING (day, product, customer, factory, fault) GROUP BY ALL)
    FROM listed LEFT JOIN counts USING (day, product, customer, factory, fault))`;
  await copy(`${named(cells, 'units, returns')} ORDER BY ALL`, 'change');
}
