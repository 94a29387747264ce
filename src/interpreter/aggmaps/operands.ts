// Expressions as the hierarchy kernels need them.
import { type Box, regionOf, slotsIn } from '../../cube/box.ts';
import { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import type { Hierarchy } from '../../cube/hierarchy.ts';
import { blankRegion, Layout } from '../../cube/layout.ts';
import { allValues, Space } from '../../cube/space.ts';
import { type DataType, DECIMAL, isNA, NA } from '../../cube/types.ts';
import type { Valueset } from '../../cube/valueset.ts';
import type { Axis, Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Place } from '../../errors/place.ts';
import { didYouMean } from '../../errors/suggest.ts';
import { isPresent, type Operator, operators, pick } from '../../kernels/operators.ts';
import type { Operand } from '../../kernels/sweep.ts';
import type { Name, Syntax } from '../../language/syntax.ts';
import type { Variant } from '../../planning/aggregation.ts';
import { scratchVariable } from '../../planning/scratch.ts';
import { toDecimal } from '../expression/convert.ts';
import { tabulate } from '../expression/evaluate.ts';
import { apply, constant, derived, type Expr } from '../expression/expr.ts';
import { Fusion } from '../expression/fusion.ts';
import { perSlot, qualify, variableExpr } from '../expression/references.ts';
import { alongRelations } from '../expression/related.ts';
import type { Session } from '../session.ts';
import { nameFrom } from './specification.ts';

export const IF_PRESENT: Operator = {
  text: (test, then, otherwise) => `${test} === ${test} ? ${then} : ${otherwise}`,
  unbranched: (test, then, otherwise) => pick(isPresent(test), then, otherwise),
  needs: (test) => [isPresent(test), `${isPresent(test)} ^ 1`],
  eager: 1,
};

/** An expression's cells over a space: the array that it reads where that has them all, and a new one otherwise. */
export function operandOver(session: Session, expr: Expr, space: Space): Operand {
  if (expr.variable && expr.parts.length === 0 && !expr.type.dimension) {
    const loop = new Fusion(session, space);
    const indexes = loop.locate(expr.variable)?.indexes;
    const { cells } = expr.variable;
    if (cells && indexes?.every(({ slots }) => !slots.includes(-1)))
      return { cells: cells as Float64Array, ...loop.walk(indexes) };
  } else if (expr.support && expr.parts.length === 0) {
    const loop = new Fusion(session, space);
    const table = loop.soleOperand(expr.fuse?.(loop) ?? '');
    if (table) return table;
  }
  const varying = space.courses.filter(({ dimensions }) =>
    dimensions.some((dimension) => expr.dimensions.includes(dimension)),
  );
  const part = new Space(varying);
  const { strides } = new Layout(part.sizes);
  const lanes = space.courses.map((course) => strides[part.courses.indexOf(course)] ?? 0);
  return { cells: tabulate(session, expr, part) as Float64Array, base: 0, lanes };
}

/** Has a scratch variable disposed of when the epoch ends. */
export function forThisEpoch(session: Session, variable: Variable): Variable {
  session.defer(() => variable.dispose());
  return variable;
}

/** One over some axes, NA in `blanked` and not yet set elsewhere. Pages that are never touched take no memory. */
export function workingVariable(
  session: Session,
  like: Variable,
  type: DataType,
  axes: readonly Axis[],
  blanked?: Box,
): Variable {
  const variable = forThisEpoch(session, scratchVariable(like, type, axes));
  const cells = variable.open(variable.fit().whole, true);
  if (blanked) blankRegion(session.machine, cells, regionOf(variable, blanked, true));
  return variable;
}

/** The cells of a box that a variable has, or could have without a new tuple. */
export function spaceIn({ dimensions, axes }: Variable, box: Box, anyOrder = false): Space {
  const composites = axes.filter((axis) => axis instanceof Composite);
  return Space.of(dimensions, (dimension) => slotsIn(box, dimension), composites, anyOrder);
}

export function valuesOf({ binder }: Session, name: Name, dimension: Dimension): Int32Array {
  const valueset = binder.object<Valueset>(name, 'valueset');
  if (valueset.dimension === dimension) return valueset.status;
  throw new DmlError(`${valueset.name} holds values of ${valueset.dimension.name}, not of ${dimension.name}`, {
    place: name,
  });
}

export interface Weighting {
  readonly weights: Syntax;
  readonly naWeight?: Syntax;
  /** WEIGHTVAR: a text names the weights for each cell. */
  readonly isNamed?: boolean;
}

/** Each cell comes from the object that a text names there. */
export function namedBy(session: Session, names: Expr, type: DataType, place: Place): Expr {
  const sources = new Map<string, Expr>();
  const sourceOf = (text: string): Expr => {
    const source = sources.get(text) ?? session.binder.as(nameFrom(text, place), type);
    sources.set(text, source);
    return source;
  };
  Space.of(names.dimensions, allValues).forEach(session.machine.pool, () => {
    const text = names.read();
    if (!isNA(text)) sourceOf(String(text));
  });
  const read = (): number => {
    const text = names.read();
    return isNA(text) ? NA : (sourceOf(String(text)).read() as number);
  };
  return derived(type, [names, ...sources.values()], read);
}

/** A WEIGHTBY clause as numbers. A relation points to the cells of the variable itself that hold the weights. */
export function bindWeights(
  session: Session,
  variable: Variable,
  { weights, naWeight, isNamed }: Weighting,
  usualFill: number,
): Expr {
  const given = session.binder.bind(weights);
  const named = isNamed && given.type.kind === 'text' ? namedBy(session, given, DECIMAL, weights) : given;
  const { dimension } = named.type;
  const found =
    dimension && variable.dimensions.includes(dimension)
      ? qualify(variableExpr(variable), [[dimension, named]])
      : named;
  const fill = naWeight ? session.binder.decimal(naWeight) : constant(DECIMAL, usualFill);
  return apply(operators.fill, DECIMAL, toDecimal(found, weights), fill);
}

/** `expr` with a PARENTALIAS standing at each value's parent. */
export function atParents(session: Session, expr: Expr, alias?: Name, hierarchy?: Hierarchy): Expr {
  if (!alias || !hierarchy) return expr;
  const { dimension, parents } = hierarchy;
  const other = session.binder.dimension(alias);
  if (other === dimension || other.members !== dimension.members) {
    throw new DmlError(`${other.name} is not an alias of ${dimension.name}`, { place: alias });
  }
  if (!expr.dimensions.includes(other)) return expr;
  return qualify(expr, [[other, perSlot(other.type, dimension, (slot) => (parents[slot] < 0 ? NA : parents[slot]))]]);
}

export function forCellsOf(
  session: Session,
  variable: Variable,
  expr: Expr,
  alias?: Name,
  hierarchy?: Hierarchy,
): Expr {
  return alongRelations(session, atParents(session, expr, alias, hierarchy), variable.dimensions);
}

/** The keyword that an operator's text stands for. */
export function operatorWord<Word extends string>(
  text: string | undefined,
  words: readonly Word[],
  what: string,
  place: Place,
): Word {
  const word = text?.trim().toUpperCase() as Word;
  if (words.includes(word)) return word;
  const fix = didYouMean(word ?? '', words) ?? `The choices are ${words.join(', ')}.`;
  throw new DmlError(`${text === undefined ? 'NA' : `'${text}'`} is not ${what}`, { place, fix });
}

/**
 * Splits a pass along `dimension` by what some text expressions hold: an operator variable may differ from one line
 * item to the next. A measure dimension stands at the variable's name.
 */
export function variantsOf(
  session: Session,
  variable: Variable,
  dimension: Dimension,
  exprs: readonly Expr[],
  measures?: Name,
): Variant<(string | undefined)[]>[] {
  const measure = measures && session.binder.dimension(measures);
  const texts = exprs.map((expr) => {
    if (!measure || !expr.dimensions.includes(measure)) return forCellsOf(session, variable, expr);
    const slot = measure.findLoosely(variable.name);
    if (slot < 0) throw measure.noSuchValue(variable.name);
    return forCellsOf(session, variable, qualify(expr, [[measure, constant(measure.type, slot)]]));
  });
  const varying = variable.dimensions.filter((own) => texts.some(({ dimensions }) => dimensions.includes(own)));
  if (texts.some(({ dimensions }) => dimensions.some(({ members }) => members === dimension.members)))
    throw new DmlError(`an operator cannot vary along ${dimension.name}, the dimension that it works on`);
  // Values of the first dimension that agree share a variant.
  const variants = new Map<string, { only: Map<Dimension, Set<number>>; method: (string | undefined)[] }>();
  Space.of(varying, allValues).forEach(session.machine.pool, () => {
    const method = texts.map(({ read }) => read()).map((text) => (isNA(text) ? undefined : String(text)));
    const key = JSON.stringify([method, varying.slice(1).map(({ current }) => current)]);
    const variant = variants.get(key) ?? { only: new Map(varying.map((own) => [own, new Set<number>()])), method };
    for (const [own, slots] of variant.only) slots.add(own.current);
    variants.set(key, variant);
  });
  return [...variants.values()];
}
