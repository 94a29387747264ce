// The cells in status as one array, first dimension fastest: out of an expression, and into a target.
import type { Dimension } from '../../cube/dimension.ts';
import { type Cells, MAX_TEXT_CELLS, textCells } from '../../cube/layout.ts';
import { Space } from '../../cube/space.ts';
import { type DataType, DECIMAL, NA_TYPE } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { claimHeap } from '../../kernels/heap.ts';
import type { Axis, Evaluation, Value } from '../api.ts';
import { assignment } from '../assignment.ts';
import { convert, toDecimal } from '../expression/convert.ts';
import { checkSize, tabulate } from '../expression/evaluate.ts';
import type { Expr } from '../expression/expr.ts';
import { Table } from '../expression/table.ts';
import { cellOf, toValue, typeOfValue, unfit } from '../host-values.ts';
import type { Session } from '../session.ts';

/** A number beside nulls in a plain array takes a place and a box. */
export const BOXED_BYTES = 24;

export function axisOf(dimension: Dimension): Axis {
  return { name: dimension.name, values: Array.from(dimension.status, (slot) => dimension.label(slot)) };
}

export function valuesOf(session: Session, expr: Expr): Evaluation {
  const space = Space.of(expr.dimensions);
  checkSize(space, MAX_TEXT_CELLS);
  claimHeap(space.size * BOXED_BYTES);
  const isNumber = expr.type.kind === 'number';
  const cells = tabulate(session, isNumber ? toDecimal(expr) : expr, space);
  const values = new Array<Value>(cells.length);
  for (let index = 0; index < values.length; index++)
    values[index] = toValue(cells[index], isNumber ? DECIMAL : expr.type);
  return { dimensions: expr.dimensions.map(axisOf), values };
}

/** The numbers that a typed array is to hold. Yes and no are 1 and 0. */
export function asNumbers(expr: Expr): Expr {
  if (['number', 'boolean', 'na'].includes(expr.type.kind)) return toDecimal(expr);
  throw new DmlError('a typed array holds only numbers, and this expression gives none', {
    fix: 'The methods evaluate and rows take every type.',
  });
}

export function arrayOf(session: Session, expr: Expr): Evaluation<Float64Array> {
  const space = Space.of(expr.dimensions);
  checkSize(space);
  const values = session.machine.memory.forCaller(space.size);
  tabulate(session, asNumbers(expr), space, values);
  return { dimensions: expr.dimensions.map(axisOf), values };
}

/** A copy that every thread can read. */
function numbersIn(session: Session, values: Float64Array): Float64Array {
  const cells = session.scratch(values.length);
  cells.set(values);
  for (let index = 0; index < cells.length; index++) {
    if (Math.abs(cells[index]) > Number.MAX_VALUE) throw unfit(cells[index], `the value at index ${index}`);
  }
  return cells;
}

function cellsIn(session: Session, values: ArrayLike<Value>): [DataType, Cells] {
  const isTyped = ArrayBuffer.isView(values) && typeof values[0] === 'number';
  if (isTyped) return [DECIMAL, numbersIn(session, values as Float64Array)];
  let type = NA_TYPE;
  for (let index = 0; index < values.length; index++) {
    const own = typeOfValue(values[index]);
    if (type === NA_TYPE && own) type = own;
    if (own === type || own === NA_TYPE) continue;
    throw unfit(values[index], `the value at index ${index}`, own && 'is not of the same type as those before it');
  }
  const cells: Cells = type.kind === 'text' ? textCells(values.length) : session.scratch(values.length);
  for (let index = 0; index < values.length; index++) cells[index] = cellOf(values[index]);
  return [type, cells];
}

/** Does what an assignment would, so each value is converted, rounded and checked in the same way. */
export function storeArray(session: Session, destination: Expr, values: ArrayLike<Value>): void {
  if (!destination.target?.variable) throw new DmlError('values can be stored only in a variable or a relation');
  const { dimensions } = destination;
  const space = Space.of(dimensions);
  if (typeof values !== 'object') throw unfit(values, 'what is to be stored', 'is not a list');
  if (values?.length !== space.size) {
    const shape = dimensions.map(({ name, status }) => `${status.length} of ${name}`).join(' x ') || 'no dimensions';
    throw new DmlError(`expected a list of ${space.size} values (${shape}), but found ${values?.length ?? 'none'}`);
  }
  const [type, cells] = cellsIn(session, values);
  const table = new Table(space, cells);
  const source: Expr = { type, dimensions, parts: [], read: () => table.read(), fuse: (loop) => table.fuse(loop) };
  assignment(session, destination, convert(session, source, destination.type))();
}
