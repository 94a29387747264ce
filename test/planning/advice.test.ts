import { expect, test } from 'vitest';
import { failureOf, newEngine } from '../transcript.ts';
import { defineDimensions } from './cubes.ts';

const MODEL = `${defineDimensions([[-1, 0, 0]])}; DEFINE plan INTEGER <d0>; DEFINE dawn INTEGER
  DEFINE share AGGMAP; ALLOCMAP 'RELATION p0 OPERATOR HEVEN'`;

test.each([
  ['DEFINE down ALLOCMAP', 'Write DEFINE DOWN AGGMAP, and then ALLOCMAP ... END.'],
  ['ALLOCATE plan USING down', undefined],
  ['ALLOCATE plan USING shore', 'Did you mean SHARE?'],
  ['ALLOCATE down USING share', 'Did you mean DAWN?'],
  [
    'SPREAD plan(d0 1) TO 9 USING share',
    'Name that map, or leave out USING: SPREAD shares in proportion. To follow SHARE, use ALLOCATE.',
  ],
])('the advice after %s', (statement, fix) => {
  const engine = newEngine();
  engine.run(MODEL);
  expect(failureOf(engine, statement).fix).toBe(fix);
});

test('CHGDIMS of a sparse variable over too many combinations advises what works', () => {
  const engine = newEngine({ memory: 100e6 });
  engine.run(`DEFINE shop DIMENSION INTEGER; DEFINE item DIMENSION INTEGER; MAINTAIN shop ADD 9000; MAINTAIN item ADD 9000
    DEFINE sold INTEGER <SPARSE <shop item>>; sold(shop 2 item 3) = 7`);
  const status = 'LIMITSAVE LIMIT(shop TO FIRST 2)';
  expect(failureOf(engine, `SHOW TOTAL(CHGDIMS(sold ${status}))`).fix).toMatch(/^Put CHGDIMS around a TOTAL/);
  expect(engine.value(`CHGDIMS(TOTAL(sold) ${status})`)).toBe(7);
});

test.each(['AUTO', 'NA', '50%'])('SPREAD on a total that PRECOMPUTE %s leaves out advises what works', (precompute) => {
  const engine = newEngine();
  engine.run(
    `${MODEL}; DEFINE up AGGMAP; AGGMAP 'RELATION p0 PRECOMPUTE ${precompute}'; plan(d0 2) = 1; plan(d0 3) = 2`,
  );
  const spread = 'SPREAD plan(d0 1) TO 9 USING up';
  expect(failureOf(engine, spread).fix).toMatch(/^AGGMAP SET map AS DEFAULT FOR PLAN/);
  engine.run(`AGGMAP SET up AS DEFAULT FOR plan; ${spread}`);
  expect(engine.evaluate('plan').values).toEqual([9, 3, 6]);
});
