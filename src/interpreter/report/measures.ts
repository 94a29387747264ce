// What CHART and BROWSE are given: expressions, and perhaps where to put their dimensions.
import type { Dimension } from '../../cube/dimension.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Name, Syntax } from '../../language/syntax.ts';
import { courseOf, Grid, type Measure, type Placement } from '../../report/grid.ts';
import type { Binder } from '../expression/binder.ts';
import { dimensionsOf, type Expr } from '../expression/expr.ts';
import { titleOf } from './labels.ts';

export interface BoundMeasure extends Measure {
  readonly expr: Expr;
  /** As typed. */
  readonly text: string;
}

export interface View {
  readonly measures: readonly BoundMeasure[];
  readonly dimensions: readonly Dimension[];
  readonly placement: Placement;
}

/** The view of some expressions under the present status, which must leave a cell to show. */
export function viewOf(items: readonly { expr: Expr; text: string }[], down?: Dimension, across?: Dimension): View {
  if (down && down === across) throw new DmlError(`${down.name} cannot be both DOWN and ACROSS`);
  const measures = items.map(({ expr, text }) => ({
    expr,
    text,
    title: titleOf(text),
    type: expr.type,
    read: expr.read,
  }));
  const dimensions = dimensionsOf(measures.map(({ expr }) => expr));
  const empty = [...dimensions, down, across].find((dimension) => dimension?.status.length === 0);
  if (empty) throw new DmlError(`there is nothing to show: no value of ${empty.name} is in status`);
  return { measures, dimensions, placement: { down: down && [courseOf(down)], across: across && [courseOf(across)] } };
}

/** The dimensions that neither DOWN nor ACROSS names. */
export function unplaced({ dimensions, placement }: View): Dimension[] {
  const placed = [placement.down, placement.across].flatMap((courses) => courses?.[0].dimensions ?? []);
  return dimensions.filter((dimension) => !placed.includes(dimension));
}

/** As REPORT would lay it out, except that a dimension with one value in status takes up no edge. */
export function compactGrid(view: View): Grid {
  const { dimensions, placement } = view;
  const single = unplaced(view).filter(({ status }) => status.length === 1);
  return new Grid(dimensions, { ...placement, pages: single.map((dimension) => courseOf(dimension)) });
}

/** `[DOWN dimension] [ACROSS dimension:] expression...` */
export function parseView(cursor: Cursor): (binder: Binder) => View {
  const placed: { DOWN?: Name; ACROSS?: Name } = {};
  const items: { syntax: Syntax; text: string }[] = [];
  const readItems = (list: Cursor): void => {
    do {
      const { mark, place } = list;
      const word = list.peek(1) && list.accept('DOWN', 'ACROSS');
      const inner = !word && list.acceptGroup('angles');
      if (word && placed[word]) throw new DmlError(`${word} is given twice`, { place });
      if (word) placed[word] = list.name('a dimension');
      else if (inner) readItems(inner);
      else items.push({ syntax: list.expression(), text: list.textSince(mark) });
      if (word === 'ACROSS') list.accept(':');
    } while (!list.done || items.length === 0);
  };
  readItems(cursor);
  return (binder) => {
    const [down, across] = [placed.DOWN, placed.ACROSS].map((name) => name && binder.dimension(name));
    return viewOf(
      items.map(({ syntax, text }) => ({ expr: binder.bind(syntax), text })),
      down,
      across,
    );
  };
}
