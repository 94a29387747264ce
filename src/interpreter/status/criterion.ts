// Conditions and sort keys: expressions that are read at each of a list of values.
import { type Dimension, ranksOf } from '../../cube/dimension.ts';
import type { Cells } from '../../cube/layout.ts';
import { leadingIndexes, type SortKey, sortedIndexes } from '../../cube/ordering.ts';
import { inDimensionOrder, isStraight, pick, trimmed } from '../../cube/slot-lists.ts';
import { Space } from '../../cube/space.ts';
import { type Cell, NA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Syntax } from '../../language/syntax.ts';
import { binaryOrder } from '../../report/locales.ts';
import { tabulate } from '../expression/evaluate.ts';
import { contains, type Expr } from '../expression/expr.ts';
import { type Qualifier, qualify } from '../expression/references.ts';
import { relatedValue } from '../expression/related.ts';
import { textOrder } from '../options/locale.ts';
import type { Session } from '../session.ts';
import { bindCount, type Choice, type Inputs, inputsAcross, inputsOf, type Subject } from './choice.ts';
import type { RankTerm } from './terms.ts';

/**
 * The expression as a loop over the dimension sees it. The bases of a conjoint or a concat move with it. Any other
 * dimension keeps its current value, unless a relation is all that ties the expression to the dimension.
 */
function along(session: Session, expr: Expr, dimension: Dimension): Expr {
  const direct = expr.dimensions.includes(dimension);
  const qualifiers = expr.dimensions.flatMap((other): Qualifier[] => {
    const follows = !direct || (dimension.needs.includes(other) && other.members !== dimension.members);
    const related = follows ? relatedValue(session, dimension, other) : undefined;
    return related ? [[other, related]] : [];
  });
  return qualifiers.length > 0 ? qualify(expr, qualifiers) : expr;
}

/** The cells of a plain variable along the dimension, where they lie. */
function inPlace({ variable, type }: Expr, dimension: Dimension, slots: Int32Array): Cells | undefined {
  const related = type.dimension;
  if (variable?.axes.length !== 1 || variable.axes[0] !== dimension || !isStraight(slots)) return undefined;
  const { cells } = variable;
  if (!cells || cells.length < slots.length || related?.size !== related?.slotCount) return undefined;
  return cells instanceof Float64Array ? cells.subarray(0, slots.length) : cells.slice(0, slots.length);
}

/** Gives what hands `use` the expression's cell at each of some slots. It must not change them. */
export function tabulator(session: Session, expr: Expr, dimension: Dimension) {
  // An epoch of its own frees the cells at once, but would have a summary computed again for each list.
  const shares = contains(expr, (part) => part.prepare);
  return <Result>(slots: Int32Array, use: (cells: Cells) => Result): Result => {
    const work = (): Result =>
      use(
        inPlace(expr, dimension, slots) ??
          tabulate(
            session,
            expr,
            Space.of([dimension], () => slots),
          ),
      );
    return shares ? work() : session.afresh(work);
  };
}

/** The slots at some indexes. */
export function slotsAt(slots: Int32Array, indexes: Int32Array): Int32Array {
  return isStraight(slots) ? indexes : pick(slots, indexes);
}

export function whereTrue(slots: Int32Array, truths: Cells): Int32Array {
  const kept = new Int32Array(slots.length);
  let length = 0;
  for (let index = 0; index < slots.length; index++) {
    kept[length] = slots[index];
    // NA becomes 0, with no branch to mispredict.
    length += (truths[index] as number) | 0;
  }
  return trimmed(kept, length);
}

export function bindCondition({ binder: { session }, dimension }: Subject, condition: Expr): Choice {
  const expr = along(session, condition, dimension);
  const atEach = tabulator(session, expr, dimension);
  const choose = (candidates: Int32Array): Int32Array => atEach(candidates, (truths) => whereTrue(candidates, truths));
  return { ...inputsAcross(expr, dimension), choose };
}

/** An expression to sort by. A dimension's value counts by its name if that is text, and otherwise by its number. */
export interface Criterion extends Inputs {
  readonly isText: boolean;
  withKey<Result>(slots: Int32Array, use: (key: SortKey) => Result): Result;
}

export function bindCriterion(
  { binder, dimension }: Pick<Subject, 'binder' | 'dimension'>,
  syntax: Syntax,
  order: Omit<SortKey, 'cells'>,
): Criterion {
  const { session } = binder;
  const value = along(session, binder.bind(syntax), dimension);
  if (!value.dimensions.includes(dimension)) {
    throw new DmlError(`this criterion is not dimensioned by ${dimension.name}, so it cannot order its values`, {
      place: syntax,
    });
  }
  const related = value.type.dimension;
  const isText = (related?.keyType ?? value.type).kind === 'text';
  const collate = isText && textOrder(session) !== binaryOrder ? textOrder(session) : undefined;
  const atEach = tabulator(session, value, dimension);
  const keyOf = (cells: Cells): SortKey => ({
    ...order,
    ...(related ? memberKey(related, cells as Float64Array, collate) : { cells, collate }),
  });
  return {
    ...inputsAcross(value, dimension),
    isText,
    withKey: (slots, use) => atEach(slots, (cells) => use(keyOf(cells))),
  };
}

/** What values of a dimension sort by. */
function memberKey(dimension: Dimension, slots: Float64Array, collate: SortKey['collate']): SortKey {
  const isText = dimension.keyType.kind === 'text';
  const keyOf = (slot: number): Cell => (isText ? dimension.label(slot) : dimension.numberOf(slot));
  const keysOf = (list: Float64Array | Int32Array): Cells => {
    const keys = isText ? new Array<Cell>(list.length) : new Float64Array(list.length);
    for (let index = 0; index < list.length; index++)
      (keys as Cell[])[index] = list[index] >= 0 ? keyOf(list[index]) : NA;
    return keys;
  };
  if (collate || dimension.slotCount * 4 > slots.length) return { cells: keysOf(slots), collate };
  // Many cells share few values, so those are sorted once and the cells go by their ranks.
  const { order } = dimension.members;
  const ranks = ranksOf(dimension, pick(order, sortedIndexes(order.length, [{ cells: keysOf(order) }])));
  const cells = new Float64Array(slots.length);
  for (let index = 0; index < slots.length; index++) cells[index] = slots[index] >= 0 ? ranks[slots[index] | 0] : NA;
  return { cells };
}

/** Rounding in a running total must not let one more value in. */
const SHARE_TOLERANCE = 1e-12;

/** The leading cells that reach a share of the total, with all that tie with the last of them. */
function leadingShare(key: SortKey, percent: number): Int32Array {
  const cells = key.cells as Float64Array;
  const order = sortedIndexes(cells.length, [key]).filter((index) => !Number.isNaN(cells[index]));
  const total = order.reduce((sum, index) => sum + cells[index], 0);
  const goal = (percent / 100) * (1 - SHARE_TOLERANCE);
  let count = 0;
  for (let sum = 0; count < order.length && sum / total < goal; count++) sum += cells[order[count]];
  while (count > 0 && count < order.length && cells[order[count]] === cells[order[count - 1]]) count++;
  return order.subarray(0, count);
}

export function bindRank(subject: Subject, { kind, amount, measure, criterion: syntax }: RankTerm): Choice {
  const { binder, dimension } = subject;
  const criterion = bindCriterion(subject, syntax, { descending: kind === 'TOP' });
  if (measure === 'PERCENTOF' && criterion.isText) throw new DmlError('PERCENTOF needs numbers', { place: syntax });
  const [count, percent] = [bindCount(binder, amount, kind), binder.decimal(amount)];
  const choose = (candidates: Int32Array): Int32Array => {
    const slots = inDimensionOrder(dimension, candidates);
    const whole = count.value();
    const leading = criterion.withKey(slots, (key) => {
      return measure === 'BASEDON' ? leadingIndexes(key, whole) : leadingShare(key, percent.read() as number);
    });
    return slotsAt(slots, leading);
  };
  return { ...inputsOf([criterion, count]), choose };
}
