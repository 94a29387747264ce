import { readFileSync } from 'node:fs';
import { DmlError } from '../errors/dml-error.ts';
import type { Source } from '../errors/place.ts';
import { attempt } from '../errors/system.ts';
import { sourceOf } from '../language/reader.ts';

/** Reads a script from a path or a file descriptor. `name` is what messages call it. */
export function readScript(name: string, file: string | number): Source {
  const bytes = attempt(`read ${name}`, () => readFileSync(file));
  try {
    return sourceOf(name, new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch (cause) {
    throw new DmlError(`${name} is not UTF-8 text`, { fix: 'Save it with the UTF-8 encoding.', cause });
  }
}
