// Composites that no variable lies over. They say where an expression can have a value, given where its parts can.
import { Composite } from './composite.ts';
import type { Dimension } from './dimension.ts';
import { Journal } from './journal.ts';
import { sameLists, type TupleCourse } from './selections.ts';

/**
 * The combinations of some of a composite's bases that occur in it: where a total or a series over the other bases can
 * have a value. It catches up whenever tuples are selected. After an undo it starts afresh, as a slot may have gone too.
 */
export class Projection extends Composite {
  private seen = { retractions: 0, count: 0 };

  constructor(
    readonly source: Composite,
    bases: readonly Dimension[],
  ) {
    super('', bases, new Journal());
  }

  override get weight(): number {
    return this.source.weight;
  }

  override prefersRectangle(lists: readonly Int32Array[], cells: number): boolean {
    return super.prefersRectangle(lists, cells) || cells <= this.weight;
  }

  override over(bases: readonly Dimension[]): Composite | undefined {
    return projectionOf(this.source, (base) => bases.includes(base));
  }

  override course(lists: readonly Int32Array[], anyOrder?: boolean): TupleCourse {
    const { source, seen } = this;
    const from = seen.retractions === source.retractions ? seen.count : 0;
    if (from < seen.count) this.empty();
    this.addAll(this.bases.map((base) => source.columns[source.bases.indexOf(base)].subarray(from, source.slotCount)));
    this.seen = { retractions: source.retractions, count: source.slotCount };
    return super.course(lists, anyOrder);
  }
}

const projections = new WeakMap<Composite, Map<string, Composite | undefined>>();

/** The composite over only the bases that are kept, or undefined if none is. */
export function projectionOf(
  composite: Composite | undefined,
  keeps: (base: Dimension) => boolean,
): Composite | undefined {
  const bases = composite?.bases.filter(keeps) ?? [];
  if (!composite || bases.length === 0) return undefined;
  if (bases.length === composite.bases.length) return composite;
  const known = projections.get(composite) ?? new Map<string, Composite | undefined>();
  const key = bases.map((base) => composite.bases.indexOf(base)).join();
  if (!known.has(key))
    projections.set(composite, known.set(key, composite.over(bases) ?? new Projection(composite, bases)));
  return known.get(key);
}

/** The tuples of several composites with the same bases. They are gathered for each selection. */
class Union extends Composite {
  private last: { parts: readonly TupleCourse[]; course: TupleCourse } | undefined;

  constructor(readonly parts: readonly Composite[]) {
    super('', parts[0].bases, new Journal());
  }

  override get weight(): number {
    return this.parts.reduce((sum, { weight }) => sum + weight, 0);
  }

  override get steady(): Composite | undefined {
    return this.parts.every((part) => part.steady === part) ? this : eitherOf(this.parts.map(({ steady }) => steady));
  }

  override prefersRectangle(lists: readonly Int32Array[], cells: number): boolean {
    return this.parts.every((part) => part.prefersRectangle(this.listsOf(part, lists), cells));
  }

  override over(bases: readonly Dimension[]): Composite | undefined {
    return eitherOf(this.parts.map((part) => projectionOf(part, (base) => bases.includes(base))));
  }

  override course(lists: readonly Int32Array[], anyOrder?: boolean): TupleCourse {
    const { bases, last } = this;
    const parts = this.parts.map((part) => part.course(this.listsOf(part, lists), true));
    const filled = parts.filter(({ tuples }, at) => at === 0 || tuples.length > 0);
    let { composite } = parts[0];
    if (last?.parts.every((part, at) => part === parts[at]) && sameLists(last.course.covered, lists)) {
      composite = last.course.composite;
    } else if (filled.some((part) => part.composite !== composite)) {
      composite = Composite.of(
        bases,
        parts[0].slots.map((column) => column.slice()),
      );
      for (const { dimensions, slots } of filled.slice(1)) {
        composite.addAll(
          bases.map((base) => slots[dimensions.indexOf(base)]),
          true,
        );
      }
    }
    this.last = { parts, course: composite.course(lists, anyOrder) };
    return this.last.course;
  }

  private listsOf({ bases }: Composite, lists: readonly Int32Array[]): Int32Array[] {
    return bases.map((base) => lists[this.bases.indexOf(base)]);
  }
}

/** Where any of the composites has a tuple, over the bases that they all have. Undefined stands for everywhere. */
export function eitherOf(composites: readonly (Composite | undefined)[]): Composite | undefined {
  if (composites.every((composite) => composite === composites[0])) return composites[0];
  const isShared = (base: Dimension): boolean => composites.every((composite) => composite?.bases.includes(base));
  const parts = new Set<Composite>();
  for (const composite of composites) {
    const part = projectionOf(composite, isShared);
    if (!part) return undefined;
    for (const one of part instanceof Union ? part.parts : [part]) parts.add(one);
  }
  return parts.size === 1 ? [...parts][0] : new Union([...parts]);
}
