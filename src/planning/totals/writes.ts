// The writes that a variable has had since its sets of totals were last right, and how they are carried into a set.
import { cellsAt } from '../../cube/filled-cells.ts';
import type { Layout, Region } from '../../cube/layout.ts';
import { withRoom } from '../../cube/members.ts';
import { NO_SLOTS, straightList } from '../../cube/slot-lists.ts';
import { isNA, NA } from '../../cube/types.ts';
import { offsetAt, product } from '../../kernels/lanes.ts';
import type { Pool } from '../../kernels/pool.ts';
import { FOLDS, type FreeFold, regroup } from '../../kernels/regroup.ts';
import type { Block } from './folds.ts';
import type { TupleSet } from './tuple-set.ts';

/** Where a tuple's cell lies in one plane. `axis` is the composite's. */
export function offsetOf({ strides, extents }: Layout, axis: number, tuple: number, plane: number): number {
  const run = strides[axis];
  return (((plane / run) | 0) * extents[axis] + tuple) * run + (plane % run);
}

function planeAt({ strides, extents }: Layout, axis: number, offset: number): number {
  const run = strides[axis];
  return ((offset / (run * extents[axis])) | 0) * run + (offset % run);
}

/** Distinct cells of a variable. A plane is a combination of steps on the axes other than the composite's. */
export class Writes {
  readonly tuples: Int32Array;
  /** Undefined if there is only one. */
  readonly planes: Int32Array | undefined;
  readonly after: Float64Array;
  /** The writes that have left NA. */
  private readonly blanked: number[] = [];
  /** What each write adds to a sum or a count. The other folds take `after` itself. */
  private readonly changes: Partial<Record<FreeFold, Float64Array>>;

  constructor(
    { cells, layout }: Block,
    private readonly axis: number,
    offsets: Int32Array,
    readonly before: Float64Array,
  ) {
    const hasPlanes = layout.size > layout.extents[axis];
    this.tuples = hasPlanes ? offsets.map((offset) => layout.slotAt(offset, axis)) : offsets;
    this.planes = hasPlanes ? offsets.map((offset) => planeAt(layout, axis, offset)) : undefined;
    const [after, sum] = [new Float64Array(offsets.length), new Float64Array(offsets.length)];
    [this.after, this.changes] = [after, { sum }];
    compare(cells, offsets, before, after, sum, this.blanked);
  }

  /** Carries them into a set's block. `tuples` are their tuples there, or -1. Returns the writes that leave a cell in doubt. */
  carry(pool: Pool, { cells, layout }: Block, fold: FreeFold, tuples: Int32Array): number[] {
    const { axis, planes, before, after, changes } = this;
    const into = planes
      ? tuples.map((tuple, at) => (tuple < 0 ? -1 : offsetOf(layout, axis, tuple, planes[at])))
      : tuples;
    if (fold === 'count') changes.count ??= after.map((value, at) => Number(isNA(before[at])) - Number(isNA(value)));
    const source = changes[fold] ?? after;
    const shape = { run: 1, slabs: 1, sourceSteps: source.length, targetSteps: cells.length };
    const from = straightList(source.length);
    regroup(pool, { source, target: cells, ...shape, from, into, fold, isFirst: false, isLast: false, goesOn: true });
    // A sum of zero may have no value left below it, and a least or greatest value may be the one that has gone.
    return changes[fold]
      ? this.blanked.filter((at) => into[at] >= 0 && cells[into[at]] === 0)
      : Array.from(from).filter((at) => into[at] >= 0 && cells[into[at]] === before[at]);
  }

  /** Works out the cells in doubt anew, from the block of the set's source. A sum in doubt is either zero or empty. */
  settle(set: TupleSet, block: Block, source: Block, fold: FreeFold, tuples: Int32Array, doubtful: number[]): void {
    const { axis, planes } = this;
    const { empty } = FOLDS[fold];
    const join = fold === 'least' ? Math.min : fold === 'greatest' ? Math.max : undefined;
    const settled = new Set<number>();
    for (const at of doubtful) {
      const plane = planes?.[at] ?? 0;
      const offset = offsetOf(block.layout, axis, tuples[at], plane);
      if (settled.has(offset)) continue;
      settled.add(offset);
      block.cells[offset] = empty;
      for (const below of set.below(tuples[at])) {
        const value = source.cells[offsetOf(source.layout, axis, below, plane)];
        if (source.isOwn ? isNA(value) : Object.is(value, empty)) continue;
        block.cells[offset] = join?.(block.cells[offset], value) ?? 0;
        if (!join) break;
      }
    }
  }
}

/** Fills in what the cells hold now, how much each has risen, and which are NA. */
function compare(
  cells: Float64Array,
  offsets: Int32Array,
  before: Float64Array,
  after: Float64Array,
  changes: Float64Array,
  blanked: number[],
): void {
  for (let at = 0; at < offsets.length; at++) {
    const value = cells[offsets[at]];
    after[at] = value;
    changes[at] = (value || 0) - (before[at] || 0);
    if (Number.isNaN(value)) blanked.push(at);
  }
}

/** Moves the first entry for each offset to the front, and counts them. `seen` has a bit for each cell. */
function keepFirsts(offsets: Int32Array, values: Float64Array, count: number, seen: Int32Array): number {
  let kept = 0;
  for (let at = 0; at < count; at++) {
    const offset = offsets[at];
    offsets[kept] = offset;
    values[kept] = values[at];
    kept += (~seen[offset >>> 5] >>> offset) & 1;
    seen[offset >>> 5] |= 1 << offset;
  }
  return kept;
}

export class WriteLog {
  count = 0;
  private offsets: Int32Array = NO_SLOTS;
  private before = new Float64Array(0);
  /** That of the offsets. Only the composite's axis changes from one to the next. */
  private layout: Layout | undefined;

  constructor(private readonly axis: number) {}

  /** Notes a cell that is about to be written. */
  addCell(cells: Float64Array | undefined, layout: Layout, offset: number): void {
    this.makeRoom(layout, 1);
    this.offsets[this.count] = offset;
    this.before[this.count++] = cells ? cells[offset] : NA;
  }

  addRegion(cells: Float64Array | undefined, region: Region): void {
    const { sizes, lanes, base } = region;
    const length = product(sizes);
    this.makeRoom(region.layout, length);
    const offsets = this.offsets.subarray(this.count, this.count + length);
    const before = this.before.subarray(this.count, this.count + length).fill(NA);
    if (lanes.length === 1 && base === 0 && typeof lanes[0] !== 'number') offsets.set(lanes[0].subarray(0, length));
    else for (let index = 0; index < length; index++) offsets[index] = offsetAt(region, sizes, index);
    if (cells) cellsAt(cells, offsets, before);
    this.count += length;
  }

  clear(): void {
    this.count = 0;
  }

  /** Empties the log. Each cell counts once, from what it first held. */
  take(own: Block): Writes {
    this.makeRoom(own.layout, 0);
    const { axis, offsets, before } = this;
    const count = keepFirsts(offsets, before, this.count, new Int32Array((own.layout.size >>> 5) + 1));
    this.clear();
    return new Writes(own, axis, offsets.slice(0, count), before.slice(0, count));
  }

  private makeRoom(layout: Layout, more: number): void {
    const { axis, count, layout: old } = this;
    if (old && old !== layout && layout.extents.length > axis + 1) {
      for (let at = 0; at < count; at++) this.offsets[at] = layout.translate(this.offsets[at], old);
    }
    this.layout = layout;
    this.offsets = withRoom(this.offsets, count + more);
    this.before = withRoom(this.before, count + more);
  }
}
