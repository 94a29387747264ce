import { type Dimension, rankFinder } from '../../cube/dimension.ts';
import { type Cells, Layout } from '../../cube/layout.ts';
import { Space } from '../../cube/space.ts';
import { type Cell, type DataType, NA } from '../../cube/types.ts';
import type { Session } from '../session.ts';
import type { Expr } from './expr.ts';
import type { Fusion } from './fusion.ts';

export interface SummaryPlan {
  readonly type: DataType;
  readonly dimensions: readonly Dimension[];
  readonly parts: readonly Expr[];
  /**
   * The values to cover along a dimension that the function works along; it is NA at any other. Where this gives
   * undefined, the status is covered, and all values once a cell outside the status is asked for.
   */
  cover?(dimension: Dimension): Int32Array | undefined;
  /** The cells of the space, which has one course for each of `dimensions`, in its order. */
  compute(space: Space): Cells;
}

interface Table {
  readonly epoch: number;
  readonly cells: Cells;
  readonly strides: readonly number[];
  /** For each dimension, where a slot stands in the table, or -1. */
  readonly ranks: readonly ((slot: number) => number)[];
  /** For each dimension, whether the table could still be made to cover more of it. */
  readonly narrow: readonly boolean[];
  readonly widened: ReadonlySet<Dimension>;
}

/** A function that is computed for many cells at once, when the first is read, and kept until the statement ends. */
export function summary(session: Session, plan: SummaryPlan): Expr {
  const { type, dimensions, parts } = plan;
  let kept: Table | undefined;

  function build(widened: ReadonlySet<Dimension>): Table {
    const narrow: boolean[] = [];
    const space = Space.of(dimensions, (dimension) => {
      const fixed = plan.cover?.(dimension);
      const slots = fixed ?? (widened.has(dimension) ? dimension.members.order : dimension.status);
      narrow.push(!fixed && slots.length < dimension.size);
      return slots;
    });
    const cells = plan.compute(space);
    const ranks = dimensions.map((dimension, axis) => rankFinder(dimension, space.courses[axis].slots[0]));
    session.defer(() => {
      kept = undefined;
    });
    kept = { epoch: session.epoch, cells, strides: new Layout(space.sizes).strides, ranks, narrow, widened };
    return kept;
  }

  const table = (): Table => (kept?.epoch === session.epoch ? kept : build(new Set()));

  function read(): Cell {
    const { cells, strides, ranks, narrow, widened } = table();
    let offset = 0;
    for (let axis = 0; axis < dimensions.length; axis++) {
      const { current } = dimensions[axis];
      const rank = ranks[axis](current);
      if (rank < 0) {
        if (current < 0 || !narrow[axis]) return NA;
        build(new Set([...widened, dimensions[axis]]));
        return read();
      }
      offset += rank * strides[axis];
    }
    return cells[offset];
  }

  function fuse(loop: Fusion): string {
    const coordinates = dimensions.map((dimension) => loop.coordinateOf(dimension));
    const first = table();
    const missed = dimensions.filter((_, axis) => {
      return first.narrow[axis] && coordinates[axis].slots.some((slot) => slot >= 0 && first.ranks[axis](slot) < 0);
    });
    const { cells, strides, ranks } = missed.length > 0 ? build(new Set([...first.widened, ...missed])) : first;
    const indexes = coordinates.map(({ axis, slots }, index) => {
      return { axis, slots: slots.map(ranks[index]), stride: strides[index] };
    });
    return loop.operand(cells as Float64Array, indexes);
  }

  return { type, dimensions, parts, read, fuse, prepare: table };
}
