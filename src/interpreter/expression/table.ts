import { type Dimension, rankFinder } from '../../cube/dimension.ts';
import { type Cells, Layout } from '../../cube/layout.ts';
import { isStraight, straightList } from '../../cube/slot-lists.ts';
import type { Course, Space } from '../../cube/space.ts';
import { type Cell, NA } from '../../cube/types.ts';
import type { Fusion, Index } from './fusion.ts';

export type RankFinder = (slot: number) => number;

/** An entry in a map costs as much as this many in an array. */
const FEW_TUPLES = 256;

/** Where a slot, or on a sparse course a tuple, stands on the course. It is -1 for one that is not there. */
export function stepFinder({ dimensions, slots, composite, tuples }: Course): RankFinder {
  if (!composite || !tuples) return rankFinder(dimensions[0], slots[0]);
  if (isStraight(tuples)) return (tuple) => (tuple < tuples.length ? tuple : -1);
  if (tuples.length * FEW_TUPLES < composite.slotCount) {
    const few = new Map(Array.from(tuples, (tuple, step) => [tuple, step]));
    return (tuple) => few.get(tuple) ?? -1;
  }
  const steps = new Int32Array(composite.slotCount).fill(-1);
  for (let step = 0; step < tuples.length; step++) steps[tuples[step]] = step;
  return (tuple) => steps[tuple] ?? -1;
}

/** `stepOf` for each of some slots or tuples, where it tells the place among `own`. */
export function stepsOf(slots: Int32Array, own: Int32Array, stepOf: RankFinder): Int32Array {
  if (slots === own) return straightList(slots.length);
  const steps = new Int32Array(slots.length);
  for (let at = 0; at < slots.length; at++) steps[at] = stepOf(slots[at]);
  return steps;
}

/** Cells computed for a space, read like a variable. It is NA outside the space. */
export class Table {
  private readonly steps: readonly RankFinder[];
  private readonly strides: readonly number[];
  private readonly covered = new Map<Dimension, RankFinder>();

  constructor(
    private readonly space: Space,
    private readonly cells: Cells,
  ) {
    this.steps = space.courses.map(stepFinder);
    this.strides = new Layout(space.sizes).strides;
    space.courses.forEach(({ dimensions, covered }, axis) => {
      for (const [base, dimension] of dimensions.entries()) {
        this.covered.set(dimension, covered ? rankFinder(dimension, covered[base]) : this.steps[axis]);
      }
    });
  }

  /** Whether the slot is a value for which the table was not computed. */
  misses(dimension: Dimension, slot: number): boolean {
    return slot >= 0 && (this.covered.get(dimension) as RankFinder)(slot) < 0;
  }

  missesIn(loop: Fusion, dimension: Dimension): boolean {
    const { slots } = loop.coordinateOf(dimension);
    if (this.space.courses.some((course) => course.dimensions[0] === dimension && course.slots[0] === slots))
      return false;
    return slots.some((slot) => this.misses(dimension, slot));
  }

  read(): Cell {
    const { courses } = this.space;
    let offset = 0;
    for (let axis = 0; axis < courses.length; axis++) {
      const step = this.steps[axis]((courses[axis].composite ?? courses[axis].dimensions[0]).current);
      if (step < 0) return NA;
      offset += step * this.strides[axis];
    }
    return this.cells[offset];
  }

  fuse(loop: Fusion): string | undefined {
    const indexes: Index[] = [];
    for (const [index, { composite, dimensions, tuples, slots: own }] of this.space.courses.entries()) {
      const coordinate = composite ? loop.tuplesOf(composite) : loop.coordinateOf(dimensions[0]);
      if (!coordinate) return undefined;
      const slots = stepsOf(coordinate.slots, tuples ?? own[0], this.steps[index]);
      indexes.push({ axis: coordinate.axis, slots, stride: this.strides[index] });
    }
    return loop.operand(this.cells as Float64Array, indexes);
  }
}
