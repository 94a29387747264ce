import type { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import type { Cells } from '../../cube/layout.ts';
import type { Course, Space } from '../../cube/space.ts';
import { type Cell, type DataType, isNA } from '../../cube/types.ts';
import type { Operand } from '../../kernels/sweep.ts';
import type { Session } from '../session.ts';
import { denseOrder, spaceOver } from './evaluate.ts';
import type { Expr } from './expr.ts';
import type { Fusion } from './fusion.ts';
import { Table } from './table.ts';

export interface SummaryPlan {
  readonly type: DataType;
  readonly dimensions: readonly Dimension[];
  readonly parts: readonly Expr[];
  /** The function is NA outside this composite, so the space may run along its tuples. */
  readonly support?: Composite;
  /**
   * The values to cover along a dimension that the function works along; it is NA at any other. Where this gives
   * undefined, the status is covered, and all values once a cell outside the status is asked for.
   */
  cover?(dimension: Dimension): Int32Array | undefined;
  /** The dimensions along which the space must run as a dense one does. */
  readonly ordered?: readonly Dimension[];
  /** Puts the cells of the space in another order, if the function needs one. */
  arrange?(space: Space): Space;
  /** The cells of the space. Without a support, it has one course for each of `dimensions`, in its order. */
  compute(space: Space): Cells;
  /** As `compute`, straight into another array, for a space with one course for each of `dimensions` in any order. */
  pour?(space: Space, open: () => Operand): void;
}

interface Computed {
  readonly epoch: number;
  readonly table: Table;
  /** The dimensions of which the table could still be made to cover more. */
  readonly narrow: readonly Dimension[];
  readonly widened: readonly Dimension[];
}

/** A function that is computed for many cells at once, when the first is read, and kept until the statement ends. */
export function summary(session: Session, plan: SummaryPlan): Expr {
  const { type, dimensions, parts, support } = plan;
  let kept: Computed | undefined;

  function build(widened: readonly Dimension[]): Computed {
    const narrow: Dimension[] = [];
    const cover = (dimension: Dimension): Int32Array => {
      const fixed = plan.cover?.(dimension);
      const slots = fixed ?? (widened.includes(dimension) ? dimension.members.order : dimension.status);
      if (!fixed && slots.length < dimension.size) narrow.push(dimension);
      return slots;
    };
    const covered = spaceOver(dimensions, cover, support, plan.ordered && denseOrder(session, plan.ordered));
    const space = plan.arrange?.(covered) ?? covered;
    const table = new Table(space, plan.compute(space));
    session.defer(() => {
      kept = undefined;
    });
    kept = { epoch: session.epoch, table, narrow, widened };
    return kept;
  }

  const computed = (): Computed => (kept?.epoch === session.epoch ? kept : build([]));

  function widenedBy(misses: (table: Table, dimension: Dimension) => boolean): Table {
    const { table, narrow, widened } = computed();
    const missed = narrow.filter((dimension) => misses(table, dimension));
    return missed.length > 0 ? build([...widened, ...missed]).table : table;
  }

  function read(): Cell {
    const cell = computed().table.read();
    return isNA(cell) && computed().narrow.length > 0 ? widenedBy(missesCurrent).read() : cell;
  }

  const fuse = (loop: Fusion): string | undefined =>
    widenedBy((table, dimension) => table.missesIn(loop, dimension)).fuse(loop);

  function pour(this: Expr, loop: Fusion, open: () => Operand): boolean {
    // A copy of this expression that reads in another way has other cells.
    if (!plan.pour || this.read !== read || support || kept?.epoch === session.epoch) return false;
    const { courses } = loop.space;
    const fits = ({ dimensions: [own], slots: [slots], composite }: Course): boolean =>
      !composite && dimensions.includes(own) && slots === (plan.cover?.(own) ?? slots);
    if (courses.length !== dimensions.length || !courses.every(fits)) return false;
    if (parts.some((part) => loop.readsWritten(part))) return false;
    plan.pour(loop.space, open);
    return true;
  }

  return { type, dimensions, parts, read, fuse, pour, support, prepare: computed };
}

function missesCurrent(table: Table, dimension: Dimension): boolean {
  return table.misses(dimension, dimension.current);
}
