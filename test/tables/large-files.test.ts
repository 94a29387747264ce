// A large file is added up by DuckDB, or scanned by it, and must load just as it does when parsed a row at a time.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failureOf } from '../transcript.ts';
import { cellsOf, engineWith } from './files.ts';

const ROWS = 110_000;
const PADDING = 'x'.repeat(56);
const MODEL = `DEFINE store DIMENSION TEXT; DEFINE month DIMENSION MONTH
  DEFINE units INTEGER <month store>; DEFINE sales NUMBER(14, 2) <SPARSE <month store>>`;

/** Stores come in runs, and not in the order of their names. */
const storeOf = (row) => `Store number ${(Math.floor(row / 10_000) * 7) % 11}`;

function table(last = '', spell = (cents) => (cents / 100).toFixed(2)) {
  const line = (_, row) => `${storeOf(row)};2024-${1 + (row % 12)};${row % 5};${spell((row * 37) % 9999)};${PADDING}\n`;
  return `Store;Month;Units;Sales;Note\n${Array.from({ length: ROWS }, line).join('')}${last}`;
}

function expected(extra = {}) {
  const sums = {};
  for (let row = 0; row < ROWS; row++) sums[storeOf(row)] = (sums[storeOf(row)] ?? 0) + ((row * 37) % 9999);
  for (const [store, cents] of Object.entries(extra)) sums[store] = (sums[store] ?? 0) + cents;
  return Object.entries(sums).map(([store, cents]) => [store, cents / 100]);
}

const totals = (engine) => Object.entries(cellsOf(engine, 'TOTAL(sales store)'));
const LOAD = "IMPORT units sales FROM FILE 'a.csv' APPEND";

test.each([
  ['plain rows', table(), {}],
  ['decimal commas', table('', (cents) => (cents / 100).toFixed(2).replace('.', ',')), {}],
  ['another spelling of a key', table(' store NUMBER 0 ;Jan 2024;1;5.00;\n'), { 'Store number 0': 500 }],
  ['more decimals late in the file', table('Late;2024-1;1;0.004;\nLate;2024-1;1;0.004;\n'), { Late: 1 }],
  ['an amount in brackets', table('Late;2024-1;1;(1,000.50);\n'), { Late: -100_050 }],
  ['a row without its last field', table('Late;2024-1;1;2\n'), { Late: 200 }],
  ['Windows-1252 in its last row', Buffer.from(table('Büro;2024-1;1;2;\n'), 'latin1'), { Büro: 200 }],
])('a large file with %s', (_, content, extra) => {
  const { engine, notices } = engineWith({ 'a.csv': content }, `${MODEL}\n${LOAD}`);
  expect(totals(engine)).toEqual(expected(extra));
  expect(notices[0]).toContain(`${(String(content).split('\n').length - 2).toLocaleString('en-US')} rows read`);
});

test.each(['Sales\r\n\r\n', 'Sales\r', 'Pipes; "large\n'])('a large file under the title %j', (title) => {
  const { engine } = engineWith({ 'a.csv': title + table() }, `${MODEL}\n${LOAD}`);
  expect(totals(engine)).toEqual(expected());
});

test.each([
  ['Late;2024-1;1;1,5;\n', "but '0.00' (a.csv, line 2, column 'Sales') has a decimal point"],
  ['Late;2024-1;1.000;1;\n', "line 110002, column 'Units': '1.000' is ambiguous"],
  ['Late;2024-1;1;2024_01;\n', "line 110002, column 'Sales': '2024_01' is not a number"],
  ['Late;2024-13;1;1;\n', "line 110002, column 'Month'"],
])('the error in a large file that ends in %j has its line', (last, message) => {
  const { engine } = engineWith({ 'a.csv': table(last) }, MODEL);
  expect(failureOf(engine, LOAD).message).toContain(message);
  expect(engine.evaluate("OBJ(DIMMAX 'store')").values).toEqual([0]);
});

test('a large Parquet file loads in its order, reports progress, and places its bad rows', () => {
  const tasks = [];
  const { engine, directory } = engineWith({ 'a.csv': table('Late;never;1;1;\n') }, MODEL, {
    onProgress: ({ task }) => tasks.push(task),
  });
  const copy = (name, where) => {
    const query = `COPY (SELECT Store, Month, Units::SMALLINT AS Units, Sales FROM 'a.csv' WHERE ${where}) TO '${join(directory, name)}'`;
    engine.run('IMPORT count FROM SQL query', { query });
  };
  engine.run('DEFINE count INTEGER');
  copy('good.parquet', "Store <> 'Late'");
  copy('bad.parquet', 'true');
  engine.run("IMPORT units sales FROM FILE 'good.parquet' APPEND");
  expect(totals(engine)).toEqual(expected());
  expect(tasks).toContain('Reading good.parquet: 110,000 rows');
  engine.run("IMPORT sales FROM FILE 'bad.parquet' APPEND REJECTS 'bad.csv'");
  expect(totals(engine)).toEqual(expected());
  expect(readFileSync(join(directory, 'bad.csv'), 'utf8')).toContain('\n110001,');
});

test('a large file whose rows seldom share a key keeps its order of values, its count and its total', () => {
  const keys = (row) => [`Shop ${(row * 7) % 1999}`, `An item called ${(row * 13) % 2003}`];
  const rows = Array.from({ length: ROWS }, (_, row) => `${keys(row).join(';')};${(row % 1000) + 1e6}.1;${PADDING}\n`);
  const { engine, notices } = engineWith(
    { 'a.csv': `Shop;Item;Sold;Note\n${rows.join('')}${rows[0]};;;\n` },
    `DEFINE shop DIMENSION TEXT; DEFINE item DIMENSION TEXT; DEFINE sold DECIMAL <SPARSE <shop item>>
    IMPORT sold FROM FILE 'a.csv' APPEND`,
  );
  expect(engine.evaluate('item').values).toEqual(Array.from({ length: 2003 }, (_, row) => keys(row)[1]));
  expect(engine.value("sold(shop 'Shop 0' item 'An item called 0')")).toBe(2_000_000.2);
  expect(notices[0]).toContain('110,000 cells, total 110,055,956,000.1;');
});

test('values that come late in a large file are added in its order, after those that were there', () => {
  const late = ['Z', 'store number 3', 'Old 2', 'A store with a long name', 'B', 'z', 'Old 1', 'C'];
  const { engine } = engineWith(
    {
      'a.csv': table(`${late.map((store) => `${store};2024-1;1;1;\n`).join('')};;;;\n`).replace(
        /Store number(.*)/g,
        'S$1 and more padding',
      ),
    },
    `${MODEL}\nMAINTAIN store ADD 'Old 1' 'S 10' 'Old 2'\n${LOAD}`,
  );
  const early = [0, 7, 3, 6, 2, 9, 5, 1, 8, 4].map((number) => `S ${number}`);
  const added = ['Z', 'store number 3', 'A store with a long name', 'B', 'C'];
  expect(engine.evaluate('store').values).toEqual(['Old 1', 'S 10', 'Old 2', ...early, ...added]);
  expect(engine.value("units(store 'Z' month 'JAN24')")).toBe(2);
});

const GROUPED = `SELECT if(i % 97 = 0, NULL, if(i % 97 = 1, '', ['North', 'north ', 'The far south-west', 'Süd "1"'][1 + i % 4] || i % 53)) AS store,
    DATE '2024-01-01' + (i % 7 * 31)::INT AS month, if(i % 97 < 2 OR i % 5 = 0, NULL, i % 11 - 3) AS units,
    if(i % 97 < 2 OR i % 7 = 2, NULL, AMOUNT) AS sales FROM range(ROWS) t(i)`;

test.each([
  ['whole numbers', 'i', 5000],
  ['many whole numbers', 'i', 210_000],
  ['decimals that must be rounded', '(i / 1000)::DECIMAL(9, 3)', 5000],
  ['short doubles', 'i / 4', 5000],
  ['long doubles', 'i / 7', 5000],
])('a Parquet file of %s loads as its query does, each time it is written', (_, amount, rows) => {
  const [grouped, streamed] = [0, 1].map(() => engineWith({}, `${MODEL}\nDEFINE count INTEGER`));
  for (const [turn, options] of ['APPEND', 'APPEND ADD', ''].entries()) {
    const query = GROUPED.replace('ROWS', rows)
      .replace('AMOUNT', `${amount} + ${turn}`)
      .replace(turn === 0 ? "'north '" : '?', "'East'");
    const copy = `COPY (${query}) TO '${join(grouped.directory, 'a.parquet')}'`;
    grouped.engine.run(`IMPORT count FROM SQL copy\nIMPORT units sales FROM FILE 'a.parquet' ${options}`, { copy });
    streamed.engine.run(`IMPORT units sales FROM SQL query ${options}`, { query });
    expect(grouped.notices.at(-1).replace('a.parquet', 'the query')).toBe(streamed.notices.at(-1));
    for (const name of ['store', 'units', 'sales'])
      expect(grouped.engine.evaluate(name).values).toEqual(streamed.engine.evaluate(name).values);
  }
});

test('a query leaves nothing behind for the next', () => {
  const { engine } = engineWith({}, 'DEFINE count INTEGER');
  for (const count of [1, 2]) {
    engine.run(`IMPORT count FROM SQL 'CREATE TABLE t AS FROM range(${count})'`);
    expect(engine.value('count')).toBe(count);
  }
});

test.each([
  ['', '110,001 rows read;'],
  ["OMIT ('Store' = '')", '110,001 rows read, 0 omitted;'],
])('empty rows are not counted, whatever reads a file, with %j', (option, count) => {
  const content = table(';;;;\n;;;;\n ; ;;;\n;;;;A note\nLate;2024-1;;;\n');
  // Only UTF-8 goes through DuckDB.
  for (const encoding of ['utf-8', 'windows-1252']) {
    const { notices, directory } = engineWith(
      { 'a.csv': content },
      `${MODEL}\n${LOAD} ${option} ENCODING '${encoding}' REJECTS 'bad.csv'`,
    );
    expect(notices[0]).toContain(count);
    expect(readFileSync(join(directory, 'bad.csv'), 'utf8')).toContain(';Store;Month;Units;Sales;Note\n');
  }
});

/** The cells that a Parquet file of so many rows gives. */
function loaded(columns, rows, type, options = '') {
  const { engine, directory } = engineWith({}, `DEFINE count INTEGER; DEFINE k DIMENSION TEXT; DEFINE v ${type} <k>`);
  const copy = `COPY (SELECT ${columns} FROM range(${rows}) t(i)) TO '${join(directory, 'a.parquet')}'`;
  engine.run(`IMPORT count FROM SQL copy\nIMPORT v FROM FILE 'a.parquet' APPEND ${options}`, { copy });
  return cellsOf(engine, 'v');
}

test.each([
  ['100000000000', '0.004951', 'NUMBER(18, 2)', 100_000_000_000],
  ['-8000000000000', '-0.014999', 'NUMBER(18, 2)', -8_000_000_000_000.01],
  ['100000000000', '0.005', 'NUMBER(18, 2)', 100_000_000_000.01],
  ['100000000000', '49.999999', 'NUMBER(18, -2)', 100_000_000_000],
  ['100000000000', '0.25', 'DECIMAL', 100_000_000_000.25],
])('a long sum of %s and %s is rounded once into %s', (large, small, type, sum) => {
  const columns = `'a' AS k, (CASE i WHEN 0 THEN '${large}' WHEN 1 THEN '${small}' END)::DECIMAL(38, 6) AS v`;
  for (const rows of [1999, 2000]) expect(loaded(columns, rows, type, "DECIMAL ','")).toEqual({ a: sum });
});

test('a key of single precision is the number that was written', () => {
  expect(loaded('(i % 2 / 10)::FLOAT AS k, 1 AS v', 2000, 'INTEGER')).toEqual({ 0: 1000, 0.1: 1000 });
});

test.each([2000, 210_000])('names to which DuckDB gives one hash stay apart in %i rows', (rows) => {
  const [one, other] = ['Store N0 aisle 0', 'Store N9 aisle 7'];
  const { engine } = engineWith({}, 'DEFINE same BOOLEAN');
  engine.run("IMPORT same FROM SQL 'SELECT hash($1) = hash($2) AS same' PARAMETERS (one other)", { one, other });
  expect(engine.value('same')).toBe(true);
  const cells = loaded(`if(i % 4 = 0, '${one}', '${other}') AS k, 1 AS v`, rows, 'INTEGER');
  expect(cells).toEqual({ [one]: rows / 4, [other]: (rows * 3) / 4 });
});
