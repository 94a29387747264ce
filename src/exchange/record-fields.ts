// Cuts a record into fields, and reads the numbers that mainframe files hold.
import { DmlError } from '../errors/dml-error.ts';
import { type InputFile, MAX_RECORD_LENGTH } from './record-files.ts';

/** The fields of the file's present record. A quoted field may run on, and then takes in further lines. */
export function csvFields(file: InputFile, delimiter: string): string[] {
  let text = file.record ?? '';
  const firstLine = file.count;
  let whole = text;
  const fields: string[] = [];
  const pastBlanks = (from: number): number => {
    let index = from;
    while ((text[index] === ' ' || text[index] === '\t') && text[index] !== delimiter) index++;
    return index;
  };
  for (let at = 0; at <= text.length; at++) {
    const opening = pastBlanks(at);
    if (text[opening] !== '"') {
      const end = text.indexOf(delimiter, at);
      fields.push(text.slice(at, end < 0 ? undefined : end));
      at = end < 0 ? text.length : end;
      continue;
    }
    let field = '';
    for (at = opening + 1; ; ) {
      const quote = text.indexOf('"', at);
      field += text.slice(at, quote < 0 ? undefined : quote);
      if (quote < 0) {
        const more = field.length <= MAX_RECORD_LENGTH ? file.next() : undefined;
        if (more === undefined) throw new DmlError(`a quote that opens on line ${firstLine} is never closed`);
        whole += `\n${more}`;
        [text, at] = [more, 0];
      } else if (text[quote + 1] === '"') [field, at] = [`${field}"`, quote + 2];
      else {
        at = pastBlanks(quote + 1);
        break;
      }
    }
    if (at < text.length && text[at] !== delimiter) {
      throw new DmlError(`expected '${delimiter}' after the closing quote of field ${fields.length + 1}`);
    }
    fields.push(field);
  }
  file.record = whole;
  return fields;
}

const NUMBER = /-?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?/iy;

/** A structured record's fields are its quoted texts and its numbers. Two delimiters in a row hold a blank one. */
export function structuredFields(text: string, delimiter: string, opener: string, closer: string): string[] {
  const fields: string[] = [];
  let isEmpty = true;
  for (let at = 0; at < text.length; ) {
    NUMBER.lastIndex = at;
    const character = text[at];
    const number = character === delimiter ? undefined : NUMBER.exec(text)?.[0];
    if (character === opener) {
      const end = text.indexOf(closer, at + 1);
      if (end < 0) throw new DmlError(`field ${fields.length + 1} has no closing ${closer}`);
      fields.push(text.slice(at + 1, end));
      at = end + 1;
    } else if (number) {
      fields.push(number);
      at += number.length;
    } else {
      if (character === delimiter && isEmpty) fields.push('');
      at++;
    }
    isEmpty = character === delimiter && delimiter !== ' ';
  }
  return fields;
}

/** The digits and sign of packed decimal bytes, or undefined if they are not that. */
export function unpack(bytes: Buffer): string | undefined {
  const [, digits, sign] = /^(\d+)([a-f])$/.exec(bytes.toString('hex')) ?? [];
  return digits && ('bd'.includes(sign) ? `-${digits}` : digits);
}

const OVERPUNCHES = '{ABCDEFGHI}JKLMNOPQR';

/** A number whose first or last digit also carries its sign, with that digit and sign written out. */
export function unpunch(text: string, onLeft: boolean): string {
  const code = OVERPUNCHES.indexOf(text[onLeft ? 0 : text.length - 1]);
  if (code < 0) return text;
  return (code < 10 ? '' : '-') + (onLeft ? (code % 10) + text.slice(1) : text.slice(0, -1) + (code % 10));
}
