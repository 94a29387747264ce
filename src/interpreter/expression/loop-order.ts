// A loop along tuples meets its cells in the order of the composite's bases. A dense loop goes by the dimensions of the
// expression, and those of `price * sales` start with the price's. That shows in a sum's last bits, and in rows and ties.
import type { Composite } from '../../cube/composite.ts';
import { type Dimension, ranksOf } from '../../cube/dimension.ts';
import { Displacement } from '../../cube/displacement.ts';
import { sameItems } from '../../cube/lists.ts';
import { TupleCourse } from '../../cube/selections.ts';
import { type Coverage, Space } from '../../cube/space.ts';
import { sortRows } from '../../cube/tuple-groups.ts';
import type { Memory } from '../../kernels/memory.ts';

/** The last other order of each selection, for as long as its composite remembers that. */
const resorted = new WeakMap<TupleCourse, { readonly order: readonly Dimension[]; readonly course: TupleCourse }>();

function sortedBy(unsorted: TupleCourse, order: readonly Dimension[]): TupleCourse {
  const known = resorted.get(unsorted);
  if (known && sameItems(known.order, order)) return known.course;
  const { composite, covered, tuples } = unsorted;
  const keys = order.map((dimension) => {
    const base = composite.bases.indexOf(dimension);
    return { column: composite.columns[base], ranks: ranksOf(dimension, covered[base]), size: covered[base].length };
  });
  const course = new TupleCourse(composite, covered, sortRows(tuples, keys), false);
  resorted.set(unsorted, { order, course });
  return course;
}

/** The tuples of `source`, each with all values of the other dimensions, as a composite with them for its bases. */
export function arranged(memory: Memory, source: Composite, bases: readonly Dimension[]): Composite {
  if (sameItems(source.bases, bases)) return source;
  return new Displacement(bases, { source, moves: new Map(), steady: undefined, memory });
}

/** What a loop must do as a dense one does: meet in the same order the cells that differ only along some dimensions. */
export interface LoopOrder {
  readonly along: readonly Dimension[];
  readonly memory: Memory;
}

/** The cells in `cover` that have a tuple in `support`, whose bases are among the dimensions. */
export function spaceInOrder(
  dimensions: readonly Dimension[],
  cover: Coverage,
  support: Composite,
  { along, memory }: LoopOrder,
): Space {
  const { bases } = support;
  const matters = (dimension: Dimension): boolean => along.includes(dimension) && cover(dimension).length > 1;
  const places = bases.map((base) => dimensions.indexOf(base));
  const span = dimensions
    .slice(Math.min(...places), Math.max(...places) + 1)
    .filter((dimension) => bases.includes(dimension) || matters(dimension));
  const others = span.filter((dimension) => !bases.includes(dimension));
  if (sameItems([...bases, ...others].filter(matters), span.filter(matters)))
    return Space.of(dimensions, cover, [support]);
  if (others.length > 0) return Space.of(dimensions, cover, [arranged(memory, support, span)]);
  const { courses } = Space.of(dimensions, cover, [support], true);
  return new Space(courses.map((course) => (course instanceof TupleCourse ? sortedBy(course, span) : course)));
}
