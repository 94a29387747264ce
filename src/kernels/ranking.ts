import type { Routine } from './tiles.ts';

export const RANK_METHODS = ['MIN', 'MAX', 'AVERAGE', 'PACKED', 'UNIQUE', 'PERCENTILE', 'DECILE', 'QUARTILE'] as const;

export interface Ranking {
  readonly kind: 'rank';
  readonly method: (typeof RANK_METHODS)[number];
}

const LOWEST = -Number.MAX_VALUE;
/** Insertion sorts a bucket of up to this many values. */
const FEW = 16;
/** More buckets would scatter the values beyond the cache. */
const MOST_BUCKETS = 1 << 13;
/** Values that are still crowded after this many rounds span many magnitudes, and are sorted by comparing. */
const DEEPEST = 8;

/**
 * Sorts the values of a series, largest first and ties in their order. It deals them into buckets of equal range, and a
 * full bucket again, which takes linear time and few branches.
 */
export class Sorter {
  values = new Float64Array(0);
  /** Where each of `values` stood in the series. */
  places = new Int32Array(0);
  private spareValues = new Float64Array(0);
  private sparePlaces = new Int32Array(0);
  private readonly ends: Int32Array[] = [];

  /** Returns how many values are not NA. They come first in `values`. */
  sort(series: Float64Array, from: number, count: number): number {
    if (this.values.length < count) {
      [this.values, this.spareValues] = [new Float64Array(count), new Float64Array(count)];
      [this.places, this.sparePlaces] = [new Int32Array(count), new Int32Array(count)];
    }
    const { spareValues, sparePlaces } = this;
    let present = 0;
    for (let place = 0; place < count; place++) {
      const value = series[(from + place) | 0];
      spareValues[present] = value;
      sparePlaces[present] = place;
      present = (present + +(value >= LOWEST)) | 0;
    }
    this.deal(0, present, 0);
    this.insert(present);
    return present;
  }

  /** Moves a stretch of the spare arrays into the others, with no value more than a few places from its own. */
  private deal(from: number, to: number, depth: number): void {
    const { values, places, spareValues, sparePlaces } = this;
    let most = LOWEST;
    let least = Number.MAX_VALUE;
    for (let at = from; at < to; at++) {
      const value = spareValues[at];
      if (value > most) most = value;
      if (value < least) least = value;
    }
    const buckets = Math.min(2 * (to - from), MOST_BUCKETS);
    const scale = (buckets - 1) / (most - least);
    if (!(scale > 0 && scale <= Number.MAX_VALUE) || depth === DEEPEST) {
      this.compare(from, to, most <= least);
      return;
    }
    if (!(this.ends[depth]?.length > buckets)) this.ends[depth] = new Int32Array(buckets + 1);
    const ends = this.ends[depth];
    for (let bucket = 1; bucket <= buckets; bucket++) ends[bucket] = 0;
    for (let at = from; at < to; at++) ends[(((most - spareValues[at]) * scale) | 0) + 1]++;
    let sizes = 0;
    ends[0] = from;
    for (let bucket = 1, end = from; bucket <= buckets; bucket++) {
      sizes |= ends[bucket];
      end = (end + ends[bucket]) | 0;
      ends[bucket] = end;
    }
    for (let at = from; at < to; at++) {
      const value = spareValues[at];
      const moved = ends[((most - value) * scale) | 0]++;
      values[moved] = value;
      places[moved] = sparePlaces[at];
    }
    for (let bucket = 0, start = from; sizes >= FEW && bucket < buckets; start = ends[bucket++]) {
      if (ends[bucket] - start < FEW) continue;
      for (let at = start; at < ends[bucket]; at++) {
        spareValues[at] = values[at];
        sparePlaces[at] = places[at];
      }
      this.deal(start, ends[bucket], depth + 1);
    }
  }

  private compare(from: number, to: number, equal: boolean): void {
    const { values, places, spareValues, sparePlaces } = this;
    for (let at = from; at < to; at++) places[at] = at;
    if (!equal) places.subarray(from, to).sort((a, b) => spareValues[b] - spareValues[a] || a - b);
    for (let at = from; at < to; at++) {
      values[at] = spareValues[places[at]];
      places[at] = sparePlaces[places[at]];
    }
  }

  private insert(count: number): void {
    const { values, places } = this;
    for (let next = 1; next < count; next++) {
      const value = values[next];
      if (value <= values[next - 1]) continue;
      const place = places[next];
      let at = next;
      do {
        values[at] = values[at - 1];
        places[at] = places[at - 1];
      } while (--at > 0 && values[at - 1] < value);
      values[at] = value;
      places[at] = place;
    }
  }
}

/** How many percentiles make one rank. */
const PERCENTILES: Partial<Record<Ranking['method'], number>> = { PERCENTILE: 1, DECILE: 10, QUARTILE: 25 };

/** Rank 1 is the largest value, except that percentiles count up from the smallest. */
export function ranker({ method }: Ranking): Routine {
  const sorter = new Sorter();
  const percentiles = PERCENTILES[method] ?? 0;
  const [byFirst, byLast] = method === 'MIN' ? [1, 0] : method === 'MAX' ? [0, 1] : [0.5, 0.5];
  const [packed, unique] = [method === 'PACKED', method === 'UNIQUE'];
  return (series, from, results, to, count) => {
    const present = sorter.sort(series, from, count);
    const { values, places } = sorter;
    for (let place = 0; place < count; place++) results[(to + place) | 0] = Number.NaN;
    for (let first = 0, distinct = 1; first < present; distinct++) {
      let end = first + 1;
      while (end < present && values[end] === values[first] && !unique) end++;
      let rank = packed ? distinct : byFirst * (first + 1) + byLast * end;
      if (percentiles > 0) {
        const percentile = present === 1 ? 100 : Math.floor((100 * (present - rank)) / (present - 1));
        rank = Math.ceil(Math.max(1, percentile) / percentiles);
      }
      do results[(to + places[first]) | 0] = rank;
      while (++first < end);
    }
  };
}
