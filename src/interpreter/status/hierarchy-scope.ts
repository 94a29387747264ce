// What the commands and functions that describe hierarchies share: which hierarchies, which values, and which levels.

import type { Dimension } from '../../cube/dimension.ts';
import { Hierarchy, hierarchyDimension, hierarchyOf, relatedSlots, sliceName } from '../../cube/hierarchy.ts';
import { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Syntax } from '../../language/syntax.ts';
import { nameFrom } from '../aggmaps/specification.ts';
import type { Binder } from '../expression/binder.ts';
import { variableExpr } from '../expression/references.ts';
import { requiredText } from '../expression/required-text.ts';
import { type Choice, chosenFrom, type Inputs, inputsOf } from './choice.ts';
import { bindRelation, type Slices, slicesOf } from './relations.ts';
import { bindSelection } from './selection.ts';
import { fixedList, parseList, statusList, type ValueList } from './value-list.ts';

export type Clauses = Partial<Record<'USING' | 'INHIERARCHY' | 'LEVELORDER', Syntax>>;

/** Reads any of the keywords, each with the object that follows it. */
export function parseClauses(cursor: Cursor, ...words: readonly (keyof Clauses)[]): Clauses {
  const clauses: Clauses = {};
  for (let word = cursor.accept(...words); word; word = cursor.accept(...words.filter((one) => !clauses[one]))) {
    clauses[word] = parseList(cursor);
  }
  return clauses;
}

/** The name of an object, given as it is or as a text. */
export function spelledOut(binder: Binder, syntax: Syntax): Syntax {
  const object = syntax.kind === 'name' && binder.session.catalog.meantBy(syntax);
  const isText = object instanceof Variable && object.type.kind === 'text';
  const isLocal = syntax.kind === 'name' && binder.scope?.(syntax);
  if (syntax.kind !== 'text' && !isText && !isLocal) return syntax;
  return nameFrom(requiredText(binder.session, syntax, 'a name'), syntax);
}

/** One hierarchy of a parent relation, cut down to the values that count. */
export interface Scope {
  readonly hierarchy: Hierarchy;
  readonly slots: Int32Array;
}

export class Hierarchies {
  readonly relation: Variable;
  readonly dimension: Dimension;
  /** The relation's further dimensions. */
  readonly others: readonly Dimension[];
  readonly levelRelation: Variable | undefined;
  readonly levelOrder: ValueList | undefined;
  readonly inputs: Inputs;
  private readonly slices: Slices;
  private readonly members: Choice | undefined;

  /** A function covers the hierarchy at the `current` values, and a command all that are in status. */
  constructor(binder: Binder, reference: Syntax, clauses: Clauses, current = false) {
    const { USING, INHIERARCHY, LEVELORDER } = clauses;
    const { relation, covers } = bindRelation(binder, reference);
    const dimension = hierarchyDimension(relation);
    [this.relation, this.dimension] = [relation, dimension];
    this.others = relation.dimensions.filter((other) => other !== dimension);
    this.slices = slicesOf({ binder, standsAt: () => current }, this.others, covers);
    this.members =
      INHIERARCHY && bindSelection(binder, statusList(dimension), [{ kind: 'value', syntax: INHIERARCHY }]);
    this.levelRelation = USING && bindRelation(binder, USING).relation;
    if (USING && (USING.kind !== 'name' || !this.levelRelation?.dimensions.includes(dimension))) {
      throw new DmlError(`expected the name of a relation that gives the levels of ${dimension.name}`, {
        place: USING,
      });
    }
    this.levelOrder = LEVELORDER && fixedList(binder, LEVELORDER);
    if (this.levelOrder && this.levelOrder.dimension !== this.levelRelation?.type.dimension) {
      throw new DmlError('LEVELORDER needs a valueset of the levels that USING gives', { place: LEVELORDER });
    }
    const relations = [relation, this.levelRelation].flatMap((one) => (one ? [variableExpr(one)] : []));
    const read = inputsOf([...relations, this.members, this.levelOrder]);
    const further = read.dimensions.filter((other) => !relation.dimensions.includes(other));
    this.inputs = inputsOf([this.slices, { dimensions: further, parts: read.parts }]);
  }

  count(): number {
    return this.slices.each(() => 0).length;
  }

  /** Calls `work` for each hierarchy, with the further dimensions standing at it. */
  each<Result>(work: (scope: Scope) => Result): Result[] {
    return this.slices.each(() => work(this.scope()));
  }

  /** By slot, the level of each value in the current hierarchy, or -1. */
  levels(): Int32Array {
    return relatedSlots(this.levelRelation as Variable, this.dimension);
  }

  private scope(): Scope {
    const { relation, dimension, members } = this;
    if (!members) return { hierarchy: hierarchyOf(relation), slots: dimension.members.order };
    const slots = chosenFrom(dimension, members);
    const [all, parents] = [relatedSlots(relation, dimension), new Int32Array(dimension.slotCount).fill(-1)];
    const counts = new Uint8Array(dimension.slotCount);
    for (const slot of slots) counts[slot] = 1;
    for (const slot of slots) if (counts[all[slot]] === 1) parents[slot] = all[slot];
    return { hierarchy: new Hierarchy(sliceName(relation), dimension, parents), slots };
  }
}
