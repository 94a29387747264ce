// MAINTAIN for a composite. Its tuples have no order and no names of their own, so they are only added and deleted.

import type { Composite } from '../../cube/composite.ts';
import { type Conjoint, slotsOfTuple } from '../../cube/conjoint.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { kept } from '../../cube/slot-lists.ts';
import { allValues, Space } from '../../cube/space.ts';
import { tupleLabel } from '../../cube/tuple-text.ts';
import { isNA, NA } from '../../cube/types.ts';
import { atPlace, DmlError } from '../../errors/dml-error.ts';
import { offsetAt, product } from '../../kernels/lanes.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Syntax } from '../../language/syntax.ts';
import type { Binder } from '../expression/binder.ts';
import { dimensionsOf } from '../expression/expr.ts';
import { tupleMembers } from '../expression/tuples.ts';
import type { Session } from '../session.ts';
import { parseSelection } from '../status/selection.ts';
import { Workspaces } from '../workspaces/state.ts';

/** The combinations that an expression spells at the current cell, as slots of the bases. NA spells none. */
interface Combinations {
  readonly dimensions: readonly Dimension[];
  read(): number[][];
}

export function combinations(binder: Binder, owner: Composite | Conjoint, syntax: Syntax): Combinations {
  if (syntax.kind === 'tuple') {
    const members = tupleMembers(binder, owner, syntax);
    const read = (): number[][] => {
      const slots = members.map((member) => member.read() as number);
      return slots.some(isNA) ? [] : [slots];
    };
    return { dimensions: dimensionsOf(members), read };
  }
  const text = binder.text(syntax);
  const read = (): number[][] => {
    const value = text.read();
    const lines = isNA(value) ? [] : String(value).split('\n');
    return atPlace(syntax, () => lines.map((line) => slotsOfTuple(owner.name || 'this composite', owner.bases, line)));
  };
  return { dimensions: text.dimensions, read };
}

function refuseTuple({ name, bases }: Composite, slots: readonly number[], fact: string, place: Syntax): never {
  const label = tupleLabel(bases, (base) => slots[base]);
  throw new DmlError(`${label} is ${fact} a value of ${name || 'this composite'}`, { place });
}

function add(binder: Binder, composite: Composite, values: readonly Syntax[], merging: boolean): void {
  for (const value of values) {
    const source = combinations(binder, composite, value);
    Space.of(merging ? source.dimensions : []).forEach(binder.session.machine.pool, () => {
      for (const slots of source.read()) {
        const tuple = Int32Array.from(slots);
        if (!merging && composite.find(tuple) >= 0) refuseTuple(composite, slots, 'already', value);
        composite.add(tuple);
      }
    });
  }
}

/** The tuples that DELETE's arguments pick. Which form they have depends on what their names are. */
function doomed(binder: Binder, composite: Composite, cursor: Cursor): Int32Array {
  const { bases } = composite;
  const lists = bases.map(allValues);
  if (cursor.accept('ALL')) return composite.course(lists, true).tuples;
  cursor.refuse(['TOP', 'BOTTOM'], 'is not supported for a composite: give a condition');
  cursor.accept('LONGLIST');
  const { mark } = cursor;
  const first = cursor.expression();
  const base = bases.findIndex(({ name }) => first.kind === 'name' && first.value === name);
  if (base >= 0) {
    const dimension = bases[base];
    const slots = cursor.done ? dimension.status : parseSelection(cursor)(binder, dimension, dimension.members.order);
    return composite.course(lists.with(base, slots), true).tuples;
  }
  const condition = first.kind === 'tuple' ? undefined : binder.bind(first);
  if (condition?.type.kind === 'boolean') {
    const chosen: number[] = [];
    Space.of(bases, allValues, [composite]).forEach(binder.session.machine.pool, () => {
      if (condition.read() === 1) chosen.push(composite.current);
    });
    return Int32Array.from(chosen);
  }
  cursor.rewind(mark);
  const tuples = cursor.expressions().flatMap((value) => {
    return combinations(binder, composite, value)
      .read()
      .map((slots) => {
        const tuple = composite.find(Int32Array.from(slots));
        return tuple >= 0 ? tuple : refuseTuple(composite, slots, 'not', value);
      });
  });
  return Int32Array.from(new Set(tuples));
}

/** Erases every variable's cells at the tuples, and then the tuples. */
function drop(session: Session, composite: Composite, tuples: Int32Array): void {
  if (session.state(Workspaces).whatIfs.list.length > 1) {
    throw new DmlError('the values of a composite cannot be deleted while there are what-ifs, which share them', {
      fix: 'CLEAR the cells, or drop the what-ifs first.',
    });
  }
  for (const variable of session.catalog.variables) {
    const axis = variable.axes.indexOf(composite);
    if (axis < 0 || !variable.cells) continue;
    const { layout } = variable;
    const offsets = kept(tuples, (tuple) => tuple < layout.extents[axis]).map((tuple) => tuple * layout.strides[axis]);
    if (offsets.length === 0) continue;
    const sizes = layout.extents.with(axis, offsets.length);
    const region = {
      layout,
      sizes,
      base: 0,
      lanes: layout.strides.map((stride, at) => (at === axis ? offsets : stride)),
    };
    const cells = variable.open(region);
    for (let index = 0; index < product(sizes); index++) cells[offsetAt(region, sizes, index)] = NA;
  }
  composite.drop(tuples);
}

/** Does what the verb and the rest of the cursor say. */
export function maintainComposite(binder: Binder, composite: Composite, verb: string, cursor: Cursor): void {
  if (verb === 'DELETE') {
    const tuples = doomed(binder, composite, cursor);
    cursor.end();
    drop(binder.session, composite, tuples);
  } else if (verb === 'ADD' || verb === 'MERGE') {
    const values = cursor.expressions('FIRST', 'LAST', 'BEFORE', 'AFTER', 'RELATE');
    cursor.refuse(['FIRST', 'BEFORE', 'AFTER', 'RELATE'], 'does not apply to a composite');
    cursor.accept('LAST');
    cursor.end();
    add(binder, composite, values, verb === 'MERGE');
  } else
    throw new DmlError(`${verb} does not apply to a composite, whose values take their names and order from its bases`);
}
