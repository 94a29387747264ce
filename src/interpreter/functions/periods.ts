// Functions of time dimensions, and of the data along them.

import type { Dimension } from '../../cube/dimension.ts';
import { rankFinder } from '../../cube/dimension.ts';
import { Layout, MAX_TEXT_CELLS } from '../../cube/layout.ts';
import { firstDayOf, periodOf } from '../../cube/periods.ts';
import { Space } from '../../cube/space.ts';
import type { TimeDimension } from '../../cube/time-dimension.ts';
import { BOOLEAN, type Cell, DATE, NA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { operators } from '../../kernels/operators.ts';
import {
  AGGREGATIONS,
  ALLOCATIONS,
  type Conversion,
  convertPeriods,
  type Method,
  meanDays,
  termsOf,
} from '../../planning/period-conversion.ts';
import type { Arguments } from '../expression/arguments.ts';
import { toDecimal, toNumber } from '../expression/convert.ts';
import { asTime } from '../expression/dates.ts';
import { checkSize, reduce, tabulate } from '../expression/evaluate.ts';
import { apply, compute, constant, type Expr } from '../expression/expr.ts';
import { ownGrouping } from '../expression/groupings.ts';
import { widest } from '../expression/operations.ts';
import { dimensionExpr } from '../expression/references.ts';
import { summary } from '../expression/summary.ts';
import { NASKIP } from '../options/arithmetic.ts';
import type { DmlFunction, Family } from '../records.ts';

type Edge = 'firstDay' | 'lastDay';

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

function dataEdge({ session }: Arguments, expr: Expr, edge: Edge): Expr {
  const time = onlyTimeDimension(expr);
  const present = apply(operators.unequal, BOOLEAN, expr, constant(expr.type, NA));
  const dated = apply(operators.choose, DATE, present, edgeOf(dimensionExpr(time), edge), constant(DATE, NA));
  const dimensions = expr.dimensions.filter((dimension) => dimension !== time);
  const sink = edge === 'firstDay' ? 'leastOfPresent' : 'greatestOfPresent';
  const compute = (space: Space): Float64Array =>
    reduce(session, { ...dated, support: expr.support }, dimensions.map(ownGrouping), space, sink);
  return summary(session, { type: DATE, dimensions, parts: [dated], compute });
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

const TCONVERT: DmlFunction = {
  name: 'TCONVERT',
  signature: 'TCONVERT(expression time-dimension method [BY PERIOD | BY DAY] [STATUS | NOSTATUS] [method ...])',
  help: 'The expression along another time dimension. Toward longer periods the method is SUM, AVERAGE or LAST, and toward shorter ones its partner: SPLIT, REPEAT or INTERPOLATE. A period counts where it ends, or with BY DAY wherever its days fall. SUM and AVERAGE keep to the status of the source.',
  example: 'REPORT TCONVERT(sales, week, SPLIT BY DAY)',
  bind(args) {
    const { session } = args;
    const given = args.any();
    const [from, to] = [onlyTimeDimension(given), args.dimension()];
    const [source, target] = [from, to].map(requireTime);
    const conversion = readConversion(args, source, target);
    const { method, byDay, inStatus } = conversion;
    const picks = method === 'LAST' || method === 'REPEAT';
    if (!picks && given.type.kind === 'text') throw new DmlError(`${method} needs numbers; text takes LAST or REPEAT`);
    const expr = picks ? given : method === 'SUM' && !byDay ? toNumber(given) : toDecimal(given);
    const type = picks ? expr.type : widest([expr.type]);
    const axis = expr.dimensions.indexOf(from);

    function convertSpace(space: Space): Float64Array | Cell[] {
      const stride = new Layout(space.sizes).strides[axis];
      const rankOf = rankFinder(from, inStatus ? from.status : from.members.order);
      // Only the source periods that feed some target are read.
      const rows = new Map<number, number>();
      const feeds = Array.from(space.courses[axis].slots[0], (targetSlot) =>
        termsOf(conversion, target.periodAt(targetSlot)).flatMap(({ period, share, whole }) => {
          const slot = source.slotOfPeriod(period);
          if (slot < 0 || rankOf(slot) < 0) return [];
          if (!rows.has(slot)) rows.set(slot, rows.size);
          return [{ period, share, whole, offset: (rows.get(slot) as number) * stride }];
        }),
      );
      checkSize(space, type.kind === 'text' ? MAX_TEXT_CELLS : undefined);
      const read = new Space(space.courses.with(axis, { dimensions: [from], slots: [Int32Array.from(rows.keys())] }));
      const result = type.kind === 'text' ? new Array<Cell>(space.size) : session.scratch(space.size);
      const job = {
        method,
        feeds,
        stride,
        sourcePeriods: rows.size,
        skipsNA: session.option(NASKIP) === 1,
        exact: Boolean(type.limit),
        poll: () => session.machine.pool.poll(),
      };
      convertPeriods(job, tabulate(session, expr, read), result);
      return result;
    }

    return summary(session, { type, dimensions: expr.dimensions.with(axis, to), parts: [expr], compute: convertSpace });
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
