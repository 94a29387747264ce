// The tuples at which an expression has a value in some box. A composite that other variables share, or that serves
// every month, may have many times as many.
import { type Box, boxOver, regionAt, slotsIn, withSlots } from '../../cube/box.ts';
import { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { copyWalk, Layout } from '../../cube/layout.ts';
import { negativesIn, pick, straightList } from '../../cube/slot-lists.ts';
import type { Space } from '../../cube/space.ts';
import type { Variable } from '../../cube/variable.ts';
import { scratchVariable } from '../../planning/scratch.ts';
import { tabulate } from '../expression/evaluate.ts';
import { type Expr, retype } from '../expression/expr.ts';
import { targetsOf } from '../expression/qualified-support.ts';
import { qualify, variableExpr } from '../expression/references.ts';
import type { Session } from '../session.ts';
import { forThisEpoch, spaceIn } from './operands.ts';

export class FilledTuples {
  private readonly cells: Float64Array;
  private readonly steps: Int32Array;

  /** The space's course at `axis` runs along the tuples. */
  constructor(
    private readonly session: Session,
    expr: Expr,
    private readonly space: Space,
    private readonly axis: number,
  ) {
    this.cells = tabulate(session, expr, space) as Float64Array;
    this.steps = filledSteps(this.cells, new Layout(space.sizes).strides[axis], space.sizes[axis]);
  }

  /** The slot of each base in each tuple. */
  columns(bases: readonly Dimension[]): Int32Array[] {
    const { dimensions, slots } = this.space.courses[this.axis];
    return bases.map((base) => pick(slots[dimensions.indexOf(base)], this.steps));
  }

  get count(): number {
    return this.steps.length;
  }

  /** Puts the values in an array with an axis for each course. `places` tells where, for each step that has a value. */
  copyTo(cells: Float64Array, layout: Layout, places: readonly Int32Array[]): void {
    const { sizes } = this.space;
    const from = regionAt(new Layout(sizes), sizes.map(straightList).with(this.axis, this.steps));
    if (this.count > 0) copyWalk(this.session.machine, from.sizes, this.cells, from, cells, regionAt(layout, places));
  }
}

function filledSteps(cells: Float64Array, stride: number, count: number): Int32Array {
  const marks = new Int32Array(count);
  for (let at = 0; at < cells.length; ) {
    for (let step = 0; step < count; step++) {
      for (const end = at + stride; at < end; at++) marks[step] |= -(cells[at] >= -Number.MAX_VALUE);
    }
  }
  return negativesIn(marks);
}

/** With fewer than one in this many of the composite's tuples, a copy costs less than picking them from it again. */
const SMALL_PART = 16;

/** A copy of a variable's cells in a box, with no tuple that is empty there. Undefined unless most are, or few are left. */
export function thinnedCopy(session: Session, variable: Variable, box: Box): Variable | undefined {
  const { axes } = variable;
  const [composite, other] = axes.filter((axis) => axis instanceof Composite);
  if (other) return undefined;
  const [space, axis] = [spaceIn(variable, box, true), axes.indexOf(composite)];
  const filled = new FilledTuples(session, variableExpr(variable), space, axis);
  if (filled.count * 2 >= space.sizes[axis] && filled.count * SMALL_PART >= composite.slotCount) return undefined;
  const own = Composite.of(composite.bases, filled.columns(composite.bases));
  const copy = forThisEpoch(session, scratchVariable(variable, variable.type, axes.with(axis, own)));
  const places = axes.map((one) => (one instanceof Composite ? straightList(filled.count) : slotsIn(box, one)));
  filled.copyTo(copy.open(copy.fit().whole) as Float64Array, copy.layout, places);
  return copy;
}

/** The same in a box. If it reads totals on demand, even at other periods, they are made only from tuples with data. */
export function thinned(expr: Expr, box: Box): Expr {
  const { qualifiers = [], parts, support, dimensions } = expr;
  const [inner] = parts;
  const cover = (dimension: Dimension): Int32Array => box.get(dimension) ?? Int32Array.of(dimension.current);
  if (!support || dimensions.some((dimension) => cover(dimension)[0] < 0)) return expr;
  if (expr.thinnedTo) return retype(expr.thinnedTo(boxOver(dimensions, cover)) ?? expr, expr.type);
  if (!expr.pure || !inner || (qualifiers.length === 0 && inner.read !== expr.read)) return expr;
  let moved = box;
  for (const qualifier of qualifiers) {
    const [dimension] = qualifier;
    const targets = inner.support?.bases.includes(dimension) ? undefined : targetsOf(qualifier, cover(dimension));
    if (!targets) return expr;
    moved = withSlots(moved, dimension, targets);
  }
  const thin = thinned(inner, moved);
  return thin.read === inner.read ? expr : { ...qualify(thin, qualifiers), type: expr.type, dimensions };
}
