// The languages and territories that the NLS options can name. Names of months and rules of sorting come from Intl.
import type { LanguageNames } from '../cube/date-model.ts';
import { type CalendarNames, DEFAULT_DATE_STYLE } from '../cube/date-style.ts';

interface Language {
  readonly locale: string;
  readonly yes: string;
  readonly no: string;
}

export const LANGUAGES: Readonly<Record<string, Language>> = {
  AMERICAN: { locale: 'en', yes: 'yes', no: 'no' },
  ENGLISH: { locale: 'en', yes: 'yes', no: 'no' },
  DANISH: { locale: 'da', yes: 'ja', no: 'nej' },
  DUTCH: { locale: 'nl', yes: 'ja', no: 'nee' },
  FRENCH: { locale: 'fr', yes: 'oui', no: 'non' },
  GERMAN: { locale: 'de', yes: 'ja', no: 'nein' },
  ITALIAN: { locale: 'it', yes: 'sì', no: 'no' },
  NORWEGIAN: { locale: 'nb', yes: 'ja', no: 'nei' },
  POLISH: { locale: 'pl', yes: 'tak', no: 'nie' },
  PORTUGUESE: { locale: 'pt', yes: 'sim', no: 'não' },
  SPANISH: { locale: 'es', yes: 'sí', no: 'no' },
  SWEDISH: { locale: 'sv', yes: 'ja', no: 'nej' },
};

interface Territory {
  /** The decimal marker, then the thousands marker. */
  readonly markers: string;
  readonly currency: string;
  readonly isoCurrency: string;
}

const EURO_AREA: Territory = { markers: ',.', currency: '€', isoCurrency: 'EUR' };

export const TERRITORIES: Readonly<Record<string, Territory>> = {
  AMERICA: { markers: '.,', currency: '$', isoCurrency: 'USD' },
  AUSTRALIA: { markers: '.,', currency: '$', isoCurrency: 'AUD' },
  BRAZIL: { markers: ',.', currency: 'R$', isoCurrency: 'BRL' },
  FRANCE: EURO_AREA,
  GERMANY: EURO_AREA,
  ITALY: EURO_AREA,
  JAPAN: { markers: '.,', currency: '¥', isoCurrency: 'JPY' },
  SPAIN: EURO_AREA,
  SWITZERLAND: { markers: ".'", currency: 'CHF', isoCurrency: 'CHF' },
  'THE NETHERLANDS': EURO_AREA,
  'UNITED KINGDOM': { markers: '.,', currency: '£', isoCurrency: 'GBP' },
};

const namesByLocale = new Map<string, LanguageNames>([['en', DEFAULT_DATE_STYLE]]);

/** In upper case. A month's abbreviation is long enough to tell it from the others. */
export function calendarNames(language: string): LanguageNames {
  const { locale } = LANGUAGES[language];
  const list = (
    count: number,
    options: Intl.DateTimeFormatOptions,
    dateOf: (index: number) => number,
  ): CalendarNames => {
    const format = new Intl.DateTimeFormat(locale, { ...options, timeZone: 'UTC' });
    const names = Array.from({ length: count }, (_, index) => format.format(dateOf(index)).toUpperCase());
    return {
      count,
      names,
      lengths: names.map((name) =>
        names.some((other) => other !== name && other.startsWith(name.slice(0, 3))) ? 4 : undefined,
      ),
    };
  };
  // 2023 began on a Sunday.
  const names = namesByLocale.get(locale) ?? {
    months: list(12, { month: 'long' }, (index) => Date.UTC(2023, index)),
    days: list(7, { weekday: 'long' }, (index) => Date.UTC(2023, 0, index + 1)),
  };
  namesByLocale.set(locale, names);
  return names;
}

export type TextOrder = (a: string, b: string) => number;

export const binaryOrder: TextOrder = (a, b) => (a < b ? -1 : a > b ? 1 : 0);

/** The order that a value of NLS_SORT names, if it names one. _CI ignores case, and _AI accents too. */
export function orderNamed(sort: string): TextOrder | undefined {
  const [, name, blind] = /^(.*?)(_CI|_AI)?$/s.exec(sort) as RegExpExecArray;
  if (name === 'BINARY') {
    const folded = (text: string): string =>
      (blind === '_AI' ? text.normalize('NFD').replace(/\p{M}/gu, '') : text).toLowerCase();
    return blind ? (a, b) => binaryOrder(folded(a), folded(b)) : binaryOrder;
  }
  const locale =
    name === 'XSPANISH'
      ? 'es-u-co-trad'
      : name === 'GENERIC_M'
        ? 'en'
        : (LANGUAGES[name] ?? LANGUAGES[name.replace(/^X/, '')])?.locale;
  const sensitivity = blind === '_AI' ? 'base' : blind ? 'accent' : 'variant';
  return locale ? new Intl.Collator(locale, { sensitivity }).compare : undefined;
}
