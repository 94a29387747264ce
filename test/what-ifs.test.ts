import { describe, expect, test } from 'vitest';
import { failureOf, newEngine, scratchFolder } from './transcript.ts';

const numberOf = (engine, expression) => engine.evaluate(expression).values[0];

/** `v` has a million cells, 8 MB. */
function largeEngine(options) {
  const engine = newEngine({ directory: scratchFolder(), ...options });
  engine.run(`DEFINE d DIMENSION INTEGER; MAINTAIN d ADD 1000; DEFINE e DIMENSION INTEGER; MAINTAIN e ADD 1000
    DEFINE v DECIMAL <d e>; v = d`);
  return engine;
}

describe('GOALSEEK', () => {
  test.each([
    ['x * x TO 2', 1, Math.SQRT2],
    ['LOG(x) TO -12', 1, Math.exp(-12)],
    ['(x - 3) * (x - 3) TO 0', 5, 3],
    ['1 / (x - 7) TO 0.5', 3, 9],
    ['1000 * (1 + x) ** 11 TO 2000', 9, 2 ** (1 / 11) - 1],
    ['MAX(x - 5000, 0) * 0.2 TO 100', 0, 5500],
    ['x * 123456.789 - 987654321.123 TO 0', null, 987654321.123 / 123456.789],
    ['(x - 2) * (1000 - 10 * x) TO 24000', 5, 50],
  ])('solves %s from %s', (goal, start, solution) => {
    const engine = newEngine();
    engine.run(`DEFINE x DECIMAL; x = start; GOALSEEK ${goal} CHANGING x`, { start });
    expect(numberOf(engine, 'x') / solution).toBeCloseTo(1, 9);
  });

  test.each([
    ['x * x TO -1 CHANGING x', '0 gives 0'],
    ['1 / x TO 0 CHANGING x', 'nearest'],
    ['IF x GT 3 THEN 10 ELSE 0 TO 5 CHANGING x', 'gives 10'],
    ['cents * 3 TO 100 CHANGING cents', '33.33 gives 99.99, and 33.34 gives 100.02'],
    ['tries TO 5 CHANGING x USING count', 'It is 1 whatever X holds'],
  ])('changes and prints nothing when %s has no solution', (clauses, advice) => {
    let printed = '';
    const onOutput = (text) => {
      printed += text;
    };
    const engine = newEngine({ onOutput });
    engine.run(`DEFINE x DECIMAL; DEFINE cents NUMBER(8, 2); DEFINE tries INTEGER; x = 1; cents = 2; tries = 0
      DEFINE count PROGRAM; PROGRAM; tries = tries + 1; SHOW tries; END`);
    const { message, fix } = failureOf(engine, `GOALSEEK ${clauses}`);
    expect([message, fix]).toEqual([expect.stringContaining('no solution'), expect.stringContaining(advice)]);
    expect([numberOf(engine, 'x * 100 + cents * 10 + tries'), printed]).toEqual([120, '']);
  });

  test.each([
    ['NUMBER(8, 2)', 'x * (1000 - 2 * x) TO 125000', 10, 250],
    ['INTEGER', 'x * (1000 - 2 * x) TO 125000', 10, 250],
    ['DECIMAL', 'MAX(0, 100 - ABS(x - 700)) + MIN(x, 1400 - x) / 1000 TO 100.7', 1, 700],
  ])('reaches a goal at the peak with a %s', (type, goal, start, solution) => {
    const engine = newEngine();
    engine.run(`DEFINE x ${type}; x = start; GOALSEEK ${goal} CHANGING x`, { start });
    expect(numberOf(engine, 'x')).toBeCloseTo(solution, 6);
  });

  test('takes the nearest cent WITHIN a tolerance, needs single cells, and saves no try', () => {
    const engine = newEngine({ directory: scratchFolder() });
    engine.run('AW CREATE a; DEFINE cents NUMBER(8, 2); GOALSEEK cents * 3 TO 100 CHANGING cents WITHIN 0.05');
    expect(numberOf(engine, 'cents')).toBe(33.33);
    engine.run(
      'DEFINE d DIMENSION INTEGER; MAINTAIN d ADD 2; DEFINE v DECIMAL <d>; DEFINE p PROGRAM; PROGRAM; UPDATE; END',
    );
    expect(failureOf(engine, 'GOALSEEK v(d 1) TO 1 CHANGING v').message).toContain('single cell');
    expect(failureOf(engine, 'GOALSEEK cents TO 1 CHANGING cents USING p').message).toContain('inside GOALSEEK');
  });
});

describe('memory', () => {
  test('of what-ifs follows what they change, and comes back when they go', () => {
    const engine = largeEngine({ memory: 26e6, batch: true });
    for (let index = 0; index < 30; index++) {
      engine.run(`WHATIF USE BASE; WHATIF CREATE 'w${index}'; v(d 1 e 1) = ${index}; v(e 2) = 0`);
    }
    engine.run('WHATIF USE BASE; v = -d');
    expect(numberOf(engine, "INWHATIF('w7' v(d 1 e 1) + v(d 5 e 3)) + v(d 100)")).toBe(-88);
    for (let index = 0; index < 30; index++) engine.run(`WHATIF DROP 'w${index}'`);
    for (let index = 0; index < 10; index++) engine.run("WHATIF CREATE 'a'; v = e; WHATIF DROP 'a'");
    engine.run('DEFINE second DECIMAL <d e>; DEFINE third DECIMAL <d e>; second = v; third = v');
    expect(numberOf(engine, 'third(d 1 e 1)')).toBe(-1);
  });

  test('for UNDO has a budget, within which the oldest statements make room', () => {
    const engine = largeEngine({ undoMemory: 20e6 });
    engine.run('v = 1; v = 2; v = 3; v = 4');
    expect(failureOf(engine, 'UNDO 3').fix).toContain('forgotten');
    engine.run('UNDO 2');
    expect(numberOf(engine, 'v')).toBe(2);
  });

  test('stays within that budget while a long statement runs, which then cannot be undone', () => {
    const engine = largeEngine({ undoMemory: 20e6, memory: 60e6 });
    engine.run('WHILE v LT 30\nv = v + 1');
    expect(failureOf(engine, 'UNDO').fix).toContain('more than there is room');
    expect(failureOf(engine, 'v = 1 / (e - 900)').message).toContain('division by zero');
    expect(numberOf(engine, 'v')).toBe(30);
  });
});

describe('UNDO', () => {
  test('stops at a change of the attached workspaces, and is refused in programs and batch runs', () => {
    const engine = newEngine({ directory: scratchFolder() });
    engine.run('DEFINE n INTEGER; n = 1; AW CREATE a');
    expect(failureOf(engine, 'UNDO').fix).toContain('attached a workspace');
    expect(failureOf(engine, 'n = 2\nDO\nUNDO\nDOEND').message).toContain('inside a program');
    expect(failureOf(newEngine({ batch: true }), 'UNDO').message).toContain('batch run');
  });

  test('of a failed statement is finished even while the user is interrupting', () => {
    const interrupt = new Int32Array(new SharedArrayBuffer(4));
    const engine = largeEngine({ interrupt, onOutput: () => Atomics.store(interrupt, 0, 1) });
    engine.run('DEFINE f PROGRAM INTEGER; PROGRAM; v = 0; SHOW 1; v = 1; END; LIMIT e TO FIRST 300');
    expect(failureOf(engine, 'SHOW f()').message).toBe('interrupted');
    interrupt[0] = 0;
    expect(numberOf(engine, 'TOTAL(v)')).toBe(300 * 500_500);
  });
});

test('EXPLAIN finds the writer among regions and runs of cells, and says when it has forgotten', () => {
  const engine = largeEngine();
  engine.run('LIMIT d TO 900 3 TO 40; LIMIT e TO 500 TO 400; v = 1; ALLSTAT; MAINTAIN d ADD 1');
  engine.run('LIMIT e TO 600 TO 700; v = RANDOM(0 1) + NUMCHARS(CONVERT(d TEXT)); ALLSTAT');
  const writerOf = (cell) => engine.run(`EXPLAIN v(${cell})`).split('\n')[1];
  expect(writerOf('d 900 e 450')).toContain('v = 1');
  expect(writerOf('d 41 e 450')).toContain('v = d');
  expect(writerOf('d 1001 e 650')).toContain('v = RANDOM');
  expect(writerOf('d 1001 e 1')).toContain('No statement');
  engine.run('LIMIT d TO 450 900; LIMIT e TO 450 900');
  engine.run('FOR d e\nDO\nv = 5\nIF d GT e\nTHEN v = 6\nDOEND');
  expect([writerOf('d 900 e 450'), writerOf('d 450 e 900')]).toEqual([
    'Written at dml:5: v = 6',
    'Written at dml:3: v = 5',
  ]);
  engine.run('v(d 1 e 1) = 0\n'.repeat(7000));
  expect(writerOf('d 900 e 450')).toContain('too long ago');
});

test.each([
  'sold(store 3) = 1',
  'MAINTAIN pairs ADD <3 2>',
  "IMPORT sold FROM SQL 'SELECT 3 AS store, 2 AS item, 1 AS sold'",
])('REDO puts sparse cells back where they were, after a failure has taken back %s', (statement) => {
  const engine = newEngine();
  engine.run(`DEFINE store DIMENSION INTEGER; MAINTAIN store ADD 20; DEFINE item DIMENSION INTEGER; MAINTAIN item ADD 3
    DEFINE pairs COMPOSITE <store item>; DEFINE sold INTEGER <pairs <store item>>
    DEFINE failing PROGRAM INTEGER\nPROGRAM\n${statement}\nSIGNAL late 'too late'\nEND
    sold(item 1) = store * 10; sold(store 2 item 3) = 7`);
  const before = engine.rows('sold');
  engine.run('UNDO 2');
  expect(failureOf(engine, 'SHOW failing()').message).toContain('too late');
  engine.run('REDO 2');
  expect(engine.rows('sold')).toEqual(before);
  expect(engine.value('sold(store 2 item 3)')).toBe(7);
});
