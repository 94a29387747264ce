import { isInCalendar, wrap } from '../../cube/calendar.ts';
import { formatMoment } from '../../cube/date-model.ts';
import { DATE_ORDERS } from '../../cube/date-style.ts';
import { formatDate, parseTemplate } from '../../cube/date-template.ts';
import { lastDayOf, periodOf } from '../../cube/periods.ts';
import { BOOLEAN, DATE, DATETIME, type DataType, ID, INTEGER, isWhole, NA, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { calendarNames } from '../../report/locales.ts';
import { FREE_DECIMALS, formatNumber } from '../../report/number.ts';
import { acceptDataType, UNSUPPORTED_TYPES } from '../commands/data-type.ts';
import type { Arguments } from '../expression/arguments.ts';
import { convert, toDecimal } from '../expression/convert.ts';
import { asTime, dateModelOf, fitDate, isDated, parseDate } from '../expression/dates.ts';
import { numberStyle } from '../expression/display.ts';
import { compute, constant, type Expr } from '../expression/expr.ts';
import { lastResult } from '../expression/last-result.ts';
import { optionExpr } from '../expression/references.ts';
import { COMMAS, DECIMALS, PARENS } from '../options/display.ts';
import { NLS_DATE_LANGUAGE } from '../options/locale.ts';
import { choiceOption } from '../options/option.ts';
import type { DmlFunction, Family } from '../records.ts';
import { LSIZE } from '../report/options.ts';
import { bounded, optional } from './positional.ts';

function numberToText(args: Arguments, number: Expr, type: DataType): Expr {
  const { session, cursor } = args;
  const usual = [
    isWhole(number.type) ? constant(INTEGER, 0) : optionExpr(session, DECIMALS),
    type === ID ? constant(BOOLEAN, 0) : optionExpr(session, COMMAS),
    optionExpr(session, PARENS),
  ];
  const settings = [DECIMALS, COMMAS, PARENS].map((option, index) => {
    return args.more && !cursor.accept(option.name) ? convert(session, args.any(), option.type) : usual[index];
  });
  return compute(TEXT, [number, ...settings], (cell: number, places: number, commas: number, parens: number) => {
    const decimals = DECIMALS.accept?.(places, session) === FREE_DECIMALS ? undefined : places;
    return formatNumber(cell, number.type, {
      ...numberStyle(session, number.type, commas),
      decimals,
      parentheses: parens === 1,
    });
  });
}

function dateToText({ session }: Arguments, date: Expr, format: Expr): Expr {
  const [own, named] = [asTime(date.type.dimension), asTime(format.type.dimension)];
  const day = convert(session, date, DATETIME);
  if (named) return compute(TEXT, [day], (value: number) => named.nameOf(periodOf(named.periods, value)));
  const templateOf = lastResult(parseTemplate);
  return compute(TEXT, [day, convert(session, format, TEXT)], (value: number, text: string) => {
    if (own) return own.nameOf(periodOf(own.periods, value), templateOf(text));
    if (date.type === DATE || text.includes('<')) return formatDate(templateOf(text), value, session.dateStyle);
    return formatMoment(dateModelOf(text), value, calendarNames(session.option(NLS_DATE_LANGUAGE)));
  });
}

function textToDate({ session, place }: Arguments, text: Expr, guide: Expr): Expr {
  const time = asTime(guide.type.dimension);
  if (time) return compute(DATE, [text], (name: string) => lastDayOf(time.periods, time.periodNamed(name)));
  return compute(DATE, [text, convert(session, guide, TEXT)], (value: string, order: string) => {
    const known = DATE_ORDERS.find((candidate) => candidate === order.toUpperCase());
    if (!known)
      throw new DmlError(`the order of a date is one of ${DATE_ORDERS.join(', ')}, not '${order}'`, { place });
    return parseDate(value, { ...session.dateStyle, order: known }, place);
  });
}

export function numberToDate(number: Expr, type: DataType): Expr {
  return compute(type, [toDecimal(number)], (value: number) => {
    const date = type === DATE ? Math.round(value) : value;
    return date >= 1 && isInCalendar(date) ? fitDate(date, type) : NA;
  });
}

/** The step that a further argument guides, or that no implicit conversion takes. */
function guided(args: Arguments, value: Expr, type: DataType): Expr {
  const { kind } = value.type;
  if (type.kind === 'date' && kind === 'number') return numberToDate(value, type);
  if (type.kind === 'text' && kind === 'number') return numberToText(args, value, type);
  // All text is Unicode, so there is never anything to translate.
  if (!args.more || (type.kind === 'text' && kind === 'text' && args.cursor.accept('NOXLATE'))) return value;
  if (type.kind === 'text' && isDated(value)) return dateToText(args, value, args.any());
  return type.kind === 'date' && !isDated(value)
    ? textToDate(args, convert(args.session, value, TEXT), args.any())
    : value;
}

function swapByte({ session }: Arguments, value: Expr): Expr {
  if (value.type.kind === 'number')
    return compute(TEXT, [convert(session, value, INTEGER)], (code: number) => String.fromCharCode(wrap(code, 256)));
  return compute(INTEGER, [convert(session, value, TEXT)], (text: string) => {
    const code = (text || ' ').charCodeAt(0);
    if (code > 255)
      throw new DmlError(`the first character of '${text}' is more than a byte`, {
        fix: 'ASCII gives its code point.',
      });
    return code;
  });
}

const ESCAPEBASE = choiceOption(
  'ESCAPEBASE',
  ['D', 'X'],
  'Whether CONVERT to INFILE writes escapes in decimal or in hexadecimal.',
);

function escapeOf(character: string, base: string): string {
  const code = character.charCodeAt(0);
  const hexadecimal = code.toString(16).toUpperCase();
  if (code > 255) return `\\U${hexadecimal.padStart(4, '0')}`;
  return base === 'X' ? `\\x${hexadecimal.padStart(2, '0')}` : `\\d${String(code).padStart(3, '0')}`;
}

/** A literal that reads back as the value, continued over lines of so many characters. */
function toLiteral(args: Arguments, value: Expr): Expr {
  const { session } = args;
  const width = args.more ? bounded('width', 7)(args) : optionExpr(session, LSIZE);
  const parts = [convert(session, value, TEXT), width, optional(bounded('escape setting', -1, 1), 0)(args)];
  return compute(TEXT, parts, (text: string, most: number, escapes: number) => {
    const base = session.option(ESCAPEBASE);
    const spell = (character: string): string => {
      if (escapes === 1) return character.replace(/[\s\S]/g, (unit) => escapeOf(unit, base));
      if (character === '\n') return '\\n';
      if (escapes === 0 && /\p{Cc}/u.test(character)) return escapeOf(character, base);
      return /['"\\]/.test(character) ? `\\${character}` : character;
    };
    // A blank that starts a continued line would be taken for indentation.
    const continuing = (character: string): string =>
      `-\n${/[ \t]/.test(character) ? escapeOf(character, base) : spell(character)}`;
    return `'${Array.from(text, (character, index) => (index > 0 && index % most === 0 ? continuing : spell)(character)).join('')}'`;
  });
}

const UNSUPPORTED = ['BINARY', 'PACKED', ...UNSUPPORTED_TYPES];

const CONVERT: DmlFunction = {
  name: 'CONVERT',
  signature: [
    'CONVERT(expression type)',
    'CONVERT(number TEXT [decimals [commas [parentheses]]])',
    'CONVERT(date TEXT template | time-dimension)',
    'CONVERT(text DATE order | time-dimension)',
    'CONVERT(expression BYTE | INFILE [width [escapes]])',
  ].join('\n'),
  help: 'The value in another type. As a number, a date is its day, counted from 1 January 1900, and a dimension value is its position. As a date, a period is its last day. BYTE swaps a character and its code, and INFILE writes a text as a literal.',
  example: "SHOW CONVERT(1234.5 TEXT 0 NO)\nSHOW CONVERT('04/05/30' DATE 'DMY')",
  lacks: `the types ${UNSUPPORTED.join(', ')}`,
  bind(args) {
    const { cursor } = args;
    const value = args.any();
    cursor.refuse(UNSUPPORTED);
    if (cursor.accept('BYTE')) return swapByte(args, value);
    if (cursor.accept('INFILE')) return toLiteral(args, value);
    const type = acceptDataType(cursor) ?? cursor.fail('a data type');
    if (value.type.kind === 'na') args.rest();
    return convert(args.session, guided(args, value, type), type, args.place);
  },
};

export const conversionFunctions: Family = { title: 'Conversion', functions: [CONVERT], options: [ESCAPEBASE] };
