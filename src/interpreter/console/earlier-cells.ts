import { type Dimension, ranksOf } from '../../cube/dimension.ts';
import { type Cells, Layout } from '../../cube/layout.ts';
import { Space } from '../../cube/space.ts';
import type { Cell } from '../../cube/types.ts';
import { tabulate } from '../expression/evaluate.ts';
import type { Expr } from '../expression/expr.ts';
import type { Session } from '../session.ts';

/** A copy of some of an expression's cells, to tell afterwards which have changed. */
export class EarlierCells {
  private readonly cells: Cells;
  private readonly ranks: Int32Array[];
  private readonly strides: readonly number[];

  constructor(
    session: Session,
    private readonly expr: Expr,
    lists: ReadonlyMap<Dimension, Int32Array>,
  ) {
    const cover = (dimension: Dimension): Int32Array => lists.get(dimension) as Int32Array;
    const space = Space.of(expr.dimensions, cover);
    this.cells = session.afresh(() => tabulate(session, expr, space).slice());
    this.ranks = expr.dimensions.map((dimension) => ranksOf(dimension, cover(dimension)));
    this.strides = new Layout(space.sizes).strides;
  }

  /** Whether the cell at which the dimensions stand was copied, and held something else. */
  differsFrom(cell: Cell): boolean {
    const ranks = this.expr.dimensions.map(({ current }, axis) => this.ranks[axis][current]);
    if (ranks.includes(-1)) return false;
    const earlier = this.cells[ranks.reduce((offset, rank, axis) => offset + rank * this.strides[axis], 0)];
    return earlier !== cell && !Object.is(earlier, cell);
  }
}
