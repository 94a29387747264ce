import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DmlError, Engine } from '../dist/index.js';

const MODEL = `
  DEFINE day DIMENSION DAY; MAINTAIN day ADD '1JAN30' '30SEP30'
  DEFINE item DIMENSION TEXT; MAINTAIN item ADD 'a' 'b' 'c' 'd' 'e'
  DEFINE shop DIMENSION TEXT; MAINTAIN shop ADD 'x' 'y' 'z'
  DEFINE step DIMENSION INTEGER; MAINTAIN step ADD 4
  DEFINE twin DIMENSION ALIASOF item
  DEFINE either DIMENSION CONCAT(item shop) UNIQUE
  DEFINE pair DIMENSION <item shop>; MAINTAIN pair ADD <'a' 'x'> <'b' 'y'> <'e' 'z'>
  DEFINE code SURROGATE item TEXT; code = UPCASE(item)
  DEFINE sold COMPOSITE <item shop>
  DEFINE dense SHORTINTEGER <day item>; dense = day * 1 + item
  DEFINE thin NUMBER(5, 1) <step sold <item shop>>; thin(item 'b' shop 'x') = step
  DEFINE note TEXT <either>; note = either
  DEFINE paired INTEGER <pair>; paired = pair
  DEFINE parent RELATION item <item>; parent(item 'b') = 'a'; parent(item 'c') = 'b'
  DEFINE chosen VALUESET item <shop>; LIMIT chosen TO 2 1
  DEFINE double FORMULA dense * 2
  DEFINE spare INTEGER; CONTEXT 'kept' CREATE; CONTEXT 'kept' SAVE item spare
  DEFINE meddle PROGRAM INTEGER
  PROGRAM
    spare = NAFILL(spare 0) + 1
    LIMIT step TO LAST 2
    RETURN 1
  END`;
const DIMENSIONS = ['day', 'item', 'shop', 'step', 'twin', 'either', 'pair'];
const CUBES = [
  'dense',
  'thin',
  'note',
  'paired',
  'parent',
  'code',
  'chosen',
  'spare',
  'DECIMALS',
  "OBJ(DIMMAX 'sold')",
];

/** Each does some of its work before it comes to a part that may fail. */
const STATEMENTS = [
  ...['dense = dense + 100 / (item - #)', 'dense = dense * # * 25', 'dense = LAG(dense 1 day) + item * # * 9'],
  ...['thin = step / (shop - #)', 'thin = item * shop * # * 300', 'thin = 1 / (step - #) ACROSS sold'],
  ...[
    'parent = item + # - 2',
    "note = IF either EQ # THEN note(either @) ELSE 'new'",
    'paired = meddle() / (pair - #)',
  ],
  ...["code = IF item GE # THEN 'same' ELSE JOINCHARS(item #)", 'dense(item parent) = #', 'DECIMALS = # * 5'],
  ...['MAINTAIN item ADD @ @', "MAINTAIN item ADD @ FIRST, 'j' AFTER @", 'MAINTAIN shop MERGE @ @'],
  ...['MAINTAIN item DELETE @ @', 'MAINTAIN item RENAME @ @ @ @', 'MAINTAIN item MOVE @ BEFORE @'],
  ...['MAINTAIN pair ADD <@ 1> <# @>', 'MAINTAIN sold ADD <# 2> <@ #>', 'MAINTAIN sold DELETE <# 1> <@ 1>'],
  ...[
    'MAINTAIN step ADD 1 AFTER #',
    'MAINTAIN step DELETE # #',
    'MAINTAIN day DELETE 1 #',
    'MAINTAIN either MOVE @ AFTER @',
  ],
  ...['LIMIT item TO @ #', 'LIMIT twin ADD # @', 'LIMIT item KEEP 1 / (item - #) GT 0', 'LIMIT chosen TO shop + #'],
  ...['LIMIT item TO meddle() + #', 'LIMIT BASEDIMS TO pair KEEP #', 'SORT item D 1 / (item - #)', 'ALLSTAT'],
  ...[
    "LIMIT item TO HIERARCHY RUN 'SORT item A 1 / (item - #)' USING parent",
    'LIMIT day TO # TO 270',
    'LIMIT shop TO # 1',
  ],
  ...['PUSH item DECIMALS ~', 'POP item DECIMALS ~', "CONTEXT 'kept' SAVE shop ~", "CONTEXT 'kept' RESTORE item ~"],
  ...['DEFINE ~ INTEGER <SPARSE <step shop> ~>', 'DEFINE ~ DIMENSION CONCAT(item ~) UNIQUE', 'DEFINE ~ FORMULA ~ + 1'],
  ...[
    'DELETE new1 ~',
    'RENAME new2 ~',
    'COPYDFN ~ thin',
    'CONSIDER ~',
    'EQ ~ + 1',
    'LD about #',
    'PROPERTY @ 1 / (# - 2)',
  ],
  ...['CLEAR STATUS FROM thin ~', 'CHGDFN either BASE ADD ~', 'SHOW meddle() / (# - 2)'],
];
const FILLINGS = {
  '#': ['1', '2', '3', '4', '5', '7'],
  '@': ["'a'", "'b'", "'c'", "'e'", "'x'", "'y'", "'m'", "'n'"],
  '~': ['new1', 'new2', 'shop', 'twin', 'nowhere.x'],
};
const statement = fc
  .tuple(fc.constantFrom(...STATEMENTS), fc.array(fc.nat(239), { minLength: 4, maxLength: 4 }))
  .map(([text, picks]) => {
    let used = 0;
    return text.replace(/[#@~]/g, (mark) => FILLINGS[mark][picks[used++] % FILLINGS[mark].length]);
  });

function attempt(engine, dml) {
  try {
    engine.run(dml);
    return true;
  } catch (error) {
    if (!(error instanceof DmlError) || error.message.startsWith('internal error')) throw error.cause ?? error;
    return false;
  }
}

function stateOf(engine) {
  const status = engine.run(`STATUS ${DIMENSIONS.join(' ')}`);
  engine.run(`PUSH ${DIMENSIONS.join(' ')}; ${DIMENSIONS.map((name) => `LIMIT ${name} TO ALL`).join('; ')}`);
  const data = JSON.stringify([...DIMENSIONS, ...CUBES].map((name) => engine.evaluate(name).values));
  return { status, data, definitions: engine.run(`POP ${DIMENSIONS.join(' ')}; FULLDSC; LISTBY shop`) };
}

// The second engine never sees the statements that fail, so traces that show only later are caught too.
test('a statement that fails leaves data, definitions and status as they were', { timeout: 600_000 }, () => {
  let failures = 0;
  const property = fc.property(fc.array(statement, { minLength: 5, maxLength: 25, size: 'max' }), (statements) => {
    const [tried, spared] = [new Engine({ threads: 1 }), new Engine({ threads: 1 })];
    try {
      for (const engine of [tried, spared]) engine.run(MODEL);
      for (const dml of statements) {
        // These two stay, for their status is read.
        if (/^DELETE .*(shop|twin)/.test(dml)) continue;
        if (attempt(tried, dml)) spared.run(dml);
        else failures++;
        expect(stateOf(tried), dml).toEqual(stateOf(spared));
      }
    } finally {
      for (const engine of [tried, spared]) engine.close();
    }
  });
  fc.assert(property, { seed: Number(process.env.SEED ?? 3), numRuns: Number(process.env.RUNS ?? 40) });
  expect(failures).toBeGreaterThan(100);
});
