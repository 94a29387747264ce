import { DECIMAL, INTEGER, TEXT } from '../../cube/types.ts';
import type { Winters } from '../../planning/forecast.ts';
import type { Arguments } from '../expression/arguments.ts';
import type { Expr } from '../expression/expr.ts';
import type { Command } from '../records.ts';
import type { Session } from '../session.ts';
import { type Choice, coefficientText, figure, Latest, linearFormula, printColumns } from './analysis.ts';

export interface Forecast {
  readonly dependent: string;
  readonly method: 'TREND' | 'EXPONENTIAL' | 'WINTERS';
  readonly time: string;
  /** One for each fitted value. */
  readonly labels: readonly string[];
  readonly history: Float64Array;
  readonly fitted: Float64Array;
  readonly error: number;
  /** The variables that were written, by the keyword that named each. */
  readonly stored: ReadonlyMap<string, string>;
  readonly coefficients?: readonly number[];
  readonly winters?: Winters;
}

export class LatestForecast extends Latest<Forecast> {
  constructor(session: Session) {
    super(session, 'FORECAST');
  }
}

function formulaOf({ method, coefficients, time }: Forecast): string | undefined {
  if (!coefficients) return undefined;
  const [first, second] = coefficients.map(coefficientText);
  return method === 'TREND' ? linearFormula(coefficients, ['', time]) : `${first} * (${second} ** ${time})`;
}

const storedAs = (keyword: string): Choice<Forecast> => ({ type: TEXT, one: ({ stored }) => stored.get(keyword) });
const weight = (index: number): Choice<Forecast> => ({ type: DECIMAL, one: ({ winters }) => winters?.weights[index] });

const CHOICES: Readonly<Record<string, Choice<Forecast>>> = {
  DEPENDENT: { type: TEXT, one: ({ dependent }) => dependent },
  METHOD: { type: TEXT, one: ({ method }) => method },
  MAPE: { type: DECIMAL, one: ({ error }) => error },
  LENGTH: { type: INTEGER, one: ({ fitted, history }) => fitted.length - history.length },
  TIME: { type: TEXT, one: ({ time }) => time },
  FCNAME: storedAs('FCNAME'),
  FORMULA: { type: TEXT, one: formulaOf },
  NUMCOEFS: { type: INTEGER, one: ({ coefficients }) => coefficients?.length },
  COEFFICIENT: { type: DECIMAL, list: ({ coefficients }) => coefficients },
  PERIODICITY: { type: INTEGER, one: ({ winters }) => winters?.start.seasonal.length },
  ALPHA: weight(0),
  BETA: weight(1),
  GAMMA: weight(2),
  STSMOOTHED: { type: DECIMAL, one: ({ winters }) => winters?.start.smoothed },
  STSEASONAL: { type: DECIMAL, list: ({ winters }) => winters?.start.seasonal },
  STTREND: { type: DECIMAL, one: ({ winters }) => winters?.start.trend },
  FCSMOOTHED: storedAs('FCSMOOTHED'),
  FCSEASONAL: storedAs('FCSEASONAL'),
  FCTREND: storedAs('FCTREND'),
};

export function forecastInfo(args: Arguments): Expr {
  return args.session.state(LatestForecast).info(args, CHOICES);
}

export const FORECAST_REPORT: Command = {
  name: 'FORECAST.REPORT',
  signature: 'FORECAST.REPORT',
  help: 'Prints the method, the error, and the actual and fitted values of the latest FORECAST.',
  parse: () => (session) => {
    const forecast = session.state(LatestForecast).get();
    const { dependent, time, winters, history, fitted } = forecast;
    const fact = (label: string, value: string): void => session.print(`${label.padStart(37)}: ${value}`);
    for (const line of ['Forecasting Analysis', '====================']) session.print(line.padStart(41));
    session.print('');
    fact('Variable to Forecast', dependent);
    fact('Forecast dimension', time);
    fact('Forecast method', forecast.method);
    if (winters) {
      for (const [index, name] of ['Alpha', 'Beta', 'Gamma'].entries())
        fact(name, figure(session, winters.weights[index]));
      fact('Periodicity', String(winters.start.seasonal.length));
    }
    fact('Mean absolute percent error', `${figure(session, forecast.error * 100)}${forecast.error >= 0 ? '%' : ''}`);
    if (!winters) session.print(`\n        Forecast Equation: ${dependent} = ${formulaOf(forecast)}`);
    session.print('');
    const rows = forecast.labels.map((label, period) => {
      return [label, period < history.length ? figure(session, history[period]) : '', figure(session, fitted[period])];
    });
    printColumns(session, [20, 12, 12], [[time, 'Actual Value', 'Fitted Value'], ...rows]);
  },
};
