// One pass of AGGREGATE: each parent, from the bottom up, gets the fold of its children in their order.
import { EXACT_LIMIT, FAULT_LOCALS, Fault, type FaultKind, failing, raise, roundHalfAway } from './arithmetic.ts';
import type { Finding, Kernel } from './kernel.ts';
import { type Loop, type Passage, Tiling } from './passage.ts';
import type { Operand } from './sweep.ts';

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
  /** No child can leave this as it is, so it tells a parent that met only NA. */
  readonly start: number;
  /** The text that joins `value` to `held`, leaving NA out, and with no branch. */
  readonly skipping: string;
  readonly strict: string;
}

const present = (value: string): string => `(zeros[1] = ${value}, zeros[(${value} >= lowest) | 0])`;
const pick = (takes: string): string => `(picks[0] = held, picks[1] = value, picks[(${takes}) | 0])`;
const SUM: Step = { start: -0, skipping: `held + (value += 0, ${present('value')})`, strict: 'held + (value + 0)' };

const STEPS: Readonly<Record<FoldMethod['fold'], Step>> = {
  sum: SUM,
  mean: SUM,
  fullMean: SUM,
  least: { start: Infinity, skipping: pick('value < held'), strict: 'Math.min(held, value)' },
  greatest: { start: -Infinity, skipping: pick('value > held'), strict: 'Math.max(held, value)' },
  last: { start: -Infinity, skipping: pick('value >= lowest'), strict: 'held === held ? value : NaN' },
};

/** All that the loop's text depends on. */
interface Shape extends FoldMethod {
  readonly rounding: Capacity['rounding'];
  readonly weights: boolean;
  readonly keepsStored: boolean;
  /** A running sum could pass 2^53, lose a unit, and come back. */
  readonly watchesSum: boolean;
}

const isMean = ({ fold }: Shape): boolean => fold === 'mean' || fold === 'fullMean';

function stopText(condition: string, kind: FaultKind, value?: string): string {
  return `if (${condition}) { ${failing(kind, value)}; tally[1] = (parent + column) | 0; break; }`;
}

/** Takes in the `n`th child of a round: `held` is the fold so far, and `share` the divisor of a mean. */
function takeText(shape: Shape, n: number): string {
  const { fold, weights } = shape;
  const lines = [`value = cells[(child${n} + column) | 0];`];
  if (weights)
    lines.push(
      `weight = weights[(weightChild${n} + weightColumn) | 0];`,
      `value ${shape.addsWeight ? '+' : '*'}= weight;`,
    );
  // Two products that overflow would cancel to NA.
  if (weights && !shape.overflowIsNA) lines.push(stopText('-Math.abs(value) < lowest', 'overflow'));
  if (fold === 'mean') lines.push(`share += (t = weight + value * 0, ${present('t')});`);
  if (fold === 'fullMean') lines.push(`share += ${weights ? present('weight') : 1};`);
  lines.push(`held = ${STEPS[fold][shape.skipsNA ? 'skipping' : 'strict']};`);
  if (shape.watchesSum) lines.push(stopText(`Math.abs(held) > ${EXACT_LIMIT}`, 'inexact'));
  return lines.join('\n');
}

function storeText(shape: Shape): string {
  const whole = shape.rounding === 'whole';
  const isEmpty = STEPS[shape.fold] === SUM ? 'held === 0 && 1 / held < 0' : 'held === start';
  const lines = ['const own = (parent + column) | 0;'];
  if (isMean(shape)) {
    const byZero = shape.zeroDivisorIsNA ? 'held = NaN;' : stopText('held === held', 'zero');
    lines.push(`if (${isEmpty}) held = NaN; else if (share === 0) { ${byZero} } else held = held / share + 0;`);
  }
  if (whole && (shape.weights || isMean(shape))) lines.push(`if (!(${isEmpty})) held = roundHalfAway(held);`);
  const tooLarge =
    shape.overflowIsNA && !whole
      ? 'if (size > most) held = NaN;'
      : stopText('size > most', whole ? 'range' : 'overflow', 'held');
  // One test lets the usual result through. Zero may stand for no value at all.
  lines.push(`const size = Math.abs(held);
    if (!(size <= most && size > 0)) {
      if (${isEmpty}) held = NaN; else ${tooLarge}
      erased += ((cells[own] >= lowest) | 0) & ((held >= lowest) ^ 1);
    }
    cells[own] = ${shape.rounding === 'single' ? 'Math.fround(held)' : 'held'};`);
  const text = lines.join('\n');
  return shape.keepsStored
    ? `if (keepsStored[index] === 0 || !(cells[(parent + column) | 0] >= lowest)) { ${text} }`
    : text;
}

/** One trip along the columns, which takes in some children, and stores the parent if they are its last. */
function tripText(shape: Shape, count: number, isFirst: boolean, isLast: boolean): string {
  const each = (text: (n: number) => string): string => Array.from({ length: count }, (_, n) => text(n)).join('\n');
  const [weighted, mean] = [shape.weights, isMean(shape)].map((wanted) => (text: string) => (wanted ? text : ''));
  return `${FAULT_LOCALS}
    let value, weight = 1, erased = 0, t;
    const start = limits[0], lowest = limits[1], most = limits[2], parent = parents[index], past = to | 0;
    ${each((n) => `const child${n} = children[step + ${n}]${weighted(`, weightChild${n} = weightChildren[step + ${n}]`)};`)}
    for (let at = from | 0; at < past; at++) {
      const column = columns[at]${weighted(', weightColumn = weightColumns[at]')};
      let held = ${isFirst ? 'start' : 'folds[at]'}${mean(`, share = ${isFirst ? 0 : 'shares[at]'}`)};
      ${each((n) => takeText(shape, n))}
      ${isLast ? storeText(shape) : `folds[at] = held; ${mean('shares[at] = share;')}`}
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

/** A family of up to this many takes one trip. A larger one starts with trips of `ROUND` children. */
const ONE_TRIP = 12;
const ROUND = 8;

export const foldKernel: Kernel<Fold, FoldFinding> = {
  name: 'fold',
  prepare(job) {
    const tiling = new Tiling(job);
    const { firstChild, limit, keepsStored } = job;
    const { cells, columns, parents, children } = tiling.tile(job.values);
    const weights = job.weights && tiling.tile(job.weights);
    const tally = new Int32Array(2);
    const shape = shapeOf(job);
    const bindings = {
      cells,
      columns,
      parents,
      children,
      keepsStored,
      tally,
      raise,
      roundHalfAway,
      weights: weights?.cells,
      weightColumns: weights?.columns,
      weightChildren: weights?.children,
      limits: Float64Array.of(STEPS[job.fold].start, -Number.MAX_VALUE, limit),
      ...tiling.scratch,
    };
    // A variant is a count of children, with one bit for the first trip and one for the last.
    const trip = tiling.trips(`fold ${Object.values(shape)}`, bindings, (variant) => {
      return tripText(shape, variant >> 2, (variant & 2) !== 0, (variant & 1) !== 0);
    });
    const foldParent: Loop = (index, from, to) => {
      const past = firstChild[index + 1];
      let [step, first] = [firstChild[index], 2];
      const size = past - step;
      for (; past - step > ONE_TRIP; step += ROUND, first = 0) trip(ROUND * 4 + first, size)(index, step, from, to);
      trip((past - step) * 4 + first + 1, size)(index, step, from, to);
    };
    return (chunk) => {
      tally[0] = 0;
      try {
        tiling.visit(chunk, foldParent);
      } catch (fault) {
        if (!(fault instanceof Fault)) throw fault;
        return { stop: true, erased: 0, fault: { kind: fault.kind, value: fault.value, offset: tally[1] } };
      }
      return tally[0] > 0 ? { erased: tally[0] } : undefined;
    };
  },
};
