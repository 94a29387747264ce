// A grid that a user moves about in. The cursor is one entry on every axis, so it stays on its cell through any pivot.
import type { Dimension } from '../cube/dimension.ts';
import { pick } from '../cube/slot-lists.ts';
import type { Course } from '../cube/space.ts';
import { Grid, type Measure } from './grid.ts';
import { Outline } from './outline.ts';

export type Side = 'down' | 'across' | 'pages';

const OPENING_ENTRIES = { down: 40, across: 24, pages: 40 };

/** A dimension in a pivot, or the list of its measures. */
export class PivotAxis {
  /** The cursor's entry. It is always among those shown. */
  at = 0;
  /** The entries that no closed parent hides. */
  shown: Int32Array = new Int32Array(0);
  private readonly open: Uint8Array;

  constructor(
    readonly name: string,
    readonly outline: Outline,
    readonly labelOf: (slot: number) => string,
    readonly dimension?: Dimension,
  ) {
    this.open = new Uint8Array(outline.size);
  }

  get slot(): number {
    return this.outline.slots[this.at];
  }

  /** Where the cursor is among the entries shown. */
  get step(): number {
    return this.shown.indexOf(this.at);
  }

  label(entry: number): string {
    return this.labelOf(this.outline.slots[entry]);
  }

  isOpen(entry: number): boolean {
    return this.open[entry] === 1;
  }

  openTo(depth: number): void {
    this.outline.depths.forEach((own, entry) => {
      this.open[entry] = Number(own < depth);
    });
    while (this.outline.depths[this.at] > depth) this.at = this.outline.parents[this.at];
    this.refresh();
  }

  /** Opens or closes the cursor's entry. On a leaf, closes its parent. */
  fold(): void {
    const { outline } = this;
    if (!outline.hasChildren(this.at) && outline.parents[this.at] >= 0) this.at = outline.parents[this.at];
    this.open[this.at] ^= 1;
    this.refresh();
  }

  /** Opens everything, or closes everything if all is open. */
  foldAll(): void {
    this.openTo(this.shown.length < this.outline.size ? Infinity : 0);
  }

  goTo(entry: number): void {
    const { parents } = this.outline;
    this.at = entry;
    for (let parent = parents[entry]; parent >= 0; parent = parents[parent]) this.open[parent] = 1;
    this.refresh();
  }

  /** Goes to the value with this name, or else to the next whose name holds the text. */
  find(text: string): boolean {
    const { size } = this.outline;
    const wanted = text.toLowerCase();
    let found = -1;
    for (let ahead = 1; ahead <= size; ahead++) {
      const entry = (this.at + ahead) % size;
      const label = this.label(entry).toLowerCase();
      if (label === wanted || (found < 0 && label.includes(wanted))) found = entry;
    }
    if (found >= 0) this.goTo(found);
    return found >= 0;
  }

  private refresh(): void {
    const { parents, size } = this.outline;
    const visible = new Uint8Array(size);
    const shown = new Int32Array(size);
    let count = 0;
    for (let entry = 0; entry < size; entry++) {
      const parent = parents[entry];
      visible[entry] = parent < 0 ? 1 : visible[parent] & this.open[parent];
      if (visible[entry]) shown[count++] = entry;
    }
    this.shown = shown.subarray(0, count);
  }
}

const clamp = (value: number, size: number): number => Math.max(0, Math.min(size - 1, value));

export class Pivot {
  /** The axes of each side, outermost first. */
  readonly sides: Record<Side, PivotAxis[]>;
  /** The axis that commands for one axis act on. */
  picked: PivotAxis;
  readonly measureAxis: PivotAxis;

  constructor(
    grid: Grid,
    readonly measures: readonly Measure[],
    outlineOf: (dimension: Dimension) => Outline,
  ) {
    const axesOf = (side: Side): PivotAxis[] =>
      grid[side].dimensions.map((dimension) => {
        const axis = new PivotAxis(dimension.name, outlineOf(dimension), (slot) => dimension.label(slot), dimension);
        axis.openTo(side === 'pages' ? Infinity : axis.outline.openingDepth(OPENING_ENTRIES[side]));
        return axis;
      });
    this.sides = { down: axesOf('down').reverse(), across: axesOf('across').reverse(), pages: axesOf('pages') };
    this.measureAxis = new PivotAxis(
      '',
      new Outline(Int32Array.from(measures.keys())),
      (index) => measures[index].title,
    );
    this.measureAxis.openTo(0);
    if (measures.length > 1 || this.sides.across.length === 0) this.sides.across.push(this.measureAxis);
    this.picked = this.axes.find(({ outline }) => outline.size > 1) ?? this.axes[0];
  }

  /** In the order in which the screen names them. */
  get axes(): PivotAxis[] {
    return [...this.sides.pages, ...this.sides.across, ...this.sides.down];
  }

  /** The grid of what is shown, on the cursor's page. */
  get grid(): Grid {
    const courses = (side: Side): Course[] =>
      this.sides[side].toReversed().map(({ dimension, outline, shown, slot }) => {
        const slots = side === 'pages' ? Int32Array.of(slot) : pick(outline.slots, shown);
        return { dimensions: dimension ? [dimension] : [], slots: [slots] };
      });
    return new Grid([], { down: courses('down'), across: courses('across'), pages: courses('pages') });
  }

  sideOf(axis: PivotAxis): Side {
    return this.sides.down.includes(axis) ? 'down' : this.sides.across.includes(axis) ? 'across' : 'pages';
  }

  /** The cursor's place along a side. */
  placeOn(side: Side): number {
    return this.sides[side].reduce((place, axis) => place * axis.shown.length + axis.step, 0);
  }

  /** The entry of each of a side's axes at a place. */
  entriesAt(side: Side, place: number): number[] {
    let rest = place;
    const entries = this.sides[side].toReversed().map(({ shown }) => {
      const entry = shown[rest % shown.length];
      rest = Math.floor(rest / shown.length);
      return entry;
    });
    return entries.reverse();
  }

  move(side: Side, by: number): void {
    const size = this.sides[side].reduce((product, { shown }) => product * shown.length, 1);
    this.entriesAt(side, clamp(this.placeOn(side) + by, size)).forEach((entry, index) => {
      this.sides[side][index].at = entry;
    });
  }

  pickNext(by: number): void {
    const { axes } = this;
    this.picked = axes[(axes.indexOf(this.picked) + by + axes.length) % axes.length];
  }

  /** Moves along the picked axis alone. */
  turn(by: number): void {
    const { picked } = this;
    picked.at = picked.shown[clamp(picked.step + by, picked.shown.length)];
  }

  /** Makes the picked axis the innermost of a side. */
  place(side: Side): void {
    const { picked, sides } = this;
    const from = this.sideOf(picked);
    sides[from].splice(sides[from].indexOf(picked), 1);
    sides[side].push(picked);
    if (side === 'pages') picked.openTo(Infinity);
    else if (from === 'pages') {
      const { at } = picked;
      picked.openTo(picked.outline.openingDepth(OPENING_ENTRIES[side]));
      picked.goTo(at);
    }
  }

  transpose(): void {
    [this.sides.down, this.sides.across] = [this.sides.across, this.sides.down];
  }

  /** Folds the picked axis if it is on this side, and otherwise the innermost that has a hierarchy. */
  fold(side: Side): void {
    const folding = this.sides[side].filter(({ outline }) => outline.parents.some((parent) => parent >= 0));
    (folding.includes(this.picked) ? this.picked : folding.at(-1))?.fold();
  }
}
