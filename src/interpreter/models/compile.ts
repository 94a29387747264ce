// Binds a model's equations to a solution variable, and orders them.

import { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { type Coverage, Space } from '../../cube/space.ts';
import { Surrogate } from '../../cube/surrogate.ts';
import { DECIMAL } from '../../cube/types.ts';
import { Variable } from '../../cube/variable.ts';
import { atPlace, DmlError } from '../../errors/dml-error.ts';
import { type Block, type Dependence, equationsIn, orderEquations } from '../../planning/model-order.ts';
import type { Definition } from '../../workspace/definition.ts';
import { assignment } from '../assignment.ts';
import { supportAmong } from '../expression/absent-cells.ts';
import { Binder } from '../expression/binder.ts';
import type { Expr } from '../expression/expr.ts';
import { alongRelations } from '../expression/related.ts';
import { checkSkipped } from '../expression/skipped-cells.ts';
import { noteCompiled } from '../programs/compile-warning.ts';
import type { Session } from '../session.ts';
import { listedBlocks } from './blocks.ts';
import { Combinations } from './combinations.ts';
import { dependencesOf, type Flow } from './dependences.ts';
import { EquationBinder, type LineSpace } from './equation-binder.ts';
import { MODINPUTORDER } from './options.ts';
import type { Reference } from './references.ts';
import { type EquationSyntax, parseSpecification } from './specification.ts';

export interface Equation extends Flow {
  /** The model in which it is written. */
  readonly model: Definition;
  readonly syntax: EquationSyntax;
  readonly destination: Expr;
  /** In the destination's type. */
  readonly value: Expr;
  /** The composite whose tuples it keeps to. */
  readonly across: Composite | undefined;
  readonly assign: (cover: Coverage) => void;
}

type BoundEquation = Omit<Equation, 'assign'>;

export interface CompiledModel {
  /** The model, then the one that it includes, and so on. */
  readonly chain: readonly Definition[];
  /** The text that each of them had. */
  readonly bodies: readonly unknown[];
  readonly dimensions: readonly Dimension[];
  /** Those of included models first. */
  readonly equations: readonly Equation[];
  /** By index in `equations`. A masked equation has no entry. */
  readonly dependences: ReadonlyMap<number, readonly Dependence[]>;
  readonly root: Block;
  readonly combinations: Combinations;
}

function chainOf(binder: Binder, model: Definition): Definition[] {
  const chain = [model];
  for (let name = parseSpecification(model.body).included; name; ) {
    const included = binder.object<Definition>(name, 'model');
    if (chain.includes(included)) {
      const cycle = [...chain, included].map((link) => link.name).join(' > ');
      throw new DmlError(`a model cannot include itself: ${cycle}`, { place: name });
    }
    chain.push(included);
    name = parseSpecification(included.body).included;
  }
  return chain;
}

/** A line's loop leaves out the combinations of a sparse solution variable only where it would store NA. */
function confinement(
  { support }: LineSpace,
  { target, destination, value, across }: BoundEquation,
): Composite | undefined {
  const dimensions = loopedBy(destination, target);
  const isCovered = target.line && support?.bases.every((base) => dimensions.includes(base));
  return across ?? (support && isCovered ? supportAmong(value, support) : undefined);
}

/** The cells of a simultaneous block are fixed before it starts, so no line may add combinations that another skips. */
function confinements(lines: LineSpace, equations: readonly BoundEquation[], root: Block): (Composite | undefined)[] {
  const composites = equations.map((equation) => confinement(lines, equation));
  for (const block of listedBlocks(root).filter(({ kind }) => kind === 'SIMULTANEOUS')) {
    const own = equationsIn(block).filter((index) => equations[index].target.variable === lines.solution);
    if (new Set(own.map((index) => composites[index])).size === 1) continue;
    for (const index of own) composites[index] = equations[index].across;
  }
  return composites;
}

/** Raises the errors of the cells that a line's loop leaves out, unless its own ACROSS says to. */
export function checkConfined(session: Session, { syntax, value }: BoundEquation, space: Space): void {
  if (!syntax.across) checkSkipped(session, value, space);
}

function withLoop(session: Session, equation: BoundEquation, across: Composite | undefined): Equation {
  const { target, destination, value } = equation;
  const dimensions = loopedBy(destination, target);
  const store = atPlace(equation.syntax, () => assignment(session, { ...destination, dimensions }, value, across));
  const assign = (cover: Coverage): void => {
    if (across) checkConfined(session, equation, Space.of(dimensions, cover, [across]));
    store(cover);
  };
  return { ...equation, across, assign };
}

/** The line is limited rather than qualified, so that other variables are read at it too. */
function loopedBy({ dimensions }: Expr, { line }: Reference): readonly Dimension[] {
  return line ? [...dimensions, line.dimension] : dimensions;
}

function bindEquation(session: Session, lines: LineSpace, model: Definition, syntax: EquationSyntax): BoundEquation {
  const binder = new EquationBinder(session, lines);
  const destination = binder.bind(syntax.left);
  const written = binder.references.splice(0);
  const target = written.find(({ variable }) => variable === destination.target?.variable);
  if (!target) {
    throw new DmlError('the target of an equation is a variable, or a value of a dimension that DIMENSION lists', {
      place: syntax.left,
    });
  }
  const value = alongRelations(session, binder.as(syntax.right, destination.type), loopedBy(destination, target));
  const sources = [...binder.references, ...written.filter((reference) => reference !== target)];
  const axis = syntax.across?.(binder);
  return { model, syntax, target, sources, destination, value, across: axis instanceof Composite ? axis : undefined };
}

function compile(session: Session, model: Definition, given: Variable | undefined): CompiledModel {
  const binder = new Binder(session);
  const chain = chainOf(binder, model);
  const { dimensions: names } = parseSpecification(chain[chain.length - 1].body);
  const dimensions = [...new Set(names.map((name) => binder.dimension(name)))];
  const namings = names.map((name) => {
    const [object, dimension] = [binder.object(name), binder.dimension(name)];
    return [object instanceof Surrogate ? object.naming : dimension, dimension] as const;
  });
  const solution = given ?? new Variable('the solution variable', DECIMAL, dimensions, session);
  const combinations = new Combinations(solution, dimensions);
  const lines = { dimensions, namings, solution, support: combinations.composite };
  const bound = chain.toReversed().flatMap((owner) => {
    return parseSpecification(owner.body).equations.map((syntax) => {
      return atPlace(syntax, () => bindEquation(session, lines, owner, syntax));
    });
  });
  const dependences = dependencesOf(bound);
  const root = orderEquations(dependences, session.option(MODINPUTORDER) === 1);
  const equations = confinements(lines, bound, root).map((across, index) => withLoop(session, bound[index], across));
  return { chain, bodies: chain.map(({ body }) => body), dimensions, equations, dependences, root, combinations };
}

/** The latest compilation of each model, with all that it depends on. */
class Compilations {
  readonly latest = new WeakMap<Definition, { compiled: CompiledModel; stamp: readonly unknown[] }>();
}

/** Without a solution variable, lines are bound to a stand-in that has just the model's dimensions. */
export function compileModel(session: Session, model: Definition, solution?: Variable): CompiledModel {
  const { latest } = session.state(Compilations);
  const stampOf = ({ chain, dimensions, equations }: CompiledModel): unknown[] => [
    session.catalog.version,
    solution,
    ...chain.map(({ body }) => body),
    ...dimensions.map(({ members }) => members.version),
    ...equations.flatMap(({ target, sources }) =>
      [target, ...sources].flatMap(({ moves }) => moves.map(({ dimension }) => dimension.members.version)),
    ),
  ];
  const kept = latest.get(model);
  if (kept && stampOf(kept.compiled).every((item, index) => item === kept.stamp[index])) return kept.compiled;
  noteCompiled(session, model);
  const compiled = compile(session, model, solution);
  if (!compiled.combinations.isCopy) latest.set(model, { compiled, stamp: stampOf(compiled) });
  return compiled;
}
