// Columns of names. Each distinct text is looked at once and gets an id, so a row costs one read of an array.
import type { Dimension } from '../../cube/dimension.ts';
import { IntegerDimension } from '../../cube/dimension-kinds.ts';
import { MAX_MEMBERS, withRoom } from '../../cube/members.ts';
import { straightList } from '../../cube/slot-lists.ts';
import { TimeDimension } from '../../cube/time-dimension.ts';
import { type Cell, cutTo, DATE, type DataType, isNA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { errorCell } from '../spreadsheet-text.ts';
import { type Batch, plainName, shown } from '../table.ts';
import { TupleTable } from '../tuple-table.ts';
import { DATE_ORDER, dayIn, doubtAboutMonth, momentIn, periodIn } from './date-text.ts';
import type { Flaw, Reading } from './reading.ts';

export const BLANK = -1;
/** The cell is bad, or must wait for its column's convention. */
export const UNUSABLE = -2;

/** Where a text comes from: `owner` names its column, and `where` its cell. */
export interface Origin {
  readonly owner: string;
  readonly where: () => string;
}

/** Gives ids to the values that texts stand for. */
export interface Naming {
  idOf(text: string, origin: Origin): number | Flaw;
  /** For messages. */
  label(id: number): string;
}

/** A date or a period, by the order of its column. NA if it is none, and undefined while the order is in doubt. */
function readDated(
  reading: Reading,
  text: string,
  { owner, where }: Origin,
  read: (order: string, alone: boolean) => number,
): number | undefined {
  const convention = reading.convention(DATE_ORDER, owner);
  const given = reading.options.dateOrder;
  if (given) return read(given, true);
  const values = new Map(Object.keys(DATE_ORDER.ways).map((order) => [order, read(order, false)]));
  const fitting = [...values.keys()].filter((order) => !isNA(values.get(order) as number));
  if (fitting.length === 0) return Number.NaN;
  convention.narrow(fitting, text, where);
  const [value, other] = new Set(convention.ways.map((order) => values.get(order)));
  if (other === undefined) return value;
  convention.leaveUnread(text, where);
  return undefined;
}

/** The values of a dimension. One that it has is known by its slot, and a new one by a number past the slots. */
export class MemberNaming implements Naming {
  private readonly known: number;
  private readonly keys: Cell[] = [];
  private readonly ids = new Map<Cell, number>();

  constructor(
    readonly dimension: Dimension,
    private readonly reading: Reading,
    private readonly appends: boolean,
  ) {
    this.known = dimension.slotCount;
  }

  /** One more than the highest id. */
  get count(): number {
    return this.known + this.keys.length;
  }

  idOf(spelled: string, origin: Origin, appends = this.appends): number | Flaw {
    const { dimension, reading } = this;
    const text = plainName(spelled);
    if (text === '') return BLANK;
    const unknown = (name: string): Flaw => ({
      reason: `${shown(text)} is not a value of ${dimension.name}`,
      fix: () => [dimension.noSuchValue(name).fix, 'APPEND adds new values.'].filter(Boolean).join(' '),
    });
    if (dimension instanceof TimeDimension) {
      const { dateStyle } = reading.surroundings;
      const period = readDated(reading, text, origin, (order, alone) =>
        periodIn(dimension, text, order, dateStyle, alone),
      );
      if (period === undefined) return UNUSABLE;
      if (isNA(period)) {
        return {
          reason: errorCell(text) ?? `${shown(text)} is not a date or a period of ${dimension.name}`,
          fix: () => dimension.noSuchValue('?').fix,
        };
      }
      const doubt = doubtAboutMonth(text, reading.options.dateOrder === 'YMD');
      if (doubt) throw new DmlError(`${origin.where()}: ${shown(text)} is ambiguous: ${doubt}`);
      const slot = dimension.slotOfPeriod(period);
      return slot >= 0 ? slot : appends ? this.newId(period) : unknown(dimension.nameOf(period));
    }
    const exact = dimension.find(spelled);
    const slot = exact >= 0 ? exact : dimension.findLoosely(text);
    if (slot >= 0) return slot;
    const error = errorCell(text);
    if (error) return { reason: error };
    return appends ? this.newMember(text) : unknown(text);
  }

  label(id: number): string {
    const { dimension } = this;
    if (id < this.known) return dimension.label(id);
    const key = this.keys[id - this.known];
    return dimension instanceof TimeDimension ? dimension.nameOf(key as number) : String(key);
  }

  get hasNew(): boolean {
    return this.keys.length > 0;
  }

  isNew(id: number): boolean {
    return id >= this.known;
  }

  /** Adds the new values whose ids are marked, and returns the slot of each id. */
  append(used: Uint8Array): Int32Array {
    const { dimension, known } = this;
    if (!this.hasNew) return straightList(known);
    const keys = this.keys.filter((_, index) => used[known + index]);
    let slotOf = (key: Cell): number => dimension.members.slotOf(key);
    const numbers = keys as number[];
    if (keys.length > 0 && dimension instanceof TimeDimension) {
      dimension.extend(
        numbers.reduce((a, b) => Math.min(a, b)),
        numbers.reduce((a, b) => Math.max(a, b)),
      );
      slotOf = (period) => dimension.slotOfPeriod(period as number);
    } else if (keys.length > 0 && dimension instanceof IntegerDimension) {
      dimension.grow(numbers.reduce((a, b) => Math.max(a, b)) - dimension.size);
      slotOf = (position) => dimension.findNumber(position as number);
    } else if (keys.length > 0) dimension.members.append(keys);
    return Int32Array.from(used, (isUsed, id) => (id < known ? id : isUsed ? slotOf(this.keys[id - known]) : -1));
  }

  private newMember(text: string): number | Flaw {
    const { dimension } = this;
    if (dimension instanceof IntegerDimension) {
      const isPosition = /^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= MAX_MEMBERS;
      return isPosition
        ? this.newId(Number(text))
        : { reason: `${shown(text)} is not a position, as the values of ${dimension.name} are` };
    }
    try {
      const key = dimension.keyFor(text);
      // Two keys that were cut or rounded to one would be added up.
      const isWhole = typeof key === 'number' ? key === Number(text) : key === text || dimension.bracketed;
      return isWhole
        ? this.newId(key)
        : { reason: `${shown(text)} would become ${shown(String(key))} as a value of ${dimension.name}` };
    } catch (error) {
      if (!(error instanceof DmlError)) throw error;
      return { reason: error.message, fix: () => error.fix };
    }
  }

  private newId(key: Cell): number {
    const same = typeof key === 'string' ? key.toUpperCase() : key;
    if (!this.ids.has(same)) {
      if (this.count >= MAX_MEMBERS) throw new DmlError(`a dimension holds at most ${MAX_MEMBERS} values`);
      this.ids.set(same, this.known + this.keys.push(key) - 1);
    }
    return this.ids.get(same) as number;
  }
}

const TRUTH = /^(?:(yes|y|true|on|1)|no|n|false|off|0)$/i;

/** The cells of a text, date or Boolean variable. */
export class CellNaming implements Naming {
  readonly cells: Cell[] = [];
  private readonly labels: string[] = [];
  private readonly ids = new Map<Cell, number>();

  constructor(
    private readonly type: DataType,
    private readonly reading: Reading,
  ) {}

  idOf(spelled: string, origin: Origin): number | Flaw {
    const { type, reading } = this;
    const text = spelled.trim();
    if (text === '' || (type.kind !== 'text' && text.toUpperCase() === 'NA')) return BLANK;
    const error = errorCell(text);
    if (error) return { reason: error };
    let cell: Cell | undefined = type.width ? cutTo(spelled, type.width) : spelled;
    if (type.kind === 'boolean') {
      const truth = TRUTH.exec(text);
      if (!truth) return { reason: `${shown(text)} is neither yes nor no` };
      cell = truth[1] ? 1 : 0;
    } else if (type.kind === 'date') {
      const read = type === DATE ? dayIn : momentIn;
      cell = readDated(reading, text, origin, (order, alone) =>
        read(text, order, reading.surroundings.dateStyle, alone),
      );
      if (cell === undefined) return UNUSABLE;
      if (isNA(cell)) return { reason: `${shown(text)} is not a date` };
    }
    if (!this.ids.has(cell)) {
      this.ids.set(cell, this.cells.push(cell) - 1);
      this.labels.push(text);
    }
    return this.ids.get(cell) as number;
  }

  label(id: number): string {
    return this.labels[id];
  }
}

/** A path's name: its steps from the top down, without the blank ones. */
export function pathName(steps: readonly string[]): string {
  return steps
    .map((step) => step.trim())
    .filter(Boolean)
    .join(' / ');
}

/** Several columns, with a code for each distinct combination of their texts. */
export class Combinations {
  /** By code. */
  readonly texts: string[][] = [];
  private readonly inputs: number[];
  private readonly table: TupleTable;

  constructor(
    private readonly reading: Reading,
    columns: readonly number[],
  ) {
    this.inputs = columns.map((column) => reading.wantLabels(column));
    this.table = new TupleTable(columns.length);
  }

  codes({ count, labels }: Batch): Int32Array {
    const { inputs, table, texts } = this;
    const [codes, tuple] = [new Int32Array(count), new Int32Array(inputs.length)];
    for (let row = 0; row < count; row++) {
      for (let step = 0; step < inputs.length; step++) tuple[step] = labels[inputs[step]].codes[row];
      codes[row] = table.add(tuple, 0);
      if (codes[row] === texts.length)
        texts.push(inputs.map((input, step) => this.reading.textsOf(input)[tuple[step]]));
    }
    return codes;
  }
}

/** Gives the rows from `from` on their ids, and returns the first whose code has none, or a negative one. */
function recallIds(codes: Int32Array, from: number, byCode: Int32Array, named: number, ids: Int32Array): number {
  for (let row = from; row < codes.length; row++) {
    const code = codes[row];
    if (code >= named || byCode[code] < 0) return row;
    ids[row] = byCode[code];
  }
  return codes.length;
}

/** One column, or several that are joined into a path, read as ids. */
export class LabelColumn {
  readonly header: string;
  /** By row of the present batch. */
  ids: Int32Array = new Int32Array(0);
  /** The rows of the present batch whose id is negative. */
  gaps: number[] = [];
  /** Whether no two texts so far stand for the same value. */
  isOneToOne = true;
  private isTaken: Int32Array = new Int32Array(0);
  private readonly input: number | Combinations;
  private byCode: Int32Array = new Int32Array(0);
  private named = 0;
  private readonly flaws = new Map<number, Flaw>();

  constructor(
    private readonly reading: Reading,
    columns: readonly number[],
    readonly naming: Naming,
    /** The columns of one owner share their order of day and month. */
    private readonly owner: string,
  ) {
    this.header = pathName(columns.map((column) => reading.headers[column]));
    this.input = columns.length === 1 ? reading.wantLabels(columns[0]) : new Combinations(reading, columns);
  }

  read(batch: Batch): void {
    const { input, reading, header } = this;
    const codes = typeof input === 'number' ? batch.labels[input].codes : input.codes(batch);
    const ids = this.ids.length < batch.count ? new Int32Array(batch.count) : this.ids;
    [this.ids, this.gaps] = [ids, []];
    const known = codes.subarray(0, batch.count);
    for (let row = 0; row < batch.count; row++) {
      row = recallIds(known, row, this.byCode, this.named, ids);
      if (row === batch.count) break;
      const code = codes[row];
      // Codes are in the order in which the source has them, and so must be the ids, even if these rows are not.
      while (code >= this.named) this.name(this.named, row);
      ids[row] = this.byCode[code];
      if (ids[row] < 0) this.gaps.push(row);
      if (ids[row] === UNUSABLE && this.flaws.has(code)) reading.flag(row, this.flaws.get(code) as Flaw, header);
    }
  }

  private name(code: number, row: number): void {
    const { input, reading } = this;
    const text = typeof input === 'number' ? reading.textsOf(input)[code] : pathName(input.texts[code]);
    const error = typeof input === 'number' ? undefined : input.texts[code].map(errorCell).find(Boolean);
    const id = error
      ? { reason: error }
      : this.naming.idOf(text, { owner: this.owner, where: () => reading.where(row, this.header) });
    this.byCode = withRoom(this.byCode, ++this.named);
    this.byCode[code] = typeof id === 'number' ? id : UNUSABLE;
    if (typeof id !== 'number') this.flaws.set(code, id);
    else if (id >= 0) {
      this.isTaken = withRoom(this.isTaken, id + 1);
      if (this.isTaken[id]++ > 0 || typeof input !== 'number') this.isOneToOne = false;
    }
  }
}
