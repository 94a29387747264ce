// A value that has lost its last child still holds its old total. Whatever happens next, that is never counted again.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failureOf, newEngine, scratchFolder } from './transcript.ts';

const RELATE = `DEFINE area RELATION shop <shop>
area = 'Coast'; area(shop 'Hills') = 'All'; area(shop 'Coast') = 'All'; area(shop 'All') = NA`;

const SETUP = `AW CREATE plan
DEFINE shop DIMENSION TEXT; MAINTAIN shop ADD 'All' 'Hills' 'Coast' 'Alston' 'Bude' 'Cromer'
DEFINE term DIMENSION TEXT; MAINTAIN term ADD 'Year' 'H1' 'H2'
DEFINE year.of RELATION term <term>; year.of = 'Year'; year.of(term 'Year') = NA
${RELATE}; area(shop 'Alston') = 'Hills'
DEFINE both AGGMAP; AGGMAP 'RELATION area\\nRELATION year.of'
DEFINE by.shop AGGMAP; AGGMAP 'RELATION area'
DEFINE by.term AGGMAP; AGGMAP 'RELATION year.of'
DEFINE units INTEGER <shop term>; DEFINE takings INTEGER <shop term>
DEFINE over.terms AGGMAP; ALLOCMAP 'RELATION year.of OPERATOR EVEN'
DEFINE over.shops AGGMAP; ALLOCMAP 'RELATION area OPERATOR PROPORTIONAL'
DEFINE priced MODEL; MODEL 'takings = units * 5'
DEFINE repeat MODEL; MODEL 'DIMENSION term\\nH2 = H1 * 3'
LIMIT shop TO LAST 3; LIMIT term TO LAST 2; units = 10; takings = 10; ALLSTAT
AGGREGATE units takings USING both`;

const MOVE = "area(shop 'Alston') = 'Coast'";
const ENTER = "takings(shop 'Hills' term 'H1') = 7";
const COPY = 'DELETE takings; DEFINE takings INTEGER <shop term>; takings = units';
const REOPEN = 'UPDATE; AW DETACH plan; AW ATTACH plan RW';
const REBUILD = "EXPORT ALL TO FILE 'plan.dml'; AW DETACH plan; INFILE 'plan.dml'";
const BOTH = 'AGGREGATE takings USING both';
const IN_TURN = 'AGGREGATE takings USING by.term; AGGREGATE takings USING by.shop';

function planned(options = {}) {
  const directory = scratchFolder();
  writeFileSync(join(directory, 'new.csv'), 'shop,term,takings\nHills,H1,7\nBude,H2,1\n');
  const engine = newEngine({ directory, threads: 1, ...options });
  engine.run(SETUP);
  return engine;
}

test.each([
  ['the variable is scaled', [MOVE, 'takings = takings * 2', BOTH], 120],
  ['it is scaled in a loop', [MOVE, 'FOR shop term\ntakings = takings * 2', BOTH], 120],
  ['it is worked out from another', [MOVE, 'takings = units * 3', BOTH], 180],
  ['the other has new data there', [MOVE, "LIMIT shop TO 'Hills'; units = 1; ALLSTAT", 'takings = units', BOTH], 62],
  ['a model runs on it', [MOVE, 'repeat takings', BOTH], 120],
  ['a model of variables runs', [MOVE, 'priced', BOTH], 300],
  [
    'it is allocated along another dimension',
    [MOVE, "LIMIT term TO 'Year'; ALLOCATE takings USING over.terms; ALLSTAT", BOTH],
    60,
  ],
  [
    'it is allocated past the emptied total',
    [
      MOVE,
      "units(shop 'Hills') = NA",
      "LIMIT shop TO 'All'; ALLOCATE takings BASIS units USING over.shops; ALLSTAT",
      BOTH,
    ],
    60,
  ],
  ['an import fills one of its cells', [MOVE, "IMPORT takings FROM FILE 'new.csv'", BOTH], 58],
  ['data is entered and then scaled', [MOVE, ENTER, 'takings = takings * 2', BOTH], 134],
  ['the total is kept by name', [MOVE, "takings(shop 'Hills') = takings(shop 'Hills')", BOTH], 80],
  ['another dimension is aggregated first', [MOVE, IN_TURN], 60],
  ['data is entered before that', [MOVE, ENTER, IN_TURN], 67],
  ['the relation is deleted', ['DELETE area', RELATE, BOTH], 60],
  ['it is deleted before a save', ['DELETE area', REOPEN, REOPEN, RELATE, BOTH], 60],
  ['it is deleted before an export', ['DELETE area', REBUILD, RELATE, BOTH], 60],
  ['its deletion is undone', ['DELETE area', 'UNDO', BOTH], 60],
  ['it is deleted for good', ['DELETE area', 'takings = takings * 2', 'AGGREGATE takings USING by.term'], 120],
  ['loaded totals are declared', [COPY, REOPEN, "AGGREGATED takings ALONG area AT 'Hills'", REOPEN, MOVE, BOTH], 60],
  ['the workspace is rebuilt first', [REBUILD, MOVE, BOTH], 60],
  ['it is rebuilt afterwards', [MOVE, ENTER, REBUILD, BOTH], 67],
  ['a what-if is rebuilt', [MOVE, "WHATIF CREATE 'w'", ENTER, REBUILD, "WHATIF USE 'w'", BOTH], 67],
  ['its parent is rebuilt', [MOVE, "WHATIF CREATE 'w'", ENTER, REBUILD, BOTH], 60],
])('the grand total is right when %s', (_, steps, total) => {
  const engine = planned();
  for (const step of steps) engine.run(step);
  expect(engine.evaluate("takings(shop 'All' term 'Year')").values).toEqual([total]);
});

test('a notice counts the totals that are erased', () => {
  const notices = [];
  planned({ onNotice: (line) => notices.push(line) }).run(`${MOVE}; ${ENTER}; ${BOTH}`);
  expect(notices).toEqual(['AGGREGATE erased 2 totals of TAKINGS, for want of values below']);
});

test('AGGREGATED needs a hierarchy of the variable', () => {
  const engine = planned();
  engine.run('DEFINE rent INTEGER <term>');
  expect(failureOf(engine, "AGGREGATED rent ALONG area AT 'All'").message).toContain('not a hierarchy');
});
