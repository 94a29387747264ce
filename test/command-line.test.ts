import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { usersFolder } from './examples.ts';
import { prorata, scratchFolder } from './transcript.ts';

const withScripts = (scripts) => {
  const cwd = scratchFolder();
  for (const [name, text] of Object.entries(scripts)) writeFileSync(join(cwd, name), text);
  return cwd;
};
const done = (stdout, stderr = '') => ({ status: 0, stdout, stderr });

test('scripts and standard input run in order in one engine, and -e after them', () => {
  const cwd = withScripts({ 'a.dml': 'DEFINE x INTEGER; x = 1', 'b.dml': 'SHOW x' });
  const args = ['run', '-e', 'SHOW x + 1', 'a.dml', '-', 'b.dml', '-e', 'SHOW x + 2'];
  expect(prorata(args, { cwd, input: 'x = 5' })).toEqual(done('5\n6\n7\n'));
});

test('piped input runs as a script, and stops at its first error', () => {
  expect(prorata([], { input: 'SHOW 1\r\nSHOW 2' })).toEqual(done('1\n2\n'));
  const { status, stdout, stderr } = prorata([], { input: 'SHOW 1\nSHOW x\nSHOW 3' });
  expect([status, stdout, stderr.split('\n')[0]]).toEqual([1, '1\n', 'stdin:2:6: X is not defined']);
});

test('an error gives its place, the line with a caret, the fix and the calls', () => {
  const cwd = withScripts({ 'plan.dml': 'DEFINE sales INTEGER\nDEFINE p PROGRAM\nPROGRAM\n\tSHOW 1 + salse\nEND\np' });
  expect(prorata(['run', 'plan.dml'], { cwd })).toEqual({
    status: 1,
    stdout: '',
    stderr: `plan.dml:4:11: SALSE is not defined
  \tSHOW 1 + salse
  \t         ^
Did you mean SALES?
  called from plan.dml:6:1  p
`,
  });
});

test('--set gives numbers and text, and never code', () => {
  const settings = ['rate=-1.5', 'code=0010', "who=a=b'; SHOW 9", 'none='].flatMap((setting) => ['--set', setting]);
  const dml = 'SHOW rate * 2; SHOW code; SHOW who; SHOW NUMCHARS(none)';
  expect(prorata(['run', ...settings, '-e', dml])).toEqual(done("-3.00\n0010\na=b'; SHOW 9\n0\n"));
});

test('a workspace is read-only without --write, which creates it', () => {
  const cwd = scratchFolder();
  expect(prorata(['run', '-w', 'p.aw', '-e', 'SHOW 1'], { cwd }).stderr).toContain('cannot find the workspace p.aw');
  expect(prorata(['run', '-w', 'p.aw', '--write', '-e', 'DEFINE x INTEGER; x = 4; UPDATE'], { cwd })).toEqual(done(''));
  expect(prorata(['run', '--workspace', 'p.aw', '-e', 'x = 5; UPDATE'], { cwd }).status).toBe(1);
  expect(prorata(['p.aw'], { cwd, input: 'SHOW x' })).toEqual(done('4\n'));
});

test('--timing writes a line for each top-level statement, and --threads changes no result', () => {
  const text = 'DEFINE n DIMENSION INTEGER; MAINTAIN n ADD 1000000\n\nSHOW TOTAL(1 / n) * 1e14';
  const cwd = withScripts({ 'plan.dml': text });
  const [one, three] = ['1', '3'].map((count) => prorata(['run', '--timing', '--threads', count, 'plan.dml'], { cwd }));
  expect(one.stdout).toBe(three.stdout);
  expect(one.stderr.replace(/^\d+\.\d ms {2}/gm, '').split('\n')).toEqual([
    expect.stringMatching(/^plan.dml:1 {2}DEFINE n/),
    'plan.dml:1  MAINTAIN n ADD 1000000',
    'plan.dml:3  SHOW TOTAL(1 / n) * 1e14',
    '',
  ]);
});

test('check lists every syntax error, and runs nothing', () => {
  const cwd = withScripts({ 'bad.dml': "OUTFILE 'x'\nSHOW (1\nLIMIT a\nSHOW 2 +", 'good.dml': "OUTFILE 'x'" });
  const { status, stderr } = prorata(['check', 'bad.dml'], { cwd });
  expect([status, stderr.match(/^bad.dml:\d/gm)]).toEqual([1, ['bad.dml:2', 'bad.dml:3', 'bad.dml:4']]);
  expect(prorata(['check', 'good.dml'], { cwd })).toEqual(done(''));
  expect(existsSync(join(cwd, 'x'))).toBe(false);
});

test.each([
  [0, ['--help'], 'Usage: prorata'],
  [0, ['--version'], `Prorata ${JSON.parse(readFileSync('package.json', 'utf8')).version}`],
  [0, ['run', '-e', "TRAP ON caught NOPRINT; SHOW 1 / 0; caught: SHOW 'caught'"], 'caught'],
  [1, ['run', '-e', "ASSERT 1 EQ 2 'out of balance'"], 'out of balance'],
  [1, ['run', 'missing.dml'], 'cannot read missing.dml: no such file'],
  [1, ['run', '.'], 'cannot read .'],
  [1, ['run', '--set', 'a b=1', '-e', 'SHOW 1'], 'is not a name'],
  [2, ['run'], 'give a script'],
  [2, ['check'], 'missing required argument'],
  [2, ['plan.dml'], 'prorata run SCRIPT'],
  [2, ['run', '--thread', '2', 'a.dml'], 'Did you mean --threads?'],
  [2, ['run', '--threads', '0', 'a.dml'], 'from 1 to 256'],
  [2, ['run', '--memory', '2GB', 'a.dml'], 'megabytes'],
  [2, ['run', '--set', 'rate', 'a.dml'], 'NAME=VALUE'],
  [2, ['run', '--write', 'a.dml'], '--write needs'],
])('the status is %i for %j', (status, args, message) => {
  const result = prorata(args, { cwd: scratchFolder() });
  expect(result.status).toBe(status);
  expect(status === 0 ? result.stdout : result.stderr).toContain(message);
  expect(result.stderr).not.toMatch(/^\s+at /m);
});

test.each([
  [['--\x1b[2J']],
  [['run', '\x1b[2J.dml']],
  [['run', '--timing', '-e', "SHOW 1 \"\x1b[2J\nSHOW '\x1b[2J' + 1"]],
])('no escape sequence in %j reaches standard error', (args) => {
  const { stderr } = prorata(args);
  expect(stderr).toContain('\\x1b[2J');
  expect(stderr).not.toContain('\x1b');
});

const inShell = (script) => {
  const cwd = usersFolder();
  const { stdout, stderr } = spawnSync('sh', ['-c', `PATH=node_modules/.bin:$PATH; ${script}`], {
    cwd,
    timeout: 100_000,
  });
  return `${stdout}${stderr}`;
};

test.skipIf(process.platform === 'win32')('a closed pipe ends the run quietly, unless that costs a save', () => {
  const endless = (options) =>
    `(prorata run ${options} -e 'WHILE YES; SHOW 7'; echo status $? >&2) | head -1; ls -d p.*`;
  expect(inShell(`touch p.txt; ${endless('')}`)).toBe('7\np.txt\nstatus 0\n');
  expect(inShell(endless('-w p.aw --write'))).toBe(
    '7\np.aw\nthe output was closed, and no later UPDATE ran\nstatus 1\n',
  );
});

test.runIf(process.platform === 'linux')('a full disk fails the run, and a lost message keeps its status', () => {
  expect(inShell("prorata run -e 'SHOW 1' >/dev/full; echo $?")).toMatch(/^1\ncannot write the output: ENOSPC/);
  expect(inShell("prorata run -e 'SHOW x' 2>/dev/full; echo $?")).toBe('1\n');
});
