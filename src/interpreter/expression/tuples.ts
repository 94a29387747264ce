// Values in angle brackets: `<'Tea' 'North'>` of a conjoint or a composite, and `<town: 'York'>` of a concat.
import type { Composite } from '../../cube/composite.ts';
import { Concat, sharedValues } from '../../cube/concat.ts';
import { Conjoint, notATuple } from '../../cube/conjoint.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { tupleLabel } from '../../cube/tuple-text.ts';
import { isNA, NA, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { Cursor } from '../../language/cursor.ts';
import type { Syntax, Tuple } from '../../language/syntax.ts';
import type { Binder } from './binder.ts';
import { convert, toDecimal } from './convert.ts';
import { compute, derived, type Expr } from './expr.ts';
import { dimensionExpr } from './references.ts';

/** The syntax of each base's value. */
function partsOf(owner: Conjoint | Composite, { parts }: Tuple): Syntax[] {
  const cursor = Cursor.inside(parts);
  const values = cursor.expressions();
  cursor.end();
  if (values.length === owner.bases.length) return values;
  throw Object.assign(notATuple(owner.name || 'this composite', owner.bases), { place: parts });
}

/** One member-typed expression for each base. */
export function tupleMembers(binder: Binder, owner: Conjoint | Composite, tuple: Tuple): Expr[] {
  return partsOf(owner, tuple).map((part, base) => binder.member(part, owner.bases[base]));
}

function concatPart(binder: Binder, concat: Concat, { parts }: Tuple): [Dimension, Syntax] {
  const cursor = Cursor.inside(parts);
  const name = cursor.name(`a base dimension of ${concat.name}`);
  const component = binder.dimension(name);
  if (!concat.components.includes(component)) {
    throw new DmlError(`${component.name} is not a base dimension of ${concat.name}`, { place: name });
  }
  cursor.expect(':');
  const value = cursor.expression();
  cursor.end();
  return [component, value];
}

/** The value of a dimension that a tuple names. It is an error, when read, if there is none. */
export function tupleValue(binder: Binder, tuple: Tuple, dimension: Dimension): Expr {
  if (dimension instanceof Concat) {
    const [component, value] = concatPart(binder, dimension, tuple);
    return convert(binder.session, binder.member(value, component), dimension.type, tuple);
  }
  if (!(dimension instanceof Conjoint)) {
    throw new DmlError(`${dimension.name} is neither a conjoint nor a concat, so its values take no angle brackets`, {
      place: tuple,
    });
  }
  return compute(dimension.type, tupleMembers(binder, dimension, tuple), (...slots: number[]) => {
    const slot = dimension.slotOf(slots);
    if (slot >= 0) return slot;
    throw Object.assign(dimension.noSuchValue(tupleLabel(dimension.bases, (base) => slots[base])), { place: tuple });
  });
}

/** The slot of the value that the syntax names exactly, or -1 where it names none: for tests, which must not fail. */
export function soughtSlot(binder: Binder, syntax: Syntax, dimension: Dimension): Expr {
  const { type } = dimension;
  if (syntax.kind === 'tuple' && dimension instanceof Concat) {
    const [component, value] = concatPart(binder, dimension, syntax);
    const inConcat = sharedValues(component, dimension) as (slot: number) => number;
    return compute(type, [soughtSlot(binder, value, component)], (slot: number) => (slot < 0 ? -1 : inConcat(slot)));
  }
  if (syntax.kind === 'tuple' && dimension instanceof Conjoint) {
    return compute(type, soughtParts(binder, dimension, syntax), (...slots: number[]) => dimension.slotOf(slots));
  }
  const expr = binder.value(syntax, dimension);
  const from = expr.type.dimension;
  if (from?.members === dimension.members) return expr;
  const shared = from && sharedValues(from, dimension);
  if (shared) return compute(type, [expr], shared);
  if (expr.type.kind === 'number') return compute(type, [toDecimal(expr)], (at: number) => dimension.findNumber(at));
  return compute(type, [convert(binder.session, expr, TEXT, syntax)], (text: string) => dimension.find(text));
}

export function soughtParts(binder: Binder, owner: Conjoint | Composite, tuple: Tuple): Expr[] {
  return partsOf(owner, tuple).map((part, base) => soughtSlot(binder, part, owner.bases[base]));
}

/** An operator's operands. A tuple is a value of the dimension that it is compared with. */
export function bindOperands(binder: Binder, operator: string, operands: readonly Syntax[]): Expr[] {
  const others = operands.map((operand) => (operand.kind === 'tuple' ? undefined : binder.bind(operand)));
  const dimension = others.find((other) => other?.type.dimension)?.type.dimension;
  return operands.map((operand, index) => {
    if (others[index] || !dimension) return others[index] ?? binder.bind(operand);
    return operator === 'EQ' || operator === 'NE'
      ? soughtSlot(binder, operand, dimension)
      : binder.value(operand, dimension);
  });
}

/** The combination of the bases' current values, or NA if the composite does not have it. */
export function compositeExpr(composite: Composite): Expr {
  const { bases } = composite;
  const read = (): string | number => (composite.current < 0 ? NA : tupleLabel(bases, (base) => bases[base].current));
  return { ...derived(TEXT, bases.map(dimensionExpr), read), support: composite };
}

/** A base's value in the value of a conjoint that `value` gives. */
export function baseValue(conjoint: Conjoint, base: Dimension, value: Expr = dimensionExpr(conjoint)): Expr {
  const index = conjoint.bases.indexOf(base);
  return compute(base.type, [value], (slot: number) => conjoint.baseSlot(slot, index));
}

/** The value of a conjoint that the bases' values make up, or NA if it has none such. */
export function conjointValue(conjoint: Conjoint, parts: readonly Expr[]): Expr {
  return derived(conjoint.type, parts, () => {
    const slots = parts.map((part) => part.read() as number);
    const slot = slots.some(isNA) ? -1 : conjoint.slotOf(slots);
    return slot < 0 ? NA : slot;
  });
}
