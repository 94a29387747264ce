import type { Dimension } from './dimension.ts';
import { rankIn } from './slot-lists.ts';

/** The tuples that hold slot `s` are `tuples[starts[s]]` up to `tuples[starts[s + 1]]`. */
interface Postings {
  readonly starts: Int32Array;
  readonly tuples: Int32Array;
}

/** Sorting a tuple by comparisons costs about as much as passing over this many. */
const SORTING_COST = 32;

/** Finds the tuples under a few values of one base without a pass over all, as each round of a FOR loop must. */
export class TupleIndex {
  private readonly postings: Postings[] = [];

  /** It is good until a tuple is added or undone. */
  constructor(
    private readonly bases: readonly Dimension[],
    private readonly columns: readonly Int32Array[],
    private readonly count: number,
  ) {}

  /** As `Composite.select`, or undefined if the lists leave too many tuples. */
  select(lists: readonly Int32Array[]): Int32Array | undefined {
    const { bases, columns } = this;
    const shares = lists.map(({ length }, base) => length / bases[base].size);
    const narrowest = shares.indexOf(Math.min(...shares));
    if (!(shares[narrowest] * SORTING_COST <= 1)) return undefined;
    this.postings[narrowest] ??= this.post(narrowest);
    const { starts, tuples } = this.postings[narrowest];
    const found = Array.from(lists[narrowest], (slot) => tuples.subarray(starts[slot] ?? 0, starts[slot + 1] ?? 0));
    if (found.reduce((count, { length }) => count + length, 0) * SORTING_COST > this.count) return undefined;
    const rank = (tuple: number, base: number): number => rankIn(bases[base], lists[base], columns[base][tuple]);
    const kept = found
      .flatMap((list) => Array.from(list))
      .filter((tuple) => bases.every((_, base) => rank(tuple, base) >= 0));
    return Int32Array.from(kept).sort((one, other) => {
      let base = bases.length - 1;
      while (base > 0 && columns[base][one] === columns[base][other]) base--;
      return rank(one, base) - rank(other, base);
    });
  }

  private post(base: number): Postings {
    const column = this.columns[base];
    const starts = new Int32Array(this.bases[base].slotCount + 2);
    for (let tuple = 0; tuple < this.count; tuple++) starts[column[tuple] + 2]++;
    for (let slot = 2; slot < starts.length; slot++) starts[slot] += starts[slot - 1];
    const tuples = new Int32Array(this.count);
    for (let tuple = 0; tuple < this.count; tuple++) tuples[starts[column[tuple] + 1]++] = tuple;
    return { starts, tuples };
  }
}
