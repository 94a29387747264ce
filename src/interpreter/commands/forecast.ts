import { cellName, type Dimension } from '../../cube/dimension.ts';
import { sameOrder } from '../../cube/slot-lists.ts';
import { Space } from '../../cube/space.ts';
import { TimeDimension } from '../../cube/time-dimension.ts';
import { DECIMAL, isNA, NA } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { fail } from '../../kernels/arithmetic.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Name, Syntax } from '../../language/syntax.ts';
import { fitCurve, fitWinters, meanError, type Winters } from '../../planning/forecast.ts';
import { convert } from '../expression/convert.ts';
import { tabulate } from '../expression/evaluate.ts';
import { derived, type Expr } from '../expression/expr.ts';
import { storeFailure } from '../failure.ts';
import type { Command, Family } from '../records.ts';
import type { Session } from '../session.ts';
import { parseTerm, type Term } from './analysis.ts';
import { FORECAST_REPORT, type Forecast, LatestForecast } from './forecast-results.ts';

const WEIGHTS = ['ALPHA', 'BETA', 'GAMMA'];
const STARTS = ['STSMOOTHED', 'STSEASONAL', 'STTREND'];
const COMPONENTS = { FCSMOOTHED: 'smoothed', FCSEASONAL: 'seasonal', FCTREND: 'trend' } as const;
const NAMING = ['TIME', 'FCNAME', ...Object.keys(COMPONENTS)];
const SEASONAL = ['PERIODICITY', ...WEIGHTS, ...STARTS, ...Object.keys(COMPONENTS)];

interface Request {
  readonly method: Forecast['method'];
  readonly clauses: ReadonlyMap<string, Syntax>;
  readonly series: Term;
}

function parseRequest(cursor: Cursor): Request {
  const clauses = new Map<string, Syntax>();
  let method: Forecast['method'] = 'TREND';
  // The series comes last, and may have a keyword's name.
  while (cursor.peek(1)) {
    const word = cursor.accept('METHOD', 'LENGTH', ...NAMING, ...SEASONAL);
    if (!word) break;
    if (word === 'METHOD') method = cursor.expect('TREND', 'EXPONENTIAL', 'WINTERS');
    else clauses.set(word, NAMING.includes(word) ? cursor.name() : cursor.expression());
  }
  const misplaced = method === 'WINTERS' ? undefined : SEASONAL.find((word) => clauses.has(word));
  if (misplaced) throw new DmlError(`${misplaced} needs METHOD WINTERS`, { place: clauses.get(misplaced) });
  if (method === 'WINTERS' && !clauses.has('PERIODICITY')) throw new DmlError('METHOD WINTERS needs PERIODICITY');
  if (new Set(STARTS.map((word) => clauses.has(word))).size > 1) throw new DmlError(`${STARTS.join(', ')} go together`);
  return { method, clauses, series: parseTerm(cursor) };
}

/** The number that follows a keyword, or NA if the keyword was not given. */
function numberAfter(
  { binder }: Session,
  { clauses }: Request,
  word: string,
  wanted: string,
  fits: (value: number) => boolean,
): number {
  const syntax = clauses.get(word);
  if (!syntax) return NA;
  const value = binder.decimal(syntax).read() as number;
  if (isNA(value) || !fits(value))
    throw new DmlError(`${word} must be ${wanted}, not ${isNA(value) ? 'NA' : value}`, { place: syntax });
  return value;
}

function timeOf({ binder }: Session, { clauses, series }: Request, { dimensions }: Expr): Dimension {
  const name = clauses.get('TIME') as Name | undefined;
  const times =
    dimensions.length === 1 ? dimensions : dimensions.filter((dimension) => dimension instanceof TimeDimension);
  if (!name && times.length !== 1)
    throw new DmlError(`${series.text} has no single time dimension`, { fix: 'Name one with TIME.' });
  const time = name ? binder.dimension(name) : times[0];
  if (!dimensions.includes(time))
    throw new DmlError(`${series.text} is not dimensioned by ${time.name}`, { place: name });
  return time;
}

/** The periods in status, and `length` more. */
function periodsOf({ name, status, members }: Dimension, length: number): Int32Array {
  const first = members.positionOf(status[0]);
  if (first < 0 || !sameOrder(status, members.order.subarray(first, first + status.length))) {
    throw new DmlError(`the status of ${name} must be a range of consecutive values, in order`);
  }
  const room = members.order.length - first - status.length;
  if (length > room) {
    throw new DmlError(`LENGTH is ${length}, but ${name} has only ${room} values after those in status`, {
      fix: `Add the periods with MAINTAIN, and LIMIT ${name} to the history.`,
    });
  }
  return members.order.subarray(first, first + status.length + length);
}

function seasonalFit(session: Session, request: Request, history: Float64Array, length: number): Winters {
  const number = numberAfter.bind(undefined, session, request);
  const periodicity = number(
    'PERIODICITY',
    'a whole number from 2 up',
    (value) => Number.isInteger(value) && value >= 2,
  );
  const weights = WEIGHTS.map((word) => number(word, 'above 0 and at most 1', (value) => value > 0 && value <= 1));
  const syntax = request.clauses.get('STSEASONAL');
  if (!syntax) return fitWinters(history, length, periodicity, weights);
  const indexes = session.binder.decimal(syntax);
  const seasonal = (tabulate(session, indexes, Space.of(indexes.dimensions)) as Float64Array).slice(0, periodicity);
  if (seasonal.length < periodicity || seasonal.some(isNA)) {
    throw new DmlError(`STSEASONAL needs ${periodicity} values in status that are not NA`, { place: syntax });
  }
  const smoothed = number('STSMOOTHED', 'above 0', (value) => value > 0);
  return fitWinters(history, length, periodicity, weights, {
    smoothed,
    seasonal,
    trend: number('STTREND', 'a number', Number.isFinite),
  });
}

/** Stores the values in the periods, at the current values of the variable's other dimensions. Returns its name. */
function store(session: Session, name: Name, time: Dimension, periods: Int32Array, values: Float64Array): string {
  const variable = session.binder.object<Variable>(name, 'variable');
  if (variable.type.kind !== 'number' || !variable.dimensions.includes(time)) {
    throw new DmlError(`${variable.name} must be a numeric variable that is dimensioned by ${time.name}`, {
      place: name,
    });
  }
  let period = 0;
  const { read } = convert(
    session,
    derived(DECIMAL, [], () => values[period]),
    variable.type,
  );
  Space.of([time], () => periods.subarray(0, values.length)).forEach(session.machine.pool, (index) => {
    period = index;
    try {
      variable.store(read());
    } catch (error) {
      throw storeFailure(error, () => cellName(variable.name, [time], [time.current]), variable.type);
    }
  });
  return variable.name;
}

function forecast(session: Session, request: Request): Forecast {
  const { method, clauses, series } = request;
  const expr = session.binder.decimal(series.syntax);
  const time = timeOf(session, request, expr);
  const length =
    numberAfter(
      session,
      request,
      'LENGTH',
      'a whole number from 0 up',
      (value) => Number.isInteger(value) && value >= 0,
    ) || 0;
  if (length > 0 && !clauses.has('FCNAME'))
    throw new DmlError('LENGTH needs FCNAME, the variable to store the forecast in');
  const periods = periodsOf(time, length);
  const history = tabulate(session, expr, Space.of([time])).slice() as Float64Array;
  const winters = method === 'WINTERS' ? seasonalFit(session, request, history, length) : undefined;
  const fit = winters ?? fitCurve(history, length, time.members.positionOf(periods[0]) + 1, method === 'EXPONENTIAL');
  if (!fit.fitted.every(Number.isFinite)) fail('overflow');
  const stored = new Map<string, string>();
  const components = Object.entries(COMPONENTS).map(([word, part]) => [word, winters?.[part]] as const);
  for (const [word, values] of [['FCNAME', fit.fitted] as const, ...components]) {
    const name = clauses.get(word) as Name | undefined;
    if (name && values) stored.set(word, store(session, name, time, periods, values));
  }
  const labels = Array.from(periods, (slot) => time.label(slot));
  return {
    ...fit,
    dependent: series.text,
    method,
    time: time.name,
    labels,
    history,
    error: meanError(history, fit.fitted),
    stored,
    winters,
  };
}

const FORECAST: Command = {
  name: 'FORECAST',
  signature:
    'FORECAST [LENGTH n] [METHOD TREND | EXPONENTIAL] [TIME dimension] [FCNAME variable] series\n' +
    'FORECAST [LENGTH n] METHOD WINTERS PERIODICITY p [ALPHA n] [BETA n] [GAMMA n] [STSMOOTHED n STSEASONAL values STTREND n] ' +
    '[FCSMOOTHED variable] [FCSEASONAL variable] [FCTREND variable] [TIME dimension] [FCNAME variable] series',
  help:
    'Fits a line, a growth curve or a seasonal pattern to the periods in status of one series. FCNAME takes the fitted ' +
    'values and LENGTH periods more. Other dimensions stand at their first value in status. FORECAST.REPORT and ' +
    'INFO(FORECAST ...) give the results.',
  example: 'FORECAST LENGTH 12 METHOD WINTERS PERIODICITY 12 FCNAME outlook sales',
  parse(cursor) {
    const request = parseRequest(cursor);
    return (session) => session.state(LatestForecast).set(forecast(session, request));
  },
};

export const forecastCommands: Family = { title: 'Forecasts and regression', commands: [FORECAST, FORECAST_REPORT] };
