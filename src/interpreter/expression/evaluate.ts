// Loops that evaluate an expression over a whole space: fused where that pays and is possible, by closures otherwise.
import { cellName, type Dimension, ranksOf, unionOf } from '../../cube/dimension.ts';
import { type Cells, Layout, MAX_CELLS, MAX_TEXT_CELLS } from '../../cube/layout.ts';
import { type Coverage, pick, Space, standingAt } from '../../cube/space.ts';
import { type Cell, NA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { Fault, fail } from '../../kernels/arithmetic.ts';
import { type SinkName, sinkFunction, sinks } from '../../kernels/sweep.ts';
import { faultError } from '../failure.ts';
import type { Session } from '../session.ts';
import { dimensionsOf, type Expr } from './expr.ts';
import { FUSED_CELLS, Fusion, type Index } from './fusion.ts';

function checkSize(space: Space, most: number): void {
  if (space.size <= most) return;
  const names = space.dimensions.map(({ name }) => name).join(', ');
  throw new DmlError(
    `this needs ${space.size.toLocaleString('en-US')} cells, and the limit is ${most.toLocaleString('en-US')}`,
    {
      fix: `LIMIT some of ${names} first.`,
    },
  );
}

/** Reads each cell by its closure, and names the cell at which a fault occurs. */
function readEach(session: Session, expr: Expr, space: Space, take: (value: Cell, index: number) => void): void {
  space.forEach(session.machine.pool, (index) => {
    try {
      take(expr.read(), index);
    } catch (error) {
      if (!(error instanceof Fault) || expr.dimensions.length === 0) throw error;
      const slots = expr.dimensions.map(({ current }) => current);
      throw faultError(error, cellName('the cell ', expr.dimensions, slots));
    }
  });
}

/** An expression's cells in the order of the space. The array is good until the epoch ends. */
export function tabulate(session: Session, expr: Expr, space: Space): Cells {
  const isText = expr.type.kind === 'text';
  checkSize(space, isText ? MAX_TEXT_CELLS : MAX_CELLS);
  const cells = isText ? new Array<Cell>(space.size) : session.scratch(space.size);
  if (cells instanceof Float64Array && space.size >= FUSED_CELLS) {
    const loop = new Fusion(session, space);
    const text = loop.text(expr);
    // After a fault the closures go over it again, to name the cell.
    if (text !== undefined && !loop.run(text, 'store', cells, new Layout(space.sizes).whole)) return cells;
  }
  readEach(session, expr, space, (value, index) => {
    (cells as Cell[])[index] = value;
  });
  return cells;
}

/** The value of `dimension` under which each cell of a reduction counts: its own, or one that it is related to. */
export interface Grouping {
  readonly dimension: Dimension;
  /** Member-typed. */
  readonly member: Expr;
}

/** The cells that a reduction reads, and the cell of the result to which each goes. */
export class Grouped {
  readonly space: Space;
  private readonly ranks: Int32Array[];
  private readonly strides: readonly number[];

  /** `result` has one course for each grouping. With `skipsNA`, cells that are sure to be NA are left out. */
  constructor(
    expr: Expr,
    private readonly groupings: readonly Grouping[],
    readonly result: Space,
    skipsNA: boolean,
  ) {
    this.ranks = groupings.map(({ dimension }, axis) => ranksOf(dimension, result.courses[axis].slots[0]));
    this.strides = new Layout(result.sizes).strides;
    const cover: Coverage = (dimension) => {
      const kept = groupings.findIndex((grouping) => grouping.dimension === dimension);
      let slots = kept >= 0 ? result.courses[kept].slots[0] : dimension.status;
      groupings.forEach(({ member }, axis) => {
        if (axis === kept || member.dimensions.length !== 1 || member.dimensions[0] !== dimension) return;
        slots = slots.filter((slot) => this.ranks[axis][standingAt(dimension, slot, member.read) as number] >= 0);
      });
      return slots;
    };
    const dimensions = unionOf(expr.dimensions, dimensionsOf(groupings.map(({ member }) => member)));
    this.space = Space.of(dimensions, cover, skipsNA && expr.support ? [expr.support] : []);
  }

  /** The result's cell for the dimensions' current values, or -1 if they belong to none. */
  currentGroup(): number {
    let offset = 0;
    for (let axis = 0; axis < this.groupings.length; axis++) {
      const rank = this.ranks[axis][this.groupings[axis].member.read() as number];
      if (!(rank >= 0)) return -1;
      offset += rank * this.strides[axis];
    }
    return offset;
  }

  indexes(loop: Fusion): Index[] | undefined {
    const indexes: Index[] = [];
    for (const [axis, { member }] of this.groupings.entries()) {
      const coordinate = loop.coordinateFrom(member);
      if (!coordinate || coordinate.slots.includes(-1)) return undefined;
      indexes.push({
        axis: coordinate.axis,
        slots: pick(this.ranks[axis], coordinate.slots),
        stride: this.strides[axis],
      });
    }
    return indexes.some(({ slots }) => slots.includes(-1)) ? undefined : indexes;
  }
}

const sinkFunctions = new Map<SinkName, ReturnType<typeof sinkFunction>>();

/** Folds a numeric expression into the cells of `result`. A cell that met no value is NA. */
export function reduce(
  session: Session,
  expr: Expr,
  groupings: readonly Grouping[],
  result: Space,
  sink: SinkName,
): Float64Array {
  checkSize(result, MAX_CELLS);
  const grouped = new Grouped(expr, groupings, result, sink.endsWith('OfPresent'));
  const { start } = sinks[sink];
  const cells = session.scratch(result.size, start);
  if (!reduceFused(session, expr, grouped, cells, sink)) {
    const join = sinkFunctions.get(sink) ?? sinkFunction(sink);
    sinkFunctions.set(sink, join);
    cells.fill(start);
    readEach(session, expr, grouped.space, (value) => {
      const group = grouped.currentGroup();
      if (group >= 0) cells[group] = join(cells[group], value as number);
    });
  }
  for (let index = 0; index < cells.length; index++) {
    if (Object.is(cells[index], start)) cells[index] = NA;
    else if (Math.abs(cells[index]) > Number.MAX_VALUE) fail('overflow');
  }
  return cells;
}

function reduceFused(session: Session, expr: Expr, grouped: Grouped, cells: Float64Array, sink: SinkName): boolean {
  if (grouped.space.size < FUSED_CELLS) return false;
  const loop = new Fusion(session, grouped.space);
  const indexes = grouped.indexes(loop);
  const text = indexes && loop.text(expr);
  return indexes !== undefined && text !== undefined && !loop.run(text, sink, cells, loop.walk(indexes));
}
