import { product } from '../kernels/lanes.ts';
import { type Box, boxAround, boxOver, edgesOf, regionOf, slotsIn, stepsIn, withSlots } from './box.ts';
import { Composite } from './composite.ts';
import { type Dimension, ranksOf } from './dimension.ts';
import { blankRegion, type Cells, gather, type Region, releaseCells, scatter } from './layout.ts';
import { rankIn, without } from './slot-lists.ts';
import { allValues } from './space.ts';
import { basesOf, Variable, type Watcher } from './variable.ts';

/** Stands for a relation along which a variable was totalled, and which is no more. */
export function deletedRelation({ resources }: Variable, dimension: Dimension): Variable {
  return Object.assign(new Variable('', dimension.type, [dimension], resources), { removed: true });
}

export function totalsAlong({ totals }: Variable, relation: Variable): Totals | undefined {
  return totals.find((one) => one.relation === relation);
}

/** Records at which values a variable now holds totals along a relation, in place of any earlier record. */
export function recordTotals(
  variable: Variable,
  relation: Variable,
  slots: Int32Array,
  entered: readonly Box[] = [],
): Totals {
  const totals = new Totals(variable, relation, slots, [...entered]);
  const others = variable.totals.filter((other) => other.relation !== relation);
  variable.resources.journal.set(variable, 'totals', [...others, totals]);
  return totals;
}

/** The variables from which new cells are worked out, value for value along a dimension. */
export type Sources = (dimension: Dimension) => readonly Variable[];

const underWay = new WeakMap<Variable, Sources>();

/** Runs `work`, which writes a variable. What it works out from a stale total is a stale total too, and not data. */
export function deriving<Result>(variable: Variable, sources: Sources, work: () => Result): Result {
  if (variable.totals.length === 0 || underWay.has(variable)) return work();
  underWay.set(variable, sources);
  try {
    return work();
  } finally {
    underWay.delete(variable);
  }
}

/**
 * The values of one dimension at which AGGREGATE has stored totals in a variable. A value that then loses its last
 * child looks like a leaf, and its old total would be counted again; a cell given a value after that loss is real data.
 */
export class Totals implements Watcher {
  readonly dimension: Dimension;
  private readonly ranks: Int32Array;
  private readonly axis: number;
  private childless: { stamp: string; slots: Int32Array } | undefined;

  constructor(
    private readonly variable: Variable,
    readonly relation: Variable,
    readonly slots: Int32Array,
    /** The cells that were written while their value had no child. */
    readonly entered: Box[] = [],
  ) {
    this.dimension = relation.type.dimension as Dimension;
    this.ranks = ranksOf(this.dimension, slots);
    this.axis = variable.axes.findIndex((axis) => basesOf(axis).includes(this.dimension));
  }

  /** For another what-if, which goes on from here by itself. */
  copy(): Totals {
    return new Totals(this.variable, this.relation, this.slots, [...this.entered]);
  }

  has(slot: number): boolean {
    return this.ranks[slot] >= 0;
  }

  /** The slots that have no child now, in any hierarchy of the relation. A deleted relation leaves none with one. */
  get orphaned(): Int32Array {
    const { relation, dimension } = this;
    if (this.slots.length === 0) return this.slots;
    const stamp = `${relation.version} ${relation.removed} ${dimension.members.version}`;
    if (this.childless?.stamp !== stamp) {
      const isParent = new Uint8Array(dimension.slotCount);
      const { machine } = relation.resources;
      const live = regionOf(relation, boxOver(relation.dimensions, allValues));
      const parents = relation.cells && !relation.removed ? gather(machine, relation.cells, live) : undefined;
      for (let at = 0; parents && at < parents.length; at++)
        if (!Number.isNaN(parents[at])) isParent[parents[at] as number] = 1;
      releaseCells(machine, parents);
      this.childless = {
        stamp,
        slots: this.slots.filter((slot) => !isParent[slot] && dimension.members.positionOf(slot) >= 0),
      };
    }
    return this.childless.slots;
  }

  cell(offset: number): void {
    if (this.isOrphanedAt(offset)) this.enter([offset]);
  }

  region(region: Region): void {
    if (this.orphaned.length === 0) return;
    const edges = edgesOf(region);
    if (region.sizes.length > 1) this.enter(edges);
    else this.enterEach([...new Set(edges)].filter((offset) => this.isOrphanedAt(offset)));
  }

  /** Makes the totals at some of the slots NA, and counts them. Call it once this record has been replaced. */
  erase(slots: Int32Array): number {
    const { variable } = this;
    if (slots.length === 0 || !variable.cells) return 0;
    const { machine } = variable.resources;
    const all = boxOver(variable.dimensions, allValues);
    const region = regionOf(variable, withSlots(all, this.dimension, slots));
    const cells: Cells = variable.open(region);
    const filled = (): number => {
      const values = gather(machine, cells, region);
      let count = 0;
      for (let index = 0; index < values.length; index++) if (!Number.isNaN(values[index])) count++;
      releaseCells(machine, values);
      return count;
    };
    const before = filled();
    const kept = this.entered.map((box) => regionOf(variable, box));
    const data = kept.map((part) => gather(machine, cells, part));
    blankRegion(machine, cells, region);
    kept.forEach((part, index) => {
      scatter(machine, data[index], cells, part);
      releaseCells(machine, data[index]);
    });
    return kept.length > 0 ? before - filled() : before;
  }

  /** The slots at which the write under way is worked out from a stale total. */
  private get inherited(): Int32Array[] {
    const { variable, dimension } = this;
    const sources = underWay.get(variable)?.(dimension) ?? [];
    return sources
      .flatMap(({ totals }) => totals.filter((other) => other.dimension === dimension))
      .map((other) => (other.variable === variable ? other.orphaned : other.untouched));
  }

  /** The orphaned slots at which no data has been entered. */
  private get untouched(): Int32Array {
    const { dimension, entered, orphaned } = this;
    return entered.reduce((slots, box) => without(dimension, slots, slotsIn(box, dimension)), orphaned);
  }

  private isOrphanedAt(offset: number): boolean {
    const axis = this.variable.axes[this.axis];
    const step = this.variable.layout.slotAt(offset, this.axis);
    const slot = axis instanceof Composite ? axis.columns[axis.bases.indexOf(this.dimension)][step] : step;
    return this.has(slot) && rankIn(this.dimension, this.orphaned, slot) >= 0;
  }

  /** Scattered cells, as an import writes them, go in as boxes that hold no others. */
  private enterEach(offsets: readonly number[], axis = 0): void {
    const { axes, layout } = this.variable;
    if (offsets.length === 0) return;
    const box = boxAround(this.variable, layout, offsets);
    if (axis === axes.length || product(axes.map((own) => stepsIn(box, own).length)) === offsets.length) {
      this.enter(offsets);
      return;
    }
    const groups = new Map<number, number[]>();
    for (const offset of offsets) {
      const step = layout.slotAt(offset, axis);
      if (!groups.get(step)?.push(offset)) groups.set(step, [offset]);
    }
    for (const group of groups.values()) this.enterEach(group, axis + 1);
  }

  private enter(offsets: readonly number[]): void {
    const { variable, dimension, entered } = this;
    if (variable.resources.journal.restoring) return;
    const written = boxAround(variable, variable.layout, offsets);
    const { orphaned, inherited } = this;
    const slots = slotsIn(written, dimension).filter((slot) => {
      return rankIn(dimension, orphaned, slot) >= 0 && inherited.every((stale) => rankIn(dimension, stale, slot) < 0);
    });
    if (slots.length === 0) return;
    const [box, before] = [withSlots(written, dimension, slots), entered.length];
    variable.resources.journal.apply(() => void (entered.length > before ? entered.pop() : entered.push(box)));
  }
}
