// What the kernels that go up or down a hierarchy share. One axis of their loop holds the hierarchy's nodes. Each
// combination of steps on the other axes is a column, and columns are independent, so a chunk is a run of columns.
import type { Finding, Kernel } from './kernel.ts';
import { laneOffset, offsetAt, product, simplify } from './lanes.ts';
import { isShared } from './memory.ts';
import { PARALLEL_CELLS, type Pool } from './pool.ts';
import type { Operand } from './sweep.ts';

/** The children of `parents[p]` are `children[firstChild[p]]` up to `children[firstChild[p + 1]]`. */
export interface Branches {
  /** In the order in which they are worked on. */
  readonly parents: Int32Array;
  readonly firstChild: Int32Array;
  readonly children: Int32Array;
}

/** A loop whose `axis` holds the nodes. The branches name nodes by their step on that axis. */
export interface Passage extends Branches {
  readonly sizes: readonly number[];
  readonly axis: number;
}

/** An array as a chunk sees it: a cell's offset is its column's plus its node's. */
export interface Tile {
  readonly cells: Float64Array;
  readonly columns: Int32Array;
  readonly parents: Int32Array;
  readonly children: Int32Array;
}

/** Works on a run of parents for a run of the chunk's columns. */
export type Loop = (fromParent: number, toParent: number, from: number, to: number) => void;

/** Short calls let V8 swap in optimised code early. */
const CALL_CELLS = 2048;
const CHUNK_CELLS = 1 << 16;
const MOST_COLUMNS = 2048;
/** Where neighbouring columns are neighbours in memory, shorter runs than this defeat the prefetcher. */
const LONG_RUN = 512;
/** Where a column's nodes are neighbours in memory, this many columns go down the hierarchy together. */
export const COLUMN_GROUP = 4;
const SPECIALISED_CELLS = 1 << 20;

export function columnCount({ sizes, axis }: Passage): number {
  return product(sizes.filter((_, other) => other !== axis));
}

/** Whether a column's nodes lie closer together in memory than neighbouring columns do. */
function nodesAreAdjacent({ sizes, axis }: Passage): boolean {
  return product(sizes.slice(0, axis)) < COLUMN_GROUP;
}

function chunkColumns(passage: Passage): number {
  const wanted = Math.max(CHUNK_CELLS / passage.children.length, nodesAreAdjacent(passage) ? 1 : LONG_RUN);
  const columns = Math.min(wanted, MOST_COLUMNS, columnCount(passage) / 4);
  return Math.max(1, Math.ceil(columns / COLUMN_GROUP)) * COLUMN_GROUP;
}

function cellCount(passage: Passage): number {
  return columnCount(passage) * passage.children.length;
}

/** Hands a kernel its arrays one chunk at a time. */
export class Tiling {
  /** The columns of a chunk. */
  readonly width: number;
  private readonly movers: ((from: number, count: number) => void)[] = [];
  private readonly tiles = new Map<Operand, Tile>();

  readonly columns: number;
  /** The job is long enough to repay compiling code for it alone. */
  readonly isLong: boolean;

  constructor(private readonly passage: Passage) {
    this.width = chunkColumns(passage);
    this.columns = columnCount(passage);
    this.isLong = cellCount(passage) >= SPECIALISED_CELLS;
  }

  tile(operand: Operand): Tile {
    const known = this.tiles.get(operand);
    if (known) return known;
    const { axis, parents, children } = this.passage;
    const sizes = [...this.passage.sizes.toSpliced(axis, 1), 1];
    const walk = { base: operand.base, lanes: [...operand.lanes.toSpliced(axis, 1), 0] };
    simplify(sizes, [walk]);
    const columns = new Int32Array(this.width);
    const [lane] = walk.lanes;
    this.movers.push((from, count) => {
      for (let at = 0; at < count; ) {
        const base = offsetAt(walk, sizes, Math.floor((from + at) / sizes[0]), 1);
        const first = (from + at) % sizes[0];
        const run = Math.min(sizes[0] - first, count - at);
        if (typeof lane === 'number')
          for (let step = 0; step < run; step++) columns[at + step] = base + (first + step) * lane;
        else for (let step = 0; step < run; step++) columns[at + step] = base + lane[first + step];
        at += run;
      }
      // A last group that is not full repeats its last column.
      columns.fill(columns[count - 1], count, count + COLUMN_GROUP);
    });
    const offsets = (steps: Int32Array): Int32Array => {
      const found = new Int32Array(steps.length);
      for (let at = 0; at < steps.length; at++) found[at] = laneOffset(operand.lanes[axis], steps[at]);
      return found;
    };
    const tile = { cells: operand.cells, columns, parents: offsets(parents), children: offsets(children) };
    this.tiles.set(operand, tile);
    return tile;
  }

  /** Points every tile at a chunk, and takes its columns through all the parents, in the order that suits the cache. */
  visit(chunk: number, loop: Loop): void {
    const firstColumn = chunk * this.width;
    const count = Math.min(this.width, this.columns - firstColumn) | 0;
    for (const move of this.movers) move(firstColumn, count);
    const { parents, children } = this.passage;
    const span = nodesAreAdjacent(this.passage) ? Math.min(COLUMN_GROUP, count) : count;
    const batch = Math.ceil((CALL_CELLS * parents.length) / (span * (children.length + 1))) | 0;
    for (let from = 0; from < count; from += span) {
      for (let parent = 0; parent < parents.length; parent += batch) {
        loop(parent, Math.min(parent + batch, parents.length), from, Math.min(from + span, count));
      }
    }
  }
}

/** Runs a kernel over a passage. `written` are the arrays that it writes. */
export function runPassage<Job extends Passage, Found extends Finding>(
  pool: Pool,
  kernel: Kernel<Job, Found>,
  job: Job,
  written: readonly Operand[],
): Found[] {
  if (job.parents.length === 0 || columnCount(job) === 0) return [];
  const parallel = cellCount(job) >= PARALLEL_CELLS && written.every(({ cells }) => isShared(cells));
  return pool.run(kernel, job, Math.ceil(columnCount(job) / chunkColumns(job)), parallel);
}
