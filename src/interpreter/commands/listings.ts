// The commands that print what a workspace holds.

import type { Composite } from '../../cube/composite.ts';
import type { Named } from '../../cube/named.ts';
import { TEXT } from '../../cube/types.ts';
import { printable } from '../../errors/printable.ts';
import type { Syntax } from '../../language/syntax.ts';
import type { Workspace } from '../../workspace/catalog.ts';
import { constant } from '../expression/expr.ts';
import { operate } from '../expression/operations.ts';
import { requiredText } from '../expression/required-text.ts';
import type { Command, Family } from '../records.ts';
import { LSIZE } from '../report/options.ts';
import type { Session } from '../session.ts';
import { axisText, visibleDefinition } from './definition-text.ts';
import { parseAxisList } from './dimension-list.ts';
import { attachedWorkspace } from './names.ts';
import { storedObject } from './objects.ts';
import { AWDESCRIBE } from './workspace-listing.ts';

const KINDS = 'DIMENSION VARIABLE PROGRAM FORMULA RELATION VALUESET COMPOSITE SURROGATE MODEL AGGMAP OPTION WORKSHEET';
const COLUMN_WIDTH = 16;
const GAP = '   ';

function describing(name: string, full: boolean, help: string): Command {
  return {
    name,
    abbreviations: full ? [] : ['DSC'],
    signature: `${name} [object ...]`,
    help,
    example: `${name} sales`,
    parse(cursor) {
      const names = cursor.done ? undefined : cursor.names('an object');
      return (session) => {
        const { names: all, workspaces } = session.catalog;
        const objects =
          names?.map((one) => storedObject(session, one)) ??
          Array.from(all.status, (slot) => workspaces[0].objects.get(all.label(slot)) as Named);
        for (const object of objects) session.print(`${printable(visibleDefinition(object, full))}\n`);
      };
    },
  };
}

function printColumns(session: Session, columns: readonly string[][], widths: readonly number[]): void {
  const height = columns.reduce((most, { length }) => Math.max(most, length), 0);
  for (let row = 0; row < height; row++) {
    session.print(
      columns
        .map((column, at) => (column[row] ?? '').padEnd(widths[at]))
        .join(GAP)
        .trimEnd(),
    );
  }
}

function widthOf(texts: readonly string[]): number {
  return texts.reduce((most, { length }) => Math.max(most, length), COLUMN_WIDTH);
}

/** One column for each kind, as many side by side as the line takes. */
function printByKind(session: Session, objects: readonly Named[], kinds: readonly string[], sorted: boolean): void {
  const columns = kinds.flatMap((kind) => {
    const names = objects.filter((object) => object.kind === kind.toLowerCase()).map(({ name }) => name);
    if (names.length === 0) return [];
    const heading = `${names.length} ${kind}${names.length > 1 ? 's' : ''}`;
    return [[heading, '-'.repeat(widthOf([heading, ...names])), ...(sorted ? names.sort() : names)]];
  });
  while (columns.length > 0) {
    let [count, used] = [1, columns[0][1].length];
    for (; count < columns.length; count++) {
      used += GAP.length + columns[count][1].length;
      if (used > session.option(LSIZE)) break;
    }
    const shown = columns.splice(0, count);
    printColumns(session, shown, shown.map(widthOf));
    session.print('');
  }
}

function matching(session: Session, objects: readonly Named[], pattern: Syntax): Named[] {
  const wanted = constant(TEXT, requiredText(session, pattern, 'a pattern').toUpperCase());
  return objects.filter(({ name }) => operate(session, 'LIKE', [constant(TEXT, name), wanted], pattern).read() === 1);
}

const LISTNAMES: Command = {
  name: 'LISTNAMES',
  signature: "LISTNAMES [AW workspace | '*'] [kind ... | ALL] [SORTED | UNSORTED] [LIKE 'pattern']",
  help: 'Prints the names of the objects in a workspace, in one column for each kind.',
  example: 'LISTNAMES DIMENSIONS VARIABLES',
  parse(cursor) {
    const where = cursor.accept('AW') ? cursor.take() : undefined;
    const known = KINDS.split(' ');
    const kinds = new Set<string>();
    for (const word of cursor.acceptEach('ALL', ...known, ...known.map((kind) => `${kind}S`))) {
      for (const kind of word === 'ALL' ? known : [word.replace(/S$/, '')]) kinds.add(kind);
    }
    const sorted = !cursor.accept('SORTED', 'SORT', 'UNSORTED', 'UNSORT')?.startsWith('UN');
    const pattern = cursor.accept('LIKE') ? cursor.expression() : undefined;
    return (session) => {
      const { workspaces } = session.catalog;
      const word = where && 'value' in where ? where.value.toUpperCase() : '';
      const chosen: readonly Workspace[] =
        word === '*'
          ? workspaces
          : [where ? attachedWorkspace(session, { ...where, kind: 'name', value: word, text: word }) : workspaces[0]];
      for (const workspace of chosen) {
        if (word === '*') session.print(`Workspace ${workspace.name}`);
        const { listed } = workspace;
        printByKind(
          session,
          pattern ? matching(session, listed, pattern) : listed,
          kinds.size > 0 ? [...kinds] : known,
          sorted,
        );
      }
    };
  },
};

const LISTBY: Command = {
  name: 'LISTBY',
  signature: 'LISTBY dimension-or-composite ...',
  help: 'Prints the names of the objects that are dimensioned by, or related to, all that are listed.',
  example: 'LISTBY store',
  parse(cursor) {
    const listed = parseAxisList(cursor);
    return (session) => {
      const { binder, catalog } = session;
      const axes = listed(binder);
      const unnamed = catalog.variables.flatMap((variable) => variable.axes.filter(({ name }) => name === ''));
      const nameOf = (object: Named): string => object.name || axisText(object as Composite);
      const names = [...new Set([...catalog.objects, ...unnamed])]
        .filter(({ needs }) => axes.every((axis) => needs.includes(axis)))
        .map(nameOf)
        .sort();
      const heading = `${names.length} objects dimensioned by or related to ${axes.map(nameOf).join(', ')}`;
      const width = widthOf(names) + 2;
      const count = Math.max(1, Math.min(3, Math.floor(session.option(LSIZE) / (width + GAP.length))));
      const columns = Array.from({ length: count }, (_, column) => names.filter((_name, at) => at % count === column));
      session.print(`${heading}\n${'-'.repeat(heading.length)}`);
      printColumns(
        session,
        columns,
        columns.map(() => width),
      );
    };
  },
};

export const listingCommands: Family = {
  title: 'Objects',
  commands: [
    describing(
      'DESCRIBE',
      false,
      'Prints definitions as statements that make them again. With no names, it covers the objects in the status of NAME.',
    ),
    describing('FULLDSC', true, 'As DESCRIBE, with the properties.'),
    LISTNAMES,
    LISTBY,
    AWDESCRIBE,
  ],
};
