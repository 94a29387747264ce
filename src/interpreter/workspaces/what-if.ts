import { INTEGER, isNA, TEXT } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Syntax } from '../../language/syntax.ts';
import { changedVariables, promote } from '../../workspace/promotion.ts';
import type { WhatIf, WhatIfs } from '../../workspace/what-ifs.ts';
import type { Binder } from '../expression/binder.ts';
import { constant, type Expr } from '../expression/expr.ts';
import type { Action, Command } from '../records.ts';
import type { Session } from '../session.ts';
import { printColumns } from './columns.ts';
import { printDiff } from './diff.ts';
import { Workspaces } from './state.ts';

/** A text, or a bare word that is not the name of one. */
export function bindWhatIfName(binder: Binder, syntax: Syntax): Expr {
  if (syntax.kind !== 'name') return binder.text(syntax);
  const known = binder.scope?.(syntax) ?? binder.session.catalog.find(syntax.value);
  const type = known && 'type' in known ? (known.type as Expr['type'] | undefined) : undefined;
  const isText = syntax.value !== 'BASE' && (type?.kind === 'text' || type?.kind === 'member');
  return isText ? binder.text(syntax) : constant(TEXT, syntax.text);
}

type Verb = (cursor: Cursor) => Action;

function withName(cursor: Cursor, act: (name: string, whatIfs: WhatIfs, session: Session) => void): Action {
  if (!cursor.atExpression()) cursor.fail("a what-if's name");
  const syntax = cursor.expression();
  return (session) => {
    const name = bindWhatIfName(session.binder, syntax).read();
    if (isNA(name)) throw new DmlError("a what-if's name cannot be NA", { place: syntax });
    act(String(name), session.state(Workspaces).whatIfs, session);
  };
}

const namesOf = (variables: readonly Variable[]): string => variables.map(({ name }) => name).join(', ');

function list(session: Session): void {
  const { whatIfs } = session.state(Workspaces);
  const rowsFrom = (whatIf: WhatIf): string[][] => {
    const { name, parent } = whatIf;
    const changed = parent ? session.catalog.workspaces.flatMap((one) => changedVariables(whatIf, one)) : [];
    const row = [whatIf === whatIfs.current ? '*' : '', name, parent ? `from ${parent.name}` : ''];
    const children = whatIfs.list.filter((child) => child.parent === whatIf);
    return [[...row, changed.length > 0 ? `changed ${namesOf(changed)}` : ''], ...children.flatMap(rowsFrom)];
  };
  printColumns(session, rowsFrom(whatIfs.base));
}

const VERBS: Readonly<Record<string, Verb>> = {
  CREATE: (cursor) => withName(cursor, (name, whatIfs) => whatIfs.create(name)),
  USE: (cursor) => withName(cursor, (name, whatIfs) => whatIfs.use(whatIfs.named(name))),
  LIST: () => list,
  DROP: (cursor) =>
    withName(cursor, (name, whatIfs, session) => {
      const { current } = whatIfs;
      whatIfs.drop(whatIfs.named(name));
      if (whatIfs.current !== current) session.notice(`Now in ${whatIfs.current.name}.`);
    }),
  PROMOTE: (cursor) =>
    withName(cursor, (name, whatIfs, session) => {
      const whatIf = whatIfs.named(name);
      const given = namesOf(promote(whatIfs, whatIf)) || 'nothing';
      session.notice(`'${whatIf.name}' gave ${given} to ${whatIf.parent?.name}.`);
    }),
  DIFF(cursor) {
    const action = withName(cursor, (name, whatIfs, session) => {
      const { binder, catalog } = session;
      const variables = names.map((one) => binder.object<Variable>(one, 'variable'));
      const most = top && (binder.as(top, INTEGER).read() as number);
      if (most !== undefined && !(most >= 1)) throw new DmlError('TOP needs a count of 1 or more', { place: top });
      printDiff(session, whatIfs.named(name), names.length > 0 ? [...new Set(variables)] : catalog.variables, most);
    });
    const names = cursor.atName() && !cursor.at('TOP') ? cursor.names('a variable', 'TOP') : [];
    const top = cursor.accept('TOP') && cursor.expression();
    return action;
  },
};

export const WHATIF: Command = {
  name: 'WHATIF',
  signature: [
    "WHATIF CREATE 'name'",
    "WHATIF USE 'name' | BASE",
    "WHATIF LIST | DROP 'name' | PROMOTE 'name'",
    "WHATIF DIFF 'name' [variable ...] [TOP n]",
  ].join('\n'),
  help: "A what-if is a snapshot of the variables' data; definitions, dimension values, relations and status are shared by all. CREATE branches from the current one, copying nothing, and switches to the branch. DIFF lists the cells in status that differ from the parent's, largest change first. PROMOTE gives the parent the variables that the what-if has changed, unless the parent has changed them too.",
  example: "WHATIF CREATE 'dearer'\nsales = sales * 1.05\nWHATIF DIFF 'dearer'\nWHATIF USE BASE",
  extension: true,
  parse: (cursor) => VERBS[cursor.expect(...Object.keys(VERBS))](cursor),
};
