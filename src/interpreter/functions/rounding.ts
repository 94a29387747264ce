import { DECIMAL, INTEGER, powerOfTen } from '../../cube/types.ts';
import { maths } from '../../kernels/maths.ts';
import { type Operator, operators } from '../../kernels/operators.ts';
import type { Arguments } from '../expression/arguments.ts';
import { convert, rescale, toDecimal, toNumber } from '../expression/convert.ts';
import { apply, constant, type Expr } from '../expression/expr.ts';
import { checked, inCommonUnits, looseType } from '../expression/operations.ts';
import type { DmlFunction, Family } from '../records.ts';
import { roundDate } from './dates.ts';
import { decimalLike } from './numeric.ts';

function toPlaces({ session, place }: Arguments, operator: Operator, number: Expr, given?: Expr): Expr {
  const places = given ? convert(session, given, INTEGER, place) : constant(INTEGER, 0);
  const { scale } = number.type;
  if (scale === undefined) return checked(apply(operator, DECIMAL, number, places), session);
  // Its cells are units, so the places count from its last digit.
  const shift = apply(operators.subtract, INTEGER, places, constant(INTEGER, scale));
  const type = { ...looseType(scale), limit: number.type.limit && Number.MAX_SAFE_INTEGER };
  return checked(apply(operator, type, number, apply(maths.smaller, INTEGER, shift, constant(INTEGER, 0))));
}

function toMultiple({ session }: Arguments, number: Expr, multiple: Expr): Expr {
  const exact = number.type.scale !== undefined || multiple.type.scale === undefined;
  // A floating-point number is counted in the multiple's units, so that the result is the double nearest to it.
  const [a, b] = exact
    ? inCommonUnits([number, multiple])
    : [rescale(number, looseType(multiple.type.scale as number)), multiple];
  const one = constant(DECIMAL, powerOfTen(a.type.scale ?? 0));
  const rounded = checked(apply(maths.nearestMultiple, decimalLike(a.type), a, b, one), session);
  return exact ? rounded : toDecimal(rounded);
}

const ROUND: DmlFunction = {
  name: 'ROUND',
  signature: 'ROUND(number [multiple [MULTIPLE]])\nROUND(number places DECIMAL)\nROUND(date [unit])',
  help: 'The nearest multiple of the second argument, or with DECIMAL the number to that many places. With no second argument, or a multiple of 0, it is the nearest whole number. Halves go away from zero. A date goes to the nearest start of a unit: DD by default, or CC, YYYY, IYYY, Q, MM, WW, IW, W, DAY, HH or MI.',
  example: 'SHOW ROUND(7.126, 0.01)\nSHOW ROUND(7.126, 2, DECIMAL)',
  bind(args) {
    const value = args.any();
    if (value.type.kind === 'date') return roundDate(args, value, true);
    const number = toNumber(value, args.place);
    const second = args.more && !args.cursor.at('MULTIPLE', 'DECIMAL') ? args.number() : undefined;
    const byPlaces = args.cursor.accept('MULTIPLE', 'DECIMAL') === 'DECIMAL';
    return second && !byPlaces ? toMultiple(args, number, second) : toPlaces(args, maths.roundToPlaces, number, second);
  },
};

const TRUNCATE: DmlFunction = {
  name: 'TRUNCATE',
  abbreviations: ['TRUNC'],
  signature: 'TRUNCATE(number [places])\nTRUNCATE(date [unit])',
  help: 'The number cut toward zero at so many decimal places, 0 by default. Negative places count left of the point. A date goes back to the start of a unit, named as for ROUND.',
  example: 'SHOW TRUNC(7.126, 2)',
  bind(args) {
    const value = args.any();
    if (value.type.kind === 'date') return roundDate(args, value, false);
    const number = toNumber(value, args.place);
    return toPlaces(args, maths.cutToPlaces, number, args.more ? args.number() : undefined);
  },
};

function toWhole(name: string, operator: Operator, help: string): DmlFunction {
  const bind = (args: Arguments): Expr => {
    const number = args.number();
    return apply(operator, number.type.scale === undefined ? DECIMAL : looseType(0), toDecimal(number));
  };
  return { name, signature: `${name}(number)`, help, bind };
}

const INTPART: DmlFunction = {
  name: 'INTPART',
  signature: 'INTPART(number)',
  help: 'The number cut toward zero, as an INTEGER. It is NA past 2,147,483,647; TRUNC has no such limit.',
  example: 'SHOW INTPART(-7.9)',
  bind: (args) => apply(maths.wholePart, INTEGER, args.decimal(), constant(INTEGER, INTEGER.limit as number)),
};

export const roundingFunctions: Family = {
  title: 'Numbers',
  functions: [
    ROUND,
    TRUNCATE,
    toWhole('CEIL', maths.ceil, 'The nearest whole number that is not below the number.'),
    toWhole('FLOOR', maths.floor, 'The nearest whole number that is not above the number.'),
    INTPART,
  ],
};
