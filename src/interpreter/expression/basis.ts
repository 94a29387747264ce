// Functions that work on all the cells in status along some dimensions together, as RANK does.
import type { Composite } from '../../cube/composite.ts';
import { type Dimension, ranksOf } from '../../cube/dimension.ts';
import { Layout } from '../../cube/layout.ts';
import { pick } from '../../cube/slot-lists.ts';
import { type Course, Space } from '../../cube/space.ts';
import { sortRows } from '../../cube/tuple-groups.ts';
import { DECIMAL } from '../../cube/types.ts';
import { product } from '../../kernels/lanes.ts';
import { type Recipe, runSeries } from '../../kernels/series.ts';
import type { Operand } from '../../kernels/sweep.ts';
import type { Session } from '../session.ts';
import { operandOf, tabulate } from './evaluate.ts';
import type { Expr } from './expr.ts';
import { summary } from './summary.ts';

/** The tuples in an order that keeps together those that differ only in the basis. */
function regrouped(course: Course, basis: readonly Dimension[]): Course {
  const { bases, columns } = course.composite as Composite;
  const keys = (course.covered ?? []).flatMap((slots, base) => {
    if (basis.includes(bases[base])) return [];
    return { column: columns[base], ranks: ranksOf(bases[base], slots), size: slots.length };
  });
  const tuples = sortRows(course.tuples as Int32Array, keys);
  return {
    dimensions: bases,
    composite: course.composite,
    covered: course.covered,
    tuples,
    slots: columns.map((column) => pick(column, tuples)),
  };
}

/** The steps of a regrouped course at which a series starts, and last its length. */
function breaksIn({ dimensions, slots }: Course, basis: readonly Dimension[]): Int32Array {
  const keys = slots.filter((_, base) => !basis.includes(dimensions[base]));
  const steps = new Int32Array(slots[0].length + 1).map((_, step) => step);
  return steps.filter((step) => keys.some((key) => key[step] !== key[step - 1]));
}

/** The recipe over each series, which runs through the basis with its first dimension fastest. It is NA out of status. */
export function overBasis(
  session: Session,
  expr: Expr,
  basis: readonly Dimension[],
  recipe: () => Recipe,
  support?: Composite,
): Expr {
  const within = ({ dimensions }: Course): boolean => dimensions.every((dimension) => basis.includes(dimension));
  const touches = ({ dimensions }: Course): boolean => dimensions.some((dimension) => basis.includes(dimension));

  function arrange(space: Space): Space {
    const [inside, outside] = [space.courses.filter(within), space.courses.filter((course) => !touches(course))];
    const mixed = space.courses.filter((course) => touches(course) && !within(course));
    if (inside.length === 1 && mixed.length === 0) return space;
    return new Space([...inside, ...mixed.map((course) => regrouped(course, basis)), ...outside]);
  }

  function compute(space: Space): Float64Array {
    const cells = session.scratch(space.size);
    const [axis, count] = [space.courses.findIndex(touches), space.courses.filter(touches).length];
    const length = product(space.sizes.filter((_, index) => touches(space.courses[index])));
    const sizes = count === 1 ? space.sizes : [length, ...space.sizes.slice(count)];
    const whole = { base: 0, lanes: [...new Layout(sizes).strides] };
    const source =
      count === 1
        ? operandOf(session, expr, space)
        : { ...whole, cells: tabulate(session, expr, space) as Float64Array };
    const mixed = space.courses.find((course) => touches(course) && !within(course));
    const starts = mixed
      ? breaksIn(mixed, basis).map((step) => step * (length / mixed.slots[0].length))
      : Int32Array.of(0, length);
    runSeries(session.machine.pool, recipe(), sizes, Math.max(axis, 0), starts, [source, { ...whole, cells }]);
    return cells;
  }

  function pour(space: Space, open: () => Operand): void {
    const axis = space.courses.findIndex(touches);
    const source = operandOf(session, expr, space);
    runSeries(session.machine.pool, recipe(), space.sizes, axis, Int32Array.of(0, space.sizes[axis]), [source, open()]);
  }

  const cover = (dimension: Dimension): Int32Array | undefined =>
    basis.includes(dimension) ? dimension.status : undefined;
  return summary(session, {
    type: DECIMAL,
    dimensions: expr.dimensions,
    parts: [expr],
    support: support?.steady,
    cover,
    ordered: basis,
    arrange,
    compute,
    pour: basis.length === 1 ? pour : undefined,
  });
}
