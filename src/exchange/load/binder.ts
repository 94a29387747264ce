// The one binder from rows to cells, for every kind of source.

import type { Dimension } from '../../cube/dimension.ts';
import { cellsAt } from '../../cube/filled-cells.ts';
import type { Named } from '../../cube/named.ts';
import { negativesIn, pick, setFlags } from '../../cube/slot-lists.ts';
import { TimeDimension } from '../../cube/time-dimension.ts';
import { isNA, NA } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { formatNumber, PLAIN } from '../../report/number.ts';
import { type Batch, counted, folded, listed, repeatedTitle, type Summing, shown, TOTAL_NAME } from '../table.ts';
import { TupleTable } from '../tuple-table.ts';
import { acrossColumns } from './across.ts';
import { FigureColumn } from './figures.ts';
import { findColumn, requireColumn } from './headers.ts';
import { Keys } from './keys.ts';
import { BLANK, CellNaming, LabelColumn, MemberNaming } from './labels.ts';
import type { Pass, Reading } from './reading.ts';
import { type Duplicates, Tally } from './tally.ts';

export interface ImportPlan {
  readonly objects: readonly Variable[];
  /** The headers for the objects and dimensions that do not go by their own names. */
  readonly columns: ReadonlyMap<Named, readonly string[]>;
  readonly across?: Dimension;
  readonly appends: boolean;
  readonly adds: boolean;
  readonly duplicates: Duplicates;
}

/** A column that holds values of one object. */
interface Feed {
  readonly tally: Tally;
  readonly column: FigureColumn | LabelColumn;
}

/** The objects that have the same dimensions, and so share their groups. */
interface Shape {
  readonly dimensions: readonly Dimension[];
  /** By dimension. The one that goes across has none. */
  readonly keys: readonly (LabelColumn | undefined)[];
  readonly groups: TupleTable;
  readonly tallies: Tally[];
  /** By the id of the value that goes across, or under 0 if none does. */
  readonly feeds: Map<number, Feed[]>;
}

const WARMED_ROWS = 256;
/** To list more would slow down a small import. */
const MOST_EXEMPT = 50_000;

class Binder implements Pass {
  readonly shapes: Shape[] = [];
  readonly namings = new Map<Dimension, MemberNaming>();
  private readonly keys = new Map<Dimension, LabelColumn>();
  private readonly columns: (FigureColumn | LabelColumn)[] = [];
  private readonly used = new Set<number>();

  constructor(
    private readonly plan: ImportPlan,
    private readonly reading: Reading,
  ) {
    const { objects, across } = plan;
    const tallies = objects.map((variable) => {
      const { type } = variable;
      const naming = type.dimension
        ? this.namingOf(type.dimension)
        : type.kind === 'number'
          ? undefined
          : new CellNaming(type, reading);
      const repeats = this.titleOf(variable) !== variable.name;
      const tally = new Tally(variable, naming, repeats ? 'LAST' : plan.duplicates, reading);
      this.shapeOf(variable).tallies.push(tally);
      return tally;
    });
    const wide = tallies.filter(({ variable }) => across && variable.dimensions.includes(across));
    for (const tally of tallies)
      if (!wide.includes(tally)) this.feed(tally, this.columnsOf(tally.variable, tally.variable.type.dimension), 0);
    const free = this.unused;
    for (const tally of wide) {
      const prefix = plan.columns.get(tally.variable)?.[0] ?? this.titleOf(tally.variable);
      const found = acrossColumns(
        reading,
        this.namingOf(across as Dimension),
        free,
        plan.appends,
        prefix,
        wide.length > 1,
      );
      for (const { column, id } of found) this.feed(tally, [column], id);
    }
  }

  get unused(): number[] {
    return this.reading.headers.flatMap((header, column) => (this.used.has(column) || header === '' ? [] : column));
  }

  get exempt(): Summing['exempt'] | undefined {
    const { plan, shapes, keys, namings } = this;
    const adds = shapes.every(({ tallies }) =>
      tallies.every(({ naming, duplicates }) => !naming && duplicates === 'SUM'),
    );
    // A value that two columns make, or that stands in two, would be met in the order of the groups.
    const areOwn = namings.size === keys.size && [...plan.columns.values()].every(({ length }) => length === 1);
    if (!adds || plan.across || (plan.appends && !areOwn)) return undefined;
    return [...keys.keys()].flatMap((dimension) => {
      const columns = plan.columns.get(dimension) ?? [dimension.name];
      if (!plan.appends || dimension instanceof TimeDimension) return columns.map(() => undefined);
      const { order } = dimension.members;
      // Only new values have an order to keep.
      return [order.length > MOST_EXEMPT ? [] : Array.from(order, (slot) => dimension.label(slot))];
    });
  }

  read(batch: Batch): void {
    for (const column of this.columns) column.read(batch);
    for (const { keys, feeds } of this.shapes) {
      for (const key of keys) {
        if (!key) continue;
        for (const row of key.gaps) {
          if (key.ids[row] !== BLANK) continue;
          const hasValue = ({ column }: Feed): boolean =>
            column instanceof LabelColumn ? column.ids[row] !== BLANK : !isNA(column.units[row]);
          if (![...feeds.values()].some((list) => list.some(hasValue))) continue;
          this.reading.flag(
            row,
            {
              reason: 'the key is blank',
              fix: () =>
                `FILLDOWN (${shown(key.header)}) takes the name above it, and OMIT (${shown(key.header)} = '') passes over such rows.`,
            },
            key.header,
          );
        }
      }
    }
  }

  keep({ count, lines, distinctRows = 0 }: Batch): void {
    for (const shape of this.shapes) {
      const { width } = shape.groups;
      const keys = shape.keys.flatMap((key) => key ?? []);
      const gaps = [...this.reading.passedOver, ...keys.flatMap((key) => key.gaps)];
      const skipped = new Int32Array(count);
      for (const row of gaps) skipped[row] = -1;
      const areNew = width === this.keys.size && shape.groups.isUnsearched && keys.every((key) => key.isOneToOne);
      if (areNew && distinctRows > 0 && width > 0) {
        appendGroups(
          shape,
          gaps.length > 0 ? negativesIn(skipped.map((mark) => ~mark)) : undefined,
          count,
          distinctRows,
        );
        continue;
      }
      const [words, groups] = [new Int32Array(count * width), new Int32Array(count)];
      for (const [place, key] of shape.keys.entries()) if (key) interleave(key.ids, words, place, width, count);
      const acrossPlace = shape.keys.indexOf(undefined);
      for (const [id, feeds] of shape.feeds) {
        for (let row = 0; row < count && acrossPlace >= 0; row++) words[row * width + acrossPlace] = id;
        findGroups(shape.groups, words, skipped, groups);
        for (const tally of shape.tallies) tally.makeRoom(shape.groups.count);
        for (const { tally, column } of feeds) {
          if (column instanceof FigureColumn) tally.add(groups, lines, column.units, column.rests);
          else
            tally.add(
              groups,
              lines,
              new Float64Array(column.ids.subarray(0, count)).map((value) => (value < 0 ? NA : value)),
              undefined,
            );
        }
      }
    }
  }

  /** An object's name, with the mark that EXPORT gives it if the table has that. */
  private titleOf(object: Named): string {
    const marked = folded(repeatedTitle(object.name));
    const isMarked =
      !this.plan.columns.has(object) && this.reading.headers.some((header) => folded(header).startsWith(marked));
    return isMarked ? repeatedTitle(object.name) : object.name;
  }

  private namingOf({ origin }: Dimension): MemberNaming {
    if (!this.namings.has(origin)) this.namings.set(origin, new MemberNaming(origin, this.reading, this.plan.appends));
    return this.namings.get(origin) as MemberNaming;
  }

  private shapeOf({ dimensions }: Variable): Shape {
    const known = this.shapes.find(
      (shape) =>
        shape.dimensions.length === dimensions.length &&
        shape.dimensions.every((one, place) => one === dimensions[place]),
    );
    if (known) return known;
    const keys = dimensions.map((dimension) => (dimension === this.plan.across ? undefined : this.keyOf(dimension)));
    const shape = { dimensions, keys, groups: new TupleTable(dimensions.length), tallies: [], feeds: new Map() };
    this.shapes.push(shape);
    return shape;
  }

  private keyOf(dimension: Dimension): LabelColumn {
    let key = this.keys.get(dimension);
    if (!key) {
      key = new LabelColumn(this.reading, this.columnsOf(dimension), this.namingOf(dimension), dimension.name);
      this.keys.set(dimension, key);
      this.columns.push(key);
    }
    return key;
  }

  /** A relation with no column of its own name takes that of the dimension whose values it holds. */
  private columnsOf(object: Named, related?: Dimension): number[] {
    const { reading, plan } = this;
    const standsIn =
      related && !(object as Variable).dimensions.includes(related) && findColumn(reading, object.name) < 0;
    const others = standsIn
      ? (plan.columns.get(related) ?? (findColumn(reading, related.name) < 0 ? undefined : [related.name]))
      : undefined;
    const given = plan.columns.get(object) ?? others;
    const advice = given ? '' : `Name the one for ${object.name}: COLUMNS (${object.name.toLowerCase()} = 'header').`;
    const columns = (given ?? [this.titleOf(object)]).map((header) => requireColumn(reading, header, advice));
    for (const column of columns) this.used.add(column);
    return columns;
  }

  private feed(tally: Tally, columns: readonly number[], id: number): void {
    const { variable, naming } = tally;
    if (!naming && columns.length > 1) throw new DmlError(`${variable.name} holds numbers, so it takes one column`);
    const column = naming
      ? new LabelColumn(this.reading, columns, naming, variable.name)
      : new FigureColumn(this.reading, columns[0], variable.type, variable.name);
    const { feeds } = this.shapeOf(variable);
    feeds.set(id, [...(feeds.get(id) ?? []), { tally, column }]);
    this.columns.push(column);
    this.used.add(columns[0]);
  }
}

/** Puts one dimension's ids into the keys. */
function interleave(ids: Int32Array, words: Int32Array, place: number, width: number, count: number): void {
  for (let row = 0; row < count; row++) words[row * width + place] = ids[row];
}

/** Makes a group of each of some rows of amounts, or of all, whose keys are new. There can be `most` in the end. */
function appendGroups({ keys, groups, feeds }: Shape, rows: Int32Array | undefined, count: number, most: number): void {
  const first = groups.count;
  const ids = keys.map((key) => (key as LabelColumn).ids);
  groups.append(
    ids.map((column) => (rows ? pick(column, rows) : column.subarray(0, count))),
    most,
  );
  const keep = (values: Float64Array): Float64Array => (rows ? cellsAt(values, rows) : values.subarray(0, count));
  for (const { tally, column } of feeds.get(0) ?? []) {
    const { units, rests } = column as FigureColumn;
    tally.put(first, keep(units), rests && keep(rests), most);
  }
}

function findGroups(table: TupleTable, words: Int32Array, skipped: Int32Array, groups: Int32Array): void {
  for (let from = 0; from < groups.length; from += WARMED_ROWS) {
    const to = Math.min(from + WARMED_ROWS, groups.length);
    table.warm(words, from, to);
    for (let row = from; row < to; row++) groups[row] = skipped[row] < 0 ? -1 : table.add(words, row * table.width);
  }
}

/** Adds the new dimension values that some kept row has, and returns for each dimension the slot of each id. */
function appendValues(
  { shapes, namings }: Binder,
  keys: readonly Int32Array[][],
  notes: string[],
): Map<Dimension, Int32Array> {
  const slots = new Map<Dimension, Int32Array>();
  for (const [dimension, naming] of namings) {
    const used = new Uint8Array(naming.count);
    for (const [index, { dimensions, tallies }] of naming.hasNew ? shapes.entries() : []) {
      for (const [place, { origin }] of dimensions.entries()) {
        if (origin === dimension) setFlags(used, keys[index][place], 1);
      }
      for (const tally of tallies)
        if (tally.naming === naming) for (const id of tally.values) if (id >= 0) used[id] = 1;
    }
    const { size } = dimension;
    slots.set(dimension, naming.append(used));
    if (dimension.size === size) continue;
    notes.push(`${counted(dimension.size - size, 'value')} added to ${dimension.name}`);
    const total = used.findIndex((isUsed, id) => isUsed === 1 && naming.isNew(id) && TOTAL_NAME.test(naming.label(id)));
    if (total >= 0)
      notes.push(`'${naming.label(total)}' is among them, so a sum over ${dimension.name} may count twice`);
  }
  return slots;
}

function outcomeOf({ variable: { name, type }, naming, cellCount, total, rounded }: Tally): string {
  const loaded = `${name}: ${counted(cellCount, 'cell')}`;
  if (naming || !Number.isFinite(total)) return loaded;
  const isExact = type.scale !== undefined && Number.isSafeInteger(total);
  const style = { ...PLAIN, thousands: ',', decimals: type.scale === undefined ? undefined : Math.max(type.scale, 0) };
  const sum = formatNumber(isExact ? total : Number(total.toPrecision(14)), type, style);
  const about = isExact || type.scale === undefined ? '' : 'about ';
  return `${loaded}, total ${about}${sum}${rounded > 0 ? `, ${rounded.toLocaleString('en-US')} of them rounded` : ''}`;
}

/** Reads the whole source and changes nothing. What it returns writes the cells, and returns notes for the user. */
export function readCells(plan: ImportPlan, reading: Reading): (poll: () => void) => string[] {
  const named = plan.objects.flatMap((variable) => [variable, ...variable.dimensions]);
  const sought = named.flatMap((object) => plan.columns.get(object) ?? object.name);
  const binder = reading.run(sought, () => new Binder(plan, reading));
  return (poll) => {
    const [outcomes, additions]: string[][] = [[], []];
    const keys = binder.shapes.map(({ groups }) => groups.columns());
    const slots = appendValues(binder, keys, additions);
    for (const [index, { dimensions, groups, tallies }] of binder.shapes.entries()) {
      const columns = keys[index];
      for (const [place, { origin }] of dimensions.entries()) {
        if (binder.namings.get(origin)?.hasNew) pick(slots.get(origin) as Int32Array, columns[place], columns[place]);
      }
      for (const tally of tallies) tally.settle(groups.count);
      const places = new Keys(dimensions, columns, groups.count, (composite) => {
        const marks = new Uint8Array(groups.count);
        for (const tally of tallies) if (tally.variable.axes.includes(composite)) tally.markFilled(marks);
        return marks;
      });
      for (const tally of tallies) {
        poll();
        const { naming } = tally;
        const cells =
          naming instanceof MemberNaming ? slots.get(naming.dimension) : (naming as CellNaming | undefined)?.cells;
        tally.store(places, plan.adds, cells && ((id) => cells[id]));
        outcomes.push(outcomeOf(tally));
      }
    }
    const ignored = plan.across ? binder.unused.map((column) => reading.headers[column]) : [];
    return [...outcomes, ...additions, ...(ignored.length > 0 ? [`columns ignored: ${listed(ignored, 100)}`] : [])];
  };
}
