// Which statement wrote which cells. Each variable has a log of its latest writers, within a budget that follows its
// size. A write costs one mark, and a whole region costs no more than one cell.
import type { Journal } from '../cube/journal.ts';
import type { Layout, Region } from '../cube/layout.ts';
import { Variable, type Watcher } from '../cube/variable.ts';
import type { Place } from '../errors/place.ts';
import { laneOffset, offsetAt } from '../kernels/lanes.ts';
import type { Catalog } from './catalog.ts';
import type { WhatIf, WhatIfs } from './what-ifs.ts';

const LEAST_BUDGET = 1 << 21;
const WRITING_BYTES = 512;
const MOST_PLACES = 255;

/** Why a statement gave a variable's current cell its value, or undefined if it left that cell alone. */
export type Reasons = (variable: Variable) => string[] | undefined;

/** The statement that wrote a cell. It has no place if that is no longer known. */
export interface Writer {
  readonly place: Place | undefined;
  readonly whatIf: WhatIf;
  readonly reasons: Reasons | undefined;
}

/** What one statement, or the statements of one loop, wrote to a variable in one layout. */
class Writing {
  undone = false;
  bytes = WRITING_BYTES;
  readonly regions: Region[] = [];
  /** Each offset followed by the index of its place, until `marks` take less room. */
  private listed: number[] = [];
  /** A bit for each cell; in a loop, a byte that holds the index of its place plus one. */
  private marks: Uint8Array | undefined;

  /** `step` is the journal's, or for a loop its round. */
  constructor(
    readonly places: (Place | undefined)[],
    readonly isLoop: boolean,
    readonly step: number,
    readonly whatIf: WhatIf,
    readonly era: number,
    readonly layout: Layout,
    readonly reasons: Reasons | undefined,
  ) {
    // Reasons hold on to a plan, which has a few tables by slot.
    if (reasons) for (const extent of layout.extents) this.bytes += 16 * extent;
  }

  addCell(offset: number, place: number): void {
    const { marks } = this;
    if (!marks) this.list(offset, place);
    else if (this.isLoop) marks[offset] = place + 1;
    else marks[offset >> 3] |= 1 << (offset & 7);
  }

  addRegion(region: Region): void {
    this.regions.push(region);
    for (const lane of region.lanes) this.bytes += typeof lane === 'number' ? 64 : 256 + lane.byteLength;
  }

  /** The index of the place that wrote a cell, or -1. `slots` has one for each axis. */
  placeOf(slots: readonly number[]): number {
    const { listed, marks, layout } = this;
    if (slots.some((slot, axis) => slot >= layout.extents[axis])) return -1;
    const offset = slots.reduce((sum, slot, axis) => sum + slot * layout.strides[axis], 0);
    for (let at = listed.length - 2; at >= 0; at -= 2) if (listed[at] === offset) return listed[at + 1];
    const mark = marks && (this.isLoop ? marks[offset] : (marks[offset >> 3] >> (offset & 7)) & 1);
    return mark ? mark - 1 : this.regions.some((region) => holds(region, offset)) ? 0 : -1;
  }

  private list(offset: number, place: number): void {
    const { listed, layout } = this;
    this.bytes += 16;
    if (listed.push(offset, place) * 64 <= layout.size + 2048) return;
    this.marks = new Uint8Array(this.isLoop ? layout.size : Math.ceil(layout.size / 8));
    this.bytes += this.marks.length - 8 * listed.length;
    this.listed = [];
    for (let at = 0; at < listed.length; at += 2) this.addCell(listed[at], listed[at + 1]);
  }
}

/** Each lane moves along axes of its own, so the steps can be matched one lane at a time. */
function holds(region: Region, offset: number): boolean {
  const { layout, lanes, sizes } = region;
  if (sizes.includes(0)) return false;
  const origin = offsetAt(region, sizes, 0);
  const axes = layout.extents.map((_, axis) => axis);
  let reached = origin;
  lanes.forEach((lane, index) => {
    const shift = (step: number): number => laneOffset(lane, step) - laneOffset(lane, 0);
    let [best, fewest] = [0, Infinity];
    for (let step = 0; step < sizes[index]; step++) {
      let misses = 0;
      for (const axis of axes) if (layout.slotAt(origin + shift(step), axis) !== layout.slotAt(offset, axis)) misses++;
      if (misses < fewest) [best, fewest] = [step, misses];
    }
    reached += shift(best);
  });
  return reached === offset;
}

class Log implements Watcher {
  writings: Writing[] = [];
  /** Older writings have made room. */
  shortened = false;
  private latest: Writing | undefined;
  /** Of all but the latest. */
  private bytes = 0;
  /** The statements that have written before: one that does so again is in a loop. */
  private readonly seen = new WeakSet<Place>();

  constructor(
    private readonly variable: Variable,
    private readonly provenance: Provenance,
    private readonly journal: Journal,
  ) {}

  cell(offset: number): void {
    const { journal, provenance } = this;
    if (journal.tries > 0) return;
    const open = this.open();
    if (journal.restoring) {
      // One statement of a loop has failed, and what wrote the cell before it is not known.
      if (open?.isLoop && !provenance.whatIfs.moving) open.addCell(offset, 0);
      return;
    }
    const place = provenance.runningPlace();
    let index = open ? open.places.indexOf(place) : -1;
    if (index < 0 && open?.isLoop && open.places.length < MOST_PLACES && this.repeats(place)) {
      index = open.places.push(place) - 1;
    }
    if (index >= 0) (open as Writing).addCell(offset, index);
    else if (this.repeats(place)) this.start([undefined, place], true).addCell(offset, 1);
    else this.start([place], false).addCell(offset, 0);
  }

  region(region: Region): void {
    const { journal, provenance } = this;
    if (journal.tries > 0 || journal.restoring) return;
    const [open, place] = [this.open(), provenance.runningPlace()];
    const goesOn = open && !open.isLoop && open.places[0] === place && open.bytes < LEAST_BUDGET;
    (goesOn ? open : this.start([place], false)).addRegion(region);
  }

  private repeats(place: Place | undefined): boolean {
    return place !== undefined && this.seen.has(place);
  }

  /** The latest writing, if more may join it. */
  private open(): Writing | undefined {
    const { latest, journal, provenance } = this;
    if (!latest || latest.undone || latest.step !== (latest.isLoop ? journal.round : journal.step)) return undefined;
    const { current, era } = provenance.whatIfs;
    const fits = latest.layout === this.variable.layout && latest.reasons === provenance.reasons;
    return fits && latest.whatIf === current && latest.era === era ? latest : undefined;
  }

  private start(places: (Place | undefined)[], isLoop: boolean): Writing {
    const { journal, provenance } = this;
    const { layout } = this.variable;
    const { current, era } = provenance.whatIfs;
    const writing = new Writing(
      places,
      isLoop,
      isLoop ? journal.round : journal.step,
      current,
      era,
      layout,
      provenance.reasons,
    );
    if (places[0]) this.seen.add(places[0]);
    this.bytes += this.latest?.bytes ?? 0;
    if (this.bytes > LEAST_BUDGET + layout.size * 1.25) this.shorten();
    this.writings.push(writing);
    this.latest = writing;
    const swap = (): void => {
      writing.undone = !writing.undone;
    };
    journal.record({ swap, bytes: 0, subject: this });
    return writing;
  }

  private shorten(): void {
    let count = 0;
    for (const goal = this.bytes - LEAST_BUDGET / 2; this.bytes > goal; count++)
      this.bytes -= this.writings[count].bytes;
    this.writings = this.writings.slice(count);
    this.shortened = true;
  }
}

export class Provenance {
  reasons: Reasons | undefined;
  private readonly logs = new WeakMap<Variable, Log>();

  constructor(
    journal: Journal,
    catalog: Catalog,
    readonly whatIfs: WhatIfs,
    readonly runningPlace: () => Place | undefined,
  ) {
    catalog.listeners.push((object) => {
      if (!(object instanceof Variable)) return;
      const log = new Log(object, this, journal);
      this.logs.set(object, log);
      object.watchers.push(log);
    });
  }

  /** Runs `work`, whose writes `reasons` can account for. */
  explaining<Result>(reasons: Reasons, work: () => Result): Result {
    const outer = this.reasons;
    this.reasons = reasons;
    try {
      return work();
    } finally {
      this.reasons = outer;
    }
  }

  /** The statements that may have written a cell and that the current what-if sees, latest first. */
  writersOf(variable: Variable, slots: readonly number[]): Writer[] {
    const visibleUntil = new Map([[this.whatIfs.current, Infinity]]);
    for (let child = this.whatIfs.current; child.parent; child = child.parent)
      visibleUntil.set(child.parent, child.since);
    const isVisible = ({ undone, whatIf, era }: Writing): boolean => !undone && era < (visibleUntil.get(whatIf) ?? 0);
    const visible = this.logs.get(variable)?.writings.filter(isVisible) ?? [];
    return visible.reverse().flatMap((writing) => {
      const index = writing.placeOf(slots);
      return index < 0 ? [] : { place: writing.places[index], whatIf: writing.whatIf, reasons: writing.reasons };
    });
  }

  /** Whether every write to the variable since it was defined or read is still known. */
  remembersAll(variable: Variable): boolean {
    return this.logs.get(variable)?.shortened === false;
  }
}
