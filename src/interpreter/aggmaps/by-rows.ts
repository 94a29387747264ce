// Totals on demand of a sparse variable whose operators take no weights, but depend on the order: sums that round, and
// any mix of sum, least, greatest, first and last. The leaves below the request go through the passes as rows.
import { type Box, regionOf, slotsIn } from '../../cube/box.ts';
import { Composite } from '../../cube/composite.ts';
import { type Dimension, ranksOf } from '../../cube/dimension.ts';
import { cellsAt, filledRows, putCells, slotsAt } from '../../cube/filled-cells.ts';
import { gather, Layout, releaseCells } from '../../cube/layout.ts';
import { pick, straightList } from '../../cube/slot-lists.ts';
import { type Course, Space } from '../../cube/space.ts';
import { groupRows, type KeyColumn, offsetsOf, plainKey } from '../../cube/tuple-groups.ts';
import { NA } from '../../cube/types.ts';
import { basesOf, type Variable } from '../../cube/variable.ts';
import { EXACT_LIMIT } from '../../kernels/arithmetic.ts';
import { product } from '../../kernels/lanes.ts';
import { capacityOf } from '../../planning/aggregation.ts';
import { hierarchiesAgree } from '../../planning/ancestry.ts';
import { climb, type OrderedFold, type Rows } from '../../planning/totals/climb.ts';
import { magnitudeOf } from '../../planning/totals/folds.ts';
import type { Grains } from '../../planning/totals/grains.ts';
import type { PlannedPass } from './aggregation-plan.ts';
import { Answer } from './answers.ts';
import { spaceIn } from './operands.ts';

/** A rectangle may have this many cells for each that has a value, or this many in all. */
const DENSITY = 8;
const SMALL_RECTANGLE = 1 << 14;

function foldOf({ variants, hierarchies }: PlannedPass): OrderedFold | undefined {
  const [{ method }] = variants;
  if (variants.length > 1 || !method?.skipsNA || method.weights || method.ofLeaves || method.hierarchical)
    return undefined;
  if (!hierarchiesAgree(hierarchies) || method.fold === 'mean' || method.fold === 'fullMean') return undefined;
  return method.children === 'reversed' ? 'first' : method.fold;
}

function leavesOf(variable: Variable, box: Box): Rows {
  const { dimensions } = variable;
  const { machine } = variable.resources;
  const space = spaceIn(variable, box, true);
  const cells = gather(machine, variable.cells as Float64Array, regionOf(variable, box, true)) as Float64Array;
  const places = filledRows(space.size, [cells]);
  const values = cellsAt(cells, places);
  releaseCells(machine, cells);
  return {
    columns: dimensions.map((own) => slotsAt(space, own, places)),
    lists: dimensions.map((own) => slotsIn(box, own)),
    values,
  };
}

function answerOf({ dimensions, axes, resources: { machine } }: Variable, box: Box, { columns, values }: Rows): Answer {
  const everyRow = straightList(values.length);
  const keyOf = (own: Dimension): KeyColumn => {
    const list = slotsIn(box, own);
    return { column: columns[dimensions.indexOf(own)], ranks: ranksOf(own, list), size: list.length };
  };
  const isFull =
    product(dimensions.map((own) => slotsIn(box, own).length)) <= values.length * DENSITY + SMALL_RECTANGLE;
  const parts = (isFull ? dimensions : axes).map((axis): { course: Course; key: KeyColumn } => {
    const [keys, lists] = [basesOf(axis).map(keyOf), basesOf(axis).map((own) => slotsIn(box, own))];
    if (!(axis instanceof Composite)) return { course: { dimensions: [axis], slots: lists }, key: keys[0] };
    const { into, firsts } = groupRows(everyRow, keys);
    const composite = Composite.of(
      axis.bases,
      keys.map(({ column }) => pick(column, firsts)),
    );
    return { course: composite.course(lists, true), key: plainKey(into, firsts.length) };
  });
  const space = new Space(parts.map(({ course }) => course));
  const cells = machine.filled(new Layout(space.sizes).size, NA);
  const offsets = offsetsOf(
    everyRow,
    parts.map(({ key }) => key),
  );
  putCells(cells, offsets, values);
  return Answer.over(machine.memory, box, space, cells);
}

/** The totals of the leaves. Undefined for any other kind of map, and if a total is too large for the variable's type. */
export function answerByRows(
  variable: Variable,
  passes: readonly PlannedPass[],
  grains: readonly Grains[],
  box: Box,
): Answer | undefined {
  const folds = passes.map(foldOf);
  if (folds.includes(undefined) || !variable.cells) return undefined;
  const leaves: Box = new Map(
    grains.map((own) => [own.dimension, own.cone(slotsIn(box, own.dimension)).filter((slot) => !own.isTotal(slot))]),
  );
  let rows: Rows | undefined = leavesOf(variable, leaves);
  const capacity = capacityOf(variable.type);
  // An exact sum could pass 2^53 on its way, and come back.
  if (capacity.rounding === 'whole' && magnitudeOf(rows.values) > EXACT_LIMIT) return undefined;
  for (const [index, { dimension }] of passes.entries()) {
    const [axis, wanted] = [variable.dimensions.indexOf(dimension), slotsIn(box, dimension)];
    if (!grains[axis].hasTotalIn(wanted)) continue;
    rows = climb(variable.resources.machine, rows, grains, axis, wanted, folds[index] as OrderedFold, capacity);
    if (!rows) return undefined;
  }
  return answerOf(variable, box, rows);
}
