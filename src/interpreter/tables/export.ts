import { writeFileSync } from 'node:fs';
import { basename, extname } from 'node:path';
import type { Dimension } from '../../cube/dimension.ts';
import { inStatus } from '../../cube/space.ts';
import { DECIMAL } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { replaceFile } from '../../errors/replace-file.ts';
import { attempt } from '../../errors/system.ts';
import { counted } from '../../exchange/table.ts';
import { writeParquet } from '../../exchange/write/parquet.ts';
import { writeSheet } from '../../exchange/write/sheet.ts';
import type { Table } from '../../exchange/write/table.ts';
import { writeCsv, writeJson } from '../../exchange/write/text.ts';
import { type Clauses, readClauses } from '../../language/clauses.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Syntax } from '../../language/syntax.ts';
import type { Outline } from '../../report/outline.ts';
import { numberStyle } from '../expression/display.ts';
import { requiredText } from '../expression/required-text.ts';
import type { Action, Command } from '../records.ts';
import { pageOf } from '../report/html.ts';
import { type View, viewOf } from '../report/measures.ts';
import { outlineOf } from '../report/outlines.ts';
import type { Session } from '../session.ts';
import { parseExportAll } from '../workspaces/export-all.ts';
import { decimalOf, delimiterOf, flag, value } from './clauses.ts';
import { progressOf, TableHelper } from './helper.ts';
import { tableOf } from './rows.ts';

const CLAUSES = {
  ACROSS: (cursor: Cursor) => cursor.name('a dimension'),
  SHEET: value,
  NA: flag,
  DELIMITER: value,
  DECIMAL: value,
};

/** By the ending of a file's name, the clauses that apply besides ACROSS and NA. */
const FORMATS: Readonly<Record<string, readonly string[]>> = {
  '.csv': ['DELIMITER', 'DECIMAL'],
  '.tsv': ['DECIMAL'],
  '.txt': ['DELIMITER', 'DECIMAL'],
  '.xlsx': ['SHEET'],
  '.parquet': [],
  '.json': [],
  '.html': [],
  '.htm': [],
};

interface Item {
  readonly syntax: Syntax;
  readonly text: string;
  readonly heading?: Syntax;
}

interface Export {
  readonly name: string;
  readonly ending: string;
  readonly view: View;
  readonly across: Dimension | undefined;
  readonly clauses: Clauses<typeof CLAUSES>;
}

function parseItems(cursor: Cursor): Item[] {
  const items: Item[] = [];
  do {
    const heading = cursor.peek(1)?.kind === 'text' && cursor.accept('HEADING') ? cursor.expression() : undefined;
    const { mark } = cursor;
    if (cursor.at('TO')) cursor.fail('what to export');
    items.push({ heading, syntax: cursor.expression(), text: cursor.textSince(mark) });
  } while (!cursor.at('TO') && cursor.atExpression());
  return items;
}

function bindView(session: Session, items: readonly Item[], across: Dimension | undefined): View {
  const view = viewOf(
    items.map(({ syntax, text }) => ({ expr: session.binder.bind(syntax), text })),
    undefined,
    across,
  );
  if (across && !view.dimensions.includes(across)) {
    throw new DmlError(`nothing that is exported is dimensioned by ${across.name}`);
  }
  const measures = view.measures.map((measure, index) => {
    const { heading } = items[index];
    return heading ? { ...measure, title: requiredText(session, heading, 'HEADING') } : measure;
  });
  return { ...view, measures };
}

/** Returns what writes the file, and the number of its rows. */
function tableWriter(
  session: Session,
  { name, ending, view, across, clauses }: Export,
): [(file: number) => void, number] {
  const exprs = view.measures.map(({ expr }) => expr);
  const outline = (dimension: Dimension): Outline => outlineOf(session, dimension, exprs);
  const keys = view.dimensions.filter((dimension) => dimension !== across);
  // A sheet lists each total ahead of its children.
  const outlines = ending === '.xlsx' ? keys.map(outline) : [];
  const rows = tableOf(session, {
    // A dimension that is named has its column already.
    measures: view.measures.filter(({ title, type }) => !keys.some((key) => key.type === type && key.name === title)),
    keys,
    cover: (dimension) => outlines[keys.indexOf(dimension)]?.slots ?? inStatus(dimension),
    across: across && { dimension: across, outline: outline(across) },
    withNA: clauses.NA ?? false,
  });
  const progress = progressOf(session);
  const table: Table = { ...rows, progress: (done) => progress(`Writing ${name}`, done / rows.rowCount) };
  const write = (file: number): void => {
    const [helper, doing] = [session.state(TableHelper), `write ${name}`];
    if (ending === '.json') writeJson(file, table);
    else if (ending === '.parquet') writeParquet(file, table, helper, doing);
    else if (ending === '.xlsx') {
      const stem = basename(name, extname(name)).replace(/[^\p{L}\p{N} ._-]/gu, ' ');
      const sheet = clauses.SHEET ? requiredText(session, clauses.SHEET, 'SHEET') : stem.slice(0, 31);
      writeSheet(
        file,
        table,
        { name: sheet, outlines, decimals: numberStyle(session, DECIMAL).decimals },
        helper,
        doing,
      );
    } else {
      const decimal = decimalOf(session, clauses.DECIMAL) ?? '.';
      const usual = ending !== '.csv' ? '\t' : decimal === ',' ? ';' : ',';
      writeCsv(file, table, { decimal, delimiter: delimiterOf(session, clauses.DELIMITER) ?? usual });
    }
  };
  return [write, table.rowCount];
}

function parseTable(cursor: Cursor): Action {
  const items = parseItems(cursor);
  cursor.expect('TO');
  cursor.refuse(['EIF'], "is not supported: EXPORT ALL TO FILE 'model.dml' writes a workspace as a script");
  cursor.expect('FILE');
  const file = cursor.expression();
  const clauses = readClauses(cursor, CLAUSES);
  return (session) => {
    const name = requiredText(session, file, 'a file name');
    const [path, ending] = [session.path(name), extname(name).toLowerCase()];
    if (!Object.hasOwn(FORMATS, ending)) {
      const fix = 'End it in .csv, .tsv, .txt, .xlsx, .parquet, .json or .html.';
      throw new DmlError(`the name ${name} does not say which format to write`, { place: file, fix });
    }
    const idle = Object.keys(clauses).find((word) => !['ACROSS', 'NA', ...FORMATS[ending]].includes(word));
    if (idle) throw new DmlError(`${idle} does not apply to a ${ending} file`);
    const across = clauses.ACROSS && session.binder.dimension(clauses.ACROSS);
    const view = bindView(session, items, across);
    const save = (write: (descriptor: number) => void): void =>
      attempt(`write ${name}`, () => replaceFile(path, write));
    if (ending.startsWith('.htm')) {
      const page = pageOf(session, view);
      save((descriptor) => writeFileSync(descriptor, page));
      return;
    }
    const [write, rowCount] = tableWriter(session, { name, ending, view, across, clauses });
    save(write);
    session.notice(`${name}: ${counted(rowCount, 'row')} written`);
  };
}

export const EXPORT: Command = {
  name: 'EXPORT',
  signature: [
    "EXPORT [HEADING 'text'] expression... TO FILE 'name' [ACROSS dimension] [SHEET 'name'] [NA] [DELIMITER ';'] [DECIMAL ',']",
    "EXPORT ALL TO FILE 'name.dml'",
  ].join('\n'),
  help:
    "Writes the cells in status, one row each, leaving out those that are NA unless NA is given. The file's name " +
    'picks CSV, TSV, xlsx, Parquet, JSON or an HTML page. ACROSS gives each value of a dimension its own column. ' +
    'EXPORT ALL writes a script that rebuilds the current workspace with its what-ifs, whatever the status.',
  example: "EXPORT sales TO FILE 'sales.xlsx' ACROSS month",
  lacks: 'EIF files and worksheets',
  parse: (cursor) => (cursor.accept('ALL') ? parseExportAll(cursor) : parseTable(cursor)),
};
