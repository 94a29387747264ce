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
import { Shelf } from './cache.ts';
import { type Block, type FreeFold, foldAxis, holdsAny, magnitudeOf } from './folds.ts';
import type { Fan, Grains } from './grains.ts';
import { type Route, type TupleSet, TupleSets } from './tuple-sets.ts';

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
  private magnitude: number | undefined;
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

  /** Whether no sum of its cells is rounded, in any order. */
  get addsExactly(): boolean {
    this.magnitude ??= magnitudeOf(this.own.cells);
    return this.magnitude <= EXACT_LIMIT;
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
      const step = fold === 'count' && source.source ? 'sum' : fold;
      folded = new Folded(set, fold, foldAxis(this.machine.memory, this.in(source, fold), this.axis, set.link, step));
    }
    return this.shelf.put(folded, isStored).block;
  }

  /** Its values along a route, and along a fan for each axis that has one. Those that shrink the block most go first. */
  along({ set, steps }: Pick<Route, 'set' | 'steps'>, fans: readonly (Fan | undefined)[], fold: FreeFold): Block {
    let block = this.in(set, fold);
    let step = fold === 'count' && set.source ? 'sum' : fold;
    const { extents } = block.layout;
    const stages = fans.map((fan, axis) => ({ axis, fans: fan ? [fan] : steps }));
    const growth = ({ axis, fans }: (typeof stages)[number]): number => fans[fans.length - 1].count / extents[axis];
    for (const { axis, fans } of stages.sort((a, b) => growth(a) - growth(b))) {
      for (const fan of fans) {
        block = foldAxis(this.machine.memory, block, axis, fan, step);
        if (step === 'count') step = 'sum';
      }
      this.machine.pool.poll();
    }
    return block;
  }

  cell(offset: number): void {
    const { variable, written, layout, axis } = this;
    if (this.magnitude === undefined && !this.onlyLeaves && this.shelf.isEmpty) return;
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
    return { layout: this.variable.fit(), cells: this.variable.cells as Float64Array };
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
    [this.magnitude, this.onlyLeaves] = [undefined, undefined];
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
    const isExact = this.magnitude !== undefined && this.magnitude + added <= EXACT_LIMIT;
    this.magnitude = isExact ? (this.magnitude as number) + added : undefined;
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
      if (fold === 'count') cells[offset] = (held || 0) + Number(isNA(old)) - Number(isNA(value)) || NA;
      else if (fold === 'sum') {
        cells[offset] = (held || 0) - (old || 0) + (value || 0);
        if (isNA(value)) doubtful.push(offset);
      } else if (old === held) return false;
      else if (isNA(held) || (fold === 'least' ? value < held : value > held)) cells[offset] = value;
    }
    return doubtful.every((offset) => cells[offset] !== 0);
  }

  private makeRoom(folded: Folded): void {
    const { cells, layout } = folded.block;
    if (layout.extents[this.axis] >= folded.set.size) return;
    const roomy = new Layout(layout.extents.with(this.axis, Math.ceil(folded.set.size * 1.125)));
    const block = { cells: new Float64Array(roomy.size).fill(NA), layout: roomy };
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
