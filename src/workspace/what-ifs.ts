// What-ifs span all attached workspaces, so that none leaks into another's data. Each workspace has its own tree of
// snapshots, in which every what-if has a branch.
import type { Journal } from '../cube/journal.ts';
import type { Totals } from '../cube/totals.ts';
import { Variable } from '../cube/variable.ts';
import { DmlError } from '../errors/dml-error.ts';
import { didYouMean } from '../errors/suggest.ts';
import type { Catalog, Workspace } from './catalog.ts';
import { between, type Snapshot, Snapshots } from './snapshots.ts';

const MAX_WHAT_IFS = 1000;

export interface Branch {
  /** The what-if's data. */
  readonly tip: Snapshot;
  /** Its data when it was created, or last promoted. */
  origin: Snapshot;
  /** It was created while this workspace was attached, or read from its file. */
  readonly own: boolean;
  /** What each variable's `totals` are there. The current what-if's are on the variables instead. */
  readonly totals: WeakMap<Variable, readonly Totals[]>;
}

/** A what-if as one workspace's file holds it. Its parent comes earlier in the list, or is BASE. */
export interface SavedWhatIf extends Branch {
  readonly name: string;
  readonly parent: string;
}

export class WhatIf {
  readonly branches = new Map<Workspace, Branch>();

  constructor(
    readonly name: string,
    readonly parent: WhatIf | undefined,
    /** The era that its creation began. */
    readonly since: number,
  ) {}

  in(workspace: Workspace): Branch {
    return this.branches.get(workspace) as Branch;
  }
}

function totalsIn({ variables }: Workspace, totalsOf = (variable: Variable) => variable.totals): Branch['totals'] {
  return new WeakMap(variables.map((variable) => [variable, totalsOf(variable)]));
}

export class WhatIfs {
  readonly base = new WhatIf('BASE', undefined, 0);
  /** Parents come before their children. */
  list: readonly WhatIf[] = [this.base];
  current = this.base;
  /** Goes up with each new what-if, which orders writes against branch points. */
  era = 0;
  /** Set while another what-if's cells are being put in place. */
  moving = false;
  readonly trees = new Map<Workspace, Snapshots>();

  constructor(
    private readonly journal: Journal,
    private readonly catalog: Catalog,
  ) {
    this.attach(catalog.scratch, new Snapshots(), []);
    catalog.listeners.push((object, home) => {
      if (object instanceof Variable && this.era > 0) this.trees.get(home)?.watch(object);
    });
  }

  find(name: string): WhatIf | undefined {
    return this.list.find((whatIf) => whatIf.name.toUpperCase() === name.toUpperCase());
  }

  named(name: string): WhatIf {
    const whatIf = this.find(name);
    if (whatIf) return whatIf;
    const names = this.list.map((known) => `'${known.name}'`);
    const fix = didYouMean(`'${name}'`, names) ?? 'WHATIF LIST shows those that there are.';
    throw new DmlError(`there is no what-if named '${name}'`, { fix });
  }

  create(name: string): void {
    if (name.trim() === '' || /\p{Cc}/u.test(name)) throw new DmlError("a what-if's name must be one line of text");
    const taken = this.find(name);
    if (taken) {
      throw new DmlError(`there is already a what-if named '${taken.name}'`, { fix: 'WHATIF USE switches to it.' });
    }
    if (this.list.length > MAX_WHAT_IFS) throw new DmlError(`there can be at most ${MAX_WHAT_IFS} what-ifs`);
    const whatIf = new WhatIf(name, this.current, ++this.era);
    const { scratch } = this.catalog;
    for (const workspace of this.trees.keys()) {
      this.branch(whatIf, workspace, workspace !== scratch || this.catalog.workspaces[0] === scratch);
    }
    this.toggle(whatIf, [...this.list, whatIf]);
    this.use(whatIf);
  }

  use(whatIf: WhatIf): void {
    if (whatIf === this.current) return;
    let other = whatIf;
    this.journal.apply(() => {
      const { current } = this;
      this.enter(other);
      other = current;
    });
  }

  /** Runs `work` in a what-if, and comes back. */
  within<Result>(whatIf: WhatIf, work: () => Result): Result {
    const { current } = this;
    this.enter(whatIf);
    try {
      return work();
    } finally {
      this.enter(current);
    }
  }

  drop(whatIf: WhatIf): void {
    if (!whatIf.parent) throw new DmlError('BASE cannot be dropped');
    const child = this.list.find(({ parent }) => parent === whatIf);
    if (child) {
      throw new DmlError(`'${whatIf.name}' cannot be dropped while it has the child '${child.name}'`, {
        fix: `Drop '${child.name}' first.`,
      });
    }
    if (whatIf === this.current) this.use(whatIf.parent);
    this.toggle(
      whatIf,
      this.list.filter((kept) => kept !== whatIf),
    );
  }

  /** Makes a what-if's present data the point from which changes count, its own and its parent's. */
  rebase(whatIf: WhatIf): void {
    for (const [workspace, tree] of this.trees) {
      const branch = whatIf.in(workspace);
      let other = tree.pin(tree.freeze(branch.tip));
      const swap = (): void => {
        [branch.origin, other] = [other, branch.origin];
      };
      swap();
      this.journal.record({ swap, bytes: 0, discard: () => tree.unpin(other) });
    }
  }

  /** Refuses saved what-ifs that do not fit among the present ones. */
  checkFit(workspace: Workspace, saved: readonly SavedWhatIf[]): void {
    for (const { name, parent } of saved) {
      const here = this.find(name)?.parent?.name;
      if (here === undefined || here.toUpperCase() === parent.toUpperCase()) continue;
      throw new DmlError(`the what-if '${name}' branches from ${parent} in ${workspace.name}, but from ${here} here`, {
        fix: 'Drop that what-if, or detach the workspace that has it.',
      });
    }
  }

  /** Joins a workspace in which BASE is live. What-ifs of one name become one. */
  attach(workspace: Workspace, tree: Snapshots, saved: readonly SavedWhatIf[]): void {
    this.trees.set(workspace, tree);
    this.base.branches.set(workspace, {
      tip: tree.pin(tree.live),
      origin: tree.live,
      own: true,
      totals: totalsIn(workspace),
    });
    for (const { name, parent, tip, origin, totals } of saved) {
      if (!this.find(name)) this.list = [...this.list, new WhatIf(name, this.named(parent), ++this.era)];
      this.named(name).branches.set(workspace, { tip: tree.pin(tip), origin: tree.pin(origin), own: true, totals });
    }
    if (this.era > 0) for (const variable of workspace.variables) tree.watch(variable);
    for (const whatIf of this.list) this.complete(whatIf);
    this.move(workspace, this.base, this.current);
  }

  /** Lets go of a workspace, and of the what-ifs that concern no other. */
  detach(workspace: Workspace): void {
    this.trees.delete(workspace);
    const kept = new Set([...this.trees.keys()].flatMap((other) => this.concerning(other)));
    const isKept = (whatIf: WhatIf): boolean => whatIf === this.base || kept.has(whatIf);
    while (!isKept(this.current)) this.enter(this.current.parent as WhatIf);
    for (const whatIf of this.list) {
      whatIf.branches.delete(workspace);
      if (!isKept(whatIf)) this.release(whatIf);
    }
    this.list = this.list.filter(isKept);
  }

  /** A variable's `totals` in any what-if. */
  totalsOf(variable: Variable, whatIf: WhatIf, workspace: Workspace): readonly Totals[] {
    return whatIf === this.current ? variable.totals : (whatIf.in(workspace).totals.get(variable) ?? []);
  }

  /** The what-ifs, other than BASE, that are a workspace's own or may differ there, with their ancestors. */
  concerning(workspace: Workspace): WhatIf[] {
    const found = new Set<WhatIf | undefined>();
    for (const whatIf of this.list.slice(1).reverse()) {
      const { tip, own } = whatIf.in(workspace);
      const differs = (): boolean =>
        workspace !== this.catalog.scratch &&
        between(tip, (whatIf.parent as WhatIf).in(workspace).tip).some(({ deltas }) => deltas.size > 0);
      if (found.has(whatIf) || own || differs()) found.add(whatIf).add(whatIf.parent);
    }
    return this.list.slice(1).filter((whatIf) => found.has(whatIf));
  }

  private enter(whatIf: WhatIf): void {
    for (const end of [this.current, whatIf]) this.complete(end);
    for (const workspace of this.trees.keys()) this.move(workspace, this.current, whatIf);
    this.current = whatIf;
  }

  private move(workspace: Workspace, from: WhatIf, to: WhatIf): void {
    if (from === to) return;
    const [left, entered] = [from.in(workspace), to.in(workspace)];
    this.moving = true;
    this.trees.get(workspace)?.moveTo(entered.tip);
    this.moving = false;
    for (const variable of workspace.variables) {
      left.totals.set(variable, variable.totals);
      variable.totals = entered.totals.get(variable) ?? [];
    }
  }

  /** Gives a what-if a branch in each workspace that knew nothing of it. */
  private complete(whatIf: WhatIf): void {
    for (const workspace of this.trees.keys())
      if (!whatIf.branches.has(workspace)) this.branch(whatIf, workspace, false);
  }

  private branch(whatIf: WhatIf, workspace: Workspace, own: boolean): void {
    const tree = this.trees.get(workspace) as Snapshots;
    for (const variable of workspace.variables) tree.watch(variable);
    const parent = (whatIf.parent as WhatIf).in(workspace);
    const totals = totalsIn(workspace, (variable) => {
      return (parent.tip === tree.live ? variable.totals : parent.totals.get(variable))?.map((one) => one.copy()) ?? [];
    });
    const origin = tree.pin(tree.freeze(parent.tip));
    whatIf.branches.set(workspace, { tip: tree.pin(tree.grow(origin)), origin, own, totals });
  }

  /** Puts a what-if in the list or takes it out. One that is out when its change is forgotten is gone for good. */
  private toggle(whatIf: WhatIf, list: readonly WhatIf[]): void {
    let [other, present] = [list, !list.includes(whatIf)];
    const swap = (): void => {
      [this.list, other, present] = [other, this.list, !present];
    };
    swap();
    const held = [...whatIf.branches.values()].flatMap(({ tip }) => [...tip.deltas.values()]);
    const bytes = held.reduce((sum, { whole }) => sum + (whole?.bytes ?? 0), 0);
    this.journal.record({ swap, bytes, discard: () => void (present || this.release(whatIf)) });
  }

  private release(whatIf: WhatIf): void {
    for (const [workspace, tree] of this.trees) {
      const branch = whatIf.branches.get(workspace);
      if (branch) for (const snapshot of [branch.tip, branch.origin]) tree.unpin(snapshot);
    }
    whatIf.branches.clear();
  }
}
