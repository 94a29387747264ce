// The cells in status at which some measure is not NA, as rows or as columns. A sparse measure costs only its tuples.

import type { Dimension } from '../../cube/dimension.ts';
import { cellsAt, filledRows, slotsAt } from '../../cube/filled-cells.ts';
import type { Cells } from '../../cube/layout.ts';
import { inStatus, type Space } from '../../cube/space.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { claimHeap } from '../../kernels/heap.ts';
import type { Columns, Row } from '../api.ts';
import { tabulate } from '../expression/evaluate.ts';
import { dimensionsOf, type Expr } from '../expression/expr.ts';
import { toValue } from '../host-values.ts';
import type { Session } from '../session.ts';
import { rowSpace } from '../tables/rows.ts';
import { asNumbers, axisOf, BOXED_BYTES } from './arrays.ts';

const ROW_BYTES = 64;

const keyOf = ({ name }: Dimension): string => name.toLowerCase();

class Filled {
  readonly dimensions: readonly Dimension[];
  /** By measure, its cells over the whole space. */
  readonly cells: readonly Cells[];
  /** The places in the space at which some measure has a value. */
  readonly places: Int32Array;
  private readonly space: Space;

  constructor(session: Session, measures: ReadonlyMap<string, Expr>) {
    const exprs = [...measures.values()];
    if (exprs.length === 0) throw new DmlError('give at least one expression');
    this.dimensions = dimensionsOf(exprs);
    const clash = this.dimensions.find((dimension) => {
      const expr = measures.get(keyOf(dimension));
      return expr && !(expr.type === dimension.type && expr.parts.length === 0 && !expr.variable);
    });
    if (clash) throw new DmlError(`${keyOf(clash)} is the name of a dimension's column, and cannot name a measure too`);
    this.space = rowSpace(session, exprs, { keys: this.dimensions, cover: inStatus });
    this.cells = exprs.map((expr) => tabulate(session, expr, this.space));
    this.places = filledRows(this.space.size, this.cells);
  }

  /** For each place, where the dimension's value stands in its status. */
  indexesAlong(dimension: Dimension): Int32Array {
    return slotsAt(this.space, dimension, this.places, true);
  }
}

export function rowsOf(session: Session, measures: ReadonlyMap<string, Expr>): Row[] {
  const filled = new Filled(session, measures);
  const { dimensions, places } = filled;
  claimHeap(places.length * (ROW_BYTES + dimensions.length * 8 + measures.size * BOXED_BYTES));
  // A key that a row already has is set as data, even if it is __proto__.
  const blank: Row = Object.fromEntries([...dimensions.map(keyOf), ...measures.keys()].map((key) => [key, null]));
  const rows = Array.from({ length: places.length }, () => ({ ...blank }));
  for (const dimension of dimensions) {
    const [key, { values }, indexes] = [keyOf(dimension), axisOf(dimension), filled.indexesAlong(dimension)];
    for (let row = 0; row < rows.length; row++) rows[row][key] = values[indexes[row]];
  }
  for (const [index, [key, { type }]] of [...measures].entries()) {
    const cells = filled.cells[index];
    for (let row = 0; row < rows.length; row++) rows[row][key] = toValue(cells[places[row]], type);
  }
  return rows;
}

export function columnsOf(session: Session, measures: ReadonlyMap<string, Expr>): Columns {
  const filled = new Filled(session, new Map([...measures].map(([key, expr]) => [key, asNumbers(expr)])));
  const { dimensions, places } = filled;
  const keys = dimensions.map((dimension) => {
    return [keyOf(dimension), { values: axisOf(dimension).values, indexes: filled.indexesAlong(dimension) }];
  });
  const values = [...measures.keys()].map((key, index) => {
    return [key, cellsAt(filled.cells[index] as Float64Array, places, session.machine.memory.forCaller(places.length))];
  });
  return { count: places.length, keys: Object.fromEntries(keys), values: Object.fromEntries(values) };
}
