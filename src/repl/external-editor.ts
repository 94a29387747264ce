import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Lets the user's editor have the terminal, and returns what was saved. */
export function editElsewhere(text: string): string {
  const editor = process.env.VISUAL || process.env.EDITOR || (process.platform === 'win32' ? 'notepad' : 'vi');
  const folder = mkdtempSync(join(tmpdir(), 'prorata-'));
  try {
    const file = join(folder, 'edit.dml');
    writeFileSync(file, `${text}\n`);
    // The variable is a shell command, such as `code --wait`.
    const { status } = spawnSync(`${editor} "${file}"`, { shell: true, stdio: 'inherit' });
    if (status !== 0) throw new Error(`${editor} failed, so nothing has changed. EDITOR names the editor.`);
    return readFileSync(file, 'utf8').replaceAll('\r\n', '\n').trimEnd();
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
