// What follows the keyword of IF, WHILE, FOR, TEMPSTAT, SWITCH and CASE.

import { type Cell, NA, TEXT } from '../../cube/types.ts';
import { type Axis, basesOf } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { Cursor } from '../../language/cursor.ts';
import { readStatements, type Statement } from '../../language/reader.ts';
import { hasAmpersand, substituting } from '../ampersand.ts';
import { parseAxisList, repeatedIn } from '../commands/dimension-list.ts';
import { convert } from '../expression/convert.ts';
import { derived, type Expr } from '../expression/expr.ts';
import { compare } from '../expression/operations.ts';
import { bound, type Session } from '../session.ts';
import { type Bound, compileInner } from '../statement.ts';
import type { Vocabulary } from '../vocabulary.ts';
import { Loops } from './loops.ts';
import type { Instruction } from './routine.ts';

type Reader<Result> = (session: Session) => Result;

function header<Result>({ tokens }: Statement, parse: (cursor: Cursor) => Reader<Result>): Reader<Result> {
  const afterKeyword = (cursor: Cursor): Reader<Result> => {
    cursor.take();
    const read = parse(cursor);
    cursor.end();
    return read;
  };
  if (!hasAmpersand(tokens)) return afterKeyword(Cursor.over(tokens));
  const spliced = substituting(tokens, (source) => {
    const [statement, extra] = readStatements(source);
    if (extra) throw new DmlError('expected nothing more', { place: extra });
    return afterKeyword(Cursor.over(statement.tokens));
  });
  return (session) => spliced(session)(session);
}

function parseCondition(cursor: Cursor): Reader<Expr> {
  const syntax = cursor.expression();
  return bound((binder) => binder.boolean(syntax));
}

function parseValue(cursor: Cursor): Reader<Expr> {
  const syntax = cursor.expression();
  return bound((binder) => binder.bind(syntax));
}

/** Dimensions and composites, with no dimension twice, up to the keyword if one is given. */
export function parseLoopAxes(cursor: Cursor, ...until: readonly string[]): Reader<Axis[]> {
  const { place } = cursor;
  const listed = parseAxisList(cursor, ...until);
  return bound((binder) => {
    const axes = listed(binder);
    const twice = repeatedIn(axes.flatMap(basesOf));
    if (twice) throw new DmlError(`${twice.name} is listed twice`, { place });
    return axes;
  });
}

/** Whether a SWITCH's value matches a CASE. A text and a number are compared as texts. */
export function matcher(session: Session, control: Expr, value: Expr): Expr {
  const mixed = control.type.kind !== value.type.kind && [control, value].some(({ type }) => type.kind === 'text');
  const asText = mixed && [control, value].some(({ type }) => type.kind === 'number' || type.kind === 'boolean');
  const [left, right] = [control, value].map((side) => (asText ? convert(session, side, TEXT) : side));
  return compare(session, 'EQ', left, right);
}

/** Gives the index of the instruction at which a SWITCH goes on. */
function parseSwitch({ statement, cases = [], target }: Instruction): Reader<number> {
  const control = header(statement, parseValue);
  const branches = cases.map((branch) => {
    const known = undefined as { control: Expr; value: Expr; matches: Expr } | undefined;
    return { target: branch.target, value: header(branch.statement, parseValue), known };
  });
  let held: Cell = NA;
  return (session) => {
    const expr = control(session);
    const cell = expr.read();
    for (const branch of branches) {
      const value = branch.value(session);
      if (branch.known?.control !== expr || branch.known.value !== value) {
        const left = derived(expr.type, [], () => held);
        branch.known = { control: expr, value, matches: matcher(session, left, value) };
      }
      held = cell;
      if (branch.known.matches.read() === 1) return branch.target;
    }
    return target;
  };
}

function parseTest(statement: Statement): Reader<Bound> {
  const condition = header(statement, parseCondition);
  return hasAmpersand(statement.tokens)
    ? (session) => () => condition(session).read()
    : (session) => condition(session).read;
}

/** Parses an instruction's statement. What running it gives depends on the operation. */
export function compileInstruction(vocabulary: Vocabulary, instruction: Instruction): Reader<Bound> {
  const { operation, statement } = instruction;
  if (operation === 'test') return parseTest(statement);
  if (operation === 'select') {
    const select = parseSwitch(instruction);
    return (session) => () => select(session);
  }
  if (operation !== 'loop' && operation !== 'protect') return compileInner(vocabulary, statement);
  const axes = header(statement, parseLoopAxes);
  return (session) => () => session.state(Loops)[operation](axes(session));
}
