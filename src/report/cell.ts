// One value as the text of a report column.
import { type Cell, type DataType, DECIMAL, fromUnits, isNA, isWhole } from '../cube/types.ts';
import { FREE_DECIMALS, formatNumber, type NumberStyle } from './number.ts';
import { type Alignment, cut, widthOf, wrap } from './text.ts';

export type When = 'always' | 'never' | 'to fit';

/** What the attributes and options make of a column. */
export interface Format {
  readonly width: number;
  readonly space: number;
  readonly indent: number;
  readonly alignment?: Alignment;
  readonly fill: string;
  readonly prefix: string;
  readonly suffix: string;
  /** From the options: what holds for a number that is not an integer. */
  readonly style: NumberStyle;
  readonly decimals?: number;
  readonly commas: boolean;
  readonly parentheses: boolean;
  readonly leadingZero: When;
  readonly millions: When;
  readonly millionDecimals?: number;
  readonly exponent: When;
  readonly exponentDecimals?: number;
  readonly na: string;
  readonly zero?: string;
  readonly yes: string;
  readonly no: string;
  readonly truncate: boolean;
  readonly foldUp: boolean;
  readonly over: string;
  readonly under: string;
  /** The rules over and under are as wide as the value, not the column. */
  readonly valueOnly: boolean;
  /** A dimension value or a date as text. */
  readonly spell: (cell: Cell, type: DataType) => string;
}

export function alignmentOf({ kind, dimension }: DataType): Alignment {
  const shown = dimension?.keyType.kind ?? kind;
  return shown === 'number' || shown === 'boolean' || shown === 'na' ? 'right' : 'left';
}

function placesOf(decimals: number | undefined, otherwise: number | undefined): number | undefined {
  return decimals === FREE_DECIMALS ? undefined : (decimals ?? otherwise);
}

function styleOf(type: DataType, { style, decimals, commas, parentheses }: Format): NumberStyle {
  return {
    decimals: placesOf(decimals, isWhole(type) ? 0 : style.decimals),
    thousands: commas ? style.thousands : '',
    point: style.point,
    parentheses,
  };
}

/** Whether a number prints with no digit but 0. */
export function showsZero(cell: number, type: DataType, format: Format): boolean {
  if (cell === 0) return true;
  if (format.exponent === 'always' || Math.abs(fromUnits(cell, type)) >= 1) return false;
  return !/[1-9]/.test(formatNumber(cell, type, styleOf(type, format)));
}

function inMillions(cell: number, type: DataType, style: NumberStyle): string {
  return formatNumber(cell, { ...type, scale: (type.scale ?? 0) + 6 }, style).replace(/\)?$/, 'M$&');
}

/** As `.230E+2`. */
function withExponent(value: number, { decimals, point, parentheses }: NumberStyle): string {
  const [digits, power] = Math.abs(value)
    .toExponential(decimals === undefined ? undefined : Math.max(decimals, 1) - 1)
    .split('e');
  const exponent = value === 0 ? 0 : Number(power) + 1;
  const text = `${point}${digits.replace('.', '')}E${exponent < 0 ? '' : '+'}${exponent}`;
  return value >= 0 ? text : parentheses ? `(${text})` : `-${text}`;
}

function withoutLeadingZero(text: string): string {
  return text.replace(/^([-(]?)0/, '$1');
}

/** The ways to write a number, best first. Each is the number rounded: none lacks a leading digit. */
function* spellings(cell: number, type: DataType, format: Format): Generator<string> {
  const style = styleOf(type, format);
  const value = fromUnits(cell, type);
  const exponentStyle = { ...style, decimals: placesOf(format.exponentDecimals, 3) };
  function* rounded(write: (style: NumberStyle) => string, decimals: number | undefined): Generator<string> {
    const full = write({ ...style, decimals });
    for (let places = decimals ?? /\d*$/.exec(full)?.[0].length ?? 0, text = full; ; ) {
      if (format.leadingZero !== 'never') yield text;
      if (format.leadingZero !== 'always') yield withoutLeadingZero(text);
      if (--places < 0) return;
      text = write({ ...style, decimals: places });
      if (!/[1-9]/.test(text) && /[1-9]/.test(full)) return;
    }
  }
  const millions = (each: NumberStyle): string => inMillions(cell, type, each);
  if (format.exponent === 'always') yield withExponent(value, exponentStyle);
  else if (format.millions === 'always') {
    yield* rounded(millions, placesOf(format.millionDecimals, placesOf(format.decimals, format.style.decimals)));
  } else {
    yield* rounded((each) => formatNumber(cell, type, each), style.decimals);
    if (format.exponent === 'to fit') yield withExponent(value, exponentStyle);
    else if (format.millions === 'to fit' && Math.abs(value) >= 1e6) {
      yield* rounded(millions, placesOf(format.millionDecimals, 0));
    }
  }
}

function numberText(cell: number, type: DataType, format: Format, room: number): string {
  const { prefix, suffix } = format;
  const spare = prefix || suffix ? room - widthOf(prefix + suffix) : room;
  if (format.millions !== 'always' && format.exponent !== 'always' && format.leadingZero !== 'never') {
    const text = formatNumber(cell, type, styleOf(type, format));
    if (text.length <= spare) return prefix + text + suffix;
  }
  for (const text of spellings(cell, type, format)) if (text.length <= spare) return prefix + text + suffix;
  return '*'.repeat(room);
}

/** A value's line, or its lines if it takes several. None is wider than the column. */
export function cellText(cell: Cell, type: DataType, format: Format): string | string[] {
  const room = Math.max(1, format.width - format.indent);
  let text: string;
  if (isNA(cell)) text = format.na;
  else if (type.kind === 'number') {
    if (format.zero === undefined || !showsZero(cell as number, type, format)) {
      return numberText(cell as number, type, format, room);
    }
    text = format.zero;
  } else {
    const word = type.kind === 'boolean' ? (cell ? format.yes : format.no) : format.spell(cell, type);
    text = format.prefix + word.replaceAll('\t', ' ') + format.suffix;
  }
  if (!text.includes('\n') && widthOf(text) <= room) return text;
  const lines = format.truncate ? text.split('\n').map((line) => cut(line, room)) : wrap(text, room);
  return lines.length > 1 ? lines.map((line) => line.trim()) : lines[0];
}

/** The type of a sum of these types' cells: exact, and whole, if they all are. */
export function sumType(types: readonly DataType[]): DataType {
  if (types.some(({ scale }) => scale === undefined)) return DECIMAL;
  const scale = types.reduce((most, type) => Math.max(most, type.scale ?? 0), 0);
  return { name: types.every(isWhole) ? 'LONGINTEGER' : 'NUMBER', kind: 'number', scale };
}
