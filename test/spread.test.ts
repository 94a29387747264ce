import fc from 'fast-check';
import { expect, test } from 'vitest';
import { failureOf, newEngine } from './transcript.ts';

const STORES = { All: '', North: 'All', South: 'All', Leeds: 'North', York: 'North', Hove: 'South' };
const GOODS = { Any: '', Hot: 'Any', Tea: 'Hot', Soup: 'Hot', Ice: 'Any' };

function tree(name, parents) {
  const links = Object.entries(parents).filter(([, parent]) => parent);
  return `DEFINE ${name} DIMENSION TEXT; MAINTAIN ${name} ADD '${Object.keys(parents).join("' '")}'
    DEFINE ${name}.up RELATION ${name} <${name}>
    ${links.map(([child, parent]) => `${name}.up(${name} '${child}') = '${parent}'`).join('\n')}\n`;
}

function cube(definition = 'INTEGER <store item>', options = {}) {
  const engine = newEngine(options);
  engine.run(`${tree('store', STORES)}${tree('item', GOODS)}DEFINE v VARIABLE ${definition}
    DEFINE roll AGGMAP; AGGMAP 'RELATION store.up\\nRELATION item.up'`);
  return engine;
}

const at = (store, item) => `v(store '${store}' item '${item}')`;
const read = (engine, store, item) => engine.evaluate(at(store, item)).values[0];
const FILL = "LIMIT store TO 'Leeds' 'York' 'Hove'; LIMIT item TO 'Tea' 'Soup' 'Ice'; v = 10; ALLSTAT\n";

function leavesOf(parents, value) {
  const children = Object.keys(parents).filter((child) => parents[child] === value);
  return children.length > 0 ? children.flatMap((child) => leavesOf(parents, child)) : [value];
}

function expectTotalsRight(engine) {
  for (const store of Object.keys(STORES)) {
    for (const item of Object.keys(GOODS)) {
      const leaves = leavesOf(STORES, store).flatMap((s) => leavesOf(GOODS, item).map((i) => read(engine, s, i)));
      expect(read(engine, store, item) ?? 0, at(store, item)).toBeCloseTo(
        leaves.reduce((sum, leaf) => sum + leaf, 0),
        6,
      );
    }
  }
}

test.each([
  ['dense', 'INTEGER <store item>', 'AGGREGATE v USING roll'],
  ['sparse', 'NUMBER(9, 2) <SPARSE <store item>>', 'AGGREGATE v USING roll'],
  ['rolled up by ROLLUP', 'DECIMAL <store item>', 'ROLLUP v OVER store; ROLLUP v OVER item'],
  ['totalled on reading', 'INTEGER <store item>', 'AGGMAP SET roll AS DEFAULT FOR v'],
  [
    'partly precomputed',
    'INTEGER <store item>',
    "AGGMAP 'RELATION store.up PRECOMPUTE (\\'North\\')\\nRELATION item.up'; AGGMAP SET roll AS DEFAULT FOR v; AGGREGATE v",
  ],
])('any edits of a variable that is %s keep every total and every held cell', (_, definition, totalling) => {
  const cell = fc.tuple(fc.constantFrom(...Object.keys(STORES)), fc.constantFrom(...Object.keys(GOODS)));
  const edit = fc.tuple(cell, fc.integer({ min: -50, max: 999 }), fc.option(cell, { freq: 2 }));
  const check = (edits) => {
    const engine = cube(definition);
    engine.run(`${FILL}${totalling}; ${at('York', 'Ice')} = NA; SPREAD ${at('Hove', 'Ice')} TO 3`);
    for (const [target, amount, held] of edits) {
      const before = held && read(engine, ...held);
      const hold = held ? ` HOLD store EQ '${held[0]}' AND item EQ '${held[1]}'` : '';
      try {
        engine.run(`SPREAD ${at(...target)} TO ${amount}${hold}`);
        expect(read(engine, ...target)).toBeCloseTo(amount, 6);
      } catch (error) {
        if (!held || !/held|locked/.test(error.message)) throw error;
      }
      if (held) expect(read(engine, ...held) ?? 0).toBeCloseTo(before ?? 0, 6);
      expectTotalsRight(engine);
    }
    engine.close();
  };
  fc.assert(fc.property(fc.array(edit, { minLength: 1, maxLength: 4 }), check), { seed: 7, numRuns: 25 });
});

test('changes by an amount or a percentage, whatever the status, as one step of UNDO', () => {
  const engine = cube();
  engine.run(
    `${FILL}AGGREGATE v USING roll; LIMIT store TO 'Hove'; SPREAD ${at('All', 'Any')} BY 10 PERCENT; SPREAD v(item 'Hot') BY -2`,
  );
  expect([read(engine, 'All', 'Any'), read(engine, 'Hove', 'Tea'), read(engine, 'York', 'Tea')]).toEqual([97, 10, 11]);
  engine.run('UNDO 2');
  expect(read(engine, 'All', 'Any')).toBe(90);
  expect(engine.evaluate('STATLEN(store)').values).toEqual([1]);
});

test('spreads evenly into an empty variable, and keeps the totals of a copy', () => {
  const engine = cube();
  engine.run(`SPREAD ${at('All', 'Any')} TO 101`);
  expectTotalsRight(engine);
  engine.run(`DEFINE old VARIABLE INTEGER <store item>; old = v; DELETE v; DEFINE v VARIABLE INTEGER <store item>; v = old * 10.1
    SPREAD ${at('York', 'Tea')} TO 5`);
  expectTotalsRight(engine);
});

test('does not turn prices into sums', () => {
  const notices = [];
  const engine = cube(undefined, { onNotice: (line) => notices.push(line) });
  engine.run(`v = 4; SPREAD ${at('York', 'Tea')} TO 5`);
  expect([read(engine, 'York', 'Tea'), read(engine, 'North', 'Tea')]).toEqual([5, 4]);
  expect(notices.join()).toContain('never been aggregated');
  expect(failureOf(engine, `SPREAD ${at('North', 'Tea')} TO 5`).message).toContain('not sums of their parts');
});

test('brings a second hierarchy up to date too', () => {
  const engine = cube();
  engine.run(`MAINTAIN store ADD 'Big'; DEFINE size RELATION store <store>; size(store 'York') = 'Big'; size(store 'Hove') = 'Big'
    ${FILL}AGGREGATE v USING roll; ROLLUP v USING size; SPREAD ${at('North', 'Tea')} TO 40`);
  expect([read(engine, 'Big', 'Tea'), read(engine, 'Big', 'Any')]).toEqual([30, 70]);
  engine.run(`SPREAD ${at('Big', 'Tea')} TO 60`);
  expectTotalsRight(engine);
});

test.each([
  [
    `AGGMAP 'RELATION store.up OPERATOR AVERAGE'; AGGREGATE v USING roll; SPREAD ${at('North', 'Tea')} TO 40`,
    'not a plain sum',
  ],
  [
    `DEFINE last AGGMAP; AGGMAP 'RELATION store.up OPERATOR LAST'; SPREAD ${at('North', 'Tea')} TO 40`,
    'in different ways',
  ],
  [`SPREAD ${at('North', 'Tea')} TO NA`, 'NA cannot be spread'],
  [`SPREAD ${at('North', 'Tea')} BY 5 PERCENT`, 'has no percentage'],
  ["SPREAD v(store 'York') TO 1", 'one value of ITEM'],
  [`SPREAD ${at('York', 'Tea')} TO 1e10`, 'too large'],
])('refuses %s', (dml, words) => {
  const engine = cube();
  expect(failureOf(engine, FILL + dml).message).toContain(words);
  expect(read(engine, 'York', 'Tea')).toBe(10);
});

test.each([
  ['<shop>', ''],
  ['<SPARSE <shop>>', ''],
  ['<SPARSE <shop>>', 'AGGMAP SET up AS DEFAULT FOR plan'],
])('zero on an empty total reaches the cells under it, over %s %s', (dimensions, setting) => {
  const engine = newEngine();
  engine.run(`DEFINE shop DIMENSION TEXT; MAINTAIN shop ADD 'Ayr' 'Bath' 'All'
    DEFINE shop.up RELATION shop <shop>; shop.up = IF shop EQ 'All' THEN NA ELSE 'All'
    DEFINE up AGGMAP; AGGMAP 'RELATION shop.up'; DEFINE plan INTEGER ${dimensions}
    ${setting}
    SPREAD plan(shop 'All') TO 0 USING up`);
  expect(engine.evaluate('plan').values).toEqual([0, 0, 0]);
});
