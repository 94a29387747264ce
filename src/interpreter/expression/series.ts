// A function whose cell depends on a stretch of a series. A fused loop gets all its cells from one pass. Single reads
// work out their own cell, until they have cost as much as a table of many would: so a loop of any shape, FOR included,
// stays linear, and an assignment to the function's own operand sees each cell that it has stored.
import type { Composite } from '../../cube/composite.ts';
import { cellName, type Dimension, unionOf } from '../../cube/dimension.ts';
import { Layout } from '../../cube/layout.ts';
import { projectionOf } from '../../cube/projection.ts';
import { distinct, sameOrder, without } from '../../cube/slot-lists.ts';
import { type Coverage, inStatus, Space } from '../../cube/space.ts';
import { type Cell, type DataType, isNA, NA } from '../../cube/types.ts';
import { DmlError, Interruption } from '../../errors/dml-error.ts';
import { Fault } from '../../kernels/arithmetic.ts';
import { type Recipe, runSeries } from '../../kernels/series.ts';
import type { Operand } from '../../kernels/sweep.ts';
import { Flaw } from '../../planning/flaw.ts';
import type { Session } from '../session.ts';
import { checkSize, operandOf, spaceOver, tabulate } from './evaluate.ts';
import { contains, dimensionsOf, type Expr } from './expr.ts';
import { Freshness } from './freshness.ts';
import type { Fusion } from './fusion.ts';
import { Table } from './table.ts';
import type { Runs, Track } from './track.ts';

export interface SeriesMethod {
  /** Fills `results` from one series of each operand. */
  run(results: Float64Array, series: readonly Float64Array[]): void;
  /** The same as `run`, for all threads. */
  readonly recipe?: Recipe;
  /** The positions that one depends on. By default it is all up to itself. */
  span?(position: number): readonly [from: number, to: number];
}

export interface SeriesPlan {
  readonly type: DataType;
  readonly operands: readonly Expr[];
  readonly track: Track;
  /** A series that is all NA gives all NA. */
  readonly keepsNA: boolean;
  /** The function is NA where one of them is. */
  readonly settings?: readonly Expr[];
  method(...settings: number[]): SeriesMethod;
}

/** The ranks on the track from `first` to `last` are wanted, and need those from `from` up to `to`. */
interface Stretch {
  readonly first: number;
  readonly last: number;
  readonly from: number;
  readonly to: number;
}

/** A cell read by its closure costs about this many cells of a table. */
const CLOSURE_COST = 8;

class Series {
  readonly dimensions: readonly Dimension[];
  readonly support: Composite | undefined;
  private readonly along: Dimension;
  private readonly others: readonly Dimension[];
  private readonly freshness: Freshness;
  private readonly settings: readonly Expr[];
  private values: number[] = [];
  private method: SeriesMethod | undefined;
  private runs!: Runs;
  private kept: { table: Table; stretch: Stretch } | undefined;
  /** Releases the table that outlasts its statement. */
  private held: (() => void) | undefined;
  /** The cost of all that was computed since the operands last changed, and the epoch in which they had. */
  private spent = 0;
  private since = 0;
  /** What the last table for single reads was built for, so that the same is not tried twice. */
  private tried: number | undefined;
  private buffer = new Float64Array(0);

  constructor(
    private readonly session: Session,
    private readonly plan: SeriesPlan,
  ) {
    this.along = plan.track.dimension;
    this.dimensions = unionOf(dimensionsOf(plan.operands), [this.along]);
    this.others = this.dimensions.filter((dimension) => dimension !== this.along);
    this.support = plan.keepsNA ? projectionOf(plan.operands[0].support, (base) => base !== this.along) : undefined;
    this.freshness = new Freshness(session, plan.operands);
    this.settings = plan.settings ?? [];
  }

  read(): Cell {
    if (!this.refresh()) return NA;
    const rank = this.runs.rankOf(this.along.current);
    if (rank < 0 || this.others.some(({ current }) => current < 0)) return NA;
    if (!this.holdsCurrent(rank)) this.widen();
    return this.kept && this.holdsCurrent(rank) ? this.kept.table.read() : this.readAlone(rank);
  }

  fuse(loop: Fusion): string | undefined {
    const stretch = this.stretchFor(loop);
    if (!stretch) return undefined;
    const { kept } = this;
    const holds = kept && kept.stretch.first <= stretch.first && stretch.last <= kept.stretch.last;
    if (holds && !this.others.some((dimension) => kept.table.missesIn(loop, dimension))) return kept.table.fuse(loop);
    const cover = coverageOf(loop);
    const whole = this.stretch(0, this.runs.slots.length - 1);
    const repeated = this.spent >= this.sizeOf(cover, whole);
    this.spent += this.sizeOf(cover, stretch);
    return this.keep(cover, repeated ? whole : stretch).fuse(loop);
  }

  /** Writes straight to the target, if the loop visits just the cells that a table would hold. */
  pour(loop: Fusion, open: () => Operand): boolean {
    const { courses } = loop.space;
    const plain = courses.length === this.dimensions.length && courses.every(({ composite }) => !composite);
    if (!plain || this.support || !courses.every(({ dimensions }) => this.dimensions.includes(dimensions[0])))
      return false;
    const stretch = this.stretchFor(loop);
    const recipe = this.method?.recipe;
    const { slots } = loop.coordinateOf(this.along);
    if (!stretch || !recipe || !sameOrder(slots, this.slotsIn(stretch))) return false;
    this.runRecipe(recipe, loop.space, stretch, open);
    return true;
  }

  /** Forgets what no longer holds. Returns whether the function has any value under the present settings. */
  private refresh(): boolean {
    const { settings, plan } = this;
    const runs = plan.track.runs();
    const resets = !this.method || settings.some(({ read }, index) => read() !== this.values[index]);
    if (resets) {
      this.method = undefined;
      this.values = settings.map(({ read }) => read() as number);
      if (!this.values.some(isNA)) this.method = plan.method(...this.values);
    }
    if (this.freshness.changed() || resets || runs !== this.runs) {
      this.forget();
      this.runs = runs;
      this.since = this.session.epoch;
      this.tried = undefined;
      this.spent = 0;
    }
    return this.method !== undefined;
  }

  private stretch(first: number, last: number): Stretch {
    const { runs } = this;
    const spanAt = (rank: number): readonly number[] => {
      const run = runs.runAt(rank);
      const start = runs.starts[run];
      const [from, to] = this.method?.span?.(rank - start) ?? [0, rank - start + 1];
      return [start + from, Math.min(start + to, runs.starts[run + 1])];
    };
    const span = spanAt(first);
    return { first, last, from: span[0], to: (first === last ? span : spanAt(last))[1] };
  }

  /** What the loop needs, or undefined if it must go cell by cell. */
  private stretchFor(loop: Fusion): Stretch | undefined {
    const { operands, track } = this.plan;
    const steering = [...dimensionsOf(this.settings), ...track.steering];
    if (!steering.every((dimension) => loop.coordinateOf(dimension).slots.every((slot) => slot === dimension.current)))
      return undefined;
    if ([...this.settings, ...track.parts].some((part) => loop.readsWritten(part)) || !this.refresh()) return undefined;
    const [first, last] = this.runs.reachOf(loop.coordinateOf(this.along).slots);
    if (last < 0) return undefined;
    const stretch = this.stretch(first, last);
    const overlaps = (expr: Expr): boolean =>
      loop.readsWritten(expr) && loop.overlaps(expr, this.spaceOf(coverageOf(loop), stretch));
    return operands.some(overlaps) ? undefined : stretch;
  }

  private holdsCurrent(rank: number): boolean {
    const { kept } = this;
    if (!kept || rank < kept.stretch.first || rank > kept.stretch.last) return false;
    return !this.others.some((dimension) => kept.table.misses(dimension, dimension.current));
  }

  /** Builds a table of all values, or else of the status, once single reads have paid for it. */
  private widen(): void {
    // Two reads of such an operand differ, so all cells of a statement must come from one.
    const eager = this.spent === 0 && this.plan.operands.some((expr) => contains(expr, (part) => part.volatile));
    if ((this.spent === 0 && !eager) || this.tried === EVERYTHING) return;
    const whole = this.stretch(0, this.runs.slots.length - 1);
    const statuses = this.others.reduce((sum, { statusVersion }) => sum + statusVersion, 0);
    const all = this.spent >= this.sizeOf(everything, whole);
    if (!all && (statuses === this.tried || (!eager && this.spent < this.sizeOf(inStatus, whole)))) return;
    this.tried = all ? EVERYTHING : statuses;
    this.spent += this.sizeOf(inStatus, whole);
    try {
      this.keep(all ? everything : inStatus, whole);
    } catch (error) {
      // The cell at fault may be one that is never read.
      if (error instanceof Interruption || !(error instanceof DmlError || error instanceof Fault)) throw error;
    }
  }

  /** At most how many cells a table would have. */
  private sizeOf(cover: Coverage, { from, to }: Stretch): number {
    const { support } = this;
    let [dense, sparse] = [to - from, 1];
    for (const dimension of this.others) {
      if (support?.bases.includes(dimension)) sparse *= cover(dimension).length;
      else dense *= cover(dimension).length;
    }
    return dense * (support ? Math.min(sparse, support.weight) : 1);
  }

  private readAlone(rank: number): number {
    const { along, runs, plan } = this;
    const { from, to } = this.stretch(rank, rank);
    const count = to - from;
    const length = count * (plan.operands.length + 1);
    // A program among the operands may come back here, so the buffer is taken while it is in use.
    const buffer = this.buffer.length >= length ? this.buffer : new Float64Array(length * 2);
    this.buffer = NO_CELLS;
    this.spent += count * CLOSURE_COST;
    const before = along.current;
    try {
      const series = plan.operands.map(({ read }, index) => {
        const values = buffer.subarray((index + 1) * count, (index + 2) * count);
        for (let step = 0; step < count; step++) {
          along.current = runs.slots[from + step];
          values[step] = read() as number;
        }
        return values;
      });
      this.runMethod(buffer.subarray(0, count), series, from);
      return buffer[rank - from];
    } finally {
      along.current = before;
      this.buffer = buffer;
    }
  }

  /** The other dimensions stand at the series, which starts at rank `from`. */
  private runMethod(results: Float64Array, series: readonly Float64Array[], from: number): void {
    try {
      this.method?.run(results, series);
    } catch (flaw) {
      if (!(flaw instanceof Flaw)) throw flaw;
      const slots = this.dimensions.map((one) =>
        one === this.along ? this.runs.slots[from + flaw.index] : one.current,
      );
      throw new DmlError(cellName(`${flaw.message} at `, this.dimensions, slots));
    }
  }

  /** The kernel takes its series as they lie. Any other method needs each in one piece. */
  private spaceOf(cover: Coverage, stretch: Stretch): Space {
    const { along } = this;
    const slots = this.slotsIn(stretch);
    const dimensions = this.method?.recipe ? this.dimensions : [along, ...this.others];
    return spaceOver(dimensions, (dimension) => (dimension === along ? slots : cover(dimension)), this.support);
  }

  private slotsIn({ from, to }: Stretch): Int32Array {
    const { slots } = this.runs;
    return to - from === slots.length ? slots : slots.subarray(from, to);
  }

  private startsIn({ first, last, from, to }: Stretch): Int32Array {
    const { runs } = this;
    const starts = runs.starts.subarray(runs.runAt(first), runs.runAt(last) + 2);
    return starts.map((start) => Math.min(Math.max(start, from), to) - from);
  }

  private runRecipe(recipe: Recipe, space: Space, stretch: Stretch, target: () => Operand): void {
    const { session } = this;
    const axis = space.courses.findIndex(({ dimensions }) => dimensions[0] === this.along);
    const source = operandOf(session, this.plan.operands[0], space);
    runSeries(session.machine.pool, recipe, space.sizes, axis, this.startsIn(stretch), [source, target()]);
  }

  private fill(cells: Float64Array, space: Space, stretch: Stretch): void {
    const { session } = this;
    if (this.method?.recipe) {
      this.runRecipe(this.method.recipe, space, stretch, () => ({
        cells,
        base: 0,
        lanes: new Layout(space.sizes).whole.lanes,
      }));
      return;
    }
    const columns = this.plan.operands.map((expr) => tabulate(session, expr, space) as Float64Array);
    const starts = this.startsIn(stretch);
    new Space(space.courses.slice(1)).forEach(session.machine.pool, (index) => {
      for (let run = 1; run < starts.length; run++) {
        const cut = (array: Float64Array): Float64Array =>
          array.subarray(index * space.sizes[0] + starts[run - 1], index * space.sizes[0] + starts[run]);
        this.runMethod(cut(cells), columns.map(cut), stretch.from + starts[run - 1]);
      }
    });
  }

  private keep(cover: Coverage, stretch: Stretch): Table {
    const { session } = this;
    const space = this.spaceOf(cover, stretch);
    checkSize(space);
    const cells = session.machine.memory.allocate(space.size);
    const table = new Table(space, cells);
    const release = (): void => {
      if (this.kept?.table === table) [this.kept, this.tried] = [undefined, undefined];
      session.machine.memory.release(cells);
    };
    // A table that an earlier statement could have used will probably serve a later one. Only one such is kept.
    const lasts = this.since !== session.epoch;
    this.forget();
    if (lasts) this.held = session.hold(release);
    else session.defer(release);
    this.fill(cells, space, stretch);
    this.kept = { table, stretch };
    return table;
  }

  private forget(): void {
    this.kept = undefined;
    // A loop of this statement may have the table among its operands.
    if (this.held) this.session.defer(this.held);
    this.held = undefined;
  }
}

const EVERYTHING = -1;
const NO_CELLS = new Float64Array(0);
const everything: Coverage = ({ members }) => members.order;

/** The values that a loop visits, each once. */
function coverageOf(loop: Fusion): Coverage {
  return (dimension) => {
    const { slots } = loop.coordinateOf(dimension);
    const { status } = dimension;
    if (slots === status) return slots;
    // A composite remembers which tuples are in a list that it has just seen.
    const visited = distinct(dimension, [slots]);
    return visited.length === status.length && without(dimension, visited, status).length === 0 ? status : visited;
  };
}

export function alongSeries(session: Session, plan: SeriesPlan): Expr {
  const series = new Series(session, plan);
  const read = (): Cell => series.read();
  const parts = [...plan.operands, ...(plan.settings ?? []), ...plan.track.parts];
  return {
    type: plan.type,
    dimensions: unionOf(series.dimensions, dimensionsOf(parts)),
    parts,
    support: series.support,
    read,
    fuse: (loop) => series.fuse(loop),
    pour(loop, open) {
      // A copy of this expression that reads in another way has other cells.
      return this.read === read && series.pour(loop, open);
    },
  };
}
