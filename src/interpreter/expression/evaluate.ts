// Loops that evaluate an expression over a whole space: fused where that pays and is possible, by closures otherwise.

import type { Composite } from '../../cube/composite.ts';
import { type Dimension, unionOf } from '../../cube/dimension.ts';
import { type Cells, Layout, MAX_CELLS, MAX_TEXT_CELLS, textCells } from '../../cube/layout.ts';
import { isStraight, startsOf, trimmed } from '../../cube/slot-lists.ts';
import { type Coverage, Space, standingAt } from '../../cube/space.ts';
import { type Cell, INTEGER, NA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { fail } from '../../kernels/arithmetic.ts';
import { SHARED_CELLS } from '../../kernels/memory.ts';
import { isPresent, strict } from '../../kernels/operators.ts';
import { PARALLEL_CELLS } from '../../kernels/pool.ts';
import { type Operand, type SinkName, sinkFunction, sinks } from '../../kernels/sweep.ts';
import { atCurrentCell } from '../failure.ts';
import type { Session } from '../session.ts';
import { apply, contains, dimensionsOf, type Expr } from './expr.ts';
import { FUSED_CELLS, Fusion, fillFromTuples, type Index, isWorthFusing } from './fusion.ts';
import { type LoopOrder, spaceInOrder } from './loop-order.ts';
import { checkSkipped } from './skipped-cells.ts';
import { type RankFinder, stepFinder, stepsOf } from './table.ts';
import { isVoidable } from './voiding.ts';

const BESIDE = strict((value, other) => `${isPresent(other)} ? ${value} : NaN`);

export function checkSize(space: Space, most = MAX_CELLS): void {
  if (space.size <= most) return;
  const names = space.dimensions.map(({ name }) => name).join(', ');
  throw new DmlError(
    `this needs ${space.size.toLocaleString('en-US')} cells, and the limit is ${most.toLocaleString('en-US')}`,
    {
      fix: `LIMIT some of ${names} first.`,
    },
  );
}

/** Reads each cell by its closure, and names the cell at which a fault occurs. */
function readEach(session: Session, expr: Expr, space: Space, take: (value: Cell, index: number) => void): void {
  space.forEach(session.machine.pool, (index) => {
    try {
      take(expr.read(), index);
    } catch (error) {
      throw atCurrentCell(error, expr.dimensions);
    }
  });
}

/** An expression's cells in the order of the space. Unless it is given, the array is good until the epoch ends. */
export function tabulate(session: Session, expr: Expr, space: Space, into?: Float64Array): Cells {
  const isText = expr.type.kind === 'text';
  checkSize(space, isText ? MAX_TEXT_CELLS : MAX_CELLS);
  const cells = isText ? textCells(space.size) : (into ?? session.scratch(space.size));
  if (cells instanceof Float64Array && isWorthFusing(expr, space)) {
    if (tabulateTuples(session, expr, space, cells)) return cells;
    const loop = new Fusion(session, space);
    const text = loop.text(expr);
    // After a fault the closures go over it again, to name the cell.
    if (text !== undefined && !loop.run(text, 'store', cells, new Layout(space.sizes).whole)) return cells;
  }
  readEach(session, expr, space, (value, index) => {
    (cells as Cell[])[index] = value;
  });
  return cells;
}

/** As `tabulate` for each, where a cell is of use only if none of them is NA there. An error elsewhere does not count. */
export function tabulateTogether(session: Session, exprs: readonly Expr[], space: Space): Float64Array[] {
  return exprs.map((expr) => {
    try {
      return tabulate(session, expr, space) as Float64Array;
    } catch (error) {
      if (exprs.length === 1 || !isVoidable(error) || contains(expr, (part) => part.volatile)) throw error;
      const needed = exprs.reduce(
        (value, other) => (other === expr ? value : apply(BESIDE, expr.type, value, other)),
        expr,
      );
      return tabulate(session, needed, space) as Float64Array;
    }
  });
}

/** Where the tuples are few, a loop along them fills the array sooner than one over every cell. */
function tabulateTuples(session: Session, expr: Expr, space: Space, cells: Float64Array): boolean {
  const { support } = expr;
  const { courses, dimensions, sizes } = space;
  const moving = support?.bases.filter((base) => sizes[dimensions.indexOf(base)] > 1) ?? [];
  if (moving.length < 2 || courses.some((course) => course.composite || course.dimensions.length > 1)) return false;
  const lists = support?.bases.map((base) => courses[dimensions.indexOf(base)]?.slots[0]);
  if (!lists?.every(Boolean) || support?.prefersRectangle(lists, space.size)) return false;
  return fillFromTuples(session, expr, space, cells);
}

/** A numeric expression's cells as a loop over the space would find them: in place, if it only reads an array. */
export function operandOf(session: Session, expr: Expr, space: Space): Operand {
  const loop = new Fusion(session, space);
  const stored = space.size >= FUSED_CELLS && (expr.variable ?? expr.target?.variable);
  const operand = stored ? loop.soleOperand(expr.fuse?.(loop) ?? '') : undefined;
  return (
    operand ?? {
      cells: tabulate(session, expr, space) as Float64Array,
      base: 0,
      lanes: [...new Layout(space.sizes).strides],
    }
  );
}

/** The value of `dimension` under which each cell of a reduction counts: its own, or one that it is related to. */
export interface Grouping {
  readonly dimension: Dimension;
  /** Member-typed. */
  readonly member: Expr;
}

/** The order of a dense loop, as far as it goes along some dimensions. */
export function denseOrder({ machine }: Session, along: readonly Dimension[]): LoopOrder {
  return { along, memory: machine.memory };
}

/**
 * The cells in `cover`, less those outside `support` where leaving them out saves work. Unless an order is given, tuples
 * come in that of the support's bases.
 */
export function spaceOver(
  dimensions: readonly Dimension[],
  cover: Coverage,
  support: Composite | undefined,
  order?: LoopOrder | 'any',
): Space {
  const dense = Space.of(dimensions, cover);
  if (!support?.bases.every((base) => dimensions.includes(base))) return dense;
  const covered: Coverage = (dimension) => dense.courses[dimensions.indexOf(dimension)].slots[0];
  // Picking tuples takes a pass over all of them, which a narrow status inside FOR must not pay each time.
  if (support.prefersRectangle(support.bases.map(covered), dense.size)) return dense;
  return order && order !== 'any'
    ? spaceInOrder(dimensions, covered, support, order)
    : Space.of(dimensions, covered, [support], order === 'any');
}

/** Whether a cell counts under its own value of the dimension, and not under a related one. */
export function isOwn({ dimension, member }: Grouping): boolean {
  return member.dimensions.includes(dimension) && !contains(member, (part) => part.variable);
}

/** The slots of a member's one dimension at which it gives a value that has a step. */
function countedAmong(session: Session, slots: Int32Array, member: Expr, stepOf: RankFinder): Int32Array {
  const [dimension] = member.dimensions;
  const values = new Fusion(
    session,
    Space.of([dimension], () => slots),
  ).coordinateFrom(member)?.slots;
  const counted = new Int32Array(slots.length);
  let length = 0;
  for (let step = 0; step < slots.length; step++) {
    const value = values ? values[step] : (standingAt(dimension, slots[step], member.read) as number);
    if (stepOf(value) >= 0) counted[length++] = slots[step];
  }
  return length < slots.length ? trimmed(counted, length) : slots;
}

/** The cells that a reduction reads, and the cell of the result to which each goes. */
export class Grouped {
  readonly space: Space;
  /** For each course of the result: what gives a cell's slot or tuple on it, and where that stands. */
  private readonly axes: readonly {
    composite?: Composite;
    member: Expr;
    own: Int32Array;
    stepOf: RankFinder;
    stride: number;
  }[];

  /** `result` is over the groupings' dimensions. With `skipsNA`, cells that are sure to be NA are left out. */
  constructor(
    session: Session,
    expr: Expr,
    private readonly groupings: readonly Grouping[],
    readonly result: Space,
    skipsNA: boolean,
    anyOrder = false,
  ) {
    checkSize(result);
    const { strides } = new Layout(result.sizes);
    const kept = new Map<Dimension, Int32Array>();
    const related: { member: Expr; stepOf: RankFinder }[] = [];
    this.axes = result.courses.map((course, axis) => {
      const { dimensions, covered = course.slots, composite } = course;
      const grouping = groupings.find(({ dimension }) => dimension === dimensions[0]) as Grouping;
      const own = course.tuples ?? course.slots[0];
      const entry = { composite, member: grouping.member, own, stepOf: stepFinder(course), stride: strides[axis] };
      if (isOwn(grouping)) for (const [base, dimension] of dimensions.entries()) kept.set(dimension, covered[base]);
      else related.push(entry);
      return entry;
    });
    const cover: Coverage = (dimension) => {
      let slots = kept.get(dimension) ?? dimension.status;
      for (const { member, stepOf } of related) {
        if (member.dimensions.length !== 1 || member.dimensions[0] !== dimension) continue;
        slots = countedAmong(session, slots, member, stepOf);
      }
      return slots;
    };
    const dimensions = unionOf(expr.dimensions, dimensionsOf(groupings.map(({ member }) => member)));
    // A program may change where a qualifier leads.
    const support = contains(expr, (part) => part.volatile) ? expr.support?.steady : expr.support;
    const folded = dimensions.filter((dimension) => !kept.has(dimension));
    this.space = spaceOver(
      dimensions,
      cover,
      skipsNA ? support : undefined,
      anyOrder ? 'any' : denseOrder(session, folded),
    );
    checkSkipped(session, expr, this.space);
  }

  /** The result's cell for the dimensions' current values, or -1 if they belong to none. */
  currentGroup(): number {
    let offset = 0;
    for (const { composite, member, stepOf, stride } of this.axes) {
      const step = stepOf(composite ? composite.current : (member.read() as number));
      if (step < 0) return -1;
      offset += step * stride;
    }
    return offset;
  }

  /** Where the result's cell is at each step of a loop over the space. It is undefined if some step has none. */
  indexes(loop: Fusion): Index[] | undefined {
    const indexes: Index[] = [];
    for (const { composite, member, own, stepOf, stride } of this.axes) {
      const coordinate = composite ? loop.tuplesOf(composite) : loop.coordinateFrom(member);
      if (!coordinate) return undefined;
      indexes.push({ axis: coordinate.axis, slots: stepsOf(coordinate.slots, own, stepOf), stride });
    }
    return indexes.some(({ slots }) => !isStraight(slots) && slots.includes(-1)) ? undefined : indexes;
  }

  /** `currentGroup` for each cell of the space. */
  groups(session: Session): Float64Array {
    const fuse = (loop: Fusion): string | undefined => {
      const indexes = this.indexes(loop);
      const offsets = session.scratch(this.result.size);
      for (let offset = 0; offset < offsets.length; offset++) offsets[offset] = offset;
      return indexes && loop.operand(offsets, indexes);
    };
    const dimensions = dimensionsOf(this.groupings.map(({ member }) => member));
    const group: Expr = { type: INTEGER, dimensions, parts: [], read: () => this.currentGroup(), fuse };
    return tabulate(session, group, this.space) as Float64Array;
  }
}

const sinkFunctions = new Map<SinkName, ReturnType<typeof sinkFunction>>();

export function joinOf(sink: SinkName): ReturnType<typeof sinkFunction> {
  const join = sinkFunctions.get(sink) ?? sinkFunction(sink);
  sinkFunctions.set(sink, join);
  return join;
}

/** Folds a numeric expression into the cells of `result`. A cell that met no value is NA. */
export function reduce(
  session: Session,
  expr: Expr,
  groupings: readonly Grouping[],
  result: Space,
  sink: SinkName,
): Float64Array {
  return reduceTogether(session, expr, groupings, result, [sink])[0];
}

/** As `reduce`, into one array for each sink. A cell that must be read by its closure is read once. */
export function reduceTogether(
  session: Session,
  expr: Expr,
  groupings: readonly Grouping[],
  result: Space,
  names: readonly SinkName[],
  skipsNA = names.every((sink) => sink.endsWith('OfPresent')),
): Float64Array[] {
  const rounds = names.some((sink) => sink.startsWith('sum')) && expr.type.kind !== 'boolean';
  const grouped = new Grouped(session, expr, groupings, result, skipsNA, !rounds);
  // Other threads can help only with an array that is large enough to be shared.
  const room = Math.max(result.size, grouped.space.size >= PARALLEL_CELLS ? SHARED_CELLS : 0);
  const arrays = names.map((sink) => session.scratch(room, sinks[sink].start).subarray(0, result.size));
  if (!reduceFused(session, expr, grouped, arrays, names)) {
    const joins = names.map(joinOf);
    for (const [index, sink] of names.entries()) arrays[index].fill(sinks[sink].start);
    readEach(session, expr, grouped.space, (value) => {
      const group = grouped.currentGroup();
      if (group < 0) return;
      for (let index = 0; index < joins.length; index++) {
        arrays[index][group] = joins[index](arrays[index][group], value as number);
      }
    });
  }
  for (const [index, sink] of names.entries()) settle(arrays[index], sinks[sink].start);
  return arrays;
}

/** A cell that still holds `start` becomes NA. Such cells may be scattered, so they cost no branch. */
function settle(cells: Float64Array, start: number): void {
  const blanks = Float64Array.of(0, NA);
  const isSum = Object.is(start, -0);
  for (let index = 0; index < cells.length; index++) {
    const cell = cells[index];
    const untouched = isSum ? +(1 / cell < -Number.MAX_VALUE) & +(cell >= 0) : +(cell >= start) & +(cell <= start);
    cells[index] = cell + blanks[untouched];
    if (Math.abs(cells[index]) > Number.MAX_VALUE) fail('overflow');
  }
}

function reduceFused(
  session: Session,
  expr: Expr,
  grouped: Grouped,
  arrays: readonly Float64Array[],
  names: readonly SinkName[],
): boolean {
  if (!isWorthFusing(expr, grouped.space)) return false;
  const loop = new Fusion(session, grouped.space);
  const indexes = grouped.indexes(loop);
  if (!indexes) return false;
  const text = loop.text(expr);
  if (text === undefined) return false;
  const walk = loop.walk(indexes);
  return names.every((sink, index) => !loop.run(text, sink, arrays[index], walk));
}

/** Each group has two bins, for its cells with no NA and for the rest. The first two are for cells of no group. */
function binsOf(groups: Float64Array, columns: readonly Float64Array[]): Int32Array {
  const bins = new Int32Array(groups.length);
  for (let index = 0; index < bins.length; index++) bins[index] = 2 * groups[index] + 2;
  for (const column of columns) {
    for (let index = 0; index < bins.length; index++) bins[index] |= +(column[index] >= -Number.MAX_VALUE) ^ 1;
  }
  return bins;
}

function dealt(column: Float64Array, bins: Int32Array, next: Int32Array, list: Float64Array): Float64Array {
  for (let index = 0; index < bins.length; index++) list[next[bins[index]]++] = column[index];
  return list;
}

/**
 * A statistic that needs all of a group's values at hand. It gets one list for each expression, which it may reorder,
 * of the cells at which none is NA. A group is NA if it has no such cell or, without `skipsNA`, if it has another.
 */
export function reduceLists(
  session: Session,
  exprs: readonly Expr[],
  grouped: Grouped,
  skipsNA: boolean,
  statistic: (...lists: Float64Array[]) => number,
): Float64Array {
  const columns = tabulateTogether(session, exprs, grouped.space);
  const cells = session.scratch(grouped.result.size);
  const bins = binsOf(grouped.groups(session), columns);
  const starts = startsOf(bins, bins.length, cells.length * 2 + 2).subarray(1);
  const lists = columns.map((column) => dealt(column, bins, starts.slice(), session.scratch(column.length)));
  for (let group = 0; group < cells.length; group++) {
    const [from, to, end] = [starts[2 * group + 2], starts[2 * group + 3], starts[2 * group + 4]];
    const isKnown = from < to && (skipsNA || to === end);
    cells[group] = isKnown ? statistic(...lists.map((list) => list.subarray(from, to))) : NA;
    session.machine.pool.poll();
  }
  settle(cells, NA);
  return cells;
}
