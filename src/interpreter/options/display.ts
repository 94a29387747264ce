import { DmlError } from '../../errors/dml-error.ts';
import { FREE_DECIMALS } from '../../report/number.ts';
import type { Family, Option } from '../records.ts';
import { integerOption, switchOption, textOption } from './option.ts';

export const DECIMALS: Option<number> = {
  ...integerOption(
    'DECIMALS',
    2,
    [0, 40],
    'The decimal places shown for numbers that are not integers. 255 shows all that a number has.',
  ),
  accept(places) {
    if (places === FREE_DECIMALS || (places >= 0 && places <= 40)) return places;
    throw new DmlError(`DECIMALS runs from 0 to 40, or is ${FREE_DECIMALS}, not ${places}`);
  },
};
export const COMMAS = switchOption('COMMAS', true, 'Whether printed numbers have a separator between thousands.');
export const PARENS = switchOption('PARENS', false, 'Whether negative numbers are printed in parentheses.');
export const NASPELL = textOption('NASPELL', 'NA', 'How NA is printed.');
export const YESSPELL = textOption('YESSPELL', 'yes', 'How a true value is printed.');
export const NOSPELL = textOption('NOSPELL', 'no', 'How a false value is printed.');

export const displayOptions: Family = {
  title: 'Display',
  options: [DECIMALS, COMMAS, PARENS, NASPELL, YESSPELL, NOSPELL],
};
