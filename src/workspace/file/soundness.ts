// A file whose checksums hold may still come from another program. What the engine would trust is checked as it is read.
import { LATEST_DAY } from '../../cube/calendar.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { lastDayOf, periodOf } from '../../cube/periods.ts';
import { TimeDimension } from '../../cube/time-dimension.ts';
import { type Cell, type DataType, isNA } from '../../cube/types.ts';
import { Damage } from './frames.ts';

export function checkPositions(positions: Int32Array, { size, name }: Dimension): Int32Array {
  for (let at = 0; at < positions.length; at++) {
    if (positions[at] < 0 || positions[at] >= size) throw new Damage(`it refers to a value that ${name} lacks`);
  }
  return positions;
}

function testOf({ kind, dimension }: DataType): (cell: Cell) => boolean {
  if (kind === 'text') return (cell) => typeof cell === 'string';
  if (kind === 'date') return (cell) => typeof cell === 'number' && Math.abs(cell) < 2 * LATEST_DAY;
  if (dimension) return (cell) => Number.isInteger(cell) && Number(cell) >= 0 && Number(cell) < dimension.size;
  return Number.isFinite;
}

/** A block of numbers is not gone through: any bits are a number, and no array is indexed by one. */
export function checkCells<List extends ArrayLike<Cell>>(cells: List, type: DataType): List {
  const fits = testOf(type);
  const count = type.kind === 'number' && cells instanceof Float64Array ? 0 : cells.length;
  for (let at = 0; at < count; at++) {
    if (!isNA(cells[at]) && !fits(cells[at])) throw new Damage('a cell does not fit its type');
  }
  return cells;
}

export function checkKeys(keys: Cell[], dimension: Dimension): Cell[] {
  let fits: (key: Cell, at: number) => boolean = testOf(dimension.keyType);
  if (dimension instanceof TimeDimension) {
    const first = periodOf(dimension.periods, Number(keys[0]));
    fits = (key, at) => Math.abs(first) < 2 ** 31 && key === lastDayOf(dimension.periods, first + at);
  }
  if (keys.every(fits)) return keys;
  throw new Damage(`a value of ${dimension.name} does not fit its type`);
}

export function checkDistinct({ members, name }: Dimension): void {
  const isDistinct = members.keys.every((key, slot) => members.slotOf(key) === slot);
  if (!isDistinct) throw new Damage(`${name} has a value twice`);
}
