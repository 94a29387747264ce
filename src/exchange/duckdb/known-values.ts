// A number for each value of up to four words that has been met. A narrower value stands for itself with its last word
// repeated, so that one loop with no inner one serves every type. An entry is four words and the number + 1.
const ENTRY = 5;

function entryOf(entries: Int32Array, shift: number, a: number, b: number, c: number, d: number): number {
  const mixed =
    (Math.imul(a, 0x85ebca6b) + Math.imul(b, 0x2c1b3c6d) + Math.imul(c, 0x297a2d39) + Math.imul(d, 0x165667b1)) | 0;
  let entry = (Math.imul(mixed ^ (mixed >>> 15), 0x9e3779b1) >>> shift) * ENTRY;
  while (
    ((entries[entry] ^ a) | (entries[entry + 1] ^ b) | (entries[entry + 2] ^ c) | (entries[entry + 3] ^ d)) !== 0 &&
    entries[entry + 4] !== 0
  ) {
    entry = (entry + ENTRY) % entries.length;
  }
  return entry;
}

export class KnownValues {
  private count = 0;
  private shift: number;
  private entries: Int32Array;

  constructor(
    readonly width: number,
    expected = 0,
  ) {
    this.shift = Math.min(Math.clz32(expected * 3), 24);
    this.entries = new Int32Array(ENTRY * 2 ** (32 - this.shift));
  }

  /** Gives the rows from `from` on their numbers, and returns the first whose value has none. */
  recall(words: Int32Array, from: number, into: Int32Array): number {
    const { entries, shift, width } = this;
    const last = width - 1;
    const second = Math.min(1, last);
    const third = Math.min(2, last);
    for (let row = from, at = from * width; row < into.length; row++, at += width) {
      const entry = entryOf(entries, shift, words[at], words[at + second], words[at + third], words[at + last]);
      into[row] = entries[entry + 4] - 1;
      if (into[row] < 0) return row;
    }
    return into.length;
  }

  /** For a row whose value has no number yet. */
  note(words: Int32Array, row: number, number: number): void {
    if (++this.count * 3 > this.entries.length / ENTRY) this.grow();
    const [at, last] = [row * this.width, this.width - 1];
    this.enter(words[at], words[at + Math.min(1, last)], words[at + Math.min(2, last)], words[at + last], number + 1);
  }

  private enter(a: number, b: number, c: number, d: number, mark: number): void {
    const { entries } = this;
    const entry = entryOf(entries, this.shift, a, b, c, d);
    entries[entry] = a;
    entries[entry + 1] = b;
    entries[entry + 2] = c;
    entries[entry + 3] = d;
    entries[entry + 4] = mark;
  }

  private grow(): void {
    const old = this.entries;
    this.entries = new Int32Array(ENTRY * 2 ** (32 - --this.shift));
    for (let at = 0; at < old.length; at += ENTRY) {
      if (old[at + 4] !== 0) this.enter(old[at], old[at + 1], old[at + 2], old[at + 3], old[at + 4]);
    }
  }
}
