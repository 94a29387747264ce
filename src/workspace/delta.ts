// What one snapshot of a variable holds in place of its neighbour's: patches while they are small, and after that an
// array of its own. Whatever takes away the live array, or any of its room, first announces the whole of it. So a patch
// always meets an array with at least as much room as it was made in.
import { CellChanges, ContentsChange, type Patch, RegionChange } from '../cube/changes.ts';
import { discardAll } from '../cube/journal.ts';
import { type Cells, copyCellsOf, type Layout, type Region } from '../cube/layout.ts';
import type { Cell } from '../cube/types.ts';
import type { Variable } from '../cube/variable.ts';
import { product } from '../kernels/lanes.ts';
import { fewDifferences } from './differences.ts';

/** A cell that is kept singly costs as much time as this many in a region. */
const SINGLE_CELL_COST = 16;
/** Patches of this many cells are cheap whatever the variable's size. */
const ALWAYS_SMALL = 256;
export const MAX_SINGLE_CELLS = 1 << 21;

/** The most cells of a variable that are worth handling one by one. */
export function singleCellLimit({ size }: Layout): number {
  return Math.min(size / SINGLE_CELL_COST / 4, MAX_SINGLE_CELLS);
}

export class Delta {
  /** They apply from the last to the first. */
  patches: Patch[] = [];
  whole: ContentsChange | undefined;
  private cost = 0;
  /** Offsets that the patches cover already, and the layout that they are in. */
  private readonly covered = new Set<number>();
  private coveredIn: Layout | undefined;
  /** The whole array was taken ahead of a write that may have changed little of it. */
  private unexamined = false;

  constructor(readonly variable: Variable) {}

  /** Keeps a live cell that is about to be written. */
  keepCell(offset: number): void {
    if (this.whole) return;
    const { cells, layout } = this.variable;
    if (this.coveredIn !== layout) this.covered.clear();
    this.coveredIn = layout;
    if (this.covered.has(offset)) return;
    if (!cells || this.covered.size >= MAX_SINGLE_CELLS || this.outgrows(SINGLE_CELL_COST)) this.keepWhole();
    else this.patchCell(offset, cells[offset]);
  }

  keepRegion(region: Region): void {
    if (this.whole) return;
    const { cells, layout } = this.variable;
    const count = product(region.sizes);
    if (!cells || count >= layout.size || this.outgrows(count + SINGLE_CELL_COST)) this.keepWhole();
    else this.patches.push(new RegionChange(this.variable, region));
  }

  /** Holds these distinct cells, and no others. */
  hold(offsets: ArrayLike<number>, values: ArrayLike<Cell>): void {
    this.discard();
    [this.cost, this.coveredIn] = [offsets.length * SINGLE_CELL_COST, this.variable.layout];
    for (let index = 0; index < offsets.length; index++) this.patchCell(offsets[index], values[index]);
  }

  /** Trades places with the live cells. */
  swap(): void {
    if (this.unexamined) this.shrink();
    this.variable.resources.journal.replay(this.whole ? [this.whole] : this.patches);
  }

  applyTo(cells: Cells, layout: Layout): void {
    for (const patch of this.patches.toReversed()) patch.applyTo(cells, layout);
  }

  /** Takes over the delta of its neighbour, which is going away. */
  absorb(next: Delta): void {
    if (this.whole) next.discard();
    else if (next.whole) this.adopt(next.whole);
    else {
      this.patches = this.patches.concat(next.patches);
      this.cost += next.cost;
    }
  }

  discard(): void {
    discardAll(this.whole ? [this.whole] : this.patches);
    [this.whole, this.patches] = [undefined, []];
    this.covered.clear();
  }

  private patchCell(offset: number, value: Cell): void {
    const last = this.patches.at(-1);
    const open = last instanceof CellChanges && last.layout === this.variable.layout ? last : undefined;
    const patch = open ?? new CellChanges(this.variable);
    if (!open) this.patches.push(patch);
    patch.add(offset, value);
    this.covered.add(offset);
  }

  private outgrows(cost: number): boolean {
    this.cost += cost;
    return this.cost > Math.max(this.variable.layout.size / 2, ALWAYS_SMALL);
  }

  private keepWhole(): void {
    const { variable } = this;
    const copy = variable.cells && copyCellsOf(variable.resources.machine, variable.cells);
    this.adopt(new ContentsChange(variable, copy, variable.layout));
  }

  private adopt(whole: ContentsChange): void {
    if (whole.cells) this.applyTo(whole.cells, whole.layout);
    this.discard();
    [this.whole, this.unexamined] = [whole, true];
  }

  /** Goes back to patches if few cells really differ, as after a full AGGREGATE of a small change. */
  private shrink(): void {
    const { cells, layout } = this.whole as ContentsChange;
    this.unexamined = false;
    if (!cells || !this.variable.cells || layout !== this.variable.layout) return;
    const offsets = fewDifferences(cells, this.variable.cells, singleCellLimit(layout));
    if (offsets)
      this.hold(
        offsets,
        offsets.map((offset) => cells[offset]),
      );
  }
}
