import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { highlight } from '../dist/index.js';
import { DOWN, LEFT, startRepl, UP } from './repl.ts';
import { failureOf, newEngine, scratchFolder } from './transcript.ts';

function setEnvironment(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

describe('typing', () => {
  test('starts with what to try, and the sample is one word away', async () => {
    const repl = startRepl();
    await repl.type('', 'prorata>');
    expect(repl.frames.join()).toContain('SAMPLE');
    await repl.type('sample\r', 'scratch · unsaved · month JAN03');
    await repl.type(
      "WHATIF CREATE 'dear'; LIMIT store TO FIRST 2\r",
      /what-if dear · unsaved · month JAN03 · store 2 of 9/i,
    );
  });

  test('has the usual editing keys, by whole characters', async () => {
    const repl = startRepl();
    await repl.type("SHOW 'x 緑e\u0301🙂'", '🙂');
    await repl.type(`${LEFT}\x7f\x7f\x01\x1b[3~s\x05`, "prorata> sHOW 'x 緑'");
    await repl.type('\x17\x17', /sHOW *\n/);
    await repl.type('\x19 12\x14\x1bb\x0b\x19\x19', "sHOW 'x  2121");
    await repl.print('\x03', '^C');
  });

  test('waits for the end of a block, and of a continued line', async () => {
    const repl = startRepl();
    await repl.type('IF YES\rTHEN DO\rSHOW 6 * -\r7\r', '... 7');
    expect(repl.frames.join()).not.toContain('42');
    await repl.print('DOEND\r\r', /^42$/m);
  });

  test('takes a long paste whole, and runs it on Enter', async () => {
    const repl = startRepl();
    const script = `DEFINE n INTEGER\r\nn = 0\r\n${'n\t= n + 1\r\n'.repeat(3000)}SHOW n`;
    await repl.type(`\x1b[200~${script}\x1b[201~`, '... SHOW n');
    expect(repl.screen().split('\n').length).toBeLessThan(24);
    await repl.print('\r', /^3,000$/m);
  });

  test('takes a long program from a terminal that does not mark pastes', async () => {
    const repl = startRepl();
    const body = '\tn = n + 1\r'.repeat(3000);
    await repl.print(`DEFINE n INTEGER; n = 0\rDEFINE p PROGRAM\rPROGRAM\r${body}END\rp\rSHOW n\r`, /^3,000$/m);
  });

  test('keeps history between runs, without passwords, and searches it', async () => {
    const historyFile = join(scratchFolder(), 'history');
    const first = startRepl({ historyFile });
    await first.print("SHOW 'postgres://me:two words@host/db'\r", /^postgres:/m);
    await first.print("SHOW 'postgres://me:secret@host/db'\rSHOW 11 * 11\rSHOW 5 * 5\r", /^25$/m);
    expect(readFileSync(historyFile, 'utf8')).toBe('"SHOW 11 * 11"\n"SHOW 5 * 5"\n');
    expect(statSync(historyFile).mode & 0o077).toBe(0);
    const second = startRepl({ historyFile });
    await second.type(`draft${UP}${UP}`, 'prorata> SHOW 11 * 11');
    await second.type(DOWN + DOWN, 'prorata> draft');
    await second.type('\x12show\x12', /SHOW 11 \* 11 *\nsearch: show/);
    await second.print('\r', /^121$/m);
  });

  test('completes, and steps through the choices', async () => {
    const repl = startRepl();
    await repl.type('sample\r', 'month JAN03');
    await repl.type('limi\t sto\t', 'limit store');
    await repl.type(" to 'su\t", /'SURREY' +'SUSSEX'/);
    await repl.type('\t\t\r\r', 'store SUSSEX');
  });

  test('edits a program in EDITOR', async () => {
    const repl = startRepl();
    const editor = join(repl.directory, 'editor.cjs');
    writeFileSync(editor, "require('fs').appendFileSync(process.argv[2], 'SHOW 1000 + 1')");
    setEnvironment('VISUAL', `"${process.execPath}" "${editor}"`);
    await repl.print('DEFINE p PROGRAM\rPROGRAM\rSHOW 7 * 11\rEND\rEDIT p\r', 'P is changed.');
    expect(await repl.print('p\r', /^1,001$/m)).toMatch(/^77$/m);
    writeFileSync(editor, "require('fs').appendFileSync(process.argv[2], 'SHOW 1 +')");
    await repl.print('EDIT p\r', /P is changed[\s\S]*warning: .*\n +SHOW 1 \+/);
    expect(await repl.print('UNDO; DESCRIBE p\r', /^END$/m)).toContain('SHOW 1000 + 1\nEND');
    setEnvironment('VISUAL', 'exit 1 #');
    await repl.print('EDIT p\r', 'nothing has changed');
  });
});

describe('completion', () => {
  test.each([
    ['rep', ['report']],
    ['SHOW bud', ['budget']],
    ['LIMIT ', ['month', 'product', 'store']],
    ['LIMIT store KE', ['KEEP']],
    ["LIMIT product TO 'APPLES' 'o", ["'ORANGES'", "'ONION'"]],
    ['SHOW sales(store 1, ', ['month', 'product']],
    ['SHOW sales(store w', ["'WORTHING'", "'WEYBRIDGE'"]],
    ["LIMIT product TO TOTAL(sales(store 1), product) GT 1 AND product NE 'p", ["'PEARS'"]],
    ["LIMIT store TO store.parent EQ 'sur", ["'SURREY'"]],
    ['SHOW 1; AGGREGATE sales USING r', ['roll']],
    ['SHOW movingto', ['movingtotal(']],
    ["WHATIF USE 'b", ["'BASE'"]],
    ["INFILE 'pl", ["'plan.dml'"]],
    ['SHOW 1 " sal', []],
  ])('of %s', (text, choices) => {
    const directory = scratchFolder();
    writeFileSync(join(directory, 'plan.dml'), '');
    const engine = newEngine({ directory });
    engine.run('SAMPLE');
    expect(engine.assistant.complete(text).choices).toEqual(choices);
  });
});

test('colours the parts of a line, finished or not', () => {
  const parts = (line) => highlight(line).map(({ from, to, kind }) => `${kind} ${line.slice(from, to)}`);
  expect(parts('limit a to abs(2) "why')).toEqual([
    'command limit',
    'keyword to',
    'function abs',
    'number 2',
    'comment "why',
  ]);
  expect(parts("show = 'op")).toEqual(["text 'op"]);
});

describe('long work', () => {
  test('shows progress, and Ctrl-C rolls an endless loop back', async () => {
    const repl = startRepl();
    await repl.type('DEFINE n DECIMAL; n = 5\r', 'unsaved');
    await repl.type('WHILE YES\rn = n + 1\r', 'Ctrl-C stops');
    await repl.print('\x03', 'rolled back');
    await repl.print('SHOW n\r', /^5.00$/m);
  });

  test('Ctrl-C stops a program that traps every error', async () => {
    const repl = startRepl();
    await repl.type('DEFINE p PROGRAM\rPROGRAM\ragain:\rTRAP ON again\rGOTO again\rEND\r', 'unsaved');
    await repl.type('p\r', 'Ctrl-C stops');
    await repl.print('\x03', 'Stopped');
  });

  test('pages a report of a trillion cells, and q ends it', async () => {
    const repl = startRepl();
    const dimensions = ['a', 'b', 'e'].map((name) => `DEFINE ${name} DIMENSION INTEGER; MAINTAIN ${name} ADD 10000`);
    await repl.type(`${dimensions.join('; ')}; REPORT DOWN <a b e> a + b + e\r`, ' more ');
    await repl.print(' ', / 35 +37\n/);
    await repl.type('q', 'prorata>');
    expect(repl.frames.join().length).toBeLessThan(100_000);
  });
});

describe('leaving', () => {
  test('asks about unsaved changes, and can save them', async () => {
    const directory = scratchFolder();
    const repl = startRepl({ directory, file: 'plan.aw', write: true });
    await repl.type('DEFINE n INTEGER; n = 9\r\x04', 'unsaved changes in PLAN');
    await repl.type('n', 'prorata>');
    await repl.type('EXIT\r', 'save and leave');
    await repl.type('s', /^\s*$/);
    const saved = () => newEngine({ directory }).run('AW ATTACH plan; SHOW n');
    await vi.waitFor(() => expect(saved()).toBe('9\n'), { timeout: 60_000, interval: 100 });
  });

  test('says how to keep work that has no file', async () => {
    const repl = startRepl();
    await repl.type(
      'DEFINE n INTEGER\r\x04',
      /no workspace file\. EXPORT ALL[\s\S]*\ny leave and lose them {2}n stay$/,
    );
    await repl.type('s', 'prorata>');
  });

  test('EXIT ends a script, and the REPL commands say where they work', () => {
    const engine = newEngine();
    expect(engine.run('SHOW 1; EXIT; SHOW 2')).toBe('1\n');
    for (const dml of ['BROWSE 1', 'EDIT', 'HISTORY'])
      expect(failureOf(engine, dml).message).toContain('only in the REPL');
  });
});

describe('the terminal', () => {
  test("obeys nothing in a user's text", async () => {
    const repl = startRepl();
    const dml = "DEFINE p DIMENSION TEXT; MAINTAIN p ADD '\\x1b]0;t\\x07' 'b'; DEFINE v DECIMAL <p>; v = 1";
    await repl.print(`${dml}; REPORT v; CHART v; LIMIT p TO 1; SHOW v(p '\\x1b]0;u')\r`, 'is not a value');
    await repl.type('LIMIT p TO \t\x03BROWSE v\r', 'row 1/');
    expect(repl.screen()).toContain('\\x1b]0;t\\x07');
    expect(repl.frames.join()).not.toContain('\x1b]');
  });

  test.each([
    ['', true],
    ['1', false],
  ])("has colour with NO_COLOR='%s': %s", async (value, coloured) => {
    setEnvironment('NO_COLOR', value);
    const repl = startRepl();
    await repl.print('sample\rSHOW nope\rBROWSE budget\r+1\r', 'BY 1');
    expect(/\[3\dm/.test(repl.frames.join())).toBe(coloured);
  });
});
