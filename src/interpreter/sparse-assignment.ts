// Which cells an assignment to a sparse variable loops over, and the tuples that it is about to need.

import type { Composite } from '../cube/composite.ts';
import type { Dimension } from '../cube/dimension.ts';
import { filledRows, slotsAt } from '../cube/filled-cells.ts';
import { eitherOf } from '../cube/projection.ts';
import { type Coverage, Space } from '../cube/space.ts';
import type { Variable } from '../cube/variable.ts';
import { supportWithin } from './expression/absent-cells.ts';
import { checkSize, tabulate } from './expression/evaluate.ts';
import { contains, type Expr, isBlank } from './expression/expr.ts';
import { FUSED_CELLS } from './expression/fusion.ts';
import { isUsersError } from './failure.ts';
import type { Session } from './session.ts';

/** A recurrence over more cells keeps to the tuples, whose bases then move together. */
const MOST_RECURRENCE_CELLS = 1 << 20;

export interface SparseAssignment {
  readonly variable: Variable;
  readonly composite: Composite;
  /** What the target loops over. The composite's bases are among them. */
  readonly dimensions: readonly Dimension[];
  readonly value: Expr;
  readonly hasEffects: boolean;
}

/** Whether a cell's value could change when other cells of the variable are stored. */
function readsOtherCells(expr: Expr, variable: Variable): boolean {
  if (expr.target?.variable === variable && (expr.variable || expr.prepare)) return false;
  if (!contains(expr, (part) => part.variable === variable)) return false;
  if (expr.prepare) return false;
  const isQualified = expr.parts.some(({ type }) => type.dimension);
  return !expr.pure || isQualified || expr.parts.some((part) => readsOtherCells(part, variable));
}

/**
 * Gives the composite a tuple for each cell of the space at which the value is not NA. It returns false, having added
 * none, if the value is an error somewhere: a loop that stores cell by cell can tell where.
 */
function addTuplesFor(session: Session, composite: Composite, value: Expr, space: Space): boolean {
  if (space.courses.some((course) => course.composite === composite)) return true;
  try {
    const places = filledRows(space.size, [tabulate(session, value, space)]);
    const areDistinct = space.dimensions.length === composite.bases.length;
    composite.addAll(
      composite.bases.map((base) => slotsAt(space, base, places)),
      areDistinct,
    );
    return true;
  } catch (error) {
    if (isUsersError(error)) return false;
    throw error;
  }
}

/** Outside its support the value is NA, which matters only where the target already has a tuple. */
export function storeSparse(
  session: Session,
  { variable, composite, dimensions, value, hasEffects }: SparseAssignment,
  cover: Coverage,
  storeOver: (space: Space, skip?: () => boolean) => void,
): void {
  const dense = Space.of(dimensions, cover);
  const isLarge = dense.size >= FUSED_CELLS;
  const found = isBlank(value) ? composite : (value.support ?? (isLarge ? supportWithin(value) : undefined));
  const support = found?.bases.every((base) => dimensions.includes(base)) ? found : undefined;
  const isRecurrence = readsOtherCells(value, variable);
  const inOrder = hasEffects || isRecurrence;
  const along = (tuples: Composite | undefined): Space => {
    const space = tuples ? Space.of(dimensions, cover, [tuples], isLarge && !inOrder) : dense;
    checkSize(space);
    return space;
  };
  if (support === composite) storeOver(along(composite));
  else if (isRecurrence)
    storeOver(along(dense.size > MOST_RECURRENCE_CELLS ? eitherOf([composite, support]) : undefined));
  else {
    const [filled, known] = [along(support), composite.slotCount];
    const hasTuples = !inOrder && filled.size >= FUSED_CELLS && addTuplesFor(session, composite, value, filled);
    storeOver(hasTuples || support ? along(composite) : dense);
    if (support && !hasTuples) storeOver(filled, () => composite.current >= 0 && composite.current < known);
  }
}
