import { cellName } from '../../cube/dimension.ts';
import { inStatus } from '../../cube/space.ts';
import { BOOLEAN, DECIMAL, INTEGER, NA, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { fail } from '../../kernels/arithmetic.ts';
import { LeastSquares, type Regression } from '../../planning/regression.ts';
import type { Arguments } from '../expression/arguments.ts';
import { display } from '../expression/display.ts';
import { denseOrder, spaceOver, tabulateTogether } from '../expression/evaluate.ts';
import { anySupport, constant, dimensionsOf, type Expr, volatile } from '../expression/expr.ts';
import { checkSkipped } from '../expression/skipped-cells.ts';
import type { Command, Family } from '../records.ts';
import { bound, type Session } from '../session.ts';
import { type Choice, figure, Latest, linearFormula, parseTerm, printColumns } from './analysis.ts';

interface Result extends Regression {
  readonly dependent: string;
  /** One for each coefficient. */
  readonly regressors: readonly string[];
  readonly intercept: boolean;
  readonly weight: string | undefined;
}

class LatestRegression extends Latest<Result> {
  constructor(session: Session) {
    super(session, 'REGRESS');
  }
}

/** `exprs` are the terms, the dependent variable and the weight. */
function observe(session: Session, exprs: readonly Expr[]): LeastSquares {
  const dimensions = dimensionsOf(exprs);
  const space = spaceOver(dimensions, inStatus, anySupport(exprs)?.steady, denseOrder(session, dimensions));
  const varying = exprs.filter((expr) => !expr.constant);
  for (const expr of varying) checkSkipped(session, expr, space);
  const columns = tabulateTogether(session, varying, space);
  const operands = exprs.map((expr) => columns[varying.indexOf(expr)] ?? (expr.read() as number));
  const squares = new LeastSquares(exprs.length - 2);
  const row = new Float64Array(exprs.length);
  space.forEach(session.machine.pool, (index) => {
    for (let column = 0; column < row.length; column++) {
      const operand = operands[column];
      row[column] = typeof operand === 'number' ? operand : operand[index];
      if (Number.isNaN(row[column])) return;
    }
    const weight = row[row.length - 1];
    if (weight < 0) {
      throw new DmlError(cellName('the weight is negative at ', dimensions));
    }
    if (weight > 0) squares.add(row, weight);
  });
  return squares;
}

const REGRESS: Command = {
  name: 'REGRESS',
  signature: 'REGRESS [NOINTERCEPT] dependent independent ... [WEIGHTBY weight]',
  help:
    'Fits a linear equation by least squares to the cells in status, leaving out those where anything is NA or the ' +
    'weight is zero. REGRESS.REPORT and INFO(REGRESS ...) give the results.',
  example: 'REGRESS units price advertising',
  parse(cursor) {
    const intercept = !cursor.accept('NOINTERCEPT');
    const [dependent, ...independents] = [parseTerm(cursor), parseTerm(cursor)];
    while (!cursor.done && !cursor.at('WEIGHTBY')) independents.push(parseTerm(cursor));
    const weight = cursor.accept('WEIGHTBY') ? parseTerm(cursor) : undefined;
    const regressors = [...(intercept ? ['Intercept'] : []), ...independents.map(({ text }) => text)];
    const terms = [...(intercept ? [undefined] : []), ...independents, dependent, weight];
    const exprs = bound((binder) => terms.map((term) => (term ? binder.decimal(term.syntax) : constant(DECIMAL, 1))));
    return (session) => {
      const squares = observe(session, exprs(session));
      if (squares.observations < regressors.length) {
        throw new DmlError(
          `${regressors.length} coefficients need as many observations, and there are ${squares.observations}`,
        );
      }
      const { redundant } = squares;
      if (redundant >= 0) {
        throw new DmlError(
          `${regressors[redundant]} adds nothing to the terms before it, so the regression has no single answer`,
          {
            fix: 'Leave it out, or widen the status.',
          },
        );
      }
      const regression = squares.solve(intercept);
      if (!regression.coefficients.every(Number.isFinite)) fail('overflow');
      session
        .state(LatestRegression)
        .set({ ...regression, dependent: dependent.text, regressors, intercept, weight: weight?.text });
    };
  },
};

function tRatios({ coefficients, errors }: Result): number[] {
  return coefficients.map((coefficient, term) => (errors[term] > 0 ? coefficient / errors[term] : NA));
}

const REPORT: Command = {
  name: 'REGRESS.REPORT',
  signature: 'REGRESS.REPORT',
  help: 'Prints the coefficients and the measures of fit of the latest REGRESS.',
  parse: () => (session) => {
    const result = session.state(LatestRegression).get();
    const { coefficients, errors, regressors, observations } = result;
    const title = ['   Regression Analysis', '   ===================', ''];
    const names = [
      `       Dependent Variable: ${result.dependent}`,
      `        WEIGHTBY Variable: ${result.weight ?? 'NONE'}`,
      '',
    ];
    for (const line of [...title, ...names]) session.print(line);
    const columns = [coefficients, errors, tRatios(result)];
    const rows = regressors.map((name, term) => [name, ...columns.map((column) => figure(session, column[term]))]);
    printColumns(session, [20, 12, 12, 8], [['Regressor', 'Coefficient', 'Std. Error', 'T-ratio'], ...rows]);
    session.print('');
    for (const [label, value] of [
      ['Corrected R-square', figure(session, result.correctedRSquare)],
      [`F-Statistic (${regressors.length - 1}, ${observations - regressors.length})`, figure(session, result.fRatio)],
      ['Number of observations', display(session, observations, INTEGER)],
      ['Standard error of estimate', figure(session, result.standardError)],
    ]) {
      session.print(`      ${label.padEnd(28)} ${value.padStart(12)}`);
    }
  },
};

const CHOICES: Readonly<Record<string, Choice<Result>>> = {
  DEPENDENT: { type: TEXT, one: (result) => result.dependent },
  NOINTERCEPT: { type: BOOLEAN, one: (result) => Number(!result.intercept) },
  WEIGHTED: { type: BOOLEAN, one: (result) => Number(result.weight !== undefined) },
  WEIGHT: { type: TEXT, one: (result) => result.weight },
  NUMCOEFS: { type: INTEGER, one: (result) => result.regressors.length },
  INDEPENDENT: { type: TEXT, list: (result) => result.regressors },
  COEFFICIENT: { type: DECIMAL, list: (result) => result.coefficients },
  STDERROR: { type: DECIMAL, list: (result) => result.errors },
  TRATIO: { type: DECIMAL, list: tRatios },
  NUMOBS: { type: INTEGER, one: (result) => result.observations },
  FRATIO: { type: DECIMAL, one: (result) => result.fRatio },
  RBSQ: { type: DECIMAL, one: (result) => result.correctedRSquare },
  STDERROREST: { type: DECIMAL, one: (result) => result.standardError },
  FORMULA: {
    type: TEXT,
    one: ({ coefficients, regressors, intercept }) =>
      linearFormula(coefficients, intercept ? regressors.with(0, '') : regressors),
  },
};

export function regressionInfo(args: Arguments): Expr {
  const latest = args.session.state(LatestRegression);
  if (!args.cursor.accept('RESET')) return latest.info(args, CHOICES);
  const reset = (): number => {
    latest.set(undefined);
    return 1;
  };
  return volatile(BOOLEAN, [], reset);
}

export const regressCommands: Family = { title: 'Forecasts and regression', commands: [REGRESS, REPORT] };
