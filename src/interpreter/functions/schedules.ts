import type { Dimension } from '../../cube/dimension.ts';
import { type DataType, DECIMAL, isNA, LONGINTEGER, NA, powerOfTen } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { Flaw } from '../../planning/flaw.ts';
import { type Depreciation, depreciate, repay, roundCarrying } from '../../planning/schedules.ts';
import type { Arguments } from '../expression/arguments.ts';
import { apportioned, convert } from '../expression/convert.ts';
import { compute, constant, type Expr } from '../expression/expr.ts';
import { acceptUnlessDimension } from '../expression/groupings.ts';
import { checked, filled } from '../expression/operations.ts';
import { alongRelations } from '../expression/related.ts';
import { alongSeries, type SeriesMethod } from '../expression/series.ts';
import { readTimeDimension, type Track, trackFromStatus, trackOf } from '../expression/track.ts';
import { NASKIP } from '../options/arithmetic.ts';
import type { DmlFunction } from '../records.ts';

/** Refuses terms, given by their names, that would change along a series. */
export function refuseAlong(along: Dimension, terms: Readonly<Record<string, Expr>>): void {
  for (const [name, { dimensions }] of Object.entries(terms)) {
    if (dimensions.includes(along)) throw new DmlError(`${name} cannot be dimensioned by ${along.name}`);
  }
}

function wholeNumber(args: Arguments): Expr {
  return convert(args.session, args.number(), LONGINTEGER);
}

function atDimension({ cursor, session }: Arguments): boolean {
  const next = cursor.peek();
  return next?.kind === 'name' && session.catalog.meantBy(next)?.kind === 'dimension';
}

/** The operands are two series, and then terms that hold for a whole series: first its number of periods. */
function schedule(
  args: Arguments,
  operands: readonly Expr[],
  track: Track,
  fill: (results: Float64Array, series: readonly Float64Array[], terms: number[]) => void,
): Expr {
  const run: SeriesMethod['run'] = (results, series) => {
    const terms = series.slice(2).map(([term]) => term);
    if (terms[0] < 1) throw new Flaw(`the number of periods is ${terms[0]}, and must be 1 or more,`, 0);
    if (terms.some(isNA)) results.fill(NA);
    else fill(results, series, terms);
  };
  const along = (type: DataType, method: SeriesMethod): Expr =>
    checked(alongSeries(args.session, { type, operands, track, keepsNA: false, method: () => method }));
  const amounts = along(DECIMAL, { run });
  apportioned.set(amounts, (units) =>
    along(units, {
      run(results, series) {
        run(results, series);
        roundCarrying(results, powerOfTen(units.scale ?? 0));
      },
    }),
  );
  return amounts;
}

/** 1 for HALF and 0 for FULL. */
function readPortion(args: Arguments): Expr {
  const word = args.cursor.accept('FULL', 'HALF');
  if (word || !args.more || atDimension(args)) return constant(DECIMAL, Number(word === 'HALF'));
  const { place } = args.cursor;
  return compute(DECIMAL, [args.text()], (text: string) => {
    const index = ['FULL', 'HALF'].indexOf(text.trim().toUpperCase());
    if (index < 0) throw new DmlError(`the portion is FULL or HALF, not '${text}'`, { place });
    return index;
  });
}

function depreciation(name: string, method: Depreciation['method'], how: string): DmlFunction {
  const [declines, switches] = [method === 'declining' || method === 'switching', method === 'switching'];
  function bind(args: Arguments): Expr {
    const { session, cursor } = args;
    const given = (): boolean => args.more && !atDimension(args) && !cursor.at('FULL', 'HALF');
    const [costs, salvages, life] = [args.decimal(), args.decimal(), wholeNumber(args)];
    const inStatus = acceptUnlessDimension(args, 'STATUS');
    const factor = declines && given() ? args.decimal() : constant(DECIMAL, 2);
    const portion = readPortion(args);
    const never = constant(LONGINTEGER, 0);
    const switchAt = switches && given() ? filled(wholeNumber(args), never) : never;
    const along = readTimeDimension(args, costs.dimensions);
    refuseAlong(along, {
      'the lifetime': life,
      'the factor': factor,
      'the portion': portion,
      'the switch period': switchAt,
    });
    const skipsNA = session.option(NASKIP) === 1;
    const operands = [costs, salvages, life, factor, portion, switchAt];
    return schedule(
      args,
      operands,
      trackOf(session, along, inStatus),
      (charges, series, [life, factor, half, switchAt]) => {
        if (factor <= 0) throw new Flaw(`the factor is ${factor}, and must be above 0,`, 0);
        if (switchAt < 0) throw new Flaw(`the switch period is ${switchAt}, and cannot be negative,`, 0);
        depreciate(charges, series[0], series[1], { method, life, factor, half: half === 1, switchAt, skipsNA });
      },
    );
  }
  const optional = `${declines ? ' [factor]' : ''} [FULL | HALF | portion]${switches ? ' [switch-period]' : ''}`;
  return {
    name,
    signature: `${name}(starting-values ending-values lifetime [STATUS]${optional} [dimension])`,
    help:
      `Each period's depreciation of all the assets acquired up to it, ${how}. HALF moves half of each charge to the ` +
      'next period. STATUS counts only the periods in status.',
    example: `REPORT ${name}(bought, salvage, 5)`,
    bind,
  };
}

function loans(name: string, variable: boolean, interestOnly: boolean): DmlFunction {
  function bind(args: Arguments): Expr {
    const { session } = args;
    const [amounts, rates, payments] = [args.decimal(), args.decimal(), wholeNumber(args)];
    const along = atDimension(args) ? args.dimension() : readTimeDimension(args, amounts.dimensions, 'STATUS');
    const inStatus = args.cursor.accept('STATUS') !== undefined;
    refuseAlong(along, { 'the number of payments': payments });
    const track =
      inStatus || amounts.dimensions.includes(along) ? trackOf(session, along, inStatus) : trackFromStatus(along);
    const skipsNA = session.option(NASKIP) === 1;
    const operands = [amounts, alongRelations(session, rates, [along]), payments];
    return schedule(args, operands, track, (due, series, [payments]) =>
      repay(due, series[0], series[1], { payments, variable, interestOnly, skipsNA }),
    );
  }
  return {
    name,
    signature: `${name}(loans, rates, payments, [dimension] [STATUS])`,
    help:
      `Each period's ${interestOnly ? 'interest' : 'payment, with interest,'} on all the loans taken up to it. ` +
      (variable
        ? "Every open loan bears that period's rate."
        : 'A loan keeps the rate of the period in which it was taken.') +
      ' STATUS counts only the periods in status.',
    example: `REPORT ${name}(borrowed, 0.05, 10, year)`,
    bind,
  };
}

export const scheduleFunctions: readonly DmlFunction[] = [
  depreciation('DEPRSL', 'straight', 'in equal charges'),
  depreciation('DEPRSOYD', 'digits', "by the sum of the years' digits"),
  depreciation('DEPRDECL', 'declining', 'by a declining balance, which is double by default'),
  depreciation('DEPRDECLSW', 'switching', 'by a declining balance and then in equal charges'),
  loans('FINTSCHED', false, true),
  loans('FPMTSCHED', false, false),
  loans('VINTSCHED', true, true),
  loans('VPMTSCHED', true, false),
];
