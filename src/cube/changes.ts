// The three ways in which the journal holds a variable's old contents. A variable may have grown since, so each
// record keeps the layout that its offsets are in.
import { offsetAt } from '../kernels/lanes.ts';
import type { Change } from './journal.ts';
import { type Cells, gather, type Layout, type Region, releaseCells, scatter, translateRegion } from './layout.ts';
import type { Cell } from './types.ts';
import type { Variable } from './variable.ts';

function bytesOf(cells: Cells | undefined): number {
  return 96 + (cells?.length ?? 0) * 8;
}

/** Other values for some cells of a variable. */
export interface Patch extends Change {
  /** What the offsets of `eachCell` are in. */
  readonly layout: Layout;
  readonly count: number;
  /** Where a cell occurs twice, the later visit has its value. */
  eachCell(visit: (offset: number, value: Cell) => void): void;
  /** Writes the values into another array, which has at least as much room. */
  applyTo(cells: Cells, layout: Layout): void;
}

/** A run of single writes. */
export class CellChanges implements Patch {
  readonly layout: Layout;
  private readonly offsets: number[] = [];
  private readonly values: Cell[] = [];

  constructor(readonly variable: Variable) {
    this.layout = variable.layout;
  }

  get bytes(): number {
    return 2 * bytesOf(this.values);
  }

  get count(): number {
    return this.offsets.length;
  }

  get subject(): object {
    return this.variable;
  }

  absorb({ layout, offsets, values }: this): boolean {
    if (layout !== this.layout) return false;
    for (let index = 0; index < offsets.length; index++) this.add(offsets[index], values[index]);
    return true;
  }

  add(offset: number, old: Cell): void {
    this.offsets.push(offset);
    this.values.push(old);
  }

  eachCell(visit: (offset: number, value: Cell) => void): void {
    for (let index = this.offsets.length - 1; index >= 0; index--) visit(this.offsets[index], this.values[index]);
  }

  applyTo(cells: Cells, layout: Layout): void {
    this.eachCell((offset, value) => {
      (cells as Cell[])[layout.translate(offset, this.layout)] = value;
    });
  }

  swap(): void {
    const { variable, offsets, values } = this;
    // A cell may occur twice, so each pass runs against the one before.
    offsets.reverse();
    values.reverse();
    for (let index = 0; index < offsets.length; index++) {
      const offset = variable.layout.translate(offsets[index], this.layout);
      variable.announce(offset);
      const cells = variable.cells as Cell[];
      [cells[offset], values[index]] = [values[index], cells[offset]];
    }
  }
}

/** A write to a small part of a variable. */
export class RegionChange implements Patch {
  private held: Cells;

  constructor(
    readonly variable: Variable,
    private readonly region: Region,
  ) {
    this.held = gather(variable.resources.machine, variable.cells as Cells, region);
  }

  get bytes(): number {
    return bytesOf(this.held);
  }

  get layout(): Layout {
    return this.region.layout;
  }

  get count(): number {
    return this.held.length;
  }

  eachCell(visit: (offset: number, value: Cell) => void): void {
    const { region, held } = this;
    for (let index = 0; index < held.length; index++) visit(offsetAt(region, region.sizes, index), held[index]);
  }

  applyTo(cells: Cells, layout: Layout): void {
    scatter(this.variable.resources.machine, this.held, cells, translateRegion(this.region, layout));
  }

  swap(): void {
    const { variable } = this;
    const { machine } = variable.resources;
    const region = translateRegion(this.region, variable.layout);
    variable.announce(region);
    const present = gather(machine, variable.cells as Cells, region);
    scatter(machine, this.held, variable.cells as Cells, region);
    this.discard();
    this.held = present;
  }

  discard(): void {
    releaseCells(this.variable.resources.machine, this.held);
  }
}

/** A write to much or all of a variable: the arrays trade places. */
export class ContentsChange implements Change {
  constructor(
    readonly variable: Variable,
    public cells: Cells | undefined,
    public layout: Layout,
  ) {}

  get bytes(): number {
    return bytesOf(this.cells);
  }

  swap(): void {
    const { variable } = this;
    variable.announce(variable.layout.whole);
    [variable.cells, this.cells] = [this.cells, variable.cells];
    [variable.layout, this.layout] = [this.layout, variable.layout];
  }

  discard(): void {
    releaseCells(this.variable.resources.machine, this.cells);
  }
}
