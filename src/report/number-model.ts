// SQL's number format models, such as `L999G990D00MI`: how a number is written by one, and read back.
import { type DataType, DECIMAL, fromUnits, NA } from '../cube/types.ts';
import { DmlError } from '../errors/dml-error.ts';
import { formatNumber, PLAIN } from './number.ts';

const LONGEST_MODEL = 100;
const MODEL = /^(FM)?(S)?(B)?([$LCU])?([90][90,G]*)?(?:([.DV])([90]*))?(EEEE)?([$LCU])?(MI|PR|S)?$/;
const ROMAN: Readonly<Record<string, number>> = {
  M: 1000,
  CM: 900,
  D: 500,
  CD: 400,
  C: 100,
  XC: 90,
  L: 50,
  XL: 40,
  X: 10,
  IX: 9,
  V: 5,
  IV: 4,
  I: 1,
};

/** What D, G, L, C and U stand for. Any other element is itself. */
export type Symbols = Readonly<Record<string, string>>;

export interface NumberModel {
  format(cell: number, type: DataType, symbols: Symbols): string;
  /** NA if the text does not fit. */
  read(text: string, symbols: Symbols): number;
}

class DecimalModel implements NumberModel {
  private readonly trims: boolean;
  private readonly blanksZero: boolean;
  private readonly scientific: boolean;
  /** `S` leads, and `-S`, `MI` and `PR` follow. */
  private readonly sign: string;
  private readonly before: string;
  private readonly whole: string;
  private readonly point: string;
  private readonly fraction: string;
  private readonly after: string;

  constructor([
    ,
    fm,
    lead,
    blank,
    before = '',
    whole = '',
    point = '',
    fraction = '',
    exponent,
    after = '',
    trail,
  ]: RegExpExecArray) {
    [this.trims, this.blanksZero, this.scientific] = [fm, blank, exponent].map(Boolean);
    this.sign = lead ?? (trail === 'S' ? '-S' : (trail ?? ''));
    [this.before, this.whole, this.point, this.fraction, this.after] = [before, whole, point, fraction, after];
  }

  format(cell: number, type: DataType, symbols: Symbols): string {
    const spell = (element: string): string => symbols[element] ?? element;
    const [integer, decimals = '', exponent = ''] = this.digitsOf(Math.abs(cell), type);
    const isZero = !/[1-9]/.test(integer + decimals);
    const point = this.point === 'V' ? '' : spell(this.point);
    const fixed = spell(this.before) + point + spell(this.after) + exponent;
    const width = fixed.length + this.whole.length + this.fraction.length + (this.sign === 'PR' ? 2 : 1);
    const whole = this.grouped(integer === '0' && this.fraction && !this.scientific ? '' : integer, spell);
    if (whole === undefined) return '#'.repeat(width);
    const shown =
      this.trims && point ? decimals.replace(/0+$/, '').padEnd(this.fraction.lastIndexOf('0') + 1, '0') : decimals;
    const body = spell(this.before) + (whole || (shown ? '' : '0')) + point + shown + exponent + spell(this.after);
    const text = this.blanksZero && isZero ? '' : this.signed(body, cell < 0 && !isZero);
    return this.trims ? text.trim() : text.padStart(width);
  }

  read(text: string, symbols: Symbols): number {
    const spell = (element: string): string => symbols[element] ?? element;
    const trimmed = text.trim();
    const negative = { S: /^-/, '': /^-/, PR: /^<.*>$/ }[this.sign] ?? /-$/;
    let body = trimmed.replace(
      { S: /^[+-]/, '': /^[+-]/, PR: /^<(.*)>$/ }[this.sign] ?? /[+-]$/,
      this.sign === 'PR' ? '$1' : '',
    );
    const [before, after] = [this.before, this.after].map(spell);
    if (!body.startsWith(before) || !body.endsWith(after)) return NA;
    body = body.slice(before.length, body.length - after.length).trim();
    const [mantissa, exponent = '0', ...more] = this.scientific ? body.split(/e/i) : [body];
    const [whole, decimals = '', ...others] =
      this.point && this.point !== 'V' ? mantissa.split(spell(this.point)) : [mantissa];
    const integer = whole.replace(/\D/g, '');
    const regrouped = this.grouped(integer, spell);
    const fits =
      regrouped !== undefined &&
      (whole === integer || regrouped.endsWith(whole)) &&
      decimals.length <= this.fraction.length;
    if (!fits || more.length + others.length > 0 || !/^\d+$/.test(integer + decimals)) return NA;
    const size = Number(`${integer}.${decimals}0e${exponent}`);
    return negative.test(trimmed) ? 0 - size : size;
  }

  /** The digits before the point, those after it, and the exponent. */
  private digitsOf(size: number, type: DataType): string[] {
    const decimals = this.fraction.length;
    if (!this.scientific) return formatNumber(size, type, { ...PLAIN, decimals }).split('.');
    const [mantissa, power] = fromUnits(size, type).toExponential().split('e');
    const rounded = formatNumber(Number(mantissa), DECIMAL, { ...PLAIN, decimals });
    const carried = rounded.startsWith('10');
    const exponent = Number(power) + Number(carried);
    return [
      rounded[0],
      rounded.split('.')[1],
      `E${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`,
    ];
  }

  /** The digits in the places of the model, or undefined if it has too few. */
  private grouped(integer: string, spell: (element: string) => string): string | undefined {
    const firstZero = this.whole.indexOf('0');
    let [text, left] = ['', integer.length];
    for (
      let place = this.whole.length - 1;
      place >= 0 && (left > 0 || (firstZero >= 0 && place >= firstZero));
      place--
    ) {
      const element = this.whole[place];
      text = (element === ',' || element === 'G' ? spell(element) : (integer[--left] ?? '0')) + text;
    }
    return left > 0 ? undefined : text;
  }

  private signed(body: string, negative: boolean): string {
    const { sign } = this;
    if (sign === 'PR') return negative ? `<${body}>` : `${body} `;
    if (sign === 'MI') return body + (negative ? '-' : ' ');
    if (sign === '-S') return body + (negative ? '-' : '+');
    return (negative ? '-' : sign && '+') + body;
  }
}

function roman(number: number): string {
  let left = number;
  return Object.entries(ROMAN).reduce((text, [letters, value]) => {
    const times = Math.floor(left / value);
    left -= times * value;
    return text + letters.repeat(times);
  }, '');
}

/** A model of whole numbers. `spell` gives undefined for one that it cannot show. */
function wholeModel(
  model: string,
  width: number,
  spell: (number: number) => string | undefined,
  read: NumberModel['read'],
): NumberModel {
  return {
    format(cell, type) {
      const spelled = spell(Math.round(fromUnits(cell, type))) ?? '#'.repeat(width);
      const text = /[a-z]$/.test(model) ? spelled.toLowerCase() : spelled.toUpperCase();
      return /^FM/i.test(model) ? text : text.padStart(width);
    },
    read,
  };
}

function hexadecimalModel(model: string, places: string): NumberModel {
  const spell = (number: number): string | undefined => {
    const digits = number.toString(16).padStart(places[0] === '0' ? places.length : 0, '0');
    return number >= 0 && digits.length <= places.length ? digits : undefined;
  };
  const read = (text: string): number =>
    /^[\da-f]+$/i.test(text.trim()) && text.trim().length <= places.length ? Number.parseInt(text, 16) : NA;
  return wholeModel(model, places.length + 1, spell, read);
}

export function parseNumberModel(model: string): NumberModel {
  const upper = model.toUpperCase();
  if (model.length > LONGEST_MODEL) throw new DmlError(`a number format has at most ${LONGEST_MODEL} characters`);
  if (/^(FM)?RN$/.test(upper))
    return wholeModel(
      model,
      15,
      (number) => (number >= 1 && number < 4000 ? roman(number) : undefined),
      () => NA,
    );
  if (/^(FM)?0*X+$/.test(upper)) return hexadecimalModel(model, upper.replace('FM', ''));
  if (/^TM9?$/.test(upper)) {
    return {
      format: (cell, type, { D }) => formatNumber(cell, type, { ...PLAIN, point: D }).replace(/^(-?)0(?=.)/, '$1'),
      read: () => NA,
    };
  }
  const match = MODEL.exec(upper);
  if (match && /[90]/.test(upper)) return new DecimalModel(match);
  throw new DmlError(`'${model}' is not a number format`, {
    fix: "Write one like '999,990.00', 'FML999G990D00' or '9990PR'.",
  });
}
