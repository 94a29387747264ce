// Where a composite has no tuple, an expression such as `sales NE NA` has one and the same value. A reduction can then
// keep to the tuples, and count the other cells instead of visiting them.

import type { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import type { Cells } from '../../cube/layout.ts';
import { eitherOf, Projection } from '../../cube/projection.ts';
import { Space, standingAt } from '../../cube/space.ts';
import { INTEGER, isNA } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { product } from '../../kernels/lanes.ts';
import { type SinkName, sinks } from '../../kernels/sweep.ts';
import { unlessRefused } from '../failure.ts';
import type { Session } from '../session.ts';
import { Grouped, type Grouping, joinOf, reduceTogether, tabulate } from './evaluate.ts';
import { contains, dimensionsOf, type Expr, forEachPart } from './expr.ts';
import { ownGrouping } from './groupings.ts';
import { isDisplaced } from './qualified-support.ts';
import type { Qualifier } from './references.ts';

/** 1 in every cell, or in every cell of a composite. */
export function onesOver(dimensions: readonly Dimension[], support?: Composite): Expr {
  return { type: INTEGER, dimensions, parts: [], read: () => 1, fuse: () => '1', support };
}

function isVariable({ variable, rollUp }: Expr): boolean {
  return Boolean(variable || rollUp);
}

/** Whether a qualifier leads nowhere from no value, which is where `absentValue` stands. */
function keepsAbsence([dimension, { dimensions, variable, atSlots }]: Qualifier): boolean {
  return dimensions.every((own) => own === dimension && (variable || atSlots));
}

/** Whether each of its cells follows from the same cell of its parts. A qualifier that varies leads to other cells. */
function isCellByCell({ pure, qualifiers = [] }: Expr): boolean {
  return pure === true && qualifiers.every(([, member]) => member.dimensions.length === 0);
}

/** The tuples of all the variables that an expression reads, if it depends only on their cells and on parts set aside. */
function soleComposite(expr: Expr, isAside = (part: Expr): unknown => part.constant): Composite | undefined {
  if (expr.volatile) return undefined;
  if (isVariable(expr)) return expr.support;
  if (expr.qualifiers?.every(keepsAbsence) && isVariable(expr.parts[0]) && isDisplaced(expr.support))
    return expr.support;
  if (!isCellByCell(expr)) return undefined;
  const parts = expr.parts.filter((part) => !isAside(part)).map((part) => soleComposite(part, isAside));
  const tuples = eitherOf(parts);
  const fits = (part: Composite | undefined): boolean => part?.bases.length === tuples?.bases.length;
  return parts.every(fits) && tuples && spans(expr.dimensions, tuples.bases) ? tuples : undefined;
}

/** An expression where a composite has no tuple. */
interface Outside {
  readonly support: Composite;
  /** It varies with the parts that lack a base: with no tuple, `IF chosen THEN sales ELSE 0` is NA or 0. */
  readonly value: Expr;
}

function outsideOf(expr: Expr): Outside | undefined {
  let bases: readonly Dimension[] = [];
  forEachPart(expr, ({ support }) => {
    if (support && support.bases.length > bases.length && spans(expr.dimensions, support.bases)) ({ bases } = support);
  });
  const parts: Expr[] = [];
  const isAside = (part: Expr): unknown =>
    !spans(part.dimensions, bases) && !contains(part, ({ volatile }) => volatile) && parts.push(part);
  const support = bases.length > 0 ? soleComposite(expr, isAside) : undefined;
  const dimensions = dimensionsOf(parts).filter((dimension) => expr.dimensions.includes(dimension));
  const free = support?.bases.find((base) => !dimensions.includes(base));
  if (!support || !free) return undefined;
  return { support, value: { type: expr.type, dimensions, parts, read: () => standingAt(free, -1, expr.read) } };
}

/** Each cell of the space is read by itself, which repays only if it stands for this many. */
const LEAST_LOT = 16;
const MOST_LOTS = 1 << 24;

function valuesOutside(session: Session, { value }: Outside, space: Space, repeats: number): Cells | undefined {
  if (repeats < LEAST_LOT || space.size > MOST_LOTS) return undefined;
  return unlessRefused(() => tabulate(session, value, space));
}

/**
 * A composite outside which the expression is `usual` in all of a dense space, while a loop writes `written`. It takes a
 * look at the values to find, as for `IF x EQ NA THEN NA ELSE 1`.
 */
export function exceptionsTo(
  session: Session,
  usual: number,
  expr: Expr,
  { dimensions, courses, size }: Space,
  written?: Variable,
): Composite | undefined {
  const support = soleComposite(expr);
  if (support) return Object.is(absentValue(expr, support), usual) ? support : undefined;
  const outside = outsideOf(expr);
  if (!outside || !spans(dimensions, outside.value.dimensions)) return undefined;
  if (written && contains(outside.value, ({ variable }) => variable === written)) return undefined;
  const space = new Space(courses.filter((course) => spans(outside.value.dimensions, course.dimensions)));
  const values = valuesOutside(session, outside, space, size / space.size);
  return values?.every((value) => Object.is(value, usual)) ? outside.support : undefined;
}

/** Undefined if it is an error, which only a cell that is really absent may raise. */
function absentValue(expr: Expr, { bases }: Composite): number | undefined {
  return unlessRefused(() => standingAt(bases[0], -1, expr.read) as number);
}

function spans(dimensions: readonly Dimension[], bases: readonly Dimension[]): boolean {
  return bases.every((base) => dimensions.includes(base));
}

/** A composite outside whose tuples an expression is NA: `whole` if that will do, or else a projection of it. */
export function supportAmong(expr: Expr, whole: Composite): Composite | undefined {
  const isOwn = (one: Composite | undefined): one is Composite =>
    one === whole || (one instanceof Projection && one.source === whole);
  const candidates = new Set([whole]);
  forEachPart(expr, ({ support }) => {
    const steady = support?.steady;
    if (isOwn(steady)) candidates.add(steady);
  });
  return [...candidates].find((candidate) => {
    const { bases } = candidate;
    const isInside = ({ support }: Expr): boolean => isOwn(support?.steady) && spans(support.steady.bases, bases);
    const isUniform = (part: Expr): boolean =>
      Boolean(part.constant) ||
      isInside(part) ||
      (isCellByCell(part) &&
        !part.variable &&
        part.parts.length > 0 &&
        spans(part.dimensions, bases) &&
        part.parts.every(isUniform));
    if (contains(expr, ({ volatile }) => volatile)) return false;
    return isInside(expr) || (isUniform(expr) && Number.isNaN(absentValue(expr, candidate)));
  });
}

/** The cells of a reduction in lots. Those of one lot that have no tuple have one value, and count in one group. */
interface Lots {
  readonly support: Composite;
  /** By lot: how many of its cells have a tuple, or NA for none, and how many have not. */
  count(): { visited: Float64Array; absent: Float64Array };
  readonly values: Float64Array;
  /** By lot, with -1 for none. Without it the lots are the groups, and all have the first value. */
  readonly groups?: Float64Array;
}

function isSparseInStatus(support: Composite | undefined): support is Composite {
  return support !== undefined && product(support.bases.map(({ status }) => status.length)) > 4 * support.weight;
}

function cellsBeside({ dimensions }: Expr, kept: readonly Dimension[]): number {
  return product(dimensions.filter((one) => !kept.includes(one)).map(({ status }) => status.length));
}

function countOf(session: Session, ones: Expr, groupings: readonly Grouping[], result: Space): Float64Array {
  return reduceTogether(session, ones, groupings, result, ['countOfPresent'])[0];
}

function uniformLots(session: Session, expr: Expr, groupings: readonly Grouping[], result: Space): Lots | undefined {
  const support = soleComposite(expr);
  const value = isSparseInStatus(support) ? absentValue(expr, support) : undefined;
  if (!support || value === undefined) return undefined;
  const count: Lots['count'] = () => {
    const kept = dimensionsOf(groupings.map(({ member }) => member));
    const repeats = cellsBeside(expr, kept);
    const groups = onesOver(kept, result.courses.find(({ composite }) => composite)?.composite);
    const sizes = countOf(session, groups, groupings, result);
    const visited = countOf(session, onesOver(expr.dimensions, support), groupings, result);
    for (let lot = 0; lot < sizes.length; lot++) sizes[lot] = sizes[lot] * repeats - (visited[lot] || 0);
    return { visited, absent: sizes };
  };
  return { support, count, values: Float64Array.of(value) };
}

/** A lot for each cell of the parts that lack a base. */
function steeredLots(session: Session, expr: Expr, groupings: readonly Grouping[], result: Space): Lots | undefined {
  const outside = outsideOf(expr);
  if (!outside || !isSparseInStatus(outside.support)) return undefined;
  const { support } = outside;
  const grouped = new Grouped(session, outside.value, groupings, result, false);
  const { space } = grouped;
  const repeats = cellsBeside(expr, space.dimensions);
  const values = valuesOutside(session, outside, space, repeats) as Float64Array | undefined;
  const count: Lots['count'] = () => {
    const visited = countOf(session, onesOver(expr.dimensions, support), space.dimensions.map(ownGrouping), space);
    return { visited, absent: visited.map((tuples) => repeats - (tuples || 0)) };
  };
  return values && { support, count, values, groups: grouped.groups(session) };
}

/** As `reduceTogether`, in time that follows the tuples wherever the result is the same to the last bit. */
export function foldGroups(
  session: Session,
  expr: Expr,
  groupings: readonly Grouping[],
  result: Space,
  names: readonly SinkName[],
): Float64Array[] {
  const skipsNA = names.every((sink) => sink.endsWith('OfPresent'));
  const lots =
    expr.support && skipsNA
      ? undefined
      : (uniformLots(session, expr, groupings, result) ??
        (skipsNA ? steeredLots(session, expr, groupings, result) : undefined));
  const adds = names.some((sink) => /sum/i.test(sink));
  const rounds = adds && !expr.type.limit && expr.type.kind !== 'boolean' && lots?.values.some(Boolean);
  if (!lots || rounds) return reduceTogether(session, expr, groupings, result, names);

  const { support, values, groups } = lots;
  const { visited, absent } = lots.count();
  return reduceTogether(session, { ...expr, support }, groupings, result, names, true).map((cells, index) => {
    const [sink, join] = [names[index], joinOf(names[index])];
    const skips = sink.endsWith('OfPresent');
    for (let lot = 0; lot < absent.length; lot++) {
      const group = groups ? groups[lot] : lot;
      const value = values[groups ? lot : 0];
      if (!(absent[lot] > 0 && group >= 0) || (skips && isNA(value))) continue;
      const held = isNA(cells[group]) && (skips || !visited[lot]) ? sinks[sink].start : cells[group];
      cells[group] = sink === 'countOfPresent' ? held + absent[lot] : join(held, adds ? value * absent[lot] : value);
    }
    return cells;
  });
}
