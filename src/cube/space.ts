import { product } from '../kernels/lanes.ts';
import type { Pool } from '../kernels/pool.ts';
import type { Composite } from './composite.ts';
import type { Dimension } from './dimension.ts';

/** One axis of a loop. At step `i`, each of its dimensions stands at its own `slots[i]`. */
export interface Course {
  readonly dimensions: readonly Dimension[];
  readonly slots: readonly Int32Array[];
  /** Set where the course runs along the existing tuples of a composite. */
  readonly composite?: Composite;
  readonly tuples?: Int32Array;
  /** The values of each base among which the tuples were picked. */
  readonly covered?: readonly Int32Array[];
}

/** Picks the values of each dimension that a loop covers. */
export type Coverage = (dimension: Dimension) => Int32Array;

export const inStatus: Coverage = ({ status }) => status;

export const allValues: Coverage = ({ members }) => members.order;

const POLL_MASK = 0xfff;

/** The cells that a statement loops over: every combination of one step on each course, first course fastest. */
export class Space {
  readonly sizes: readonly number[];
  readonly size: number;

  constructor(readonly courses: readonly Course[]) {
    this.sizes = courses.map((course) => (course.tuples ?? course.slots[0]).length);
    this.size = product(this.sizes);
  }

  /** Along the bases of each of `composites`, whose bases must be among the dimensions, only its tuples count. */
  static of(
    dimensions: readonly Dimension[],
    cover: Coverage = inStatus,
    composites: readonly Composite[] = [],
    anyOrder = false,
  ): Space {
    const courses: Course[] = [];
    for (const dimension of dimensions) {
      const composite = composites.find(({ bases }) => bases.includes(dimension));
      if (!composite) courses.push({ dimensions: [dimension], slots: [cover(dimension)] });
      else if (!courses.some((course) => course.dimensions.includes(dimension))) {
        courses.push(composite.course(composite.bases.map(cover), anyOrder));
      }
    }
    return new Space(courses);
  }

  get dimensions(): Dimension[] {
    return this.courses.flatMap(({ dimensions }) => dimensions);
  }

  /** Calls `visit` with the dimensions standing at each cell in turn, until it returns true. */
  forEach(pool: Pool, visit: (index: number) => unknown): void {
    const { courses, sizes, size, dimensions } = this;
    if (size === 0) return;
    keepingPlaces(dimensions, () => {
      const steps = new Int32Array(courses.length);
      for (const course of courses) stand(course, 0);
      for (let index = 0; visit(index) !== true && ++index < size; ) {
        let axis = 0;
        for (; ++steps[axis] === sizes[axis]; axis++) {
          steps[axis] = 0;
          stand(courses[axis], 0);
        }
        stand(courses[axis], steps[axis]);
        if ((index & POLL_MASK) === 0) pool.poll();
      }
    });
  }
}

export function stand({ dimensions, slots, composite, tuples }: Course, step: number): void {
  for (let index = 0; index < dimensions.length; index++) dimensions[index].current = slots[index][step];
  if (composite && tuples) composite.hint = tuples[step];
}

/** Runs `work`, and puts the dimensions back where they stood. */
export function keepingPlaces<Result>(dimensions: readonly Dimension[], work: () => Result): Result {
  const before = dimensions.map(({ current }) => current);
  try {
    return work();
  } finally {
    dimensions.forEach((dimension, index) => {
      dimension.current = before[index];
    });
  }
}

/** Runs `work` with a dimension standing at one slot. */
export function standingAt<Result>(dimension: Dimension, slot: number, work: () => Result): Result {
  const before = dimension.current;
  dimension.current = slot;
  try {
    return work();
  } finally {
    dimension.current = before;
  }
}
