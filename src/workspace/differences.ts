import type { Cells } from '../cube/layout.ts';
import { isNA } from '../cube/types.ts';

/**
 * Visits the offsets at which two arrays of one layout differ, until `visit` returns true, and says whether it did. A
 * missing array is all NA.
 */
export function someDifference(
  a: Cells | undefined,
  b: Cells | undefined,
  visit: (offset: number) => unknown,
): boolean {
  if (a === b) return false;
  if (a === undefined || b === undefined) {
    const cells = (a ?? b) as Cells;
    for (let offset = 0; offset < cells.length; offset++)
      if (!isNA(cells[offset]) && visit(offset) === true) return true;
  } else if (a instanceof Float64Array && b instanceof Float64Array) {
    // Comparing bits takes no branch on NA.
    const [x, y] = [a, b].map((cells) => new Int32Array(cells.buffer, cells.byteOffset, cells.length * 2));
    for (let offset = 0; offset < a.length; offset++) {
      if (((x[2 * offset] ^ y[2 * offset]) | (x[2 * offset + 1] ^ y[2 * offset + 1])) === 0) continue;
      if (a[offset] !== b[offset] && !Object.is(a[offset], b[offset]) && visit(offset) === true) return true;
    }
  } else {
    for (let offset = 0; offset < a.length; offset++) {
      if (!Object.is(a[offset], b[offset]) && visit(offset) === true) return true;
    }
  }
  return false;
}

/** The offsets at which the arrays differ, unless there are more than `most`. */
export function fewDifferences(a: Cells | undefined, b: Cells | undefined, most: number): number[] | undefined {
  const offsets: number[] = [];
  return someDifference(a, b, (offset) => offsets.push(offset) > most) ? undefined : offsets;
}
