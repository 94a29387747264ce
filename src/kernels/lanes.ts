/** How an array's offset moves along one axis of a loop: by a constant step, or as a table says. */
export type Lane = number | Int32Array;

/** An array as a loop walks it. A cell's offset is `base` plus what each axis's lane adds. */
export interface Walk {
  base: number;
  lanes: Lane[];
}

/** The largest table that joining two short axes may produce. */
const JOINED_TABLE = 4096;
const SHORT_AXIS = 16;

export function laneOffset(lane: Lane, index: number): number {
  return typeof lane === 'number' ? lane * index : lane[index];
}

// A long loop stands in a function of its own, since V8 compiles the whole function around it, and all that it calls.

export function offsetsAt(lane: Lane, steps: Int32Array): Int32Array {
  const offsets = new Int32Array(steps.length);
  for (let at = 0; at < steps.length; at++) offsets[at] = laneOffset(lane, steps[at]);
  return offsets;
}

/** Writes the offsets of `count` steps, from `first` on, to `list` from `at` on. */
export function listOffsets(
  list: Int32Array,
  at: number,
  count: number,
  base: number,
  lane: Lane,
  first: number,
): void {
  for (let step = 0; step < count; step++) list[at + step] = base + laneOffset(lane, first + step);
}

function isSpaced(table: Int32Array, step: number): boolean {
  for (let at = 1; at < table.length; at++) if (table[at] - table[at - 1] !== step) return false;
  return true;
}

/** A walk along the given offsets per axis, with a step wherever they are evenly spaced. */
export function walkOf(base: number, offsets: readonly (Lane | undefined)[]): Walk {
  const walk: Walk = { base, lanes: [] };
  for (const table of offsets) {
    if (typeof table !== 'object' || table.length === 0) {
      walk.lanes.push(typeof table === 'number' ? table : 0);
      continue;
    }
    const step = table.length > 1 ? table[1] - table[0] : 0;
    const isEven = isSpaced(table, step);
    if (isEven) walk.base += table[0];
    walk.lanes.push(isEven ? step : table);
  }
  return walk;
}

/** The walk over the steps from `first` up to `past` of one axis. */
export function walkFrom({ base, lanes }: Walk, axis: number, first: number, past: number): Walk {
  const lane = lanes[axis];
  return typeof lane === 'number'
    ? { base: base + lane * first, lanes }
    : { base, lanes: lanes.with(axis, lane.subarray(first, past)) };
}

export function sameLanes(a: readonly Lane[], b: readonly Lane[]): boolean {
  return a.every((lane, axis) => {
    const other = b[axis];
    if (typeof lane === 'number' || typeof other === 'number') return lane === other;
    return lane === other || lane.every((offset, step) => offset === other[step]);
  });
}

export function sameWalk(a: Walk, b: Walk): boolean {
  return a.base === b.base && sameLanes(a.lanes, b.lanes);
}

function continues(inner: Lane, outer: Lane, innerSize: number): boolean {
  return typeof inner === 'number' && outer === inner * innerSize;
}

function join(inner: Lane, outer: Lane, innerSize: number, outerSize: number): Lane {
  if (continues(inner, outer, innerSize)) return inner;
  const table = new Int32Array(innerSize * outerSize);
  for (let at = 0; at < table.length; at++) {
    table[at] = laneOffset(inner, at % innerSize) + laneOffset(outer, Math.floor(at / innerSize));
  }
  return table;
}

/** Rewrites a loop, in place, to have few and long axes. The order of its cells does not change. */
export function simplify(sizes: number[], walks: readonly Walk[]): void {
  for (let axis = 0; axis + 1 < sizes.length; ) {
    const [inner, outer] = [sizes[axis], sizes[axis + 1]];
    const free = walks.every(({ lanes }) => continues(lanes[axis], lanes[axis + 1], inner));
    const short = axis === 0 && inner < SHORT_AXIS && inner * outer <= JOINED_TABLE;
    if (inner * outer >= 2 ** 31 || !(free || short || inner === 1 || outer === 1)) {
      axis++;
      continue;
    }
    for (const walk of walks) {
      const [first, second] = [walk.lanes[axis], walk.lanes[axis + 1]];
      if (inner === 1 || outer === 1) walk.base += laneOffset(inner === 1 ? first : second, 0);
      walk.lanes.splice(axis, 2, inner === 1 ? second : outer === 1 ? first : join(first, second, inner, outer));
    }
    sizes.splice(axis, 2, inner * outer);
  }
}

/** The offset of a walk at the `index`th combination of its axes from `fromAxis` on. */
export function offsetAt({ base, lanes }: Walk, sizes: readonly number[], index: number, fromAxis = 0): number {
  let offset = base;
  let rest = index;
  for (let axis = fromAxis; axis < sizes.length; axis++) {
    offset += laneOffset(lanes[axis], rest % sizes[axis]);
    rest = Math.floor(rest / sizes[axis]);
  }
  return offset;
}

export function product(sizes: readonly number[]): number {
  return sizes.reduce((cells, size) => cells * size, 1);
}
