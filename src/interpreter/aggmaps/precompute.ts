// What AGGREGATE stores of a sparse variable, and what it leaves behind for totals on demand.

import { type Box, hasAllValues, slotsIn } from '../../cube/box.ts';
import { Composite } from '../../cube/composite.ts';
import { sameItems } from '../../cube/lists.ts';
import { without } from '../../cube/slot-lists.ts';
import type { Variable } from '../../cube/variable.ts';
import { product } from '../../kernels/lanes.ts';
import { holdsAt } from '../../planning/totals/set-values.ts';
import { checkReach } from '../../planning/totals/sizes.ts';
import type { AggregationPlan, PlannedPass } from './aggregation-plan.ts';
import type { Stamp } from './answers.ts';
import { grainsIn, OrderFree } from './order-free.ts';

export function storesNothing({ passes, hasModel }: AggregationPlan): boolean {
  return !hasModel && passes.every(({ precomputed }) => precomputed?.length === 0);
}

/** Refuses to store the totals in a box if they would not fit. */
export function checkStoring(variable: Variable, plan: AggregationPlan, stored: () => Box): void {
  for (const composite of variable.axes) {
    if (!(composite instanceof Composite)) continue;
    // Totals that have been stored in full before, over much the same tuples, take little more room.
    const known = settled.get(variable);
    if (known?.isFull && variable.layout.size < known.size * 1.5) return;
    const { name } = variable;
    const dimensions = composite.bases.map((base) => grainsIn([plan], base));
    const box = stored();
    checkReach(
      variable.resources.machine.memory,
      composite,
      dimensions,
      composite.bases.map((base) => slotsIn(box, base)),
      {
        doing: `storing these totals of ${name}`,
        fix: `Put PRECOMPUTE AUTO in the aggmap, and say AGGMAP SET map AS DEFAULT FOR ${name}: it then stores the totals that repay their size, and computes the others when they are read.`,
        planes: product(variable.axes.map((axis) => (axis === composite ? 1 : axis.slotCount))),
        held: composite.slotCount,
      },
    );
  }
}

/** All that a plan's totals depend on, besides the variable's cells. Undefined if that cannot be told. */
export function stampOf({ axes, dimensions }: Variable, [plan, other]: readonly AggregationPlan[]): Stamp | undefined {
  if (!plan?.signature || other || plan.hasModel) return undefined;
  const versions = [...axes.filter((axis) => axis instanceof Composite), ...dimensions.map(({ members }) => members)];
  return [
    ...plan.signature,
    ...plan.passes.flatMap(({ hierarchies }) => hierarchies),
    ...versions.map(({ version }) => version),
  ];
}

const settled = new WeakMap<
  Variable,
  { readonly version: number; readonly stamp: Stamp; readonly isFull: boolean; readonly size: number }
>();

/** Called after AGGREGATE has run its plans. It stores the sets of PRECOMPUTE AUTO and n%. */
export function finishStoring(variable: Variable, plans: readonly AggregationPlan[]): void {
  const [plan] = plans;
  const stamp = stampOf(variable, plans);
  if (!stamp) return;
  const isFull = plan.passes.every(({ precomputed }) => !precomputed);
  const isWhole = hasAllValues(plan.status);
  // A value that was typed in at a left-out total stands, and need not be the total of what is below it.
  const isTyped = ({ dimension, precomputed }: PlannedPass): boolean =>
    precomputed !== undefined &&
    holdsAt(variable, dimension, without(dimension, grainsIn(plans, dimension).totals, precomputed));
  if (isWhole && !storesNothing(plan) && !plan.passes.some(isTyped))
    settled.set(variable, { version: variable.version, stamp, isFull, size: variable.layout.size });
  const shares = plan.passes.flatMap(({ share }) => share ?? []);
  if (shares.length === 0) return;
  const given = shares.filter((share) => share !== 'auto');
  OrderFree.of(variable, plan)?.store(given.length > 0 ? Math.min(...given) : undefined);
}

/** Whether AGGREGATE has stored all totals, or some, under this stamp, and nothing has been written since. */
export function settlement(variable: Variable, stamp: Stamp | undefined): 'full' | 'partial' | undefined {
  const known = settled.get(variable);
  if (!stamp || known?.version !== variable.version || !sameItems(known.stamp, stamp)) return undefined;
  return known.isFull ? 'full' : 'partial';
}
