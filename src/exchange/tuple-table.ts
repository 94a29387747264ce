// Numbers the distinct tuples of 32-bit integers from 0, as they are first met. An entry is the tuple's number + 1 and
// then the tuple itself, so a look-up reads one place in memory. The table is at most two thirds full.

/** A composite may keep it, and then has room for the next few tuples. */
function columnFor(count: number): Int32Array {
  return new Int32Array(Math.ceil(count * 1.125));
}

export class TupleTable {
  count = 0;
  /** The sum of what `warm` has read, which keeps the compiler from dropping the reads. */
  warmth = 0;
  private bits = 8;
  private entries: Int32Array;
  /** A column for each word of the tuples, while all have come by `append` and none is in the table. */
  private appended: Int32Array[] | undefined;

  constructor(readonly width: number) {
    this.entries = new Int32Array((width + 1) << this.bits);
  }

  /** Whether `append` may still be used. */
  get isUnsearched(): boolean {
    return this.count === 0 || this.appended !== undefined;
  }

  /** Takes the rows of some columns as tuples that are known to be new. `most` is how many there can be in all. */
  append(columns: readonly Int32Array[], most: number): void {
    this.appended ??= columns.map(() => columnFor(most));
    for (const [word, column] of columns.entries()) this.appended[word].set(column, this.count);
    this.count += columns[0].length;
  }

  /** The number of the tuple that starts at `at` in `words`. */
  add(words: Int32Array, at: number): number {
    if (this.appended) this.index(this.appended);
    const { entries, width } = this;
    let entry = this.entryOf(words, at);
    for (; entries[entry] !== 0; entry = entry + width + 1 === entries.length ? 0 : entry + width + 1) {
      let same = 0;
      while (same < width && entries[entry + 1 + same] === words[at + same]) same++;
      if (same === width) return entries[entry] - 1;
    }
    entries[entry] = ++this.count;
    for (let word = 0; word < width; word++) entries[entry + 1 + word] = words[at + word];
    if (this.count * 3 > 2 ** (this.bits + 1)) this.grow();
    return this.count - 1;
  }

  /** Brings the entries of some tuples into the cache. Those reads overlap, where the ones in `add` wait in turn. */
  warm(words: Int32Array, from: number, to: number): void {
    if (this.bits < 14) return;
    const { entries, width } = this;
    let sum = 0;
    for (let tuple = from; tuple < to; tuple++) sum ^= entries[this.entryOf(words, tuple * width)];
    this.warmth ^= sum;
  }

  /** For each word, its value in all the tuples in order. */
  columns(): Int32Array[] {
    const { entries, width, count } = this;
    if (this.appended) return this.appended.map((column) => column.subarray(0, count));
    const columns = Array.from({ length: width }, () => columnFor(count).subarray(0, count));
    for (let entry = 0; entry < entries.length; entry += width + 1) {
      if (entries[entry] === 0) continue;
      for (let word = 0; word < width; word++) columns[word][entries[entry] - 1] = entries[entry + 1 + word];
    }
    return columns;
  }

  /** By the top bits of the hash, so that growing writes the new table from one end to the other. */
  private entryOf(words: Int32Array, at: number): number {
    let hash = 0;
    for (let word = 0; word < this.width; word++) {
      hash = Math.imul(hash ^ words[at + word], 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    return (Math.imul(hash, 0x85ebca6b) >>> (32 - this.bits)) * (this.width + 1);
  }

  private index(columns: readonly Int32Array[]): void {
    const [{ count }, words] = [this, new Int32Array(this.width)];
    [this.appended, this.count] = [undefined, 0];
    for (let tuple = 0; tuple < count; tuple++) {
      for (let word = 0; word < words.length; word++) words[word] = columns[word][tuple];
      this.add(words, 0);
    }
  }

  private grow(): void {
    const [old, size] = [this.entries, this.width + 1];
    const entries = new Int32Array(old.length * 2);
    this.bits++;
    for (let from = 0; from < old.length; from += size) {
      if (old[from] === 0) continue;
      let entry = this.entryOf(old, from + 1);
      while (entries[entry] !== 0) entry = entry + size === entries.length ? 0 : entry + size;
      for (let word = 0; word < size; word++) entries[entry + word] = old[from + word];
    }
    this.entries = entries;
  }
}
