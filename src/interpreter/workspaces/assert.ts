import { cellName } from '../../cube/dimension.ts';
import { inStatus, Space } from '../../cube/space.ts';
import { isNA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Syntax } from '../../language/syntax.ts';
import { exceptionsTo, foldGroups } from '../expression/absent-cells.ts';
import { denseOrder, spaceOver } from '../expression/evaluate.ts';
import type { Expr } from '../expression/expr.ts';
import type { Command } from '../records.ts';
import { bound, type Session } from '../session.ts';
import { operandsOf, valueText } from './operands.ts';

const CELLS_LISTED = 5;

function failure(session: Session, condition: Expr, syntax: Syntax, subject: string, failed: number): DmlError {
  const { dimensions } = condition;
  const support = exceptionsTo(session, 1, condition, Space.of(dimensions));
  const space = spaceOver(dimensions, inStatus, support, denseOrder(session, dimensions));
  const operands = [...operandsOf(session.binder, syntax)];
  const [cells, details]: string[][] = [[], []];
  let metNA = false;
  space.forEach(session.machine.pool, () => {
    const truth = condition.read();
    if (truth === 1) return false;
    metNA ||= isNA(truth);
    const cell = cellName('', dimensions);
    const values = operands.map(([text, expr]) => `${text} is ${valueText(session, expr)}`).join(', ');
    if (values) details.push(cell ? `At ${cell}, ${values}.` : `Here ${values}.`);
    return cells.push(cell) === Math.min(failed, CELLS_LISTED);
  });
  if (metNA)
    details.push('A comparison with NA is not true. To pass over empty cells, add OR x EQ NA, or use EVERY(...).');
  const [count, size] = [failed, Space.of(dimensions).size].map((number) => number.toLocaleString('en-US'));
  const where = `; not true for ${count} of ${size} cells: ${cells.join(', ')}${failed > cells.length ? ', ...' : ''}`;
  return new DmlError(`assertion failed: ${subject}${dimensions.length > 0 ? where : ''}`, {
    fix: details.join('\n') || undefined,
    errorName: 'ASSERT',
  });
}

export const ASSERT: Command = {
  name: 'ASSERT',
  signature: "ASSERT condition ['message']",
  help: 'Does nothing if the condition is true for every cell in status. Otherwise it is an error that names the first cells where it is false or NA, with the values there.',
  example: "ASSERT sales GE 0 OR sales EQ NA 'no negative sales'",
  extension: true,
  parse(cursor) {
    const { mark } = cursor;
    const syntax = cursor.expression();
    const typed = cursor.textSince(mark);
    const message = cursor.done ? undefined : cursor.expression();
    const plan = bound((binder) => {
      const condition = binder.bind(syntax);
      if (condition.type.kind === 'boolean' || condition.type.kind === 'na') return condition;
      throw new DmlError('ASSERT needs a condition, such as sales GT 0', { place: syntax });
    });
    return (session) => {
      const condition = plan(session);
      const cells = condition.dimensions.reduce((count, { status }) => count * status.length, 1);
      const [[passed]] = foldGroups(session, condition, [], new Space([]), ['exactSumOfPresent']);
      if ((passed || 0) === cells) return;
      const text = message && session.binder.text(message).read();
      throw failure(session, condition, syntax, typeof text === 'string' ? text : typed, cells - (passed || 0));
    };
  },
};
