// Functions over many cells, against their definitions worked out one cell at a time.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Engine } from '../dist/index.js';
import { newEngine } from './transcript.ts';

const NAMES = ['a', 'b', 'c'];
const LAYOUTS = ['<a b c>', '<a SPARSE <b c>>', '<SPARSE <a b> c>', '<SPARSE <a b c>>'];
const upTo = (count) => Array.from({ length: count }, (_, index) => index);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const noise = (seed) => `REM(REM(a * 7919 + b * 10007 + c * 131 + a * b * c + ${seed}, 46337) ** 2, 1009)`;

function defineDimensions(sizes) {
  const lines = NAMES.map((name, axis) => {
    return `DEFINE ${name} DIMENSION TEXT; MAINTAIN ${name} ADD ${upTo(sizes[axis]).map((at) => `'${name}${at}'`)}`;
  });
  return lines.join('\n');
}

const statusOf = (size) =>
  fc.oneof(fc.constant(upTo(size)), fc.shuffledSubarray(upTo(size), { minLength: Math.ceil(size * 0.7) }));

// The larger cubes pass the size at which loops are fused.
const cubes = fc.constantFrom([4, 3, 5], [1, 9, 2], [19, 11, 13]).chain((sizes) =>
  fc.record({
    sizes: fc.constant(sizes),
    statuses: fc.tuple(...sizes.map(statusOf)),
    layout: fc.constantFrom(...LAYOUTS),
    seed: fc.nat(999),
    gaps: fc.constantFrom(0, 400, 950),
    skips: fc.boolean(),
    axis: fc.nat(2),
  }),
);

/** Checks an expression over `x` where it is evaluated, where it is stored densely, and where it is stored as `x` is. */
function check({ sizes, statuses, layout, seed, gaps, skips }, dml, expected) {
  const engine = new Engine();
  try {
    engine.run(`${defineDimensions(sizes)}
      DEFINE g DIMENSION TEXT; MAINTAIN g ADD 'g0' 'g1' 'g2'
      ${NAMES.map((name) => `DEFINE g.${name} RELATION g <${name}>; g.${name} = REM(${name} - 1, 3) + 1`).join('\n')}
      DEFINE x VARIABLE NUMBER(9, 2) ${layout}; DEFINE y VARIABLE DECIMAL <a b c>; DEFINE z VARIABLE DECIMAL ${layout}
      x = IF ${noise(seed)} LT ${gaps} THEN NA ELSE REM(${noise(seed + 1)}, 40) / 4 - 3`);
    const stored = engine.evaluate('x').values;
    const x = ([a, b, c]) => stored[a + sizes[0] * (b + sizes[1] * c)];
    for (const [axis, status] of statuses.entries())
      engine.run(`LIMIT ${NAMES[axis]} TO ${status.map((at) => at + 1)}`);
    engine.run(`NASKIP = ${skips ? 'YES' : 'NO'}; y = ${dml}; z = ${dml}`);
    const cells = statuses[2].flatMap((c) => statuses[1].flatMap((b) => statuses[0].map((a) => [a, b, c])));
    const rounded = (value) => (value === null ? null : Math.round(value * 1e6 + 0.123) + 0);
    const wanted = cells.map((cell) => rounded(expected(x, cell, cells)));
    for (const text of ['y', 'z', `IF a + b + c GT 0 THEN ${dml} ELSE NA`]) {
      expect(engine.evaluate(text).values.map(rounded), `${text} for ${dml}`).toEqual(wanted);
    }
  } finally {
    engine.close();
  }
}

function folded(values, skips, fold) {
  const present = values.filter((value) => value !== null && value !== undefined);
  return present.length === 0 || (!skips && present.length < values.length) ? null : fold(present);
}

const TRACKS = {
  '': ({ sizes, axis }) => upTo(sizes[axis]),
  STATUS: ({ statuses, axis }) => statuses[axis],
  LEVELREL: ({ sizes, axis }, cell) => upTo(sizes[axis]).filter((at) => at % 3 === cell[axis] % 3),
};
const tracks = fc.constantFrom(...Object.keys(TRACKS));
const clause = (track, axis) => `${NAMES[axis]} ${track === 'LEVELREL' ? `LEVELREL g.${NAMES[axis]}` : track}`;

/** The value some steps along the track from a cell. */
function along(cube, track, x, cell, steps) {
  const run = TRACKS[track](cube, cell);
  const at = run[run.indexOf(cell[cube.axis]) + steps];
  return at === undefined ? null : x(cell.with(cube.axis, at));
}

const holds = (...property) => fc.assert(fc.property(...property), { seed: 7, numRuns: 40 });
const mean = (values) => sum(values) / values.length;

test('LAG counts along its track', () => {
  holds(cubes, tracks, fc.integer({ min: -3, max: 3 }), (cube, track, n) => {
    check(cube, `LAG(x, ${n}, ${clause(track, cube.axis)})`, (x, cell) => along(cube, track, x, cell, -n));
  });
});

test('a moving function folds its window', () => {
  const folds = {
    TOTAL: sum,
    AVERAGE: mean,
    MIN: (values) => Math.min(...values),
    MAX: (values) => Math.max(...values),
  };
  const windows = fc.tuple(fc.integer({ min: -22, max: 4 }), fc.nat(22), fc.integer({ min: 1, max: 3 }));
  const short = fc.tuple(fc.integer({ min: -3, max: 1 }), fc.nat(4), fc.constant(1));
  holds(
    cubes,
    tracks,
    fc.constantFrom(...Object.keys(folds)),
    fc.oneof(windows, short),
    (cube, track, name, [start, width, step]) => {
      const offsets = upTo(Math.floor(width / step) + 1).map((index) => start + index * step);
      check(cube, `MOVING${name}(x, ${start}, ${start + width}, ${step}, ${clause(track, cube.axis)})`, (x, cell) =>
        folded(
          offsets.map((offset) => along(cube, track, x, cell, offset)),
          cube.skips,
          folds[name],
        ),
      );
    },
  );
});

test('CUMSUM adds all that came before', () => {
  holds(cubes, tracks, (cube, track) => {
    const words = { '': '', STATUS: 'INSTAT', LEVELREL: 'g' };
    check(cube, `CUMSUM(x ${NAMES[cube.axis]} ${words[track]})`, (x, cell) => {
      const count = TRACKS[track](cube, cell).indexOf(cell[cube.axis]) + 1;
      return folded(
        upTo(count).map((back) => along(cube, track, x, cell, -back)),
        cube.skips,
        sum,
      );
    });
  });
});

/** Gives a statistic of the cells that agree with one on the axes, which it works out once for each group. */
function perGroup(axes, statistic) {
  const known = new Map();
  const keyOf = (cell) => axes.map((axis) => cell[axis]).join();
  return (x, cell, cells) => {
    if (known.size === 0) {
      const groups = new Map(cells.map((other) => [keyOf(other), []]));
      for (const other of cells) groups.get(keyOf(other)).push(other);
      for (const [name, group] of groups) known.set(name, statistic(group, x));
    }
    return known.get(keyOf(cell));
  };
}

test('RANK counts the greater values', () => {
  holds(
    cubes,
    fc.subarray([0, 1, 2], { minLength: 1 }),
    fc.constantFrom('MIN', 'MAX', 'PACKED', 'UNIQUE'),
    (cube, basis, method) => {
      const rivalsOf = perGroup(
        upTo(3).filter((axis) => !basis.includes(axis)),
        (cells) => cells,
      );
      check(cube, `RANK(x ${method} BASEDON ${basis.map((axis) => NAMES[axis])})`, (x, cell, cells) => {
        if (x(cell) === null) return null;
        const rivals = rivalsOf(x, cell, cells);
        const greater = rivals.map(x).filter((value) => value !== null && value > x(cell));
        const tied = rivals.filter((other) => x(other) === x(cell));
        if (method === 'PACKED') return new Set(greater).size + 1;
        return greater.length + { MIN: 1, MAX: tied.length, UNIQUE: tied.indexOf(cell) + 1 }[method];
      });
    },
  );
});

test('an aggregate folds its group', () => {
  const sorted = (values) => values.toSorted((one, other) => one - other);
  const forms = {
    'TOTAL(x': sum,
    'AVERAGE(x': mean,
    'LARGEST(x': (values) => Math.max(...values),
    'COUNT(x GT 2': (values) => values.filter((value) => value > 2).length,
    'MEDIAN(x': (values) => mean([values.length >> 1, (values.length - 1) >> 1].map((at) => sorted(values)[at])),
    'STDDEV(x': (values) => {
      const centre = mean(values);
      return values.length < 2
        ? null
        : Math.sqrt(sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1));
    },
  };
  holds(cubes, fc.shuffledSubarray([0, 1, 2]), fc.constantFrom(...Object.keys(forms)), (cube, kept, form) => {
    const expected = perGroup(kept, (group, x) => folded(group.map(x), cube.skips, forms[form]));
    check(cube, `${form} ${kept.map((axis) => NAMES[axis])})`, expected);
  });
});

test('an aggregate counts the cells that a sparse variable lacks', () => {
  const forms = {
    'COUNT(x EQ NA': (values) => values.filter((value) => value === null).length,
    'COUNT(x NE NA': (values) => values.filter((value) => value !== null).length,
    'AVERAGE(NAFILL(x 0)': (values) => mean(values.map(Number)),
    'SMALLEST(NAFILL(x 1)': (values) => Math.min(...values.map((value) => value ?? 1)),
  };
  holds(cubes, fc.shuffledSubarray([0, 1, 2]), fc.constantFrom(...Object.keys(forms)), (cube, kept, form) => {
    const expected = perGroup(kept, (group, x) => forms[form](group.map(x)));
    check(cube, `${form} ${kept.map((axis) => NAMES[axis])})`, expected);
  });
});

test('an assignment to the operand goes cell by cell, in a large cube too', () => {
  const engine = newEngine();
  engine.run(`${defineDimensions([30, 20, 3])}; DEFINE x VARIABLE DECIMAL <a b c>`);
  engine.run('x = 1; LIMIT b TO 3 TO 20; x = MOVINGTOTAL(x, -2, -1, 1, b)');
  expect(engine.evaluate('x(a 30 b 20 c 3)').values).toEqual([6765]);
  engine.run('LIMIT b TO ALL; x = 1; x = CUMSUM(x, b)');
  expect(engine.evaluate('x(a 30 b 20 c 3)').values).toEqual([2 ** 19]);
});

test('one line of a variable can be the running total of another', () => {
  const engine = newEngine();
  engine.run(`${defineDimensions([50, 40, 2])}; DEFINE x VARIABLE DECIMAL <a b c>; x = b; x(c 2) = CUMSUM(x(c 1), b)`);
  expect(engine.evaluate('x(a 50 b 40)').values).toEqual([40, 820]);
});

test('RANK sorts values of every magnitude', () => {
  const engine = newEngine();
  engine.run(`${defineDimensions([2001, 1, 1])}; DEFINE x VARIABLE DECIMAL <a>; x = 2 ** (REM(a * 7, 2001) - 1000)`);
  expect(engine.evaluate('RANK(x MIN) + REM(a * 7, 2001)').values).toEqual(upTo(2001).map(() => 2001));
});

test('series do not depend on the number of threads', () => {
  const totals = [1, 3].map((threads) => {
    const engine = newEngine({ threads });
    engine.run(`${defineDimensions([90, 80, 85])}; DEFINE x VARIABLE DECIMAL <a b c>; DEFINE y VARIABLE DECIMAL <a b c>
      x = IF ${noise(1)} LT 400 THEN NA ELSE ${noise(2)} / 7`);
    return NAMES.flatMap((name) =>
      [`CUMSUM(x ${name})`, `MOVINGAVERAGE(x, -5, 1, 1, ${name})`, `RANK(x AVERAGE BASEDON ${name})`].map((dml) => {
        engine.run(`y = ${dml}`);
        return engine.evaluate('TOTAL(y * (a + b * c))').values[0];
      }),
    );
  });
  expect(totals[1]).toEqual(totals[0]);
});

test('a long job gives to the last bit what short ones give', () => {
  const engine = newEngine();
  engine.run(`${defineDimensions([130, 129, 128])}; DEFINE x VARIABLE DECIMAL <a b c>; DEFINE y VARIABLE DECIMAL <a b c>
    x = IF ${noise(1)} LT 400 THEN NA ELSE ${noise(2)} / 7`);
  const calls = [
    'CUMSUM(x',
    'MOVINGTOTAL(x, -2, 0, 1,',
    'MOVINGAVERAGE(x, -1, 3, 2,',
    'MOVINGMAX(x, 1, 2, 1,',
    'MOVINGTOTAL(x, -11, 0, 1,',
  ];
  for (const dml of calls.flatMap((call) => [`${call} a)`, `${call} b)`])) {
    engine.run(`LIMIT c TO ALL; y = ${dml}; LIMIT c TO LAST 1`);
    expect(engine.evaluate(`EVERY(y EQ ${dml})`).values, dml).toEqual([true]);
  }
});

test('a long dimension is shifted, kept and grouped as a short one is', () => {
  const engine = newEngine();
  engine.run(`DEFINE a DIMENSION INTEGER; MAINTAIN a ADD 200003; DEFINE b DIMENSION INTEGER; MAINTAIN b ADD 3
    DEFINE g DIMENSION INTEGER; MAINTAIN g ADD 4; DEFINE g.a RELATION g <a>; g.a = IF a LE 3 THEN NA ELSE REM(a, 4) + 1
    DEFINE x DECIMAL <a b>; DEFINE y DECIMAL <a b>; x = IF REM(a, 7) EQ 0 THEN NA ELSE a * b; y = 0`);
  const holds = (dml, condition) => {
    engine.run(dml);
    expect(engine.evaluate(`EVERY(${condition})`).values, dml).toEqual([true]);
  };
  holds('y = TOTAL(x a)', 'y EQ IF REM(a, 7) EQ 0 THEN NA ELSE a * 6');
  holds('y = LAG(x, 2, a)', 'y EQ IF a LE 2 OR REM(a, 7) EQ 2 THEN NA ELSE (a - 2) * b');
  holds('y = LEAD(x, 1, b)', 'y EQ IF b EQ 3 OR REM(a, 7) EQ 0 THEN NA ELSE a * (b + 1)');
  holds('y = 1 + LEAD(a, 1, a LEVELREL g.a)', 'y EQ IF a LE 3 OR a GE 200000 THEN NA ELSE a + 5');
  engine.run('LIMIT g TO 2 4');
  expect(engine.evaluate('COUNT(a GT 0, g)').values).toEqual([50000, 50000]);
});

test('a FOR loop over a sparse variable finds the same totals as one statement', () => {
  const engine = newEngine();
  engine.run(`${defineDimensions([70, 60, 50])}; DEFINE x VARIABLE DECIMAL <SPARSE <a b c>>; DEFINE y VARIABLE DECIMAL <b>
    x = IF ${noise(1)} LT 950 THEN NA ELSE ${noise(2)} / 7
    LIMIT a TO 60 TO 2; LIMIT c REMOVE 7
    DEFINE walk PROGRAM\nPROGRAM\nFOR b\ny = TOTAL(x)\nEND\nwalk`);
  expect(engine.evaluate('y').values).toEqual(engine.evaluate('TOTAL(x b)').values);
});
