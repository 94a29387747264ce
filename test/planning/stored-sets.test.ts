// A cube that is large enough for PRECOMPUTE AUTO to store sets, which must then follow every change.
import { expect, test } from 'vitest';
import { Engine } from '../../dist/index.js';

/** Each has so many leaves, then a parent for every ten, and then a top. */
const LEAVES = { a: 120, b: 100, c: 20 };
const NAMES = Object.keys(LEAVES);
const DIMENSIONS = Object.entries(LEAVES).map(([name, leaves]) => {
  const top = leaves * 1.1 + 1;
  return `DEFINE ${name} DIMENSION INTEGER; MAINTAIN ${name} ADD ${Math.round(top)}; DEFINE ${name}.up RELATION ${name} <${name}>
    ${name}.up = IF ${name} LE ${leaves} THEN ${leaves} + INTPART((${name} + 9) / 10) ELSE IF ${name} LT ${Math.round(top)} THEN ${Math.round(top)} ELSE NA`;
});
const AT_LEAVES = `ALLSTAT; ${NAMES.map((name) => `LIMIT ${name} KEEP ${name} LE ${LEAVES[name]}`).join('; ')}`;
const above = (...names) => names.map((name) => `LIMIT ${name} KEEP ${name} GT ${LEAVES[name]}`).join('; ');
const STATUSES = [
  above('a', 'b', 'c'),
  `${above('a', 'c')}; LIMIT b TO 3 57 101 111`,
  `LIMIT b TO 111; LIMIT c TO 23`,
  `${above('b')}; LIMIT a TO 5 121; LIMIT c TO 21`,
];

// The values are few and of both signs, so sums often come to zero, and a least or greatest value often goes.
const CHANGES = [
  ['LIMIT a TO 1 TO 10; LIMIT b TO 1 TO 3; LIMIT c TO 1 TO 10', 'NA'],
  ['LIMIT a TO 5; LIMIT b TO 2 57; LIMIT c TO 3 4', 'a - c * 2 + 1'],
  ['LIMIT a TO 5 115; LIMIT c TO 3', 'IF REM(b, 3) EQ 0 THEN NA ELSE b - 50'],
  ['LIMIT a TO 5 115; LIMIT c TO 3', 'IF REM(b, 2) EQ 0 THEN 0 ELSE NA'],
  ['LIMIT a TO 111 TO 120; LIMIT b TO 91 TO 94; LIMIT c TO 11 TO 20', 'REM(a + b, 3) - 1'],
  ['LIMIT a TO 5; LIMIT b TO 1 TO 60; LIMIT c TO 1 TO 10', 'NA'],
];

test.each([
  ['SUM', 'SPARSE <a b c>'],
  ['SUM', 'SPARSE <a b c> line'],
  ['AVERAGE', 'line SPARSE <a b c>'],
  ['MIN', 'SPARSE <a b c> line'],
  ['MAX', 'SPARSE <a b c>'],
])('%s over <%s> equals the dense totals after each change', (operator, axes) => {
  const engine = new Engine();
  const lines = axes.includes('line') ? 'line' : '';
  const relations = NAMES.map((name) => `RELATION ${name}.up OPERATOR ${operator}`).join('\n');
  const noise = `REM(REM(a * 7919 + b * 10007 + c * a * 31, 46337) ** 2, 1009)`;
  engine.run(`${DIMENSIONS.join('\n')}
    DEFINE line DIMENSION INTEGER; MAINTAIN line ADD 2
    DEFINE thin INTEGER <${axes}>; DEFINE dense INTEGER <${axes.replace(/SPARSE|[<>]/g, '')}>
    DEFINE full AGGMAP\nAGGMAP\n${relations}\nEND
    DEFINE lazy AGGMAP\nAGGMAP\n${relations}\nPRECOMPUTE AUTO\nEND
    ${AT_LEAVES}; dense = IF ${noise} LT 700 OR a GT 110 THEN NA ELSE REM(${noise} + ${lines || 0}, 3) - 1; thin = dense
    DEFINE show.thin PROGRAM\nPROGRAM\nREPORT NOHEAD DOWN a thin\nEND
    ALLSTAT; AGGMAP SET lazy AS DEFAULT FOR thin; AGGREGATE thin`);
  for (const [round, [status, value]] of CHANGES.entries()) {
    engine.run(`${AT_LEAVES}; ${status}; LIMIT line TO ${1 + (round % 2)}; dense = ${value}; thin = 9; thin = dense
      ALLSTAT; AGGREGATE dense USING full; ${round % 3 ? '' : 'AGGREGATE thin'}`);
    for (const asked of STATUSES) {
      engine.run(`ALLSTAT; ${asked}`);
      expect(engine.array('thin').values).toEqual(engine.array('dense').values);
      expect(engine.run('show.thin')).toBe(engine.run('REPORT NOHEAD DOWN a dense'));
    }
  }
  engine.close();
});
