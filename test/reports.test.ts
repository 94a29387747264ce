// Transcripts ignore spacing, so the layout is tested here.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { failureOf, newEngine } from './transcript.ts';

function shop(options = {}) {
  const engine = newEngine(options);
  engine.run(`
    DEFINE m DIMENSION TEXT; MAINTAIN m ADD 'Jan' 'Feb' 'Mar'
    DEFINE p DIMENSION TEXT; MAINTAIN p ADD 'Tea' '緑茶'
    DEFINE s DIMENSION TEXT; MAINTAIN s ADD 'North' 'South'
    DEFINE qty VARIABLE INTEGER <m p>; qty = m * 1000 + p
    DEFINE cash VARIABLE NUMBER(12, 2) <m p s>; cash = m + p / 10 + s / 100
    DEFINE rare VARIABLE INTEGER <m SPARSE <p s>>; rare(p 'Tea' s 'South') = 7`);
  return engine;
}

const line = (dml) => shop().run(dml).trimEnd();

describe('REPORT', () => {
  test('lays out banners, titles and wide characters', () => {
    expect(shop().run('REPORT qty')).toBe(`
               --------------QTY---------------
               ---------------M----------------
P                 Jan        Feb        Mar
-------------- ---------- ---------- ----------
Tea                 1,001      2,001      3,001
緑茶                1,002      2,002      3,002
`);
  });

  test('totals slices and the whole', () => {
    expect(shop().run('REPORT GRANDTOTALS SUBTOTALS W 6 DOWN p ACROSS m FIRST 1: W 6 cash')).toBe(`
S: North
       -CASH-
       --M---
P       Jan
------ ------
Tea      1.11
緑茶     1.21
------ ------
TOTAL    2.32
North

S: South
       -CASH-
       --M---
P       Jan
------ ------
Tea      1.12
緑茶     1.22
------ ------
TOTAL    2.34
South
       ------
         4.66
       ======
`);
  });

  test('continues in a second panel past LSIZE', () => {
    expect(shop().run('LSIZE = 40; LIMIT p TO 1; REPORT ROWTOTALS qty')).toBe(`
               ---------QTY---------
               ----------M----------
P                 Jan        Feb
-------------- ---------- ----------
Tea                 1,001      2,001

               ---QTY----
               ----M-----
P                 Mar       TOTAL
-------------- ---------- ----------
Tea                 3,001      6,003
`);
  });

  test('keeps to the tuples of a composite', () => {
    expect(shop().run('LIMIT m TO 1; REPORT DOWN SPARSE <p s> rare')).toBe(`
                      ---RARE---
                      ----M-----
    P          S         Jan
---------- ---------- ----------
Tea        South               7
`);
  });

  test('hands over each row before it reads the next', () => {
    const printed = [];
    const engine = shop({ onOutput: (text) => printed.push(text) });
    expect(failureOf(engine, 'REPORT NOHEAD 1 / (3 - m)').message).toContain('division by zero');
    expect(printed.join('')).toBe('Jan                  0.50\nFeb                  1.00\n');
  });

  test('leaves the status as it was, also after an error', () => {
    const engine = shop();
    failureOf(engine, 'REPORT ACROSS m LAST 1: qty / 0');
    expect(engine.run('ROW m STATLEN(m)')).toBe('Jan                     3\n');
  });
});

describe('ROW', () => {
  test.each([
    ['W 9 1234567.891', '1,234,568'],
    ['W 6 12345678', '   12M'],
    ['W 6 MDECIMAL 1 12345678', ' 12.3M'],
    ['W 6 PAREN (-12345678)', ' (12M)'],
    ['W 6 NOMNOTATION 12345678', '******'],
    ['W 4 123456', '****'],
    ['W 6 MNOTATION 2500000', ' 2.50M'],
    ['W 8 ENOTATION 23', ' .230E+2'],
    ['W 8 CENOTATION EDECIMAL 2 12345678901', ' .12E+11'],
    ['W 3 0.25', '.25'],
    ['W 3 LEADINGZERO 0.25', '0.3'],
    ['W 3 D 3 0.004', '***'],
    ['W 5 NOLEADINGZERO 0.5', '  .50'],
    ["W 5 ZSPELL '-' 0.004", '    -'],
    ["W 6 LSET '$' RSET '!' 5 W 3 LSET '$' NA", '   $5!  NA'],
    ["W 4 YESSPELL 'si' YES W 3 NASPELL '?' NA", '  si   ?'],
    ["W 7 FILL '.' INDENT 2 'ab' SP 3 W 5 C 'c'", '..ab...     c'],
    ["W 3 TRUNC '緑茶です' W 0 'gone' W 1 SKIP 'x'", '緑    x'],
    ["W 5 OVER '-' UNDER '=' VALONLY 12", '   --\n   12\n   =='],
    ["W 2 'a' W 2 FOLDUP 'b c d' W 2 'e f'", '   b\n   c\na  d  e\n      f'],
    ['W 4 <ACROSS m: m> W 5 qty', 'Jan  Feb  Mar  1,001'],
  ])('%s', (columns, text) => expect(line(`ROW ${columns}`)).toBe(text));

  test('prints a number rounded, or as stars, and never wider than its column', () => {
    const engine = newEngine();
    const number = fc
      .double({ min: -1e15, max: 1e15, noNaN: true })
      .chain((x) => fc.constantFrom(x, x / 1e6, x / 1e12));
    const check = (x, width) => {
      const text = engine.run('ROW W size x', { x, size: width }).slice(0, -1);
      expect(text).toHaveLength(width);
      if (text.includes('*')) return;
      const unit = text.endsWith('M') ? 1e6 : 1;
      const places = /\.(\d+)/.exec(text)?.[1].length ?? 0;
      const error = Math.abs(Number(text.replace(/[,M]/g, '')) * unit - x);
      expect(error).toBeLessThanOrEqual((0.5 * unit) / 10 ** places + Math.abs(x) * 1e-15);
    };
    fc.assert(fc.property(number, fc.integer({ min: 1, max: 24 }), check), { seed: 1, numRuns: 400 });
  });

  test('rounds halves as they are written', () => {
    expect(line('DEFINE x VARIABLE DECIMAL; x = 1.005; ROW W 4 x W 5 (-x) W 4 (0 - 0.001)')).toBe('1.01 -1.01 0.00');
  });

  test('that fails adds to no total', () => {
    const engine = shop();
    engine.run('ROW 1 2');
    failureOf(engine, 'ROW 5 COLVAL(2)');
    expect(engine.run('ROW W 4 SUBTOTAL(1)')).toBe('1.00\n');
  });
});

describe('paging', () => {
  test('gives each page its margins and heading', () => {
    const dml = `PAGEPRG = 'HEADING W 4 \\'Page\\' W 1 PAGENUM'; PAGESIZE = 5; TMARGIN = 1; PAGING = YES
      FOR m
        SHOW m
      SHOW LINESLEFT; PAGE; PAGE 2; SHOW 'end'; PAGE 1; PAGE 2; PAGING = NO; SHOW PAGENUM`;
    expect(shop().run(dml)).toBe('\nPage 1\nJan\nFeb\n\n\nPage 2\nMar\n1\n\n\nPage 3\nend\n\n\n4\n');
  });

  test('has a standard heading within LSIZE', () => {
    expect(line('LSIZE = 40; CALL STDHDR')).toMatch(/^\d\d\w{3}\d\d {2}\d\d:\d\d:\d\d {12}Page 1$/);
  });
});

test.each([
  ['REPORT DOWN m ACROSS m: qty', 'only one of GROUP, DOWN and ACROSS'],
  ['REPORT DOWN m DOWN p qty', 'only one DOWN'],
  ['REPORT ACROSS m', 'expected'],
  ['REPORT DOWN SPARSE <p m> rare', 'no composite of just <P M>'],
  ['REPORT ACROSS SPARSE <p s> FIRST 1: rare', 'only for a single dimension'],
  ['REPORT ACROSS m qty GT 9999: qty', 'no value of M'],
  ['REPORT W 4001 qty', 'WIDTH runs from 0 to 4000'],
  ['REPORT DOWN 5 qty', 'expected a dimension'],
  ['SHOW COLVAL(1)', 'only inside ROW'],
  ['ROW SUBTOTAL(33)', 'from 1 to 32'],
  ['BLANK NA', 'not negative or NA'],
  ['LINESLEFT = 1', 'cannot be set'],
  ['DEFINE big VARIABLE LONGINTEGER <m>; big = 9000000000000000; REPORT GRANDTOTALS big', 'too large'],
])('refuses %s', (dml, words) => expect(failureOf(shop(), dml).message).toContain(words));
