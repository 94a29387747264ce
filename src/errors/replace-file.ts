import * as fs from 'node:fs';
import { ifPossible } from './system.ts';

export function usingFile<Result>(descriptor: number, work: (descriptor: number) => Result): Result {
  try {
    return work(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/**
 * Writes a draft, syncs it, and renames it over the file, whose owner and mode it takes. Whatever fails, the file is
 * either as it was or wholly new. `draft` must be on the same file system; `check` may still refuse at the last moment.
 */
export function replaceFile(
  file: string,
  write: (descriptor: number) => void,
  { draft, check }: { draft?: string; check?: () => void } = {},
): void {
  const path = ifPossible(() => fs.realpathSync(file)) ?? file;
  const temporary = draft ?? `${path}.${process.pid}-${Math.random().toString(36).slice(2)}.tmp`;
  const old = ifPossible(() => fs.statSync(path));
  // A rename asks nothing of the file that it replaces.
  if (old) fs.accessSync(path, fs.constants.W_OK);
  try {
    usingFile(fs.openSync(temporary, 'wx', old ? 0o600 : 0o666), (descriptor) => {
      write(descriptor);
      if (old) {
        ifPossible(() => fs.fchownSync(descriptor, -1, old.gid));
        ifPossible(() => fs.fchownSync(descriptor, old.uid, -1));
        ifPossible(() => fs.fchmodSync(descriptor, old.mode));
      }
      fs.fsyncSync(descriptor);
    });
    check?.();
    // Whoever lets go of the old file last pays for freeing it, and a close can do that in the background.
    const held = old?.isFile() && process.platform !== 'win32' ? ifPossible(() => fs.openSync(path, 'r')) : undefined;
    try {
      fs.renameSync(temporary, path);
    } finally {
      if (held !== undefined) fs.close(held, () => {});
    }
  } catch (error) {
    ifPossible(() => fs.unlinkSync(temporary));
    throw error;
  }
}
