// Runs a model's blocks in order, and keeps a record of how it went.
import type { Dimension } from '../../cube/dimension.ts';
import { type Coverage, inStatus } from '../../cube/space.ts';
import { deriving } from '../../cube/totals.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { IterationSettings } from '../../planning/model-iteration.ts';
import { type Block, type Element, equationsIn } from '../../planning/model-order.ts';
import type { Definition } from '../../workspace/definition.ts';
import { variablesAlong } from '../expression/expr.ts';
import type { Session } from '../session.ts';
import { solveBatch } from './batch.ts';
import { hasSimultaneous } from './blocks.ts';
import { type CompiledModel, compileModel } from './compile.ts';
import { iterationSettings, MODERROR, MODTRACE } from './options.ts';
import { type Solution, solveSimultaneous } from './simultaneous.ts';
import { onLine, type Solver, stepsOf } from './solver.ts';
import { Trace } from './trace.ts';

/** One run of a model. It outlives a failure, which is when it is most wanted. */
export class Run implements Solver {
  readonly trace: Trace | undefined;
  readonly settings: IterationSettings;
  /** For a simultaneous block: its first failure, or else its latest solution. */
  readonly solutions = new Map<Block, Solution>();
  private readonly begun = new Set<Block>();
  private readonly finished = new Set<Block>();

  constructor(
    readonly session: Session,
    readonly model: CompiledModel,
  ) {
    this.trace = session.option(MODTRACE) ? new Trace(session, model) : undefined;
    this.settings = iterationSettings(session);
  }

  /** That of the whole model, if no block is given. */
  status(block?: Block): string {
    const failed = [...this.solutions].filter(([, { failure }]) => failure);
    const own = failed.find(([one]) => !block || one === block)?.[1].failure;
    if (own) return own.status;
    const asked = block ?? this.model.root;
    if (!this.begun.has(asked)) return 'NOT EXECUTED';
    const inside = equationsIn(asked);
    const spoilt = failed.some(([one]) => inside.includes(equationsIn(one)[0]));
    return this.finished.has(asked) && !spoilt ? 'SOLVED' : 'EXECUTION INCOMPLETE';
  }

  /** Solves the outermost elements, many at once where that is possible. */
  solveInTurn(elements: readonly Element[]): void {
    for (let at = 0; at < elements.length; ) {
      const count = this.trace ? 0 : solveBatch(this, elements, at);
      if (count === 0) this.solve(elements[at++], inStatus);
      for (const element of elements.slice(at, at + count)) {
        if (typeof element === 'number') continue;
        this.begun.add(element);
        this.finished.add(element);
      }
      at += count;
    }
  }

  solve(element: Element, cover: Coverage): void {
    const { session, model, trace } = this;
    session.machine.pool.poll();
    if (typeof element === 'number') {
      const equation = model.equations[element];
      trace?.say(equation.syntax.text);
      onLine(this, equation, () => {
        session.afresh(() => equation.assign(cover));
        trace?.results(equation, cover);
      });
      return;
    }
    this.begun.add(element);
    if (trace) trace.around(element, () => this.solveBlock(element, cover));
    else this.solveBlock(element, cover);
    this.finished.add(element);
  }

  private solveBlock(block: Block, cover: Coverage): void {
    if (block.kind === 'SIMULTANEOUS') this.iterate(block, cover);
    else if (block.kind === 'SIMPLE') this.solveInTurn(block.elements);
    else {
      for (const slot of stepsOf(this.model, block, cover)) {
        const only = Int32Array.of(slot);
        const atStep: Coverage = (dimension) => (dimension === block.dimensions[0] ? only : cover(dimension));
        for (const element of block.elements) this.solve(element, atStep);
      }
    }
  }

  private iterate(block: Block, cover: Coverage): void {
    const { session } = this;
    const solution = solveSimultaneous(this, block, cover);
    const earlier = this.solutions.get(block);
    if (earlier?.error) return;
    this.solutions.set(block, { ...solution, blank: solution.blank && (earlier?.blank ?? true) });
    if (solution.error && session.option(MODERROR) === 'STOP') throw solution.error;
    if (solution.error) session.notice(solution.error.message);
  }
}

class Runs {
  readonly latest = new WeakMap<Definition, Run>();
}

/** The model's latest run, unless its text has changed since. */
export function latestRun(session: Session, model: Definition): Run | undefined {
  const run = session.state(Runs).latest.get(model);
  return run?.model.bodies.every((body, index) => body === run.model.chain[index].body) ? run : undefined;
}

function namesLines({ equations }: CompiledModel): boolean {
  return equations.some(({ target, sources }) => target.line || sources.some(({ line }) => line));
}

/** Solves a model for the cells in status. The caller's statement makes it all or nothing. */
export function runModel(session: Session, model: Definition, solution: Variable | undefined, warns = false): void {
  if (solution && solution.type.kind !== 'number') {
    throw new DmlError(`${solution.name} does not hold numbers, so it cannot be a solution variable`);
  }
  const compiled = compileModel(session, model, solution);
  if (!solution && namesLines(compiled)) {
    throw new DmlError(`${model.name} names dimension values, so it needs a solution variable`, {
      fix: `Write ${model.name} and then the variable that holds the lines.`,
    });
  }
  if (solution && compiled.equations.length > 0 && !namesLines(compiled)) {
    throw new DmlError(`${model.name} names only variables, so it takes no solution variable`);
  }
  if (warns && hasSimultaneous(compiled.root)) {
    session.notice(`Model ${model.name} has simultaneous equations, which are solved to within MODTOLERANCE.`);
  }
  const run = new Run(session, compiled);
  session.state(Runs).latest.set(model, run);
  const { root } = compiled;
  mindingTotals(compiled, () => (root.kind === 'SIMPLE' ? run.solve(root, inStatus) : run.solveInTurn([root])));
  if ([...run.solutions.values()].some(({ blank }) => blank)) {
    session.notice(
      `Simultaneous equations in ${model.name} began as NA and stayed NA. Store starting values, or set NASKIP2 = YES.`,
    );
  }
}

/** What the equations work out from a total that has lost its children is not data. A line that they name is. */
function mindingTotals({ equations, dimensions }: CompiledModel, solve: () => void): void {
  const targets = new Set(equations.map(({ target }) => target.variable).filter(({ totals }) => totals.length > 0));
  const around = (work: () => void, variable: Variable): (() => void) => {
    const values = equations.flatMap(({ target, value }) => (target.variable === variable ? value : []));
    const sources = (dimension: Dimension): Variable[] =>
      dimensions.includes(dimension) ? [] : [...new Set(values.flatMap((value) => variablesAlong(dimension, value)))];
    return () => deriving(variable, sources, work);
  };
  [...targets].reduce(around, solve)();
}
