import { Composite } from '../cube/composite.ts';
import type { Dimension } from '../cube/dimension.ts';
import type { Journal } from '../cube/journal.ts';
import { sameItems } from '../cube/lists.ts';
import type { Named } from '../cube/named.ts';
import { Variable } from '../cube/variable.ts';
import { DmlError } from '../errors/dml-error.ts';
import type { Place, Source } from '../errors/place.ts';
import { claimHeap } from '../kernels/heap.ts';
import { Definition } from './definition.ts';
import { NameDimension } from './name-dimension.ts';

/** About what a definition takes, with its place in the journal. */
const OBJECT_BYTES = 4096;

/** A set of named objects. */
export class Workspace {
  /** In order of definition. */
  readonly objects = new Map<string, Named>();
  /** The order that MOVE has given. It is for the eye only, and may name objects that have gone. */
  listing: readonly Named[] = [];
  aliases: readonly string[] = [];

  constructor(readonly name: string) {}

  /** The objects in the order in which they are shown. */
  get listed(): Named[] {
    return [...new Set([...this.listing.filter(({ removed }) => !removed), ...this.objects.values()])];
  }

  get variables(): Variable[] {
    return [...this.objects.values()].filter((object) => object instanceof Variable);
  }

  isCalled(name: string): boolean {
    return this.name === name || this.aliases.includes(name);
  }
}

/** The attached workspaces, and the names in them. */
export class Catalog {
  /** The workspace that has no file, and is always attached. */
  readonly scratch = new Workspace('SCRATCH');
  /** In the order in which names are looked up. New objects go into the first. */
  workspaces: readonly Workspace[] = [this.scratch];
  /** Told of each object that is about to be defined, or has been read from a file. One may refuse it. */
  readonly listeners: ((object: Named, home: Workspace) => void)[] = [];
  /** What THIS_AW stands for. */
  thisWorkspace: () => Workspace = () => this.workspaces[0];
  /** Goes up whenever a name may have come to mean something else, so that bound expressions are bound again. */
  version = 0;
  /** The object last defined or considered: LD, PROPERTY and the bodies apply to it. */
  considered: Named | undefined;

  /** The running program's own valuesets, which are found first. */
  locals: ReadonlyMap<string, Named> | undefined;

  private chosen: Workspace | undefined;
  private mirrored: { names: NameDimension; version: number } | undefined;

  constructor(private readonly journal: Journal) {}

  /** The NAME dimension, brought up to date. */
  get names(): NameDimension {
    this.mirrored ??= { names: new NameDimension(this.journal), version: -1 };
    const { names, version } = this.mirrored;
    if (version !== this.version) names.mirror(this.workspaces[0].listed.map(({ name }) => name));
    this.mirrored.version = this.version;
    return names;
  }

  readonly touch = (): void => {
    this.version++;
  };

  /**
   * `name` is in upper case, and may be `WORKSPACE!OBJECT`. Where several workspaces have it, a text that belongs to one
   * of them means that one's, and so does whatever a running program says.
   */
  find(name: string, source?: Source): Named | undefined {
    const local = this.locals?.get(name);
    if (local) return local;
    const bang = name.indexOf('!');
    if (bang >= 0) return this.workspace(name.slice(0, bang))?.objects.get(name.slice(bang + 1));
    let first: Named | undefined;
    for (const workspace of this.workspaces) {
      const object = workspace.objects.get(name);
      if (object && first)
        return (this.chosen ?? this.homeOfText(source) ?? this.thisWorkspace()).objects.get(name) ?? first;
      first ??= object;
    }
    return first ?? (name === 'NAME' ? this.names : undefined);
  }

  meantBy({ value, source }: { readonly value: string; readonly source: Source }): Named | undefined {
    return this.find(value, source);
  }

  /** The workspace of the object that has this body or property. */
  homeOfText(source: Source | undefined): Workspace | undefined {
    const owns = (object: Named): boolean =>
      (object instanceof Definition && object.body === source) || object === source?.owner;
    return source && this.workspaces.find(({ objects }) => [...objects.values()].some(owns));
  }

  /** Runs `work` with one workspace's names ahead of all others. */
  from<Result>(home: Workspace | undefined, work: () => Result): Result {
    const { chosen } = this;
    this.chosen = home ?? chosen;
    try {
      return work();
    } finally {
      this.chosen = chosen;
    }
  }

  /** The attached workspace with this name or alias, in upper case. */
  workspace(name: string): Workspace | undefined {
    return name === 'THIS_AW' ? this.thisWorkspace() : this.workspaces.find((attached) => attached.isCalled(name));
  }

  /** Every object, in lookup order. */
  get objects(): Named[] {
    return this.workspaces.flatMap(({ objects }) => [...objects.values()]);
  }

  get variables(): Variable[] {
    return this.objects.filter((object) => object instanceof Variable);
  }

  homeOf(object: Named): Workspace | undefined {
    return this.workspaces.find(({ objects }) => objects.get(object.name) === object);
  }

  /** The unnamed composite that all variables with this SPARSE list share. */
  sparse(bases: readonly Dimension[]): Composite {
    const same = (axis: Named): axis is Composite =>
      axis instanceof Composite && axis.name === '' && sameItems(axis.bases, bases);
    return this.variables.flatMap(({ axes }) => axes).find(same) ?? new Composite('', bases, this.journal);
  }

  add(object: Named, home: Workspace = this.workspaces[0]): void {
    const { objects } = home;
    const taken = objects.get(object.name);
    if (taken) throw alreadyDefined(taken);
    claimHeap(OBJECT_BYTES);
    this.introduce(object, home);
    this.toggle(objects, object, () => {
      if (!objects.delete(object.name)) objects.set(object.name, object);
    });
    this.consider(object);
  }

  introduce(object: Named, home: Workspace): void {
    for (const listener of this.listeners) listener(object, home);
  }

  /** An object that `livesOn` without a name may still be in use. */
  remove(object: Named, livesOn = false): void {
    const user = !livesOn && this.objects.find(({ needs }) => needs.includes(object));
    if (user) throw new DmlError(`${object.name} cannot be deleted while ${user.name} uses it`);
    if (this.considered === object) this.consider(undefined);
    const { objects } = this.homeOf(object) as Workspace;
    let other = [...objects.values()].filter((kept) => kept !== object);
    this.toggle(objects, object, () => {
      other = refill(objects, other);
    });
  }

  rename(object: Named, name: string): void {
    const { objects } = this.homeOf(object) as Workspace;
    if (objects.has(name)) throw new DmlError(`${name} is already defined`);
    this.journal.set(object, 'name', name, () => {
      refill(objects, [...objects.values()]);
      this.touch();
    });
  }

  consider(object: Named | undefined): void {
    this.journal.set(this, 'considered', object);
  }

  /** Puts an object in or takes it out. One that is out when its change is forgotten is gone for good. */
  private toggle(objects: Map<string, Named>, object: Named, flip: () => void): void {
    let present = objects.has(object.name);
    const swap = (): void => {
      flip();
      present = !present;
      object.removed = !present;
      this.touch();
    };
    swap();
    const bytes = !present && object instanceof Variable ? (object.cells?.length ?? 0) * 8 : 96;
    this.journal.record({ swap, bytes, discard: () => void (present || object.dispose()) });
  }
}

/** Replaces a map's objects, and returns the old ones. */
function refill(objects: Map<string, Named>, list: readonly Named[]): Named[] {
  const old = [...objects.values()];
  objects.clear();
  for (const object of list) objects.set(object.name, object);
  return old;
}

/** The objects and all that they need, each after what it needs and otherwise in the order given. */
export function dependenciesOf(objects: Iterable<Named>): Named[] {
  const ordered = new Set<Named>();
  const visit = (object: Named): void => {
    if (ordered.has(object)) return;
    object.needs.forEach(visit);
    ordered.add(object);
  };
  for (const object of objects) visit(object);
  return [...ordered];
}

export function alreadyDefined({ name, kind }: Named, place?: Place): DmlError {
  return new DmlError(`${name} is already defined, as ${withArticle(kind)}`, { place });
}

export function withArticle(noun: string): string {
  return `${/^[aeiou]/i.test(noun) ? 'an' : 'a'} ${noun}`;
}
