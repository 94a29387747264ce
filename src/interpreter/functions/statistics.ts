import { unionOf } from '../../cube/dimension.ts';
import { projectionOf } from '../../cube/projection.ts';
import { Space } from '../../cube/space.ts';
import { DECIMAL, isNA, NA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Smoothing } from '../../kernels/smoothing.ts';
import { kendall, pearson, spearman } from '../../planning/statistics.ts';
import type { Arguments } from '../expression/arguments.ts';
import { overBasis } from '../expression/basis.ts';
import { Grouped, reduceLists, tabulate } from '../expression/evaluate.ts';
import { anySupport, derived, type Expr } from '../expression/expr.ts';
import { acceptUnlessDimension, ownGrouping, readBasis } from '../expression/groupings.ts';
import { divide } from '../expression/operations.ts';
import { summary } from '../expression/summary.ts';
import { NASKIP } from '../options/arithmetic.ts';
import type { DmlFunction, Family } from '../records.ts';
import { total } from './total.ts';

const PERCENTAGE: DmlFunction = {
  name: 'PERCENTAGE',
  signature: 'PERCENTAGE(expression [CACHE] [BASEDON dimension ...])',
  help:
    'Each cell as a fraction of the total in status along the BASEDON dimensions, or along all. CACHE is a storage ' +
    'hint, and changes nothing.',
  example: 'REPORT PERCENTAGE(sales BASEDON store)',
  bind(args) {
    const expr = args.number();
    acceptUnlessDimension(args, 'CACHE');
    const basis = readBasis(args, expr.dimensions);
    const groupings = expr.dimensions.filter((dimension) => !basis.includes(dimension)).map(ownGrouping);
    return divide(args.session, expr, total(args.session, { expr, groupings }, true));
  },
};

const COEFFICIENTS = { PEARSON: pearson, SPEARMAN: spearman, KENDALL: kendall };

const CORRELATION: DmlFunction = {
  name: 'CORRELATION',
  signature: 'CORRELATION(expression expression [PEARSON | SPEARMAN | KENDALL] [BASEDON dimension ...])',
  help:
    'How closely two expressions move together, from -1 to 1, over the cells in status along the BASEDON dimensions, or ' +
    'along all that they share. It is NA if either does not vary.',
  example: 'REPORT CORRELATION(units price BASEDON month)',
  bind(args) {
    const { session } = args;
    const parts = [args.number(), args.number()];
    const [first, second] = parts;
    const coefficient = COEFFICIENTS[args.cursor.accept('PEARSON', 'SPEARMAN', 'KENDALL') ?? 'PEARSON'];
    const shared = first.dimensions.filter((dimension) => second.dimensions.includes(dimension));
    if (shared.length === 0) throw new DmlError('the two expressions of CORRELATION have no dimension in common');
    const basis = readBasis(args, shared);
    const pairs = { ...derived(DECIMAL, parts, () => NA), support: anySupport([first, second]) };
    const dimensions = pairs.dimensions.filter((dimension) => !basis.includes(dimension));
    const skipsNA = session.option(NASKIP) === 1;
    const compute = (result: Space): Float64Array =>
      reduceLists(
        session,
        parts,
        new Grouped(session, pairs, dimensions.map(ownGrouping), result, skipsNA),
        skipsNA,
        coefficient,
      );
    const support = projectionOf(pairs.support, (base) => dimensions.includes(base));
    return summary(session, { type: DECIMAL, dimensions, parts, support, compute });
  },
};

/** The last category includes its upper break. */
function categoryOf(value: number, breaks: ArrayLike<number>): number {
  if (isNA(value)) return NA;
  if (value > breaks[breaks.length - 1]) return -1;
  let [low, high] = [0, breaks.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (breaks[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

function checkBreaks(breaks: Float64Array): Float64Array {
  if (breaks.length > 1 && breaks.every((value, index) => index === 0 || value > breaks[index - 1])) return breaks;
  throw new DmlError('CATEGORIZE needs two breaks or more, each greater than the one before');
}

const CATEGORIZE: DmlFunction = {
  name: 'CATEGORIZE',
  signature: 'CATEGORIZE(expression break break ...)\nCATEGORIZE(expression breaks)',
  help:
    'The category of each cell: 1 from the first break up to the second, and so on. It is 0 below the first break and ' +
    '-1 above the last. The breaks may be the cells in status of an expression with one dimension.',
  example: 'REPORT CATEGORIZE(sales 0 100 1000)',
  bind(args) {
    const { session } = args;
    const expr = args.decimal();
    const parts = args.each(() => args.decimal());
    const listed = parts.length > 1;
    if (!listed && parts[0].dimensions.length !== 1)
      throw new DmlError('expected two breaks or more, or an expression with one dimension');
    const varies = listed && parts.some(({ dimensions }) => dimensions.length > 0);
    let [epoch, breaks]: [number, Float64Array] = [-1, new Float64Array(0)];
    const read = (): number => {
      if (varies || epoch !== session.epoch) {
        const cells = listed
          ? parts.map((part) => part.read())
          : tabulate(session, parts[0], Space.of(parts[0].dimensions));
        [epoch, breaks] = [session.epoch, checkBreaks(Float64Array.from(cells as ArrayLike<number>))];
      }
      return categoryOf(expr.read() as number, breaks);
    };
    const dimensions = listed ? unionOf(expr.dimensions, ...parts.map((part) => part.dimensions)) : expr.dimensions;
    return { type: DECIMAL, dimensions, parts: [expr, ...parts], read, support: expr.support };
  },
};

/** Reads a single number, and returns what gives its value or refuses it. */
function setting(args: Arguments, name: string, wanted: string, fits: (value: number) => boolean): () => number {
  const { place } = args.cursor;
  const { dimensions, read }: Expr = args.decimal();
  if (dimensions.length > 0) throw new DmlError(`${name} must be a single number`, { place });
  return () => {
    const value = read() as number;
    if (!fits(value)) throw new DmlError(`${name} must be ${wanted}, not ${isNA(value) ? 'NA' : value}`, { place });
    return value;
  };
}

const SMOOTH: DmlFunction = {
  name: 'SMOOTH',
  signature: 'SMOOTH(expression SINGLE alpha | DOUBLE alpha beta m [BASEDON dimension ...])',
  help:
    'For each cell in status, the forecast by exponential smoothing of the cells before it. DOUBLE also follows a ' +
    'trend, and forecasts from m periods back.',
  example: 'REPORT SMOOTH(sales SINGLE 0.3 BASEDON month)',
  bind(args) {
    const expr = args.decimal();
    const double = args.cursor.expect('SINGLE', 'DOUBLE') === 'DOUBLE';
    const weight = (name: string): (() => number) =>
      setting(args, name, 'from 0 to 1', (value) => value >= 0 && value <= 1);
    const alpha = weight('alpha');
    const beta = double ? weight('beta') : undefined;
    const ahead = double
      ? setting(args, 'm', 'a whole number from 1 up', (value) => Number.isInteger(value) && value >= 1)
      : () => 1;
    const skipsNA = args.session.option(NASKIP) === 1;
    const recipe = (): Smoothing => ({ kind: 'smoothing', alpha: alpha(), beta: beta?.(), ahead: ahead(), skipsNA });
    const basis = readBasis(args, expr.dimensions);
    return overBasis(
      args.session,
      expr,
      basis,
      recipe,
      projectionOf(expr.support, (base) => !basis.includes(base)),
    );
  },
};

export const statisticalFunctions: Family = {
  title: 'Ranking and statistics',
  functions: [PERCENTAGE, CORRELATION, CATEGORIZE, SMOOTH],
};
