// Arrays of totals on their way from one set to the next.
import { Layout } from '../../cube/layout.ts';
import { product } from '../../kernels/lanes.ts';
import type { Pool } from '../../kernels/pool.ts';
import { type FreeFold, regroup } from '../../kernels/regroup.ts';
import type { Fan } from './grains.ts';

export interface Block {
  readonly cells: Float64Array;
  readonly layout: Layout;
  /** These are a variable's own cells. In any other block, an empty cell holds what its fold starts from. */
  readonly isOwn?: boolean;
}

/** A fold along one axis. */
export interface Turn {
  readonly axis: number;
  readonly fan: Fan;
  /** Its result has NA in the empty cells. */
  readonly isLast?: boolean;
}

export function foldAxis(
  pool: Pool,
  { cells: source, layout, isOwn: isFirst = false }: Block,
  { axis, fan: { from, into, count }, isLast = false }: Turn,
  fold: FreeFold,
  allocate: (length: number) => Float64Array,
): Block {
  const folded = new Layout(layout.extents.with(axis, count));
  const target = allocate(folded.size);
  const shape = {
    run: layout.strides[axis],
    slabs: product(layout.extents.slice(axis + 1)),
    sourceSteps: layout.extents[axis],
  };
  regroup(pool, { source, target, ...shape, targetSteps: count, from, into, fold, isFirst, isLast });
  return { cells: target, layout: folded };
}

/** Whether any cell at some steps of one axis has a value. */
export function holdsAny({ cells, layout }: Block, axis: number, steps: Int32Array): boolean {
  const run = layout.strides[axis];
  for (let slab = 0; slab < layout.size; slab += run * layout.extents[axis]) {
    for (let index = 0; index < steps.length; index++) {
      for (let at = slab + steps[index] * run, end = at + run; at < end; at++)
        if (!Number.isNaN(cells[at])) return true;
    }
  }
  return false;
}

/** The sum of the absolute values, or Infinity if one is not whole. Up to 2^53, every sum of them is exact. */
export function magnitudeOf(cells: Float64Array): number {
  let sum = 0;
  for (let at = 0; at < cells.length; at++) {
    const size = Math.abs(cells[at]);
    if (size !== Math.floor(size) && size > 0) return Infinity;
    if (size >= 0) sum += size;
  }
  return sum;
}
