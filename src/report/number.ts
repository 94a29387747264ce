import type { DataType } from '../cube/types.ts';

export interface NumberStyle {
  /** Undefined shows as many as the value has. */
  readonly decimals: number | undefined;
  /** Between groups of three digits; empty for none. */
  readonly thousands: string;
  readonly point: string;
  /** A negative number goes in parentheses. */
  readonly parentheses: boolean;
}

export const PLAIN: NumberStyle = { decimals: undefined, thousands: '', point: '.', parentheses: false };

/** The shortest decimal that is stored as this single-precision number. */
function shortestSingle(size: number): number {
  const candidates = [6, 7, 8, 9].map((digits) => Number(size.toPrecision(digits)));
  return candidates.find((candidate) => Math.fround(candidate) === size) ?? size;
}

/** The digits of a cell's size, and how many of them follow the point. They are those that the user would write. */
function digitsOf(cell: number, type: DataType): [digits: string, places: number] {
  const size = Math.abs(cell);
  if (Number.isSafeInteger(size)) return [String(size), type.scale ?? 0];
  const shortest = type.name === 'SHORTDECIMAL' ? shortestSingle(size) : size;
  const [mantissa, exponent] = shortest.toExponential().split('e');
  const digits = mantissa.replace('.', '');
  return [digits, digits.length - 1 - Number(exponent) + (type.scale ?? 0)];
}

/** A cell that is not NA, rounded on its decimal digits with halves away from zero. */
export function formatNumber(
  cell: number,
  type: DataType,
  { decimals, thousands, point, parentheses }: NumberStyle,
): string {
  let [digits, places] = digitsOf(cell, type);
  const shown = decimals ?? Math.max(places, 0);
  if (places > shown) {
    const padded = digits.padStart(places + 1, '0');
    const kept = padded.length - (places - shown);
    digits = padded[kept] >= '5' ? String(BigInt(padded.slice(0, kept)) + 1n) : padded.slice(0, kept);
  } else digits += '0'.repeat(shown - places);
  digits = digits.replace(/^0+/, '').padStart(shown + 1, '0');
  const whole = digits.slice(0, digits.length - shown);
  const fraction = decimals === undefined ? digits.slice(whole.length).replace(/0+$/, '') : digits.slice(whole.length);
  const grouped = thousands && whole.length > 3 ? whole.replace(/\B(?=(\d{3})+$)/g, thousands) : whole;
  const text = fraction ? grouped + point + fraction : grouped;
  if (cell >= 0 || !/[1-9]/.test(digits)) return text;
  return parentheses ? `(${text})` : `-${text}`;
}
