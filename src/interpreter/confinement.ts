import { lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { DmlError } from '../errors/dml-error.ts';
import { attempt, ifPossible } from '../errors/system.ts';

/** No system takes a longer one. */
const MAX_PATH_LENGTH = 32_767;

/** Where an absolute path leads, whether or not its last parts exist. A link to nothing leads nowhere that is known. */
function destinationOf(path: string): string | undefined {
  const missing: string[] = [];
  let found = path;
  for (; found !== dirname(found) && !ifPossible(() => lstatSync(found)); found = dirname(found)) {
    missing.unshift(basename(found));
  }
  return ifPossible(() => join(realpathSync.native(found), ...missing));
}

/** The one folder that an engine may read and write in. Links are followed at each use, since files move. */
export class Confinement {
  /** It ends in a separator. */
  private readonly root: string;

  constructor(directory: string) {
    const real = attempt(`use the folder ${directory}`, () => realpathSync.native(directory));
    this.root = join(real, sep);
  }

  /** `name` is what the message calls it. */
  check(name: string, ...paths: string[]): void {
    for (const path of paths) {
      const destination = path.length > MAX_PATH_LENGTH ? undefined : destinationOf(path);
      if (destination !== undefined && (destination + sep).startsWith(this.root)) continue;
      throw new DmlError(`${name} is outside the folder to which this engine is confined`, { errorName: 'FILE' });
    }
  }
}
