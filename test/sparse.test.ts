// Sparse cubes that are large enough for fused loops, stored sets of totals and writes that are carried into them.
import { expect, test } from 'vitest';
import { Engine } from '../dist/index.js';
import { drawing } from './drawing.ts';
import { failureOf, scratchFolder } from './transcript.ts';

const SIZES = { day: 120, item: 60, shop: 40, way: 3 };
const NAMES = Object.keys(SIZES);
const LEAVES = NAMES.map((name) => `LIMIT ${name} TO FIRST ${SIZES[name]}`).join('; ');

const factsFrom = (draw, count, value = () => draw(2000) - 300) =>
  Array.from({ length: count }, () => ({
    ...Object.fromEntries(NAMES.map((name) => [name, `${name}${draw(SIZES[name])}`])),
    facts: value(),
  }));

/** Days go by tens and forties, and in a second hierarchy by sevens. The last item has no group. */
function hierarchies() {
  const paths = (name, fan, above) =>
    Array.from({ length: SIZES[name] }, (_, leaf) => ({
      [name]: `${name}${leaf}`,
      up: above ? `${fan}s ${Math.floor(leaf / fan)}` : 'All',
    }));
  const tops = (count, fan, from, to) =>
    Array.from({ length: count }, (_, at) => [`${from}s ${at}`, fan ? `${to}s ${Math.floor(at / fan)}` : 'All']);
  const rows = (name, list, more = {}) =>
    list.map((row) => ({ ...more, ...(Array.isArray(row) ? { [name]: row[0], up: row[1] } : row) }));
  return {
    day: [
      ...rows('day', [...paths('day', 10, true), ...tops(12, 4, 10, 40), ...tops(3, 0, 40)], { view: 'a' }),
      ...rows('day', [...paths('day', 7, true), ...tops(18, 0, 7)], { view: 'b' }),
    ],
    item: rows('item', [...paths('item', 6, true).with(-1, { item: 'item59', up: 'All' }), ...tops(10, 0, 6)]),
    shop: rows('shop', [...paths('shop', 4, true), ...tops(10, 5, 4, 20), ...tops(2, 0, 20)]),
    way: paths('way', 0, false),
  };
}

function cube({
  type = 'INTEGER',
  axes = 'SPARSE <day item shop way>',
  operator = 'SUM',
  precompute = 'AUTO',
  options = {},
}) {
  const engine = new Engine(options);
  const relations = NAMES.map((name) => `RELATION ${name}.up OPERATOR ${operator}`).join('\n');
  engine.run(`${options.directory ? 'AW CREATE cube' : ''}
    ${[...NAMES, 'view'].map((name) => `DEFINE ${name} DIMENSION TEXT`).join('; ')}
    ${NAMES.map((name) => `DEFINE ${name}.up RELATION ${name} <${name} ${name === 'day' ? 'view' : ''}>`).join('; ')}
    DEFINE facts ${type} <${axes}>; DEFINE dense ${type} <day item shop way>
    DEFINE every AGGMAP\nAGGMAP\n${relations}\nEND
    DEFINE some AGGMAP\nAGGMAP\n${relations}\nPRECOMPUTE ${precompute}\nEND
    AGGMAP SET some AS DEFAULT FOR facts`);
  for (const [name, rows] of Object.entries(hierarchies())) {
    engine.run(
      `MAINTAIN ${name} ADD ${Array.from({ length: SIZES[name] }, (_, leaf) => `'${name}${leaf}'`).join(' ')}`,
    );
    engine.load(
      `${name}.up`,
      rows.map(({ up, ...keys }) => ({ ...keys, [`${name}.up`]: up })),
      { append: true },
    );
  }
  return engine;
}

function loadBoth(engine, rows) {
  engine.load('facts', rows);
  engine.load(
    'dense',
    rows.map(({ facts, ...keys }) => ({ ...keys, dense: facts })),
  );
}

/** Some totals, all totals, the top, or a few values of any level, for each dimension. */
function anyStatus(draw, engine) {
  engine.run('ALLSTAT');
  return NAMES.map((name) => {
    const [leaves, size] = [SIZES[name], engine.value(`STATLEN(${name})`)];
    const some = (from) => Array.from({ length: 1 + draw(6) }, () => from + 1 + draw(size - from)).join(' ');
    return `LIMIT ${name} TO ${[some(leaves), `${leaves + 1} TO ${size}`, "'All'", some(0), 'ALL'][draw(name === 'day' ? 4 : 5)]}`;
  }).join('; ');
}

function expectSameIn(engine, status) {
  engine.run(status);
  const same = (one, other) => Buffer.from(one.buffer).equals(Buffer.from(other.buffer));
  const [ours, theirs] = ['facts', 'dense'].map((name) => engine.columns({ x: name }));
  expect(same(ours.values.x, theirs.values.x), status).toBe(true);
  expect(
    NAMES.every((name) => same(ours.keys[name].indexes, theirs.keys[name].indexes)),
    status,
  ).toBe(true);
  expect(engine.value('EVERY(facts EQ dense)'), status).toBe(true);
}

function expectSame(engine, draw, times) {
  engine.run('ALLSTAT; AGGREGATE dense USING every');
  for (let time = 0; time < times; time++) expectSameIn(engine, anyStatus(draw, engine));
}

test.each([
  {},
  { precompute: '20%', type: 'NUMBER(12, 2)' },
  { precompute: 'NA', axes: 'day SPARSE <item shop way>' },
  { axes: 'SPARSE <day item shop> way', operator: 'AVERAGE' },
  { axes: 'day SPARSE <item shop> way', operator: 'MAX' },
  { type: 'DECIMAL', fractions: true },
  { operator: 'LAST' },
])(
  'totals on demand are the stored ones, after every kind of change: %j',
  ({ fractions, ...shape }) => {
    const [engine, draw] = [cube(shape), drawing(7)];
    const value = () => (draw(2000) - 300) / (fractions ? 7 : 1);
    const first = factsFrom(draw, 60_000, value);
    loadBoth(engine, first);
    engine.run('AGGREGATE facts');
    expectSame(engine, draw, 3);
    loadBoth(engine, [...factsFrom(draw, 100, value), ...first.slice(0, 50).map((row) => ({ ...row, facts: null }))]);
    expectSame(engine, draw, 3);
    const cleared = "ALLSTAT; LIMIT day TO 'day3'; LIMIT item TO 1 TO 6; LIMIT shop TO 1 TO 8";
    engine.run(`${cleared}; facts = IF facts NE NA AND way NE 'All' AND shop NE 'shop7' THEN 0 ELSE NA; dense = facts`);
    expectSame(engine, draw, 1);
    engine.run(
      `${cleared}; facts = NA; dense = NA; ALLSTAT; AGGREGATE dense USING every; LIMIT way TO 'All'; LIMIT shop TO 'All' '4s 0'`,
    );
    expect(engine.value('EVERY(facts EQ dense)')).toBe(true);
    engine.run("ALLSTAT; WHATIF CREATE 'more'");
    loadBoth(engine, factsFrom(draw, 100, value));
    expectSame(engine, draw, 1);
    engine.run("ALLSTAT; WHATIF USE BASE; MAINTAIN shop ADD 'new'; shop.up(shop 'new') = '4s 3'");
    loadBoth(
      engine,
      factsFrom(draw, 20, value).map((row) => ({ ...row, shop: 'new' })),
    );
    expectSame(engine, draw, 1);
    engine.run("ALLSTAT; item.up(item 'item0') = '6s 4'");
    expectSame(engine, draw, 1);
    engine.close();
  },
  120_000,
);

test('leaves, one level and all levels, in any mix and order, give the rows and sums of the dense twin', () => {
  const [engine, draw] = [cube({}), drawing(21)];
  const levels = {
    day: "day.up(view 'a') '40s 0' '40s 1' '40s 2'",
    shop: "shop.up '20s 0' '20s 1'",
    item: "'All'",
    way: "'All'",
  };
  // Another variable's total is a tuple that no set may count.
  engine.run("DEFINE target INTEGER <SPARSE <day item shop way>>; target(day 1 item 'All' shop 1 way 'All') = 1");
  for (const count of [15_000, 100]) {
    loadBoth(engine, factsFrom(draw, count));
    engine.run('ALLSTAT; AGGREGATE facts; AGGREGATE dense USING every');
    for (let time = 0; time < 30; time++) {
      const limit = (name) => {
        const level = name === 'day' || name === 'shop' ? `CHILDREN USING ${levels[name]}` : levels[name];
        return `LIMIT ${name} TO ${[`1 TO ${SIZES[name]}`, `${SIZES[name]} TO 2`, level, 'ALL'][draw(4)]}`;
      };
      const status = NAMES.map(limit).join('; ');
      expectSameIn(engine, status);
      for (const text of ['TOTAL(@ / 7)', 'COUNT(@ GT 900 shop)']) {
        const [ours, theirs] = ['facts', 'dense'].map((name) => engine.evaluate(text.replace('@', name)).values);
        expect(ours, `${status}; ${text}`).toEqual(theirs);
      }
    }
  }
  engine.close();
}, 120_000);

test('a sum over many leaves, which the stored sets answer, is that of the dense twin', () => {
  const engine = cube({});
  loadBoth(engine, factsFrom(drawing(15), 250_000));
  engine.run(`AGGREGATE facts; ${LEAVES}`);
  for (const change of ['', "LIMIT day REMOVE 'day7'", 'PUSH item; LIMIT item TO 3; facts = 1; dense = 1; POP item']) {
    engine.run(change);
    for (const text of ['TOTAL(@)', 'TOTAL(@ shop)', 'TOTAL(@ item way)', 'ANY(@ NE NA day)']) {
      const [ours, theirs] = ['facts', 'dense'].map((name) => engine.evaluate(text.replace('@', name)).values);
      expect(ours, `${change}; ${text}`).toEqual(theirs);
    }
  }
  engine.close();
}, 120_000);

test('deleted tuples count in no total, and come back by UNDO or a load, also after a save', () => {
  const [engine, draw] = [cube({ options: { directory: scratchFolder() } }), drawing(4)];
  const rows = factsFrom(draw, 20_000);
  loadBoth(engine, rows);
  const before = engine.value("facts(day 'All' item 'All' shop 'All' way 'All')");
  const remove = "MAINTAIN SPARSE <day item shop way> DELETE shop 'shop3' 'shop9' 'shop3'";
  engine.run(`AGGREGATE facts; ${remove}; UNDO`);
  expect(engine.value("facts(day 'All' item 'All' shop 'All' way 'All')")).toBe(before);
  engine.run(`${remove}; LIMIT shop TO 'shop3' 'shop9'; dense = NA`);
  expectSame(engine, draw, 3);
  loadBoth(engine, rows.slice(0, 5000));
  expectSame(engine, draw, 3);
  engine.run('UPDATE; AW DETACH cube; AW ATTACH cube');
  expectSame(engine, draw, 3);
  engine.close();
}, 120_000);

test.each(['CUMSUM(x t)', 'MOVINGTOTAL(x -1 0 1 t)'])('%s forgets the tuples of a value that is undone', (series) => {
  const engine = new Engine();
  const sizes = Object.entries({ a: 3, b: 2, c: 10, t: 2 });
  engine.run(`${sizes.map(([name, size]) => `DEFINE ${name} DIMENSION INTEGER; MAINTAIN ${name} ADD ${size}`).join('; ')}
    DEFINE up RELATION a <a>; up = IF a EQ 3 THEN NA ELSE 3; DEFINE x INTEGER <SPARSE <a b c t>>
    DEFINE roll AGGMAP\nAGGMAP\nRELATION up\nPRECOMPUTE AUTO\nEND\nAGGMAP SET roll AS DEFAULT FOR x`);
  const sums = [
    'x = IF a LT 3 AND t EQ 1 THEN 1 ELSE NA',
    'MAINTAIN a ADD 1; x(a 4 b 2 c 1 t 1) = 1',
    'UNDO 2',
    'REDO 2',
  ].map((dml) => {
    engine.run(dml);
    return [engine.value(`TOTAL(${series})`), engine.rows(series).length];
  });
  expect(sums).toEqual([
    [160, 120],
    [162, 122],
    [160, 120],
    [162, 122],
  ]);
  engine.close();
});

test('more tuples can be deleted than a Set holds', () => {
  const engine = new Engine({ batch: true });
  engine.run(`DEFINE a DIMENSION INTEGER; DEFINE b DIMENSION INTEGER; MAINTAIN a ADD 4100; MAINTAIN b ADD 4100
    DEFINE pairs COMPOSITE <a b>; DEFINE v INTEGER <pairs <a b>>; v = 1; MAINTAIN pairs DELETE b 2 TO 4100`);
  expect(engine.value('TOTAL(v)')).toBe(4100);
  expect(engine.value("OBJ(DIMMAX 'pairs')")).toBe(4100);
  engine.close();
}, 120_000);

test('a total of zero stays until its last cell has gone', () => {
  const engine = cube({ precompute: 'NA' });
  const others = factsFrom(drawing(12), 20_000).filter(({ shop }) => !/^shop[0-3]$/.test(shop));
  const pair = [5, -5, 0].map((facts, at) => ({ day: 'day0', item: `item${at}`, shop: 'shop0', way: 'way0', facts }));
  engine.load('facts', [...others, ...pair]);
  const total = () => engine.value("facts(day 'All' item 'All' shop '4s 0' way 'All')");
  const totals = pair.map((row) => {
    const before = total();
    engine.load('facts', [{ ...row, facts: null }]);
    return before;
  });
  expect([...totals, total()]).toEqual([0, -5, 0, null]);
});

test('a cache that keeps running out of room gives the same totals', () => {
  const [engine, draw] = [cube({ options: { memory: 100e6, batch: true } }), drawing(8)];
  loadBoth(engine, factsFrom(draw, 60_000));
  expectSame(engine, draw, 12);
  engine.close();
}, 120_000);

test('a large import is saved and read back, and so are later ones', () => {
  const directory = scratchFolder();
  const [engine, draw] = [cube({ options: { directory } }), drawing(9)];
  loadBoth(engine, factsFrom(draw, 90_000));
  engine.run('UPDATE; AW DETACH cube; AW ATTACH cube RW');
  loadBoth(engine, factsFrom(draw, 100));
  engine.run('UPDATE; AW DETACH cube; AW ATTACH cube');
  expectSame(engine, draw, 3);
  engine.close();
}, 120_000);

test('totals that would not fit are refused beforehand, with advice', () => {
  const engine = cube({ options: { memory: 40e6 } });
  engine.load('facts', factsFrom(drawing(10), 60_000));
  const stored = failureOf(engine, 'AGGREGATE facts USING every');
  expect(stored.message).toMatch(/^storing these totals of FACTS would take about [6-9]\d0,000 cells/);
  expect(stored.fix).toContain('PRECOMPUTE AUTO');
  expect(failureOf(engine, 'SHOW AVERAGE(facts)').fix).toContain('LIMIT the dimensions');
  const all = engine.value('TOTAL(facts)');
  const top = engine.value("facts(day 'All' item 'All' shop 'All' way 'All')");
  engine.run(LEAVES);
  expect(engine.value('TOTAL(facts)')).toBe(top);
  // A leaf counts once for each level of each dimension. The last item has one level less.
  expect(all).toBe(5 * 4 * 2 * (3 * top - engine.value("TOTAL(facts(item 'item59'))")));
});

test('sums that round need twice the room of exact ones, and are refused if that would not fit', () => {
  const engine = cube({ type: 'DECIMAL', options: { memory: 120e6 } });
  engine.load('facts', factsFrom(drawing(10), 60_000));
  expect(engine.value('COUNT(facts NE NA)')).toBeGreaterThan(600_000);
  engine.load(
    'facts',
    factsFrom(drawing(16), 100, () => 0.1),
  );
  expect(failureOf(engine, 'SHOW TOTAL(facts)').fix).toContain('LIMIT the dimensions');
  engine.close();
});

test('assignments between sparse and dense variables store the same cells', () => {
  const [engine, draw] = [cube({}), drawing(11)];
  loadBoth(engine, factsFrom(draw, 20_000));
  engine.run(`DEFINE other INTEGER <SPARSE <way shop item day>>; DEFINE few INTEGER <SPARSE <item shop>>
    DEFINE thin INTEGER <day SPARSE <item shop way>>; DEFINE full INTEGER <day item shop way>; ${LEAVES}`);
  for (const text of [
    '@ = IF facts GT 900 THEN facts ELSE NA',
    'few = IF dense(day 1 way 1) GT 0 THEN 2 ELSE NA; @ = few',
    'NASKIP2 = YES; @ = @ + facts; NASKIP2 = NO',
    '@ = IF facts EQ NA THEN NA ELSE 1',
    '@ = NAFILL(@ LAG(@ 1 day))',
    "LIMIT way ADD 'All'; @ = dense; @ = facts * 2; LIMIT way REMOVE 'All'",
  ]) {
    for (const name of ['other', 'thin', 'full']) engine.run(text.replaceAll('@', name));
    expect(engine.value('COUNT(full NE NA) GT 0 AND EVERY(other EQ full) AND EVERY(thin EQ full)'), text).toBe(true);
  }
  engine.close();
}, 120_000);

test('a few cells that are read through relations are those of the dense twin, also where one is NA', () => {
  const [engine, draw] = [cube({}), drawing(12)];
  loadBoth(engine, factsFrom(draw, 90_000));
  engine.run(
    'DEFINE line DIMENSION INTEGER; MAINTAIN line ADD 3000; DEFINE got INTEGER <line>; DEFINE due INTEGER <line>',
  );
  const cell = NAMES.map((name, at) => {
    engine.run(`DEFINE its.${name} RELATION ${name} <line>
      its.${name} = IF REM(line, ${11 + at * 6}) EQ 0 THEN NA ELSE 1 + REM(line * line + line, ${SIZES[name] - 1})`);
    return `${name} its.${name}`;
  }).join(' ');
  engine.run(`got = facts(${cell}); due = dense(${cell})`);
  expect(engine.value('COUNT(due NE NA)')).toBeGreaterThan(20);
  expect(engine.evaluate('got').values).toEqual(engine.evaluate('due').values);
});

test('an allocation into a cube that totals on reading stores only its leaves, and any other is refused if too large', () => {
  const engine = cube({ options: { memory: 100e6 } });
  engine.load(
    'facts',
    factsFrom(drawing(13), 60_000, () => 3),
  );
  const relations = NAMES.map(
    (name) => `RELATION ${name}.up${name === 'day' ? "(view 'a')" : ''} OPERATOR PROPORTIONAL`,
  );
  const top = NAMES.map((name) => `LIMIT ${name} TO 'All'`).join('; ');
  engine.run(`DEFINE down AGGMAP\nALLOCMAP\n${relations.join('\n')}\nEND
    DEFINE plan INTEGER <SPARSE <day item shop way>>; ${top}; plan = 1000003`);
  const allocation = 'ALLOCATE plan BASIS facts USING down';
  const refusal = failureOf(engine, allocation);
  expect(refusal.message).toMatch(/^allocating to every total of PLAN would take about/);
  expect(refusal.fix).toContain('AS DEFAULT FOR PLAN');

  engine.run(`AGGMAP SET some AS DEFAULT FOR plan; ${allocation}; AGGREGATE plan; ${LEAVES}`);
  const figures = ['TOTAL(plan)', "TOTAL(plan(shop 'shop3'))", 'COUNT(plan NE NA) - COUNT(facts NE NA)'];
  const [total, held, more] = figures.map((text) => engine.value(text));
  expect([total, more]).toEqual([1000003, 0]);
  engine.run(`${top}; SPREAD plan BY 70001 HOLD shop EQ 'shop3'; ${LEAVES}`);
  expect(figures.map((text) => engine.value(text))).toEqual([1070004, held, 0]);
  engine.close();
}, 120_000);

test('SPREAD with a HOLD on every dimension, or into an empty total, gives the leaves of the dense twin', () => {
  const engine = cube({ options: { memory: 400e6 } });
  loadBoth(
    engine,
    factsFrom(drawing(14), 30_000, () => 5).filter(({ shop }) => shop !== 'shop7'),
  );
  engine.run(
    "AGGREGATE dense USING every; LIMIT day TO '40s 1'; LIMIT item TO 'All'; LIMIT shop TO 'All'; LIMIT way TO 'All'",
  );
  const hold = `day EQ '10s 5' AND item EQ '6s 2' AND shop EQ 'All' AND way EQ 'way1'
    OR (day EQ 'day41' OR day EQ 'day42') AND item EQ 'All' AND shop EQ '20s 1' AND way NE 'way0'`.replace('\n', '');
  for (const name of ['facts', 'dense'])
    engine.run(`SPREAD ${name} BY 100003 HOLD ${hold}; SPREAD ${name}(shop 'shop7') TO 777`);
  engine.run(LEAVES);
  const held = "facts(day 'day41' item 'All' shop '20s 1' way 'way1')";
  expect(engine.value(`${held} GT 0 AND REM(${held} 5) EQ 0 AND COUNT(facts GT 5) GT 9000`)).toBe(true);
  expect(engine.value('COUNT(facts NE dense)')).toBe(0);
  engine.close();
}, 120_000);
