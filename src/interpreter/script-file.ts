import { readFileSync } from 'node:fs';
import { DmlError } from '../errors/dml-error.ts';
import type { Source } from '../errors/place.ts';
import { attempt } from '../errors/system.ts';
import { DEFAULT_CHARSET, decoderFor, decodeWhole } from '../exchange/character-sets.ts';
import { sourceOf } from '../language/reader.ts';

/** Reads a script from a path or a file descriptor. `name` is what messages call it. */
export function readScript(name: string, file: string | number, charset = DEFAULT_CHARSET): Source {
  const bytes = attempt(`read ${name}`, () => readFileSync(file));
  const decoder = decoderFor(charset, true);
  try {
    return sourceOf(name, decodeWhole(decoder, bytes));
  } catch (cause) {
    throw new DmlError(`${name} is not ${decoder.encoding.toUpperCase()} text`, {
      fix: 'Save it with the UTF-8 encoding.',
      cause,
    });
  }
}
