// The states of one workspace's variables form a tree without a root. One state is live: it is what `Variable.cells`
// hold. Every other has deltas against its neighbour on the way to the live one. A what-if is a leaf, and the point at
// which it branched is a frozen state inside the tree, so a write is kept once however many what-ifs there are.
import { blankCells, type Cells, copyCellsOf, copyWalk, type Layout, releaseCells } from '../cube/layout.ts';
import type { Variable } from '../cube/variable.ts';
import { Delta } from './delta.ts';

export class Snapshot {
  /** How many what-ifs and journal records refer to it. With none, it stays only while it joins three others. */
  pins = 0;

  constructor(
    /** Undefined for the live snapshot. */
    public toward: Snapshot | undefined,
    public deltas = new Map<Variable, Delta>(),
  ) {}

  /** The snapshots from this one up to the live one, which is left out. */
  get path(): Snapshot[] {
    const path: Snapshot[] = [];
    for (let at: Snapshot = this; at.toward; at = at.toward) path.push(at);
    return path;
  }
}

/** The snapshots whose deltas lie between two snapshots. */
export function between(a: Snapshot, b: Snapshot): Snapshot[] {
  const [fromA, fromB] = [a.path, b.path];
  while (fromA.length > 0 && fromA.at(-1) === fromB.at(-1)) {
    fromA.pop();
    fromB.pop();
  }
  return [...fromA, ...fromB];
}

/** The array from which a snapshot of a variable starts, and the deltas that then apply to it in turn. */
export function recipeOf(variable: Variable, { path }: Snapshot): { cells?: Cells; layout: Layout; deltas: Delta[] } {
  const deltas = path.flatMap((snapshot) => snapshot.deltas.get(variable) ?? []);
  const nearestWhole = deltas.findIndex(({ whole }) => whole);
  const { cells, layout } = deltas[nearestWhole]?.whole ?? variable;
  return { cells, layout, deltas: deltas.slice(0, nearestWhole < 0 ? undefined : nearestWhole).reverse() };
}

/** Calls `use` with a variable's cells in each snapshot, all in one layout. It changes neither them nor what is live. */
export function withCellsAt<Result>(
  variable: Variable,
  snapshots: readonly Snapshot[],
  use: (cells: (Cells | undefined)[], layout: Layout) => Result,
): Result {
  const { machine } = variable.resources;
  const wanted = variable.fit();
  const copies: Cells[] = [];
  const cellsAt = (snapshot: Snapshot): Cells | undefined => {
    const { cells, layout, deltas } = recipeOf(variable, snapshot);
    if (!cells || (layout === wanted && deltas.length === 0)) return cells;
    const copy = copyCellsOf(machine, cells);
    copies.push(copy);
    for (const delta of deltas) delta.applyTo(copy, layout);
    if (layout === wanted) return copy;
    const resized = blankCells(machine, wanted.size, variable.type.kind === 'text');
    copies.push(resized);
    const shared = layout.extents.map((extent, axis) => Math.min(extent, wanted.extents[axis]));
    copyWalk(machine, shared, copy, layout.whole, resized, wanted.whole);
    return resized;
  };
  try {
    return use(snapshots.map(cellsAt), wanted);
  } finally {
    for (const copy of copies) releaseCells(machine, copy);
  }
}

export class Snapshots {
  live = new Snapshot(undefined);
  private readonly all = new Set([this.live]);
  /** Those that must keep what a write replaces. There are none while the live snapshot is moving. */
  private neighbours: Snapshot[] = [];
  /** For each watched variable, how much of its version is due to moves. */
  private readonly moves = new WeakMap<Variable, number>();

  /** From now on, a write to the variable leaves the other snapshots as they are. */
  watch(variable: Variable): void {
    if (variable.kind === 'relation' || this.moves.has(variable)) return;
    this.moves.set(variable, 0);
    const deltaIn = ({ deltas }: Snapshot): Delta => {
      if (!deltas.has(variable)) deltas.set(variable, new Delta(variable));
      return deltas.get(variable) as Delta;
    };
    variable.watchers.push({
      cell: (offset) => {
        for (const neighbour of this.neighbours) deltaIn(neighbour).keepCell(offset);
      },
      region: (region) => {
        for (const neighbour of this.neighbours) deltaIn(neighbour).keepRegion(region);
      },
      dispose: () => {
        for (const { deltas } of this.all) {
          deltas.get(variable)?.discard();
          deltas.delete(variable);
        }
      },
    });
  }

  /** Goes up with every write to the variable in any snapshot. */
  editsOf(variable: Variable): number {
    return variable.version - (this.moves.get(variable) ?? 0);
  }

  /** A new snapshot, equal to `neighbour`. */
  grow(neighbour: Snapshot): Snapshot {
    const leaf = new Snapshot(neighbour);
    this.all.add(leaf);
    if (neighbour === this.live) this.neighbours.push(leaf);
    return leaf;
  }

  /** A snapshot that keeps what a leaf holds now. It takes the leaf's place in the tree, with the leaf beside it. */
  freeze(leaf: Snapshot): Snapshot {
    if (leaf === this.live) {
      const others = this.neighbours.splice(0);
      const frozen = this.grow(leaf);
      for (const other of others) other.toward = frozen;
      return frozen;
    }
    const frozen = new Snapshot(leaf.toward, leaf.deltas);
    [leaf.toward, leaf.deltas] = [frozen, new Map()];
    this.all.add(frozen);
    this.findNeighbours();
    return frozen;
  }

  /** Makes a snapshot live, in time that follows the patches on the way. */
  moveTo(target: Snapshot): void {
    if (target === this.live) return;
    this.neighbours = [];
    for (const next of target.path.reverse()) {
      for (const [variable, delta] of next.deltas) {
        const edits = this.editsOf(variable);
        delta.swap();
        this.moves.set(variable, variable.version - edits);
      }
      [this.live.toward, this.live.deltas] = [next, next.deltas];
      [next.toward, next.deltas] = [undefined, new Map()];
      this.live = next;
    }
    this.findNeighbours();
  }

  pin(snapshot: Snapshot): Snapshot {
    snapshot.pins++;
    return snapshot;
  }

  /** Lets go of a snapshot, and gives back the memory that no other needs. */
  unpin(snapshot: Snapshot): void {
    snapshot.pins--;
    for (let at: Snapshot | undefined = snapshot; at?.toward && at.pins === 0; ) {
      const leaving: Snapshot = at;
      const dependants = [...this.all].filter(({ toward }) => toward === leaving);
      if (dependants.length > 1) break;
      const [heir] = dependants;
      this.all.delete(leaving);
      for (const [variable, delta] of leaving.deltas) {
        const own = heir?.deltas.get(variable);
        if (own) own.absorb(delta);
        else if (heir) heir.deltas.set(variable, delta);
        else delta.discard();
      }
      if (heir) heir.toward = leaving.toward;
      at = heir ? undefined : leaving.toward;
    }
    this.findNeighbours();
  }

  private findNeighbours(): void {
    this.neighbours = [...this.all].filter(({ toward }) => toward === this.live);
  }
}
