// Where a sparse variable that totals on demand can have a value: at its tuples, and at all the totals above them.
// They are far too many to hold, so they are found for each selection.
import type { Box } from '../../cube/box.ts';
import { Composite } from '../../cube/composite.ts';
import { type Dimension, ranksOf } from '../../cube/dimension.ts';
import { Journal } from '../../cube/journal.ts';
import { Projection, projectionOf } from '../../cube/projection.ts';
import { sameLists, type TupleCourse } from '../../cube/selections.ts';
import { pick } from '../../cube/slot-lists.ts';
import type { Machine } from '../../kernels/machine.ts';
import { hierarchiesAgree } from '../../planning/ancestry.ts';
import { expand } from '../../planning/totals/expansion.ts';
import type { Grains } from '../../planning/totals/grains.ts';
import type { Route } from '../../planning/totals/route.ts';
import { checkReach, type Demand } from '../../planning/totals/sizes.ts';
import { TupleSets } from '../../planning/totals/tuple-sets.ts';

export function demandFor(name: string): Demand {
  const fix = 'LIMIT the dimensions to the levels that are needed, or to their leaves.';
  return { doing: `the totals of ${name} in status`, fix, planes: 1 };
}

/** The way to the totals in some lists from the leaves of a composite, or from a set of totals over them. */
export function routeTo(
  machine: Machine,
  name: string,
  composite: Composite,
  dimensions: readonly Grains[],
  lists: readonly Int32Array[],
): Route {
  return TupleSets.of(composite, machine).route(dimensions, lists, (source) => {
    checkReach(machine.memory, source, dimensions, lists, demandFor(name));
  });
}

export interface Totalling {
  readonly machine: Machine;
  readonly name: string;
  /** Some dimensions under every hierarchy that is in use now. */
  grainsOf(dimensions: readonly Dimension[]): Grains[];
  /** Whether the variable's composite is known to have a tuple for every total. */
  isClosed(): boolean;
  /** Whether its totals come out the same in any order. */
  isOrderFree(): boolean;
  /** Whether the variable has no value at any total in or under a box. */
  hasOnlyLeavesUnder(box: Box): boolean;
}

export class Reach extends Composite {
  private last: { dimensions: readonly Grains[]; below: TupleCourse; course: TupleCourse } | undefined;

  /** Only with `isOwn` is the source the variable's composite, and not one that stands for others. */
  constructor(
    private readonly source: Composite,
    private readonly totalling: Totalling,
    private readonly isOwn: boolean,
  ) {
    super('', source.bases, new Journal());
  }

  override get weight(): number {
    return this.source.weight;
  }

  override get steady(): Composite | undefined {
    const { steady } = this.source;
    return steady === this.source ? this : steady && new Reach(steady, this.totalling, false);
  }

  override prefersRectangle(lists: readonly Int32Array[], cells: number): boolean {
    if (this.isStoredIn(lists)) return this.source.prefersRectangle(lists, cells);
    // No set of totals serves a projection, so its tuples cost a pass over all the leaves.
    if (this.source instanceof Projection && cells <= this.weight) return true;
    return this.routeTo(lists)?.prefersRectangle ?? lists.every(({ length }) => length === 1);
  }

  override over(bases: readonly Dimension[]): Composite | undefined {
    const source = projectionOf(this.source, (base) => bases.includes(base));
    return source && new Reach(source, this.totalling, false);
  }

  override course(lists: readonly Int32Array[], anyOrder?: boolean): TupleCourse {
    const { source, totalling, dimensions } = this;
    if (this.isStoredIn(lists)) return source.course(lists, anyOrder);
    const route = this.routeTo(lists);
    // Totals that depend on the order are built apart from these tuples, with tuples of their own.
    const demand = (): Demand => ({
      ...demandFor(totalling.name),
      copies: this.isOwn && !totalling.isOrderFree() ? 2 : 1,
    });
    const first = route && !route.isExpanded ? demand() : undefined;
    if (first?.copies === 2) this.checkDemand(lists, first);
    if (route) return route.expansion.course.composite.course(lists, anyOrder);
    const below = source.course(
      dimensions.map((grains, base) => grains.cone(lists[base])),
      true,
    );
    const { last } = this;
    const isKnown = last?.below === below && last.dimensions.every((one, at) => one === dimensions[at]);
    if (isKnown && sameLists(last.course.covered, lists)) return last.course.composite.course(lists, anyOrder);
    checkReach(totalling.machine.memory, below.composite, dimensions, lists, demand());
    const ascents = dimensions.map((grains, base) => {
      const [{ dimension }, cone] = [grains, below.covered[base]];
      const [ranks, fan] = [ranksOf(dimension, cone), grains.fanFromAll(lists[base])];
      const key = { column: below.composite.columns[base], ranks, size: cone.length };
      return { dimension, list: lists[base], key, fan: { ...fan, from: pick(ranks, fan.from) } };
    });
    this.last = { dimensions, below, course: expand(totalling.machine, below.tuples, ascents, true).course };
    return this.last.course.composite.course(lists, anyOrder);
  }

  /** Refuses work on all its tuples in some lists if they would not fit. */
  checkDemand(lists: readonly Int32Array[], demand: Demand): void {
    if (!this.isStoredIn(lists)) checkReach(this.totalling.machine.memory, this.source, this.dimensions, lists, demand);
  }

  private get dimensions(): Grains[] {
    return this.totalling.grainsOf(this.bases);
  }

  private isStoredIn(lists: readonly Int32Array[]): boolean {
    return !this.dimensions.some((grains, base) => grains.hasTotalIn(lists[base])) || this.totalling.isClosed();
  }

  /** A route starts from leaves alone, so it will not do where a total has a value of its own. */
  private routeTo(lists: readonly Int32Array[]): Route | undefined {
    const { source, totalling, dimensions } = this;
    if (!this.isOwn || !dimensions.every(({ hierarchies }) => hierarchiesAgree(hierarchies))) return undefined;
    const followsLeaves =
      TupleSets.of(source, totalling.machine).hasOnlyLeaves(dimensions) ||
      totalling.hasOnlyLeavesUnder(new Map(this.bases.map((base, at) => [base, lists[at]])));
    return followsLeaves ? routeTo(totalling.machine, totalling.name, source, dimensions, lists) : undefined;
  }
}
