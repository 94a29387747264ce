import { serialOf } from './memory.ts';
import { knownBuffer } from './warm.ts';

/** What a kernel says of one chunk of its job. `stop` keeps later chunks from starting. */
export interface Finding {
  readonly stop?: boolean;
}

/**
 * A loop that runs on one thread or many. `prepare` runs once on each thread; the function that it returns does one
 * chunk. A job is plain data, and whatever the kernel writes to must be shared memory if several threads take part.
 */
export interface Kernel<Job, Found extends Finding> {
  readonly name: string;
  prepare(job: Job): (chunk: number) => Found | undefined;
}

/** The cells of a job's control block. */
export const NEXT_CHUNK = 0;
export const CHUNKS_DONE = 1;

/** What the pool posts to a worker. */
export interface Assignment {
  readonly kernel: string;
  readonly job: unknown;
  readonly chunks: number;
  readonly control: Int32Array;
}

/** What a worker posts back before it counts a chunk as done. */
export interface Report {
  readonly chunk: number;
  readonly found?: Finding;
  readonly failure?: string;
}

/** Leaves no chunk to claim, and counts those that nobody will start as done. */
export function cancel(control: Int32Array, chunks: number): void {
  const unclaimed = chunks - Atomics.exchange(control, NEXT_CHUNK, chunks);
  if (unclaimed > 0) Atomics.add(control, CHUNKS_DONE, unclaimed);
}

interface PackedCells {
  readonly packed: ArrayBufferLike;
  /** For a shared buffer. */
  readonly serial?: number;
  readonly start: number;
  readonly length: number;
}

function mapLeaves(value: unknown, convert: (leaf: object) => unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, convert));
  if (ArrayBuffer.isView(value) || 'packed' in value) return convert(value);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapLeaves(item, convert)]));
}

function packCells({ buffer, byteOffset, length }: Float64Array): PackedCells {
  const serial = buffer instanceof SharedArrayBuffer ? serialOf(buffer) : undefined;
  return { packed: buffer, serial, start: byteOffset, length };
}

/** A view of over 4 GiB arrives cut short, so cells travel as their buffer. */
export function pack(job: unknown): unknown {
  return mapLeaves(job, (leaf) => (leaf instanceof Float64Array ? packCells(leaf) : leaf));
}

/** Leaves that were one array are one again. */
export function unpack(job: unknown): unknown {
  const views = new Map<ArrayBufferLike, Float64Array>();
  return mapLeaves(job, (leaf) => {
    const { packed, serial, start, length } = leaf as PackedCells;
    if (!packed) return leaf;
    const seen = views.get(packed);
    const buffer = serial ? knownBuffer(serial, packed) : packed;
    const view = seen?.byteOffset === start && seen.length === length ? seen : new Float64Array(buffer, start, length);
    views.set(packed, view);
    return view;
  });
}
