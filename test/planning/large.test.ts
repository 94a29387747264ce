// A large job gets loops of its own, written out for each size of family. They must agree with those of a small one.
import { afterAll, expect, test } from 'vitest';
import { Engine } from '../../dist/index.js';

const engine = new Engine({ threads: 2 });
afterAll(() => engine.close());

// Under a top of 19 children stand families of 2, 3, 7 and 12, each size with over half a million cells.
const SIZES = [2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 7, 7, 12, 12, 0, 0];
const parents = [
  'NA',
  ...SIZES.map(() => 1),
  ...SIZES.flatMap((size, family) => Array.from({ length: size }, () => family + 2)),
];
engine.run(`
  DEFINE node DIMENSION INTEGER; MAINTAIN node ADD ${parents.length}
  DEFINE col DIMENSION INTEGER; MAINTAIN col ADD 40000
  DEFINE up RELATION node <node>; ${parents.map((parent, at) => `up(node ${at + 1}) = ${parent}`).join('; ')}
  DEFINE noise <col node>; noise = REM(REM(col * 7919 + node * 10007 + col * node, 46337) ** 2, 1009)
  DEFINE closed VALUESET node; LIMIT closed TO 22 41
  DEFINE map AGGMAP`);

function differences(type, data, map, statement) {
  engine.run(`ALLSTAT; DEFINE whole ${type} <col node>; DEFINE parts ${type} <col node>; whole = ${data}; parts = whole
    CONSIDER map\n${map}\nEND
    LIMIT col TO FIRST 7; ${statement('whole')}
    ALLSTAT; LIMIT col TO 8 TO 40000; ${statement('whole')}`);
  for (let from = 1; from < 40000; from += 5000) {
    engine.run(`ALLSTAT; LIMIT col TO ${from} TO ${from + 4999}; ${statement('parts')}`);
  }
  engine.run('ALLSTAT');
  const counts = ['whole NE parts', `whole NE ${data}`].map((test) => engine.evaluate(`COUNT(${test})`).values[0]);
  engine.run('DELETE whole parts');
  expect(counts[1]).toBeGreaterThan(10000);
  return counts[0];
}

const SCATTERED = '(IF noise LT 400 THEN NA ELSE noise / 7 - 20)';

test.each([
  ['SUM', SCATTERED],
  ['SUM', '(noise / 7)'],
  ['SUM', '(IF col GT 31000 AND noise LT 10 THEN NA ELSE noise / 7)'],
  ['WSUM ARGS WEIGHTBY noise', '(noise / 7)'],
  ['WAVERAGE ARGS WEIGHTBY noise', SCATTERED],
  ['MIN', SCATTERED],
  ['LAST', SCATTERED],
])('AGGREGATE by %s of %s', (operator, data) => {
  const map = `AGGMAP\nRELATION up OPERATOR ${operator}`;
  expect(differences('DECIMAL', data, map, (name) => `AGGREGATE ${name} USING map`)).toBe(0);
});

test.each([
  ['DECIMAL', 'PROPORTIONAL'],
  ['DECIMAL', 'MAX'],
  ['LONGINTEGER', 'PROPORTIONAL'],
  ['LONGINTEGER', 'EVEN REMOPERATOR LAST'],
  ['NUMBER(15, 2)', 'PROPORTIONAL NAOPERATOR HEVEN ARGS PROTECT closed'],
])('ALLOCATE into %s by %s', (type, operator) => {
  const data = '(IF node EQ 1 THEN noise * 100003 ELSE IF noise LT 200 THEN NA ELSE noise - 230)';
  const map = `ALLOCMAP\nRELATION up OPERATOR ${operator}\nDEADLOCK SKIP`;
  expect(differences(type, data, map, (name) => `LIMIT node TO 1; ALLOCATE ${name} USING map`)).toBe(0);
});

test.each(['DECIMAL <col node>', 'DECIMAL <node col>', 'LONGINTEGER <col node>', 'NUMBER(15, 6) <node col>'])(
  '%s, with a few awkward cells, is spread by itself as by a copy',
  (kind) => {
    engine.run(`ALLSTAT; DEFINE own ${kind}; DEFINE copy ${kind}; DEFINE other ${kind}
    own = IF noise LT 400 THEN NA ELSE noise / 7
    CONSIDER map\nAGGMAP\nRELATION up\nEND
    AGGREGATE own USING map
    own = IF REM(col, 3001) NE 77 OR noise GT 300 THEN own ELSE IF noise LT 100 THEN NA ELSE noise - 200
    LIMIT node TO 1; own = IF REM(col, 5003) EQ 9 THEN NA ELSE own * 1.1
    ALLSTAT; copy = own; other = own
    CONSIDER map\nALLOCMAP\nRELATION up OPERATOR PROPORTIONAL\nDEADLOCK SKIP\nEND
    LIMIT node TO 1; ALLOCATE own USING map; ALLOCATE other BASIS copy USING map; ALLSTAT`);
    const counts = ['own NE other', 'own NE copy'].map((test) => engine.evaluate(`COUNT(${test})`).values[0]);
    engine.run('DELETE own copy other');
    expect(counts[0]).toBe(0);
    expect(counts[1]).toBeGreaterThan(9e5);
  },
);
