// Which statement wrote which cells. Each variable has a log of its latest writers, within a budget that follows its
// size. A write costs one appended offset, and a whole region costs no more than one cell.
import type { Change, Journal } from '../cube/journal.ts';
import type { Layout, Region } from '../cube/layout.ts';
import { Variable, type Watcher } from '../cube/variable.ts';
import type { Place } from '../errors/place.ts';
import { laneOffset, offsetAt } from '../kernels/lanes.ts';
import type { Catalog } from './catalog.ts';
import type { WhatIf, WhatIfs } from './what-ifs.ts';

const LEAST_BUDGET = 1 << 20;
const WRITING_BYTES = 256;

/** Why a statement gave a variable's current cell its value, or undefined if it left that cell alone. */
export type Reasons = (variable: Variable) => string[] | undefined;

/** Whether a writing has been undone. Once another's record has taken its own over, that one's fate counts. */
interface Fate {
  undone: boolean;
  host: Fate | undefined;
}

/** What one run of a statement wrote to one variable, in one layout. */
export class Writing {
  /** Shared by writings that can only be undone together. */
  fate: Fate = { undone: false, host: undefined };
  bytes = WRITING_BYTES;
  /** Offsets, until a bit for every cell takes less room. */
  private cells: number[] | Uint8Array = [];
  private regions: Region[] | undefined;

  constructor(
    readonly place: Place | undefined,
    readonly whatIf: WhatIf,
    readonly era: number,
    readonly step: number,
    readonly layout: Layout,
    readonly reasons: Reasons | undefined,
  ) {
    // Reasons hold on to a plan, which has a few tables by slot.
    if (reasons) for (const extent of layout.extents) this.bytes += 16 * extent;
  }

  addCell(offset: number): void {
    const { cells } = this;
    if (!Array.isArray(cells)) cells[offset >> 3] |= 1 << (offset & 7);
    else if (cells.push(offset) * 64 <= this.layout.size + 1024) this.bytes += 8;
    else {
      this.cells = new Uint8Array(Math.ceil(this.layout.size / 8));
      for (const listed of cells) this.addCell(listed);
    }
  }

  addRegion(region: Region): void {
    this.regions ??= [];
    this.regions.push(region);
    for (const lane of region.lanes) this.bytes += typeof lane === 'number' ? 64 : 256 + lane.byteLength;
  }

  /** `slots` has one for each axis. */
  covers(slots: readonly number[]): boolean {
    const { cells, layout } = this;
    if (slots.some((slot, axis) => slot >= layout.extents[axis])) return false;
    const offset = slots.reduce((sum, slot, axis) => sum + slot * layout.strides[axis], 0);
    if (Array.isArray(cells) ? cells.includes(offset) : cells[offset >> 3] & (1 << (offset & 7))) return true;
    return this.regions?.some((region) => holds(region, offset)) ?? false;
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

class WritingChange implements Change {
  readonly bytes = 0;

  constructor(
    readonly subject: Log,
    private readonly fate: Fate,
  ) {}

  swap(): void {
    this.fate.undone = !this.fate.undone;
  }

  absorb(later: this): boolean {
    later.fate.host = this.fate;
    return true;
  }
}

class Log implements Watcher {
  writings: Writing[] = [];
  /** Older writings have made room. */
  shortened = false;
  private latest: Writing | undefined;
  /** Of all but the latest. */
  private bytes = 0;

  constructor(
    private readonly variable: Variable,
    private readonly provenance: Provenance,
    private readonly journal: Journal,
  ) {}

  cell(offset: number): void {
    if (!this.journal.restoring) this.running().addCell(offset);
  }

  region(region: Region): void {
    if (!this.journal.restoring) this.running(true).addRegion(region);
  }

  private running(growing = false): Writing {
    const { latest, journal, provenance } = this;
    const { layout } = this.variable;
    const place = provenance.runningPlace();
    const goesOn = latest?.step === journal.step && latest.place === place && latest.layout === layout;
    if (goesOn && latest.reasons === provenance.reasons && !(growing && latest.bytes > LEAST_BUDGET)) return latest;
    const { current, era } = provenance.whatIfs;
    const writing = new Writing(place, current, era, journal.step, layout, provenance.reasons);
    this.bytes += latest?.bytes ?? 0;
    if (this.bytes > LEAST_BUDGET + layout.size / 4) this.shorten();
    this.writings.push(writing);
    this.latest = writing;
    if (latest?.step === journal.step) writing.fate = latest.fate;
    else if (journal.keeping) journal.record(new WritingChange(this, writing.fate));
    return writing;
  }

  private shorten(): void {
    let count = 0;
    for (const goal = this.bytes / 2; this.bytes > goal; count++) this.bytes -= this.writings[count].bytes;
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

  /** The writings that may have reached a cell and that the current what-if sees, latest first. */
  writingsOf(variable: Variable, slots: readonly number[]): Writing[] {
    const visibleUntil = new Map([[this.whatIfs.current, Infinity]]);
    for (let child = this.whatIfs.current; child.parent; child = child.parent)
      visibleUntil.set(child.parent, child.since);
    const isVisible = ({ fate, whatIf, era }: Writing): boolean =>
      !(fate.host ?? fate).undone && era < (visibleUntil.get(whatIf) ?? 0);
    return (this.logs.get(variable)?.writings ?? [])
      .filter((writing) => isVisible(writing) && writing.covers(slots))
      .reverse();
  }

  /** Whether every write to the variable since it was defined or read is still known. */
  remembersAll(variable: Variable): boolean {
    return this.logs.get(variable)?.shortened === false;
  }
}
