// Solves a block of simultaneous equations for many independent problems at once. Cell `i` of an equation belongs to
// problem `i % problems`. A problem is left alone once it has ended, so its answer does not depend on the others.
import { type DataType, powerOfTen, SHORTDECIMAL } from '../cube/types.ts';
import { roundHalfAway } from '../kernels/arithmetic.ts';

export interface IterationSettings {
  readonly method: string;
  readonly maxIterations: number;
  /** A change of under 10^-tolerance has converged, and one of over 10^overflow has diverged. */
  readonly tolerance: number;
  readonly overflow: number;
  readonly gamma: number;
  readonly damping: number;
}

export interface Unknown {
  readonly type: DataType;
  /** The starting values, and then each iteration's. */
  readonly cells: Float64Array;
  /** Hands the equation's values, from what is stored now, to `use`. */
  evaluate(use: (values: Float64Array) => void): void;
  /** Stores `cells` where the other equations read them. */
  store(iteration: number): void;
}

export interface Failure {
  readonly status: 'DIVERGED' | 'FAILED TO CONVERGE';
  /** The index of the unknown, and of its cell. */
  readonly unknown: number;
  readonly cell: number;
  readonly from: number;
  readonly to: number;
}

export interface Outcome {
  readonly iterations: number;
  /** The first, if any problem has no solution. */
  readonly failure?: Failure;
}

export interface Iteration {
  readonly unknowns: readonly Unknown[];
  readonly problems: number;
  readonly settings: IterationSettings;
  readonly stopsAtFailure: boolean;
  allocate(length: number): Float64Array;
  onIteration(iteration: number, guessing: boolean): void;
}

const [ENDED, STILL, MOVING] = [0, 1, 2];

/** The nearest value that the type can hold. */
function fitted(value: number, type: DataType): number {
  return type.scale !== undefined ? roundHalfAway(value) : type === SHORTDECIMAL ? Math.fround(value) : value;
}

/** Aitken's delta-squared guess from three successive values. A settled or evenly drifting series keeps the last. */
function guess({ cells, type }: Unknown, first: Float64Array, second: Float64Array, states: Uint8Array): void {
  const limit = type.limit ?? 1e38;
  for (
    let cell = 0, problem = 0;
    cell < cells.length;
    cell++, problem = problem + 1 < states.length ? problem + 1 : 0
  ) {
    if (states[problem] === ENDED) continue;
    const step = cells[cell] - second[cell];
    const bend = step - (second[cell] - first[cell]);
    const value = cells[cell] - (step * step) / bend;
    if (Math.abs(bend) > Math.abs(step) * 1e-9 && Math.abs(value) <= limit) cells[cell] = fitted(value, type);
  }
}

type Change = Pick<Failure, 'cell' | 'from' | 'to'>;

/** Takes an equation's new values. Returns its first change that was too large to be the last, and to go on at all. */
function relax(
  { cells, type }: Unknown,
  values: Float64Array,
  states: Uint8Array,
  settings: IterationSettings,
): { moved?: Change; diverged?: Change } {
  const damping = settings.method === 'GAUSS' ? settings.damping : 0;
  const gamma = settings.gamma * powerOfTen(type.scale ?? 0);
  const [least, most] = [powerOfTen(-settings.tolerance), powerOfTen(settings.overflow)];
  let moved: Change | undefined;
  let diverged: Change | undefined;
  for (
    let cell = 0, problem = 0;
    cell < cells.length;
    cell++, problem = problem + 1 < states.length ? problem + 1 : 0
  ) {
    if (states[problem] === ENDED) continue;
    const from = cells[cell];
    const damps = damping > 0 && !Number.isNaN(from);
    const to = damps ? fitted(values[cell] * (1 - damping) + from * damping, type) : values[cell];
    cells[cell] = to;
    const change = Math.abs(to - from);
    const size = Math.abs(from) + gamma;
    if (change < least * size || change === 0 || (Number.isNaN(from) && Number.isNaN(to))) continue;
    if (change > most * size) {
      states[problem] = ENDED;
      diverged ??= { cell, from, to };
    } else {
      states[problem] = MOVING;
      moved ??= { cell, from, to };
    }
  }
  return { moved, diverged };
}

/** Ends the problems in which nothing moved, and says whether any is left. */
function closeIteration(states: Uint8Array): boolean {
  let open = 0;
  for (let problem = 0; problem < states.length; problem++) {
    states[problem] >>= 1;
    open |= states[problem];
  }
  return open !== 0;
}

export function iterate({ unknowns, problems, settings, stopsAtFailure, allocate, onIteration }: Iteration): Outcome {
  const states = new Uint8Array(problems).fill(STILL);
  const aitken = settings.method === 'AITKENS';
  const history = aitken ? unknowns.map(({ cells }) => [allocate(cells.length), allocate(cells.length)]) : [];
  let failure: Failure | undefined;
  let unsettled: Failure | undefined;
  for (let iteration = 1; iteration <= settings.maxIterations; iteration++) {
    const phase = (iteration - 1) % 3;
    // A guess is never tested, so the last iteration allowed is not spent on one.
    const guessing = aitken && phase === 0 && iteration > 1 && iteration < settings.maxIterations;
    onIteration(iteration, guessing);
    unsettled = undefined;
    for (const [index, unknown] of unknowns.entries()) {
      if (guessing) guess(unknown, history[index][0], history[index][1], states);
      else {
        unknown.evaluate((values) => {
          const { moved, diverged } = relax(unknown, values, states, settings);
          failure ??= diverged && { status: 'DIVERGED', unknown: index, ...diverged };
          unsettled ??= moved && { status: 'FAILED TO CONVERGE', unknown: index, ...moved };
        });
      }
      history[index]?.[phase]?.set(unknown.cells);
      unknown.store(iteration);
      if (failure && stopsAtFailure) return { iterations: iteration, failure };
    }
    if (!guessing && !closeIteration(states)) return { iterations: iteration, failure };
  }
  return { iterations: settings.maxIterations, failure: failure ?? unsettled };
}
