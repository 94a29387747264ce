// Reading in another what-if, and leaving it as it was.
import type { Cells } from '../../cube/layout.ts';
import type { Space } from '../../cube/space.ts';
import type { WhatIf } from '../../workspace/what-ifs.ts';
import { tabulate } from '../expression/evaluate.ts';
import type { Expr } from '../expression/expr.ts';
import type { Session } from '../session.ts';
import { Workspaces } from './state.ts';

/** Runs `work` in a what-if, in an epoch of its own, and undoes whatever it writes. */
export function tryIn<Result>(session: Session, whatIf: WhatIf, work: () => Result): Result {
  const { whatIfs } = session.state(Workspaces);
  return whatIfs.within(whatIf, () => session.journal.tentatively(() => session.afresh(work)));
}

export function tabulateIn(session: Session, whatIf: WhatIf, expr: Expr, space: Space): Cells {
  if (expr.type.kind === 'text') return tryIn(session, whatIf, () => tabulate(session, expr, space));
  // What is tabulated there is good only for the epoch there.
  const cells = session.scratch(space.size);
  return tryIn(session, whatIf, () => session.machine.transfer(cells, tabulate(session, expr, space) as Float64Array));
}
