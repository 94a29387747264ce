import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { helpTopics, unsupportedNames } from '../dist/index.js';
import { generatedPages, standings } from '../scripts/pages.mjs';
import { failureOf, newEngine } from './transcript.ts';

test.each(Object.entries(generatedPages()))('%s is up to date', (path, text) => {
  expect(readFileSync(path, 'utf8').replaceAll('\r', '') === text, `${path} is stale: run "npm run docs"`).toBe(true);
});

test("each name in Oracle's lists has a record, or a reason for having none", () => {
  const unexplained = standings().filter(({ topic, gap }) => !topic && !gap);
  expect(unexplained.map(({ name }) => name)).toEqual([]);
});

test('HELP explains every record under its name and its abbreviations', () => {
  const engine = newEngine();
  for (const { name, abbreviations = [], signature } of helpTopics()) {
    for (const word of [name, ...abbreviations]) {
      const words = (text) => text.replace(/\s+/g, ' ');
      expect(words(engine.run(`HELP ${word.toLowerCase()}`))).toContain(words(signature));
    }
  }
});

test('HELP lists the headings, and the names under one', () => {
  const engine = newEngine();
  const lines = engine.run('HELP').split('\n');
  for (const { family } of helpTopics()) expect(lines.some((line) => line.startsWith(family))).toBe(true);
  expect(engine.run('HELP time series')).toMatch(/functions:.*\bLAG\b/s);
  expect(engine.run('HELP total()')).toContain('Example:');
  expect(engine.run('DEFINE sales DECIMAL\nLD Net of returns\nHELP sales')).toContain('Net of returns');
  expect(engine.run('HELP permit')).toContain('is not supported');
});

test('HELP keeps within LSIZE', () => {
  const lines = newEngine().run('LSIZE = 50; HELP; HELP LIMIT; HELP time series').split('\n');
  expect(lines.filter((line) => line.length > 50)).toEqual([]);
});

test('HELP suggests what a mistyped or unknown word may mean', () => {
  const engine = newEngine();
  expect(failureOf(engine, 'HELP alocate').fix).toContain('Did you mean ALLOCATE?');
  expect(failureOf(engine, 'HELP logarithm').fix).toContain('LOG10');
});

test('using an unsupported name gives the reason', () => {
  const engine = newEngine();
  engine.run('DEFINE x DECIMAL');
  const uses = {
    command: (name) => `${name} x`,
    function: (name) => `SHOW ${name}(x)`,
    option: (name) => `${name} = 1`,
    property: (name) => `PROPERTY '${name}' 1`,
  };
  for (const { name, kind, reason } of unsupportedNames()) {
    expect(failureOf(engine, uses[kind](name)).message).toBe(`${name} is not supported: ${reason}`);
  }
});

test("an unsupported name is free for a user's object", () => {
  expect(newEngine().run('DEFINE role INTEGER; role = 3; SHOW role')).toBe('3\n');
});

test('the system functions report on this process', () => {
  const engine = newEngine();
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(engine.run('SHOW EVERSION; SHOW SYSINFO(PID)')).toBe(`Prorata ${version}\n${process.pid}\n`);
  expect(engine.run("SHOW RESERVED('and'); SHOW RESERVED('time'); SHOW USERID EQ SYSINFO(USER)")).toBe(
    'yes\nno\nyes\n',
  );
  expect(failureOf(engine, "USERID = 'x'").message).toContain('cannot be set');
});
