// The cells in status as the rows of a table.

import { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { filledRows } from '../../cube/filled-cells.ts';
import { Journal } from '../../cube/journal.ts';
import { Layout } from '../../cube/layout.ts';
import { eitherOf, projectionOf } from '../../cube/projection.ts';
import { type Coverage, Space } from '../../cube/space.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { folded, repeatedTitle, shown } from '../../exchange/table.ts';
import { type Column, nameOf, type Table } from '../../exchange/write/table.ts';
import type { Outline } from '../../report/outline.ts';
import { checkSize, denseOrder, spaceOver, tabulate } from '../expression/evaluate.ts';
import type { Expr } from '../expression/expr.ts';
import { checkSkipped } from '../expression/skipped-cells.ts';
import type { BoundMeasure } from '../report/measures.ts';
import type { Session } from '../session.ts';

export interface TableRequest {
  readonly measures: readonly BoundMeasure[];
  /** The key columns. The first varies fastest. */
  readonly keys: readonly Dimension[];
  /** The values of each key, in the order of the rows. */
  readonly cover: Coverage;
  readonly across?: { readonly dimension: Dimension; readonly outline: Outline };
  readonly withNA: boolean;
}

type Keyed = Pick<TableRequest, 'keys' | 'cover'>;

/** The rows in their order, less some at which every expression is sure to be NA. */
export function rowSpace(session: Session, exprs: readonly Expr[], rows: Keyed): Space {
  const space = spaceOver(rows.keys, rows.cover, commonSupport(session, exprs, rows), denseOrder(session, rows.keys));
  for (const expr of exprs) checkSkipped(session, expr, space);
  return space;
}

/** A composite outside which every expression is NA, if there is one. */
function commonSupport(session: Session, exprs: readonly Expr[], { keys, cover }: Keyed): Composite | undefined {
  const supports = exprs.map(({ support }) => projectionOf(support, (base) => keys.includes(base)));
  if (supports.includes(undefined)) return undefined;
  const bases = keys.filter((key) => supports.some((support) => support?.bases.includes(key)));
  if (supports.every((support) => support?.bases.length === bases.length)) return eitherOf(supports);
  const union = new Composite('', bases, new Journal());
  for (const support of new Set(supports)) {
    const space = spaceOver(bases, cover, support);
    checkSize(space);
    space.forEach(session.machine.pool, () => void union.add(union.currentSlots()));
  }
  return union;
}

function keyColumn(dimension: Dimension, { courses, sizes }: Space, indexOf: (row: number) => number): Column {
  const axis = courses.findIndex(({ dimensions }) => dimensions.includes(dimension));
  const slots = courses[axis].slots[courses[axis].dimensions.indexOf(dimension)];
  const stride = new Layout(sizes).strides[axis];
  const cell = (row: number): number => slots[Math.floor(indexOf(row) / stride) % slots.length];
  return { header: dimension.name, type: dimension.type, cell };
}

function checkHeaders(columns: readonly Column[]): void {
  const seen = new Set<string>();
  for (const { header } of columns) {
    if (seen.has(folded(header))) {
      throw new DmlError(`two columns would be called ${shown(header)}`, {
        fix: "HEADING 'text' names an expression's column.",
      });
    }
    seen.add(folded(header));
  }
}

export function tableOf(session: Session, request: TableRequest): Omit<Table, 'progress'> {
  const { measures, keys, cover, across, withNA } = request;
  const exprs = measures.map(({ expr }) => expr);
  const space = withNA ? Space.of(keys, cover) : rowSpace(session, exprs, request);
  checkSize(space);
  const wide = measures.filter(({ expr }) => across && expr.dimensions.includes(across.dimension));
  const wideSpace = across && new Space([...space.courses, ...Space.of([across.dimension]).courses]);
  const arrays = measures.map((measure) => {
    return tabulate(session, measure.expr, wideSpace && wide.includes(measure) ? wideSpace : space);
  });
  const rows = withNA || measures.length === 0 ? undefined : filledRows(space.size, arrays);
  const indexOf = (row: number): number => (rows ? rows[row] : row);
  const values = measures.flatMap((measure, index): Column[] => {
    const { type, expr } = measure;
    const cells = arrays[index];
    const repeats =
      type.kind === 'number' && keys.some((key) => !expr.dimensions.includes(key) && cover(key).length > 1);
    const title =
      repeats && expr.target?.variable?.name === measure.title ? repeatedTitle(measure.title) : measure.title;
    if (!across || !wide.includes(measure)) return [{ header: title, type, cell: (row) => cells[indexOf(row)] }];
    const { dimension, outline } = across;
    const totals = new Set(outline.slots.filter((_, entry) => outline.hasChildren(entry)));
    const prefix = wide.length > 1 || title !== measure.title ? `${title} / ` : '';
    return Array.from(dimension.status, (slot, step) => ({
      header: prefix + nameOf(dimension, slot),
      type,
      isTotal: totals.has(slot),
      cell: (row) => cells[step * space.size + indexOf(row)],
    }));
  });
  const columns = [...keys.map((key) => keyColumn(key, space, indexOf)), ...values];
  checkHeaders(columns);
  return { columns, keyCount: keys.length, rowCount: rows?.length ?? space.size };
}
