// The writes that a variable has had since its sets of totals were last right, and how they are carried into a set.
import type { Layout } from '../../cube/layout.ts';
import { withRoom } from '../../cube/members.ts';
import { pick, straightList } from '../../cube/slot-lists.ts';
import { groupRows, plainKey } from '../../cube/tuple-groups.ts';
import { NA } from '../../cube/types.ts';
import { product } from '../../kernels/lanes.ts';
import { FOLDS, type FreeFold } from '../../kernels/regroup.ts';
import type { Block } from './folds.ts';

/** Distinct cells. A plane is a combination of steps on the axes other than the composite's. */
export interface Writes {
  readonly tuples: Int32Array;
  readonly planes: Int32Array;
  readonly before: Float64Array;
  readonly after: Float64Array;
}

export function offsetOf({ strides, extents }: Layout, axis: number, tuple: number, plane: number): number {
  const run = strides[axis];
  return run === 1
    ? plane * extents[axis] + tuple
    : (((plane / run) | 0) * extents[axis] + tuple) * run + (plane % run);
}

export class WriteLog {
  count = 0;
  private tuples: Int32Array = new Int32Array(0);
  private planes: Int32Array = new Int32Array(0);
  private before: number[] = [];

  constructor(private readonly axis: number) {}

  /** Notes cells that are about to be written. */
  add(cells: ArrayLike<unknown> | undefined, { strides, extents }: Layout, offsets: ArrayLike<number>): void {
    const [run, length] = [strides[this.axis], extents[this.axis]];
    this.tuples = withRoom(this.tuples, this.count + offsets.length);
    this.planes = withRoom(this.planes, this.count + offsets.length);
    for (let at = 0; at < offsets.length; at++, this.count++) {
      const line = (offsets[at] / run) | 0;
      this.tuples[this.count] = line % length;
      this.planes[this.count] = ((line / length) | 0) * run + (offsets[at] % run);
      this.before.push(cells ? (cells[offsets[at]] as number) : NA);
    }
  }

  clear(): void {
    [this.count, this.before] = [0, []];
  }

  /** Empties the log, and returns the cells that now differ from what they first held. */
  take({ cells, layout }: Block): Writes {
    const { axis, tuples, planes, before } = this;
    const keys = [plainKey(tuples, layout.extents[axis]), plainKey(planes, product(layout.extents.with(axis, 1)))];
    const now = (row: number): number => cells[offsetOf(layout, axis, tuples[row], planes[row])];
    const rows = groupRows(straightList(this.count), keys, this.count).firsts.filter(
      (row) => !Object.is(before[row], now(row)),
    );
    this.clear();
    const writes = {
      tuples: pick(tuples, rows),
      planes: pick(planes, rows),
      before: new Float64Array(rows.length),
      after: new Float64Array(rows.length),
    };
    for (let at = 0; at < rows.length; at++) {
      writes.before[at] = before[rows[at]];
      writes.after[at] = now(rows[at]);
    }
    return writes;
  }
}

/**
 * Carries writes into a set, whose own tuples they name. It returns those after which a sum may have no value left
 * below it, or undefined if a least or greatest value may have gone.
 */
export function carry({ cells, layout }: Block, axis: number, fold: FreeFold, writes: Writes): number[] | undefined {
  const { tuples, planes, before, after } = writes;
  const blanked: number[] = [];
  for (let at = 0; at < tuples.length; at++) {
    if (tuples[at] < 0) continue;
    const offset = offsetOf(layout, axis, tuples[at], planes[at]);
    const held = cells[offset];
    const old = before[at];
    const value = after[at];
    if (fold === 'sum') {
      cells[offset] = held - (old || 0) + (value || 0);
      if (Number.isNaN(value)) blanked.push(at);
    } else if (fold === 'count')
      cells[offset] = held + Number(Number.isNaN(old)) - Number(Number.isNaN(value)) || FOLDS.count.empty;
    else if (old === held) return undefined;
    else if (fold === 'least' ? value < held : value > held) cells[offset] = value;
  }
  return blanked.filter((at) => cells[offsetOf(layout, axis, tuples[at], planes[at])] === 0);
}
