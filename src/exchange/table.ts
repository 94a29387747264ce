// What every reader hands to the binder: the headers, then batches of typed columns.
import { DAY_MS, UNIX_EPOCH_DAY } from '../cube/calendar.ts';
import type { DmlError } from '../errors/dml-error.ts';

/** A number is one that the source itself holds as a number. A date is ISO text, and a blank is empty text. */
export type Field = string | number;

/** The columns to read, by index: those that hold names, and those that hold amounts. */
export interface Request {
  readonly labels: number[];
  readonly figures: number[];
  /** Present if rows with the same labels may come added up, and in any order. */
  readonly summing?: Summing;
}

export interface Summing {
  /** By label column: undefined if the order of its texts does not matter, or else those for which it does not. */
  readonly exempt: readonly (readonly string[] | undefined)[];
  /** The decimal mark that the user gave. */
  readonly decimal?: string;
}

/** Each distinct text has a code. Codes count up through a whole scan, and a batch brings the texts that are new. */
export interface Labels {
  readonly codes: Int32Array;
  fresh: string[];
}

/** In `places`: the cell is still text, and `digits` holds its index in `texts`. */
export const UNREAD = -1;

/** A cell is `digits / 10 ** places`, and a blank is NaN. */
export interface Figures {
  readonly digits: Float64Array;
  readonly places: Int8Array;
  readonly texts: string[];
  /** The decimal mark by which the reader has itself read some text. */
  mark?: string;
  /** Its texts are numbers that the source holds exactly, in digits and a point, and that a double may not. */
  isExact?: boolean;
}

export interface Batch {
  readonly count: number;
  /** How many rows of the source it accounts for, where that is not `count`. */
  readonly covered?: number;
  /** By row, its share of those, where that is known. */
  readonly weights?: Float64Array;
  readonly labels: readonly Labels[];
  readonly figures: readonly Figures[];
  /** Each row's line in its file, or its number in the result of a query. */
  readonly lines: Float64Array;
  /** The rows in full, where the reader has them. */
  readonly rows?: readonly (readonly Field[])[];
  /** By row, what is wrong with its shape. */
  readonly flaws?: ReadonlyMap<number, string>;
  /** How many rows are to come in all, where they are known to differ in their labels. */
  readonly distinctRows?: number;
  /** How much of the source has been read, from 0 to 1. */
  readonly fraction?: number;
}

export interface Visitor {
  /** Headers that are likely to be there. They tell the header row from the titles above it. */
  readonly sought: readonly string[];
  /** Whether a row may lack its last fields. */
  readonly ragged?: boolean;
  /** Whether each batch must bring its `rows`. */
  readonly wantsRows?: boolean;
  choose(headers: readonly string[]): Request;
  take(batch: Batch): void;
}

export interface Source {
  /** What messages call it. */
  readonly name: string;
  /** What messages call one of its rows. */
  readonly unit: 'line' | 'row';
  /** Of a text file, once a scan has begun. */
  delimiter?: string;
  scan(visitor: Visitor): void;
  /**
   * After a scan that ended in this error, or met a bad row: whether it was a hasty one, which cannot say what is wrong
   * or where. The next scan then takes its time.
   */
  slowDown?(error?: DmlError): boolean;
}

/** For a row that has more fields than the header. */
export function quotingFix({ delimiter = ',' }: Source): string {
  return `A field that holds ${shown(delimiter)} needs double quotes round it, with no space before them.`;
}

export const TOTAL_NAME = /^(?:(?:grand|sub)[- ]?)?(?:totals?|sum|summe|gesamt(?:summe|ergebnis)?|insgesamt)\b:?$/i;

export const BATCH_ROWS = 16_384;

export function newFigures(count: number): Figures {
  return { digits: new Float64Array(count), places: new Int8Array(count), texts: [] };
}

export function putField(figures: Figures, row: number, field: Field): void {
  if (typeof field === 'number') figures.digits[row] = field;
  else if (field === '') figures.digits[row] = Number.NaN;
  else {
    figures.digits[row] = figures.texts.push(field) - 1;
    figures.places[row] = UNREAD;
  }
}

/** A spreadsheet shows fifteen digits, and what lies past them is noise. */
export function textOf(field: Field): string {
  if (typeof field === 'string') return field;
  return String(Number.isSafeInteger(field) ? field : Number(field.toPrecision(15)));
}

/** A day number as ISO text, with the time of day if it has one. */
export function isoText(day: number): string {
  const moment = new Date(Math.round(((day - UNIX_EPOCH_DAY) * DAY_MS) / 1000) * 1000);
  return moment.toISOString().slice(0, 19).replace('T00:00:00', '').replace('T', ' ');
}

/** A name as it looks: text copied from a web page has no-break spaces, and a Mac's may have separate accents. */
export function plainName(text: string): string {
  return text
    .trim()
    .normalize()
    .replace(/[\u00a0\u202f]/g, ' ');
}

/** Headers are equal in any letter case and spacing. */
export function folded(header: string): string {
  return header.normalize().trim().replace(/\s+/g, ' ').toUpperCase();
}

/** A header as a name would spell it: `Cost centre` is COST.CENTRE or COST_CENTRE. */
export function asName(header: string): string {
  return folded(header).replace(/[ ._-]+/g, '.');
}

/** What a column with no header is called: `column B`, as in a spreadsheet. */
export function nameless(column: number): string {
  let letters = '';
  for (let left = column; left >= 0; left = Math.floor(left / 26) - 1)
    letters = String.fromCharCode(65 + (left % 26)) + letters;
  return `column ${letters}`;
}

/** The header of a variable's column in which each cell stands in several rows, which must not be added up. */
export function repeatedTitle(name: string): string {
  return `${name} (repeated)`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

/** Quoted and on one line, for a message. */
export function shown(text: string): string {
  return `'${(text.length > 80 ? `${text.slice(0, 77)}...` : text).replaceAll('\n', '\\n')}'`;
}

export function listed(texts: readonly string[], most = 12): string {
  const list = texts.slice(0, most).map(shown).join(', ');
  return texts.length > most ? `${list} and ${texts.length - most} more` : list;
}
