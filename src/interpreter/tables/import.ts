import type { Named } from '../../cube/named.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { readCells } from '../../exchange/load/binder.ts';
import { readLevels } from '../../exchange/load/levels.ts';
import type { Source } from '../../exchange/table.ts';
import { readClauses } from '../../language/clauses.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Name, Syntax } from '../../language/syntax.ts';
import { requiredText } from '../expression/required-text.ts';
import type { Action, Command } from '../records.ts';
import type { Session } from '../session.ts';
import { flag, type Pair, readPairs, value } from './clauses.ts';
import { importFrom, parseFrom, SOURCE_CLAUSES } from './source.ts';

function headersOf(session: Session, headers: readonly Syntax[]): string[] {
  return headers.map((header) => requiredText(session, header, 'a header'));
}

function bindColumns(
  session: Session,
  mappings: readonly Pair<Name>[],
  objects: readonly Variable[],
): Map<Named, string[]> {
  const known = objects.flatMap((object): (Named | undefined)[] => [
    object,
    object.type.dimension,
    ...object.dimensions,
  ]);
  const columns = new Map<Named, string[]>();
  for (const { key: name, values: headers } of mappings) {
    const object = session.binder.object(name);
    if (columns.has(object)) throw new DmlError(`${object.name} is given twice`, { place: name });
    if (!known.includes(object)) {
      throw new DmlError(`${object.name} is neither an object of this import nor a dimension of one`, { place: name });
    }
    columns.set(object, headersOf(session, headers));
  }
  return columns;
}

const CELL_CLAUSES = {
  COLUMNS: (cursor: Cursor) => readPairs(cursor, (inside) => inside.name('an object or a dimension')),
  ACROSS: (cursor: Cursor) => cursor.name('a dimension'),
  APPEND: flag,
  ADD: flag,
  DUPLICATES: (cursor: Cursor) => cursor.expect('SUM', 'LAST', 'ERROR'),
  ...SOURCE_CLAUSES,
};

/** `given` is a table that the library's caller has passed. */
export function parseCells(cursor: Cursor, given?: Source): Action {
  const names = cursor.names('a variable or a relation', 'FROM');
  const from = parseFrom(cursor, given);
  const clauses = readClauses(cursor, CELL_CLAUSES);
  const { COLUMNS = [], ACROSS, APPEND: appends = false, ADD: adds = false, DUPLICATES: duplicates = 'SUM' } = clauses;
  return (session) => {
    const { binder } = session;
    const objects = names.map((name) => binder.object<Variable>(name, 'variable', 'relation'));
    for (const [index, { name, type }] of objects.entries()) {
      const place = names[index];
      if (objects.indexOf(objects[index]) < index) throw new DmlError(`${name} is given twice`, { place });
      if (adds && type.kind !== 'number') throw new DmlError(`ADD is for numbers, and ${name} holds none`, { place });
    }
    const columns = bindColumns(session, COLUMNS, objects);
    const across = ACROSS && binder.dimension(ACROSS);
    if (across && !objects.some(({ dimensions }) => dimensions.includes(across))) {
      throw new DmlError(`no object of this import is dimensioned by ${across.name}`, { place: ACROSS });
    }
    if (across && columns.has(across)) {
      throw new DmlError(`${across.name} goes ACROSS, so its values are headers and it has no column`, {
        place: ACROSS,
      });
    }
    const plan = { objects, columns, across, appends, adds, duplicates };
    importFrom(session, from, clauses, (reading) => readCells(plan, reading));
  };
}

const LEVEL_CLAUSES = {
  LEVELS: (cursor: Cursor): Syntax[] => cursor.expressions(...Object.keys(LEVEL_CLAUSES)),
  TOP: value,
  QUALIFY: flag,
  LEVELREL: (cursor: Cursor) => cursor.name('a relation'),
  // A hierarchy adds the values that it needs in any case.
  APPEND: flag,
  ...SOURCE_CLAUSES,
};

function parseHierarchy(cursor: Cursor): Action {
  const name = cursor.name('a relation');
  const from = parseFrom(cursor);
  const clauses = readClauses(cursor, LEVEL_CLAUSES);
  const { LEVELS = cursor.fail('LEVELS and their columns'), TOP, QUALIFY: qualifies = false, LEVELREL } = clauses;
  return (session) => {
    const plan = {
      relation: session.binder.object<Variable>(name, 'relation'),
      levels: headersOf(session, LEVELS),
      top: TOP && requiredText(session, TOP, 'TOP'),
      qualifies,
      levelRelation: LEVELREL && session.binder.object<Variable>(LEVELREL, 'relation'),
    };
    importFrom(session, from, clauses, (reading) => readLevels(plan, reading));
  };
}

export const IMPORT: Command = {
  name: 'IMPORT',
  signature: [
    'IMPORT object... FROM source [COLUMNS (object = column...)] [ACROSS dimension] [APPEND] [ADD] [DUPLICATES SUM | LAST | ERROR] [option...]',
    "IMPORT HIERARCHY relation FROM source LEVELS column... [TOP 'value'] [QUALIFY] [LEVELREL relation] [option...]",
    "source: FILE 'name' [SHEET 'name'] | SQL 'query' [CONNECT 'postgres://...'] [PARAMETERS (expression...)]",
    "option: OMIT (column = text...) | FILLDOWN (column...) | REJECTS 'file' | DECIMAL ',' | DELIMITER ';' | ENCODING 'name' | DATEORDER 'DMY' | SKIP lines",
  ].join('\n'),
  help:
    'Loads variables and relations, or a hierarchy, from a CSV, xlsx or Parquet file or from a query. Headers match ' +
    'the names of objects and dimensions, unless COLUMNS names others. ACROSS reads a wide table, whose headers are ' +
    'values of the dimension. APPEND adds unknown values. Rows with the same key are summed, and the sum replaces ' +
    'the cell, or with ADD is added to it. OMIT passes over rows, such as totals, and FILLDOWN gives a blank the name above it. ' +
    'One bad row stops the whole import, unless REJECTS names a file for such rows.',
  example: "IMPORT sales FROM FILE 'workspaces/takings.csv' COLUMNS (store = 'Branch') ACROSS month APPEND",
  lacks: 'EIF files and worksheets',
  parse(cursor) {
    const second = cursor.peek(1);
    const isObject = second?.kind === 'name' && second.value === 'FROM';
    return !isObject && cursor.accept('HIERARCHY') ? parseHierarchy(cursor) : parseCells(cursor);
  },
};
