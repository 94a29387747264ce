// TO_CHAR and its inverses: conversions by SQL's format models.

import { now } from '../../cube/calendar.ts';
import { formatMoment } from '../../cube/date-model.ts';
import { readMoment } from '../../cube/moment-reader.ts';
import {
  type Cell,
  DATETIME,
  type DataType,
  DECIMAL,
  isNA,
  NA,
  NTEXT,
  NUMBER,
  SHORTDECIMAL,
  TEXT,
} from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { calendarNames, TERRITORIES } from '../../report/locales.ts';
import { formatNumber } from '../../report/number.ts';
import { parseNumberModel, type Symbols } from '../../report/number-model.ts';
import type { Arguments } from '../expression/arguments.ts';
import { convert, parseNumber } from '../expression/convert.ts';
import { dateModelOf, isDated, parseMoment } from '../expression/dates.ts';
import { numberStyle } from '../expression/display.ts';
import { compute, constant, type Expr } from '../expression/expr.ts';
import { lastResult } from '../expression/last-result.ts';
import { COMMAS } from '../options/display.ts';
import {
  NLS_CURRENCY,
  NLS_DATE_FORMAT,
  NLS_DATE_LANGUAGE,
  NLS_DUAL_CURRENCY,
  NLS_ISO_CURRENCY,
  NLS_NUMERIC_CHARACTERS,
} from '../options/locale.ts';
import type { DmlFunction, Family, Option } from '../records.ts';
import { numberToDate } from './conversion.ts';
import { type Description, described, naAs, optional, text } from './positional.ts';

const DATE_OPTIONS = [NLS_DATE_LANGUAGE, NLS_DATE_FORMAT];
const NUMBER_OPTIONS = [NLS_NUMERIC_CHARACTERS, NLS_CURRENCY, NLS_ISO_CURRENCY, NLS_DUAL_CURRENCY];

/** Reads `[format] [option setting ...]`. It gives the format, empty for none, and then the value of each option. */
function readFormat(args: Arguments, options: readonly Option<string>[]): Expr[] {
  const { cursor, session } = args;
  const names = options.map(({ name }) => name);
  const format =
    names.some((name) => cursor.at(name)) && cursor.peek(1) ? constant(TEXT, '') : optional(naAs(text, ''), '')(args);
  const settings = options.map((option) => constant(TEXT, session.option(option)));
  while (args.more) {
    const index = names.indexOf(cursor.expect(...names));
    settings[index] = compute(TEXT, [args.text()], (value: string) => options[index].accept?.(value, session) ?? value);
  }
  return [format, ...settings];
}

function symbolsOf([markers, currency, territory, dual]: readonly string[]): Symbols {
  return { D: markers[0], G: markers[1], L: currency, C: TERRITORIES[territory].isoCurrency, U: dual };
}

function toCharacters(args: Arguments, type: DataType): Expr {
  const { session } = args;
  const value = args.any();
  if (isDated(value) || value.type.kind === 'na') {
    const parts = [convert(session, value, DATETIME), ...readFormat(args, DATE_OPTIONS)];
    return compute(type, parts, (moment: number, format: string, language: string, usual: string) =>
      formatMoment(dateModelOf(format || usual), moment, calendarNames(language)),
    );
  }
  if (value.type.kind !== 'number') return convert(session, value, type);
  const modelOf = lastResult(parseNumberModel);
  return compute(
    type,
    [value, ...readFormat(args, NUMBER_OPTIONS)],
    (cell: number, format: string, ...settings: string[]) => {
      const symbols = symbolsOf(settings);
      if (format) return modelOf(format).format(cell, value.type, symbols);
      return formatNumber(cell, value.type, {
        ...numberStyle(session, value.type),
        point: symbols.D,
        thousands: session.option(COMMAS) ? symbols.G : '',
      });
    },
  );
}

function toMoment(args: Arguments): Expr {
  const { session, place } = args;
  const value = args.any();
  if (!args.more)
    return value.type.kind === 'number' ? numberToDate(value, DATETIME) : convert(session, value, DATETIME, place);
  const parts = [
    value.type.kind === 'number'
      ? compute(TEXT, [convert(session, value, DECIMAL)], String)
      : convert(session, value, TEXT),
    ...readFormat(args, DATE_OPTIONS),
  ];
  return compute(DATETIME, parts, (source: string, format: string, language: string, usual: string) => {
    const moment = readMoment(source, dateModelOf(format || usual), calendarNames(language), now());
    if (!isNA(moment) || source.trim() === '') return moment;
    if (!format) return parseMoment(session, source, DATETIME, place);
    throw new DmlError(`'${source}' is not a date in the format '${format}'`, { place });
  });
}

function numberReader(description: Description, type: DataType): DmlFunction {
  return described(description, (args) => {
    const { session, place } = args;
    const value = args.any();
    if (value.type.kind === 'number' || value.type.kind === 'date') return convert(session, value, type, place);
    const modelOf = lastResult(parseNumberModel);
    const read = (source: string, format: string, ...settings: string[]): Cell => {
      const symbols = symbolsOf(settings);
      // With a decimal comma, 1,234 must not be taken for a thousand.
      if (!format) return parseNumber(symbols.D === '.' ? source : source.replaceAll(symbols.D, '.'), place);
      if (source.trim() === '') return NA;
      const number = modelOf(format).read(source, symbols);
      if (Number.isFinite(number)) return number;
      throw new DmlError(`'${source}' is not a number in the format '${format}'`, { place });
    };
    return convert(
      session,
      compute(DECIMAL, [convert(session, value, TEXT), ...readFormat(args, NUMBER_OPTIONS)], read),
      type,
      place,
    );
  });
}

const REST = '[format] [NLS-option setting ...]';

export const formattingFunctions: Family = {
  title: 'Conversion',
  functions: [
    {
      ...described(
        [
          `TO_CHAR(value ${REST})`,
          'A date or a number as text. A date format is made of YYYY, YY, RR, Q, MM, MON, MONTH, WW, IW, DD, DDD, D, DY, DAY, HH, HH24, MI, SS, AM and the like; a number format of 9, 0, a comma, a point, G, D, $, L, C, U, S, MI, PR, B, V and EEEE, or of X or RN. FM drops the padding.',
          "1234.5 'FM9,990.00'",
        ],
        (args) => toCharacters(args, TEXT),
      ),
      lacks: 'the elements for eras, time zones and fractions of a second',
    },
    described([`TO_NCHAR(value ${REST})`, 'As TO_CHAR, giving NTEXT.', "1234.5 '9990'"], (args) =>
      toCharacters(args, NTEXT),
    ),
    described(
      [
        `TO_DATE(text ${REST})`,
        'The DATETIME that a text gives, read by a format of TO_CHAR.',
        "'2030-04-24 17:30' 'YYYY-MM-DD HH24:MI'",
      ],
      toMoment,
    ),
    numberReader(
      [
        `TO_NUMBER(text ${REST})`,
        'The number that a text gives, read by a format of TO_CHAR. Of a date it is the day number.',
        "'1.234,50' '9G999D99' NLS_NUMERIC_CHARACTERS ',.'",
      ],
      NUMBER,
    ),
    {
      ...numberReader([`TO_BINARY_DOUBLE(value ${REST})`, 'As TO_NUMBER, giving a DECIMAL.', "'2.5'"], DECIMAL),
      lacks: 'INF and NaN',
    },
    {
      ...numberReader(
        [`TO_BINARY_FLOAT(value ${REST})`, 'As TO_NUMBER, giving a SHORTDECIMAL.', "'2.5'"],
        SHORTDECIMAL,
      ),
      lacks: 'INF and NaN',
    },
  ],
};
