// Each step along one axis of the result is a blend of some steps along the same axis of the source.

import { EXACT_LIMIT, Fault, type FaultKind } from './arithmetic.ts';
import { specialised } from './generate.ts';
import type { Finding, Kernel } from './kernel.ts';
import { laneOffset, offsetAt, product } from './lanes.ts';
import { isShared } from './memory.ts';
import { PARALLEL_CELLS, type Pool } from './pool.ts';
import type { Operand } from './sweep.ts';

/** Step `s` of the result takes the terms from `starts[s]` up to `starts[s + 1]`. */
export interface Blend {
  /** `sum` adds the values and `mean` averages them. With weights, a value counts by its `share` in its `whole`. */
  readonly kind: 'sum' | 'mean';
  readonly weighted: boolean;
  readonly starts: Int32Array;
  /** By term: its step in the source. */
  readonly steps: Int32Array;
  readonly shares: Int32Array;
  readonly wholes: Int32Array;
  readonly skipsNA: boolean;
  /** The cells are units, whose sums must stay exact. */
  readonly exact: boolean;
}

interface BlendJob {
  readonly blend: Blend;
  /** Those of the result. */
  readonly sizes: readonly number[];
  readonly axis: number;
  readonly source: Operand;
  readonly result: Float64Array;
}

interface BlendFault extends Finding {
  readonly kind: FaultKind;
}

const CHUNK_CELLS = 1 << 13;

/**
 * Fills the result from `cell` up to `end`, within one row whose series start at `origin` plus their column's offset.
 * `step` is -1 where the row itself runs along the axis. It returns whether every sum stayed within the limit.
 */
type RowMixer = (cell: number, end: number, origin: number, step: number) => boolean;

function rowMixer(
  { blend, source, result }: BlendJob,
  offsets: Int32Array,
  columns: Int32Array,
  limit: number,
): RowMixer {
  const { starts, shares, wholes, weighted } = blend;
  const { cells } = source;
  const mean = blend.kind === 'mean';
  // NA costs no branch: a comparison picks from a pair of cells.
  const picks = Float64Array.of(blend.skipsNA ? 0 : Number.NaN, 0);
  return (first, end, origin, fixed) => {
    for (let cell = first, column = first % columns.length; cell < end; cell++, column++) {
      const step = fixed < 0 ? column : fixed;
      const base = (origin + columns[column]) | 0;
      let sum = 0;
      let weight = 0;
      for (let term = starts[step], last = starts[step + 1]; term < last; term++) {
        const read = cells[(base + offsets[term]) | 0];
        const present = +(read >= -Number.MAX_VALUE);
        picks[1] = read;
        const value = picks[present];
        if (!weighted || (!mean && shares[term] === wholes[term])) sum += value;
        else sum += mean ? value * shares[term] : (value * shares[term]) / wholes[term];
        weight = (weight + (weighted ? present * shares[term] : present)) | 0;
        if (Math.abs(sum) > limit) return false;
      }
      result[cell] = weight === 0 ? Number.NaN : mean ? sum / weight : sum;
    }
    return true;
  };
}

function isLarge({ blend, sizes, axis }: BlendJob): boolean {
  return (product(sizes) / sizes[axis]) * blend.steps.length >= PARALLEL_CELLS;
}

export const blendKernel: Kernel<BlendJob, BlendFault> = {
  name: 'blend',
  prepare(job) {
    const { blend, sizes, axis, source } = job;
    const across = { base: source.base, lanes: source.lanes.with(axis, 0) };
    const [width, total, stride] = [sizes[0], product(sizes), product(sizes.slice(0, axis))];
    const offsets = blend.steps.map((step) => laneOffset(source.lanes[axis], step));
    const columns = new Int32Array(width).map((_, column) => laneOffset(across.lanes[0], column));
    const mix = (isLarge(job) ? specialised(rowMixer) : rowMixer)(
      job,
      offsets,
      columns,
      blend.exact ? EXACT_LIMIT : Number.MAX_VALUE,
    );
    return (chunk) => {
      const end = Math.min(total, (chunk + 1) * CHUNK_CELLS);
      for (let cell = chunk * CHUNK_CELLS; cell < end; ) {
        const rowEnd = Math.min(end, cell - (cell % width) + width);
        const origin = offsetAt(across, sizes, Math.floor(cell / width), 1);
        const step = axis === 0 ? -1 : Math.floor(cell / stride) % sizes[axis];
        if (!mix(cell, rowEnd, origin, step)) return { stop: true, kind: blend.exact ? 'inexact' : 'overflow' };
        cell = rowEnd;
      }
      return undefined;
    };
  },
};

export function runBlend(pool: Pool, job: BlendJob): void {
  const cells = product(job.sizes);
  if (cells === 0) return;
  const parallel = isLarge(job) && isShared(job.result);
  const [fault] = pool.run(blendKernel, job, Math.ceil(cells / CHUNK_CELLS), parallel);
  if (fault) throw new Fault(fault.kind);
}
