import type { Dimension } from '../../cube/dimension.ts';
import type { Cells } from '../../cube/layout.ts';
import { Space } from '../../cube/space.ts';
import { type Cell, NA } from '../../cube/types.ts';
import { tabulate } from '../expression/evaluate.ts';
import { forcedInto } from '../expression/formula.ts';
import type { DmlFunction, Family } from '../records.ts';

const UNRAVEL: DmlFunction = {
  name: 'UNRAVEL',
  signature: 'UNRAVEL(expression [dimension ...])',
  help: 'Hands out the cells in status one after another, first dimension fastest, and starts again when they run out. In an assignment it copies data between variables of different shapes.',
  example: 'bought = UNRAVEL(borrowed)',
  bind(args) {
    const { session } = args;
    const expr = args.any();
    const listed = new Set<Dimension>();
    while (args.more) listed.add(args.dimension());
    const source = forcedInto(session, expr, listed.size > 0 ? [...listed] : expr.dimensions);
    let run: { epoch: number; cells: Cells; next: number } | undefined;
    const read = (): Cell => {
      if (run?.epoch !== session.epoch) {
        run = { epoch: session.epoch, cells: tabulate(session, source, Space.of(source.dimensions)), next: 0 };
        session.defer(() => {
          run = undefined;
        });
      }
      return run.cells.length > 0 ? run.cells[run.next++ % run.cells.length] : NA;
    };
    return { type: expr.type, dimensions: [], parts: [source], read, volatile: true };
  },
};

export const unravelFunctions: Family = { title: 'Objects', functions: [UNRAVEL] };
