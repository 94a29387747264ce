import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { strFromU8, unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { failureOf, newEngine, scratchFolder } from '../transcript.ts';
import { cellsOf, engineWith } from './files.ts';

const SHOP = `DEFINE store DIMENSION TEXT; MAINTAIN store ADD '=SUM(A1)' '0010' 'All'
  DEFINE up RELATION store <store>; up(store 1) = 'All'; up(store 2) = 'All'
  DEFINE month DIMENSION MONTH; MAINTAIN month ADD 'JAN24' 'FEB24'
  DEFINE price NUMBER(8, 3) <store>; price = 1.25
  DEFINE sales NUMBER(12, 2) <SPARSE <store month>>; sales(store 1 month 1) = 1200.5; sales(store 2 month 2) = -3
  ROLLUP sales OVER store USING up`;

function exported(dml, name, encoding = 'utf8') {
  const { directory } = engineWith({}, `${SHOP}\n${dml}`);
  return readFileSync(join(directory, name), encoding);
}

test.each([
  ['a.csv', '', "STORE,MONTH,SALES\n'=SUM(A1),JAN24,1200.50\nAll,JAN24,1200.50\n'0010,FEB24,-3.00\nAll,FEB24,-3.00\n"],
  ['a.tsv', 'ACROSS month', "STORE\tJAN24\tFEB24\n'=SUM(A1)\t1200.50\t\n'0010\t\t-3.00\nAll\t1200.50\t-3.00\n"],
  ['a.csv', "ACROSS store DECIMAL ','", "MONTH;'=SUM(A1);'0010;All\nJAN24;1200,50;;1200,50\nFEB24;;-3,00;-3,00\n"],
])('%s %s', (name, options, text) => expect(exported(`EXPORT sales TO FILE '${name}' ${options}`, name)).toBe(text));

test.each(['TRUE', '1-Jan', 'MAR1', 'March 5, 2024', '$5', '5 €', '12:30 PM'])('%s stays text in CSV', (text) => {
  expect(exported(`EXPORT HEADING 'Note' '${text}' TO FILE 'a.tsv'`, 'a.tsv')).toContain(`\n'${text}\n`);
});

test('JSON has the cells in status, and with NA the empty ones too', () => {
  expect(
    JSON.parse(exported("LIMIT store TO '0010'; EXPORT HEADING 'Twice' sales * 2 TO FILE 'a.json' NA", 'a.json')),
  ).toEqual([
    { STORE: '0010', MONTH: 'JAN24', Twice: null },
    { STORE: '0010', MONTH: 'FEB24', Twice: -6 },
  ]);
});

test('a sheet has real numbers, frozen headings, totals in bold and first, and children indented', () => {
  const parts = unzipSync(exported("EXPORT sales TO FILE 'a.xlsx' ACROSS month SHEET 'Plan'", 'a.xlsx', null));
  const [sheet, styles, book] = ['worksheets/sheet1', 'styles', 'workbook'].map((name) =>
    strFromU8(parts[`xl/${name}.xml`]),
  );
  const formats = styles.split('<cellXfs')[1].split('<xf').slice(1);
  const formatOf = (address) => formats[new RegExp(`<c r="${address}"[^>]* s="(\\d+)"`).exec(sheet)[1]];
  const isBold = (address) =>
    styles.split('<font>')[Number(/fontId="(\d+)"/.exec(formatOf(address))?.[1] ?? 0) + 1].includes('<b/>');
  expect(book).toContain('name="Plan"');
  expect(sheet).toMatch(/<pane[^>]*state="frozen"/);
  expect(sheet).toMatch(/<c r="B2"[^>]*><v>1200.5<\/v>/);
  expect(sheet).not.toContain('<f>');
  expect(styles).toContain('#,##0.00');
  expect(['A1', 'A2', 'B2', 'A3', 'B3'].map(isBold)).toEqual([true, true, true, false, false]);
  expect(['A2', 'A3'].map((address) => formatOf(address).includes('indent="1"'))).toEqual([false, true]);
});

test.each(['', 'ACROSS month', 'ACROSS store'])('a variable that repeats in an export %s is not added up', (across) => {
  const { engine } = engineWith({}, SHOP);
  const before = ['sales', 'price'].map((name) => cellsOf(engine, name));
  engine.run(
    `EXPORT sales price TO FILE 'a.csv' ${across}; sales = NA; price = NA; IMPORT sales price FROM FILE 'a.csv' ${across}`,
  );
  expect(['sales', 'price'].map((name) => cellsOf(engine, name))).toEqual(before);
});

test('an export that fails leaves the old file whole', () => {
  const { engine, directory } = engineWith({ 'a.xlsx': 'old' }, SHOP);
  expect(failureOf(engine, "EXPORT sales TO FILE 'a.xlsx' SHEET 'a/b'").message).toContain('name of a sheet');
  expect(failureOf(engine, "EXPORT sales sales TO FILE 'a.xlsx'").message).toContain(
    "two columns would be called 'SALES'",
  );
  expect(failureOf(engine, "EXPORT sales TO FILE 'a.doc'").message).toContain('which format');
  expect(failureOf(engine, "EXPORT sales TO FILE 'a.csv' SHEET 'a'").message).toContain('does not apply');
  expect([readdirSync(directory), readFileSync(join(directory, 'a.xlsx'), 'utf8')]).toEqual([['a.xlsx'], 'old']);
});

const AWKWARD = [
  '=1+1',
  '0010',
  '1,5',
  "'x",
  "'=y",
  ' lead',
  'a"b',
  'a;b',
  'two\nlines',
  'Büro €',
  '1e3',
  'NA',
  '-',
  '_x0041_',
  'bell\x07',
  '<&>',
  '@a',
  'TRUE',
  '2024-01',
  '😀',
  '"q"',
  '1-Jan',
  '$5',
];
const TYPES = {
  'NUMBER(18, 2)': fc.integer({ min: -9e15, max: 9e15 }).map((units) => `CONVERT('${units}' LONGINTEGER) * 0.01`),
  'NUMBER(8, 3)': fc.integer({ min: -9999, max: 9999 }).map((units) => `${units} * 0.001`),
  LONGINTEGER: fc.maxSafeInteger().map(String),
  DECIMAL: fc.double({ min: -1e30, max: 1e30, noNaN: true }).map((value) => (value + 0).toExponential()),
  SHORTDECIMAL: fc.integer().map((value) => `${value} / 7`),
  BOOLEAN: fc.constantFrom('YES', 'NO'),
  DATE: fc.constantFrom("'1899-12-31'", "'1940-02-29'", "'2024-03-05'"),
  TEXT: fc.integer({ min: 1, max: AWKWARD.length }).map((at) => `CONVERT(key(key ${at}) TEXT)`),
};

test.each(['csv', 'tsv', 'xlsx', 'parquet'])('what is exported to %s is read back unchanged', (format) => {
  const { engine } = engineWith(
    {},
    "DEFINE key DIMENSION TEXT; DEFINE year DIMENSION YEAR; MAINTAIN year ADD '1949' '1950'",
  );
  for (const name of AWKWARD) engine.run('MAINTAIN key ADD name', { name });
  const names = Object.keys(TYPES).map((type, at) => {
    engine.run(`DEFINE v${at} VARIABLE ${type} <key year>; DEFINE old.v${at} VARIABLE ${type} <key year>`);
    return `v${at}`;
  });
  const columns = Object.values(TYPES).map((values) =>
    fc.array(fc.option(values, { nil: 'NA' }), { minLength: AWKWARD.length, maxLength: AWKWARD.length }),
  );
  const property = fc.property(
    fc.tuple(...columns),
    fc.constantFrom('', 'ACROSS year', 'ACROSS key'),
    (cells, across) => {
      for (const [at, name] of names.entries()) {
        engine.run(cells[at].map((value, row) => `${name}(key ${row + 1}) = ${value}`).join('\n'));
        engine.run(`old.${name} = ${name}`);
      }
      engine.run(
        `EXPORT ${names.join(' ')} TO FILE 'a.${format}' ${across}; ${names.map((name) => `${name} = NA`).join('; ')}`,
      );
      engine.run(`IMPORT ${names.join(' ')} FROM FILE 'a.${format}' ${across}`);
      for (const name of names) {
        expect(cellsOf(engine, name), name).toEqual(cellsOf(engine, `old.${name}`));
        engine.run(`ASSERT NOT ANY(${name} NE old.${name})`);
      }
    },
  );
  fc.assert(property, { seed: 5, numRuns: 6, endOnFailure: true });
});

test('a confined engine reads and writes tables only in its folder', () => {
  const top = scratchFolder();
  const directory = join(top, 'inside');
  mkdirSync(directory);
  writeFileSync(join(top, 'secret.csv'), 'x\n1\n');
  symlinkSync(join(top, 'secret.csv'), join(directory, 'link.csv'));
  const engine = newEngine({ directory, confine: true });
  engine.run(
    "DEFINE x INTEGER; x = 2; EXPORT x TO FILE 'own.csv'; EXPORT x TO FILE 'own*.parquet'; x = 3; IMPORT x FROM FILE 'own*.parquet'",
  );
  for (const name of ['../secret.csv', 'link.csv', '../a.parquet', '../a.xlsx']) {
    for (const use of [
      'IMPORT x FROM FILE @',
      'EXPORT x TO FILE @',
      ...(name.endsWith('csv') ? ["IMPORT x FROM FILE 'own.csv' REJECTS @"] : []),
    ]) {
      expect(failureOf(engine, use.replace('@', `'${name}'`)).message).toContain('outside the folder');
    }
  }
  expect([engine.run('SHOW x'), readdirSync(top)]).toEqual(['2\n', ['inside', 'secret.csv']]);
});
