// What the reader has chosen, and the cells that follow from it.
import { formatNumber } from '../../report/number.ts';
import type { PageAxis, PageData, PageMeasure } from './data.ts';

export class Axis {
  readonly depths: number[] = [];
  readonly open: boolean[];
  /** The value of a page, or the row that is charted. */
  at = 0;

  constructor(readonly data: PageAxis) {
    for (const parent of data.parents) this.depths.push(parent < 0 ? 0 : this.depths[parent] + 1);
    this.open = this.depths.map((depth) => depth < data.openDepth);
  }

  /** The values that no closed parent hides. */
  get shown(): number[] {
    const visible: boolean[] = [];
    for (const parent of this.data.parents) visible.push(parent < 0 || (visible[parent] && this.open[parent]));
    return visible.flatMap((is, index) => (is ? index : []));
  }

  isParent(index: number): boolean {
    return this.data.parents[index + 1] === index;
  }
}

/** Stands in for a dimension on an edge that has none. */
const NOTHING: PageAxis = { name: '', labels: [''], parents: [-1], openDepth: 0, isTime: false };

export class View {
  readonly axes: Axis[];
  down: Axis;
  across: Axis;

  constructor(readonly data: PageData) {
    this.axes = data.axes.map((axis) => new Axis(axis));
    [this.down, this.across] = [data.down, data.across].map((index) => this.axes[index] ?? new Axis(NOTHING));
  }

  get pages(): Axis[] {
    return this.axes.filter((axis) => axis !== this.down && axis !== this.across);
  }

  /** An axis that is on the other edge changes places with this edge's. With none, the edge is emptied. */
  place(edge: 'down' | 'across', axis = new Axis(NOTHING)): void {
    const other = edge === 'down' ? 'across' : 'down';
    if (this[other] === axis) this[other] = this[edge];
    this[edge] = axis;
  }

  cell({ cells, strides }: PageMeasure, row: number, column: number): number | string | null {
    const indexOf = (axis: Axis): number => (axis === this.down ? row : axis === this.across ? column : axis.at);
    return cells[this.axes.reduce((offset, axis, index) => offset + indexOf(axis) * strides[index], 0)];
  }

  text(measure: PageMeasure, row: number, column: number): string {
    const cell = this.cell(measure, row, column);
    const { format } = measure;
    return typeof cell === 'number' && format
      ? formatNumber(cell, format.type, format.style)
      : String(cell ?? this.data.na);
  }
}
