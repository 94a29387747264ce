import { type Box, slotsIn } from '../../cube/box.ts';
import { Composite } from '../../cube/composite.ts';
import { Space } from '../../cube/space.ts';
import type { Axis } from '../../cube/variable.ts';
import { lineageIn } from '../../planning/grid.ts';
import { scratchAxes } from '../../planning/scratch.ts';
import type { Expr } from '../expression/expr.ts';
import type { Session } from '../session.ts';
import type { AllocationPlan } from './allocation-plan.ts';

/**
 * The target's axes, with composites of their own that hold every tuple that could give or receive. While the source
 * and the basis are sparse in the same way, those are the tuples that they have, and their ancestors.
 */
export function workingAxes(session: Session, plan: AllocationPlan, reach: Box): Axis[] {
  const { target, source, basis, passes } = plan;
  const axes = scratchAxes(target);
  const ignoresBasis = passes.some(({ variants }) =>
    variants.some(
      ({ method }) =>
        [method.operator, method.fallback, method.remainder].some((word) => word?.startsWith('H')) ||
        (method.naHandling ?? 'IGNORE') !== 'IGNORE',
    ),
  );
  for (const composite of axes) {
    if (!(composite instanceof Composite)) continue;
    const { bases } = composite;
    const own = passes.filter(({ descent }) => bases.includes(descent.dimension));
    const isAlike = ({ support }: Expr): boolean =>
      support?.bases.length === bases.length && support.bases.every((base) => bases.includes(base));
    const adopt = ({ support }: Expr, sparse: boolean): void => {
      if (sparse && target.axes.includes(support as Composite)) return;
      const cover = (base: (typeof bases)[number]): Int32Array => slotsIn(reach, base);
      Space.of(bases, cover, sparse && support ? [support] : []).forEach(
        session.machine.pool,
        () => void composite.add(composite.currentSlots()),
      );
    };
    const followsBasis = isAlike(basis) && !ignoresBasis && own.every(({ statement }) => statement.kind === 'relation');
    adopt(source, isAlike(source));
    if (followsBasis) adopt(basis, true);
    const lineages = own.map(({ descent }) => lineageIn([composite], reach, descent.dimension, descent.branches));
    // Locks are carried up through totals that may hold no value.
    if (plan.hold || own.some(({ descent }) => descent.locks)) {
      own.forEach(({ statement }, index) => void (statement.kind === 'relation' && lineages[index]?.addAncestors()));
    }
    if (!followsBasis) for (const lineage of lineages) lineage?.addChildren(true);
  }
  return axes;
}
