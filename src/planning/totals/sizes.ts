// How many tuples some totals would have, told from a sample of the tuples below them. The sample is seeded, so the
// same data always gives the same figures.
import type { Composite } from '../../cube/composite.ts';
import { pick, straightList } from '../../cube/slot-lists.ts';
import { groupRows } from '../../cube/tuple-groups.ts';
import { tally } from '../../cube/tuple-hashing.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { product } from '../../kernels/lanes.ts';
import type { Memory } from '../../kernels/memory.ts';
import { drawUniform } from '../../kernels/random.ts';
import type { Grains } from './grains.ts';

/** With this many times the root of their number, enough of the sampled tuples meet to tell a size within a third. */
const SAMPLE_FACTOR = 4;
const LEAST_SAMPLE = 2048;
const MOST_COMBINATIONS = 128;

/** A class for each slot of a base, below `size`, or -1. */
export interface Classes {
  readonly ranks: Int32Array;
  readonly size: number;
}

/** How often each number below `size` occurs. */
function tallied(numbers: Int32Array, size: number): Int32Array {
  const counts = new Int32Array(size);
  tally(counts, numbers);
  return counts;
}

export class Sample {
  private readonly seeds = Int32Array.of(1, 1);
  private readonly columns: Int32Array[];
  private readonly share: number;
  /** By the ranks of some classes, whether a sampled tuple is in none. */
  private readonly gapped = new WeakMap<Int32Array, boolean>();

  constructor({ columns, slotCount }: Composite) {
    const wanted = Math.max(LEAST_SAMPLE, SAMPLE_FACTOR * Math.sqrt(slotCount));
    const drawn = new Set<number>();
    while (wanted * 2 < slotCount && drawn.size < wanted) drawn.add(this.draw(slotCount));
    const tuples = drawn.size > 0 ? Int32Array.from(drawn).sort() : straightList(slotCount);
    this.columns = columns.map((column) => pick(column, tuples));
    this.share = tuples.length / slotCount || 1;
  }

  /** How many combinations of classes the tuples have. It is Chao and Lin's estimator, from those met once and twice. */
  distinct(classes: readonly Classes[]): number {
    const { columns, share } = this;
    let rows = straightList(columns[0].length);
    for (const [base, { ranks }] of classes.entries()) {
      if (!this.gapped.has(ranks)) this.gapped.set(ranks, pick(ranks, columns[base]).includes(-1));
      if (this.gapped.get(ranks)) rows = rows.filter((row) => ranks[columns[base][row]] >= 0);
    }
    const keys = classes.map(({ ranks, size }, base) => ({ column: columns[base], ranks, size }));
    const { into, firsts } = groupRows(rows, keys, rows.length);
    const [, once, twice] = tallied(tallied(into, firsts.length), into.length + 3);
    const unseen = once > 0 && share < 1 ? (once * once) / (2 * twice + (once * share) / (1 - share)) : 0;
    return Math.min(firsts.length + unseen, product(classes.map(({ size }) => size)));
  }

  /** How many tuples the lists have, if every total with a leaf below it has one. */
  reached(dimensions: readonly Grains[], lists: readonly Int32Array[]): number {
    const strata = dimensions.map((grains, base) =>
      grains.strataOf(lists[base]).map((slots) => classesUnder(grains, slots)),
    );
    const combinations = product(strata.map(({ length }) => length));
    const tries = Math.min(combinations, MOST_COMBINATIONS);
    let sum = 0;
    for (let index = 0; index < tries; index++) {
      let rest = index;
      const chosen = strata.map((choices) => {
        const choice = tries < combinations ? this.draw(choices.length) : rest % choices.length;
        rest = Math.floor(rest / choices.length);
        return choices[choice];
      });
      sum += this.distinct(chosen);
    }
    return tries > 0 ? (sum / tries) * combinations : 0;
  }

  private draw(count: number): number {
    return Math.floor(drawUniform(this.seeds) * count);
  }
}

function classesUnder(grains: Grains, slots: Int32Array): Classes {
  const ranks = new Int32Array(grains.owners.length).fill(-1);
  const { from, into } = grains.leaves.fanTo(slots);
  for (let pair = 0; pair < from.length; pair++) ranks[from[pair]] = into[pair];
  return { ranks, size: slots.length };
}

/** No more tuples than this lie in the lists. */
export function mostReached(tuples: number, dimensions: readonly Grains[], lists: readonly Int32Array[]): number {
  const above = dimensions.map(({ leaves }, base) =>
    Math.min(
      lists[base].length,
      leaves.depths.reduce((a, b) => a + b, 1),
    ),
  );
  return Math.min(product(lists.map(({ length }) => length)), tuples * product(above));
}

export interface Demand {
  /** What the totals are of, and for: `storing every total of SALES`. */
  readonly doing: string;
  readonly fix: string;
  /** How many cells a tuple has. */
  readonly planes: number;
  /** How many of the tuples take their room already. */
  readonly held?: number;
  /** How many arrays of such tuples and cells the work needs at once. */
  readonly copies?: number;
}

/** What a tuple takes while it is being made, besides its slots and its cells. */
const WORKING_BYTES = 48;

/** Refuses totals that would not fit in memory, before any work is done on them. */
export function checkReach(
  memory: Memory,
  composite: Composite,
  dimensions: readonly Grains[],
  lists: readonly Int32Array[],
  { doing, fix, planes, held = 0, copies = 1 }: Demand,
): void {
  const bytesFor = (tuples: number): number =>
    (tuples - held) * copies * (WORKING_BYTES + lists.length * 8 + planes * 16);
  if (memory.hasRoomFor(bytesFor(mostReached(composite.slotCount, dimensions, lists)))) return;
  const tuples = new Sample(composite).reached(dimensions, lists);
  if (memory.hasRoomFor(bytesFor(tuples))) return;
  const about = (count: number): string => Number(count.toPrecision(2)).toLocaleString('en-US');
  const [needed, budget] = [bytesFor(tuples), memory.budget].map((bytes) => about(bytes / 2 ** 20));
  throw new DmlError(
    `${doing} would take about ${about(tuples * planes)} cells and ${needed} MB, and there are ${budget} MB in all`,
    { fix },
  );
}
