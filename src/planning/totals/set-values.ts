// One variable's values in the sets of totals over its composite. Its other axes stay as they are. A few writes are
// carried into each set when it is next needed, and many make it start afresh.
import { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { copyWalk, Layout, type Region } from '../../cube/layout.ts';
import { isNA, NA } from '../../cube/types.ts';
import { basesOf, type Variable, type Watcher } from '../../cube/variable.ts';
import { EXACT_LIMIT } from '../../kernels/arithmetic.ts';
import { offsetAt, product } from '../../kernels/lanes.ts';
import type { Machine } from '../../kernels/machine.ts';
import { FOLDS, type FreeFold } from '../../kernels/regroup.ts';
import { Shelf } from './cache.ts';
import { type Block, foldAxis, holdsAny, magnitudeOf, type Turn } from './folds.ts';
import type { Fan, Grains } from './grains.ts';
import type { TupleSet } from './tuple-set.ts';
import { TupleSets } from './tuple-sets.ts';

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
  /** What the cells that have been written since held before, by `tuple * planes + plane`. */
  private readonly written = new Map<number, number>();
  private bound: number | undefined;
  /** The hierarchies under which no total is known to be stored. */
  private onlyLeaves: readonly Grains[] | undefined;

  private constructor(private readonly variable: Variable) {
    this.machine = variable.resources.machine;
    this.axis = variable.axes.findIndex((axis) => axis instanceof Composite);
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
      const allocate = (length: number): Float64Array => this.machine.memory.forCaller(length);
      folded = new Folded(
        set,
        fold,
        foldAxis(this.machine.pool, this.in(source, fold), { axis: this.axis, fan: set.link }, fold, allocate),
      );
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
    const { memory, pool } = this.machine;
    const start = this.in(set, fold);
    // What shrinks the block most goes first.
    const growthOf = ({ axis, fan }: Turn): number => fan.count / start.layout.extents[axis];
    const others = fans
      .map((fan, at) => ({ axis: at < axis ? at : at + 1, fan }))
      .sort((a, b) => growthOf(a) - growthOf(b));
    const early = others.filter((turn) => growthOf(turn) < growthOf({ axis, fan: steps[0] }));
    const whole = [...early, ...steps.map((fan) => ({ axis, fan })), ...others.slice(early.length)];
    const parts = split
      .map(({ size, fan }, at) => ({ axis: axis + at, fan, size }))
      .filter(({ size, fan }) => size !== 1 || fan.count !== 1)
      .sort((a, b) => a.fan.count / a.size - b.fan.count / b.size);
    let block = start;
    try {
      for (const [index, turn] of [...whole, ...parts].entries()) {
        const { cells, layout } = block;
        const extents =
          index === whole.length ? layout.extents.toSpliced(axis, 1, ...split.map(({ size }) => size)) : undefined;
        const isLast = index === whole.length + parts.length - 1;
        block = foldAxis(
          pool,
          extents ? { cells, layout: new Layout(extents) } : block,
          { ...turn, isLast },
          fold,
          (length) => memory.allocate(length),
        );
        if (cells !== start.cells) memory.release(cells);
      }
    } catch (error) {
      if (block !== start) memory.release(block.cells);
      throw error;
    }
    return block.cells;
  }

  cell(offset: number): void {
    const { variable, written, layout, axis } = this;
    if (this.bound === undefined && !this.onlyLeaves && this.shelf.isEmpty) return;
    if (written.size > this.mostWrites || !this.hasSamePlanes()) {
      this.reset();
      return;
    }
    const [run, tuples] = [layout.strides[axis], variable.layout.extents[axis]];
    const line = Math.floor(offset / run);
    const key = (line % tuples) * this.planes + Math.floor(line / tuples) * run + (offset % run);
    if (!written.has(key)) written.set(key, (variable.cells?.[offset] ?? NA) as number);
  }

  region(region: Region): void {
    const count = product(region.sizes);
    if (count > this.mostWrites || count === region.layout.size) this.reset();
    else for (let index = 0; index < count; index++) this.cell(offsetAt(region, region.sizes, index));
  }

  dispose(): void {
    this.reset();
    if (this.variable.removed) this.sets.clear();
  }

  private get own(): Block {
    return { layout: this.variable.fit(), cells: this.variable.cells as Float64Array, isOwn: true };
  }

  private get planes(): number {
    return product(this.layout.extents.with(this.axis, 1));
  }

  private get mostWrites(): number {
    return FEW_WRITES + this.variable.layout.size / WRITE_COST;
  }

  private hasSamePlanes(): boolean {
    return this.variable.layout.extents.every(
      (extent, axis) => axis === this.axis || extent === this.layout.extents[axis],
    );
  }

  private reset(): void {
    this.shelf.clear();
    this.written.clear();
    [this.bound, this.onlyLeaves] = [undefined, undefined];
  }

  private catchUp(dimensions: readonly Grains[]): void {
    const { variable, written, shelf, axis } = this;
    const { cells, layout } = this.own;
    const sets = TupleSets.of(this.composite, this.machine);
    if (sets !== this.sets || !this.hasSamePlanes()) this.reset();
    [this.sets, this.layout] = [sets, layout];
    if (written.size === 0) return;
    const [run, { planes }] = [layout.strides[axis], this];
    const writes = Array.from(written, ([key, old]): Write => {
      const [tuple, plane] = [Math.floor(key / planes), key % planes];
      const [inner, outer] = [plane % run, Math.floor(plane / run)];
      const offset = (outer * layout.extents[axis] + tuple) * run + inner;
      return { tuple, inner, outer, offset, old, value: cells[offset] };
    }).filter(({ old, value }) => !Object.is(old, value));
    written.clear();
    const { onlyLeaves } = this;
    const isAtTotal = ({ offset }: Write): boolean =>
      variable.slotsAt(offset).some((slot, at) => onlyLeaves?.[at].isTotal(slot));
    if (onlyLeaves && writes.some(isAtTotal)) this.onlyLeaves = undefined;
    // What has left is not taken off, so that this bounds every sum on the way from the old values to the new.
    const added = magnitudeOf(Float64Array.from(writes, ({ value }) => value));
    const isExact = this.bound !== undefined && this.bound + added <= EXACT_LIMIT;
    // A fraction that is still there keeps the sums from being exact, and that needs no second look.
    const staysInexact = this.bound === Infinity && writes.every(({ old }) => isNA(old) || Number.isInteger(old));
    this.bound = isExact || staysInexact ? (this.bound as number) + added : undefined;
    const bases = this.composite.bases.map((base) => dimensions[variable.dimensions.indexOf(base)]);
    const [pending, carried] = [shelf.items, new Set<Folded>()];
    try {
      for (const folded of pending) {
        if ((isExact || folded.fold !== 'sum') && folded.set.adopt(bases) && this.carry(folded, writes))
          carried.add(folded);
      }
    } finally {
      for (const folded of pending) if (!carried.has(folded)) shelf.remove(folded);
    }
  }

  /** It fails where a total may have lost its last value, or its least or greatest one. */
  private carry(folded: Folded, writes: readonly Write[]): boolean {
    const { set, fold } = folded;
    set.catchUp();
    this.makeRoom(folded);
    const { cells, layout } = folded.block;
    const [run, tuples] = [layout.strides[this.axis], layout.extents[this.axis]];
    const doubtful: number[] = [];
    for (const { tuple, inner, outer, old, value } of writes) {
      const own = set.locate(tuple);
      if (own < 0) continue;
      const offset = (outer * tuples + own) * run + inner;
      const held = cells[offset];
      if (fold === 'count') cells[offset] = held + Number(isNA(old)) - Number(isNA(value)) || FOLDS.count.empty;
      else if (fold === 'sum') {
        cells[offset] = held - (old || 0) + (value || 0);
        if (isNA(value)) doubtful.push(offset);
      } else if (old === held) return false;
      else if (fold === 'least' ? value < held : value > held) cells[offset] = value;
    }
    return doubtful.every((offset) => cells[offset] !== 0);
  }

  private makeRoom(folded: Folded): void {
    const { cells, layout } = folded.block;
    if (layout.extents[this.axis] >= folded.set.size) return;
    const roomy = new Layout(layout.extents.with(this.axis, Math.ceil(folded.set.size * 1.125)));
    const block = { cells: new Float64Array(roomy.size).fill(FOLDS[folded.fold].empty), layout: roomy };
    copyWalk(this.machine, layout.extents, cells, layout.whole, block.cells, roomy.whole);
    folded.block = block;
  }
}

interface Write {
  readonly tuple: number;
  /** Where the cell is along the axes before the composite's, and along those after it. */
  readonly inner: number;
  readonly outer: number;
  readonly offset: number;
  readonly old: number;
  readonly value: number;
}
