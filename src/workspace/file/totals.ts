// Which cells AGGREGATE wrote, so that a total whose children have gone is known for one after the file is read again.
import { boxOver, slotsIn } from '../../cube/box.ts';
import { Dimension } from '../../cube/dimension.ts';
import type { Named } from '../../cube/named.ts';
import { deletedRelation, Totals } from '../../cube/totals.ts';
import { Variable } from '../../cube/variable.ts';
import type { Compaction } from './cells.ts';
import { Damage } from './frames.ts';
import { checkPositions } from './soundness.ts';

export interface TotalsEntry {
  readonly variable: number;
  /** A relation that is not in the file has only its dimension there. */
  readonly relation?: number;
  readonly dimension?: number;
  readonly positions: number[];
  /** Each has a list of positions for each of the variable's dimensions. */
  readonly entered: number[][][];
}

export function totalsEntries(
  compaction: Compaction,
  objects: readonly Named[],
  totalsOf: (variable: Variable) => readonly Totals[] | undefined,
): TotalsEntry[] {
  const positionsOf = (dimension: Dimension, slots: Int32Array): number[] => {
    const { positions } = compaction.of(dimension);
    return Array.from(slots, (slot) => positions[slot]).filter((position) => position >= 0);
  };
  return objects.flatMap((variable, index) => {
    if (!(variable instanceof Variable) || variable.temporary) return [];
    return (totalsOf(variable) ?? []).map(({ relation, dimension, slots, entered }) => ({
      variable: index,
      ...(objects.includes(relation)
        ? { relation: objects.indexOf(relation) }
        : { dimension: objects.indexOf(dimension) }),
      positions: positionsOf(dimension, slots),
      entered: entered.map((box) => variable.dimensions.map((own) => positionsOf(own, slotsIn(box, own)))),
    }));
  });
}

function relationOf(entry: TotalsEntry, objects: readonly Named[], variable: Variable): Variable {
  const object = objects[entry.relation ?? entry.dimension ?? -1];
  const relation = object instanceof Dimension ? deletedRelation(variable, object) : object;
  if (relation instanceof Variable && variable.dimensions.includes(relation.type.dimension as Dimension))
    return relation;
  throw new Damage('its totals fit no relation');
}

export function totalsFrom(entries: readonly TotalsEntry[], objects: readonly Named[]): Map<Variable, Totals[]> {
  const all = new Map<Variable, Totals[]>();
  for (const entry of entries) {
    const variable = objects[entry.variable];
    if (!(variable instanceof Variable)) throw new Damage('its totals fit no variable');
    const { dimensions } = variable;
    const relation = relationOf(entry, objects, variable);
    const entered = entry.entered.map((lists) =>
      boxOver(dimensions, (own) => checkPositions(Int32Array.from(lists[dimensions.indexOf(own)]), own)),
    );
    all.set(variable, [
      ...(all.get(variable) ?? []),
      new Totals(
        variable,
        relation,
        checkPositions(Int32Array.from(entry.positions), relation.type.dimension as Dimension),
        entered,
      ),
    ]);
  }
  return all;
}
