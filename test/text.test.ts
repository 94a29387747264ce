import fc from 'fast-check';
import { expect, test } from 'vitest';
import { failureOf, newEngine } from './transcript.ts';

// Transcripts ignore spacing and letter case, which are the point here.
const RESULTS = [
  ["EXTCHARS('ab\\ncd' 2 2)", 'b\nc'],
  ["EXTCHARS('ab\\ncd' 3)", 'cd'],
  ["EXTCHARS('a😀b' 2 1)", '😀'],
  ["EXTCHARS('ab' 5)", ''],
  ["EXTBYTES('Größe' 3 4)", 'öß'],
  ["NUMBYTES('é\\n€😀')", 9],
  ["MAXCHARS('a\\nbcd')", 3],
  ["REMCHARS('ab\\ncd\\nef' 2 2)", 'ad\nef'],
  ["INSCHARS('ab' 'c' 4)", 'ab  c'],
  ["REPLCHARS('one\\ntwo\\nsix' 'A\\nBCD')", 'A\nBCDwo\nsix'],
  ["FINDCHARS('ab\\ncd' 'd')", 4],
  ["FINDCHARS('ab\\ncd' 'd' LINENUM)", 2],
  ["CHANGECHARS('a.b' '.' '$&')", 'a$&b'],
  ["JOINCHARS(NA 'a' NA)", 'a'],
  ['JOINCHARS(NA)', null],
  ["EXTLINES('a\\nb\\nc' 2)", 'b\nc'],
  ["EXTLINES('a' 2)", null],
  ["REMLINES('a' 1)", null],
  ["INSLINES(NA 'a')", 'a'],
  ["INSLINES('a\\nb' 'x' 1)", 'a\nx\nb'],
  ["REPLLINES('a\\nb' 'x\\ny' 2)", 'a\nx\ny'],
  ["FINDLINES('ab\\nb\\nc' 'b\\nc')", 2],
  ["FINDLINES('a\\nb' 'a')", 1],
  ["INLIST('a\\nb\\nc' 'c\\na')", true],
  ["INLIST(NA 'a')", false],
  ["FILTERLINES('a\\nb\\nc' IF VALUE EQ 'b' THEN NA ELSE UPCASE(VALUE))", 'A\nC'],
  ["SORTLINES('b\\nC\\na' D)", 'b\na\nC'],
  ["UNIQUELINES('b\\na\\nb')", 'a\nb'],
  ["JOINCOLS('a\\nb' '-' '1\\n2\\n3')", 'a-1\nb-2\nb-3'],
  ["INSCOLS('abc\\nd' '|' 2)", 'ab|c\nd |'],
  ["REPLCOLS('abcd\\ne' 'X\\nY' 3)", 'abXd\ne Y'],
  ["REMCOLS('abc\\nd' 2)", 'ac\nd'],
  ["EXTCOLS('abc\\nd' 2)", 'bc\n'],
  ["TEXTFILL('a  bb\\nc dddddd e' 4)", 'a bb\nc\ndddd\ndd e'],
  ["BLANKSTRIP(' a \\n b ' TRAILING)", ' a\n b'],
  ["TRIM('  a ')", 'a'],
  ["TRIM(LEADING '0' FROM '0400')", '400'],
  ["RTRIM('1.500' '0.')", '1.5'],
  ["LPAD('é' 3)", '  é'],
  ["LENGTH('')", null],
  ["SUBSTR('abc', -9)", null],
  ["INSTR('aaa' 'aa' 1 2)", 2],
  ["INSTR('aba', 'a', -1, 3)", 0],
  ["INITCAP('émile o\\'NEIL-2nd')", "Émile O'Neil-2nd"],
  ["REPLACE('a-b' '-' NA)", 'ab'],
  ["TRANSLATE('1.234,5' ',.' '.')", '1234.5'],
  ["JOINCHARS(SOUNDEX('Ashcraft') SOUNDEX('Tymczak') SOUNDEX('Pfister') SOUNDEX('Lee'))", 'A261T522P236L000'],
  ["ASCIISTR('ü')", '\\00FC'],
  ["CHR(ASCII('€'))", '€'],
  ["REGEXP_COUNT('a1 B22' '[[:alpha:]]\\\\d+')", 2],
  ["REGEXP_INSTR('x ab AB' 'ab' 2 2 1 'i')", 8],
  ["REGEXP_SUBSTR('a]b-c' '[]-]+b')", ']b'],
  ["REGEXP_REPLACE('ab cd' '(.)(\\\\w)' '\\\\2\\\\1' 1 1)", 'ba cd'],
  ["REGEXP_REPLACE('a  b   c' ' {2,}' '$&')", 'a$&b$&c'],
  ["TO_CHAR(1234.5 '99,990.00')", '  1,234.50'],
  ["TO_CHAR(0.5 '9.99')", '  .50'],
  ["TO_CHAR(0 '999')", '   0'],
  ["TO_CHAR(-1.005, '$990.00')", '  -$1.01'],
  ["TO_CHAR(7 '0000')", ' 0007'],
  ["TO_CHAR(-7, '999PR')", '  <7>'],
  ["TO_CHAR(7 '999MI')", '  7 '],
  ["TO_CHAR(7.5 'FMS990.099')", '+7.5'],
  ["TO_CHAR(1000 '999')", '####'],
  ["TO_CHAR(99960 '9.99EEEE')", ' 1.00E+05'],
  ["TO_CHAR(1.5 '99V99')", '  150'],
  ["TO_CHAR(255 'FM0xxx')", '00ff'],
  ["TO_CHAR(1994 'FMRN')", 'MCMXCIV'],
  ["TO_CHAR(1234.5 'FM9G999D00L' NLS_NUMERIC_CHARACTERS ',.' NLS_CURRENCY '€')", '1.234,50€'],
  ["TO_CHAR(MAKEDATE(2030 5 1) 'Month|day|')", 'May      |wednesday|'],
  ["TO_NUMBER('$12 345,60' 'L999G999D00' NLS_NUMERIC_CHARACTERS ', ')", 12345.6],
  ["TO_NUMBER('<5>' '9PR')", -5],
  ["TO_NUMBER('1,234' NA NLS_NUMERIC_CHARACTERS ',.')", 1.234],
  ['CONVERT(-1234.5, TEXT 1 NO YES)', '(1234.5)'],
  ['CONVERT(1234567 ID)', '1234567'],
  ["CONVERT('1,234.5' INTEGER)", 1235],
  ['CONVERT(321 BYTE)', 'A'],
  ["CONVERT('it\\'s\\t' INFILE)", "'it\\'s\\d009'"],
  ["CONVERT('ab' INFILE 9 1)", "'\\d097\\d098'"],
];

test.each(RESULTS)('%s', (expression, value) => {
  expect(newEngine().evaluate(expression).values[0]).toBe(value);
});

test.each([
  ["SHOW EXTCHARS('a' 0)", 'position is at least 1'],
  ["SHOW LPAD('a' 2000000000)", 'to 32767'],
  ["SHOW REGEXP_COUNT('a' '(')", 'not a regular expression'],
  ["SHOW REGEXP_COUNT('a' 'a' 1 'g')", 'match parameter'],
  ['SHOW CHR(55296)', 'no character'],
  ["SHOW TO_CHAR(1 'abc')", 'not a number format'],
  ["SHOW TO_NUMBER('1,23' '9,999')", 'not a number in the format'],
  ["SHOW TO_NUMBER('1234' '999')", 'not a number in the format'],
  ['SHOW CONVERT(40000 SHORTINTEGER)', 'too large'],
  ['SHOW CONVERT(1 PACKED)', 'not supported'],
  ["NLS_SORT = 'constructor'", 'not a sort order'],
  ["NLS_NUMERIC_CHARACTERS = '..'", 'two different'],
  ["LIKEESCAPE = 'ab'", 'one character'],
])('%s is refused', (dml, words) => {
  expect(failureOf(newEngine(), dml).message).toContain(words);
});

test('LIKE agrees with a plain recursive matcher', () => {
  const engine = newEngine();
  const like = (text, pattern) => {
    if (pattern[0] === '%') return like(text, pattern.slice(1)) || (text !== '' && like(text.slice(1), pattern));
    if (text === '' || pattern === '') return text === pattern;
    return (pattern[0] === '_' || pattern[0] === text[0]) && like(text.slice(1), pattern.slice(1));
  };
  const over = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
  const agrees = fc.property(over('a1.'), over('a1.%%_'), (text, pattern) => {
    expect(engine.evaluate(`'${text}' LIKE '${pattern}'`).values[0]).toBe(like(text, pattern));
  });
  fc.assert(agrees, { seed: 1, numRuns: 500 });
  expect(engine.evaluate(`RPAD('a' 5000 'a') LIKE '${'%a'.repeat(40)}%b'`).values[0]).toBe(false);
});

test('a text converted to INFILE reads back as itself', () => {
  const engine = newEngine();
  engine.run('DEFINE sample VARIABLE TEXT');
  const codes = fc.array(fc.constantFrom(9, 10, 13, 32, 34, 39, 45, 92, 97, 8364, 128512), {
    minLength: 1,
    maxLength: 20,
    size: 'max',
  });
  const readsBack = fc.property(codes, fc.constantFrom(0, 1), (points, escapes) => {
    engine.run(`sample = INSLINES(NA ${points.reduce((text, point) => `INSCHARS(${text} CHR(${point}))`, "''")})`);
    const [literal] = engine.evaluate(`CONVERT(sample INFILE 7 ${escapes})`).values;
    expect(engine.evaluate(literal).values[0]).toBe(String.fromCodePoint(...points));
  });
  fc.assert(readsBack, { seed: 1 });
});

test('a long text gives the same lines and characters in whatever order they are asked for', () => {
  const line = fc.string({ unit: fc.constantFrom('a', 'b', 'é', '😀'), maxLength: 4 });
  const cases = [
    fc.array(line, { minLength: 90, maxLength: 120 }),
    fc.array(fc.integer({ min: 1, max: 130 }), { minLength: 20, maxLength: 20 }),
  ];
  const check = (lines, places) => {
    const engine = newEngine();
    engine.run(`DEFINE list TEXT; list = '${lines.join('\\n')}'
      DEFINE turn DIMENSION INTEGER; MAINTAIN turn ADD ${places.length}; DEFINE at INTEGER <turn>
      ${places.map((place, index) => `at(turn ${index + 1}) = ${place}`).join('\n')}`);
    const agrees = (dml, expected) =>
      expect(Array.from(engine.evaluate(dml).values), dml).toEqual(places.map(expected));
    const characters = Array.from(lines.join(''));
    agrees("NAFILL(EXTLINES(list at 2) '-')", (at) =>
      at > lines.length ? '-' : lines.slice(at - 1, at + 1).join('\n'),
    );
    agrees('REMLINES(list at 3)', (at) => lines.toSpliced(at - 1, 3).join('\n'));
    agrees("INSLINES(list 'x' at)", (at) => lines.toSpliced(at, 0, 'x').join('\n'));
    agrees("FINDLINES(list NAFILL(EXTLINES(list at 1) 'x'))", (at) => lines.indexOf(lines[at - 1]) + 1);
    agrees('JOINCHARS(EXTCHARS(list at 2))', (at) => characters.slice(at - 1, at + 1).join(''));
    agrees("FINDCHARS(list 'b' at)", (at) => characters.indexOf('b', at - 1) + 1);
    engine.close();
  };
  fc.assert(fc.property(...cases, check), { seed: 8, numRuns: 30 });
});
