import fc from 'fast-check';
import { expect, test } from 'vitest';
import { failureOf, newEngine } from './transcript.ts';

test.each([
  'ABS(x)',
  'SIGN(x)',
  'MAX(x, y)',
  'LEAST(x, y, 3)',
  'ROUND(x, y)',
  'ROUND(x, 1, DECIMAL)',
  'TRUNC(y, 1)',
  'CEIL(x) + FLOOR(y) + INTPART(x)',
  'MOD(x, y)',
  'REMAINDER(x, 0.7)',
  'LOG(y, x) + LOG10(x) + SQRT(ABS(y))',
  'ARCTAN2(x, y) + ARCSIN(y)',
  'BITAND(n, x)',
  'WIDTH_BUCKET(x, -5, 5, 7)',
  'COALESCE(x, y, 0) + NVL2(y, 1, 2)',
  'DECODE(x, NA, 1, y, 2, NULLIF(n, 7))',
])('%s is the same in a generated loop as cell by cell', (expression) => {
  const engine = newEngine();
  engine.run(`DEFINE n DIMENSION INTEGER; MAINTAIN n ADD 1200; DEFINE x NUMBER(9, 2) <n>; DEFINE y DECIMAL <n>
    x = IF REM(n, 11) EQ 0 THEN NA ELSE REM(n * 37, 2001) / 100 - 10
    y = IF REM(n, 7) EQ 0 THEN NA ELSE REM(n, 41) / 8 - 2`);
  const fused = engine.evaluate(expression).values;
  engine.run('LIMIT n TO FIRST 900');
  expect(engine.evaluate(expression).values).toEqual(fused.slice(0, 900));
});

test('rounding cents agrees with whole-number arithmetic', () => {
  const engine = newEngine();
  const decimal = (cents) =>
    `${cents < 0n ? '-' : ''}${String(cents < 0n ? -cents : cents)
      .padStart(3, '0')
      .replace(/..$/, '.$&')}`;
  const check = (cents, step) => {
    const rest = cents % step;
    const away = (rest < 0n ? -rest : rest) * 2n >= step ? (cents < 0n ? -step : step) : 0n;
    const [x, multiple, rounded, cut] = [cents, step, cents - rest + away, cents - (cents % 10n)].map(decimal);
    expect(engine.run(`SHOW ROUND(${x}, ${multiple}) EQ ${rounded} AND TRUNC(${x}, 1) EQ ${cut}`)).toBe('yes\n');
  };
  const amounts = fc.oneof(fc.bigInt(-2000n, 2000n), fc.bigInt(-(2n ** 52n), 2n ** 52n));
  fc.assert(fc.property(amounts, fc.bigInt(1n, 500n), check), { seed: 5, numRuns: 300 });
});

test('random numbers have the stated mean and spread, and a failed statement draws none', () => {
  const engine = newEngine();
  engine.run(`DEFINE n DIMENSION INTEGER; MAINTAIN n ADD 100000; DEFINE u DECIMAL <n>; DEFINE g DECIMAL <n>
    u = RANDOM(2, 4); g = NORMAL(10, 3)`);
  const scalar = (expression) => engine.evaluate(expression).values[0];
  expect(scalar('AVERAGE(u)')).toBeCloseTo(3, 1);
  expect(scalar('STDDEV(u)')).toBeCloseTo(2 / Math.sqrt(12), 2);
  expect(scalar('AVERAGE(g)')).toBeCloseTo(10, 1);
  expect(scalar('STDDEV(g)')).toBeCloseTo(3, 1);
  const seed = scalar('RANDOM.SEED.1');
  expect(() => engine.run('u = RANDOM / (n - 5)')).toThrow('division by zero');
  expect(scalar('RANDOM.SEED.1')).toBe(seed);
});

test.each([3, 3000])('an overflow inside a sum over %i cells is refused, unless the sum is NA anyway', (cells) => {
  const engine = newEngine();
  engine.run(`DEFINE d DIMENSION INTEGER; MAINTAIN d ADD ${cells}; DEFINE big DECIMAL <d>; DEFINE gap DECIMAL <d>
    DEFINE result DECIMAL <d>; big = 1e308`);
  for (const formula of ['big * 10 - big * 10', '1 + big * 10', 'big * 10 + 1', '1 / (big * 10 + 1)'])
    expect(failureOf(engine, `result = ${formula}`).message).toContain('too large');
  expect(engine.evaluate('big * 10 + gap').values).toEqual(Array(cells).fill(null));
});
