import type { Family } from '../records.ts';
import { COLVAL, RUNTOTAL, SUBTOTAL, ZEROTOTAL } from './arithmetic.ts';
import { CHART } from './chart.ts';
import { COLWIDTH, LCOLWIDTH, LSIZE, ZEROROW, ZSPELL } from './options.ts';
import { BLANK, PAGE, PAGING_OPTIONS, STDHDR } from './paging.ts';
import { REPORT } from './report.ts';
import { HEADING, ROW, ROW_FUNCTION } from './row.ts';

export const reportFamily: Family = {
  title: 'Reports',
  commands: [REPORT, CHART, ROW, HEADING, ZEROTOTAL, BLANK, PAGE, STDHDR],
  functions: [ROW_FUNCTION, COLVAL, RUNTOTAL, SUBTOTAL],
  options: [COLWIDTH, LCOLWIDTH, LSIZE, ZEROROW, ZSPELL, ...PAGING_OPTIONS],
};
