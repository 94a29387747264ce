// One pass of AGGREGATE: each parent, from the bottom up, gets the fold of its children in their order.

import { EXACT_LIMIT, FAULT_LOCALS, Fault, type FaultKind, failing, raise, roundHalfAway } from './arithmetic.ts';
import type { Finding, Kernel } from './kernel.ts';
import { isZero, pick } from './operators.ts';
import { type ColumnText, type Passage, Tiling } from './passage.ts';
import { WRITTEN_OUT } from './siblings.ts';
import type { Operand } from './sweep.ts';
import { orZero, reused, when } from './trips.ts';

export interface FoldMethod {
  /** `mean` divides the sum by the weights of the children that have a value; `fullMean`, by those of all. */
  readonly fold: 'sum' | 'least' | 'greatest' | 'last' | 'mean' | 'fullMean';
  /** Otherwise one NA child makes its parent NA. */
  readonly skipsNA: boolean;
  /** A weight is added to its child, rather than multiplied with it. */
  readonly addsWeight?: boolean;
  readonly zeroDivisorIsNA?: boolean;
  readonly overflowIsNA?: boolean;
}

/** What a result must be to be stored. */
export interface Capacity {
  readonly limit: number;
  readonly rounding: 'whole' | 'single' | 'none';
}

export interface Fold extends Passage, FoldMethod, Capacity {
  readonly values: Operand;
  readonly weights?: Operand;
  /** 1 for each parent that keeps a value that it already has. */
  readonly keepsStored?: Uint8Array;
}

export interface FoldFinding extends Finding {
  /** How many parents held a value and are now NA. */
  readonly erased: number;
  readonly fault?: { readonly kind: FaultKind; readonly value: number; readonly offset: number };
}

interface Step {
  readonly start: number;
  /** The text that joins `value` to `held` if `flag` is 1, with no branch. */
  readonly skipping: string;
  readonly strict: string;
}

const takeIf = (flag: string): string => pick(flag, 'value', 'held');
const SUM: Step = { start: -0, skipping: `held + ${orZero('value', 'flag')}`, strict: 'held + value' };

const STEPS: Readonly<Record<FoldMethod['fold'], Step>> = {
  sum: SUM,
  mean: SUM,
  fullMean: SUM,
  least: { start: Infinity, skipping: takeIf('(value < held) | 0'), strict: 'Math.min(held, value)' },
  greatest: { start: -Infinity, skipping: takeIf('(value > held) | 0'), strict: 'Math.max(held, value)' },
  last: { start: -Infinity, skipping: takeIf('flag'), strict: 'held === held ? value : NaN' },
};

/** All that the loop's text depends on. */
interface Shape extends FoldMethod {
  readonly rounding: Capacity['rounding'];
  readonly weights: boolean;
  readonly keepsStored: boolean;
  /** A running sum could pass 2^53, lose a unit, and come back. */
  readonly watchesSum: boolean;
}

/** The bits of a trip's variant, above which comes its count of children. A hopeful trip stops at the first NA. */
const [LAST, FIRST, HOPEFUL, COUNT] = [1, 2, 4, 8];

const isMean = ({ fold }: Shape): boolean => fold === 'mean' || fold === 'fullMean';

function stopText(condition: string, kind: FaultKind, value?: string): string {
  return `if (${condition}) { ${failing(kind, value)}; tally[1] = own; break; }`;
}

/** `held` is the fold so far, and `seen` is 1 once it has met a value. */
function joinText({ fold, skipsNA }: Shape): string {
  return skipsNA
    ? `seen |= flag = (value >= lowest) | 0; held = ${STEPS[fold].skipping};`
    : `held = ${STEPS[fold].strict};`;
}

/** Takes in the `n`th child of a trip. `share` is the divisor of a mean. */
function takeText(shape: Shape, n: number): string {
  const { fold, weights } = shape;
  const weigh = `weight = weights[(weightChild${n} + weightColumn) | 0]; value ${shape.addsWeight ? '+' : '*'}= weight;`;
  // Two products that overflow would cancel to NA.
  return `value = cells[(child${n} + column) | 0];
    ${when(weights, weigh)}
    ${when(weights && !shape.overflowIsNA, stopText('-Math.abs(value) < lowest', 'overflow'))}
    ${when(fold === 'mean', `share += (t = weight + value * 0, ${orZero('t')});`)}
    ${when(fold === 'fullMean', `share += ${weights ? orZero('weight') : 1};`)}
    ${joinText(shape)}
    ${when(shape.watchesSum, stopText(`Math.abs(held) > ${EXACT_LIMIT}`, 'inexact'))}`;
}

function storeText(shape: Shape, isHopeful: boolean): string {
  const whole = shape.rounding === 'whole';
  const unless = (condition: string, isNA: boolean | undefined, kind: FaultKind): string =>
    isNA ? `if (${condition}) held = NaN;` : stopText(condition, kind, 'held');
  const text = `${when(isMean(shape), `${unless(isZero('share + held * 0'), shape.zeroDivisorIsNA, 'zero')} held = held / share + 0;`)}
    ${when(whole && (shape.weights || isMean(shape)), 'held = roundHalfAway(held);')}
    ${unless('Math.abs(held) > most', shape.overflowIsNA && !whole, whole ? 'range' : 'overflow')}
    ${when(!isHopeful, 'erased = (erased + ((cells[own] >= lowest) & ((held >= lowest) ^ 1))) | 0;')}
    cells[own] = ${shape.rounding === 'single' ? 'Math.fround(held)' : 'held'};`;
  return shape.keepsStored ? `if (keepsStored[index] === 0 || !(cells[own] >= lowest)) { ${text} }` : text;
}

/** One trip along the columns, which takes in some children, and stores the parent if they are its last. A tuple may have none. */
function tripText(planned: Shape, variant: number, columnOf: ColumnText): string {
  const [isLast, isFirst, isHopeful] = [LAST, FIRST, HOPEFUL].map((bit) => (variant & bit) !== 0);
  const shape = isHopeful ? { ...planned, skipsNA: false } : planned;
  const each = (text: (n: number) => string): string =>
    Array.from({ length: Math.floor(variant / COUNT) }, (_, n) => text(n)).join('\n');
  // An overflow below zero would pass for NA in the next trip.
  const carry = `folds[at] = held < lowest ? -held : held; ${when(isMean(shape), 'shares[at] = share;')}`;
  return `${FAULT_LOCALS}
    let value, flag, weight = 1, erased = 0, t;
    const start = limits[0], lowest = limits[1], most = limits[2], parent = cellParents[index];
    ${each((n) => `const child${n} = cellChildren[step + ${n}]${when(shape.weights, `, weightChild${n} = weightChildren[step + ${n}]`)};`)}
    for (let at = from | 0; at < past; at++) {
      const column = ${columnOf('cell')}, own = (parent + column) | 0${when(shape.weights, `, weightColumn = ${columnOf('weight')}`)};
      let held = start, seen = 0${when(isMean(shape), `, share = ${isFirst ? '-0' : 'shares[at]'}`)};
      ${when(!isFirst, `value = folds[at]; ${joinText(shape)}`)}
      ${each((n) => takeText(shape, n))}
      held += ${shape.skipsNA || variant < COUNT ? 'blanks[seen]' : 0};
      ${when(isHopeful, 'if (held !== held) return false;')}
      ${isLast ? storeText(shape, isHopeful) : carry}
    }
    tally[0] += erased;
    if (fault !== 0) raise(fault, faulty);`;
}

function shapeOf(job: Fold): Shape {
  const { fold, skipsNA, addsWeight, zeroDivisorIsNA, overflowIsNA, rounding } = job;
  const [weights, keepsStored] = [job.weights !== undefined, job.keepsStored !== undefined];
  const watchesSum = fold === 'sum' && rounding === 'whole' && job.limit * job.children.length > EXACT_LIMIT;
  return { fold, skipsNA, addsWeight, zeroDivisorIsNA, overflowIsNA, rounding, weights, keepsStored, watchesSum };
}

/** A family that is too large to write out starts with trips of this many children. */
const ROUND = 8;

export const foldKernel: Kernel<Fold, FoldFinding> = {
  name: 'fold',
  prepare(job) {
    const tiling = new Tiling(job);
    const { firstChild, limit, keepsStored } = job;
    const tally = reused('tally', new Int32Array(2));
    const limits = reused('limits', Float64Array.of(STEPS[job.fold].start, -Number.MAX_VALUE, limit));
    const shape = shapeOf(job);
    const trips = tiling.trips(
      { cell: job.values, weight: job.weights },
      {
        key: `fold ${Object.values(shape)}`,
        bindings: {
          raise,
          roundHalfAway,
          tally,
          limits,
          keepsStored: keepsStored && reused('keepsStored', keepsStored),
        },
        textOf: (variant, columnOf) => tripText(shape, variant, columnOf),
        repays: (variant) =>
          variant & LAST ? tiling.isHuge || tiling.isCommon(Math.floor(variant / COUNT)) : tiling.isLarge,
      },
    );
    const foldAll = (mood: number, first: number, past: number, from: number, to: number): boolean => {
      const size = firstChild[first + 1] - firstChild[first];
      let taken = 0;
      let bits = mood + FIRST;
      for (; size - taken > WRITTEN_OUT; taken += ROUND, bits = mood) {
        if (!trips.run(ROUND * COUNT + bits, first, past, from, to, taken)) return false;
      }
      return trips.run((size - taken) * COUNT + bits + LAST, first, past, from, to, taken);
    };
    // A cube with no NA is added up twice as fast. Leaves come first, so one with NA soon shows it.
    let hopes = tiling.isLarge && shape.fold === 'sum' && shape.skipsNA;
    // A family that takes several trips keeps its fold between them, so it goes by itself.
    const visit = tiling.visitor(
      (parent, size) => (size > WRITTEN_OUT ? ~parent : size),
      (_, first, past, from, to) => {
        hopes &&= foldAll(HOPEFUL, first, past, from, to);
        if (!hopes) foldAll(0, first, past, from, to);
      },
    );
    return (chunk) => {
      tally[0] = 0;
      try {
        visit(chunk);
      } catch (fault) {
        if (!(fault instanceof Fault)) throw fault;
        return { stop: true, erased: 0, fault: { kind: fault.kind, value: fault.value, offset: tally[1] } };
      }
      return tally[0] > 0 ? { erased: tally[0] } : undefined;
    };
  },
};
