import { type DataType, fromUnits, largestOf, NA, powerOfTen, typeName } from '../../cube/types.ts';
import { errorCell } from '../spreadsheet-text.ts';
import { type Batch, type Figures, shown, UNREAD } from '../table.ts';
import type { Convention } from './convention.ts';
import { DECIMAL_MARK, type Figure, readFigure } from './number-text.ts';
import type { Reading } from './reading.ts';

/** What lies below a variable's unit is added up too, as a whole number of these parts of a unit. */
export const PARTS = 1e9;

const TENS = Float64Array.from({ length: 64 }, (_, power) => powerOfTen(power));
const MARKS = Object.keys(DECIMAL_MARK.ways);

export function capacityOf(type: DataType): string {
  return `${typeName(type)} holds at most ${fromUnits(largestOf(type), type)}`;
}

function notANumber(text: string): string {
  const isMoment = /^(?:1899|190\d)-\d\d-\d\d/.test(text);
  const cause = isMoment ? ": the cell has a format for times or dates, so give it a number's" : '';
  return `${shown(text)} is not a number${cause}`;
}

/**
 * Reads some rows into units, and returns the first that is still text or is past the limit. With
 * `isWhole`, it also stops at one that is no whole number of units.
 */
function scalePlain(
  digits: Float64Array,
  places: Int8Array,
  from: number,
  to: number,
  scale: number,
  isWhole: boolean,
  limit: number,
  units: Float64Array,
): number {
  const tens = TENS;
  for (let row = from; row < to; row++) {
    const value = digits[row];
    const shift = scale - places[row];
    if (places[row] < 0) return row;
    const scaled = shift >= 0 ? value * tens[shift] : value / tens[-shift];
    const isInexact =
      Math.floor(value) < value ||
      (shift < 0 && (Math.floor(scaled) < scaled || Math.abs(value) > Number.MAX_SAFE_INTEGER));
    if ((isWhole && isInexact) || Math.abs(scaled) > limit) return row;
    units[row] = scaled;
  }
  return to;
}

/** A column of amounts, read into the units of a variable. */
export class FigureColumn {
  readonly header: string;
  /** By row of the present batch. */
  units = new Float64Array(0);
  /** What `units` leaves out, in `PARTS`, if any row of the batch has more decimals than the variable. */
  rests: Float64Array | undefined;
  private readonly input: number;
  private readonly convention: Convention;
  private currency: string | undefined;

  constructor(
    private readonly reading: Reading,
    column: number,
    private readonly type: DataType,
    /** The columns of one owner share their decimal mark. */
    owner: string,
  ) {
    this.header = reading.headers[column];
    this.input = reading.wantFigures(column);
    this.convention = reading.convention(DECIMAL_MARK, owner);
  }

  read({ count, figures }: Batch): void {
    const column = figures[this.input];
    const { digits, places, texts, mark, isExact } = column;
    const { scale = 0 } = this.type;
    const limit = largestOf(this.type);
    if (mark && !this.convention.narrow([mark], mark, () => this.reading.where(0, this.header))) {
      this.reading.flag(0, { reason: `the column has ${DECIMAL_MARK.ways[mark]}` }, this.header);
    }
    if (this.units.length < count) this.units = new Float64Array(count);
    const { units } = this;
    this.rests = undefined;
    const isWhole = this.type.scale !== undefined;
    for (let row = 0; row < count; row++) {
      if (places[row] !== UNREAD) row = scalePlain(digits, places, row, count, scale, isWhole, limit, units);
      if (row === count) break;
      const text = places[row] === UNREAD ? texts[digits[row]] : undefined;
      if (text !== undefined && isExact) units[row] = isWhole ? this.cut(text, scale, row, count) : Number(text);
      else {
        if (text !== undefined) this.parse(column, text, row);
        if (scalePlain(digits, places, row, row + 1, scale, isWhole, Infinity, units) === row)
          units[row] = this.split(digits[row], scale - places[row], row, count);
      }
      if (Math.abs(units[row]) > limit) {
        const reason = `${shown(text ?? String(digits[row] / TENS[places[row]]))} is too large: ${capacityOf(this.type)}`;
        this.reading.flag(row, { reason }, this.header);
      }
    }
  }

  /** The whole units in `value * 10 ** shift`. The rest goes to `rests`. */
  private split(value: number, shift: number, row: number, count: number): number {
    if (!Number.isFinite(value)) return value;
    let [whole, rest] = [0, 0];
    if (Number.isInteger(value)) {
      const left = value % TENS[-shift];
      [whole, rest] = [Math.round((value - left) / TENS[-shift]), left / TENS[-shift]];
    } else {
      const scaled = shift >= 0 ? value * TENS[shift] : value / TENS[-shift];
      whole = Math.round(scaled);
      // A double is exact to about fifteen digits, and so 1.005 leaves just half a cent.
      rest = Math.abs(scaled - whole) <= Math.abs(scaled) * Number.EPSILON ? 0 : Number(scaled.toPrecision(15)) - whole;
      if (Math.abs(rest) > 0.5) rest = scaled - whole;
    }
    this.keepRest(rest, row, count);
    return whole + 0;
  }

  /** As `split`, for a number of which every digit counts, such as a long sum. */
  private cut(text: string, scale: number, row: number, count: number): number {
    const sign = text[0] === '-' ? -1 : 1;
    const [whole, fraction = ''] = text.replace('-', '').split('.');
    const front = whole.padStart(1 - scale, '0');
    const [digits, point] = [front + fraction.padEnd(scale, '0'), front.length + scale];
    this.keepRest(sign * Number(`0.${digits.slice(point)}`), row, count);
    return sign * Number(digits.slice(0, point)) + 0;
  }

  private keepRest(rest: number, row: number, count: number): void {
    const parts = Math.round(rest * PARTS);
    if (parts === 0) return;
    this.rests ??= new Float64Array(count);
    this.rests[row] = parts;
  }

  /** Puts the number in the place of a cell's text. */
  private parse({ digits, places }: Figures, text: string, row: number): void {
    const figure = this.figureOf(text, row);
    digits[row] = figure?.digits ?? NA;
    places[row] = figure?.places ?? 0;
    this.currency ??= figure?.currency;
    if (figure?.currency && figure.currency !== this.currency) {
      this.reading.flag(
        row,
        { reason: `${shown(text)} is in another currency than the ${this.currency} above it` },
        this.header,
      );
    }
  }

  private figureOf(text: string, row: number): Figure | undefined {
    const { convention, reading, header } = this;
    const usual = readFigure(text, convention.ways[0]);
    if (usual && (convention.ways.length === 1 || !/[.,]/.test(text))) return usual;
    if (reading.passedOver.has(row)) return undefined;
    const where = (): string => reading.where(row, header);
    const fitting = MARKS.filter((mark) => readFigure(text, mark));
    if (fitting.length === 0) reading.flag(row, { reason: errorCell(text.trim()) ?? notANumber(text) }, header);
    else if (fitting.length > 1) convention.leaveUnread(text, where);
    else if (convention.narrow(fitting, text, where)) return readFigure(text, fitting[0]);
    else
      reading.flag(
        row,
        { reason: `${shown(text)} is not a number with ${DECIMAL_MARK.ways[convention.ways[0]]}` },
        header,
      );
    return undefined;
  }
}
