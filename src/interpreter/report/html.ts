import type { Dimension } from '../../cube/dimension.ts';
import { Layout } from '../../cube/layout.ts';
import { Space } from '../../cube/space.ts';
import { isNA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { htmlPage } from '../../exchange/html.ts';
import type { PageAxis, PageMeasure } from '../../exchange/html-page/data.ts';
import type { Outline } from '../../report/outline.ts';
import { asTime } from '../expression/dates.ts';
import { display, numberStyle } from '../expression/display.ts';
import { tabulate } from '../expression/evaluate.ts';
import { NASPELL } from '../options/display.ts';
import type { Session } from '../session.ts';
import { type BoundMeasure, compactGrid, type View } from './measures.ts';
import { outlineOf } from './outlines.ts';

const MAX_PAGE_CELLS = 2_000_000;
const OPENING_VALUES = 40;

function axisOf(dimension: Dimension, outline: Outline): PageAxis {
  return {
    name: dimension.name,
    labels: Array.from(outline.slots, (slot) => dimension.label(slot)),
    parents: Array.from(outline.parents),
    openDepth: outline.openingDepth(OPENING_VALUES),
    isTime: asTime(dimension) !== undefined,
  };
}

function measureOn(
  session: Session,
  { expr, title, type }: BoundMeasure,
  space: Space,
  dimensions: readonly Dimension[],
): PageMeasure {
  const { strides } = new Layout(space.sizes);
  const isNumber = type.kind === 'number';
  return {
    title,
    format: isNumber
      ? { type: { name: type.name, kind: type.kind, scale: type.scale }, style: numberStyle(session, type) }
      : undefined,
    strides: dimensions.map((dimension) => strides[expr.dimensions.indexOf(dimension)] ?? 0),
    cells: Array.from(tabulate(session, expr, space), (cell) =>
      isNA(cell) ? null : isNumber ? cell : display(session, cell, type),
    ),
  };
}

/** The cells in status as a page of HTML. */
export function pageOf(session: Session, view: View): string {
  const { measures } = view;
  const grid = compactGrid(view);
  const dimensions = [grid.down, grid.across, grid.pages].flatMap((edge) => edge.dimensions);
  const outlines = dimensions.map((dimension) =>
    outlineOf(
      session,
      dimension,
      measures.map(({ expr }) => expr),
    ),
  );
  const spaces = measures.map(({ expr }) =>
    Space.of(expr.dimensions, (dimension) => outlines[dimensions.indexOf(dimension)].slots),
  );
  const count = spaces.reduce((sum, { size }) => sum + size, 0);
  if (count > MAX_PAGE_CELLS) {
    const [needed, most] = [count, MAX_PAGE_CELLS].map((cells) => cells.toLocaleString('en-US'));
    throw new DmlError(`this page would have ${needed} cells, and the limit is ${most}`, {
      fix: 'LIMIT some dimensions first, or export a table.',
    });
  }
  return htmlPage(measures.map(({ title }) => title).join(', '), {
    axes: dimensions.map((dimension, index) => axisOf(dimension, outlines[index])),
    down: dimensions.indexOf(grid.down.dimensions[0]),
    across: dimensions.indexOf(grid.across.dimensions[0]),
    measures: measures.map((measure, index) => measureOn(session, measure, spaces[index], dimensions)),
    na: session.option(NASPELL),
  });
}
