// What the LIMIT command and the LIMIT function share: a verb, a selection, and the list that they make of another.

import type { Dimension } from '../../cube/dimension.ts';
import { distinct, within, without } from '../../cube/slot-lists.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Name, Syntax } from '../../language/syntax.ts';
import type { Binder } from '../expression/binder.ts';
import { type Inputs, inputsOf, type Subject } from './choice.ts';
import { bindSelection } from './selection.ts';
import { parseTerms, type Term } from './terms.ts';
import type { ValueList } from './value-list.ts';
import { orOwnOrder } from './value-list.ts';

const VERBS = ['TO', 'ADD', 'INSERT', 'KEEP', 'REMOVE', 'COMPLEMENT', 'COMP', 'SORT'] as const;

type Verb = Exclude<(typeof VERBS)[number], 'COMP'>;
type Modifier = 'FIRST' | 'LAST' | 'BEFORE' | 'AFTER' | 'REORDER' | 'NAFIRST';

const MODIFIERS: Partial<Record<Verb, readonly Modifier[]>> = {
  INSERT: ['FIRST', 'LAST', 'BEFORE', 'AFTER'],
  KEEP: ['REORDER'],
  SORT: ['NAFIRST'],
};

export interface LimitSyntax {
  readonly verb: Verb;
  readonly modifier?: Modifier;
  /** The value that follows BEFORE or AFTER. */
  readonly anchor?: Syntax;
  /** Empty for a bare COMPLEMENT. */
  readonly terms: readonly Term[];
  /** It says NULL, and so means an empty list. */
  readonly saysNull: boolean;
  /** The label of IFNONE. */
  readonly otherwise?: Name;
}

/** Reads all that follows the dimension or valueset. */
export function parseLimit(cursor: Cursor): LimitSyntax {
  const next = cursor.peek(1);
  const hasComponent = !cursor.at(...VERBS) && next?.kind === 'name' && VERBS.some((verb) => verb === next.value);
  const component: Term[] = hasComponent ? [{ kind: 'value', syntax: cursor.name('a dimension') }] : [];
  const word = cursor.expect(...VERBS);
  const verb = word === 'COMP' ? 'COMPLEMENT' : word;
  const modifier = cursor.accept(...(MODIFIERS[verb] ?? []));
  const anchor = modifier === 'BEFORE' || modifier === 'AFTER' ? cursor.expression() : undefined;
  const isBare = verb === 'COMPLEMENT' && (cursor.done || cursor.at('IFNONE'));
  const terms = [...component, ...(isBare ? [] : parseTerms(cursor, ['IFNONE']))];
  const saysNull = terms.some(({ kind }) => kind === 'NULL');
  if (saysNull) cursor.refuse(['IFNONE'], 'cannot go with NULL, which asks for an empty status');
  const otherwise = cursor.accept('IFNONE') && cursor.name('a label');
  return { verb, modifier, anchor, terms, saysNull, otherwise };
}

export interface Limiting extends Inputs {
  /** The new list. It is the dimension's own order if it has all values in that order. */
  result(): Int32Array;
  /** Whether IFNONE applies to that result. */
  isNone(result: Int32Array): boolean;
}

export function bindLimit(
  binder: Binder,
  list: ValueList,
  syntax: LimitSyntax,
  standsAt: Subject['standsAt'],
): Limiting {
  const { dimension } = list;
  const { verb, modifier, terms } = syntax;
  const choice = terms.length > 0 ? bindSelection(binder, list, terms, standsAt) : undefined;
  const anchor = syntax.anchor && binder.member(syntax.anchor, list.naming);
  const fromList = verb === 'KEEP' || verb === 'REMOVE' || verb === 'SORT';

  /** How many of the old values stand ahead of the inserted ones. */
  function insertionPoint(old: Int32Array): number {
    if (!anchor) return modifier === 'LAST' ? old.length : 0;
    const slot = anchor.read() as number;
    const rank = old.indexOf(slot);
    if (rank >= 0) return modifier === 'AFTER' ? rank + 1 : rank;
    const value = slot >= 0 ? `'${list.naming.label(slot)}'` : 'NA';
    throw new DmlError(`${value} is not in the status, so nothing can go ${modifier?.toLowerCase()} it`, {
      place: syntax.anchor,
    });
  }

  function combine(old: Int32Array, chosen: Int32Array): Int32Array {
    switch (verb) {
      case 'TO':
        return chosen;
      case 'ADD':
        return old === dimension.members.order ? old : distinct(dimension, [old, chosen]);
      case 'INSERT':
        return inserted(dimension, old, chosen, insertionPoint(old));
      case 'KEEP':
        return modifier ? within(dimension, chosen, old) : within(dimension, old, chosen);
      case 'REMOVE':
        return without(dimension, old, chosen);
      case 'COMPLEMENT':
        return without(dimension, dimension.members.order, chosen);
      case 'SORT':
        return inserted(dimension, old, within(dimension, chosen, old), modifier ? old.length : 0);
    }
  }

  return {
    ...inputsOf([list, choice, anchor]),
    result() {
      const { order } = dimension.members;
      const old = list.slots();
      return orOwnOrder(dimension, combine(old, choice?.choose(fromList ? old : order, old) ?? old));
    },
    isNone: (result) => result.length === 0 || choice?.lacksSource?.() === true,
  };
}

function inserted(dimension: Dimension, old: Int32Array, chosen: Int32Array, point: number): Int32Array {
  return distinct(dimension, [without(dimension, old.subarray(0, point), chosen), chosen, old.subarray(point)]);
}
