import fc from 'fast-check';
import { expect, test } from 'vitest';
import { failureOf, newEngine } from './transcript.ts';

const [LINES, INPUTS, PERIODS] = [8, 2, 5];
const LAYOUTS = [
  'store period line',
  'period line store',
  'line store period',
  'SPARSE <store period> line',
  'period SPARSE <line store>',
];

function cube(axes, stores, options = {}, type = 'DECIMAL', filled = 'YES') {
  const engine = newEngine(options);
  engine.run(`DEFINE line DIMENSION TEXT; MAINTAIN line ADD ${Array.from({ length: LINES }, (_, n) => `'L${n}'`)}
    DEFINE period DIMENSION INTEGER; MAINTAIN period ADD ${PERIODS}
    DEFINE store DIMENSION INTEGER; MAINTAIN store ADD ${stores}
    DEFINE plan ${type} <${axes}>; DEFINE m MODEL
    plan = IF ${filled} THEN REM(store * 7 + period * 13 + line * 5, 31) ELSE NA`);
  return engine;
}

const specify = (engine, equations) => engine.run(`MODEL\nDIMENSION line period\n${equations.join('\n')}\nEND`);
const cellsOf = (engine, expression = 'plan') =>
  engine.evaluate(`store * 0 + period * 0 + line * 0 + ${expression}`).values;

const term = fc.record({ line: fc.nat(LINES - 1), shifted: fc.boolean() });
const computed = LINES - INPUTS;

test('equations in any order give what a period-by-period calculation gives, in any layout and at any size', () => {
  const cases = fc.record({
    terms: fc.array(fc.tuple(term, term), { minLength: computed, maxLength: computed }),
    order: fc.shuffledSubarray([...Array(computed).keys()], { minLength: computed }),
    axes: fc.constantFrom(...LAYOUTS),
    stores: fc.constantFrom(3, 260),
    step: fc.constantFrom(1, -1),
  });
  const check = ({ terms, order, axes, stores, step }) => {
    const engine = cube(axes, stores);
    const expected = cellsOf(engine);
    // Only a shifted term may read a later line, so nothing is simultaneous.
    const sourceOf = ({ line, shifted }, target) => (shifted ? line : line % target);
    const text = (one, target) =>
      one.shifted ? `NAFILL(${step > 0 ? 'LAG' : 'LEAD'}(l${one.line}, 1, period), 1)` : `l${sourceOf(one, target)}`;
    specify(
      engine,
      order.map((n) => `l${n + INPUTS} = ${text(terms[n][0], n + INPUTS)} - ${text(terms[n][1], n + INPUTS)} * 0.5`),
    );
    engine.run('m plan');

    const at = (store, period, line) => store + stores * (period + PERIODS * line);
    for (let period = step > 0 ? 0 : PERIODS - 1; period >= 0 && period < PERIODS; period += step) {
      for (let line = INPUTS; line < LINES; line++) {
        for (let store = 0; store < stores; store++) {
          const [a, b] = terms[line - INPUTS].map((one) => {
            const from = one.shifted ? period - step : period;
            return from < 0 || from >= PERIODS ? 1 : expected[at(store, from, sourceOf(one, line))];
          });
          expected[at(store, period, line)] = a - b * 0.5 + 0;
        }
      }
    }
    expect(cellsOf(engine).join()).toBe(expected.join());
    engine.close();
  };
  fc.assert(fc.property(cases, check), { seed: 3, numRuns: 60 });
});

const MIXED = [
  'l2 = NAFILL(LAG(l3, 1, period), 0) + l0',
  'l3 = l2 * 0.5 - l1',
  'l4 = l3 / TOTAL(l3 period)',
  'l5 = LEAD(l3, 1, period) + l4',
  'l6 = l7 * l0 / 40 + l1',
  'l7 = l6 * 0.9 + 1',
];

test('a sparse solution with gaps gets what a dense one gets', () => {
  const equation = fc.constantFrom(
    ...MIXED,
    'l2 = 5',
    'l2 = LAG(l3, 1, period)',
    'l2 = LAG(l2, 1, period) + l0',
    'l3 = IF l0 EQ 0 THEN 0 ELSE l1 / l0',
    'l3 = IF l0 EQ NA THEN 2 ELSE l1',
    'l4 = l0(store 2)',
    'l4 = CUMSUM(l0, period)',
    'l5 = MOVINGTOTAL(l1, -1, 0, 1, period)',
    'l5 = TOTAL(l0 store) - l1',
    'l5 = extra + l2',
    'l6 = NAFILL(l7, 0) * 0.1 + NAFILL(extra, 1)',
    'l7 = l6 * 0.5',
  );
  const cases = [fc.array(equation, { minLength: 1, maxLength: 5 }), fc.constantFrom(4, 260), fc.boolean()];
  const check = (equations, stores, skips) => {
    const [dense, ...sparse] = [LAYOUTS[0], ...LAYOUTS.slice(3), 'SPARSE <line store period>'].map((axes) => {
      const engine = cube(axes, stores, {}, 'DECIMAL', 'REM(store, 3) NE 1 AND REM(store + period, 4) NE 0');
      engine.run(
        `DEFINE extra DECIMAL <store>; extra(store 1) = 3; NASKIP2 = ${skips}; MODERROR = 'CONTINUE'; CONSIDER m`,
      );
      specify(engine, equations);
      engine.run('DIVIDEBYZERO = YES; m plan; NASKIP2 = NO');
      const cells = cellsOf(engine).join();
      engine.close();
      return cells;
    });
    for (const cells of sparse) expect(cells).toBe(dense);
  };
  fc.assert(fc.property(...cases, check), { seed: 5, numRuns: 30 });
});

test('a model over a vast sparse solution visits only the combinations that can have a value', () => {
  const engine = cube('SPARSE <store period> line', 1, {}, 'DECIMAL', 'period EQ 1');
  engine.run('MAINTAIN store ADD 100000; MAINTAIN period ADD 20000; NASKIP2 = YES');
  specify(engine, ['l2 = IF l0 EQ 0 THEN 0 ELSE l1 / l0', 'l3 = LAG(l2, 1, period) + l0']);
  engine.run('m plan');
  expect(engine.evaluate("plan(line 'L3' store 1 period 2)").values[0]).toBeCloseTo(30 / 25);
});

test.each(LAYOUTS.slice(0, 3))('threads do not change a result over <%s>', (axes) => {
  const [one, two] = [1, 2].map((threads) => {
    const engine = cube(axes, 60_000, { threads });
    specify(engine, MIXED);
    engine.run('m plan');
    return engine.evaluate('TOTAL(plan * store line period)').values;
  });
  expect(two).toEqual(one);
});

test.each(['AITKENS', 'GAUSS'])('%s gives a cell the same answer whatever else is in status', (method) => {
  const [all, few] = ['ALL', '7 TO 9'].map((stores) => {
    const engine = cube(LAYOUTS[1], 400);
    specify(engine, MIXED.slice(4));
    engine.run(`MODSIMULTYPE = '${method}'; LIMIT store TO ${stores}; m plan; LIMIT store TO 7 TO 9`);
    return cellsOf(engine);
  });
  expect(few).toEqual(all);
});

test.each([
  [['l2 = 1', 'l3 = l2 / (store - 300)'], /division by zero for PLAN.*STORE '300'/, 4],
  [['l2 = 1', 'l3 = l2 * store * 40'], /10000 is too large for PLAN/, 4],
  [['l2 = 1', 'l3 = l4 + 1', 'l4 = l3 + l2'], /model M did not converge in 50 iterations: PLAN/, 4],
  [['l2 = l0 * 0 + 0 * l3 + 9000', 'l3 = l2 * 0'], /model M diverged in iteration 1/, 3],
])('a model that fails changes nothing: %j', (equations, message, line) => {
  for (const axes of LAYOUTS) {
    const engine = cube(axes, 400, {}, 'NUMBER(6, 2)');
    const before = cellsOf(engine);
    specify(engine, equations);
    const error = failureOf(engine, 'm plan');
    expect(error.message).toMatch(message);
    expect(error.position.line).toBe(line);
    expect(cellsOf(engine).join()).toBe(before.join());
    expect(engine.run('SHOW INFO(MODEL XEQSTATUS); SHOW STATLEN(line)')).toMatch(/^(?!SOLVED).*\n8\n$/);
  }
});

test.each([
  ['DIMENSION line\nl2 = l1 + plann', 'PLANN is not a value of LINE', 'Did you mean PLAN?'],
  ['DIMENSION line\nSHOW 1', 'only DIMENSION, INCLUDE and equations'],
  ['l2 = 1\nDIMENSION line', 'must come before the first equation'],
  ['DIMENSION line\nINCLUDE m', 'either DIMENSION statements or one INCLUDE'],
  ['INCLUDE m', 'cannot include itself: M > M'],
  ['DIMENSION line\nl2 = &x', 'cannot use & substitution'],
  ['DIMENSION line\nl2 + 1 = 4', 'the target of an equation'],
])('a faulty model is refused: %j', (body, message, fix = undefined) => {
  const engine = cube(LAYOUTS[0], 2);
  const error = failureOf(engine, `MODEL\n${body}\nEND\nm plan`);
  expect(error.message).toContain(message);
  if (fix) expect(error.fix).toBe(fix);
});

test('a chain of equations may be deeper than the call stack', () => {
  const engine = newEngine();
  const names = Array.from({ length: 12_000 }, (_, n) => `A${n}`);
  const equations = names.map((name, n) => `${name} = ${names[n + 1] ?? 0} + 1`);
  engine.run(`DEFINE line DIMENSION TEXT; MAINTAIN line ADD ${names.map((name) => `'${name}'`)}
    DEFINE plan DECIMAL <line>; DEFINE m MODEL\nMODEL\nDIMENSION line\n${equations.join('\n')}\nEND\nm plan`);
  expect(engine.run('SHOW plan')).toBe('12,000.00\n');
});
