import { parseDateModel } from '../../cube/date-model.ts';
import { DATE_FORMAT_PROPERTY } from '../../cube/named.ts';
import type { TimeDimension } from '../../cube/time-dimension.ts';
import { DATETIME, TEXT } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { type Statement, textOf } from '../../language/reader.ts';
import { asTime } from '../expression/dates.ts';
import type { Command, Family } from '../records.ts';
import { considered, setProperty } from './objects.ts';

/** What follows the command word: one quoted text, or else the rest of the line. */
function templateOf({ tokens }: Statement): string | undefined {
  if (tokens.length === 1) return undefined;
  const rest = tokens.slice(tokens[1].text === '=' && tokens.length > 2 ? 2 : 1);
  return rest.length === 1 && rest[0].kind === 'text' ? rest[0].value : textOf(rest);
}

const VNF: Command = {
  name: 'VNF',
  signature: 'VNF [template]',
  help: 'Sets how the periods of the time dimension being considered are named; with no template, restores the default. The codes for day, month and year are those of DATEFORMAT and describe the last day, or with a B the first. FF and FFFF are the fiscal year; P, PP, PS, PPP and PPS the period within it; NAME the dimension.',
  example: 'DEFINE fiscal DIMENSION QUARTER ENDING MARCH\nVNF FY<FF> Q<P>',
  parseRaw: (statement) => (session) => {
    const dimension = considered<TimeDimension>(session, 'dimension');
    if (asTime(dimension) !== dimension)
      throw new DmlError(`${dimension.name} is not a DAY, WEEK, MONTH, QUARTER or YEAR dimension`);
    dimension.setFormat(templateOf(statement));
  },
};

const DATE_FORMAT: Command = {
  name: 'DATE_FORMAT',
  signature: 'DATE_FORMAT [format]',
  help: `Sets how the DATETIME variable being considered is printed and read, in the elements of TO_CHAR; with no format, goes back to NLS_DATE_FORMAT. It is kept as the property ${DATE_FORMAT_PROPERTY}.`,
  example: 'DEFINE approved VARIABLE DATETIME\nDATE_FORMAT YYYY-MM-DD HH24:MI',
  lacks: 'formats on objects other than variables',
  parseRaw: (statement) => (session) => {
    const variable = considered<Variable>(session, 'variable');
    if (variable.type !== DATETIME)
      throw new DmlError(`${variable.name} is not a DATETIME`, { fix: 'DATEFORMAT sets how a DATE is printed.' });
    const model = templateOf(statement);
    const format = model === undefined ? undefined : { type: TEXT, value: parseDateModel(model).text };
    setProperty(session, variable, DATE_FORMAT_PROPERTY, format);
  },
};

export const formatCommands: Family = { title: 'Dates and time', commands: [VNF, DATE_FORMAT] };
