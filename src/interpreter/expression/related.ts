import type { Dimension } from '../../cube/dimension.ts';
import type { Session } from '../session.ts';
import { impliedRelation } from './dates.ts';
import type { Expr } from './expr.ts';
import { type Qualifier, qualify, variableExpr } from './references.ts';

/** The value of `to` that each value of `from` belongs to, by the default relation between them, if they have one. */
export function relatedValue({ catalog }: Session, from: Dimension, to: Dimension): Expr | undefined {
  if (from === to) return undefined;
  const relation = catalog.variables.find(({ type, dimensions }) => {
    return type.dimension === to && dimensions.includes(from) && !dimensions.includes(to);
  });
  return relation ? variableExpr(relation) : impliedRelation(from, to);
}

/** The value of `to` for a cell of the dimensions: by the first of them that is related to it. */
export function relatedValueAmong(session: Session, dimensions: readonly Dimension[], to: Dimension): Expr | undefined {
  for (const from of dimensions) {
    const related = relatedValue(session, from, to);
    if (related) return related;
  }
  return undefined;
}

/** `expr` as a loop over `looped` sees it: each other dimension follows a relation from them, where there is one. */
export function alongRelations(session: Session, expr: Expr, looped: readonly Dimension[]): Expr {
  const qualifiers = expr.dimensions.flatMap((dimension): Qualifier[] => {
    const related = looped.includes(dimension) ? undefined : relatedValueAmong(session, looped, dimension);
    return related ? [[dimension, related]] : [];
  });
  return qualifiers.length > 0 ? qualify(expr, qualifiers) : expr;
}
