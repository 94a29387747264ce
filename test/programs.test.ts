import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { check, isComplete } from '../dist/index.js';
import { failureOf, newEngine, scratchFolder } from './transcript.ts';

const CROPS = "DEFINE crop DIMENSION TEXT; MAINTAIN crop ADD 'oats' 'rye' 'kale'; DEFINE n INTEGER <crop>; n = crop\n";

function withFiles(files, options = {}) {
  const directory = scratchFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(directory, name), content);
  return { directory, engine: newEngine({ directory, ...options }) };
}

describe('programs', () => {
  test('an error shows the chain of calls', () => {
    const dml = 'DEFINE a PROGRAM\nPROGRAM\nRETURN 1 / 0\nEND\nDEFINE b PROGRAM\nPROGRAM\nSHOW a\nEND\nb';
    expect(failureOf(newEngine(), dml).describe()).toMatch(/^dml:3:1: .*called from dml:7:1 {2}SHOW a.*dml:9:1 {2}b$/s);
  });

  test.each([true, false])('a trapped statement changes nothing, and those before it stand (batch: %s)', (batch) => {
    const engine = newEngine({ batch });
    engine.run(`${CROPS}TRAP ON out NOPRINT\nFOR crop\nn = n + 1\nn = 12 / (n - 4)\nout:`);
    expect(engine.evaluate('n').values).toEqual([2, 3, 4]);
  });

  test('a failed statement puts back the status that its function changed in a loop', () => {
    const engine = newEngine();
    engine.run(`${CROPS}DEFINE f PROGRAM\nPROGRAM\nFOR crop\nTEMPSTAT crop\nLIMIT crop TO 1\nRETURN 0\nEND`);
    failureOf(engine, 'SHOW 1 / f');
    expect(engine.evaluate('n').values).toEqual([1, 2, 3]);
  });

  test('no trap takes an interruption, and the loop gives its status back', () => {
    const interrupt = new Int32Array(new SharedArrayBuffer(4));
    const engine = newEngine({ interrupt, onOutput: () => interrupt.fill(1) });
    const dml = `${CROPS}TRAP ON again NOPRINT\nagain:\nFOR crop\nWHILE YES\nSHOW 1`;
    expect(failureOf(engine, dml).errorName).toBe('ATTN');
    interrupt.fill(0);
    expect(engine.evaluate('n').values).toEqual([1, 2, 3]);
  });

  test('whatever a loop does, it does alike in a batch run, and UNDO and REDO take it back and forth', () => {
    const statement = fc.constantFrom(
      'n = n + k',
      'n = k',
      "n(crop 'rye') = n(crop 'oats') + 1",
      'thin = k',
      'thin = NA',
      'LIMIT farm TO REM(k, 2) + 1',
      'ALLSTAT',
      'k = bump(k)',
      'n = bump(n)',
      'fails',
      'TEMPSTAT crop\nLIMIT crop TO 2',
    );
    const setUp = `${CROPS}DEFINE farm DIMENSION TEXT; MAINTAIN farm ADD 'hill' 'vale'; DEFINE k INTEGER; k = 0
      DEFINE thin INTEGER <SPARSE <crop farm>>; OKFORLIMIT = YES
      DEFINE bump PROGRAM INTEGER; PROGRAM; ARGUMENT x INTEGER; thin = x; LIMIT farm TO 2; RETURN x + 1; END
      DEFINE fails PROGRAM; PROGRAM; TRAP ON out NOPRINT; n = 7; k = bump(k) / 0; out:; END`;
    const stateOf = (engine) => ['n', 'k', 'QUAL(thin farm 1)', 'thin'].map((name) => engine.evaluate(name));
    const agrees = (statements) => {
      const loop = `FOR crop DO\nk = k + 1\n${statements.join('\n')}\nDOEND`;
      const [engine, batch] = [newEngine(), newEngine({ batch: true })];
      batch.run(`${setUp}\n${loop}`);
      engine.run(setUp);
      const before = stateOf(engine);
      for (const [dml, state] of [
        [loop, stateOf(batch)],
        ['UNDO', before],
        ['REDO', stateOf(batch)],
      ]) {
        engine.run(dml);
        expect(stateOf(engine)).toEqual(state);
      }
    };
    fc.assert(fc.property(fc.array(statement, { maxLength: 8 }), agrees), { seed: 5, numRuns: 60 });
  });

  test('a program may give another object a body', () => {
    const dml = 'DEFINE make PROGRAM\nPROGRAM\nDEFINE made PROGRAM\nPROGRAM\nSHOW 1\nEND\nmade\nEND\nmake';
    expect(newEngine().run(dml)).toBe('1\n');
  });

  test('a statement that has run often still follows the options', () => {
    const loop = 'WHILE i LT 50000 DO\ni = i + 1\nIF i EQ 40000 THEN NASKIP2 = YES\nsum = i + gap\nDOEND';
    expect(newEngine().run(`DEFINE i INT; DEFINE gap INT; DEFINE sum INT; i = 0\n${loop}\nSHOW sum`)).toBe('50,000\n');
  });

  test('a chain of ELSE IF may be long, but blocks nest only so deep', () => {
    const chain = Array.from({ length: 3000 }, (_, index) => `IF ${index} EQ 2999\nTHEN SHOW ${index}`);
    expect(newEngine().run(chain.join('\nELSE '))).toBe('2,999\n');
    expect(failureOf(newEngine(), 'DO\n'.repeat(5000)).message).toContain('at most 1000 deep');
  });

  test.each([
    ['SHOW 1', true],
    ['SHOW 1 -', false],
    ['SHOW 1 - "why', false],
    ['SHOW 1 "no -', true],
    ['SHOW (1', true],
    ['PROGRAM\nSHOW 1', false],
    ['FOR crop', false],
    ['FOR crop\nDO\nSHOW 1', false],
    ['FOR crop\nDO\nSHOW 1\nDOEND', true],
    ['IF YES', false],
    ['IF YES THEN SHOW 1', true],
    ['IF YES\nTHEN SHOW 1', false],
    ['IF YES\nTHEN SHOW 1\n', true],
    ['IF YES\nTHEN SHOW 1\nELSE SHOW 2', true],
  ])('isComplete(%j) is %s', (text, complete) => {
    expect(isComplete(text)).toBe(complete);
  });
});

describe('files', () => {
  test('a script and a data file that were saved on Windows are read', () => {
    const script = `\ufeff${CROPS}FILEREAD FILEOPEN('n.csv' READ) -\n  CSV crop n\nIF YES\nTHEN SHOW TOTAL(n)\n`;
    const { engine } = withFiles({
      'job.dml': script.replaceAll('\n', '\r\n'),
      'n.csv': '\ufeffoats,10\r\nrye,20\r\n,\r\n',
    });
    expect(engine.runFile('job.dml')).toBe('33\n');
  });

  test('other character sets are refused by line until they are named', () => {
    const { engine, directory } = withFiles({ 'old.txt': Buffer.from('tea\n\x80 caf\xe9\n', 'latin1') });
    engine.run("DEFINE u INTEGER; u = FILEOPEN('old.txt' READ); SHOW FILEGET(u)");
    expect(failureOf(engine, 'SHOW FILEGET(u)').message).toBe('line 2 of old.txt is not UTF-8 text');
    engine.run("u = FILEOPEN('old.txt' READ NLS_CHARSET 'WE8MSWIN1252'); FILEREAD u STOPAFTER 1");
    engine.run("OUTFILE 'new.txt' NLS_CHARSET 'WE8MSWIN1252'; SHOW FILEGET(u)");
    expect(readFileSync(join(directory, 'new.txt'), 'latin1')).toBe('\x80 caf\xe9\n');
    expect(failureOf(engine, "SHOW 'Ω'").message).toContain('has no character');
  });

  test('binary records hold integers, floats and packed decimals', () => {
    const record = Buffer.from('7279652000000000000000000000000012345d', 'hex');
    record.writeInt32BE(-70000, 4);
    record.writeDoubleBE(2.5, 8);
    const { engine } = withFiles({ 'old.dat': record });
    engine.run(`${CROPS}DEFINE x DECIMAL; DEFINE p NUMBER(7, 2); DEFINE u INTEGER; u = FILEOPEN('old.dat' READ BINARY)
      FILESET u LSIZE 19 ORIGIN 'SOLARIS2'; FILEREAD u W 4 crop BINARY <n x> PACKED W 3 SCALE 2 p`);
    expect(['n', 'x', 'p'].flatMap((name) => engine.evaluate(name).values)).toEqual([1, -70000, 3, 2.5, -123.45]);
  });

  test('FILEQUERY EXISTS takes * and ?, and any other character as itself', () => {
    const { engine } = withFiles({ 'q1_50%.csv': '' });
    const exists = (name) => engine.value('FILEQUERY(wanted EXISTS)', { wanted: name });
    expect(['*.csv', 'q?_*%*', '*1*0*v'].map(exists)).toEqual([true, true, true]);
    expect(['*.cs', 'q%*', '_1*', '?.csv'].map(exists)).toEqual([false, false, false, false]);
  });

  test('APPEND refuses a place that the value itself decides', () => {
    const { engine } = withFiles({ 'in.csv': 'MAY30,4\n' });
    engine.run("DEFINE month DIMENSION MONTH; MAINTAIN month ADD 'JAN30'; DEFINE seat DIMENSION INTEGER");
    const refusal = (action) => failureOf(engine, `FILEREAD FILEOPEN('in.csv' READ) CSV ${action}`).message;
    expect(refusal("APPEND BEFORE 'JAN30' month")).toContain('BEFORE does not apply to MONTH');
    expect(refusal('FIELD 2 APPEND FIRST seat')).toContain('FIRST does not apply to SEAT');
  });

  test('a file has paging of its own', () => {
    const { engine, directory } = withFiles({});
    const dml = `DEFINE u INTEGER; u = FILEOPEN('paged.txt' WRITE)
      FILESET u PAGING YES PAGESIZE 3 TMARGIN 0 BMARGIN 1 PAGEPRG 'SHOW PAGENUM'
      FILEPUT u 'a'; FILEPUT u 'b'; SHOW FILEQUERY(u PAGENUM); SHOW PAGING`;
    expect(engine.run(dml)).toBe('3\nno\n');
    expect(readFileSync(join(directory, 'paged.txt'), 'utf8')).toBe('1\na\n\n2\nb\n\n');
  });

  test('any line is read back as it was written, wherever a chunk ends', () => {
    const { engine, directory } = withFiles({});
    engine.run('DEFINE u INTEGER');
    const line = fc.string({ unit: fc.constantFrom('a', 'é', '€', '😀', ' ', ','), minLength: 1 });
    const ending = fc.constantFrom('\n', '\r\n', '\r');
    const readsBack = (lines, end, short) => {
      const all = ['x'.repeat(65536 - short), ...lines];
      writeFileSync(join(directory, 'lines.txt'), all.join(end) + end);
      const dml = "u = FILEOPEN('lines.txt' READ)\nWHILE FILENEXT(u)\nFILEPUT OUTFILEUNIT FROM u\nFILECLOSE u";
      expect(engine.run(dml)).toBe(`${all.join('\n')}\n`);
    };
    fc.assert(fc.property(fc.array(line), ending, fc.nat(12), readsBack), { seed: 3, numRuns: 60 });
  });

  test.each([
    ["FILEREAD FILEOPEN('a.csv' READ) CSV crop n", 'never closed'],
    ["FILEREAD FILEOPEN('b.csv' READ) CSV DELIMITER ';' crop n", 'could be a decimal mark'],
    ["FILEREAD FILEOPEN('b.csv' READ) crop", 'needs a WIDTH'],
    ["FILEPUT FILEOPEN('a.csv' READ) 'x'", 'open for reading'],
    ["FILEVIEW FILEOPEN('a.csv' READ) W 1 n", 'at no record'],
    ["SHOW FILEOPEN('.' READ)", 'it is a folder'],
    ['FILECLOSE 7', 'no file is open'],
    ["CDA 'nowhere'", 'no such file'],
  ])('%s is refused', (dml, words) => {
    const { engine } = withFiles({ 'a.csv': 'oats,"1\nrye,2\n', 'b.csv': 'oats;1,250\n' });
    expect(failureOf(engine, CROPS + dml).message).toContain(words);
  });
});

describe('check', () => {
  const linesOf = (...texts) => check(texts.map((text) => ({ name: 's', text }))).map(({ position }) => position.line);

  test('finds every mistake, in bodies and arguments too', () => {
    const script = [
      'SHOW 1 + "bad',
      'DEFINE p PROGRAM',
      'PROGRAM',
      'VARIABLE n "bad',
      'IF n GT "bad',
      'THEN GOTO nowhere "bad',
      'SHOW TOTAL(ABS(n *) crop) "bad',
      'SHOW NAFILL(n) "bad',
      'ELSE p "bad',
      'END',
      'MODEL',
      'a = "bad',
      'b = c(d 1 +) "bad',
      'END',
      'AGGMAP',
      'RELATON x "bad',
      'RELATION "bad',
      'END',
      'p any ( words',
      "IMPORT n FROM FILE 'f.csv' COLUMNS (crop = ('Family' 'Crop'))",
      'REPROT n "bad',
      'FOR crop',
      'DO "bad',
    ];
    expect(linesOf(script.join('\n'))).toEqual(script.flatMap((line, at) => (line.endsWith('"bad') ? at + 1 : [])));
  });

  test('allows a word that another script defines, or that an INFILE could', () => {
    expect(linesOf('DEFINE later PROGRAM', 'later')).toEqual([]);
    expect(linesOf("INFILE 'library.dml'\nlater")).toEqual([]);
    expect(linesOf('later')).toEqual([1]);
  });
});

test('COMPILE names the words that are not defined, and no keyword, local or dimension value', () => {
  const notices = [];
  const engine = newEngine({ onNotice: (line) => notices.push(line) });
  engine.run(`DEFINE depot DIMENSION TEXT; MAINTAIN depot ADD 'LEEDS'; DEFINE stock DECIMAL <depot>; DEFINE p PROGRAM
    PROGRAM
    VARIABLE spare DECIMAL
    DEFINE extra DECIMAL
    LIMIT depot TO leeds IFNONE finish
    LIMIT dpeot TO LAST 2
    spare = extra + TOTAL(stokc depot) + RANK(stock PACKED BASEDON depot)
    REPORT NOHEAD DOWN depot NOCOMMA stock OBJ(NUMDIMS 'stock')
    finish:
    END
    COMPILE p`);
  expect(notices.join('\n').match(/\w+ is not defined|Did you mean \w+/g)).toEqual([
    'DPEOT is not defined',
    'Did you mean DEPOT',
    'STOKC is not defined',
    'Did you mean STOCK',
  ]);
});

test('TRACKPRG lists the calls, and MONITOR counts the runs of each line', () => {
  let output = '';
  const engine = newEngine({
    directory: scratchFolder(),
    onOutput: (text) => {
      output += text;
    },
  });
  engine.run(`DEFINE n INTEGER; DEFINE inner PROGRAM; PROGRAM 'n = n + 1'
    DEFINE outer PROGRAM; PROGRAM 'n = 0\\nWHILE n LT 2\\ninner'
    TRACKPRG ON; MONITOR ON outer; outer; TRACKPRG OFF; MONITOR OFF; outer
    TRACKPRG FILE; MONITOR FILE 'lines.txt'; MONITOR RESET; MONITOR FILE
    n = FILEOPEN('lines.txt' READ); SHOW JOINLINES(FILEGET(n) FILEGET(n) FILEGET(n) FILEGET(n))`);
  const lines = output.trimEnd().split('\n');
  expect(lines.map((line) => line.replace(/ +\d+\.\d{3}/g, '').replace(/ +/g, ' '))).toEqual([
    'OUTER',
    ' INNER OUTER',
    ' INNER OUTER',
    ' 1 1 n = 0',
    ' 3 2 WHILE n LT 2',
    ' 2 3 inner',
  ]);
});

test('FILEREAD names the delimiter that a file seems to have', () => {
  const directory = scratchFolder();
  writeFileSync(join(directory, 'crops.csv'), 'oats\t4\n');
  const error = failureOf(newEngine({ directory }), `${CROPS}FILEREAD FILEOPEN('crops.csv' READ) CSV crop n`);
  expect(error.fix).toContain("DELIMITER '\\t'");
});
