import { TEXT } from '../../cube/types.ts';
import { operators } from '../../kernels/operators.ts';
import { convert, keepingShares } from '../expression/convert.ts';
import { apply, derived } from '../expression/expr.ts';
import { filled, inCommonUnits, looseType, unify } from '../expression/operations.ts';
import { qualify } from '../expression/references.ts';
import { DIVIDEBYZERO } from '../options/arithmetic.ts';
import type { DmlFunction, Family } from '../records.ts';
import { stacked } from './lines.ts';

const NAFILL: DmlFunction = {
  name: 'NAFILL',
  signature: 'NAFILL(expression filler)',
  help: 'The expression, or the filler where it is NA.',
  example: 'SHOW NAFILL(sales 0)',
  bind(args) {
    return keepingShares(args.session, [args.any(), args.any()], (operands) => {
      const [value, filler] = unify(args.session, operands, args.place);
      return filled(value, filler);
    });
  },
};

const REM: DmlFunction = {
  name: 'REM',
  signature: 'REM(dividend divisor)',
  help: 'The remainder of a division, with the sign of the dividend.',
  bind(args) {
    const [dividend, divisor] = inCommonUnits([args.number(), args.number()]);
    const { scale } = dividend.type;
    const operator = args.session.option(DIVIDEBYZERO) ? operators.remainderOrNA : operators.remainder;
    return apply(operator, scale === undefined ? dividend.type : looseType(scale), dividend, divisor);
  },
};

const QUAL: DmlFunction = {
  name: 'QUAL',
  signature: 'QUAL(expression dimension value ...)',
  help: 'Any expression at given values of its dimensions, whatever their status.',
  example: "SHOW QUAL(TOTAL(sales store), store 'York')",
  bind(args) {
    const expr = args.any();
    return qualify(
      expr,
      args.binder.qualifiers(args.cursor, { name: 'QUAL', dimensions: expr.dimensions, isOpen: true }),
    );
  },
};

const JOINLINES: DmlFunction = {
  name: 'JOINLINES',
  signature: 'JOINLINES(text ...)',
  help: 'One text with the lines of all its arguments. NA arguments are left out.',
  bind(args) {
    const parts = [args.text(), ...args.rest()].map((part) => convert(args.session, part, TEXT));
    return derived(TEXT, parts, () => stacked(parts.map((part) => part.read())));
  },
};

export const basicFunctions: Family = { title: 'Basics', functions: [NAFILL, REM, QUAL, JOINLINES] };
