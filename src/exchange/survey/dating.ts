import { DEFAULT_DATE_STYLE } from '../../cube/date-style.ts';
import { Journal } from '../../cube/journal.ts';
import { TimeDimension } from '../../cube/time-dimension.ts';
import { isNA } from '../../cube/types.ts';
import { DATE_ORDER, dayIn, doubtAboutMonth, isSerial, periodIn } from '../load/date-text.ts';
import { withEnglishMonth } from '../load/month-names.ts';

export interface Dating {
  /** What each text names. */
  readonly unit: 'DAY' | 'MONTH' | 'QUARTER' | 'WEEK';
  /** The orders of day and month that fit every text. */
  readonly orders: readonly string[];
  /** A text whose month depends on which of them is meant. */
  readonly doubtful?: string;
}

/** `Jan 2024`, `Jan-24`, `2024-01`, `01/2024` and `2024M01`: a month with its year, and no day. */
const MONTH =
  /^(?:\p{L}{3,9}\.?[-/ ']*(?:\d\d){1,2}|\d{4}[-/ ]?(?:M?(?<!\d)\d\d?|\p{L}{3,9})|\d\d?[-/.]\d{4}|(?:19|20)\d\d(?:0[1-9]|1[0-2]))$/iu;

function unitOf(text: string): Dating['unit'] {
  if (/(?<![a-z])Q\d/i.test(text)) return 'QUARTER';
  return /(?<![a-z])W\d/i.test(text) ? 'WEEK' : MONTH.test(text) ? 'MONTH' : 'DAY';
}

/** The spans that a header may name, from the shortest. */
const SPANS = [
  /(?<!\p{L})(?:jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec|january|february|march|april|june|july|august|september|october|november|december|P\d\d?)(?!\p{L})|^\d{4}-\d\d(?:-\d\d)?$/iu,
  /(?<!\p{L})(?:Q|Qtr\.? ?|Quarter )\d/iu,
  /(?<!\p{L})H[12](?!\d)/iu,
  /^(?:FY ?(?:\d\d){0,2}|(?:Year )?(?:19|20)\d\d|Full year)$/i,
];

/** How long a period a header names, as a rank from 0 for a month. It is -1 if the header does not show that. */
export function spanOf(header: string): number {
  const plain = withEnglishMonth(header);
  return SPANS.findIndex((span) => span.test(plain));
}

/** What the texts are, if all are dates or all are periods of one kind. Only a header shows that counts of days are. */
export function datingOf(texts: readonly string[], header = ''): Dating | undefined {
  const distinct = [...new Set(texts)];
  if (/date|datum|day|month|period/i.test(header) && distinct.length > 0 && distinct.every(isSerial))
    return { unit: 'DAY', orders: [] };
  const unit = unitOf(distinct[0] ?? '');
  if (
    distinct.length === 0 ||
    distinct.some(
      (text) =>
        unitOf(text) !== unit ||
        doubtAboutMonth(text, false) ||
        /^\d{1,5}(?:\.\d+)?$(?<!^\d\d?\.\d{4})|^\d{7}$/.test(text),
    )
  )
    return undefined;
  const dateStyle = DEFAULT_DATE_STYLE;
  const periods = { unit: unit === 'DAY' ? 'MONTH' : unit, multiple: 1, phase: 0 } as const;
  const time = new TimeDimension('', periods, { journal: new Journal(), dateStyle });
  const read = (text: string, order: string): number => periodIn(time, text, order, dateStyle, false);
  const fits = (text: string, order: string): boolean => {
    return (
      !isNA(read(text, order)) &&
      (unit !== 'DAY' || (!/^\d{6}$/.test(text) && !isNA(dayIn(text, order, dateStyle, false))))
    );
  };
  const orders = Object.keys(DATE_ORDER.ways).filter((order) => distinct.every((text) => fits(text, order)));
  if (orders.length === 0) return undefined;
  return {
    unit,
    orders,
    doubtful: distinct.find((text) => orders.some((order) => read(text, order) !== read(text, orders[0]))),
  };
}
