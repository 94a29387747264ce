// What the SORT command and the SORT function share.

import { hierarchyOf } from '../../cube/hierarchy.ts';
import { type SortKey, sortedIndexes } from '../../cube/ordering.ts';
import { inOutlineOrder } from '../../cube/relatives.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Syntax } from '../../language/syntax.ts';
import type { Binder } from '../expression/binder.ts';
import { bindCount, type Inputs, inputsOf } from './choice.ts';
import { bindCriterion, slotsAt } from './criterion.ts';
import { parentedDimension } from './kin.ts';
import { bindRelation, slicesOf } from './relations.ts';
import { orOwnOrder, parseList, type ValueList } from './value-list.ts';

interface OutlineSyntax {
  readonly relation: Syntax;
  inverted: boolean;
  poolsOrphans: boolean;
  depth?: Syntax;
}

export interface SortSyntax {
  readonly outline?: OutlineSyntax;
  readonly criteria: readonly { readonly syntax: Syntax; readonly descending: boolean; readonly naFirst: boolean }[];
}

function parseOutline(cursor: Cursor): OutlineSyntax {
  const outline: OutlineSyntax = { relation: parseList(cursor), inverted: false, poolsOrphans: false };
  for (const word of cursor.acceptEach('INVERT', 'INVERTED', 'DEPTH', 'SORTORPHANS')) {
    if (word === 'DEPTH') outline.depth = cursor.expression();
    else if (word === 'SORTORPHANS') outline.poolsOrphans = true;
    else outline.inverted = true;
  }
  return outline;
}

/** Reads all that follows the dimension or valueset. */
export function parseSort(cursor: Cursor): SortSyntax {
  const outline = cursor.accept('HIERARCHY') && parseOutline(cursor);
  const criteria: SortSyntax['criteria'][number][] = [];
  while (!cursor.done || (!outline && criteria.length === 0)) {
    const descending = cursor.expect('A', 'D') === 'D';
    const naFirst = cursor.accept('NAFIRST') !== undefined;
    criteria.push({ descending, naFirst, syntax: cursor.expression() });
  }
  return { outline, criteria };
}

export interface Sorting extends Inputs {
  result(): Int32Array;
}

export function bindSort(binder: Binder, list: ValueList, { outline, criteria }: SortSyntax): Sorting {
  const { dimension } = list;
  const keys = criteria.map(({ syntax, ...order }) => bindCriterion({ binder, dimension }, syntax, order));

  /** A key's cells last only while it is in use, so the sort runs inside all of them. */
  function sort(slots: Int32Array, found: readonly SortKey[] = []): Int32Array {
    if (found.length === keys.length) return slotsAt(slots, sortedIndexes(slots.length, found));
    return keys[found.length].withKey(slots, (key) => sort(slots, [...found, key]));
  }

  if (!outline) return { ...inputsOf([list, ...keys]), result: () => orOwnOrder(dimension, sort(list.slots())) };

  const { relation, covers } = bindRelation(binder, outline.relation);
  const own = parentedDimension(relation, dimension, outline.relation);
  const slices = slicesOf(
    { binder, standsAt: () => true },
    relation.dimensions.filter((other) => other !== own),
    covers,
  );
  const depth = outline.depth && bindCount(binder, outline.depth, 'DEPTH', -1);
  const result = (): Int32Array => {
    const [hierarchy] = slices.each(() => hierarchyOf(relation));
    if (!hierarchy) return sort(list.slots());
    const deepest = depth?.value();
    const slots =
      deepest === undefined ? list.slots() : list.slots().filter((slot) => hierarchy.depths[slot] <= deepest);
    return orOwnOrder(dimension, inOutlineOrder(hierarchy, slots, { ...outline, sort }));
  };
  return { ...inputsOf([list, slices, ...keys, depth]), result };
}
