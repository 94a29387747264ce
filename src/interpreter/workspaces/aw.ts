import { DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Name } from '../../language/syntax.ts';
import type { Placement } from '../../workspace/attachments.ts';
import type { Workspace } from '../../workspace/catalog.ts';
import type { WorkspaceFile } from '../../workspace/file/workspace-file.ts';
import { requiredText } from '../expression/required-text.ts';
import { integerOption } from '../options/option.ts';
import { runProgram } from '../programs/calls.ts';
import type { Action, Command } from '../records.ts';
import type { Session } from '../session.ts';
import { attach, attached, checkUnused, FIRST, fileFor, findAttached, missing, type Reference } from './attach.ts';
import { printColumns } from './columns.ts';
import { unsavedNotice, Workspaces } from './state.ts';

export const AWWAITTIME = integerOption(
  'AWWAITTIME',
  20,
  [0, 2 ** 31 - 1],
  'How many seconds AW ATTACH ... RW WAIT waits for another writer to let go.',
);

type Later<Value> = (session: Session) => Value;

function parseReference(cursor: Cursor): Later<Reference> {
  if (cursor.atName() && cursor.peek(1)?.kind !== 'parentheses') {
    const { text } = cursor.name();
    return () => ({ text, isWord: true });
  }
  if (!cursor.atExpression()) cursor.fail("a workspace's name, or its path in quotes");
  const syntax = cursor.expression();
  return (session) => ({ text: requiredText(session, syntax, "a workspace's name"), isWord: false });
}

const POSITIONS = ['FIRST', 'LAST', 'BEFORE', 'AFTER'] as const;

function parsePlacement(cursor: Cursor): Later<Placement> {
  const position = cursor.expect(...POSITIONS);
  if (position === 'FIRST') return () => FIRST;
  if (position === 'LAST')
    return ({ catalog }) =>
      () =>
        catalog.scratch;
  const reference = parseReference(cursor);
  return (session) => (others) => {
    const index = others.indexOf(attached(session, reference(session)));
    if (index < 0) throw new DmlError(`a workspace cannot go ${position} itself`);
    return others[position === 'AFTER' ? index + 1 : index];
  };
}

const STARTUPS = ['ONATTACH', 'AUTOGO'] as const;
const MODES = ['RO', 'RW', 'RWX'] as const;
const ATTACH_WORDS = [...MODES, ...POSITIONS, ...STARTUPS, 'NOONATTACH', 'NOAUTOGO', 'WAIT', 'NOWAIT', 'AS'];
const REFUSED_CLAUSES = ['MULTI', 'THAW', 'PASSWORD'];

function parseAttach(cursor: Cursor): Action {
  const reference = parseReference(cursor);
  const startups = new Map<string, Name>();
  let [write, waits] = [undefined as boolean | undefined, false];
  let [placement, name] = [undefined as Later<Placement> | undefined, undefined as string | undefined];
  while (!cursor.done) {
    cursor.refuse(REFUSED_CLAUSES);
    if (cursor.at(...POSITIONS)) placement = parsePlacement(cursor);
    else if (cursor.at(...STARTUPS)) {
      const word = cursor.name();
      startups.set(
        word.value,
        cursor.atName() && !cursor.at(...ATTACH_WORDS, ...REFUSED_CLAUSES) ? cursor.name() : word,
      );
    } else {
      const word = cursor.expect(...MODES, 'WAIT', 'NOWAIT', 'AS', 'NOONATTACH', 'NOAUTOGO');
      if (word === 'AS') name = cursor.name().value;
      else if (word.endsWith('WAIT')) waits = word === 'WAIT';
      else if (word.startsWith('NO')) startups.delete(word.slice(2));
      else write = word !== 'RO';
    }
  }
  return (session) => {
    const patience = waits
      ? { seconds: session.option(AWWAITTIME), poll: () => session.machine.pool.poll() }
      : undefined;
    const workspace = attach(session, reference(session), { write, placement: placement?.(session), patience, name });
    for (const word of STARTUPS) {
      const program = startups.get(word);
      if (!program || (program.value === word && !workspace.objects.has(word))) continue;
      runProgram(session, { ...program, value: `${workspace.name}!${program.value}` });
    }
  };
}

function parseCreate(cursor: Cursor): Action {
  const reference = parseReference(cursor);
  const name = cursor.accept('AS') ? cursor.name().value : undefined;
  const placement = cursor.at(...POSITIONS) ? parsePlacement(cursor) : undefined;
  const hints = ['UNPARTITIONED', 'PARTITIONS', 'TABLESPACE', 'SEGMENTSIZE'];
  for (let hint = cursor.accept(...hints); hint; hint = cursor.accept(...hints)) {
    if (hint !== 'UNPARTITIONED') cursor.take();
    cursor.accept('K', 'M', 'G');
  }
  return (session) => {
    attach(session, reference(session), { write: true, create: 'always', placement: placement?.(session), name });
  };
}

function parseDetach(cursor: Cursor): Action {
  if (cursor.peek(1)) cursor.accept('CACHE', 'NOCACHE');
  const reference = cursor.done ? undefined : parseReference(cursor);
  return (session) => {
    const { attachments, unsaved, whatIfs } = session.state(Workspaces);
    const workspace = reference ? attached(session, reference(session)) : session.catalog.workspaces[0];
    if (!attachments.fileOf(workspace)) throw new DmlError('the scratch workspace cannot be detached');
    const { current } = whatIfs;
    attachments.detach(workspace);
    if (unsaved.includes(workspace)) session.notice(unsavedNotice(workspace.name));
    if (whatIfs.current !== current) session.notice(`Now in ${whatIfs.current.name}.`);
  };
}

function parseErase(cursor: Cursor, keepFile: boolean): Action {
  const reference = parseReference(cursor);
  return (session) => {
    const { attachments } = session.state(Workspaces);
    const named = reference(session);
    const workspace = findAttached(session, named);
    if (workspace) throw new DmlError(`${workspace.name} is attached`, { fix: `AW DETACH ${workspace.name} first.` });
    const file = fileFor(session, named);
    if (!file.exists) throw missing(file);
    attachments.erase(file, keepFile);
  };
}

function parseAliases(cursor: Cursor): Action {
  const reference = cursor.at('ALIAS', 'UNALIAS') ? undefined : parseReference(cursor);
  const adding = cursor.expect('ALIAS', 'UNALIAS') === 'ALIAS';
  const names = [...new Set(cursor.names('an alias').map(({ value }) => value))];
  return (session) => {
    const { catalog, journal } = session;
    const workspace = reference ? attached(session, reference(session)) : catalog.workspaces[0];
    for (const name of names) {
      const has = workspace.aliases.includes(name);
      if (adding && !has) checkUnused(session, name);
      if (!adding && !has) throw new DmlError(`${name} is not an alias of ${workspace.name}`);
    }
    const others = workspace.aliases.filter((alias) => !names.includes(alias));
    journal.set(workspace, 'aliases', adding ? [...others, ...names] : others, catalog.touch);
  };
}

/** For a read-only workspace, what counts as a change is another's save. */
export function isChanged(session: Session, workspace: Workspace): boolean {
  const { attachments } = session.state(Workspaces);
  const file = attachments.fileOf(workspace);
  return file?.writable ? attachments.isChanged(workspace) : (file?.superseded ?? false);
}

function list(session: Session): void {
  const { attachments } = session.state(Workspaces);
  const rows = session.catalog.workspaces.map((workspace) => {
    const file = attachments.fileOf(workspace);
    const state = isChanged(session, workspace) ? 'CHANGED' : 'UNCHANGED';
    return [workspace.name, file?.writable ? 'R/W' : 'R/O', state, file?.name ?? '(no file)'];
  });
  printColumns(session, rows);
}

const VERBS: Readonly<Record<string, (cursor: Cursor) => Action>> = {
  ATTACH: parseAttach,
  CREATE: parseCreate,
  DETACH: parseDetach,
  DELETE: (cursor) => parseErase(cursor, false),
  TRUNCATE: (cursor) => parseErase(cursor, true),
  ALIASLIST: parseAliases,
  LIST: () => list,
};

export const AW: Command = {
  name: 'AW',
  signature: [
    'AW CREATE workspace [AS name] [FIRST | LAST | BEFORE workspace | AFTER workspace]',
    'AW ATTACH workspace [RO | RW [WAIT]] [AS name] [ONATTACH [program]] [AUTOGO [program]] [FIRST | LAST | BEFORE workspace | AFTER workspace]',
    'AW DETACH [workspace]',
    'AW DELETE | TRUNCATE workspace',
    'AW ALIASLIST [workspace] ALIAS | UNALIAS name ...',
    'AW LIST',
  ].join('\n'),
  help: 'Works on the file name.aw, or on a path in quotes. A workspace is attached read-only unless RW is given: it can then be changed in memory, but not saved. There is one writer at a time, and RWX means RW. No program of a workspace runs unless ONATTACH or AUTOGO asks for it. DETACH drops what has not been saved, and TRUNCATE empties a file. The storage hints PARTITIONS, UNPARTITIONED, TABLESPACE, SEGMENTSIZE, CACHE and NOCACHE have no effect.',
  example: 'AW LIST',
  lacks: 'MULTI, PASSWORD, FREEZE, THAW, ROLLBACK TO FREEZE, PURGE CACHE and the SEGMENTSIZE command',
  keepsFinished: true,
  parse(cursor) {
    cursor.refuse(['FREEZE', 'THAW', 'ROLLBACK', 'PURGE', 'SEGMENTSIZE']);
    return VERBS[cursor.expect(...Object.keys(VERBS))](cursor);
  },
};

function readOnly({ name }: Workspace, file: WorkspaceFile | undefined): DmlError {
  if (file) {
    return new DmlError(`${name} is attached read-only, and cannot be saved`, {
      fix: `AW ATTACH ${name} RW makes it writable and keeps your changes. On the command line, add --write.`,
    });
  }
  return new DmlError('there is nothing to save to: the scratch workspace has no file', {
    fix: "Start with AW CREATE name. To take along what is defined: EXPORT ALL TO FILE 'model.dml', AW CREATE name, INFILE 'model.dml'.",
  });
}

function save(session: Session, named: readonly Workspace[]): void {
  const { attachments } = session.state(Workspaces);
  const isWritable = (workspace: Workspace): boolean => attachments.fileOf(workspace)?.writable ?? false;
  const chosen = named.length > 0 ? named : attachments.workspaces.filter(isWritable);
  const refused = chosen.length > 0 ? chosen.find((one) => !isWritable(one)) : session.catalog.workspaces[0];
  if (refused) throw readOnly(refused, attachments.fileOf(refused));
  for (const workspace of chosen) attachments.save(workspace);
  for (const workspace of named.length > 0 ? [] : attachments.workspaces) {
    if (attachments.isChanged(workspace))
      session.notice(`${workspace.name} is read-only, so its changes were not saved.`);
  }
}

export const UPDATE: Command = {
  name: 'UPDATE',
  abbreviations: ['UPD'],
  signature: 'UPDATE [workspace ...]',
  help: 'Saves the workspaces named, or every one that is attached for writing, with their what-ifs. Each file is replaced whole and synced, so a failure leaves its last saved state.',
  lacks: 'MULTI',
  parse(cursor) {
    cursor.refuse(['MULTI']);
    const references: Later<Reference>[] = [];
    while (!cursor.done) references.push(parseReference(cursor));
    return (session) =>
      save(
        session,
        references.map((reference) => attached(session, reference(session))),
      );
  },
};

export const COMMIT: Command = {
  name: 'COMMIT',
  signature: 'COMMIT',
  help: 'Saves as UPDATE does. Either is enough, and after the other it has nothing left to write.',
  parse: () => (session) => save(session, []),
};
