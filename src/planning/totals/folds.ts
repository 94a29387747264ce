// Arrays of totals on their way from one set to the next.
import type { Layout } from '../../cube/layout.ts';
import { product } from '../../kernels/lanes.ts';
import type { Machine } from '../../kernels/machine.ts';
import type { Pool } from '../../kernels/pool.ts';
import { type FreeFold, regroup } from '../../kernels/regroup.ts';
import type { Fan } from './grains.ts';

export interface Block {
  readonly cells: Float64Array;
  readonly layout: Layout;
  /** These are a variable's own cells. In any other block, an empty cell holds what its fold starts from. */
  readonly isOwn?: boolean;
}

/** A fold along one axis of an array with these extents. */
export interface Turn {
  readonly axis: number;
  readonly extents: readonly number[];
  readonly fan: Fan;
}

/** With `isLast`, the target has NA in the empty cells. */
export function foldAxis(
  pool: Pool,
  { cells: source, isOwn: isFirst = false }: Omit<Block, 'layout'>,
  { axis, extents, fan: { from, into, count } }: Turn,
  fold: FreeFold,
  target: Float64Array,
  isLast = false,
): void {
  const shape = {
    run: product(extents.slice(0, axis)),
    slabs: product(extents.slice(axis + 1)),
    sourceSteps: extents[axis],
  };
  regroup(pool, { source, target, ...shape, targetSteps: count, from, into, fold, isFirst, isLast });
}

/** The result of some turns, in an array of the allocator's, with NA in the empty cells. */
export function foldAll({ memory, pool }: Machine, start: Block, turns: readonly Turn[], fold: FreeFold): Float64Array {
  const sizes = turns.map(({ axis, extents, fan }) => product(extents.with(axis, fan.count)));
  const size = sizes.pop() as number;
  // Fresh pages cost more than the sums. What lies between takes turns at the two ends of one array, which is large
  // enough to serve next for a formula over the result.
  const needed = Math.max(0, ...sizes.map((own, index) => own + (sizes[index + 1] ?? 0)));
  const result = memory.allocate(size);
  let room: Float64Array | undefined;
  try {
    room = memory.allocate(memory.hasRoomFor(size * 16) && needed > 0 ? Math.max(needed, size) : needed);
    let block: Omit<Block, 'layout'> = start;
    for (const [index, turn] of turns.entries()) {
      const first = index % 2 === 0 ? 0 : needed - sizes[index];
      const cells = index === sizes.length ? result : room.subarray(first, first + sizes[index]);
      foldAxis(pool, block, turn, fold, cells, cells === result);
      block = { cells };
    }
  } catch (error) {
    memory.release(result);
    throw error;
  } finally {
    if (room) memory.release(room);
  }
  return result;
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
