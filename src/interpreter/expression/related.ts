import { sharedValues } from '../../cube/concat.ts';
import { Conjoint } from '../../cube/conjoint.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { NA } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import type { Catalog } from '../../workspace/catalog.ts';
import type { Session } from '../session.ts';
import { impliedRelation } from './dates.ts';
import { compute, type Expr } from './expr.ts';
import { dimensionExpr, type Qualifier, qualify, variableExpr } from './references.ts';
import { baseValue, conjointValue } from './tuples.ts';

/** The value of `to` that each value of `from` belongs to, by the default relation between them, if they have one. */
export function relatedValue({ catalog }: Session, from: Dimension, to: Dimension): Expr | undefined {
  if (from === to) return undefined;
  const relation = defaultRelation(catalog, from, to);
  return relation ? variableExpr(relation) : (structuralRelation(from, to) ?? impliedRelation(from, to));
}

/** The relations that give a value of `to` for each value of `from`, in order of definition. */
export function relationsBetween(catalog: Catalog, from: Dimension, to: Dimension): Variable[] {
  return catalog.variables.filter(({ type, dimensions }) => {
    return type.dimension === to && dimensions.includes(from) && !dimensions.includes(to);
  });
}

/** The one that the RELATION command chose, or else the first. */
export function defaultRelation(catalog: Catalog, from: Dimension, to: Dimension): Variable | undefined {
  const relations = relationsBetween(catalog, from, to);
  return relations.find(({ preferred }) => preferred) ?? relations[0];
}

/** A conjoint is related to its bases and to theirs, and a concat to the dimensions that it shares values with. */
function structuralRelation(from: Dimension, to: Dimension, value: Expr = dimensionExpr(from)): Expr | undefined {
  const shared = sharedValues(from, to);
  if (shared) return compute(to.type, [value], (slot: number) => (shared(slot) < 0 ? NA : shared(slot)));
  if (!(from instanceof Conjoint)) return undefined;
  if (from.bases.includes(to)) return baseValue(from, to, value);
  return from.bases.map((base) => structuralRelation(base, to, baseValue(from, base, value))).find(Boolean);
}

/** The value of `to` for a cell of the dimensions: by the first of them that is related to it. */
export function relatedValueAmong(session: Session, dimensions: readonly Dimension[], to: Dimension): Expr | undefined {
  for (const from of dimensions) {
    const related = relatedValue(session, from, to);
    if (related) return related;
  }
  for (const from of dimensions.filter((dimension) => dimension instanceof Conjoint)) {
    for (const base of from.bases) {
      const related = relatedValue(session, base, to);
      if (related) return qualify(related, [[base, baseValue(from, base)]]);
    }
  }
  const combines = to instanceof Conjoint && to.bases.some((base) => dimensions.includes(base));
  return combines ? conjointValue(to, to.bases.map(dimensionExpr)) : undefined;
}

/** `expr` as a loop over `looped` sees it: each other dimension follows a relation from them, where there is one. */
export function alongRelations(session: Session, expr: Expr, looped: readonly Dimension[]): Expr {
  const qualifiers = expr.dimensions.flatMap((dimension): Qualifier[] => {
    const related = looped.includes(dimension) ? undefined : relatedValueAmong(session, looped, dimension);
    return related ? [[dimension, related]] : [];
  });
  return qualifiers.length > 0 ? qualify(expr, qualifiers) : expr;
}
