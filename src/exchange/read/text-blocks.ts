// A text file as blocks of text, in memory that does not follow its size.
import { fstatSync, readSync } from 'node:fs';
import type { TextDecoder } from 'node:util';
import { DmlError } from '../../errors/dml-error.ts';
import { attempt } from '../../errors/system.ts';
import { charsetOf, DEFAULT_CHARSET, decoderFor } from '../character-sets.ts';

const BLOCK_BYTES = 1 << 20;

export class TextBlocks {
  readonly size: number;
  /** The bytes that have been read. */
  position = 0;
  /** Whether the last call of `next` met the end of the file. */
  isDone = false;
  private readonly block = Buffer.allocUnsafe(BLOCK_BYTES);
  /** Undefined while all has been ASCII, which leaves the encoding open. */
  private decoder: TextDecoder | undefined;

  constructor(
    private readonly name: string,
    private readonly file: number,
    encoding: string | undefined,
  ) {
    this.size = fstatSync(file).size;
    if (encoding !== undefined) this.decoder = decoderFor(encoding, true);
  }

  /** As far as the file has been read. */
  get encoding(): string {
    return this.decoder?.encoding ?? 'utf-8';
  }

  next(): string {
    const bytes = this.nextBytes();
    if (!this.decoder) {
      const charset = charsetOf(bytes) ?? DEFAULT_CHARSET;
      if (charset === 'ascii') return bytes.toString();
      this.decoder = decoderFor(charset, true);
    }
    try {
      return this.decoder.decode(bytes, { stream: !this.isDone });
    } catch (cause) {
      throw new DmlError(`${this.name} is not ${this.encoding.toUpperCase()} text throughout`, {
        fix: "Name its encoding, as in ENCODING 'windows-1252'.",
        cause,
      });
    }
  }

  /** A full block ends with a line, since half a character would mislead the detector. */
  private nextBytes(): Buffer {
    const { block } = this;
    const read = attempt(`read ${this.name}`, () => readSync(this.file, block, 0, BLOCK_BYTES, this.position));
    const length = read < BLOCK_BYTES ? read : block.lastIndexOf('\n') + 1 || block.lastIndexOf('\r') + 1 || read;
    this.position += length;
    this.isDone = length === 0;
    return block.subarray(0, length);
  }
}
