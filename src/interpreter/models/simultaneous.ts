// Hands a simultaneous block to the iteration as arrays, and words its failure.
import type { Dimension } from '../../cube/dimension.ts';
import { type Coverage, Space } from '../../cube/space.ts';
import { fromUnits, isNA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { type Failure, iterate, type Outcome, type Unknown } from '../../planning/model-iteration.ts';
import { type Block, equationsIn } from '../../planning/model-order.ts';
import { storeCells } from '../assignment.ts';
import { tabulate } from '../expression/evaluate.ts';
import type { Target } from '../expression/expr.ts';
import type { Equation } from './compile.ts';
import { iterationSettings, MODERROR } from './options.ts';
import { onLine, type Solver } from './solver.ts';

/** The dimensions along which the block falls apart into problems that do not touch. */
function independentDimensions(block: Block, equations: readonly Equation[]): Dimension[] {
  const shared = equations[0].destination.dimensions.filter((dimension) => {
    return (
      !block.dimensions.includes(dimension) &&
      equations.every(({ destination }) => destination.dimensions.includes(dimension))
    );
  });
  // A composite is one axis of the loop, so its bases count together or not at all.
  const tangled = equations.flatMap(({ across }) => {
    const whole =
      equations.every((other) => other.across === across) && across?.bases.every((base) => shared.includes(base));
    return across && !whole ? across.bases : [];
  });
  return shared.filter((dimension) => !tangled.includes(dimension));
}

function unknownOf(solver: Solver, equation: Equation, space: Space, cover: Coverage): Unknown {
  const { session, trace } = solver;
  const { destination, value, syntax } = equation;
  if (destination.type.kind !== 'number' && destination.type.kind !== 'boolean') {
    throw new DmlError('this equation depends on its own result, which only a number can', { place: syntax });
  }
  const cells = tabulate(session, destination, space) as Float64Array;
  const afresh = (work: () => void): void => session.afresh(() => onLine(solver, equation, work));
  return {
    type: destination.type,
    cells,
    evaluate(use) {
      trace?.say(syntax.text);
      afresh(() => use(tabulate(session, value, space) as Float64Array));
    },
    store(iteration) {
      afresh(() => {
        storeCells(session, destination.target as Target, space, cells);
        trace?.results(equation, cover, iteration);
      });
    },
  };
}

function failureError(
  solver: Solver,
  equation: Equation,
  space: Space,
  failure: Failure,
  iterations: number,
): DmlError {
  const { destination, syntax } = equation;
  let cell = '';
  space.forEach(solver.session.machine.pool, (index) => {
    if (index === failure.cell) cell = (destination.target as Target).name();
    return index === failure.cell;
  });
  const [from, to] = [failure.from, failure.to].map((units) => {
    return isNA(units) ? 'NA' : Number(fromUnits(units, destination.type).toPrecision(10));
  });
  const diverged = failure.status === 'DIVERGED';
  const what = diverged ? `diverged in iteration ${iterations}` : `did not converge in ${iterations} iterations`;
  return new DmlError(`model ${solver.model.chain[0].name} ${what}: ${cell} went from ${from} to ${to}`, {
    place: syntax,
    fix: diverged
      ? 'Check the equations. If they are right, store starting values nearer the answer, or raise MODOVERFLOW.'
      : "Check the equations. If they are right, raise MODMAXITERS, or set MODSIMULTYPE = 'GAUSS' and MODDAMP = 0.5.",
    errorName: diverged ? 'DIVERGED' : 'NOCONVERGE',
  });
}

export interface Solution extends Outcome {
  /** The failure, in words. */
  readonly error?: DmlError;
  /** Every result was NA at the start, and still is. */
  readonly blank: boolean;
}

export function solveSimultaneous(solver: Solver, block: Block, cover: Coverage): Solution {
  const { session, model, trace } = solver;
  const equations = equationsIn(block).map((index) => model.equations[index]);
  const independent = independentDimensions(block, equations);
  model.combinations.refresh();
  const spaceOf = (dimensions: readonly Dimension[], { across }: Equation): Space =>
    Space.of([...new Set([...independent, ...dimensions])], cover, across ? [across] : []);
  const spaces = equations.map((equation) => spaceOf(equation.destination.dimensions, equation));
  return session.afresh(() => {
    const unknowns = equations.map((equation, index) => unknownOf(solver, equation, spaces[index], cover));
    const allNA = (): boolean => unknowns.every(({ cells }) => cells.length > 0 && cells.every(isNA));
    const startsBlank = allNA();
    const outcome = iterate({
      unknowns,
      problems: spaceOf([], equations[0]).size,
      settings: iterationSettings(session),
      stopsAtFailure: session.option(MODERROR) === 'STOP',
      allocate: (length) => session.scratch(length),
      onIteration(iteration, guessing) {
        session.machine.pool.poll();
        trace?.say(`ITERATION ${iteration}: ${guessing ? 'NEXT GUESS' : 'EVALUATION'}`);
      },
    });
    const { failure, iterations } = outcome;
    const error =
      failure && failureError(solver, equations[failure.unknown], spaces[failure.unknown], failure, iterations);
    return { ...outcome, error, blank: startsBlank && allNA() };
  });
}
