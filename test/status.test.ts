import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { failureOf, newEngine } from './transcript.ts';

const seeded = { seed: 3, numRuns: 40 };
const range = (length) => Array.from({ length }, (_, index) => index + 1);
const statusOf = (engine, list = 'd') =>
  engine.evaluate(`VALUES(${list} INTEGER)`).values[0]?.split('\n').map(Number) ?? [];

function withValues(count) {
  const engine = newEngine();
  engine.run(`DEFINE d DIMENSION INTEGER; MAINTAIN d ADD ${count}; OKNULLSTATUS = YES`);
  return engine;
}

describe('LIMIT', () => {
  const except = (list, others) => list.filter((value) => !others.includes(value));
  const among = (list, others) => list.filter((value) => others.includes(value));
  const verbs = {
    TO: (_, chosen) => chosen,
    ADD: (old, chosen) => [...old, ...except(chosen, old)],
    'INSERT FIRST': (old, chosen) => [...chosen, ...except(old, chosen)],
    'INSERT LAST': (old, chosen) => [...except(old, chosen), ...chosen],
    KEEP: among,
    'KEEP REORDER': (old, chosen) => among(chosen, old),
    REMOVE: except,
    COMPLEMENT: (_, chosen) => except(range(200), chosen),
    SORT: (old, chosen) => [...among(chosen, old), ...except(old, chosen)],
  };

  test('any series of verbs agrees with plain lists', () => {
    const step = fc.tuple(
      fc.constantFrom(...Object.keys(verbs)),
      fc.array(fc.integer({ min: 1, max: 200 }), { minLength: 1 }),
    );
    const engine = withValues(200);
    const agrees = (steps) => {
      let expected = range(200);
      engine.run('ALLSTAT');
      for (const [verb, values] of steps) {
        engine.run(`LIMIT d ${verb} ${values.join(' ')}`);
        expected = verbs[verb](expected, [...new Set(values)]);
        expect(statusOf(engine)).toEqual(expected);
      }
    };
    fc.assert(fc.property(fc.array(step), agrees), seeded);
  });

  test('family forms agree with following the parents', () => {
    const agrees = (picks, origins) => {
      const parents = picks.map((pick, index) => pick % (index + 1));
      const engine = withValues(parents.length);
      const links = parents.map((parent, index) => (parent ? `up(d ${index + 1}) = ${parent}` : ''));
      engine.run(`DEFINE up RELATION d <d>\n${links.join('\n')}\nLIMIT d TO ${origins.join(' ')}`);
      const above = (value) => (parents[value - 1] ? [parents[value - 1], ...above(parents[value - 1])] : []);
      const found = (clause) => statusOf(engine, `LIMIT(d TO ${clause} USING up)`);
      const under = (least, most) => (value) =>
        above(value)
          .slice(least - 1, most)
          .some((one) => origins.includes(one));
      const all = range(parents.length);
      expect(new Set(found('ANCESTORS'))).toEqual(new Set(origins.flatMap(above)));
      expect(new Set(found('DESCENDANTS'))).toEqual(new Set(all.filter(under(1, 99))));
      expect(new Set(found('HIERARCHY SKIP 1 DEPTH 3'))).toEqual(new Set([...origins, ...all.filter(under(2, 3))]));
      const outline = found('HIERARCHY');
      for (const [index, value] of outline.entries()) {
        if (under(1, 99)(value))
          expect([outline[index - 1], ...above(outline[index - 1])]).toContain(parents[value - 1]);
      }
    };
    const origins = fc.array(fc.integer({ min: 1, max: 20 }), { minLength: 1, maxLength: 4 });
    fc.assert(fc.property(fc.array(fc.nat(), { minLength: 20, maxLength: 40 }), origins, agrees), seeded);
  });

  test('a very deep hierarchy needs no recursion', () => {
    const engine = withValues(50_000);
    engine.run('DEFINE up RELATION d <d>; up = IF d EQ 1 THEN NA ELSE d - 1; LIMIT d TO HIERARCHY INVERTED USING up 1');
    expect(engine.run('SHOW STATFIRST(d); SORT d HIERARCHY up; SHOW STATALL(d)')).toBe('50000\nyes\n');
  });

  test.each([
    ['LIMIT d TO 9', 'no value at 9'],
    ['LIMIT d TO FIRST -1', '0 or more'],
    ['LIMIT d TO TOP NA BASEDON v', 'not NA'],
    ['LIMIT d TO TOP 1 BASEDON 5', 'not dimensioned by D'],
    ['LIMIT d TO NULL IFNONE out', 'cannot go with NULL'],
    ['LIMIT d INSERT AFTER 3 1', 'not in the status'],
    ["LIMIT d TO POSLIST '7'", 'no position 7'],
    ['LIMIT d TO CHILDREN USING v', 'not a relation'],
    ['LIMIT d TO SESSION', 'not supported'],
    ['LIMIT d TO FIRST', 'FIRST needs a number'],
    ['LIMIT d TO', 'expected values'],
    ['LIMIT v TO 1', 'not a dimension or a valueset'],
    ['LIMIT BASEDIMS TO d', 'no base dimensions'],
    ['SORT d v', 'expected A or D'],
    ['PUSH d v', 'cannot be saved'],
    ["POPLEVEL 'none'", 'no PUSHLEVEL'],
  ])('%s fails and changes nothing', (dml, message) => {
    const engine = withValues(3);
    engine.run('DEFINE v INTEGER <d>; v = d; LIMIT d TO 2 1');
    expect(failureOf(engine, dml).message).toContain(message);
    expect(engine.run('SHOW STATLIST(d); SHOW STATDEPTH(d)')).toBe('2, 1\n1\n');
  });
});

describe('SORT', () => {
  test('a later key breaks the ties of a relation, which goes by name', () => {
    const engine = withValues(5000);
    engine.run(`DEFINE team DIMENSION TEXT; MAINTAIN team ADD 'c' 'a' 'b'
      DEFINE side RELATION team <d>; side = IF REM(d 4) EQ 0 THEN NA ELSE REM(d 4)
      DEFINE v DECIMAL <d>; v = REM(d * d, 101) / 7
      SORT d A NAFIRST side D v`);
    const place = (n) => [0, 3, 1, 2][n % 4] * 1000 - ((n * n) % 101);
    expect(statusOf(engine)).toEqual(range(5000).sort((a, b) => place(a) - place(b)));
  });

  // Short lists are sorted by comparison and long ones by radix, so the lengths reach well past the switch.
  const keys = {
    'near ties': (n) => (n % 7 === 0 ? null : ((n % 3) - 1) * (1 + (n % 601) * 2 ** -45)),
    'wide numbers': (n) => ((n % 2001) - 1000) * 10 ** ((n % 11) - 5),
    'whole numbers': (n) => (n % 50 === 0 ? null : (n % 300) - 100),
    extremes: (n) => [Number.MAX_VALUE, -Number.MAX_VALUE, 5e-324, 0, 1e-300, 1][n % 6],
    texts: (n) => (n % 9 === 0 ? null : `item ${['', 'é', '\uff21', 'a'][n % 4]}${n % 1201}`),
  };

  test.each(Object.entries(keys))('is stable, with NA last, on %s', (name, keyOf) => {
    const agrees = (length, seed, descending) => {
      const cells = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: length }).map(keyOf);
      const engine = withValues(length);
      engine.run(`DEFINE v ${name === 'texts' ? 'TEXT' : 'DECIMAL'} <d>`);
      const literal = (cell) => (cell === null ? 'NA' : typeof cell === 'string' ? `'${cell}'` : cell.toExponential());
      engine.run(cells.map((cell, index) => `v(d ${index + 1}) = ${literal(cell)}`).join('\n'));
      const expected = range(length).sort((first, second) => {
        const [a, b] = [cells[first - 1], cells[second - 1]];
        return a === null || b === null
          ? Number(a === null) - Number(b === null)
          : (a < b ? -1 : a > b ? 1 : 0) * (descending ? -1 : 1);
      });
      expect(statusOf(engine, `SORT(d ${descending ? 'D' : 'A'} v)`)).toEqual(expected);
      expect(statusOf(engine, `LIMIT(d TO ${descending ? 'TOP' : 'BOTTOM'} 30 BASEDON v)`)).toEqual(
        expected.slice(0, 30),
      );
    };
    const examples = [
      [5000, 1, true],
      [2100, 2, false],
    ];
    fc.assert(fc.property(fc.integer({ min: 1, max: 900 }), fc.nat(), fc.boolean(), agrees), {
      seed: 3,
      numRuns: 3,
      examples,
    });
  });
});
