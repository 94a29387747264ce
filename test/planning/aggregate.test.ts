import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Engine } from '../../dist/index.js';
import { failureOf } from '../transcript.ts';
import {
  cellsOf,
  defineDimensions,
  defineVariable,
  everyCell,
  fillVariable,
  limitAll,
  maybe,
  nodesOf,
  readCells,
  setCell,
  shapes,
  sizeOf,
} from './cubes.ts';
import { aggregate } from './exact-aggregation.ts';

const RUNS = { seed: 20270102, numRuns: Number(process.env.RUNS ?? 150) };
const OPERATORS =
  'SUM SUM SUM WSUM SSUM FIRST LAST HFIRST HLAST AVERAGE AVERAGE WAVERAGE HAVERAGE HWAVERAGE MIN MAX WFIRST WLAST HWFIRST HWLAST WMIN WMAX';
const value = maybe(
  fc.integer({ min: -500, max: 5000 }).map((tenths) => tenths / 10),
  3,
);

const jobs = shapes.chain((shape) =>
  fc.record({
    shape: fc.constant(shape),
    cells: cellsOf(shape, value),
    weights: cellsOf(shape, maybe(fc.integer({ min: 1, max: 9 }))),
    passes: fc
      .tuple(
        fc.shuffledSubarray(nodesOf(shape), { minLength: 1 }),
        fc.array(fc.constantFrom(...OPERATORS.split(' ')), { minLength: 3 }),
      )
      .map(([axes, operators]) => axes.map((axis, at) => ({ axis, operator: operators[at] }))),
    skipsNA: fc.constantFrom(true, true, true, false),
    sparse: fc.integer({ min: 1, max: 3 }),
    edits: fc.array(fc.tuple(fc.nat(sizeOf(shape) - 1), value), { minLength: 1, maxLength: 4 }),
    statuses: fc.tuple(...shape.map((parents) => fc.shuffledSubarray(nodesOf(parents), { minLength: 1 }))),
  }),
);

function load({ shape, cells, weights, passes, skipsNA, sparse }) {
  const engine = new Engine();
  const relations = passes.map(
    ({ axis, operator }) =>
      `RELATION p${axis} OPERATOR ${operator} ${/^(H?W|SS)/.test(operator) ? 'ARGS WEIGHTBY w' : ''}`,
  );
  const variables = [
    ['w', 0],
    ['dense', 0],
    ['thin', sparse],
    ['fresh', 0],
  ].map(([name, count]) => defineVariable(name, 'DECIMAL', shape, count));
  const maps = ['roll', 'other'].map((name) => `DEFINE ${name} AGGMAP\nAGGMAP\n${relations.join('\n')}\nEND`);
  const data = [fillVariable('w', shape, weights), fillVariable('dense', shape, cells), 'thin = dense'];
  engine.run(
    [defineDimensions(shape), ...variables, ...maps, ...data, `NASKIP = ${skipsNA}; DIVIDEBYZERO = YES`].join('\n'),
  );
  return engine;
}

const rounded = (cells) => cells.map((cell) => (cell === null ? null : Math.round(cell * 1e6 + 0.123) / 1e6 + 0));

test('every operator gives what its definition says, and dense equals sparse', () => {
  fc.assert(
    fc.property(jobs, (job) => {
      const engine = load(job);
      const onDemand = readCells(engine, 'AGGREGATE(thin USING roll FORCECALC)');
      engine.run('AGGREGATE dense thin USING roll');
      const dense = readCells(engine, 'dense');
      expect(rounded(dense)).toEqual(rounded(aggregate(job)));
      expect(readCells(engine, 'thin')).toEqual(dense);
      expect(onDemand).toEqual(dense);
    }),
    RUNS,
  );
});

test('after edits, an incremental run gives bit for bit what a full run gives, under any status', () => {
  fc.assert(
    fc.property(jobs, fc.array(fc.boolean(), { minLength: 5, maxLength: 5 }), (job, limited) => {
      const engine = load(job);
      const run = (round, names, map) =>
        engine.run(`ALLSTAT\n${limited[round] ? limitAll(job.statuses) : ''}\nAGGREGATE ${names} USING ${map}`);
      run(4, 'dense thin', 'roll');
      job.edits.forEach(([index, cell], round) => {
        const at = everyCell(job.shape)[index];
        engine.run(`ALLSTAT; ${setCell('dense', at, cell)}; ${setCell('thin', at, cell)}; fresh = dense`);
        run(round, 'dense thin', 'roll');
        run(round, 'fresh', 'other');
        const full = readCells(engine, 'fresh');
        expect(readCells(engine, 'dense')).toEqual(full);
        expect(readCells(engine, 'thin')).toEqual(full);
      });
    }),
    RUNS,
  );
});

const withLines = jobs.chain((job) =>
  fc.record({
    job: fc.constant(job),
    stored: fc.tuple(...job.shape.map((parents) => maybe(fc.subarray(nodesOf(parents), { minLength: 1 }), 2))),
    modelAt: maybe(fc.nat(job.passes.length), 2),
    weighs: fc.boolean(),
  }),
);

test('incremental equals full with PRECOMPUTE, a model, and one line weighted by another', () => {
  fc.assert(
    fc.property(withLines, ({ job, stored, modelAt, weighs }) => {
      const engine = load(job);
      const dimensions = nodesOf(job.shape).map((axis) => `d${axis}`);
      const steps = job.passes.map(({ axis }) => {
        const kept = stored[axis] ? `PRECOMPUTE (${stored[axis].map((node) => node + 1).join(' ')})` : '';
        return `RELATION p${axis} ${kept} OPERATOR how ${weighs ? 'ARGS WEIGHTBY weight' : ''}`;
      });
      const body = (modelAt === null ? steps : steps.toSpliced(modelAt, 0, 'MODEL earn')).join('\n');
      engine.run(`DEFINE line DIMENSION TEXT; MAINTAIN line ADD 'price' 'units' 'income'
        DEFINE how TEXT <line>; how(line 'price') = '${weighs ? 'WAVERAGE' : 'AVERAGE'}'
        DEFINE weight RELATION line <line>; weight(line 'price') = 'units'
        DEFINE earn MODEL\nMODEL\nDIMENSION line\nincome = price * units\nEND
        ${['roll', 'other'].map((map) => `CONSIDER ${map}\nAGGMAP\n${body}\nEND`).join('\n')}
        DEFINE plan <${dimensions.join(' ')} line>; DEFINE whole <${dimensions.join(' ')} line>
        plan(line 'price') = dense; plan(line 'units') = w
        AGGREGATE plan USING roll`);
      job.edits.forEach(([index, cell], round) => {
        const edit = setCell('plan', everyCell(job.shape)[index], cell).replace('(', `(line ${1 + (round % 2)} `);
        engine.run(`${edit}; whole = plan; AGGREGATE plan USING roll; AGGREGATE whole USING other`);
        expect(readCells(engine, 'plan')).toEqual(readCells(engine, 'whole'));
      });
    }),
    { ...RUNS, numRuns: RUNS.numRuns >> 1 },
  );
});

test('a total that its type cannot hold fails the statement, and changes nothing', () => {
  fc.assert(
    fc.property(jobs, ({ shape, cells, sparse }) => {
      const engine = new Engine();
      const large = cells.map((cell) => (cell === null ? null : 1_000_000_000 + Math.round(cell * 1e6)));
      engine.run(`${defineDimensions(shape)}\n${defineVariable('n', 'INTEGER', shape, sparse - 1)}\n${fillVariable('n', shape, large)}
        DEFINE roll AGGMAP\nAGGMAP\n${shape.map((_, axis) => `RELATION p${axis}`).join('\n')}\nEND`);
      const passes = shape.map((_, axis) => ({ axis, operator: 'SUM' }));
      fc.pre(aggregate({ shape, cells: large, passes, skipsNA: true }).some((total) => total >= 2 ** 31));
      expect(failureOf(engine, 'AGGREGATE n USING roll').message).toContain('N(');
      expect(readCells(engine, 'n')).toEqual(large);
    }),
    { ...RUNS, numRuns: RUNS.numRuns >> 2 },
  );
});
