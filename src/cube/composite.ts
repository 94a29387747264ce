// The combinations of base values that hold data. Tuples are only ever appended, as one Int32 column per base, and a
// tuple's index is its slot in every variable over the composite. The hash table holds index + 1, and is at most half
// full.
import { product } from '../kernels/lanes.ts';
import { type Dimension, ranksOf } from './dimension.ts';
import type { Journal } from './journal.ts';
import { withRoom } from './members.ts';
import { Named } from './named.ts';
import { TupleIndex } from './tuple-index.ts';

/** Looking a tuple up costs about as much as scanning this many. */
const PROBE_COST = 4;

export class Composite extends Named {
  readonly kind = 'composite';
  /** The slot of each base in each tuple. Entries from `slotCount` on mean nothing. */
  readonly columns: Int32Array[];
  slotCount = 0;
  /** Goes up with every change, an undo included. */
  version = 0;
  /** Goes up when an undo takes tuples away. An index noted before that may since stand for another tuple, or none. */
  retractions = 0;
  /** The tuple that a loop has come to, which saves looking it up. */
  hint = -1;
  /** Tuples that MAINTAIN has deleted. They keep their index, hold only NA, and come back if added again. */
  readonly dropped = new Set<number>();
  private table: Int32Array = new Int32Array(16);
  private readonly probe: Int32Array;
  private grownIn = -1;
  private selected:
    | { version: number; lists: readonly Int32Array[]; tuples: Int32Array; index: TupleIndex }
    | undefined;

  /** The composite that a SPARSE list stands for has an empty name. */
  constructor(
    name: string,
    readonly bases: readonly Dimension[],
    private readonly journal: Journal,
  ) {
    super(name);
    this.columns = bases.map(() => new Int32Array(8));
    this.probe = new Int32Array(bases.length);
  }

  override get needs(): readonly Named[] {
    return this.bases;
  }

  /** The tuple of the bases' current values, or -1. */
  get current(): number {
    const slots = this.currentSlots();
    const hinted = this.hint >= 0 && this.hint < this.slotCount && this.holds(this.hint, slots);
    return hinted ? this.unlessDropped(this.hint) : this.find(slots);
  }

  /** Valid until the next call. */
  currentSlots(): Int32Array {
    for (let base = 0; base < this.bases.length; base++) this.probe[base] = this.bases[base].current;
    return this.probe;
  }

  find(slots: Int32Array): number {
    return this.unlessDropped(this.table[this.bucketOf(slots)] - 1);
  }

  /** The tuple, which is added if it is new. */
  add(slots: Int32Array): number {
    const bucket = this.bucketOf(slots);
    const known = this.table[bucket] - 1;
    if (known >= 0) {
      if (this.unlessDropped(known) < 0) this.toggle([known]);
      return known;
    }
    if (this.journal.keeping && this.grownIn !== this.journal.step) this.recordGrowth();
    const tuple = this.slotCount++;
    for (let base = 0; base < slots.length; base++) {
      this.columns[base] = withRoom(this.columns[base], tuple + 1);
      this.columns[base][tuple] = slots[base];
    }
    this.version++;
    if (this.slotCount * 2 > this.table.length) this.rehash();
    else this.table[bucket] = tuple + 1;
    return tuple;
  }

  /** Gives an empty composite its distinct tuples, past the journal. */
  restore(columns: readonly Int32Array[]): void {
    this.columns.splice(0, columns.length, ...columns);
    this.slotCount = columns[0].length;
    this.rehash();
  }

  /** Deletes distinct tuples, whose cells the caller has erased. */
  drop(tuples: Int32Array): void {
    this.toggle(tuples);
  }

  /**
   * The tuples whose every base value is in that base's list, in the order in which a dense loop over the lists would
   * meet them. The order is what makes a sparse sum equal a dense one to the last bit.
   */
  select(lists: readonly Int32Array[]): Int32Array {
    const { selected } = this;
    if (selected?.version === this.version && selected.lists.every((list, base) => list === lists[base])) {
      return selected.tuples;
    }
    if (product(lists.map(({ length }) => length)) * PROBE_COST < this.slotCount) return this.probeAll(lists);
    // An index pays only from the second selection on among the same tuples.
    const index = selected?.version === this.version ? selected.index : undefined;
    const few = index?.select(lists)?.filter((tuple) => !this.dropped.has(tuple));
    if (few) return few;
    let tuples: Int32Array = new Int32Array(this.slotCount);
    for (let tuple = 0; tuple < tuples.length; tuple++) tuples[tuple] = tuple;
    if (this.dropped.size > 0) tuples = tuples.filter((tuple) => !this.dropped.has(tuple));
    this.bases.forEach((dimension, base) => {
      tuples = sortByRank(tuples, this.columns[base], ranksOf(dimension, lists[base]), lists[base].length);
    });
    this.selected = {
      version: this.version,
      lists,
      tuples,
      index: index ?? new TupleIndex(this.bases, this.columns, this.slotCount),
    };
    return tuples;
  }

  private unlessDropped(tuple: number): number {
    return this.dropped.size > 0 && this.dropped.has(tuple) ? -1 : tuple;
  }

  private toggle(tuples: Iterable<number>): void {
    this.journal.apply(() => {
      for (const tuple of tuples) if (!this.dropped.delete(tuple)) this.dropped.add(tuple);
      this.version++;
    });
  }

  /** A composite with the same tuples, that can grow on its own. */
  copy(journal: Journal): Composite {
    const copy = new Composite('', this.bases, journal);
    for (const [base, column] of this.columns.entries()) copy.columns[base] = column.slice();
    for (const tuple of this.dropped) copy.dropped.add(tuple);
    return Object.assign(copy, { slotCount: this.slotCount, table: this.table.slice() });
  }

  /** `select` for lists with few combinations: it looks each up, and never scans the tuples. */
  private probeAll(lists: readonly Int32Array[]): Int32Array {
    const found: number[] = [];
    const slots = new Int32Array(lists.length);
    const visit = (base: number): void => {
      for (const slot of lists[base]) {
        slots[base] = slot;
        const tuple = base === 0 ? this.find(slots) : -1;
        if (base > 0) visit(base - 1);
        else if (tuple >= 0) found.push(tuple);
      }
    };
    visit(lists.length - 1);
    return Int32Array.from(found);
  }

  /** One record covers all that a step adds. Tuples leave the table last in, first out, so no probe chain breaks. */
  private recordGrowth(): void {
    let other = this.slotCount;
    const slots = new Int32Array(this.bases.length);
    this.grownIn = this.journal.step;
    const swap = (): void => {
      const count = this.slotCount;
      if (count > other) this.retractions++;
      while (this.slotCount > other) this.table[this.bucketOfTuple(--this.slotCount, slots)] = 0;
      while (this.slotCount < other) this.table[this.bucketOfTuple(this.slotCount, slots)] = ++this.slotCount;
      other = count;
      this.version++;
    };
    this.journal.record({ swap, bytes: 64, subject: this, absorb: () => true });
  }

  private holds(tuple: number, slots: Int32Array): boolean {
    for (let base = 0; base < slots.length; base++) if (this.columns[base][tuple] !== slots[base]) return false;
    return true;
  }

  /** The bucket that holds the tuple, or the empty one where it would go. */
  private bucketOf(slots: Int32Array): number {
    let hash = 0;
    for (let base = 0; base < slots.length; base++) {
      hash = Math.imul(hash ^ slots[base], 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    const mask = this.table.length - 1;
    let bucket = hash & mask;
    while (this.table[bucket] > 0 && !this.holds(this.table[bucket] - 1, slots)) bucket = (bucket + 1) & mask;
    return bucket;
  }

  private bucketOfTuple(tuple: number, slots: Int32Array): number {
    for (let base = 0; base < slots.length; base++) slots[base] = this.columns[base][tuple];
    return this.bucketOf(slots);
  }

  private rehash(): void {
    this.table = new Int32Array(Math.max(this.table.length, 2 ** Math.ceil(Math.log2(this.slotCount * 2))));
    const slots = new Int32Array(this.bases.length);
    for (let tuple = 0; tuple < this.slotCount; tuple++) this.table[this.bucketOfTuple(tuple, slots)] = tuple + 1;
  }
}

/** A stable counting sort that drops the tuples with no rank. */
export function sortByRank(tuples: Int32Array, column: Int32Array, ranks: Int32Array, rankCount: number): Int32Array {
  const starts = new Int32Array(rankCount + 2);
  for (let index = 0; index < tuples.length; index++) starts[ranks[column[tuples[index]]] + 2]++;
  starts[1] = 0;
  for (let rank = 2; rank < starts.length; rank++) starts[rank] += starts[rank - 1];
  const sorted = new Int32Array(starts[rankCount + 1]);
  for (let index = 0; index < tuples.length; index++) {
    const rank = ranks[column[tuples[index]]];
    if (rank >= 0) sorted[starts[rank + 1]++] = tuples[index];
  }
  return sorted;
}
