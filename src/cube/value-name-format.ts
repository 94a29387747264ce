// A VNF is a template that names each period in one way only, so that the name can be read back.

import { DmlError } from '../errors/dml-error.ts';
import { dayNumber, realDate } from './calendar.ts';
import { type DateStyle, readName, readYear } from './date-style.ts';
import { type Code, componentOf, parseTemplate, type Template } from './date-template.ts';
import { countsMonths, fiscalYearOf, openingPeriod, type PeriodKind, periodOf } from './periods.ts';
import { literalPattern } from './text-patterns.ts';
import { NA } from './types.ts';

const LONGEST_NAME = 400;
const DISPLAY_ONLY = /^(DTL?|MT|W.*)$/;
const OPEN_NUMBERS = ['D', 'M', 'YY', 'FF', 'P', 'PP', 'PS'];
// Each combination is in alphabetical order.
const FOR_ALL = ['D M Y', 'DB MB YB', 'F P', 'FB P'];
const FROM_MONTHS_UP = ['M Y', 'MB YB', 'F M', 'FB M', 'F MB', 'FB MB'];
const FOR_YEARS = ['Y', 'YB', 'F', 'FB'];

export function defaultFormat({ unit, multiple }: PeriodKind): string {
  if (multiple > 1) return '<NAME><P>.<FF>';
  return { DAY: '<DD><MTXT><YY>', WEEK: 'W<P>.<FF>', MONTH: '<MTXT><YY>', QUARTER: 'Q<P>.<FF>', YEAR: 'YR<YY>' }[unit];
}

function isWord({ name }: Code): boolean {
  return name.startsWith('MT') || name === 'NAME';
}

function patternOf(part: string | Code, name: string): string[] {
  if (typeof part === 'string') return (part.match(/[\p{L}\d]+|\S/gu) ?? []).map(literalPattern);
  if (part.name === 'NAME') return [literalPattern(name)];
  if (isWord(part)) return ['([\\p{L}\\p{M}]+)'];
  if (/^[YF]/.test(part.name)) return [part.name.length === 4 ? '(\\d{4})' : '(\\d{4}|\\d\\d)'];
  return [part.name[0] === 'P' ? '(\\d{1,3})' : '(\\d\\d?)'];
}

export class ValueNameFormat {
  readonly template: Template;
  private readonly codes: readonly Code[];
  private pattern: RegExp | undefined;

  /** `name` is the dimension's. */
  constructor(
    readonly text: string,
    readonly kind: PeriodKind,
    readonly name: string,
  ) {
    this.template = parseTemplate(text);
    this.codes = this.template.filter((part): part is Code => typeof part !== 'string' && part.name !== 'NAME');
    this.checkComponents();
    this.checkNeighbours();
  }

  /** The period that a text names in this format; otherwise NA. */
  read(text: string, style: DateStyle): number {
    this.pattern ??= new RegExp(`^${this.template.flatMap((part) => patternOf(part, this.name)).join('\\s*')}$`, 'iu');
    const match = text.length <= LONGEST_NAME && this.pattern.exec(text.trim());
    if (!match) return NA;
    const values: Record<string, number> = {};
    this.codes.forEach((code, index) => {
      const field = match[index + 1];
      const isYear = code.name[0] === 'Y' || code.name[0] === 'F';
      values[code.name[0]] = isYear
        ? readYear(field, style)
        : isWord(code)
          ? readName(field, style.months)
          : Number(field);
    });
    return this.periodWith(values);
  }

  private periodWith({ D, M, Y, F, P }: Readonly<Record<string, number | undefined>>): number {
    const { kind } = this;
    if (M !== undefined && !(M >= 1 && M <= 12)) return NA;
    if (M !== undefined && Y !== undefined) return periodOf(kind, realDate(Y, M, D ?? 1));
    const code = this.codes.find(({ name }) => name[0] === 'Y' || name[0] === 'F') as Code;
    const year = (F ?? Y) as number;
    // A year named for its beginning ends in that year or the next.
    const periods = [year, year + 1].flatMap((fiscalYear) => {
      const period =
        M === undefined
          ? openingPeriod(kind, fiscalYear) + (P ?? 1) - 1
          : periodOf(kind, dayNumber(kind.phase > 0 && M > kind.phase ? fiscalYear - 1 : fiscalYear, M, 1));
      return fiscalYearOf(kind, period) === fiscalYear && componentOf(code, kind, period) === year ? [period] : [];
    });
    return periods.length === 1 ? periods[0] : NA;
  }

  private checkComponents(): void {
    const { kind, codes, text } = this;
    const unreadable = codes.find(({ name }) => DISPLAY_ONLY.test(name));
    if (unreadable) {
      throw new DmlError(`a VNF cannot use <${unreadable.name}>`, {
        fix: 'CONVERT(dimension TEXT template) can show it.',
      });
    }
    const allowed = [
      ...FOR_ALL,
      ...(countsMonths(kind) ? FROM_MONTHS_UP : []),
      ...(kind.unit === 'YEAR' ? FOR_YEARS : []),
    ];
    const components = codes.map(({ name, beginning }) => name[0] + (beginning ? 'B' : ''));
    if (allowed.includes(components.sort().join(' '))) return;
    const listed = allowed.map((combination) => combination.replace(/[YF]/, '$&$&').replace(/\w+/g, '<$&>'));
    throw new DmlError(`'${text}' has too few or too many components to name a ${kind.unit}`, {
      fix: `Use one of these sets, in any order and style: ${listed.join(', ')}.`,
    });
  }

  private checkNeighbours(): void {
    this.template.forEach((part, index) => {
      const next = this.template[index + 1];
      if (typeof part === 'string' || next === undefined) return;
      const sample = typeof next === 'string' ? next : isWord(next) ? 'A' : '0';
      const runsOn = part.name.startsWith('MTEXT')
        ? /^\p{L}/u.test(sample)
        : OPEN_NUMBERS.includes(part.name) && /^\d/.test(sample);
      if (!runsOn) return;
      throw new DmlError(
        `'${this.text}' is ambiguous: <${part.name}> varies in length, and runs into what follows it`,
        {
          fix: 'Put a separator after it, or use a code of fixed length.',
        },
      );
    });
  }
}
