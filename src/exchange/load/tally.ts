// What the rows say of one variable, held until the whole source has been read. A key is a tuple of ids, and its
// number in the table of keys is its group. Memory follows the number of groups.
import { putCells } from '../../cube/filled-cells.ts';
import { type Cell, isNA, largestOf, NA, SHORTDECIMAL } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { shown } from '../table.ts';
import { capacityOf, PARTS } from './figures.ts';
import type { Keys } from './keys.ts';
import type { Naming } from './labels.ts';
import type { Reading } from './reading.ts';

export type Duplicates = 'SUM' | 'LAST' | 'ERROR';

/** No row has had this key and a column of this variable. */
const UNMET = Number.NEGATIVE_INFINITY;

function markFilled(values: Float64Array, marks: Uint8Array): void {
  for (let group = 0; group < marks.length; group++) if (values[group] > UNMET) marks[group] = 1;
}

/** Moves the groups that are to be written to the front, and counts them. */
function keepWritten(values: Float64Array, offsets: Int32Array, skipsBlanks: boolean): number {
  let count = 0;
  for (let group = 0; group < offsets.length; group++) {
    const value = values[group];
    if (offsets[group] < 0 || value === UNMET || (skipsBlanks && Number.isNaN(value))) continue;
    offsets[count] = offsets[group];
    values[count++] = value;
  }
  return count;
}

/** The total is what users tie out, so what each addition rounds away is kept too. */
function summaryOf(values: Float64Array): [total: number, count: number, largest: number] {
  let total = 0;
  let lost = 0;
  let count = 0;
  let largest = 0;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (!(value > -Infinity)) continue;
    const sum = total + value;
    lost += Math.abs(total) >= Math.abs(value) ? total - sum + value : value - sum + total;
    total = sum;
    count++;
    if (Math.abs(value) > largest) largest = Math.abs(value);
  }
  return [total + lost, count, largest];
}

function addOld(cells: Float64Array, offsets: Int32Array, values: Float64Array): void {
  for (let index = 0; index < values.length; index++) {
    if (!Number.isNaN(cells[offsets[index]])) values[index] += cells[offsets[index]];
  }
}

function extended(values: Float64Array, length: number, filling: number): Float64Array {
  if (length <= values.length) return values;
  const longer = new Float64Array(Math.max(length, Math.ceil(values.length * 1.5)));
  longer.set(values);
  return longer.fill(filling, values.length);
}

export class Tally {
  /** By group: a sum in the variable's units, or else the id of a value. */
  values: Float64Array = new Float64Array(0);
  /** How many cells had to be rounded to the variable's unit. */
  rounded = 0;
  total = 0;
  cellCount = 0;
  /** Where the room that `put` made and has not used starts. */
  private unfilled = Infinity;
  /** Of the values, without their signs. */
  private largest = 0;
  private rests: Float64Array | undefined;
  /** By group, the line that gave it its value, where a later one may clash with that. */
  private lines: Float64Array = new Float64Array(0);

  constructor(
    readonly variable: Variable,
    /** What the ids stand for, unless the variable holds numbers. */
    readonly naming: Naming | undefined,
    readonly duplicates: Duplicates,
    private readonly reading: Reading,
  ) {}

  makeRoom(groupCount: number): void {
    this.values.fill(UNMET, this.unfilled);
    this.unfilled = Infinity;
    this.values = extended(this.values, groupCount, UNMET);
    this.rests &&= extended(this.rests, groupCount, 0);
  }

  /** Takes one value for each row whose group is not negative. */
  add(groups: Int32Array, lines: Float64Array, incoming: Float64Array, rests: Float64Array | undefined): void {
    const { values, duplicates, naming } = this;
    if (rests) this.rests ??= new Float64Array(values.length);
    if (duplicates === 'ERROR' || (duplicates === 'SUM' && naming)) this.addSingle(groups, lines, incoming);
    else if (duplicates === 'SUM') this.sum(groups, incoming);
    else for (let row = 0; row < groups.length; row++) if (groups[row] >= 0) values[groups[row]] = incoming[row];
    for (let row = 0; row < groups.length && this.rests; row++) {
      const group = groups[row];
      if (group >= 0) this.rests[group] = (duplicates === 'SUM' ? this.rests[group] : 0) + (rests?.[row] ?? 0);
    }
  }

  /** Gives new groups, from `first` on, their only values. There can be `most` in the end. */
  put(first: number, incoming: Float64Array, rests: Float64Array | undefined, most: number): void {
    if (this.values.length === 0) this.values = new Float64Array(most);
    this.values.set(incoming, first);
    if (rests) {
      this.rests ??= new Float64Array(most);
      this.rests.set(rests, first);
    }
    this.unfilled = first + incoming.length;
  }

  /** Call it when all rows have been read. */
  settle(groupCount: number): void {
    if (this.rests) this.round(groupCount, this.rests);
    this.values = this.values.subarray(0, groupCount);
    [this.total, this.cellCount, this.largest] = summaryOf(this.values);
  }

  /** Marks the groups that have a value. */
  markFilled(marks: Uint8Array): void {
    if (this.cellCount < marks.length) markFilled(this.values, marks);
    else marks.fill(1);
  }

  /** Writes every group in one go. `cellOf` says what an id stands for. */
  store(keys: Keys, adds: boolean, cellOf?: (id: number) => Cell): void {
    const { variable } = this;
    let { values, largest } = this;
    let offsets = keys.offsetsIn(variable);
    const skipsBlanks = adds || !variable.cells;
    if (this.cellCount < values.length && (skipsBlanks || offsets.includes(-1) || values.includes(UNMET))) {
      offsets = offsets.slice();
      const kept = keepWritten(values, offsets, skipsBlanks);
      [offsets, values] = [offsets.subarray(0, kept), values.subarray(0, kept)];
    }
    const count = values.length;
    if (count === 0) return;
    if (adds && variable.cells) {
      addOld(variable.cells as Float64Array, offsets, values);
      [, , largest] = summaryOf(values);
    }
    const limit = largestOf(variable.type);
    if (!cellOf && largest > limit) {
      const cell = variable.cellName(offsets[values.findIndex((value) => Math.abs(value) > limit)]);
      throw new DmlError(`the sum for ${cell} is too large: ${capacityOf(variable.type)}`, { errorName: 'OVERFLOW' });
    }
    if (variable.type === SHORTDECIMAL) values.set(new Float32Array(values));
    const cells = variable.open({ layout: variable.layout, sizes: [count], base: 0, lanes: [offsets] });
    if (cellOf) {
      for (let index = 0; index < count; index++)
        (cells as Cell[])[offsets[index]] = isNA(values[index]) ? NA : cellOf(values[index]);
    } else putCells(cells as Float64Array, offsets, values);
  }

  private sum(groups: Int32Array, incoming: Float64Array): void {
    const { values } = this;
    const most = this.variable.type.scale === undefined ? Number.MAX_VALUE : Number.MAX_SAFE_INTEGER;
    for (let row = 0; row < groups.length; row++) {
      const group = groups[row];
      if (group < 0) continue;
      const [old, value] = [values[group], incoming[row]];
      const sum = old + value;
      if (Math.abs(sum) <= most) values[group] = sum;
      else if (!(old > UNMET)) values[group] = value;
      else if (!isNA(value)) {
        const { name, type } = this.variable;
        throw new DmlError(`${this.reading.where(row)}: the sum for ${name} is too large: ${capacityOf(type)}`, {
          errorName: 'OVERFLOW',
        });
      }
    }
  }

  /** For cells that take one value: a second row must agree with the first, or under DUPLICATES ERROR not be there. */
  private addSingle(groups: Int32Array, lines: Float64Array, incoming: Float64Array): void {
    const { values, naming, reading } = this;
    this.lines = extended(this.lines, values.length, NA);
    for (let row = 0; row < groups.length; row++) {
      const group = groups[row];
      if (group < 0) continue;
      const [old, value] = [values[group], incoming[row]];
      const earlier = (): string => `${reading.source.unit} ${this.lines[group]}`;
      if (old === UNMET || (isNA(old) && this.duplicates !== 'ERROR')) {
        values[group] = value;
        this.lines[group] = lines[row];
      } else if (this.duplicates === 'ERROR') {
        reading.clash(row, {
          reason: `it is a duplicate of ${earlier()}, which has the same key for ${this.variable.name}`,
        });
      } else if (naming && value !== old && !isNA(value)) {
        const [first, second] = [old, value].map((id) => shown(naming.label(id)));
        reading.clash(row, {
          reason: `rows disagree on ${this.variable.name}: it is ${second} here, and ${first} for the same key in ${earlier()}`,
          fix: () => 'DUPLICATES LAST takes the last row.',
        });
      }
    }
  }

  /** Halves go away from zero. */
  private round(groupCount: number, rests: Float64Array): void {
    const { values } = this;
    for (let group = 0; group < groupCount; group++) {
      const left = rests[group] % PARTS;
      const whole = values[group] + (rests[group] - left) / PARTS;
      const isHalf = Math.abs(left) * 2 === PARTS && whole * left >= 0;
      values[group] = whole + (Math.abs(left) * 2 > PARTS || isHalf ? Math.sign(left) : 0);
      if (left !== 0) this.rounded++;
    }
  }
}
