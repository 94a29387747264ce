import type { Dimension } from '../../cube/dimension.ts';
import { type Hierarchy, hierarchyOf } from '../../cube/hierarchy.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { Outline } from '../../report/outline.ts';
import { parentRelation } from '../aggmaps/totalling.ts';
import type { Expr } from '../expression/expr.ts';
import type { Session } from '../session.ts';

/** The hierarchy along which a variable is totalled, or would be. */
export function usualHierarchy(session: Session, dimension: Dimension, variable?: Variable): Hierarchy | undefined {
  const relation = parentRelation(session, dimension, variable);
  try {
    return relation && hierarchyOf(relation);
  } catch (error) {
    if (!(error instanceof DmlError)) throw error;
    // A relation with a cycle, such as one that pairs stores, is no hierarchy.
    return undefined;
  }
}

/** A dimension's status as a tree, by the hierarchy along which the first of the expressions is totalled. */
export function outlineOf(session: Session, dimension: Dimension, exprs: readonly Expr[]): Outline {
  return Outline.of(
    dimension,
    usualHierarchy(session, dimension, exprs.find(({ target }) => target)?.target?.variable),
  );
}
