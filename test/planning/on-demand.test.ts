import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Engine } from '../../dist/index.js';
import { newEngine } from '../transcript.ts';
import {
  cellsOf,
  childrenOf,
  defineDimensions,
  defineVariable,
  everyCell,
  fillVariable,
  hierarchy,
  limitAll,
  maybe,
  nodesOf,
  setCell,
  sizeOf,
} from './cubes.ts';

const RUNS = { seed: Number(process.env.SEED ?? 20270104), numRuns: Number(process.env.RUNS ?? 60) };
const OPERATORS = ['SUM', 'SUM', 'SUM', 'SUM', 'AVERAGE', 'MIN', 'MAX', 'LAST', 'FIRST', 'WSUM', 'HAVERAGE'];
const value = maybe(fc.integer({ min: -30, max: 90 }), 2);

const jobs = fc.array(hierarchy(9), { minLength: 1, maxLength: 3, size: 'max' }).chain((shape) => {
  const statuses = fc.tuple(...shape.map((parents) => fc.shuffledSubarray(nodesOf(parents), { minLength: 1 })));
  const change = fc.record({
    kind: fc.constantFrom('cell', 'cell', 'cell', 'undo', 'move', 'grow', 'delete', 'whatif', 'scale', 'precompute'),
    draws: fc.array(fc.nat(), { minLength: 2, maxLength: 2 }),
    value,
    statuses,
  });
  return fc.record({
    shape: fc.constant(shape),
    cells: cellsOf(shape, value),
    type: fc.constantFrom('INTEGER', 'NUMBER(9, 2)', 'DECIMAL', 'SHORTDECIMAL'),
    divisor: fc.constantFrom(1, 1, 10),
    operators: fc.oneof(
      fc.constantFrom(...OPERATORS).map((operator) => shape.map(() => operator)),
      fc.constant(shape.map(() => 'SUM')),
      fc.tuple(...shape.map(() => fc.constantFrom(...OPERATORS))),
    ),
    axes: fc.shuffledSubarray(nodesOf(shape), { minLength: 1 }),
    sparse: fc.integer({ min: 1, max: 3 }),
    precompute: fc.constantFrom('NA', 'AUTO', '30%'),
    changes: fc.array(change, { minLength: 2, maxLength: 7 }),
  });
});

function load({ shape, cells, type, divisor, operators, axes, sparse, precompute }) {
  const engine = new Engine();
  const relations = axes.map(
    (axis) => `RELATION p${axis} OPERATOR ${operators[axis]} ${operators[axis] === 'WSUM' ? 'ARGS WEIGHTBY w' : ''}`,
  );
  const isLeaf = (at) => axes.every((axis) => !shape[axis].includes(at[axis]));
  const leaves = everyCell(shape).map((at, index) =>
    isLeaf(at) && cells[index] !== null ? cells[index] / divisor : null,
  );
  engine.run(`${defineDimensions(shape)}
    DEFINE w INTEGER <d0>; w = 2; DIVIDEBYZERO = YES
    ${defineVariable('leaves', type, shape)}; ${defineVariable('dense', type, shape)}
    ${defineVariable('thin', type, shape, sparse)}; ${defineVariable('copy', type, shape, sparse)}
    DEFINE full AGGMAP\nAGGMAP\n${relations.join('\n')}\nEND
    DEFINE lazy AGGMAP\nAGGMAP\n${relations.join('\n')}\nPRECOMPUTE ${precompute}\nEND
    ${fillVariable('leaves', shape, leaves)}
    thin = leaves; dense = leaves; AGGMAP SET lazy AS DEFAULT FOR thin dense`);
  return engine;
}

function changeText({ shape, axes }, { kind, draws, value }, round) {
  const axis = draws[0] % shape.length;
  const everywhere = (text) => ['leaves', 'dense', 'thin'].map(text).join('; ');
  const at = everyCell(shape)[draws[1] % sizeOf(shape)];
  const isLeaf = (node, own) => !axes.includes(own) || !shape[own].includes(node);
  const node = draws[1] % shape[axis].length;
  const parent = shape[axis].filter((one) => one >= 0)[0];
  if (kind === 'cell' || kind === 'undo') {
    if (!at.every(isLeaf)) return '';
    const text = everywhere((name) => setCell(name, at, kind === 'undo' ? 100 + round : value));
    return kind === 'cell' ? text : `${text}; SHOW TOTAL(thin); UNDO 3`;
  }
  if (
    kind === 'move' &&
    !shape[axis].includes(node) &&
    parent !== undefined &&
    shape[axis].filter((one) => one === shape[axis][node]).length > 1
  ) {
    return `p${axis}(d${axis} ${node + 1}) = ${parent + 1}`;
  }
  if (kind === 'grow' || kind === 'delete') {
    const there = shape
      .map(
        (own, other) =>
          `d${other} ${other === axis ? `'new${round}'` : own.findIndex((_, one) => !own.includes(one)) + 1}`,
      )
      .join(' ');
    const added = `MAINTAIN d${axis} ADD 'new${round}'; p${axis}(d${axis} 'new${round}') = ${parent === undefined ? 'NA' : parent + 1}
      ${everywhere((name) => `${name}(${there}) = 7`)}`;
    return kind === 'grow' ? added : `${added}; SHOW TOTAL(thin); MAINTAIN d${axis} DELETE 'new${round}'`;
  }
  if (kind === 'whatif') return draws[0] % 2 ? 'WHATIF USE BASE' : `WHATIF CREATE 'w${round}'`;
  if (kind === 'scale') {
    const leaves = axes.map((own) => `LIMIT d${own} REMOVE ANCESTORS USING p${own}`).join('; ');
    return `${leaves}; ${everywhere((name) => `${name} = ${name} * 2`)}`;
  }
  return 'AGGREGATE thin dense';
}

test('totals on demand equal stored ones, and sparse equals dense, whatever has changed', () => {
  fc.assert(
    fc.property(jobs, (job) => {
      const engine = load(job);
      const keys = job.shape
        .map((_, axis) => `d${axis}`)
        .reverse()
        .join(' ');
      job.changes.forEach((change, round) => {
        const stored = `stored${round}`;
        engine.run(`ALLSTAT; ${changeText(job, change, round)}
          ALLSTAT; ${defineVariable(stored, job.type, job.shape)}; ${stored} = leaves; AGGREGATE ${stored} USING full`);
        for (const status of [limitAll(change.statuses), 'ALLSTAT']) {
          engine.run(status);
          const expected = engine.evaluate(stored).values;
          expect(engine.rows({ x: 'thin' })).toEqual(engine.rows({ x: stored }));
          expect(engine.evaluate('thin').values).toEqual(expected);
          expect(engine.evaluate('dense').values).toEqual(expected);
          for (const text of ['LARGEST(@ d0)', 'COUNT(@ NE NA)', 'LAG(@ 1 d0)', '@(d0 p0)']) {
            expect(engine.evaluate(text.replace('@', 'thin')).values).toEqual(
              engine.evaluate(text.replace('@', stored)).values,
            );
          }
          if (round < job.changes.length - 1) continue;
          engine.run('copy = thin');
          expect(engine.rows({ x: `TOTAL(copy ${keys})` })).toEqual(engine.rows({ x: stored }));
        }
      });
    }),
    RUNS,
  );
});

test('where some totals are stored, typed in or stale, sparse still equals dense', () => {
  fc.assert(
    fc.property(jobs, (job) => {
      const engine = load(job);
      const { shape, axes, operators, changes } = job;
      const relations = axes.map((axis) => {
        const stored = changes[0].statuses[axis].map((node) => node + 1).join(' ');
        const weights = operators[axis] === 'WSUM' ? 'ARGS WEIGHTBY w' : '';
        return `RELATION p${axis} PRECOMPUTE (${stored}) OPERATOR ${operators[axis]} ${weights}`;
      });
      engine.run(`CONSIDER lazy\nAGGMAP\n${relations.join('\n')}\nEND\nAGGREGATE thin dense`);
      for (const { kind, draws, value, statuses } of changes) {
        expect(engine.rows({ x: 'thin' })).toEqual(engine.rows({ x: 'dense' }));
        const at = everyCell(shape)[draws[1] % sizeOf(shape)];
        engine.run(`ALLSTAT; ${setCell('thin', at, value)}; ${setCell('dense', at, value)}; ${limitAll(statuses)}
          ${kind === 'cell' ? '' : 'AGGREGATE thin dense'}; ${draws[0] % 2 ? 'ALLSTAT' : ''}`);
        expect(engine.evaluate('thin').values).toEqual(engine.evaluate('dense').values);
      }
    }),
    RUNS,
  );
});

const STEPS = ['type', 'type', 'empty', 'empty', 'adopt', 'aggregate', 'store', 'store'];

function stepText({ shape, axes }, kind, draws, value) {
  const axis = axes[draws[0] % axes.length];
  const totals = nodesOf(shape[axis]).filter((node) => shape[axis].includes(node));
  const total = totals[draws[2] % totals.length];
  if (kind === 'aggregate') return 'AGGREGATE thin';
  if (kind === 'store') return 'AGGREGATE thin USING full';
  if (total === undefined) return '';
  if (kind === 'type') return setCell('thin', everyCell(shape)[draws[1] % sizeOf(shape)].with(axis, total), value);
  const parent = kind === 'adopt' ? total : draws[1] % 2 ? shape[axis][total] : -1;
  return childrenOf(shape[axis], total)
    .map((child) => `p${axis}(d${axis} ${child + 1}) = ${parent < 0 ? 'NA' : parent + 1}`)
    .join('; ');
}

test('a total that is typed in or stored, and loses its children or gets them back, reads alike sparse and dense', () => {
  const step = fc.tuple(fc.constantFrom(...STEPS), fc.tuple(fc.nat(), fc.nat(), fc.nat(1)), value);
  fc.assert(
    fc.property(jobs, fc.array(step, { minLength: 2, maxLength: 7 }), (job, steps) => {
      const [thin, dense] = [job.sparse, 0].map((sparse) => {
        const engine = load({ ...job, sparse });
        return steps.map((step, round) => {
          engine.run(`ALLSTAT; ${stepText(job, ...step)}`);
          const narrow = limitAll(job.changes[round % job.changes.length].statuses);
          return [narrow, 'ALLSTAT'].map((status) => {
            engine.run(status);
            return ['thin', 'AGGREGATE(thin FORCECALC)'].map((x) => [
              engine.rows({ x }),
              engine.evaluate(x).values,
              engine.value(`TOTAL(${x})`),
            ]);
          });
        });
      });
      expect(thin).toEqual(dense);
    }),
    RUNS,
  );
});

test.each([0, 1])('an emptied total is read as stored, and counts in no other, with %i sparse dimensions', (sparse) => {
  const [engine, shape] = [newEngine(), [[-1, 0, 0, 1, 2]]];
  engine.run(`${defineDimensions(shape)}; ${defineVariable('x', 'INTEGER', shape, sparse)}; x(d0 'n3') = 3; x(d0 'n4') = 4
    DEFINE roll AGGMAP; AGGMAP 'RELATION p0 PRECOMPUTE (2 3)'; AGGMAP SET roll AS DEFAULT FOR x; AGGREGATE x
    x(d0 'n1') = 50; p0(d0 'n3') = 'n2'`);
  const read = (text) => [engine.value(`QUAL(${text} d0 'n1')`), ...engine.evaluate(text).values];
  expect(read('x')).toEqual([50, 4, 50, 4, 3, 4]);
  expect(read('AGGREGATE(x FORCECALC)')).toEqual([null, 7, null, 7, 3, 4]);
  engine.run('AGGREGATE x');
  expect(read('x')).toEqual([null, 7, null, 7, 3, 4]);
});

test.each([
  ['SUM', 'SPARSE <store item>', 30],
  ['MAX', 'SPARSE <item> store', 20],
  ['HAVERAGE', 'SPARSE <item> store', 15],
])('single reads of a %s over <%s> forget a value that UNDO has taken away', (operator, axes, total) => {
  const engine = new Engine();
  engine.run(`DEFINE store DIMENSION TEXT; MAINTAIN store ADD 'All' 'North' 'South' 'Ayr' 'Bath' 'Wells'
    DEFINE up RELATION store <store>; up(store 'North') = 'All'; up(store 'South') = 'All'; up(store 'Ayr') = 'North'
    DEFINE item DIMENSION TEXT; MAINTAIN item ADD 'Jam'; DEFINE sold DECIMAL <${axes}>; sold(store 'Ayr') = 5
    LIMIT store TO 'Bath' 'Wells'; up = 'South'; sold = IF store EQ 'Bath' THEN 10 ELSE 20
    DEFINE roll AGGMAP; AGGMAP 'RELATION up OPERATOR ${operator} PRECOMPUTE NA'; AGGMAP SET roll AS DEFAULT FOR sold
    MAINTAIN store ADD 'Hull'; up(store 'Hull') = 'North'; LIMIT store TO 'North' 'Hull'`);
  expect(engine.evaluate('sold').values[1]).toBeNull();
  engine.run("UNDO 3; LIMIT store TO 'South'");
  expect(engine.value('sold')).toBe(total);
  engine.close();
});
