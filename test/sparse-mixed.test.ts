// Expressions that mix a sparse variable with others, against the same ones on a dense variable.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { drawing } from './drawing.ts';
import { newEngine, scratchFolder } from './transcript.ts';
import { anyStatus, cellsOf, pair, SHAPES } from './twins.ts';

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
