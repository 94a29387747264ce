import { dayNumber } from '../../cube/calendar.ts';
import { BOOLEAN, type Cell, DATE, type DataType, ID, NA, TEXT } from '../../cube/types.ts';
import type { Workspace } from '../../workspace/catalog.ts';
import type { WorkspaceFile } from '../../workspace/file/workspace-file.ts';
import { asLines } from '../expression/answer.ts';
import { derived } from '../expression/expr.ts';
import type { DmlFunction, Option } from '../records.ts';
import type { Session } from '../session.ts';
import { attached, fileFor, findAttached, type Reference } from './attach.ts';
import { isChanged } from './aw.ts';
import { Workspaces } from './state.ts';

interface Subject {
  readonly session: Session;
  readonly workspace: Workspace;
  readonly file: WorkspaceFile | undefined;
}

type Fact = readonly [DataType, (subject: Subject) => Cell];

function namesOf(kind?: string): Fact {
  const read = ({ workspace }: Subject): Cell =>
    asLines([...workspace.objects.values()].filter((object) => !kind || object.kind === kind).map(({ name }) => name));
  return [TEXT, read];
}

function ofLastSave(type: DataType, read: (moment: Date) => Cell): Fact {
  return [type, ({ file }) => (file?.seen ? read(new Date(file.seen.savedAt)) : NA)];
}

const KINDS = ['AGGMAP', 'COMPOSITE', 'DIMENSION', 'FORMULA', 'MODEL', 'PROGRAM', 'RELATION', 'VALUESET', 'VARIABLE'];

const FACTS: Readonly<Record<string, Fact>> = {
  ...Object.fromEntries(KINDS.map((kind) => [kind, namesOf(kind.toLowerCase())])),
  LISTNAMES: namesOf(),
  NAME: [TEXT, ({ workspace }) => workspace.name],
  FULLNAME: [TEXT, ({ workspace, file }) => file?.path ?? workspace.name],
  LIST: [TEXT, ({ session }) => asLines(session.catalog.workspaces.map(({ name }) => name))],
  ALIASLIST: [TEXT, ({ workspace }) => asLines(workspace.aliases)],
  RO: [BOOLEAN, ({ file }) => Number(!file?.writable)],
  RW: [BOOLEAN, ({ file }) => Number(file?.writable === true)],
  CHANGED: [BOOLEAN, ({ session, workspace }) => Number(isChanged(session, workspace))],
  DATE: ofLastSave(DATE, (moment) => dayNumber(moment.getFullYear(), moment.getMonth() + 1, moment.getDate())),
  TIME: ofLastSave(ID, (moment) => moment.toTimeString().slice(0, 8)),
  ...Object.fromEntries(['MULTI', 'FROZEN', 'ISUPDATED'].map((word): [string, Fact] => [word, [BOOLEAN, () => 0]])),
};

const UNKNOWN_FACTS = ['ACQUIRED', 'OPTION', 'PAGESIZE', 'READERS', 'SEGMENTSIZE', 'SHARED', 'WRITERS'];

export const AW_FUNCTION: DmlFunction = {
  name: 'AW',
  signature: "AW(keyword ['workspace'])",
  help: `A fact about the current workspace, or the one named. ATTACHED and EXISTS test a name. NAME, FULLNAME, ALIASLIST, RO, RW and CHANGED describe it, and DATE and TIME its last save. LIST names the attached workspaces, LISTNAMES its objects, and ${KINDS.join(', ')} those of one kind. MULTI, FROZEN and ISUPDATED are always NO.`,
  example: "SHOW AW(EXISTS 'budget')",
  lacks: UNKNOWN_FACTS.join(', '),
  bind(args) {
    const { cursor, session } = args;
    cursor.refuse(UNKNOWN_FACTS);
    const keyword = cursor.expect('ATTACHED', 'EXISTS', ...Object.keys(FACTS));
    const name = args.more || !FACTS[keyword] ? args.text() : undefined;
    const [type, read] = FACTS[keyword] ?? [BOOLEAN];
    const about = (workspace: Workspace): Cell =>
      read({ session, workspace, file: session.state(Workspaces).attachments.fileOf(workspace) });
    if (!name) return derived(type, [], () => about(session.catalog.workspaces[0]));
    return derived(type, [name], () => {
      const text = name.read();
      if (typeof text !== 'string') return NA;
      const reference: Reference = { text, isWord: false };
      if (keyword === 'EXISTS') return Number(fileFor(session, reference).exists);
      if (keyword !== 'ATTACHED') return about(attached(session, reference));
      return Number(Boolean(findAttached(session, reference) ?? session.catalog.workspace(text.toUpperCase())));
    });
  },
};

export const THIS_AW: Option<string> = {
  name: 'THIS_AW',
  signature: 'THIS_AW',
  help: 'The workspace that holds the running program, or else the current one. THIS_AW!name is an object of it.',
  type: TEXT,
  initial: '',
  compute: ({ catalog }) => catalog.thisWorkspace().name,
};
