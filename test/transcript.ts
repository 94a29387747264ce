// A transcript is a script whose comments say what it prints:
//   "=> text           the next non-blank line of output
//   "=> notice: word   some notice holds the word
//   "=> error: word    the script ends in an error whose message holds the word
// Spacing, letter case and rules of hyphens do not count, and a number compares to the decimals written.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { DmlError, Engine } from '../dist/index.js';

/** A folder that lasts for the running test. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'prorata-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** An engine that lasts for the running test. */
export function newEngine(options = {}) {
  const engine = new Engine(options);
  onTestFinished(() => engine.close());
  return engine;
}

/** The error that a script ends in. */
export function failureOf(engine, dml) {
  try {
    engine.run(dml);
  } catch (error) {
    if (error instanceof DmlError && !error.message.startsWith('internal error')) return error;
    throw error.cause ?? error;
  }
  throw new Error(`no error from: ${dml}`);
}

const tidy = (line) => line.replace(/--+/g, ' ').trim().split(/\s+/).join(' ').toLowerCase();
const asNumber = (text) => (/^-?[\d,]*\.?\d+$/.test(text) ? Number(text.replaceAll(',', '')) : Number.NaN);

function agrees(printed, wanted) {
  const places = wanted.split('.')[1]?.length;
  return Math.abs(asNumber(printed) - asNumber(wanted)) <= (places ? 0.500001 / 10 ** places : 0);
}

export function checkTranscript(dml, directory = scratchFolder()) {
  const marks = [...dml.matchAll(/"=> ?(?:(error|notice): )?(.*)/g)];
  const marked = (kind) => marks.filter((mark) => mark[1] === kind).map((mark) => tidy(mark[2]));
  expect(marks.length, 'a transcript must expect something').toBeGreaterThan(0);

  let output = '';
  const notices = [];
  const onOutput = (text) => {
    output += text;
  };
  const engine = newEngine({ directory, onOutput, onNotice: (line) => notices.push(line) });
  const [error] = marked('error');
  if (error) expect(tidy(failureOf(engine, dml).message)).toContain(error);
  else {
    try {
      engine.run(dml);
    } catch (failure) {
      throw new Error(failure.describe(), { cause: failure.cause });
    }
  }

  const wanted = marked(undefined).filter(Boolean);
  const printed = output.split('\n').map(tidy).filter(Boolean);
  expect(printed.map((line, at) => (agrees(line, wanted[at] ?? '') ? wanted[at] : line))).toEqual(wanted);
  for (const word of marked('notice')) expect(tidy(notices.join(' '))).toContain(word);
}

/** Runs the command. `flags` are for Node. */
export function prorata(args, { flags = [], input = '', ...options } = {}) {
  const command = [...flags, resolve('dist/prorata.js'), ...args];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, {
    encoding: 'utf8',
    input,
    timeout: 100_000,
    ...options,
  });
  return { status, stdout, stderr };
}
