// The combinations of base values that hold data. Tuples are only ever appended, as one Int32 column per base, and a
// tuple's index is its slot in every variable over the composite. The hash table holds index + 1, is at most half
// full, and is made when a tuple is first looked up.
import { product } from '../kernels/lanes.ts';
import type { Memory } from '../kernels/memory.ts';
import type { Dimension } from './dimension.ts';
import { DroppedTuples } from './dropped-tuples.ts';
import { Journal } from './journal.ts';
import { withRoom } from './members.ts';
import { Named } from './named.ts';
import { Selections, type TupleCourse } from './selections.ts';
import { kept, NO_SLOTS, negativesIn, pick, sortedUnion, straightList } from './slot-lists.ts';
import { groupRows, plainKey } from './tuple-groups.ts';
import { compare, enter, firstCandidates, stir, stirColumn, TOGETHER, tally } from './tuple-hashing.ts';
import { scanFor } from './tuple-scan.ts';

/** Looking up this many combinations costs about as much as a pass over one tuple each. */
const RECTANGLE_COST = 8;

/** Making the table costs about as much as this many passes, each for under one in `FEW_PROBES` of the tuples. */
const MOST_SCANS = 6;
const FEW_PROBES = 8;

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
  /** Deleted tuples keep their index, hold only NA, and come back if added again. */
  readonly dropped = new DroppedTuples();
  /** It was made for one selection, and has all of it. */
  isAnswer = false;
  /** It is no variable's, and has had tuples appended that it may have had already. Looking one up finds only one of them. */
  mayRepeat = false;
  /** Called when its last variable has gone. */
  onUnused: (() => void) | undefined;
  private table: Int32Array = new Int32Array(16);
  /** How many tuples are in the table. */
  private hashed = 0;
  private readonly probe: Int32Array;
  /** For each base that has been asked about: how many of the first `counted` tuples hold each slot. */
  private censuses: { counts: Int32Array; counted: number }[] = [];
  private scans = 0;
  private grownIn = -1;
  private selections: Selections | undefined;
  /** While it has a holder, its arrays count against the memory budget. */
  private readonly holders = new Set<object>();
  private memory: Memory | undefined;
  private charged = 0;
  /** What a copy that has no holder yet must fit in. */
  private limit: Memory | undefined;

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

  /**
   * One in no workspace, of distinct tuples. If `lists` are given, they all lie in those, and with `isSorted` they are in
   * the order of a dense loop over them.
   */
  static of(
    bases: readonly Dimension[],
    columns: readonly Int32Array[],
    lists?: readonly Int32Array[],
    isSorted = true,
  ): Composite {
    const composite = new Composite('', bases, new Journal());
    composite.restore(columns);
    composite.isAnswer = lists !== undefined;
    if (lists) composite.selecting().assume(lists, isSorted);
    return composite;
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

  /** What its columns and its table take. */
  get bytes(): number {
    return (this.columns[0].length * this.columns.length + this.table.length) * 4;
  }

  /** How many tuples a pass must go over to select among these. */
  get weight(): number {
    return this.slotCount;
  }

  /** As a support: one that holds whatever the qualifiers come to, and so while the data that is read changes. */
  get steady(): Composite | undefined {
    return this;
  }

  /** Whether a tuple can be looked up without a pass over most of them first. */
  get isHashed(): boolean {
    return this.hashed * 2 >= this.slotCount;
  }

  /** How many tuples, dropped ones included, have one of these distinct slots of a base. */
  countIn(base: number, slots: Int32Array): number {
    const counts = this.countsOf(base);
    let count = 0;
    for (let index = 0; index < slots.length; index++) count += counts[slots[index]];
    return count;
  }

  /** By slot of a base, how many tuples have it. */
  countsOf(base: number): Int32Array {
    this.censuses[base] ??= { counts: NO_SLOTS, counted: 0 };
    const census = this.censuses[base];
    census.counts = withRoom(census.counts, this.bases[base].slotCount);
    for (; census.counted < this.slotCount; census.counted = Math.min(census.counted + TOGETHER, this.slotCount)) {
      tally(
        census.counts,
        this.columns[base].subarray(census.counted, Math.min(census.counted + TOGETHER, this.slotCount)),
      );
    }
    return census.counts;
  }

  /** Valid until the next call. */
  currentSlots(): Int32Array {
    for (let base = 0; base < this.bases.length; base++) this.probe[base] = this.bases[base].current;
    return this.probe;
  }

  find(slots: Int32Array): number {
    if (this.hashed < this.slotCount) {
      // Reading a total that has no tuple must not cost a table.
      if (!this.isHashed && slots.some((slot, base) => !(this.countsOf(base)[slot] > 0))) return -1;
      this.hash();
    }
    return this.unlessDropped(this.table[this.bucketOf(slots)] - 1);
  }

  /** The tuple, which is added if it is new. */
  add(slots: Int32Array): number {
    if (this.hashed < this.slotCount || this.slotCount * 2 === this.table.length) this.hash();
    const bucket = this.bucketOf(slots);
    const known = this.table[bucket] - 1;
    if (known >= 0) {
      if (this.unlessDropped(known) < 0) this.toggle(Int32Array.of(known));
      return known;
    }
    const tuple = this.slotCount;
    this.makeRoom(1);
    for (let base = 0; base < slots.length; base++) this.columns[base][tuple] = slots[base];
    this.version++;
    this.table[bucket] = this.hashed = ++this.slotCount;
    return tuple;
  }

  /** The tuple in each row of some columns, or -1. */
  findAll(columns: readonly Int32Array[]): Int32Array {
    const tuples = this.lookUp(columns);
    for (let at = 0; at < tuples.length && this.dropped.size > 0; at++) tuples[at] = this.unlessDropped(tuples[at]);
    return tuples;
  }

  /** As `add`, for each row of some columns. With `areDistinct`, no two rows are the same, and with `areNew` it has none. */
  addAll(columns: readonly Int32Array[], areDistinct = false, areNew = false): Int32Array {
    const tuples = areNew ? new Int32Array(columns[0].length).fill(-1) : this.lookUp(columns);
    if (this.dropped.size > 0) {
      const revived = kept(tuples, (tuple) => this.dropped.has(tuple));
      if (revived.length > 0) this.toggle(sortedUnion([revived]));
    }
    const rows = negativesIn(tuples);
    const { into, firsts } = areDistinct
      ? { into: straightList(rows.length), firsts: rows }
      : groupRows(
          rows,
          columns.map((column, base) => plainKey(column, this.bases[base].slotCount)),
        );
    for (let at = 0; at < rows.length; at++) tuples[rows[at]] = this.slotCount + into[at];
    this.append(firsts.length === tuples.length ? columns : columns.map((column) => pick(column, firsts)));
    return tuples;
  }

  /** Adds distinct tuples, and looks none up. Unless `mayRepeat`, it must not have them, even as dropped ones. */
  append(columns: readonly Int32Array[]): void {
    const count = columns[0].length;
    if (count === 0) return;
    this.makeRoom(count);
    for (const [base, column] of columns.entries()) this.columns[base].set(column, this.slotCount);
    this.slotCount += count;
    this.version++;
  }

  /** As `append` to an empty composite. It keeps the columns' whole buffers, which must be of one length, and nobody else's. */
  adopt(columns: readonly Int32Array[]): void {
    const whole = columns.map(({ buffer }) => new Int32Array(buffer));
    if (whole[0].length < this.columns[0].length) {
      // A redo may need the room that it has.
      this.append(columns);
      return;
    }
    this.charge((whole[0].length - this.columns[0].length) * whole.length * 4);
    this.columns.splice(0, whole.length, ...whole);
    this.makeRoom(0);
    this.slotCount = columns[0].length;
    this.version++;
  }

  /** Gives an empty composite its distinct tuples, past the journal. */
  restore(columns: readonly Int32Array[]): void {
    this.columns.splice(0, columns.length, ...columns);
    this.slotCount = columns[0].length;
    this.version++;
    this.charge(0);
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
    return this.selecting().course(lists, false).tuples;
  }

  /**
   * Those tuples as a course. A composite that only stands for the tuples of others gives a course along one that holds
   * them. With `anyOrder`, the caller's result does not depend on their order, which saves sorting them.
   */
  course(lists: readonly Int32Array[], anyOrder = false): TupleCourse {
    return this.selecting().course(lists, anyOrder);
  }

  /** Whether a loop over every combination of the lists, and so many cells in all, is cheaper than a course. */
  prefersRectangle(lists: readonly Int32Array[], _cells: number): boolean {
    return product(lists.map(({ length }) => length)) * RECTANGLE_COST < this.weight;
  }

  /** The combinations of some bases that occur in it, if it has a way of its own to find them. */
  over(_bases: readonly Dimension[]): Composite | undefined {
    return undefined;
  }

  /** A composite with the same tuples, that can grow on its own. */
  copy(journal: Journal, limit: Memory): Composite {
    const copy = new Composite('', this.bases, journal);
    copy.restore(this.columns.map((column) => column.slice(0, this.slotCount)));
    return Object.assign(copy, { dropped: this.dropped.copy(), table: this.table.slice(), hashed: this.hashed, limit });
  }

  /** As `copy`, with only some distinct tuples. */
  copyOf(tuples: Int32Array, limit = this.memory ?? this.limit): Composite {
    return Object.assign(
      Composite.of(
        this.bases,
        this.columns.map((column) => pick(column, tuples)),
      ),
      { limit },
    );
  }

  /** Refuses to go on unless so many tuples more, with a cell each and the room to work on them, would fit. */
  checkRoom(count: number): void {
    (this.memory ?? this.limit)?.check(count * (this.bases.length * 8 + 48));
  }

  hold(holder: object, memory: Memory): void {
    this.memory = memory;
    this.charge(0);
    this.holders.add(holder);
  }

  letGo(holder: object): void {
    if (!this.holders.delete(holder) || this.holders.size > 0) return;
    this.onUnused?.();
    this.memory?.refund(this.charged);
    [this.memory, this.charged, this.selections] = [undefined, 0, undefined];
  }

  /** Takes all tuples away, past the journal. */
  protected empty(): void {
    [this.table, this.hashed, this.censuses] = [new Int32Array(16), 0, []];
    this.retractions++;
    this.restore(this.bases.map(() => NO_SLOTS));
  }

  /** Counts what it takes now, and `more` that it is about to. */
  private charge(more: number): void {
    if (!this.memory) return;
    const bytes = this.bytes + more;
    if (bytes > this.charged) this.memory.charge(bytes - this.charged);
    else this.memory.refund(this.charged - bytes);
    this.charged = bytes;
  }

  private makeRoom(count: number): void {
    const { columns, slotCount } = this;
    if (slotCount + count > columns[0].length) {
      const room = Math.max(Math.ceil((slotCount + count) * 1.125), Math.ceil(slotCount * 1.5), 8);
      this.charge((room - columns[0].length) * columns.length * 4);
      for (const [base, column] of columns.entries()) {
        columns[base] = new Int32Array(room);
        columns[base].set(column);
      }
    }
    if (this.journal.keeping && this.grownIn !== this.journal.step) this.recordGrowth();
  }

  private selecting(): Selections {
    if (this.selections?.version !== this.version) this.selections = new Selections(this);
    return this.selections;
  }

  private unlessDropped(tuple: number): number {
    return this.dropped.has(tuple) ? -1 : tuple;
  }

  private toggle(tuples: Int32Array): void {
    this.journal.apply(() => {
      this.dropped.toggle(tuples);
      this.version++;
    });
  }

  /** One record covers all that a step adds. Tuples leave the table last in, first out, so no probe chain breaks. */
  private recordGrowth(): void {
    let other = this.slotCount;
    const slots = new Int32Array(this.bases.length);
    // Tuples that are undone are set aside, since a statement that then fails may write over them before a redo.
    let undone: Int32Array[] = [];
    this.grownIn = this.journal.step;
    const swap = (): void => {
      if (this.slotCount > other) this.retractions++;
      for (const [base, column] of undone.entries()) this.columns[base].set(column, this.slotCount);
      undone = this.slotCount > other ? this.columns.map((column) => column.slice(other, this.slotCount)) : [];
      this.censuses = [];
      while (this.hashed > other) {
        this.hashed--;
        for (let base = 0; base < slots.length; base++) slots[base] = this.columns[base][this.hashed];
        this.table[this.bucketOf(slots)] = 0;
      }
      [this.slotCount, other] = [other, this.slotCount];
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
    const { table } = this;
    let hash = 0;
    for (let base = 0; base < slots.length; base++) hash = stir(hash, slots[base]);
    const mask = table.length - 1;
    let bucket = hash & mask;
    while (table[bucket] > 0 && !this.holds(table[bucket] - 1, slots)) bucket = (bucket + 1) & mask;
    return bucket;
  }

  /** As `findAll`, with dropped tuples too. It checks each row's first candidate column by column. */
  private lookUp(columns: readonly Int32Array[]): Int32Array {
    const tuples = new Int32Array(columns[0].length);
    if (this.slotCount === 0 || tuples.length === 0) return tuples.fill(-1);
    if (!this.isHashed && tuples.length * FEW_PROBES < this.slotCount && this.scans++ < MOST_SCANS)
      return scanFor(
        this.columns,
        this.slotCount,
        columns,
        this.bases.map(({ slotCount }) => slotCount),
      );
    if (this.hashed < this.slotCount) this.hash();
    const slots = new Int32Array(columns.length);
    const work = new Int32Array(Math.min(TOGETHER, tuples.length));
    for (let from = 0; from < tuples.length; from += work.length) {
      const found = tuples.subarray(from, from + work.length);
      work.fill(0);
      for (const column of columns) stirColumn(work, column, from, found.length);
      firstCandidates(this.table, work, found);
      work.fill(0);
      for (const [base, column] of columns.entries()) compare(this.columns[base], found, column, from, work);
      for (let at = 0; at < found.length; at++) {
        if (work[at] === 0 || found[at] < 0) continue;
        for (let base = 0; base < slots.length; base++) slots[base] = columns[base][from + at];
        found[at] = this.table[this.bucketOf(slots)] - 1;
      }
    }
    return tuples;
  }

  /** Brings the table up to date, with room for one tuple more. */
  private hash(): void {
    const { slotCount } = this;
    if (slotCount * 2 >= this.table.length) {
      const length = 2 ** Math.ceil(Math.log2(slotCount * 2 + 1));
      this.charge((length - this.table.length) * 4);
      [this.table, this.hashed] = [new Int32Array(length).fill(0), 0];
    }
    const hashes = new Int32Array(Math.min(TOGETHER, slotCount - this.hashed));
    for (let from = this.hashed; from < slotCount; from += hashes.length) {
      const count = Math.min(hashes.length, slotCount - from);
      hashes.fill(0);
      for (const column of this.columns) stirColumn(hashes, column, from, count);
      enter(this.table, hashes, from, count);
    }
    this.hashed = slotCount;
  }
}
