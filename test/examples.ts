// Runs the fenced blocks of a page of the manual. docs/architecture.md gives the convention.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { transformSync } from 'esbuild';
import { expect } from 'vitest';
import { DmlError } from '../dist/index.js';
import { newEngine, scratchFolder } from './transcript.ts';

const CONVENTION = 'see "Examples in the manual" in docs/architecture.md';

export function blocksOf(markdown) {
  return Array.from(
    markdown.matchAll(/^( *)```(.*)\n([\s\S]*?)^ *```$/gm),
    ({ 1: indent, 2: info, 3: body, index }) => {
      const [language, ...words] = info.trim().split(/\s+/);
      const marks = Object.fromEntries(words.map((word) => [word.split('=')[0], word.split('=')[1] ?? true]));
      const line = markdown.slice(0, index).split('\n').length;
      return { language, marks, line, text: body.replace(new RegExp(`^${indent}`, 'gm'), '') };
    },
  );
}

/** A folder as a user has it: the samples, the package and its command. */
export function usersFolder() {
  const folder = scratchFolder();
  for (const samples of ['dml', 'workspaces']) cpSync(samples, join(folder, samples), { recursive: true });
  mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true });
  symlinkSync(resolve('.'), join(folder, 'node_modules/prorata'), 'junction');
  const command = `#!/bin/sh\nexec "${process.execPath}" "${resolve('dist/prorata.js')}" "$@"\n`;
  writeFileSync(join(folder, 'node_modules/.bin/prorata'), command, { mode: 0o755 });
  return folder;
}

const linesOf = (text) => text.split('\n').flatMap((line) => line.trim().replace(/\s+/g, ' ') || []);

function expectOutput(printed, wanted, where) {
  const pieces = linesOf(wanted)
    .join('\n')
    .split(/\n?\.\.\.\n?/);
  const pattern = pieces.map((piece) => piece.replace(/[^\w\s]/g, '\\$&')).join('[^]*');
  if (!new RegExp(`^${pattern}$`).test(linesOf(printed).join('\n'))) expect(printed, where).toBe(wanted);
}

export class Page {
  directory = usersFolder();
  engine;
  printed = '';
  program = { text: '', printed: '' };

  dml({ text, marks }) {
    const print = (more) => {
      this.printed += more;
    };
    if (!marks.continued) {
      this.engine?.close();
      this.engine = newEngine({ directory: this.directory, onOutput: print, onNotice: (line) => print(`${line}\n`) });
    }
    if (marks.on) this.engine.runFile(`dml/${marks.on}.dml`);
    this.printed = '';
    try {
      this.engine.run(text);
      return { printed: this.printed, failed: false };
    } catch (error) {
      if (!(error instanceof DmlError) || error.message.startsWith('internal error')) throw error.cause ?? error;
      return { printed: `${this.printed}${error.describe()}\n`, failed: true };
    }
  }

  /** A continued block runs with those before it, whose output it is not asked for again. */
  typescript({ text, marks }) {
    const before = marks.continued ? this.program : { text: '', printed: '' };
    const { code } = transformSync(before.text + text, { loader: 'ts', target: 'node20' });
    writeFileSync(join(this.directory, 'example.mjs'), code);
    const { printed, failed } = this.spawn(process.execPath, ['example.mjs']);
    this.program = { text: before.text + text, printed };
    return { printed: printed.slice(before.printed.length), failed };
  }

  spawn(command, args) {
    const PATH = join(this.directory, 'node_modules/.bin') + delimiter + process.env.PATH;
    const env = { ...process.env, PATH, FORCE_COLOR: undefined };
    const { status, stdout, stderr } = spawnSync(command, args, { cwd: this.directory, env, timeout: 100_000 });
    return { printed: `${stdout}${stderr}`, failed: status !== 0 };
  }

  /** Nothing for a block that is only shown. */
  run(block, where) {
    const { language, marks, text } = block;
    expect(language, `${where} must name its language: ${CONVENTION}`).not.toBe('');
    if (marks.file) {
      mkdirSync(dirname(join(this.directory, marks.file)), { recursive: true });
      writeFileSync(join(this.directory, marks.file), text);
    } else if (language === 'dml') return this.dml(block);
    else if (language === 'ts' || language === 'js') return this.typescript(block);
    else if (language === 'sh' && marks.run) return this.spawn('sh', ['-ec', `exec 2>&1\n${text}`]);
  }

  check(name, markdown) {
    const blocks = blocksOf(markdown);
    blocks.forEach((block, index) => {
      const where = `${name}:${block.line}`;
      const result = this.run(block, where);
      if (!result) return;
      expect(result.failed, `${where} printed:\n${result.printed}`).toBe(Boolean(block.marks.fails));
      if (blocks[index + 1]?.language === 'output') expectOutput(result.printed, blocks[index + 1].text, where);
    });
  }
}
