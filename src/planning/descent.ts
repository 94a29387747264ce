// Which values of a dimension one pass of ALLOCATE goes through, given the status and the protected values.
import type { Dimension } from '../cube/dimension.ts';
import type { Hierarchy } from '../cube/hierarchy.ts';
import { inDimensionOrder, kept, NO_SLOTS, setFlags, sortedUnion } from '../cube/slot-lists.ts';
import type { Branches } from '../kernels/passage.ts';
import { Role } from '../kernels/spread.ts';
import { branchesAt, branchesOf, childrenAt } from './grid.ts';

export interface Protection {
  readonly slots: Int32Array;
  /** A protected value still hands its own amount down (WRITE), rather than shielding its descendants (READWRITE). */
  readonly handsDown: boolean;
  /** Its amount comes off the source. */
  readonly normalizes: boolean;
}

export const Lock = { FREE: 0, KEEPS_AMOUNT: 1, REMOVED: 2 } as const;

export interface Descent {
  readonly dimension: Dimension;
  /** From the top down. */
  readonly branches: Branches;
  /** The same, and on down through all that lies under a locked value. */
  readonly allBranches: Branches;
  /** By slot: a parent's Role. */
  readonly roles: Uint8Array;
  /** By slot: the Lock of a child, or of a value under a locked one. Undefined if all are free. */
  readonly locks: Uint8Array | undefined;
  /** The values at which other passes may work before this one has run. */
  readonly open: Int32Array;
  /** Every value that it may read or write. */
  readonly reach: Int32Array;
}

function flagged(dimension: Dimension, slots: Int32Array = NO_SLOTS): Uint8Array {
  const flags = new Uint8Array(dimension.slotCount);
  setFlags(flags, slots, 1);
  return flags;
}

/** Flags where `first` has one, or where both of the others have. */
function either(first: Uint8Array, second: Uint8Array, third = second): Uint8Array {
  const flags = new Uint8Array(first.length);
  for (let slot = 0; slot < flags.length; slot++) flags[slot] = first[slot] | (second[slot] & third[slot]);
  return flags;
}

function lockOf(protection: Protection | undefined): number {
  return protection?.normalizes === false ? Lock.REMOVED : Lock.KEEPS_AMOUNT;
}

/**
 * A status that holds no value together with a descendant names the sources, and all below them receive. Any other
 * keeps the walk to its values and those between them, and gives their siblings the lock `outOfStatus`.
 */
export function descentOf(
  hierarchy: Hierarchy,
  status: Int32Array,
  protection?: Protection,
  outOfStatus: number = Lock.KEEPS_AMOUNT,
): Descent {
  const { dimension, topDown, totals, parents } = hierarchy;
  const [inStatus, isProtected] = [flagged(dimension, status), flagged(dimension, protection?.slots)];
  const below = hierarchy.under(inStatus);
  const namesSources = !status.some((slot) => below[slot]);
  const leadsOn = namesSources ? either(inStatus, below) : hierarchy.over(inStatus);
  const isWalked = either(inStatus, below, leadsOn);
  const shields = protection?.handsDown === false;
  const shielded = shields ? either(isProtected, hierarchy.under(isProtected)) : flagged(dimension);
  const givers = kept(totals, (slot) => isWalked[slot] & leadsOn[slot] & ~shielded[slot]);
  const branches = branchesAt(hierarchy, givers);

  const [roles, locks, isGiver] = [flagged(dimension), flagged(dimension), flagged(dimension, givers)];
  for (const slot of givers) {
    roles[slot] = isProtected[slot] ? Role.LOCKED_SOURCE : namesSources && !inStatus[slot] ? Role.RELAY : Role.SOURCE;
  }
  const locked =
    namesSources && !protection ? NO_SLOTS : kept(branches.children, (slot) => isProtected[slot] || !isWalked[slot]);
  for (const slot of locked) locks[slot] = isProtected[slot] ? lockOf(protection) : outOfStatus;
  const hasLocks = locked.some((slot) => locks[slot]);
  const underLocks: number[] = [];
  for (const slot of hasLocks ? topDown : []) {
    const parent = parents[slot];
    if (parent < 0 || !locks[parent] || isGiver[parent]) continue;
    locks[slot] = locks[parent];
    underLocks.push(slot);
  }
  // A receiver with nothing free under it will get its locked amount, so other passes have nothing to do there.
  const isShut = locks.slice();
  for (const slot of hasLocks ? givers.toReversed() : []) {
    const receives = isGiver[parents[slot]] === 1 || locks[slot] > 0;
    if (receives && hierarchy.childrenOf(slot).every((child) => isShut[child])) isShut[slot] = 1;
  }
  const isOpened = (slot: number): number => isGiver[slot] | locks[slot];
  return {
    dimension,
    branches,
    allBranches: hasLocks ? branchesAt(hierarchy, totals.filter(isOpened)) : branches,
    roles,
    locks: hasLocks ? locks : undefined,
    open: sortedUnion([kept(status, (slot) => !(isProtected[slot] | shielded[slot] | isShut[slot]))]),
    reach: sortedUnion([status, branches.children, Int32Array.from(underLocks)]),
  };
}

/** By slot: 1 for a value that has a locked one under it. */
export function aboveLocks({ branches, locks, dimension }: Descent): Uint8Array {
  const isAbove = new Uint8Array(dimension.slotCount);
  for (let index = branches.parents.length - 1; locks && index >= 0; index--)
    isAbove[branches.parents[index]] = Number(
      childrenAt(branches, index).some((child) => locks[child] | isAbove[child]),
    );
  return isAbove;
}

/** By slot: 1 for a value that is locked, or has nothing free under it. */
export function shutValues({ branches, locks }: Descent): Uint8Array | undefined {
  const isShut = locks?.map((lock) => Number(lock !== Lock.FREE));
  for (let index = branches.parents.length - 1; isShut && index >= 0; index--)
    if (childrenAt(branches, index).every((child) => isShut[child])) isShut[branches.parents[index]] = 1;
  return isShut;
}

/** By slot: the nearest value above it that hands its own amount down and counts as locked, or -1. */
export function protectorsOf({ branches, roles, locks, dimension }: Descent): Int32Array {
  const protectors = new Int32Array(dimension.slotCount).fill(-1);
  branches.parents.forEach((parent, index) => {
    const own = locks?.[parent] === Lock.KEEPS_AMOUNT ? parent : -1;
    const protector = roles[parent] === Role.LOCKED_SOURCE ? own : protectors[parent];
    for (const child of childrenAt(branches, index)) protectors[child] = protector;
  });
  return protectors;
}

/**
 * A pass over a list of values that have no parent. Until it runs, an amount waits in the cell of the first free
 * value, which stands in for the missing parent.
 */
export function flatDescent(dimension: Dimension, listed: Int32Array, protection?: Protection): Descent {
  const isProtected = flagged(dimension, protection?.slots);
  const children = inDimensionOrder(dimension, listed);
  const standIn = Int32Array.of(children.find((slot) => !isProtected[slot]) ?? children[0]).subarray(
    0,
    children.length,
  );
  const roles = flagged(dimension, standIn).map((flag) => flag * Role.STAND_IN);
  const locks = children.some((slot) => isProtected[slot])
    ? isProtected.map((flag) => flag * lockOf(protection))
    : undefined;
  const branches = branchesOf(standIn, () => children);
  return { dimension, branches, allBranches: branches, roles, locks, open: standIn, reach: children };
}
