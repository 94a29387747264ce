// The last step of an ALLOCATE that did not work in place: what each cell received goes into the target.

import { type Box, withSlots } from '../../cube/box.ts';
import { sameInAnyOrder } from '../../cube/lists.ts';
import { DECIMAL, NA } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { type Operator, operators, pick } from '../../kernels/operators.ts';
import { CLEARED } from '../../kernels/spread.ts';
import { storeInto } from '../assignment.ts';
import { convert, toDecimal } from '../expression/convert.ts';
import { apply, constant, type Expr } from '../expression/expr.ts';
import { checked, widest } from '../expression/operations.ts';
import { variableExpr } from '../expression/references.ts';
import type { Session } from '../session.ts';
import type { AllocationPass, AllocationPlan } from './allocation-plan.ts';
import { IF_PRESENT, spaceIn } from './operands.ts';

export interface Receipts {
  readonly amounts: Variable;
  /** The pass from which each cell last received, where passes store in different ways. */
  readonly givers?: Variable;
  /** Yes where a source value was handed down. */
  readonly spent?: Variable;
}

// Neither uses `===`, which would branch on scattered NA.
const UNLESS_CLEARED: Operator = { text: (amount) => `${amount} <= ${CLEARED} ? NaN : ${amount}` };

function ifGivenBy(pass: number): Operator {
  const gave = (giver: string): string => `((Math.abs(${giver} - ${pass}) < 0.5) | 0)`;
  return {
    text: (giver, then, otherwise) => `${gave(giver)} ? ${then} : ${otherwise}`,
    unbranched: (giver, then, otherwise) => pick(gave(giver), then, otherwise),
    needs: (giver) => [gave(giver), `${gave(giver)} ^ 1`],
    eager: 1,
  };
}

export function storeAlike(one: AllocationPass, other: AllocationPass): boolean {
  return one.sign === other.sign && one.weightings === other.weightings;
}

/** The passes have been through `box`, and the receipts in `stored` go into the target. */
export function storeReceipts(
  session: Session,
  plan: AllocationPlan,
  { amounts, givers, spent }: Receipts,
  box: Box,
  stored: Box,
): void {
  const { target, targetLog, passes } = plan;
  const { type } = target;
  const received = variableExpr(amounts);
  const isBounded = passes.some(({ variants }) => variants.some(({ method }) => method.bounds));
  const share = isBounded ? apply(UNLESS_CLEARED, type, received) : received;

  const weighted = ({ weightings }: AllocationPass): Expr => {
    if (weightings.length === 0)
      return convert(session, type.scale === undefined && type.kind === 'number' ? toDecimal(share) : share, type);
    const value = weightings.reduce(
      (sum, { weights, adds }) => apply(adds ? operators.add : operators.multiply, DECIMAL, sum, weights),
      toDecimal(share),
    );
    return convert(session, checked(value), type);
  };
  const joined = (pass: AllocationPass): Expr => {
    const { sign } = pass;
    if (sign === 0) return weighted(pass);
    const operator = sign > 0 ? operators.addSkippingNA : operators.subtractSkippingNA;
    return convert(session, checked(apply(operator, widest([type]), variableExpr(target), weighted(pass))), type);
  };
  const store = (variable: Variable, valueFor: (pass: AllocationPass) => Expr): void => {
    let value = valueFor(passes[0]);
    for (const [index, pass] of givers ? passes.entries() : []) {
      if (storeAlike(pass, passes[0])) continue;
      value = apply(ifGivenBy(index), type, variableExpr(givers as Variable), valueFor(pass), value);
    }
    const [fresh, old] = [convert(session, value, variable.type), variableExpr(variable)];
    // Unless a receipt can turn into NA, no branch is needed to tell the cells that received.
    const canBlank = isBounded || givers || passes.some(({ weightings }) => weightings.length > 0);
    const result = canBlank
      ? apply(IF_PRESENT, variable.type, received, fresh, old)
      : apply(operators.fill, variable.type, fresh, old);
    storeInto(session, variable, result, spaceIn(amounts, stored, true));
  };

  if (targetLog) store(targetLog, weighted);
  store(target, joined);
  if (spent) clearSources(session, plan, received, spent, box);
}

/** SOURCEVAL: for the source cells that were handed down and received nothing themselves. */
function clearSources(
  session: Session,
  { sourceVariable, map, passes }: AllocationPlan,
  received: Expr,
  spent: Variable,
  box: Box,
): void {
  const source = sourceVariable as Variable;
  const left = constant(source.type, map.sourceValue === 'ZERO' ? 0 : NA);
  const old = variableExpr(source);
  let cells = box;
  const lists = passes.filter(({ statement }) => statement.kind === 'valueset');
  for (const { descent } of lists) cells = withSlots(cells, descent.dimension, descent.open);
  // The cell that stands in for a list's parent may well receive, as one of the list.
  const after = lists.length > 0 ? left : apply(IF_PRESENT, source.type, received, old, left);
  const space = spaceIn(spent, cells);
  if (sameInAnyOrder(source.dimensions, spent.dimensions)) {
    storeInto(session, source, apply(IF_PRESENT, source.type, variableExpr(spent), after, old), space);
  } else space.forEach(session.machine.pool, () => void (spent.read() === 1 && source.store(after.read())));
}
