import { claimHeap } from '../kernels/heap.ts';
import { type Lane, offsetAt, product, type Walk } from '../kernels/lanes.ts';
import type { Machine } from '../kernels/machine.ts';
import { copyCells } from '../kernels/sweep.ts';
import { type Cell, NA } from './types.ts';

/** Text takes a plain array, and every other type a Float64Array. */
export type Cells = Float64Array | Cell[];

/** Offsets must fit an Int32. */
export const MAX_CELLS = 2 ** 31 - 1;
/** A longer plain array turns into a slow dictionary. */
export const MAX_TEXT_CELLS = 32_000_000;

/** Where cells lie in a variable's array: first axis fastest, each axis with room for `extents` slots. */
export class Layout {
  readonly strides: readonly number[];
  readonly size: number;

  constructor(readonly extents: readonly number[]) {
    this.strides = extents.map((_, axis) => product(extents.slice(0, axis)));
    this.size = product(extents);
  }

  slotAt(offset: number, axis: number): number {
    return Math.floor(offset / this.strides[axis]) % this.extents[axis];
  }

  /** The offset here of the cell that lies at `offset` in a layout with no more room. */
  translate(offset: number, from: Layout): number {
    return from === this ? offset : offsetAt({ base: 0, lanes: [...this.strides] }, from.extents, offset);
  }

  /** Every cell, as a region. */
  get whole(): Region {
    return { layout: this, sizes: this.extents, base: 0, lanes: [...this.strides] };
  }
}

/** Some cells of a layout: every combination of one step along each lane. No cell occurs twice. */
export interface Region extends Walk {
  readonly layout: Layout;
  readonly sizes: readonly number[];
}

/** The same cells in a layout with at least as much room. */
export function translateRegion(region: Region, layout: Layout): Region {
  if (region.layout === layout) return region;
  const move = (offset: number): number => layout.translate(offset, region.layout);
  const origin = offsetAt(region, region.sizes, 0);
  const lanes = region.lanes.map((lane, axis): Lane => {
    const first = typeof lane === 'number' ? 0 : lane[0];
    return Int32Array.from({ length: region.sizes[axis] }, (_, step) => {
      return move(origin - first + (typeof lane === 'number' ? lane * step : lane[step])) - move(origin);
    });
  });
  return { layout, sizes: region.sizes, base: move(origin), lanes };
}

/** Text cells that are all NA. */
export function textCells(size: number): Cell[] {
  // V8 may hold it twice while it changes its kind.
  claimHeap(size * 16);
  // An array that began with numbers alone would give each NA a box of its own when the first text arrived.
  return new Array<Cell>(size).fill('', 0, 1).fill(NA);
}

export function blankCells(machine: Machine, size: number, text: boolean): Cells {
  return text ? textCells(size) : machine.filled(size, NA);
}

export function releaseCells(machine: Machine, cells: Cells | undefined): void {
  if (cells instanceof Float64Array) machine.memory.release(cells);
}

/** Fewer cells are copied sooner than a loop could be generated for them. */
const GENERATED_COPY_CELLS = 4096;

/** Copies cells from one walk to another of the same sizes. */
export function copyWalk(
  machine: Machine,
  sizes: readonly number[],
  from: Cells,
  source: Walk,
  to: Cells,
  target: Walk,
): void {
  const count = product(sizes);
  if (from instanceof Float64Array && to instanceof Float64Array && count >= GENERATED_COPY_CELLS) {
    const [origin, destination] = [source, target].map(({ base, lanes }) => ({ base, lanes }));
    copyCells(machine.pool, sizes, { ...origin, cells: from }, { ...destination, cells: to });
    return;
  }
  for (let index = 0; index < count; index++) {
    (to as Cell[])[offsetAt(target, sizes, index)] = from[offsetAt(source, sizes, index)];
  }
}

/** Makes a region of numbers NA. */
export function blankRegion(machine: Machine, cells: Cells, region: Region): void {
  const { sizes } = region;
  copyWalk(machine, sizes, Float64Array.of(NA), { base: 0, lanes: sizes.map(() => 0) }, cells, region);
}

/** A region's cells, packed in its order. */
export function gather(machine: Machine, cells: Cells, region: Region): Cells {
  const packed = new Layout(region.sizes);
  const copy = cells instanceof Float64Array ? machine.memory.allocate(packed.size) : textCells(packed.size);
  copyWalk(machine, region.sizes, cells, region, copy, packed.whole);
  return copy;
}

/** The inverse of `gather`. */
export function scatter(machine: Machine, packed: Cells, cells: Cells, region: Region): void {
  copyWalk(machine, region.sizes, packed, new Layout(region.sizes).whole, cells, region);
}

export function copyCellsOf(machine: Machine, cells: Cells): Cells {
  if (cells instanceof Float64Array) return machine.copyOf(cells);
  claimHeap(cells.length * 8);
  return cells.slice();
}
