// One pass of AGGREGATE: each parent, from the bottom up, gets the fold of its children in their order.
import { EXACT_LIMIT, Fault, type FaultKind, roundHalfAway, unlessNA } from './arithmetic.ts';
import { compile } from './generate.ts';
import type { Finding, Kernel } from './kernel.ts';
import { COLUMN_GROUP, type Loop, type Passage, Tiling } from './passage.ts';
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
  readonly start: string;
  /** The text that joins `value` to what is held, leaving NA out, and with no branch. */
  readonly skipping: (held: string) => string;
  readonly strict: (held: string) => string;
}

const pick = (held: string, takes: string): string => `(picks[0] = ${held}, picks[1] = value, picks[(${takes}) | 0])`;
const SUM: Step = {
  start: '-0',
  skipping: (held) => `${held} + (value += 0, ${unlessNA('value', 'zeros')})`,
  strict: (held) => `${held} + (value + 0)`,
};

const STEPS: Readonly<Record<FoldMethod['fold'], Step>> = {
  sum: SUM,
  mean: SUM,
  fullMean: SUM,
  least: {
    start: 'Infinity',
    skipping: (held) => pick(held, `value < ${held}`),
    strict: (held) => `Math.min(${held}, value)`,
  },
  greatest: {
    start: '-Infinity',
    skipping: (held) => pick(held, `value > ${held}`),
    strict: (held) => `Math.max(${held}, value)`,
  },
  last: {
    start: '-Infinity',
    skipping: (held) => pick(held, `value >= ${-Number.MAX_VALUE}`),
    strict: (held) => `${held} === ${held} ? value : NaN`,
  },
};

/** All that the loop's text depends on. */
interface Shape extends FoldMethod {
  readonly rounding: Capacity['rounding'];
  readonly weights: boolean;
  readonly keepsStored: boolean;
  /** A running sum could pass 2^53, lose a unit, and come back. */
  readonly watchesSum: boolean;
  readonly width: number;
}

const isMean = ({ fold }: Shape): boolean => fold === 'mean' || fold === 'fullMean';

/** Takes one child into column `n` of the group: `held` is the fold so far, and `share` the divisor of a mean. */
function takeText(job: Shape, n: number): string {
  const { fold, weights } = job;
  const lines = [`value = cells[(child + column${n}) | 0];`];
  if (weights)
    lines.push(
      `weight = weights[(weightChild + weightColumn${n}) | 0];`,
      `value ${job.addsWeight ? '+' : '*'}= weight;`,
    );
  if (isMean(job)) {
    const counted = fold === 'mean' ? `t = weight + value * 0, ${unlessNA('t', 'zeros')}` : unlessNA('weight', 'zeros');
    lines.push(`share${n} += (${counted});`);
  }
  lines.push(`held${n} = ${STEPS[fold][job.skipsNA ? 'skipping' : 'strict'](`held${n}`)};`);
  if (job.watchesSum) lines.push(`if (Math.abs(held${n}) > ${EXACT_LIMIT}) refuse('inexact', parent + column${n});`);
  // Two products that overflow would cancel to NA.
  if (weights && !job.overflowIsNA)
    lines.push(`if (Math.abs(value) > ${Number.MAX_VALUE}) refuse('overflow', parent + column${n});`);
  return lines.join('\n');
}

function storeText(job: Shape, n: number): string {
  const { start } = STEPS[job.fold];
  const held = `held${n}`;
  const whole = job.rounding === 'whole';
  const lines = [`if (${start === '-0' ? `${held} === 0 && 1 / ${held} < 0` : `${held} === ${start}`}) ${held} = NaN;`];
  if (isMean(job)) {
    const byZero = job.zeroDivisorIsNA ? 'NaN' : `${held} !== ${held} ? NaN : refuse('zero', offset)`;
    lines.push(`${held} = share${n} !== 0 ? ${held} / share${n} : ${byZero};`);
  }
  if (whole && (job.weights || isMean(job))) lines.push(`${held} = roundHalfAway(${held});`);
  const tooLarge = whole
    ? `refuse('range', offset, ${held})`
    : job.overflowIsNA
      ? `${held} = NaN`
      : "refuse('overflow', offset)";
  lines.push(
    `if (!(Math.abs(${held}) <= limit)) {`,
    `  if (${held} === ${held}) ${tooLarge};`,
    '  if (cells[offset] === cells[offset]) tally[0]++;',
    '}',
    `cells[offset] = ${job.rounding === 'single' ? `Math.fround(${held})` : held};`,
  );
  const wanted = job.keepsStored ? 'if (keepsStored[index] === 0 || cells[offset] !== cells[offset])' : '';
  return `offset = (parent + column${n}) | 0; ${wanted} { ${lines.join('\n')} }`;
}

/** Several columns go together, so that no addition waits for the one before it. */
function loopText(job: Shape): string {
  const { width } = job;
  const each = (text: (n: number) => string): string => Array.from({ length: width }, (_, n) => text(n)).join('\n');
  const weighted = (text: string): string => (job.weights ? text : '');
  return `return (fromParent, toParent, from, to) => {
    let value, weight = 1, offset, t;
    for (let index = fromParent; index < toParent; index++) {
      const first = firstChild[index], past = firstChild[index + 1], parent = parents[index];
      for (let at = from; at < to; at += ${width}) {
        ${each((n) => `const column${n} = columns[at + ${n}] ${weighted(`, weightColumn${n} = weightColumns[at + ${n}]`)};`)}
        ${each((n) => `let held${n} = ${STEPS[job.fold].start}, share${n} = 0;`)}
        for (let step = first; step < past; step++) {
          const child = children[step] ${weighted(', weightChild = weightChildren[step]')};
          ${each((n) => takeText(job, n))}
        }
        ${each((n) => storeText(job, n))}
      }
    }
  };`;
}

function shapeOf(job: Fold, width: number): Shape {
  const { fold, skipsNA, addsWeight, zeroDivisorIsNA, overflowIsNA, rounding } = job;
  const [weights, keepsStored] = [job.weights !== undefined, job.keepsStored !== undefined];
  const watchesSum = fold === 'sum' && rounding === 'whole' && job.limit * job.children.length > EXACT_LIMIT;
  return {
    fold,
    skipsNA,
    addsWeight,
    zeroDivisorIsNA,
    overflowIsNA,
    rounding,
    weights,
    keepsStored,
    watchesSum,
    width,
  };
}

/** Short jobs, such as incremental runs, share their code. */
const sharedLoops = new Map<string, (bindings: object) => Loop>();

function loopFor(shape: Shape, bindings: object, isLong: boolean): Loop {
  const key = Object.values(shape).join();
  const make = (!isLong && sharedLoops.get(key)) || compile<Loop>(Object.keys(bindings), loopText(shape), isLong);
  if (!isLong) sharedLoops.set(key, make);
  return make(bindings);
}

export const foldKernel: Kernel<Fold, FoldFinding> = {
  name: 'fold',
  prepare(job) {
    const tiling = new Tiling(job);
    const weights = job.weights && tiling.tile(job.weights);
    const tally = new Int32Array(2);
    const refuse = (kind: FaultKind, offset: number, value?: number): never => {
      tally[1] = offset;
      throw new Fault(kind, value);
    };
    const { firstChild, limit, keepsStored } = job;
    const { cells, columns, parents, children } = tiling.tile(job.values);
    const bindings = {
      cells,
      columns,
      parents,
      children,
      firstChild,
      limit,
      keepsStored,
      tally,
      refuse,
      roundHalfAway,
      weights: weights?.cells,
      weightColumns: weights?.columns,
      weightChildren: weights?.children,
      picks: new Float64Array(2),
      zeros: Float64Array.of(-0, 0),
    };
    const loop = loopFor(shapeOf(job, tiling.columns === 1 ? 1 : COLUMN_GROUP), bindings, tiling.isLong);
    return (chunk) => {
      tally[0] = 0;
      try {
        tiling.visit(chunk, loop);
      } catch (fault) {
        if (!(fault instanceof Fault)) throw fault;
        return { stop: true, erased: 0, fault: { kind: fault.kind, value: fault.value, offset: tally[1] } };
      }
      return tally[0] > 0 ? { erased: tally[0] } : undefined;
    };
  },
};
