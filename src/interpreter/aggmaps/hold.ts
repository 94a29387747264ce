// HOLD on a sparse target. A held total holds all under it, so the condition must be asked about totals too, and a
// sparse cube has too many. It is therefore cut into conditions on few dimensions, each of which is asked about all
// their values.
import type { Variable } from '../../cube/variable.ts';
import { product } from '../../kernels/lanes.ts';
import type { Syntax } from '../../language/syntax.ts';
import type { Expr } from '../expression/expr.ts';

/** Up to this many combinations, HOLD is asked about each. */
export const MOST_HOLD_COMBINATIONS = 1_000_000;
/** A total above a tuple costs as much as this many dense cells. */
const TOTAL_COST = 16;

export interface Joined {
  readonly operator: 'AND' | 'OR';
  readonly parts: readonly DenseHold[];
}

export type DenseHold = Expr | Joined;

/**
 * Undefined if the condition cannot be cut small enough. A cell is under one that meets `a OR b` if it is under one
 * that meets either. The like goes for AND only if the two have no dimension in common.
 */
export function denseHold(
  target: Variable,
  syntax: Syntax,
  bind: (syntax: Syntax) => Expr,
  whole = bind(syntax),
): DenseHold | undefined {
  const combinations = product(whole.dimensions.map(({ slotCount }) => slotCount));
  if (!target.isSparse || combinations <= Math.max(MOST_HOLD_COMBINATIONS, target.layout.size * TOTAL_COST))
    return whole;
  if (syntax.kind !== 'operation' || (syntax.operator !== 'AND' && syntax.operator !== 'OR')) return undefined;
  const { operator, operands } = syntax;
  const [left, right] = operands.map(bind);
  if (operator === 'AND' && left.dimensions.some((dimension) => right.dimensions.includes(dimension))) return undefined;
  const parts = [left, right].map((part, at) => denseHold(target, operands[at], bind, part));
  return parts.every((part) => part !== undefined) ? { operator, parts } : undefined;
}
