// A spreadsheet saves a month in its user's language, as in `Mär 25` or `févr.-25`.
import { MONTH_NAMES } from '../../cube/date-style.ts';

const LANGUAGES = ['de', 'fr', 'es', 'it', 'nl', 'pt', 'sv', 'da', 'nb'];
const WORD = /\p{L}{3,}\.?/u;

let foreignMonths: Map<string, number> | undefined;

function bare(word: string): string {
  return word.toUpperCase().replace('.', '');
}

function listMonths(): Map<string, number> {
  // Excel's German for March is its own.
  const months = new Map([['MRZ', 2]]);
  for (const language of LANGUAGES) {
    for (const length of ['short', 'long'] as const) {
      const names = new Intl.DateTimeFormat(language, { month: length, timeZone: 'UTC' });
      for (const month of MONTH_NAMES.keys()) months.set(bare(names.format(Date.UTC(2000, month))), month);
    }
  }
  return months;
}

export function withEnglishMonth(text: string): string {
  return text.replace(WORD, (word) => {
    if (MONTH_NAMES.some((name) => name.toUpperCase().startsWith(bare(word)))) return word;
    foreignMonths ??= listMonths();
    return MONTH_NAMES[foreignMonths.get(bare(word)) ?? -1] ?? word;
  });
}
