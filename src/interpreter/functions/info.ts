import { forecastInfo } from '../commands/forecast-results.ts';
import { regressionInfo } from '../commands/regress.ts';
import type { Arguments } from '../expression/arguments.ts';
import type { Expr } from '../expression/expr.ts';
import { modelInfo } from '../models/info.ts';
import { parseInfo } from '../programs/parse.ts';
import type { DmlFunction, Family } from '../records.ts';

/** By the word that INFO starts with: what reads the rest of its arguments. */
const TOPICS: Readonly<Record<string, (args: Arguments) => Expr>> = {
  FORECAST: forecastInfo,
  MODEL: modelInfo,
  PARSE: parseInfo,
  REGRESS: regressionInfo,
};

const INFO: DmlFunction = {
  name: 'INFO',
  signature: `INFO(${Object.keys(TOPICS).join(' | ')} choice [index ...])`,
  help: 'A result of the latest statement of that kind.',
  example: 'FORECAST LENGTH 12 METHOD TREND FCNAME outlook sales\nSHOW INFO(FORECAST MAPE)',
  bind: (args) => TOPICS[args.cursor.expect(...Object.keys(TOPICS))](args),
};

export const infoFunctions: Family = { title: 'Basics', functions: [INFO] };
