// A dimension's status, a valueset and the LIMIT and SORT functions are all one thing to those who read them: an
// ordered list of a dimension's values. In an expression it is a text with one value on each line.

import { Dimension, unionOf } from '../../cube/dimension.ts';
import type { Named } from '../../cube/named.ts';
import { NO_SLOTS, sameOrder } from '../../cube/slot-lists.ts';
import { Space } from '../../cube/space.ts';
import { Surrogate } from '../../cube/surrogate.ts';
import { type Cell, isNA, TEXT } from '../../cube/types.ts';
import { Valueset } from '../../cube/valueset.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Name, Syntax } from '../../language/syntax.ts';
import { headOf } from '../../language/syntax.ts';
import { withArticle } from '../../workspace/catalog.ts';
import { asLines } from '../expression/answer.ts';
import type { Arguments } from '../expression/arguments.ts';
import type { Binder } from '../expression/binder.ts';
import { convert } from '../expression/convert.ts';
import { dimensionsOf, type Expr } from '../expression/expr.ts';
import type { Qualifier } from '../expression/references.ts';
import type { Session } from '../session.ts';
import { remembered } from './remembered.ts';

/** A dimension, perhaps under the names of a surrogate. */
export interface Naming {
  readonly dimension: Dimension;
  /** What prints and finds its values: the dimension itself, unless a surrogate was named. */
  readonly naming: Dimension;
}

export interface ValueList extends Naming {
  /** The dimensions whose current values decide which list it is. */
  readonly dimensions: readonly Dimension[];
  readonly parts: readonly Expr[];
  /** Distinct live slots. Never changed in place. */
  slots(): Int32Array;
  /** Present where the list can be changed. */
  readonly holder?: Dimension | Valueset;
  /** Replaces the list, or each list in status of a dimensioned valueset, with what `choose` then gives. */
  change?(choose: () => Int32Array): void;
}

/** The dimension's own order, if the slots are just that: a status of all values is known by its identity. */
export function orOwnOrder({ members: { order } }: Dimension, slots: Int32Array): Int32Array {
  return sameOrder(slots, order) ? order : slots;
}

export function statusList(dimension: Dimension, naming = dimension): ValueList {
  const change = (choose: () => Int32Array): void => {
    const slots = choose();
    dimension.limit(slots === dimension.members.order ? undefined : slots);
  };
  return { dimension, naming, dimensions: [], parts: [], slots: () => dimension.status, holder: dimension, change };
}

function valuesetList(session: Session, valueset: Valueset, qualifiers: readonly Qualifier[] = []): ValueList {
  const parts = qualifiers.map(([, member]) => member);
  const moved = qualifiers.map(([dimension]) => dimension);
  const free = valueset.dimensions.filter((dimension) => !moved.includes(dimension));

  /** Does nothing where a qualifier is NA. */
  function there(work: () => void): void {
    const slots = parts.map((member) => member.read() as number);
    const courses = moved.map((dimension, index) => ({
      dimensions: [dimension],
      slots: [Int32Array.of(slots[index])],
    }));
    if (!slots.some(isNA)) new Space(courses).forEach(session.machine.pool, work);
  }

  return {
    dimension: valueset.dimension,
    naming: valueset.dimension,
    dimensions: unionOf(free, dimensionsOf(parts)),
    parts,
    holder: valueset,
    slots() {
      if (parts.length === 0) return valueset.status;
      let slots: Int32Array = NO_SLOTS;
      there(() => {
        slots = valueset.status;
      });
      return slots;
    },
    change(choose) {
      Space.of(free).forEach(session.machine.pool, () => {
        const slots = choose();
        there(() => valueset.limit(slots));
      });
    },
  };
}

/** One value or position on each line, or NA for an empty list. */
export function linesOf(dimension: Dimension, slots: Int32Array, positions = false): Cell {
  const lines = new Array<string | number>(slots.length);
  for (let index = 0; index < slots.length; index++) {
    lines[index] = positions ? dimension.members.positionOf(slots[index]) + 1 : dimension.label(slots[index]);
  }
  return asLines(lines);
}

interface ListExpr extends Expr {
  readonly list: ValueList;
}

export function listExpr(session: Session, list: ValueList, positions = false): ListExpr {
  const read = remembered(session, list, () => linesOf(list.naming, list.slots(), positions));
  return { type: TEXT, dimensions: list.dimensions, parts: list.parts, read, list };
}

/** The list behind an expression, if it is a valueset or the like. */
export function listOf(expr: Expr): ValueList | undefined {
  return (expr as Partial<ListExpr>).list;
}

/** A valueset's name in an expression, with any qualifiers. */
export function readValueset(valueset: Valueset, { binder, cursor, more, session }: Arguments): Expr {
  return listExpr(session, valuesetList(session, valueset, more ? binder.qualifiers(cursor, valueset) : []));
}

function statusOf(object: Named | undefined): ValueList | undefined {
  if (object instanceof Surrogate) return statusList(object.dimension, object.naming);
  return object instanceof Dimension ? statusList(object) : undefined;
}

/** The status that the syntax stands for, if it is just the name of a dimension or a surrogate. */
export function namedStatus({ scope, session }: Binder, syntax: Syntax): ValueList | undefined {
  return syntax.kind === 'name' && !scope?.(syntax) ? statusOf(session.catalog.meantBy(syntax)) : undefined;
}

export function namedDimension(binder: Binder, syntax: Syntax): Dimension | undefined {
  return namedStatus(binder, syntax)?.dimension;
}

/** A list that may be named by a text, and is then known only when that has been read. */
export interface ListSource extends Pick<Expr, 'dimensions' | 'parts'> {
  /** The list, where it is always the same one. */
  readonly fixed?: ValueList;
  now(): ValueList;
}

function fixedSource(fixed: ValueList): ListSource {
  return { fixed, dimensions: fixed.dimensions, parts: fixed.parts, now: () => fixed };
}

function notAList({ scope, session }: Binder, syntax: Syntax): DmlError {
  const name = headOf(syntax);
  const object = name && !scope?.(name) ? session.catalog.meantBy(name) : undefined;
  const message = object && `${object.name} is ${withArticle(object.kind)}, not a dimension or a valueset`;
  const fix = object?.kind === 'composite' ? 'A composite has no status. Use its base dimensions.' : undefined;
  return new DmlError(message ?? 'expected a dimension or a valueset', { place: syntax, fix });
}

export function bindList(binder: Binder, syntax: Syntax): ListSource {
  const { session } = binder;
  const status = namedStatus(binder, syntax);
  if (status) return fixedSource(status);
  const expr = binder.bind(syntax);
  const list = listOf(expr);
  if (list) return fixedSource(list);
  const isName = (expr.type.dimension?.keyType ?? expr.type).kind === 'text';
  const isComposite = syntax.kind === 'name' && session.catalog.meantBy(syntax)?.kind === 'composite';
  if (!isName || isComposite) throw notAList(binder, syntax);
  const text = convert(session, expr, TEXT);
  const now = (): ValueList => {
    const name = text.read();
    const object = isNA(name) ? undefined : session.catalog.find(String(name).trim().toUpperCase());
    const named = object instanceof Valueset ? valuesetList(session, object) : statusOf(object);
    if (named) return named;
    throw new DmlError(`${isNA(name) ? 'NA' : `'${name}'`} is not the name of a dimension or a valueset`, {
      place: syntax,
    });
  };
  return text.constant ? fixedSource(now()) : { dimensions: text.dimensions, parts: [text], now };
}

/** A list whose dimension is known before anything is read. */
export function fixedList(binder: Binder, syntax: Syntax): ValueList {
  const { fixed } = bindList(binder, syntax);
  if (fixed) return fixed;
  const error = notAList(binder, syntax);
  error.fix = 'To use the name that a text holds, put & before it.';
  throw error;
}

/** A name with any parentheses that follow it, or a text. Unlike an expression, it ends there. */
export function parseList(cursor: Cursor): Syntax {
  if (!cursor.atName()) return cursor.atExpression() ? cursor.expression() : cursor.fail('a dimension or a valueset');
  const mark = cursor.mark;
  const name = cursor.name();
  if (cursor.peek()?.kind !== 'parentheses') return name;
  cursor.rewind(mark);
  return cursor.expression();
}

export function listArgument({ binder, cursor }: Arguments): ListSource {
  // A dimension takes no qualifiers here, so parentheses after one start the next argument.
  const dimension = cursor.atName() && namedStatus(binder, cursor.peek() as Name);
  return bindList(binder, dimension ? cursor.name() : parseList(cursor));
}
