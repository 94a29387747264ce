// Files that are read or written a record at a time. Neither kind holds more than a chunk of its file in memory.
import { closeSync, fstatSync, openSync, readSync, writeFileSync } from 'node:fs';
import type { TextDecoder } from 'node:util';
import { DmlError } from '../errors/dml-error.ts';
import { attempt } from '../errors/system.ts';
import { DEFAULT_CHARSET, decoderFor, decodeWhole, encoderFor } from './character-sets.ts';

export const MAX_RECORD_LENGTH = 16_000_000;
const CHUNK_BYTES = 1 << 16;

export interface FileSettings {
  /** As the user gave it. */
  readonly name: string;
  readonly path: string;
  readonly charset?: string;
  /** Its records have a fixed length and no line ends. */
  readonly binary?: boolean;
}

/** The text of a binary record holds one character for each byte. */
export class InputFile {
  /** The record that `next` gave last. */
  record: string | undefined;
  /** How many times it has been read. */
  count = 0;
  /** A read has found nothing more. */
  ended = false;
  recordLength = 80;
  tabStop = 8;
  origin = 'PC';
  private readonly descriptor: number;
  private readonly decoder: TextDecoder;
  private readonly chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  private text = '';
  private offset = 0;
  private drained = false;
  private afterReturn = false;

  constructor(readonly settings: FileSettings) {
    this.decoder = decoderFor(settings.charset ?? DEFAULT_CHARSET);
    this.descriptor = attempt(`open ${settings.name}`, () => openSync(settings.path, 'r'));
    if (!fstatSync(this.descriptor).isDirectory()) return;
    this.close();
    throw new DmlError(`cannot open ${settings.name}: it is a folder`, { errorName: 'FILE' });
  }

  /** Moves to the next record, and gives it without its line end. */
  next(): string | undefined {
    return this.counted(this.settings.binary ? this.take(this.recordLength) : this.line());
  }

  /** The next characters, line ends included, as one record. */
  characters(count: number): string | undefined {
    return this.counted(this.take(count));
  }

  /** Part of a binary record, as text. */
  decode(bytes: string): string {
    return decodeWhole(this.decoder, Buffer.from(bytes, 'latin1'));
  }

  expandTabs(text: string): string {
    const { tabStop } = this;
    if (tabStop === 0 || this.settings.binary || !text.includes('\t')) return text;
    let added = 0;
    return text.replace(/[\t\n]/g, (character, index: number) => {
      if (character === '\n') added = -index - 1;
      const width = character === '\n' ? 0 : tabStop - ((index + added) % tabStop);
      added += Math.max(0, width - 1);
      return width === 0 ? character : ' '.repeat(width);
    });
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private counted(record: string | undefined): string | undefined {
    this.record = record;
    if (record === undefined) {
      this.ended = true;
      return undefined;
    }
    this.count++;
    // The decoder marks bad bytes rather than failing, so that the error has a line and the next line can be read.
    if (!this.settings.charset && /[\ufffd\0]/.test(record) && !this.settings.binary) {
      throw new DmlError(`line ${this.count} of ${this.settings.name} is not UTF-8 text`, {
        fix: "Name its character set in FILEOPEN, such as NLS_CHARSET 'WE8MSWIN1252' or 'AL16UTF16LE'.",
        errorName: 'FILE',
      });
    }
    return record;
  }

  private line(): string | undefined {
    let start = '';
    do {
      const end = this.text.indexOf('\n', this.offset);
      const piece = this.text.slice(this.offset, end < 0 ? undefined : end);
      this.offset += piece.length + 1;
      if (end >= 0) return start + piece;
      start += piece;
      if (start.length > MAX_RECORD_LENGTH) {
        this.fill();
        throw new DmlError(`a line of ${this.settings.name} is longer than ${MAX_RECORD_LENGTH} characters`);
      }
    } while (this.fill());
    return start || undefined;
  }

  private take(count: number): string | undefined {
    let taken = '';
    do {
      const piece = this.text.slice(this.offset, this.offset + count - taken.length);
      this.offset += piece.length;
      taken += piece;
    } while (taken.length < count && this.fill());
    return taken || undefined;
  }

  /** Replaces the text with the next chunk, whose line ends are all line feeds. False at the end of the file. */
  private fill(): boolean {
    [this.text, this.offset] = ['', 0];
    if (this.drained) return false;
    const length = attempt(`read ${this.settings.name}`, () => readSync(this.descriptor, this.chunk));
    const bytes = this.chunk.subarray(0, length);
    this.drained = length === 0;
    if (this.settings.binary) this.text = bytes.toString('latin1');
    else {
      const text = this.decoder.decode(bytes, { stream: length > 0 });
      this.text = text.slice(this.afterReturn && text[0] === '\n' ? 1 : 0).replace(/\r\n?/g, '\n');
      this.afterReturn = text.endsWith('\r');
    }
    return true;
  }
}

export class OutputFile {
  /** How many line ends have been written. */
  lines = 0;
  /** Whether it may hold text back to write more at once. */
  caches = true;
  private readonly descriptor: number;
  private readonly encode: (text: string) => Buffer;
  private pending: (string | Buffer)[] = [];
  private pendingLength = 0;
  private readonly isUtf8: boolean;

  constructor(
    readonly settings: FileSettings,
    appends: boolean,
  ) {
    const { name, path, charset = DEFAULT_CHARSET } = settings;
    this.encode = encoderFor(charset);
    this.isUtf8 = charset === DEFAULT_CHARSET && !settings.binary;
    this.descriptor = attempt(`write ${name}`, () => openSync(path, appends ? 'a' : 'w'));
  }

  write(text: string): void {
    // Only UTF-8 holds every character. Any other is encoded now, so that a refusal comes from the right statement.
    this.hold(this.isUtf8 ? text : this.encode(text));
    for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) this.lines++;
  }

  /** Writes a record of a binary file as it was read. */
  writeBytes(record: string): void {
    this.hold(Buffer.from(record, 'latin1'));
  }

  flush(): void {
    const { pending } = this;
    if (pending.length === 0) return;
    [this.pending, this.pendingLength] = [[], 0];
    const data = this.isUtf8 ? pending.join('') : Buffer.concat(pending as Buffer[]);
    attempt(`write ${this.settings.name}`, () => writeFileSync(this.descriptor, data));
  }

  close(): void {
    try {
      this.flush();
    } finally {
      closeSync(this.descriptor);
    }
  }

  private hold(data: string | Buffer): void {
    this.pending.push(data);
    this.pendingLength += data.length + 1;
    if (!this.caches || this.pendingLength >= CHUNK_BYTES) this.flush();
  }
}
