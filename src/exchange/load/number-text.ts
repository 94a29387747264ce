// Numbers as people write them: 1,234.50, 1.234,50, 1 234,5, (900.23), 5-, $5, 12% and 1.5E+3.
import { MAX_SCALE, NA } from '../../cube/types.ts';
import type { Wording } from './convention.ts';

export const DECIMAL_MARK: Wording = {
  subject: 'decimal mark',
  option: 'DECIMAL',
  ways: { '.': 'a decimal point', ',': 'a decimal comma' },
};

/** `digits / 10 ** places`. The digits are NA for a word that says there is no number. */
export interface Figure {
  readonly digits: number;
  readonly places: number;
  readonly currency?: string;
}

const CURRENCY =
  /(?:US|CA|AU|NZ|HK|[ACRS])?\p{Sc}|(?<![A-Z])(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|kr\.?|zł|Kč|Fr\.)(?![A-Z])/u;
const FULL_WIDTH = /[\uff01-\uff5e]/;
const PARTS = /^(\()?\s*([+\-−–])?\s*([\d.,](?:[\d.,'’\s]*[\d.,])?)(?:e([+-]?\d{1,3}))?\s*(%)?\s*([-−])?\s*(\))?$/i;
/** Groups of three, or of two before the last as in India, with one separator throughout. */
const GROUPED = /^[1-9]\d{0,2}([.,'’\s])(?:(?:\d{3}\1)*|(?:\d\d\1)+)\d{3}$/;
const PLAIN: Readonly<Record<string, RegExp>> = { '.': /^-?\d{1,13}(?:\.\d\d?)?$/, ',': /^-?\d{1,13}(?:,\d\d?)?$/ };

/** Undefined if the text is no number with this decimal mark. */
export function readFigure(text: string, mark: string): Figure | undefined {
  if (PLAIN[mark].test(text)) {
    const at = text.indexOf(mark);
    if (at < 0) return { digits: Number(text) + 0, places: 0 };
    return { digits: Number(text.slice(0, at) + text.slice(at + 1)) + 0, places: text.length - at - 1 };
  }
  if (text.length > 400) return undefined;
  if (FULL_WIDTH.test(text))
    return readFigure(
      text.replace(new RegExp(FULL_WIDTH, 'g'), (wide) => wide.normalize('NFKC')),
      mark,
    );
  const currency = CURRENCY.exec(text)?.[0];
  const bare = (currency ? text.replace(currency, '') : text).trim().replace(/^(?:'|=?"(?=.*"$))|"$/g, '');
  if (/^(?:NA|N\/A|NULL|NaN|\\N)?$/i.test(bare)) return { digits: NA, places: 0 };
  // The accounting format shows zero as a dash.
  if (/^[-–—]$/.test(bare)) return { digits: 0, places: 0 };
  const [, open, sign, body, exponent = '0', percent, trailing, close] = PARTS.exec(bare) ?? [];
  if (!body || !open !== !close || [open, sign, trailing].filter(Boolean).length > 1) return undefined;
  const [whole, fraction = '', extra] = body.split(mark);
  if (extra !== undefined || !/^\d*$/.test(fraction) || !(whole || fraction)) return undefined;
  if (!/^\d*$/.test(whole) && !GROUPED.test(whole)) return undefined;
  const decimals = fraction.replace(/(?<!0)0+$/, '');
  const spelled = `${open || trailing || (sign && sign !== '+') ? '-' : ''}0${whole.replace(/\D/g, '')}${decimals}`;
  const places = decimals.length + (percent ? 2 : 0) - Number(exponent);
  const digits = Number(spelled) + 0;
  if (Number.isSafeInteger(digits) && places >= 0 && places <= MAX_SCALE) return { digits, places, currency };
  return { digits: Number(`${spelled}e${-places}`) + 0, places: 0, currency };
}
