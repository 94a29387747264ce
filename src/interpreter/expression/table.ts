import { type Dimension, rankFinder } from '../../cube/dimension.ts';
import { type Cells, Layout } from '../../cube/layout.ts';
import type { Course, Space } from '../../cube/space.ts';
import { type Cell, NA } from '../../cube/types.ts';
import type { Fusion, Index } from './fusion.ts';

export type RankFinder = (slot: number) => number;

/** Where a slot, or on a sparse course a tuple, stands on the course. It is -1 for one that is not there. */
export function stepFinder({ dimensions, slots, composite, tuples }: Course): RankFinder {
  if (!composite || !tuples) return rankFinder(dimensions[0], slots[0]);
  const steps = new Int32Array(composite.slotCount).fill(-1);
  for (let step = 0; step < tuples.length; step++) steps[tuples[step]] = step;
  return (tuple) => steps[tuple] ?? -1;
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
    return loop.coordinateOf(dimension).slots.some((slot) => this.misses(dimension, slot));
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
    for (const [index, { composite, dimensions }] of this.space.courses.entries()) {
      const coordinate = composite ? loop.tuplesOf(composite) : loop.coordinateOf(dimensions[0]);
      if (!coordinate) return undefined;
      indexes.push({
        axis: coordinate.axis,
        slots: coordinate.slots.map(this.steps[index]),
        stride: this.strides[index],
      });
    }
    return loop.operand(this.cells as Float64Array, indexes);
  }
}
