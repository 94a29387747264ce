import { fstatSync, openSync, readSync } from 'node:fs';
import { DmlError } from '../errors/dml-error.ts';
import type { Source } from '../errors/place.ts';
import { usingFile } from '../errors/replace-file.ts';
import { attempt, sleep } from '../errors/system.ts';
import { DEFAULT_CHARSET, decoderFor, decodeWhole } from '../exchange/character-sets.ts';
import { claimHeap } from '../kernels/heap.ts';
import { sourceOf } from '../language/reader.ts';

/** A script is held as one text, and V8 has none that is much longer. */
const MAX_SCRIPT_BYTES = 500_000_000;
const CHUNK_BYTES = 1 << 16;
const RETRY_MS = 5;

/** A pipe or a device has no size, and may have no end. */
function readToEnd(name: string, descriptor: number): Buffer {
  const chunks: Buffer[] = [];
  const { size } = fstatSync(descriptor);
  for (let total = 0; Math.max(size, total) <= MAX_SCRIPT_BYTES; ) {
    const chunk = Buffer.allocUnsafe(Math.max(size - total, CHUNK_BYTES));
    try {
      const count = readSync(descriptor, chunk);
      if (count === 0) return Buffer.concat(chunks);
      chunks.push(count < chunk.length ? Buffer.from(chunk.subarray(0, count)) : chunk);
      total += count;
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EOF') return Buffer.concat(chunks);
      // The program that set up the pipe may have made it non-blocking.
      if (code !== 'EAGAIN') throw error;
      sleep(RETRY_MS);
    }
  }
  throw new DmlError(`${name} is too long: a script may have at most ${MAX_SCRIPT_BYTES / 1e6} MB`, {
    fix: 'Keep the data in a table, and IMPORT it.',
  });
}

/** Reads a script from a path or a file descriptor. `name` is what messages call it. */
export function readScript(name: string, file: string | number, charset = DEFAULT_CHARSET): Source {
  const read = (descriptor: number): Buffer => readToEnd(name, descriptor);
  const bytes = attempt(`read ${name}`, () =>
    typeof file === 'number' ? read(file) : usingFile(openSync(file, 'r'), read),
  );
  claimHeap(bytes.length);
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
