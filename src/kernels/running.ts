// Running totals and moving windows over one series. NA costs no branch: a comparison picks from a pair of cells.
import { EXACT_LIMIT, fail } from './arithmetic.ts';

/** Reads `count` values from `from` on, and writes as many results from `to` on. */
export type Routine = (values: Float64Array, from: number, results: Float64Array, to: number, count: number) => void;

interface Folding {
  readonly skipsNA: boolean;
  /** The values are counts of units, and a sum must stay exact. */
  readonly exact: boolean;
}

export interface Accumulation extends Folding {
  readonly kind: 'accumulation';
}

/** The window of each value runs from `start` to `stop`, counted from that value, and takes every `step`th. */
export interface Window extends Folding {
  readonly kind: 'window';
  readonly fold: 'total' | 'average' | 'least' | 'greatest';
  readonly start: number;
  readonly stop: number;
  readonly step: number;
}

const LOWEST = -Number.MAX_VALUE;

export function accumulator({ skipsNA, exact }: Accumulation): Routine {
  const picks = Float64Array.of(skipsNA ? 0 : Number.NaN, 0);
  const limit = exact ? EXACT_LIMIT : Number.MAX_VALUE;
  return (values, from, results, to, count) => {
    let index = 0;
    for (; skipsNA && index < count && Number.isNaN(values[from + index]); index++) results[to + index] = Number.NaN;
    for (let sum = 0; index < count; index++) {
      const value = values[(from + index) | 0];
      picks[1] = value;
      sum += picks[+(value >= LOWEST)];
      if (Math.abs(sum) > limit) fail(exact ? 'inexact' : 'overflow');
      results[(to + index) | 0] = sum;
    }
  };
}

/** How many values a window takes. */
function sizeOf({ start, stop, step }: Window): number {
  return Math.floor((stop - start) / step) + 1;
}

/** The stretch of a series that the window of a position needs. It starts where a block does. */
export function windowSpan(window: Window, position: number): [from: number, to: number] {
  const block = sizeOf(window) * window.step;
  const earliest = Math.max(0, position + Math.min(0, window.start));
  return [earliest - (earliest % block), position + Math.max(0, window.stop) + 1];
}

/**
 * A series is cut into blocks as long as the window, and each block is folded forwards and backwards. Any window is then
 * the end of one block joined to the start of the next, so no value is ever subtracted from a sum, and the work does
 * not depend on the window's length. This holds the places of those parts for one length of series.
 */
class Blocks {
  /** The forward folds, the backward folds, and last a cell that holds nothing. */
  readonly folds: Float64Array;
  /** How many values are present up to each position in its stride, after a first cell of zero. */
  readonly counts: Int32Array;
  /** Four to a position: the cells that it builds on, in `folds` forwards and backwards and in `counts`. */
  readonly links: Int32Array;
  /** Four to a position: its window's two parts in `folds`, and its two ends in `counts`. */
  readonly parts: Int32Array;
  /** By the count of values present: what the fold is divided by, or NaN for NA. */
  readonly divisors: Float64Array;

  constructor(window: Window, length: number, nothing: number) {
    const { start, step } = window;
    const size = sizeOf(window);
    const [block, none] = [size * step, 2 * length];
    this.folds = new Float64Array(none + 1).fill(nothing);
    this.counts = new Int32Array(length + 1);
    this.links = new Int32Array(length * 4);
    this.parts = new Int32Array(length * 4);
    this.divisors = new Float64Array(Math.min(size, length) + 1).map((_, count) => {
      return count < (window.skipsNA ? 1 : size) ? Number.NaN : window.fold === 'average' ? count : 1;
    });
    const { links, parts } = this;
    for (let at = 0; at < length; at++) {
      links[4 * at] = at % block < step ? none : at - step;
      links[4 * at + 1] = (at % block) + step >= block || at + step >= length ? none : length + at + step;
      links[4 * at + 2] = Math.max(0, at - step + 1);
      let [first, last] = [at + start, at + start + block - step];
      if (first < 0) first += Math.ceil(-first / step) * step;
      if (last >= length) last -= Math.ceil((last - length + 1) / step) * step;
      const opens = first % block < step;
      const spans = Math.floor(first / block) < Math.floor(last / block);
      parts[4 * at] = first > last || opens ? none : length + first;
      parts[4 * at + 1] = first <= last && (opens || spans) ? last : none;
      parts[4 * at + 2] = first > last ? 0 : Math.max(0, first - step + 1);
      parts[4 * at + 3] = first > last ? 0 : last + 1;
    }
  }
}

const LENGTHS_KEPT = 64;

export function windowFolder(window: Window): Routine {
  const { fold, exact } = window;
  const [least, greatest] = [fold === 'least', fold === 'greatest'];
  const nothing = least ? Number.MAX_VALUE : greatest ? LOWEST : 0;
  const limit = exact && fold === 'total' ? EXACT_LIMIT : Number.MAX_VALUE;
  const picks = Float64Array.of(nothing, 0);
  const known = new Map<number, Blocks>();

  function join(a: number, b: number): number {
    if (least || greatest) return least ? Math.min(a, b) : Math.max(a, b);
    return Math.abs(a + b) > limit ? fail(limit === EXACT_LIMIT ? 'inexact' : 'overflow') : a + b;
  }

  function blocksFor(length: number): Blocks {
    if (known.size >= LENGTHS_KEPT) known.clear();
    return known.set(length, new Blocks(window, length, nothing)).get(length) as Blocks;
  }

  return (values, from, results, to, count) => {
    const { folds, counts, links, parts, divisors } = known.get(count) ?? blocksFor(count);
    for (let at = 0; at < count; at++) {
      const value = values[(from + at) | 0];
      const present = +(value >= LOWEST);
      picks[1] = value;
      const taken = picks[present];
      folds[at] = join(folds[links[at << 2]], taken);
      folds[(count + at) | 0] = taken;
      counts[(at + 1) | 0] = counts[links[(at << 2) | 2]] + present;
    }
    for (let at = count - 1; at >= 0; at--) {
      folds[(count + at) | 0] = join(folds[(count + at) | 0], folds[links[(at << 2) | 1]]);
    }
    for (let at = 0; at < count; at++) {
      const divisor = divisors[(counts[parts[(at << 2) | 3]] - counts[parts[(at << 2) | 2]]) | 0];
      results[(to + at) | 0] = join(folds[parts[at << 2]], folds[parts[(at << 2) | 1]]) / divisor;
    }
  };
}
