// AGGREGATE over a box that holds the ancestors of all its values. Each RELATION is one pass. A cell gets its value
// from the last pass in whose dimension it is a total, so a pass keeps to the leaves of the dimensions still to come.
import { type Box, boxSize, regionOf, slotsIn, withSlots } from '../cube/box.ts';
import type { Dimension } from '../cube/dimension.ts';
import type { Hierarchy } from '../cube/hierarchy.ts';
import { kept } from '../cube/slot-lists.ts';
import { type DataType, DECIMAL, fromUnits, largestOf, SHORTDECIMAL } from '../cube/types.ts';
import { Variable } from '../cube/variable.ts';
import { Fault, failing } from '../kernels/arithmetic.ts';
import { type Capacity, type FoldMethod, foldKernel } from '../kernels/fold.ts';
import type { Walk } from '../kernels/lanes.ts';
import { type Branches, runPassage } from '../kernels/passage.ts';
import { type Operand, runSweep } from '../kernels/sweep.ts';
import type { AggregationOperator } from './aggregation-operators.ts';
import { bottomUp, hierarchiesAgree, inWorkingOrder, isTotal } from './ancestry.ts';
import { branchesAt, branchesOf, childrenAt, type Evaluator, Grid, lineageIn, narrowed } from './grid.ts';
import { scratchCopy, scratchVariable } from './scratch.ts';

export interface AggregationMethod extends AggregationOperator, FoldMethod {
  /** The operator, as an aggmap spells it. */
  readonly word?: string;
  readonly weights?: (hierarchy: Hierarchy) => Evaluator;
}

/** A pass may use different methods for different values of other dimensions, as an operator variable says. */
export interface Variant<Method> {
  readonly only: ReadonlyMap<Dimension, ReadonlySet<number>>;
  readonly method: Method;
}

export interface AggregationPass {
  readonly dimension: Dimension;
  readonly hierarchies: readonly Hierarchy[];
  /** No method is NOAGG. */
  readonly variants: readonly Variant<AggregationMethod | undefined>[];
  /** Whether a total that already has a value keeps it. */
  readonly keepsStored?: (slot: number) => boolean;
}

/** A pass, or a model to run over a box. */
export type AggregationStep = AggregationPass | ((box: Box) => void);

interface AveragedRun {
  readonly box: Box;
  readonly first: number;
  readonly last: number;
}

export function isPass(step: AggregationStep): step is AggregationPass {
  return typeof step !== 'function';
}

/** A fault, and the cell at which it happened. */
export class CellFault extends Fault {
  constructor(
    { kind, value }: Pick<Fault, 'kind' | 'value'>,
    readonly cell: string,
  ) {
    super(kind, value);
  }

  /** The same fault, with its value no longer in units. */
  inValues(type: DataType): Fault {
    return new Fault(this.kind, fromUnits(this.value, type));
  }
}

export function capacityOf(type: DataType): Capacity {
  const rounding = type.limit !== undefined ? 'whole' : type === SHORTDECIMAL ? 'single' : 'none';
  return { limit: largestOf(type), rounding };
}

/** The sum and the number of the leaves behind each cell of an AVERAGE. They last, so that a later run can be partial. */
export class Tallies {
  private readonly pairs = new Map<number, readonly Variable[]>();

  constructor(private readonly variable: Variable) {}

  /** For the run of AVERAGE passes that starts at a step. */
  of(step: number): readonly Variable[] {
    const pair = this.pairs.get(step) ?? [0, 1].map(() => scratchVariable(this.variable, DECIMAL));
    this.pairs.set(step, pair);
    return pair;
  }

  dispose(): void {
    for (const pair of this.pairs.values()) for (const variable of pair) variable.dispose();
    this.pairs.clear();
  }
}

export class Aggregation {
  /** How many totals held a value and are now NA. */
  erased = 0;

  /** With `talliesAreCurrent`, the tallies are right for every cell outside the box. */
  constructor(
    private readonly variable: Variable,
    private readonly steps: readonly AggregationStep[],
    private readonly tallies: Tallies,
    private readonly talliesAreCurrent: boolean,
    /** The totals that are needed, if not all. Once a pass has run, the later ones keep to these in its dimension. */
    private readonly wanted?: Box,
  ) {}

  run(whole: Box): void {
    let box = whole;
    this.steps.forEach((step, index) => {
      const covered = this.coverage(box, index);
      if (!isPass(step)) {
        step(covered);
        return;
      }
      for (const { only, method } of step.variants) {
        if (!method || !this.variable.cells) continue;
        if (method.ofLeaves)
          for (const run of this.averagedWith(index, narrowed(box, only))) this.average(index, method, run);
        else this.erased += this.fold(this.variable, step, method, narrowed(covered, only));
      }
      if (this.wanted) box = withSlots(box, step.dimension, slotsIn(this.wanted, step.dimension));
    });
  }

  /** The box, with only leaves along the dimensions whose totals a later pass will write. */
  private coverage(box: Box, index: number): Box {
    let covered = box;
    for (const step of this.steps.slice(index + 1)) {
      if (!isPass(step) || step.variants.some(({ method }) => !method)) continue;
      const leaves = kept(slotsIn(box, step.dimension), (slot) => !isTotal(step.hierarchies, slot));
      covered = withSlots(covered, step.dimension, leaves);
    }
    return covered;
  }

  /** Where they disagree, the totals that an earlier one has worked out are put back, or the next would keep them. */
  private *eachHierarchy(variable: Variable, pass: AggregationPass, box: Box): Generator<Hierarchy> {
    const hierarchies = inWorkingOrder(pass.hierarchies);
    const stored =
      pass.keepsStored && !hierarchiesAgree(hierarchies) ? scratchCopy(variable, variable.axes) : undefined;
    try {
      for (const [index, hierarchy] of hierarchies.entries()) {
        const isShared = (slot: number): boolean =>
          !hierarchy.isLeaf(slot) && isTotal(hierarchies.slice(0, index), slot);
        if (stored)
          this.sweep(
            variable,
            withSlots(box, pass.dimension, kept(slotsIn(box, pass.dimension), isShared)),
            [stored],
            'x0',
          );
        yield hierarchy;
      }
    } finally {
      stored?.dispose();
    }
  }

  private fold(variable: Variable, pass: AggregationPass, method: AggregationMethod, box: Box): number {
    const { dimension, keepsStored } = pass;
    const { fold, skipsNA, addsWeight, zeroDivisorIsNA, overflowIsNA } = method;
    let erased = 0;
    for (const hierarchy of this.eachHierarchy(variable, pass, box)) {
      // A top that a later hierarchy shares must not be kept as if it were stored.
      const later = keepsStored ? pass.hierarchies.slice(pass.hierarchies.indexOf(hierarchy) + 1) : [];
      const isOwn = (slot: number): boolean => hierarchy.parents[slot] >= 0 || !isTotal(later, slot);
      const slots = slotsIn(box, dimension);
      const branches = branchesFor(hierarchy, method, later.length > 0 ? kept(slots, isOwn) : slots);
      const lineage = lineageIn(variable.axes, box, dimension, branches);
      lineage?.addAncestors();
      // These count a child that has no tuple, so it needs one.
      if (fold === 'fullMean' || !skipsNA) lineage?.addChildren(false);
      const grid = new Grid(variable.axes, box, dimension, branches, lineage);
      if (grid.isEmpty) continue;
      variable.fit();
      const weights = method.weights?.(hierarchy)(grid.space);
      const values = grid.open(variable, 'parents');
      const { sizes, axis, parents, firstChild, children } = grid.passage;
      const { limit, rounding } = capacityOf(variable.type);
      const job = {
        sizes,
        axis,
        parents,
        firstChild,
        children,
        limit,
        rounding,
        values,
        weights,
        fold,
        skipsNA,
        addsWeight,
        zeroDivisorIsNA,
        overflowIsNA,
        keepsStored: keepsStored && grid.byParent(keepsStored),
      };
      for (const found of runPassage(variable.resources.machine.pool, foldKernel, job, [values])) {
        if (found.fault) throw new CellFault(found.fault, variable.cellName(found.fault.offset));
        erased += found.erased;
      }
    }
    return erased;
  }

  /**
   * Passes that say AVERAGE and follow each other take one average together, over all their leaves. Operator variables
   * may make that so for only some cells, so the box comes back in parts, each with its first and last such pass.
   */
  private averagedWith(index: number, box: Box): AveragedRun[] {
    const { steps } = this;
    const averaged = steps.filter(isPass).filter(({ variants }) => variants.some(({ method }) => method?.ofLeaves));
    const canJoin = (step: AggregationStep | undefined): step is AggregationPass =>
      averaged.some(
        (pass) =>
          pass === step && pass.variants.every(({ only }) => !averaged.some(({ dimension }) => only.has(dimension))),
      );
    const extend = (run: AveragedRun, end: 'first' | 'last'): AveragedRun[] => {
      const next = run[end] + (end === 'first' ? -1 : 1);
      const step = steps[next];
      if (!canJoin(steps[index]) || !canJoin(step)) return [run];
      return step.variants.flatMap(({ only, method }) => {
        const part = { ...run, box: narrowed(run.box, only) };
        if (boxSize(part.box) === 0) return [];
        return method?.ofLeaves ? extend({ ...part, [end]: next }, end) : [part];
      });
    };
    return extend({ box, first: index, last: index }, 'first').flatMap((run) => extend(run, 'last'));
  }

  private average(index: number, method: AggregationMethod, { box, first, last }: AveragedRun): void {
    const { steps, variable } = this;
    let wide = box;
    for (const { dimension } of steps.slice(this.wanted ? index : first, last + 1).filter(isPass)) {
      if (!this.talliesAreCurrent) wide = withSlots(wide, dimension, dimension.members.order);
    }
    const pass = steps[index] as AggregationPass;
    const [sums, counts] = this.tallies.of(first);
    if (index === first) {
      const leaves = this.coverage(wide, index);
      const own = slotsIn(leaves, pass.dimension).filter((slot) => !isTotal(pass.hierarchies, slot));
      this.sweep(sums, withSlots(leaves, pass.dimension, own), [variable], 'x0');
      this.sweep(counts, withSlots(leaves, pass.dimension, own), [variable], 'x0 * 0 + 1');
    }
    const plain = { ...pass, keepsStored: undefined };
    for (const tally of [sums, counts]) this.fold(tally, plain, method, this.coverage(wide, index));
    const covered = this.coverage(box, index);
    const totals = slotsIn(covered, pass.dimension).filter((slot) => isTotal(pass.hierarchies, slot));
    const mean = { whole: 'roundHalfAway(x0 / x1)', single: 'Math.fround(x0 / x1)', none: 'x0 / x1' }[
      capacityOf(variable.type).rounding
    ];
    const keeps = (slot: number): boolean => pass.keepsStored?.(slot) ?? false;
    const replaced = withSlots(
      covered,
      pass.dimension,
      totals.filter((slot) => !keeps(slot)),
    );
    // Erasing a total is rare, so the first try stops there rather than counting as it goes.
    const erases = 'x0 !== x0 && x2 === x2';
    if (this.sweep(variable, replaced, [sums, counts, variable], `${erases} ? ${failing('range')} : ${mean}`)) {
      const tally = new Float64Array(1);
      this.sweep(tally, replaced, [sums, counts, variable], `+(${erases})`);
      this.erased += tally[0];
      this.sweep(variable, replaced, [sums, counts], mean);
    }
    this.sweep(
      variable,
      withSlots(covered, pass.dimension, totals.filter(keeps)),
      [sums, counts, variable],
      `x2 === x2 ? x2 : ${mean}`,
    );
  }

  /** Stores an expression of variables over the same axes, or adds it up in one cell. Returns whether it faulted. */
  private sweep(target: Variable | Float64Array, box: Box, sources: readonly Variable[], expression: string): boolean {
    const regions = sources.map((source) => regionOf(source, box));
    const sizes = [...regions[0].sizes];
    if (sizes.includes(0) || sources.some(({ cells }) => !cells)) return false;
    const operand = (cells: unknown, { base, lanes }: Walk): Operand => ({
      cells: cells as Float64Array,
      base,
      lanes: [...lanes],
    });
    const operands = sources.map(({ cells }, index) => operand(cells, regions[index]));
    const region = target instanceof Variable ? regionOf(target, box) : undefined;
    const into = region
      ? operand((target as Variable).open(region), region)
      : operand(target, { base: 0, lanes: sizes.map(() => 0) });
    const loop = { sizes, operands, constants: [], declarations: 'let t;', expression, target: into };
    return runSweep(this.variable.resources.machine.pool, { ...loop, sink: region ? 'store' : 'sum' }) !== undefined;
  }
}

/** Gets the totals in `wanted` right, and counts those erased. With `isClosed`, the box has all that is below them. */
export function aggregateFor(
  variable: Variable,
  steps: readonly AggregationStep[],
  box: Box,
  wanted: Box,
  isClosed: boolean,
): number {
  const tallies = new Tallies(variable);
  try {
    const aggregation = new Aggregation(variable, steps, tallies, isClosed, wanted);
    aggregation.run(box);
    return aggregation.erased;
  } finally {
    tallies.dispose();
  }
}

const wholeBranches = new WeakMap<Hierarchy, Branches>();

function branchesFor(hierarchy: Hierarchy, { children }: AggregationOperator, slots: Int32Array): Branches {
  const isWhole = slots.length === hierarchy.topDown.length;
  const all = (isWhole && wholeBranches.get(hierarchy)) || branchesAt(hierarchy, bottomUp(hierarchy, slots));
  if (isWhole) wholeBranches.set(hierarchy, all);
  if (!children) return all;
  let index = 0;
  return branchesOf(all.parents, () => {
    const list = childrenAt(all, index++);
    return children === 'reversed' ? list.toReversed() : children === 'first' ? list.subarray(0, 1) : list.subarray(-1);
  });
}
