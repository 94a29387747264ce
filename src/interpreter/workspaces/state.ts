import { joinLines, type Statement } from '../../language/reader.ts';
import { endOf } from '../../language/syntax.ts';
import { Attachments } from '../../workspace/attachments.ts';
import type { Workspace } from '../../workspace/catalog.ts';
import { History } from '../../workspace/history.ts';
import { Provenance } from '../../workspace/provenance.ts';
import { WhatIfs } from '../../workspace/what-ifs.ts';
import type { EngineStatus } from '../api.ts';
import type { FamilyState, Session } from '../session.ts';

const LABEL_LENGTH = 100;

/** The start of a statement, on one line. */
export function labelOf({ source, offset, tokens }: Statement): string {
  const end = endOf(tokens[tokens.length - 1]);
  const text = joinLines(source.text.slice(offset, Math.min(end, offset + LABEL_LENGTH)));
  return end > offset + LABEL_LENGTH ? `${text}...` : text;
}

/** It must exist before any object does, since it watches every variable. */
export class Workspaces implements FamilyState {
  readonly whatIfs: WhatIfs;
  readonly attachments: Attachments;
  readonly provenance: Provenance;
  /** A batch run has none. */
  history: History | undefined;

  constructor(private readonly session: Session) {
    const { journal, catalog } = session;
    this.whatIfs = new WhatIfs(journal, catalog);
    this.attachments = new Attachments(session, catalog, this.whatIfs);
    this.provenance = new Provenance(journal, catalog, this.whatIfs, () => session.statement);
    catalog.thisWorkspace = () => catalog.homeOfText(session.statement?.source) ?? catalog.workspaces[0];
  }

  /** From now on, a statement that fails is rolled back, and one that succeeds can be undone. */
  keepHistory(budget: number | undefined): void {
    const { session } = this;
    this.history = new History(session, () => (session.statement ? labelOf(session.statement) : 'a block'), budget);
    session.journal.archive = this.history;
    session.journal.keep();
  }

  get unsaved(): Workspace[] {
    const { attachments } = this;
    return attachments.workspaces.filter((one) => attachments.fileOf(one)?.writable && attachments.isChanged(one));
  }

  get status(): EngineStatus {
    const { attachments, whatIfs } = this;
    const [current] = this.session.catalog.workspaces;
    const file = attachments.fileOf(current);
    return {
      workspace: current.name,
      file: file?.path,
      writable: file?.writable ?? false,
      changed: attachments.isChanged(current),
      unsaved: this.unsaved.map(({ name }) => name),
      whatIf: whatIfs.current === whatIfs.base ? undefined : whatIfs.current.name,
    };
  }

  close(): void {
    this.attachments.close();
  }
}

export function unsavedNotice(name: string): string {
  return `The changes to ${name} were not saved. UPDATE saves them.`;
}
