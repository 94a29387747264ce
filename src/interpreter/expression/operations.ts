// Gives each operator its types, and picks its row of the operator table.

import { sharedValues } from '../../cube/concat.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { BOOLEAN, DATETIME, type DataType, DECIMAL, isWhole, LONGINTEGER, NA, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Place } from '../../errors/place.ts';
import { EXACT_LIMIT } from '../../kernels/arithmetic.ts';
import { type Operator, operators } from '../../kernels/operators.ts';
import { binaryOrder } from '../../report/locales.ts';
import { DECIMALOVERFLOW, DIVIDEBYZERO, NASKIP2, ROOTOFNEGATIVE } from '../options/arithmetic.ts';
import { textOrder } from '../options/locale.ts';
import type { Session } from '../session.ts';
import { convert, keepingShares, rescale, toDecimal, toNumber } from './convert.ts';
import { dateSum, isWithin, periodSides } from './date-operations.ts';
import { apply, compute, constant, type Expr } from './expr.ts';
import { likeTest } from './like.ts';

/** Products stay exact in decimal up to this many places, and become floating-point after. */
export const MAX_PRODUCT_SCALE = 12;

/** The type of a literal or a product with this scale: it is exact while it can be, and never refuses a value. */
export function looseType(scale: number): DataType {
  return { name: 'NUMBER', kind: 'number', scale };
}

/** The numeric type in which values of all the types can be added or compared without loss. */
export function widest(types: readonly DataType[]): DataType {
  if (types.some(({ scale }) => scale === undefined)) return DECIMAL;
  if (types.every(isWhole)) return LONGINTEGER;
  const scale = Math.max(...types.map((type) => type.scale as number));
  const declared = types.some((type) => type.scale === scale && type.limit) && scale <= MAX_PRODUCT_SCALE;
  return declared ? { ...looseType(scale), limit: EXACT_LIMIT } : looseType(scale);
}

/** The expressions in one type: the branches of an IF, the two sides of a comparison. */
export function unify(session: Session, exprs: readonly Expr[], place?: Place): Expr[] {
  const types = exprs.map(({ type }) => type).filter(({ kind }) => kind !== 'na');
  if (types.length === 0) return [...exprs];
  const has = (kind: DataType['kind']): DataType | undefined => types.find((type) => type.kind === kind);
  const [first] = types;
  if (types.every((type) => type === first)) return exprs.map((expr) => convert(session, expr, first, place));
  if (has('number') && !has('text') && !has('date')) return inCommonUnits(exprs, place);
  const type = types.find(({ name }) => name === DATETIME.name) ?? has('date') ?? TEXT;
  return exprs.map((expr) => convert(session, expr, type, place));
}

/** Beside a dimension's value, a whole number from 1 up is the value at that position, as it is in a qualifier. */
export function unifyBranches(session: Session, branches: readonly Expr[], place: Place): Expr[] {
  const named = branches.find(({ type }) => type.dimension?.keyType.kind === 'text')?.type;
  const fits = ({ type, constant, read }: Expr): boolean =>
    type === named || type.kind === 'na' || Boolean(isWhole(type) && constant && (read() as number) >= 1);
  return named && branches.every(fits)
    ? branches.map((branch) => convert(session, branch, named, place))
    : unify(session, branches, place);
}

const beforeCheck = new WeakMap<Expr, Expr>();

/** For an operand whose overflow would show in the result, so that one check serves both. */
const unchecked = (operand: Expr): Expr => beforeCheck.get(operand) ?? operand;

/** Refuses a result that its type does not hold. With a session, DECIMALOVERFLOW may turn an overflow into NA. */
export function checked(result: Expr, session?: Session): Expr {
  const finite = session?.option(DECIMALOVERFLOW) ? operators.finiteOrNA : operators.finite;
  const check = result.type.limit ? operators.exact : finite;
  const expr = apply(check, result.type, result);
  if (check === operators.finite) beforeCheck.set(expr, result);
  return expr;
}

function sum(session: Session, adding: boolean, left: Expr, right: Expr, place?: Place): Expr {
  // Two overflows could cancel, so one side keeps its check.
  const [a, b] = inCommonUnits(beforeCheck.has(left) ? [unchecked(left), right] : [left, unchecked(right)], place);
  const [plain, skipping] = adding
    ? [operators.add, operators.addSkippingNA]
    : [operators.subtract, operators.subtractSkippingNA];
  return checked(apply(session.option(NASKIP2) ? skipping : plain, a.type, a, b), session);
}

/** That of a constant, and otherwise NA. What a rate or a divisor only makes smaller needs no check. */
function sizeOf(expr: Expr): number {
  return expr.constant ? Math.abs(expr.read() as number) : NA;
}

export function multiply(left: Expr, right: Expr, place?: Place, session?: Session): Expr {
  const [a, b] = [left, right].map((expr) => toNumber(expr, place));
  const scale = (a.type.scale ?? NA) + (b.type.scale ?? NA);
  if (!(Math.abs(scale) <= MAX_PRODUCT_SCALE)) {
    const factors = [toDecimal(a), toDecimal(b)];
    const product = apply(operators.multiply, DECIMAL, ...factors);
    return factors.some((factor) => sizeOf(factor) <= 1) ? product : checked(product, session);
  }
  return checked(
    apply(operators.multiply, isWhole(a.type) && isWhole(b.type) ? LONGINTEGER : looseType(scale), a, b),
    session,
  );
}

export function divide(session: Session, left: Expr, right: Expr, place?: Place): Expr {
  const operator = session.option(DIVIDEBYZERO) ? operators.divideOrNA : operators.divide;
  const [a, b] = inCommonUnits([left, right], place);
  return sizeOf(b) >= 1 ? apply(operators.over, DECIMAL, a, b) : checked(apply(operator, DECIMAL, a, b), session);
}

/** Numbers counted in one unit, so that 0.3 holds 0.1 exactly three times. */
export function inCommonUnits(exprs: readonly Expr[], place?: Place): Expr[] {
  const numbers = exprs.map((expr) => toNumber(expr, place));
  const type = widest(numbers.map((number) => number.type));
  return numbers.map((number) => rescale(number, type));
}

export function power(session: Session, base: Expr, exponent: Expr, place?: Place): Expr {
  const flags = [DIVIDEBYZERO, ROOTOFNEGATIVE].map((option) => constant(BOOLEAN, session.option(option)));
  return checked(
    apply(operators.power, DECIMAL, toDecimal(base, place), toDecimal(exponent, place), ...flags),
    session,
  );
}

const COMPARISONS: Readonly<Record<string, Operator>> = {
  EQ: operators.equal,
  NE: operators.unequal,
  LT: operators.less,
  LE: operators.atMost,
  GT: operators.greater,
  GE: operators.atLeast,
};

/** Two dimensions that share no values, and so no order of position. */
function areStrangers(one: Dimension | undefined, other: Dimension | undefined): boolean {
  return Boolean(one && other && one.members !== other.members && !sharedValues(one, other));
}

/** A dimension value is compared with a text as one of its dimension: by identity, and in order of position. */
export function compare(session: Session, word: string, left: Expr, right: Expr, place?: Place): Expr {
  const operator = COMPARISONS[word];
  const ordering = word !== 'EQ' && word !== 'NE';
  const dimension =
    left.type.dimension ?? right.type.dimension ?? (ordering ? (left.type.naming ?? right.type.naming) : undefined);
  const sides = [left, right];
  const periods = periodSides(session, word, sides, place);
  if (periods) return apply(operator, BOOLEAN, ...periods);
  if (ordering && areStrangers(left.type.dimension, right.type.dimension)) {
    const numeric = sides.every(({ type }) => type.dimension?.keyType.kind === 'number');
    const [a, b] = sides.map((side) => (numeric ? toNumber(side) : convert(session, side, TEXT)));
    return compare(session, word, a, b, place);
  }
  if (ordering && sides.every(({ type }) => type.kind === 'text') && textOrder(session) !== binaryOrder) {
    return apply(operator, BOOLEAN, compute(DECIMAL, sides, textOrder(session)), constant(DECIMAL, 0));
  }
  if (!dimension || sides.some(({ type }) => type.kind === 'number' || type.kind === 'date')) {
    const numeric = sides.some(({ type }) => type.kind === 'number') && sides.some(({ type }) => type.kind === 'text');
    return apply(operator, BOOLEAN, ...(numeric ? inCommonUnits(sides, place) : unify(session, sides, place)));
  }
  if (ordering) {
    return apply(operator, BOOLEAN, ...sides.map((side) => toNumber(convert(session, side, dimension.type, place))));
  }
  const members = sides.map((side) => {
    if (side.type.kind === 'na' || side.type.dimension?.members === dimension.members) return side;
    if (side.type.naming?.members === dimension.members) return convert(session, side, dimension.type, place);
    const shared = side.type.dimension && sharedValues(side.type.dimension, dimension);
    if (shared) return compute(dimension.type, [side], shared);
    // A text that names no value equals none, and is not NA.
    return compute(dimension.type, [convert(session, side, TEXT, place)], (text: string) => dimension.find(text));
  });
  return apply(operator, BOOLEAN, ...members);
}

/** Binds an operator as written over its bound operands. */
export function operate(session: Session, word: string, operands: readonly Expr[], place: Place): Expr {
  const make = (given: readonly Expr[]): Expr => operation(session, word, given, place);
  return word === '+' || word === '-' || word === 'IF' ? keepingShares(session, operands, make) : make(operands);
}

function operation(session: Session, word: string, operands: readonly Expr[], place: Place): Expr {
  const [left, right] = operands;
  const condition = (expr: Expr): Expr => convert(session, expr, BOOLEAN, place);
  if (word in COMPARISONS) return compare(session, word, left, right, place);
  switch (word) {
    case '+':
    case '-': {
      if (right)
        return dateSum(session, word === '+', left, right, place) ?? sum(session, word === '+', left, right, place);
      const number = toNumber(left, place);
      // The lowest INTEGER has no opposite in its own type.
      const widens = isWhole(number.type) && !number.constant;
      return word === '+' ? number : apply(operators.negate, widens ? LONGINTEGER : number.type, number);
    }
    case '*':
      return multiply(left, right, place, session);
    case '/':
      return divide(session, left, right, place);
    case '**':
      return power(session, left, right, place);
    case 'IN':
      return isWithin(session, left, right, place);
    case 'LIKE': {
      const test = likeTest(session);
      const sides = operands.map((side) => convert(session, side, TEXT, place));
      return compute(BOOLEAN, sides, (text: string, pattern: string) => Number(test(text, pattern)));
    }
    case 'NOT':
      return apply(operators.not, BOOLEAN, condition(left));
    case 'AND':
    case 'OR':
      return apply(word === 'AND' ? operators.and : operators.or, BOOLEAN, condition(left), condition(right));
    case 'IF': {
      const branches = unifyBranches(session, operands.slice(1), place);
      return apply(operators.choose, branches[0].type, condition(left), ...branches);
    }
    default:
      throw new DmlError(`the ${word} operator is not supported`, { place });
  }
}

/** `value`, or where that is NA a filler of the same type. */
export function filled(value: Expr, filler: Expr): Expr {
  return apply(operators.fill, value.type, value, filler);
}
