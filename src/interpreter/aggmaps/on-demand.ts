// Totals that are computed when they are read. A loop asks for all its cells at once. Single reads cannot say what
// will be read next, so each one that misses asks for the dimensions that have been seen to move.

import { type Box, boxOver, boxSize, slotsIn, withSlots } from '../../cube/box.ts';
import { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { sameItems } from '../../cube/lists.ts';
import { eitherOf } from '../../cube/projection.ts';
import { distinct, rankIn, sameOrder } from '../../cube/slot-lists.ts';
import { type Coverage, inStatus, type Space } from '../../cube/space.ts';
import { isNA } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { product } from '../../kernels/lanes.ts';
import { operators } from '../../kernels/operators.ts';
import { scratchVariable } from '../../planning/scratch.ts';
import type { RollUp } from '../../planning/totals/fewer-values.ts';
import type { Grains } from '../../planning/totals/grains.ts';
import { holdsAt } from '../../planning/totals/set-values.ts';
import { mostReached } from '../../planning/totals/sizes.ts';
import { Delta } from '../../workspace/delta.ts';
import { Snapshot, withCellsAt } from '../../workspace/snapshots.ts';
import type { Expr } from '../expression/expr.ts';
import type { Fusion } from '../expression/fusion.ts';
import { bySlot, variableExpr } from '../expression/references.ts';
import { unlessFault } from '../failure.ts';
import type { Session } from '../session.ts';
import type { Aggregating } from './aggregate.ts';
import { type AggregationPlan, planAggregation } from './aggregation-plan.ts';
import type { AggregationSpecification } from './aggregation-specification.ts';
import { type Answer, Answers, type Stamp } from './answers.ts';
import { answerByRows } from './by-rows.ts';
import { thinnedCopy } from './filled-tuples.ts';
import { answerInOrder, checkAsked, computing, emptiedIn, isLocal } from './in-order.ts';
import { grainsIn, OrderFree, setsBeatLeaves } from './order-free.ts';
import { settlement, stampOf } from './precompute.ts';
import { Reach } from './reach.ts';
import { withPins } from './specification.ts';
import { typedTotalsIn } from './typed-totals.ts';

/** The most cells that are computed on the chance that they will be read. */
const MOST_GUESSED = 1 << 21;

/** A variable as it was before a statement began to write it. It keeps only what is written, until it is needed. */
class Earlier {
  private readonly delta: Delta;
  private readonly version: number;
  private copy: Variable | undefined;

  constructor(
    session: Session,
    private readonly variable: Variable,
  ) {
    const delta = new Delta(variable);
    const watcher = { cell: delta.keepCell.bind(delta), region: delta.keepRegion.bind(delta) };
    [this.delta, this.version] = [delta, variable.version];
    variable.watchers.push(watcher);
    session.defer(() => {
      variable.watchers.splice(variable.watchers.indexOf(watcher), 1);
      delta.discard();
      this.copy?.dispose();
    });
  }

  get cells(): Variable {
    const { variable, delta } = this;
    if (variable.version === this.version) return variable;
    const snapshot = new Snapshot(new Snapshot(undefined), new Map([[variable, delta]]));
    this.copy ??= withCellsAt(variable, [snapshot], ([cells], layout) => {
      const copy = scratchVariable(variable, variable.type);
      if (cells) copy.replace(variable.resources.machine.copyOf(cells as Float64Array), layout);
      return copy;
    });
    return this.copy;
  }
}

export interface Planned {
  readonly plans: readonly AggregationPlan[];
  readonly grains: readonly Grains[];
}

const planned = new WeakMap<Variable, Planned & { readonly key: Stamp }>();

/** Whether a statement is all keywords, so that its plan follows from its relation alone. */
function isFixed(step: AggregationSpecification['steps'][number]): boolean {
  if (!('relation' in step) || step.choices.length > 0 || step.loadStatus) return false;
  const { operator, args = {} } = step;
  return (!operator || operator.kind === 'text') && !('kind' in args) && !args.weights;
}

/** The plans for all of a variable. The usual kind of map is planned again only when something has changed. */
export function plansFor(session: Session, variable: Variable, map: AggregationSpecification): Planned {
  const keyOf = (plans: readonly AggregationPlan[]): Stamp => {
    const relations = plans.flatMap(({ passes }) => passes.map(({ relation }) => relation));
    const choosers = relations.flatMap(({ dimensions, type }) => dimensions.filter((own) => own !== type.dimension));
    const versions = [session.catalog, ...relations, ...variable.dimensions.map(({ members }) => members)];
    return [map, ...versions.map(({ version }) => version), ...choosers.map(({ statusVersion }) => statusVersion)];
  };
  const known = planned.get(variable);
  if (known && sameItems(known.key, keyOf(known.plans))) return known;
  const plans = withPins(session, map, () => planAggregation(session, variable, map, ({ members }) => members.order));
  const grains = variable.dimensions.map((dimension) => grainsIn(plans, dimension));
  if (map.pins.length === 0 && map.steps.every(isFixed)) planned.set(variable, { plans, grains, key: keyOf(plans) });
  return { plans, grains };
}

/** FROM and MODEL may give a value to any cell. */
export function suppliesLeaves({ from }: Aggregating, plans: readonly AggregationPlan[]): boolean {
  return from !== undefined || plans.some(({ hasModel }) => hasModel);
}

/** What holds for one epoch, unless the variable is written. */
interface Moment {
  readonly epoch: number;
  readonly version: number;
  readonly plans: readonly AggregationPlan[];
  readonly grains: readonly Grains[];
  readonly stamp: Stamp;
  /** Any cell may be computed, and not only a total. */
  readonly computesLeaves: boolean;
  /** What is stored is all there is to know. */
  readonly isStored: boolean;
  /** The stored totals are what they would be computed to be. */
  readonly isSettled: boolean;
  answer?: Answer;
}

/** What single reads last asked for, and the dimensions along which they have missed, fastest first. */
interface Guess {
  /** Of the variable, and of its dimensions' values: the box must never name one that has gone. */
  readonly versions: readonly number[];
  readonly moving: Set<Dimension>;
  box?: Box;
}

class OnDemand {
  private readonly variable: Variable;
  private moment: Moment | undefined;
  private earlier: Earlier | undefined;
  private guess: Guess | undefined;
  /** What the last report went through. */
  private looped: Box | undefined;

  constructor(
    private readonly session: Session,
    private readonly request: Aggregating,
    private readonly recomputes: boolean,
  ) {
    this.variable = request.variable;
  }

  get support(): Composite | undefined {
    const { session, variable, request } = this;
    const own = variable.axes.find((axis) => axis instanceof Composite);
    const source = request.from ? eitherOf([own, request.from.support]) : own;
    if (!source || request.map.steps.some((step) => 'model' in step)) return undefined;
    const totalling = {
      machine: session.machine,
      name: variable.name,
      grainsOf: (dimensions: readonly Dimension[]) => {
        const { grains } = this.now();
        return dimensions.map((dimension) => grains[variable.dimensions.indexOf(dimension)]);
      },
      isClosed: () => this.now().isStored,
      isOrderFree: () => {
        const { plans } = this.now();
        return this.isPlain(plans) && OrderFree.of(this.earlier?.cells ?? variable, plans[0]) !== undefined;
      },
      hasOnlyLeavesUnder: (box: Box) => {
        const all = boxOver(variable.dimensions, (dimension) => box.get(dimension) ?? dimension.members.order);
        return typedTotalsIn(session, this.earlier?.cells ?? variable, this.now().grains, all) === 'nowhere';
      },
    };
    return new Reach(source, totalling, source === own);
  }

  /** The statement is about to write the variable, and must not see its own writes in the totals. */
  prepare(): void {
    if (this.earlier || computing.has(this.variable)) return;
    this.now();
    this.earlier = new Earlier(this.session, this.variable);
    this.session.defer(() => {
      [this.earlier, this.moment] = [undefined, undefined];
    });
  }

  read(): number {
    const { variable, recomputes } = this;
    const { dimensions } = variable;
    // The answer at hand has the stored values too, unless the variable has been written since.
    const { moment: last } = this;
    const answer = last?.epoch === this.session.epoch && last.version === variable.version ? last.answer : undefined;
    if (answer?.hasCurrent && !computing.has(variable)) return answer.cells.read() as number;
    const value = variable.read() as number;
    if ((!recomputes && !this.request.from && !isNA(value)) || computing.has(variable)) return value;
    const moment = this.now();
    let isComputed = moment.computesLeaves;
    for (let at = 0; at < dimensions.length; at++) {
      if (dimensions[at].current < 0) return value;
      isComputed ||= moment.grains[at].isTotal(dimensions[at].current);
    }
    if (!isComputed || moment.isStored) return value;
    return (moment.answer?.hasCurrent ? moment.answer : this.answerAround(moment)).cells.read() as number;
  }

  fuse(loop: Fusion): string | undefined {
    const { variable } = this;
    if (computing.has(variable)) return loop.read(variable);
    const moment = this.now();
    if (moment.isStored) return loop.read(variable);
    const box = boxOver(variable.dimensions, (dimension) => loop.slotsOf(dimension));
    const hasTotal = moment.grains.some((grains) => grains.hasTotalIn(slotsIn(box, grains.dimension)));
    if (!(hasTotal || moment.computesLeaves) || boxSize(box) === 0) return loop.read(variable);
    const computed = unlessFault(() => this.answerFor(moment, box, loop.space))?.cells.fuse(loop);
    if (loop.written?.variable !== variable || this.request.from) return computed;
    if (this.recomputes && moment.computesLeaves) return computed;
    const stored = loop.read(variable);
    if (!stored || !computed) return undefined;
    const total = this.recomputes ? computed : loop.join(operators.fill, [stored, computed]);
    if (moment.computesLeaves) return total;
    // The answer has the leaves as they were, and the loop may since have erased one.
    const flags = moment.grains
      .filter((grains) => grains.hasTotalIn(slotsIn(box, grains.dimension)))
      .map((grains) => bySlot(loop, grains.dimension, (slot) => Number(grains.isTotal(slot))));
    return `(${flags.join(' + ')} > 0 ? ${total} : ${stored})`;
  }

  rollUp(cover: Coverage): RollUp | undefined {
    const { variable, earlier, recomputes } = this;
    if (computing.has(variable) || (earlier && earlier.cells !== variable)) return undefined;
    const { plans, grains, isStored, isSettled } = this.now();
    const hasTotals = grains.some((own) => own.hasTotalIn(cover(own.dimension)));
    const mayGain = !isStored && (hasTotals || setsBeatLeaves(variable, grains, cover));
    const free = mayGain && this.isPlain(plans) ? OrderFree.of(variable, plans[0]) : undefined;
    return free && (recomputes || isSettled || !free.holdsTotals) ? { ...free.rollUp, hasTotals } : undefined;
  }

  thinnedTo(box: Box): Expr | undefined {
    const { session, variable, request, recomputes } = this;
    const { plans, grains, isStored, isSettled } = this.now();
    const { steps, pins } = request.map;
    if (isStored || !this.isPlain(plans) || pins.length > 0 || !steps.every(isFixed)) return undefined;
    // Totals that AGGREGATE has stored would look typed in the copy, which is the slow way.
    if (isSettled && typedTotalsIn(session, variable, grains, box) !== 'nowhere') return undefined;
    const cone = new Map(grains.map((own) => [own.dimension, own.cone(slotsIn(box, own.dimension))]));
    const copy = thinnedCopy(session, variable, cone);
    return copy && withTotals(session, { ...request, variable: copy }, recomputes);
  }

  /** A report over the same values as the last, as in each round of a FOR loop, goes on with its guess. */
  planAhead(moving: readonly Dimension[]): void {
    const { variable, looped } = this;
    const own = moving.filter((dimension) => dimension.status.length > 1 && variable.dimensions.includes(dimension));
    this.looped = boxOver(own, inStatus);
    const isSame =
      looped?.size === own.length && own.every((one) => looped.has(one) && sameOrder(slotsIn(looped, one), one.status));
    if (!isSame) this.guess = undefined;
    this.guessAt(variable.version, own);
  }

  /** The guess so far, unless it is outdated. A new one takes it that `moving` will move. */
  private guessAt(version: number, moving: readonly Dimension[] = []): Guess {
    const versions = [version, ...this.variable.dimensions.map(({ members }) => members.version)];
    if (!this.guess || !sameItems(this.guess.versions, versions)) this.guess = { versions, moving: new Set(moving) };
    return this.guess;
  }

  private now(): Moment {
    const { session, variable, request, recomputes, moment } = this;
    if (moment?.epoch === session.epoch && (moment.version === variable.version || this.earlier)) return moment;
    const { map, from } = request;
    const { plans, grains } = plansFor(session, variable, map);
    const stamp = from ? undefined : stampOf(variable, plans);
    const settled = settlement(variable, stamp);
    this.moment = {
      epoch: session.epoch,
      version: variable.version,
      plans,
      grains,
      stamp: [recomputes, map, ...(stamp ?? [{}])],
      computesLeaves: suppliesLeaves(request, plans) || (recomputes && emptiedIn(variable, plans).length > 0),
      isStored: settled === 'full',
      isSettled: settled !== undefined,
    };
    session.defer(() => {
      if (!this.earlier) this.moment = undefined;
    });
    return this.moment;
  }

  private answerFor(moment: Moment, box: Box, space?: Space): Answer {
    const cells = this.earlier?.cells ?? this.variable;
    const answers = Answers.of(cells);
    const answer = answers.find(moment.stamp, box, !space) ?? this.compute(moment, cells, box, space);
    answers.keep(moment.stamp, answer);
    this.session.defer(answer.hold());
    moment.answer = answer;
    return answer;
  }

  /** Whether the totals follow from the variable's own leaves, along its hierarchies alone. */
  private isPlain(plans: readonly AggregationPlan[]): boolean {
    const { request, variable } = this;
    return (
      !request.from &&
      isLocal(request, plans) &&
      !plans[0].hasModel &&
      variable.isSparse &&
      emptiedIn(variable, plans).length === 0
    );
  }

  /** By the quickest way that gives what storing the totals would. */
  private compute({ plans, grains, stamp, isSettled }: Moment, cells: Variable, box: Box, space?: Space): Answer {
    const { session, request, recomputes, variable } = this;
    const [plan] = plans;
    const isPlain = this.isPlain(plans);
    const free = isPlain ? OrderFree.of(cells, plan) : undefined;
    const holdsTotals = (): boolean =>
      free?.holdsTotals ?? grains.some(({ dimension, totals }) => holdsAt(cells, dimension, totals));
    const hasTyped = isPlain && !recomputes && !isSettled && holdsTotals();
    const typed = hasTyped ? typedTotalsIn(session, cells, grains, box) : 'nowhere';
    const fromLeaves = (answer: () => Answer | undefined): Answer | undefined => {
      if (!isPlain || typed === 'under') return undefined;
      return typed === 'on top' ? answer()?.beneath(cells) : answer();
    };
    const quick = fromLeaves(() => free?.answer(box, space)) ?? Answers.of(cells).find(stamp, box);
    if (quick) return quick;
    checkAsked(variable, plans, box);
    const inOrder = (isNarrow: boolean): Answer =>
      answerInOrder(session, request, plans, cells, box, recomputes, isNarrow);
    if (!isLocal(request, plans)) return inOrder(false);
    // All the totals of a dense variable are worked out at once, unless one of them fails.
    if (!variable.isSparse) return unlessFault(() => inOrder(false)) ?? inOrder(true);
    return fromLeaves(() => answerByRows(cells, plan.passes, grains, box)) ?? inOrder(true);
  }

  /** An answer with the current cell, and with as many of those likely to be read next as can be afforded. */
  private answerAround(moment: Moment): Answer {
    const { dimensions } = this.variable;
    const cell: Box = boxOver(dimensions, ({ current }) => Int32Array.of(current));
    let box = cell;
    const guess = this.guessAt(moment.version);
    const hasCurrent = (dimension: Dimension, slots: Int32Array): boolean =>
      rankIn(dimension, slots, dimension.current) >= 0;
    for (const [dimension, slots] of guess.box ?? []) if (!hasCurrent(dimension, slots)) guess.moving.add(dimension);
    const known = Answers.of(this.earlier?.cells ?? this.variable).find(moment.stamp, box);
    const limited = dimensions.filter((dimension) => dimension.limited && hasCurrent(dimension, dimension.limited));
    for (const dimension of known ? [] : new Set([...guess.moving, ...limited])) {
      const { status, current } = dimension;
      const isLooping = hasCurrent(dimension, status) && (status.length > 1 || !guess.moving.has(dimension));
      const next = isLooping ? status : moment.grains[dimensions.indexOf(dimension)].peersOf(current);
      const before = guess.moving.has(dimension) && guess.box ? [slotsIn(guess.box, dimension)] : [];
      const wider = withSlots(box, dimension, before.length > 0 ? distinct(dimension, [next, ...before]) : next);
      const cells = this.mostCells(moment, wider);
      const from = rankIn(dimension, next, current);
      const room = Math.max(1, Math.floor((slotsIn(wider, dimension).length * MOST_GUESSED) / cells));
      box = cells <= MOST_GUESSED ? wider : withSlots(box, dimension, next.subarray(from, from + room));
    }
    const answer = this.answerWithin(moment, box, cell);
    guess.box = answer.box;
    return answer;
  }

  /** A total that fails must stop only those who read it, so the box is halved around the current cell until it works. */
  private answerWithin(moment: Moment, box: Box, cell: Box): Answer {
    const answer = unlessFault(() => this.answerFor(moment, box));
    if (answer) return answer;
    const own = this.answerFor(moment, cell);
    const [dimension, slots] = [...box].findLast(([, slots]) => slots.length > 1) ?? [];
    if (!dimension || !slots) return own;
    const middle = slots.length >> 1;
    const half = slots.indexOf(dimension.current) < middle ? slots.slice(0, middle) : slots.slice(middle);
    return this.answerWithin(moment, withSlots(box, dimension, half), cell);
  }

  private mostCells({ grains }: Moment, box: Box): number {
    const { axes, dimensions } = this.variable;
    const counts = axes.map((axis) => {
      if (!(axis instanceof Composite)) return slotsIn(box, axis).length;
      const bases = axis.bases.map((base) => grains[dimensions.indexOf(base)]);
      return mostReached(
        axis.slotCount,
        bases,
        axis.bases.map((base) => slotsIn(box, base)),
      );
    });
    return product(counts);
  }
}

/** A variable with its totals. A stored value stands, unless `recomputes` says to compute every total. */
export function withTotals(session: Session, request: Aggregating, recomputes: boolean): Expr {
  const { variable, from } = request;
  const stored = variableExpr(variable);
  const totals = new OnDemand(session, request, recomputes);
  return {
    type: variable.type,
    dimensions: variable.dimensions,
    parts: from ? [stored, from] : [stored],
    support: totals.support,
    read: () => totals.read(),
    fuse: (loop) => totals.fuse(loop),
    planAhead: (moving) => totals.planAhead(moving),
    prepare: () => totals.prepare(),
    rollUp: (cover) => totals.rollUp(cover),
    thinnedTo: (box) => totals.thinnedTo(box),
  };
}
