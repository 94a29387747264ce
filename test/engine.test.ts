import { spawnSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DmlError, Engine, quote } from '../dist/index.js';
import { failureOf, newEngine } from './transcript.ts';

const MODEL = `
  DEFINE store DIMENSION TEXT; MAINTAIN store ADD 'Leeds' 'York' 'Bath'
  DEFINE month DIMENSION MONTH; MAINTAIN month ADD 'JAN30' 'FEB30'
  DEFINE sales NUMBER(12, 2) <store month>
  DEFINE costs INTEGER <store month>
  DEFINE note TEXT <store>
  DEFINE parent RELATION store <store>`;

function shop(options) {
  const engine = newEngine(options);
  engine.run(MODEL);
  return engine;
}

/** Runs a module in a process of its own, and returns what it printed. */
function inProcess(code, ...flags) {
  const text = `import { Engine } from '${pathToFileURL('dist/index.js')}';\n${code}`;
  const { status, stdout, stderr } = spawnSync(process.execPath, [...flags, '--input-type=module', '-e', text], {
    encoding: 'utf8',
    timeout: 100_000,
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return stdout;
}

describe('running', () => {
  test('run returns what it printed, and a failed statement leaves those before it', () => {
    const engine = shop();
    expect(engine.run('SHOW 1; SHOW 2')).toBe('1\n2\n');
    const error = failureOf(engine, 'SHOW 3\nsales = 5\ncosts = 1 / (store - 2)');
    expect(error.position).toMatchObject({ file: 'dml', line: 3 });
    expect(error.errorName).toBe('DIVIDEBYZERO');
    expect(engine.run('SHOW TOTAL(sales); SHOW TOTAL(costs)')).toBe('30.00\nNA\n');
  });

  test('callbacks take output, notices and statements, and what they throw fails the statement', () => {
    const [output, notices, lines] = [[], [], []];
    const engine = shop({
      onOutput(text) {
        if (text === '13\n') throw new Error('unlucky');
        output.push(text);
      },
      onNotice: (line) => notices.push(line),
      onStatement: ({ line }) => lines.push(line),
    });
    lines.length = 0;
    expect(engine.run('SHOW 1\n\nSHOW 2')).toBe('');
    engine.load('note', [{ store: 'York', note: 'x' }]);
    expect([output, lines, notices]).toEqual([['1\n', '2\n'], [1, 3], ['the table: 1 row read; NOTE: 1 cell']]);
    expect(failureOf(engine, 'SHOW 13').message).toBe('onOutput failed: unlucky');
  });

  test('a batch engine closes at its first error, and a closed one refuses', () => {
    const engine = newEngine({ batch: true });
    failureOf(engine, 'SHOW nothing');
    expect(() => engine.run('SHOW 1')).toThrow('closed');
  });

  test('engines share no objects, options, functions or random numbers', () => {
    const [one, other] = [shop(), newEngine()];
    one.defineFunction('two', { takes: [], gives: 'number' }, () => 2);
    one.run('DECIMALS = 0; RANDOM.SEED.1 = 5; RANDOM.SEED.2 = 7');
    other.run('RANDOM.SEED.1 = 5; RANDOM.SEED.2 = 7');
    expect(one.value('RANDOM(0, 1)')).toBe(other.value('RANDOM(0, 1)'));
    expect(other.run("SHOW EXISTS('sales'); SHOW 1 / 4")).toBe('no\n0.25\n');
    expect(failureOf(other, 'SHOW two()').message).toBe('TWO is not defined');
  });

  test('an engine that is never closed lets the process end, after threads and a query', () => {
    const dml = `DEFINE n DIMENSION INTEGER; MAINTAIN n ADD 2000000; DEFINE x DECIMAL <n>; x = 1; x = x + 1
      DEFINE y INTEGER; IMPORT y FROM SQL 'SELECT 5 AS y'; SHOW TOTAL(x) + y`;
    expect(inProcess(`console.log(new Engine({ threads: 2 }).run(${JSON.stringify(dml)}))`)).toBe('4,000,005.00\n\n');
  });

  test.each([{ batch: true }, { undoMemory: 2 ** 26 }])(
    'with %o, defining and deleting takes no more memory',
    (options) => {
      const code = `
      const engine = new Engine({ threads: 2, ...${JSON.stringify(options)} });
      engine.run('DEFINE a DIMENSION INTEGER; DEFINE b DIMENSION INTEGER; MAINTAIN a ADD 2000; MAINTAIN b ADD 2000');
      const after = (rounds) => {
        for (let round = 0; round < rounds; round++) engine.run('DEFINE x DECIMAL <a b>; x = a + b; DELETE x');
        return process.memoryUsage().rss;
      };
      console.log(-after(6) + after(20));`;
      // One variable that stayed would take 32 MB.
      expect(Number(inProcess(code))).toBeLessThan(30e6);
    },
  );

  test.each([
    [{ threads: 0 }, 'threads must be'],
    [{ confined: true }, 'there is no option confined'],
    [{ sql: 'false' }, 'sql must be true or false'],
    [{ memory: Number.NaN }, 'memory must be'],
  ])('the options %o are refused', (options, message) => {
    expect(() => new Engine(options)).toThrow(message);
  });
});

describe('parameters', () => {
  test('they are read in statements and blocks, for one call', () => {
    const engine = shop();
    const parameters = { chosen: ['York', 'Bath'], amount: 0.1, day: new Date('2030-02-10'), twice: true };
    engine.run(
      'LIMIT store TO chosen; LIMIT month TO day\nFOR store\nsales = amount * (1 + twice)\nALLSTAT',
      parameters,
    );
    expect(engine.evaluate('sales').values).toEqual([null, null, null, null, 0.2, 0.2]);
    expect(failureOf(engine, 'SHOW amount').message).toBe('AMOUNT is not defined');
  });

  test('any text comes back as it went in, as a parameter or quoted', () => {
    const engine = newEngine();
    const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom("'); process.exit(", "a'; SHOW '&b", '-\n'));
    const comesBack = (given) => engine.value('given', { given }) === given && engine.value(quote(given)) === given;
    fc.assert(fc.property(text, comesBack), { seed: 1 });
  });

  test.each([
    [{ x: undefined }, 'the parameter x is undefined'],
    [{ x: Number.POSITIVE_INFINITY }, 'is Infinity'],
    [{ x: new Date('never') }, 'an invalid date'],
    [{ x: new Date(8e15) }, 'no cell can hold'],
    [{ x: {} }, 'an object'],
    [{ x: ['a\nb'] }, 'not one line of text'],
    [{ x: 1, X: 2 }, 'two parameters are named X'],
    [{ yes: 1 }, 'reserved'],
    [{ 'a b': 1 }, 'is not a name'],
  ])('%o is refused', (parameters, message) => {
    expect(() => newEngine().run('SHOW 1', parameters)).toThrow(message);
  });
});

describe('arrays', () => {
  test('cells go in and out in the order of the status, first dimension fastest', () => {
    const engine = shop();
    engine.run("LIMIT store TO 'Bath' 'Leeds'");
    engine.store('sales', Float64Array.of(1.234, Number.NaN, 3, 4));
    expect(engine.array('sales * 2')).toEqual({
      dimensions: [
        { name: 'STORE', values: ['Bath', 'Leeds'] },
        { name: 'MONTH', values: ['JAN30', 'FEB30'] },
      ],
      values: Float64Array.of(2.46, Number.NaN, 6, 8),
    });
    engine.run('ALLSTAT');
    expect(engine.evaluate('sales').values).toEqual([null, null, 1.23, 4, null, 3]);
    engine.store('sales(store s)', Int32Array.of(7, 8), { s: 'York' });
    expect(engine.value("TOTAL(sales(store 'York'))")).toBe(15);
    engine.run('UNDO');
    expect(engine.value("sales(store 'York' month 1)")).toBe(null);
  });

  test.each([
    ['note', ['a', null, "b'"]],
    ['parent', [null, 'Leeds', 'York']],
    ['opened', [new Date('2030-04-24'), null, new Date('1999-12-31')]],
    ['active', [true, false, null]],
  ])('%s takes values of its own type', (name, values) => {
    const engine = shop();
    engine.run('DEFINE opened DATE <store>; DEFINE active BOOLEAN <store>');
    engine.store(name, values);
    expect(engine.evaluate(name).values).toEqual(values);
  });

  test.each([
    ['costs', [1, 2], 'expected a list of 6 values (3 of STORE x 2 of MONTH), but found 2'],
    ['costs', [1, 2, 3, 4, 5, 3e9], "too large for COSTS(STORE 'Bath' MONTH 'FEB30')"],
    ['sales', Float64Array.of(1, 2, 3, 4, 5, 1 / 0), 'index 5 is Infinity'],
    ['sales', [1, 2, 3, 4, 5, '6'], 'not of the same type'],
    ['parent', ['York', 'York', 'Hull'], "'Hull' is not a value of STORE"],
    ['note', 'abc', 'is not a list'],
    ['sales + 1', [], 'only in a variable'],
  ])('a bad store into %s changes nothing', (target, values, message) => {
    const engine = shop();
    expect(() => engine.store(target, values)).toThrow(message);
    expect(engine.rows(['sales', 'costs', 'parent'])).toEqual([]);
  });

  test.each(['<a b>', '<a SPARSE <b>>', '<SPARSE <a b>>'])('a large cube over %s comes back whole', (dimensions) => {
    const engine = newEngine({ threads: 2 });
    engine.run(`DEFINE a DIMENSION INTEGER; DEFINE b DIMENSION INTEGER; MAINTAIN a ADD 900; MAINTAIN b ADD 600
      DEFINE x NUMBER(12, 2) ${dimensions}; DEFINE y NUMBER(12, 2) ${dimensions}`);
    const values = Float64Array.from({ length: 540_000 }, (_, index) => (index % 7 ? Number.NaN : index / 100));
    const isSame = (other) => other.length === values.length && other.every((cell, at) => Object.is(cell, values[at]));
    engine.store('x', values);
    expect(isSame(engine.array('x').values)).toBe(true);
    const columns = engine.columns({ y: 'x' });
    expect(columns.count).toBe(77_143);
    engine.load('y', { ...columns.keys, ...columns.values });
    expect(isSame(engine.array('y').values)).toBe(true);
  });

  test('array refuses text, and value more than one cell', () => {
    expect(() => shop().array('note')).toThrow('only numbers');
    expect(() => shop().value('sales')).toThrow('STORE has 3 values in status');
  });
});

describe('rows', () => {
  const ROWS = [
    { store: 'york', month: new Date('2030-01-15'), sales: 0.1 },
    { store: 'York', month: 'JAN30', sales: 0.2, costs: 7n },
    { store: 'Hull', month: '2030-03', sales: '1,200.50', costs: null, other: {} },
  ];

  test('rows are added up by key, and come out without the empty cells', () => {
    const engine = shop();
    engine.load(['sales', 'costs'], ROWS.values(), { append: true });
    expect(engine.rows(['sales', 'costs'])).toEqual([
      { store: 'York', month: 'JAN30', sales: 0.3, costs: 7 },
      { store: 'Hull', month: 'MAR30', sales: 1200.5, costs: null },
    ]);
    expect(engine.rows('month')).toEqual([{ month: 'JAN30' }, { month: 'FEB30' }, { month: 'MAR30' }]);
    expect(() => engine.rows({ store: 'sales' })).toThrow("the name of a dimension's column");
    expect(engine.rows({ total: 'TOTAL(sales) * k' }, { k: 10 })).toEqual([{ total: 12008 }]);
  });

  test('rows far apart are added up too, however their key is spelled', () => {
    const engine = newEngine();
    engine.run('DEFINE k DIMENSION TEXT; DEFINE x INTEGER <k>');
    const keys = Array.from({ length: 40_000 }, (_, index) => `k${index}`);
    for (const again of ['k0', ' K0']) {
      const k = { values: [...keys, again], indexes: Int32Array.from({ length: 40_001 }, (_, index) => index) };
      engine.load('x', { k, x: new Float64Array(40_001).fill(1) }, { append: true });
      expect([engine.value('TOTAL(x)'), engine.value("x(k 'k0')")]).toEqual([40_001, 2]);
    }
  });

  test('the options are those of IMPORT', () => {
    const engine = shop();
    const wide = { Branch: ['York', 'York'], 'Jan 2030': Float32Array.of(1, 2), 'Feb 2030': ['1,5', '2,5'] };
    const options = { columns: { store: 'Branch' }, across: 'month', decimal: ',' };
    engine.load('sales', wide, { ...options, duplicates: 'LAST' });
    engine.load('sales', wide, { ...options, add: true });
    engine.load('sales', []);
    expect(engine.rows('sales').map(({ sales }) => sales)).toEqual([5, 6.5]);
  });

  test.each([
    [ROWS, {}, "the table, row 3, column 'store': 'Hull' is not a value of STORE"],
    [[{ store: 'York', month: 'JAN30', sales: [1] }], {}, "row 1, column 'sales': the value is an object"],
    [[{ store: 'York', sales: 1 }], {}, "no column 'MONTH'"],
    [[null], {}, 'row 1: it is not an object'],
    [{ store: ['York'], month: [], sales: [1] }, {}, "'month' has 0 rows"],
    [{ store: 'York', month: 'JAN30', sales: 1 }, {}, 'is not a list'],
    [{ store: { values: [], indexes: [0] }, month: ['JAN30'], sales: [1] }, {}, 'no value has the index 0'],
    [{ store: ['York'], month: ['JAN30'], sales: Float64Array.of(1 / 0) }, {}, 'too large'],
    [ROWS, { apend: true }, 'no option apend'],
    [ROWS, { across: 'month; DELETE sales' }, 'is not a name'],
  ])('bad table %# loads nothing', (table, options, message) => {
    const engine = shop();
    expect(() => engine.load('sales', table, options)).toThrow(message);
    expect(engine.rows('sales')).toEqual([]);
  });

  test('sparse variables cost only their cells, also over different composites', () => {
    const engine = newEngine();
    for (const name of 'abc') engine.run(`DEFINE ${name} DIMENSION INTEGER; MAINTAIN ${name} ADD 100000`);
    engine.run('DEFINE one COMPOSITE <a b c>; DEFINE two COMPOSITE <a b c>');
    engine.run('DEFINE x DECIMAL <one <a b c>>; DEFINE y DECIMAL <two <a b c>>');
    engine.load('x', { a: [5, 9], b: [70_000, 1], c: [3, 2], x: [1.5, 2.5] });
    engine.load('y', [{ a: 5, b: 70_000, c: 3, y: 4 }]);
    expect(engine.rows(['x', 'y'])).toEqual([
      { a: '9', b: '1', c: '2', x: 2.5, y: null },
      { a: '5', b: '70000', c: '3', x: 1.5, y: 4 },
    ]);
  });

  test('__proto__ and constructor are names like any other', () => {
    const engine = newEngine();
    engine.run('DEFINE __proto__ DIMENSION TEXT; DEFINE constructor INTEGER <__proto__>');
    const json = '[{"__proto__":"__proto__","constructor":1},{"__proto__":"toString"}]';
    engine.load('constructor', JSON.parse(json), { append: true });
    expect(JSON.stringify(engine.rows('constructor'))).toBe('[{"__proto__":"__proto__","constructor":1}]');
    expect(Object.keys(engine.columns('constructor').keys)).toEqual(['__proto__']);
  });
});

describe('functions', () => {
  test('one is called on each cell that is not NA, with its arguments converted', () => {
    const engine = shop();
    const options = { takes: ['text', 'number', 'date'], gives: 'text', help: 'A label for the tills.' };
    engine.defineFunction('tag', options, (store, amount, day) => `${store} ${amount} ${day.getUTCDate()}`);
    engine.run("sales(store 'York') = 2.5");
    expect(engine.rows({ tag: 'tag(store, sales, month)' }).map(({ tag }) => tag)).toEqual([
      'York 2.5 31',
      'York 2.5 28',
    ]);
    expect(engine.run('HELP tag')).toMatch(/TAG\(text, number, date\).*A label for the tills/s);
    expect(failureOf(engine, "SHOW tag('a')").fix).toContain('TAG(text, number, date)');
  });

  test('formulas follow a new definition, and a volatile function runs for every cell', () => {
    const engine = newEngine();
    engine.defineFunction('next', { takes: [], gives: 'number' }, () => 0);
    engine.run('DEFINE n DIMENSION INTEGER; MAINTAIN n ADD 5000; DEFINE x INTEGER <n>; DEFINE f FORMULA next() + 1');
    expect(engine.value('f')).toBe(1);
    let count = 0;
    engine.defineFunction('next', { takes: [], gives: 'number', volatile: true }, () => ++count);
    engine.run('x = f');
    expect([count, engine.value('x(n 5000)')]).toEqual([5000, 5001]);
  });

  test.each([
    [(n) => (n < 3 ? n : n.no.such), 'BAD failed: Cannot read'],
    [async () => 1, 'the result of BAD is a promise, which is not a number'],
    [() => {}, 'is undefined'],
    [() => '1', 'is a string'],
    [() => 1 / 0, 'is Infinity'],
    [(_, engine) => engine.value('1'), 'cannot use it'],
    [(_, engine) => engine.close(), 'cannot use it'],
  ])('failure %# changes nothing', (body, message) => {
    const engine = shop();
    engine.defineFunction('bad', { takes: ['number'], gives: 'number' }, (n) => body(n, engine));
    expect(failureOf(engine, 'sales = bad(store)').message).toContain(message);
    expect(engine.rows('sales')).toEqual([]);
  });

  test.each(['total', 'sales', 'and', 'a b'])('%s cannot name one', (name) => {
    expect(() => shop().defineFunction(name, { takes: [], gives: 'number' }, () => 1)).toThrow(DmlError);
  });
});

test('an expression that is asked for again follows definitions, options and parameters', () => {
  const engine = new Engine();
  engine.run('DEFINE rate DECIMAL; rate = 0; DEFINE share FORMULA 6 / rate');
  expect(() => engine.value('share')).toThrow('zero');
  engine.run('DIVIDEBYZERO = YES');
  expect(engine.value('share')).toBeNull();
  engine.run('rate = 2');
  expect(engine.value('share')).toBe(3);
  expect(engine.value('share', { share: 8 })).toBe(8);
  engine.run('DELETE share');
  expect(() => engine.value('share')).toThrow('SHARE');
  engine.run("DEFINE share TEXT; share = 'half'");
  expect(engine.value('share')).toBe('half');
  engine.run('UNDO 3');
  expect(engine.value('share')).toBe(3);
});
