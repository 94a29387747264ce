import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'vitest';
import { checkTranscript, scratchFolder } from './transcript.ts';

const root = join(import.meta.dirname, 'transcripts');
const scripts = readdirSync(root, { recursive: true }).filter((name) => name.endsWith('.dml'));

for (const name of scripts.sort()) {
  test(name, () => {
    const directory = scratchFolder();
    cpSync(dirname(join(root, name)), directory, { recursive: true, filter: (file) => !file.endsWith('.dml') });
    checkTranscript(readFileSync(join(root, name), 'utf8'), directory);
  });
}
