import type { Box } from '../../cube/box.ts';
import type { Composite } from '../../cube/composite.ts';
import { type Dimension, unionOf } from '../../cube/dimension.ts';
import { eitherOf } from '../../cube/projection.ts';
import type { Coverage } from '../../cube/space.ts';
import { type Cell, type DataType, isNA, NA } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { Fault, mayFault } from '../../kernels/arithmetic.ts';
import { canVoid, closureOf, type Voiders } from '../../kernels/formula.ts';
import { closureMaker } from '../../kernels/generate.ts';
import { type Operator, operators } from '../../kernels/operators.ts';
import type { Operand } from '../../kernels/sweep.ts';
import type { RollUp } from '../../planning/totals/fewer-values.ts';
import type { Fusion, Location } from './fusion.ts';
import { type Voiding, voidingClosure } from './voiding.ts';

/**
 * An expression with its names bound. It may run many times, under any status and on any data, so it holds on to
 * neither.
 */
export interface Expr {
  readonly type: DataType;
  /** Every dimension whose current value it depends on. */
  readonly dimensions: readonly Dimension[];
  /** The expressions that it is made of. */
  readonly parts: readonly Expr[];
  /** Its value at the dimensions' current values. */
  readonly read: () => Cell;
  /** Its text in a fused loop, or undefined if it cannot be part of this one. */
  fuse?(loop: Fusion): string | undefined;
  /** Stores all its cells in the array that `open` gives, as the loop would. It returns false, unopened, if it cannot. */
  pour?(loop: Fusion, open: () => Operand): boolean;
  /** Its value follows from its parts, its variable and the current values alone: not from the status, for one. */
  readonly pure?: boolean;
  /** Reading it is never an error. */
  readonly safe?: boolean;
  /** It has the same value whenever it is read. */
  readonly constant?: boolean;
  /** Each read must really happen, in order: it has effects, or draws a random number. */
  readonly volatile?: boolean;
  /** It is NA wherever this composite has no tuple, so a loop that skips NA can keep to the tuples. */
  readonly support?: Composite;
  /** Present where it is its first part, read with these dimensions at other values. */
  readonly qualifiers?: readonly (readonly [Dimension, Expr])[];
  /** It is the current value of its one dimension. */
  readonly isCurrent?: boolean;
  /** Where it is a value of its one dimension: what `read` would give at each of some slots, with -1 for NA. */
  atSlots?(slots: Int32Array): Int32Array;
  /**
   * Present where it works out the cells of a loop together, so that even a small one is better fused. It is told that
   * single reads will go through the status of these dimensions, fastest first.
   */
  planAhead?(moving: readonly Dimension[]): void;
  /** Present where it is this operator over its parts. */
  readonly applies?: Operator;
  /** Present where it has totals on demand. It tells how they follow from the leaves, if that may shorten a loop over `cover`. */
  rollUp?(cover: Coverage): RollUp | undefined;
  /** Present where it has totals on demand. It gives one that is the same in a box, for this epoch, from fewer tuples. */
  thinnedTo?(box: Box): Expr | undefined;
  /** The variable that it reads, itself and not through its parts. */
  readonly variable?: Variable;
  /** Computes now what it would compute for the whole statement on its first read. */
  prepare?(): void;
  /** Present where it can stand on the left of `=`. */
  readonly target?: Target;
}

export interface Target {
  /** The variable that is written, if it is one. */
  readonly variable?: Variable;
  /** Stores a value of the expression's type at the dimensions' current values. */
  store(value: Cell): void;
  /** The cell that `store` would write, for messages. */
  name(): string;
  /** Present where the target takes the type of what is stored, as a WORKSHEET does. */
  adopt?(type: DataType): void;
  /** Where a fused loop would write, or undefined if it cannot. */
  locate?(loop: Fusion): Location | undefined;
}

const NONE: readonly never[] = [];

export function constant(type: DataType, value: Cell): Expr {
  return { type, dimensions: NONE, parts: NONE, read: () => value, constant: true, safe: true };
}

export function dimensionsOf(parts: readonly Expr[]): readonly Dimension[] {
  return unionOf(...parts.map(({ dimensions }) => dimensions));
}

/** The same cells under another type. */
export function retype(expr: Expr, type: DataType): Expr {
  // V8 takes ten times as long over a spread that is followed by a new property.
  return Object.assign({}, expr, { type, target: undefined });
}

export function contains(expr: Expr, test: (part: Expr) => unknown): boolean {
  return Boolean(test(expr)) || expr.parts.some((part) => contains(part, test));
}

/** Visits the expression, and all that it is made of. */
export function forEachPart(expr: Expr, visit: (part: Expr) => void): void {
  visit(expr);
  for (const part of expr.parts) forEachPart(part, visit);
}

/** The variables that an expression reads at each value of a dimension in turn. */
export function variablesAlong(dimension: Dimension, expr: Expr, found: Variable[] = []): Variable[] {
  if (!expr.dimensions.includes(dimension)) return found;
  if (expr.variable) found.push(expr.variable);
  for (const part of expr.parts) variablesAlong(dimension, part, found);
  return found;
}

/** The support of one of them, and for choice of one that also serves a recurrence. */
export function anySupport(parts: readonly Expr[]): Composite | undefined {
  return (parts.find(({ support }) => support?.steady) ?? parts.find(({ support }) => support))?.support;
}

function supportOf(na: Operator['na'], parts: readonly Expr[]): Composite | undefined {
  if (na === 'all') return eitherOf(parts.filter((part) => !isBlank(part)).map(({ support }) => support));
  if (na === 'first') return parts[0].support;
  return na === 'any' ? anySupport(parts) : undefined;
}

export function isBlank(expr: Expr): boolean {
  return expr.constant === true && isNA(expr.read());
}

/** The operands that would give the result its support, if they were sparse. */
function voidersOf(operator: Operator | undefined, parts: readonly Expr[]): Voiders {
  const voiders: number[][] = [];
  if (operator === operators.choose) {
    const branches = parts.slice(1);
    if (branches.some(varies) && branches.every((part) => varies(part) || isBlank(part))) voiders.push([1, 2]);
  } else if (parts.length > 1 && (!operator || operator.na === 'any')) {
    for (let index = 0; index < parts.length; index++) if (varies(parts[index])) voiders.push([index]);
  }
  return voiders;
}

const varies = ({ dimensions }: Expr): boolean => dimensions.length > 0;

function closureOver(parts: readonly Expr[], voiders: Voiders, combine: Voiding['combine']): () => Cell {
  const operands = parts.map((part) => part.read);
  if (
    voiders.length === 0 ||
    !canVoid(
      voiders,
      parts.map(({ safe }) => !safe),
    )
  )
    return combine(operands);
  const hasEffects = (): boolean => parts.some((part) => contains(part, ({ volatile }) => volatile));
  return voidingClosure({ operands, voiders, combine, hasEffects, looksUpNames: (index) => looksUp(parts[index]) });
}

/** Whether it finds a dimension's value by a name or a number. A function over many cells is too slow to fail at each. */
function looksUp({ type, parts, safe, prepare }: Expr): boolean {
  if (safe || prepare) return false;
  return (
    (type.dimension !== undefined && parts.some((part) => part.type.dimension !== type.dimension)) ||
    parts.some(looksUp)
  );
}

/** An operator of the table over its operands: it runs in closures and in fused loops alike. */
export function apply(operator: Operator, type: DataType, ...parts: Expr[]): Expr {
  const voiders = voidersOf(operator, parts);
  const read = closureOver(parts, voiders, (operands) => closureOf(operator, operands));
  if (parts.every((part) => part.constant)) {
    try {
      return constant(type, read());
    } catch (fault) {
      // It stays unfolded: it is an error only if it is ever read.
      if (!(fault instanceof Fault)) throw fault;
    }
  }
  const fuse = (loop: Fusion): string | undefined => loop.apply(operator, parts, voiders);
  return {
    type,
    dimensions: dimensionsOf(parts),
    parts,
    read,
    fuse,
    applies: operator,
    pure: true,
    safe: parts.every((part) => part.safe) && !mayFault(operator.text(...parts.map(() => 'x'))),
    support:
      supportOf(operator.na, parts) ?? (operator === operators.choose ? supportOf('all', parts.slice(1)) : undefined),
  };
}

/** An expression that a closure of your own reads, a cell at a time. */
export function derived(type: DataType, parts: readonly Expr[], read: () => Cell): Expr {
  return { type, dimensions: dimensionsOf(parts), parts, read };
}

/** As `derived`, where each read must really happen. */
export function volatile(type: DataType, parts: readonly Expr[], read: () => Cell): Expr {
  return { type, dimensions: dimensionsOf(parts), parts, read, volatile: true };
}

function readingOne(read: () => Cell, call: (value: Cell) => Cell): () => Cell {
  return () => {
    const value = read();
    return Number.isNaN(value) ? value : call(value);
  };
}

/** A function of its operands' cells. NA in any operand gives NA, without calling it. */
export function compute<Values extends Cell[]>(
  type: DataType,
  parts: readonly Expr[],
  body: (...values: Values) => Cell,
): Expr {
  const call = body as (...values: Cell[]) => Cell;
  const readingAll = (operands: readonly (() => Cell)[]) => (): Cell => {
    const values = operands.map((read) => read());
    return values.some(isNA) ? NA : call(...values);
  };
  const read =
    parts.length === 1
      ? closureMaker(readingOne)(parts[0].read, call)
      : closureOver(parts, voidersOf(undefined, parts), readingAll);
  return { type, dimensions: dimensionsOf(parts), parts, read, support: supportOf('any', parts) };
}
