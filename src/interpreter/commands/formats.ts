import type { TimeDimension } from '../../cube/time-dimension.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { type Statement, textOf } from '../../language/reader.ts';
import { asTime } from '../expression/dates.ts';
import type { Command, Family } from '../records.ts';
import { considered } from './objects.ts';

/** What follows the command word: one quoted text, or else the rest of the line. */
function templateOf({ tokens }: Statement): string | undefined {
  if (tokens.length === 1) return undefined;
  return tokens.length === 2 && tokens[1].kind === 'text' ? tokens[1].value : textOf(tokens.slice(1));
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

export const formatCommands: Family = { title: 'Dates and time', commands: [VNF] };
