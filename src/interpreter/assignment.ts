import { Composite } from '../cube/composite.ts';
import type { Dimension } from '../cube/dimension.ts';
import { scatter } from '../cube/layout.ts';
import { type Coverage, inStatus, Space } from '../cube/space.ts';
import { deriving } from '../cube/totals.ts';
import type { Variable } from '../cube/variable.ts';
import { DmlError } from '../errors/dml-error.ts';
import { closureMaker } from '../kernels/generate.ts';
import type { Cursor } from '../language/cursor.ts';
import type { Name, Syntax } from '../language/syntax.ts';
import { headOf } from '../language/syntax.ts';
import { withArticle } from '../workspace/catalog.ts';
import { parseUsedAxis } from './commands/dimension-list.ts';
import { contains, type Expr, type Target, variablesAlong } from './expression/expr.ts';
import { FUSED_CELLS, Fusion, type Location } from './expression/fusion.ts';
import { isDisplaced } from './expression/qualified-support.ts';
import { variableExpr } from './expression/references.ts';
import { alongRelations } from './expression/related.ts';
import { checkSkipped } from './expression/skipped-cells.ts';
import { faultError, storeFailure } from './failure.ts';
import { Loops } from './programs/loops.ts';
import type { Action } from './records.ts';
import { bound, type Session } from './session.ts';
import { storeSparse } from './sparse-assignment.ts';

export interface AssignmentPlan {
  /** Over the cells in status, unless other values are given. */
  store(cover?: Coverage): void;
  /** Stores all or nothing, within a step that has begun. One cell is stored last, and needs no step of its own. */
  readonly storeInStep: () => void;
}

export function parseAssignment(cursor: Cursor, needsEquals = true): Action {
  const plan = planAssignment(cursor, needsEquals);
  return (session) => plan(session).store();
}

/** `target = expression [ACROSS composite]` */
export function planAssignment(cursor: Cursor, needsEquals = true): (session: Session) => AssignmentPlan {
  const left = parseTarget(cursor);
  if (needsEquals) cursor.expect('=');
  else cursor.accept('=');
  const right = cursor.expression();
  const across = cursor.accept('ACROSS') ? parseUsedAxis(cursor) : undefined;
  return bound((binder) => {
    const destination = binder.bind(left);
    if (!destination.target) throw notATarget(binder.session, left);
    if (destination.target.adopt) return adoption(destination.target, binder.bind(right));
    const axis = across?.(binder);
    const value = binder.as(right, destination.type);
    const plan = planFor(binder.session, destination, value, axis instanceof Composite ? axis : undefined);
    return mindingTotals(plan, destination, value);
  });
}

/** After `sales = sales * 2`, a total that had lost its children is still known for one. */
function mindingTotals(plan: AssignmentPlan, { target, dimensions }: Expr, value: Expr): AssignmentPlan {
  const variable = target?.variable;
  const read = new Map(dimensions.map((dimension) => [dimension, [...new Set(variablesAlong(dimension, value))]]));
  if (!variable || [...read.values()].every(({ length }) => length === 0)) return plan;
  const sources = (dimension: Dimension): Variable[] => read.get(dimension) ?? [];
  return {
    store: (cover) => deriving(variable, sources, () => plan.store(cover)),
    storeInStep: closureMaker(storingDerived)(variable, plan.storeInStep, () =>
      deriving(variable, sources, plan.storeInStep),
    ),
  };
}

function storingDerived(variable: Variable, plainly: () => void, withTotals: () => void): () => void {
  return () => (variable.totals.length === 0 ? plainly() : withTotals());
}

const WAYS_TO_CHANGE: Readonly<Record<string, string>> = {
  dimension: 'LIMIT chooses among its values, and MAINTAIN changes them.',
  valueset: 'LIMIT gives it its values.',
  formula: 'Assign to the variables that it reads, or give it another expression with EQ.',
};

function notATarget({ catalog }: Session, left: Syntax): DmlError {
  const { value } = headOf(left) as Name;
  const kind = catalog.find(value)?.kind;
  const what = kind ? `${value} is ${withArticle(kind)}, and` : value;
  return new DmlError(`${what} cannot be assigned to`, { place: left, fix: kind && WAYS_TO_CHANGE[kind] });
}

/** `target = expression`, for the first cell in status alone. */
export function parseCellAssignment(cursor: Cursor): Action {
  const left = parseTarget(cursor);
  cursor.expect('=');
  const right = cursor.expression();
  const store = bound((binder) => {
    const { target, type } = binder.bind(left);
    if (!target) throw notATarget(binder.session, left);
    if (target.adopt) return adoption(target, binder.bind(right)).storeInStep;
    const value = binder.as(right, type);
    return () => storeCell(target, value);
  });
  return (session) => store(session)();
}

function adoption(target: Target, value: Expr): AssignmentPlan {
  const store = (): void => {
    const cell = value.read();
    target.adopt?.(value.type);
    target.store(cell);
  };
  return { store, storeInStep: store };
}

export function parseTarget(cursor: Cursor): Syntax {
  const name = cursor.name('a variable');
  const args = cursor.peek();
  if (args?.kind !== 'parentheses') return name;
  cursor.take();
  return { kind: 'call', name, args, source: name.source, offset: name.offset };
}

/**
 * Returns what stores `source`, which has the destination's type, in each of the destination's cells in status. Each
 * cell is stored before the next is computed, as far as anything can tell.
 */
export function assignment(
  session: Session,
  destination: Expr,
  source: Expr,
  across?: Composite,
): AssignmentPlan['store'] {
  return planFor(session, destination, source, across).store;
}

function planFor(session: Session, destination: Expr, source: Expr, across?: Composite): AssignmentPlan {
  const { dimensions } = destination;
  const target = destination.target as Target;
  const { variable } = target;
  const value = session.state(Loops).cellByCell(alongRelations(session, source, dimensions), dimensions);
  const readsTarget = (expr: Expr): boolean =>
    variable !== undefined && contains(expr, (part) => part.variable === variable);
  const early = contains(value, (part) => part.prepare) ? summariesIn(value).filter(readsTarget) : [];
  const covers = ({ bases }: Composite): boolean => bases.every((base) => dimensions.includes(base));
  if (across && !covers(across))
    throw new DmlError('ACROSS needs a composite of dimensions that the target loops over');

  const storeCurrent = (): void => storeCell(target, value);

  function storeOver(space: Space, skip?: () => boolean): void {
    if (!skip && space.size >= FUSED_CELLS && storeFused(session, target, value, space)) return;
    space.forEach(session.machine.pool, skip ? () => void (skip() || storeCurrent()) : storeCurrent);
  }

  const sparse = variable?.axes.find((axis) => axis instanceof Composite);

  const hasEffects = contains(value, (part) => part.volatile) || contains(destination, (part) => part.volatile);

  function isSingle(): boolean {
    for (let axis = 0; axis < dimensions.length; axis++) if (dimensions[axis].status.length !== 1) return false;
    return !across;
  }

  const storeStep = (): void => session.journal.atomically(store);
  const storeInStep =
    across || hasEffects
      ? () => (isSingle() && !session.journal.keeping ? storeCurrent() : storeStep())
      : closureMaker(storingOne)(dimensions, value, target, storeStep, (error) =>
          storeFailure(error, target.name, value.type),
        );

  const store: AssignmentPlan['store'] = (cover = inStatus) => {
    if (cover === inStatus && isSingle()) return storeCurrent();
    for (const part of early) part.prepare?.();
    if (across) return storeOver(Space.of(dimensions, cover, [across]));
    if (variable && sparse && (covers(sparse) || isDisplaced(destination.support))) {
      const assigned = { variable, composite: sparse, destination, value, hasEffects };
      return storeSparse(session, assigned, cover, (space, skip) => {
        checkSkipped(session, value, space);
        storeOver(space, skip);
      });
    }
    storeOver(Space.of(dimensions, cover));
  };

  return { store, storeInStep };
}

/** Stores `value`, which has the variable's type, in every cell of a space. */
export function storeInto(session: Session, variable: Variable, value: Expr, space: Space): void {
  const target = variableExpr(variable).target as Target;
  if (space.size >= FUSED_CELLS && storeFused(session, target, value, space)) return;
  space.forEach(session.machine.pool, () => storeCell(target, value));
}

/** Stores the one cell in status, and leaves any other number of cells to `storeAll`. */
function storingOne(
  dimensions: readonly Dimension[],
  { read }: Expr,
  { store }: Target,
  storeAll: () => void,
  worded: (error: unknown) => unknown,
): () => void {
  return () => {
    for (let axis = 0; axis < dimensions.length; axis++) if (dimensions[axis].status.length !== 1) return storeAll();
    try {
      store(read());
    } catch (error) {
      throw worded(error);
    }
  };
}

function storeCell(target: Target, value: Expr): void {
  try {
    target.store(value.read());
  } catch (error) {
    throw storeFailure(error, target.name, value.type);
  }
}

/** The outermost parts that are computed once for the whole statement. */
function summariesIn(expr: Expr): Expr[] {
  return expr.prepare ? [expr] : expr.parts.flatMap(summariesIn);
}

/** Where a loop would write, if all those cells exist. */
export function locateAll(target: Target, loop: Fusion): Location | undefined {
  const location = target.locate?.(loop);
  return location?.indexes.some(({ slots }) => slots.includes(-1)) ? undefined : location;
}

/** Stores numbers that are in the order of the space, and already in the target's type. */
export function storeCells(session: Session, target: Target, space: Space, cells: Float64Array): void {
  const loop = space.size >= FUSED_CELLS ? new Fusion(session, space) : undefined;
  const location = loop && locateAll(target, loop);
  if (loop && location) {
    const region = loop.regionOf(location);
    scatter(session.machine, cells, location.variable.open(region, true), region);
  } else space.forEach(session.machine.pool, (index) => target.store(cells[index]));
}

function storeFused(session: Session, target: Target, value: Expr, space: Space): boolean {
  const loop = new Fusion(session, space);
  const location = locateAll(target, loop);
  if (!location) return false;
  loop.written = location;
  const { variable } = location;
  const region = loop.regionOf(location);
  const open = (): Float64Array => variable.open(region, !loop.recurrent) as Float64Array;
  if (value.pour?.(loop, () => ({ cells: open(), base: region.base, lanes: region.lanes }))) return true;
  const text = loop.text(value);
  if (text === undefined) return false;
  const fault = loop.run(text, 'store', open(), region);
  if (fault) throw faultError(fault, variable.cellName(fault.offset), variable.type);
  return true;
}
