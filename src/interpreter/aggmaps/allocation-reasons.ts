// What EXPLAIN says of an allocated cell. An ALLOCATE may overwrite its own basis, so the figures of the latest ones are
// kept, as long as copying them costs next to nothing. A larger one is explained from what the variables hold now.
import { type Box, slotsIn } from '../../cube/box.ts';
import { cellName } from '../../cube/dimension.ts';
import { standingAt } from '../../cube/space.ts';
import { type DataType, DECIMAL, fromUnits, isNA, NA } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { Lock } from '../../planning/descent.ts';
import type { Reasons } from '../../workspace/provenance.ts';
import { display } from '../expression/display.ts';
import { spaceOver, tabulate } from '../expression/evaluate.ts';
import { contains, type Expr } from '../expression/expr.ts';
import { variableExpr } from '../expression/references.ts';
import { Table } from '../expression/table.ts';
import { unlessRefused } from '../failure.ts';
import type { Session } from '../session.ts';
import { columns } from '../workspaces/columns.ts';
import type { AllocationPass, AllocationPlan } from './allocation-plan.ts';
import { currentMethod } from './total-reasons.ts';

/** A batch run is rarely asked why, and is always timed. */
const MOST_CELLS = { batch: 1 << 15, interactive: 1 << 19 };
const MOST_CELLS_IN_ALL = 1 << 22;

interface Figures {
  /** As they were before the statement. */
  weights?: Table;
  sources?: Table;
  /** What each cell received. */
  amounts?: Table;
  cells: number;
}

/** The figures of the latest allocations, oldest first. */
class KeptFigures {
  private readonly list = new Set<Figures>();
  private cells = 0;

  add(figures: Figures): void {
    this.list.add(figures);
    this.cells += figures.cells;
    for (const old of this.list) {
      if (this.cells <= MOST_CELLS_IN_ALL) break;
      this.list.delete(old);
      this.cells -= old.cells;
      old.weights = old.sources = old.amounts = undefined;
    }
  }
}

export class AllocationRecord {
  private readonly figures: Figures = { cells: 1024 };
  private readonly basisVersion: number | undefined;

  /** Make it before anything is handed down. */
  constructor(
    private readonly session: Session,
    private readonly plan: AllocationPlan,
    private readonly reach: Box,
    private readonly inPlace: boolean,
  ) {
    this.figures.weights = this.keep(plan.basis);
    this.figures.sources = inPlace ? undefined : this.keep(plan.source);
    this.basisVersion = plan.basis.variable?.version;
  }

  finish(receipts: Variable): void {
    this.figures.amounts = this.keep(variableExpr(receipts));
    this.session.state(KeptFigures).add(this.figures);
  }

  readonly reasons: Reasons = (variable) => {
    if (variable !== this.plan.target) return [];
    const pass = this.plan.passes.findLast(({ descent }) =>
      descent.branches.children.includes(descent.dimension.current),
    );
    // The only other cells that it writes are the sources that SOURCEVAL clears.
    if (!pass) return this.plan.map.sourceValue === 'CURRENT' ? undefined : [];
    return this.received(pass) ? this.shareLines(pass) : undefined;
  };

  private keep(expr: Expr): Table | undefined {
    const { session, reach } = this;
    const { dimensions, support } = expr;
    const cover = (dimension: (typeof dimensions)[number]): Int32Array =>
      slotsIn(reach, dimension) ?? Int32Array.of(dimension.current);
    const dense = dimensions.reduce((cells, dimension) => cells * cover(dimension).length, 1);
    const most = session.journal.archive ? MOST_CELLS.interactive : MOST_CELLS.batch;
    if (dense > most || contains(expr, (part) => part.volatile)) return undefined;
    const space = spaceOver(dimensions, cover, support);
    // An error may lie in a cell that the allocation never reads.
    return unlessRefused(() => {
      const cells = new Float64Array(tabulate(session, expr, space) as Float64Array);
      this.figures.cells += cells.length;
      return new Table(space, cells);
    });
  }

  /** Undefined if the basis has been overwritten, and was too large to keep. */
  private get weights(): { read(): number | string } | undefined {
    const { basis, target } = this.plan;
    const isIntact = basis.variable && basis.variable !== target && basis.variable.version === this.basisVersion;
    return this.figures.weights ?? (isIntact ? basis : undefined);
  }

  private amount(): number {
    const { amounts, sources } = this.figures;
    const { target, source } = this.plan;
    const received = (amounts ?? target).read() as number;
    return isNA(received) ? ((sources ?? source).read() as number) : received;
  }

  /** A statement announces all the cells that it may write, and leaves some of them as they are. */
  private received({ descent, variants }: AllocationPass): boolean {
    const { amounts } = this.figures;
    if (amounts && !this.inPlace) return !isNA(amounts.read());
    const locks = this.plan.passes.some(({ descent: { locks, dimension } }) => locks?.[dimension.current]);
    if (locks || isNA(this.plan.target.read()) || this.plan.hold?.read() === 1) return false;
    if (isNA(standingAt(descent.dimension, this.family(descent).parent, () => this.amount()))) return false;
    const method = currentMethod(variants);
    const needsWeight = method && !method.operator.startsWith('H') && !method.fallback && !method.naHandling;
    return !(needsWeight && this.weights && isNA(this.weights.read()));
  }

  private family({ branches, dimension }: AllocationPass['descent']): { parent: number; siblings: Int32Array } {
    const index = branches.children.indexOf(dimension.current);
    const branch = branches.firstChild.findLastIndex((first) => first <= index);
    const siblings = branches.children.subarray(branches.firstChild[branch], branches.firstChild[branch + 1]);
    return { parent: branches.parents[branch], siblings };
  }

  private shareLines({ descent, variants, sign, weightings, hierarchy }: AllocationPass): string[] {
    const { session, plan, weights } = this;
    const { target, basisType } = plan;
    const { dimension, locks } = descent;
    const { parent, siblings } = this.family(descent);
    const operator = currentMethod(variants)?.operator;
    const at = (slot: number, read: () => unknown): number => standingAt(dimension, slot, read) as number;
    const show = (units: number, type: DataType = target.type): string => display(session, units, type);
    const exactly = (units: number): string => String(Number(fromUnits(units, target.type).toFixed(6)));
    const received = this.amount();
    const handed = hierarchy
      ? at(parent, () => this.amount())
      : ((this.figures.sources ?? plan.source).read() as number);
    const slots = target.dimensions.map((own) => (own === dimension ? parent : own.current));
    const rows = [
      ['Parent', hierarchy ? cellName(target.name, target.dimensions, slots) : plan.syntax.source.value, show(handed)],
    ];

    const keptBy = (slot: number): number =>
      (locks?.[slot] === Lock.KEEPS_AMOUNT && at(slot, () => target.read())) || 0;
    const locked = siblings.reduce((sum, slot) => sum + keptBy(slot), 0);
    if (locked !== 0) rows.push(['Locked', 'kept by its locked siblings', show(locked)]);
    const weightOf = (slot: number): number => {
      if (locks?.[slot] || operator === 'HEVEN') return locks?.[slot] ? NA : 1;
      const weight = weights ? at(slot, () => weights.read()) : NA;
      return operator === 'EVEN' ? weight * 0 + 1 : weight;
    };
    const [weight, allWeights] = [
      weightOf(dimension.current),
      siblings.reduce((sum, slot) => sum + (weightOf(slot) || 0), 0),
    ];
    const share = ['PROPORTIONAL', 'EVEN', 'HEVEN'].includes(operator ?? '') ? weight / allWeights : NA;
    const percent = (fraction: number): string => `${display(session, fraction * 100, DECIMAL)}%`;
    if (Number.isFinite(share)) {
      const [own, all] = [weight, allWeights].map((units) =>
        operator === 'PROPORTIONAL' ? show(units, basisType) : String(units),
      );
      const due = (handed - locked) * share;
      const rest = Math.abs(received - due) <= 1e-9 * Math.abs(due) ? 0 : received - due;
      const isRounding = rest === 0 || (target.type.scale !== undefined && Math.abs(rest) < 1);
      rows.push(['Weight', `${own} of ${all}`, percent(share)], ['Share', 'before rounding', exactly(due)]);
      if (rest !== 0 || target.type.scale !== undefined)
        rows.push([
          isRounding ? 'Rounding' : 'Adjusted',
          isRounding ? '' : 'for locks, limits or the remainder',
          `${rest > 0 ? '+' : ''}${exactly(rest)}`,
        ]);
    } else if (handed !== 0) {
      rows.push([
        'Share',
        weights ? 'of the parent' : 'of the parent; the weights were too many to keep',
        percent(received / handed),
      ]);
    }
    rows.push(['Received', sign || weightings.length > 0 ? 'before ADD or WEIGHTBY' : '', show(received)]);
    return [
      `It was allocated along ${dimension.name} by ${operator}:`,
      ...columns(
        rows.map((row) => ['', ...row]),
        3,
      ),
    ];
  }
}
