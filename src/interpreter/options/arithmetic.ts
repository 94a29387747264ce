import type { Family } from '../records.ts';
import { switchOption } from './option.ts';

export const NASKIP = switchOption(
  'NASKIP',
  true,
  'Whether aggregating functions and AGGREGATE leave NA out. With NO, one NA makes the result NA.',
);
export const NASKIP2 = switchOption('NASKIP2', false, 'Whether + and - take NA as zero. NA + NA is NA either way.');
export const DIVIDEBYZERO = switchOption(
  'DIVIDEBYZERO',
  false,
  'Whether division by zero gives NA rather than an error.',
);
export const ROOTOFNEGATIVE = switchOption(
  'ROOTOFNEGATIVE',
  false,
  'Whether the root of a negative number gives NA rather than an error.',
);
export const DECIMALOVERFLOW = switchOption(
  'DECIMALOVERFLOW',
  false,
  'Whether an operator or a numeric function whose result is past 1.8e308 gives NA rather than an error.',
);

export const arithmeticOptions: Family = {
  title: 'Arithmetic',
  options: [NASKIP, NASKIP2, DIVIDEBYZERO, ROOTOFNEGATIVE, DECIMALOVERFLOW],
};
