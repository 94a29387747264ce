import { expect, test } from 'vitest';
import { failureOf, newEngine } from './transcript.ts';

test('a script from DOS runs, and its programs hold no carriage returns', () => {
  const script =
    '\ufeffDEFINE hello PROGRAM\r\nPROGRAM\r\nSHOW 1 + -\r\n2\r\nSHOW 4\r\nEND\r\nhello\r\nDESCRIBE hello\r\n\x1a';
  expect(newEngine().run(script)).toContain('3\n4\nDEFINE HELLO PROGRAM\nPROGRAM\nSHOW 1 + -\n2\nSHOW 4\nEND');
});

test.each([
  ['LIMIT store TO "York"', 'A double quote starts a comment'],
  ['SHOW sales(store "York")', 'A double quote starts a comment'],
  ['LIMIT store TO Yrok', "Did you mean 'York'?"],
  ['SHOW plan!sales', 'No workspace named PLAN is attached'],
  ['desc sales', 'Did you mean DESCRIBE?'],
  ['DEFINE cost FLOAT', 'expected a data type'],
  ['DEFINE cost DECIMAL (store)', 'expected dimensions between < and >'],
  ["MAINTAIN store ADD 'King''s Lynn'", 'Write an apostrophe as'],
])('%s says what to do', (mistake, advice) => {
  const engine = newEngine();
  engine.run("DEFINE store DIMENSION TEXT; MAINTAIN store ADD 'York'; DEFINE sales DECIMAL <store>");
  expect(failureOf(engine, mistake).describe()).toContain(advice);
});
