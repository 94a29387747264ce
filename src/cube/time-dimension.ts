// The values of a time dimension are consecutive periods, in order and without gaps. The key of each is its last day.
import { DmlError } from '../errors/dml-error.ts';
import { EARLIEST_DAY, LATEST_DAY } from './calendar.ts';
import { readDate, readMonth } from './date-reader.ts';
import { type DateStyle, readYear } from './date-style.ts';
import { formatPeriod, type Template } from './date-template.ts';
import { Dimension } from './dimension.ts';
import type { Journal } from './journal.ts';
import { countsMonths, firstDayOf, lastDayOf, numbered, openingPeriod, type PeriodKind, periodOf } from './periods.ts';
import { type Cell, DATE, isNA, NA } from './types.ts';
import { defaultFormat, ValueNameFormat } from './value-name-format.ts';

export interface TimeResources {
  readonly journal: Journal;
  /** As the options stand now. */
  readonly dateStyle: DateStyle;
}

export class TimeDimension extends Dimension {
  /** The template of its VNF, if it has one. */
  vnf: string | undefined;
  private compiled: { readonly vnf?: string; readonly style: DateStyle; readonly format: ValueNameFormat } | undefined;

  constructor(
    name: string,
    readonly periods: PeriodKind,
    private readonly resources: TimeResources,
  ) {
    super(name, DATE, resources.journal);
  }

  /** The number of its first period, or NA while it has none. */
  get firstPeriod(): number {
    return this.size > 0 ? this.periodAt(this.members.order[0]) : NA;
  }

  periodAt(slot: number): number {
    return periodOf(this.periods, this.lastDay(slot));
  }

  firstDay(slot: number): number {
    return firstDayOf(this.periods, this.periodAt(slot));
  }

  lastDay(slot: number): number {
    return this.members.keys[slot] as number;
  }

  /** -1 if the dimension does not reach that far. */
  slotOfPeriod(period: number): number {
    return this.members.order[period - this.firstPeriod] ?? -1;
  }

  /** The slot of the period that holds a date, or -1. */
  slotOfDate(date: number): number {
    return this.slotOfPeriod(periodOf(this.periods, date));
  }

  /** The name of any period, in the dimension or not. */
  nameOf(period: number, template?: Template): string {
    const { format } = this;
    return formatPeriod(template ?? format.template, format.kind, period, this.resources.dateStyle, this.name);
  }

  /** The period that a text names, in the dimension or not: by the VNF, or else as a date. NA if it names none. */
  readPeriod(text: string): number {
    const style = this.resources.dateStyle;
    const { periods } = this;
    const named = this.format.read(text, style);
    if (!isNA(named)) return named;
    if (periods.unit === 'YEAR' && /^(\d\d){1,2}$/.test(text.trim())) {
      return openingPeriod(periods, readYear(text.trim(), style));
    }
    return periodOf(periods, (countsMonths(periods) ? readMonth : readDate)(text, style));
  }

  /** As `readPeriod`, but a text that names no period is an error. */
  periodNamed(text: string): number {
    const period = this.readPeriod(text);
    if (isNA(period)) throw this.noSuchValue(text);
    return period;
  }

  /** Appending a key could leave a gap: `extend` is the way to add periods. */
  override keyFor(): never {
    throw new DmlError(`the values of ${this.name} are periods, which the calendar names and orders`);
  }

  override checkOrder(order: Int32Array): void {
    const start = this.members.positionOf(order[0]);
    if (order.every((slot, index) => this.members.positionOf(slot) === start + index)) return;
    throw new DmlError(`the periods of ${this.name} must stay in order and without gaps`, {
      fix: 'Periods can be added or deleted only at either end.',
    });
  }

  override label(slot: number): string {
    return this.nameOf(this.periodAt(slot));
  }

  override find(text: string): number {
    return this.slotOfPeriod(this.readPeriod(text));
  }

  override noSuchValue(value: Cell): DmlError {
    if (typeof value === 'number') return super.noSuchValue(value);
    const first = this.firstPeriod;
    const sample = this.nameOf(this.size > 0 ? first : openingPeriod(this.periods, 2030));
    const extent =
      this.size > 0 ? `It runs from ${sample} to ${this.nameOf(first + this.size - 1)}.` : 'It has no values yet.';
    const fix = isNA(this.readPeriod(value)) ? `Write a period like '${sample}', or a date in it.` : extent;
    return new DmlError(`'${value}' is not a value of ${this.name}`, { fix, errorName: 'BADMEMBER' });
  }

  /** Sets the VNF, or goes back to the default. */
  setFormat(vnf: string | undefined): void {
    this.compile(vnf);
    this.journal.set(this, 'vnf', vnf);
  }

  /** Grows at either end until it holds the periods from `first` to `last`. */
  extend(first: number, last: number): void {
    const { periods, members, size } = this;
    if (!(first >= periodOf(periods, EARLIEST_DAY) && last <= periodOf(periods, LATEST_DAY))) {
      throw new DmlError(`${this.name} cannot reach outside the years 1000 to 9999`);
    }
    const start = size > 0 ? this.firstPeriod : first;
    const keys: number[] = [];
    for (let period = first; period < start; period++) keys.push(lastDayOf(periods, period));
    const earlier = keys.length;
    for (let period = start + size; period <= last; period++) keys.push(lastDayOf(periods, period));
    if (keys.length > 0) members.append(keys);
    if (earlier === 0) return;
    const order = members.order.slice();
    order.set(members.order.subarray(size, size + earlier));
    order.set(members.order.subarray(0, size), earlier);
    members.rearrange(order);
  }

  private get format(): ValueNameFormat {
    const { compiled, vnf } = this;
    const current =
      compiled?.style === this.resources.dateStyle && compiled.vnf === vnf && compiled.format.name === this.name;
    return current ? compiled.format : this.compile(vnf);
  }

  private compile(vnf: string | undefined): ValueNameFormat {
    const style = this.resources.dateStyle;
    const format = new ValueNameFormat(vnf ?? defaultFormat(this.periods), numbered(this.periods, style), this.name);
    this.compiled = { vnf, style, format };
    return format;
  }
}
