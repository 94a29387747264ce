// Where a variable that computes cells on reading, by a default map or a $NATRIGGER, reads differently in two what-ifs.
import { type Box, boxOver, boxSize, slotsIn } from '../../cube/box.ts';
import { Composite } from '../../cube/composite.ts';
import { cellName } from '../../cube/dimension.ts';
import { slotsAt } from '../../cube/filled-cells.ts';
import type { Cells } from '../../cube/layout.ts';
import { distinct, kept, pick, straightList } from '../../cube/slot-lists.ts';
import { allValues, inStatus, type Space } from '../../cube/space.ts';
import { type Cell, isNA } from '../../cube/types.ts';
import { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { product } from '../../kernels/lanes.ts';
import { withAncestors } from '../../planning/ancestry.ts';
import type { Grains } from '../../planning/totals/grains.ts';
import { Sample } from '../../planning/totals/sizes.ts';
import { someDifference } from '../../workspace/differences.ts';
import { someChange } from '../../workspace/promotion.ts';
import type { Snapshot } from '../../workspace/snapshots.ts';
import type { WhatIf } from '../../workspace/what-ifs.ts';
import { readWithDefaultMap } from '../aggmaps/family.ts';
import { isLocal } from '../aggmaps/in-order.ts';
import { plansFor, suppliesLeaves } from '../aggmaps/on-demand.ts';
import { bindRequest } from '../aggmaps/request.ts';
import { spaceOver } from '../expression/evaluate.ts';
import { withNaTrigger } from '../expression/formula.ts';
import { variableExpr } from '../expression/references.ts';
import type { Session } from '../session.ts';
import { tabulateIn, tryIn } from './visit.ts';

/** How many cells are compared, beyond as many as the variable stores. */
const MOST_COMPUTED = 1 << 22;

/** Cells that differ. Each has a number, from which `nameOf` gives its name. */
export interface Changes {
  each(visit: (cell: number, old: Cell, changed: Cell) => void): void;
  nameOf(cell: number): string;
}

/** The status, less the values that have no changed cell at or under them. */
function aboveChanges(variable: Variable, tips: readonly Snapshot[], grains: readonly Grains[]): Box {
  const { dimensions, axes } = variable;
  const layout = variable.fit();
  const marks = axes.map(({ slotCount }) => new Uint8Array(slotCount));
  someChange(variable, tips, allValues, (offset) => {
    for (let axis = 0; axis < marks.length; axis++) marks[axis][layout.slotAt(offset, axis)] = 1;
  });
  const changed = axes.flatMap((axis, at) => {
    const steps = kept(straightList(axis.slotCount), (step) => marks[at][step] === 1);
    if (!(axis instanceof Composite)) return [steps];
    return axis.bases.map((base, index) => distinct(base, [pick(axis.columns[index], steps)]));
  });
  return boxOver(dimensions, (dimension) => {
    const at = dimensions.indexOf(dimension);
    const above = new Set(withAncestors(grains[at].hierarchies, changed[at]));
    return kept(dimension.status, (slot) => above.has(slot));
  });
}

function checkCount({ layout }: Variable, count: number): void {
  if (count > MOST_COMPUTED + layout.size) throw new DmlError('it computes too many in status; LIMIT to fewer totals');
}

/** The cells that may read differently. Undefined if only stored ones can. */
function suspectsIn(session: Session, variable: Variable, tips: readonly Snapshot[]): Box | undefined {
  const { properties, dimensions, axes } = variable;
  const status = boxOver(dimensions, inStatus);
  if (!properties.has('$AGGMAP')) return properties.has('$NATRIGGER') ? status : undefined;
  const request = bindRequest(session, variable, {});
  const { plans, grains } = plansFor(session, variable, request.map);
  const computesLeaves = properties.has('$NATRIGGER') || suppliesLeaves(request, plans);
  const followsOwnCells =
    !computesLeaves &&
    isLocal(request, plans) &&
    plans[0].linked.length === 0 &&
    plans[0].signature?.every((input) => !(input instanceof Variable));
  const hasTotal = (box: Box): boolean =>
    boxSize(box) > 0 && grains.some((own) => own.hasTotalIn(slotsIn(box, own.dimension)));
  if (!computesLeaves && !hasTotal(status)) return undefined;
  const box = followsOwnCells ? aboveChanges(variable, tips, grains) : status;
  if (!computesLeaves && !hasTotal(box)) return undefined;
  const countAlong = (axis: Variable['axes'][number]): number => {
    if (!(axis instanceof Composite)) return slotsIn(box, axis).length;
    return new Sample(axis).reached(
      axis.bases.map((base) => grains[dimensions.indexOf(base)]),
      axis.bases.map((base) => slotsIn(box, base)),
    );
  };
  if (boxSize(box) > MOST_COMPUTED) checkCount(variable, product(axes.map(countAlong)));
  return box;
}

function sameCells({ courses }: Space, other: Space): boolean {
  return courses.every((course, at) => {
    return course.composite ? course === other.courses[at] : !other.courses[at]?.composite;
  });
}

/** Undefined if the stored cells tell it all. It refuses if the computed ones are too many. */
export function readChanges(
  session: Session,
  variable: Variable,
  sides: readonly WhatIf[],
  tips: readonly Snapshot[],
): Changes[] | undefined {
  const box = suspectsIn(session, variable, tips);
  if (!box) return undefined;
  const { name, dimensions } = variable;
  const expr = withNaTrigger(session, variable, readWithDefaultMap(variable, { session }) ?? variableExpr(variable));
  const spaces = sides.map((side) => {
    const space = tryIn(session, side, () => spaceOver(dimensions, (own) => slotsIn(box, own), expr.support));
    checkCount(variable, space.size);
    return space;
  });
  const changesIn = (space: Space, isOwn: (old: Cell) => boolean): Changes => {
    const [old, changed]: Cells[] = sides.map((side) => tabulateIn(session, side, expr, space));
    return {
      each: (visit) => someDifference(old, changed, (at) => isOwn(old[at]) && visit(at, old[at], changed[at])),
      nameOf(cell) {
        const slots = dimensions.map((dimension) => slotsAt(space, dimension, Int32Array.of(cell))[0]);
        return cellName(name, dimensions, slots);
      },
    };
  };
  // A total with nothing under it may be stored on one side only, and then the other's space lacks it.
  return sameCells(spaces[0], spaces[1])
    ? [changesIn(spaces[0], () => true)]
    : [changesIn(spaces[0], (old) => !isNA(old)), changesIn(spaces[1], isNA)];
}
