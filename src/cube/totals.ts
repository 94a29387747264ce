import { type Box, boxAround, boxOver, edgesOf, regionOf, slotsIn, withSlots } from './box.ts';
import { Composite } from './composite.ts';
import { type Dimension, ranksOf } from './dimension.ts';
import { type Cells, copyWalk, gather, type Region, releaseCells, scatter } from './layout.ts';
import { NA } from './types.ts';
import { basesOf, type Variable, type Watcher } from './variable.ts';

/**
 * The values of one dimension at which AGGREGATE has stored totals in a variable. A value that then loses its last
 * child looks like a leaf, and its old total would be counted again; a cell written after that loss is real data.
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

  /** The slots that have no child now, in any hierarchy of the relation. */
  get orphaned(): Int32Array {
    const { relation, dimension } = this;
    const stamp = `${relation.version} ${dimension.members.version}`;
    if (this.childless?.stamp !== stamp) {
      const isParent = new Uint8Array(dimension.slotCount);
      const { machine } = relation.resources;
      const live = regionOf(
        relation,
        boxOver(relation.dimensions, ({ members }) => members.order),
      );
      const parents = relation.cells && gather(machine, relation.cells, live);
      for (const parent of parents ?? []) if (!Number.isNaN(parent)) isParent[parent as number] = 1;
      releaseCells(machine, parents);
      this.childless = {
        stamp,
        slots: this.slots.filter((slot) => !isParent[slot] && dimension.members.positionOf(slot) >= 0),
      };
    }
    return this.childless.slots;
  }

  cell(offset: number): void {
    const axis = this.variable.axes[this.axis];
    const step = this.variable.layout.slotAt(offset, this.axis);
    const slot = axis instanceof Composite ? axis.columns[axis.bases.indexOf(this.dimension)][step] : step;
    if (this.has(slot) && this.orphaned.includes(slot)) this.enter([offset]);
  }

  region(region: Region): void {
    if (this.orphaned.length > 0) this.enter(edgesOf(region));
  }

  /** Makes the totals at some of the slots NA. Call it once this record has been replaced. */
  erase(slots: Int32Array): void {
    const { variable } = this;
    if (slots.length === 0 || !variable.cells) return;
    const { machine } = variable.resources;
    const all = boxOver(variable.dimensions, ({ members }) => members.order);
    const region = regionOf(variable, withSlots(all, this.dimension, slots));
    const cells: Cells = variable.open(region);
    const kept = this.entered.map((box) => regionOf(variable, box));
    const data = kept.map((part) => gather(machine, cells, part));
    copyWalk(machine, region.sizes, Float64Array.of(NA), { base: 0, lanes: region.sizes.map(() => 0) }, cells, region);
    kept.forEach((part, index) => {
      scatter(machine, data[index], cells, part);
      releaseCells(machine, data[index]);
    });
  }

  private enter(offsets: readonly number[]): void {
    const { variable, dimension, entered } = this;
    if (variable.resources.journal.restoring) return;
    const written = boxAround(variable, variable.layout, offsets);
    const orphaned = new Set(this.orphaned);
    const slots = slotsIn(written, dimension).filter((slot) => orphaned.has(slot));
    if (slots.length === 0) return;
    const [box, before] = [withSlots(written, dimension, slots), entered.length];
    variable.resources.journal.apply(() => void (entered.length > before ? entered.pop() : entered.push(box)));
  }
}
