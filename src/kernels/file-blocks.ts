// Moves an array to or from a file in checksummed blocks.
import { readSync, writeSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import type { Finding, Kernel } from './kernel.ts';

interface Intake {
  readonly descriptor: number;
  readonly target: Float64Array | Int32Array;
  readonly blockBytes: number;
  /** For each block: where it lies in the file, and its CRC-32 before and after it. */
  readonly blocks: readonly { readonly position: number; readonly seed: number; readonly checksum: number }[];
}

export interface BadBlock extends Finding {
  /** The first byte after it. */
  readonly end: number;
}

function blockOf({ buffer, byteOffset, byteLength }: ArrayBufferView, blockBytes: number, block: number): Uint8Array {
  return new Uint8Array(buffer, byteOffset + block * blockBytes, Math.min(blockBytes, byteLength - block * blockBytes));
}

/** A disk that fills up first gives a short write, and the error only on the next. */
export function writeAt(descriptor: number, bytes: Uint8Array, position: number): void {
  for (let done = 0; done < bytes.length; )
    done += writeSync(descriptor, bytes, done, bytes.length - done, position + done);
}

/** Fills as much of `bytes` as the file has from a position on, and says whether that was all. */
export function readAt(descriptor: number, bytes: Uint8Array, position: number): boolean {
  for (let done = 0; done < bytes.length; ) {
    const count = readSync(descriptor, bytes, done, Math.min(bytes.length - done, 2 ** 30), position + done);
    if (count === 0) return false;
    done += count;
  }
  return true;
}

/** Reads and checks the blocks of an array. Most of the time goes in touching fresh pages, which threads can share. */
export const intakeKernel: Kernel<Intake, BadBlock> = {
  name: 'intake',
  prepare:
    ({ descriptor, target, blockBytes, blocks }) =>
    (block) => {
      const { position, seed, checksum } = blocks[block];
      const bytes = blockOf(target, blockBytes, block);
      const isSound = readAt(descriptor, bytes, position) && crc32(bytes, seed) === checksum;
      return isSound ? undefined : { stop: true, end: position + bytes.length };
    },
};

interface Outflow {
  readonly descriptor: number;
  readonly source: Float64Array | Int32Array;
  readonly blockBytes: number;
  /** For each block: where it goes, and the bytes that its checksum takes in before it. */
  readonly blocks: readonly { readonly position: number; readonly lead: Uint8Array }[];
  readonly seed: number;
}

export interface Written extends Finding {
  /** One for each block, each continuing the one before. */
  readonly checksums?: number[];
  readonly refusal?: Pick<NodeJS.ErrnoException, 'errno' | 'code' | 'message'>;
}

/** Chunk 0 takes the checksums, which must go in order, while each later chunk writes one block. */
export const outflowKernel: Kernel<Outflow, Written> = {
  name: 'outflow',
  prepare:
    ({ descriptor, source, blockBytes, blocks, seed }) =>
    (chunk) => {
      if (chunk === 0) {
        const checksums: number[] = [];
        for (const [block, { lead }] of blocks.entries()) {
          checksums.push(crc32(blockOf(source, blockBytes, block), crc32(lead, checksums.at(-1) ?? seed)));
        }
        return { checksums };
      }
      try {
        writeAt(descriptor, blockOf(source, blockBytes, chunk - 1), blocks[chunk - 1].position);
        return undefined;
      } catch (error) {
        const { errno, code, message } = error as NodeJS.ErrnoException;
        return { stop: true, refusal: { errno, code, message } };
      }
    },
};
