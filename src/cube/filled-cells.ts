// The cells of a space that hold a value, as rows.
import { type Dimension, ranksOf } from './dimension.ts';
import { type Cells, Layout } from './layout.ts';
import { pick, straightList } from './slot-lists.ts';
import type { Space } from './space.ts';
import { isNA } from './types.ts';

/** Short calls let V8 swap in optimised code early. */
const CALL_ROWS = 1 << 13;

/** The cells of the space at which some array holds a value. An array may go over the space several times. */
export function filledRows(size: number, arrays: readonly Cells[]): Int32Array {
  const isFilled = new Uint8Array(size);
  for (const cells of arrays) {
    for (let start = 0; start < cells.length; start += size) {
      if (cells instanceof Float64Array) {
        for (let from = 0; from < size; from += CALL_ROWS)
          markNumbers(isFilled.subarray(from, from + CALL_ROWS), cells, start + from);
      } else for (let index = 0; index < size; index++) isFilled[index] |= Number(!isNA(cells[start + index]));
    }
  }
  // Pages that are never written cost nothing.
  const rows = new Int32Array(size);
  let count = 0;
  for (let from = 0; from < size; from += CALL_ROWS)
    count = listMarked(isFilled, from, Math.min(from + CALL_ROWS, size), rows, count);
  return rows.subarray(0, count);
}

// Neither of these has a branch, which scattered NA would often mispredict.
function markNumbers(marks: Uint8Array, cells: Float64Array, first: number): void {
  for (let index = 0; index < marks.length; index++) {
    marks[index] |= Number(cells[first + index] >= -Number.MAX_VALUE);
  }
}

function listMarked(marks: Uint8Array, from: number, to: number, indexes: Int32Array, known: number): number {
  let count = known;
  for (let index = from; index < to; count += marks[index++]) indexes[count] = index;
  return count;
}

/** Where a dimension stands at each of some rising places in a space. `ranked` gives its rank among the values covered, and not its slot. */
export function slotsAt(space: Space, dimension: Dimension, places: Int32Array, ranked = false): Int32Array {
  const axis = space.courses.findIndex(({ dimensions }) => dimensions.includes(dimension));
  const course = space.courses[axis];
  const slots = course.slots[course.dimensions.indexOf(dimension)];
  const list = course.covered?.[course.dimensions.indexOf(dimension)] ?? slots;
  if (list.length === 1) return new Int32Array(places.length).fill(ranked ? 0 : list[0]);
  const byStep = !ranked
    ? slots
    : list === slots
      ? straightList(list.length).slice()
      : pick(ranksOf(dimension, list), slots);
  if (slots.length === places.length && slots.length === space.size) return byStep;
  const [found, stride] = [new Int32Array(places.length), new Layout(space.sizes).strides[axis]];
  for (let from = 0; from < places.length; from += CALL_ROWS) {
    stepsAt(places.subarray(from, from + CALL_ROWS), stride | 0, byStep, found.subarray(from, from + CALL_ROWS));
  }
  return found;
}

/** It divides only when a place has left the run of one step, or the round of all steps. */
function stepsAt(places: Int32Array, stride: number, byStep: Int32Array, found: Int32Array): void {
  const round = Math.imul(stride, byStep.length);
  for (let row = 0, start = 0, end = 0, value = 0; row < places.length; row++) {
    const place = places[row];
    if (place - start >= round) start = place - (place % round);
    if (stride === 1) value = byStep[place - start];
    else if (place >= end) {
      const step = ((place - start) / stride) | 0;
      value = byStep[step];
      end = start + Math.imul(step + 1, stride);
    }
    found[row] = value;
  }
}
