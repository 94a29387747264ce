import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Engine } from '../../dist/index.js';
import { failureOf, newEngine } from '../transcript.ts';
import {
  ancestorsOf,
  cellsOf,
  childrenOf,
  defineDimensions,
  defineVariable,
  everyCell,
  fillVariable,
  hierarchy,
  isLeafIn,
  limit,
  limitAll,
  maybe,
  nodesOf,
  readCells,
  setCell,
  shapes,
} from './cubes.ts';
import { allocate, Deadlock, split } from './exact-allocation.ts';

const RUNS = { seed: 20270102, endOnFailure: true, numRuns: Number(process.env.RUNS ?? 200) };
const OPERATORS = 'PROPORTIONAL PROPORTIONAL PROPORTIONAL EVEN HEVEN COPY HCOPY FIRST LAST HFIRST HLAST MIN MAX'.split(
  ' ',
);
const amount = fc.oneof(fc.integer({ min: -3, max: 12 }), fc.integer({ min: 1, max: 5000 }));
const rootsOf = (parents) => childrenOf(parents, -1);

const topsOf = (shape) => shape.map((parents) => rootsOf(parents).slice(0, 1));
const rollUp = (shape) => `DEFINE roll AGGMAP\nAGGMAP\n${shape.map((_, axis) => `RELATION p${axis}`).join('\n')}\nEND`;

const statusIn = (parents) =>
  fc.oneof(
    fc.constant(rootsOf(parents)),
    fc.constant(nodesOf(parents)),
    fc.shuffledSubarray(nodesOf(parents), { minLength: 1 }),
  );

const passAlong = (parents, axis) =>
  fc.record({
    axis: fc.constant(axis),
    operator: fc.constantFrom(...OPERATORS),
    remainder: fc.constantFrom(undefined, undefined, undefined, 'FIRST', 'LAST', 'NONE'),
    protects: fc.oneof(fc.constant([]), fc.subarray(nodesOf(parents), { maxLength: 1 })),
  });

const jobs = shapes.chain((shape) =>
  fc.record({
    shape: fc.constant(shape),
    statuses: fc.tuple(...shape.map(statusIn)),
    source: cellsOf(shape, maybe(amount)),
    basis: cellsOf(shape, maybe(amount, 6)),
    target: cellsOf(shape, maybe(amount, 2)),
    held: fc.option(
      cellsOf(
        shape,
        fc.nat(14).map((draw) => draw === 7),
      ),
      { freq: 2, nil: undefined },
    ),
    passes: fc.tuple(...shape.map(passAlong)).chain((passes) => fc.shuffledSubarray(passes, { minLength: 1 })),
    skips: fc.constantFrom(true, true, true, false),
    inPlace: fc.boolean(),
    sparse: fc.integer({ min: 0, max: 3 }),
  }),
);

function load({ shape, statuses, source, basis, target, held, passes, skips, sparse }, type = 'INTEGER', options = {}) {
  const engine = new Engine(options);
  const data = Object.entries({ source, basis, target }).flatMap(([name, cells]) => [
    defineVariable(name, type, shape, sparse),
    fillVariable(name, shape, cells),
  ]);
  const locks = passes.map(
    ({ axis, protects = [] }) => `DEFINE v${axis} VALUESET d${axis}; ${limit(`v${axis}`, protects)}`,
  );
  const relations = passes.map(
    ({ axis, operator, remainder, mode = '' }) =>
      `RELATION p${axis} OPERATOR ${operator} ${remainder ? `REMOPERATOR ${remainder}` : ''} ARGS PROTECT ${mode} v${axis}`,
  );
  const holding = [defineVariable('held', 'BOOLEAN', shape), held ? fillVariable('held', shape, held) : ''];
  const map = `DEFINE spread AGGMAP\nALLOCMAP\n${relations.join('\n')}\nDEADLOCK ${skips ? 'SKIP' : 'NOSKIP'}\nEND`;
  engine.run([defineDimensions(shape), ...data, ...holding, ...locks, map, limitAll(statuses)].join('\n'));
  return engine;
}

test('any map, status, lock and storage gives the exact result, or a deadlock that changes nothing', () => {
  fc.assert(
    fc.property(jobs, (drawn) => {
      const job = drawn.inPlace ? { ...drawn, source: drawn.target, basis: drawn.target } : drawn;
      const engine = load(job);
      const statement = `ALLOCATE ${job.inPlace ? 'target' : 'source BASIS basis TARGET target'} USING spread ${job.held ? 'HOLD held' : ''}`;
      let expected = job.target;
      try {
        expected = allocate(job);
        engine.run(statement);
      } catch (error) {
        if (!(error instanceof Deadlock)) throw error;
        expect(failureOf(engine, statement).errorName).toBe('DEADLOCK');
      }
      expect(readCells(engine, 'target')).toEqual(expected);
    }),
    RUNS,
  );
});

test('a deadlock has the same cause in any storage, also where cells have no tuple', () => {
  const causes = new Set();
  const modes = fc.array(fc.constantFrom('READWRITE', 'WRITE', 'NONORMALIZE'), { minLength: 3, maxLength: 3 });
  fc.assert(
    fc.property(jobs, modes, fc.nat(3), fc.nat(), (drawn, modes, holding, bits) => {
      const thinned = (cells, step) => cells.map((cell, index) => (index % step === 0 ? cell : null));
      const passes = drawn.passes.map((pass, at) => {
        const parents = drawn.shape[pass.axis];
        const protects = nodesOf(parents).filter((node) => parents[node] >= 0 && (bits >> (at * 7 + node)) % 4 === 1);
        return { ...pass, protects, mode: modes[at], operator: bits % 3 ? 'PROPORTIONAL' : pass.operator };
      });
      const job = { ...drawn, passes, skips: true, basis: thinned(drawn.basis, 3), target: thinned(drawn.target, 4) };
      const hold = ['', '', 'HOLD held', `HOLD d0 GT 'n0' AND d${job.shape.length - 1} NE 'n1'`][holding];
      const [thin, dense] = [job.sparse || 3, 0].map((sparse) => {
        const notices = [];
        const engine = load({ ...job, sparse }, 'INTEGER', { onNotice: (line) => notices.push(line) });
        engine.run(`ALLOCATE source BASIS basis TARGET target USING spread ${hold}`);
        return notices.sort();
      });
      expect(thin).toEqual(dense);
      for (const line of dense) causes.add(line.split(': ')[1]);
    }),
    RUNS,
  );
  expect([...causes]).toEqual(expect.arrayContaining(['everything under it is locked', 'no free child has a basis']));
});

const fromTheTop = shapes.chain((shape) =>
  fc.record({
    shape: fc.constant(shape),
    leaves: cellsOf(shape, fc.integer({ min: 1, max: 999 })),
    goal: fc.integer({ min: -1e6, max: 1e9 }),
    holds: cellsOf(
      shape,
      fc.nat(4).map((draw) => draw === 2),
    ),
    sparse: fc.integer({ min: 0, max: 3 }),
  }),
);

test('the leaves add up to the source, held cells keep their values, and decimals equal sparse decimals', () => {
  fc.assert(
    fc.property(fromTheTop, ({ shape, leaves, goal, holds, sparse }) => {
      const isLeaf = isLeafIn(shape);
      const held = holds.map((hold, index) => hold && isLeaf[index]);
      const passes = shape.map((_, axis) => ({ axis, operator: 'PROPORTIONAL' }));
      const [whole, dense, thin] = [
        ['LONGINTEGER', sparse],
        ['DECIMAL', 0],
        ['DECIMAL', 3],
      ].map(([type, count]) => {
        const engine = load(
          {
            shape,
            statuses: shape.map(nodesOf),
            source: leaves,
            basis: leaves,
            target: leaves,
            held,
            passes,
            sparse: count,
          },
          type,
        );
        engine.run(`${rollUp(shape)}\nAGGREGATE target USING roll\n${limitAll(topsOf(shape))}\ntarget = ${goal}`);
        try {
          engine.run('ALLOCATE target USING spread HOLD held');
        } catch (error) {
          fc.pre(!error.message.includes('everything under it is locked'));
          throw error;
        }
        const [total] = engine.run('AGGREGATE target USING roll; COMMAS = NO; SHOW target').split('\n');
        return { total: Number(total), cells: readCells(engine, 'target') };
      });
      const topIsHeld = everyCell(shape).some(
        (at, index) => held[index] && at.every((node, axis) => node === rootsOf(shape[axis])[0]),
      );
      fc.pre(!topIsHeld);
      expect([whole.total, dense.total + 0]).toEqual([goal, goal]);
      expect(whole.cells.filter((_, index) => held[index])).toEqual(leaves.filter((_, index) => held[index]));
      expect(thin.cells).toEqual(dense.cells);
    }),
    { ...RUNS, numRuns: RUNS.numRuns >> 2 },
  );
});

const withLocks = shapes.chain((shape) =>
  fc.record({
    shape: fc.constant(shape),
    leaves: cellsOf(shape, maybe(fc.integer({ min: 1, max: 999 }))),
    weights: cellsOf(shape, maybe(fc.integer({ min: 1, max: 99 }))),
    goal: fc.integer({ min: -1e6, max: 1e9 }),
    passes: fc
      .tuple(
        ...shape.map((parents, axis) =>
          fc.record({
            axis: fc.constant(axis),
            operator: fc.constantFrom(...OPERATORS.filter((word) => !word.endsWith('COPY'))),
            mode: fc.constantFrom('READWRITE', 'WRITE'),
            protects: fc.subarray(
              nodesOf(parents).filter((node) => parents[node] >= 0),
              { maxLength: Math.min(2, parents.length - rootsOf(parents).length) },
            ),
          }),
        ),
      )
      .chain((passes) => fc.shuffledSubarray(passes, { minLength: passes.length })),
    sparse: fc.integer({ min: 0, max: 3 }),
  }),
);

test('whichever passes hold the PROTECTs, and with no totals in the target, locked cells stay and the leaves add up', () => {
  fc.assert(
    fc.property(withLocks, ({ shape, leaves, weights, goal, passes, sparse }) => {
      const isLeaf = isLeafIn(shape);
      const isLocked = everyCell(shape).map((at) =>
        passes.some(({ axis, protects }) =>
          [at[axis], ...ancestorsOf(shape[axis], at[axis])].some((node) => protects.includes(node)),
        ),
      );
      const target = leaves.map((cell, index) => (isLeaf[index] && isLocked[index] ? cell : null));
      const basis = weights.map((cell, index) => (isLeaf[index] ? cell : null));
      const engine = load(
        { shape, statuses: shape.map(nodesOf), source: target, basis, target, passes, sparse },
        'LONGINTEGER',
      );
      engine.run(`${rollUp(shape)}\nAGGREGATE basis USING roll\n${limitAll(topsOf(shape))}\ntarget = ${goal}`);
      try {
        engine.run('ALLOCATE target BASIS basis USING spread');
      } catch (error) {
        fc.pre(error.errorName !== 'DEADLOCK');
        throw error;
      }
      const locked = (cells) => cells.filter((_, index) => isLocked[index]);
      expect(locked(readCells(engine, 'target'))).toEqual(locked(target));
      engine.run(`AGGREGATE target USING roll\n${limitAll(topsOf(shape))}`);
      expect(engine.evaluate('NAFILL(target, 0)').values).toEqual([goal]);
    }),
    { ...RUNS, numRuns: RUNS.numRuns >> 1 },
  );
});

test('under PROTECT WRITE the leaves add up, whichever of the protected totals hold amounts', () => {
  fc.assert(
    fc.property(withLocks, fc.nat(), fc.boolean(), ({ shape, leaves, weights, goal, passes, sparse }, pick, isOpen) => {
      const { axis } = passes[pick % passes.length];
      const protects = nodesOf(shape[axis])
        .filter((node) => shape[axis][node] >= 0 && shape[axis].includes(node))
        .slice(0, 2);
      fc.pre(protects.length > 0);
      const isLeaf = isLeafIn(shape);
      const target = everyCell(shape).map((at, index) => {
        if (protects.includes(at[axis])) return leaves[index] % 2 ? leaves[index] : null;
        const isUnder = ancestorsOf(shape[axis], at[axis]).some((node) => protects.includes(node));
        return isUnder && isLeaf[index] ? leaves[index] : null;
      });
      const basis = weights.map((cell, index) => (isLeaf[index] ? cell : null));
      // Under HEVEN every free cell receives, so none keeps an old value.
      const maps = passes.map((pass) => ({
        ...pass,
        operator: 'HEVEN',
        mode: 'WRITE',
        protects: pass.axis === axis ? protects : [],
      }));
      const engine = load(
        { shape, statuses: shape.map(nodesOf), source: target, basis, target, passes: maps, sparse },
        'LONGINTEGER',
      );
      const tops = limitAll(topsOf(shape));
      engine.run(`${rollUp(shape)}\nAGGREGATE basis USING roll\n${tops}\ntarget = ${goal}\n${isOpen ? 'ALLSTAT' : ''}`);
      try {
        engine.run('ALLOCATE target BASIS basis USING spread');
      } catch (error) {
        fc.pre(error.errorName !== 'DEADLOCK');
        throw error;
      }
      engine.run(`${tops}\nAGGREGATE target USING roll`);
      expect(engine.evaluate('NAFILL(target, 0)').values).toEqual([goal]);
    }),
    { ...RUNS, numRuns: RUNS.numRuns >> 2 },
  );
});

const weightsOf = fc.oneof(
  ...[fc.integer({ min: 0, max: 9 }), fc.integer({ min: -999, max: 9999 }), fc.integer({ min: 1, max: 2 ** 45 })].map(
    (weight) => fc.array(weight, { minLength: 1, maxLength: 40, size: 'max' }),
  ),
);

test('shares are exact for huge amounts and for decimal weights, and none is a unit from its exact part', () => {
  fc.assert(
    fc.property(
      fc.oneof(fc.nat(1000), fc.integer({ min: -(2 ** 46), max: 2 ** 46 })),
      weightsOf,
      fc.nat(3),
      fc.boolean(),
      (goal, weights, places, cuts) => {
        const total = weights.reduce((sum, weight) => sum + weight, 0);
        fc.pre(total > 0 && weights.every((weight) => Math.abs((goal * weight) / total) < 2 ** 52));
        const shape = [[-1, ...weights.map(() => 0)]];
        const passes = [{ axis: 0, operator: 'PROPORTIONAL', remainder: cuts ? 'LAST' : undefined }];
        const blank = shape[0].map(() => null);
        const engine = load(
          { shape, statuses: [[0]], source: blank, basis: blank, target: blank.with(0, goal), passes },
          'LONGINTEGER',
        );
        const decimals = [null, ...weights.map((weight) => `${weight}e-${places}`)];
        engine.run(
          `${defineVariable('w', 'DECIMAL', shape)}\n${fillVariable('w', shape, decimals)}\nALLOCATE target BASIS w USING spread`,
        );
        const shares = readCells(engine, 'target').slice(1).map(BigInt);
        expect(shares).toEqual(split(BigInt(goal), weights.map(BigInt), cuts ? weights.length - 1 : undefined));
        const misses = shares.map((share, at) => share * BigInt(total) - BigInt(goal) * BigInt(weights[at]));
        if (!cuts) expect(misses.filter((miss) => miss >= total || -miss >= total)).toEqual([]);
      },
    ),
    RUNS,
  );
});

test('one thread equals two on a cube large enough to use both', () => {
  const shape = fc.sample(
    hierarchy(130).filter(({ length }) => length > 90),
    { seed: 7, numRuns: 3 },
  );
  const relations = (clause) => shape.map((_, axis) => `RELATION p${axis} ${clause}`).join('\n');
  const script = `${defineDimensions(shape)}
    ${defineVariable('x', 'DECIMAL', shape)}
    ${defineVariable('n', 'NUMBER(15, 2)', shape)}
    DEFINE roll AGGMAP\nAGGMAP\n${relations('')}\nEND
    DEFINE mean AGGMAP\nAGGMAP\n${relations('OPERATOR AVERAGE')}\nEND
    DEFINE spread AGGMAP\nALLOCMAP\n${relations('OPERATOR PROPORTIONAL')}\nDEADLOCK SKIP\nEND
    x = IF REM(d0 * d1 + d2 * 7, 5) LT 2 THEN NA ELSE d0 / 7 + d1 * d2 / 13
    n = x
    AGGREGATE x n USING roll
    ${limitAll(shape.map(rootsOf))}
    x = x * 1.1; n = n * 1.1
    ALLOCATE x USING spread; ALLOCATE n USING spread HOLD REM(d0 + d1 + d2, 17) EQ 0
    ALLSTAT
    ALLOCATE x USING spread
    AGGREGATE x USING mean`;
  const [one, two] = [1, 2].map((threads) => {
    const notices = [];
    const engine = new Engine({ threads, onNotice: (line) => notices.push(line) });
    engine.run(script);
    const cells = ['x', 'n'].map((name) =>
      Buffer.from(Float64Array.from(readCells(engine, name), (cell) => cell ?? -1).buffer),
    );
    engine.close();
    return { cells: Buffer.concat(cells), notices };
  });
  expect(one.cells.length / 16).toBeGreaterThan(700_000);
  expect(one.cells.equals(two.cells)).toBe(true);
  expect(two.notices).toEqual(one.notices);
});

test('locks hold on a cube large enough for the kernels to be written out by family size', () => {
  const engine = newEngine();
  const total = engine.run(`DEFINE t DIMENSION INTEGER; MAINTAIN t ADD 13
    DEFINE up RELATION t <t>; up = IF t EQ 1 THEN NA ELSE IF t LE 4 THEN 1 ELSE 2 + REM(t, 3)
    DEFINE shop DIMENSION INTEGER; MAINTAIN shop ADD 200000
    DEFINE plan INTEGER <shop t>; plan(t 5) = 7; plan(t 1) = 100
    DEFINE closed VALUESET t; LIMIT closed TO 5
    DEFINE spread AGGMAP\nALLOCMAP\nRELATION up OPERATOR HEVEN ARGS PROTECT closed\nEND
    ALLOCATE plan USING spread
    LIMIT t TO 5 TO 13; SHOW TOTAL(plan)`);
  expect(total.trim()).toBe('20,000,000');
});

const EXTREMES = {
  DECIMAL: [1e-170, -1e-13, 1e12, 1e160, -1e300],
  INTEGER: [1.9e9, -1.9e9],
  LONGINTEGER: [1e9 + 7, 8e15, -8e15],
};
const awkward = (type) => fc.oneof(amount, amount, amount, fc.constantFrom(0, 1, -1, ...EXTREMES[type]));

const withEdits = (type) =>
  shapes.chain((shape) =>
    fc.record({
      shape: fc.constant(shape),
      statuses: fc.tuple(...shape.map(statusIn)),
      cells: cellsOf(shape, maybe(fc.integer({ min: 1, max: 999 }), 2)),
      edits: fc.array(fc.tuple(fc.tuple(...shape.map(({ length }) => fc.nat(length - 1))), maybe(awkward(type))), {
        maxLength: 6,
      }),
    }),
  );

test.each([
  ['DECIMAL', 'PROPORTIONAL'],
  ['DECIMAL', 'PROPORTIONAL NAOPERATOR HEVEN'],
  ['INTEGER', 'PROPORTIONAL'],
  ['LONGINTEGER', 'PROPORTIONAL NAOPERATOR HEVEN'],
])('%s spread by itself, %s, gets the bits and the setbacks that a copy for a basis gives', (type, operator) => {
  fc.assert(
    fc.property(withEdits(type), ({ shape, statuses, cells, edits }) => {
      const relations = shape.map((_, axis) => `RELATION p${axis} OPERATOR ${operator}`).join('\n');
      const [own, byCopy] = ['', 'BASIS copy'].map((basis) => {
        const notices = [];
        const engine = new Engine({ onNotice: (notice) => notices.push(notice) });
        engine.run(`${defineDimensions(shape)}
          ${defineVariable('plan', type, shape)}; ${defineVariable('copy', type, shape)}
          ${fillVariable('plan', shape, cells)}\n${rollUp(shape)}
          AGGREGATE plan USING roll; ${edits.map(([at, value]) => setCell('plan', at, value)).join('; ')}
          copy = plan; ${limitAll(statuses)}
          plan = plan * 1.1; DEFINE spread AGGMAP\nALLOCMAP\n${relations}\nDEADLOCK SKIP\nEND
          copy = plan`);
        try {
          engine.run(`ALLOCATE plan ${basis} USING spread`);
        } catch (error) {
          notices.push(error.message);
        }
        return { cells: readCells(engine, 'plan'), notices };
      });
      expect(own).toEqual(byCopy);
    }),
    { ...RUNS, numRuns: RUNS.numRuns >> 1 },
  );
});
