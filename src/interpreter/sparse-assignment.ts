// Which cells an assignment to a sparse variable loops over, and the tuples that it is about to need.

import type { Composite } from '../cube/composite.ts';
import { filledRows, slotsAt } from '../cube/filled-cells.ts';
import { eitherOf } from '../cube/projection.ts';
import { within } from '../cube/slot-lists.ts';
import { type Coverage, Space } from '../cube/space.ts';
import { NA } from '../cube/types.ts';
import type { Variable } from '../cube/variable.ts';
import { exceptionsTo } from './expression/absent-cells.ts';
import { checkSize, denseOrder, spaceOver, tabulate } from './expression/evaluate.ts';
import { contains, type Expr, isBlank } from './expression/expr.ts';
import { FUSED_CELLS } from './expression/fusion.ts';
import { arranged } from './expression/loop-order.ts';
import { isDisplaced, targetsOf } from './expression/qualified-support.ts';
import type { Qualifier } from './expression/references.ts';
import { unlessRefused } from './failure.ts';
import type { Session } from './session.ts';

/** A recurrence over more cells keeps to the tuples, whose bases then move together. */
const MOST_RECURRENCE_CELLS = 1 << 20;

export interface SparseAssignment {
  readonly variable: Variable;
  readonly composite: Composite;
  /** Each of the composite's bases is among its dimensions, or is qualified. */
  readonly destination: Expr;
  readonly value: Expr;
  readonly hasEffects: boolean;
}

/** Whether reading the variable under these qualifiers is sure to find no cell that another step of the loop writes. */
type Apartness = (qualifiers: readonly Qualifier[]) => boolean;

function reads(expr: Expr, variable: Variable): boolean {
  return contains(expr, (part) => part.variable === variable);
}

/** Whether a cell's value could change when other cells of the variable are stored. */
function readsOtherCells(expr: Expr, variable: Variable, areApart?: Apartness): boolean {
  if (expr.target?.variable === variable && (expr.variable || expr.prepare)) return false;
  if (!reads(expr, variable) || expr.prepare) return false;
  if (areApart && expr.qualifiers) {
    const [inner, ...members] = expr.parts;
    const isPlain = !readsOtherCells(inner, variable) && !members.some((member) => reads(member, variable));
    if (isPlain && areApart(expr.qualifiers)) return false;
  }
  const isQualified = expr.parts.some(({ type }) => type.dimension);
  return !expr.pure || isQualified || expr.parts.some((part) => readsOtherCells(part, variable, areApart));
}

/** Copying last year into this year is no recurrence, and nor is copying one slice into another. */
function apartness({ variable, destination }: SparseAssignment, cover: Coverage): Apartness {
  const isApart = (qualifier: Qualifier): boolean => {
    const [dimension] = qualifier;
    if (!variable.dimensions.includes(dimension)) return false;
    const moved = destination.qualifiers?.find(([own]) => own === dimension);
    const written = moved ? targetsOf(moved, cover(dimension)) : cover(dimension);
    const read = targetsOf(qualifier, cover(dimension));
    return written !== undefined && read !== undefined && within(dimension, read, written).length === 0;
  };
  return (qualifiers) =>
    qualifiers.every(([dimension]) => !destination.dimensions.includes(dimension)) || qualifiers.some(isApart);
}

/**
 * The cells to store where a qualifier of the target moves a base: those that it has, and those that the value has.
 * That holds only while each step has a cell of its own to write, and reads none that another writes.
 */
function displacedSpace(session: Session, assigned: SparseAssignment, cover: Coverage, dense: Space): Space {
  const { variable, destination, value, hasEffects } = assigned;
  const { dimensions, qualifiers = [] } = destination;
  if (dense.size < FUSED_CELLS || hasEffects) return dense;
  const isOneToOne = (qualifier: Qualifier): boolean => {
    const [dimension, member] = qualifier;
    const count = member.dimensions.length > 0 ? cover(dimension).length : 1;
    return !reads(member, variable) && targetsOf(qualifier, cover(dimension))?.length === count;
  };
  const isRecurrence = qualifiers.every(([, member]) => member.dimensions.length === 0)
    ? readsOtherCells(value, variable, apartness(assigned, cover))
    : reads(value, variable);
  if (isRecurrence || !qualifiers.every(isOneToOne)) return dense;
  const given = isBlank(value)
    ? destination.support
    : (value.support ?? exceptionsTo(session, NA, value, dense, variable));
  if (!given?.bases.every((base) => dimensions.includes(base))) return dense;
  return spaceOver(dimensions, cover, eitherOf([destination.support, given]), denseOrder(session, dimensions));
}

/**
 * Gives the composite a tuple for each cell of the space at which the value is not NA. It returns false, having added
 * none, if the value is an error somewhere: a loop that stores cell by cell can tell where.
 */
function addTuplesFor(session: Session, composite: Composite, value: Expr, space: Space): boolean {
  if (space.courses.some((course) => course.composite === composite)) return true;
  const tuples = unlessRefused(() => {
    const places = filledRows(space.size, [tabulate(session, value, space)]);
    const areDistinct = space.dimensions.length === composite.bases.length;
    return composite.addAll(
      composite.bases.map((base) => slotsAt(space, base, places)),
      areDistinct,
    );
  });
  return tuples !== undefined;
}

/** Outside its support the value is NA, which matters only where the target already has a tuple. */
export function storeSparse(
  session: Session,
  assigned: SparseAssignment,
  cover: Coverage,
  storeOver: (space: Space, skip?: () => boolean) => void,
): void {
  const { variable, composite, destination, value, hasEffects } = assigned;
  const { dimensions } = destination;
  const dense = Space.of(dimensions, cover);
  if (destination.qualifiers?.some(([dimension]) => composite.bases.includes(dimension))) {
    const space = displacedSpace(session, assigned, cover, dense);
    checkSize(space);
    storeOver(space);
    return;
  }
  const isLarge = dense.size >= FUSED_CELLS;
  const exact = value.support ?? (isLarge ? exceptionsTo(session, NA, value, dense, variable) : undefined);
  const isFixed = destination.qualifiers?.every(([, member]) => member.dimensions.length === 0) ?? true;
  const followsQualifiers = isLarge && !hasEffects && isFixed && isDisplaced(exact);
  const isRecurrence = readsOtherCells(value, variable, followsQualifiers ? apartness(assigned, cover) : undefined);
  const inOrder = hasEffects || isRecurrence;
  const found = isBlank(value) ? composite : followsQualifiers && !isRecurrence ? exact : exact?.steady;
  const support = found?.bases.every((base) => dimensions.includes(base)) ? found : undefined;
  const along = (tuples: Composite | undefined): Space => {
    const space = tuples ? Space.of(dimensions, cover, [tuples], isLarge && !inOrder) : dense;
    checkSize(space);
    return space;
  };
  if (support === composite) storeOver(along(composite));
  else if (isRecurrence)
    storeOver(along(dense.size > MOST_RECURRENCE_CELLS ? eitherOf([composite, support]) : undefined));
  else if (support && isDisplaced(support)) {
    if (addTuplesFor(session, composite, value, along(support))) storeOver(along(composite));
    else {
      // In the order of a dense loop, which decides the cell that the error names.
      const parts = [composite, support].map((part) => arranged(session.machine.memory, part, dimensions));
      storeOver(Space.of(dimensions, cover, [eitherOf(parts) as Composite]));
    }
  } else {
    const [filled, known] = [along(support), composite.slotCount];
    const hasTuples = !inOrder && filled.size >= FUSED_CELLS && addTuplesFor(session, composite, value, filled);
    storeOver(hasTuples || support ? along(composite) : dense);
    if (support && !hasTuples) storeOver(filled, () => composite.current >= 0 && composite.current < known);
  }
}
