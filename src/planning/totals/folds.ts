// Folds cells along one axis of an array, for the operators whose result does not depend on the order.
import { Layout } from '../../cube/layout.ts';
import { NA } from '../../cube/types.ts';
import { product } from '../../kernels/lanes.ts';
import type { Memory } from '../../kernels/memory.ts';
import type { Fan } from './grains.ts';

export type FreeFold = 'sum' | 'count' | 'least' | 'greatest';

export interface Block {
  readonly cells: Float64Array;
  readonly layout: Layout;
}

/** For each pair, folds `run` neighbouring cells into as many. */
type Loop = (source: Float64Array, target: Float64Array, from: Int32Array, into: Int32Array, run: number) => void;

const LOOPS: Readonly<Record<FreeFold, Loop>> = {
  sum(source, target, from, into, run) {
    if (run === 1) {
      for (let pair = 0; pair < from.length; pair++) {
        const value = source[from[pair]];
        if (!Number.isNaN(value) && into[pair] >= 0) target[into[pair]] += value + 0;
      }
      return;
    }
    for (let pair = 0; pair < from.length; pair++) {
      for (let at = from[pair] * run, to = into[pair] * run, end = at + run; at < end && to >= 0; at++, to++) {
        if (!Number.isNaN(source[at])) target[to] += source[at] + 0;
      }
    }
  },
  count(source, target, from, into, run) {
    for (let pair = 0; pair < from.length; pair++) {
      for (let at = from[pair] * run, to = into[pair] * run, end = at + run; at < end && to >= 0; at++, to++) {
        if (!Number.isNaN(source[at])) target[to]++;
      }
    }
  },
  least(source, target, from, into, run) {
    for (let pair = 0; pair < from.length; pair++) {
      for (let at = from[pair] * run, to = into[pair] * run, end = at + run; at < end && to >= 0; at++, to++) {
        if (source[at] < target[to]) target[to] = source[at];
      }
    }
  },
  greatest(source, target, from, into, run) {
    for (let pair = 0; pair < from.length; pair++) {
      for (let at = from[pair] * run, to = into[pair] * run, end = at + run; at < end && to >= 0; at++, to++) {
        if (source[at] > target[to]) target[to] = source[at];
      }
    }
  },
};

/** No value leaves a cell at its start, so that tells one that met only NA. */
const STARTS: Readonly<Record<FreeFold, number>> = { sum: -0, count: -0, least: Infinity, greatest: -Infinity };

function settle(cells: Float64Array, start: number): void {
  for (let at = 0; at < cells.length; at++) if (Object.is(cells[at], start)) cells[at] = NA;
}

/** The block with `fan.count` steps on one axis. Pairs that lead to -1 are left out. */
export function foldAxis(memory: Memory, { cells, layout }: Block, axis: number, fan: Fan, fold: FreeFold): Block {
  const folded = new Layout(layout.extents.with(axis, fan.count));
  memory.check(folded.size * 8);
  const target = new Float64Array(folded.size).fill(STARTS[fold]);
  const run = layout.strides[axis];
  const [slab, foldedSlab] = [run * layout.extents[axis], run * fan.count];
  for (let outer = product(layout.extents.slice(axis + 1)) - 1; outer >= 0; outer--) {
    LOOPS[fold](cells.subarray(outer * slab), target.subarray(outer * foldedSlab), fan.from, fan.into, run);
  }
  settle(target, STARTS[fold]);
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
