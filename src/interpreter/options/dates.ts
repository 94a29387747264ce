import {
  type CalendarNames,
  DATE_ORDERS,
  DAY_NAMES,
  type DateStyle,
  DEFAULT_DATE_STYLE,
  MONTH_NAMES,
} from '../../cube/date-style.ts';
import { parseTemplate, type Template } from '../../cube/date-template.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Family, Option } from '../records.ts';
import type { Session } from '../session.ts';
import { choiceOption, integerOption, readableOption, switchOption, textOption } from './option.ts';

function namesOption(name: string, initial: readonly string[], help: string): Option<string> {
  const accept = (text: string): string => {
    const names = text.trim().split(/\s+/);
    const odd = names.find((word) => !/^[\p{L}\p{M}]+$/u.test(word));
    if (odd !== undefined) throw new DmlError(`the names in ${name} are made of letters, and '${odd}' is not`);
    if (names.length % initial.length === 0) return names.join('\n');
    throw new DmlError(`${name} needs whole sets of ${initial.length} names, and this has ${names.length} names`);
  };
  return { ...textOption(name, initial.join('\n'), help), accept };
}

interface Abbreviation {
  readonly first: number;
  readonly last: number;
  readonly length: number;
}

function readAbbreviations(text: string): Abbreviation[] {
  const ranges = text.trim() === '' ? [] : text.split(/[;,]/);
  return ranges.map((range) => {
    const [, from, to = from, length] = /^\s*(\d+)\s*(?:-\s*(\d+)\s*)?:\s*(\d+)\s*$/.exec(range) ?? [];
    if (!length)
      throw new DmlError(`'${range}' is not a range with a length`, { fix: "Write ranges like '1-5:1, 6:2'." });
    return { first: Math.min(+from, +to), last: Math.max(+from, +to), length: +length };
  });
}

const DATEORDER = choiceOption(
  'DATEORDER',
  DATE_ORDERS,
  'The order of month, day and year in a date that could be read more than one way.',
);
const DATEFORMAT = readableOption(
  'DATEFORMAT',
  '<DD><MTXT><YY>',
  parseTemplate,
  'How a DATE is printed. The codes are D, DD, DS, DT and DTL for the day; W, WT, WTXT, WTXTL, WTEXT and WTEXTL for the weekday; M, MM, MS, MT, MTXT, MTXTL, MTEXT and MTEXTL for the month; YY and YYYY for the year.',
);
const YRABSTART = integerOption(
  'YRABSTART',
  DEFAULT_DATE_STYLE.centuryStart,
  [1000, 9999],
  'The first of the hundred years that are read and printed with two digits.',
);
const MONTHNAMES = namesOption(
  'MONTHNAMES',
  MONTH_NAMES,
  'The names of the months, one a line from January. Further sets of twelve are synonyms.',
);
const DAYNAMES = namesOption(
  'DAYNAMES',
  DAY_NAMES,
  'The names of the days, one a line from Sunday. Further sets of seven are synonyms.',
);
const MONTHABBRLEN = readableOption(
  'MONTHABBRLEN',
  '',
  readAbbreviations,
  "The lengths of abbreviated month names, by their lines in MONTHNAMES, as in '1-10:3, 11-12:4'.",
);
const DAYABBRLEN = readableOption(
  'DAYABBRLEN',
  '',
  readAbbreviations,
  "The lengths of abbreviated day names, by their lines in DAYNAMES, as in '1-5:1, 6-7:2'.",
);

const WEEKDAYSNEWYEAR = integerOption(
  'WEEKDAYSNEWYEAR',
  1,
  [1, 7],
  'How many days of a new year a week must hold to be its week 1.',
);
const CALENDARWEEK = switchOption(
  'CALENDARWEEK',
  true,
  'Whether weeks are numbered from New Year. With NO, week 1 is the one whose date the dimension was defined with.',
);

/** The date options in the form that readers and printers take, made again only after an option has changed. */
export class DateSettings {
  private version = -1;
  private held: { readonly style: DateStyle; readonly template: Template } | undefined;

  constructor(private readonly session: Session) {}

  get current(): { readonly style: DateStyle; readonly template: Template } {
    const { session } = this;
    if (this.held && this.version === session.catalog.version) return this.held;
    const style = {
      order: session.option(DATEORDER),
      centuryStart: session.option(YRABSTART),
      months: this.names(12, MONTHNAMES, MONTHABBRLEN),
      days: this.names(7, DAYNAMES, DAYABBRLEN),
      newYearDays: session.option(WEEKDAYSNEWYEAR),
      calendarWeeks: session.option(CALENDARWEEK) === 1,
    };
    this.version = session.catalog.version;
    this.held = { style, template: parseTemplate(session.option(DATEFORMAT)) };
    return this.held;
  }

  private names(count: number, list: Option<string>, abbreviations: Option<string>): CalendarNames {
    const names = this.session.option(list).split('\n');
    const ranges = readAbbreviations(this.session.option(abbreviations));
    const lengths = names.map(
      (_, index) => ranges.findLast(({ first, last }) => first <= index + 1 && index < last)?.length,
    );
    return { count, names, lengths };
  }
}

export const dateOptions: Family = {
  title: 'Dates and time',
  options: [
    DATEORDER,
    DATEFORMAT,
    YRABSTART,
    MONTHNAMES,
    DAYNAMES,
    MONTHABBRLEN,
    DAYABBRLEN,
    WEEKDAYSNEWYEAR,
    CALENDARWEEK,
  ],
};
