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
  writeFileSync(join(outside, 'secret.dml'), 'SHOW 1\n');
  writeFileSync(join(inside, 'own.dml'), 'SHOW 2\n');
  symlinkSync(outside, join(inside, 'door'));
  symlinkSync(join(outside, 'secret.dml'), join(inside, 'link.dml'));
  symlinkSync(join(outside, 'new.dml'), join(inside, 'dangling.dml'));
  symlinkSync(join(inside, 'own.dml'), join(outside, 'back.dml'));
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
  "FILECOPY @ 'copy.dml'",
  "FILECOPY 'own.dml' @",
  "FILEMOVE @ 'moved.dml'",
  "FILEMOVE 'own.dml' @",
  'FILEDELETE @',
  'AW CREATE @',
  'AW ATTACH @',
  'AW DELETE @',
  'EXPORT ALL TO FILE @',
];

test.each(USES)('a confined engine refuses every way out in %s', (use) => {
  const { top, inside, outside } = folders();
  const engine = newEngine({ directory: inside, confine: true });
  const names = ['../plans-private/secret.dml', 'sub/../../x.dml', join(outside, 'secret.dml'), 'door/secret.dml'];
  for (const name of [...names, 'door/no/such.dml', 'link.dml', 'dangling.dml', '../plans-private/back.dml']) {
    expect(failureOf(engine, use.replace('@', `'${name}'`)).message, name).toContain('is outside the folder');
  }
  expect(readdirSync(top)).toEqual(['plans', 'plans-private']);
  expect(readdirSync(outside)).toEqual(['back.dml', 'secret.dml']);
  expect(readFileSync(join(outside, 'secret.dml'), 'utf8')).toBe('SHOW 1\n');
});

test('neither CDA nor the methods lead out, and no draft is written beside the folder', () => {
  const engine = newEngine({ directory: folders().inside, confine: true });
  for (const dml of ["CDA '..'", "CDA 'door'", "OUTFILE '.'", "CDA 'sub'; INFILE '../link.dml'"]) {
    expect(failureOf(engine, dml).message).toContain('is outside the folder');
  }
  expect(() => engine.runFile('../link.dml')).toThrow('is outside the folder');
  expect(() => engine.attach('../door/plan.aw', { write: true })).toThrow('is outside the folder');
  expect(failureOf(engine, "CDA '.'; FILEMOVE 'sub' 'other'").message).toContain('not folders');
});

test('inside the folder everything works, also when the folder is named by a link', () => {
  const { top, inside } = folders();
  symlinkSync(inside, join(top, 'alias'));
  symlinkSync('../own.dml', join(inside, 'sub', 'near.dml'));
  const engine = newEngine({ directory: join(top, 'alias'), confine: true });
  expect(engine.run("INFILE 'sub/near.dml'; CDA 'sub'; INFILE '../own.dml'; CDA '.'")).toBe('2\n2\n');
  engine.run('AW CREATE plan; DEFINE x INTEGER; x = 7; UPDATE; AW DETACH plan; AW ATTACH plan');
  expect(engine.evaluate('x').values).toEqual([7]);
});

test('IMPORT, its REJECTS and EXPORT keep to the folder', () => {
  const { inside, outside } = folders();
  for (const file of [join(inside, 'x.csv'), join(outside, 'x.csv')]) writeFileSync(file, 'x\n5\n');
  const engine = newEngine({ directory: inside, confine: true });
  engine.run("DEFINE x INTEGER; IMPORT x FROM FILE 'x.csv'");
  expect(engine.evaluate('x').values).toEqual([5]);
  for (const file of ["'door/x.csv'", "'door/x.xlsx'", "'../x.parquet'", "'x.csv' REJECTS 'door/bad.csv'"]) {
    expect(failureOf(engine, `IMPORT x FROM FILE ${file}`).message).toContain('is outside the folder');
  }
  for (const kind of ['csv', 'xlsx', 'parquet', 'json', 'html']) {
    expect(failureOf(engine, `EXPORT x TO FILE 'door/y.${kind}'`).message).toContain('is outside the folder');
  }
  engine.run("EXPORT x TO FILE 'y.parquet'; x = 0; IMPORT x FROM FILE 'y.parquet'");
  expect(engine.value('x')).toBe(5);
});

test.each([{ confine: true }, { sql: false }])('with %o no query runs', (options) => {
  const { inside } = folders();
  const engine = newEngine({ directory: inside, ...options });
  engine.run('DEFINE x INTEGER; DEFINE d DIMENSION TEXT; DEFINE parent RELATION d <d>');
  const server = `postgres:///none?host=${inside}`;
  for (const dml of [
    "IMPORT x FROM SQL 'SELECT 1 AS x'",
    "IMPORT HIERARCHY parent FROM SQL 'SELECT 1 AS x' LEVELS 'x'",
    'IMPORT x FROM SQL query CONNECT server',
  ]) {
    expect(() => engine.run(dml, { query: 'SELECT 1 AS x', server })).toThrow('SQL is turned off');
  }
});

test('confinement cannot be had together with SQL, or for a missing folder', () => {
  expect(() => new Engine({ confine: true, sql: true })).toThrow('cannot run SQL');
  expect(() => new Engine({ confine: true, directory: join(scratchFolder(), 'none') })).toThrow(
    'cannot use the folder',
  );
});
