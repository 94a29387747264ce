import { sameItems } from '../cube/lists.ts';
import type { Named } from '../cube/named.ts';
import { DmlError } from '../errors/dml-error.ts';
import { type Catalog, Workspace } from './catalog.ts';
import { contentMarks } from './file/contents.ts';
import { catalogEntry, type FileResources, inOrderOfNeed } from './file/entries.ts';
import type { Patience } from './file/lock.ts';
import type { WorkspaceFile } from './file/workspace-file.ts';
import type { Snapshots } from './snapshots.ts';
import type { SavedWhatIf, WhatIfs } from './what-ifs.ts';

/** Where a workspace goes in the list: ahead of the one that this picks from the others, or else last. */
export type Placement = (others: readonly Workspace[]) => Workspace | undefined;

export interface Opening {
  readonly name: string;
  readonly file: WorkspaceFile;
  readonly write: boolean;
  readonly create?: 'always' | 'if missing';
  readonly placement: Placement;
  readonly patience?: Patience;
}

/** The workspaces that come from files. */
export class Attachments {
  /** The values that the host has set by name. No other object may hide one. */
  readonly settings = new Set<Named>();
  private readonly files = new Map<Workspace, WorkspaceFile>();
  /** The marks of each as it was last read or saved. */
  private readonly saved = new Map<Workspace, unknown[]>();

  constructor(
    private readonly resources: FileResources,
    private readonly catalog: Catalog,
    private readonly whatIfs: WhatIfs,
  ) {
    catalog.listeners.push((object, home) => this.admit(object, home));
  }

  get workspaces(): Workspace[] {
    return this.catalog.workspaces.filter((workspace) => this.files.has(workspace));
  }

  fileOf(workspace: Workspace): WorkspaceFile | undefined {
    return this.files.get(workspace);
  }

  /** The workspace that is attached from this path. */
  from(path: string): Workspace | undefined {
    return this.workspaces.find((workspace) => this.fileOf(workspace)?.path === path);
  }

  /** Whether a save would now write anything other than what its file holds. */
  isChanged(workspace: Workspace): boolean {
    const saved = this.saved.get(workspace);
    return saved !== undefined && !sameItems(saved, this.marksOf(workspace));
  }

  attach({ name, file, write, create, placement, patience }: Opening): Workspace {
    this.beforeFiles();
    const workspace = new Workspace(name);
    const next = placement(this.catalog.workspaces);
    try {
      if (write) file.lockForWriting(patience);
      if (create === 'always' && file.exists) throw file.alreadyExists();
      if (create && !file.exists) file.save(workspace, []);
      const { objects, tree, whatIfs } = this.resources.journal.atomically(() => file.load(workspace));
      try {
        this.whatIfs.checkFit(workspace, whatIfs);
        for (const object of objects) this.catalog.introduce(object, workspace);
      } catch (error) {
        for (const object of objects) object.dispose();
        throw error;
      }
      this.whatIfs.attach(workspace, tree, whatIfs);
    } catch (error) {
      file.unlock();
      throw error;
    }
    this.files.set(workspace, file);
    this.saved.set(workspace, this.marksOf(workspace));
    this.place(workspace, () => next);
    this.resources.journal.bar('it attached a workspace');
    return workspace;
  }

  /** Moves an attached workspace in the list. */
  place(workspace: Workspace, placement: Placement): void {
    const { catalog } = this;
    const others = catalog.workspaces.filter((other) => other !== workspace);
    const next = placement(others);
    catalog.workspaces = others.toSpliced(next ? others.indexOf(next) : others.length, 0, workspace);
    catalog.touch();
  }

  /** Takes the lock of a workspace that was attached read-only, and keeps what has been changed in memory. */
  makeWritable(workspace: Workspace, patience?: Patience): void {
    const file = this.fileOf(workspace) as WorkspaceFile;
    if (file.writable) return;
    file.lockForWriting(patience);
    if (!file.superseded) return;
    file.unlock();
    throw new DmlError(`${file.name} has been saved by somebody else since it was attached here`, {
      fix: 'Detach it and attach it again. EXPORT ALL first keeps what you have changed.',
    });
  }

  detach(workspace: Workspace): void {
    const { catalog, resources } = this;
    this.beforeFiles();
    const objects = new Set(workspace.objects.values());
    for (const user of catalog.objects) {
      const needed = objects.has(user) ? undefined : user.needs.find((object) => objects.has(object));
      if (needed) throw new DmlError(`${workspace.name} cannot be detached while ${user.name} uses its ${needed.name}`);
    }
    this.whatIfs.detach(workspace);
    this.fileOf(workspace)?.unlock();
    this.files.delete(workspace);
    this.saved.delete(workspace);
    catalog.workspaces = catalog.workspaces.filter((other) => other !== workspace);
    if (objects.has(catalog.considered as Named)) catalog.considered = undefined;
    catalog.touch();
    resources.journal.bar('it detached a workspace');
    // An enclosing statement may still roll back into these objects.
    const discard = (): void => {
      for (const object of objects) object.dispose();
    };
    resources.journal.record({ swap: () => {}, bytes: 0, discard });
  }

  /** Saves a writable workspace, unless its file is up to date. */
  save(workspace: Workspace): void {
    const file = this.fileOf(workspace) as WorkspaceFile;
    this.beforeFiles();
    if (!this.isChanged(workspace) && file.exists && !file.superseded) return;
    for (const object of workspace.objects.values()) this.checkSelfContained(object, workspace);
    this.whatIfs.within(this.whatIfs.base, () => file.save(workspace, this.whatIfsOf(workspace)));
    this.saved.set(workspace, this.marksOf(workspace));
  }

  /** Deletes or empties the file of a workspace that is not attached. */
  erase(file: WorkspaceFile, keepFile: boolean): void {
    this.beforeFiles();
    file.lockForWriting();
    try {
      file.recognise();
      if (keepFile) file.save(new Workspace(file.name), []);
      else file.remove();
    } finally {
      file.unlock();
    }
  }

  close(): void {
    for (const file of this.files.values()) file.unlock();
  }

  private beforeFiles(): void {
    if (this.resources.journal.tries === 0) return;
    throw new DmlError('workspace files cannot be used from inside GOALSEEK or INWHATIF, whose changes are undone');
  }

  private admit(object: Named, home: Workspace): void {
    const { scratch } = this.catalog;
    if (home !== scratch && this.settings.has(scratch.objects.get(object.name) as Named)) {
      throw new DmlError(`${object.name} is set from outside, so ${home.name} cannot have an object of that name`, {
        fix: 'Give the setting another name.',
      });
    }
    if (this.fileOf(home)?.writable) this.checkSelfContained(object, home);
  }

  /** A file must open by itself. */
  private checkSelfContained(object: Named, home: Workspace): void {
    const foreign = object.needs.find((needed) => needed.name !== '' && home.objects.get(needed.name) !== needed);
    if (!foreign || object.sessionOnly) return;
    const other = this.catalog.homeOf(foreign)?.name;
    const used = other ? `${foreign.name} of ${other}` : `${foreign.name}, which no file holds`;
    throw new DmlError(`${object.name} cannot be saved in ${home.name}, since it uses ${used}`, {
      fix: `Define it with SESSION${other ? `, or with AW ${other}` : ''}.`,
    });
  }

  private whatIfsOf(workspace: Workspace): SavedWhatIf[] {
    return this.whatIfs.concerning(workspace).map((whatIf) => {
      return { ...whatIf.in(workspace), name: whatIf.name, parent: whatIf.parent?.name as string };
    });
  }

  /** Things that are compared by identity, and differ once the workspace has changed. */
  private marksOf(workspace: Workspace): unknown[] {
    const tree = this.whatIfs.trees.get(workspace) as Snapshots;
    const objects = inOrderOfNeed(workspace);
    const { whatIfs } = this;
    const variables = workspace.variables.filter(({ temporary, sessionOnly }) => !temporary && !sessionOnly);
    return [
      JSON.stringify(catalogEntry(workspace, objects)),
      ...objects.flatMap((object) => [object, ...contentMarks(object, (variable) => tree.editsOf(variable))]),
      ...this.whatIfsOf(workspace).flatMap(({ tip, origin }) => [tip, origin]),
      ...[whatIfs.base, ...whatIfs.concerning(workspace)].flatMap((whatIf) => {
        return variables.flatMap((variable) => whatIfs.totalsOf(variable, whatIf, workspace));
      }),
    ];
  }
}
