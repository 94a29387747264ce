// What the kernels that go up or down a hierarchy share. One axis of their loop holds the hierarchy's nodes. Each
// combination of steps on the other axes is a column, and columns are independent, so a chunk is a run of columns.
import type { Finding, Kernel } from './kernel.ts';
import { listOffsets, offsetAt, offsetsAt, product, simplify, type Walk } from './lanes.ts';
import { isShared } from './memory.ts';
import { PARALLEL_CELLS, type Pool } from './pool.ts';
import { WRITTEN_OUT } from './siblings.ts';
import type { Operand } from './sweep.ts';
import { reused, type TripPlan, Trips } from './trips.ts';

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
interface Tile {
  readonly cells: Float64Array;
  readonly columns: Int32Array;
  readonly parents: Int32Array;
  readonly children: Int32Array;
}

/** Text for the offset of an operand's column `at`. */
export type ColumnText = (operand: string) => string;

export interface TilingPlan extends Omit<TripPlan, 'textOf'> {
  textOf(variant: number, columnOf: ColumnText): string;
}

/** An operand's walk along the columns. */
interface Columns extends Walk {
  readonly sizes: number[];
}

/** Works on the parents from `first` up to `past`, which are of one kind, for a run of the chunk's columns. */
export type Loop = (kind: number, first: number, past: number, from: number, to: number) => void;

const CHUNK_CELLS = 1 << 16;
/** Where neighbouring columns are neighbours in memory, shorter runs than this defeat the prefetcher. */
const MOST_COLUMNS = 2048;
/** Where a column's nodes are neighbours in memory, this many columns go through the hierarchy together. */
const COLUMN_GROUP = 16;
/** This many cells repay compiling a loop for them alone. */
const SPECIALISED_CELLS = 1 << 20;

function columnCount({ sizes, axis }: Passage): number {
  let count = 1;
  for (let other = 0; other < sizes.length; other++) if (other !== axis) count *= sizes[other];
  return count;
}

/** Whether a column's nodes lie closer together in memory than neighbouring columns do. */
function nodesAreAdjacent({ sizes, axis }: Passage): boolean {
  return product(sizes.slice(0, axis)) < 8;
}

function chunkColumns(passage: Passage): number {
  const [columns, cells] = [columnCount(passage), cellCount(passage)];
  const wanted = nodesAreAdjacent(passage) ? Math.max((CHUNK_CELLS * columns) / cells, COLUMN_GROUP) : MOST_COLUMNS;
  return Math.ceil(Math.min(wanted, MOST_COLUMNS, cells < PARALLEL_CELLS ? columns : columns / 8));
}

function cellCount(passage: Passage): number {
  return columnCount(passage) * passage.children.length;
}

function familySizes({ firstChild }: Passage): Int32Array {
  const counts = new Int32Array(WRITTEN_OUT + 2);
  for (let at = 1; at < firstChild.length; at++)
    counts[Math.min(firstChild[at] - firstChild[at - 1], WRITTEN_OUT + 1)]++;
  return counts;
}

function columnsOf({ sizes, axis }: Passage, { base, lanes }: Operand): Columns {
  const columns = { sizes: [...sizes.toSpliced(axis, 1), 1], base, lanes: [...lanes.toSpliced(axis, 1), 0] };
  simplify(columns.sizes, [columns]);
  return columns;
}

const isRun = ({ lanes }: Columns): boolean => lanes.length === 1 && lanes[0] === 1;

function addTo(sums: Int32Array, offsets: Int32Array, shift: number): void {
  for (let at = 0; at < offsets.length; at++) sums[at] = offsets[at] + shift;
}

/** Points a tile at the `count` columns from `from` on. */
type Mover = (from: number, count: number) => void;

function tableMover({ columns }: Tile, walk: Columns): Mover {
  const [{ sizes }, [lane]] = [walk, walk.lanes];
  return (from, count) => {
    for (let at = 0; at < count; ) {
      const base = offsetAt(walk, sizes, Math.floor((from + at) / sizes[0]), 1);
      const first = (from + at) % sizes[0];
      const run = Math.min(sizes[0] - first, count - at);
      listOffsets(columns, at, run, base, lane, first);
      at += run;
    }
  };
}

/** The nodes' offsets take in that of the chunk's first column. */
function runMover(tile: Tile, { base }: Columns, passage: Passage): Mover {
  const [parents, children] = [
    tile.parents.slice(0, passage.parents.length),
    tile.children.slice(0, passage.children.length),
  ];
  return (from) => {
    addTo(tile.parents, parents, base + from);
    addTo(tile.children, children, base + from);
  };
}

/** A thread works on one passage at a time, so these serve them all. */
let workshop: ReturnType<typeof makeWorkshop> | undefined;

function makeWorkshop() {
  const [folds, shares] = [new Float64Array(MOST_COLUMNS), new Float64Array(MOST_COLUMNS)];
  return {
    /** For generated code: `folds` and `shares` by column, and the others to choose without a branch. */
    scratch: {
      folds,
      shares,
      picks: new Float64Array(2),
      zeros: Float64Array.of(-0, 0),
      blanks: Float64Array.of(Number.NaN, 0),
    },
    columnTables: [] as Int32Array[],
  };
}

/** Hands a kernel its arrays one chunk at a time. */
export class Tiling {
  /** The columns of a chunk. */
  readonly width: number;
  private readonly columns: number;
  private readonly workshop = workshop ?? makeWorkshop();
  private readonly movers: Mover[] = [];
  private readonly tiles = new Map<Operand, Tile>();
  /** How many families there are of each size. */
  private families: Int32Array | undefined;

  constructor(private readonly passage: Passage) {
    workshop = this.workshop;
    this.width = chunkColumns(passage);
    this.columns = columnCount(passage);
  }

  get isHuge(): boolean {
    return cellCount(this.passage) >= SPECIALISED_CELLS * 16;
  }

  get isLarge(): boolean {
    return cellCount(this.passage) >= SPECIALISED_CELLS;
  }

  /** Whether the families of one size are small enough to write out, and hold enough cells to repay `effort` compiles. */
  isCommon(size: number, effort = 1): boolean {
    if (!this.isLarge || size > WRITTEN_OUT) return false;
    this.families ??= familySizes(this.passage);
    return this.families[size] * size * this.columns >= (SPECIALISED_CELLS / 2) * effort;
  }

  /** A kernel's loops. Their text knows the operand `weight` as `weights`, `weightParents` and `weightChildren`. */
  trips(operands: Readonly<Record<string, Operand | undefined>>, plan: TilingPlan): Trips {
    // Where the columns lie one after another in every array, a loop needs no table of them.
    const areRuns = this.isLarge && Object.values(operands).every((own) => !own || isRun(columnsOf(this.passage, own)));
    const columnOf: ColumnText = (name) => (areRuns ? 'at' : `${name}Columns[at]`);
    const bindings: Record<string, unknown> = { ...this.workshop.scratch, ...plan.bindings };
    bindings.firstChild = reused('firstChild', this.passage.firstChild);
    for (const [name, operand] of Object.entries(operands)) {
      const tile = operand && this.tile(operand, name, areRuns);
      [bindings[`${name}s`], bindings[`${name}Columns`]] = [tile?.cells, tile?.columns];
      [bindings[`${name}Parents`], bindings[`${name}Children`]] = [tile?.parents, tile?.children];
    }
    return new Trips({
      key: `${plan.key} ${areRuns}`,
      bindings,
      repays: plan.repays,
      textOf: (variant) => plan.textOf(variant, columnOf),
    });
  }

  private tile(operand: Operand, name: string, asRun: boolean): Tile {
    const known = this.tiles.get(operand);
    if (known) return known;
    const { axis, parents, children } = this.passage;
    const walk = columnsOf(this.passage, operand);
    const { columnTables } = this.workshop;
    columnTables[this.tiles.size] ??= new Int32Array(MOST_COLUMNS);
    const tile = {
      cells: operand.cells,
      columns: columnTables[this.tiles.size],
      parents: reused(`${name}Parents`, offsetsAt(operand.lanes[axis], parents)),
      children: reused(`${name}Children`, offsetsAt(operand.lanes[axis], children)),
    };
    this.movers.push(asRun ? runMover(tile, walk, this.passage) : tableMover(tile, walk));
    this.tiles.set(operand, tile);
    return tile;
  }

  /**
   * Returns what points every tile at a chunk, and takes its columns through all the parents, in the order that suits
   * the cache. Neighbouring parents of one kind go to `loop` together.
   */
  visitor(kindOf: (parent: number, size: number) => number, loop: Loop): (chunk: number) => void {
    const { firstChild, parents } = this.passage;
    const [starts, kinds]: number[][] = [[], []];
    for (let parent = 0; parent < parents.length; parent++) {
      const kind = kindOf(parent, firstChild[parent + 1] - firstChild[parent]);
      if (kind === kinds[kinds.length - 1]) continue;
      starts.push(parent);
      kinds.push(kind);
    }
    starts.push(parents.length);
    const span = nodesAreAdjacent(this.passage) ? COLUMN_GROUP : this.width;
    return (chunk) => {
      const firstColumn = chunk * this.width;
      const count = Math.min(this.width, this.columns - firstColumn) | 0;
      for (const move of this.movers) move(firstColumn, count);
      for (let from = 0; from < count; from += span) {
        const to = Math.min(from + span, count);
        for (let run = 0; run < kinds.length; run++) loop(kinds[run], starts[run], starts[run + 1], from, to);
      }
    };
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
