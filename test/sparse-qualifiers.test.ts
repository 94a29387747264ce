// Qualified reads of a sparse variable, against the same statements on a dense one.
import { expect, test } from 'vitest';
import { Engine } from '../dist/index.js';
import { drawing } from './drawing.ts';

const SIZES = { day: 24, item: 14, shop: 12, line: 3 };
const NAMES = Object.keys(SIZES);

const leavesOf = (name, count = SIZES[name]) => Array.from({ length: count }, (_, at) => `'${name}${at}'`).join(' ');
const LEAVES = NAMES.map((name) => `LIMIT ${name} TO FIRST ${SIZES[name]}`).join('; ');

/** `ly` leads from the later days to the earlier, `prev` to the day before, and `anyday` to totals, repeats and NA. */
function cube(seed) {
  const draw = drawing(seed);
  const engine = new Engine();
  const hierarchy = (name) => `DEFINE ${name}.up RELATION ${name} <${name}>; MAINTAIN ${name} ADD 'Odd' 'Even' 'All'
    LIMIT ${name} TO ALL; ${name}.up = IF ${name} EQ 'All' THEN NA ELSE 'All'
    LIMIT ${name} TO FIRST ${SIZES[name]}; ${name}.up = IF REM(STATRANK(${name}) 2) EQ 0 THEN 'Even' ELSE 'Odd'`;
  const trees = ['day', 'item', 'shop'];
  const relations = trees.map((name) => `RELATION ${name}.up`).join('\n');
  engine.run(`${NAMES.map((name) => `DEFINE ${name} DIMENSION TEXT; MAINTAIN ${name} ADD ${leavesOf(name)}`).join('\n')}
    ${trees.map(hierarchy).join('\n')}
    DEFINE ly RELATION day <day>; DEFINE prev RELATION day <day>; DEFINE anyday RELATION day <day>
    DEFINE twin RELATION item <item>; DEFINE opened RELATION day <shop>; DEFINE named TEXT <day>; DEFINE one TEXT
    DEFINE price DECIMAL <shop>; ALLSTAT; price = 1 / (2 + STATRANK(shop)); named = day; named(day 'day20') = 'Nope'
    DEFINE every AGGMAP\nAGGMAP\n${relations}\nEND
    DEFINE roll AGGMAP\nAGGMAP\n${relations}\nPRECOMPUTE AUTO\nEND
    DEFINE down AGGMAP\nALLOCMAP\n${trees.map((name) => `RELATION ${name}.up OPERATOR PROPORTIONAL`).join('\n')}\nDEADLOCK SKIP\nEND`);
  for (let day = 1; day <= 27; day++) {
    if (day > 12 && day <= 24) engine.run(`ly(day ${day}) = ${day - 12}`);
    if (day > 1) engine.run(`prev(day ${day}) = ${day - 1}`);
    if (draw(5) > 0) engine.run(`anyday(day ${day}) = ${1 + draw(27)}`);
    if (day <= 17 && draw(5) > 0) engine.run(`twin(item ${day}) = ${1 + draw(17)}`);
    if (day <= 15) engine.run(`opened(shop ${day}) = ${1 + draw(24)}`);
  }
  engine.run("one = 'day3'");
  return engine;
}

/** Defines the measures anew, since the tuples that one statement adds would serve the next. */
function fill(engine, seed, axes, type, hasMap) {
  const draw = drawing(seed);
  if (engine.value("EXISTS('x')")) engine.run('DELETE lyx x y small');
  engine.run(`ALLSTAT; DEFINE x ${type} <${axes}>; DEFINE y ${type} <${axes}>; DEFINE small SHORTINTEGER <${axes}>
    ${hasMap ? 'AGGMAP SET roll AS DEFAULT FOR x y' : ''}
    DEFINE lyx FORMULA x(day ly)`);
  for (const name of ['x', 'y']) {
    const rows = Array.from({ length: 400 }, () => ({
      ...Object.fromEntries(NAMES.map((one) => [one, `${one}${draw(SIZES[one])}`])),
      [name]: type === 'DECIMAL' ? (1 + draw(1e6)) / 7 : 1 + draw(2000),
    }));
    engine.load(name, rows);
  }
}

const READS = [
  "x(day 'day5')",
  "x(item 'item2')",
  "x(shop 'All')",
  "x(day 'Odd' line 'line1')",
  'x(day one)',
  'x(day NA)',
  'x(day STATLAST(day))',
  'x(day ly)',
  'lyx',
  'lyx(day prev)',
  'x(day anyday)',
  'x(item twin)',
  "x(day anyday item twin line 'line0')",
  "x(day anyday shop 'shop1')",
  'x(day opened)',
  'price * x(item twin)',
  'x(item twin) + x(day ly)',
  "x / x(item 'All')",
  "IF price GT 0.1 THEN x(day ly) ELSE y(shop 'shop2')",
  'NAFILL(x(day ly) y)',
  'NAFILL(x(day ly) 1)',
  'LAG(x 1 day)',
  'LEAD(x 2 item STATUS)',
  'LAG(x 1 day LEVELREL day.up)',
  'LAGDIF(x(item twin) 1 day)',
  'CUMSUM(x(item twin) day)',
  'TOTAL(x(day anyday) day item)',
  "TOTAL(x(day 'day5') item shop)",
  'RANK(x(day anyday) UNIQUE)',
  'RANK(LAG(x 1 day) UNIQUE BASEDON day item)',
  "CHGDIMS(x(day STATFIRST(day)) LIMIT LIMIT(day TO 'day2'))",
  "x(day 'Nope')",
  'x(day named)',
  "x(day NA line 'Nope')",
  "x(line 'Nope' day NA)",
  "IF day EQ 'day20' THEN NA ELSE x(day named)",
];

function anyStatus(draw) {
  const limit = (name) => {
    const shuffled = Array.from({ length: SIZES[name] }, () => 1 + draw(SIZES[name] + 3)).join(' ');
    return `LIMIT ${name} TO ${['ALL', `FIRST ${SIZES[name]}`, shuffled][draw(3)]}`;
  };
  return `ALLSTAT; ${['day', 'item', 'shop'].map(limit).join('; ')}`;
}

/** What a statement gives, or one of the errors that these are meant to meet. */
function outcome(work) {
  try {
    return work();
  } catch (error) {
    if (!/Nope|SHORTINTEGER|is NA/.test(error.message)) throw error;
    return error.message;
  }
}

function cellsOf(engine, expression) {
  const { keys, values } = engine.columns({ cell: expression });
  return [values.cell, ...Object.values(keys).map(({ indexes }) => indexes)].map((list) => list.join()).join('\n');
}

function pair(seed, axes, type, hasMap) {
  const engines = [cube(seed), cube(seed)];
  return {
    refill() {
      fill(engines[0], seed, axes, type, hasMap);
      fill(engines[1], seed, axes.replace(/SPARSE|<|>/g, ''), type, hasMap);
    },
    same(label, work) {
      const [sparse, dense] = engines.map(work);
      expect.soft(sparse, label).toEqual(dense);
    },
  };
}

const SHAPES = [
  ['SPARSE <day item shop line>', 'DECIMAL', false],
  ['SPARSE <day item shop line>', 'INTEGER', true],
  ['SPARSE <day item shop> line', 'DECIMAL', true],
  ['line SPARSE <day item> shop', 'INTEGER', false],
];
const SEED = 1;

test.each(SHAPES)('qualified reads over <%s> of %s, with a default map: %s', (...shape) => {
  const [{ same, refill }, draw] = [pair(SEED, ...shape), drawing(SEED + 1)];
  refill();
  for (const read of READS) {
    const status = anyStatus(draw);
    same(status, (engine) => void engine.run(status));
    for (const total of [`TOTAL(${read})`, `AVERAGE(${read})`, `COUNT((${read}) NE NA)`, `COUNT((${read}) EQ NA)`]) {
      same(`${status}; ${total}`, (engine) => outcome(() => engine.value(total)));
    }
    for (const cells of [read, `TOTAL((${read}) * price, shop)`]) {
      same(`${status}; ${cells}`, (engine) => outcome(() => cellsOf(engine, cells)));
    }
  }
});

const WRITES = [
  ...READS.map((read) => `y = ${read}`),
  'x = x(day ly)',
  'x = x(day prev)',
  'x = x(day anyday) + 1',
  "x = x(day 'day5') * 2",
  "x = x(day 'Even')",
  'x = NAFILL(x(day prev) y)',
  'x = LAG(x 1 day)',
  'x = LAG(x 12 day)',
  'x = QUAL(x + x(day prev), day ly)',
  "x(line 'line2') = x(line 'line0' day anyday)",
  "x(line 'line2') = x(line 'line2' day prev)",
  'x = y(day IF TOTAL(x) GT 0 THEN ly ELSE prev)',
  'small = x(day anyday) * 100',
  'y(day ly) = x',
  'y(day ly) = x(day prev)',
  'y(day ly) = NA',
  'x(day prev) = x',
  'y(day opened) = x',
  "y(day IF day EQ 'day20' THEN prev ELSE day) = x",
  "y(day 'day20') = x(day 'day5')",
  "y(day 'day20') = x",
  "y(day 'day20' line 'line0') = x(day 'All' item twin)",
  "x(day 'day20') = x(day 'day20') * 2 + x(day 'day5')",
  "x(day 'day20') = NAFILL(x(day 'day5') x(day 'day20' item twin))",
  "x(day 'day20') = x(day 'Odd')",
  "x(item 'item3') = NA",
  "y(day 'Nope') = x(day 'day5')",
  "small(day 'day1') = x(day 'Odd') * 100 + 40000",
];

test.each(SHAPES)('assignments of qualified reads over <%s> of %s, with a default map: %s', (...shape) => {
  const draw = drawing(SEED + 3);
  const later = `${LEAVES}; LIMIT day KEEP LAST 12`;
  const { same, refill } = pair(SEED + 2, ...shape);
  for (const write of WRITES) {
    for (const status of write.startsWith('y =') ? [draw(2) ? anyStatus(draw) : later] : [anyStatus(draw), later]) {
      refill();
      same(`${status}; ${write}`, (engine) => {
        engine.run(status);
        const failure = outcome(() => void engine.run(write));
        engine.run('ALLSTAT');
        return [failure, cellsOf(engine, write.match(/\w+/)[0])];
      });
    }
  }
});

test.each(SHAPES)('a qualified basis over <%s> of %s, with a default map: %s', (...shape) => {
  const { same, refill } = pair(SEED + 4, ...shape);
  for (const basis of ['lyx', 'x(day anyday)', "x(day 'Odd')", 'LAG(x 1 day)']) {
    refill();
    same(basis, (engine) => {
      engine.run(`y = NA; ${shape[2] ? '' : 'AGGREGATE x USING every'}
        DEFINE weights FORMULA ${basis}
        LIMIT day TO 'day15' 'day18'; LIMIT item TO 'All'; LIMIT shop TO 'All'; y = 100000
        ALLOCATE y BASIS weights USING down; ALLSTAT; DELETE weights`);
      expect(engine.value('COUNT(y GT 0)')).toBeGreaterThan(6);
      return cellsOf(engine, 'y');
    });
  }
});

test('a what-if is read by its own relation', () => {
  const { same, refill } = pair(SEED, ...SHAPES[0]);
  refill();
  same('INWHATIF', (engine) => {
    engine.run("WHATIF CREATE 'other'; ly = prev; one = 'day7'; WHATIF USE BASE");
    return ['x(day ly)', 'x(day one)'].map((read) => cellsOf(engine, `INWHATIF('other' ${read})`));
  });
});

test('qualified statements keep to the tuples of a cube that no loop could cover', () => {
  const engine = new Engine();
  engine.run(`${['a', 'b', 'c', 'd'].map((name) => `DEFINE ${name} DIMENSION INTEGER; MAINTAIN ${name} ADD 3000`).join('; ')}
    DEFINE back RELATION a <a>; DEFINE x INTEGER <SPARSE <a b c d>>; DEFINE y INTEGER <SPARSE <a b c d>>
    x(a 1 b 2 c 3 d 4) = 5; x(a 2 b 9 c 9 d 9) = 7; x(a 2000 b 1 c 1 d 1) = 100
    LIMIT a TO 1501 TO 3000; back = a - 1500`);
  expect(engine.value('TOTAL(x(a back))')).toBe(12);
  expect(engine.value('COUNT(x(a 2) NE NA)')).toBe(1);
  expect(engine.value('TOTAL(LAG(x 1 a))')).toBe(100);
  engine.run('y = x(a 1)');
  expect(engine.value('TOTAL(y)')).toBe(7500);
  engine.run('x = x(a back); y(a back) = x; y(a 3000) = x(a 2)');
  expect(['x', 'y(a back)', 'y(a 3000)'].map((read) => engine.value(`TOTAL(${read})`))).toEqual([12, 12, 7]);
  expect(() => engine.run('y = x(a 4000)')).toThrow(/4,?000/);
});
