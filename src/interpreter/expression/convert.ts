// The implicit conversions between types. A value that does not fit is an error when it is read, never a wrong cell.

import { sharedValues } from '../../cube/concat.ts';
import type { Dimension } from '../../cube/dimension.ts';
import {
  BOOLEAN,
  cutTo,
  type DataType,
  DECIMAL,
  INTEGER,
  isWhole,
  LONGINTEGER,
  largestOf,
  NA,
  powerOfTen,
  SHORTDECIMAL,
  TEXT,
  typeName,
} from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Place } from '../../errors/place.ts';
import { EXACT_LIMIT } from '../../kernels/arithmetic.ts';
import { operators } from '../../kernels/operators.ts';
import type { Session } from '../session.ts';
import { asTime, isDated, toDate, toPeriod } from './dates.ts';
import { display } from './display.ts';
import { apply, compute, constant, type Expr, retype } from './expr.ts';
import { bySlot } from './references.ts';

export const TRUTHS = new Map(Object.entries({ YES: 1, TRUE: 1, ON: 1, NO: 0, FALSE: 0, OFF: 0 }));

/** 1 or 0 for a word that spells yes or no. */
export function truthOf(word: string): number | undefined {
  return TRUTHS.get(word);
}

/** Expressions that are shares of amounts, with what gives them in a type's units so that they still add up. */
export const apportioned = new WeakMap<Expr, (units: DataType) => Expr>();

/** `make` of the operands, where it passes shares on whole, as a sum does and a product does not. */
export function keepingShares(
  session: Session,
  operands: readonly Expr[],
  make: (operands: readonly Expr[]) => Expr,
): Expr {
  const result = make(operands);
  if (operands.includes(result) || !operands.some((operand) => apportioned.has(operand))) return result;
  apportioned.set(result, (units) => {
    return convert(session, make(operands.map((operand) => apportioned.get(operand)?.(units) ?? operand)), units);
  });
  return result;
}

export function convert(session: Session, expr: Expr, type: DataType, place?: Place): Expr {
  if (expr.type === type) return expr;
  const shares = type.kind === 'number' && type.limit && type.scale !== undefined && apportioned.get(expr);
  if (shares) return fitNumber(shares({ name: 'NUMBER', kind: 'number', scale: type.scale, limit: EXACT_LIMIT }), type);
  if (expr.type.kind === 'na') return expr.constant ? constant(type, NA) : retype(expr, type);
  if (type.dimension) return toMember(session, expr, type.dimension, place);
  if (type.kind === 'text') return toText(session, expr, type);
  if (type.kind === 'number')
    return fitNumber(expr.type.kind === 'date' ? retype(expr, DECIMAL) : toNumber(expr, place), type);
  if (type.kind === 'boolean') return toBoolean(expr, place);
  const date = type.kind === 'date' && toDate(session, expr, type, place);
  if (date) return date;
  throw mismatch(expr, typeName(type), place);
}

function mismatch({ type }: Expr, wanted: string, place: Place | undefined): DmlError {
  const found = type.dimension ? `a value of ${type.dimension.name}` : typeName(type);
  return new DmlError(`expected ${wanted}, but this is ${found}`, { place });
}

/** A number in whatever numeric type is natural to the expression. A dimension value gives its position. */
export function toNumber(expr: Expr, place?: Place): Expr {
  const { kind, dimension } = expr.type;
  if (kind === 'number') return expr;
  if (kind === 'boolean' || kind === 'na') return retype(expr, INTEGER);
  if (expr.type.naming && kind === 'text') return toNumber(namedMember(expr, expr.type.naming));
  if (kind === 'text') return compute(DECIMAL, [expr], (text: string) => parseNumber(text, place));
  if (!dimension) throw mismatch(expr, 'a number', place);
  const numberOf = (slot: number): number => dimension.numberOf(slot);
  const number = compute(dimension.keyType.name === 'NUMBER' ? DECIMAL : INTEGER, [expr], numberOf);
  const isCurrent = expr.parts.length === 0 && !expr.variable && expr.dimensions[0] === dimension;
  return isCurrent
    ? { ...number, parts: [], pure: true, safe: true, fuse: (loop) => bySlot(loop, dimension, numberOf) }
    : number;
}

export function parseNumber(text: string, place?: Place): number {
  const trimmed = text.trim();
  if (trimmed === '' || trimmed.toUpperCase() === 'NA') return NA;
  const plain = /^[+-]?\d{1,3}(,\d{3})+(\.\d*)?$/.test(trimmed) ? trimmed.replaceAll(',', '') : trimmed;
  const number = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(plain) ? Number(plain) : NA;
  if (!Number.isFinite(number)) throw new DmlError(`'${text}' is not a number`, { place });
  return number;
}

/** A numeric expression counted in other units, unrounded. A floating-point type counts in ones. */
export function rescale(expr: Expr, type: DataType): Expr {
  const shift = (type.scale ?? 0) - (expr.type.scale ?? 0);
  if (shift === 0) return retype(expr, type);
  return apply(
    shift > 0 ? operators.multiply : operators.over,
    type,
    expr,
    constant(DECIMAL, powerOfTen(Math.abs(shift))),
  );
}

/** The number itself, as a DECIMAL: what most functions want. */
export function toDecimal(expr: Expr, place?: Place): Expr {
  return rescale(toNumber(expr, place), DECIMAL);
}

function fitNumber(expr: Expr, type: DataType): Expr {
  const [from, scaled] = [expr.type, rescale(expr, type)];
  const within = (value: Expr, limit: number): Expr =>
    apply(operators.within, type, value, constant(DECIMAL, limit), constant(DECIMAL, powerOfTen(-(type.scale ?? 0))));
  if (type === SHORTDECIMAL) return apply(operators.single, type, within(scaled, largestOf(type)));
  if (type.scale === undefined || type.limit === undefined) return scaled;
  if (from.scale === type.scale && (from.limit ?? Infinity) <= type.limit) return scaled;
  const whole = from.scale !== undefined && from.scale <= type.scale;
  const units = whole ? scaled : apply(operators.round, type, scaled);
  const isBinary = isWhole(type) && type !== LONGINTEGER;
  return isBinary
    ? apply(operators.withinSigned, type, units, constant(DECIMAL, type.limit))
    : within(units, type.limit);
}

function toBoolean(expr: Expr, place: Place | undefined): Expr {
  if (expr.type.kind === 'number') return apply(operators.truth, BOOLEAN, expr);
  if (expr.type.kind !== 'text') throw mismatch(expr, 'a condition', place);
  return compute(BOOLEAN, [expr], (text: string) => {
    const word = text.trim().toUpperCase();
    const truth = word === 'Y' ? 1 : word === 'N' ? 0 : truthOf(word);
    if (truth === undefined) throw new DmlError(`'${text}' is neither YES nor NO`, { place });
    return truth;
  });
}

function toText(session: Session, expr: Expr, type: DataType): Expr {
  const text = expr.type.kind === 'text' ? expr : compute(TEXT, [expr], (cell) => display(session, cell, expr.type));
  const { width } = type;
  return width ? compute(type, [text], (whole: string) => cutTo(whole, width)) : retype(text, type);
}

/** The member that a surrogate's text or number stands for. */
export function namedMember(expr: Expr, naming: Dimension): Expr {
  return compute(naming.type, [expr.type.kind === 'text' ? expr : toDecimal(expr)], (name) => {
    const slot = typeof name === 'string' ? naming.find(name) : naming.findNumber(name);
    if (slot < 0) throw naming.noSuchValue(name);
    return slot;
  });
}

function toMember(session: Session, expr: Expr, dimension: Dimension, place: Place | undefined): Expr {
  if (expr.type.dimension?.members === dimension.members) return retype(expr, dimension.type);
  if (asTime(dimension) && isDated(expr)) return toPeriod(session, expr, dimension, place);
  const { naming, dimension: from } = expr.type;
  if (naming?.members === dimension.members) return retype(namedMember(expr, naming), dimension.type);
  const shared = from && sharedValues(from, dimension);
  if (shared) {
    return compute(dimension.type, [expr], (slot: number) => {
      const same = shared(slot);
      if (same >= 0) return same;
      throw Object.assign(dimension.noSuchValue(from.label(slot)), { place });
    });
  }
  if (expr.type.kind === 'boolean') throw mismatch(expr, `a value of ${dimension.name}`, place);
  const key = expr.type.kind === 'number' ? toDecimal(expr) : toText(session, expr, TEXT);
  const member = compute(dimension.type, [key], (value) => {
    const slot = typeof value === 'string' ? dimension.findLoosely(value) : dimension.findNumber(value);
    if (slot >= 0) return slot;
    throw Object.assign(dimension.noSuchValue(value), { place });
  });
  return Object.assign(member, { pure: true });
}
