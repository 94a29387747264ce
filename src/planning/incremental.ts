// Keeps the cells written since a variable was last aggregated with one map. Recomputing a total always takes all its
// children in the same order, so running over the ancestors of those cells gives bit for bit what a full run gives.

import { type Box, boxAround, boxOver, boxSize, edgesOf, slotsIn } from '../cube/box.ts';
import { Composite } from '../cube/composite.ts';
import type { Dimension } from '../cube/dimension.ts';
import type { Hierarchy } from '../cube/hierarchy.ts';
import type { Layout, Region } from '../cube/layout.ts';
import { sameItems } from '../cube/lists.ts';
import { sortedUnion } from '../cube/slot-lists.ts';
import type { Variable, Watcher } from '../cube/variable.ts';
import { Fault } from '../kernels/arithmetic.ts';
import { product } from '../kernels/lanes.ts';
import { Aggregation, type AggregationStep, isPass, Tallies } from './aggregation.ts';
import { affectedBy, hierarchiesAgree, withAncestors } from './ancestry.ts';
import { scratchVariable } from './scratch.ts';

/** With more writes than this, everything counts as changed. */
const MOST_WRITES = 20_000;
/** Setting up a run over one box takes as long as adding this many cells. */
const BOX_OVERHEAD = 100_000;

type Write = { readonly layout: Layout; readonly offset: number } | Region;

/** What lets a run be partial. */
export interface Repeatable {
  /** Changes whenever a method or a weight may have. */
  readonly signature: readonly unknown[];
  /** A cell depends on others along these, as one line item does on another, so they are always covered in full. */
  readonly linked: readonly Dimension[];
}

/** The work is done in a copy that lasts from run to run. `run` does it for a box, which is loaded first and stored after. */
export type Staging = (box: Box, run: () => void) => void;

/** One full run that leaves nothing behind. */
export function aggregateOnce(variable: Variable, steps: readonly AggregationStep[], status: Box): number {
  const aggregator = new Aggregator(variable);
  try {
    return aggregator.run(steps, status);
  } finally {
    aggregator.dispose();
  }
}

export class Aggregator implements Watcher {
  /** Undefined while everything counts as changed. */
  private writes: Write[] | undefined;
  /** What the last run depended on besides the variable's cells, and the status that it had. */
  private signature: readonly unknown[] = [];
  private status: readonly (Int32Array | undefined)[] = [];
  private readonly tallies: Tallies;
  private copy: Variable | undefined;

  constructor(private readonly variable: Variable) {
    this.tallies = new Tallies(variable);
    variable.watchers.push(this);
  }

  /** Where a run with a Staging works. */
  get stage(): Variable {
    this.copy ??= scratchVariable(this.variable, this.variable.type);
    return this.copy;
  }

  cell(offset: number): void {
    this.note({ layout: this.variable.layout, offset });
  }

  region(region: Region): void {
    // Scattered tuples would only be boxed in one by one.
    const isScattered = this.variable.isSparse && Math.max(...region.sizes) > MOST_WRITES;
    if (isScattered || product(region.sizes) === region.layout.size) this.writes = undefined;
    else this.note(region);
  }

  /** Aggregates the values that `status` stands for, and returns how many totals became NA. */
  run(steps: readonly AggregationStep[], status: Box, again?: Repeatable, staging?: Staging): number {
    const cells = staging ? this.stage : this.variable;
    const runBox = (aggregation: Aggregation, box: Box): void =>
      staging ? staging(box, () => aggregation.run(box)) : aggregation.run(box);
    const { dimensions } = this.variable;
    const passes = steps.filter(isPass);
    const hierarchies = new Map(passes.map((pass) => [pass.dimension, pass.hierarchies]));
    const affected = boxOver(dimensions, (dimension) =>
      affectedBy(hierarchies.get(dimension) ?? [], slotsIn(status, dimension)),
    );
    const limits = dimensions.map((dimension) =>
      slotsIn(status, dimension).length < dimension.size ? slotsIn(status, dimension) : undefined,
    );
    const isWhole = limits.every((limit) => !limit);
    const averages = passes.some(({ variants }) => variants.some(({ method }) => method?.ofLeaves));
    const repeatable =
      again &&
      (isWhole || (!averages && again.linked.length === 0)) &&
      passes.every((pass) => hierarchiesAgree(pass.hierarchies));
    const retractions = this.variable.axes.map((axis) => (axis instanceof Composite ? axis.retractions : 0));
    const full = repeatable
      ? [cells, ...again.signature, ...retractions, ...passes.flatMap((pass) => pass.hierarchies)]
      : [];
    const sameStatus = sameItems(limits, this.status);
    const known = repeatable && sameItems(full, this.signature) && (sameStatus || this.status.every((limit) => !limit));
    const writes = known ? this.writes : undefined;
    this.writes = undefined;

    const boxes = writes && this.boxesFor(writes, hierarchies, again?.linked ?? [], isWhole ? undefined : affected);
    const partial = new Aggregation(cells, steps, this.tallies, true);
    const done = boxes && this.runOver(boxes, (box) => runBox(partial, box));
    const aggregation = done ? partial : new Aggregation(cells, steps, this.tallies, false);
    if (!done) runBox(aggregation, affected);

    // After a run over part of what the last one covered, the writes still stand for the rest.
    if (done && !sameStatus) this.writes = writes;
    else if (repeatable) [this.writes, this.signature, this.status] = [[], full, limits];
    else this.tallies.dispose();
    return aggregation.erased;
  }

  dispose(): void {
    this.tallies.dispose();
    this.copy?.dispose();
    this.variable.watchers.splice(this.variable.watchers.indexOf(this), 1);
  }

  private note(write: Write): void {
    if (this.writes && this.writes.push(write) > MOST_WRITES) this.writes = undefined;
  }

  /** A total may overflow while only some changes have reached it, so a fault is for a full run to confirm. */
  private runOver(boxes: readonly Box[], run: (box: Box) => void): boolean {
    try {
      for (const box of boxes) run(box);
      return true;
    } catch (fault) {
      if (fault instanceof Fault) return false;
      throw fault;
    }
  }

  /** One box for each write, or one around them all if that is less work. */
  private boxesFor(
    writes: readonly Write[],
    hierarchies: ReadonlyMap<Dimension, readonly Hierarchy[]>,
    linked: readonly Dimension[],
    within: Box | undefined,
  ): Box[] {
    const { variable } = this;
    const { dimensions } = variable;
    const allowed = within && new Map(dimensions.map((dimension) => [dimension, new Set(slotsIn(within, dimension))]));
    const raise = (box: Box): Box =>
      boxOver(dimensions, (dimension) => {
        if (linked.includes(dimension)) return dimension.members.order;
        const slots = withAncestors(hierarchies.get(dimension) ?? [], slotsIn(box, dimension));
        return allowed ? slots.filter((slot) => allowed.get(dimension)?.has(slot)) : slots;
      });
    const written = writes.map((write) =>
      boxAround(variable, write.layout, 'offset' in write ? [write.offset] : edgesOf(write)),
    );
    if (written.length <= 1) return written.map(raise);
    const around = raise(
      boxOver(dimensions, (dimension) => sortedUnion(written.map((box) => slotsIn(box, dimension)))),
    );
    const together = Math.min(boxSize(around), variable.layout.size);
    if (together <= written.length * BOX_OVERHEAD) return [around];
    const boxes = written.map(raise);
    return boxes.reduce((cells, box) => cells + boxSize(box) + BOX_OVERHEAD, 0) < together ? boxes : [around];
  }
}
