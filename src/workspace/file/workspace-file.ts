// A save writes a draft beside the lock, syncs it, and renames it over the file. A reader holds one descriptor from
// start to end, so it sees one whole save whatever happens to the name meanwhile.
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Named } from '../../cube/named.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { replaceFile, usingFile } from '../../errors/replace-file.ts';
import { attempt, ifPossible } from '../../errors/system.ts';
import type { Workspace } from '../catalog.ts';
import { Snapshots } from '../snapshots.ts';
import type { SavedWhatIf } from '../what-ifs.ts';
import { readBranches, writeBranches } from './branches.ts';
import { Compaction } from './cells.ts';
import { readContents, writeContents } from './contents.ts';
import { type CatalogEntry, catalogEntry, type FileResources, inOrderOfNeed, objectOf } from './entries.ts';
import { Damage, damaged, FrameReader, FrameWriter, type Header } from './frames.ts';
import { type Patience, WriterLock } from './lock.ts';

export interface Loaded {
  /** Those with no name included. */
  readonly objects: readonly Named[];
  readonly tree: Snapshots;
  readonly whatIfs: readonly SavedWhatIf[];
}

export class WorkspaceFile {
  /** With links followed, so that every name of a file leads to one lock, and a save replaces no link. */
  readonly path: string;
  /** The save that this session last read or wrote. */
  seen: Pick<Header, 'savedAt' | 'id'> | undefined;
  private lock: WriterLock | undefined;

  /** `name` is what messages call it. */
  constructor(
    readonly name: string,
    path: string,
    private readonly resources: FileResources,
  ) {
    const folder = ifPossible(() => fs.realpathSync(dirname(path))) ?? dirname(path);
    this.path = ifPossible(() => fs.realpathSync(path)) ?? join(folder, basename(path));
  }

  get exists(): boolean {
    return ifPossible(() => fs.lstatSync(this.path)) !== undefined;
  }

  get isFile(): boolean {
    return ifPossible(() => fs.statSync(this.path).isFile()) ?? false;
  }

  get writable(): boolean {
    return this.lock !== undefined;
  }

  /** Somebody else has saved or replaced it. */
  get superseded(): boolean {
    return this.exists && ifPossible(() => this.read(({ header }) => header.id)) !== this.seen?.id;
  }

  alreadyExists(): DmlError {
    return new DmlError(`${this.name} already exists`, { fix: 'AW ATTACH opens it, and AW DELETE removes it.' });
  }

  lockForWriting(patience?: Patience): void {
    attempt(`open ${this.name} for writing`, () => {
      if (this.exists) fs.accessSync(this.path, fs.constants.W_OK);
      this.lock ??= new WriterLock(this.path, this.name, patience);
    });
  }

  unlock(): void {
    this.lock?.release();
    this.lock = undefined;
  }

  /** Refuses anything but a workspace that this release can read, judging by its header. */
  recognise(): void {
    this.seen = this.read(({ header }) => header);
  }

  /** Fills an empty workspace. Nothing of the file runs. */
  load(workspace: Workspace): Loaded {
    const objects: Named[] = [];
    try {
      return this.read((reader) => {
        const { objects: entries, defined, listed } = reader.value<CatalogEntry>();
        if (![...defined, ...listed].every((index) => Number.isInteger(index) && entries[index]))
          throw new Damage('it lists an object that it lacks');
        for (const entry of entries) {
          objects.push(objectOf(entry, objects, this.resources));
          readContents(reader, objects[objects.length - 1]);
        }
        const tree = new Snapshots();
        const whatIfs = readBranches(reader, objects, tree);
        if (!reader.done) throw new Damage('it goes on after its last object');
        for (const index of defined) workspace.objects.set(objects[index].name, objects[index]);
        workspace.listing = listed.map((index) => objects[index]);
        const isFound = (index: number): boolean => workspace.objects.get(objects[index].name) === objects[index];
        if (![...defined, ...listed].every(isFound)) throw new Damage('it lists an object that has no name of its own');
        this.seen = reader.header;
        return { objects, tree, whatIfs };
      });
    } catch (error) {
      for (const object of objects) object.dispose();
      throw error;
    }
  }

  /** BASE must be live. */
  save(workspace: Workspace, whatIfs: readonly SavedWhatIf[]): void {
    const objects = inOrderOfNeed(workspace);
    const identity = { savedAt: Date.now(), id: randomUUID() };
    this.replace((descriptor) => {
      const writer = new FrameWriter(descriptor, this.resources.machine.pool, identity);
      const compaction = new Compaction();
      writer.value(catalogEntry(workspace, objects));
      for (const object of objects) writeContents(writer, compaction, object);
      writeBranches(writer, compaction, objects, whatIfs);
      writer.finish();
    });
    this.seen = identity;
    this.syncFolder();
  }

  remove(): void {
    attempt(`delete ${this.name}`, () => fs.unlinkSync(this.path));
    this.syncFolder();
  }

  private read<Result>(work: (reader: FrameReader) => Result): Result {
    const { name, path } = this;
    try {
      return attempt(`read ${name}`, () => {
        if (!fs.statSync(path).isFile()) throw new DmlError(`${name} is not a Prorata workspace, nor even a file`);
        return usingFile(fs.openSync(path, 'r'), (file) =>
          work(new FrameReader(file, this.resources.machine.pool, name)),
        );
      });
    } catch (error) {
      if (error instanceof DmlError) throw error;
      throw damaged(name, error instanceof Damage ? error.message : 'its contents make no sense', error);
    }
  }

  private replace(write: (descriptor: number) => void): void {
    const { name, path } = this;
    const check = (): void => {
      if (!this.superseded) return;
      throw new DmlError(`${name} was replaced or damaged while it was attached, and will not be written over`, {
        fix: 'Move that file out of the way, and save again.',
      });
    };
    try {
      attempt(`save ${name}`, () => replaceFile(path, write, { draft: (this.lock as WriterLock).draftPath(), check }));
    } catch (error) {
      if (error instanceof DmlError && this.exists) error.fix ??= 'The file is as it was last saved.';
      throw error;
    }
  }

  /** Makes a rename last. Windows cannot sync a folder, and some file systems say that they need not. */
  private syncFolder(): void {
    if (process.platform === 'win32') return;
    attempt(`sync the folder of ${this.name}`, () => {
      try {
        usingFile(fs.openSync(dirname(this.path), 'r'), fs.fsyncSync);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'EINVAL') throw error;
      }
    });
  }
}
