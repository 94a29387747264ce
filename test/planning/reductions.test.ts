// Reductions over totals on demand take short ways, which must give what a loop over the stored totals does.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Engine } from '../../dist/index.js';
import { failureOf } from '../transcript.ts';
import { combinations, defineDimensions, defineVariable, hierarchy, limitAll, nodesOf } from './cubes.ts';

const leavesOf = (parents) => nodesOf(parents).filter((node) => !parents.includes(node));
const mapOf = (name, operator, precompute) =>
  `DEFINE ${name} AGGMAP\nAGGMAP\n${['up', 'p1', 'p2'].map((one) => `RELATION ${one} OPERATOR ${operator}`).join('\n')}\n${precompute}\nEND`;

/** Three families of four under a top. */
const BALANCED = [...Array.from({ length: 12 }, (_, leaf) => 12 + (leaf >> 2)), 15, 15, 15, -1];
const drawing = (seed) => {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 4000 });
  let at = 0;
  return (count) => numbers[at++ % numbers.length] % count;
};

/** In a second hierarchy, some leaves of d0 go by two other totals to a root of the first. */
function twins(shape, draw, { type = 'INTEGER', operator = 'SUM', precompute = 'AUTO', sparse = 3, least = 0 }) {
  const engine = new Engine();
  const root = shape[0].findIndex((parent, node) => parent < 0 && shape[0].includes(node));
  const others = leavesOf(shape[0]).filter((_, at) => at < 2 || draw(6) > 0);
  engine.run(`${defineDimensions(shape)}
    MAINTAIN d0 ADD 'n${shape[0].length}' 'n${shape[0].length + 1}'
    DEFINE view DIMENSION INTEGER; MAINTAIN view ADD 2; DEFINE up RELATION d0 <d0 view>; up(view 1) = p0
    ${others.map((leaf, at) => `up(view 2 d0 ${leaf + 1}) = ${shape[0].length + 1 + (at % 2)}`).join('; ')}
    ${root < 0 || others.length < 2 ? '' : [1, 2].map((at) => `up(view 2 d0 ${shape[0].length + at}) = ${root + 1}`).join('; ')}
    DEFINE side DIMENSION INTEGER; MAINTAIN side ADD 2; DEFINE its.side RELATION side <d1>; its.side = 1 + REM(d1, 2)
    ${defineVariable('thin', type, shape, sparse)}; ${defineVariable('dense', type, shape)}
    DEFINE thin.too FORMULA thin; DEFINE dense.too FORMULA dense
    ${mapOf('full', operator, '')}
    ${mapOf('lazy', operator, `PRECOMPUTE ${precompute}`)}`);
  const cells = combinations(shape.map(leavesOf))
    .filter(() => draw(5) === 0)
    .map(([d0, d1, d2]) => [{ d0: `n${d0}`, d1: `n${d1}`, d2: `n${d2}` }, least + draw(9)]);
  for (const name of ['thin', 'dense'])
    engine.load(
      name,
      cells.map(([keys, value]) => ({ ...keys, [name]: value })),
    );
  engine.run('AGGMAP SET lazy AS DEFAULT FOR thin; AGGREGATE thin; AGGREGATE dense USING full');
  return engine;
}

const OPERANDS = ['@', '@', '@.too', '@(d2 1)', '@(d1 p1)', '@(d1 STATFIRST(d1))'];
const KEPT = ['', '', ', d0', ', d1', ', d0 d2', ', side', ', p2'];
const REDUCTIONS = [
  ...['TOTAL', 'LARGEST', 'SMALLEST', 'AVERAGE'].map((name) => `${name}(#)`),
  ...['ANY(# GT 7)', 'ANY(# LE 0.5)', 'EVERY(# GE 1)', 'EVERY(# LT 40)', 'NONE(# NE NA)', 'EVERY(# NE NA)'],
  'ANY(# GT d0 * 4)',
];

function expectSame(engine, shape, draw) {
  for (let round = 0; round < 6; round++) {
    const statuses = shape.map((parents) => {
      const [nodes, leaves] = [nodesOf(parents), leavesOf(parents)];
      return [[], [], leaves, nodes.filter((node) => !leaves.includes(node)), nodes.filter(() => draw(4) > 0)][draw(5)];
    });
    engine.run(`ALLSTAT\n${limitAll(statuses)}`);
    for (const reduction of REDUCTIONS) {
      const text = reduction
        .replace(/\)$/, `${KEPT[draw(KEPT.length)]})`)
        .replace('#', OPERANDS[draw(OPERANDS.length)]);
      const both = text.includes('@(d2 1)') || text.includes('STATFIRST') ? text.replace(/, .*\)$/, ')') : text;
      const [ours, theirs] = ['thin', 'dense'].map((name) => engine.evaluate(both.replaceAll('@', name)).values);
      expect(ours, `${limitAll(statuses)}\n${both}`).toEqual(theirs);
    }
  }
}

test.each([
  {},
  { least: -3, type: 'NUMBER(9, 2)', precompute: 'NA' },
  { type: 'DECIMAL', sparse: 2 },
  { operator: 'MAX', least: -3 },
  { operator: 'MIN', sparse: 2 },
  { operator: 'AVERAGE', least: -3 },
])(
  'a reduction over totals on demand is that over stored ones: %j',
  (options) => {
    const shapes = fc.array(fc.oneof(fc.constant(BALANCED), hierarchy(24)), { minLength: 3, maxLength: 3 });
    const property = fc.property(shapes, fc.nat(), (shape, seed) => {
      const draw = drawing(seed);
      const engine = twins(shape, draw, options);
      expectSame(engine, shape, draw);
      engine.close();
    });
    fc.assert(property, { seed: JSON.stringify(options).length, numRuns: 6, endOnFailure: true });
  },
  120_000,
);

const CUBE = [BALANCED, BALANCED, BALANCED];

test('a total that was typed in is counted as it stands, and a write is seen', () => {
  const draw = drawing(1);
  const engine = twins(CUBE, draw, { precompute: 'NA' });
  const [total, least] = ['TOTAL(thin)', 'SMALLEST(thin)'].map((text) => engine.value(text));
  const top = 'thin(d0 16 d1 16 d2 16)';
  engine.run(`${top} = ${top} + 1000`);
  expect([engine.value('TOTAL(thin)'), least]).toEqual([total + 1000, 0]);
  engine.run(`${top} = NA; LIMIT d0 TO 1 2; LIMIT d1 TO 1; LIMIT d2 TO 1; thin = -500; dense = -500`);
  engine.run('ALLSTAT; AGGREGATE dense USING full');
  expectSame(engine, CUBE, draw);
});

test('a top that has fewer leaves in the hierarchy that gives it does not stand for them all', () => {
  const engine = twins(CUBE, drawing(4), {});
  engine.run(`up(view 2 d0 1) = NA; AGGREGATE dense USING full; LIMIT d0 TO 1 TO 12`);
  expect(engine.value('TOTAL(thin)')).toBe(engine.value('TOTAL(dense)'));
});

test('a qualifier that depends on the status sees the status as it is', () => {
  const engine = twins(CUBE, drawing(5), {});
  const [ours, theirs] = ['thin', 'dense'].map((name) => engine.value(`TOTAL(${name}(d1 STATLEN(d2)))`));
  expect(ours).toBe(theirs);
});

test('no total outside the status is read that might be too large for the type', () => {
  const engine = twins(CUBE, drawing(2), { precompute: 'NA' });
  engine.run(`${limitAll(CUBE.map(leavesOf))}\nthin = 9000000; LIMIT d1 ADD 13 TO 15`);
  expect(engine.value('TOTAL(thin)')).toBe(2 * 12 ** 3 * 9_000_000);
});

test('a sum past 2^53 is still refused by TOTAL, and still has a mean', () => {
  const engine = twins(CUBE, drawing(3), { type: 'LONGINTEGER' });
  engine.run(`${limitAll(CUBE.map(leavesOf))}\nthin = 2 ** 40; ALLSTAT`);
  expect(failureOf(engine, 'SHOW TOTAL(thin)').message).toContain('past 2^53');
  engine.run(`${limitAll(CUBE.map(leavesOf))}\nthin = 2 ** 50`);
  expect(engine.value('AVERAGE(thin)')).toBe(2 ** 50);
});

/** Every third leaf hangs straight from the top, so that no total can stand for the leaves under it. */
const RAGGED = BALANCED.map((parent, node) => (node < 12 && node % 3 === 0 ? 15 : parent));

test.each([{ least: -3 }, { operator: 'MAX' }, { operator: 'MIN' }])(
  'totals along a kept dimension come from its leaves where the others are ragged: %j',
  (options) => {
    const engine = twins([BALANCED, RAGGED, RAGGED], drawing(6), options);
    for (const text of [
      'TOTAL(@, d1)',
      'TOTAL(@, d0 side)',
      'LARGEST(@, d2)',
      'EVERY(@ GT 0, d1)',
      'ANY(@ NE NA, d0 d1)',
    ]) {
      const [ours, theirs] = ['thin', 'dense'].map((name) => engine.evaluate(text.replace('@', name)).values);
      expect(ours, text).toEqual(theirs);
    }
  },
);
