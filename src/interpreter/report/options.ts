import { integerOption, switchOption, textOption } from '../options/option.ts';
import type { Option } from '../records.ts';

export const MAX_WIDTH = 4000;

export const COLWIDTH = integerOption(
  'COLWIDTH',
  10,
  [1, MAX_WIDTH],
  'The width of a report column that has no WIDTH.',
);
export const LCOLWIDTH = integerOption(
  'LCOLWIDTH',
  14,
  [1, MAX_WIDTH],
  'The width of the labels of REPORT, and of the first column of ROW and HEADING.',
);
export const LSIZE: Option<number> = {
  ...integerOption(
    'LSIZE',
    80,
    [1, 2 ** 31 - 1],
    'The width of a line. REPORT puts the columns that do not fit in further panels, and STDHDR fills it.',
  ),
  perOutfile: true,
};
export const ZSPELL = textOption(
  'ZSPELL',
  'OFF',
  "What reports print for a number that shows as zero. 'OFF' prints the number.",
);
export const ZEROROW = switchOption(
  'ZEROROW',
  false,
  'Whether REPORT and ROW leave out rows whose numbers all show as zero or NA. Totals still count them.',
);
