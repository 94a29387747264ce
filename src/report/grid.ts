// The one model behind reports, charts, the pivot grid and HTML pages. A grid has three edges, and a cell is read by
// standing each edge at one of its places. No cell is stored here, so a grid costs nothing until it is looked at.
import type { Dimension } from '../cube/dimension.ts';
import { type Course, keepingPlaces, Space, stand } from '../cube/space.ts';
import type { Cell, DataType } from '../cube/types.ts';

/** Something shown in the cells. */
export interface Measure {
  readonly title: string;
  readonly type: DataType;
  /** Its value where the edges stand. */
  readonly read: () => Cell;
}

/** The places along one side of a grid, first course fastest. With no course it has one place. */
export class Edge extends Space {
  /** The caller puts the dimensions back, as `Grid.visit` does. */
  standAt(place: number): void {
    const { courses, sizes } = this;
    for (let axis = 0, rest = place; axis < courses.length; axis++) {
      stand(courses[axis], rest % sizes[axis]);
      rest = Math.floor(rest / sizes[axis]);
    }
  }
}

/** The edges that a user has chosen. */
export interface Placement {
  readonly across?: readonly Course[];
  readonly down?: readonly Course[];
  readonly pages?: readonly Course[];
}

export function courseOf(dimension: Dimension, slots = dimension.status): Course {
  return { dimensions: [dimension], slots: [slots] };
}

export class Grid {
  readonly across: Edge;
  readonly down: Edge;
  readonly pages: Edge;

  /** Of the dimensions that are not placed, the first goes across, the next down and the rest to pages. One alone goes down. */
  constructor(dimensions: readonly Dimension[], { across, down, pages = [] }: Placement = {}) {
    const placed = [across ?? [], down ?? [], pages].flat().flatMap((course) => course.dimensions);
    const free = dimensions.filter((dimension) => !placed.includes(dimension)).map((dimension) => courseOf(dimension));
    this.across = new Edge(across ?? free.splice(0, down || free.length > 1 ? 1 : 0));
    this.down = new Edge(down ?? free.splice(0, 1));
    this.pages = new Edge([...free, ...pages]);
  }

  /** Runs `work`, which may stand the edges anywhere. */
  visit<Result>(work: () => Result): Result {
    return keepingPlaces(
      [this.across, this.down, this.pages].flatMap((edge) => edge.dimensions),
      work,
    );
  }
}
