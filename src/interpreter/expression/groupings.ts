// The dimensions that an aggregating function keeps.
import { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Arguments } from './arguments.ts';
import type { Grouping } from './evaluate.ts';
import { dimensionsOf, type Expr } from './expr.ts';
import { dimensionExpr, qualify, variableExpr } from './references.ts';
import { relatedValueAmong } from './related.ts';

export interface Breakdown {
  readonly expr: Expr;
  readonly groupings: readonly Grouping[];
  /** The result's dimensions, fastest first, if not in the order of `groupings`. */
  readonly dimensions?: readonly Dimension[];
  /** The result is NA outside the status of the dimensions that it keeps. */
  readonly inStatusOnly?: boolean;
}

export function ownGrouping(dimension: Dimension): Grouping {
  return { dimension, member: dimensionExpr(dimension) };
}

/** Takes a keyword, unless the user has given that name to a dimension. */
export function acceptUnlessDimension({ cursor, session }: Arguments, word: string): boolean {
  return session.catalog.find(word)?.kind !== 'dimension' && cursor.accept(word) !== undefined;
}

/** Reads `[STATUS] [CACHE] dimension ...`: the expression's own dimensions, related ones, or relations. */
export function readBreakdown(args: Arguments, operand: Expr): Breakdown {
  const { binder, cursor, session } = args;
  const groupings: Grouping[] = [];
  // The dimension that is named first varies slowest.
  const kept: Dimension[] = [];
  let [expr, inStatusOnly] = [operand, false];

  function groupingBy(dimension: Dimension): Grouping {
    if (expr.dimensions.length === 0 || expr.dimensions.includes(dimension)) return ownGrouping(dimension);
    const member = relatedValueAmong(session, expr.dimensions, dimension);
    if (member) return { dimension, member };
    // The relation may run the other way, from the dimension that is kept to one of the expression's.
    const found = expr.dimensions.find((own) => relatedValueAmong(session, [dimension], own));
    if (!found) throw unrelated(dimension.name, expr);
    expr = qualify(expr, [[found, relatedValueAmong(session, [dimension], found) as Expr]]);
    return ownGrouping(dimension);
  }

  function groupingThrough(relation: Variable): Grouping {
    if (!relation.dimensions.some((dimension) => expr.dimensions.includes(dimension)))
      throw unrelated(relation.name, expr);
    return { dimension: relation.type.dimension as Dimension, member: variableExpr(relation) };
  }

  while (args.more) {
    if (acceptUnlessDimension(args, 'STATUS')) inStatusOnly = true;
    else if (!acceptUnlessDimension(args, 'CACHE')) {
      const name = cursor.name('a dimension');
      const found = session.catalog.meantBy(name);
      const named = found instanceof Composite ? found : binder.object(name, 'dimension', 'relation');
      const dimensions = named instanceof Composite ? named.bases : [named as Dimension];
      const before = groupings.length;
      for (const grouping of named instanceof Variable ? [groupingThrough(named)] : dimensions.map(groupingBy)) {
        if (groupings.some(({ dimension }) => dimension === grouping.dimension)) {
          throw new DmlError(`${grouping.dimension.name} is listed twice`, { place: name });
        }
        groupings.push(grouping);
      }
      kept.unshift(...groupings.slice(before).map(({ dimension }) => dimension));
    }
  }
  // Adding up along a dimension that only a relation has, such as its hierarchies, would count each cell again.
  const known = [...expr.dimensions, ...groupings.map(({ dimension }) => dimension)];
  const further = dimensionsOf(groupings.map(({ member }) => member)).filter((one) => !known.includes(one));
  return {
    expr,
    groupings: [...groupings, ...further.map(ownGrouping)],
    dimensions: [...kept, ...further],
    inStatusOnly,
  };
}

function unrelated(name: string, { dimensions }: Expr): DmlError {
  return new DmlError(`${name} is neither a dimension of the expression nor related to one`, {
    fix: `Its dimensions are: ${dimensions.map((own) => own.name).join(', ') || 'none'}.`,
  });
}

/** Reads `[BASEDON dimension ...]`: those among `dimensions` that a function works along. It is all by default. */
export function readBasis(args: Arguments, dimensions: readonly Dimension[]): readonly Dimension[] {
  if (!args.cursor.accept('BASEDON')) return dimensions;
  const basis = new Set<Dimension>();
  do basis.add(readOwnDimension(args, dimensions));
  while (args.more);
  return [...basis];
}

export function readOwnDimension(args: Arguments, dimensions: readonly Dimension[]): Dimension {
  const { place } = args.cursor;
  const dimension = args.dimension();
  if (dimensions.includes(dimension)) return dimension;
  throw new DmlError(`the expression is not dimensioned by ${dimension.name}`, {
    place,
    fix: `Its dimensions are: ${dimensions.map((own) => own.name).join(', ') || 'none'}.`,
  });
}
