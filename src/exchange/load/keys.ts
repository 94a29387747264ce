// Where the groups of an import lie in the variables that share them.
import { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { negativesIn, pick, straightList } from '../../cube/slot-lists.ts';
import type { Variable } from '../../cube/variable.ts';

/** A negative step leaves -1, for good. */
function addSteps(offsets: Int32Array, steps: Int32Array, stride: number): void {
  for (let group = 0; group < offsets.length; group++) {
    offsets[group] = (offsets[group] + Math.imul(steps[group], stride)) | ((offsets[group] | steps[group]) >> 31);
  }
}

export class Keys {
  private readonly tuples = new Map<Composite, Int32Array>();

  /** `slots` has a column for each dimension, with the distinct keys. `filled` marks the groups that have a value for a composite. */
  constructor(
    private readonly dimensions: readonly Dimension[],
    private readonly slots: readonly Int32Array[],
    readonly count: number,
    private readonly filled: (composite: Composite) => Uint8Array,
  ) {}

  /** The offset of each group's cell, or -1, in a list that must not be changed. Only a value other than NA adds a tuple to a composite. */
  offsetsIn(variable: Variable): Int32Array {
    const steps = variable.axes.map((axis) =>
      axis instanceof Composite ? this.tuplesIn(axis) : this.columnsOf([axis])[0],
    );
    // The next load then need not copy a large array for the sake of a few new tuples.
    const tuples = Math.min(...variable.axes.map((axis) => (axis instanceof Composite ? axis.slotCount : Infinity)));
    const { strides } = variable.fit((tuples >> 16) << 10);
    if (steps.length === 1) return steps[0];
    const offsets = steps[0]?.slice() ?? new Int32Array(this.count);
    for (let axis = 1; axis < steps.length; axis++) addSteps(offsets, steps[axis], strides[axis]);
    return offsets;
  }

  private columnsOf(wanted: readonly Dimension[]): Int32Array[] {
    return wanted.map((dimension) => this.slots[this.dimensions.indexOf(dimension)]);
  }

  private tuplesIn(composite: Composite): Int32Array {
    let tuples = this.tuples.get(composite);
    if (tuples) return tuples;
    const columns = this.columnsOf(composite.bases);
    const areDistinct = columns.length === this.dimensions.length;
    const filled = this.filled(composite);
    if (filled.includes(0)) {
      const found = composite.findAll(columns);
      const lacking = negativesIn(found).filter((group) => filled[group]);
      const added = composite.addAll(
        columns.map((column) => pick(column, lacking)),
        areDistinct,
        composite.dropped.size === 0,
      );
      for (let at = 0; at < lacking.length; at++) found[lacking[at]] = added[at];
      tuples = found;
    } else if (areDistinct && composite.slotCount === 0 && this.count > 0 && this.tuples.size === 0) {
      composite.adopt(columns);
      tuples = straightList(this.count);
    } else tuples = composite.addAll(columns, areDistinct);
    this.tuples.set(composite, tuples);
    return tuples;
  }
}
