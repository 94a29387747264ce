// Which values of a dimension one pass of ALLOCATE goes through, given the status and the protected values.
import type { Dimension } from '../cube/dimension.ts';
import type { Hierarchy } from '../cube/hierarchy.ts';
import { inDimensionOrder } from '../cube/slot-lists.ts';
import type { Branches } from '../kernels/passage.ts';
import { Role } from '../kernels/spread.ts';
import { branchesOf, childrenAt } from './grid.ts';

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

function flagged(dimension: Dimension, slots: Int32Array | undefined): Uint8Array {
  const flags = new Uint8Array(dimension.slotCount);
  for (const slot of slots ?? []) flags[slot] = 1;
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
  const { dimension, topDown, parents } = hierarchy;
  const [inStatus, isProtected] = [flagged(dimension, status), flagged(dimension, protection?.slots)];
  const [below, above, shielded] = [0, 1, 2].map(() => new Uint8Array(dimension.slotCount));
  for (const slot of topDown) {
    const parent = parents[slot];
    if (parent >= 0) below[slot] = inStatus[parent] | below[parent];
    if (!protection?.handsDown) shielded[slot] = isProtected[slot] | (parent >= 0 ? shielded[parent] : 0);
  }
  for (const slot of topDown.toReversed()) if (parents[slot] >= 0) above[parents[slot]] |= inStatus[slot] | above[slot];
  const namesSources = !status.some((slot) => below[slot]);
  const isWalked = (slot: number): boolean => (inStatus[slot] | (below[slot] & (namesSources ? 1 : above[slot]))) === 1;
  const givers = topDown.filter(
    (slot) => isWalked(slot) && !shielded[slot] && hierarchy.childrenOf(slot).some(isWalked),
  );
  const branches = branchesOf(givers, (parent) => hierarchy.childrenOf(parent));

  const [roles, locks, touched] = [0, 1, 2].map(() => new Uint8Array(dimension.slotCount));
  for (const slot of givers) {
    roles[slot] = isProtected[slot] ? Role.LOCKED_SOURCE : namesSources && !inStatus[slot] ? Role.RELAY : Role.SOURCE;
  }
  for (const slot of branches.children) {
    locks[slot] = isProtected[slot] ? lockOf(protection) : isWalked(slot) ? Lock.FREE : outOfStatus;
    touched[slot] = 1;
  }
  const [isGiver, hasLocks] = [flagged(dimension, givers), locks.some(Boolean)];
  for (const slot of hasLocks ? topDown : []) {
    const parent = parents[slot];
    if (parent >= 0 && locks[parent] && !isGiver[parent]) [locks[slot], touched[slot]] = [locks[parent], 1];
  }
  // A receiver with nothing free under it will get its locked amount, so other passes have nothing to do there.
  const isShut = locks.slice();
  for (const slot of hasLocks ? givers.toReversed() : [])
    if (touched[slot] && hierarchy.childrenOf(slot).every((child) => isShut[child])) isShut[slot] = 1;
  const isOpened = (slot: number): boolean => isGiver[slot] === 1 || (locks[slot] > 0 && !hierarchy.isLeaf(slot));
  return {
    dimension,
    branches,
    allBranches: hasLocks ? branchesOf(topDown.filter(isOpened), (parent) => hierarchy.childrenOf(parent)) : branches,
    roles,
    locks: hasLocks ? locks : undefined,
    open: status.filter((slot) => !(isProtected[slot] | shielded[slot] | isShut[slot])).sort(),
    reach: topDown.filter((slot) => inStatus[slot] | touched[slot]).sort(),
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
