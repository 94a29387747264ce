import type { Dimension } from '../../cube/dimension.ts';
import { hierarchyOf } from '../../cube/hierarchy.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { Outline } from '../../report/outline.ts';
import { parentRelation } from '../aggmaps/totalling.ts';
import type { Expr } from '../expression/expr.ts';
import type { Session } from '../session.ts';

/** A dimension's status as a tree, by the hierarchy along which the first of the expressions is totalled. */
export function outlineOf(session: Session, dimension: Dimension, exprs: readonly Expr[]): Outline {
  const relation = parentRelation(session, dimension, exprs.find(({ target }) => target)?.target?.variable);
  try {
    return Outline.of(dimension, relation && hierarchyOf(relation));
  } catch (error) {
    if (!(error instanceof DmlError)) throw error;
    // A relation with a cycle, such as one that pairs stores, is no hierarchy.
    return Outline.of(dimension, undefined);
  }
}
