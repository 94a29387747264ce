// A reduction over totals on demand need not build them all. Where each total follows from its leaves in any order, a
// narrower status gives the same result: TOTAL over every level is a multiple of the top, and SMALLEST is at a leaf.
import type { Dimension } from '../../cube/dimension.ts';
import type { Space } from '../../cube/space.ts';
import { INTEGER } from '../../cube/types.ts';
import { EXACT_LIMIT } from '../../kernels/arithmetic.ts';
import { product } from '../../kernels/lanes.ts';
import { type Operator, operators } from '../../kernels/operators.ts';
import type { SinkName } from '../../kernels/sweep.ts';
import {
  type Cover,
  highest,
  leafCover,
  lowest,
  type RollUp,
  shortestCover,
} from '../../planning/totals/fewer-values.ts';
import type { Grains } from '../../planning/totals/grains.ts';
import type { Session } from '../session.ts';
import { narrowed } from '../status/with-status.ts';
import { foldGroups } from './absent-cells.ts';
import type { Grouping } from './evaluate.ts';
import { apply, constant, contains, dimensionsOf, type Expr, isBlank } from './expr.ts';
import { bySlot } from './references.ts';

/** What a reduction needs to know of the variable's cells: with `presence`, only whether one has a value. */
type Need = 'sum' | 'least' | 'greatest' | 'presence';

const NEEDS: Partial<Record<SinkName, Need>> = {
  sumOfPresent: 'sum',
  exactSumOfPresent: 'sum',
  leastOfPresent: 'least',
  greatestOfPresent: 'greatest',
};

const RISING: readonly (Operator | undefined)[] = [operators.greater, operators.atLeast];
const FALLING: readonly (Operator | undefined)[] = [operators.less, operators.atMost];

/** A cell of a request costs about as much as a pass over this many leaves. */
const CELL_COST = 8;

interface Source {
  readonly expr: Expr;
  readonly need: Need;
  /** The dimensions that qualifiers move. */
  readonly moved: readonly Dimension[];
  /** All else that is read on the way to the variable. */
  readonly others: readonly Expr[];
}

/** The variable inside formulas, qualifiers and comparisons, if what is needed of the result follows from its cells. */
function sourceOf(source: Source): Source | undefined {
  const { expr, need, moved, others } = source;
  if (expr.rollUp) return source;
  const { applies: operator, qualifiers } = expr;
  const [inner, ...rest] = expr.parts;
  const within = (its: Need): Source | undefined =>
    sourceOf({
      expr: inner,
      need: its,
      moved: [...moved, ...(qualifiers ?? []).map(([dimension]) => dimension)],
      others: [...others, ...rest],
    });
  if (!expr.pure || !inner) return undefined;
  if (qualifiers || inner.read === expr.read) return within(need);
  if (need === 'sum' || need === 'presence') return undefined;
  if (operator === operators.unequal) return need === 'greatest' && isBlank(rest[0]) ? within('presence') : undefined;
  // A comparison counts both its sides in the smaller unit.
  const isScaled = operator === operators.multiply && rest[0].constant && (rest[0].read() as number) > 0;
  if (isScaled || RISING.includes(operator)) return within(need);
  return FALLING.includes(operator) ? within(need === 'least' ? 'greatest' : 'least') : undefined;
}

/** Covers of the status by totals, or by leaves where those are sooner read. */
function coversOf(rollUp: RollUp, folded: readonly Grains[], result: Space): Cover[] {
  const leaves = folded.map((grains) => leafCover(grains, grains.dimension.status));
  const totals = leaves.map((cover, at) => shortestCover(folded[at], cover));
  // The totals along the dimensions that are kept must be built either way.
  const cells = product(totals.map(({ slots }) => slots.length)) * (rollUp.hasTotals ? 1 : result.size);
  const areFew = cells * CELL_COST <= rollUp.tuples;
  return areFew && rollUp.alwaysFits ? totals : leaves;
}

/** The expression times the weights of its cell, unless a sum of those might not be exact. */
function weighted(expr: Expr, { magnitude }: RollUp, folded: readonly Grains[], covers: Cover[]): Expr | undefined {
  let [result, bound] = [expr, magnitude];
  for (const [at, { slots, weights }] of covers.entries()) {
    const { dimension } = folded[at];
    const most = slots.reduce((greatest, slot) => Math.max(greatest, weights[slot]), 1);
    const weight: Expr = slots.every((slot) => weights[slot] === most)
      ? constant(INTEGER, most)
      : {
          type: INTEGER,
          dimensions: [dimension],
          parts: [],
          read: () => weights[dimension.current],
          fuse: (loop) => bySlot(loop, dimension, (slot) => weights[slot]),
        };
    if (most > 1) result = apply(operators.multiply, expr.type, result, weight);
    bound *= most;
  }
  return bound <= EXACT_LIMIT ? result : undefined;
}

/** For each of the folded dimensions, values among which the need is met as it is in the status. */
function listsFor(
  need: Exclude<Need, 'sum'>,
  rollUp: RollUp,
  folded: readonly Grains[],
  result: Space,
): Int32Array[] | undefined {
  if (need === 'presence' || need === rollUp.fold) return coversOf(rollUp, folded, result).map(({ slots }) => slots);
  if (!rollUp.hasTotals || (rollUp.fold === 'sum' && rollUp.hasNegatives())) return undefined;
  const among = rollUp.fold === 'sum' && need === 'greatest' ? highest : lowest;
  return folded.map((grains) => among(grains, grains.dimension.status));
}

/** As `foldGroups` for one sink. Undefined unless the expression has totals on demand, and a short way past them. */
export function foldFewer(
  session: Session,
  expr: Expr,
  groupings: readonly Grouping[],
  result: Space,
  sink: SinkName,
): Float64Array | undefined {
  const members = groupings.map(({ member }) => member);
  const source = NEEDS[sink] && sourceOf({ expr, need: NEEDS[sink], moved: [], others: members });
  // Anything that is not pure might see the narrower status.
  if (!source || source.others.some((other) => contains(other, (part) => !part.pure && !part.constant)))
    return undefined;
  const { need, moved } = source;
  const held = [...moved, ...dimensionsOf(source.others)];
  const dimensions = source.expr.dimensions.filter((dimension) => !held.includes(dimension));
  const cells = result.size * product(dimensions.map(({ status }) => status.length));
  // A few cells are read sooner than the hierarchies are gone through.
  if (dimensions.length === 0 || dimensions.some(({ slotCount }) => slotCount >= cells)) return undefined;
  const rollUp = source.expr.rollUp?.((dimension) =>
    moved.includes(dimension) ? dimension.members.order : slotsOf(result, dimension),
  );
  if (!rollUp) return undefined;
  const folded = rollUp.dimensions.filter(({ dimension }) => dimensions.includes(dimension));
  const fold = (lists: readonly Int32Array[], value: Expr, into: SinkName): Float64Array =>
    narrowed(
      folded.map(({ dimension }, at) => [dimension, lists[at]]),
      () => foldGroups(session, value, groupings, result, [into])[0],
    );
  if (need !== 'sum') {
    const lists = listsFor(need, rollUp, folded, result);
    return lists && fold(lists, expr, sink);
  }
  if (rollUp.fold !== 'sum') return undefined;
  const covers = coversOf(rollUp, folded, result);
  const value = weighted(expr, rollUp, folded, covers);
  return (
    value &&
    fold(
      covers.map(({ slots }) => slots),
      value,
      'exactSumOfPresent',
    )
  );
}

/** The values of a dimension that a reduction into `result` reads. */
function slotsOf({ courses }: Space, dimension: Dimension): Int32Array {
  const course = courses.find(({ dimensions }) => dimensions.includes(dimension));
  return course ? (course.covered ?? course.slots)[course.dimensions.indexOf(dimension)] : dimension.status;
}
