import { readSync } from 'node:fs';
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
      const start = block * blockBytes;
      const bytes = new Uint8Array(
        target.buffer,
        target.byteOffset + start,
        Math.min(blockBytes, target.byteLength - start),
      );
      const isSound = readAt(descriptor, bytes, position) && crc32(bytes, seed) === checksum;
      return isSound ? undefined : { stop: true, end: position + bytes.length };
    },
};
