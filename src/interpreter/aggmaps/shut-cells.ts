// Whether everything under a cell is locked. The kernels see only the cells that have a tuple, so for a sparse target
// they cannot tell that deadlock from one where the free children have no basis. This asks cell by cell.
import { ranksOf } from '../../cube/dimension.ts';
import { rankIn } from '../../cube/slot-lists.ts';
import { keepingPlaces, Space, standingAt } from '../../cube/space.ts';
import { isNA, NA } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { Role, type Setback } from '../../kernels/spread.ts';
import { type Descent, protectorsOf, shutValues } from '../../planning/descent.ts';
import { childrenAt } from '../../planning/grid.ts';
import type { Expr } from '../expression/expr.ts';
import type { Session } from '../session.ts';
import type { AllocationPass, AllocationPlan } from './allocation-plan.ts';
import { MOST_HOLD_COMBINATIONS } from './hold.ts';

/** A free cell is usually found within a few steps. Each deadlock may take this many, beside what all of them share. */
const STEPS_EACH = 256;

type Flag = () => number;

/** As `copyDown` in locks.ts leaves it: the highest flag that is not NA holds for all under it. */
function copiedDown(flag: Flag, { hierarchy, descent: { dimension, branches } }: AllocationPass): Flag {
  const givers = ranksOf(dimension, branches.parents);
  const highest = (): number => {
    const parent = hierarchy ? hierarchy.parents[dimension.current] : branches.parents[0];
    const above = parent !== dimension.current && givers[parent] >= 0 ? standingAt(dimension, parent, highest) : NA;
    return isNA(above) ? flag() : above;
  };
  return highest;
}

interface Pass extends Descent {
  readonly isList: boolean;
  /** By slot: its index among the parents. */
  readonly ranks: Int32Array;
  /** By slot: its locks leave nothing free there. */
  readonly isShut: Uint8Array | undefined;
  /** PROTECT WRITE: whether the protected total above hands something down, or NA if there is none above. */
  readonly isFed: Flag | undefined;
}

export class ShutCells {
  private readonly passes: readonly Pass[];
  private steps = MOST_HOLD_COMBINATIONS;

  /** `held` is 1 in each cell that HOLD locks. */
  constructor(
    private readonly session: Session,
    private readonly plan: AllocationPlan,
    private readonly held: Expr | undefined,
  ) {
    this.passes = plan.passes.map(({ descent, hierarchy }, index) => ({
      ...descent,
      isList: !hierarchy,
      ranks: ranksOf(descent.dimension, descent.allBranches.parents),
      isShut: hierarchy ? shutValues(descent) : descent.locks,
      isFed: descent.roles.includes(Role.LOCKED_SOURCE) ? this.feeding(index) : undefined,
    }));
  }

  /** The cause that a dense target would have, for a setback of a pass at a cell of `receipts`. */
  causeOf({ cause, offset }: Setback, index: number, receipts: Variable): Setback['cause'] {
    if (cause !== 'locked' && cause !== 'no basis') return cause;
    const slots = receipts.slotsAt(offset);
    this.steps = Math.max(this.steps, 0) + STEPS_EACH;
    const isShut = keepingPlaces(receipts.dimensions, () => {
      for (const [at, dimension] of receipts.dimensions.entries()) dimension.current = slots[at];
      return this.areChildrenShut(index);
    });
    return this.steps < 0 ? cause : isShut ? 'locked' : 'no basis';
  }

  /** A child stands for all the values that a later VALUESET lists. */
  private areChildrenShut(index: number): boolean {
    const { dimension, allBranches, ranks } = this.passes[index];
    const lists = this.passes.slice(index + 1).filter(({ isList }) => isList);
    const children = new Space([
      { dimensions: [dimension], slots: [childrenAt(allBranches, ranks[dimension.current])] },
      ...lists.map((list) => ({ dimensions: [list.dimension], slots: [list.reach] })),
    ]);
    let isFree = false;
    children.forEach(this.session.machine.pool, () => {
      isFree = !this.isShut();
      return isFree;
    });
    return !isFree;
  }

  /** At the dimensions' current values. The cells under it differ only by HOLD, and by what protected totals hold. */
  private readonly isShut = (): boolean => {
    const { passes, held, plan } = this;
    if (passes.some(({ dimension, isShut }) => isShut?.[dimension.current]) || held?.read() === 1) return true;
    const fed = passes.map(({ isFed }) => isFed?.());
    if (fed.includes(0)) return true;
    const along = passes.find(
      ({ dimension, ranks, isList }) =>
        !isList && ranks[dimension.current] >= 0 && (fed.includes(1) || plan.hold?.dimensions.includes(dimension)),
    );
    if (!along) return false;
    const { dimension, allBranches, ranks } = along;
    const children = childrenAt(allBranches, ranks[dimension.current]);
    return children.every((child) => --this.steps >= 0 && standingAt(dimension, child, this.isShut));
  };

  /** For one cell, what `underEmptyTotals` in locks.ts works out for all that have a tuple. */
  private feeding(index: number): Flag {
    const { passes, source, kept } = this.plan;
    const [{ descent }, later] = [passes[index], passes.slice(index + 1)];
    const [{ dimension }, protectors] = [descent, protectorsOf(descent)];
    const fromSource = passes.slice(0, index + 1).reduce(copiedDown, () => (isNA(source.read()) ? NA : 0));
    const isWalked = ({ descent: { dimension, open } }: AllocationPass): boolean =>
      rankIn(dimension, open, dimension.current) >= 0;
    const fed = later.reduce(copiedDown, () =>
      later.every(isWalked) && !isNA(standingAt(dimension, protectors[dimension.current], kept.read))
        ? 1
        : fromSource(),
    );
    return () => (protectors[dimension.current] < 0 ? NA : Number(fed() === 1));
  }
}
