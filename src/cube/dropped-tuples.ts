import { withRoom } from './members.ts';
import { kept, NO_SLOTS } from './slot-lists.ts';

/** The tuples of a composite that MAINTAIN has deleted, as a bit each. A Set would hold no more than 2^24. */
export class DroppedTuples {
  size = 0;
  private bits: Int32Array = NO_SLOTS;

  has(tuple: number): boolean {
    return tuple >>> 5 < this.bits.length && ((this.bits[tuple >>> 5] >>> tuple) & 1) === 1;
  }

  /** Those of some tuples that are not dropped. */
  sift(tuples: Int32Array): Int32Array {
    return this.size > 0 ? kept(tuples, (tuple) => !this.has(tuple)) : tuples;
  }

  /** Brings back each of some distinct tuples that is dropped, and drops each that is not. */
  toggle(tuples: Int32Array): void {
    for (const tuple of tuples) {
      this.size += this.has(tuple) ? -1 : 1;
      this.bits = withRoom(this.bits, (tuple >>> 5) + 1);
      this.bits[tuple >>> 5] ^= 1 << tuple;
    }
  }

  copy(): DroppedTuples {
    return Object.assign(new DroppedTuples(), { size: this.size, bits: this.bits.slice() });
  }
}
