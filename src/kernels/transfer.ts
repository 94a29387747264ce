import type { Finding, Kernel } from './kernel.ts';

export const TRANSFER_CHUNK = 1 << 17;

interface Transfer {
  readonly target: Float64Array;
  readonly from: Float64Array | number;
}

/** Fills or copies an array. A second thread halves the cost of touching fresh pages. */
export const transferKernel: Kernel<Transfer, Finding> = {
  name: 'transfer',
  prepare:
    ({ target, from }) =>
    (chunk) => {
      const [start, end] = [chunk * TRANSFER_CHUNK, (chunk + 1) * TRANSFER_CHUNK];
      if (typeof from === 'number') target.fill(from, start, end);
      else target.set(from.subarray(start, end), start);
      return undefined;
    },
};
