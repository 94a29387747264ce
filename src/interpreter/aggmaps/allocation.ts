// Runs the passes of one ALLOCATE. Receipts gather in an array of their own and are stored at the end, so that every
// pass reads the basis as it was. The commonest case, a variable spread over itself, works in place.
import { type Box, boxOver, withSlots } from '../../cube/box.ts';
import { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { gather, releaseCells, scatter } from '../../cube/layout.ts';
import { kept, sortedUnion, within } from '../../cube/slot-lists.ts';
import { BOOLEAN, type DataType, DECIMAL, SHORTDECIMAL } from '../../cube/types.ts';
import { type Axis, basesOf, type Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { operators } from '../../kernels/operators.ts';
import { runPassage } from '../../kernels/passage.ts';
import { Role, type Setback, type SpreadMethod, spreadKernel } from '../../kernels/spread.ts';
import { Grid, narrowed } from '../../planning/grid.ts';
import { scratchCopy } from '../../planning/scratch.ts';
import { apply, contains, type Expr } from '../expression/expr.ts';
import { perSlot, variableExpr } from '../expression/references.ts';
import type { Session } from '../session.ts';
import { Workspaces } from '../workspaces/state.ts';
import type { AllocationPass, AllocationPlan } from './allocation-plan.ts';
import { AllocationRecord } from './allocation-reasons.ts';
import { pastTotals, waysToLeaves } from './leaves-only.ts';
import { locksOf, locksOfPass } from './locks.ts';
import { forThisEpoch, operandOver, workingVariable } from './operands.ts';
import { type Receipts, storeAlike, storeReceipts } from './receipts.ts';
import { SetbackLog } from './setbacks.ts';
import { ShutCells } from './shut-cells.ts';
import { addDescendants, type Ground, workingAxes } from './working-axes.ts';

/** Returns whether anything was handed down. */
export function runAllocation(session: Session, plan: AllocationPlan, log: SetbackLog): boolean {
  const reach = boxOf(plan, ({ descent }) => descent.reach);
  const { skipsDeadlocks } = plan.map;
  const ways = waysToLeaves(session, plan, reach);
  if (ways) {
    const map = { ...plan.map, skipsDeadlocks: false };
    try {
      return new Allocation(
        session,
        { ...plan, map },
        reach,
        skipsDeadlocks ? new SetbackLog(session, map) : log,
        ways,
      ).run();
    } catch (error) {
      // Nothing has been written. An amount that is skipped stays in a total, so those must be stored after all.
      if (!(skipsDeadlocks && error instanceof DmlError && error.errorName === 'DEADLOCK')) throw error;
    }
  }
  return new Allocation(session, plan, reach, log).run();
}

function boxOf({ target, passes }: AllocationPlan, slotsOf: (pass: AllocationPass) => Int32Array): Box {
  return boxOver(target.dimensions, (dimension: Dimension) => {
    const pass = passes.find(({ descent }) => descent.dimension === dimension);
    return pass ? slotsOf(pass) : dimension.status.toSorted();
  });
}

class Allocation {
  private readonly inPlace: boolean;
  private readonly axes: readonly Axis[];
  /** As `given`, with its source and basis at hand. */
  private readonly plan: AllocationPlan;
  private readonly receipts: Receipts;
  /** The weights, and what is locked. */
  private readonly basis: ReturnType<typeof locksOf>;
  private shut: ShutCells | undefined;
  private handedDown = false;

  constructor(
    private readonly session: Session,
    private readonly given: AllocationPlan,
    private readonly reach: Box,
    private readonly log: SetbackLog,
    private readonly ways?: Ground['ways'],
  ) {
    const { target, passes } = given;
    this.inPlace = !ways && worksInPlace(given);
    [this.axes, this.plan] = this.inPlace ? [target.axes, given] : workingAxes(session, given, reach, ways);
    const { plan } = this;
    const storesAlike = passes.every((pass) => storeAlike(pass, passes[0]));
    this.receipts = {
      amounts: this.inPlace ? target : this.blank(target.type),
      givers: storesAlike ? undefined : this.blank(DECIMAL),
      spent: plan.map.sourceValue === 'CURRENT' ? undefined : this.blank(BOOLEAN),
    };
    this.basis = plan.hasLocks
      ? locksOf(session, plan, { axes: this.axes, reach, ways })
      : { weights: this.steadyBasis() };
  }

  run(): boolean {
    const record = new AllocationRecord(this.session, this.given, this.reach, this.inPlace);
    this.session.state(Workspaces).provenance.explaining(record.reasons, () => this.handDown());
    record.finish(this.receipts.amounts);
    return this.handedDown;
  }

  private handDown(): void {
    const { passes } = this.plan;
    let box = boxOf(this.plan, ({ descent }) => descent.open);
    const keptAfter = (count: number): Box => (this.ways ? passes.slice(0, count).reduce(pastTotals, box) : box);
    passes.forEach((pass, index) => {
      const [{ dimension, open }, columns] = [pass.descent, keptAfter(index)];
      const filled = pass.variants.map(({ only, method }) => this.spreadAll(index, method, narrowed(columns, only)));
      box = withSlots(box, dimension, sortedUnion([open, ...filled]));
    });
    if (!this.inPlace) storeReceipts(this.session, this.plan, this.receipts, box, keptAfter(passes.length));
  }

  /** NA wherever a pass can look. */
  private blank(type: DataType): Variable {
    return workingVariable(this.session, this.plan.target, type, this.axes, this.reach);
  }

  /** The basis, copied first if one pass would overwrite what a later one weighs by. */
  private steadyBasis(): Expr {
    const { basis, target, passes } = this.plan;
    const overlaps = passes
      .slice(1)
      .some(({ descent: { dimension, open, branches } }) => within(dimension, open, branches.children).length > 0);
    if (!this.inPlace || basis.variable !== target || !overlaps) return basis;
    return variableExpr(forThisEpoch(this.session, scratchCopy(target)));
  }

  /**
   * Runs one variant of a pass, and returns the values that received. Along a composite, an NAOPERATOR needs tuples
   * that have no basis. A trial without it shows where, and stands if it meets no deadlock.
   */
  private spreadAll(index: number, method: SpreadMethod, box: Box): Int32Array {
    const { session, plan } = this;
    const { descent, hierarchy } = plan.passes[index];
    const axis = this.axes.findIndex((own) => basesOf(own).includes(descent.dimension));
    const composite = this.axes[axis];
    const gridOf = (): Grid => new Grid(this.axes, box, descent.dimension, descent.branches);
    if (method.fallback && hierarchy && !plan.hasLocks && composite instanceof Composite) {
      const { machine } = session;
      const { amounts } = this.receipts;
      const trial = gridOf();
      const region = trial.regionIn(amounts);
      const arrays = Object.values(this.receipts).flatMap((variable?: Variable) =>
        variable?.cells ? [variable.cells] : [],
      );
      const before = arrays.map((cells) => gather(machine, cells, region));
      const stuck: number[] = [];
      try {
        const filled = this.spread(index, { ...method, fallback: undefined }, trial, stuck);
        if (stuck.length === 0) return filled;
        for (const [at, cells] of arrays.entries()) scatter(machine, before[at], cells, region);
      } finally {
        for (const cells of before) releaseCells(machine, cells);
      }
      const tuples = sortedUnion([Int32Array.from(stuck, (offset) => amounts.layout.slotAt(offset, axis))]);
      addDescendants(composite, tuples, descent, box);
      for (const variable of Object.values(this.receipts)) variable?.fit();
    }
    return this.spread(index, method, gridOf());
  }

  /** `stuck` takes the cells of all deadlocks, in place of the log. */
  private spread(index: number, method: SpreadMethod, grid: Grid, stuck?: number[]): Int32Array {
    const { session, plan, receipts, log } = this;
    const pass = plan.passes[index];
    const { roles } = pass.descent;
    if (grid.isEmpty || !receipts.amounts.cells) return new Int32Array(0);
    const { space } = grid;
    const sources = this.inPlace ? undefined : operandOver(session, this.sourceFor(pass), space);
    const locked = locksOfPass(plan, index, this.basis);
    const weights = operandOver(session, locked.weights, space);
    const reserves = locked.reserves && operandOver(session, locked.reserves, space);
    const amounts = grid.open(receipts.amounts, 'children');
    // Only a later pass needs to know which values were filled.
    const filled =
      index + 1 < plan.passes.length ? new Uint8Array(new SharedArrayBuffer(grid.passage.children.length)) : undefined;
    const job = {
      ...grid.passage,
      ...method,
      ...{ receipts: amounts, sources, weights, reserves, filled, pass: index, limit: plan.target.type.limit },
      givers: receipts.givers?.cells as Float64Array | undefined,
      spent: receipts.spent?.cells as Float64Array | undefined,
      roles: grid.byParent((slot) => roles[slot]),
      reported: stuck ? Infinity : log.room,
      stopsAtDeadlock: !stuck && !plan.map.skipsDeadlocks,
    };
    for (const found of runPassage(session.machine.pool, spreadKernel, job, [amounts])) {
      if (stuck && !found.stop) for (const { offset } of found.setbacks) stuck.push(offset);
      else {
        const setbacks = (stuck ? found.setbacks.slice(-1) : found.setbacks).map((setback) =>
          this.withCause(setback, index),
        );
        log.take({ ...found, setbacks }, plan, pass, receipts.amounts);
      }
      this.handedDown ||= found.handedDown;
    }
    return filled ? kept(grid.slotsOf('children'), (_, child) => filled[child]) : grid.slotsOf('children');
  }

  private withCause(setback: Setback, index: number): Setback {
    if (!this.plan.target.isSparse) return setback;
    this.shut ??= new ShutCells(this.session, this.plan, this.basis.held);
    return { ...setback, cause: this.shut.causeOf(setback, index, this.receipts.amounts) };
  }

  /** A value that is protected only from writing hands down what the target holds. */
  private sourceFor({ descent: { dimension, roles } }: AllocationPass): Expr {
    const { plan } = this;
    if (!roles.includes(Role.LOCKED_SOURCE)) return plan.source;
    const isLocked = perSlot(BOOLEAN, dimension, (slot) => Number(roles[slot] === Role.LOCKED_SOURCE));
    return apply(operators.choose, plan.target.type, isLocked, plan.kept, plan.source);
  }
}

function worksInPlace({ source, basis, target, passes, map, targetLog }: AllocationPlan): boolean {
  const isTarget = (expr: Expr): boolean => expr.variable === target && expr.parts.length === 0;
  const storesPlainly = ({ statement, variants, sign, weightings }: AllocationPass): boolean =>
    statement.kind === 'relation' &&
    sign === 0 &&
    weightings.length === 0 &&
    variants.every(({ method }) => !method.bounds);
  return (
    isTarget(source) &&
    (isTarget(basis) || !contains(basis, (part) => part.variable === target || part.volatile)) &&
    passes.every(storesPlainly) &&
    map.sourceValue === 'CURRENT' &&
    !targetLog &&
    target.type !== SHORTDECIMAL &&
    !target.isSparse
  );
}
