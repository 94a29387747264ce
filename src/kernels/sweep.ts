// One fused loop over any number of axes: it evaluates an expression at each cell and hands the value to a sink.
import { EXACT_LIMIT, FAULT_LOCALS, Fault, type FaultKind, failing, STOP_AT_FAULT, unlessNA } from './arithmetic.ts';
import { wary } from './formula.ts';
import { generate, loopOf } from './generate.ts';
import type { Finding, Kernel } from './kernel.ts';
import { type Lane, laneOffset, offsetAt, product, sameWalk, simplify, type Walk } from './lanes.ts';
import { isShared } from './memory.ts';
import { operatorBindings } from './operators.ts';
import { PARALLEL_CELLS, type Pool } from './pool.ts';

export interface Operand extends Walk {
  readonly cells: Float64Array;
}

/** How a value joins what the target cell holds. Reductions go in loop order, whatever the number of threads. */
export interface Sink {
  /** What a target cell holds before its first value. */
  readonly start: number;
  readonly text: (held: string, value: string) => string;
}

const exactly = (sum: string): string => `Math.abs(t = ${sum}) > ${EXACT_LIMIT} ? ${failing('inexact')} : t`;
// Adding 0 turns a value of -0 into 0, and NA adds -0, so a sum stays -0 only while it has met nothing but NA.
const sumOfPresent = (held: string, value: string): string => `${held} + (t = ${value} + 0, ${unlessNA('t', 'zeros')})`;

export const sinks = {
  store: { start: Number.NaN, text: (_held, value) => value },
  sum: { start: -0, text: (held, value) => `${held} + (${value} + 0)` },
  sumOfPresent: { start: -0, text: sumOfPresent },
  exactSum: { start: -0, text: (held, value) => exactly(`${held} + (${value} + 0)`) },
  exactSumOfPresent: { start: -0, text: (held, value) => exactly(sumOfPresent(held, value)) },
  countOfPresent: { start: -0, text: (held, value) => `${held} + ((${value} >= ${-Number.MAX_VALUE}) | 0)` },
  least: { start: Infinity, text: (held, value) => `Math.min(${held}, ${value})` },
  leastOfPresent: { start: Infinity, text: (held, value) => `${value} < ${held} ? ${value} : ${held}` },
  greatest: { start: -Infinity, text: (held, value) => `Math.max(${held}, ${value})` },
  greatestOfPresent: { start: -Infinity, text: (held, value) => `${value} > ${held} ? ${value} : ${held}` },
} satisfies Record<string, Sink>;

export type SinkName = keyof typeof sinks;

function sinkBindings(): Record<string, unknown> {
  return { ...operatorBindings(), zeros: new Float64Array([-0, 0]) };
}

/** The sink as a function, for loops that go one cell at a time. */
export function sinkFunction(name: SinkName): (held: number, value: number) => number {
  return generate(
    sinkBindings(),
    `return (held, value) => { ${FAULT_LOCALS} let t; t = ${sinks[name].text('held', 'value')}; return fault === 0 ? t : raise(fault, faulty); };`,
  );
}

export interface Sweep {
  /** The first axis varies fastest. */
  readonly sizes: number[];
  readonly target: Operand;
  /** The expression calls them `x0`, `x1` and so on. */
  readonly operands: readonly Operand[];
  /** The expression calls them `k0`, `k1` and so on. */
  readonly constants: readonly number[];
  /** Declares the expression's local names, `t` among them. */
  readonly declarations: string;
  readonly expression: string;
  readonly sink: SinkName;
  /** An operand reads cells that the loop writes, so each cell must be stored before the next is computed. */
  readonly recurrent?: boolean;
}

export interface SweepFault extends Finding {
  readonly kind: FaultKind;
  readonly value: number;
  /** The cell's offset in the target. */
  readonly offset: number;
}

interface SweepJob extends Sweep {
  readonly chunkCells: number;
}

/**
 * Short calls let V8 swap in optimised code early, which on-stack replacement does less well. They grow to whole chunks,
 * or the loop around them would be compiled too.
 */
const FIRST_BLOCK_CELLS = 32;
const CHUNK_CELLS = 1 << 17;
export const FRESH_CODE_CELLS = 1 << 23;

type Block = (fromColumn: number, toColumn: number, fromRow: number, toRow: number) => void;

export function laneText(lane: Lane, table: string, index: string): string {
  if (typeof lane !== 'number') return ` + ${table}[${index}]`;
  return lane === 0 ? '' : lane === 1 ? ` + ${index}` : ` + Math.imul(${index}, ${lane})`;
}

/**
 * The loop over the first two axes. `bases` holds each array's offset along the others; the target is last. `failedAt`
 * takes the offset, the column and the row of a fault. A loop that `resumes` starts its first row at that column.
 */
function compile(job: Sweep, bases: Int32Array, failedAt: Int32Array, resumes = false): Block {
  const walks = [...job.operands, job.target];
  const bindings: Record<string, unknown> = { bases, failedAt };
  for (const [index, constant] of job.constants.entries()) bindings[`k${index}`] = constant;
  let [perRow, perCell] = ['', ''];
  const cells = walks.map(({ cells, lanes }, index) => {
    Object.assign(bindings, { [`a${index}`]: cells, [`c${index}`]: lanes[0], [`r${index}`]: lanes[1] });
    // Arrays that are laid out alike share their offsets, and so their bounds checks.
    const twin = walks.findIndex((other) => sameWalk(other, walks[index]));
    if (twin === index) perRow += `const o${index} = (bases[${index}]${laneText(lanes[1], `r${index}`, 'row')}) | 0;`;
    return `(o${twin}${laneText(lanes[0], `c${twin}`, 'column')}) | 0`;
  });
  job.operands.forEach(({ lanes, cells: array }, index) => {
    const twin = walks.findIndex((other, at) => other.cells === array && cells[at] === cells[index]);
    const load = `const x${index} = ${twin < index ? `x${twin}` : `a${index}[${cells[index]}]`};`;
    if (lanes[0] === 0 && !job.recurrent) perRow += load;
    else perCell += load;
  });
  const last = job.operands.length;
  const target = `a${last}[${cells[last]}]`;
  const heldInRow = job.sink !== 'store' && job.target.lanes[0] === 0;
  const sink = sinks[job.sink].text('held', 'value');
  const statements = `
    ${FAULT_LOCALS} ${job.declarations}
    const past = toColumn | 0;
    for (let row = fromRow | 0; row < toRow; row++) {
      ${perRow}
      let column = ${resumes ? 'row === fromRow ? failedAt[1] : ' : ''}fromColumn | 0;
      ${heldInRow ? `let held = ${target};` : ''}
        for (; column < past; column++) {
          ${perCell}
          const value = ${resumes ? wary(job.expression) : job.expression};
          ${heldInRow || job.sink === 'store' ? '' : `const held = ${target};`}
          const result = ${sink};
          ${STOP_AT_FAULT}
          ${heldInRow ? 'held' : target} = result;
        }
      ${heldInRow ? `${target} = held;` : ''}
      if (fault !== 0) {
        failedAt[0] = ${cells[last]}, failedAt[1] = column, failedAt[2] = row;
        raise(fault, faulty);
      }
    }`;
  const text = {
    scratch: sinkBindings,
    inputs: bindings,
    parameters: 'fromColumn, toColumn, fromRow, toRow',
    statements,
  };
  return loopOf<Block>(text, product(job.sizes) >= FRESH_CODE_CELLS);
}

/** Runs of this many cells are copied sooner by the runtime, with nothing to compile. */
const COPIED_RUN = 256;

/** The block of a sweep that only copies runs of neighbouring cells, or fills them. */
function copier(
  { sizes, operands: [source], target, expression, sink, recurrent }: Sweep,
  bases: Int32Array,
): Block | undefined {
  const copies = sink === 'store' && expression === 'x0' && !recurrent && sizes[0] >= COPIED_RUN;
  if (!copies || target.lanes[0] !== 1 || (source.lanes[0] !== 0 && source.lanes[0] !== 1)) return undefined;
  return (fromColumn, toColumn, fromRow, toRow) => {
    for (let row = fromRow; row < toRow; row++) {
      const from = bases[0] + laneOffset(source.lanes[1], row);
      const to = bases[bases.length - 1] + laneOffset(target.lanes[1], row);
      if (source.lanes[0] === 0) target.cells.fill(source.cells[from], to + fromColumn, to + toColumn);
      else target.cells.set(source.cells.subarray(from + fromColumn, from + toColumn), to + fromColumn);
    }
  };
}

export const sweepKernel: Kernel<SweepJob, SweepFault> = {
  name: 'sweep',
  prepare(job) {
    const { sizes, chunkCells } = job;
    const walks = [...job.operands, job.target];
    const [bases, failedAt] = [new Int32Array(walks.length), new Int32Array(3)];
    const block = copier(job, bases) ?? compile(job, bases, failedAt);
    let resume: Block | undefined;
    const [columns, rows] = sizes;
    const total = product(sizes);
    let most = 0;
    return (chunk) => {
      const end = Math.min(total, (chunk + 1) * chunkCells);
      try {
        for (let cell = chunk * chunkCells; cell < end; ) {
          const column = cell % columns;
          const line = Math.floor(cell / columns);
          const row = line % rows;
          for (let index = 0; index < walks.length; index++) {
            bases[index] = offsetAt(walks[index], sizes, Math.floor(line / rows), 2);
          }
          most = Math.min(most + FIRST_BLOCK_CELLS + (most >> 5), CHUNK_CELLS);
          const room = Math.min(end - cell, most);
          const width = Math.min(columns - column, room);
          const height = width < columns ? 1 : Math.min(rows - row, Math.floor(room / columns));
          try {
            block(column | 0, (column + width) | 0, row | 0, (row + height) | 0);
          } catch (fault) {
            if (!(fault instanceof Fault)) throw fault;
            resume ??= compile(job, bases, failedAt, true);
            resume(column, column + width, failedAt[2], row + height);
          }
          cell += width * height;
        }
      } catch (fault) {
        if (!(fault instanceof Fault)) throw fault;
        return { stop: true, kind: fault.kind, value: fault.value, offset: failedAt[0] };
      }
      return undefined;
    };
  },
};

/** Below this many cells in a run, giving each thread its own target cells would waste the cache. */
const SHORTEST_RUN = 512;

/** It stops at the first repeat, which along the tuples of a composite comes early. */
function isDistinct(lane: Int32Array): boolean {
  const seen = new Set<number>();
  return lane.length <= 2 ** 23 && lane.every((offset, step) => seen.add(offset).size > step);
}

/** Threads may share a reduction only along an axis on which no two steps meet in one target cell. */
function lastDistinctAxis({ sizes, target }: Sweep): number {
  const axis = target.lanes.findLastIndex((lane, at) => {
    return sizes[at] > 1 && (typeof lane === 'number' ? lane !== 0 : isDistinct(lane));
  });
  return axis === sizes.length - 1 || product(sizes.slice(0, Math.max(axis, 0))) >= SHORTEST_RUN ? axis : -1;
}

/** The target cells of this many steps stay in the cache while a reduction goes through the other axes. */
const PIECE = 2048;

/** A reduction that keeps only a long first axis, as one over whole pieces of that axis and one over what is left. */
function inPieces(sweep: Sweep): Sweep[] | undefined {
  const { sizes, operands, target } = sweep;
  const fits = sweep.sink !== 'store' && sizes[0] >= PIECE * 64 && product(sizes) > sizes[0] && target.lanes[0] !== 0;
  if (!fits || lastDistinctAxis(sweep) >= 0) return undefined;
  if (![...operands, target].every(({ lanes }) => typeof lanes[0] === 'number')) return undefined;
  const part = (first: number, length: number, count: number): Sweep => {
    const move = ({ cells, base, lanes }: Operand): Operand => {
      return { cells, base: base + laneOffset(lanes[0], first), lanes: [...lanes, laneOffset(lanes[0], length)] };
    };
    return { ...sweep, sizes: [...sizes.with(0, length), count], operands: operands.map(move), target: move(target) };
  };
  const left = sizes[0] % PIECE;
  return [part(0, PIECE, Math.floor(sizes[0] / PIECE)), part(sizes[0] - left, left, 1)];
}

/** Runs a sweep, whose sizes and walks it rearranges. Returns the first fault in loop order, if there is one. */
export function runSweep(pool: Pool, sweep: Sweep): SweepFault | undefined {
  const { sizes, target } = sweep;
  const total = product(sizes);
  if (total === 0) return undefined;
  const pieces = inPieces(sweep);
  if (pieces) return runSweep(pool, pieces[0]) ?? runSweep(pool, pieces[1]);
  const walks = [...sweep.operands, target];
  let parallel = total >= PARALLEL_CELLS && isShared(target.cells) && !sweep.recurrent;
  let grain = 1;
  const split = total >= PARALLEL_CELLS && sweep.sink !== 'store' ? lastDistinctAxis(sweep) : -1;
  if (split >= 0) {
    for (const list of [sizes, ...walks.map(({ lanes }) => lanes)] as Lane[][]) list.push(...list.splice(split, 1));
    grain = total / sizes[sizes.length - 1];
  } else if (sweep.sink !== 'store') parallel = false;
  simplify(sizes, walks);
  while (sizes.length < 2) {
    sizes.push(1);
    for (const { lanes } of walks) lanes.push(0);
  }
  const chunkCells = Math.ceil(CHUNK_CELLS / grain) * grain;
  return pool.run(sweepKernel, { ...sweep, chunkCells }, Math.ceil(total / chunkCells), parallel)[0];
}

/** Copies the cells of one walk to those of another. */
export function copyCells(pool: Pool, sizes: readonly number[], from: Operand, to: Operand): void {
  const [operand, target] = [from, to].map((walk) => ({ ...walk, lanes: [...walk.lanes] }));
  const copy = { operands: [operand], constants: [], declarations: 'let t;', expression: 'x0' };
  runSweep(pool, { ...copy, sizes: [...sizes], target, sink: 'store' });
}
