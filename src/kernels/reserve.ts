// Carries locks up a hierarchy before ALLOCATE goes down it. Two arrays describe each cell:
//   weight   its basis; LOCKED; or -LOCKED if it is not locked itself but everything under it is
//   reserve  the amount that is locked at or under it; NO_AMOUNT if the locks there hold none; NA if there are no locks
// A value above a lock weighs the sum of its free children's weights. A locked total reserves what is under it.
import type { Finding, Kernel } from './kernel.ts';
import { type ColumnText, type Passage, Tiling } from './passage.ts';
import { Siblings } from './siblings.ts';
import type { Operand } from './sweep.ts';
import { reused } from './trips.ts';

export const LOCKED = Infinity;
export const NO_AMOUNT = -Infinity;

export interface Reserving extends Passage {
  readonly weights: Operand;
  readonly reserves: Operand;
  /** By parent: if it is locked and has an amount of its own, that stands. */
  readonly keepsOwn: Uint8Array;
  /** Where given, a value none of whose children has a basis keeps its own. */
  readonly basis?: Operand;
}

function tripText(family: Siblings, hasBasis: boolean, columnOf: ColumnText): string {
  const isEmpty = (sum: string): string => `(${sum} === 0 && 1 / ${sum} < 0)`;
  const reserved = family.each((_, child) => {
    return `zeros[1] = value = reserves[(${family.entry('reserveChildren', child)} + ${columnOf('reserve')}) | 0] + 0; reserved += zeros[(value >= -most) | 0];
      locks |= value <= most;`;
  });
  const weighed = family.each((_, child) => {
    return `zeros[1] = value = weights[(${family.entry('weightChildren', child)} + ${columnOf('weight')}) | 0] + 0;
      sum += zeros[(Math.abs(value) <= most) | 0];
      taken += (Math.abs(value) > most) | 0;`;
  });
  const ownBasis = hasBasis
    ? `let given = 0;
    ${family.each((_, child) => `given |= bases[(${family.entry('baseChildren', child)} + ${columnOf('base')}) | 0] <= most;`)}
    sum = given === 0 ? bases[(baseParents[index] + ${columnOf('base')}) | 0] : NaN;`
    : 'sum = NaN;';
  return `${family.head}
    const most = ${Number.MAX_VALUE};
    for (let at = from | 0; at < past; at++) {
      const cell = (reserveParents[index] + ${columnOf('reserve')}) | 0;
      let value, reserved = -0, sum = -0, taken = 0, locks = (reserves[cell] <= most) | 0;
      ${reserved}
      if (locks === 0) continue;
      const own = (weightParents[index] + ${columnOf('weight')}) | 0;
      if (weights[own] > most) {
        if (!${isEmpty('reserved')} && (keepsOwn[index] === 0 || reserves[cell] < -most)) reserves[cell] = reserved;
        continue;
      }
      ${weighed}
      if ${isEmpty('sum')} { ${ownBasis} }
      weights[own] = taken === size ? -1 / 0 : sum;
      reserves[cell] = ${isEmpty('reserved')} ? -1 / 0 : reserved;
    }`;
}

/** Its parents come from the bottom up. */
export const reserveKernel: Kernel<Reserving, Finding> = {
  name: 'reserve',
  prepare(job) {
    const tiling = new Tiling(job);
    const hasBasis = job.basis !== undefined;
    const trips = tiling.trips(
      { reserve: job.reserves, weight: job.weights, base: job.basis },
      {
        key: `reserve ${hasBasis}`,
        bindings: { keepsOwn: reused('keepsOwn', job.keepsOwn) },
        textOf: (size, columnOf) => tripText(new Siblings(size || undefined), hasBasis, columnOf),
        repays: () => tiling.isLarge,
      },
    );
    const visit = tiling.visitor((_, size) => (tiling.isCommon(size, 4) ? size : 0), trips.run.bind(trips));
    return (chunk) => void visit(chunk);
  },
};
