// Positions in a text, counted in characters or in UTF-8 bytes. No cut ever falls inside a character: one of several
// bytes goes with the position of its first.

const NOT_PLAIN = /[^ -~]/;
const LINE_BREAK = 10;

export class Measure {
  constructor(
    private readonly unit: 'character' | 'byte',
    private readonly countsBreaks: boolean,
  ) {}

  length(text: string): number {
    if (!NOT_PLAIN.test(text)) return text.length;
    let length = 0;
    for (let index = 0; index < text.length; index++) length += this.sizeOf(text.charCodeAt(index));
    return length;
  }

  /** The index in the string just past its first `count` units. */
  after(text: string, count: number): number {
    if (!NOT_PLAIN.test(text)) return Math.max(0, Math.min(count, text.length));
    let index = 0;
    for (let left = count; left > 0 && index < text.length; index++) left -= this.sizeOf(text.charCodeAt(index));
    return isSecondHalf(text.charCodeAt(index)) ? index + 1 : index;
  }

  /** The index in the string of the unit at a position, counting from 1. */
  at(text: string, position: number): number {
    let index = this.after(text, position - 1);
    while (position > 1 && !this.countsBreaks && text.charCodeAt(index) === LINE_BREAK) index++;
    return index;
  }

  /** The position of what stands at an index in the string; 0 for the index -1. */
  positionOf(text: string, index: number): number {
    return index < 0 ? 0 : this.length(text.slice(0, index)) + 1;
  }

  extract(text: string, position: number, length: number): string {
    return text.slice(this.at(text, position), this.after(text, position - 1 + length));
  }

  /** The text with `length` units from a position taken out, and `inserted` in their place. */
  splice(text: string, position: number, length: number, inserted: string): string {
    if (length === 0) {
      const index = this.after(text, position - 1);
      return text.slice(0, index) + inserted + text.slice(index);
    }
    const start = this.at(text, position);
    return text.slice(0, start) + inserted + text.slice(Math.max(start, this.after(text, position - 1 + length)));
  }

  /** The text with blanks after it, up to a length. */
  padded(text: string, length: number): string {
    return text + ' '.repeat(Math.max(0, length - this.length(text)));
  }

  private sizeOf(code: number): number {
    if (code === LINE_BREAK) return this.countsBreaks ? 1 : 0;
    if (isSecondHalf(code)) return 0;
    if (this.unit === 'character' || code < 0x80) return 1;
    return code < 0x800 ? 2 : code >= 0xd800 && code < 0xdc00 ? 4 : 3;
  }
}

function isSecondHalf(code: number): boolean {
  return code >= 0xdc00 && code < 0xe000;
}

// The functions that came from Express pass over line breaks, and those that came from SQL count them.
export const LINE_CHARACTERS = new Measure('character', false);
export const LINE_BYTES = new Measure('byte', false);
export const CHARACTERS = new Measure('character', true);
export const BYTES = new Measure('byte', true);
