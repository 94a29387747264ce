// One variable's values in the sets of totals over its composite. Its other axes stay as they are. A few writes are
// carried into each set when it is next needed, and many make it start afresh.
import { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { Layout, type Region } from '../../cube/layout.ts';
import { pick } from '../../cube/slot-lists.ts';
import { basesOf, type Variable, type Watcher } from '../../cube/variable.ts';
import { EXACT_LIMIT } from '../../kernels/arithmetic.ts';
import { product } from '../../kernels/lanes.ts';
import type { Machine } from '../../kernels/machine.ts';
import { FOLDS, type FreeFold } from '../../kernels/regroup.ts';
import { Shelf } from './cache.ts';
import { type Block, foldAll, foldAxis, holdsAny, magnitudeOf, type Turn } from './folds.ts';
import type { Fan, Grains } from './grains.ts';
import type { TupleSet } from './tuple-set.ts';
import { TupleSets } from './tuple-sets.ts';
import { offsetOf, WriteLog, type Writes } from './writes.ts';

const MOST_BLOCKS = 64;
/** Carrying a write into the sets costs about as much as passing over this many cells. */
const WRITE_COST = 64;
const FEW_WRITES = 256;

/** Whether a variable has a value at any of these slots of a dimension. */
export function holdsAt(variable: Variable, dimension: Dimension, slots: Int32Array): boolean {
  const layout = variable.fit();
  const axis = variable.axes.findIndex((own) => basesOf(own).includes(dimension));
  const own = variable.axes[axis];
  const block = { layout, cells: variable.cells as Float64Array };
  if (!variable.cells || slots.length === 0) return false;
  if (!(own instanceof Composite)) return holdsAny(block, axis, slots);
  const base = own.bases.indexOf(dimension);
  const lists = own.bases.map(({ members }) => members.order).with(base, slots);
  return own.countIn(base, slots) > 0 && holdsAny(block, axis, own.course(lists, true).tuples);
}

/** An axis of `size` classes, and the fan from those. */
interface Split {
  readonly size: number;
  readonly fan: Fan;
}

class Folded {
  constructor(
    readonly set: TupleSet,
    readonly fold: FreeFold,
    public block: Block,
  ) {}

  get bytes(): number {
    return this.block.cells.byteLength;
  }
}

export class SetValues implements Watcher {
  private readonly machine: Machine;
  private readonly axis: number;
  private readonly composite: Composite;
  private readonly shelf: Shelf<Folded>;
  private sets: TupleSets;
  /** The variable's layout when it last started afresh. Only the composite's axis has grown since. */
  private layout: Layout;
  private readonly log: WriteLog;
  private bound: number | undefined;
  /** The hierarchies under which no total is known to be stored. */
  private onlyLeaves: readonly Grains[] | undefined;

  private constructor(private readonly variable: Variable) {
    this.machine = variable.resources.machine;
    this.axis = variable.axes.findIndex((axis) => axis instanceof Composite);
    this.log = new WriteLog(this.axis);
    this.composite = variable.axes[this.axis] as Composite;
    this.shelf = new Shelf(this.machine.memory, MOST_BLOCKS);
    this.sets = TupleSets.of(this.composite, this.machine);
    this.layout = variable.layout;
    variable.watchers.push(this);
  }

  /** For a variable with one composite, and with cells. `dimensions` are its own under the hierarchies in use. */
  static of(variable: Variable, dimensions: readonly Grains[]): SetValues {
    const values = variable.watchers.find((watcher) => watcher instanceof SetValues) ?? new SetValues(variable);
    values.catchUp(dimensions);
    return values;
  }

  /** No sum of its cells is larger. It is Infinity if a cell is not whole. */
  get magnitude(): number {
    this.bound ??= magnitudeOf(this.own.cells);
    return this.bound;
  }

  /** Whether some total has a value of its own. */
  holdsTotals(dimensions: readonly Grains[]): boolean {
    if (this.onlyLeaves?.every((grains, at) => grains === dimensions[at])) return false;
    const holds = dimensions.some(({ dimension, totals }) => holdsAt(this.variable, dimension, totals));
    this.onlyLeaves = holds ? undefined : dimensions;
    return holds;
  }

  /** Its values in a set. With `isStored`, they leave the cache last. */
  in(set: TupleSet, fold: FreeFold, isStored?: boolean): Block {
    const { source } = set;
    if (!source) return this.own;
    set.catchUp();
    let folded = this.shelf.items.find((other) => other.set === set && other.fold === fold);
    if (folded) this.makeRoom(folded);
    else {
      const below = this.in(source, fold);
      const { extents } = below.layout;
      const turn = { axis: this.axis, extents, fan: { ...set.link, count: set.size + (set.size >> 3) } };
      const layout = new Layout(extents.with(this.axis, turn.fan.count));
      const cells = this.machine.memory.forCaller(layout.size);
      foldAxis(this.machine.pool, below, turn, fold, cells);
      folded = new Folded(set, fold, { cells, layout });
    }
    return this.shelf.put(folded, isStored).block;
  }

  /**
   * Its values from a set on, in an array of the allocator's. `steps` lead along the composite, and then `split` makes
   * several axes of that one. `fans` has one for each of the other axes.
   */
  along(
    set: TupleSet,
    steps: readonly Fan[],
    split: readonly Split[],
    fans: readonly Fan[],
    fold: FreeFold,
  ): Float64Array {
    const { axis } = this;
    const start = this.in(set, fold);
    // What shrinks the block most goes first.
    const growthOf = ({ axis, fan }: Omit<Turn, 'extents'>): number => fan.count / start.layout.extents[axis];
    const others = fans
      .map((fan, at) => ({ axis: at < axis ? at : at + 1, fan }))
      .sort((a, b) => growthOf(a) - growthOf(b));
    const early = others.filter((turn) => growthOf(turn) < growthOf({ axis, fan: steps[0] }));
    const whole = [...early, ...steps.map((fan) => ({ axis, fan })), ...others.slice(early.length)];
    const parts = split
      .map(({ size, fan }, at) => ({ axis: axis + at, fan, size }))
      .filter(({ size, fan }) => size !== 1 || fan.count !== 1)
      .sort((a, b) => a.fan.count / a.size - b.fan.count / b.size);
    const turns: Turn[] = [];
    let { extents } = start.layout;
    for (const [index, turn] of [...whole, ...parts].entries()) {
      if (index === whole.length) extents = extents.toSpliced(axis, 1, ...split.map(({ size }) => size));
      turns.push({ ...turn, extents });
      extents = extents.with(turn.axis, turn.fan.count);
    }
    return foldAll(this.machine, start, turns, fold);
  }

  cell(offset: number): void {
    if (this.mayNote(1))
      this.log.addCell(this.variable.cells as Float64Array | undefined, this.variable.layout, offset);
  }

  region(region: Region): void {
    const count = product(region.sizes);
    if (!this.mayNote(count === region.layout.size ? Infinity : count)) return;
    this.log.addRegion(this.variable.cells as Float64Array | undefined, region);
  }

  dispose(): void {
    this.reset();
  }

  private get own(): Block {
    return { layout: this.variable.fit(), cells: this.variable.cells as Float64Array, isOwn: true };
  }

  /** Whether there is something to carry so many more writes into. If they are too many, it starts afresh. */
  private mayNote(count: number): boolean {
    if (this.bound === undefined && !this.onlyLeaves && this.shelf.isEmpty) return false;
    if (this.log.count + count <= FEW_WRITES + this.variable.layout.size / WRITE_COST && this.hasSamePlanes())
      return true;
    this.reset();
    return false;
  }

  private hasSamePlanes(): boolean {
    return this.variable.layout.extents.every(
      (extent, axis) => axis === this.axis || extent === this.layout.extents[axis],
    );
  }

  private reset(): void {
    this.shelf.clear();
    this.log.clear();
    [this.bound, this.onlyLeaves] = [undefined, undefined];
  }

  private catchUp(dimensions: readonly Grains[]): void {
    const { variable, shelf, own, onlyLeaves } = this;
    const sets = TupleSets.of(this.composite, this.machine);
    if (sets !== this.sets || !this.hasSamePlanes()) this.reset();
    [this.sets, this.layout] = [sets, own.layout];
    if (this.log.count === 0) return;
    const writes = this.log.take(own);
    if (onlyLeaves && this.reachesTotal(writes, onlyLeaves)) this.onlyLeaves = undefined;
    // What has left is not taken off, so that this bounds every sum on the way from the old values to the new.
    const bound = (this.bound ?? Number.NaN) + magnitudeOf(writes.after);
    const isExact = bound <= EXACT_LIMIT;
    // A fraction that is still there keeps the sums from being exact, and that needs no second look.
    const staysInexact = this.bound === Infinity && magnitudeOf(writes.before) < Infinity;
    this.bound = isExact || staysInexact ? bound : undefined;
    const bases = this.composite.bases.map((base) => dimensions[variable.dimensions.indexOf(base)]);
    const located = new Map([[sets.own, writes.tuples]]);
    const tuplesIn = (set: TupleSet): Int32Array => {
      if (!located.has(set)) located.set(set, set.above(tuplesIn(set.source as TupleSet)));
      return located.get(set) as Int32Array;
    };
    // A set comes after the one that it is made from, which settles its doubts.
    const depthOf = ({ source }: TupleSet): number => (source ? depthOf(source) + 1 : 0);
    const [pending, carried] = [shelf.items.sort((a, b) => depthOf(a.set) - depthOf(b.set)), new Set<Folded>()];
    try {
      for (const folded of pending) {
        const { set, fold } = folded;
        if ((fold === 'sum' && !isExact) || !set.adopt(bases)) continue;
        set.catchUp();
        this.makeRoom(folded);
        const tuples = tuplesIn(set);
        const doubtful = writes.carry(this.machine.pool, folded.block, fold, tuples);
        const source =
          set.source === sets.own
            ? own
            : [...carried].find((one) => one.set === set.source && one.fold === fold)?.block;
        if (source) writes.settle(set, folded.block, source, fold, tuples, doubtful);
        if (source || doubtful.length === 0) carried.add(folded);
      }
    } finally {
      for (const folded of pending) if (!carried.has(folded)) shelf.remove(folded);
    }
  }

  private reachesTotal({ tuples, planes }: Writes, dimensions: readonly Grains[]): boolean {
    const { variable, composite, layout, axis } = this;
    return dimensions.some((grains, at) => {
      const base = composite.bases.indexOf(grains.dimension);
      if (base >= 0)
        return composite.countIn(base, grains.totals) > 0 && grains.hasTotalIn(pick(composite.columns[base], tuples));
      return [...new Set(planes ?? [0])].some((plane) =>
        grains.isTotal(variable.slotsAt(offsetOf(layout, axis, 0, plane))[at]),
      );
    });
  }

  private makeRoom(folded: Folded): void {
    const { cells, layout } = folded.block;
    if (layout.extents[this.axis] >= folded.set.size) return;
    const roomy = new Layout(layout.extents.with(this.axis, Math.ceil(folded.set.size * 1.125)));
    const block = { cells: new Float64Array(roomy.size).fill(FOLDS[folded.fold].empty), layout: roomy };
    const [from, to] = [layout, roomy].map(({ extents }) => product(extents.slice(0, this.axis + 1)));
    for (let slab = 0; slab * from < cells.length; slab++)
      block.cells.set(cells.subarray(slab * from, (slab + 1) * from), slab * to);
    folded.block = block;
  }
}
