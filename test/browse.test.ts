import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { widthOf } from '../dist/index.js';
import { DOWN, RIGHT, startRepl, UP } from './repl.ts';
import { newEngine } from './transcript.ts';

async function browsing(dml = 'BROWSE DOWN store ACROSS product: budget') {
  const repl = startRepl();
  await repl.type(`SAMPLE\r${dml}\r`, 'row 1/');
  return repl;
}

test('spreads a percentage around a held cell, marks what changed, and undoes it', async () => {
  const repl = await browsing();
  await repl.type(`${DOWN}${DOWN}h${UP}${UP}+10%\r`, /▾ TOTAL +24,446\*/);
  expect(repl.screen()).toMatch(/GUILDFORD +3,899# +2,276 /);
  await repl.type('e', 'SUM of its children');
  await repl.type(' u', /▾ TOTAL +22,224/);
  await repl.type('u', 'no edit here to undo');
  await repl.type('y', /▾ TOTAL +24,446/);
  await repl.type(`${DOWN}${DOWN}${RIGHT}5\r`, 'is held, or is under a');
});

test('looks as the manual shows it', async () => {
  const repl = await browsing('BROWSE budget');
  repl.resize(80, 18);
  await repl.type(`${DOWN}${DOWN}h${UP}${UP}+10%\r`, 'BY 10 PERCENT');
  const manual = readFileSync('docs/repl.md', 'utf8').replaceAll('\r', '');
  expect(manual).toContain(`\`\`\`text\n${repl.screen().replace(/ +$/gm, '')}\n\`\`\``);
});

test('turns its edits into a script that a batch run can repeat', async () => {
  const repl = await browsing();
  await repl.type(`30,000\r${RIGHT}-5%\r${DOWN}1\ru`, 'UNDO');
  await repl.print("qHISTORY 'edits.dml'; SHOW 'written' NONL\r", /^written$/m);
  const script = readFileSync(join(repl.directory, 'edits.dml'), 'utf8');
  expect(script).toBe(`SAMPLE
SPREAD budget(store 'TOTAL' product 'TOTAL' month 'JAN03') TO 30000
SPREAD budget(store 'TOTAL' product 'FRUIT' month 'JAN03') BY -5 PERCENT
`);
  const total = "SHOW budget(product 'TOTAL' store 'TOTAL')";
  const printed = newEngine({ batch: true }).run(script + total);
  await repl.print(`${total}\r`, printed.split('\n').at(-2));
  await repl.type(UP.repeat(3), 'prorata> UNDO');
});

test('an arrow applies an edit and moves on, unless it is refused', async () => {
  const repl = await browsing();
  await repl.type(`${DOWN}${DOWN}10${DOWN}20${DOWN}`, /GUILDFORD +10 .*\n +REDHILL +20\*[\s\S]*row 5\/9/);
  await repl.type(`1.2.3${DOWN}`, /not an amount[\s\S]*row 5\/9/);
});

test.each([
  ['.,', '1,234.5', 'TO 1234.5'],
  ['.,', '+ 10 %', 'BY 10 PERCENT'],
  ['.,', '-.5', 'TO -.5'],
  [',.', '1.234', 'TO 1234'],
  [',.', '+1,234', 'BY 1.234'],
  [', ', '1 234,5', 'TO 1234.5'],
  ['.,', '1,5'],
  ['.,', '0,500'],
  ['.,', '1 2'],
  ['.,', '10%'],
  [',.', '1.5'],
])("with the marks '%s', reads %s as the grid would show it", (marks, typed, change) => {
  const engine = newEngine();
  const { assistant } = engine;
  engine.run('DEFINE v DECIMAL; NLS_NUMERIC_CHARACTERS = marks; BROWSE v', { marks });
  const [{ browser }] = assistant.takeRequests();
  if (change) expect(browser.editStatement(typed)).toBe(`SPREAD v ${change}`);
  else expect(() => browser.editStatement(typed)).toThrow('not an amount');
});

test('follows the window as it shrinks', async () => {
  const repl = await browsing();
  repl.resize(30, 9);
  await repl.type('G=', /EASTBOU… +3,999 *\nbudget.* = 3,999/);
  expect(repl.screen().split('\n').length).toBeLessThan(9);
});

test('folds, pivots, turns pages and finds', async () => {
  const repl = await browsing('ALLSTAT; BROWSE DOWN store ACROSS product: budget');
  await repl.type(`${DOWN}\r`, /▸ SURREY.*\n +▾ SUSSEX/);
  await repl.type(' ', 'column 1/1');
  await repl.type(']', 'MONTH ‹ FEB03 ›');
  await repl.type('[x', /STORE +▾ TOTAL +▸ SURREY/);
  await repl.type('/redh\r', /store 'REDHILL' .* = 3,185/);
  await repl.type('c', /STORE .* REDHILL.*\n +MONTH .* JAN03.*\nPRODUCT ◂─+▸/);
  await repl.type('\tp', 'PRODUCT ‹ TOTAL ›');
  await repl.type('?', 'swap rows and columns');
});

test('refuses what it cannot edit, and shows a cell that fails', async () => {
  const repl = await browsing('BROWSE budget / (sales - 20204) budget');
  expect(repl.screen()).toContain('error: division by zero');
  await repl.type('5\r', 'is not a variable');
  await repl.type(`${RIGHT}5x\r`, 'not an amount');
  await repl.type('\x1b[3~', 'is a total, and NA cannot');
});

test('edits text, and values whose names need care', async () => {
  const repl = await browsing(
    "DEFINE n DIMENSION INTEGER; MAINTAIN n ADD 2; DEFINE p DIMENSION TEXT; MAINTAIN p ADD 'O\\'Neil; \\\"x' 'b'; DEFINE t TEXT <n p>; DEFINE v INTEGER <n p>; BROWSE t v",
  );
  await repl.type("=it's\r", /it's +\*/);
  await repl.type(`${RIGHT}${DOWN}h${UP}7\r`, / 7\*/);
});

test('fits any screen and keeps its cursor in view, whatever is pressed', () => {
  const engine = newEngine();
  const { assistant } = engine;
  engine.run("SAMPLE; ALLSTAT; MAINTAIN store ADD '緑茶と抹茶の店'; budget(month 2) = 1234567890");
  const side = fc.constantFrom('down', 'across');
  const step = fc.oneof(
    fc.tuple(fc.constant('move'), side, fc.integer({ min: -9, max: 30 })),
    fc.tuple(fc.constantFrom('pickNext', 'turn'), fc.constantFrom(-1, 1)),
    fc.tuple(fc.constant('place'), fc.constantFrom('down', 'across', 'pages')),
    fc.tuple(fc.constantFrom('fold', 'transpose'), side),
  );
  const check = (steps, width, height) => {
    engine.run('BROWSE budget sales');
    const [{ browser }] = assistant.takeRequests();
    for (const [method, ...args] of steps) {
      browser.pivot[method](...args);
      const lines = browser.draw(width, height);
      expect(lines.length).toBeLessThanOrEqual(height);
      for (const spans of lines) expect(widthOf(spans.map(({ text }) => text).join(''))).toBeLessThanOrEqual(width);
      const cursors = lines.flat().filter(({ roles }) => roles?.includes('cursor'));
      expect(cursors.map(({ text }) => text.trim())).toEqual([
        expect.toBeOneOf([browser.note().value, expect.stringMatching(/^\*+$/)]),
      ]);
    }
  };
  const sizes = [fc.integer({ min: 24, max: 120 }), fc.integer({ min: 8, max: 30 })];
  fc.assert(fc.property(fc.array(step, { maxLength: 25, size: 'max' }), ...sizes, check), { seed: 3, numRuns: 40 });
});
