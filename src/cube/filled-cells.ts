// The cells of a space that hold a value, as rows.
import { unrolled } from '../kernels/unrolled.ts';
import { type Dimension, ranksOf } from './dimension.ts';
import { type Cells, Layout } from './layout.ts';
import { isStraight, pick, straightList } from './slot-lists.ts';
import type { Space } from './space.ts';
import { isNA } from './types.ts';

// Neither of these has a branch, which scattered NA would often mispredict.
const markNumbers = unrolled<[marks: Float64Array, cells: Float64Array]>({
  parameters: 'marks, cells',
  reads: `const mark# = marks[@] + +(cells[@] >= ${-Number.MAX_VALUE});`,
  writes: 'marks[@] = mark#;',
});

const listFrom = unrolled<[cells: Float64Array, least: number, offset: number, rows: Int32Array]>({
  parameters: 'cells, least, offset, rows',
  reads: 'const passes# = +(cells[@] >= least);',
  writes: 'rows[count] = offset + @; count = (count + passes#) | 0;',
});

const BLOCK_ROWS = 1 << 13;

/** The cells of the space at which some array holds a value. An array may go over the space several times. */
export function filledRows(size: number, arrays: readonly Cells[]): Int32Array {
  // Pages that are never written cost nothing.
  const rows = new Int32Array(size);
  const [only] = arrays;
  if (arrays.length === 1 && only instanceof Float64Array && only.length === size) {
    const count = listFrom(size, only, -Number.MAX_VALUE, 0, rows);
    return count === size ? straightList(size) : rows.subarray(0, count);
  }
  const marks = new Float64Array(Math.min(size, BLOCK_ROWS));
  let count = 0;
  for (let from = 0; from < size; from += BLOCK_ROWS) {
    const length = Math.min(BLOCK_ROWS, size - from);
    marks.fill(0);
    for (const cells of arrays) {
      for (let start = from; start < cells.length; start += size) {
        if (cells instanceof Float64Array) markNumbers(length, marks, cells.subarray(start));
        else for (let index = 0; index < length; index++) marks[index] += Number(!isNA(cells[start + index]));
      }
    }
    count += listFrom(length, marks, 0.5, from, rows.subarray(count));
  }
  return rows.subarray(0, count);
}

/** The cells at some places. */
export function cellsAt(
  cells: Float64Array,
  places: Int32Array,
  found: Float64Array = new Float64Array(places.length),
): Float64Array {
  if (isStraight(places)) found.set(cells.subarray(0, places.length));
  else gather(places.length, cells, places, found);
  return found;
}

/** The inverse of `cellsAt`. */
export function putCells(cells: Float64Array, places: Int32Array, values: Float64Array): void {
  for (let index = 0; index < places.length; index++) cells[places[index]] = values[index];
}

// It is not the loop of `pick`, so that V8 sees one kind of array in each.
const gather = unrolled<[cells: Float64Array, places: Int32Array, found: Float64Array]>({
  parameters: 'cells, places, found',
  reads: 'const value# = cells[places[@]];',
  writes: 'found[@] = value#;',
});

/** Where a dimension stands at each of some rising places in a space. `ranked` gives its rank among the values covered, and not its slot. */
export function slotsAt(space: Space, dimension: Dimension, places: Int32Array, ranked = false): Int32Array {
  const axis = space.courses.findIndex(({ dimensions }) => dimensions.includes(dimension));
  const course = space.courses[axis];
  const slots = course.slots[course.dimensions.indexOf(dimension)];
  const list = course.covered?.[course.dimensions.indexOf(dimension)] ?? slots;
  if (list.length === 1) return ranked ? new Int32Array(places.length) : new Int32Array(places.length).fill(list[0]);
  const byStep = !ranked
    ? slots
    : list === slots
      ? straightList(list.length).slice()
      : pick(ranksOf(dimension, list), slots);
  if (slots.length === places.length && slots.length === space.size) return byStep;
  const [found, stride] = [new Int32Array(places.length), new Layout(space.sizes).strides[axis]];
  if ((space.size / stride) * LONG_STRETCH <= places.length) fillStretches(places, stride, byStep, found);
  else stepsAt(places.length, places, 1 / stride, 1 / (stride * byStep.length), byStep, found);
  return found;
}

/** Finding the end of the places at one step, and filling them, costs as much as this many places one by one. */
const LONG_STRETCH = 64;

function fillStretches(places: Int32Array, stride: number, byStep: Int32Array, found: Int32Array): void {
  for (let row = 0; row < places.length; ) {
    const [first, line] = [row, Math.floor(places[row] / stride)];
    for (let past = Math.min(row + stride, places.length); row < past; ) {
      const middle = (row + past) >>> 1;
      if (places[middle] < (line + 1) * stride) row = middle + 1;
      else past = middle;
    }
    found.fill(byStep[line % byStep.length], first, row);
  }
}

/** It multiplies where it would divide. The half keeps a product from being rounded past a whole number. */
const stepsAt = unrolled<
  [places: Int32Array, perStep: number, perRound: number, byStep: Int32Array, found: Int32Array]
>({
  parameters: 'places, perStep, perRound, byStep, found',
  reads: `const place# = places[@] + 0.5,
    value# = byStep[(((place# * perStep) | 0) - Math.imul((place# * perRound) | 0, byStep.length)) | 0];`,
  writes: 'found[@] = value#;',
});
