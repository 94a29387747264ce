import type { Dimension } from '../../cube/dimension.ts';
import { hierarchyOf } from '../../cube/hierarchy.ts';
import { Outline } from '../../report/outline.ts';
import type { Session } from '../session.ts';
import type { BoundMeasure } from './measures.ts';

/** A dimension's status as a tree, by the first relation from the dimension to itself. */
export function outlineOf({ catalog }: Session, dimension: Dimension, _measures: readonly BoundMeasure[]): Outline {
  const relation = catalog.variables.find(
    ({ type, dimensions }) => type.dimension === dimension && dimensions.includes(dimension),
  );
  return Outline.of(dimension, relation && hierarchyOf(relation));
}
