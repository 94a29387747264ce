// A what-if and its parent are compared by value, so a write that changed nothing, or was undone, does not count.
import { Composite } from '../cube/composite.ts';
import { type Dimension, ranksOf } from '../cube/dimension.ts';
import { type Cells, copyCellsOf, type Layout } from '../cube/layout.ts';
import { allValues, type Coverage } from '../cube/space.ts';
import { type Cell, NA } from '../cube/types.ts';
import type { Variable } from '../cube/variable.ts';
import { DmlError } from '../errors/dml-error.ts';
import type { Workspace } from './catalog.ts';
import { singleCellLimit } from './delta.ts';
import { fewDifferences, someDifference } from './differences.ts';
import { between, recipeOf, type Snapshot, withCellsAt } from './snapshots.ts';
import type { WhatIf, WhatIfs } from './what-ifs.ts';

/** Whether the cell at an offset is among the covered values of all its dimensions. */
function coverageTest(variable: Variable, layout: Layout, cover: Coverage): (offset: number) => boolean {
  const ranksAlong = (dimension: Dimension): Int32Array => ranksOf(dimension, cover(dimension));
  const tests = variable.axes.map((axis): ((slot: number) => boolean) => {
    if (axis instanceof Composite) {
      const ranks = axis.bases.map(ranksAlong);
      return (tuple) => !axis.dropped.has(tuple) && ranks.every((rank, base) => rank[axis.columns[base][tuple]] >= 0);
    }
    const ranks = ranksAlong(axis);
    return (slot) => ranks[slot] >= 0;
  });
  return (offset) => {
    for (let axis = 0; axis < tests.length; axis++) if (!tests[axis](layout.slotAt(offset, axis))) return false;
    return true;
  };
}

/** Visits the covered cells that differ between two snapshots, until `visit` returns true, and says whether it did. */
export function someChange(
  variable: Variable,
  [before, after]: readonly Snapshot[],
  cover: Coverage,
  visit: (offset: number, old: Cell, changed: Cell) => unknown,
): boolean {
  if (!between(before, after).some(({ deltas }) => deltas.has(variable))) return false;
  const isCovered = coverageTest(variable, variable.fit(), cover);
  const patched = patchedCells(variable, before, after);
  if (patched)
    return patched.some(([offset, old, changed]) => isCovered(offset) && visit(offset, old, changed) === true);
  return withCellsAt(variable, [before, after], ([old, changed]) => {
    return someDifference(old, changed, (offset) => {
      if ((offset & 0xfff) === 0) variable.resources.machine.pool.poll();
      return isCovered(offset) && visit(offset, old?.[offset] ?? NA, changed?.[offset] ?? NA);
    });
  });
}

/** Where two snapshots are a few patches on one array: the cells that differ, found without reading the rest. */
function patchedCells(variable: Variable, ...snapshots: Snapshot[]): [offset: number, Cell, Cell][] | undefined {
  const recipes = snapshots.map((snapshot) => recipeOf(variable, snapshot));
  const [{ cells, layout }, other] = recipes;
  const lists = recipes.map(({ deltas }) => deltas.flatMap(({ patches }) => patches.toReversed()));
  const count = lists.flat().reduce((sum, patch) => sum + patch.count, 0);
  if (!cells || cells !== other.cells || layout !== variable.layout || count > singleCellLimit(layout))
    return undefined;
  const [before, after] = lists.map((patches) => {
    const overlay = new Map<number, Cell>();
    for (const patch of patches)
      patch.eachCell((offset, value) => overlay.set(layout.translate(offset, patch.layout), value));
    return overlay;
  });
  return [...new Set([...before.keys(), ...after.keys()])]
    .sort((a, b) => a - b)
    .map((offset): [number, Cell, Cell] => [
      offset,
      before.get(offset) ?? cells[offset],
      after.get(offset) ?? cells[offset],
    ])
    .filter(([, old, changed]) => old !== changed && !Object.is(old, changed));
}

function differ(variable: Variable, a: Snapshot, b: Snapshot): boolean {
  return someChange(variable, [a, b], allValues, () => true);
}

/** The variables that a what-if has changed since it was created or last promoted. */
export function changedVariables(whatIf: WhatIf, workspace: Workspace): Variable[] {
  const { origin, tip } = whatIf.in(workspace);
  return workspace.variables.filter((variable) => differ(variable, origin, tip));
}

export function parentOf(whatIf: WhatIf): WhatIf {
  if (whatIf.parent) return whatIf.parent;
  throw new DmlError('BASE has no parent', { fix: 'Name a what-if; WHATIF LIST shows them.' });
}

/** Gives a what-if's parent the variables that it has changed, and returns them. */
export function promote(whatIfs: WhatIfs, whatIf: WhatIf): Variable[] {
  const parent = parentOf(whatIf);
  const changes = [...whatIfs.trees.keys()].flatMap((workspace) => {
    const { origin, tip } = whatIf.in(workspace);
    const target = parent.in(workspace).tip;
    return changedVariables(whatIf, workspace)
      .filter((variable) => differ(variable, target, tip))
      .map((variable) => ({ variable, branch: whatIf.in(workspace), conflicts: differ(variable, origin, target) }));
  });
  const conflicting = changes.filter(({ conflicts }) => conflicts).map(({ variable }) => variable.name);
  if (conflicting.length > 0) {
    const names = conflicting.join(', ');
    throw new DmlError(`'${whatIf.name}' cannot be promoted: its parent ${parent.name} has changed ${names} too`, {
      fix: `WHATIF DIFF compares the two. To take cells over by hand, assign INWHATIF('${whatIf.name}', ${conflicting[0]}) in ${parent.name}.`,
    });
  }
  const { current } = whatIfs;
  whatIfs.use(parent);
  for (const { variable, branch } of changes) {
    const { journal } = variable.resources;
    journal.set(variable, 'totals', []);
    withCellsAt(variable, [branch.tip], ([cells]) => take(variable, cells));
    journal.set(variable, 'totals', branch.totals.get(variable)?.map((totals) => totals.copy()) ?? []);
  }
  whatIfs.use(current);
  whatIfs.rebase(whatIf);
  return changes.map(({ variable }) => variable);
}

function take(variable: Variable, cells: Cells | undefined): void {
  const offsets = fewDifferences(variable.cells, cells, Math.max(singleCellLimit(variable.layout), 1000));
  if (offsets) for (const offset of offsets) variable.write(offset, cells?.[offset] ?? NA);
  else variable.replace(cells && copyCellsOf(variable.resources.machine, cells));
}
