// Each step along one axis of the result is a blend of some steps along the same axis of the source.

import { Fault, type FaultKind } from './arithmetic.ts';
import { loopOf } from './generate.ts';
import type { Finding, Kernel } from './kernel.ts';
import { laneOffset, offsetAt, product } from './lanes.ts';
import { isShared } from './memory.ts';
import { PARALLEL_CELLS, type Pool } from './pool.ts';
import { FoldText } from './running.ts';
import { FRESH_CODE_CELLS, laneText, type Operand } from './sweep.ts';

/** Step `s` of the result takes the terms from `starts[s]` up to `starts[s + 1]`. */
export interface Blend {
  /** `sum` adds the values and `mean` averages them. With weights, a value counts by its `share` in its `whole`. */
  readonly kind: 'sum' | 'mean';
  readonly weighted: boolean;
  readonly starts: Int32Array;
  /** By term: its step in the source. */
  readonly steps: Int32Array;
  readonly shares: Int32Array;
  readonly wholes: Int32Array;
  readonly skipsNA: boolean;
  /** The cells are units, whose sums must stay exact. */
  readonly exact: boolean;
}

interface BlendJob {
  readonly blend: Blend;
  /** Those of the result. */
  readonly sizes: readonly number[];
  readonly axis: number;
  readonly source: Operand;
  readonly result: Float64Array;
}

interface BlendFault extends Finding {
  readonly kind: FaultKind;
}

const CHUNK_CELLS = 1 << 13;
/** Terms in one pass of a loop. Across series each is a stream from memory, and the processor follows only so many. */
const TURNS = 4;
/** The first calls are short, so that all of the code has run before it is compiled. */
const FIRST_COLUMNS = 8;

/**
 * Works on some columns of the result's row that starts at `row`, and returns 1 if a sum has passed its limit. Across
 * series it adds the terms from `term` up to `end` to the sums that the row holds; along one it gives whole results.
 */
type Mixer = (first: number, past: number, row: number, origin: number, term: number, end: number) => number;

function termText({ kind, weighted }: Blend, fold: FoldText, offset: string, term: string): string {
  if (!weighted) return `${fold.read(offset)} ${fold.join('value')} weight = (weight + present) | 0;`;
  const part =
    kind === 'mean' ? 'value * share' : `share === wholes[${term}] ? value : (value * share) / wholes[${term}]`;
  return `${fold.read(offset)} const share = shares[${term}], part = ${part};
    ${fold.join('part')} ${fold.check(Number.MAX_VALUE)} weight = (weight + Math.imul(present, share)) | 0;`;
}

function mixerText({ blend, axis, source }: BlendJob, fold: FoldText): string {
  const each = (text: (turn: number) => string): string =>
    Array.from({ length: TURNS }, (_, turn) => text(turn)).join('\n');
  const turns = (offset: (turn: number) => string): string =>
    each(
      (turn) => `if (left <= ${turn}) break turns; { ${termText(blend, fold, offset(turn), `(term + ${turn}) | 0`)} }`,
    );
  const write = fold.write('row + column', 'weight');
  const head = 'first |= 0; past |= 0; row |= 0; origin |= 0; term |= 0; end |= 0; let over = 0;';
  if (axis === 0) {
    return `${head}
      for (let column = first; column < past; column++) {
        let held = 0, weight = 0;
        turns: for (let term = starts[column], end = starts[(column + 1) | 0]; ; term = (term + ${TURNS}) | 0) {
          const left = (end - term) | 0;
          ${turns((turn) => `origin + offsets[(term + ${turn}) | 0]`)}
        }
        ${write}
      }
      return over;`;
  }
  return `${head}
    const left = (end - term) | 0;
    ${each((turn) => `const origin${turn} = (origin + offsets[(term + ${turn}) | 0]) | 0;`)}
    for (let column = first; column < past; column++) {
      const own = column & ${CHUNK_CELLS - 1}, series = (0${laneText(source.lanes[0], 'columns', 'column')}) | 0;
      let held = sums[own], weight = weights[own];
      turns: { ${turns((turn) => `origin${turn} + series`)} }
      if (left <= ${TURNS}) { ${write} held = weight = 0; }
      sums[own] = held; weights[own] = weight;
    }
    return over;`;
}

function termCount({ blend, sizes, axis }: BlendJob): number {
  return (product(sizes) / sizes[axis]) * blend.steps.length;
}

export const blendKernel: Kernel<BlendJob, BlendFault> = {
  name: 'blend',
  prepare(job) {
    const { blend, sizes, axis, source, result } = job;
    const { kind, starts, steps, shares, wholes, skipsNA, exact } = blend;
    const fold = new FoldText({ fold: kind === 'mean' ? 'average' : 'total', skipsNA, exact });
    const across = { base: source.base, lanes: source.lanes.with(axis, 0) };
    const [width, total, stride] = [sizes[0], product(sizes), product(sizes.slice(0, axis))];
    const offsets = new Int32Array(steps.length + TURNS);
    for (let term = 0; term < steps.length; term++) offsets[term] = laneOffset(source.lanes[axis], steps[term]);
    const room = axis === 0 ? 0 : Math.min(width, CHUNK_CELLS);
    const inputs = {
      ...{ values: source.cells, columns: source.lanes[0], results: result, starts, offsets, shares, wholes },
      ...{ sums: new Float64Array(room), weights: new Int32Array(room) },
    };
    const fresh = termCount(job) >= FRESH_CODE_CELLS;
    const parameters = 'first, past, row, origin, term, end';
    const mix = loopOf<Mixer>({ scratch: fold.scratch, inputs, parameters, statements: mixerText(job, fold) }, fresh);
    let most = 0;
    return (chunk) => {
      const last = Math.min(total, (chunk + 1) * CHUNK_CELLS);
      for (let cell = chunk * CHUNK_CELLS; cell < last; ) {
        most += FIRST_COLUMNS;
        const first = cell % width;
        const past = Math.min(width, first + Math.min(last - cell, most));
        const origin = offsetAt(across, sizes, Math.floor(cell / width), 1);
        const step = Math.floor(cell / stride) % sizes[axis];
        let [term, end] = axis === 0 ? [0, 0] : [starts[step], starts[step + 1]];
        do {
          if (mix(first, past, cell - first, origin, term, end) !== 0) return { stop: true, kind: fold.fault };
          term += TURNS;
        } while (term < end);
        cell += past - first;
      }
      return undefined;
    };
  },
};

export function runBlend(pool: Pool, job: BlendJob): void {
  const cells = product(job.sizes);
  if (cells === 0) return;
  const parallel = termCount(job) >= PARALLEL_CELLS && isShared(job.result);
  const [fault] = pool.run(blendKernel, job, Math.ceil(cells / CHUNK_CELLS), parallel);
  if (fault) throw new Fault(fault.kind);
}
