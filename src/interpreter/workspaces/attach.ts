// From the name that a user gives to an attached workspace.
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { DmlError } from '../../errors/dml-error.ts';
import { didYouMean } from '../../errors/suggest.ts';
import { ifPossible } from '../../errors/system.ts';
import type { Opening, Placement } from '../../workspace/attachments.ts';
import type { Workspace } from '../../workspace/catalog.ts';
import { WorkspaceFile } from '../../workspace/file/workspace-file.ts';
import type { Session } from '../session.ts';
import { unsavedNotice, Workspaces } from './state.ts';

const EXTENSION = /\.aw$/i;

/** A workspace as a statement names it. A word is the name of `word.aw`, and a text may also be a path. */
export interface Reference {
  readonly text: string;
  readonly isWord: boolean;
}

type AttachOptions = Partial<Omit<Opening, 'file'>>;

export const FIRST: Placement = ([first]) => first;

function isName({ text, isWord }: Reference): boolean {
  return !EXTENSION.test(text) && (isWord || (basename(text) === text && extname(text) === ''));
}

/** A name, like any other in DML, is found in any letter case. */
export function fileFor(session: Session, reference: Reference): WorkspaceFile {
  const { text, isWord } = reference;
  if (text.trim() === '' || text.includes('\0')) throw new DmlError('a workspace needs a name');
  const fileNamed = (name: string): WorkspaceFile => new WorkspaceFile(name, session.path(name), session);
  const isWhole = EXTENSION.test(text) || (!isWord && extname(text) !== '');
  const wanted = isWhole ? text : `${text}.aw`;
  if (existsSync(session.path(wanted))) return fileNamed(wanted);
  if (!isWord && fileNamed(text).isFile) return fileNamed(text);
  if (!isName(reference)) return fileNamed(wanted);
  return fileNamed(
    neighboursOf(session.path(wanted)).find((name) => name.toUpperCase() === wanted.toUpperCase()) ?? wanted,
  );
}

function neighboursOf(path: string): string[] {
  return ifPossible(() => readdirSync(dirname(path)))?.filter((name) => EXTENSION.test(name)) ?? [];
}

export function missing({ name, path }: WorkspaceFile): DmlError {
  const near = neighboursOf(path).map((neighbour) => join(dirname(name), neighbour));
  return new DmlError(`cannot find the workspace ${name}: there is no such file`, {
    fix: didYouMean(name, near) ?? 'AW CREATE, or --write on the command line, makes a new one.',
    errorName: 'FILE',
  });
}

/** A file's workspace wins over the scratch workspace, whose name it may have. */
export function findAttached(session: Session, reference: Reference): Workspace | undefined {
  const { attachments } = session.state(Workspaces);
  const name = reference.text.toUpperCase();
  const named = isName(reference) ? attachments.workspaces.find((one) => one.isCalled(name)) : undefined;
  return named ?? attachments.from(fileFor(session, reference).path);
}

export function attached(session: Session, reference: Reference): Workspace {
  const { catalog } = session;
  const name = reference.text.toUpperCase();
  const workspace = findAttached(session, reference) ?? catalog.workspace(name);
  if (workspace) return workspace;
  const names = catalog.workspaces.map((one) => one.name);
  throw new DmlError(`no workspace named ${reference.text} is attached`, { fix: didYouMean(name, names) });
}

/** Refuses a name or alias that is in use. */
export function checkUnused(session: Session, name: string, fix?: string): void {
  const { attachments } = session.state(Workspaces);
  const holder = attachments.workspaces.find((one) => one.isCalled(name));
  if (holder) throw new DmlError(`${name} already stands for ${attachments.fileOf(holder)?.name}`, { fix });
}

/** Attaches a workspace. One that is attached already only changes its place and, if that is given, its mode. */
export function attach(session: Session, reference: Reference, options: AttachOptions): Workspace {
  const { attachments } = session.state(Workspaces);
  const { write, create, placement = FIRST, patience } = options;
  const known = create === 'always' ? undefined : findAttached(session, reference);
  if (known) {
    if (options.name && options.name !== known.name) throw new DmlError(`it is already attached as ${known.name}`);
    if (write) attachments.makeWritable(known, patience);
    attachments.place(known, placement);
    if (write === false && session.state(Workspaces).unsaved.includes(known)) session.notice(unsavedNotice(known.name));
    if (write === false) attachments.fileOf(known)?.unlock();
    return known;
  }
  const file = fileFor(session, reference);
  if (!create && !file.exists) throw missing(file);
  if (create === 'always' && file.exists) throw file.alreadyExists();
  const name = options.name ?? basename(file.name).replace(EXTENSION, '').toUpperCase();
  checkUnused(session, name, 'Give this one another name with AS name.');
  return attachments.attach({ name, file, write: write ?? false, create, placement, patience });
}
