// Finds a field in a record, and reads it as a value.

import {
  type Cell,
  DATE,
  type DataType,
  DECIMAL,
  ID,
  INTEGER,
  isNA,
  NA,
  SHORTDECIMAL,
  TEXT,
} from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { unpack, unpunch } from '../../exchange/record-fields.ts';
import type { InputFile } from '../../exchange/record-files.ts';
import type { Syntax } from '../../language/syntax.ts';
import type { Binder } from '../expression/binder.ts';
import { convert, parseNumber, truthOf } from '../expression/convert.ts';
import { fitDate } from '../expression/dates.ts';
import { numberStyle } from '../expression/display.ts';
import { derived, type Expr, volatile } from '../expression/expr.ts';
import type { Attributes } from './field-syntax.ts';
import { BIG_ENDIAN } from './settings.ts';

/** The record that is being read, how far reading has come, and what FILEERROR tells of a failure. */
export class RecordView {
  file!: InputFile;
  /** A ruled record. */
  text = '';
  /** The fields of any other. */
  fields: string[] | undefined;
  /** Whether its fields end at semicolons, as they do where a comma is the decimal mark. */
  hasSemicolons = false;
  /** The column or field at which the next field starts, counting from 1. */
  next = 1;
  /** Of the field that was read last. */
  position = NA;
  width = NA;
  value = '';
  /** What has gone wrong, if anything has. */
  trouble: 'POSITION' | 'WIDTH' | 'VALUE' | 'DIMENSION' | undefined;
  dimension: string | undefined;

  refuse(trouble: RecordView['trouble'], message: string, fix?: string): never {
    this.trouble = trouble;
    throw new DmlError(message, { fix });
  }

  /** Moves to a column or a field, if one is given, and then past some more. */
  seek(start: number | undefined, space = 0): void {
    this.next = (start ?? this.next) + space;
    this.position = this.next;
    if (this.next >= 1) return;
    this.width = NA;
    this.refuse('POSITION', 'a field cannot start before the record does');
  }

  /** The next field as it stands in the record. */
  take(width: number | undefined): string {
    this.width = width ?? NA;
    if (this.fields) this.value = this.fields[this.next++ - 1] ?? '';
    else {
      if (width === undefined || !(width >= 1))
        this.refuse(
          'WIDTH',
          'a field of a ruled record needs a WIDTH of 1 or more',
          'For a file with commas between its fields, write CSV after the unit.',
        );
      this.value = this.text.slice(this.next - 1, this.next - 1 + width);
      this.next += width;
    }
    return this.value;
  }
}

export type Setting = () => number | undefined;

export function wholeSetting(binder: Binder, syntax: Syntax | undefined): Setting {
  return syntax ? (binder.as(syntax, INTEGER).read as Setting) : () => undefined;
}

/** Whether a text is one of the lines of an attribute. */
function spelling(binder: Binder, syntax: Syntax | undefined): (text: string) => boolean {
  const expr = syntax && binder.text(syntax);
  if (!expr) return () => false;
  return (text) =>
    String(expr.read())
      .split('\n')
      .some((line) => line.trim() === text);
}

function firstLine(binder: Binder, syntax: Syntax | undefined): () => string {
  const expr = syntax && binder.text(syntax);
  return () => {
    const text = expr?.read();
    return typeof text === 'string' ? text.split('\n', 1)[0] : '';
  };
}

function trimmed(text: string, strip: Attributes['strip'] = 'STRIP'): string {
  const spaced = text.includes('\0') ? text.replaceAll('\0', ' ') : text;
  if (strip === 'STRIP') return spaced.trim();
  return strip === 'LSTRIP' ? spaced.trimStart() : strip === 'RSTRIP' ? spaced.trimEnd() : text;
}

const PLAIN_NUMBER = /^-?\d+(\.\d*)?$/;

/** Takes `1,250.5`, `.1E+9`, `10M` for ten million, and `(12)` or `12-` for a negative. */
function numberIn(view: RecordView, text: string, scale: number, point: string): number {
  if (scale === 0 && point === '.' && text.length < 30 && PLAIN_NUMBER.test(text)) return Number(text);
  if (point === '.' && view.hasSemicolons && /^[+-]?\d{1,3},\d+$/.test(text)) {
    const fix = "If it is a decimal mark, set NLS_NUMERIC_CHARACTERS = ',.' first.";
    view.refuse('VALUE', `the comma in '${text}' could be a decimal mark or a thousands mark`, fix);
  }
  const swapped = point === ',' ? text.replace(/[.,]/g, (mark) => (mark === ',' ? '.' : ',')) : text;
  const signed = swapped.replace('−', '-').replace(/^\((.+)\)$|^(.+)-$/, '-$1$2');
  const digits = signed.replace(/(?<=[\d.])m$/i, '');
  let number = NA;
  try {
    number = parseNumber(digits);
  } catch (error) {
    if (!(error instanceof DmlError)) throw error;
    view.refuse('VALUE', `'${text}' is not a number`);
  }
  const shift = (digits === signed ? 0 : 6) - (digits.includes('.') ? 0 : scale);
  const [mantissa, exponent] = number.toExponential().split('e');
  return shift === 0 ? number : Number(`${mantissa}e${Number(exponent) + shift}`);
}

function symbolic(binder: Binder, view: RecordView, attributes: Attributes, type: DataType, take: () => string): Expr {
  const { strip, punch, zeroFill } = attributes;
  const [isAbsent, isZero, isYes, isNo] = [
    attributes.naSpell,
    attributes.zeroSpell,
    attributes.yesSpell,
    attributes.noSpell,
  ].map((syntax) => spelling(binder, syntax));
  const [prefix, suffix] = [attributes.prefix, attributes.suffix].map((syntax) => firstLine(binder, syntax));
  const scale = wholeSetting(binder, attributes.scale);
  const { point } = numberStyle(binder.session, DECIMAL);
  const field = (own: DataType, value: (text: string, raw: string) => Cell): Expr =>
    derived(own, [], () => {
      const raw = view.file.settings.binary ? view.file.decode(take()) : take();
      const text = trimmed(raw);
      view.value = text;
      return text === '' || isAbsent(text) || (text === 'NA' && !type.dimension) ? NA : value(text, raw);
    });
  if (type.kind === 'number') {
    return field(DECIMAL, (text, raw) => {
      if (isZero(text)) return 0;
      const filled = zeroFill ? raw.trimStart().replaceAll(' ', '0') : text;
      return numberIn(view, punch ? unpunch(filled, punch === 'ZPUNCHL') : filled, scale() ?? 0, point);
    });
  }
  if (type.kind === 'boolean') {
    return field(type, (text) => {
      const truth = isYes(text) || text === '1' ? 1 : isNo(text) || text === '0' ? 0 : truthOf(text.toUpperCase());
      return truth ?? view.refuse('VALUE', `'${text}' is neither YES nor NO`, 'YESSPELL and NOSPELL name other words.');
    });
  }
  const isPlain = !strip && !attributes.prefix && !attributes.suffix;
  return field(TEXT, isPlain ? (text) => text : (_, raw) => prefix() + trimmed(raw, strip) + suffix());
}

/** The least significant byte is first. */
function binaryNumber(bytes: Buffer, isInteger: boolean): number {
  if (isInteger) return bytes.readIntLE(0, bytes.length);
  return bytes.length === 4 ? bytes.readFloatLE() : bytes.readDoubleLE();
}

/** A BINARY or PACKED field. */
function encoded(binder: Binder, view: RecordView, attributes: Attributes, type: DataType, take: () => string): Expr {
  const isPacked = attributes.format === 'PACKED';
  const isFloat = type.kind === 'number' && type.scale === undefined;
  const isInteger = !isFloat && type.name !== 'NUMBER';
  const widths = isPacked ? [1, 2, 3, 4, 5, 6, 7, 8] : isInteger ? [1, 2, 4] : [4, 8];
  const scale = wholeSetting(binder, attributes.scale);
  const absent = attributes.naValue && binder.decimal(attributes.naValue);
  return derived(DECIMAL, [], () => {
    const { settings, origin } = view.file;
    if (!settings.binary) throw new DmlError(`a ${attributes.format} field needs a file that was opened as BINARY`);
    const bytes = Buffer.from(take(), 'latin1');
    if (!widths.includes(view.width)) view.refuse('WIDTH', `the WIDTH of this field is one of ${widths.join(', ')}`);
    if (bytes.length < view.width) view.refuse('POSITION', 'the field runs past the end of the record');
    view.value = bytes.toString('hex').replace(/../g, '\\x$&');
    if (!isPacked && BIG_ENDIAN.get(origin) && attributes.translation !== 'NOTRANSLATE') bytes.reverse();
    const number = isPacked ? Number(unpack(bytes)) : binaryNumber(bytes, isInteger);
    if (!Number.isFinite(number)) view.refuse('VALUE', `the bytes ${view.value} are not a number`);
    return number === absent?.read() ? NA : number / 10 ** (scale() ?? 0);
  });
}

function defaultWidth({ format }: Attributes, type: DataType): number | undefined {
  if (format !== 'BINARY') return format !== 'PACKED' && (type.dimension?.keyType ?? type) === ID ? 8 : undefined;
  return type.kind === 'boolean' ? 2 : type === SHORTDECIMAL || (type.name !== 'NUMBER' && type.scale === 0) ? 4 : 8;
}

/**
 * Reads a field each time it is read. `wanted` is its type unless an attribute gives one; where that is a dimension,
 * the field stays text, and `NA` is a name like any other.
 */
export function fieldExpr(binder: Binder, view: RecordView, attributes: Attributes, wanted: DataType): Expr {
  const { session } = binder;
  const isEncoded = attributes.format === 'BINARY' || attributes.format === 'PACKED';
  const natural = isEncoded && wanted.dimension ? INTEGER : wanted;
  const named = attributes.type === 'VNF' ? TEXT : attributes.type;
  const type = named === 'RAW DATE' ? INTEGER : (named ?? natural);
  const [start, space, width] = [attributes.start, attributes.space, attributes.width].map((syntax) =>
    wholeSetting(binder, syntax),
  );
  const fallback = defaultWidth(attributes, type);
  const take = (): string => {
    view.seek(start(), space());
    return view.take(width() ?? fallback);
  };
  const field = (isEncoded ? encoded : symbolic)(binder, view, attributes, type, take);
  const typed = type.dimension ? field : convert(session, field, type);
  const value = named === 'RAW DATE' ? rawDate(typed) : typed;
  return volatile(value.type, [], value.read);
}

/** Day 1 is the first of January 1900. */
function rawDate(days: Expr): Expr {
  return derived(DATE, [], () => {
    const count = days.read();
    return isNA(count) ? NA : fitDate(count as number, DATE);
  });
}
