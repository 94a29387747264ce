// The three ways in which the journal holds a variable's old contents. A variable may have grown since, so each
// record keeps the layout that its offsets are in.
import type { Change } from './journal.ts';
import { type Cells, gather, type Layout, type Region, releaseCells, scatter, translateRegion } from './layout.ts';
import type { Cell } from './types.ts';
import type { Variable } from './variable.ts';

function bytesOf(cells: Cells | undefined): number {
  return 96 + (cells?.length ?? 0) * 8;
}

/** A run of single writes. */
export class CellChanges implements Change {
  readonly layout: Layout;
  private readonly offsets: number[] = [];
  private readonly values: Cell[] = [];

  constructor(readonly variable: Variable) {
    this.layout = variable.layout;
  }

  get bytes(): number {
    return 2 * bytesOf(this.values);
  }

  add(offset: number, old: Cell): void {
    this.offsets.push(offset);
    this.values.push(old);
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
export class RegionChange implements Change {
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
    private cells: Cells | undefined,
    private layout: Layout,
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
