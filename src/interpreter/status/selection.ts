import type { Dimension } from '../../cube/dimension.ts';
import { Space } from '../../cube/space.ts';
import { isNA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Syntax } from '../../language/syntax.ts';
import type { Binder } from '../expression/binder.ts';
import { convert } from '../expression/convert.ts';
import { tabulate } from '../expression/evaluate.ts';
import { constant, type Expr } from '../expression/expr.ts';
import { listOf, namedDimension } from './value-list.ts';

/**
 * What follows TO, ADD, KEEP or REMOVE in a LIMIT: it gives distinct slots, in order. FIRST, LAST and conditions choose
 * among `candidates`, which is the whole dimension or its status.
 */
export type Selection = (binder: Binder, dimension: Dimension, candidates: Int32Array) => Int32Array;

/** Reads a selection up to any of the keywords. */
export function parseSelection(cursor: Cursor, ...until: readonly string[]): Selection {
  const parts: Selection[] = [];
  do parts.push(parsePart(cursor));
  while (cursor.atExpression() && !cursor.at(...until));
  if (parts.length === 1) return parts[0];
  return (...context) => Int32Array.from(new Set(parts.flatMap((part) => [...part(...context)])));
}

function parsePart(cursor: Cursor): Selection {
  const word = cursor.accept('ALL', 'STATUS', 'FIRST', 'LAST', 'NTH');
  if (word === 'ALL') return (_, { members }) => members.order;
  if (word === 'STATUS') return (_, { status }) => status;
  const first = cursor.expression();
  if (word) {
    return (binder, _, candidates) => {
      const count = Math.trunc(binder.decimal(first).read() as number);
      if (!(count >= 0)) throw new DmlError(`${word} needs a count that is not negative`, { place: first });
      if (word === 'LAST') return candidates.subarray(Math.max(0, candidates.length - count));
      return candidates.subarray(word === 'NTH' ? Math.max(0, count - 1) : 0, count);
    };
  }
  if (!cursor.accept('TO')) return (binder, dimension, candidates) => selectBy(binder, dimension, candidates, first);
  const last = cursor.expression();
  return (binder, dimension) => {
    const { members } = dimension;
    const [from, to] = [first, last].map((end) => members.positionOf(binder.member(end, dimension).read() as number));
    if (from < 0 || to < 0) throw new DmlError('the end of a range cannot be NA', { place: from < 0 ? first : last });
    return from <= to ? members.order.subarray(from, to + 1) : members.order.slice(to, from + 1).reverse();
  };
}

function selectBy(binder: Binder, dimension: Dimension, candidates: Int32Array, syntax: Syntax): Int32Array {
  const { session } = binder;
  if (namedDimension(binder, syntax) === dimension) return dimension.status;
  const expr = binder.value(syntax, dimension);
  const list = listOf(expr);
  if (list?.dimension === dimension) return list.slots();
  if (expr.type.kind === 'boolean') {
    const truths = tabulate(
      session,
      expr,
      Space.of([dimension], () => candidates),
    );
    return candidates.filter((_, index) => truths[index] === 1);
  }
  const value = expr.read();
  if (isNA(value)) return new Int32Array(0);
  const slotOf = (one: Expr): number => convert(session, one, dimension.type, syntax).read() as number;
  const lines = typeof value === 'string' ? value.split('\n') : [value];
  return Int32Array.from(new Set(lines.map((line) => slotOf(constant(expr.type, line)))));
}
