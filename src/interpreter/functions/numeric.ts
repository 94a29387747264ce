import { BOOLEAN, type DataType, DECIMAL, INTEGER, isWhole, LONGINTEGER, TEXT } from '../../cube/types.ts';
import { maths } from '../../kernels/maths.ts';
import { type Operator, operators } from '../../kernels/operators.ts';
import type { Arguments } from '../expression/arguments.ts';
import { convert, toDecimal } from '../expression/convert.ts';
import { apply, constant, type Expr } from '../expression/expr.ts';
import { checked, inCommonUnits, looseType, power, unify } from '../expression/operations.ts';
import { DIVIDEBYZERO, ROOTOFNEGATIVE } from '../options/arithmetic.ts';
import type { DmlFunction, Family, Option } from '../records.ts';

/** The type of a function that the language defines as decimal. It prints with decimals, and stays exact. */
export function decimalLike(type: DataType): DataType {
  return isWhole(type) ? { ...looseType(0), limit: LONGINTEGER.limit } : type;
}

function flag({ session }: Arguments, option: Option<number>): Expr {
  return constant(BOOLEAN, session.option(option));
}

function ofDecimal(name: string, operator: Operator, help: string): DmlFunction {
  return { name, signature: `${name}(number)`, help, bind: (args) => apply(operator, DECIMAL, args.decimal()) };
}

/** As `ofDecimal`, for a function that can overflow. */
function growing(name: string, operator: Operator, help: string): DmlFunction {
  const plain = ofDecimal(name, operator, help);
  return { ...plain, bind: (args) => checked(plain.bind(args), args.session) };
}

function ofTwoInCommonUnits(operator: Operator, args: Arguments, ...more: Expr[]): Expr {
  const [a, b] = inCommonUnits([args.number(), args.number()]);
  return apply(operator, decimalLike(a.type), a, b, ...more);
}

function extremeOf(args: Arguments, ofNumbers: Operator, ofOthers: Operator): Expr {
  const given = [args.any(), ...args.rest()];
  // The first argument decides between comparing numbers and comparing texts. Dimension values compare by name.
  const numeric =
    given[0].type.kind === 'number' || given.every(({ type }) => type.dimension?.keyType.kind === 'number');
  const named = (expr: Expr): Expr => (expr.type.dimension ? convert(args.session, expr, TEXT) : expr);
  const exprs = numeric ? inCommonUnits(given, args.place) : unify(args.session, given.map(named), args.place);
  return exprs.reduce((best, next) => apply(numeric ? ofNumbers : ofOthers, best.type, best, next));
}

const SIZES: readonly DmlFunction[] = [
  {
    name: 'ABS',
    signature: 'ABS(number)',
    help: 'The number without its sign.',
    example: 'LIMIT store KEEP ABS(actual - budget) GT 100',
    bind(args) {
      const number = args.number();
      return apply(maths.abs, decimalLike(number.type), number);
    },
  },
  {
    name: 'SIGN',
    signature: 'SIGN(number)',
    help: '-1 for a negative number, 0 for zero and 1 for a positive one.',
    bind: (args) => apply(maths.sign, INTEGER, args.number()),
  },
  {
    name: 'MAX',
    signature: 'MAX(number number)',
    help: 'The larger of two numbers, cell by cell; NA if either is. LARGEST looks across cells.',
    example: 'REPORT MAX(profit 0) * 0.25',
    bind: (args) => ofTwoInCommonUnits(maths.larger, args),
  },
  {
    name: 'MIN',
    signature: 'MIN(number number)',
    help: 'The smaller of two numbers, cell by cell; NA if either is. SMALLEST looks across cells.',
    example: 'outlook = MIN(budget actual)',
    bind: (args) => ofTwoInCommonUnits(maths.smaller, args),
  },
  {
    name: 'GREATEST',
    signature: 'GREATEST(expression ...)',
    help: 'The largest number, latest date or last text among its arguments; NA if any is.',
    example: 'SHOW GREATEST(4, 9.5, 7)',
    bind: (args) => extremeOf(args, maths.larger, maths.later),
  },
  {
    name: 'LEAST',
    signature: 'LEAST(expression ...)',
    help: 'The smallest number, earliest date or first text among its arguments; NA if any is.',
    example: "SHOW LEAST('pear', 'fig')",
    bind: (args) => extremeOf(args, maths.smaller, maths.earlier),
  },
  {
    name: 'MODULO',
    abbreviations: ['MOD'],
    signature: 'MODULO(dividend divisor)',
    help: 'As REM, except that a divisor of zero gives the dividend.',
    example: 'SHOW MOD(17, 5)',
    bind: (args) => ofTwoInCommonUnits(maths.modulo, args),
  },
  {
    name: 'REMAINDER',
    signature: 'REMAINDER(dividend divisor)',
    help: 'The dividend less the nearest multiple of the divisor, so it may be negative. A tie takes the even multiple.',
    example: 'SHOW REMAINDER(19, 5)',
    bind: (args) => ofTwoInCommonUnits(maths.nearestRemainder, args, flag(args, DIVIDEBYZERO)),
  },
];

const POWERS: readonly DmlFunction[] = [
  {
    name: 'POWER',
    signature: 'POWER(base exponent)',
    help: 'The same as base ** exponent.',
    example: 'SHOW POWER(1.05, 10)',
    bind: (args) => power(args.session, args.number(), args.number()),
  },
  {
    name: 'SQRT',
    signature: 'SQRT(number)',
    help: 'The square root. That of a negative number is an error, or NA under ROOTOFNEGATIVE.',
    bind: (args) => apply(maths.root, DECIMAL, args.decimal(), flag(args, ROOTOFNEGATIVE)),
  },
  growing('EXP', maths.exp, 'e raised to the number.'),
  growing('ANTILOG', maths.exp, 'The same as EXP.'),
  {
    name: 'ANTILOG10',
    signature: 'ANTILOG10(number)',
    help: '10 raised to the number.',
    bind: (args) => power(args.session, constant(INTEGER, 10), args.number()),
  },
  {
    name: 'LOG',
    signature: 'LOG([base] number)',
    help: 'The logarithm, natural unless a base comes first. It is NA for zero or less, and for a base of 1.',
    example: 'SHOW LOG(2, 1024)',
    bind(args) {
      const first = args.decimal();
      return args.more ? apply(maths.logToBase, DECIMAL, first, args.decimal()) : apply(maths.log, DECIMAL, first);
    },
  },
  ofDecimal('LN', maths.log, 'The natural logarithm. It is NA for zero or less.'),
  ofDecimal('LOG10', maths.log10, 'The logarithm to base 10. It is NA for zero or less.'),
];

const ANGLES: readonly DmlFunction[] = [
  ofDecimal('SIN', maths.sin, 'The sine of an angle in radians.'),
  ofDecimal('COS', maths.cos, 'The cosine of an angle in radians.'),
  ofDecimal('TAN', maths.tan, 'The tangent of an angle in radians.'),
  growing('SINH', maths.sinh, 'The hyperbolic sine.'),
  growing('COSH', maths.cosh, 'The hyperbolic cosine.'),
  ofDecimal('TANH', maths.tanh, 'The hyperbolic tangent.'),
  ofDecimal('ARCSIN', maths.asin, 'The angle in radians that has this sine. It is NA outside -1 to 1.'),
  ofDecimal('ARCCOS', maths.acos, 'The angle in radians that has this cosine. It is NA outside -1 to 1.'),
  ofDecimal('ARCTAN', maths.atan, 'The angle in radians that has this tangent.'),
  {
    name: 'ARCTAN2',
    signature: 'ARCTAN2(y / x)\nARCTAN2(y, x)',
    help: 'The angle of the point (x, y), from -pi to pi. The two numbers are not divided, so x may be zero.',
    example: 'SHOW ARCTAN2(1 / -1)',
    bind({ cursor, binder }) {
      const first = cursor.expression();
      const isRatio = cursor.done && first.kind === 'operation' && first.operator === '/';
      const sides = isRatio ? first.operands : cursor.done ? [first] : [first, cursor.expression()];
      const [y, x = constant(DECIMAL, 1)] = sides.map((side) => binder.decimal(side));
      return apply(maths.atan2, DECIMAL, y, x);
    },
  },
];

const BITS_AND_BUCKETS: readonly DmlFunction[] = [
  {
    name: 'BITAND',
    signature: 'BITAND(integer integer)',
    help: 'The integer made of the bits that are set in both.',
    example: 'SHOW BITAND(12, 10)',
    bind({ cursor, binder }) {
      const [a, b] = [cursor.expression(), cursor.expression()].map((side) => binder.as(side, LONGINTEGER));
      return apply(maths.bitAnd, LONGINTEGER, a, b);
    },
  },
  {
    name: 'BIN_TO_NUM',
    signature: 'BIN_TO_NUM(bit ...)',
    help: 'The number whose binary digits these are, highest first.',
    example: 'SHOW BIN_TO_NUM(1, 1, 0)',
    bind(args) {
      const type = decimalLike(LONGINTEGER);
      const bits = [args.any(), ...args.rest()].map((bit) => toDecimal(bit, args.place));
      return checked(bits.reduce((number, bit) => apply(maths.appendBit, type, number, bit), constant(type, 0)));
    },
  },
  {
    name: 'WIDTH_BUCKET',
    signature: 'WIDTH_BUCKET(expression from to count)',
    help: 'Which of count equal buckets a number or date falls in. Short of from it is 0, and from to on it is count + 1.',
    example: 'SHOW WIDTH_BUCKET(37, 0, 100, 10)',
    bind(args) {
      const given = [args.any(), args.any(), args.any()];
      const scale = given[0].type.kind === 'date' ? unify(args.session, given, args.place) : inCommonUnits(given);
      return apply(maths.bucket, INTEGER, ...scale, args.binder.as(args.cursor.expression(), INTEGER));
    },
  },
];

/** No cell ever holds an infinity or a NaN that is not NA. */
function neverTrue(name: string, help: string): DmlFunction {
  const bind = (args: Arguments): Expr => {
    const number = args.number();
    return apply(operators.unequal, BOOLEAN, number, number);
  };
  return { name, signature: `${name}(number)`, help, bind };
}

export const numericFunctions: Family = {
  title: 'Numbers',
  functions: [
    ...SIZES,
    ...POWERS,
    ...ANGLES,
    ...BITS_AND_BUCKETS,
    neverTrue('ISNAN', 'Always NO, since a calculation with no answer gives NA or an error. Test for NA with EQ NA.'),
    neverTrue('ISINFINITE', 'Always NO, since an overflow gives NA or an error.'),
  ],
};
