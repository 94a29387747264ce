// An ALLOCATE into a variable that totals on reading stores only leaves. They must be those that a plain target gets.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Engine } from '../../dist/index.js';
import {
  cellsOf,
  childrenOf,
  defineDimensions,
  defineVariable,
  everyCell,
  fillVariable,
  isLeafIn,
  limit,
  limitAll,
  maybe,
  nodesOf,
  readCells,
  setCell,
  shapes,
} from './cubes.ts';

const RUNS = { seed: 20270104, endOnFailure: true, numRuns: Number(process.env.RUNS ?? 150) };
const OPERATORS = 'PROPORTIONAL PROPORTIONAL PROPORTIONAL EVEN HEVEN COPY FIRST HLAST MAX'.split(' ');
const mostly = (usual, other) => fc.oneof({ weight: 3, arbitrary: fc.constant(usual) }, other);
const anyCell = (shape) => fc.tuple(...shape.map(({ length }) => fc.nat(length - 1)));

const passAlong = (parents, axis) =>
  fc.record({
    axis: fc.constant(axis),
    operator: fc.constantFrom(...OPERATORS),
    mode: fc.constantFrom('READWRITE', 'WRITE', 'NONORMALIZE'),
    adds: mostly('', fc.constant('ADD')),
    protects: mostly([], fc.subarray(nodesOf(parents), { maxLength: 1 })),
  });

const jobs = shapes.chain((shape) =>
  fc.record({
    shape: fc.constant(shape),
    statuses: fc.tuple(
      ...shape.map((parents) => mostly(childrenOf(parents, -1), fc.subarray(nodesOf(parents), { minLength: 1 }))),
    ),
    weights: cellsOf(shape, maybe(fc.integer({ min: 1, max: 99 }), 3)),
    old: cellsOf(shape, maybe(fc.integer({ min: 1, max: 99 }), 2)),
    held: mostly(undefined, anyCell(shape)),
    passes: fc
      .tuple(...shape.map(passAlong))
      .chain((passes) => fc.shuffledSubarray(passes, { minLength: passes.length })),
    skips: fc.boolean(),
    sparse: fc.integer({ min: 0, max: 3 }),
  }),
);

function cubeOf({ shape, sparse }, cells, precompute = 'AUTO') {
  const isLeaf = isLeafIn(shape);
  const engine = new Engine({ onNotice() {} });
  const variables = Object.entries(cells).flatMap(([name, own]) => [
    defineVariable(name, 'LONGINTEGER', shape, sparse),
    fillVariable(
      name,
      shape,
      own.map((cell, index) => (isLeaf[index] ? cell : null)),
    ),
  ]);
  const relations = shape.map((_, axis) => `RELATION p${axis}`).join('\n');
  engine.run(`${defineDimensions(shape)}\n${variables.join('\n')}
    DEFINE roll AGGMAP\nAGGMAP\n${relations}\nPRECOMPUTE ${precompute}\nEND`);
  return engine;
}

/** The stored cells, or the kind of error. A TARGETLOG keeps an allocation to the plain way. */
function allocated(job, clause) {
  const { shape, statuses, weights, old, held, passes, skips, sparse } = job;
  const engine = cubeOf(job, { weights, plan: old });
  const relations = passes.map(
    ({ axis, operator, mode, adds }) => `RELATION p${axis} OPERATOR ${operator} ARGS ${adds} PROTECT ${mode} v${axis}`,
  );
  const locks = passes.map(({ axis, protects }) => `DEFINE v${axis} VALUESET d${axis}; ${limit(`v${axis}`, protects)}`);
  const hold = held
    ?.slice(1 - (held[0] % 2))
    .map((node, at, { length }) => `d${at + shape.length - length} EQ 'n${node}'`);
  engine.run(`${locks.join('\n')}\n${defineVariable('goal', 'LONGINTEGER', shape, sparse)}; ${defineVariable('log', 'LONGINTEGER', shape)}
    DEFINE down AGGMAP\nALLOCMAP\n${relations.join('\n')}\nDEADLOCK ${skips ? 'SKIP' : 'NOSKIP'}\nEND
    AGGMAP SET roll AS DEFAULT FOR weights plan\n${limitAll(statuses)}; goal = 10007 + d0`);
  try {
    engine.run(
      `ALLOCATE goal BASIS weights TARGET plan ${clause} USING down ${hold?.length ? `HOLD ${hold.join(' AND ')}` : ''}`,
    );
  } catch (error) {
    return error.errorName;
  }
  engine.run("CONSIDER plan; PROPERTY DELETE '$AGGMAP'");
  return readCells(engine, 'plan');
}

test('the leaves are those of the plain way, and the totals are either all as there or not stored', () => {
  let unstored = 0;
  fc.assert(
    fc.property(jobs, (job) => {
      const [lean, plain, isLeaf] = [allocated(job, ''), allocated(job, 'TARGETLOG log'), isLeafIn(job.shape)];
      expect(allocated({ ...job, sparse: job.sparse ? 0 : 3 }, '')).toEqual(lean);
      // The plain way can also be stuck in a total that lies on no way to a leaf.
      if (plain === 'DEADLOCK' || lean.join() === plain.join()) return;
      expect(lean).toEqual(plain.map((cell, index) => (isLeaf[index] ? cell : null)));
      unstored++;
    }),
    RUNS,
  );
  expect(unstored).toBeGreaterThan(RUNS.numRuns / 10);
}, 120_000);

const typed = shapes.chain((shape) =>
  fc.record({
    shape: fc.constant(shape),
    cells: cellsOf(shape, maybe(fc.integer({ min: 1, max: 99 }), 2)),
    edits: fc.array(fc.tuple(anyCell(shape), maybe(fc.nat(999))), { maxLength: 3 }),
    statuses: fc.tuple(...shape.map((parents) => fc.subarray(nodesOf(parents), { minLength: 1 }))),
    sparse: fc.integer({ min: 1, max: 3 }),
  }),
);

test('with a few totals typed in, a sparse variable reads as a dense one', () => {
  fc.assert(
    fc.property(typed, ({ shape, cells, edits, statuses, sparse }) => {
      const [thin, dense] = [sparse, 0].map((count) => {
        const engine = cubeOf({ shape, sparse: count }, { plan: cells });
        engine.run(`AGGMAP SET roll AS DEFAULT FOR plan; ${limitAll(statuses)}`);
        return edits.map(([at, value]) => {
          engine.run(setCell('plan', at, value));
          return ['plan', 'TOTAL(plan)'].map((text) => engine.evaluate(text).values);
        });
      });
      expect(thin).toEqual(dense);
    }),
    RUNS,
  );
});

test('EXPLAIN of the typed target lists its children as they are read', () => {
  const engine = cubeOf({ shape: [[-1, 0, 1, 1, 0]], sparse: 1 }, { plan: [null, null, 1, 2, 3] });
  engine.run(`AGGMAP SET roll AS DEFAULT FOR plan; DEFINE down AGGMAP; ALLOCMAP 'RELATION p0 OPERATOR PROPORTIONAL'
    LIMIT d0 TO 'n0'; plan = 600; ALLOCATE plan USING down`);
  expect(engine.run('EXPLAIN plan')).toMatch(/n1 +300\n +n4 +300\n$/);
});

const awkward = shapes.chain((shape) =>
  fc.record({
    shape: fc.constant(shape),
    statuses: fc.tuple(...shape.map((parents) => fc.constantFrom(childrenOf(parents, -1), nodesOf(parents)))),
    cells: fc.tuple(...[0, 1, 2].map(() => cellsOf(shape, maybe(fc.integer({ min: -2, max: 9 }), 2)))),
    methods: fc.tuple(...shape.map(() => fc.constantFrom('HEVEN', 'HFIRST', 'HLAST ARGS ADD'))),
    clause: fc.constantFrom('', 'SOURCEVAL NA'),
    sparse: fc.integer({ min: 1, max: 3 }),
  }),
);

test('an NAOPERATOR gives a sparse target what it gives a dense one', () => {
  fc.assert(
    fc.property(awkward, ({ shape, statuses, cells, methods, clause, sparse }) => {
      const names = ['source', 'weights', 'plan'];
      const relations = methods.map((method, axis) => `RELATION p${axis} OPERATOR PROPORTIONAL NAOPERATOR ${method}`);
      const [thin, dense] = [sparse, 0].map((count) => {
        const engine = new Engine({ onNotice() {} });
        const data = names.flatMap((name, at) => [
          defineVariable(name, 'INTEGER', shape, count),
          fillVariable(name, shape, cells[at]),
        ]);
        engine.run(`${defineDimensions(shape)}\n${data.join('\n')}\nDEFINE down AGGMAP\nALLOCMAP\n${relations.join('\n')}\n${clause}\nEND
          ${limitAll(statuses)}; ALLOCATE source BASIS weights TARGET plan USING down`);
        return names.map((name) => readCells(engine, name));
      });
      expect(thin).toEqual(dense);
    }),
    RUNS,
  );
});

const monthly = shapes.chain((shape) =>
  fc.record({
    shape: fc.constant(shape),
    statuses: fc.tuple(
      ...shape.map((parents) => mostly(childrenOf(parents, -1), fc.subarray(nodesOf(parents), { minLength: 1 }))),
    ),
    // Each cell is in one month of the three, so that most of the tuples are empty in any.
    cells: fc.tuple(
      ...[0, 1].map(() => cellsOf(shape, maybe(fc.tuple(fc.nat(2), fc.integer({ min: -1, max: 999 })), 5))),
    ),
    months: fc.constantFrom('2', '2', '3 1', "'Q'", 'ALL'),
    totalsMonths: fc.boolean(),
    type: fc.constantFrom('NUMBER(14,2)', 'DECIMAL'),
    basis: fc.constantFrom('weights', 'LAG(weights 1 month NOSTATUS)', 'weights(month 1)', 'weights * 3', 'plan'),
    method: fc.constantFrom('PROPORTIONAL', 'PROPORTIONAL NAOPERATOR HEVEN', 'EVEN ARGS ADD', 'MAX'),
    held: fc.option(anyCell(shape), { freq: 2 }),
    first: fc.boolean(),
  }),
);

test('with months beside the composite, ALLOCATE and SPREAD give what they give the dense twin', () => {
  let finished = 0;
  fc.assert(
    fc.property(monthly, ({ shape, statuses, cells, months, totalsMonths, type, basis, method, held, first }) => {
      const [names, isLeaf] = [shape.map((_, axis) => `d${axis}`).join(' '), isLeafIn(shape)];
      const relations = [...shape.map((_, axis) => `p${axis}`), ...(totalsMonths ? ['quarter'] : [])];
      const data = ['weights', 'plan'].flatMap((name, which) =>
        everyCell(shape).map((at, index) => {
          const cell = isLeaf[index] && cells[which][index];
          return cell ? setCell(name, at, cell[1] / 100).replace('(', `(month ${cell[0] + 1} `) : '';
        }),
      );
      const hold = held ? `HOLD d0 EQ 'n${held[0]}'` : '';
      const [thin, dense] = [`SPARSE <${names}>`, names].map((along) => {
        const engine = new Engine({ onNotice() {} });
        const axes = first ? `month ${along}` : `${along} month`;
        engine.run(`${defineDimensions(shape)}
          DEFINE month DIMENSION TEXT; MAINTAIN month ADD 'A' 'B' 'C' 'Q'
          DEFINE quarter RELATION month <month>; quarter = IF month EQ 'Q' THEN NA ELSE 'Q'
          DEFINE weights ${type} <${axes}>; DEFINE plan NUMBER(14,2) <${axes}>\n${data.join('\n')}
          DEFINE roll AGGMAP\nAGGMAP\n${relations.map((name) => `RELATION ${name}`).join('\n')}\nPRECOMPUTE AUTO\nEND
          DEFINE down AGGMAP\nALLOCMAP\n${relations.map((name) => `RELATION ${name} OPERATOR ${method}`).join('\n')}\nEND
          AGGMAP SET roll AS DEFAULT FOR weights plan; AGGREGATE weights; DEFINE basis FORMULA ${basis}`);
        const top = statuses.map(([node]) => [node]);
        return [
          `${limitAll(statuses)}; LIMIT month TO ${months}; plan = 1000.07; ALLOCATE plan BASIS basis USING down ${hold}`,
          `ALLSTAT; AGGREGATE plan; ${limitAll(top)}; LIMIT month TO 2; SPREAD plan TO 333.31 ${hold}`,
        ].map((statements) => {
          try {
            engine.run(statements);
          } catch (error) {
            return error.errorName;
          }
          return readCells(engine, 'plan');
        });
      });
      expect(thin).toEqual(dense);
      if (thin.every(Array.isArray)) finished++;
    }),
    RUNS,
  );
  expect(finished).toBeGreaterThan(RUNS.numRuns / 4);
}, 120_000);
