// Which values of a dimension a time-series function counts through, and in what order.
import { Dimension } from '../../cube/dimension.ts';
import { rankIn } from '../../cube/slot-lists.ts';
import { standingAt } from '../../cube/space.ts';
import { TimeDimension } from '../../cube/time-dimension.ts';
import { NA, NA_TYPE } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Syntax } from '../../language/syntax.ts';
import type { Session } from '../session.ts';
import type { Choice } from '../status/choice.ts';
import { remembered } from '../status/remembered.ts';
import { bindSelection } from '../status/selection.ts';
import { parseTerms } from '../status/terms.ts';
import { statusList } from '../status/value-list.ts';
import type { Arguments } from './arguments.ts';
import type { Expr } from './expr.ts';
import { Freshness } from './freshness.ts';
import { readOwnDimension } from './groupings.ts';
import { variableExpr } from './references.ts';

/** Some values of a dimension, in runs. Each run is a series by itself: one level of a hierarchy, or one year. */
export class Runs {
  /** Run `r` is `slots[starts[r]]` up to `slots[starts[r + 1]]`. */
  constructor(
    private readonly dimension: Dimension,
    readonly slots: Int32Array,
    readonly starts: Int32Array = Int32Array.of(0, slots.length),
  ) {}

  /** Where a slot stands in `slots`, or -1. */
  rankOf(slot: number): number {
    return rankIn(this.dimension, this.slots, slot);
  }

  /** The least and the greatest rank of some slots. The greatest is -1 if none has one. */
  reachOf(slots: Int32Array): [first: number, last: number] {
    if (slots === this.slots) return [0, slots.length - 1];
    let [first, last] = [this.slots.length, -1];
    for (const slot of slots) {
      const rank = this.rankOf(slot);
      if (rank >= 0 && rank < first) first = rank;
      if (rank > last) last = rank;
    }
    return [first, last];
  }

  /** One run for each value of `group`, in the order of `slots`. A value for which it is NA is left out. */
  static by(dimension: Dimension, slots: Int32Array, group: Expr): Runs {
    const runs = new Map<unknown, number[]>();
    for (const slot of slots) {
      const key = standingAt(dimension, slot, group.read);
      if (!Number.isNaN(key) && !runs.get(key)?.push(slot)) runs.set(key, [slot]);
    }
    const lists = [...runs.values()];
    const starts = new Int32Array(lists.length + 1);
    for (const [run, { length }] of lists.entries()) starts[run + 1] = starts[run] + length;
    return new Runs(dimension, Int32Array.from(lists.flat()), starts);
  }

  runAt(rank: number): number {
    let [low, high] = [0, this.starts.length - 1];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.starts[middle] <= rank) low = middle;
      else high = middle;
    }
    return low;
  }

  /** The slot that lies some steps further along the same run, or -1. */
  shifted(slot: number, steps: number): number {
    const rank = this.rankOf(slot);
    const run = this.runAt(rank);
    const to = rank + steps;
    return rank >= 0 && to >= this.starts[run] && to < this.starts[run + 1] ? this.slots[to] : -1;
  }

  /** `shifted` for each of some slots. */
  allShifted(slots: Int32Array, steps: number): Int32Array {
    const moved = new Int32Array(slots.length);
    if (slots !== this.slots) {
      for (let at = 0; at < slots.length; at++) moved[at] = this.shifted(slots[at], steps);
      return moved;
    }
    moved.fill(-1);
    for (let run = 1; run < this.starts.length; run++) {
      const [from, to] = [this.starts[run - 1] + Math.max(0, steps), this.starts[run] + Math.min(0, steps)];
      if (from < to) moved.set(slots.subarray(from, to), from - steps);
    }
    return moved;
  }
}

export interface Track {
  readonly dimension: Dimension;
  /** What the runs are told apart by, if anything. */
  readonly parts: readonly Expr[];
  /** The dimensions whose current values decide the runs. */
  readonly steering: readonly Dimension[];
  /** The same object for as long as nothing that it depends on changes. */
  runs(): Runs;
}

/** Keeps what `make` gave until any item of the stamp differs. */
function keptUntil(stamp: () => readonly unknown[], make: () => Runs): () => Runs {
  let [seen, runs] = [[] as readonly unknown[], undefined as Runs | undefined];
  return () => {
    const now = stamp();
    if (!runs || now.some((item, index) => item !== seen[index])) [runs, seen] = [make(), now];
    return runs;
  };
}

/** Through a list of values, as one run. */
function trackThrough(dimension: Dimension, slots: () => Int32Array): Track {
  let runs: Runs | undefined;
  const current = (): Runs => {
    const list = slots();
    if (runs?.slots !== list) runs = new Runs(dimension, list);
    return runs as Runs;
  };
  return { dimension, parts: [], steering: [], runs: current };
}

/** Through all values or those in status, as one run or as one for each value of `group`. */
export function trackOf(session: Session, dimension: Dimension, inStatus: boolean, group?: Expr): Track {
  const slots = (): Int32Array => (inStatus ? dimension.status : dimension.members.order);
  if (!group) return trackThrough(dimension, slots);
  const others = group.dimensions.filter((other) => other !== dimension);
  const freshness = new Freshness(session, [group]);
  let changes = 0;
  const stamp = (): unknown[] => [
    slots(),
    freshness.changed() ? ++changes : changes,
    ...others.map(({ current }) => current),
  ];
  return {
    dimension,
    parts: [group],
    steering: others,
    runs: keptUntil(stamp, () => Runs.by(dimension, slots(), group)),
  };
}

/** `x -2` as the two items that it was typed as. */
function apart(syntax: Syntax): [Syntax, Syntax] | undefined {
  if (syntax.kind !== 'operation' || syntax.operator !== '-' || syntax.operands.length !== 2) return undefined;
  const [left, right] = syntax.operands;
  const isSign = right.offset === syntax.offset + 1 && /\s/.test(syntax.source.text[syntax.offset - 1]);
  return isSign ? [left, { ...syntax, operands: [right] }] : undefined;
}

/**
 * Reads an expression and the counts after it. A dimension would pass for a count, as its position, so one in that
 * place means that a count is missing or has been subtracted from the expression.
 */
export function readCounted({ cursor, session }: Arguments, ...counts: string[]): Syntax[] {
  const list = [cursor.expression()];
  const parts = apart(list[0]);
  for (const count of counts) {
    const { mark } = cursor;
    const syntax = cursor.done ? undefined : cursor.expression();
    const named = syntax?.kind === 'name' ? session.catalog.find(syntax.value) : undefined;
    const isCount = !(named instanceof Dimension) || (named.keyType.kind === 'number' && !parts);
    if (syntax && isCount) list.push(syntax);
    else {
      cursor.rewind(mark);
      return parts && count === counts.at(-1) ? [...parts, ...list.slice(1)] : cursor.fail(count);
    }
  }
  return list;
}

/** Reads the dimension to work along, which may be left out if it is the only one of a time type. */
export function readTimeDimension(args: Arguments, dimensions: readonly Dimension[], ...keywords: string[]): Dimension {
  const next = args.cursor.peek();
  const named = next?.kind === 'name' && args.session.catalog.meantBy(next);
  if (named ? named.kind === 'dimension' : next?.kind === 'name' && !args.cursor.at(...keywords)) {
    return readOwnDimension(args, dimensions);
  }
  const times = dimensions.filter((dimension) => dimension instanceof TimeDimension);
  if (times.length === 1) return times[0];
  throw new DmlError('expected the dimension to work along, since the expression has no single time dimension', {
    place: args.cursor.place,
  });
}

/** Reads `[dimension] [STATUS | NOSTATUS | limit-clause]`. */
export function readTrack(args: Arguments, { dimensions }: Expr): Track {
  const { binder, cursor, session } = args;
  const dimension = readTimeDimension(args, dimensions, 'STATUS', 'NOSTATUS', 'LEVELREL', 'RELATION');
  const mark = cursor.mark;
  const word = cursor.accept('STATUS', 'NOSTATUS');
  if (!args.more) return trackOf(session, dimension, word === 'STATUS');
  cursor.rewind(mark);
  cursor.accept(dimension.name);
  if (cursor.accept('LEVELREL', 'RELATION')) {
    const levels = binder.object<Variable>(cursor.name('a relation'), 'relation');
    if (!levels.dimensions.includes(dimension))
      throw new DmlError(`${levels.name} is not dimensioned by ${dimension.name}`);
    if (!args.more) return trackOf(session, dimension, false, variableExpr(levels));
  }
  cursor.rewind(mark);
  return trackBy(session, dimension, bindSelection(binder, statusList(dimension), parseTerms(cursor, [])));
}

/** Through what a limit clause picks, which may differ from cell to cell: the months of the current year, for one. */
function trackBy(session: Session, dimension: Dimension, choice: Choice): Track {
  const { dimensions, parts } = choice;
  const slots = remembered(session, choice, () => choice.choose(dimension.members.order, dimension.status));
  const clause: Expr = { type: NA_TYPE, dimensions, parts, read: () => NA };
  return { ...trackThrough(dimension, slots), parts: [clause], steering: dimensions };
}

/** Through all values from the first in status on. */
export function trackFromStatus(dimension: Dimension): Track {
  const { members } = dimension;
  const make = (): Runs =>
    new Runs(dimension, members.order.subarray(Math.max(0, members.positionOf(dimension.status[0]))));
  return { dimension, parts: [], steering: [], runs: keptUntil(() => [members.order, dimension.status[0]], make) };
}
