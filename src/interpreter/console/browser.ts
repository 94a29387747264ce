// What BROWSE shows, and the statements that its edits stand for. It changes nothing itself: the front end runs them.

import type { Dimension } from '../../cube/dimension.ts';
import { pick } from '../../cube/slot-lists.ts';
import { keepingPlaces } from '../../cube/space.ts';
import { NA } from '../../cube/types.ts';
import { Variable } from '../../cube/variable.ts';
import { DmlError, Interruption } from '../../errors/dml-error.ts';
import { oneLine } from '../../errors/printable.ts';
import { quote } from '../../language/lexer.ts';
import type { Measure } from '../../report/grid.ts';
import { Pivot, type PivotAxis } from '../../report/pivot.ts';
import { type CellPainter, PivotScreen, type Span } from '../../report/pivot-screen.ts';
import { display, numberStyle } from '../expression/display.ts';
import { toDmlError } from '../failure.ts';
import { type BoundMeasure, compactGrid, type View } from '../report/measures.ts';
import { outlineOf } from '../report/outlines.ts';
import type { Session } from '../session.ts';
import { Workspaces } from '../workspaces/state.ts';
import { EarlierCells } from './earlier-cells.ts';
import { warmUndoRoom } from './undo-room.ts';

/** The cell under the cursor. */
export interface CellNote {
  /** As DML names it. */
  readonly reference: string;
  readonly value: string;
  readonly held: boolean;
}

/** Beyond the screen, this many cells are remembered to show what an edit has changed. */
const REMEMBERED_CELLS = 100_000;
const AMOUNT = /^([+-]?)((?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(%?)$/;

function slotsOf({ expr }: BoundMeasure): number[] {
  return expr.dimensions.map(({ current }) => current);
}

export class Browser {
  readonly pivot: Pivot;
  private readonly screen: PivotScreen;
  /** For each measure, its held cells by their joined slots. */
  private readonly holds = new Map<Measure, Map<string, number[]>>();
  private earlier = new Map<Measure, EarlierCells>();

  constructor(
    private readonly session: Session,
    private readonly view: View,
  ) {
    const { measures } = view;
    this.pivot = new Pivot(compactGrid(view), measures, (dimension) =>
      outlineOf(
        session,
        dimension,
        measures.map(({ expr }) => expr),
      ),
    );
    this.screen = new PivotScreen(this.pivot, this.paint);
    for (const measure of measures) this.holds.set(measure, new Map());
  }

  /** The rows and the columns in view. */
  get window(): PivotScreen['window'] {
    return this.screen.window;
  }

  /** The lines of a screen of this size. */
  draw(width: number, height: number): Span[][] {
    return this.reading(() => this.screen.draw(width, height));
  }

  note(): CellNote {
    return this.atCursor((measure) => {
      const { text, mark, problem } = this.paint(measure);
      return { reference: this.reference(), value: oneLine(problem ?? text), held: mark === 'held' };
    });
  }

  /** Holds the cursor's cell, so that edits of the totals above it leave it alone, or lets it go. */
  toggleHold(): void {
    this.atCursor((measure) => {
      this.checkEditable(measure);
      const [held, slots] = [this.holdsOf(measure), slotsOf(measure)];
      if (!held.delete(slots.join())) held.set(slots.join(), slots);
    });
  }

  explanation(): string {
    return `EXPLAIN ${this.atCursor(() => this.reference())}`;
  }

  /** The statement that puts typed text in the cursor's cell: `500`, `-500`, `+500` to add, `+10%`, `-10%` or `NA`. */
  editStatement(typed: string): string {
    return this.atCursor((measure) => {
      this.checkEditable(measure);
      const text = typed.trim().replace(/^([+-]) +| +(?=%$)/g, '$1');
      const clears = text.toUpperCase() === 'NA';
      const cell = this.reference();
      if (measure.type.kind !== 'number') return `${cell} = ${clears ? 'NA' : quote(typed)}`;
      // It is typed as the grid shows it, with the user's marks for decimals and thousands.
      const { point, thousands } = numberStyle(this.session, measure.type, 1);
      const plain = text.replace(/[^\d%+-]/g, (mark) => (mark === point ? '.' : mark === thousands ? ',' : '?'));
      const [, sign, digits, percent] = AMOUNT.exec(plain) ?? [];
      if (!clears && (!digits || (percent && !sign))) {
        throw new DmlError(`'${text}' is not an amount`, { fix: `Type 1200, 12${point}5, +50, +10%, -10% or NA.` });
      }
      const amount = clears ? 'NA' : (sign === '-' ? '-' : '') + digits.replaceAll(',', '');
      const change = percent ? `BY ${amount} PERCENT` : sign === '+' ? `BY ${amount}` : `TO ${amount}`;
      return `SPREAD ${cell} ${change}${this.holdClause(measure)}`;
    });
  }

  /** Gets ready for an edit of the cursor's cell, while the user is still typing it. */
  prepareEdit(): void {
    this.atCursor(({ text }) => {
      const variable = this.session.catalog.find(text.toUpperCase());
      if (variable instanceof Variable) warmUndoRoom(this.session, variable);
    });
  }

  /** Runs `change`, and from then on marks the cells that it has changed. Returns whether it changed anything at all. */
  marking(change: () => void): boolean {
    const { history } = this.session.state(Workspaces);
    const latest = history?.latest;
    const lists = this.listsToRemember();
    const earlier = new Map<Measure, EarlierCells>();
    for (const measure of this.view.measures) {
      try {
        earlier.set(
          measure,
          this.reading(() => new EarlierCells(this.session, measure.expr, lists)),
        );
      } catch (error) {
        // A measure that has an error in some cell goes unmarked.
        if (toDmlError(error) instanceof Interruption) throw error;
      }
    }
    change();
    this.earlier = earlier;
    return history?.latest !== latest;
  }

  private readonly paint = (measure: Measure): ReturnType<CellPainter> & { problem?: string } => {
    try {
      const cell = measure.read();
      const held = this.holdsOf(measure).has(slotsOf(measure as BoundMeasure).join());
      const mark = held ? 'held' : this.earlier.get(measure)?.differsFrom(cell) ? 'changed' : undefined;
      return { text: display(this.session, cell, measure.type), cell, mark };
    } catch (thrown) {
      const error = toDmlError(thrown);
      if (error instanceof Interruption) throw error;
      return { text: 'error', cell: NA, problem: `error: ${error.message}` };
    }
  };

  /** Looking changes nothing, even where a cell calls a program that would. */
  private reading<Result>(work: () => Result): Result {
    return this.session.journal.tentatively(() => this.session.afresh(work));
  }

  private atCursor<Result>(work: (measure: BoundMeasure) => Result): Result {
    const { axes, measureAxis } = this.pivot;
    return keepingPlaces(
      axes.flatMap(({ dimension }) => dimension ?? []),
      () => {
        for (const { dimension, slot } of axes) if (dimension) dimension.current = slot;
        return this.reading(() => work(this.view.measures[measureAxis.at]));
      },
    );
  }

  private holdsOf(measure: Measure): Map<string, number[]> {
    return this.holds.get(measure) as Map<string, number[]>;
  }

  /** Only inside `atCursor`. */
  private reference(): string {
    const { text, expr } = this.view.measures[this.pivot.measureAxis.at];
    const pairs = expr.dimensions.map(
      (dimension) => `${dimension.name.toLowerCase()} ${quote(dimension.label(dimension.current))}`,
    );
    if (pairs.length === 0) return text;
    return this.session.catalog.find(text.toUpperCase())
      ? `${text}(${pairs.join(' ')})`
      : `QUAL(${text}, ${pairs.join(' ')})`;
  }

  private checkEditable({ text, title }: BoundMeasure): void {
    if (this.session.catalog.find(text.toUpperCase()) instanceof Variable) return;
    throw new DmlError(`${title} is not a variable, so it cannot be changed here`, {
      fix: 'BROWSE the variable behind it.',
    });
  }

  private holdClause(measure: BoundMeasure): string {
    const own = slotsOf(measure).join();
    const others = [...this.holdsOf(measure)].filter(([key]) => key !== own);
    const conditions = others.map(([, slots]) => {
      const tests = measure.expr.dimensions.map(
        (dimension, axis) => `${dimension.name.toLowerCase()} EQ ${quote(dimension.label(slots[axis]))}`,
      );
      return tests.join(' AND ');
    });
    return conditions.length > 0 ? ` HOLD ${conditions.join(' OR ')}` : '';
  }

  /** The values on the screen, and then as many whole axes as fit. */
  private listsToRemember(): Map<Dimension, Int32Array> {
    const { down, across, pages } = this.pivot.sides;
    const entries = new Map<PivotAxis, number[]>(pages.map((axis) => [axis, [axis.at]]));
    for (const side of ['down', 'across'] as const) {
      const places = this.screen.inView(side);
      for (const [index, axis] of this.pivot.sides[side].entries())
        entries.set(axis, [...new Set(places.map((place) => place[index]))]);
    }
    let count = [...entries.values()].reduce((product, { length }) => product * length, 1);
    const lists = new Map<Dimension, Int32Array>();
    for (const axis of [...down, ...across, ...pages]) {
      const { outline, dimension } = axis;
      const inView = entries.get(axis) as number[];
      const widened = (count / inView.length) * outline.size;
      if (widened <= REMEMBERED_CELLS) count = widened;
      if (dimension)
        lists.set(
          dimension,
          widened <= REMEMBERED_CELLS ? outline.slots : pick(outline.slots, Int32Array.from(inView)),
        );
    }
    return lists;
  }
}
