import type { Dimension } from '../../cube/dimension.ts';
import { projectionOf } from '../../cube/projection.ts';
import { Space } from '../../cube/space.ts';
import { TimeDimension } from '../../cube/time-dimension.ts';
import { type Cell, DECIMAL, isNA, NA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { operators } from '../../kernels/operators.ts';
import { internalRate, presentValue } from '../../planning/cash-flows.ts';
import { tabulate } from '../expression/evaluate.ts';
import { apply, constant, derived, dimensionsOf, type Expr } from '../expression/expr.ts';
import { checked, divide, power } from '../expression/operations.ts';
import { qualify } from '../expression/references.ts';
import { summary } from '../expression/summary.ts';
import { readTimeDimension } from '../expression/track.ts';
import { NASKIP } from '../options/arithmetic.ts';
import type { DmlFunction, Family } from '../records.ts';
import type { Session } from '../session.ts';
import { refuseAlong, scheduleFunctions } from './schedules.ts';

/** The period of each value in status, from 0. A calendar keeps its gaps; other values follow one another. */
function periodsOf(along: Dimension): Int32Array {
  if (!(along instanceof TimeDimension)) return along.status.map((_, step) => step);
  const positions = along.status.map((slot) => along.members.positionOf(slot));
  const earliest = positions.reduce((least, position) => Math.min(least, position), Infinity);
  return positions.map((position) => position - earliest);
}

/** One number for each series of cash flows in status. `measure` runs with the other dimensions standing at it. */
function ofFlows(
  session: Session,
  flows: Expr,
  along: Dimension,
  terms: readonly Expr[],
  measure: (flows: Float64Array) => number,
): Expr {
  const parts = [flows, ...terms];
  const skipsNA = session.option(NASKIP) === 1;
  const compute = (space: Space): Float64Array => {
    const cells = tabulate(session, flows, new Space([...Space.of([along]).courses, ...space.courses]));
    const periods = periodsOf(along);
    const series = new Float64Array(periods.reduce((count, period) => Math.max(count, period + 1), 0));
    const results = session.scratch(space.size);
    space.forEach(session.machine.pool, (index) => {
      let present = 0;
      for (let step = 0; step < periods.length; step++) {
        const flow = cells[index * periods.length + step] as number;
        present += Number(!isNA(flow));
        series[periods[step]] = flow || 0;
      }
      results[index] = present === 0 || (!skipsNA && present < periods.length) ? NA : measure(series);
    });
    return results;
  };
  const dimensions = dimensionsOf(parts).filter((dimension) => dimension !== along);
  const support = projectionOf(flows.support, (base) => base !== along);
  return checked(summary(session, { type: DECIMAL, dimensions, parts, support, compute }));
}

const NPV: DmlFunction = {
  name: 'NPV',
  signature: 'NPV(cash-flows, rate, [dimension])',
  help: 'The net present value of the flows in status, at a rate for each period such as 0.08. The first flow is not discounted.',
  example: 'SHOW NPV(cash, 0.08, year)',
  bind(args) {
    const [flows, rate] = [args.decimal(), args.decimal()];
    const along = readTimeDimension(args, flows.dimensions);
    refuseAlong(along, { 'the discount rate': rate });
    return ofFlows(args.session, flows, along, [rate], (series) => {
      const value = rate.read() as number;
      if (value <= -1) throw new DmlError(`the discount rate must be above -1, not ${value}`, { place: args.place });
      return presentValue(series, value);
    });
  },
};

const IRR: DmlFunction = {
  name: 'IRR',
  signature: 'IRR(cash-flows, [dimension])',
  help: 'The rate for each period at which the flows in status have no net present value, or NA if none lies from -0.999 to 100.',
  example: 'SHOW IRR(cash, year)',
  bind(args) {
    const flows = args.decimal();
    return ofFlows(args.session, flows, readTimeDimension(args, flows.dimensions), [], internalRate);
  },
};

const GROWRATE: DmlFunction = {
  name: 'GROWRATE',
  signature: 'GROWRATE(expression [dimension])',
  help: 'The compound rate of growth for each step from the first value in status to the last.',
  example: 'REPORT GROWRATE(TOTAL(sales year), year)',
  bind(args) {
    const { session } = args;
    const expr = args.number();
    const along = readTimeDimension(args, expr.dimensions);
    const at = (index: number): Expr =>
      qualify(expr, [[along, derived(along.type, [], (): Cell => along.status.at(index) ?? NA)]]);
    const exponent = derived(DECIMAL, [], () => (along.status.length > 1 ? 1 / (along.status.length - 1) : NA));
    const growth = power(session, divide(session, at(-1), at(0)), exponent);
    const rate = apply(operators.subtract, DECIMAL, growth, constant(DECIMAL, 1));
    const { dimensions } = rate;
    const support = projectionOf(expr.support, (base) => base !== along);
    return summary(session, {
      type: DECIMAL,
      dimensions,
      parts: [rate],
      support,
      compute: (space) => tabulate(session, rate, space),
    });
  },
};

export const financeFunctions: Family = { title: 'Finance', functions: [NPV, IRR, GROWRATE, ...scheduleFunctions] };
