// Many stores over one space, run a tile at a time, so that what one stores is still in the cache when the next reads
// it. Tiles go in loop order. A store may therefore read, of what others store, its own cell and any earlier one along
// the `along` axis, which is never divided between threads.
import { FAULT_LOCALS, Fault, STOP_AT_FAULT } from './arithmetic.ts';
import { wary } from './formula.ts';
import { generate } from './generate.ts';
import type { Kernel } from './kernel.ts';
import { type Lane, laneOffset, product, sameWalk, simplify } from './lanes.ts';
import { isShared } from './memory.ts';
import { operatorBindings } from './operators.ts';
import { PARALLEL_CELLS, type Pool } from './pool.ts';
import { laneText, type Operand, type Sweep, type SweepFault } from './sweep.ts';

export type Store = Pick<Sweep, 'target' | 'operands' | 'constants' | 'declarations' | 'expression'>;

/** Stores that take turns at each cell, since they read each other's earlier cells. */
export type Stage = readonly Store[];

interface CascadeJob {
  readonly sizes: readonly number[];
  readonly stages: readonly Stage[];
  /** Each chunk has `grain` steps of this axis, and all of the others. */
  readonly split: number;
  readonly grain: number;
}

export interface CascadeFault extends SweepFault {
  /** Counted through all the stages. */
  readonly store: number;
}

/** What a stage's loop reads. It all arrives as an argument, so stages of one shape share their optimised code. */
interface Inputs {
  readonly walks: readonly Operand[];
  readonly arrays: readonly Float64Array[];
  readonly constants: Float64Array;
  /** Each walk's offset along the axes after the first two. */
  readonly bases: Int32Array;
  /** The store that met a fault, and the offset, the column and the row of its cell. */
  readonly failedAt: Int32Array;
}

type Loop = (inputs: Inputs, fromColumn: number, toColumn: number, fromRow: number, toRow: number) => void;

const CHUNK_CELLS = 1 << 14;
const TILE_CELLS = 4096;
/** Where each cell has a cache line to itself, fewer fit. */
const SCATTERED_TILE_CELLS = 256;
/** The first tiles are small, so that all of the code has run before it is compiled. */
const FIRST_TILE_CELLS = 16;
const JOINED_STAGES = 2;
const JOINING_CELLS = 1 << 18;
const KEPT_LOOPS = 500;
const loops = new Map<string, Loop>();

function walksOf(stage: Stage): Operand[] {
  return stage.flatMap(({ operands, target }) => [...operands, target]);
}

function sameCells(a: Operand, b: Operand): boolean {
  return a.cells === b.cells && sameWalk(a, b);
}

/** A loop that `resumes` starts its first row at the store and the column of the last fault. */
function loopText(stage: Stage, { walks, arrays }: Inputs, resumes: boolean): string {
  let head = arrays.map((_, index) => `const a${index} = inputs.arrays[${index}];`).join('');
  let perRow = '';
  const offsets = walks.map(({ lanes }, index) => {
    head += `const b${index} = inputs.bases[${index}];`;
    for (const [axis, table] of ['c', 'r'].entries()) {
      if (typeof lanes[axis] !== 'number') head += `const ${table}${index} = inputs.walks[${index}].lanes[${axis}];`;
    }
    perRow += `const o${index} = (b${index}${laneText(lanes[1], `r${index}`, 'row')}) | 0;`;
    return `(o${index}${laneText(lanes[0], `c${index}`, 'column')}) | 0`;
  });
  const cell = (walk: number): string => `a${arrays.indexOf(walks[walk].cells)}[${offsets[walk]}]`;
  let [walk, constant] = [0, 0];
  const targets: string[] = [];
  const stores = stage.map(({ operands, constants, declarations, expression }, store) => {
    const names = constants.map((_, index) => {
      head += `const n${constant} = inputs.constants[${constant}];`;
      return `const k${index} = n${constant++};`;
    });
    let loads = '';
    for (const index of operands.keys()) {
      // A cell that this turn has already read or stored is still at hand.
      const earlier = walks.findLastIndex((other, at) => at < walk && sameCells(other, walks[walk]));
      loads += `const v${walk} = ${earlier < 0 ? cell(walk) : `v${earlier}`};`;
      names.push(`const x${index} = v${walk++};`);
    }
    targets.push(offsets[walk]);
    const block = `{ store = ${store}; ${declarations} ${names.join('')} v${walk} = ${resumes ? wary(expression) : expression}; ${STOP_AT_FAULT} ${cell(walk)} = v${walk}; }`;
    const ifDone = resumes ? `if (done-- > 0) v${walk} = ${cell(walk)}; else` : '';
    return `${loads} let v${walk++}; ${ifDone} ${block}`;
  });
  return `return (inputs, fromColumn, toColumn, fromRow, toRow) => {
    ${FAULT_LOCALS} ${head}
    const past = toColumn | 0;
    ${resumes ? 'let done = inputs.failedAt[0];' : ''}
    for (let row = fromRow | 0; row < toRow; row++) {
      ${perRow}
      let column = ${resumes ? 'row === fromRow ? inputs.failedAt[2] : ' : ''}fromColumn | 0, store = 0;
        for (; column < past; column++) { ${stores.join('\n')} }
      if (fault !== 0) {
        inputs.failedAt.set([store, [${targets}][store], column, row]);
        raise(fault, faulty);
      }
    }
  };`;
}

function compile(stage: Stage): { inputs: Inputs; loop: Loop; resume?: Loop } {
  const walks = walksOf(stage);
  const inputs = {
    walks,
    arrays: [...new Set(walks.map(({ cells }) => cells))],
    constants: Float64Array.from(stage.flatMap(({ constants }) => constants)),
    bases: new Int32Array(walks.length),
    failedAt: new Int32Array(4),
  };
  return { inputs, loop: loopFor(loopText(stage, inputs, false)) };
}

function loopFor(text: string): Loop {
  if (loops.size > KEPT_LOOPS) loops.clear();
  const loop = loops.get(text) ?? generate<Loop>(operatorBindings(), text);
  loops.set(text, loop);
  return loop;
}

/** Moves `steps` to the next plane of a box, and says whether there is one. */
function advance(steps: number[], from: readonly number[], to: readonly number[]): boolean {
  for (let axis = 2; axis < steps.length; axis++) {
    if (++steps[axis] < to[axis]) return true;
    steps[axis] = from[axis];
  }
  return false;
}

function standAt({ walks, bases }: Inputs, steps: readonly number[]): void {
  for (let index = 0; index < walks.length; index++) {
    let offset = walks[index].base;
    for (let axis = 2; axis < steps.length; axis++) offset += laneOffset(walks[index].lanes[axis], steps[axis]);
    bases[index] = offset;
  }
}

export const cascadeKernel: Kernel<CascadeJob, CascadeFault> = {
  name: 'cascade',
  prepare({ sizes, stages, split, grain }) {
    const compiled = stages.map(compile);
    const [lane] = stages[0][0].target.lanes;
    const tile = typeof lane === 'number' && Math.abs(lane) > 1 ? SCATTERED_TILE_CELLS : TILE_CELLS;
    let most = 0;
    return (chunk) => {
      const from = sizes.map((_, axis) => (axis === split ? chunk * grain : 0));
      const to = sizes.map((size, axis) => (axis === split ? Math.min(size, from[axis] + grain) : size));
      const steps = [...from];
      let stage = 0;
      try {
        do {
          for (const { inputs } of compiled) standAt(inputs, steps);
          for (let row = from[1], toRow = row; row < to[1]; row = toRow) {
            toRow = Math.min(row + Math.max(1, Math.floor(most / (to[0] - from[0]))), to[1]);
            for (let column = from[0], toColumn = column; column < to[0]; column = toColumn) {
              most = Math.min(most + FIRST_TILE_CELLS, tile);
              toColumn = Math.min(column + most, to[0]);
              for (stage = 0; stage < compiled.length; stage++) {
                const own = compiled[stage];
                try {
                  own.loop(own.inputs, column | 0, toColumn | 0, row | 0, toRow | 0);
                } catch (fault) {
                  if (!(fault instanceof Fault)) throw fault;
                  own.resume ??= loopFor(loopText(stages[stage], own.inputs, true));
                  own.resume(own.inputs, column, toColumn, own.inputs.failedAt[3], toRow);
                }
              }
            }
          }
        } while (advance(steps, from, to));
      } catch (fault) {
        if (!(fault instanceof Fault)) throw fault;
        const [store, offset] = compiled[stage].inputs.failedAt;
        return {
          stop: true,
          kind: fault.kind,
          value: fault.value,
          offset,
          store: stages.slice(0, stage).flat().length + store,
        };
      }
      return undefined;
    };
  },
};

/** A few stores in one loop overlap their work, but each new mixture has to be compiled, which takes many cells to repay. */
function joined(stages: readonly Stage[], cells: number): readonly Stage[] {
  if (cells < JOINING_CELLS) return stages;
  return stages.flatMap((_, at) => (at % JOINED_STAGES === 0 ? [stages.slice(at, at + JOINED_STAGES).flat()] : []));
}

/** An axis with fewer steps gives the threads uneven shares. */
const ENOUGH_STEPS = 16;

/** Runs the stages, whose walks it rearranges. `along` is -1 if no store reads another cell than its own. */
export function runCascade(
  pool: Pool,
  extents: readonly number[],
  stages: readonly Stage[],
  along: number,
): CascadeFault | undefined {
  const walks = stages.flatMap(walksOf);
  const long = (_: Lane, axis: number): boolean => extents[axis] > 1;
  const sizes = extents.filter(long);
  for (const walk of walks) walk.lanes = walk.lanes.filter(long);
  const ordered = along >= 0 && extents[along] > 1 ? extents.slice(0, along).filter(long).length : -1;
  if (ordered < 0) simplify(sizes, walks);
  const shares = sizes.map((size, axis) => (axis === ordered ? 0 : Math.min(size, ENOUGH_STEPS)));
  const free = shares.some(Boolean) ? shares.lastIndexOf(Math.max(...shares)) : sizes.length;
  // The axes before the one that is divided may be joined, which keeps their order.
  const lists: Lane[][] = [sizes, ...walks.map(({ lanes }) => lanes)];
  const tails = lists.map((list) => list.splice(free));
  simplify(sizes, walks);
  const split = sizes.length;
  for (const [index, list] of lists.entries()) list.push(...tails[index], index === 0 ? 1 : 0);
  const total = product(sizes);
  const grain = Math.max(Math.ceil((CHUNK_CELLS * sizes[split]) / total), split === 0 ? SCATTERED_TILE_CELLS : 1);
  const parallel =
    total * stages.length >= PARALLEL_CELLS && stages.flat().every(({ target }) => isShared(target.cells));
  return pool.run(
    cascadeKernel,
    { sizes, stages: joined(stages, total), split, grain },
    Math.ceil(sizes[split] / grain),
    parallel,
  )[0];
}
