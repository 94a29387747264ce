import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { failureOf } from '../transcript.ts';
import { cellsOf, engineWith, sheetXml, workbook } from './files.ts';

const ACCOUNTS = 'DEFINE account DIMENSION TEXT; DEFINE amount VARIABLE NUMBER(14, 2) <account>';
const MONTHS = 'DEFINE month DIMENSION MONTH; DEFINE amount VARIABLE NUMBER(14, 2) <month>';

function load(content, options = '', model = ACCOUNTS, name = 'a.csv') {
  const { engine } = engineWith({ [name]: content }, `${model}\nIMPORT amount FROM FILE '${name}' APPEND ${options}`);
  return cellsOf(engine, 'amount');
}

function refusal(content, options = '', model = ACCOUNTS, name = 'a.csv') {
  const { engine } = engineWith({ [name]: content }, model);
  const error = failureOf(engine, `IMPORT amount FROM FILE '${name}' APPEND ${options}`);
  expect(cellsOf(engine, 'amount')).toEqual({});
  return `${error.message} ${error.fix}`;
}

const column = (header, texts) =>
  `${header};Amount\n${texts.map((text, at) => (header === 'Month' ? `${text};1` : `k${at};${text}`)).join('\n')}`;

describe('text files', () => {
  const PLAIN = 'Account,Amount\nBüro,1200.5\nRent,-3\n';
  test.each([
    ['semicolons and decimal commas', 'Account;Amount\r\nBüro;1.200,50\r\nRent;-3\r\n'],
    ['tabs, and no last line break', 'account\tAMOUNT\nBüro\t1200.5\nRent\t-3'],
    ['carriage returns alone', PLAIN.replaceAll('\n', '\r')],
    ['Windows-1252', Buffer.from(PLAIN, 'latin1')],
    ['UTF-16', Buffer.from(`\ufeff${PLAIN}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${PLAIN}`, 'utf16le').swap16()],
    ['titles and empty rows', 'Costs, 2024\n\n,,\n Account , Amount ,\nBüro,"1,200.50",\n,,\n Rent ,(3),\n'],
    ['a line that names the separator', `sep=,\n${PLAIN}`],
  ])('%s', (_, content) => expect(load(content)).toEqual({ Büro: 1200.5, Rent: -3 }));

  test.each(['utf8', 'latin1'])('%s is recognized though the first megabyte is ASCII', (encoding) => {
    const content = Buffer.from(`Account,Amount\n${'Rent,1\n'.repeat(160_000)}Büro,2\n`, encoding);
    expect(load(content)).toEqual({ Rent: 160_000, Büro: 2 });
  });

  test('UTF-8 is recognized though its first accent lies across the end of the first megabyte', () => {
    const start = 'Account,Amount,Note\nRent,1,'.padEnd(2 ** 20 - 3, ' x');
    expect(load(`${start}\nBüro,2,\n`)).toEqual({ Rent: 1, Büro: 2 });
  });

  test.each([
    [
      ['$5', '12%', '-', 'n/a', '7-', '1.5E+3', '１２'],
      [5, 0.12, 0, -7, 1500, 12],
    ],
    [
      ['1 234,5', '1.250', "1'000"],
      [1234.5, 1250, 1000],
    ],
    [
      ['1,250', '12,34,567.00'],
      [1250, 1234567],
    ],
  ])('the numbers %j', (texts, values) => expect(Object.values(load(column('Account', texts)))).toEqual(values));

  test('rows are added before their sum is rounded', () => {
    expect(load('Account,Amount\na,0.004\na,0.004\na,0.004\n')).toEqual({ a: 0.01 });
  });

  test.each([
    [['2024-03-05', '2024-03-31T23:59:00Z', '20240309', '45356']],
    [['Mar 2024', 'March 2024', 'Mar-24', '2024M03']],
    [['05/03/2024', '31/03/2024', '5.3.24', '5th March 2024']],
    [['03/05/2024', '3/31/2024', 'March 5, 2024', '2024-03']],
    [['Mär 24', 'Mrz 2024', '5. März 2024', 'mars-24']],
  ])('the dates %j', (texts) => expect(load(column('Month', texts), '', MONTHS)).toEqual({ MAR24: 4 }));

  test.each([
    [column('Account', ['1.250', '3']), ACCOUNTS, "line 2, column 'Amount': '1.250' is ambiguous", "DECIMAL ','"],
    [column('Account', ['1.5', '2,5']), ACCOUNTS, 'the decimal mark varies', 'DECIMAL'],
    [column('Account', ['$1', '€2']), ACCOUNTS, 'another currency', 'line 3'],
    [column('Account', ['1', '#DIV/0!']), ACCOUNTS, 'the cell shows #DIV/0!', 'line 3'],
    [column('Account', ['1e13']), ACCOUNTS, 'too large', 'NUMBER(14, 2)'],
    [column('Month', ['01/02/2024']), MONTHS, "'01/02/2024' is ambiguous", "DATEORDER 'DMY'"],
    [column('Month', ['15-Mar']), MONTHS, "line 2, column 'Month': '15-Mar' is ambiguous", "DATEORDER 'YMD'"],
    [column('Month', ['25/03']), MONTHS, 'a day without its year', "DATEORDER 'YMD'"],
    [column('Month', ['2024.09', '2024.1']), MONTHS, 'line 3', 'October'],
    [column('Account', ['1900-01-01T12:00:00']), ACCOUNTS, 'line 2', 'a format for times'],
    [column('Month', ['2024-01', 'Total']), MONTHS, 'line 3', "OMIT ('Month' = 'Total')"],
    ['Account,Amount\nRent,1,200.50\n', ACCOUNTS, 'line 2: it has 3 fields', 'double quotes'],
    ['Account,Amount\n"Rent,1\nFees,2\n', ACCOUNTS, 'line 2: a quoted field', 'Close'],
    ['Account,Amount\nRent,1\n,2\n', ACCOUNTS, 'the key is blank', 'OMIT'],
    ['Account,Amount,Amount\nRent,1,2\n', ACCOUNTS, "2 columns called 'AMOUNT'", 'its own header'],
    ['Account,Amuont\nRent,1\n', ACCOUNTS, "no column 'AMOUNT'", "'Amuont'"],
    ['', ACCOUNTS, 'a.csv is empty', ''],
  ])('%j is refused, with its cause', (content, model, ...words) => {
    const message = refusal(content, '', model);
    for (const word of words) expect(message).toContain(word);
  });

  test('an option settles what is ambiguous', () => {
    expect(load(column('Account', ['1.250']), "DECIMAL ','")).toEqual({ k0: 1250 });
    expect(load(column('Month', ['01/02/2024']), "DATEORDER 'DMY'", MONTHS)).toEqual({ FEB24: 1 });
    expect(load(column('Month', ['24-Mar']), "DATEORDER 'YMD'", MONTHS)).toEqual({ MAR24: 1 });
  });
});

describe('options', () => {
  const TWICE = 'Account,Amount\na,1\nb,\na,2\n';
  test('DUPLICATES', () => {
    expect(load(TWICE, 'DUPLICATES LAST')).toEqual({ a: 2 });
    expect(refusal(TWICE, 'DUPLICATES ERROR')).toContain('line 4: it is a duplicate of line 2');
  });

  test('a blank clears its cell, ADD leaves it, and other cells and the status do not count', () => {
    const model = `${ACCOUNTS}; MAINTAIN account ADD 'a' 'b' 'c'; amount = 10; LIMIT account TO 'c'`;
    const after = (option) =>
      cellsOf(
        engineWith({ 'a.csv': TWICE }, `${model}; IMPORT amount FROM FILE 'a.csv' ${option}; ALLSTAT`).engine,
        'amount',
      );
    expect([after(''), after('ADD')]).toEqual([
      { a: 3, c: 10 },
      { a: 13, b: 10, c: 10 },
    ]);
  });

  test('REJECTS loads the good rows, and lists the others as text', () => {
    const { engine, notices, directory } = engineWith({ 'a.csv': 'Account,Amount\na,1\n=b(),x\nc,3\n' }, ACCOUNTS);
    engine.run("IMPORT amount FROM FILE 'a.csv' APPEND REJECTS 'bad.csv'");
    expect(engine.evaluate('amount')).toEqual({
      dimensions: [{ name: 'ACCOUNT', values: ['a', 'c'] }],
      values: [1, 3],
    });
    expect(notices[0]).toContain('3 rows read, 1 rejected (see bad.csv); AMOUNT: 2 cells, total 4.00');
    expect(readFileSync(join(directory, 'bad.csv'), 'utf8')).toContain(
      "3,column 'Amount': 'x' is not a number,'=b(),x\n",
    );
    expect(failureOf(engine, "IMPORT amount FROM FILE 'a.csv' REJECTS './a.csv'").message).toContain('would overwrite');
  });

  test('OMIT and FILLDOWN read an outline whose corner is blank', () => {
    const outline = ',,Jan 2024,Feb 2024,Total\nFruit,Pears,1,2,3\n,Figs,3,4,7\n,Sum,4,6,10\nVeg,Kale,5,,5\n,,9,6,15\n';
    const { engine, notices } = engineWith(
      { 'a.csv': outline },
      'DEFINE month DIMENSION MONTH; DEFINE item DIMENSION TEXT; DEFINE amount INTEGER <month item>',
    );
    engine.run(
      `IMPORT amount FROM FILE 'a.csv' COLUMNS (item = ('column A' 'column B')) ACROSS month APPEND OMIT ('column B' = ('sum' '')) FILLDOWN ('column A')`,
    );
    expect(cellsOf(engine, 'TOTAL(amount item)')).toEqual({ 'Fruit / Pears': 3, 'Fruit / Figs': 7, 'Veg / Kale': 5 });
    expect(notices[0]).toMatch(/5 rows read, 2 omitted.*columns ignored: 'Total'/);
  });

  test('OMIT takes in the rows that FILLDOWN names, and an empty row gets no name', () => {
    const outline = 'Account,Amount,Note\na,1,\n,2,\n,,checked\nb,4,\n,8,\n';
    expect(load(outline, "FILLDOWN ('Account') OMIT ('Account' = 'b') DUPLICATES LAST")).toEqual({ a: 2 });
  });

  test('rows that disagree on a text are an error, and relations, dates and truths load', () => {
    const model =
      'DEFINE store DIMENSION TEXT; DEFINE area DIMENSION TEXT; DEFINE store.area RELATION area <store>; DEFINE opened DATE <store>; DEFINE open BOOLEAN <store>; DEFINE boss TEXT <store>';
    const rows = 'Store,Area,Opened,Open,Boss\nYork,North,2020-05-17,yes,Ann\n';
    const { engine } = engineWith({ 'a.csv': rows, 'b.csv': `${rows}York,,,,Bo\n` }, model);
    engine.run("IMPORT store.area opened open boss FROM FILE 'a.csv' APPEND");
    expect(['store.area', 'opened', 'open', 'boss'].map((name) => cellsOf(engine, name).York)).toEqual([
      'North',
      new Date('2020-05-17'),
      true,
      'Ann',
    ]);
    expect(failureOf(engine, "IMPORT boss FROM FILE 'b.csv'").message).toContain("'Bo' here, and 'Ann'");
  });
});

describe('workbooks', () => {
  const HEADER = ['Account', 'Amount'];
  const read = (sheets, options, model, properties) => load(workbook(sheets, properties), options, model, 'a.xlsx');
  const refused = (bytes) => refusal(bytes, '', ACCOUNTS, 'a.xlsx');
  const error = { xml: 't="e"><f>1/0</f><v>#DIV/0!</v>' };

  test('stored values count, as do errors only in the columns that are read', () => {
    const rows = [
      ['Costs'],
      [],
      [...HEADER, 'Share'],
      [10, { xml: '><f>0.1+0.2</f><v>0.30000000000000004</v>' }, error],
    ];
    expect(read({ Notes: sheetXml([['Draft']]), Data: sheetXml(rows) })).toEqual({ 10: 0.3 });
    expect(refused(workbook({ Data: sheetXml([HEADER, ['a', error]]) }))).toContain(
      "row 2, column 'Amount': the cell shows #DIV/0!",
    );
    expect(refused(workbook({ Data: sheetXml([HEADER, ['a', { xml: '><f>1+1</f>' }]]) }))).toContain('no stored value');
  });

  test.each([
    ['', 'MAR24'],
    ['date1904="1"', 'MAR28'],
    ['date1904="true"', 'MAR28'],
  ])('dates with %j', (properties, month) => {
    expect(
      read(
        {
          Data: sheetXml([
            ['Month', 'Amount'],
            [{ xml: 's="1"><v>45356</v>' }, 1],
          ]),
        },
        '',
        MONTHS,
        properties,
      ),
    ).toEqual({ [month]: 1 });
  });

  test.each([
    ['0000', ['0010', '1234567']],
    ['[$-409]0000_);(0000)', ['0010', '1234567']],
    ['000\\-00', ['000-10', '12345-67']],
    ['&quot;CC-&quot;#000', ['CC-010', 'CC-1234567']],
    ['#,##0.00', ['10', '1234567']],
    ['0&quot; kg&quot;', ['10', '1234567']],
  ])('numbers in the format %s are the names %j, and stay numbers as amounts', (format, [small, large]) => {
    const [ten, many] = [{ xml: 's="2"><v>10</v>' }, { xml: 's="2" t="n"><f>A2+1234557</f><v>1234567</v>' }];
    const bytes = workbook({ Data: sheetXml([HEADER, [ten, many], [many, ten], [11, 1]]) }, '', format);
    expect(load(bytes, '', ACCOUNTS, 'a.xlsx')).toEqual({ [small]: 1234567, [large]: 10, 11: 1 });
  });

  test('a padded number may be stored with an exponent', () => {
    const rows = [HEADER, [{ xml: 's="2"><v>1.2345678E7</v>' }, 1], [{ xml: 's="2"><v>1.5</v>' }, 2]];
    const bytes = workbook({ Data: sheetXml(rows) }, '', '0000000000');
    expect(load(bytes, '', ACCOUNTS, 'a.xlsx')).toEqual({ '0012345678': 1, 1.5: 2 });
  });

  test('a merged name belongs to each of its rows, and a merged amount counts once', () => {
    const merges = '<mergeCells><mergeCell ref="A2:A4"/><mergeCell ref="B3:B4"/></mergeCells>';
    expect(read({ Data: sheetXml([HEADER, ['a', 1], [null, 2], [], ['b', 4]], merges) })).toEqual({ a: 3, b: 4 });
  });

  test('two sheets that fit need SHEET', () => {
    const sheets = { Plan: sheetXml([HEADER, ['a', 1]]), Actual: sheetXml([HEADER, ['a', 2]]) };
    expect(refused(workbook(sheets))).toContain("SHEET 'Plan'");
    expect(read(sheets, "SHEET 'actual'")).toEqual({ a: 2 });
  });

  test('a workbook that claims a huge size is refused', () => {
    const table = sheetXml([HEADER, ['a', 1]]);
    const withCell = (column, row) =>
      table.replace('</sheetData>', `<row r="${row}"><c r="${column}${row}"><v>1</v></c></row>$&`);
    expect(refused(workbook({ Data: withCell('XFD', 1_048_576) }))).toContain('span 17,179,869,184 cells');
    expect(refused(workbook({ Data: withCell('A', 4e9) }))).toContain('claims a row 4000000000');
    const bytes = workbook({ Data: table + Array.from({ length: 200_000 }, (_, at) => Math.sin(at)).join() });
    bytes.writeUInt32LE(6e8, bytes.lastIndexOf('PK\x01\x02', undefined, 'latin1') + 24);
    expect(refused(bytes)).toContain('the limit is 500 MB');
    expect(read({ Data: table, Stray: withCell('XFD', 1_048_576) }, "SHEET 'Data'")).toEqual({ a: 1 });
  });

  test('what is no workbook is refused', () => {
    expect(refused('Account,Amount\n')).toContain('not an xlsx workbook');
    expect(refused(workbook({ Data: sheetXml([HEADER]) }).subarray(0, 300))).toContain('damaged');
  });
});

describe.each(['<store month>', '<SPARSE <store month>>'])('an import into %s', (shape) => {
  const files = {
    'a.csv': 'Store,Month,Sales\nYork,Jan 2024,1\nHull,Jan 2024,2\n',
    'b.csv': 'Store,Month,Sales\nYork,Jan 2024,10\nBath,Feb 2024,20\n',
  };
  const model = `DEFINE store DIMENSION TEXT; DEFINE month DIMENSION MONTH; DEFINE up RELATION store <store>
    DEFINE sales NUMBER(12, 2) ${shape}; DEFINE roll AGGMAP; AGGMAP 'RELATION up'
    IMPORT HIERARCHY up FROM FILE 'a.csv' LEVELS 'Store' TOP 'All'; IMPORT HIERARCHY up FROM FILE 'b.csv' LEVELS 'Store' TOP 'All'
    IMPORT sales FROM FILE 'a.csv' APPEND; AGGREGATE sales USING roll`;
  const LOAD = "IMPORT sales FROM FILE 'b.csv' APPEND";
  const before = { 'All|JAN24': 3, 'York|JAN24': 1, 'Hull|JAN24': 2 };
  const after = { 'All|JAN24': 12, 'York|JAN24': 10, 'Hull|JAN24': 2, 'All|FEB24': 20, 'Bath|FEB24': 20 };

  test('is undone and redone, and AGGREGATE follows', () => {
    const { engine } = engineWith(files, `${model}; ${LOAD}; UNDO`);
    expect([cellsOf(engine, 'sales'), engine.run('SHOW STATLEN(month)')]).toEqual([before, '1\n']);
    engine.run('REDO; AGGREGATE sales USING roll');
    expect(cellsOf(engine, 'sales')).toEqual(after);
    engine.run("IMPORT sales FROM FILE 'a.csv'; AGGREGATE sales USING roll");
    expect(cellsOf(engine, 'sales')).toEqual({ ...after, ...before });
  });

  test('stays in its what-if', () => {
    const { engine } = engineWith(
      files,
      `${model}; WHATIF CREATE 'new'; ${LOAD}; AGGREGATE sales USING roll; WHATIF USE BASE`,
    );
    expect([cellsOf(engine, 'sales'), cellsOf(engine, "INWHATIF('new' sales)")]).toEqual([before, after]);
  });
});

test('a query takes its parameters as values', () => {
  const { engine } = engineWith({ 'a.csv': 'k,v\nx,1\n' }, ACCOUNTS);
  const query = "SELECT $1 AS account, v * $2 + day($3::DATE) AS amount FROM 'a.csv'";
  engine.run('IMPORT amount FROM SQL query PARAMETERS (name 2.5 since) APPEND', {
    query,
    name: "it's",
    since: new Date('2024-03-05'),
  });
  expect(cellsOf(engine, 'amount')).toEqual({ "it's": 7.5 });
  expect(failureOf(engine, "IMPORT amount FROM SQL 'SELEC 1'").message).toContain('cannot run the query');
});

// A thread that is stopped while DuckDB still closes takes the process with it.
test("a query's database is closed by the time IMPORT returns", () => {
  const { engine, directory } = engineWith({}, 'DEFINE n INTEGER');
  for (const n of [1, 2, 3, 4]) {
    const query = `ATTACH '${join(directory, 'x.duckdb')}'; CREATE TABLE x.t${n} AS SELECT ${n} AS n; FROM x.t${n}`;
    engine.run('IMPORT n FROM SQL query', { query });
    // Closing folds its log into the file.
    expect(readdirSync(directory)).toEqual(['x.duckdb']);
    expect(engine.run('SHOW n')).toBe(`${n}\n`);
  }
});

test.each([1, 40])('an import of %i keys that fails between UNDO and REDO leaves the cells their keys', (count) => {
  const rows = (length, key) => Array.from({ length }, (_, row) => `${key(row)},${row + 1}\n`).join('');
  const files = {
    'a.csv': `Shop,Item,Sold\n${rows(20, (row) => `s${row},i${row}`)}`,
    'b.csv': `Shop,Item,Sold\n${rows(count, (row) => `s${row},i0`)}s0,i1,900\ns0,i1,900\n`,
  };
  const { engine } = engineWith(
    files,
    `DEFINE shop DIMENSION TEXT; DEFINE item DIMENSION TEXT; DEFINE sold NUMBER(3, 0) <SPARSE <shop item>>
    IMPORT sold FROM FILE 'a.csv' APPEND
    UNDO`,
  );
  expect(failureOf(engine, "IMPORT sold FROM FILE 'b.csv' APPEND").message).toContain('too large');
  engine.run('REDO');
  const cells = Array.from({ length: 20 }, (_, row) => [`s${row}|i${row}`, row + 1]);
  expect(cellsOf(engine, 'sold')).toEqual(Object.fromEntries(cells));
});
