// One pass of ALLOCATE: each parent, from the top down, hands an amount to its children.
//
// `receipts` holds what each cell has received: NA for nothing,
// and CLEARED for a share that FLOOR or CEILING turned into NA. Where source and target are one variable, it can
// be that variable itself. reserve.ts describes `weights` and `reserves`.
import { apportion, type Family, familyOf } from './apportion.ts';
import { roundHalfAway } from './arithmetic.ts';
import { specialised } from './generate.ts';
import type { Finding, Kernel } from './kernel.ts';
import { type Loop, type Passage, type Tile, Tiling } from './passage.ts';
import type { Operand } from './sweep.ts';

export const CLEARED = -Infinity;

export const SPREAD_OPERATORS = [
  'FIRST',
  'LAST',
  'HFIRST',
  'HLAST',
  'MIN',
  'MAX',
  'EVEN',
  'HEVEN',
  'COPY',
  'HCOPY',
  'PROPORTIONAL',
] as const;
export type SpreadOperator = (typeof SPREAD_OPERATORS)[number];

export interface SpreadMethod {
  readonly operator: SpreadOperator;
  /** Tried at a deadlock. */
  readonly fallback?: SpreadOperator;
  /** Picks the one child that takes what rounding leaves. By default it goes to the largest fractions. */
  readonly remainder?: SpreadOperator | 'NONE';
  readonly naHandling?: 'IGNORE' | 'CONSIDER' | 'PREFER';
  /** In the target's units. */
  readonly bounds?: { readonly floor: number; readonly ceiling: number; readonly least: number; readonly most: number };
}

/** What a parent may hand down besides a receipt. */
export const Role = {
  RELAY: 0,
  /** Its own source value. */
  SOURCE: 1,
  /** Its own source value, although it is locked. */
  LOCKED_SOURCE: 2,
  /** Its own source value. It is no real cell: it borrows that of one of its children. */
  STAND_IN: 3,
} as const;

export interface Spread extends Passage, SpreadMethod {
  readonly receipts: Operand;
  /** Absent where `receipts` is the source. */
  readonly sources?: Operand;
  readonly weights: Operand;
  readonly reserves?: Operand;
  /** Where given, each cell that receives is marked with `pass`. It is laid out as `receipts` is. */
  readonly givers?: Float64Array;
  readonly pass: number;
  /** Where given, each cell that hands down its own source value gets a 1. It is laid out as `receipts` is. */
  readonly spent?: Float64Array;
  /** By parent. */
  readonly roles: Uint8Array;
  /** Shared. Gets a 1 for each child that receives in any column. */
  readonly filled: Uint8Array;
  /** The target counts whole units, up to this many. */
  readonly limit?: number;
  /** How many setbacks each chunk reports before it only counts them. */
  readonly reported: number;
  readonly stopsAtDeadlock: boolean;
}

export type SetbackCause = 'locked' | 'no basis' | 'zero basis' | 'too large';

export interface Setback {
  readonly cause: SetbackCause;
  /** The parent's offset in `receipts`; the child's, for a share that is too large. */
  readonly offset: number;
  readonly amount: number;
  readonly basis: number;
}

export interface SpreadFinding extends Finding {
  readonly setbacks: Setback[];
  readonly count: number;
}

interface Tools {
  readonly family: Family;
  readonly width: number;
  /** A row of flags for each parent, after one for all other nodes. `relayRows` gives each child's. */
  readonly relayed: Uint8Array;
  readonly relayRows: Int32Array;
  readonly apportion: typeof apportion;
  readonly roundHalfAway: typeof roundHalfAway;
  setback(cause: SetbackCause, offset: number, amount: number, basis: number): void;
}

type Tiles = Readonly<Record<'receipt' | 'source' | 'weight' | 'reserve', Tile>>;

/** Numbers pass between these functions in arrays, because V8 boxes a double that crosses a call. */
function makeLoop(job: Spread, { receipt, source, weight, reserve }: Tiles, tools: Tools): Loop {
  const { firstChild, roles, filled, givers, spent, pass, operator, fallback, remainder, naHandling, limit } = job;
  const { cells: receipts, columns, parents, children } = receipt;
  const { cells: weights, columns: weightColumns, parents: weightParents, children: weightChildren } = weight;
  const { cells: reserves, columns: reserveColumns, children: reserveChildren } = reserve;
  const { family, apportion, roundHalfAway, setback } = tools;
  const { shares, weights: takerWeights, amount: units } = family;
  const [hasSources, hasLocks, isWhole] = [job.sources !== undefined, job.reserves !== undefined, limit !== undefined];
  const [isBounded, LARGEST] = [job.bounds !== undefined, Number.MAX_VALUE];
  const { floor = 0, ceiling = 0, least = 0, most = 0 } = job.bounds ?? {};
  const [copies, isProportional] = [operator === 'COPY' || operator === 'HCOPY', operator === 'PROPORTIONAL'];
  const isPlain = isProportional && !(isWhole || hasLocks || isBounded || givers !== undefined);
  const largest = limit ?? LARGEST;
  /** The children that take part, and what is being handed down to them. */
  const takers = new Int32Array(shares.length + 1);
  const rest = new Float64Array(1);
  const picks = new Float64Array(2);
  const zeros = new Float64Array(2);
  // Where receipts and source are one array, these tell a relay that has received from one that holds an old value.
  const { relayRows, relayed, width } = tools;

  /** Lists the free children, or only those with a basis, and their weights. Returns how many. */
  const enlist = (first: number, past: number, at: number, needsBasis: boolean): number => {
    let count = 0;
    for (let child = first; child < past; child++) {
      const share = weights[(weightChildren[child] + weightColumns[at]) | 0];
      takers[count] = child;
      takerWeights[count] = share;
      count += needsBasis ? +(LARGEST >= Math.abs(share)) : 1 - +(Math.abs(share) > LARGEST);
    }
    return count;
  };

  /** The taker that an operator picks. A weight is NA only where NAHANDLE lets it count as zero. */
  const single = (by: string, count: number): number => {
    if (by !== 'MIN' && by !== 'MAX') return by === 'FIRST' || by === 'HFIRST' ? 0 : count - 1;
    const sign = by === 'MIN' ? -1 : 1;
    let best = 0;
    for (let taker = 1; taker < count; taker++) {
      const gain = sign * ((takerWeights[taker] || 0) - (takerWeights[best] || 0));
      const isNA = Number.isNaN(takerWeights[taker]);
      const winsTie = isNA !== Number.isNaN(takerWeights[best]) && isNA === (naHandling === 'PREFER');
      if (gain > 0 || (gain === 0 && winsTie)) best = taker;
    }
    return best;
  };

  /** Gives what cutting left to one child. Returns the number of takers, which that child may raise by one. */
  const giveRemainder = (by: string, first: number, past: number, at: number, count: number): number => {
    let left = units[0];
    for (let taker = 0; taker < count; taker++) left -= shares[taker];
    if (by === 'NONE' || left === 0) return count;
    if (by === 'MIN' || by === 'MAX') {
      for (let taker = 0; taker < count; taker++)
        takerWeights[taker] = weights[weightChildren[takers[taker]] + weightColumns[at]];
    }
    let child = by === 'HFIRST' ? first : by === 'HLAST' ? past - 1 : takers[single(by, count)];
    while (Math.abs(weights[weightChildren[child] + weightColumns[at]]) > LARGEST) child += by === 'HFIRST' ? 1 : -1;
    let taker = 0;
    while (taker < count && takers[taker] !== child) taker++;
    shares[taker] = (taker < count ? shares[taker] : 0) + left;
    takers[taker] = child;
    return Math.max(count, taker + 1);
  };

  /** Fills `shares` by the takers' weights. Returns the number of takers, or -1 if the weights add up to zero. */
  const divide = (first: number, past: number, at: number, count: number): number => {
    let total = 0;
    let gross = 0;
    for (let taker = 0; taker < count; taker++) {
      total += takerWeights[taker];
      gross += Math.abs(takerWeights[taker]);
    }
    if (rest[0] !== 0 && !(Math.abs(total) > 1e-12 * gross)) return -1;
    if (rest[0] === 0 || !isWhole) {
      const factor = rest[0] === 0 ? 0 : rest[0] / total;
      for (let taker = 0; taker < count; taker++) shares[taker] = takerWeights[taker] * factor + 0;
      return count;
    }
    units[0] = Math.abs(rest[0]);
    apportion(family, count, remainder !== undefined);
    const sharing = remainder === undefined ? count : giveRemainder(remainder, first, past, at, count);
    if (rest[0] < 0) for (let taker = 0; taker < sharing; taker++) shares[taker] = 0 - shares[taker];
    return sharing;
  };

  /** Fills `takers` and `shares` by one operator. Returns how many receive: 0 or -1 at a deadlock. */
  const sharer = (by: string): ((first: number, past: number, at: number) => number) => {
    const picksByBasis = by === 'MIN' || by === 'MAX';
    const needsBasis = by[0] !== 'H' && !(picksByBasis && naHandling !== undefined && naHandling !== 'IGNORE');
    const [isEven, isCopy, isDivision] = [
      by.endsWith('EVEN'),
      by.endsWith('COPY'),
      by.endsWith('EVEN') || by === 'PROPORTIONAL',
    ];
    return (first, past, at) => {
      const count = enlist(first, past, at, needsBasis);
      if (count === 0) return 0;
      if (isEven) for (let taker = 0; taker < count; taker++) takerWeights[taker] = 1;
      if (isDivision) return divide(first, past, at, count);
      if (!isCopy) takers[0] = takers[single(by, count)];
      for (let taker = 0; taker < count; taker++) shares[taker] = rest[0];
      return isCopy ? count : 1;
    };
  };
  const share = sharer(operator);
  const shareAgain = fallback && sharer(fallback);

  const give = (child: number, at: number, taker: number): void => {
    const offset = (children[child] + columns[at]) | 0;
    let amount = taker < 0 ? 0 : shares[taker];
    if (hasLocks && !copies) amount += reserves[(reserveChildren[child] + reserveColumns[at]) | 0] || 0;
    if (!(Math.abs(amount) <= largest)) setback('too large', offset, amount, Number.NaN);
    if (isBounded) amount = amount < floor || amount > ceiling ? -Infinity : Math.min(Math.max(amount, least), most);
    receipts[offset] = amount;
    if (!hasSources) relayed[relayRows[child] + at] = 1;
    if (givers !== undefined) givers[offset] = pass;
    if (filled[child] === 0) filled[child] = 1;
  };

  /** Hands `rest` down by any method. Returns whether it could. */
  const handDown = (parent: number, at: number): boolean => {
    const first = firstChild[parent];
    const past = firstChild[parent + 1];
    const amount = rest[0];
    if (hasLocks && !copies) {
      let reserved = 0;
      for (let child = first; child < past; child++)
        reserved += reserves[(reserveChildren[child] + reserveColumns[at]) | 0] || 0;
      rest[0] = !isWhole && Math.abs(amount - reserved) <= 1e-12 * Math.abs(amount) ? 0 : amount - reserved;
    }
    let count = share(first, past, at);
    if (count <= 0 && rest[0] !== 0 && shareAgain !== undefined) count = shareAgain(first, past, at);
    if (count <= 0 && rest[0] !== 0) {
      const cause = count < 0 ? 'zero basis' : enlist(first, past, at, false) > 0 ? 'no basis' : 'locked';
      setback(cause, parents[parent] + columns[at], rest[0], weights[weightParents[parent] + weightColumns[at]]);
      return false;
    }
    if (hasLocks && !copies) {
      // A value above a lock that gets no share still gets its locked amount.
      for (let child = first; child < past; child++) {
        const isAbove = !Number.isNaN(reserves[(reserveChildren[child] + reserveColumns[at]) | 0]);
        if (isAbove && weights[(weightChildren[child] + weightColumns[at]) | 0] !== Infinity) give(child, at, -1);
      }
    }
    for (let taker = 0; taker < count; taker++) give(takers[taker], at, taker);
    return true;
  };

  return (fromParent, toParent, from, to) => {
    for (let parent = fromParent; parent < toParent; parent++) {
      const first = firstChild[parent];
      const past = firstChild[parent + 1];
      const role = roles[parent];
      for (let at = from; at < to; at++) {
        const column = columns[at];
        const own = (parents[parent] + column) | 0;
        let amount = receipts[own];
        if (!hasSources && role === 0) {
          const flag = ((parent + 1) * width + at) | 0;
          if (relayed[flag] === 0) continue;
          relayed[flag] = 0;
        }
        const isOwn = hasSources && Number.isNaN(amount);
        if (isOwn) amount = role === 0 ? Number.NaN : source.cells[source.parents[parent] + source.columns[at]];
        if (!(Math.abs(amount) <= LARGEST)) continue;
        if (hasLocks && role < 2 && weights[weightParents[parent] + weightColumns[at]] === Infinity) continue;
        if (role === 3) receipts[own] = Number.NaN;
        let done = false;
        if (isPlain) {
          // The commonest method, in the steps of `divide` but with no lists. A child with no basis keeps what it has.
          const weightColumn = weightColumns[at];
          let total = 0;
          let gross = 0;
          for (let child = first; child < past; child++) {
            const basis = weights[(weightChildren[child] + weightColumn) | 0];
            zeros[1] = basis;
            const counted = zeros[+(basis >= -LARGEST)];
            total += counted;
            gross += Math.abs(counted);
          }
          const factor = amount / total;
          done = Math.abs(total) > 1e-12 * gross && Math.abs(factor) * gross <= LARGEST;
          for (let child = first; done && child < past; child++) {
            const offset = (children[child] + column) | 0;
            const part = weights[(weightChildren[child] + weightColumn) | 0] * factor + 0;
            const receives = +(part >= -LARGEST);
            picks[0] = receipts[offset];
            picks[1] = part;
            receipts[offset] = picks[receives];
            if (!hasSources) relayed[(relayRows[child] + at) | 0] = receives;
            if (receives > filled[child]) filled[child] = 1;
          }
        }
        if (!done) {
          rest[0] = isWhole && hasSources ? roundHalfAway(amount) : amount;
          done = handDown(parent, at);
        }
        if (spent !== undefined && done && isOwn && role !== 2) spent[own] = 1;
      }
    }
  };
}

/** Ends a chunk from inside its loop. */
class Stop {}

export const spreadKernel: Kernel<Spread, SpreadFinding> = {
  name: 'spread',
  prepare(job) {
    const tiling = new Tiling(job);
    const { receipts, sources = receipts, weights, reserves = weights, firstChild } = job;
    const [receipt, source, weight, reserve] = [receipts, sources, weights, reserves].map((operand) =>
      tiling.tile(operand),
    );
    const widest = job.parents.reduce(
      (most, _, parent) => Math.max(most, firstChild[parent + 1] - firstChild[parent]),
      0,
    );
    let found = { setbacks: [] as Setback[], count: 0, stop: false };
    const setback = (cause: SetbackCause, offset: number, amount: number, basis: number): void => {
      found.stop = job.stopsAtDeadlock || cause === 'too large';
      if (found.count++ < job.reported || found.stop) found.setbacks.push({ cause, offset, amount, basis });
      if (found.stop) throw new Stop();
    };
    const { width } = tiling;
    const rows = new Int32Array(job.sizes[job.axis]);
    for (const [parent, step] of job.parents.entries()) rows[step] = (parent + 1) * width;
    const relays = {
      width,
      relayed: new Uint8Array((job.parents.length + 1) * width),
      relayRows: job.children.map((step) => rows[step]),
    };
    const tools = { ...relays, family: familyOf(widest + 1), apportion, roundHalfAway, setback };
    const loop = (tiling.isLong ? specialised(makeLoop) : makeLoop)(job, { receipt, source, weight, reserve }, tools);
    return (chunk) => {
      found = { setbacks: [], count: 0, stop: false };
      try {
        tiling.visit(chunk, loop);
      } catch (thrown) {
        if (!(thrown instanceof Stop)) throw thrown;
      }
      return found.count > 0 ? found : undefined;
    };
  },
};
