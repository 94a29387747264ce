// What EXPLAIN says of a total. Each function works on the cell at the dimensions' current values.
import type { Dimension } from '../../cube/dimension.ts';
import { hierarchyOf } from '../../cube/hierarchy.ts';
import { standingAt } from '../../cube/space.ts';
import { isNA, NA } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import type { Variant } from '../../planning/aggregation.ts';
import { display } from '../expression/display.ts';
import type { Expr } from '../expression/expr.ts';
import { variableExpr } from '../expression/references.ts';
import type { Session } from '../session.ts';
import { columns } from '../workspaces/columns.ts';
import type { PlannedPass } from './aggregation-plan.ts';

const CHILDREN_LISTED = 24;

/** The method that applies at the current cell. */
export function currentMethod<Method>(variants: readonly Variant<Method>[]): Method | undefined {
  return variants.find(({ only }) => [...only].every(([{ current }, slots]) => slots.has(current)))?.method;
}

/** The children with their present values, the largest if there are many, and how far they are from the total. */
function childLines(session: Session, cells: Expr, dimension: Dimension, slots: Int32Array, sums: boolean): string[] {
  const children = Array.from(slots)
    .filter((slot) => dimension.members.positionOf(slot) >= 0)
    .map((slot) => ({ slot, value: standingAt(dimension, slot, cells.read) as number }));
  const sumOf = (list: typeof children): number =>
    list.reduce((sum, { value }) => (isNA(value) ? sum : (sum || 0) + value), NA);
  const show = (value: number): string => display(session, value, cells.type);
  const size = ({ value }: (typeof children)[number]): number => Math.abs(value) || 0;
  const listed = children.length > CHILDREN_LISTED ? children.toSorted((a, b) => size(b) - size(a)) : [...children];
  const others = listed.splice(CHILDREN_LISTED);
  const rows = listed.map(({ slot, value }) => ['', dimension.label(slot), show(value)]);
  if (others.length > 0) rows.push(['', `${others.length} others`, sums ? show(sumOf(others)) : '']);
  const [sum, total] = [sumOf(children), cells.read() as number];
  const slack = cells.type.scale === undefined ? 1e-6 * children.reduce((all, child) => all + size(child), 0) : 0;
  const agrees = !sums || Object.is(sum, total) || Math.abs(sum - total) <= slack;
  return [...columns(rows, 2), ...(agrees ? [] : [`They now add up to ${show(sum)}, not ${show(total)}.`])];
}

/** A cell gets its value from the last pass in whose dimension it is a total. Undefined for a leaf. */
export function explainTotal(
  session: Session,
  variable: Variable,
  passes: readonly PlannedPass[],
  cells: Expr = variableExpr(variable),
): string[] | undefined {
  for (const { dimension, relation, hierarchies, variants } of passes.toReversed()) {
    const method = currentMethod(variants);
    const children = hierarchies.map((one) => one.childrenOf(dimension.current)).findLast(({ length }) => length > 0);
    if (!method || !children) continue;
    const over = method.ofLeaves ? 'the leaves under its children' : 'its children';
    const heading = `It is the ${method.word} of ${over} in ${relation.name}:`;
    return [heading, ...childLines(session, cells, dimension, children, method.word === 'SUM')];
  }
  return undefined;
}

/** For a cell that AGGREGATE is not known to have written last: its children, if the variable was ever aggregated. */
export function explainStoredTotal(session: Session, variable: Variable, cells: Expr): string[] {
  for (const { dimension, relation } of variable.totals.toReversed()) {
    const children = relation.removed ? undefined : hierarchyOf(relation).childrenOf(dimension.current);
    if (!children?.length) continue;
    const lines = childLines(session, cells, dimension, children, variable.type.kind === 'number');
    return [`Its children in ${relation.name}:`, ...lines];
  }
  return [];
}
