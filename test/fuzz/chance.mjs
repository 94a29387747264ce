import { createHash } from 'node:crypto';

/** Random choices that follow from a seed alone. */
export class Chance {
  constructor(seed) {
    this.state = createHash('sha256').update(seed).digest().readInt32LE() || 1;
  }

  below(count) {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return Math.floor(((this.state >>> 0) / 2 ** 32) * count);
  }

  oneIn(count) {
    return this.below(count) === 0;
  }

  pick(list) {
    return list[this.below(list.length)];
  }

  /** From one to `most` results. */
  some(most, make) {
    return Array.from({ length: 1 + this.below(most) }, make);
  }
}
