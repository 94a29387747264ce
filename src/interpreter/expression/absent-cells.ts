// Where a composite has no tuple, an expression such as `sales NE NA` has one and the same value. A reduction can then
// keep to the tuples, and count the other cells instead of visiting them.

import type { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { eitherOf, Projection } from '../../cube/projection.ts';
import { type Space, standingAt } from '../../cube/space.ts';
import { INTEGER, isNA } from '../../cube/types.ts';
import { product } from '../../kernels/lanes.ts';
import { type SinkName, sinks } from '../../kernels/sweep.ts';
import { isUsersError } from '../failure.ts';
import type { Session } from '../session.ts';
import { type Grouping, joinOf, reduceTogether } from './evaluate.ts';
import { contains, dimensionsOf, type Expr, forEachPart } from './expr.ts';
import { isDisplaced } from './qualified-support.ts';
import type { Qualifier } from './references.ts';

/** 1 in every cell, or in every cell of a composite. */
export function onesOver(dimensions: readonly Dimension[], support?: Composite): Expr {
  return { type: INTEGER, dimensions, parts: [], read: () => 1, fuse: () => '1', support };
}

function isVariable({ variable, prepare, target }: Expr): boolean {
  return Boolean(variable || (prepare && target));
}

/** Whether a qualifier leads nowhere from no value, which is where `absentValue` stands. */
function keepsAbsence([dimension, { dimensions, variable, atSlots }]: Qualifier): boolean {
  return dimensions.every((own) => own === dimension && (variable || atSlots));
}

/** Whether each of its cells follows from the same cell of its parts. A qualifier that varies leads to other cells. */
function isCellByCell({ pure, qualifiers = [] }: Expr): boolean {
  return pure === true && qualifiers.every(([, member]) => member.dimensions.length === 0);
}

/** The tuples of all the variables that an expression reads, if it depends on nothing but their cells. */
function soleComposite(expr: Expr): Composite | undefined {
  if (expr.volatile) return undefined;
  if (isVariable(expr)) return expr.support;
  if (expr.qualifiers?.every(keepsAbsence) && isVariable(expr.parts[0]) && isDisplaced(expr.support))
    return expr.support;
  if (!isCellByCell(expr)) return undefined;
  const parts = expr.parts.filter((part) => !part.constant).map(soleComposite);
  const tuples = eitherOf(parts);
  const fits = (part: Composite | undefined): boolean => part?.bases.length === tuples?.bases.length;
  return parts.every(fits) && tuples?.bases.every((base) => expr.dimensions.includes(base)) ? tuples : undefined;
}

/** A composite outside which the expression has one value throughout, if there is one, and that value. */
export function uniformOutside(expr: Expr): { support: Composite; value: number } | undefined {
  const support = soleComposite(expr);
  const value = support && absentValue(expr, support);
  return support && value !== undefined ? { support, value } : undefined;
}

/** A support that takes a look at the expression's value to find, as that of `IF x EQ NA THEN NA ELSE 1` does. */
export function supportWithin(expr: Expr): Composite | undefined {
  const uniform = uniformOutside(expr);
  return uniform && isNA(uniform.value) ? uniform.support : undefined;
}

/** Undefined if it is an error, which only a cell that is really absent may raise. */
function absentValue(expr: Expr, { bases }: Composite): number | undefined {
  try {
    return standingAt(bases[0], -1, expr.read) as number;
  } catch (fault) {
    if (!isUsersError(fault)) throw fault;
    return undefined;
  }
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
    const spans = (dimensions: readonly Dimension[]): boolean =>
      candidate.bases.every((base) => dimensions.includes(base));
    const isInside = ({ support }: Expr): boolean => isOwn(support?.steady) && spans(support.steady.bases);
    const isUniform = (part: Expr): boolean =>
      Boolean(part.constant) ||
      isInside(part) ||
      (isCellByCell(part) &&
        !part.variable &&
        part.parts.length > 0 &&
        spans(part.dimensions) &&
        part.parts.every(isUniform));
    if (contains(expr, ({ volatile }) => volatile)) return false;
    return isInside(expr) || (isUniform(expr) && Number.isNaN(absentValue(expr, candidate)));
  });
}

/** As `reduceTogether`, in time that follows the tuples wherever the result is the same to the last bit. */
export function foldGroups(
  session: Session,
  expr: Expr,
  groupings: readonly Grouping[],
  result: Space,
  names: readonly SinkName[],
): Float64Array[] {
  const support = expr.support && names.every((sink) => sink.endsWith('OfPresent')) ? undefined : soleComposite(expr);
  const sparse = support && product(support.bases.map(({ status }) => status.length)) > 4 * support.weight;
  const value = sparse ? absentValue(expr, support) : undefined;
  const adds = names.some((sink) => /sum/i.test(sink));
  const rounds = adds && value && !expr.type.limit && expr.type.kind !== 'boolean';
  if (value === undefined || rounds) return reduceTogether(session, expr, groupings, result, names);

  const count = (ones: Expr): Float64Array => reduceTogether(session, ones, groupings, result, ['sumOfPresent'])[0];
  const grouping = dimensionsOf(groupings.map(({ member }) => member));
  const repeats = product(expr.dimensions.filter((one) => !grouping.includes(one)).map(({ status }) => status.length));
  const sizes = count(onesOver(grouping, result.courses.find(({ composite }) => composite)?.composite));
  const visited = count(onesOver(expr.dimensions, support));
  return reduceTogether(session, { ...expr, support }, groupings, result, names, true).map((cells, index) => {
    const [sink, join] = [names[index], joinOf(names[index])];
    const skips = sink.endsWith('OfPresent');
    for (let group = 0; group < cells.length && !(skips && isNA(value)); group++) {
      const absent = sizes[group] * repeats - (visited[group] || 0);
      if (!(absent > 0)) continue;
      const held = isNA(cells[group]) && (skips || !visited[group]) ? sinks[sink].start : cells[group];
      cells[group] = sink === 'countOfPresent' ? held + absent : join(held, adds ? value * absent : value);
    }
    return cells;
  });
}
