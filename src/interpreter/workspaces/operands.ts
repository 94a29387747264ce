import { joinLines } from '../../language/reader.ts';
import { endOf, type Syntax } from '../../language/syntax.ts';
import type { Binder } from '../expression/binder.ts';
import { display } from '../expression/display.ts';
import { contains, type Expr } from '../expression/expr.ts';
import { isUsersError, toDmlError } from '../failure.ts';
import type { Session } from '../session.ts';

/** The names and calls that an expression's operators work on, by their text as typed. */
export function operandsOf(binder: Binder, syntax: Syntax, found = new Map<string, Expr>()): Map<string, Expr> {
  if (syntax.kind === 'operation') for (const operand of syntax.operands) operandsOf(binder, operand, found);
  else if (syntax.kind === 'call' || (syntax.kind === 'name' && binder.reference(syntax))) {
    const text =
      syntax.kind === 'name' ? syntax.text : joinLines(syntax.source.text.slice(syntax.offset, endOf(syntax.args)));
    const expr = binder.bind(syntax);
    if (!expr.constant && !contains(expr, (part) => part.volatile)) found.set(text, expr);
  }
  return found;
}

/** The value at the current cell, on one line. An operand that an IF passes over may well have none. */
export function valueText(session: Session, { read, type }: Expr): string {
  try {
    return display(session, read(), type).replaceAll('\n', ' ');
  } catch (error) {
    if (!isUsersError(error)) throw error;
    return `(${toDmlError(error).message})`;
  }
}
