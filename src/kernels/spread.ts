// One pass of ALLOCATE: each parent, from the top down, hands an amount to its children.
//
// `receipts` holds what each cell has received: NA for nothing,
// and CLEARED for a share that FLOOR or CEILING turned into NA. Where source and target are one variable, it can
// be that variable itself. reserve.ts describes `weights` and `reserves`.
import { apportion, familyOf } from './apportion.ts';
import { roundHalfAway } from './arithmetic.ts';
import type { Finding, Kernel } from './kernel.ts';
import { sameLanes } from './lanes.ts';
import { type Passage, Tiling } from './passage.ts';
import { Siblings, WRITTEN_OUT } from './siblings.ts';
import { CAUSES, type SpreadShape, spreadText } from './spread-text.ts';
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

function shapeOf(job: Spread): SpreadShape {
  const { operator, fallback, remainder, naHandling, weights, receipts } = job;
  return {
    ...{ operator, fallback, remainder, naHandling },
    isBounded: job.bounds !== undefined,
    isWhole: job.limit !== undefined,
    hasSources: job.sources !== undefined,
    hasLocks: job.reserves !== undefined,
    weighsItself:
      weights.cells === receipts.cells && weights.base === receipts.base && sameLanes(weights.lanes, receipts.lanes),
    marksGivers: job.givers !== undefined,
    marksSpent: job.spent !== undefined,
    marksFilled: job.filled !== undefined,
  };
}

/**
 * Where receipts and source are one array, flags tell a relay that has received from one that holds an old value.
 * There is a row of them for each parent, after one for all other nodes.
 */
function relaysOf(
  { sizes, axis, parents, children, roles, sources }: Spread,
  width: number,
): { relayed: Uint8Array; relayRows: Int32Array } {
  const rows = new Int32Array(sizes[axis]);
  for (let parent = 0; parent < parents.length; parent++) {
    if (!sources && roles[parent] === Role.RELAY) rows[parents[parent]] = (parent + 1) * width;
  }
  return {
    relayed: new Uint8Array(sources ? 0 : (parents.length + 1) * width),
    relayRows: children.map((step) => rows[step]),
  };
}

export const spreadKernel: Kernel<Spread, SpreadFinding> = {
  name: 'spread',
  prepare(job) {
    const tiling = new Tiling(job);
    const { receipts, sources = receipts, weights, reserves = weights, firstChild, roles, filled, givers, spent } = job;
    const [receipt, source, weight, reserve] = [receipts, sources, weights, reserves].map((operand) =>
      tiling.tile(operand),
    );
    const sizes = job.parents.map((_, parent) => firstChild[parent + 1] - firstChild[parent]);
    const family = familyOf(sizes.reduce((most, size) => Math.max(most, size), 0) + 2);
    const relays = relaysOf(job, tiling.width);
    const tally = new Int32Array(1);
    let found = { setbacks: [] as Setback[], count: 0, stop: false, handedDown: false };
    const setback = (code: number, offset: number, amount: number, basis: number): void => {
      const cause = CAUSES[code];
      found.stop = job.stopsAtDeadlock || cause === 'too large';
      if (found.count++ < job.reported || found.stop) found.setbacks.push({ cause, offset, amount, basis });
      if (found.stop) throw new Stop();
    };
    const { floor = 0, ceiling = 0, least = 0, most = 0 } = job.bounds ?? {};
    const bindings = {
      ...tiling.scratch,
      ...relays,
      ...{
        firstChild,
        roles,
        filled,
        givers,
        spent,
        tally,
        family,
        setback,
        apportion,
        roundHalfAway,
        width: tiling.width,
      },
      ...{ receipts: receipt.cells, columns: receipt.columns, parents: receipt.parents, children: receipt.children },
      ...{ sources: source.cells, sourceColumns: source.columns, sourceParents: source.parents },
      ...{
        weights: weight.cells,
        weightColumns: weight.columns,
        weightParents: weight.parents,
        weightChildren: weight.children,
      },
      ...{ reserves: reserve.cells, reserveColumns: reserve.columns, reserveChildren: reserve.children },
      ...{
        weightList: family.weights,
        shareList: family.shares,
        fractionList: family.fractions,
        amountCell: family.amount,
      },
      basisList: family.weights.slice(),
      reserveList: family.weights.slice(),
      takesList: new Int32Array(family.weights.length),
      bounds: Float64Array.of(floor, ceiling, least, most),
      settings: Float64Array.of(Number.MAX_VALUE, job.limit ?? Number.MAX_VALUE, job.pass),
    };
    const shape = shapeOf(job);
    // A variant is twice the size that is written out, or 0, plus 1 if a child is a relay.
    const variants = sizes.map((size, parent) => {
      const feedsRelays = relays.relayRows.subarray(firstChild[parent], firstChild[parent + 1]).some(Boolean);
      return (size <= WRITTEN_OUT && tiling.isCommon(size) ? size * 2 : 0) + Number(feedsRelays);
    });
    const trip = tiling.trips(`spread ${Object.values(shape)}`, bindings, (variant) => {
      return spreadText(new Siblings(variant >> 1 || undefined), shape, variant % 2 === 1);
    });
    return (chunk) => {
      found = { setbacks: [], count: 0, stop: false, handedDown: false };
      const handedBefore = tally[0];
      try {
        tiling.visit(chunk, (parent, from, to) =>
          trip(variants[parent], sizes[parent])(parent, firstChild[parent], from, to),
        );
      } catch (thrown) {
        if (!(thrown instanceof Stop)) throw thrown;
      }
      found.handedDown = tally[0] > handedBefore;
      return found.count > 0 || found.handedDown ? found : undefined;
    };
  },
};
