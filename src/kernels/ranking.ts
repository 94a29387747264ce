import { specialised } from './generate.ts';
import type { Routine } from './tiles.ts';

export const RANK_METHODS = ['MIN', 'MAX', 'AVERAGE', 'PACKED', 'UNIQUE', 'PERCENTILE', 'DECILE', 'QUARTILE'] as const;

export interface Ranking {
  readonly kind: 'rank';
  readonly method: (typeof RANK_METHODS)[number];
}

/**
 * Ranks series of up to `capacity` values. It sorts them, largest first and ties in their order, by dealing them into
 * buckets of equal range, and a full bucket again, which takes linear time and few branches.
 */
function rankerFor(method: Ranking['method'], capacity: number): Routine {
  /** Up to this many values are each compared with all the others, which takes no branch. */
  const FEW = 24;
  /** Insertion sorts a bucket of up to this many values. */
  const CROWD = 16;
  /** More buckets would scatter the values beyond the cache. */
  const MOST_BUCKETS = 8192;
  /** Values that are still crowded after this many rounds span many magnitudes, and are sorted by comparing. */
  const DEEPEST = 8;
  // A buffer keeps a short array off the heap, where V8 can count on its address.
  const numbers = (): Float64Array => new Float64Array(new ArrayBuffer((capacity + 4) * 8));
  const integers = (length: number): Int32Array => new Int32Array(new ArrayBuffer(length * 4));
  const values = numbers();
  const spareValues = numbers();
  /** Where each of `values` stood in the series. */
  const places = integers(capacity + 4);
  const sparePlaces = integers(capacity + 4);
  const room = Math.min(2 * capacity, MOST_BUCKETS) + 1;
  /** For each depth, where the buckets end. */
  const ends = integers(room * DEEPEST);
  const percentiles = method === 'PERCENTILE' ? 1 : method === 'DECILE' ? 10 : method === 'QUARTILE' ? 25 : 0;
  const byFirst = method === 'MIN' ? 1 : method === 'MAX' ? 0 : 0.5;

  /** Puts the values that are not NA in the spare arrays, and returns how many they are. All results become NA. */
  const collect = (series: Float64Array, from: number, results: Float64Array, to: number, count: number): number => {
    let present = 0;
    for (let place = 0; place < count; place++) {
      const value = series[(from + place) | 0];
      results[(to + place) | 0] = 0 / 0;
      spareValues[present] = value;
      sparePlaces[present] = place;
      present = (present + +(value >= -Number.MAX_VALUE)) | 0;
    }
    return present;
  };

  /** Sorts the spare arrays into the others. */
  const countGreater = (count: number): void => {
    for (let at = 0; at < count; at++) ends[at] = at;
    for (let at = 0; at < 3; at++) spareValues[count + at] = 0 / 0;
    for (let at = 0; at < count; at++) {
      const value = spareValues[at];
      let greater = 0;
      for (let other = 0; other < count; other += 4) {
        const pair = +(spareValues[other] > value) + +(spareValues[other + 1] > value);
        greater = (greater + pair + +(spareValues[other + 2] > value) + +(spareValues[other + 3] > value)) | 0;
      }
      const moved = ends[greater]++;
      values[moved] = value;
      places[moved] = sparePlaces[at];
    }
  };

  const compare = (from: number, to: number, equal: boolean): void => {
    for (let at = from; at < to; at++) places[at] = at;
    if (!equal) places.subarray(from, to).sort((a, b) => spareValues[b] - spareValues[a] || a - b);
    for (let at = from; at < to; at++) {
      values[at] = spareValues[places[at]];
      places[at] = sparePlaces[places[at]];
    }
  };

  /** Moves a stretch of the spare arrays into the others, with no value more than a few places from its own. */
  const deal = (from: number, to: number, depth: number): void => {
    let most = spareValues[from];
    let least = most;
    for (let at = from; at < to; at++) {
      const value = spareValues[at];
      if (value > most) most = value;
      if (value < least) least = value;
    }
    const buckets = Math.min(2 * (to - from), MOST_BUCKETS) | 0;
    const scale = (buckets - 1) / (most - least);
    if (!(scale > 0 && scale <= Number.MAX_VALUE) || depth === DEEPEST) {
      compare(from, to, most <= least);
      return;
    }
    const first = Math.imul(depth, room);
    const past = (first + buckets) | 0;
    for (let bucket = first; bucket < past; bucket++) ends[bucket] = 0;
    for (let at = from; at < to; at++) ends[(first + (((most - spareValues[at]) * scale) | 0)) | 0]++;
    let sizes = 0;
    for (let bucket = first, start = from; bucket < past; bucket++) {
      const size = ends[bucket];
      sizes |= size;
      ends[bucket] = start;
      start = (start + size) | 0;
    }
    for (let at = from; at < to; at++) {
      const value = spareValues[at];
      const moved = ends[(first + (((most - value) * scale) | 0)) | 0]++;
      values[moved] = value;
      places[moved] = sparePlaces[at];
    }
    if (sizes >= CROWD) dealAgain(from, first, past, depth + 1);
  };

  const dealAgain = (from: number, first: number, past: number, depth: number): void => {
    for (let bucket = first, start = from; bucket < past; start = ends[bucket++]) {
      const end = ends[bucket];
      if (end - start < CROWD) continue;
      let ties = start + 1;
      while (ties < end && values[ties] === values[start]) ties++;
      if (ties === end) continue;
      for (let at = start; at < end; at++) {
        spareValues[at] = values[at];
        sparePlaces[at] = places[at];
      }
      deal(start, end, depth);
    }
  };

  const insert = (count: number): void => {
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
  };

  const giveRanks = (results: Float64Array, to: number, present: number): void => {
    for (let first = 0, distinct = 1; first < present; distinct++) {
      let end = first + 1;
      while (method !== 'UNIQUE' && end < present && values[end] === values[first]) end++;
      let rank = method === 'PACKED' ? distinct : byFirst * (first + 1) + (1 - byFirst) * end;
      if (percentiles > 0) {
        const percentile = present === 1 ? 100 : Math.floor((100 * (present - rank)) / (present - 1));
        rank = Math.ceil(Math.max(1, percentile) / percentiles);
      }
      do results[(to + places[first]) | 0] = rank;
      while (++first < end);
    }
  };

  return (series, from, results, to, count) => {
    const present = collect(series, from, results, to, count);
    if (present <= FEW) countGreater(present);
    else {
      deal(0, present, 0);
      insert(present);
    }
    giveRanks(results, to, present);
  };
}

/** Series of up to this length share one ranker for each method, whose code is compiled once. */
const USUAL_LENGTH = 1 << 14;
const usual = new Map<Ranking['method'], Routine>();

/** Rank 1 is the largest value, except that percentiles count up from the smallest. `length` is that of the longest series. */
export function ranker({ method }: Ranking, length: number): Routine {
  if (length > USUAL_LENGTH) return rankerFor(method, length);
  if (!usual.has(method)) usual.set(method, specialised(rankerFor)(method, USUAL_LENGTH));
  return usual.get(method) as Routine;
}
