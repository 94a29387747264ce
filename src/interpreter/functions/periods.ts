// Functions of time dimensions, and of the data along them.

import type { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { rankFinder } from '../../cube/dimension.ts';
import { firstDayOf, periodOf } from '../../cube/periods.ts';
import { projectionOf } from '../../cube/projection.ts';
import { Space } from '../../cube/space.ts';
import type { TimeDimension } from '../../cube/time-dimension.ts';
import { BOOLEAN, DATE, type DataType, DECIMAL, NA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { runBlend } from '../../kernels/blend.ts';
import { operators, strict } from '../../kernels/operators.ts';
import type { Operand } from '../../kernels/sweep.ts';
import {
  AGGREGATIONS,
  ALLOCATIONS,
  type Conversion,
  holderOf,
  latestSlot,
  type Method,
  meanDays,
  planBlend,
  type Term,
} from '../../planning/period-conversion.ts';
import { planSplit, runSplit } from '../../planning/period-split.ts';
import type { Arguments } from '../expression/arguments.ts';
import { apportioned, convert, toDecimal, toNumber } from '../expression/convert.ts';
import { asTime } from '../expression/dates.ts';
import { checkSize, operandOf, reduce } from '../expression/evaluate.ts';
import { apply, compute, constant, type Expr } from '../expression/expr.ts';
import { ownGrouping } from '../expression/groupings.ts';
import { checked, widest } from '../expression/operations.ts';
import { dimensionExpr, qualify } from '../expression/references.ts';
import { summary } from '../expression/summary.ts';
import { NASKIP } from '../options/arithmetic.ts';
import type { DmlFunction, Family } from '../records.ts';

type Edge = 'firstDay' | 'lastDay';

const BETWEEN = strict(
  (before, after, share, whole) =>
    `${share} === ${whole} && ${before} === ${before} ? ${after} : ${before} + (${after} - ${before}) * ${share} / ${whole}`,
);

function requireTime(dimension: Dimension | undefined): TimeDimension {
  const time = asTime(dimension);
  if (!time) throw new DmlError('expected a DAY, WEEK, MONTH, QUARTER or YEAR dimension');
  return time;
}

function onlyTimeDimension({ dimensions }: Expr): Dimension {
  const times = dimensions.filter(asTime);
  if (times.length === 1) return times[0];
  throw new DmlError(
    `the expression must have one DAY, WEEK, MONTH, QUARTER or YEAR dimension, and has ${times.length}`,
  );
}

function edgeOf(period: Expr, edge: Edge): Expr {
  const time = requireTime(period.type.dimension);
  return compute(DATE, [period], (slot: number) => time[edge](slot));
}

/** The tuples that have a series along a dimension. */
function seriesIn({ support }: Expr, along: Dimension): Composite | undefined {
  return projectionOf(support?.steady, (base) => base !== along);
}

function dataEdge({ session }: Arguments, expr: Expr, edge: Edge): Expr {
  const time = onlyTimeDimension(expr);
  const present = apply(operators.unequal, BOOLEAN, expr, constant(expr.type, NA));
  const dated = apply(operators.choose, DATE, present, edgeOf(dimensionExpr(time), edge), constant(DATE, NA));
  const dimensions = expr.dimensions.filter((dimension) => dimension !== time);
  const sink = edge === 'firstDay' ? 'leastOfPresent' : 'greatestOfPresent';
  const compute = (space: Space): Float64Array =>
    reduce(session, { ...dated, support: expr.support }, dimensions.map(ownGrouping), space, sink);
  return summary(session, { type: DATE, dimensions, parts: [dated], support: seriesIn(expr, time), compute });
}

/** Reads one method or a pair, and settles on the one that suits the direction. */
function readConversion(
  { cursor }: Arguments,
  source: TimeDimension,
  target: TimeDimension,
): Conversion & { readonly inStatus: boolean } {
  const all: readonly Method[] = [...AGGREGATIONS, ...ALLOCATIONS];
  const methods: Method[] = [];
  let [byDay, status] = [false, undefined as string | undefined];
  do {
    methods.push(cursor.expect(...all));
    if (cursor.accept('BY') && cursor.expect('PERIOD', 'DAY') === 'DAY') byDay = true;
    status = cursor.accept('STATUS', 'NOSTATUS') ?? status;
  } while (methods.length < 2 && !cursor.done);
  const pair = all.indexOf(methods[0]) % AGGREGATIONS.length;
  const [up, down] = [AGGREGATIONS[pair], ALLOCATIONS[pair]];
  if (methods.length > 1 && !(methods.includes(up) && methods.includes(down))) {
    throw new DmlError(`${methods.join(' and ')} do not go together`, { fix: `The pair is ${up} and ${down}.` });
  }
  const growth = meanDays(target.periods) - meanDays(source.periods);
  const opening = firstDayOf(source.periods, 0);
  if (growth === 0 && methods.length > 1 && firstDayOf(target.periods, periodOf(target.periods, opening)) !== opening) {
    throw new DmlError(`the periods of ${source.name} and ${target.name} overlap, so ${up} and ${down} differ`, {
      fix: 'Give only one.',
    });
  }
  const method = growth > 0 ? up : growth < 0 ? down : methods[0];
  const inStatus = method === up && (status ? status === 'STATUS' : method !== 'LAST');
  return { source: source.periods, target: target.periods, method, byDay, inStatus };
}

/** Gives the slot of a source period, or -1 for one that does not count. */
function sourceSlots(dimension: Dimension, inStatus: boolean): (period: number) => number {
  const time = requireTime(dimension);
  let [status, rankOf] = [undefined as Int32Array | undefined, (_slot: number): number => 0];
  return (period) => {
    if (inStatus && status !== dimension.status)
      [status, rankOf] = [dimension.status, rankFinder(dimension, dimension.status)];
    const slot = time.slotOfPeriod(period);
    return slot >= 0 && rankOf(slot) >= 0 ? slot : -1;
  };
}

/** The methods that read one or two source periods are plain expressions, and so join a fused loop. */
function directConversion(
  given: Expr,
  from: Dimension,
  to: Dimension,
  conversion: Conversion,
  slotOf: (period: number) => number,
): Expr | undefined {
  const target = requireTime(to);
  const byPeriod = (type: DataType, valueAt: (period: number) => number): Expr =>
    compute(type, [dimensionExpr(to)], (slot: number) => valueAt(target.periodAt(slot)));
  const at = (slotFor: (period: number) => number): Expr => {
    const member = byPeriod(from.type, (period) => {
      const slot = slotFor(period);
      return slot < 0 ? NA : slot;
    });
    return qualify(given, [[from, member]]);
  };
  const held = (back: number): Expr => at((period) => slotOf(holderOf(conversion, period).period - back));
  const term = (field: keyof Term): Expr => byPeriod(DECIMAL, (period) => holderOf(conversion, period)[field]);
  switch (conversion.method) {
    case 'LAST':
      return at((period) => latestSlot(conversion, period, slotOf));
    case 'REPEAT':
      return held(0);
    case 'SPLIT':
      return conversion.byDay ? undefined : apply(operators.over, DECIMAL, toDecimal(held(0)), term('whole'));
    case 'INTERPOLATE':
      return checked(apply(BETWEEN, DECIMAL, toDecimal(held(1)), toDecimal(held(0)), term('share'), term('whole')));
    default:
      return undefined;
  }
}

const TCONVERT: DmlFunction = {
  name: 'TCONVERT',
  signature: 'TCONVERT(expression time-dimension method [BY PERIOD | BY DAY] [STATUS | NOSTATUS] [method ...])',
  help: 'The expression along another time dimension. Toward longer periods the method is SUM, AVERAGE or LAST, and toward shorter ones its partner: SPLIT, REPEAT or INTERPOLATE. A period counts where it ends, or with BY DAY wherever its days fall. SUM and AVERAGE keep to the status of the source. Stored in an integer or a NUMBER(p, s), the shares of SPLIT and of SUM BY DAY add up exactly.',
  example: 'REPORT TCONVERT(sales, week, SPLIT BY DAY)',
  bind(args) {
    const { session } = args;
    const given = args.any();
    const [from, to] = [onlyTimeDimension(given), args.dimension()];
    const [source, target] = [from, to].map(requireTime);
    const conversion = readConversion(args, source, target);
    const { method, byDay } = conversion;
    const slotOf = sourceSlots(from, conversion.inStatus);
    const dimensions = given.dimensions.with(given.dimensions.indexOf(from), to);
    const support = seriesIn(given, from);
    if (given.type.kind === 'text' && method !== 'LAST' && method !== 'REPEAT') {
      throw new DmlError(`${method} needs numbers; text takes LAST or REPEAT`);
    }
    const skipsNA = session.option(NASKIP) === 1;
    const axisOf = ({ courses }: Space): number => courses.findIndex((course) => course.dimensions[0] === to);
    const periodsOf = (space: Space): Int32Array =>
      space.courses[axisOf(space)].slots[0].map((slot) => target.periodAt(slot));
    const sourceOf = (expr: Expr, space: Space, slots: Int32Array): Operand =>
      operandOf(session, expr, new Space(space.courses.with(axisOf(space), { dimensions: [from], slots: [slots] })));

    function blended(): Expr {
      const expr = method === 'SUM' && !byDay ? toNumber(given) : toDecimal(given);
      const type = widest([expr.type]);
      const compute = (space: Space): Float64Array => {
        checkSize(space);
        const plan = planBlend(conversion, periodsOf(space), slotOf);
        const blend = { ...plan.blend, skipsNA, exact: Boolean(type.limit) };
        const [source, result] = [sourceOf(expr, space, plan.slots), session.scratch(space.size)];
        runBlend(session.machine.pool, { blend, sizes: space.sizes, axis: axisOf(space), source, result });
        return result;
      };
      return summary(session, { type, dimensions, parts: [expr], support, compute });
    }

    function inUnits(type: DataType): Expr {
      const expr = convert(session, given, type);
      const compute = (space: Space): Float64Array => {
        checkSize(space);
        const split = planSplit(conversion, periodsOf(space), slotOf);
        const [source, result] = [sourceOf(expr, space, split.slots), session.scratch(space.size, NA)];
        runSplit(session.machine.pool, { split, sizes: space.sizes, axis: axisOf(space), source, result, skipsNA });
        return result;
      };
      return summary(session, { type, dimensions, parts: [expr], support, compute });
    }

    const direct = directConversion(given, from, to, conversion, slotOf);
    const result = direct ? { ...direct, dimensions, target: undefined } : blended();
    if (method === 'SPLIT' || (method === 'SUM' && byDay)) apportioned.set(result, inUnits);
    return result;
  },
};

export const periodFunctions: Family = {
  title: 'Dates and time',
  functions: [
    {
      name: 'STARTOF',
      signature: 'STARTOF(period)',
      help: 'The first day of a value of a time dimension.',
      example: 'REPORT STARTOF(month)',
      bind: (args) => edgeOf(args.any(), 'firstDay'),
    },
    {
      name: 'ENDOF',
      signature: 'ENDOF(period)',
      help: 'The last day of a value of a time dimension.',
      example: 'REPORT ENDOF(month)',
      bind: (args) => edgeOf(args.any(), 'lastDay'),
    },
    {
      name: 'BEGINDATE',
      signature: 'BEGINDATE(expression)',
      help: 'The first day of the earliest period in status for which the expression is not NA.',
      example: 'REPORT BEGINDATE(sales)',
      bind: (args) => dataEdge(args, args.any(), 'firstDay'),
    },
    {
      name: 'ENDDATE',
      signature: 'ENDDATE(expression)',
      help: 'The last day of the latest period in status for which the expression is not NA.',
      example: 'REPORT ENDDATE(sales)',
      bind: (args) => dataEdge(args, args.any(), 'lastDay'),
    },
    TCONVERT,
  ],
};
