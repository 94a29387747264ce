import { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { Journal } from '../../cube/journal.ts';
import type { Variable } from '../../cube/variable.ts';

/** The combinations that a sparse solution variable has of the dimensions that are not the model's own. */
export class Combinations {
  readonly composite: Composite | undefined;
  private readonly source: Composite | undefined;
  private seen = 0;

  constructor(solution: Variable, own: readonly Dimension[]) {
    this.source = solution.axes.find((axis) => axis instanceof Composite);
    const bases = this.source?.bases.filter((base) => !own.includes(base)) ?? [];
    if (bases.length === this.source?.bases.length) this.composite = this.source;
    else if (bases.length > 0) this.composite = new Composite('', bases, new Journal());
  }

  /** It was copied out of a wider composite, and is good for one run only. */
  get isCopy(): boolean {
    return this.composite !== undefined && this.composite !== this.source;
  }

  /** Takes in the tuples that the solution variable has gained. */
  refresh(): void {
    const { composite, source } = this;
    if (!composite || !source || !this.isCopy) return;
    const columns = composite.bases.map((base) => source.columns[source.bases.indexOf(base)]);
    const slots = new Int32Array(columns.length);
    for (; this.seen < source.slotCount; this.seen++) {
      for (let base = 0; base < slots.length; base++) slots[base] = columns[base][this.seen];
      composite.add(slots);
    }
  }
}
