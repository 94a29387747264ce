// A set of totals over a composite, without their values, which lets all its variables share it. It has a grain for
// each base, and is made from a finer set, down to the composite itself.
import type { Composite } from '../../cube/composite.ts';
import { withRoom } from '../../cube/members.ts';
import { NO_SLOTS, pick, straightList } from '../../cube/slot-lists.ts';
import { groupRows } from '../../cube/tuple-groups.ts';
import { product } from '../../kernels/lanes.ts';
import type { Fan, Grain, Grains } from './grains.ts';

export function mostTuplesOf(grains: readonly Grain[]): number {
  return product(grains.map(({ size }) => size));
}

export function servesAll(grains: readonly Grain[], wanted: readonly Grain[]): boolean {
  return grains.every((grain, base) => grain.serves(wanted[base]));
}

function listMarked(into: Int32Array, marks: Uint8Array, first: number, found: number[]): void {
  for (let at = 0; at < into.length; at++) if (marks[into[at] + 1] === 1) found.push(first + at);
}

export class TupleSet {
  /** For each of the first `linked` tuples of the source, its tuple here, or -1 if it has a total or a deleted value. */
  private into: Int32Array = NO_SLOTS;
  /** The same for the tuples past those of `into`, which would cost too much to copy for the sake of a few. */
  private later: Int32Array = NO_SLOTS;
  private linked = 0;

  /** Its tuples are of the heads of classes. With no source, they are the variables' own. */
  constructor(
    readonly composite: Composite,
    public grains: readonly Grain[],
    readonly source?: TupleSet,
  ) {}

  get size(): number {
    return this.composite.slotCount;
  }

  get bytes(): number {
    return this.composite.bytes + this.into.byteLength + this.later.byteLength;
  }

  get everyTuple(): Int32Array {
    return straightList(this.size);
  }

  get link(): Fan {
    if (this.linked > this.into.length) {
      const all = new Int32Array(this.linked);
      all.set(this.into);
      all.set(this.later.subarray(0, this.linked - this.into.length), this.into.length);
      [this.into, this.later] = [all, NO_SLOTS];
    }
    return { from: straightList(this.linked), into: this.into, count: this.size };
  }

  /** Its tuple for each of some of its source's, or -1. */
  above(tuples: Int32Array): Int32Array {
    const { into, later } = this;
    const found = new Int32Array(tuples.length);
    for (let at = 0; at < tuples.length; at++) {
      const below = tuples[at];
      found[at] = below < 0 ? -1 : below < into.length ? into[below] : later[below - into.length];
    }
    return found;
  }

  /** The tuples of its source that go into some of its own. */
  below(tuples: Iterable<number>): Int32Array {
    const marks = new Uint8Array(this.size + 1);
    for (const tuple of tuples) marks[tuple + 1] = 1;
    const found: number[] = [];
    listMarked(this.into, marks, 0, found);
    listMarked(this.later.subarray(0, this.linked - this.into.length), marks, this.into.length, found);
    return Int32Array.from(found);
  }

  /** Whether it holds under these hierarchies, as it does if they have only gained values. It then takes them on. */
  adopt(dimensions: readonly Grains[]): boolean {
    if (!this.source) return true;
    const grains = this.grains.map((grain, base) => dimensions[base].adopt(grain));
    if (!grains.every((grain) => grain !== undefined) || !this.source.adopt(dimensions)) return false;
    if (!servesAll(this.source.grains, grains)) return false;
    this.grains = grains;
    return true;
  }

  /** Takes in the tuples that its source has gained, which may be `expected` to make so many here. */
  catchUp(expected = 0): void {
    const { source, grains, linked, composite } = this;
    source?.catchUp();
    if (!source || linked === source.size) return;
    const { columns } = source.composite;
    let rows = straightList(source.size);
    if (linked > 0) rows = rows.subarray(linked);
    for (const [base, { ranks, grains: own }] of grains.entries()) {
      if (source.source || source.composite.countIn(base, own.leaves.heads) === source.size) continue;
      rows = rows.filter((row) => ranks[columns[base][row]] >= 0);
    }
    const keys = grains.map(({ ranks, size }, base) => ({ column: columns[base], ranks, size }));
    const { into, firsts } = groupRows(rows, keys, expected);
    const heads = grains.map((grain, base) => grain.toHeads(pick(columns[base], firsts)));
    if (linked === 0 && rows.length === source.size) {
      composite.append(heads);
      this.into = into;
    } else {
      const tuples = composite.addAll(heads, true);
      const first = this.into.length;
      this.later = withRoom(this.later, source.size - first).fill(-1, linked - first);
      for (let at = 0; at < rows.length; at++) this.later[rows[at] - first] = tuples[into[at]];
    }
    this.linked = source.size;
  }
}
