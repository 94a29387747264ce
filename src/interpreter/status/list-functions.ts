// The functions that give a list without changing any status, and CHGDIMS, which evaluates under such lists.
import { NO_SLOTS } from '../../cube/slot-lists.ts';
import type { Arguments } from '../expression/arguments.ts';
import type { Expr } from '../expression/expr.ts';
import { jumpTo } from '../programs/frames.ts';
import type { DmlFunction, Family } from '../records.ts';
import { CHGDIMS } from './chgdims.ts';
import { type Inputs, inputsOf } from './choice.ts';
import { bindLimit, parseLimit } from './limiting.ts';
import { remembered } from './remembered.ts';
import { bindSort, parseSort } from './sorting.ts';
import { stackedStatus } from './stack.ts';
import { fixedList, listExpr, parseList, type ValueList } from './value-list.ts';

/** Reads `[INTEGER] list`, and gives the expression for the list that `derive` makes of it. */
function derivedList(args: Arguments, derive: (list: ValueList) => Inputs & { result(): Int32Array }): Expr {
  const { binder, cursor, session } = args;
  const positions = cursor.accept('INTEGER') !== undefined;
  const list = fixedList(binder, parseList(cursor));
  const { dimensions, parts, result } = derive(list);
  const slots = remembered(session, { dimensions, parts }, result);
  return listExpr(session, { dimension: list.dimension, naming: list.naming, dimensions, parts, slots }, positions);
}

const LIMIT: DmlFunction = {
  name: 'LIMIT',
  abbreviations: ['LMT'],
  signature: 'LIMIT([INTEGER] list verb selection)\nLIMIT([INTEGER] dimension STATDEPTH place)',
  help: 'The values that a LIMIT command would leave, one on each line, or NA if none; no status changes. It serves wherever a valueset does. It has a list for each cell of the further dimensions that it reads. INTEGER gives positions, and STATDEPTH a saved status, counted as STATCURR does.',
  example: 'SHOW LIMIT(store TO TOP 3 BASEDON sales)',
  bind: (args) =>
    derivedList(args, (list) => {
      const { binder, cursor, session } = args;
      if (cursor.accept('STATDEPTH')) {
        const place = args.decimal();
        const result = (): Int32Array =>
          stackedStatus(session, list.dimension, place.read() as number)?.slots ?? NO_SLOTS;
        return { ...inputsOf([place]), result };
      }
      const syntax = parseLimit(cursor);
      const limiting = bindLimit(binder, list, syntax, () => true);
      const result = (): Int32Array => {
        const slots = limiting.result();
        if (syntax.otherwise && limiting.isNone(slots)) jumpTo(session, syntax.otherwise.value);
        return slots;
      };
      return { ...limiting, result };
    }),
};

const SORT: DmlFunction = {
  name: 'SORT',
  signature: 'SORT([INTEGER] list [HIERARCHY relation ...] A | D criterion ...)',
  help: 'The values in the order that a SORT command would give them; no status changes. It serves wherever a valueset does.',
  example: 'SHOW STATFIRST(SORT(store D sales))',
  bind: (args) => derivedList(args, (list) => bindSort(args.binder, list, parseSort(args.cursor))),
};

export const listFunctions: Family = { title: 'Status', functions: [LIMIT, SORT, CHGDIMS] };
