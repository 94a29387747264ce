// Each limit of docs/limits.md is met in a process with a small heap and, where there is a shell, a cap on processor time
// and on all memory. Work that ran away would end in a signal, not in a message.
import { spawnSync } from 'node:child_process';
import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { fileOf, valuesIn } from './fuzz/frames.mjs';
import { newEngine, scratchFolder } from './transcript.ts';

const onLinux = process.platform === 'linux';

function refusalOf(script, { cwd = scratchFolder(), heap = 256 } = {}) {
  writeFileSync(join(cwd, 'big.dml'), script);
  const run = [`--max-old-space-size=${heap}`, resolve('dist/prorata.js'), 'run', '--memory', '100', 'big.dml'];
  const caps = onLinux ? ['sh', '-c', 'ulimit -t 30; ulimit -d 2500000; exec "$0" "$@"'] : [];
  const [command, ...args] = [...caps, process.execPath, ...run];
  const { status, stderr } = spawnSync(command, args, { cwd, encoding: 'utf8' });
  expect(status, stderr).toBe(1);
  expect(stderr.length).toBeLessThan(5000);
  return stderr;
}

const sized = (a, b) =>
  `DEFINE a DIMENSION INTEGER; DEFINE b DIMENSION INTEGER; MAINTAIN a ADD ${a}; MAINTAIN b ADD ${b}\n`;

test.each([
  ['cells', `${sized(1e5, 1e5)}DEFINE v DECIMAL <a b>; v = 1`, /10,000,000,000 cells.*SPARSE/s],
  ['cells of a sparse target', `${sized(1e5, 1e5)}DEFINE v DECIMAL <SPARSE <a b>>; v = 1`, /10,000,000,000 cells/],
  ['text cells', `${sized(1e5, 1e3)}DEFINE v TEXT <a b>; v = 'a'`, /limit is 32,000,000/],
  ['memory', `${sized(1e5, 1e4)}DEFINE v DECIMAL <a b>; v = 1`, /not enough memory.* of 100 MB/],
  ['the heap, by many texts', `${sized(1e6, 1)}DEFINE v TEXT <a>; v = UPCASE(LPAD(a 4000 'x'))`, /Node's heap/],
  ['the heap, by text cells', `${sized(1e5, 300)}DEFINE v TEXT <a b>; v = 'a'`, /Node's heap/],
  [
    'the heap, by definitions',
    "DEFINE n INTEGER; n = 0; COMMAS = NO\nWHILE YES\nDO\nn = n + 1\nDEFINE &JOINCHARS('v' n) DECIMAL\nDOEND",
    /Node's heap/,
  ],
  ['dimension values', sized(2e9, 1), /at most 16,?000,?000 values/],
  ['brackets', `SHOW ${'('.repeat(1e5)}`, /nest at most 200 deep/],
  ['blocks', 'DO\n'.repeat(1e5), /nest at most 1000 deep/],
  ['an expression', `SHOW 1${' + 1'.repeat(1e5)}`, /at most 4000 operands/],
  ['calls', 'DEFINE p PROGRAM\nPROGRAM\np\nEND\np', /at most 250 deep/],
  ['scripts', "INFILE 'big.dml'", /at most 250 deep/],
  ['formulas', 'RECURSIVE = YES; DEFINE f FORMULA DECIMAL; EQ f + 1\nSHOW f', /nested too deeply/],
  ['substitution', "DEFINE t TEXT; t = '&t &t'; SHOW &t", /at most 10 times/],
  ['pushed values', `${sized(1, 1)}WHILE YES\nPUSHLEVEL 'a'`, /at most 1,?000,?000 values can be pushed/],
  ['a pattern', `SHOW REGEXP_COUNT('${'a'.repeat(50)}!' '^(a+)+$')`, /takes more than/],
  ['escapes in a text', `SHOW '${'\\n'.repeat(1e7)}'`, /big.dml:1:6: this text is too long/],
])('the limit on %s', (_, script, message) => {
  expect(refusalOf(script)).toMatch(message);
});

test('the limits on the length of a statement and of a text', () => {
  expect(refusalOf(`SHOW ${'1 '.repeat(2e7)}`, { heap: 1024 })).toContain('at most 5,000,000 words');
  const doubling = "DEFINE t TEXT; t = 'ab'\nWHILE YES\nt = JOINCHARS(t t)";
  expect(refusalOf(doubling, { heap: 1024 })).toContain('at most 100,000,000 characters');
});

test('the limit on the length of a script', () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'huge.dml'), '');
  truncateSync(join(cwd, 'huge.dml'), 501e6);
  for (const file of ['huge.dml', ...(onLinux ? ['/dev/zero'] : [])]) {
    expect(refusalOf(`INFILE '${file}'`, { cwd })).toContain('at most 500 MB');
  }
});

const LONG = 400_000;

test.each([
  ['digits in a name', `SHOW ${'1'.repeat(LONG)}a`, 'is not defined'],
  ['zeros in a number', `SHOW 1.${'0'.repeat(LONG)}1 / 0`, 'division by zero'],
  ['digits in a text', `SHOW CONVERT('${'1'.repeat(LONG)}a' DECIMAL)`, 'is not a number'],
  ['quotes in an unclosed text', `SHOW '${"\\'".repeat(LONG)}`, 'no closing quote'],
  ['blanks in a statement', `DEFINE f FORMULA 1${' '.repeat(LONG)}/ 0\nSHOW f`, 'division by zero'],
])('many %s take no quadratic time', (_, script, message) => {
  expect(refusalOf(script)).toContain(message);
});

test('a workspace file that claims a huge size is refused before memory is taken', () => {
  const cwd = scratchFolder();
  const engine = newEngine({ directory: cwd });
  engine.run(`AW CREATE small\n${sized(71, 73)}DEFINE v DECIMAL <a b>; v = 1; UPDATE`);
  const small = readFileSync(join(cwd, 'small.aw'));
  for (const claim of [40_000, 2 ** 40]) {
    const values = valuesIn(small).map((value) => (value === 71 || value === 73 ? claim : value));
    writeFileSync(join(cwd, 'huge.aw'), fileOf(small, values));
    expect(refusalOf('AW ATTACH huge', { cwd })).toContain('huge.aw is damaged: it claims more');
  }
});
