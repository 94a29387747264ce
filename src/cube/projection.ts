import { Composite } from './composite.ts';
import type { Dimension } from './dimension.ts';
import { Journal } from './journal.ts';

/**
 * The combinations of some of a composite's bases that occur in it: where a total or a series over the other bases can
 * have a value. It catches up whenever tuples are selected, and may keep some that have since been undone.
 */
export class Projection extends Composite {
  private seen = -1;

  constructor(
    readonly source: Composite,
    bases: readonly Dimension[],
  ) {
    super('', bases, new Journal());
  }

  override select(lists: readonly Int32Array[]): Int32Array {
    const { source } = this;
    if (this.seen !== source.version) {
      const columns = this.bases.map((base) => source.columns[source.bases.indexOf(base)]);
      const slots = new Int32Array(columns.length);
      for (let tuple = 0; tuple < source.slotCount; tuple++) {
        for (let base = 0; base < slots.length; base++) slots[base] = columns[base][tuple];
        this.add(slots);
      }
      this.seen = source.version;
    }
    return super.select(lists);
  }
}

const projections = new WeakMap<Composite, Map<string, Projection>>();

/** The composite over only the bases that are kept, or undefined if none is. */
export function projectionOf(
  composite: Composite | undefined,
  keeps: (base: Dimension) => boolean,
): Composite | undefined {
  const bases = composite?.bases.filter(keeps) ?? [];
  if (!composite || bases.length === 0) return undefined;
  if (bases.length === composite.bases.length) return composite;
  const source = composite instanceof Projection ? composite.source : composite;
  const known = projections.get(source) ?? new Map<string, Projection>();
  const key = bases.map((base) => source.bases.indexOf(base)).join();
  if (!known.has(key)) projections.set(source, known.set(key, new Projection(source, bases)));
  return known.get(key);
}

/** How many tuples stand behind a composite. */
export function tuplesBehind(composite: Composite): number {
  return (composite instanceof Projection ? composite.source : composite).slotCount;
}
