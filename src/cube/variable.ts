// A variable is one array over its axes. It has no array until it is first written, and cells in spare room are NA.
// Every write goes through `write`, `open` or `replace`, which tell the journal and the watchers first.
import { DmlError } from '../errors/dml-error.ts';
import { product } from '../kernels/lanes.ts';
import { type Box, edgesOf, regionOf, stepsIn } from './box.ts';
import { CellChanges, ContentsChange, RegionChange } from './changes.ts';
import { Composite } from './composite.ts';
import { cellName, type Dimension } from './dimension.ts';
import {
  blankCells,
  type Cells,
  copyWalk,
  Layout,
  MAX_CELLS,
  MAX_TEXT_CELLS,
  type Region,
  releaseCells,
} from './layout.ts';
import { Named, type Resources } from './named.ts';
import type { Totals } from './totals.ts';
import { type Cell, type DataType, isNA } from './types.ts';

/** A composite stands in for its bases, which makes a variable sparse along them. */
export type Axis = Dimension | Composite;

/** Hears of each write, an undo included, before it happens. Offsets are in the variable's present layout. */
export interface Watcher {
  cell(offset: number): void;
  region(region: Region): void;
  /** The variable is gone for good. */
  dispose?(): void;
}

function tell(watchers: readonly Watcher[], place: number | Region): void {
  for (const watcher of watchers) {
    if (typeof place === 'number') watcher.cell(place);
    else watcher.region(place);
  }
}

export function basesOf(axis: Axis): readonly Dimension[] {
  return axis instanceof Composite ? axis.bases : [axis];
}

/** An axis that has outgrown its room gets this much more than it needs, so that growth is not quadratic. */
const SPARE_ROOM = 1.25;
const MIN_RUN = 4096;

/** A variable, or a relation: a variable whose cells are values of a dimension. */
export class Variable extends Named {
  readonly kind: 'variable' | 'relation';
  readonly dimensions: readonly Dimension[];
  layout: Layout;
  cells: Cells | undefined;
  /** Goes up with every write, an undo included. */
  version = 0;
  /** The RELATION command has made this relation the default between its dimensions. */
  preferred = false;
  readonly watchers: Watcher[] = [];
  /** Which of its cells AGGREGATE has written, for each relation that it has used. */
  totals: readonly Totals[] = [];
  /** The record that single writes join, and the step of the journal in which they may. */
  private running: { changes: CellChanges | undefined; step: number } | undefined;
  private preserved: { step: number; layout: Layout; slots: Set<number>[] } | undefined;

  constructor(
    name: string,
    readonly type: DataType,
    readonly axes: readonly Axis[],
    readonly resources: Resources,
  ) {
    super(name);
    this.kind = type.kind === 'member' ? 'relation' : 'variable';
    this.dimensions = axes.flatMap(basesOf);
    this.layout = new Layout(axes.map(() => 0));
    for (const axis of axes) if (axis instanceof Composite) axis.hold(this, resources.machine.memory);
  }

  override get needs(): readonly Named[] {
    return [...this.axes, ...this.dimensions, ...(this.type.dimension ? [this.type.dimension] : [])];
  }

  get isSparse(): boolean {
    return this.axes.some((axis) => axis instanceof Composite);
  }

  /** The cell at the dimensions' current values. */
  read(): Cell {
    const offset = this.currentOffset();
    // Beside the literal the number can stay in a register; beside NA, which is a variable to V8, it is boxed.
    return offset < 0 || this.cells === undefined ? Number.NaN : this.cells[offset];
  }

  /** Stores at the dimensions' current values. Only a value other than NA adds a tuple to a composite. */
  store(value: Cell): void {
    let offset = this.currentOffset();
    if (offset < 0) {
      if (isNA(value) || this.dimensions.some(({ current }) => current < 0)) return;
      for (const axis of this.axes) if (axis instanceof Composite) axis.add(axis.currentSlots());
      this.fit();
      offset = this.currentOffset();
    }
    this.write(offset, value);
  }

  /** -1 if the array has no such cell. */
  currentOffset(): number {
    const { axes } = this;
    const { extents, strides } = this.layout;
    let offset = 0;
    for (let axis = 0; axis < axes.length; axis++) {
      const slot = axes[axis].current;
      if (slot < 0 || slot >= extents[axis]) return -1;
      offset += slot * strides[axis];
    }
    return offset;
  }

  /**
   * Makes room for every slot of every axis. Call it before computing offsets from `layout`. A first array has
   * no more room than that, besides the `spareTuples` that are asked for.
   */
  fit(spareTuples = 0): Layout {
    const old = this.layout;
    if (this.axes.every(({ slotCount }, axis) => slotCount <= old.extents[axis])) return old;
    const needed = this.axes.map(({ slotCount }, axis) => Math.max(slotCount, old.extents[axis]));
    const most = this.checkSize(needed);
    const roomy = needed.map((count, axis) => (count > old.extents[axis] ? Math.ceil(count * SPARE_ROOM) : count));
    const wanted = this.cells
      ? roomy
      : needed.map((count, axis) => count + (this.axes[axis] instanceof Composite ? spareTuples : 0));
    const layout = new Layout(product(wanted) <= most ? wanted : needed);
    if (this.cells) {
      const { machine } = this.resources;
      const cells = blankCells(machine, layout.size, this.type.kind === 'text');
      copyWalk(machine, old.extents, this.cells, old.whole, cells, layout.whole);
      releaseCells(machine, this.cells);
      this.cells = cells;
    }
    this.layout = layout;
    return layout;
  }

  /** Refuses an array with these extents if it is too large, and returns the most cells that one may have. */
  checkSize(extents: readonly number[]): number {
    const most = this.type.kind === 'text' ? MAX_TEXT_CELLS : MAX_CELLS;
    if (product(extents) > most) throw this.tooLarge(extents, most);
    return most;
  }

  write(offset: number, value: Cell): void {
    if (this.cells === undefined && isNA(value)) return;
    this.announce(offset);
    const cells = (this.cells ?? this.create(false)) as Cell[];
    const { journal } = this.resources;
    if (journal.keeping) {
      if (
        this.running?.step !== journal.step ||
        (this.running.changes && this.running.changes.layout !== this.layout)
      ) {
        this.running = { changes: new CellChanges(this), step: journal.step };
        journal.record(this.running.changes as CellChanges);
      }
      const { changes } = this.running;
      changes?.add(offset, cells[offset]);
      // Past this, one copy of the array is smaller than a record of each write to come.
      if (changes && changes.count > MIN_RUN + cells.length / 8 && this.cells instanceof Float64Array) {
        this.save(this.resources.machine.copyOf(this.cells));
      }
    }
    cells[offset] = value;
  }

  /**
   * Returns the array in which the caller will write some or all of the region. A caller that will write all of it,
   * and holds on to the old array for reading, says `overwrite`: it may then get an array of leftovers.
   */
  open(region: Region, overwrite = false): Cells {
    const { journal, machine } = this.resources;
    const count = product(region.sizes);
    const whole = overwrite && count === this.layout.size && this.type.kind !== 'text';
    this.announce(region);
    if (this.cells === undefined || (whole && journal.keeping)) return this.create(whole);
    if (!journal.keeping || this.isSaved() || this.isPreserved(region)) return this.cells;
    this.running = undefined;
    if (count * 2 < this.layout.size || !(this.cells instanceof Float64Array)) {
      journal.record(new RegionChange(this, region));
    } else this.save(machine.copyOf(this.cells));
    return this.cells;
  }

  /** Puts a box in the journal once, ahead of the many overlapping writes that this step will make inside it. */
  preserve(box: Box): void {
    const region = regionOf(this, box);
    this.open(region);
    const slots = this.axes.map((axis) => new Set(stepsIn(box, axis)));
    this.preserved = { step: this.resources.journal.step, layout: this.layout, slots };
  }

  /** Takes a whole new array, or none. */
  replace(cells: Cells | undefined, layout: Layout = this.layout): void {
    const change = new ContentsChange(this, cells, layout);
    change.swap();
    this.running = undefined;
    this.resources.journal.record(change);
  }

  /** Tells the watchers of a write that is about to happen. */
  announce(place: number | Region): void {
    this.version++;
    if (this.watchers.length > 0) tell(this.watchers, place);
    if (this.totals.length > 0) tell(this.totals, place);
  }

  /** The slot of each of `dimensions` at an offset. */
  slotsAt(offset: number): number[] {
    return this.axes.flatMap((axis, index) => {
      const slot = this.layout.slotAt(offset, index);
      return axis instanceof Composite ? axis.columns.map((column) => column[slot]) : slot;
    });
  }

  cellName(offset: number): string {
    return cellName(this.name, this.dimensions, this.slotsAt(offset));
  }

  override dispose(): void {
    for (const watcher of [...this.watchers]) watcher.dispose?.();
    for (const axis of this.axes) if (axis instanceof Composite) axis.letGo(this);
    releaseCells(this.resources.machine, this.cells);
    this.cells = undefined;
  }

  /** Whether this step has already put the whole of the old contents in the journal. */
  private isSaved(): boolean {
    return this.running?.step === this.resources.journal.step && !this.running.changes;
  }

  private isPreserved(region: Region): boolean {
    const { preserved, layout } = this;
    if (preserved?.step !== this.resources.journal.step || preserved.layout !== layout) return false;
    return edgesOf(region).every((offset) =>
      preserved.slots.every((slots, axis) => slots.has(layout.slotAt(offset, axis))),
    );
  }

  private save(old: Cells | undefined): void {
    const { journal } = this.resources;
    journal.record(new ContentsChange(this, old, this.layout));
    this.running = { changes: undefined, step: journal.step };
  }

  private create(leftovers: boolean): Cells {
    const { machine } = this.resources;
    const { size } = this.layout;
    const cells = leftovers ? machine.memory.allocate(size) : blankCells(machine, size, this.type.kind === 'text');
    this.save(this.cells);
    this.cells = cells;
    return cells;
  }

  private tooLarge(extents: readonly number[], most: number): DmlError {
    const [cells, limit] = [product(extents), most].map((count) => count.toLocaleString('en-US'));
    return new DmlError(`${this.name} would have ${cells} cells (${extents.join(' x ')}), and the limit is ${limit}`, {
      fix: 'If most cells are empty, define it over SPARSE <dimension ...>.',
    });
  }
}
