// A variable's totals over a box, and those that have been kept since it last changed.
import { type Box, slotsIn } from '../../cube/box.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { rankIn, sameOrder } from '../../cube/slot-lists.ts';
import type { Space } from '../../cube/space.ts';
import type { Variable, Watcher } from '../../cube/variable.ts';
import { type Cached, Shelf } from '../../planning/totals/cache.ts';
import type { Expr } from '../expression/expr.ts';
import { Table } from '../expression/table.ts';

const MOST_ANSWERS = 32;

export interface Answer extends Cached, Required<Pick<Expr, 'read' | 'fuse'>> {
  readonly box: Box;
  /** Keeps it readable, even if it leaves the cache, until the returned function is called. */
  readonly hold?: () => () => void;
}

export function answerOver(box: Box, space: Space, cells: Float64Array, bytes: number): Answer {
  const table = new Table(space, cells);
  return { box, bytes: cells.byteLength + bytes, read: () => table.read(), fuse: (loop) => table.fuse(loop) };
}

/** The answer that a variable is. It is given back once it has left the cache and nothing holds it. */
export function answerIn(box: Box, copy: Variable): Answer {
  let holders = 1;
  const release = (): void => {
    if (--holders === 0) copy.dispose();
  };
  const hold = (): (() => void) => {
    holders++;
    return release;
  };
  return { box, bytes: copy.layout.size * 8, read: () => copy.read(), fuse: (loop) => loop.read(copy), release, hold };
}

export function hasSlot({ box }: Answer, dimension: Dimension, slot: number): boolean {
  return rankIn(dimension, slotsIn(box, dimension), slot) >= 0;
}

export function covers(answer: Answer, box: Box): boolean {
  for (const [dimension, slots] of box) {
    const own = slotsIn(answer.box, dimension);
    if (own.length < slots.length) return false;
    if (!sameOrder(own, slots) && !slots.every((slot) => rankIn(dimension, own, slot) >= 0)) return false;
  }
  return true;
}

/** All that an answer depends on, besides the variable's cells. */
export type Stamp = readonly unknown[];

export function sameStamp(one: Stamp, other: Stamp): boolean {
  return one.length === other.length && one.every((item, at) => item === other[at]);
}

/** Any write to the variable, an undo or a switch of what-if included, drops them all. */
export class Answers implements Watcher {
  private readonly shelf: Shelf<Answer>;
  private readonly stamps = new WeakMap<Answer, Stamp>();

  private constructor(variable: Variable) {
    this.shelf = new Shelf(variable.resources.machine.memory, MOST_ANSWERS);
    variable.watchers.push(this);
  }

  static of(variable: Variable): Answers {
    return variable.watchers.find((watcher) => watcher instanceof Answers) ?? new Answers(variable);
  }

  /** One for just this box is best: its tuples are those that a loop over the box runs along. */
  find(stamp: Stamp, box: Box): Answer | undefined {
    const fitting = this.shelf.items.filter((answer) => {
      return sameStamp(this.stamps.get(answer) as Stamp, stamp) && covers(answer, box);
    });
    const isExact = (answer: Answer): boolean =>
      [...box].every(([dimension, slots]) => sameOrder(slots, slotsIn(answer.box, dimension)));
    const answer = fitting.findLast(isExact) ?? fitting.at(-1);
    return answer && this.shelf.put(answer);
  }

  keep(stamp: Stamp, answer: Answer): Answer {
    this.stamps.set(answer, stamp);
    return this.shelf.put(answer);
  }

  cell(): void {
    this.shelf.clear();
  }

  region(): void {
    this.shelf.clear();
  }

  dispose(): void {
    this.shelf.clear();
  }
}
