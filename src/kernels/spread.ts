// One pass of ALLOCATE: each parent, from the top down, hands an amount to its children.
//
// `receipts` holds what each cell has received: NA for nothing,
// and CLEARED for a share that FLOOR or CEILING turned into NA. Where source and target are one variable, it can
// be that variable itself. reserve.ts describes `weights` and `reserves`.
import { apportion, familyOf } from './apportion.ts';
import { roundHalfAway } from './arithmetic.ts';
import type { Finding, Kernel } from './kernel.ts';
import { sameWalk } from './lanes.ts';
import { type Passage, Tiling } from './passage.ts';
import { Relays } from './relays.ts';
import { hasShortCut, MARGIN, scalingText } from './scaling-text.ts';
import { Siblings } from './siblings.ts';
import { CAUSES, type SpreadShape, spreadText } from './spread-text.ts';
import type { Operand } from './sweep.ts';
import { reused } from './trips.ts';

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
  readonly filled?: Uint8Array;
  /** The target counts whole units, up to this many. */
  readonly limit?: number;
  /** How many setbacks each chunk reports before it only counts them. */
  readonly reported: number;
  readonly stopsAtDeadlock: boolean;
}

export interface Setback {
  readonly cause: (typeof CAUSES)[number];
  /** The parent's offset in `receipts`; the child's, for a share that is too large. */
  readonly offset: number;
  readonly amount: number;
  readonly basis: number;
}

export interface SpreadFinding extends Finding {
  readonly setbacks: Setback[];
  readonly count: number;
  /** Set by the first chunk on each thread in which a child receives. */
  readonly handedDown: boolean;
}

/** Ends a chunk from inside its loop. */
class Stop {}

/** The chunk that this thread is on. Its loops outlast it. */
let underWay: { job: Spread; found: { setbacks: Setback[]; count: number; stop: boolean } } | undefined;

function setback(code: number, offset: number, amount: number, basis: number): void {
  const { job, found } = underWay as NonNullable<typeof underWay>;
  const cause = CAUSES[code];
  found.stop = job.stopsAtDeadlock || cause === 'too large';
  if (found.count++ < job.reported || found.stop) found.setbacks.push({ cause, offset, amount, basis });
  if (found.stop) throw new Stop();
}

function shapeOf(job: Spread): SpreadShape {
  const { operator, fallback, remainder, naHandling, weights, receipts } = job;
  return {
    ...{ operator, fallback, remainder, naHandling },
    isBounded: job.bounds !== undefined,
    isWhole: job.limit !== undefined,
    hasSources: job.sources !== undefined,
    hasLocks: job.reserves !== undefined,
    weighsItself: weights.cells === receipts.cells && sameWalk(weights, receipts),
    marksGivers: job.givers !== undefined,
    marksSpent: job.spent !== undefined,
    marksFilled: job.filled !== undefined,
  };
}

/** The bits of a variant, above which comes the size of a family that is written out, or 0. */
const [FEEDS_RELAYS, IS_RELAY, SCALING, SIZE] = [1, 2, 4, 8];

/** Only ones are written, since the threads share `flags`. */
function raiseFlags(flags: Uint8Array, own: Uint8Array): void {
  for (let at = flags.indexOf(0); at >= 0; at = flags.indexOf(0, at + 1)) if (own[at] > 0) flags[at] = 1;
}

/** The lists in which the looped form of the text keeps a value for each child. */
function listsOf(size: number) {
  const family = familyOf(size + 2);
  const { weights: weightList, shares: shareList, fractions: fractionList, amount: amountCell } = family;
  const [basisList, reserveList, takesList] = [weightList.slice(), weightList.slice(), new Int32Array(size)];
  return { family, weightList, shareList, fractionList, amountCell, basisList, reserveList, takesList };
}

const USUAL_FAMILY = 1024;
let usualLists: object | undefined;

/** Most jobs get the same lists, so that they can share their loops. */
function listsFor({ firstChild }: Spread): object {
  let largest = 0;
  for (let at = 1; at < firstChild.length; at++) largest = Math.max(largest, firstChild[at] - firstChild[at - 1]);
  usualLists ??= listsOf(USUAL_FAMILY);
  return largest > USUAL_FAMILY ? listsOf(largest) : usualLists;
}

export const spreadKernel: Kernel<Spread, SpreadFinding> = {
  name: 'spread',
  prepare(job) {
    const tiling = new Tiling(job);
    const { receipts, sources = receipts, weights, reserves = weights, givers, spent } = job;
    const isRelay = (parent: number): boolean => job.roles[parent] === Role.RELAY;
    const relays = new Relays(job, tiling.width, job.sources ? undefined : isRelay);
    const tally = reused('tally', new Int32Array(3));
    const filled = job.filled && reused('filled', new Uint8Array(job.filled.length));
    const { floor = 0, ceiling = 0, least = 0, most = 0 } = job.bounds ?? {};
    const settings = Float64Array.of(
      Number.MAX_VALUE,
      job.limit ?? Number.MAX_VALUE,
      job.pass,
      -Number.MAX_VALUE,
      tiling.width,
      MARGIN,
    );
    const bounds = Float64Array.of(floor, ceiling, least, most, Math.max(floor, least), Math.min(ceiling, most));
    const shape = shapeOf(job);
    const trips = tiling.trips(
      { receipt: receipts, source: sources, weight: weights, reserve: reserves },
      {
        key: `spread ${Object.values(shape)}`,
        bindings: {
          ...listsFor(job),
          ...{ givers, spent, filled, tally, setback, apportion, roundHalfAway },
          ...{ relayed: relays.flags, relayRows: relays.rows },
          ...{
            roles: reused('roles', job.roles),
            settings: reused('settings', settings),
            bounds: reused('bounds', bounds),
          },
        },
        textOf(variant, columnOf) {
          const family = new Siblings(Math.floor(variant / SIZE) || undefined);
          if (variant & SCALING) return scalingText(family, shape, columnOf);
          const relaying = { isRelay: (variant & IS_RELAY) > 0, feedsRelays: (variant & FEEDS_RELAYS) > 0 };
          return spreadText(family, shape, relaying, columnOf);
        },
        repays: () => tiling.isLarge,
      },
    );
    // Locks and whole shares make a long text, which takes as much longer to compile.
    const effort = shape.hasLocks || shape.isWhole ? 6 : 1;
    const mayScale = hasShortCut(shape);
    /** Whether the short cut has served all of this chunk so far. */
    let isRegular = false;
    const visit = tiling.visitor(
      (parent, size) =>
        (tiling.isCommon(size, effort) ? size * SIZE : 0) +
        (isRelay(parent) ? IS_RELAY : 0) +
        (relays.areFedBy(parent) ? FEEDS_RELAYS : 0),
      (variant, first, past, from, to) => {
        if (!isRegular) return void trips.run(variant, first, past, from, to);
        isRegular = trips.run(variant - (variant % SIZE) + SCALING, first, past, from, to);
        if (isRegular) return;
        const [, parent, at] = tally;
        relays.catchUp(parent, at, to);
        trips.run(variant, parent, parent + 1, at, to);
        trips.run(variant, parent + 1, past, from, to);
      },
    );
    return (chunk) => {
      const found = { setbacks: [], count: 0, stop: false, handedDown: false };
      underWay = { job, found };
      isRegular = mayScale;
      relays.clear();
      const handedBefore = tally[0];
      try {
        visit(chunk);
      } catch (thrown) {
        if (!(thrown instanceof Stop)) throw thrown;
      } finally {
        underWay = undefined;
      }
      if (job.filled && filled) raiseFlags(job.filled, filled);
      found.handedDown = tally[0] > handedBefore;
      return found.count > 0 || found.handedDown ? found : undefined;
    };
  },
};
