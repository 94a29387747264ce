// What PRECOMPUTE AUTO stores must not show in any result, whatever has been typed at the totals.
import { expect, test } from 'vitest';
import { Engine } from '../../dist/index.js';

/** Leaves 1 to 6, their parents 7 to 9, and the top. */
const dimension = (name) => `DEFINE ${name} DIMENSION INTEGER; MAINTAIN ${name} ADD 10
  DEFINE ${name}.up RELATION ${name} <${name}>
  ${name}.up = IF ${name} LE 6 THEN 6 + INTPART((${name} + 1) / 2) ELSE IF ${name} LT 10 THEN 10 ELSE NA`;

const AXES = ['a b line', 'SPARSE <a b line>', 'SPARSE <a b> line', 'a SPARSE <b line>'];
const MAPS = [
  'RELATION a.up PRECOMPUTE (AUTO)\\nRELATION b.up PRECOMPUTE (AUTO)',
  'RELATION a.up OPERATOR MAX PRECOMPUTE (AUTO)\\nRELATION b.up PRECOMPUTE (AUTO)',
  'RELATION a.up OPERATOR how PRECOMPUTE (AUTO)\\nRELATION b.up PRECOMPUTE (AUTO)',
  'RELATION a.up OPERATOR NOAGG PRECOMPUTE (AUTO)\\nRELATION b.up PRECOMPUTE (AUTO)',
  'RELATION a.up PRECOMPUTE (AUTO)\\nRELATION b.up',
  'RELATION a.up\\nRELATION b.up PRECOMPUTE (AUTO)',
];

test.each(AXES.flatMap((axes) => MAPS.map((map) => [axes, map])))('<%s> by %s reads as a full run', (axes, map) => {
  const engine = new Engine();
  let seed = 7;
  const draw = (count) => {
    seed = (seed * 48271) % 2147483647;
    return 1 + (seed % count);
  };
  const status = () => `ALLSTAT; LIMIT a TO ${draw(10)} ${draw(10)}; LIMIT b TO ${draw(10)}; LIMIT line TO ${draw(2)}`;
  engine.run(`${dimension('a')}\n${dimension('b')}
    DEFINE line DIMENSION INTEGER; MAINTAIN line ADD 2
    DEFINE how TEXT <line>; how = IF line EQ 1 THEN 'SUM' ELSE 'NOAGG'
    DEFINE plan INTEGER <${axes}>; DEFINE full INTEGER <a b line>
    DEFINE lazy AGGMAP; AGGMAP '${map}'
    DEFINE eager AGGMAP; AGGMAP '${map.replaceAll(' PRECOMPUTE (AUTO)', '')}'
    AGGMAP SET lazy AS DEFAULT FOR plan
    plan = IF a LE 6 AND b LE 4 AND REM(a + b, 3) GT 0 THEN a * b ELSE NA`);
  for (let round = 0; round < 12; round++) {
    for (let write = 0; write < 4; write++) engine.run(`${status()}; plan = ${draw(99)}`);
    // Under a status, a relation that stores its totals takes one that it has yet to store as NA.
    const covered = round % 4 === 3 || map.split('AUTO').length < 3 ? 'ALLSTAT' : status();
    engine.run(`ALLSTAT; full = plan; ${covered}`);
    engine.run('AGGREGATE full USING eager; AGGREGATE plan; ALLSTAT');
    expect(engine.array('plan').values).toEqual(engine.array('full').values);
  }
  engine.close();
});

test.each(AXES)('WHATIF DIFF over <%s> lists the cells that read differently', (axes) => {
  const engine = new Engine();
  engine.run(`${dimension('a')}\n${dimension('b')}
    DEFINE line DIMENSION INTEGER; MAINTAIN line ADD 40
    DEFINE plan INTEGER <${axes}>
    DEFINE lazy AGGMAP; AGGMAP '${MAPS[0]}'
    AGGMAP SET lazy AS DEFAULT FOR plan
    plan = IF a LE 6 AND b LE 4 AND line LE 3 AND REM(a + b, 3) GT 0 THEN a * b ELSE NA
    plan(a 9 b 9 line 7) = 5; WHATIF CREATE 'other'`);
  const writes = ['(a 1 b 1 line 2) = 40', '(a 9 b 9 line 7) = NA', '(a 7 b 6 line 9) = 3', '(a 2 b 2 line 1) = NA'];
  for (const write of writes) {
    for (const status of ['', 'LIMIT a TO 10', 'LIMIT a TO 7 TO 10; LIMIT b TO 1 9 10']) {
      engine.run(`plan${write}; ALLSTAT; ${status}`);
      const [old, changed] = ["INWHATIF('BASE' plan)", 'plan'].map((text) => [...engine.array(text).values]);
      const wanted = old.flatMap((value, at) => (Object.is(value, changed[at]) ? [] : `${value} ${changed[at]}`));
      const rows = engine.run("WHATIF DIFF 'other'").matchAll(/\) +(\S+) +(\S+)/g);
      const listed = Array.from(rows, ([, before, after]) => `${Number(before)} ${Number(after)}`);
      expect(listed.sort()).toEqual(wanted.sort());
    }
  }
  engine.close();
});
