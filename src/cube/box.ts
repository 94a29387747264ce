import { laneOffset, offsetAt, type Walk, walkOf } from '../kernels/lanes.ts';
import { Composite } from './composite.ts';
import type { Dimension } from './dimension.ts';
import type { Layout, Region } from './layout.ts';
import type { Axis, Variable } from './variable.ts';

/** Some cells, whatever their storage: every combination of one slot from each dimension's list. */
export type Box = ReadonlyMap<Dimension, Int32Array>;

export function boxOver(
  dimensions: readonly Dimension[],
  slotsOf: (dimension: Dimension) => Int32Array,
): Map<Dimension, Int32Array> {
  const box = new Map<Dimension, Int32Array>();
  for (const dimension of dimensions) box.set(dimension, slotsOf(dimension));
  return box;
}

export function slotsIn(box: Box, dimension: Dimension): Int32Array {
  return box.get(dimension) as Int32Array;
}

export function withSlots(box: Box, dimension: Dimension, slots: Int32Array): Box {
  return new Map(box).set(dimension, slots);
}

export function hasAllValues(box: Box): boolean {
  return [...box].every(([{ size }, { length }]) => length === size);
}

export function boxSize(box: Box): number {
  let cells = 1;
  for (const { length } of box.values()) cells *= length;
  return cells;
}

/** The slots of an axis that lie in the box: for a composite, its existing tuples. */
export function stepsIn(box: Box, axis: Axis, anyOrder = false): Int32Array {
  if (!(axis instanceof Composite)) return slotsIn(box, axis);
  const lists = axis.bases.map((base) => slotsIn(box, base));
  return axis.course(lists, anyOrder).tuples;
}

/** The cells at every combination of the given slots of each axis. */
export function regionAt(layout: Layout, steps: readonly Int32Array[]): Region {
  const offsets = steps.map((slots, axis) => {
    const stride = layout.strides[axis];
    const table = new Int32Array(slots.length);
    for (let step = 0; step < slots.length; step++) table[step] = slots[step] * stride;
    return table;
  });
  const { base, lanes }: Walk = walkOf(0, offsets);
  return { base, lanes, layout, sizes: steps.map(({ length }) => length) };
}

export function regionOf(variable: Variable, box: Box, anyOrder = false): Region {
  return regionAt(
    variable.fit(),
    variable.axes.map((axis) => stepsIn(box, axis, anyOrder)),
  );
}

/** The smallest box around some cells of a variable, given by their offsets in a layout. */
export function boxAround({ axes }: Variable, layout: Layout, offsets: readonly number[]): Box {
  const box = new Map<Dimension, Int32Array>();
  axes.forEach((axis, index) => {
    const steps = [...new Set(offsets.map((offset) => layout.slotAt(offset, index)))].filter(
      (step) => step < axis.slotCount,
    );
    if (axis instanceof Composite) {
      axis.bases.forEach(
        (base, at) =>
          void box.set(
            base,
            liveOf(
              base,
              steps.map((tuple) => axis.columns[at][tuple]),
            ),
          ),
      );
    } else box.set(axis, liveOf(axis, steps));
  });
  return box;
}

function liveOf({ members }: Dimension, slots: readonly number[]): Int32Array {
  return Int32Array.from(new Set(slots.filter((slot) => members.positionOf(slot) >= 0)));
}

/** Enough of a region's offsets to hold every slot that it has on any axis. */
export function edgesOf(region: Region): number[] {
  if (region.sizes.includes(0)) return [];
  const origin = offsetAt(region, region.sizes, 0);
  const edges = region.lanes.map((lane, axis) => {
    return Array.from(
      { length: region.sizes[axis] },
      (_, step) => origin + laneOffset(lane, step) - laneOffset(lane, 0),
    );
  });
  return [origin].concat(...edges);
}
