import fc from 'fast-check';
import { expect, test } from 'vitest';
import { widthOf } from '../dist/index.js';
import { failureOf, newEngine } from './transcript.ts';

function charting(values) {
  const engine = newEngine();
  engine.run("DEFINE m DIMENSION MONTH; DEFINE v DECIMAL <m>; MAINTAIN m ADD 'JAN24'; DECIMALS = 0");
  values.forEach((value, index) => {
    engine.run(`${index > 0 ? 'MAINTAIN m ADD 1 PERIODS LAST;' : ''} v(m ${index + 1}) = value`, { value });
  });
  return engine;
}

test('draws bars from a common zero, and none for NA', () => {
  expect(charting([8, -4, null, 0, 0.01]).run('LSIZE = 23; CHART BAR v')).toBe(`
V
JAN24  8     │████████
FEB24 -4 ████│
MAR24 NA     │
APR24  0     │
MAY24  0     │▏
`);
});

test('draws time as a line, with a gap at NA', () => {
  expect(charting([-10, 20, null, 10]).run('LSIZE = 30; CHART v')).toBe(`
V
 20 ┤      ●
    │
    │     ·
    │
 10 ┤    ·             ●
    │
    │   ·
    │
  0 ┤──·────────────────
    │
    │ ·
    │
-10 ┤●
    └───────────────────
     JAN24 FEB24 MAR24 APR24
`);
});

test('names each series', () => {
  expect(charting([1, 2]).run('CHART v v * 2')).toMatch(/● V {3}○ V \* 2/);
  expect(charting([null, null]).run('CHART v')).toContain('Every value is NA');
  expect(failureOf(charting([1]), "CHART 'x'").message).toContain('shows numbers');
});

test('keeps within LSIZE for any numbers', () => {
  const values = fc.array(fc.option(fc.double({ min: -1e9, max: 1e9, noNaN: true })), {
    minLength: 1,
    maxLength: 90,
    size: 'medium',
  });
  const check = (numbers, kind) => {
    const engine = charting(numbers);
    for (const line of engine.run(`LSIZE = 50; CHART ${kind} v`).split('\n'))
      expect(widthOf(line)).toBeLessThanOrEqual(50);
    engine.close();
  };
  fc.assert(fc.property(values, fc.constantFrom('BAR', 'LINE'), check), { seed: 5, numRuns: 80 });
});
