import { type Box, regionOf, slotsIn, withSlots } from '../cube/box.ts';
import { Composite } from '../cube/composite.ts';
import { kept } from '../cube/slot-lists.ts';
import type { Variable } from '../cube/variable.ts';
import { runSweep } from '../kernels/sweep.ts';

/** The box, less the values of dense axes at which a numeric variable is NA throughout. */
export function extentOf(variable: Variable, box: Box): Box {
  const { machine } = variable.resources;
  let extent = box;
  // The slowest axis comes first, since threads can share its count.
  for (const [index, axis] of [...variable.axes.entries()].reverse()) {
    if (axis instanceof Composite) continue;
    const { sizes, base, lanes } = regionOf(variable, extent);
    const counts = new Float64Array(new SharedArrayBuffer(sizes[index] * 8));
    runSweep(machine.pool, {
      sizes: [...sizes],
      operands: [{ cells: variable.cells as Float64Array, base, lanes: [...lanes] }],
      target: { cells: counts, base: 0, lanes: sizes.map((_, at) => Number(at === index)) },
      constants: [],
      declarations: 'let t;',
      expression: 'x0',
      sink: 'countOfPresent',
    });
    extent = withSlots(
      extent,
      axis,
      kept(slotsIn(extent, axis), (_, step) => counts[step] > 0),
    );
  }
  return extent;
}
