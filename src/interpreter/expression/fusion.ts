// Turns an expression into one loop over a space. Each array that the loop reads becomes an operand with an offset per
// step of each axis, which covers status, broadcasting, qualifiers and shifts alike. A part that has no text of its
// own, but varies less than the loop does, is read by its closure once per value and joins as an array.
import { Composite } from '../../cube/composite.ts';
import { type Dimension, ranksOf } from '../../cube/dimension.ts';
import { Layout, type Region } from '../../cube/layout.ts';
import { distinct, isStraight } from '../../cube/slot-lists.ts';
import { type Course, Space } from '../../cube/space.ts';
import { NA } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import type { Store } from '../../kernels/cascade.ts';
import { Formula, type Voiders } from '../../kernels/formula.ts';
import { type Lane, type Walk, walkOf } from '../../kernels/lanes.ts';
import type { Operator } from '../../kernels/operators.ts';
import { type Operand, runSweep, type SinkName, type SweepFault } from '../../kernels/sweep.ts';
import { unlessFault, unlessRefused } from '../failure.ts';
import type { Session } from '../session.ts';
import { contains, type Expr } from './expr.ts';
import { checkSkipped } from './skipped-cells.ts';
import { stepFinder, stepsOf, Table } from './table.ts';

/** A smaller loop is over before code could be generated for it. */
export const FUSED_CELLS = 1000;

const PLANNED_CELLS = 32;
const MOST_SPREAD_CELLS = 1 << 26;

/** Whether a loop over the space repays generating it. */
export function isWorthFusing(expr: Expr, { size }: Space): boolean {
  return size >= FUSED_CELLS || (size >= PLANNED_CELLS && contains(expr, (part) => part.planAhead));
}

/** The axis of a coordinate that does not move. */
const FIXED = -1;

/** Where a dimension stands at each step of one axis of the loop. -1 stands for no value. */
export interface Coordinate {
  readonly axis: number;
  readonly slots: Int32Array;
}

/** A coordinate, as the index along one axis of an array. */
export interface Index extends Coordinate {
  readonly stride: number;
}

/** The cells of a variable that a loop visits. */
export interface Location {
  readonly variable: Variable;
  readonly indexes: readonly Index[];
}

export class Fusion {
  /** Set once an operand may read a cell that the loop writes at another step. */
  recurrent = false;
  /** Where the loop writes, if that is a variable. Set it before asking for any text. */
  written: Location | undefined;
  /** Variables that other stores in the same loop write. Their cells cannot be read ahead either. */
  alsoWritten: ReadonlySet<Variable | undefined> | undefined;
  private readonly coordinates = new Map<Dimension, Coordinate>();
  private readonly operands: Operand[] = [];
  private readonly constants: number[] = [];
  private readonly masks: (Coordinate & { readonly text: string })[] = [];
  private readonly found: { composite: Composite; columns: readonly Int32Array[]; slots: Int32Array }[] = [];
  private readonly formula = new Formula();

  constructor(
    private readonly session: Session,
    readonly space: Space,
  ) {
    space.courses.forEach(({ dimensions, slots }, axis) => {
      for (const [index, dimension] of dimensions.entries()) {
        this.coordinates.set(dimension, { axis: slots[index].length === 1 ? FIXED : axis, slots: slots[index] });
      }
    });
  }

  coordinateOf(dimension: Dimension): Coordinate {
    return this.coordinates.get(dimension) ?? { axis: FIXED, slots: Int32Array.of(dimension.current) };
  }

  /** The values that a dimension takes in the loop, each once. Along a composite, it may list some that it does not take. */
  slotsOf(dimension: Dimension): Int32Array {
    const { axis, slots } = this.coordinateOf(dimension);
    const { dimensions, slots: own, composite, covered } = this.space.courses[axis] ?? {};
    const base = dimensions?.indexOf(dimension) ?? -1;
    if (own?.[base] !== slots) return distinct(dimension, [slots]);
    if (!composite || !covered) return dimensions?.length === 1 ? slots : distinct(dimension, [slots]);
    const counts = composite.isAnswer ? undefined : composite.countsOf(base);
    return counts ? covered[base].filter((slot) => counts[slot] > 0) : covered[base];
  }

  /** The text of an expression, or undefined if the loop must go by closures. */
  text(expr: Expr): string | undefined {
    if (expr.type.kind === 'text' || contains(expr, (part) => part.volatile)) return undefined;
    const axes = this.axesOf(expr);
    const cells = axes.reduce((count, axis) => count * this.space.sizes[axis], 1);
    const cheap = axes.length === 0 || (axes.length === 1 && cells * 256 <= this.space.size && expr.parts.length > 0);
    if (cheap) return this.tabulated(expr, axes) ?? expr.fuse?.(this);
    return expr.fuse?.(this) ?? this.spread(expr) ?? (cells < this.space.size ? this.tabulated(expr, axes) : undefined);
  }

  apply(operator: Operator, parts: readonly Expr[], voiders: Voiders): string | undefined {
    const texts: string[] = [];
    for (const part of parts) {
      // Where a function over many cells fails, only closures can tell whether a cell needs it.
      const text = voiders.length > 0 ? unlessFault(() => this.text(part)) : this.text(part);
      if (text === undefined) return undefined;
      texts.push(text);
    }
    return this.formula.applyInLoop(operator, texts, voiders);
  }

  join(operator: Operator, texts: readonly string[]): string {
    return this.formula.applyInLoop(operator, texts);
  }

  /** The coordinate that a member-typed expression gives, if it moves along one axis at most. */
  coordinateFrom(member: Expr): Coordinate | undefined {
    const axes = this.axesOf(member);
    if (member.isCurrent) return this.coordinateOf(member.dimensions[0]);
    if (axes.length > 1) return undefined;
    const slots = this.ahead(member, () => this.slotsInBulk(member, axes[0]) ?? slotsIn(this.valuesOf(member, axes)));
    return slots && { axis: axes[0] ?? FIXED, slots };
  }

  /** Along a long dimension, a shift or a relation is too slow to read value by value. */
  private slotsInBulk(member: Expr, axis: number | undefined): Int32Array | undefined {
    const [dimension] = member.dimensions;
    if (axis === undefined || member.dimensions.length > 1) return undefined;
    const { slots } = this.coordinateOf(dimension);
    if (slots.length > dimension.slotCount * 2) return undefined;
    if (member.atSlots) return member.atSlots(slots);
    if (!member.variable || !isStraight(slots)) return undefined;
    const loop = new Fusion(
      this.session,
      Space.of([dimension], () => slots),
    );
    const operand = loop.soleOperand(member.fuse?.(loop) ?? '');
    return operand?.lanes[0] === 1
      ? slotsIn(operand.cells.subarray(operand.base, operand.base + slots.length))
      : undefined;
  }

  /** Runs `inner` with some dimensions at other coordinates. */
  moved<Result>(moves: ReadonlyMap<Dimension, Coordinate>, inner: () => Result): Result {
    const before = [...moves.keys()].map((dimension) => [dimension, this.coordinateOf(dimension)] as const);
    for (const [dimension, coordinate] of moves) this.coordinates.set(dimension, coordinate);
    const result = inner();
    for (const [dimension, coordinate] of before) this.coordinates.set(dimension, coordinate);
    return result;
  }

  /** `text`, but NA at each step where one of the coordinates has no value. */
  masked(text: string, coordinates: Iterable<Coordinate>): string {
    let result = text;
    for (const { axis, slots } of coordinates) {
      if (isStraight(slots) || !slots.includes(-1)) continue;
      result = axis === FIXED ? 'NaN' : `(${this.maskOf(axis, slots)} === 1 ? ${result} : NaN)`;
    }
    return result;
  }

  /** A qualifier and the variable inside it ask for the same mask, which the loop then reads once. */
  private maskOf(axis: number, slots: Int32Array): string {
    const known = this.masks.find((mask) => mask.axis === axis && mask.slots === slots);
    if (known) return known.text;
    const mask = this.session.scratch(slots.length);
    for (let step = 0; step < slots.length; step++) mask[step] = Number(slots[step] >= 0);
    const text = this.along(mask, [axis]);
    this.masks.push({ axis, slots, text });
    return text;
  }

  /** The text for an array's cell at the indexes. It is NA where an index is -1. */
  operand(cells: Float64Array, indexes: readonly Index[]): string {
    if (cells.length === 0) return 'NaN';
    return this.masked(this.add({ cells, ...this.walk(indexes) }), indexes);
  }

  /** The cells of a variable at the present coordinates, if each of its axes moves along one axis of the loop. */
  locate(variable: Variable): Location | undefined {
    const { strides } = variable.fit();
    const indexes: Index[] = [];
    for (const [index, axis] of variable.axes.entries()) {
      const coordinate = axis instanceof Composite ? this.tuplesOf(axis) : this.coordinateOf(axis);
      if (!coordinate) return undefined;
      indexes.push({ ...coordinate, stride: strides[index] });
    }
    return { variable, indexes };
  }

  read(variable: Variable): string | undefined {
    const location = this.locate(variable);
    if (!location) return undefined;
    if (variable === this.written?.variable && !isSafe(location, this.written)) {
      if (!variable.cells) return undefined;
      this.recurrent = true;
    }
    return variable.cells ? this.operand(variable.cells as Float64Array, location.indexes) : 'NaN';
  }

  /** Whether an expression, read ahead over another space, might read a cell that this loop writes. */
  overlaps(expr: Expr, space: Space): boolean {
    const probe = new Fusion(this.session, space);
    // No step of that space is one of this loop, so only cells that are never written are safe.
    probe.written = this.written && {
      ...this.written,
      indexes: this.written.indexes.map((index) => ({ ...index, axis: NA })),
    };
    return probe.text(expr) === undefined || probe.recurrent;
  }

  /** The array that a text reads, if it does nothing else. */
  soleOperand(text: string): Operand | undefined {
    return text === 'x0' ? this.operands[0] : undefined;
  }

  walk(indexes: readonly Index[]): Walk {
    let base = 0;
    const tables: (Lane | undefined)[] = this.space.sizes.map(() => undefined);
    for (const { axis, slots, stride } of indexes) {
      if (axis === FIXED) {
        base += Math.max(slots[0], 0) * stride;
        continue;
      }
      if (isStraight(slots) && indexes.filter((index) => index.axis === axis).length === 1) {
        tables[axis] = stride;
        continue;
      }
      tables[axis] ??= new Int32Array(slots.length);
      addOffsets(tables[axis] as Int32Array, slots, stride);
    }
    return walkOf(base, tables);
  }

  regionOf({ variable, indexes }: Location): Region {
    return { ...this.walk(indexes), layout: variable.layout, sizes: this.space.sizes };
  }

  /** What the loop does at each cell. */
  store(expression: string, cells: Float64Array, { base, lanes }: Walk): Store {
    const { operands, constants, formula } = this;
    return {
      target: { cells, base, lanes: [...lanes] },
      declarations: formula.declarations,
      operands,
      constants,
      expression,
    };
  }

  /** Runs the loop. A sweep rearranges its walks, so it gets copies. */
  run(expression: string, sink: SinkName, cells: Float64Array, walk: Walk): SweepFault | undefined {
    const { space, recurrent } = this;
    return runSweep(this.session.machine.pool, {
      ...this.store(expression, cells, walk),
      operands: this.operands.map((operand) => ({ ...operand, lanes: [...operand.lanes] })),
      sizes: [...space.sizes],
      sink,
      recurrent,
    });
  }

  private add(operand: Operand): string {
    return `x${this.operands.push(operand) - 1}`;
  }

  /** An operand that holds one cell for each combination of steps on the axes. */
  private along(cells: Float64Array, axes: readonly number[]): string {
    const lanes = this.space.sizes.map(() => 0);
    let stride = 1;
    for (const axis of axes) [lanes[axis], stride] = [stride, stride * this.space.sizes[axis]];
    return this.add({ cells, base: 0, lanes });
  }

  private axesOf({ dimensions }: Expr): number[] {
    const axes = new Set(dimensions.map((dimension) => this.coordinateOf(dimension).axis));
    return [...axes].filter((axis) => axis !== FIXED).sort((a, b) => a - b);
  }

  /** Where a composite stands, if its bases move along one axis at most. */
  tuplesOf(composite: Composite): Coordinate | undefined {
    const coordinates = composite.bases.map((base) => this.coordinateOf(base));
    const moving = new Set(coordinates.map(({ axis }) => axis).filter((axis) => axis !== FIXED));
    if (moving.size > 1) return undefined;
    const [axis = FIXED] = moving;
    const course: Course | undefined = this.space.courses[axis];
    if (course?.composite === composite && coordinates.every(({ slots }, base) => slots === course.slots[base])) {
      return { axis, slots: course.tuples as Int32Array };
    }
    const length = axis === FIXED ? 1 : this.space.sizes[axis];
    const columns = coordinates.map((own) =>
      own.axis === FIXED ? new Int32Array(length).fill(own.slots[0]) : own.slots,
    );
    const known = this.found.find(
      (one) => one.composite === composite && one.columns.every((column, base) => column === columns[base]),
    );
    if (known) return { axis, slots: known.slots };
    const slots = composite.findAll(columns);
    this.found.push({ composite, columns, slots });
    return { axis, slots };
  }

  /** Sparse cells whose bases move along several axes of the loop join it as a dense table. */
  private spread(expr: Expr): string | undefined {
    const { session, written } = this;
    const { support, dimensions } = expr;
    if (!support || !(expr.variable || expr.prepare) || expr.type.dimension) return undefined;
    const axes = new Set(support.bases.map((base) => this.coordinateOf(base).axis).filter((axis) => axis !== FIXED));
    if (axes.size < 2 || (written && contains(expr, ({ variable }) => variable === written.variable))) return undefined;
    if (this.readsWritten(expr)) return undefined;
    const space = Space.of(dimensions, (dimension) => this.slotsOf(dimension));
    if (space.size > Math.min(this.space.size, MOST_SPREAD_CELLS) || space.size === 0) return undefined;
    const cells = session.scratch(space.size);
    return fillFromTuples(session, expr, space, cells) ? new Table(space, cells).fuse(this) : undefined;
  }

  private tabulated(expr: Expr, axes: readonly number[]): string | undefined {
    const values = this.ahead(expr, () => this.valuesOf(expr, axes));
    if (!values) return undefined;
    return axes.length > 0 ? this.along(values, axes) : `k${this.constants.push(values[0]) - 1}`;
  }

  /** Reads ahead of the loop. It gives up if the loop would change what is read, and on an error, which the loop may never come to. */
  private ahead<Result>(expr: Expr, read: () => Result): Result | undefined {
    if (contains(expr, (part) => part.volatile) || this.readsWritten(expr)) return undefined;
    return unlessRefused(read);
  }

  /** An expression's value at each combination of steps on the axes. */
  private valuesOf(expr: Expr, axes: readonly number[]): Float64Array {
    if (expr.constant) return Float64Array.of(expr.read() as number);
    const courses = [FIXED, ...axes].map((axis): Course => {
      const dimensions = expr.dimensions.filter((dimension) => this.coordinateOf(dimension).axis === axis);
      return { dimensions, slots: dimensions.map((dimension) => this.coordinateOf(dimension).slots) };
    });
    // Along tuples, a dimension takes each of its values many times.
    const [lone] = axes.length === 1 && courses[1].dimensions.length === 1 ? courses[1].dimensions : [];
    const repeated = lone && courses[1].slots[0].length > lone.slotCount * 2 ? courses[1].slots[0] : undefined;
    if (repeated) courses[1] = { dimensions: [lone], slots: [this.slotsOf(lone)] };
    const space = new Space(courses.filter(({ dimensions }) => dimensions.length > 0));
    const values = this.session.scratch(space.size);
    space.forEach(this.session.machine.pool, (index) => {
      values[index] = expr.dimensions.some(({ current }) => current < 0) ? NA : (expr.read() as number);
    });
    if (!repeated) return values;
    const [ranks, spread] = [ranksOf(lone, courses[1].slots[0]), this.session.scratch(repeated.length)];
    for (let step = 0; step < spread.length; step++)
      spread[step] = repeated[step] < 0 ? NA : values[ranks[repeated[step]]];
    return spread;
  }

  /** What is computed for the whole statement is computed before any store, so it does not count. Stored cells do. */
  readsWritten(expr: Expr): boolean {
    if (!this.written || (expr.prepare && !expr.target)) return false;
    if (this.alsoWritten?.has(expr.variable)) return true;
    return expr.variable === this.written.variable || expr.parts.some((part) => this.readsWritten(part));
  }
}

function slotsIn(values: Float64Array): Int32Array {
  const slots = new Int32Array(values.length);
  for (let step = 0; step < slots.length; step++) slots[step] = values[step] >= 0 ? values[step] : -1;
  return slots;
}

/** Fills the cells of a rectangle by a loop along the tuples of the expression's support. It fails if that cannot be fused. */
export function fillFromTuples(session: Session, expr: Expr, space: Space, cells: Float64Array): boolean {
  const { courses, dimensions } = space;
  const cover = (dimension: Dimension): Int32Array => courses[dimensions.indexOf(dimension)].slots[0];
  const loop = new Fusion(session, Space.of(dimensions, cover, [expr.support as Composite], true));
  checkSkipped(session, expr, loop.space);
  const text = loop.space.size > 0 ? loop.text(expr) : 'NaN';
  if (text === undefined) return false;
  const { strides } = new Layout(space.sizes);
  const indexes = courses.map((course, at): Index => {
    const { axis, slots } = loop.coordinateOf(dimensions[at]);
    return { axis, slots: stepsOf(slots, course.slots[0], stepFinder(course)), stride: strides[at] };
  });
  return !loop.run(text, 'store', session.machine.transfer(cells, NA), loop.walk(indexes));
}

/** Whether each step reads only the cell that it writes itself, or cells that no step writes. */
function isSafe(read: Location, written: Location): boolean {
  const pairs = read.indexes.map((index, axis) => [index, written.indexes[axis]]);
  const same = ([a, b]: Index[]): boolean =>
    a.axis === b.axis && (a.slots === b.slots || a.slots.every((slot, step) => slot === b.slots[step]));
  const apart = ([a, b]: Index[]): boolean => {
    const taken = new Set(b.slots);
    return a.slots.every((slot) => !taken.has(slot));
  };
  return pairs.every(same) || pairs.some((pair) => !same(pair) && apart(pair));
}

function addOffsets(table: Int32Array, slots: Int32Array, stride: number): void {
  for (let step = 0; step < slots.length; step++) table[step] += Math.max(slots[step], 0) * stride;
}
