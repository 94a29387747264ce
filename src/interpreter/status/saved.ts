// What PUSH and CONTEXT save: a status, a valueset, an option or a single cell.
import type { Dimension } from '../../cube/dimension.ts';
import { stillLive } from '../../cube/slot-lists.ts';
import { type Cell, type DataType, TEXT } from '../../cube/types.ts';
import { Valueset } from '../../cube/valueset.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Name } from '../../language/syntax.ts';
import type { Binder } from '../expression/binder.ts';
import type { Expr } from '../expression/expr.ts';
import { Loops } from '../programs/loops.ts';
import { linesOf, listOf, namedDimension } from './value-list.ts';

/** One of the status lists that a dimension has had, and the value at which it stood. */
export interface PastStatus {
  readonly slots: Int32Array;
  readonly current: number;
}

/** An object, an option or a local variable. It keeps its identity when it is renamed. */
export interface Subject {
  readonly name: string;
}

export interface Saved {
  readonly subject: Subject;
  /** The value as an expression gives it. */
  value(): Cell;
  /** For a dimension: the status, and how many FOR or TEMPSTAT statements then held it. */
  status?(): PastStatus & { readonly holds: number };
  restore(): void;
}

export interface Savable {
  readonly subject: Subject;
  readonly type: DataType;
  save(): Saved;
}

function saveStatus({ session }: Binder, dimension: Dimension): Saved {
  const holds = session.state(Loops).statusesOf(dimension).length;
  const { limited, current } = dimension;
  const slots = (): Int32Array => (limited ? stillLive(dimension, limited) : dimension.members.order);
  return {
    subject: dimension,
    value: () => linesOf(dimension, slots()),
    status: () => ({ slots: slots(), current, holds }),
    restore: () => dimension.limit(limited && slots()),
  };
}

function saveValueset(valueset: Valueset): Saved {
  const { dimension, status } = valueset;
  const lists = new Map(valueset.lists);
  return {
    subject: valueset,
    value: () => linesOf(dimension, stillLive(dimension, status)),
    restore: () => valueset.replace(lists),
  };
}

const locals = new WeakMap<Expr, Subject>();

function localSubject(local: Expr, { value: name }: Name): Subject {
  const subject = locals.get(local) ?? { name };
  locals.set(local, subject);
  return subject;
}

export function bindSavable(binder: Binder, name: Name): Savable {
  const { catalog, vocabulary } = binder.session;
  const dimension = namedDimension(binder, name);
  if (dimension) return { subject: dimension, type: TEXT, save: () => saveStatus(binder, dimension) };
  const expr = binder.bind(name);
  const holder = listOf(expr)?.holder;
  if (holder instanceof Valueset) return { subject: holder, type: TEXT, save: () => saveValueset(holder) };
  const { target, type, read } = expr;
  const local = binder.scope?.(name);
  const option = local ? undefined : vocabulary.options.get(name.value);
  if (!target || expr.dimensions.length > 0 || option?.compute) {
    throw new DmlError(`${name.value} cannot be saved`, {
      place: name,
      fix: 'Only a dimension, a valueset, an option that can be set, or a variable with a single cell can.',
    });
  }
  const subject = local ? localSubject(local, name) : ((catalog.find(name.value) ?? option) as Subject);
  const save = (): Saved => {
    const value = read();
    return { subject, value: () => value, restore: () => target.store(value) };
  };
  return { subject, type, save };
}
