// Expressions that mix a sparse variable with others, against the same ones on a dense variable.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { drawing } from './drawing.ts';
import { failureOf, newEngine, scratchFolder } from './transcript.ts';
import { anyStatus, cellsOf, LEAVES, outcome, pair, SHAPES } from './twins.ts';

const OTHERS = `DEFINE rate DECIMAL <shop line day>; rate = price / STATRANK(day) + STATRANK(line)
  DEFINE fee DECIMAL <item>; fee = 1 / (6 + STATRANK(item))
  DEFINE kind DIMENSION TEXT; MAINTAIN kind ADD 'a' 'b'; DEFINE share DECIMAL <shop kind day>; share = rate(line 1) / STATRANK(kind)`;

/** Their dimensions come in another order than the composite's bases, or have others between them. */
const MIXED = [
  'price * x',
  'fee * x',
  'rate * x',
  'share * x',
  'IF fee GT 0.06 THEN x ELSE NA',
  'turned * x',
  'NAFILL(turned x)',
];

function twins(shape, options) {
  const twins = pair(21, ...shape, options);
  twins.refill();
  let axes = 'SPARSE <shop item day> line';
  twins.same('set-up', (engine) => {
    engine.run(`${OTHERS}; DEFINE turned DECIMAL <${axes}>; LIMIT day TO FIRST 24; turned = NAFILL(y x) / 3; ALLSTAT`);
    axes = 'shop item day line';
  });
  return twins;
}

test.each(SHAPES)(
  'sums and ties go in the order of a dense loop over <%s> of %s, with a default map: %s',
  (...shape) => {
    const [{ same }, draw] = [twins(shape), drawing(22)];
    for (const mixed of MIXED) {
      const status = anyStatus(draw);
      same(status, (engine) => void engine.run(status));
      for (const text of [
        'TOTAL(@)',
        'TOTAL(@, item)',
        'TOTAL(@, day shop)',
        'AVERAGE(@, line)',
        'STDDEV(@)',
        'CORRELATION(@, x * x)',
        'RANK(@ * 0 UNIQUE)',
        'RANK(@ * 0 UNIQUE BASEDON day shop)',
        'RANK(@ * 0 UNIQUE BASEDON day item shop)',
      ]) {
        const expression = text.replace('@', `(${mixed})`);
        same(`${status}; ${expression}`, (engine) => engine.evaluate(expression).values.join());
      }
      same(`${status}; CHARLIST of ${mixed}`, (engine) => engine.value(`CHARLIST(CONVERT(${mixed}, TEXT))`));
      same(`${status}; REGRESS ${mixed}`, (engine) => {
        engine.run(`REGRESS (${mixed}), x`);
        return engine.value('INFO(REGRESS COEFFICIENT 2)');
      });
    }
  },
);

test.each(SHAPES)('rows come first dimension fastest over <%s> of %s, with a default map: %s', (...shape) => {
  const directory = scratchFolder();
  const [{ same }, draw] = [twins(shape, { directory, onNotice() {} }), drawing(23)];
  for (const mixed of MIXED) {
    const status = anyStatus(draw);
    same(`${status}; ${mixed}`, (engine) => {
      engine.run(status);
      return cellsOf(engine, mixed);
    });
    for (const items of [
      `(${mixed}) TO FILE 'x.csv'`,
      `(${mixed}), y TO FILE 'x.csv' ACROSS item`,
      `TOTAL(${mixed}, shop day), x TO FILE 'x.csv'`,
    ]) {
      same(`${status}; EXPORT ${items}`, (engine) => {
        engine.run(`EXPORT ${items}`);
        return readFileSync(join(directory, 'x.csv'), 'utf8');
      });
    }
  }
});

test('a sum and a table follow the dimensions of the expression, and not those of the composite', () => {
  const engine = newEngine();
  engine.run(`DEFINE a DIMENSION INTEGER; MAINTAIN a ADD 2; DEFINE b DIMENSION INTEGER; MAINTAIN b ADD 2
    DEFINE one DECIMAL <b>; one = 1; DEFINE x DECIMAL <SPARSE <a b>>
    x(a 1 b 1) = 1e17; x(a 2 b 1) = 1; x(a 1 b 2) = -1e17`);
  expect([engine.value('TOTAL(x)'), engine.value('TOTAL(one * x)')]).toEqual([0, 1]);
  expect(engine.rows({ cell: 'one * x' }).map(({ cell }) => cell)).toEqual([1e17, -1e17, 1]);
});

/** Each is bad for one item alone, at which `x` has no value. */
const HAZARDS = `DEFINE parts INTEGER <item>; parts = 2; parts(item 'item5') = 0
  DEFINE huge DECIMAL <item>; huge = 2; huge(item 'item5') = 1e200
  DEFINE size TEXT <item>; size = '2'; size(item 'item5') = 'Nope'
  DEFINE its.line TEXT <item>; its.line = 'line1'; its.line(item 'item5') = 'Nope'
  DEFINE its.shop TEXT <item>; its.shop = 'shop1'; its.shop(item 'item5') = 'Nope'`;

/** These are NA at that item whatever the bad part comes to. */
const HARMLESS = [
  'x * (1 / parts)',
  '1 / parts * price * x',
  'huge * huge * x',
  '(1 / parts + price) * (x / 3)',
  'MAX(x, SQRT(parts - 1))',
  'x * CONVERT(size, INTEGER)',
  'x * TOTAL(price / parts, item)',
  'NAFILL(x * (1 / parts), y)',
  'IF 1 / parts GT 0 THEN x ELSE NA',
  `IF 1 / parts GT 0 THEN x ELSE ${Array(12).fill('y * price').join(' + ')}`,
  "IF 1 / parts GT 0 AND item NE 'item7' THEN x ELSE x(line IF item EQ 'item9' THEN 'Nope' ELSE 'line0')",
  'WIDTH_BUCKET(x, 0, 1000, parts)',
  'BIN_TO_NUM(x GT 9, 2 - parts)',
  'NUMCHARS(LPAD(CONVERT(x, TEXT), 60 / parts))',
  'CORRELATION(x, price / parts)',
];
const HARMFUL = [
  'x + 1 / (parts - 2)',
  'NAFILL(x 1) * (1 / parts)',
  'x * price(shop its.shop)',
  'x(line its.line)',
  "x(line 'Nope')",
  "x * price(shop 'Nope')",
  "IF shop EQ 'shop3' THEN x * price(shop its.shop) ELSE NA",
  'TOTAL(x(line its.line), item shop)',
  'LAG(x, 2 / parts, day)',
  'MOVINGTOTAL(x, CONVERT(size(item 6), INTEGER), 0, 1, day)',
];

test.each(SHAPES)('an error at cells with no tuple over <%s> of %s, with a default map: %s', (...shape) => {
  const { same, refill } = pair(24, ...shape);
  same('set-up', (engine) => void engine.run(HAZARDS));
  const worded = (work) => String(outcome(work)).replace(/ for .*/s, '');
  for (const text of [...HARMLESS, ...HARMFUL]) {
    for (const items of ['FIRST 14', "'item5'"]) {
      refill((row) => row.item !== 'item5');
      same(`${items}; ${text}`, (engine) => {
        engine.run(`${LEAVES}; LIMIT item TO ${items}`);
        const results = [
          worded(() => engine.value(`TOTAL(${text})`)),
          worded(() => cellsOf(engine, text)),
          worded(() => engine.evaluate(text).values),
          ...['y', 'x'].map((name) => worded(() => engine.run(`${name} = ${text}`) + cellsOf(engine, name))),
        ];
        if (items === 'FIRST 14' && !text.includes('TOTAL(price'))
          expect.soft(/^[\d-]/.test(results[0]), text).toBe(HARMLESS.includes(text));
        return results;
      });
    }
  }
});

test('NA does not hide an error in another operand that is NA only through an error', () => {
  const engine = newEngine();
  engine.run(
    'DEFINE a DIMENSION INTEGER; MAINTAIN a ADD 2000; DEFINE x DECIMAL <a>; DEFINE d DECIMAL <a>; d = 2000 - a',
  );
  for (const status of ['ALL', 'LAST 2'])
    expect(failureOf(engine, `LIMIT a TO ${status}; x = LOG(1 / d) * LOG(2 / d)`).message).toBe(
      "division by zero for X(A '2000')",
    );
});

test.each(['a b', 'SPARSE <a b>'])('a bad name beside an NA over <%s> counts after a voided error too', (axes) => {
  const engine = newEngine();
  engine.run(`DEFINE a DIMENSION INTEGER; MAINTAIN a ADD 4; DEFINE b DIMENSION INTEGER; MAINTAIN b ADD 2
    DEFINE band DIMENSION TEXT; MAINTAIN band ADD 'Low'; DEFINE rate DECIMAL <band>; rate = 2
    DEFINE its TEXT <a>; its = 'Low'; its(a 3) = 'Lwo'; DEFINE x DECIMAL <${axes}>; x(a 1) = 5; x(a 4) = 7`);
  for (const factor of ['rate(band its) / (a - 2)', '1 / (a - 2) + rate(band its)', '1 / (a - 3) * rate(band its)'])
    expect(failureOf(engine, `x = x * (${factor})`).message).toBe("'Lwo' is not a value of BAND");
});

test.each([4, 2000])('a loop of %i cells names the value that failed, and not one that NA voids', (count) => {
  const engine = newEngine();
  engine.run(`DEFINE a DIMENSION INTEGER; MAINTAIN a ADD ${count}; DEFINE none DECIMAL <a>; none(a 1) = 1
    DEFINE big DECIMAL <a>; big = 1; big(a 2) = 3e10; DEFINE n INTEGER <a>`);
  const { message } = failureOf(engine, 'n = CONVERT(big, INTEGER) + NAFILL(none * CONVERT(big * 2, INTEGER), 0)');
  expect(message).toContain("30000000000 is too large for N(A '2')");
});

test.each(['a b', 'SPARSE <a b>'])('a total over <%s> that is too large stops only those who read it', (axes) => {
  const engine = newEngine();
  engine.run(`DEFINE a DIMENSION INTEGER; MAINTAIN a ADD 3; DEFINE b DIMENSION INTEGER; MAINTAIN b ADD 3
    DEFINE up RELATION a <a>; up = IF a EQ 3 THEN NA ELSE 3; DEFINE x INTEGER <${axes}>
    LIMIT a TO 1 2; x = IF b EQ 2 THEN 2000000000 ELSE b; ALLSTAT
    DEFINE roll AGGMAP; AGGMAP 'RELATION up PRECOMPUTE NA'; AGGMAP SET roll AS DEFAULT FOR x`);
  expect(engine.value('x(a 3 b 1) + x(a 3 b 3)')).toBe(8);
  expect(engine.evaluate('IF b EQ 2 THEN 0 ELSE x(a 3)').values).toEqual([2, 0, 6]);
  expect(failureOf(engine, 'SHOW x(a 3 b 2)').message).toContain("4000000000 is too large for X(A '3' B '2')");
});

test('a long loop goes on from an error that NA voids, and stores no cell twice', () => {
  const engine = newEngine();
  engine.run(`DEFINE a DIMENSION INTEGER; MAINTAIN a ADD 700; DEFINE b DIMENSION INTEGER; MAINTAIN b ADD 900
    DEFINE d DECIMAL <a b>; d = REM(a * b, 101); DEFINE x DECIMAL <a b>; x = IF d EQ 0 THEN NA ELSE d
    DEFINE runs INTEGER <a b>; runs = 0; DEFINE y DECIMAL <a b>
    DEFINE both MODEL; MODEL 'runs = d * 0 + 1\\ny = x * (runs / d)'; LIMIT a REMOVE 3; y = 0`);
  const filled = engine.value('COUNT(d GT 0)');
  expect(engine.value('TOTAL(x * (0 / d) + 1)')).toBe(filled);
  engine.run('both; x = x * (1 / d) + 2');
  const rounded = ['TOTAL(ROUND(x))', 'TOTAL(ROUND(y))', 'TOTAL(runs)'].map((text) => engine.value(text));
  expect(rounded).toEqual([filled * 3, filled, 699 * 900]);
  engine.run('x(a 101 b 800) = 1');
  for (const text of ['both', 'y = x * (1 / d)'])
    expect(failureOf(engine, text).message).toBe("division by zero for Y(A '101' B '800')");
});

/** Where `x` has no tuple, their value depends on some other dimensions. */
const FILLED = [
  "IF shop EQ 'shop3' THEN x ELSE 0",
  'IF twin EQ item THEN 2 ELSE NAFILL(x, 5)',
  'NAFILL(x 0) * price',
  'NAFILL(x 1) * price',
  'NAFILL(x, TOTAL(y, shop))',
  'NAFILL(x, STATRANK(line)) - NAFILL(y 0)',
];

test.each(SHAPES)('cells with no tuple are counted over <%s> of %s, with a default map: %s', (...shape) => {
  const [{ same }, draw] = [twins(shape), drawing(24)];
  for (const filled of FILLED) {
    for (const status of [LEAVES, anyStatus(draw)]) {
      same(status, (engine) => void engine.run(status));
      for (const text of ['TOTAL(@)', 'TOTAL(@, twin)', 'AVERAGE(@, line)', 'SMALLEST(@, shop)', 'COUNT(@ LT 2)']) {
        const expression = text.replace('@', `(${filled})`);
        same(`${status}; ${expression}`, (engine) => engine.evaluate(expression).values.join());
      }
    }
  }
});

/** Three cells among 10^12 for each month. */
function vast() {
  const engine = newEngine();
  engine.run(`${['a', 'b', 'c'].map((name) => `DEFINE ${name} DIMENSION INTEGER; MAINTAIN ${name} ADD 10000`).join('\n')}
    DEFINE month DIMENSION MONTH; MAINTAIN month ADD 'JAN30' 'JUN30'
    DEFINE quarter DIMENSION QUARTER; MAINTAIN quarter ADD 'Q1.30' 'Q2.30'
    DEFINE up RELATION a <a>; DEFINE roll AGGMAP\nAGGMAP\nRELATION up\nPRECOMPUTE AUTO\nEND
    DEFINE x NUMBER(9, 2) <month SPARSE <a b c>>; DEFINE y NUMBER(9, 2) <month SPARSE <a b c>>
    AGGMAP SET roll AS DEFAULT FOR x y; DEFINE price NUMBER(9, 2) <b>; price = 2
    x(month 1 a 1 b 1 c 1) = 1; x(month 2 a 1 b 1 c 1) = 99; x(month 5 a 2 b 3 c 4) = -7.5`);
  return engine;
}

test.each([
  ['TOTAL(NAFILL(x 0))', 92.5],
  ['COUNT(x NE y)', 3],
  ['TOTAL(IF c EQ 4 THEN x ELSE 0)', -7.5],
  ['TOTAL(NAFILL(x 0) * price)', 185],
  ['COUNT(x EQ NA AND c EQ 1)', 6e8 - 2],
  ['LARGEST(TCONVERT(x quarter SUM))', 100],
  ['SMALLEST(TCONVERT(x quarter AVERAGE))', -7.5],
  ['LARGEST(ENDDATE(x) - BEGINDATE(x))', 58],
])('%s keeps to the tuples', (expression, value) => {
  expect(vast().value(expression)).toBe(value);
});

test('a sparse variable is split into shorter periods, and loses no cent', () => {
  const engine = vast();
  engine.run(
    `DEFINE z NUMBER(9, 2) <quarter SPARSE <a b c>>; z = TCONVERT(x quarter SUM); y = TCONVERT(z month SPLIT)`,
  );
  expect(engine.rows('y').map(({ y }) => y)).toEqual([33.34, 33.33, 33.33, -2.5, -2.5, -2.5]);
});

test('any expression is the same value or error fused and cell by cell, sparse and dense', () => {
  const [engine, draw] = [newEngine(), drawing(25)];
  const pick = (list) => list[draw(list.length)];
  const forms = [
    '@ * @',
    '@ + @',
    '@ / @',
    'LOG(@)',
    'SQRT(@)',
    'NAFILL(@, @)',
    'MAX(@, @)',
    'IF @ GT 1 THEN @ ELSE @',
    'IF @ GT 0 THEN @ ELSE NA',
  ];
  const term = (depth) =>
    depth === 0 || draw(6) === 0
      ? pick(['#', '#', 'd', '(1 / d)', '(d - 1)', '2'])
      : `(${pick(forms).replace(/@/g, () => term(depth - 1))})`;
  engine.run(`DEFINE a DIMENSION INTEGER; MAINTAIN a ADD 3; DEFINE b DIMENSION INTEGER; MAINTAIN b ADD 600
    DEFINE d DECIMAL <a b>; d = a - 1; DEFINE dense DECIMAL <a b>; dense = IF a EQ 1 THEN NA ELSE a
    DEFINE thin DECIMAL <SPARSE <a b>>; thin = dense; DEFINE y DECIMAL <a b>`);
  const kinds = new Set();
  for (let round = 0; round < Number(process.env.RUNS ?? 150); round++) {
    const text = term(3);
    const results = ['dense', 'thin'].flatMap((name) =>
      ['ALL', '1'].map((status) => {
        const value = text.replaceAll('#', name);
        const result = outcome(() => {
          engine.run(`LIMIT b TO ${status}; y = ${value}; LIMIT b TO 1`);
          return engine.evaluate('y').values;
        });
        kinds.add(typeof result);
        return result;
      }),
    );
    expect(results, text).toEqual(results.map(() => results[0]));
  }
  expect(kinds.size).toBe(2);
});

test('an assignment and a failed ASSERT keep to the tuples where a dense term does not count without one', () => {
  const engine = vast();
  engine.run('y = IF x NE NA AND c EQ 1 THEN 2 ELSE NA');
  expect(engine.rows('y').map(({ y }) => y)).toEqual([2, 2]);
  expect(failureOf(engine, 'ASSERT x EQ NA OR c EQ 1').message).toContain("(MONTH 'MAY30' A '2' B '3' C '4')");
});

test.each(SHAPES)('a dense term that may count is stored over <%s> of %s, with a default map: %s', (...shape) => {
  const { same, refill } = pair(25, ...shape);
  for (const statement of [
    "y = IF x NE NA AND shop NE 'shop3' THEN 1 ELSE NA",
    "y = IF x NE NA OR shop EQ 'shop3' THEN 1 ELSE NA",
    "y = IF x NE NA OR shop EQ 'Odd' THEN 1 ELSE NA",
    "y(day prev) = IF x NE NA AND line NE 'line1' THEN 1 ELSE NA",
    "y = IF x NE NA THEN 1 ELSE y(item 'item0' day 'day0')",
  ]) {
    refill();
    same(
      statement,
      (engine) => engine.run(`${LEAVES}; LIMIT day REMOVE 1; ${statement}; ${LEAVES}`) + cellsOf(engine, 'y'),
    );
  }
});
