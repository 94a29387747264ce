// On the helper thread: DuckDB's vectors, read as the memory that its C API documents, with no object for each row.
import type { DuckDBDataChunk, DuckDBType } from '@duckdb/node-api';
import { lazyLibrary } from '../../errors/library.ts';
import { shortestSingle } from '../../report/number.ts';
import { type Figures, putField } from '../table.ts';
import { TupleTable } from '../tuple-table.ts';

export const duckdb = lazyLibrary<typeof import('@duckdb/node-api')>('@duckdb/node-api');
const bindings = lazyLibrary<typeof import('@duckdb/node-bindings')>('@duckdb/node-bindings');

/** A string takes four words: its length, then its bytes if they fit, or else its first four bytes and its address. */
const STRING_WORDS = 4;
const INLINE_BYTES = 12;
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
};

/** The type as it is stored. */
function storageOf(type: DuckDBType): string {
  if (!(type instanceof duckdb().DuckDBDecimalType)) return duckdb().DuckDBTypeId[type.typeId];
  return type.width <= 4 ? 'SMALLINT' : type.width <= 9 ? 'INTEGER' : type.width <= 18 ? 'BIGINT' : 'HUGEINT';
}

class Vector {
  readonly count: number;
  private readonly handle;
  private readonly validity: Uint8Array | null;

  constructor(
    private readonly chunk: DuckDBDataChunk,
    private readonly column: number,
  ) {
    this.count = chunk.rowCount;
    this.handle = bindings().data_chunk_get_vector(chunk.chunk, column);
    this.validity = bindings().vector_get_validity(this.handle, Math.ceil(this.count / 64) * 8);
  }

  get hasNulls(): boolean {
    return this.validity?.subarray(0, Math.ceil(this.count / 8)).some((bits) => bits !== 0xff) ?? false;
  }

  isNull(row: number): boolean {
    return this.validity !== null && (this.validity[row >> 3] & (1 << (row & 7))) === 0;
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
    return String(this.chunk.getColumnVector(this.column).getItem(row) ?? '');
  }
}

/** Finds the bytes of strings. A call into DuckDB for each long one would cost more than all the rest. */
class Strings {
  /** The string that was last found starts at `start` in `bytes`. */
  bytes: Uint8Array;
  start = 0;
  readonly words: Int32Array;
  private readonly inline: Uint8Array;
  private readonly pages = new Map<number, Uint8Array>();
  private readonly address = new Int32Array(2);

  constructor(vector: Vector) {
    this.words = vector.words(STRING_WORDS);
    this.inline = new Uint8Array(this.words.buffer, this.words.byteOffset, this.words.byteLength);
    this.bytes = this.inline;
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

const RECENT_BITS = 15;

function placeOf(low: number, high: number): number {
  return (Math.imul(low ^ Math.imul(high, 0x85ebca6b), 0x9e3779b1) >>> (32 - RECENT_BITS)) * 3;
}

/** The code + 1 of values of one or two words. Each has one place, so finding it takes no search. */
class Recent {
  private readonly entries = new Int32Array(3 << RECENT_BITS);

  /** Gives the rows from `from` on their codes, and returns the first whose value is not here. */
  recall(words: Int32Array, width: number, from: number, into: Int32Array, first: number): number {
    const { entries } = this;
    let row = from;
    for (let at = from * width; at < words.length; at += width, row++) {
      const place = placeOf(words[at], words[at + width - 1]);
      if (entries[place] !== words[at] || entries[place + 1] !== words[at + width - 1] || entries[place + 2] === 0)
        break;
      into[first + row] = entries[place + 2] - 1;
    }
    return row;
  }

  note(words: Int32Array, width: number, row: number, code: number): void {
    const { entries } = this;
    const place = placeOf(words[row * width], words[row * width + width - 1]);
    entries[place] = words[row * width];
    entries[place + 1] = words[row * width + width - 1];
    entries[place + 2] = code + 1;
  }
}

/** Gives each distinct value of a column its code. */
export class LabelDecoder {
  /** The texts that have been given a code, and are yet to be sent. */
  readonly fresh: string[] = [];
  /** Whether no two values so far can have been given one code. */
  isOneToOne = true;
  private storage: string;
  private width: number | undefined;
  /** The values that have been met, as words. A long string's last two words are a hash, and its bytes are kept. */
  private seen: TupleTable;
  private codes: number[] = [];
  private recent = new Recent();
  private spellings: ReadonlyMap<string, string> | undefined;
  private readonly longs: Uint8Array[] = [];
  private readonly byText = new Map<string, number>();
  private readonly probe = new Int32Array(STRING_WORDS);

  constructor(type: DuckDBType) {
    this.storage = storageOf(type);
    this.width =
      this.storage === 'VARCHAR' ? STRING_WORDS : (WORDS[this.storage] ?? (this.storage in ARRAYS ? 1 : undefined));
    this.seen = new TupleTable(this.width ?? 0);
  }

  /** How many texts have a code, besides the blank. */
  get count(): number {
    return this.byText.size - Number(this.byText.has(''));
  }

  /** From now on the column holds the hashes of these texts. */
  takeHashes(spellings: ReadonlyMap<string, string>): void {
    [this.storage, this.width, this.spellings] = ['UBIGINT', WORDS.UBIGINT, spellings];
    [this.seen, this.codes, this.recent] = [new TupleTable(WORDS.UBIGINT), [], new Recent()];
  }

  decode(chunk: DuckDBDataChunk, column: number, into: Int32Array, first: number): void {
    const vector = new Vector(chunk, column);
    const { width = 0, seen, codes } = this;
    const strings = this.storage === 'VARCHAR' ? new Strings(vector) : undefined;
    const words =
      width === 0
        ? undefined
        : this.storage in WORDS || strings
          ? vector.words(width)
          : new Int32Array(vector.numbers(this.storage));
    const recent = width <= 2 && !vector.hasNulls ? this.recent : undefined;
    for (let row = 0; row < vector.count; row++) {
      if (recent && words) row = recent.recall(words, width, row, into, first);
      if (row === vector.count) break;
      if (vector.isNull(row)) {
        into[first + row] = this.codeOf('');
        continue;
      }
      const isLong = strings && words && words[row * width] > INLINE_BYTES;
      const known = isLong ? this.findLong(strings, row) : words ? seen.add(words, row * width) : -1;
      if (known >= 0 && known < codes.length) into[first + row] = codes[known];
      else {
        const [spelled, { size }] = [vector.text(row), this.byText];
        const text = this.spellings ? this.spellings.get(spelled) : spelled;
        if (text === undefined) throw new Error('it changed while it was being read');
        into[first + row] = this.codeOf(text);
        if (known >= 0) codes.push(into[first + row]);
        if (text !== '' && size === this.byText.size && !this.spellings) this.isOneToOne = false;
      }
      if (recent && words) recent.note(words, width, row, into[first + row]);
    }
  }

  private codeOf(text: string): number {
    let code = this.byText.get(text);
    if (code === undefined) {
      code = this.byText.size;
      this.byText.set(text, code);
      this.fresh.push(text);
    }
    return code;
  }

  /** -1 if another string has the same hash. */
  private findLong(strings: Strings, row: number): number {
    const length = strings.find(row);
    const { bytes, start } = strings;
    let hash = 0;
    for (let at = 0; at < length; at++) hash = Math.imul(hash ^ bytes[start + at], 0x01000193);
    this.probe[0] = length;
    this.probe[2] = hash;
    const known = this.seen.add(this.probe, 0);
    this.longs[known] ??= new Uint8Array(bytes.subarray(start, start + length));
    const kept = this.longs[known];
    for (let at = 0; at < length; at++) if (kept[at] !== bytes[start + at]) return -1;
    return known;
  }
}

const [MINUS, POINT, COMMA, ZERO] = Array.from('-.,0', (character) => character.charCodeAt(0));
const SAFE_DIGITS = 15;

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
        putField(figures, first + row, storage === 'FLOAT' ? shortestSingle(Number(text)) : text);
      }
    }
    if (vector.hasNulls) for (let row = 0; row < count; row++) if (vector.isNull(row)) digits[row] = Number.NaN;
  }

  private decodeWide(vector: Vector, figures: Figures, first: number): void {
    const width = WORDS[this.storage];
    const words = vector.words(width);
    for (let row = 0, at = 0; row < vector.count; row++, at += width) {
      const value = words[at + 1] * 2 ** 32 + (words[at] >>> 0);
      const sign = words[at + 1] >> 31;
      const fits =
        Math.abs(value) <= Number.MAX_SAFE_INTEGER &&
        (width === 2 || (words[at + 2] === sign && words[at + 3] === sign));
      if (fits) figures.digits[first + row] = value;
      else if (!vector.isNull(row)) putField(figures, first + row, vector.text(row));
    }
  }

  private decodeText(vector: Vector, figures: Figures, first: number): void {
    const strings = new Strings(vector);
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
