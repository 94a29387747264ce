// The envelope of a workspace file: a signature, then frames. A frame is the msgpack array [length, checksum, value].
// After the header, each checksum continues the one before, so a frame that is out of place fails too.
// docs/file-format.md is the specification.
import { fstatSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { DmlError } from '../../errors/dml-error.ts';
import { lazyLibrary } from '../../errors/library.ts';
import { intakeKernel, outflowKernel, readAt, writeAt } from '../../kernels/file-blocks.ts';
import { isShared } from '../../kernels/memory.ts';
import type { Pool } from '../../kernels/pool.ts';

declare global {
  /** typed-array-utils expects the browser's name for this. */
  type BufferSource = ArrayBufferView | ArrayBuffer;
}

const msgpack = lazyLibrary<typeof import('msgpackr')>('msgpackr');
const byteViews = lazyLibrary<typeof import('typed-array-utils')>('typed-array-utils');

const FORMAT_VERSION = 1;

/** A msgpack string. Its line break shows up a transfer that has rewritten line ends. */
const SIGNATURE = Buffer.from('\xb2Prorata workspace\n', 'latin1');
const [ARRAY_OF_THREE, UINT32, BIN32] = [0x93, 0xce, 0xc6];
const PREFIX_BYTES = 11;
const BIN_PREFIX_BYTES = 5;
/** The signature and the header of version 1. */
const SHORTEST_OPENING = 113;
export const BLOCK_BYTES = 1 << 20;

/** Fewer blocks are done before a second thread has started. */
const PARALLEL_BLOCKS = 32;

export type Numbers = Float64Array | Int32Array;

export interface Header {
  readonly version: number;
  /** The length of the whole file. */
  readonly bytes: number;
  /** Milliseconds since 1970, in UTC. */
  readonly savedAt: number;
  /** Tells one save from every other. */
  readonly id: string;
}

function plainCodec(): InstanceType<typeof import('msgpackr').Packr> {
  return new (msgpack().Packr)({ useRecords: false, variableMapSize: true, int64AsType: 'number' });
}

function prefixOf(length: number, checksum: number): Buffer {
  const prefix = Buffer.from([ARRAY_OF_THREE, UINT32, 0, 0, 0, 0, UINT32, 0, 0, 0, 0]);
  prefix.writeUInt32BE(length, 2);
  prefix.writeUInt32BE(checksum, 7);
  return prefix;
}

function binPrefixOf(length: number): Buffer {
  const prefix = Buffer.alloc(BIN_PREFIX_BYTES, BIN32);
  prefix.writeUInt32BE(length, 1);
  return prefix;
}

function* blocksOf(numbers: Numbers): Generator<Uint8Array> {
  const step = BLOCK_BYTES / numbers.BYTES_PER_ELEMENT;
  for (let start = 0; start < numbers.length; start += step) {
    yield byteViews().bufferSourceToUint8Array(numbers.subarray(start, start + step));
  }
}

function isWorthThreads(numbers: Numbers): boolean {
  return isShared(numbers) && numbers.byteLength >= PARALLEL_BLOCKS * BLOCK_BYTES;
}

export class FrameWriter {
  private readonly codec = plainCodec();
  private position: number;
  private checksum = 0;

  constructor(
    private readonly descriptor: number,
    private readonly pool: Pool,
    private readonly identity: Pick<Header, 'savedAt' | 'id'>,
  ) {
    this.position = this.opening(0).length;
  }

  value(value: unknown): void {
    const packed = this.codec.pack(value);
    this.checksum = crc32(packed, this.checksum);
    this.append(prefixOf(packed.length, this.checksum), packed);
  }

  numbers(numbers: Numbers): void {
    const { descriptor } = this;
    const blocks = Array.from(blocksOf(numbers), ({ length }) => {
      const [start, lead] = [this.position, binPrefixOf(length)];
      this.position += PREFIX_BYTES + lead.length + length;
      return { start, lead, length, position: this.position - length };
    });
    const job = { descriptor, source: numbers, blockBytes: BLOCK_BYTES, blocks, seed: this.checksum };
    const [{ checksums = [] }, failed] = this.pool.run(outflowKernel, job, blocks.length + 1, isWorthThreads(numbers));
    if (failed) throw Object.assign(new Error(), failed.refusal);
    for (const [block, { start, lead, length }] of blocks.entries()) {
      this.checksum = checksums[block];
      writeAt(descriptor, byteViews().concatUint8Arrays(prefixOf(lead.length + length, this.checksum), lead), start);
    }
  }

  /** Writes the header, now that the length is known. */
  finish(): void {
    const opening = this.opening(this.position);
    this.position = 0;
    this.append(opening);
  }

  /** A BigInt always takes nine bytes, so the header's length does not depend on the file's. */
  private opening(bytes: number): Uint8Array {
    const header = this.codec.pack({ version: FORMAT_VERSION, bytes: BigInt(bytes), ...this.identity });
    return byteViews().concatUint8Arrays(SIGNATURE, prefixOf(header.length, crc32(header)), header);
  }

  private append(...parts: Uint8Array[]): void {
    this.pool.poll();
    for (const part of parts) {
      writeAt(this.descriptor, part, this.position);
      this.position += part.length;
    }
  }
}

/** The file's checksums fail, or hold for contents that make no sense. */
export class Damage extends Error {}

export function damaged(name: string, reason: string, cause?: unknown): DmlError {
  return unusable(`${name} is damaged: ${reason}`, 'Restore it from a backup.', cause);
}

function unusable(message: string, fix: string, cause?: unknown): DmlError {
  return new DmlError(message, { fix, cause, errorName: 'BADWORKSPACE' });
}

export class FrameReader {
  readonly header: Header;
  private readonly codec = plainCodec();
  private readonly size: number;
  private position = 0;
  private checksum = 0;

  /** Refuses a foreign, newer or truncated file, and one whose header is damaged. */
  constructor(
    private readonly descriptor: number,
    private readonly pool: Pool,
    name: string,
  ) {
    this.size = fstatSync(descriptor).size;
    const signature = this.take(Buffer.alloc(Math.min(this.size, SIGNATURE.length)));
    const signed = byteViews().compareUint8Arrays(signature, SIGNATURE.subarray(0, signature.length));
    const header = this.readHeader();
    const truncated = (detail: string): DmlError =>
      unusable(`${name} is truncated: ${detail}`, 'Copy it again, or restore it from a backup.');
    if (!signed && !header) throw unusable(`${name} is not a Prorata workspace`, 'A script is run with INFILE.');
    if (!header && this.size < SHORTEST_OPENING) throw truncated(this.size ? 'it ends in its header' : 'it is empty');
    if (!signed || !header) throw damaged(name, 'its header does not match its checksum');
    if (header.version > FORMAT_VERSION) {
      const versions = `it has format version ${header.version}, and this one reads up to ${FORMAT_VERSION}`;
      throw unusable(`${name} was saved by a newer Prorata: ${versions}`, 'Upgrade Prorata to open it.');
    }
    if (this.size < header.bytes) throw truncated(`it has ${this.size} of its ${header.bytes} bytes`);
    if (this.size !== header.bytes)
      throw damaged(name, `it has ${this.size} bytes, and was saved with ${header.bytes}`);
    [this.header, this.checksum] = [header, 0];
  }

  get done(): boolean {
    return this.position === this.size;
  }

  /** Refuses a count of items that the rest of the file has no room for, before any memory is taken for them. */
  roomFor(count: number, bytesEach: number): number {
    if (Number.isInteger(count) && count >= 0 && count * bytesEach <= this.size - this.position) return count;
    throw new Damage('it claims more than it holds');
  }

  value<Value>(): Value {
    const [length, checksum] = this.prefix();
    const packed = this.take(Buffer.allocUnsafe(length));
    this.checksum = crc32(packed, this.checksum);
    if (this.checksum !== checksum) throw this.mismatch();
    return this.codec.unpack(packed) as Value;
  }

  /** Fills an array straight from the file. */
  numbers<List extends Numbers>(numbers: List): List {
    const blocks = Array.from(blocksOf(numbers), ({ length: bytes }) => {
      const [length, checksum] = this.prefix();
      if (length !== BIN_PREFIX_BYTES + bytes) throw this.mismatch();
      const seed = crc32(this.take(Buffer.alloc(BIN_PREFIX_BYTES)), this.checksum);
      const { position } = this;
      [this.position, this.checksum] = [position + bytes, checksum];
      return { position, seed, checksum };
    });
    const job = { descriptor: this.descriptor, target: numbers, blockBytes: BLOCK_BYTES, blocks };
    const [bad] = this.pool.run(intakeKernel, job, blocks.length, isWorthThreads(numbers));
    if (bad) throw this.mismatch(bad.end);
    return numbers;
  }

  private readHeader(): Header | undefined {
    try {
      return this.value<Header>();
    } catch (error) {
      if (error instanceof Damage) return undefined;
      throw error;
    }
  }

  private prefix(): [length: number, checksum: number] {
    this.pool.poll();
    const prefix = this.take(Buffer.alloc(PREFIX_BYTES));
    const [length, checksum] = [prefix.readUInt32BE(2), prefix.readUInt32BE(7)];
    if (!prefix.equals(prefixOf(length, checksum)) || length > this.size - this.position) throw this.mismatch();
    return [length, checksum];
  }

  private mismatch(end = this.position): Damage {
    return new Damage(`a checksum fails before byte ${end}`);
  }

  private take(bytes: Buffer): Buffer {
    if (!readAt(this.descriptor, bytes, this.position)) throw new Damage('its contents end too early');
    this.position += bytes.length;
    return bytes;
  }
}
