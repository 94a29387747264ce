import fc from 'fast-check';
import { expect, test } from 'vitest';
import { failureOf, newEngine } from './transcript.ts';

const one = (engine, expression) => engine.evaluate(expression).values[0];

test('the calendar agrees with JavaScript from the year 1000 to 9999', () => {
  const engine = newEngine();
  const dates = fc.date({ min: new Date('1000-01-01'), max: new Date('9999-12-31'), noInvalidDate: true });
  const agrees = fc.property(dates, (moment) => {
    const iso = moment.toISOString().slice(0, 10);
    expect(one(engine, `CONVERT('${iso}' DATE)`)).toEqual(new Date(iso));
    expect(one(engine, `CONVERT(CONVERT('${iso}' DATE) TEXT '<YYYY>-<MM>-<DD> <W>')`)).toBe(
      `${iso} ${moment.getUTCDay() + 1}`,
    );
  });
  fc.assert(agrees, { seed: 1, numRuns: 300 });
});

const KINDS = [
  'DAY',
  'WEEK',
  'WEEK ENDING tuesday',
  "3 WEEK BEGINNING '5MAR2031'",
  'MONTH',
  'MONTH ENDING may',
  '4 MONTH BEGINNING nov',
  'QUARTER ENDING january',
  'YEAR',
  'YEAR BEGINNING july',
];

test.each(KINDS)('the periods of %s have no gaps, and each name finds its own', (kind) => {
  const engine = newEngine();
  engine.run(`DEFINE t DIMENSION ${kind}; MAINTAIN t ADD '01JAN2048'; MAINTAIN t ADD '01JAN2046' '31DEC2053'`);
  expect(one(engine, 'EVERY(STARTOF(t + 1) EQ ENDOF(t) + 1 OR t + 1 EQ NA)')).toBe(true);
  const monthly = /MONTH|QUARTER|YEAR/.test(kind) ? ['<MTEXTL> <YY>', '<MMB>/<FFFF>', '<M>.<FFB>', 'P<PP>-<FFB>'] : [];
  for (const vnf of ['', '<FFFF><PPP>', '<DDB><MTXTB><YYB>', '<YYYY>-<MS>-<D>', ...monthly]) {
    engine.run(`VNF ${vnf}`);
    expect(one(engine, 'EVERY(QUAL(STATRANK(t), t JOINCHARS(t)) EQ STATRANK(t))'), vnf).toBe(true);
  }
});

test('TCONVERT by day keeps the total between any two kinds of period', () => {
  const kinds = fc.constantFrom(...KINDS);
  const keeps = fc.property(kinds, kinds, (source, target) => {
    const engine = newEngine();
    engine.run(`DEFINE s DIMENSION ${source}; MAINTAIN s ADD '01JAN2030' '31DEC2032'
      DEFINE t DIMENSION ${target}; MAINTAIN t ADD '01JAN2029' '31DEC2033'
      DEFINE k DIMENSION INTEGER; MAINTAIN k ADD 3
      DEFINE v VARIABLE DECIMAL <k s>; v = s * s + k`);
    expect(one(engine, 'TOTAL(TCONVERT(v t SUM BY DAY)) / TOTAL(v)')).toBeCloseTo(1, 12);
    expect(one(engine, 'TOTAL(TCONVERT(v t SUM)) / TOTAL(v)')).toBeCloseTo(1, 12);
  });
  fc.assert(keeps, { seed: 1, numRuns: 40 });
});

test.each([
  ["MAINTAIN month DELETE 'MAR30'", 'without gaps'],
  ["MAINTAIN month MOVE 'MAR30' FIRST", 'in order'],
  ["MAINTAIN month RENAME 'MAR30' 'x'", 'calendar names'],
  ["MAINTAIN month ADD 'JUL30' 'MAR30'", 'already a value'],
  ["MAINTAIN month ADD 'JUL30' 'Smarch'", 'not a value of MONTH'],
  ['MAINTAIN month ADD 3', 'does not name a period'],
  ['MAINTAIN month ADD 2000000000 PERIODS LAST', 'years 1000 to 9999'],
  ["LIMIT month TO '31JUN30'", 'not a value of MONTH'],
  ['SHOW QUAL(month, month MAKEDATE(2031 1 1))', "'JAN31' is not a value"],
  ['VNF <MTXT>', 'too few or too many'],
  ['VNF <M><YY>', 'ambiguous'],
  ['VNF <MONTH><YY>', 'not a date code'],
  ['DEFINE x DIMENSION 5 MONTH', '2, 3, 4 or 6'],
  ['DEFINE x DIMENSION 2 WEEK ENDING friday', 'must be a date'],
  ['DEFINE x DIMENSION YEAR BEGINNING may ENDING may', 'different periods'],
  ["SHOW DDOF('02/30/03')", 'not a date'],
  ['SHOW TODAY + TODAY', 'only a number of days'],
  ['SHOW 1 - TODAY', 'cannot be subtracted'],
  ['SHOW TODAY * 2', 'expected a number'],
  ['SHOW TODAY + 1e7', 'outside the years'],
  ['SHOW TODAY IN TODAY', 'IN needs'],
  ["SHOW TO_DATE('31-04-2030' 'DD-MM-YYYY')", 'not a date in the format'],
  ["SHOW TO_CHAR(TODAY 'YYYY TZH')", 'not a date format'],
  ["SHOW TRUNC(TODAY 'eon')", 'not a unit'],
  ['SHOW TCONVERT(month month SUM REPEAT)', 'do not go together'],
  ['SHOW TCONVERT(1 month SUM)', 'must have one'],
  ["MONTHNAMES = 'one'", 'whole sets of 12'],
])('%s is refused, and changes nothing', (dml, words) => {
  const engine = newEngine();
  engine.run("DEFINE month DIMENSION MONTH; MAINTAIN month ADD 'JAN30' 'JUN30'");
  expect(failureOf(engine, dml).message).toContain(words);
  expect(one(engine, 'JOINCHARS(CHARLIST(month))')).toBe('JAN30FEB30MAR30APR30MAY30JUN30');
});

test.each(['day k', 'k day'])('TCONVERT of a large <%s> agrees with TOTAL, under any status', (axes) => {
  const engine = newEngine({ threads: 2 });
  engine.run(`DEFINE day DIMENSION DAY; MAINTAIN day ADD '01JAN2031' '31DEC2032'; MAINTAIN day ADD '01JAN2030'
    DEFINE month DIMENSION MONTH; MAINTAIN month ADD 'DEC29' 'DEC32'
    DEFINE k DIMENSION INTEGER; MAINTAIN k ADD 2000
    DEFINE v VARIABLE NUMBER(9, 2) <${axes}>; v = IF REM(day * k, 7) EQ 0 THEN NA ELSE day + k / 100`);
  for (const limit of ['', 'LIMIT day TO REM(day, 3) EQ 0; LIMIT k TO 2000 TO 2; LIMIT month TO LAST 30']) {
    engine.run(limit);
    expect(one(engine, 'EVERY(TCONVERT(v month SUM) EQ TOTAL(v month k))')).toBe(true);
  }
});
