import { type Dimension, unionOf } from '../../cube/dimension.ts';
import type { Cells } from '../../cube/layout.ts';
import { Space } from '../../cube/space.ts';
import { type Cell, NA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { tabulate } from '../expression/evaluate.ts';
import { derived, type Expr } from '../expression/expr.ts';
import { type Qualifier, qualify } from '../expression/references.ts';
import { summary } from '../expression/summary.ts';
import type { DmlFunction } from '../records.ts';
import type { Session } from '../session.ts';
import { inputsOf } from './choice.ts';
import { fixedList, parseList, type ValueList } from './value-list.ts';
import { withStatus } from './with-status.ts';

/** The expression over exactly these dimensions. Each other one of its own stands at its first value in status. */
function reshaped(expr: Expr, dimensions: readonly Dimension[]): Expr {
  const qualifiers = expr.dimensions
    .filter((own) => !dimensions.includes(own))
    .map((own): Qualifier => [own, derived(own.type, [], () => own.status[0] ?? NA)]);
  const inner = qualifiers.length > 0 ? qualify(expr, qualifiers) : expr;
  return { ...derived(expr.type, [inner], inner.read), dimensions, fuse: (loop) => loop.text(inner) };
}

/** The expression while each list is the status of its dimension. It is computed once for each cell of the lists. */
function underLists(session: Session, expr: Expr, lists: readonly ValueList[], keepsCurrent: boolean): Expr {
  const limited = lists.map(({ dimension }) => dimension);
  const { dimensions: varying, parts } = inputsOf(lists);
  const own = expr.dimensions.filter((dimension) => keepsCurrent || !limited.includes(dimension));
  const steady = own.filter((dimension) => !varying.includes(dimension));

  function underStatus(work: () => void): void {
    withStatus(session, new Map(lists.map(({ dimension, slots }) => [dimension, slots()])), work, keepsCurrent);
  }

  function compute({ courses, size }: Space): Cells {
    const inner = new Space(courses.slice(0, steady.length));
    if (expr.support && !session.machine.memory.hasRoomFor((size + inner.size) * 8)) {
      const count = size.toLocaleString('en-US');
      throw new DmlError(
        `CHGDIMS has a cell for every combination in status, even of a sparse variable, and ${count} do not fit`,
        {
          fix: 'Put CHGDIMS around a TOTAL, and not inside it, or LIMIT the dimensions first.',
        },
      );
    }
    const cells = expr.type.kind === 'text' ? new Array<Cell>(size) : session.scratch(size);
    new Space(courses.slice(steady.length)).forEach(session.machine.pool, (block) => {
      underStatus(() => {
        const found = tabulate(session, expr, inner);
        for (let index = 0; index < inner.size; index++) (cells as Cell[])[block * inner.size + index] = found[index];
      });
    });
    return cells;
  }

  const table = summary(session, {
    type: expr.type,
    dimensions: [...steady, ...varying],
    parts: [expr, ...parts],
    compute,
  });
  return { ...table, dimensions: unionOf(own, varying) };
}

export const CHGDIMS: DmlFunction = {
  name: 'CHGDIMS',
  signature: 'CHGDIMS(expression [CACHE] LIMIT | LIMITSAVE list ...)\nCHGDIMS(expression TO | ADD dimension ...)',
  help: 'The expression under another status, or as if it had other dimensions. LIMIT moves each dimension to the first value of its list, and LIMITSAVE leaves it where it stands. A list is always computed once for a statement, so CACHE adds nothing.',
  example: 'SHOW CHGDIMS(TOTAL(sales) LIMIT LIMIT(store TO FIRST 2))',
  bind(args) {
    const { binder, cursor, session } = args;
    const expr = args.any();
    const word = cursor.accept('CACHE')
      ? cursor.expect('LIMIT', 'LIMITSAVE')
      : cursor.expect('LIMIT', 'LIMITSAVE', 'TO', 'ADD');
    if (word === 'TO' || word === 'ADD') {
      const listed = args.each(() => args.dimension());
      return reshaped(expr, unionOf(word === 'ADD' ? expr.dimensions : [], listed));
    }
    const lists = args.each(() => fixedList(binder, parseList(cursor)));
    return underLists(session, expr, lists, word === 'LIMITSAVE');
  },
};
