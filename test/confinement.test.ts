import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Engine } from '../dist/index.js';
import { failureOf, newEngine, scratchFolder } from './transcript.ts';

/** A confined folder, with links out of it, beside a private one whose name starts the same. */
function folders() {
  const top = scratchFolder();
  const [inside, outside] = [join(top, 'plans'), join(top, 'plans-private')];
  for (const folder of [inside, outside, join(inside, 'sub')]) mkdirSync(folder);
  writeFileSync(join(outside, 'secret.csv'), 'SHOW 1\n');
  writeFileSync(join(inside, 'own.csv'), 'SHOW 2\n');
  symlinkSync(outside, join(inside, 'door'));
  symlinkSync(join(outside, 'secret.csv'), join(inside, 'link.csv'));
  symlinkSync(join(outside, 'new.csv'), join(inside, 'dangling.csv'));
  symlinkSync(join(inside, 'own.csv'), join(outside, 'back.csv'));
  return { top, inside, outside };
}

const USES = [
  'INFILE @',
  'OUTFILE @',
  'OUTFILE APPEND @',
  'LOG @',
  'DBGOUTFILE @',
  'SHOW FILEOPEN(@ READ)',
  'SHOW FILEOPEN(@ WRITE)',
  'SHOW FILEQUERY(@ EXISTS)',
  "FILECOPY @ 'copy.csv'",
  "FILECOPY 'own.csv' @",
  "FILEMOVE @ 'moved.csv'",
  "FILEMOVE 'own.csv' @",
  'FILEDELETE @',
  'AW CREATE @',
  'AW ATTACH @',
  'AW DELETE @',
  'EXPORT ALL TO FILE @',
];

test.each(USES)('a confined engine refuses every way out in %s', (use) => {
  const { top, inside, outside } = folders();
  const engine = newEngine({ directory: inside, confine: true });
  const names = ['../plans-private/secret.csv', 'sub/../../x.csv', join(outside, 'secret.csv'), 'door/secret.csv'];
  for (const name of [...names, 'door/no/such.csv', 'link.csv', 'dangling.csv', '../plans-private/back.csv']) {
    expect(failureOf(engine, use.replace('@', `'${name}'`)).message, name).toContain('is outside the folder');
  }
  expect(readdirSync(top)).toEqual(['plans', 'plans-private']);
  expect(readdirSync(outside)).toEqual(['back.csv', 'secret.csv']);
  expect(readFileSync(join(outside, 'secret.csv'), 'utf8')).toBe('SHOW 1\n');
});

test('neither CDA nor the methods lead out, and no draft is written beside the folder', () => {
  const engine = newEngine({ directory: folders().inside, confine: true });
  for (const dml of ["CDA '..'", "CDA 'door'", "EXPORT ALL TO FILE '.'", "CDA 'sub'; INFILE '../link.csv'"]) {
    expect(failureOf(engine, dml).message).toContain('is outside the folder');
  }
  expect(() => engine.runFile('../link.csv')).toThrow('is outside the folder');
  expect(() => engine.attach('../door/plan.aw', { write: true })).toThrow('is outside the folder');
});

test('inside the folder everything works, also when the folder is named by a link', () => {
  const { top, inside } = folders();
  symlinkSync(inside, join(top, 'alias'));
  symlinkSync('../own.csv', join(inside, 'sub', 'near.csv'));
  const engine = newEngine({ directory: join(top, 'alias'), confine: true });
  expect(engine.run("INFILE 'sub/near.csv'; CDA 'sub'; INFILE '../own.csv'; CDA '.'")).toBe('2\n2\n');
  engine.run('AW CREATE plan; DEFINE x INTEGER; x = 7; UPDATE; AW DETACH plan; AW ATTACH plan');
  expect(engine.evaluate('x').values).toEqual([7]);
});

test('confinement cannot be had together with SQL, or for a missing folder', () => {
  expect(() => new Engine({ confine: true, sql: true })).toThrow('cannot run SQL');
  expect(() => new Engine({ confine: true, directory: join(scratchFolder(), 'none') })).toThrow(
    'cannot use the folder',
  );
});
