// FUZZ=100 npx vitest run test/fuzz.test.ts tries a hundred times as many cases, and FUZZ_FROM=n starts at case n.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { scratchFolder } from './transcript.ts';

const { FUZZ = '1', FUZZ_FROM = '0' } = process.env;
const CASES = { parser: 300, scripts: 100, statements: 25, extremes: 20, readers: 40, workspaces: 60 };

test.each(Object.entries(CASES))('fuzzing finds no fault: %s', { timeout: 300_000 * FUZZ }, async (target, cases) => {
  const folder = scratchFolder();
  const args = ['--max-old-space-size=1024', 'test/fuzz/run.mjs', target, FUZZ_FROM, cases * FUZZ, folder];
  const faults = await promisify(execFile)(process.execPath, args).then(
    ({ stdout }) => stdout,
    ({ stdout, stderr }) => `${stdout}It hung or died at ${readFileSync(join(folder, 'input'))}\n${stderr}`,
  );
  expect(faults).toBe('');
});
