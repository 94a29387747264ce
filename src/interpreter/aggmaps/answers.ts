// A variable's totals over a box, and those that have been kept since it last changed.

import { type Box, slotsIn } from '../../cube/box.ts';
import { type Dimension, rankFinder } from '../../cube/dimension.ts';
import { sameItems } from '../../cube/lists.ts';
import { rankIn, sameOrder } from '../../cube/slot-lists.ts';
import type { Space } from '../../cube/space.ts';
import type { Variable, Watcher } from '../../cube/variable.ts';
import type { Memory } from '../../kernels/memory.ts';
import { type Cached, Shelf } from '../../planning/totals/cache.ts';
import type { Expr } from '../expression/expr.ts';
import { filled } from '../expression/operations.ts';
import { variableExpr } from '../expression/references.ts';
import { type RankFinder, Table } from '../expression/table.ts';

const MOST_ANSWERS = 32;

/** Its memory is given back once it has left the cache and nothing holds it. */
export class Answer implements Cached {
  private holders = 1;
  private finders: [Dimension, RankFinder][] | undefined;

  constructor(
    readonly box: Box,
    readonly cells: Required<Pick<Expr, 'read' | 'fuse'>>,
    readonly bytes: number,
    readonly hasTuples: boolean,
    private readonly dispose: () => void,
  ) {}

  /** `cells` are the allocator's, in the order of the space. */
  static over(memory: Memory, box: Box, space: Space, cells: Float64Array): Answer {
    const bytes = space.courses.reduce(
      (sum, { composite }) => sum + (composite?.isAnswer ? composite.bytes : 0),
      cells.byteLength,
    );
    return new Answer(
      box,
      new Table(space, cells),
      bytes,
      space.courses.some(({ composite }) => composite),
      () => memory.release(cells),
    );
  }

  static in(box: Box, copy: Variable): Answer {
    return new Answer(
      box,
      { read: () => copy.read(), fuse: (loop) => loop.read(copy) },
      copy.layout.size * 8,
      false,
      () => copy.dispose(),
    );
  }

  /** The same, but for the cells in which a variable has a value. It takes this one's place. */
  beneath(variable: Variable): Answer {
    const { box, cells, bytes, hasTuples, dispose } = this;
    const { type, dimensions } = variable;
    const computed: Expr = { type, dimensions, parts: [], read: () => cells.read(), fuse: (loop) => cells.fuse(loop) };
    return new Answer(box, filled(variableExpr(variable), computed) as Answer['cells'], bytes, hasTuples, dispose);
  }

  /** Whether it is for the dimensions' current values. */
  get hasCurrent(): boolean {
    this.finders ??= Array.from(this.box, ([dimension, slots]) => [dimension, rankFinder(dimension, slots)]);
    for (const finder of this.finders) if (finder[1](finder[0].current) < 0) return false;
    return true;
  }

  readonly release = (): void => {
    if (--this.holders === 0) this.dispose();
  };

  /** Keeps it readable until the returned function is called. */
  hold(): () => void {
    this.holders++;
    return this.release;
  }
}

function covers(answer: Answer, box: Box): boolean {
  for (const [dimension, slots] of box) {
    const own = slotsIn(answer.box, dimension);
    if (own.length < slots.length) return false;
    if (!sameOrder(own, slots) && !slots.every((slot) => rankIn(dimension, own, slot) >= 0)) return false;
  }
  return true;
}

/** All that an answer depends on, besides the variable's cells. */
export type Stamp = readonly unknown[];

/** Any write to the variable, an undo or a switch of what-if included, drops them all. */
export class Answers implements Watcher {
  private readonly shelf: Shelf<Answer>;
  private readonly stamps = new WeakMap<Answer, Stamp>();
  private latest: Stamp = [];

  private constructor(variable: Variable) {
    this.shelf = new Shelf(variable.resources.machine.memory, MOST_ANSWERS);
    variable.watchers.push(this);
  }

  static of(variable: Variable): Answers {
    return variable.watchers.find((watcher) => watcher instanceof Answers) ?? new Answers(variable);
  }

  /** One for just this box is best: its tuples are those that a loop over the box runs along. In a larger one with tuples, a loop has to look each up. */
  find(stamp: Stamp, box: Box, takesLarger = true): Answer | undefined {
    const own = this.known(stamp);
    const fitting = this.shelf.items.filter((answer) => this.stamps.get(answer) === own && covers(answer, box));
    const isExact = (answer: Answer): boolean =>
      [...box].every(([dimension, slots]) => sameOrder(slots, slotsIn(answer.box, dimension)));
    return fitting.findLast(isExact) ?? fitting.findLast((answer) => takesLarger || !answer.hasTuples);
  }

  /** Adds an answer, or says that it has been used. A stamp starts with FORCECALC and the map, and outdates others that do. */
  keep(stamp: Stamp, answer: Answer): void {
    const own = this.known(stamp);
    for (const other of this.stamps.has(answer) ? [] : this.shelf.items) {
      const its = this.stamps.get(other) as Stamp;
      if (its !== own && its[0] === own[0] && its[1] === own[1]) this.shelf.remove(other);
    }
    this.stamps.set(answer, own);
    this.shelf.put(answer);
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

  /** Stamps that are alike are one array. */
  private known(stamp: Stamp): Stamp {
    if (!sameItems(this.latest, stamp)) {
      const stamps = this.shelf.items.map((answer) => this.stamps.get(answer) as Stamp);
      this.latest = stamps.find((other) => sameItems(other, stamp)) ?? stamp;
    }
    return this.latest;
  }
}
