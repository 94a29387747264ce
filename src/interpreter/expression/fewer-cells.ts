// A reduction over totals on demand need not build them all. Where each total follows from its leaves in any order, a
// narrower status gives the same result: TOTAL over every level is a multiple of the top, and SMALLEST is at a leaf.
import { type Dimension, ranksOf } from '../../cube/dimension.ts';
import { Layout } from '../../cube/layout.ts';
import { pick } from '../../cube/slot-lists.ts';
import { Space } from '../../cube/space.ts';
import { INTEGER } from '../../cube/types.ts';
import { EXACT_LIMIT } from '../../kernels/arithmetic.ts';
import { product } from '../../kernels/lanes.ts';
import { type Operator, operators } from '../../kernels/operators.ts';
import type { FreeFold } from '../../kernels/regroup.ts';
import type { SinkName } from '../../kernels/sweep.ts';
import {
  type Cover,
  highest,
  leafCover,
  lowest,
  type RollUp,
  shortestCover,
} from '../../planning/totals/fewer-values.ts';
import { foldAll } from '../../planning/totals/folds.ts';
import type { Grains } from '../../planning/totals/grains.ts';
import type { Session } from '../session.ts';
import { narrowed } from '../status/with-status.ts';
import { foldGroups } from './absent-cells.ts';
import { type Grouping, isOwn } from './evaluate.ts';
import { apply, constant, contains, dimensionsOf, type Expr, isBlank } from './expr.ts';
import { perSlot } from './references.ts';

/** What a reduction needs to know of the variable's cells: with `presence`, only whether one has a value. */
type Need = 'sum' | 'least' | 'greatest' | 'presence';

const NEEDS: Partial<Record<SinkName, Need & FreeFold>> = {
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
function coversOf(rollUp: RollUp, folded: readonly Grains[], leaves: Cover[], result: Space): Cover[] {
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
    const weight = slots.every((slot) => weights[slot] === most)
      ? constant(INTEGER, most)
      : perSlot(INTEGER, dimension, (slot) => weights[slot]);
    if (most > 1) result = apply(operators.multiply, expr.type, result, weight);
    bound *= most;
  }
  return bound <= EXACT_LIMIT ? result : undefined;
}

/** Where the need is not the fold: for each of the folded dimensions, values among which it is met as in the status. */
function extremesOf(need: Need, rollUp: RollUp, folded: readonly Grains[]): Int32Array[] | undefined {
  if (need === 'sum' || !rollUp.hasTotals || (rollUp.fold === 'sum' && rollUp.hasNegatives())) return undefined;
  const among = rollUp.fold === 'sum' && need === 'greatest' ? highest : lowest;
  return folded.map((grains) => among(grains, grains.dimension.status));
}

/**
 * The kept dimensions whose totals are sooner made from the result at their leaves. That is so where the covers stay
 * long, as those of a ragged hierarchy do.
 */
function liftedIn(rollUp: RollUp, kept: readonly Dimension[], covers: readonly Cover[], result: Space): Grains[] {
  const cells = product(covers.map(({ slots }) => slots.length)) * result.size;
  if (cells <= rollUp.tuples || !rollUp.alwaysFits || result.courses.some(({ composite }) => composite)) return [];
  const lifted = rollUp.dimensions.filter(
    (grains) => kept.includes(grains.dimension) && grains.hasTotalIn(slotsOf(result, grains.dimension)),
  );
  const growth = product(
    lifted.map(({ dimension, leaves }) => Math.max(1, leaves.size / slotsOf(result, dimension).length)),
  );
  return result.size * growth <= rollUp.tuples ? lifted : [];
}

/** The cells of `result`, from those that `reduce` gives at the leaves of some of its dimensions. */
function fromLeaves(
  session: Session,
  result: Space,
  lifted: readonly Grains[],
  fold: FreeFold,
  reduce: (leaves: Space) => Float64Array,
): Float64Array {
  const courses = [...result.courses];
  const fans = lifted.map((grains) => {
    const { dimension } = grains;
    const [axis, slots] = [result.dimensions.indexOf(dimension), slotsOf(result, dimension)];
    const [leaves, fan] = [leafCover(grains, slots).slots, grains.leaves.fanTo(slots)];
    courses[axis] = { dimensions: [dimension], slots: [leaves] };
    return { axis, fan: { ...fan, from: pick(ranksOf(dimension, leaves), fan.from) } };
  });
  const leaves = new Space(courses);
  let extents = leaves.sizes;
  const turns = fans.map(({ axis, fan }) => {
    const turn = { axis, fan, extents };
    extents = extents.with(axis, fan.count);
    return turn;
  });
  const start = { cells: reduce(leaves), layout: new Layout(leaves.sizes), isOwn: true };
  const cells = foldAll(session.machine, start, turns, fold);
  session.defer(() => session.machine.memory.release(cells));
  return cells;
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
  const outer = NEEDS[sink];
  const source = outer && sourceOf({ expr, need: outer, moved: [], others: members });
  // Anything that is not pure might see the narrower status.
  if (!outer || !source || source.others.some((other) => contains(other, (part) => !part.pure && !part.constant)))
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
  const fold = (lists: readonly Int32Array[], value: Expr, into: Space): Float64Array =>
    narrowed(
      folded.map(({ dimension }, at) => [dimension, lists[at]]),
      () => foldGroups(session, value, groupings, into, [need === 'sum' ? 'exactSumOfPresent' : sink])[0],
    );
  if (need !== 'presence' && need !== rollUp.fold) {
    const lists = extremesOf(need, rollUp, folded);
    return lists && fold(lists, expr, result);
  }
  const kept = groupings.flatMap((grouping) => {
    const readElsewhere = [...moved, ...dimensionsOf(source.others.filter((other) => other !== grouping.member))];
    return isOwn(grouping) && !readElsewhere.includes(grouping.dimension) ? grouping.dimension : [];
  });
  const leaves = folded.map((grains) => leafCover(grains, grains.dimension.status));
  const shortest = coversOf(rollUp, folded, leaves, result);
  const lifted = liftedIn(rollUp, kept, shortest, result);
  const covers = lifted.length > 0 ? leaves : shortest;
  const value = need === 'sum' ? weighted(expr, rollUp, folded, covers) : expr;
  if (!value) return undefined;
  const lists = covers.map(({ slots }) => slots);
  return lifted.length > 0
    ? fromLeaves(session, result, lifted, outer, (into) => fold(lists, value, into))
    : fold(lists, value, result);
}

/** The values of a dimension that a reduction into `result` reads. */
function slotsOf({ courses }: Space, dimension: Dimension): Int32Array {
  const course = courses.find(({ dimensions }) => dimensions.includes(dimension));
  return course ? (course.covered ?? course.slots)[course.dimensions.indexOf(dimension)] : dimension.status;
}
