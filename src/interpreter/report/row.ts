import { keepingPlaces } from '../../cube/space.ts';
import { TEXT } from '../../cube/types.ts';
import type { Cursor } from '../../language/cursor.ts';
import { courseOf, Edge } from '../../report/grid.ts';
import { drawRow } from '../../report/line.ts';
import { isZeroRow } from '../../report/table.ts';
import type { Binder } from '../expression/binder.ts';
import type { Action, Command, DmlFunction } from '../records.ts';
import { bound, type Session } from '../session.ts';
import { Arithmetic } from './arithmetic.ts';
import { plainFormat } from './attributes.ts';
import {
  bindItem,
  type Column,
  columnsOf,
  coursesAcross,
  formatOf,
  type Node,
  nodesOf,
  openDimensions,
  underAcross,
} from './columns.ts';
import { LCOLWIDTH, ZEROROW } from './options.ts';
import { type Item, readLater, readRow } from './syntax.ts';

function bindRow(binder: Binder, items: readonly Item[]): Node {
  return { kind: 'list', nodes: items.map((item) => bindItem(binder, item)) };
}

/** The lines of a row. Only one that `counts` adds to the totals, or is left out by ZEROROW. */
function rowText(session: Session, root: Node, counts: boolean): string {
  const text = underAcross(session, root, (spread) => {
    const moved = coursesAcross(spread).flatMap(({ dimensions }) => dimensions);
    // A column outside an ACROSS phrase reads that dimension where it stood, not where the phrase left it.
    const home = new Edge(moved.map((dimension) => courseOf(dimension, Int32Array.of(dimension.current))));
    const columns = columnsOf(session, root, spread, false).map((column): Column => {
      return { ...column, places: [[home, 0], ...column.places] };
    });
    const plain = plainFormat(session);
    const first = { ...plain, width: session.option(LCOLWIDTH), space: 0 };
    const formats = columns.map((column, index) => formatOf(column, index === 0 ? first : plain));
    const entries = keepingPlaces(moved, () => session.state(Arithmetic).read(columns, formats, plain, counts));
    return counts && session.option(ZEROROW) && isZeroRow(entries) ? '' : drawRow(entries);
  });
  return text ?? '';
}

function parseRow(cursor: Cursor, counts: boolean): Action {
  const items = readLater(cursor, readRow);
  const root = bound((binder) => bindRow(binder, items(binder)));
  return (session) => session.output(rowText(session, root(session), counts));
}

const COLUMNS = '{[attribute...] [ACROSS dimension [selection]:] expression | <column...> | SKIP}...';

export const ROW: Command = {
  name: 'ROW',
  signature: `ROW ${COLUMNS}`,
  help: 'Prints one line of columns, for the first cell in status, and adds its numbers to the totals of their columns. ACROSS gives a column for each value. The attributes are those of REPORT.',
  example: "ROW W 20 store ACROSS month: DECIMAL 0 LSET '$' sales",
  parse: (cursor) => parseRow(cursor, true),
};

export const HEADING: Command = {
  name: 'HEADING',
  signature: `HEADING ${COLUMNS}`,
  help: 'As ROW, but its numbers count in no total.',
  example: "HEADING UNDER '-' <'Store' ACROSS month: RIGHT month>",
  parse: (cursor) => parseRow(cursor, false),
};

export const ROW_FUNCTION: DmlFunction = {
  name: 'ROW',
  signature: `ROW(${COLUMNS})`,
  help: 'The text that the ROW command would print.',
  example: "SHOW ROW(W 8 store RSET '%' rate)",
  bind({ binder, cursor, session }) {
    const root = bindRow(binder, readRow(cursor, binder));
    const parts = nodesOf(root, 'value').flatMap(({ expr }) => expr ?? []);
    const read = (): string => rowText(session, root, true).slice(0, -1);
    return { type: TEXT, dimensions: openDimensions(root), parts, read, volatile: true };
  },
};
