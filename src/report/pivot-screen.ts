// The part of a pivot that fits a screen. Only the cells in view are read.
import type { Cell } from '../cube/types.ts';
import { oneLine } from '../errors/printable.ts';
import { alignmentOf } from './cell.ts';
import type { Grid, Measure } from './grid.ts';
import type { Pivot, PivotAxis, Side } from './pivot.ts';
import { align, shorten, widthOf } from './text.ts';

export type Role = 'title' | 'axis' | 'picked' | 'total' | 'current' | 'cursor' | 'changed' | 'held' | 'empty';

/** Text for a screen, with what it is. It holds no control character. */
export interface Span {
  readonly text: string;
  readonly roles?: readonly Role[];
}

/** How the owner of a pivot shows the cell at which the dimensions stand. */
export type CellPainter = (measure: Measure) => { text: string; cell: Cell; mark?: 'changed' | 'held' };

const MARKS = { changed: '*', held: '#' };
const LEAST_WIDTH = 6;
const MOST_TEXT_WIDTH = 24;
const MOST_HEADING_WIDTH = 16;

function entryLabel(axis: PivotAxis, entry: number, indented: boolean): string {
  const { outline } = axis;
  const marker = outline.hasChildren(entry) ? (axis.isOpen(entry) ? '▾ ' : '▸ ') : '';
  const indent = indented
    ? Math.min(outline.depths[entry], 12) * 2 + (marker || outline.depths[entry] === 0 ? 0 : 2)
    : 0;
  return ' '.repeat(indent) + marker + oneLine(axis.label(entry));
}

export class PivotScreen {
  /** The places in view, and how many there are. */
  readonly window = { down: { first: 0, count: 1, size: 1 }, across: { first: 0, count: 1, size: 1 } };
  /** Widths only grow, so that the grid keeps still while it scrolls. */
  private cellWidth = LEAST_WIDTH;
  private readonly labelWidths = new Map<PivotAxis, number>();

  constructor(
    private readonly pivot: Pivot,
    private readonly paint: CellPainter,
  ) {}

  /** For each place in view, the entry of each axis of the side. */
  inView(side: 'down' | 'across'): number[][] {
    const { first, count } = this.window[side];
    return Array.from({ length: count }, (_, index) => this.pivot.entriesAt(side, first + index));
  }

  draw(width: number, height: number): Span[][] {
    const { pivot } = this;
    const { grid } = pivot;
    const above = this.titleLines(width);
    this.scrollDown(grid, height - above.length - pivot.sides.across.length - 1);
    const rows = this.inView('down');
    const labelWidths = this.measureLabels(rows, width);
    const margin = labelWidths.reduce((sum, own) => sum + own + 1, 0);
    for (;;) {
      const widths = this.scrollAcross(grid, width - margin);
      const columns = this.inView('across');
      const before = this.cellWidth;
      const cells = grid.visit(() => this.cellLines(grid, rows, columns, widths));
      if (this.cellWidth > before) continue;
      const names = pivot.sides.down.flatMap((axis, index) => this.axisName(axis, labelWidths[index], 'left'));
      const ruleWidth = widths.reduce((sum, own) => sum + own + 2, names.length > 0 ? 0 : margin);
      const body = rows.map((_, row) => [...this.rowLabels(rows, row, labelWidths), ...cells[row]]);
      return [...above, ...this.headingLines(columns, margin, widths), [...names, ...this.rule(ruleWidth)], ...body];
    }
  }

  /** The line under the headings, with an arrow at an end where there are more columns. */
  private rule(width: number): Span[] {
    const { first, count, size } = this.window.across;
    const end = (more: boolean, arrow: string): Span => ({
      text: more ? arrow : '─',
      roles: [more ? 'axis' : 'empty'],
    });
    return [end(first > 0, '◂'), { text: '─'.repeat(width - 2), roles: ['empty'] }, end(first + count < size, '▸')];
  }

  /** Moves the window as little as keeps the cursor in view. */
  private scrollDown({ down: { size } }: Grid, room: number): void {
    const count = Math.max(1, Math.min(room, size));
    const cursor = this.pivot.placeOn('down');
    const first = Math.min(Math.max(this.window.down.first, cursor - count + 1), cursor, size - count);
    this.window.down = { first, count, size };
  }

  /** As `scrollDown`, for columns that differ in width. Returns the widths of those in view. */
  private scrollAcross({ across: { size } }: Grid, room: number): number[] {
    const { pivot } = this;
    const widthAt = (place: number): number => {
      const labels = pivot
        .entriesAt('across', place)
        .map((entry, index) => entryLabel(pivot.sides.across[index], entry, false));
      return Math.max(
        1,
        Math.min(
          room - 2,
          Math.max(this.cellWidth, ...labels.map((label) => Math.min(widthOf(label), MOST_HEADING_WIDTH))),
        ),
      );
    };
    let first = pivot.placeOn('across');
    const widths = [widthAt(first)];
    const fits = (place: number): boolean => widths.reduce((sum, own) => sum + own + 2, widthAt(place) + 2) <= room;
    while (first > this.window.across.first && fits(first - 1)) widths.unshift(widthAt(--first));
    while (first + widths.length < size && fits(first + widths.length)) widths.push(widthAt(first + widths.length));
    while (first > 0 && first + widths.length === size && fits(first - 1)) widths.unshift(widthAt(--first));
    this.window.across = { first, count: widths.length, size };
    return widths;
  }

  private axisName(axis: PivotAxis, width: number, alignment: 'left' | 'right'): Span[] {
    const name = shorten(axis.name || (this.pivot.measures.length > 1 ? 'MEASURE' : ''), width);
    const gap: Span = { text: ' '.repeat(width - widthOf(name)) };
    const span: Span = { text: name, roles: [axis === this.pivot.picked ? 'picked' : 'axis'] };
    return alignment === 'left' ? [span, gap, { text: ' ' }] : [gap, span, { text: ' ' }];
  }

  private titleLines(width: number): Span[][] {
    const { measures, sides } = this.pivot;
    const title = shorten(oneLine(measures.map((measure) => measure.title).join(', ')), width >> 1);
    const lines: Span[][] = [[{ text: title, roles: ['title'] }]];
    let used = widthOf(title);
    for (const axis of sides.pages) {
      const name = this.axisName(axis, Math.min(widthOf(axis.name || 'MEASURE'), width >> 1), 'left');
      const value = `‹ ${shorten(oneLine(axis.label(axis.at)), Math.max(1, (width >> 1) - 6))} ›`;
      const size = widthOf(name[0].text + value) + 1;
      if (used + size + 3 > width) {
        lines.push([]);
        used = 0;
      }
      lines[lines.length - 1].push({ text: used > 0 ? '   ' : '' }, ...name, { text: value });
      used += size + (used > 0 ? 3 : 0);
    }
    return lines;
  }

  private measureLabels(rows: readonly number[][], width: number): number[] {
    const { down, across } = this.pivot.sides;
    const corner = Math.max(0, ...across.map(({ name }) => widthOf(name || 'MEASURE')));
    const most = Math.max(2, Math.floor(width / 2 / Math.max(1, down.length)) - 1);
    if (down.length === 0) return [Math.min(corner, most)];
    return down.map((axis, index) => {
      const labels = rows.map((entries) => widthOf(entryLabel(axis, entries[index], true)));
      const widest = Math.max(this.labelWidths.get(axis) ?? corner, widthOf(axis.name), ...labels);
      this.labelWidths.set(axis, widest);
      return Math.min(widest, most);
    });
  }

  /** The label of an outer axis is given once for its run of places. */
  private label(side: Side, places: readonly number[][], place: number, index: number): Required<Span> {
    const axis = this.pivot.sides[side][index];
    const entries = places[place];
    const repeats =
      place > 0 && entries.slice(0, index + 1).every((entry, outer) => entry === places[place - 1][outer]);
    const isCurrent = entries.slice(0, index + 1).every((entry, outer) => entry === this.pivot.sides[side][outer].at);
    const roles: Role[] = axis.outline.hasChildren(entries[index]) ? ['total'] : [];
    return {
      text: repeats ? '' : entryLabel(axis, entries[index], side === 'down'),
      roles: isCurrent ? [...roles, 'current'] : roles,
    };
  }

  private rowLabels(rows: readonly number[][], row: number, widths: readonly number[]): Span[] {
    if (rows[row].length === 0) return [{ text: ' '.repeat(widths[0] + 1) }];
    return widths.map((width, index) => {
      const { text, roles } = this.label('down', rows, row, index);
      return { text: `${align(shorten(text, width), width, 'left')} `, roles };
    });
  }

  private headingLines(columns: readonly number[][], margin: number, widths: readonly number[]): Span[][] {
    const { sides, measures, measureAxis } = this.pivot;
    return sides.across.map((axis, index) => {
      const labels = widths.map((width, column) => {
        const { text, roles } = this.label('across', columns, column, index);
        const { type } = measures[columns[column][sides.across.indexOf(measureAxis)] ?? 0];
        return { text: ` ${align(shorten(text, width), width, alignmentOf(type))} `, roles };
      });
      return [...this.axisName(axis, margin - 1, 'right'), ...labels];
    });
  }

  private cellLines(
    grid: Grid,
    rows: readonly number[][],
    columns: readonly number[][],
    widths: readonly number[],
  ): Span[][] {
    const { pivot, window } = this;
    const { sides, measureAxis, measures } = pivot;
    const axes = [...sides.down, ...sides.across];
    grid.pages.standAt(0);
    return rows.map((rowEntries, row) => {
      grid.down.standAt(window.down.first + row);
      return columns.map((columnEntries, column) => {
        grid.across.standAt(window.across.first + column);
        const width = widths[column];
        const entries = [...rowEntries, ...columnEntries];
        const measure = measures[entries[axes.indexOf(measureAxis)] ?? measureAxis.at];
        const { text, cell, mark } = this.paint(measure);
        const isNumber = measure.type.kind === 'number';
        const whole = oneLine(text);
        this.cellWidth = Math.max(this.cellWidth, Math.min(widthOf(whole), isNumber ? Infinity : MOST_TEXT_WIDTH));
        const fitted = isNumber && widthOf(whole) > width ? '*'.repeat(width) : shorten(whole, width);
        const roles: Role[] = mark ? [mark] : Number.isNaN(cell) ? ['empty'] : [];
        if (axes.some(({ outline }, index) => outline.hasChildren(entries[index]))) roles.push('total');
        if (axes.every(({ at }, index) => at === entries[index])) roles.push('cursor');
        return { text: ` ${align(fitted, width, alignmentOf(measure.type))}${mark ? MARKS[mark] : ' '}`, roles };
      });
    });
  }
}
