import { unionOf } from '../../cube/dimension.ts';
import { type Cell, NA } from '../../cube/types.ts';
import type { WhatIf } from '../../workspace/what-ifs.ts';
import type { Expr } from '../expression/expr.ts';
import { summary } from '../expression/summary.ts';
import { isUsersError } from '../failure.ts';
import type { DmlFunction } from '../records.ts';
import type { Session } from '../session.ts';
import { Workspaces } from './state.ts';
import { tabulateIn, tryIn } from './visit.ts';
import { bindWhatIfName } from './what-if.ts';

/** `expr` as it is in one what-if. The first cell of a statement is read alone, and the rest all at once. */
function viewIn(session: Session, whatIf: WhatIf, expr: Expr): Required<Pick<Expr, 'read' | 'fuse' | 'prepare'>> {
  const table = summary(session, {
    type: expr.type,
    dimensions: expr.dimensions,
    parts: [expr],
    support: expr.support?.steady,
    compute: (space) => tabulateIn(session, whatIf, expr, space),
  });
  let [readIn, failedIn] = [-1, -1];

  /** An error may lie in a cell that nothing reads, so after one the cells are read singly. */
  function unlessFailing<Result>(use: () => Result): Result | undefined {
    readIn = session.epoch;
    try {
      return failedIn === session.epoch ? undefined : use();
    } catch (error) {
      if (!isUsersError(error)) throw error;
      failedIn = session.epoch;
      return undefined;
    }
  }

  return {
    read(): Cell {
      const first = readIn !== session.epoch && expr.dimensions.length > 0;
      readIn = session.epoch;
      return (first ? undefined : unlessFailing(table.read)) ?? tryIn(session, whatIf, expr.read);
    },
    fuse: (loop) => unlessFailing(() => table.fuse?.(loop)),
    prepare: () => void unlessFailing(() => table.prepare?.()),
  };
}

export const INWHATIF: DmlFunction = {
  name: 'INWHATIF',
  signature: "INWHATIF('name' expression)",
  help: "The value of the expression in a what-if, or in 'BASE'. The name may come from a dimension, to set what-ifs side by side. Whatever the expression writes is undone.",
  example: "REPORT sales INWHATIF('BASE' sales)",
  extension: true,
  bind(args) {
    const { session } = args;
    const { whatIfs } = session.state(Workspaces);
    const name = bindWhatIfName(args.binder, args.cursor.expression());
    const expr = args.any();
    const views = new WeakMap<WhatIf, ReturnType<typeof viewIn>>();
    let last: { text: Cell; list: readonly WhatIf[]; view: ReturnType<typeof viewIn> } | undefined;
    const view = (): ReturnType<typeof viewIn> | undefined => {
      const text = name.read();
      if (typeof text !== 'string') return undefined;
      if (last?.text !== text || last.list !== whatIfs.list) {
        const whatIf = whatIfs.named(text);
        last = { text, list: whatIfs.list, view: views.get(whatIf) ?? viewIn(session, whatIf, expr) };
        views.set(whatIf, last.view);
      }
      return last.view;
    };
    // A qualifier may lead elsewhere in the what-if.
    const [type, support] = [expr.type, expr.support?.steady];
    const dimensions = unionOf(expr.dimensions, name.dimensions);
    const varying: Expr = { type, dimensions, parts: [name, expr], support, read: () => view()?.read() ?? NA };
    if (name.dimensions.length > 0) return varying;
    return { ...varying, fuse: (loop) => view()?.fuse(loop), prepare: () => view()?.prepare() };
  },
};
