// A whole-cube assignment runs as one generated loop, over dense or sparse storage. The same assignment inside FOR,
// over dense storage, reads one cell at a time. Nobody may be able to tell them apart.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DmlError } from '../dist/index.js';
import { newEngine } from './transcript.ts';

const SIZES = { t: 14, p: 12, s: 11 };
const TYPES = { i: 'INTEGER', m: 'NUMBER(9, 2)', f: 'DECIMAL', h: 'SHORTDECIMAL', b: 'BOOLEAN' };
/** Every cube comes in each of these shapes, named by its letter and the shape's index. */
const SHAPES = ['<t p s>', '<t SPARSE <p s>>', '<SPARSE <t p> s>', '<t other <p s>>', '<SPARSE <t p s>>'];
const CELLS = {
  i: 'IF REM(p + 2 * s, 3) EQ 0 OR REM(t * p, 11) EQ 5 THEN NA ELSE REM(t * 7 + p * 3 + s, 19) - 6',
  m: 'IF REM(p * s, 4) EQ 1 OR t EQ p THEN NA ELSE (REM(t * 131 + p * 17 + s * 59, 997) - 300) * 0.01',
  f: 'IF REM(p + s, 2) EQ 0 OR t EQ 3 THEN NA ELSE (REM(t * s + p * 5, 41) - 9.5) / 8',
  h: 'IF p EQ s THEN NA ELSE (t + p - s) / 10 + 0.05',
  b: 'IF REM(t + p + s, 5) EQ 0 OR p EQ 4 THEN NA ELSE REM(t * p + s, 3) GT 0',
};
const inEachShape = (write) => SHAPES.map((shape, n) => write(n, shape)).join('\n');
const MODEL = `
  DEFINE t DIMENSION INTEGER; DEFINE p DIMENSION TEXT; DEFINE s DIMENSION TEXT; DEFINE zone DIMENSION TEXT
  MAINTAIN t ADD ${SIZES.t}
  MAINTAIN p ADD 'gone' 'a' 'b' 'c' 'd' 'e' 'f' 'g' 'h' 'i' 'j' 'k' 'l'; MAINTAIN p MOVE 'j' FIRST
  MAINTAIN s ADD 'A' 'B' 'C' 'D' 'E' 'F' 'G' 'H' 'I' 'J' 'K'; MAINTAIN zone ADD 'x' 'y' 'z'
  DEFINE other COMPOSITE <p s>
  DEFINE rival RELATION p <p>; rival = IF p EQ 7 THEN NA ELSE REM(p * 5, 13) + 1
  MAINTAIN p DELETE 'gone'
  DEFINE pick RELATION p <s t>; pick = IF s EQ t THEN NA ELSE REM(s * t, 12) + 1
  DEFINE s.zone RELATION zone <s>; s.zone = IF s EQ 5 THEN NA ELSE REM(s, 3) + 1
  DEFINE rate NUMBER(5, 3) <zone t>; rate = (zone * 100 + t) * 0.007
  DEFINE price NUMBER(6, 2) <p>; price = IF p EQ 2 THEN NA ELSE p * 1.05
  ${Object.entries(TYPES)
    .map(([name, type]) =>
      inEachShape(
        (n, shape) =>
          `DEFINE ${name}${n} ${type} ${shape}; ${name}${n} = ${CELLS[name]}; DEFINE out.${name}${n} ${type} ${shape}`,
      ),
    )
    .join('\n')}
  DEFINE by.p NUMBER(15, 2) <p>; DEFINE by.zone LONGINTEGER <zone t>; DEFINE overall DECIMAL`;

// An expression is a pair of texts: for the whole cube, and for the FOR loop.
const both = (text) => [text, text];
const joined = (write, ...parts) => fc.tuple(...parts).map((all) => [0, 1].map((n) => write(...all.map((p) => p[n]))));
const oneOf = (...texts) => fc.constantFrom(...texts.map(both));
const shape = fc.oneof(fc.constant(1), fc.nat(SHAPES.length - 1));
const cube = (...names) => fc.tuple(fc.constantFrom(...names), shape).map(([name, n]) => [name + n, `${name}0`]);
const stored = fc.oneof({ arbitrary: cube('i', 'm', 'f', 'h'), weight: 3 }, oneOf('TARGET'));
const qualifier = oneOf(
  ...['t 3', "p 'c'", "s 'K' t 14", 'p rival', 'p pick', 't 15 - t', 't MAX(t - 1, 1)', 'p s s MIN(p, 11)', 't t + 1'],
);
/** Inside FOR an aggregate sees one value, so there it is worked out beforehand. */
const total = shape.chain((n) =>
  fc.constantFrom([`TOTAL(m${n} p)`, 'by.p'], [`TOTAL(i${n} zone t)`, 'by.zone'], [`TOTAL(f${n})`, 'overall']),
);
const TOTALS = `FOR p; by.p = TOTAL(m0); FOR t; by.zone = TOTAL(i0 zone); overall = 0; FOR s; overall = overall + NAFILL(TOTAL(f0) 0)`;

const { number, condition } = fc.letrec((tie) => {
  const [n, c] = [tie('number'), tie('condition')];
  const depth = { maxDepth: 3, depthIdentifier: 'expression' };
  return {
    number: fc.oneof(
      depth,
      fc.oneof(
        stored,
        stored,
        total,
        oneOf('0', '2', '-3', '0.1', '1.005', '1e3', 'NA', 't', 'p + 0', 'price', 'rate'),
      ),
      ...[1, 2, 3].map(() => joined((a, op, b) => `(${a} ${op} ${b})`, n, oneOf('+', '-', '*', '/'), n)),
      joined((a, b) => `(${a} ** ${b})`, n, oneOf('2', '0.5', '-1', '0', 'i0')),
      joined((test, a, b) => `(IF ${test} THEN ${a} ELSE ${b})`, c, n, n),
      joined((name, a) => `${name}(${a})`, oneOf('-', 'ABS', 'ROUND', 'INTPART'), n),
      joined((name, a, b) => `${name}(${a}, ${b})`, oneOf('NAFILL', 'MAX', 'MIN', 'REM'), n, n),
      joined((a, at) => `${a}(${at})`, stored, qualifier),
      joined(
        (name, a, by, along) => `${name}(${a}, ${by}, ${along})`,
        oneOf('LAG', 'LEAD', 'LAGDIF'),
        fc.oneof(
          stored,
          joined((a, b) => `${a} + ${b}`, stored, stored),
        ),
        oneOf('1', '2', '-1'),
        oneOf('t', 'p', 's'),
      ),
      joined((a, along) => `CUMSUM(${a}, ${along})`, cube('i', 'm', 'f'), oneOf('t', 'p')),
    ),
    condition: fc.oneof(
      depth,
      fc.oneof(cube('b'), oneOf('YES', 'NO', "p LT 'f'", "s.zone EQ 'y'", 'rival NE pick', 'rival EQ NA')),
      ...[1, 2].map(() => joined((a, op, b) => `(${a} ${op} ${b})`, n, oneOf('EQ', 'NE', 'LT', 'LE', 'GT', 'GE'), n)),
      joined((a, op, b) => `(${a} ${op} ${b})`, c, oneOf('AND', 'OR'), c),
      joined((a) => `(NOT ${a})`, c),
    ),
  };
});

/** Each leaves out one value at most, so that more than 1,000 cells stay in status. */
const statusOf = (size) => {
  const all = Array.from({ length: size }, (_, index) => index + 1);
  const scattered = fc.shuffledSubarray(all, { minLength: size - 1 }).map((list) => list.join(', '));
  return fc.oneof(fc.constantFrom('ALL', `${size} TO 1`, `2 TO ${size}`), scattered);
};
const cases = fc.record({
  assignment: fc.oneof(
    { arbitrary: fc.tuple(fc.constantFrom('i', 'm', 'f', 'f', 'h'), number), weight: 5 },
    fc.tuple(fc.constant('b'), condition),
  ),
  shape: fc.oneof(fc.constant(0), shape),
  status: fc.tuple(...Object.values(SIZES).map(statusOf)),
  options: fc.subarray(['NASKIP2', 'DIVIDEBYZERO', 'ROOTOFNEGATIVE', 'LIMITSTRICT']),
});

test('a whole-cube assignment gives the cells and errors of a FOR loop', { timeout: 600_000 }, () => {
  const engine = newEngine();
  engine.run(MODEL);
  const outcome = (setUp, dml, target) => {
    engine.run(setUp);
    try {
      engine.run(dml);
    } catch (error) {
      if (!(error instanceof DmlError) || error.message.startsWith('internal error')) throw error.cause ?? error;
      return error.message.replaceAll(target.toUpperCase(), 'TARGET');
    }
    engine.run('ALLSTAT');
    return engine.evaluate(target).values.map((value) => (value === 0 ? 0 : value));
  };
  let compared = 0;
  const property = fc.property(cases, ({ assignment: [type, [whole, single]], shape, status, options }) => {
    const setUp = (target) => `ALLSTAT; ${target} = ${type}0
      NASKIP2 = NO; DIVIDEBYZERO = NO; ROOTOFNEGATIVE = NO; LIMITSTRICT = NO
      LIMIT t TO ${status[0]}; LIMIT p TO ${status[1]}; LIMIT s TO ${status[2]}
      ${/by\.|overall/.test(single) ? TOTALS : ''}
      ${options.map((option) => `${option} = YES`).join('; ')}`;
    const run = (target, loop, text) =>
      outcome(setUp(target), `${loop}${target} = ${text.replaceAll('TARGET', target)}`, target);
    const expected = run(`out.${type}0`, 'FOR s p t; ', single);
    expect(run(`out.${type}${shape}`, '', whole)).toEqual(expected);
    if (Array.isArray(expected)) compared++;
  });
  fc.assert(property, { seed: Number(process.env.SEED ?? 3), numRuns: Number(process.env.RUNS ?? 250) });
  expect(compared).toBeGreaterThan(100);
});
