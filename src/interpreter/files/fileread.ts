import { type Cell, type DataType, INTEGER, isNA, NA, TEXT } from '../../cube/types.ts';
import { DmlError, Interruption } from '../../errors/dml-error.ts';
import { csvFields, structuredFields } from '../../exchange/record-fields.ts';
import type { InputFile } from '../../exchange/record-files.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Item, Syntax } from '../../language/syntax.ts';
import { derived } from '../expression/expr.ts';
import { requiredText } from '../expression/required-text.ts';
import { toDmlError } from '../failure.ts';
import { Loops } from '../programs/loops.ts';
import type { Action, Command, DmlFunction } from '../records.ts';
import { bound, type Session } from '../session.ts';
import { FieldPlan } from './field-actions.ts';
import { FieldParser } from './field-syntax.ts';
import { RecordView } from './field-values.ts';
import { boundUnit, Units } from './units.ts';

const POLL_MASK = 0x3ff;

/** Puts a file's present record in view. */
type Format = (view: RecordView, file: InputFile) => void;

function parseFormat(cursor: Cursor): (session: Session) => Format {
  const kind = cursor.accept('RULED', 'CSV', 'STRUCTURED') ?? 'RULED';
  const words = { RULED: [], CSV: ['DELIMITER'], STRUCTURED: ['DELIMITER', 'TEXTSTART', 'TEXTEND'] }[kind];
  const marks = new Map<string, Syntax>();
  for (const word of cursor.acceptEach(...words)) marks.set(word, cursor.expression());
  return (session) => {
    const [delimiter, opener, closer] = ['DELIMITER', 'TEXTSTART', 'TEXTEND'].map((word) => {
      const place = marks.get(word);
      const mark = place ? requiredText(session, place, word) : word === 'DELIMITER' ? ',' : '"';
      if (mark.length !== 1) throw new DmlError(`${word} is one character`, { place });
      return mark;
    });
    return (view, file) => {
      const record = file.record as string;
      view.hasSemicolons = delimiter === ';';
      view.text = kind === 'RULED' ? file.expandTabs(record) : '';
      if (kind === 'RULED') view.fields = undefined;
      else
        view.fields = kind === 'CSV' ? csvFields(file, delimiter) : structuredFields(record, delimiter, opener, closer);
    };
  };
}

/** The view of the record on which FILEREAD or FILEVIEW last worked. */
class LastRecord {
  view = new RecordView();
}

function isBlank({ fields, text, file }: RecordView): boolean {
  return !file.settings.binary && (fields ? fields.every((field) => field.trim() === '') : text.trim() === '');
}

function recordFailure(view: RecordView, thrown: unknown): DmlError {
  const error = toDmlError(thrown);
  if (error instanceof Interruption) return error;
  const { settings, count } = view.file;
  const part = isNA(view.position) ? '' : `, ${view.fields ? 'field' : 'column'} ${view.position}`;
  error.message += ` (${settings.binary ? 'record' : 'line'} ${count} of ${settings.name}${part})`;
  const [mark] = (view.fields?.length === 1 && /[;\t|,]/.exec(view.fields[0])) || [];
  if (mark) error.fix = `The record is all one field. To part it, write DELIMITER '${mark === '\t' ? '\\t' : mark}'.`;
  if (count === 1) error.fix ??= 'To pass over a heading, first run FILEREAD with STOPAFTER 1 and no actions.';
  view.trouble ??= 'VALUE';
  return error;
}

/** Reads `[format] action ...`. `records` calls `process` for each record that it puts the file at. */
function parseActions(
  cursor: Cursor,
  unit: (session: Session) => Cell,
  records: (session: Session, file: InputFile, process: () => void) => void,
): Action {
  const formatOf = parseFormat(cursor);
  const items: Item[] = [];
  while (!cursor.done) {
    // Taking an item passes over a comma after it, which may be all that parts two expressions.
    const { mark } = cursor;
    items.push(cursor.take());
    if (cursor.mark > mark + 1) items.push(cursor.peek(-1) as Item);
  }
  const ending = cursor.place;
  // This finds mistakes of syntax. The actions are read again once it is known which words name objects.
  const isEmpty = new FieldParser(items, ending, () => false).actions.length === 0;
  const bind = bound((binder) => {
    const parser = new FieldParser(items, ending, (name) =>
      Boolean(binder.scope?.(name) ?? binder.session.catalog.find(name.value)),
    );
    const view = new RecordView();
    return { view, plan: new FieldPlan(binder, parser, view) };
  });
  return (session) => {
    const file = session.state(Units).input(unit(session));
    const [{ view, plan }, format] = [bind(session), formatOf(session)];
    const loops = session.state(Loops);
    for (const dimension of plan.extended) loops.checkLimit(dimension);
    const work = (): void => session.afresh(plan.run);
    const process = (): void => {
      [view.trouble, view.position, view.next] = [undefined, NA, 1];
      try {
        format(view, file);
        if (!isEmpty && !(plan.hasKeys && isBlank(view))) session.journal.atomically(work);
      } catch (thrown) {
        throw recordFailure(view, thrown);
      }
    };
    [view.file, view.trouble, session.state(LastRecord).view] = [file, undefined, view];
    plan.runs++;
    const hold = loops.keep([...plan.moved]);
    try {
      records(session, file, process);
    } finally {
      hold.leave();
      plan.settle();
      for (const dimension of plan.extended) dimension.resetStatus();
    }
  };
}

const ACTIONS = `
format:     RULED | CSV [DELIMITER 'c'] | STRUCTURED [DELIMITER 'c'] [TEXTSTART 'c'] [TEXTEND 'c']
action:     [attribute ...] object [= expression] | conjoint = <base ...> | <action ...>
            | ACROSS dimension [selection]: action | IF condition THEN action [ELSE action]
            | SELECT expression WHEN value action ... [ELSE action] | DO action ... DOEND | NULL
attribute:  COLUMN n | FIELD n | SPACE n | WIDTH n | type | VNF | RAW DATE | SCALE n | LSET 'text' | RSET 'text'
            | MATCH | APPEND [FIRST | LAST | BEFORE value | AFTER value] | ASSIGN
            | STRIP | NOSTRIP | LSTRIP | RSTRIP | NASPELL 'text' | ZSPELL 'text' | YESSPELL 'text' | NOSPELL 'text'
            | SYMBOLIC | BINARY | PACKED | NAVALUE n | ZPUNCH | ZPUNCHL | ZEROFILL | TRANSLATE | NOTRANSLATE`;

export const FILEREAD: Command = {
  name: 'FILEREAD',
  signature: `FILEREAD unit [STOPAFTER n] [format] [action ...]${ACTIONS}`,
  help: "Runs the actions on each record of a file, from left to right. A dimension's field picks the cell, and a variable's field is stored there; a blank field is NA. In an expression, each VALUE reads a field. After an error the earlier records stand, and the file is at the next one.",
  keepsFinished: true,
  parse(cursor) {
    const unit = boundUnit(cursor.expression());
    const stopAfter = cursor.accept('STOPAFTER') ? cursor.expression() : undefined;
    const count = bound((binder) => stopAfter && binder.as(stopAfter, INTEGER));
    return parseActions(cursor, unit, (session, file, process) => {
      const given = count(session)?.read() as number;
      const most = given >= 0 ? given : Infinity;
      for (let done = 0; done < most; done++) {
        if ((done & POLL_MASK) === 0) session.machine.pool.poll();
        if (file.next() === undefined) return;
        process();
      }
    });
  },
};

export const FILEVIEW: Command = {
  name: 'FILEVIEW',
  signature: 'FILEVIEW unit [format] [action ...]',
  help: 'Runs actions, written as for FILEREAD, on the record that FILENEXT has read.',
  keepsFinished: true,
  parse: (cursor) =>
    parseActions(cursor, boundUnit(cursor.expression()), (_, { record, settings }, process) => {
      if (record === undefined) throw new DmlError(`${settings.name} is at no record`, { fix: 'Call FILENEXT first.' });
      process();
    }),
};

const FACTS: Readonly<Record<string, readonly [DataType, (view: RecordView) => Cell | undefined]>> = {
  TYPE: [TEXT, ({ trouble }) => trouble],
  POSITION: [INTEGER, ({ position }) => position],
  WIDTH: [INTEGER, ({ width }) => width],
  VALUE: [TEXT, ({ trouble, value }) => (trouble === 'VALUE' || trouble === 'DIMENSION' ? value : NA)],
  DIMENSION: [TEXT, ({ trouble, dimension }) => (trouble === 'DIMENSION' ? dimension : NA)],
};

export const FILEERROR: DmlFunction = {
  name: 'FILEERROR',
  abbreviations: ['FILEERR'],
  signature: 'FILEERROR(TYPE | POSITION | WIDTH | VALUE | DIMENSION)',
  help: 'A fact about the error in the last record of FILEREAD or FILEVIEW, or NA if it had none. TYPE is DIMENSION, POSITION, VALUE or WIDTH.',
  bind({ cursor, session }) {
    const [type, fact] = FACTS[cursor.expect(...Object.keys(FACTS))];
    return derived(type, [], () => {
      const { view } = session.state(LastRecord);
      return (view.trouble && fact(view)) ?? NA;
    });
  },
};
