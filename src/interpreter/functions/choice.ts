// Functions that pick one of their arguments, and evaluate no more of them than it takes.

import { BOOLEAN, INTEGER, NA, NA_TYPE } from '../../cube/types.ts';
import { maths } from '../../kernels/maths.ts';
import { operators } from '../../kernels/operators.ts';
import { firstMatch, withSubject } from '../expression/cases.ts';
import { keepingShares } from '../expression/convert.ts';
import { apply, constant, retype } from '../expression/expr.ts';
import { filled, unify } from '../expression/operations.ts';
import type { DmlFunction, Family } from '../records.ts';

const NVL: DmlFunction = {
  name: 'NVL',
  signature: 'NVL(expression replacement)',
  help: 'The expression, or the replacement where it is NA or an empty text.',
  example: "SHOW NVL(manager, 'vacant')",
  bind: (args) =>
    keepingShares(args.session, [args.any(), args.any()], (operands) => {
      const [value, replacement] = unify(args.session, operands, args.place);
      return value.type.kind === 'text'
        ? apply(maths.fillBlank, value.type, value, replacement)
        : filled(value, replacement);
    }),
};

const NVL2: DmlFunction = {
  name: 'NVL2',
  signature: 'NVL2(expression present absent)',
  help: 'The third argument where the first is NA or an empty text, and the second elsewhere.',
  example: "SHOW NVL2(actual, 'closed', 'open')",
  bind(args) {
    const test = apply(maths.present, BOOLEAN, args.any());
    const [present, absent] = unify(args.session, [args.any(), args.any()], args.place);
    return apply(operators.choose, present.type, test, present, absent);
  },
};

const COALESCE: DmlFunction = {
  name: 'COALESCE',
  signature: 'COALESCE(expression ...)',
  help: 'The first argument that is not NA.',
  example: 'outlook = COALESCE(actual, budget, 0)',
  bind: (args) =>
    keepingShares(args.session, [args.any(), ...args.rest()], (operands) =>
      unify(args.session, operands, args.place).reduceRight((rest, value) => filled(value, rest)),
    ),
};

const NULLIF: DmlFunction = {
  name: 'NULLIF',
  signature: 'NULLIF(expression other)',
  help: 'NA where the two are equal, and the first elsewhere.',
  example: 'price = sales / NULLIF(units, 0)',
  bind(args) {
    const [subject, other] = [args.any(), args.any()];
    return withSubject(subject, (value) =>
      firstMatch(args.session, value, [other, constant(NA_TYPE, NA), value], args.place),
    );
  },
};

const DECODE: DmlFunction = {
  name: 'DECODE',
  signature: 'DECODE(expression match result ... [default])',
  help: 'The result that follows the first match equal to the expression, or else the default, or else NA. NA matches NA.',
  example: "rate = DECODE(band, 'A', 0.1, 'B', 0.2, 0)",
  bind: (args) => firstMatch(args.session, args.any(), [args.any(), args.any(), ...args.rest()], args.place),
};

const LNNVL: DmlFunction = {
  name: 'LNNVL',
  signature: 'LNNVL(condition)',
  help: 'YES where the condition is NO or NA, and NO where it is YES.',
  example: 'LIMIT store KEEP LNNVL(sales GT 1000)',
  bind: (args) => apply(maths.notTrue, BOOLEAN, args.boolean()),
};

const NAFLAG: DmlFunction = {
  name: 'NAFLAG',
  signature: 'NAFLAG(expression)',
  help: '1 where the expression is NA, and 0 elsewhere.',
  lacks: 'the value 2, since there is only one kind of NA',
  bind: (args) => retype(apply(operators.equal, BOOLEAN, args.any(), constant(NA_TYPE, NA)), INTEGER),
};

export const choiceFunctions: Family = {
  title: 'Choices and NA',
  functions: [NVL, NVL2, COALESCE, NULLIF, DECODE, LNNVL, NAFLAG],
};
