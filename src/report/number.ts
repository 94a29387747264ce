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

/** The count of decimals that shows as many places as a number has. */
export const FREE_DECIMALS = 255;

export const PLAIN: NumberStyle = { decimals: undefined, thousands: '', point: '.', parentheses: false };

/** The shortest decimal that is stored as this single-precision number. */
export function shortestSingle(size: number): number {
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

const POWERS = [1, 10, 100, 1e3, 1e4, 1e5, 1e6];

/** The size in units of the last place shown, where plain arithmetic is sure to round as the digits would. */
function quickUnits(cell: number, { name, scale = 0 }: DataType, decimals: number): number | undefined {
  const size =
    decimals >= scale ? Math.abs(cell) * POWERS[decimals - scale] : Math.abs(cell) / POWERS[scale - decimals];
  const units = Math.round(size);
  return size < 1e13 && Math.abs(units - size) < 0.49 && name !== 'SHORTDECIMAL' ? units : undefined;
}

/** The digits of a size rounded to some places, or to all that it has, with no leading zero. */
function roundedDigits(cell: number, type: DataType, decimals: number | undefined): [digits: string, places: number] {
  let [digits, places] = digitsOf(cell, type);
  const shown = decimals ?? Math.max(places, 0);
  if (places > shown) {
    const padded = digits.padStart(places + 1, '0');
    const kept = padded.length - (places - shown);
    digits = padded[kept] >= '5' ? String(BigInt(padded.slice(0, kept)) + 1n) : padded.slice(0, kept);
  } else digits += '0'.repeat(shown - places);
  return [digits.replace(/^0+/, ''), shown];
}

/** A cell that is not NA, rounded on its decimal digits with halves away from zero. */
export function formatNumber(
  cell: number,
  type: DataType,
  { decimals, thousands, point, parentheses }: NumberStyle,
): string {
  const units = decimals === undefined ? undefined : quickUnits(cell, type, decimals);
  const [significant, shown] =
    units === undefined ? roundedDigits(cell, type, decimals) : [units ? String(units) : '', decimals as number];
  const digits = significant.padStart(shown + 1, '0');
  const wholeLength = digits.length - shown;
  let end = thousands ? ((wholeLength - 1) % 3) + 1 : wholeLength;
  let text = digits.slice(0, end);
  for (; end < wholeLength; end += 3) text += thousands + digits.slice(end, end + 3);
  const fraction = decimals === undefined ? digits.slice(end).replace(/0+$/, '') : digits.slice(end);
  if (fraction) text += point + fraction;
  if (cell >= 0 || !significant) return text;
  return parentheses ? `(${text})` : `-${text}`;
}
