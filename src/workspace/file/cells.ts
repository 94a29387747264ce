// A file holds only live values, in their order, so a position there is a slot once it has been read. Retired slots and
// spare room stay behind.
import { Composite } from '../../cube/composite.ts';
import { Concat } from '../../cube/concat.ts';
import { Conjoint } from '../../cube/conjoint.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { AliasDimension } from '../../cube/dimension-kinds.ts';
import { type Cells, Layout } from '../../cube/layout.ts';
import { ranked } from '../../cube/selections.ts';
import { NO_SLOTS, pick, sameOrder, straightList } from '../../cube/slot-lists.ts';
import { type Cell, isNA, NA } from '../../cube/types.ts';
import type { Axis, Variable } from '../../cube/variable.ts';
import { claimHeap } from '../../kernels/heap.ts';
import { product } from '../../kernels/lanes.ts';
import { BLOCK_BYTES, Damage, type FrameReader, type FrameWriter } from './frames.ts';
import { checkCells } from './soundness.ts';

const BLOCK_CELLS = BLOCK_BYTES / 8;

/** NA is nil, and text that UTF-8 cannot hold, as half of a surrogate pair, is UTF-16 bytes. */
export type Stored = number | string | Buffer | null;

export function toStored(cell: Cell): Stored {
  if (typeof cell === 'number') return isNA(cell) ? null : cell;
  return /\p{Cs}/u.test(cell) ? Buffer.from(cell, 'utf16le') : cell;
}

export function fromStored(stored: Stored): Cell {
  if (typeof stored === 'string' || typeof stored === 'number') return stored;
  if (stored === null) return NA;
  if (Buffer.isBuffer(stored)) return stored.toString('utf16le');
  throw new Damage('a value is neither text nor a number');
}

/** Writes cells of any type as msgpack arrays. */
export function writeList(writer: FrameWriter, cells: Iterable<Cell>): void {
  let [block, weight] = [[] as Stored[], 0];
  for (const cell of cells) {
    block.push(toStored(cell));
    weight += typeof cell === 'string' ? cell.length + 8 : 8;
    if (weight < BLOCK_BYTES) continue;
    writer.value(block);
    [block, weight] = [[], 0];
  }
  if (block.length > 0) writer.value(block);
}

export function readList(reader: FrameReader, length: number): Cell[] {
  claimHeap(reader.roomFor(length, 1) * 8);
  const cells: Cell[] = [];
  while (cells.length < length) for (const stored of reader.value<Stored[]>()) cells.push(fromStored(stored));
  if (cells.length !== length) throw new Damage('a list is longer than it should be');
  return cells;
}

/** The slots of an axis that are saved, and the position of each slot among them, or -1. */
interface Kept {
  readonly slots: Int32Array;
  readonly positions: Int32Array;
}

const isInPlace = (slots: Int32Array): boolean => sameOrder(slots, straightList(slots.length));

function positionsOf(slots: Int32Array, slotCount: number): Int32Array {
  if (slots.length === slotCount && isInPlace(slots)) return slots;
  const positions = new Int32Array(slotCount).fill(-1);
  for (let position = 0; position < slots.length; position++) positions[slots[position]] = position;
  return positions;
}

/** How the slots of each axis map to positions in one save. */
export class Compaction {
  private readonly axes = new Map<Axis, Kept>();

  of(axis: Axis): Kept {
    let kept = this.axes.get(axis);
    if (!kept) {
      const slots = this.slotsOf(axis);
      kept = { slots, positions: positionsOf(slots, axis.slotCount) };
      this.axes.set(axis, kept);
    }
    return kept;
  }

  /** The position along one base of each tuple that is saved. */
  columnOf(composite: Composite, base: number): Int32Array {
    const [{ slots }, { positions }] = [this.of(composite), this.of(composite.bases[base])];
    const column = composite.columns[base];
    const saved = isInPlace(slots) ? column.subarray(0, slots.length) : pick(column, slots);
    return isInPlace(positions) ? saved : pick(positions, saved);
  }

  layoutOf({ axes }: Variable): Layout {
    return new Layout(axes.map((axis) => this.of(axis).slots.length));
  }

  /** What turns an offset in a variable's array into one in the file, or into -1. */
  offsetMap(variable: Variable): (offset: number, layout: Layout) => number {
    const positions = variable.axes.map((axis) => this.of(axis).positions);
    const { strides } = this.layoutOf(variable);
    return (offset, layout) => {
      let saved = 0;
      for (let axis = 0; axis < strides.length; axis++) {
        const position = positions[axis][layout.slotAt(offset, axis)];
        if (!(position >= 0)) return -1;
        saved += position * strides[axis];
      }
      return saved;
    };
  }

  /** A TEMP dimension keeps no values, and neither does whatever is made of them. */
  private slotsOf(axis: Axis): Int32Array {
    if (axis.temporary && !(axis instanceof AliasDimension)) return NO_SLOTS;
    if (axis instanceof Composite) return this.tuplesOf(axis);
    const isKept = (base: Dimension, slot: number): boolean => this.of(base).positions[slot] >= 0;
    const { order } = axis.members;
    if (axis instanceof AliasDimension) return this.of(axis.base).slots;
    if (axis instanceof Concat) return order.filter((slot) => isKept(axis.baseOf(slot), axis.baseSlot(slot)));
    if (!(axis instanceof Conjoint)) return order;
    return order.filter((slot) => axis.bases.every((base, index) => isKept(base, axis.baseSlot(slot, index))));
  }

  private tuplesOf(composite: Composite): Int32Array {
    const { bases, columns, slotCount, dropped } = composite;
    const keys = bases.flatMap((base, index) =>
      composite.countIn(index, this.of(base).slots) < slotCount
        ? { column: columns[index], ranks: this.of(base).positions }
        : [],
    );
    return dropped.sift(ranked(straightList(slotCount), keys));
  }
}

/** A slot that the array has no room for yet becomes -1. */
function laneWithin(slots: Int32Array, extent: number): Int32Array {
  const lane = slots.slice();
  for (let at = 0; at < lane.length; at++) if (lane[at] >= extent) lane[at] = -1;
  return lane;
}

/** The saved cells in blocks, first axis fastest. Each block is good until the next is asked for. */
function* compacted(cells: Cells, layout: Layout, slots: readonly Int32Array[], size: number): Generator<Cells> {
  const lanes = slots.map((list, axis) => laneWithin(list, layout.extents[axis]));
  const [first = Int32Array.of(0), ...outer] = lanes;
  const steps = new Int32Array(outer.length);
  const room = Math.min(size, BLOCK_CELLS);
  const block = cells instanceof Float64Array ? new Float64Array(room) : new Array<Cell>(room);
  let filled = 0;
  for (let rows = size === 0 ? 0 : size / first.length; rows > 0; rows--) {
    let base = 0;
    for (let axis = 0; axis < outer.length && base >= 0; axis++) {
      const slot = outer[axis][steps[axis]];
      base = slot < 0 ? -1 : base + slot * layout.strides[axis + 1];
    }
    for (let from = 0; from < first.length; ) {
      const count = Math.min(first.length - from, room - filled);
      copyRow(cells, base, count === first.length ? first : first.subarray(from, from + count), block, filled);
      from += count;
      filled = (filled + count) % room;
      if (filled === 0) yield block;
    }
    for (let axis = 0; axis < outer.length && ++steps[axis] === outer[axis].length; axis++) steps[axis] = 0;
  }
  if (filled > 0) yield block.slice(0, filled);
}

/** A loop is fast only while it meets one kind of array, so numbers have their own. */
function copyNumbers(cells: Float64Array, base: number, lane: Int32Array, to: Float64Array, at: number): void {
  for (let index = 0; index < lane.length; index++) {
    const slot = lane[index];
    if ((base | slot) < 0) to[at + index] = Number.NaN;
    else to[at + index] = cells[base + slot];
  }
}

function copyRow(cells: Cells, base: number, lane: Int32Array, to: Cells, at: number): void {
  if (cells instanceof Float64Array) copyNumbers(cells, base, lane, to as Float64Array, at);
  else
    for (const [index, slot] of lane.entries())
      (to as Cell[])[at + index] = (base | slot) < 0 ? NA : cells[base + slot];
}

function* cellsOf(blocks: Iterable<Cells>): Generator<Cell> {
  for (const block of blocks) yield* block;
}

/** Writes one of a variable's arrays: first whether there is one. */
export function writeCells(
  writer: FrameWriter,
  compaction: Compaction,
  variable: Variable,
  { cells, layout }: Pick<Variable, 'cells' | 'layout'>,
): void {
  writer.value(cells !== undefined);
  if (!cells) return;
  const slots = variable.axes.map((axis) => compaction.of(axis).slots);
  const { size, extents } = compaction.layoutOf(variable);
  variable.checkSize(extents);
  const related = variable.type.dimension && compaction.of(variable.type.dimension).positions;
  const asItIs =
    !related &&
    slots.every((list, axis) => {
      const fits =
        axis === slots.length - 1 ? list.length <= layout.extents[axis] : list.length === layout.extents[axis];
      return fits && isInPlace(list);
    });
  const blocks = compacted(cells, layout, slots, size);
  if (!(cells instanceof Float64Array)) writeList(writer, cellsOf(blocks));
  else if (asItIs) writer.numbers(cells.subarray(0, size));
  else {
    for (const block of blocks as Iterable<Float64Array>) {
      writer.numbers(related ? block.map((slot) => (related[slot] >= 0 ? related[slot] : NA)) : block);
    }
  }
}

/** The inverse of `writeCells`, for a variable that has been fitted to its axes. */
export function readCells(reader: FrameReader, variable: Variable): Cells | undefined {
  if (!reader.value<boolean>()) return undefined;
  reader.roomFor(product(variable.axes.map(({ slotCount }) => slotCount)), variable.type.kind === 'text' ? 1 : 8);
  const { size } = variable.fit();
  if (variable.type.kind === 'text') return checkCells(readList(reader, size), variable.type);
  const { memory } = variable.resources.machine;
  const cells = memory.allocate(size);
  try {
    return checkCells(reader.numbers(cells), variable.type);
  } catch (error) {
    memory.release(cells);
    throw error;
  }
}
