// On the helper thread: DuckDB's vectors, read as the memory that its C API documents, with no object for each row.
import type { DuckDBDataChunk, DuckDBType } from '@duckdb/node-api';
import { lazyLibrary } from '../../errors/library.ts';
import { shortestSingle } from '../../report/number.ts';
import { type Figures, putField } from '../table.ts';
import { KnownValues } from './known-values.ts';

export const duckdb = lazyLibrary<typeof import('@duckdb/node-api')>('./duckdb-api.cjs');
const bindings = lazyLibrary<typeof import('@duckdb/node-bindings')>('@duckdb/node-bindings');

/** A string takes four words: its length, then its bytes if they fit, or else its first four bytes and its address. */
const STRING_WORDS = 4;
export const INLINE_BYTES = 12;
/** No system maps memory in smaller pages, so all of a page can be read if a string starts in it. */
const PAGE_BYTES = 4096;

const ARRAYS = {
  BOOLEAN: Uint8Array,
  TINYINT: Int8Array,
  UTINYINT: Uint8Array,
  SMALLINT: Int16Array,
  USMALLINT: Uint16Array,
  INTEGER: Int32Array,
  UINTEGER: Uint32Array,
  DOUBLE: Float64Array,
} as const;

/** The words of 32 bits that a value takes, for the types whose values are equal when their words are. */
const WORDS: Readonly<Record<string, number>> = {
  INTEGER: 1,
  DATE: 1,
  BIGINT: 2,
  UBIGINT: 2,
  DOUBLE: 2,
  TIMESTAMP: 2,
  HUGEINT: 4,
  VARCHAR: STRING_WORDS,
};

/** The type as it is stored. */
function storageOf(type: DuckDBType): string {
  if (!(type instanceof duckdb().DuckDBDecimalType)) return duckdb().DuckDBTypeId[type.typeId];
  return type.width <= 4 ? 'SMALLINT' : type.width <= 9 ? 'INTEGER' : type.width <= 18 ? 'BIGINT' : 'HUGEINT';
}

/** The most rows in one of DuckDB's chunks. */
export const CHUNK_ROWS = 2048;
const ALL_VALID = Buffer.alloc(CHUNK_ROWS / 8, 0xff);

export class Vector {
  readonly count: number;
  private readonly handle;
  /** Null if every row has a value. */
  private readonly validity: Uint8Array | null;

  constructor(
    private readonly chunk: DuckDBDataChunk,
    private readonly column: number,
  ) {
    this.count = chunk.rowCount;
    this.handle = bindings().data_chunk_get_vector(chunk.chunk, column);
    const validity = bindings().vector_get_validity(this.handle, Math.ceil(this.count / 64) * 8);
    const whole = this.count >> 3;
    const isLastValid = this.count % 8 === 0 || (~(validity?.[whole] ?? -1) & ((1 << (this.count % 8)) - 1)) === 0;
    this.validity =
      validity && !(isLastValid && ALL_VALID.compare(validity, 0, whole, 0, whole) === 0) ? validity : null;
  }

  get hasNulls(): boolean {
    return this.validity !== null;
  }

  isNull(row: number): boolean {
    return this.validity !== null && (this.validity[row >> 3] & (1 << (row & 7))) === 0;
  }

  /** Gives the rows that are null this value. */
  putForNulls(into: Int32Array | Float64Array, value: number): void {
    const { validity, count } = this;
    for (let first = 0; validity && first < count; first += 8) {
      if (validity[first >> 3] === 0xff) continue;
      for (let row = first; row < Math.min(first + 8, count); row++) if (this.isNull(row)) into[row] = value;
    }
  }

  bytes(width: number): Uint8Array {
    return bindings().vector_get_data(this.handle, this.count * width);
  }

  words(width: number): Int32Array {
    const { buffer, byteOffset } = this.bytes(width * 4);
    return new Int32Array(buffer, byteOffset, this.count * width);
  }

  numbers(storage: string): ArrayLike<number> {
    const Kind = ARRAYS[storage as keyof typeof ARRAYS];
    const { buffer, byteOffset } = this.bytes(Kind.BYTES_PER_ELEMENT);
    return new Kind(buffer as ArrayBuffer, byteOffset, this.count);
  }

  /** The slow way, which suits any type. */
  text(row: number): string {
    const vector = this.chunk.getColumnVector(this.column);
    const item = vector.getItem(row) ?? '';
    return String(item && vector instanceof duckdb().DuckDBFloatVector ? shortestSingle(item as number) : item);
  }
}

/** Finds the bytes of strings. A call into DuckDB for each long one would cost more than all the rest. */
class Strings {
  /** The string that was last found starts at `start` in `bytes`. */
  bytes: Uint8Array;
  start = 0;
  private readonly inline: Uint8Array;
  private readonly pages = new Map<number, Uint8Array>();
  private readonly address = new Int32Array(2);

  constructor(private readonly words: Int32Array) {
    this.inline = new Uint8Array(this.words.buffer, this.words.byteOffset, this.words.byteLength);
    this.bytes = this.inline;
  }

  isLong(row: number): boolean {
    return this.words[row * STRING_WORDS] > INLINE_BYTES;
  }

  /** Whether a long string has the very bytes of the row above, as those from a file's dictionary do. */
  isShared(row: number): boolean {
    const { words } = this;
    const at = row * STRING_WORDS;
    return words[at + 2] === words[at - 2] && words[at + 3] === words[at - 1] && words[at] === words[at - 4];
  }

  /** Returns the length. */
  find(row: number): number {
    const at = row * STRING_WORDS;
    const length = this.words[at];
    if (length <= INLINE_BYTES) {
      this.bytes = this.inline;
      this.start = at * 4 + 4;
      return length;
    }
    const [low, high] = [this.words[at + 2], this.words[at + 3]];
    this.start = low & (PAGE_BYTES - 1);
    const page = high * 2 ** 20 + (low >>> 12);
    let bytes = this.pages.get(page);
    if (!bytes || bytes.length < this.start + length) {
      this.address[0] = low - this.start;
      this.address[1] = high;
      bytes = bindings().get_data_from_pointer(this.address.buffer, 0, Math.max(PAGE_BYTES, this.start + length));
      this.pages.set(page, bytes);
    }
    this.bytes = bytes;
    return length;
  }
}

export interface NameDecoder {
  /** The texts that have been given a code, and are yet to be sent. */
  readonly fresh: string[];
  /** Whether no two values so far can have been given one code. */
  readonly isOneToOne: boolean;
  decode(chunk: DuckDBDataChunk, column: number, codes: Int32Array, first: number): void;
}

/** Gives each distinct value of a column its code. */
export class LabelDecoder implements NameDecoder {
  readonly fresh: string[] = [];
  isOneToOne = true;
  private readonly storage: string;
  /** The code of each value that has been met, but for long strings. Its width is 0 for a type that goes by its text. */
  private readonly known: KnownValues;
  /** By a hash of its bytes, the first long string that had it. */
  private readonly longs = new Map<number, { readonly bytes: Uint8Array; readonly code: number }>();
  private readonly byText = new Map<string, number>();

  constructor(type: DuckDBType) {
    this.storage = storageOf(type);
    this.known = new KnownValues(WORDS[this.storage] ?? Number(this.storage in ARRAYS));
  }

  decode(chunk: DuckDBDataChunk, column: number, codes: Int32Array, first: number): void {
    const vector = new Vector(chunk, column);
    const { known, storage } = this;
    const into = codes.subarray(first, first + vector.count);
    const blank = vector.hasNulls ? this.codeOf('') : -1;
    if (known.width === 0) for (let row = 0; row < into.length; row++) into[row] = this.meet(vector, row);
    else {
      const words = storage in WORDS ? vector.words(known.width) : new Int32Array(vector.numbers(storage));
      const strings = storage === 'VARCHAR' ? new Strings(words) : undefined;
      for (let row = known.recall(words, 0, into); row < into.length; row = known.recall(words, row + 1, into)) {
        if (vector.isNull(row)) continue;
        if (!strings?.isLong(row)) {
          into[row] = this.meet(vector, row);
          known.note(words, row, into[row]);
        } else if (row > 0 && strings.isShared(row) && !vector.isNull(row - 1)) into[row] = into[row - 1];
        else into[row] = this.codeOfLong(vector, strings, row);
      }
    }
    vector.putForNulls(into, blank);
  }

  has(text: string): boolean {
    return this.byText.has(text);
  }

  codeOf(text: string): number {
    let code = this.byText.get(text);
    if (code === undefined) {
      code = this.byText.size;
      this.byText.set(text, code);
      this.fresh.push(text);
    }
    return code;
  }

  private meet(vector: Vector, row: number): number {
    const [text, count] = [vector.text(row), this.byText.size];
    const code = this.codeOf(text);
    if (text !== '' && code < count) this.isOneToOne = false;
    return code;
  }

  private codeOfLong(vector: Vector, strings: Strings, row: number): number {
    const length = strings.find(row);
    const { bytes, start } = strings;
    let hash = 0;
    for (let at = 0; at < length; at++) hash = Math.imul(hash ^ bytes[start + at], 0x01000193);
    const kept = this.longs.get(hash >> 1);
    if (!kept) {
      const code = this.meet(vector, row);
      this.longs.set(hash >> 1, { bytes: new Uint8Array(bytes.subarray(start, start + length)), code });
      return code;
    }
    let same = 0;
    while (same < length && kept.bytes[same] === bytes[start + same]) same++;
    return same === length && same === kept.bytes.length ? kept.code : this.codeOf(vector.text(row));
  }
}

const [MINUS, POINT, COMMA, ZERO] = Array.from('-.,0', (character) => character.charCodeAt(0));
const SAFE_DIGITS = 15;

/** Reads integers of two or four words from `from` on, and returns the first that a double may not hold. */
function narrow(words: Int32Array, width: number, from: number, into: Float64Array): number {
  for (let row = from, at = from * width; row < into.length; row++, at += width) {
    const high = words[at + 1];
    const sign = high >> 31;
    if (high >> 20 !== sign || (width > 2 && (words[at + 2] !== sign || words[at + 3] !== sign))) return row;
    into[row] = high * 4294967296 + (words[at] >>> 0);
  }
  return into.length;
}

/** Reads a column of amounts. Text that is anything but a plain number is left to the binder. */
export class FigureDecoder {
  private readonly storage: string;
  private readonly scale: number;
  /** The decimal mark, once a plain number has left no doubt of it. */
  private mark = 0;

  constructor(
    private readonly column: number,
    type: DuckDBType,
  ) {
    this.storage = storageOf(type);
    this.scale = type instanceof duckdb().DuckDBDecimalType ? type.scale : 0;
  }

  decode(chunk: DuckDBDataChunk, figures: Figures, first: number): void {
    const vector = new Vector(chunk, this.column);
    const { storage } = this;
    const { count } = vector;
    const digits = figures.digits.subarray(first, first + count);
    figures.places.fill(this.scale, first, first + count);
    if (storage === 'VARCHAR') this.decodeText(vector, figures, first);
    else if (storage === 'BIGINT' || storage === 'HUGEINT') this.decodeWide(vector, figures, first);
    else if (storage in ARRAYS) digits.set(vector.numbers(storage));
    else {
      for (let row = 0; row < count; row++) {
        const text = vector.text(row);
        putField(figures, first + row, storage === 'FLOAT' ? Number(text) : text);
      }
    }
    vector.putForNulls(digits, Number.NaN);
  }

  private decodeWide(vector: Vector, figures: Figures, first: number): void {
    figures.isExact = true;
    const width = WORDS[this.storage];
    const [words, digits] = [vector.words(width), figures.digits.subarray(first, first + vector.count)];
    for (let row = narrow(words, width, 0, digits); row < vector.count; row = narrow(words, width, row + 1, digits)) {
      if (!vector.isNull(row)) putField(figures, first + row, vector.text(row));
    }
  }

  private decodeText(vector: Vector, figures: Figures, first: number): void {
    const strings = new Strings(vector.words(STRING_WORDS));
    for (let row = 0; row < vector.count; row++) {
      if (vector.isNull(row)) continue;
      const length = strings.find(row);
      if (!this.readPlain(strings, length, figures, first + row)) putField(figures, first + row, vector.text(row));
    }
    if (this.mark) figures.mark = String.fromCharCode(this.mark);
  }

  private readPlain({ bytes, start }: Strings, length: number, figures: Figures, row: number): boolean {
    const end = start + length;
    const from = bytes[start] === MINUS ? start + 1 : start;
    if (from >= end || end - from > SAFE_DIGITS) return false;
    let [value, markAt] = [0, -1];
    for (let at = from; at < end; at++) {
      const digit = bytes[at] - ZERO;
      if (digit >= 0 && digit <= 9) value = value * 10 + digit;
      else if (markAt < 0 && at > from && at < end - 1) markAt = at;
      else return false;
    }
    if (markAt >= 0) {
      const [mark, places] = [bytes[markAt], end - markAt - 1];
      if (this.mark === 0 && (mark === POINT || mark === COMMA) && (places !== 3 || markAt - from > 3))
        this.mark = mark;
      if (mark !== this.mark || mark === 0) return false;
      figures.places[row] = places;
    }
    figures.digits[row] = from > start ? 0 - value : value;
    return true;
  }
}
