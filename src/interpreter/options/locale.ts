// The NLS options. A language or a territory sets the options that depend on it.

import { parseDateModel } from '../../cube/date-model.ts';
import { TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { LANGUAGES, orderNamed, TERRITORIES, type TextOrder } from '../../report/locales.ts';
import { lastResult } from '../expression/last-result.ts';
import type { Family, Option } from '../records.ts';
import type { Session } from '../session.ts';
import { NOSPELL, YESSPELL } from './display.ts';
import { choiceOption, computedOption, readableOption } from './option.ts';

const LONGEST_CURRENCY = 10;

const orderOf = lastResult((sort): TextOrder => {
  const order = orderNamed(sort.toUpperCase());
  if (order) return order;
  throw new DmlError(`'${sort}' is not a sort order`, {
    fix: `Use BINARY, or one of ${Object.keys(LANGUAGES).join(', ')}.`,
  });
});

export const NLS_SORT = readableOption(
  'NLS_SORT',
  'BINARY',
  orderOf,
  'The order of texts in sorts and in LT, LE, GT and GE: BINARY, or a language. The suffix _CI ignores letter case, and _AI accents too.',
);

export function textOrder(session: Session): TextOrder {
  return orderOf(session.option(NLS_SORT));
}

function checkMarkers(markers: string): void {
  if (/^([^\d+<>-])(?!\1)[^\d+<>-]$/.test(markers)) return;
  throw new DmlError(
    `NLS_NUMERIC_CHARACTERS is two different characters that are not digits or signs, not '${markers}'`,
  );
}

function checkCurrency(symbol: string): void {
  if (symbol.length > LONGEST_CURRENCY)
    throw new DmlError(`a currency symbol has at most ${LONGEST_CURRENCY} characters`);
}

export const NLS_NUMERIC_CHARACTERS = readableOption(
  'NLS_NUMERIC_CHARACTERS',
  '.,',
  checkMarkers,
  'The decimal marker and then the thousands marker of printed numbers. Numbers in DML are always written with a point.',
);
export const NLS_CURRENCY = readableOption('NLS_CURRENCY', '$', checkCurrency, 'What L stands for in a number format.');
export const NLS_DUAL_CURRENCY = readableOption(
  'NLS_DUAL_CURRENCY',
  '$',
  checkCurrency,
  'What U stands for in a number format.',
);
export const NLS_ISO_CURRENCY = choiceOption(
  'NLS_ISO_CURRENCY',
  Object.keys(TERRITORIES),
  'The territory whose currency code C stands for in a number format.',
);
export const NLS_DATE_FORMAT = readableOption(
  'NLS_DATE_FORMAT',
  'DD-MON-RR',
  parseDateModel,
  'How a DATETIME is printed and read, in the elements of TO_CHAR.',
);
export const NLS_DATE_LANGUAGE = choiceOption(
  'NLS_DATE_LANGUAGE',
  Object.keys(LANGUAGES),
  'The language of months and days in a DATETIME. A DATE follows MONTHNAMES and DAYNAMES.',
);

function leading(option: Option<string>, follow: (value: string, session: Session) => void): Option<string> {
  const accept = (given: string, session: Session): string => {
    const value = option.accept?.(given, session) ?? given;
    follow(value, session);
    return value;
  };
  return { ...option, accept };
}

const NLS_LANGUAGE = leading(
  choiceOption(
    'NLS_LANGUAGE',
    Object.keys(LANGUAGES),
    'Sets NLS_DATE_LANGUAGE, NLS_SORT, YESSPELL and NOSPELL for a language. Messages stay in English.',
  ),
  (language, session) => {
    const { locale, yes, no } = LANGUAGES[language];
    session.setOption(NLS_DATE_LANGUAGE, language);
    session.setOption(NLS_SORT, locale === 'en' ? 'BINARY' : language);
    session.setOption(YESSPELL, yes);
    session.setOption(NOSPELL, no);
  },
);

const NLS_TERRITORY: Option<string> = {
  ...leading(
    choiceOption(
      'NLS_TERRITORY',
      Object.keys(TERRITORIES),
      'Sets NLS_NUMERIC_CHARACTERS, NLS_CURRENCY and NLS_ISO_CURRENCY for a territory.',
    ),
    (territory, session) => {
      session.setOption(NLS_NUMERIC_CHARACTERS, TERRITORIES[territory].markers);
      session.setOption(NLS_CURRENCY, TERRITORIES[territory].currency);
      session.setOption(NLS_ISO_CURRENCY, territory);
    },
  ),
  lacks: "a territory's date formats and first day of the week",
};

export const localeOptions: Family = {
  title: 'Languages and territories',
  options: [
    NLS_LANGUAGE,
    NLS_TERRITORY,
    NLS_SORT,
    NLS_NUMERIC_CHARACTERS,
    NLS_CURRENCY,
    NLS_DUAL_CURRENCY,
    NLS_ISO_CURRENCY,
    NLS_DATE_FORMAT,
    NLS_DATE_LANGUAGE,
    { ...choiceOption('NLS_CALENDAR', ['GREGORIAN'], 'The calendar of all dates.'), lacks: 'other calendars' },
    computedOption(
      'NLS_LANG',
      TEXT,
      'The language, the territory and the character set.',
      (session) => `${session.option(NLS_LANGUAGE)}_${session.option(NLS_TERRITORY)}.AL32UTF8`,
    ),
    computedOption(
      'DECIMALCHAR',
      TEXT,
      'The decimal marker, as NLS_NUMERIC_CHARACTERS sets it.',
      (session) => session.option(NLS_NUMERIC_CHARACTERS)[0],
    ),
    computedOption(
      'THOUSANDSCHAR',
      TEXT,
      'The thousands marker, as NLS_NUMERIC_CHARACTERS sets it.',
      (session) => session.option(NLS_NUMERIC_CHARACTERS)[1],
    ),
  ],
};
