// Carries locks up a hierarchy before ALLOCATE goes down it. Two arrays describe each cell:
//   weight   its basis; LOCKED; or FULL if it is not locked itself but everything under it is
//   reserve  the amount that is locked at or under it, or NA if there is no lock there
// A value above a lock weighs the sum of its free children's weights.
import { specialised } from './generate.ts';
import type { Finding, Kernel } from './kernel.ts';
import { type Loop, type Passage, type Tile, Tiling } from './passage.ts';
import type { Operand } from './sweep.ts';

export const LOCKED = Infinity;

export interface Reserving extends Passage {
  readonly weights: Operand;
  readonly reserves: Operand;
}

function makeLoop(firstChild: Int32Array, weight: Tile, reserve: Tile): Loop {
  const { cells: weights, columns: weightColumns, parents: weightParents, children: weightChildren } = weight;
  const { cells: reserves, columns, parents, children } = reserve;
  const picks = new Float64Array([-0, 0]);
  const [LOCKED, FULL, LARGEST] = [Infinity, -Infinity, Number.MAX_VALUE];
  return (fromParent, toParent, from, to) => {
    for (let parent = fromParent; parent < toParent; parent++) {
      const first = firstChild[parent];
      const past = firstChild[parent + 1];
      for (let at = from; at < to; at++) {
        let reserved = -0;
        for (let child = first; child < past; child++) {
          const amount = reserves[(children[child] + columns[at]) | 0];
          picks[1] = amount + 0;
          reserved += picks[+(amount >= -LARGEST)];
        }
        const own = (weightParents[parent] + weightColumns[at]) | 0;
        if (Object.is(reserved, -0) || weights[own] === LOCKED) continue;
        let sum = -0;
        let taken = 0;
        for (let child = first; child < past; child++) {
          const share = weights[(weightChildren[child] + weightColumns[at]) | 0];
          picks[1] = share + 0;
          sum += picks[+(LARGEST >= Math.abs(share))];
          taken += +(Math.abs(share) > LARGEST);
        }
        weights[own] = taken === past - first ? FULL : Object.is(sum, -0) ? Number.NaN : sum;
        reserves[parents[parent] + columns[at]] = reserved;
      }
    }
  };
}

/** Its parents come from the bottom up. */
export const reserveKernel: Kernel<Reserving, Finding> = {
  name: 'reserve',
  prepare(job) {
    const tiling = new Tiling(job);
    const make = tiling.isLong ? specialised(makeLoop) : makeLoop;
    const loop = make(job.firstChild, tiling.tile(job.weights), tiling.tile(job.reserves));
    return (chunk) => void tiling.visit(chunk, loop);
  },
};
