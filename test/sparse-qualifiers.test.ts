// Qualified reads of a sparse variable, against the same statements on a dense one.
import { expect, test } from 'vitest';
import { Engine } from '../dist/index.js';
import { drawing } from './drawing.ts';
import { anyStatus, cellsOf, LEAVES, outcome, pair, SHAPES } from './twins.ts';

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
