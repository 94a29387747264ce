// What running totals and moving windows have in common. Many series go through each position together, as the lanes of
// a bundle, so the array is read where it lies whichever way the series run.
import { EXACT_LIMIT, type FaultKind } from './arithmetic.ts';
import type { Lane } from './lanes.ts';

/** The values from `start` to `stop`, counted from the present one, of which every `step`th is taken. */
export interface Window {
  readonly start: number;
  readonly stop: number;
  readonly step: number;
}

export interface Running {
  readonly kind: 'running';
  readonly fold: 'total' | 'average' | 'least' | 'greatest';
  /** Without one, each result covers all values up to its own. */
  readonly window?: Window;
  readonly skipsNA: boolean;
  /** The values are counts of units, and a sum must stay exact. */
  readonly exact: boolean;
}

/** Some series in an array. A cell lies at its series' origin plus the offset of its position. */
export interface Bundle {
  readonly cells: Float64Array;
  readonly origins: Int32Array;
  readonly along: Lane;
}

export const WIDEST_BUNDLE = 1024;

/** Runs through the first `width` series. Each stretch between two of `starts` is a series by itself. */
export type BundleRoutine = (width: number, starts: Int32Array) => void;

/** How many values a window takes. */
export function sizeOf({ start, stop, step }: Window): number {
  return Math.floor((stop - start) / step) + 1;
}

/** The stretch of a series that the window of a position needs. It starts where a block of slide.ts does. */
export function windowSpan(window: Window, position: number): [from: number, to: number] {
  const block = sizeOf(window) * window.step;
  const earliest = Math.max(0, position + Math.min(0, window.start));
  return [earliest - (earliest % block), position + Math.max(0, window.stop) + 1];
}

const EMPTY = { total: 0, average: 0, least: Infinity, greatest: -Infinity };

/** The text of a fold into `held`. None of it branches on a value, and a sum that passes its limit only sets `over`. */
export class FoldText {
  /** The fold of no values. */
  readonly empty: number;
  /** What NA is folded as. */
  readonly missing: number;
  readonly fault: FaultKind;
  private readonly adds: boolean;
  /** Its name tells what it holds, so that texts which need other scratch differ. */
  private readonly picks: string;

  constructor(private readonly running: Pick<Running, 'fold' | 'skipsNA' | 'exact'>) {
    const { fold, skipsNA, exact } = running;
    this.adds = fold === 'total' || fold === 'average';
    this.empty = EMPTY[fold];
    this.missing = skipsNA ? this.empty : Number.NaN;
    this.picks = skipsNA ? `${fold}Picks` : 'picks';
    this.fault = exact && fold === 'total' ? 'inexact' : 'overflow';
  }

  /** The cells that the text picks from. */
  readonly scratch = (): object => ({
    [this.picks]: Float64Array.of(this.missing, 0),
    blanks: Float64Array.of(Number.NaN, 0),
    rivals: new Float64Array(2),
  });

  /** Declares `value`, and `present` as 1 or 0. A `mask` of 0 makes the cell count as NA. */
  read(offset: string, mask?: string): string {
    return `const cell = values[(${offset}) | 0], present = (cell >= ${-Number.MAX_VALUE}) ${mask ? `& ${mask}` : '| 0'};
      ${this.picks}[1] = cell;
      const value = ${this.picks}[present];`;
  }

  /** `value` must be a plain name. */
  join(value: string): string {
    const { fold, skipsNA } = this.running;
    if (this.adds) return `held += ${value}; ${this.fault === 'inexact' ? this.check(EXACT_LIMIT) : ''}`;
    const better = `(${value} ${fold === 'least' ? '<' : '>'} held) | ${skipsNA ? 0 : `(${value} !== ${value})`}`;
    return `rivals[0] = held; rivals[1] = ${value}; held = rivals[${better}];`;
  }

  /** Infinity stays so through further values, and can be caught here. `some` is 0 if `count` is, and otherwise 1. */
  write(offset: string, count: string, some = `(${count} > 0) | 0`): string {
    const check = this.adds && this.fault === 'overflow' ? this.check(Number.MAX_VALUE) : '';
    const result = this.running.fold === 'average' ? `held / ${count} + 0` : `held + blanks[${some}]`;
    return `${check} results[(${offset}) | 0] = ${result};`;
  }

  check(limit: number): string {
    return `if (Math.abs(held) > ${limit}) over = 1;`;
  }
}
