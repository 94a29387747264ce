import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Engine } from '../dist/index.js';
import { failureOf, newEngine, scratchFolder } from './transcript.ts';

const RUNS = { seed: 3, numRuns: 60 };

const EVERY_KIND = `DEFINE code DIMENSION ID
LD Codes, in Sam's words -
  and over two lines
DEFINE note DIMENSION NTEXT WIDTH 20 TEMP
LD &('a; "b" -')
DEFINE rate DIMENSION NUMBER(5, -1)
DEFINE row DIMENSION INTEGER
DEFINE fortnight DIMENSION 2 WEEK
DEFINE wk DIMENSION WEEK BEGINNING MONDAY
DEFINE fy DIMENSION YEAR ENDING JUNE
VNF FY<FF>
DEFINE twin DIMENSION ALIASOF code
DEFINE pair DIMENSION <code rate>
DEFINE either DIMENSION CONCAT(pair row)
DEFINE title SURROGATE rate TEXT WIDTH 9
DEFINE used COMPOSITE COMPRESSED <code row>
DEFINE tiny INTEGER <used fy> WIDTH 1
PROPERTY 'when' MAKEDATE(2031 2 28)
PROPERTY 'hour' CONVERT(MAKEDATE(2031 2 28) DATETIME) + 0.25
PROPERTY 'less' (-2.50)
PROPERTY 'whole' 4.0
PROPERTY 'it\\'s' 'two\\nlines'
PROPERTY 'none' NA
DEFINE cash NUMBER(9, 2) <SPARSE <code twin> wk> SESSION
DEFINE owner RELATION code <row>
RELATION row owner
DEFINE picks VALUESET code <row>
DEFINE twice FORMULA tiny * 2
DEFINE first.code FORMULA code(code 1)
DEFINE loose FORMULA <row>
DEFINE greet PROGRAM code
PROGRAM
  " a comment
  RETURN 'x'
END
DEFINE sums MODEL
MODEL
DIMENSION code
END
DEFINE up AGGMAP
ALLOCMAP
SOURCEVAL ZERO
END`;

test('FULLDSC prints statements that make the same objects again', () => {
  const [first, second] = [newEngine(), newEngine()];
  first.run(EVERY_KIND);
  const listing = first.run('FULLDSC');
  second.run(listing);
  expect(second.run('FULLDSC')).toBe(listing);
  const facts = ['OBJ(LD)', "OBJ(PROPERTYTYPE 'whole')", "OBJ(PROPERTY 'hour')", 'OBJ(DATA)', 'OBJ(DIMS)'];
  for (const fact of facts) expect(second.evaluate(fact)).toEqual(first.evaluate(fact));
  expect(listing).toContain("DEFINE FORTNIGHT DIMENSION 2 WEEK ENDING '13JAN1900'");
  expect(listing).toContain('DEFINE WK DIMENSION WEEK ENDING');
});

test('every kind of object survives saving, and goes on following its bases', () => {
  const engine = newEngine({ directory: scratchFolder() });
  engine.run(`AW CREATE kinds\n${EVERY_KIND}\nDELETE cash
    MAINTAIN code ADD 'a' 'b' 'c'; MAINTAIN rate ADD 10 20; MAINTAIN row ADD 2; MAINTAIN fy ADD '1JAN2030'
    MAINTAIN pair MERGE <code rate>; MAINTAIN either MOVE LAST 1 FIRST; title(rate 20) = 'top'
    DEFINE v INTEGER <either>; v = either; tiny = code * row
    MAINTAIN used DELETE <'b' 2>; MAINTAIN code DELETE 'a'; MOVE v FIRST`);
  const state = () => [engine.run('FULLDSC'), ...['v', 'tiny', 'title', 'used'].map((name) => engine.evaluate(name))];
  const before = state();
  engine.run('UPDATE; AW DETACH kinds; AW ATTACH kinds');
  expect(state()).toEqual(before);
  engine.run("MAINTAIN rate DELETE rate(title 'top'); MAINTAIN row ADD 1");
  expect(engine.evaluate('v').values).toEqual([1, 3, 4, 8, null]);
  engine.run('UNDO 2');
  expect(state()).toEqual(before);
});

test.each([
  ['DEFINE x DIMENSON TEXT', 'DIMENSON', 'DIMENSION'],
  ['DEFINE x DIMENSION BOOLEAN', 'not supported'],
  ['DEFINE x TIMESTAMP_TZ', 'not a supported data type'],
  ['DEFINE x DECIMAL WIDTH 3', 'WIDTH is for'],
  ['DEFINE x PROGRAM TEMP', 'TEMP'],
  ['DEFINE x MODEL TEMP', 'cannot be TEMP'],
  ['DEFINE x DIMENSION ALIASOF code TEMP', 'cannot be TEMP'],
  ['DEFINE x INTEGER AW nowhere', 'NOWHERE'],
  ['DEFINE x INTEGER <NAME>', 'over NAME'],
  ['DEFINE x DIMENSION CONCAT(code twin)', 'twice'],
  ['DEFINE x DIMENSION CONCAT(code rate) UNIQUE', 'RATE cannot be part'],
  ["MAINTAIN code ADD 'a' ' '", 'blank'],
  ["MAINTAIN code ADD 'a' 'a'", 'twice'],
  ["MAINTAIN code ADD 'a' BEFORE 'b'", "'b' is not a value"],
  ["MAINTAIN twin ADD 'a'", 'alias'],
  ["MAINTAIN either ADD 'a'", 'concat'],
  ['MAINTAIN NAME DELETE ALL', 'names of objects'],
  ['MAINTAIN row ADD 2.5', 'whole'],
  ['MAINTAIN row ADD 2000000000', 'at most'],
  ['MAINTAIN used MOVE 1 FIRST', 'does not apply'],
  ['RENAME code row', 'already defined'],
  ['DELETE title rate', 'PAIR uses it'],
  ["SHOW OBJ(DISKSIZE 'tiny')", 'not supported'],
])('%s is refused, and changes nothing', (dml, message, fix) => {
  const engine = newEngine();
  engine.run(EVERY_KIND);
  const state = () => [engine.run('FULLDSC'), engine.evaluate('OBJ(DIMMAX)')];
  const before = state();
  const error = failureOf(engine, dml);
  expect(error.message).toContain(message);
  if (fix) expect(error.fix).toContain(fix);
  expect(state()).toEqual(before);
});

test('a FOR loop keeps its dimension from being maintained', () => {
  const engine = newEngine();
  engine.run('DEFINE n DIMENSION INTEGER; MAINTAIN n ADD 2; DEFINE p PROGRAM\nPROGRAM\nFOR n\nMAINTAIN n ADD 1\nEND');
  expect(failureOf(engine, 'p').message).toContain('FOR loops over it');
});

test('a tuple cannot be deleted from under a what-if', () => {
  const engine = newEngine();
  engine.run(`${EVERY_KIND}\nWHATIF CREATE 'lean'`);
  expect(failureOf(engine, 'MAINTAIN used DELETE ALL').message).toContain('what-ifs');
});

test('an error in a formula shows its text and the statement that used it', () => {
  const error = failureOf(newEngine(), 'DEFINE f FORMULA DECIMAL\nEQ 1 + gone\nSHOW f');
  expect(error.describe()).toMatch(/^F:1:5: GONE is not defined.*called from dml:3:1/s);
});

test('formulas that double at every step are refused', () => {
  const engine = newEngine();
  engine.run('DEFINE f0 FORMULA 1');
  for (let step = 1; step <= 40; step++) engine.run(`DEFINE f${step} FORMULA DECIMAL; EQ f${step - 1} + f${step - 1}`);
  expect(failureOf(engine, 'SHOW f40').message).toContain('other formulas');
});

test('every label of a conjoint or a concat finds its value again', () => {
  const name = fc.string({ unit: fc.constantFrom(..."a1 ,<>':\\"), minLength: 1, maxLength: 5 });
  const names = fc.uniqueArray(
    name.filter((text) => text.trim() !== ''),
    { minLength: 1, maxLength: 4 },
  );
  const check = (values) => {
    const engine = new Engine();
    engine.run(
      `DEFINE a DIMENSION TEXT; DEFINE b DIMENSION ALIASOF a; MAINTAIN a ADD list
      DEFINE ab DIMENSION <a b>; MAINTAIN ab MERGE <a b>; DEFINE any DIMENSION CONCAT(a ab)
      DEFINE deep DIMENSION <any b>; MAINTAIN deep MERGE <any b>`,
      { list: values.join('\n') },
    );
    for (const dimension of ['ab', 'any', 'deep']) {
      const found = engine.evaluate(`${dimension}(${dimension} CONVERT(${dimension} TEXT)) + 0`).values;
      expect(found).toEqual(found.map((_, at) => at + 1));
    }
    engine.close();
  };
  fc.assert(fc.property(names, check), { ...RUNS, numRuns: 200 });
});

test('data, concats and conjoints follow any maintenance, and a failed statement leaves them alone', () => {
  const step = fc.tuple(fc.constantFrom('add', 'delete', 'move', 'rename', 'fail'), fc.nat(5), fc.nat(9));
  const check = (steps) => {
    const engine = new Engine();
    engine.run(`DEFINE d DIMENSION TEXT; DEFINE e DIMENSION TEXT; MAINTAIN e ADD 'z'
      DEFINE both DIMENSION CONCAT(d e) UNIQUE; DEFINE pair DIMENSION <d e>
      DEFINE v INTEGER <both>; DEFINE w INTEGER <pair>; DEFINE tag SURROGATE d NUMBER(4)`);
    let model = [];
    for (const [serial, [verb, letter, place]] of steps.entries()) {
      const name = 'abcdef'[letter];
      const held = model.find((one) => one.name === name);
      const at = place % Math.max(model.length, 1);
      if (verb === 'fail') failureOf(engine, "MAINTAIN d ADD 'x' FIRST 'y' LAST 'z'");
      else if (!held && verb === 'rename' && model.length > 0) {
        engine.run(`MAINTAIN d RENAME ${at + 1} '${name}'`);
        model[at].name = name;
      } else if (!held) {
        engine.run(`MAINTAIN d ADD '${name}' ${model.length > 0 ? `BEFORE ${at + 1}` : ''}; MAINTAIN pair ADD <'${name}' 'z'>
          v(both '${name}') = ${serial}; w(d '${name}' e 'z') = ${serial}; tag(d '${name}') = ${serial}`);
        model.splice(at, 0, { name, serial });
      } else {
        engine.run(`MAINTAIN d ${verb === 'move' ? `MOVE '${name}' FIRST` : `DELETE '${name}'`}`);
        model = [...(verb === 'move' ? [held] : []), ...model.filter((one) => one !== held)];
      }
      const { dimensions, values } = engine.evaluate('v');
      expect(dimensions[0].values).toEqual([...model.map((one) => one.name), 'z']);
      expect(values).toEqual([...model.map((one) => one.serial), null]);
      expect(engine.evaluate('d(tag w)').values).toEqual(engine.evaluate('KEY(pair d)').values);
      expect(engine.evaluate('w').values).toEqual(model.map((one) => one.serial).sort((a, b) => a - b));
    }
    engine.close();
  };
  fc.assert(fc.property(fc.array(step, { maxLength: 25, size: 'max' }), check), RUNS);
});

test('values added at either end keep their places through deletions, UNDO and REDO', () => {
  const step = fc.constantFrom('FIRST', 'FIRST', 'LAST', 'DELETE', 'UNDO', 'UNDO; REDO');
  const check = (steps) => {
    const engine = new Engine();
    engine.run("DEFINE d DIMENSION TEXT; MAINTAIN d ADD 'm'; DEFINE both DIMENSION CONCAT(d) UNIQUE");
    const orders = [['m']];
    for (const [serial, step] of steps.entries()) {
      const [order, fresh] = [orders.at(-1), [`a${serial}`, `b${serial}`]];
      if (step === 'FIRST' || step === 'LAST') {
        engine.run(`MAINTAIN d ADD fresh ${step}`, { fresh });
        orders.push(step === 'FIRST' ? [...fresh, ...order] : [...order, ...fresh]);
      } else if (step === 'DELETE' && order.length > 1) {
        engine.run('MAINTAIN d DELETE FIRST 1');
        orders.push(order.slice(1));
      } else if (step !== 'DELETE' && orders.length > 1) {
        engine.run(step);
        if (step === 'UNDO') orders.pop();
      }
      const { dimensions, values } = engine.evaluate('CONVERT(d INTEGER)');
      expect(dimensions[0].values).toEqual(orders.at(-1));
      expect(values).toEqual(orders.at(-1).map((_, index) => index + 1));
      expect(engine.evaluate('both').values).toEqual(orders.at(-1));
    }
    engine.close();
  };
  fc.assert(fc.property(fc.array(step, { maxLength: 25, size: 'max' }), check), RUNS);
});
