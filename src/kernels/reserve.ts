// Carries locks up a hierarchy before ALLOCATE goes down it. Two arrays describe each cell:
//   weight   its basis; LOCKED; or -LOCKED if it is not locked itself but everything under it is
//   reserve  the amount that is locked at or under it, or NA if there is no lock there
// A value above a lock weighs the sum of its free children's weights.
import type { Finding, Kernel } from './kernel.ts';
import { type Passage, Tiling } from './passage.ts';
import { Siblings, WRITTEN_OUT } from './siblings.ts';
import type { Operand } from './sweep.ts';

export const LOCKED = Infinity;

export interface Reserving extends Passage {
  readonly weights: Operand;
  readonly reserves: Operand;
}

function tripText(family: Siblings): string {
  const isEmpty = (sum: string): string => `(${sum} === 0 && 1 / ${sum} < 0)`;
  const reserved = family.each((_, child) => {
    return `zeros[1] = value = reserves[(${family.entry('children', child)} + columns[at]) | 0] + 0; reserved += zeros[(value >= -most) | 0];`;
  });
  const weighed = family.each((_, child) => {
    return `zeros[1] = value = weights[(${family.entry('weightChildren', child)} + weightColumns[at]) | 0] + 0;
      sum += zeros[(Math.abs(value) <= most) | 0];
      taken += (Math.abs(value) > most) | 0;`;
  });
  return `${family.head}
    const most = ${Number.MAX_VALUE}, past = to | 0;
    for (let at = from | 0; at < past; at++) {
      let value, reserved = -0, sum = -0, taken = 0;
      ${reserved}
      if ${isEmpty('reserved')} continue;
      const own = (weightParents[index] + weightColumns[at]) | 0;
      if (weights[own] > most) continue;
      ${weighed}
      weights[own] = taken === size ? -1 / 0 : ${isEmpty('sum')} ? NaN : sum;
      reserves[(parents[index] + columns[at]) | 0] = reserved;
    }`;
}

/** Its parents come from the bottom up. */
export const reserveKernel: Kernel<Reserving, Finding> = {
  name: 'reserve',
  prepare(job) {
    const tiling = new Tiling(job);
    const { firstChild } = job;
    const { cells: reserves, columns, parents, children } = tiling.tile(job.reserves);
    const {
      cells: weights,
      columns: weightColumns,
      parents: weightParents,
      children: weightChildren,
    } = tiling.tile(job.weights);
    const bindings = {
      ...tiling.scratch,
      firstChild,
      reserves,
      columns,
      parents,
      children,
      weights,
      weightColumns,
      weightParents,
      weightChildren,
    };
    const trip = tiling.trips('reserve', bindings, (size) => tripText(new Siblings(size || undefined)));
    return (chunk) =>
      void tiling.visit(chunk, (index, from, to) => {
        const size = firstChild[index + 1] - firstChild[index];
        trip(size <= WRITTEN_OUT && tiling.isCommon(size) ? size : 0, size)(index, firstChild[index], from, to);
      });
  },
};
