import { Composite } from '../cube/composite.ts';
import { Journal } from '../cube/journal.ts';
import type { DataType } from '../cube/types.ts';
import { type Axis, Variable } from '../cube/variable.ts';

/** A variable in no workspace, whose writes are never rolled back. Its maker disposes of it. */
export function scratchVariable(like: Variable, type: DataType, axes: readonly Axis[] = like.axes): Variable {
  return new Variable(like.name, type, axes, { machine: like.resources.machine, journal: new Journal() });
}

/** The variable's axes, with composites that can gain tuples without its own doing so. */
export function scratchAxes({ axes, resources }: Variable): Axis[] {
  return axes.map((axis) => (axis instanceof Composite ? axis.copy(new Journal(), resources.machine.memory) : axis));
}

export function scratchCopy(variable: Variable, axes: readonly Axis[] = scratchAxes(variable)): Variable {
  const copy = scratchVariable(variable, variable.type, axes);
  const layout = variable.fit();
  if (variable.cells) copy.replace(variable.resources.machine.copyOf(variable.cells as Float64Array), layout);
  return copy;
}
