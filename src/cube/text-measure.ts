// Positions in a text, counted in characters or in UTF-8 bytes. No cut ever falls inside a character: one of several
// bytes goes with the position of its first.

const NOT_PLAIN = /[^ -~]/;
const LINE_BREAK = 10;

/** A shorter text is quicker to read again than to remember. */
const LONG_TEXT = 200;

/** A place in a text, and the units before it. */
interface Walk {
  index: number;
  units: number;
  length?: number;
}

export class Measure {
  /** The latest long text, so that a loop over its positions does not count from the start each time. */
  private latest: { readonly text: string; readonly walk: Walk | undefined } | undefined;

  constructor(
    private readonly unit: 'character' | 'byte',
    private readonly countsBreaks: boolean,
  ) {}

  length(text: string): number {
    const walk = this.walkOver(text);
    if (!walk) return text.length;
    walk.length ??= this.unitsIn(text, 0, text.length);
    return walk.length;
  }

  /** The index in the string just past its first `count` units. */
  after(text: string, count: number): number {
    const walk = this.walkOver(text);
    if (!walk) return Math.max(0, Math.min(count, text.length));
    let { index, units } = walk;
    while (index > 0 && units >= count) units -= this.sizeOf(text.charCodeAt(--index));
    while (index < text.length && units < count) units += this.sizeOf(text.charCodeAt(index++));
    [walk.index, walk.units] = [index, units];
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
    const walk = index >= 0 && this.walkOver(text);
    if (!walk) return index + 1;
    walk.units += this.unitsIn(text, walk.index, index) - this.unitsIn(text, index, walk.index);
    walk.index = index;
    return walk.units + 1;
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

  /** Undefined where each index in the string is one unit. */
  private walkOver(text: string): Walk | undefined {
    if (text.length >= LONG_TEXT && this.latest?.text === text) return this.latest.walk;
    const walk = NOT_PLAIN.test(text) ? { index: 0, units: 0, length: undefined } : undefined;
    if (text.length >= LONG_TEXT) this.latest = { text, walk };
    return walk;
  }

  private unitsIn(text: string, from: number, to: number): number {
    let units = 0;
    for (let index = from; index < to; index++) units += this.sizeOf(text.charCodeAt(index));
    return units;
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
