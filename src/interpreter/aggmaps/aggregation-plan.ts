// Binds an aggmap to one variable.
import { type Box, boxOver, withSlots } from '../../cube/box.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { type Hierarchy, hierarchyDimension, hierarchyOf } from '../../cube/hierarchy.ts';
import { Space, standingAt } from '../../cube/space.ts';
import { DECIMAL, NA, TEXT, typeName } from '../../cube/types.ts';
import { Valueset } from '../../cube/valueset.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { operators } from '../../kernels/operators.ts';
import { Cursor } from '../../language/cursor.ts';
import { readStatements, sourceOf } from '../../language/reader.ts';
import type { AggregationMethod, AggregationPass, Variant } from '../../planning/aggregation.ts';
import { AGGREGATION_OPERATORS } from '../../planning/aggregation-operators.ts';
import type { Definition } from '../../workspace/definition.ts';
import { rescale } from '../expression/convert.ts';
import { apply, constant, contains, type Expr } from '../expression/expr.ts';
import { listedBlocks } from '../models/blocks.ts';
import { compileModel } from '../models/compile.ts';
import type { Reference } from '../models/references.ts';
import { DECIMALOVERFLOW, DIVIDEBYZERO, NASKIP } from '../options/arithmetic.ts';
import type { Session } from '../session.ts';
import {
  AGGREGATION_WORDS,
  type AggregationArguments,
  type AggregationSpecification,
  aggregationWord,
  type ModelStatement,
  type Precompute,
  type RelationStatement,
  readAggregationArguments,
} from './aggregation-specification.ts';
import { bindWeights, forCellsOf, operandOver, operatorWord, valuesOf, variantsOf } from './operands.ts';

export interface PlannedPass extends AggregationPass {
  readonly relation: Variable;
  /** The values whose totals the command stores, if not all. */
  readonly precomputed: Int32Array | undefined;
  readonly share: Precompute['share'];
}

/** One run over part of the variable. There are several only if the hierarchy itself varies from cell to cell. */
export interface AggregationPlan {
  readonly steps: readonly (PlannedPass | ModelStatement)[];
  readonly passes: readonly PlannedPass[];
  readonly hasModel: boolean;
  readonly status: Box;
  /** Changes whenever a method or a weight may have. Undefined if that cannot be told. */
  readonly signature: readonly unknown[] | undefined;
  /** The line dimensions along which a model or a weight reads other cells of the variable. */
  readonly linked: readonly Dimension[];
  /** A total needs only the cells below it, on all of those lines. */
  readonly isLocal: boolean;
}

/** `cover` gives the values to aggregate. Weights that the map takes from the variable itself come from `cells`. */
export function planAggregation(
  session: Session,
  variable: Variable,
  map: AggregationSpecification,
  cover: (dimension: Dimension) => Int32Array,
  cells: Variable = variable,
): AggregationPlan[] {
  if (variable.type.kind === 'text' || variable.type.dimension) {
    throw new DmlError(`${variable.name} holds ${typeName(variable.type)} values, which cannot be aggregated`);
  }
  const { binder } = session;
  const relations = new Map<RelationStatement, Variable>();
  for (const step of map.steps) {
    if (!('relation' in step)) continue;
    const relation = binder.object<Variable>(step.relation, 'relation');
    const dimension = hierarchyDimension(relation);
    if ([...relations.values()].some(({ type }) => type.dimension === dimension)) {
      throw new DmlError(`the map has two RELATION statements for ${dimension.name}`, {
        place: step.relation,
        fix: 'Give one relation a hierarchy dimension, or use two maps.',
      });
    }
    if (variable.dimensions.includes(dimension)) relations.set(step, relation);
  }
  if (relations.size === 0 && map.details.length === 0 && !map.steps.some((step) => 'model' in step)) {
    throw new DmlError(`the map has no RELATION for any dimension of ${variable.name}`);
  }
  const shared = variable.dimensions.filter((own) =>
    [...relations.values()].some(({ type, dimensions }) => own !== type.dimension && dimensions.includes(own)),
  );
  const tangled = shared.find((own) => [...relations.values()].some(({ type }) => type.dimension === own));
  if (tangled) {
    throw new DmlError(`a hierarchy in the map varies along ${tangled.name}, which the map also aggregates`, {
      fix: `Aggregate ${tangled.name} afterwards, with a map of its own.`,
    });
  }

  const plans: AggregationPlan[] = [];
  Space.of(shared, cover).forEach(session.machine.pool, () => {
    const planner = new Planner(session, variable, cells, map, shared);
    let status: Box = boxOver(variable.dimensions, (own) =>
      shared.includes(own) ? Int32Array.of(own.current) : cover(own),
    );
    const steps = map.steps.flatMap((step): (PlannedPass | ModelStatement)[] => {
      const relation = 'relation' in step && relations.get(step);
      if (!relation) return 'model' in step ? [step] : [];
      const pass = planner.pass(step, relation);
      if (step.loadStatus)
        status = withSlots(status, pass.dimension, valuesOf(session, step.loadStatus, pass.dimension));
      return [pass];
    });
    const passes = steps.filter((step) => 'relation' in step);
    const hasModel = steps.length > passes.length;
    const signature = shared.length > 0 ? undefined : planner.signature(steps);
    const isLocal = signature
      ? steps.every((step) => 'relation' in step || step.isStored)
      : !hasModel && !planner.readsItself;
    plans.push({ steps, passes, hasModel, status, signature, isLocal, linked: [...planner.linked] });
  });
  return plans;
}

class Planner {
  /** The expressions that decide methods and weights. */
  private readonly inputs: Expr[] = [];
  /** Each line's weights are complete before they are used. */
  private isOrdered = true;
  readonly linked = new Set<Dimension>();
  /** For a method that weighs by other lines of the variable, the relation that names them. */
  private readonly weightLines = new Map<AggregationMethod | undefined, Expr>();

  constructor(
    private readonly session: Session,
    private readonly variable: Variable,
    private readonly cells: Variable,
    private readonly map: AggregationSpecification,
    private readonly shared: readonly Dimension[],
  ) {}

  get readsItself(): boolean {
    return this.inputs.some((expr) =>
      contains(expr, (part) => part.variable === this.cells || part.variable === this.variable),
    );
  }

  pass(statement: RelationStatement, relation: Variable): PlannedPass {
    const { session, variable } = this;
    const { binder } = session;
    const dimension = hierarchyDimension(relation);
    const { operator, args = {} } = statement;
    const unknown = operator?.kind === 'name' && !binder.reference(operator);
    if (unknown) operatorWord(operator.text, AGGREGATION_WORDS, 'an aggregation operator or a variable', operator);
    const texts = [
      operator ? binder.text(operator) : constant(TEXT, 'SUM'),
      ...('kind' in args ? [binder.text(args)] : []),
    ];
    this.inputs.push(...texts);
    const variants = variantsOf(session, variable, dimension, texts, this.map.measures).map(
      ({ only, method: [word, written] }) => {
        return { only, method: this.method(statement, word, 'kind' in args ? parseArguments(written) : args) };
      },
    );
    const precompute = statement.precompute ?? this.map.precompute;
    const precomputed = precompute?.select(binder, dimension, dimension.members.order);
    const hierarchies = this.hierarchies(statement, relation);
    return {
      dimension,
      relation,
      hierarchies,
      variants: this.weightsFirst(variants, statement),
      precomputed: precomputed?.length === dimension.size ? undefined : precomputed,
      share: precompute?.share,
    };
  }

  /** A line that is weighted by another needs that line's totals first, so such lines go in rounds. */
  private weightsFirst(
    variants: Variant<AggregationMethod | undefined>[],
    { relation: place }: RelationStatement,
  ): typeof variants {
    const [first] = variants.flatMap(({ method }) => this.weightLines.get(method) ?? []);
    const lines = first?.type.dimension;
    const isSimple = ({ only, method }: (typeof variants)[number]): boolean =>
      [...only.keys(), ...(this.weightLines.get(method)?.dimensions ?? [])].every((own) => own === lines);
    if (!lines) return variants;
    if (!variants.every(isSimple)) {
      this.isOrdered = false;
      return variants.toSorted(
        (a, b) => Number(this.weightLines.has(a.method)) - Number(this.weightLines.has(b.method)),
      );
    }
    const weighedBy = new Map<number, number>();
    const slotsOf = ({ only }: (typeof variants)[number]): number[] => [...(only.get(lines) ?? lines.members.order)];
    for (const variant of variants) {
      const relation = this.weightLines.get(variant.method);
      for (const slot of slotsOf(variant))
        weighedBy.set(slot, relation ? (standingAt(lines, slot, relation.read) as number) : NA);
    }
    const rounds: typeof variants = [];
    while (weighedBy.size > 0) {
      const ready = new Set([...weighedBy].flatMap(([slot, other]) => (weighedBy.has(other) ? [] : slot)));
      if (ready.size === 0) {
        const names = Array.from(weighedBy.keys(), (slot) => `'${lines.label(slot)}'`).join(', ');
        throw new DmlError(`the weights of ${names} lead round in a circle`, { place });
      }
      for (const slot of ready) weighedBy.delete(slot);
      for (const variant of variants) {
        const own = slotsOf(variant).filter((slot) => ready.has(slot));
        if (own.length > 0) rounds.push({ only: new Map([[lines, new Set(own)]]), method: variant.method });
      }
    }
    return rounds;
  }

  /** Whether running a model again changes only the lines of cells whose own lines have changed. */
  private isLocal({ model }: ModelStatement): boolean {
    const { session, cells } = this;
    const { dimensions, equations, root } = compileModel(
      session,
      session.binder.object<Definition>(model, 'model'),
      cells,
    );
    const staysInCell = ({ variable, line, moves }: Reference): boolean =>
      variable !== cells || (line !== undefined && moves.length === 0);
    this.linked.add(dimensions[0]);
    this.inputs.push(...equations.map(({ value }) => value));
    return (
      dimensions.length === 1 &&
      [root, ...listedBlocks(root)].every(({ kind }) => kind === 'SIMPLE') &&
      equations.every(({ target, sources }) => target.variable === cells && [target, ...sources].every(staysInCell))
    );
  }

  signature(steps: AggregationPlan['steps']): unknown[] | undefined {
    const readsItself = this.inputs.some((expr) => contains(expr, (part) => part.variable === this.variable));
    const [model, another] = steps.filter((step) => 'model' in step).filter(({ isStored }) => isStored);
    // A weight must not be a line that a later model computes.
    if (
      readsItself ||
      !this.isOrdered ||
      another ||
      (model && ((this.linked.size > 0 && model !== steps[0]) || !this.isLocal(model)))
    )
      return undefined;
    if (steps.some((step) => 'relation' in step && this.linked.has(step.dimension))) return undefined;
    const { session, variable } = this;
    const signature: unknown[] = [
      this.map,
      ...[NASKIP, DIVIDEBYZERO, DECIMALOVERFLOW].map((option) => session.option(option)),
    ];
    const visit = (part: Expr): boolean => {
      if (part.variable && part.variable !== this.cells) signature.push(part.variable, part.variable.version);
      for (const own of part.dimensions)
        signature.push(own.members.version, variable.dimensions.includes(own) || own.current);
      if (part.constant) signature.push(String(part.read()));
      return Boolean(part.volatile || !(part.pure || part.constant));
    };
    if (model || this.inputs.some((expr) => !expr.constant)) signature.push(session.catalog.version);
    return this.inputs.some((expr) => contains(expr, visit)) ? undefined : signature;
  }

  /** One for each combination of the relation's other dimensions, as the status or the statement chooses them. */
  private hierarchies({ choices }: RelationStatement, relation: Variable): Hierarchy[] {
    const { binder, catalog, machine } = this.session;
    const chosen = new Map<Dimension, Int32Array>();
    for (let index = 0; index < choices.length; index++) {
      const choice = choices[index];
      if (choice.kind !== 'name')
        throw new DmlError('expected a valueset, or a dimension and a value', { place: choice });
      const isValueset = catalog.meantBy(choice) instanceof Valueset || index + 1 === choices.length;
      const dimension = isValueset ? binder.object<Valueset>(choice, 'valueset').dimension : binder.dimension(choice);
      if (dimension === relation.type.dimension || !relation.dimensions.includes(dimension)) {
        throw new DmlError(`${dimension.name} does not choose among the hierarchies of ${relation.name}`, {
          place: choice,
        });
      }
      chosen.set(
        dimension,
        isValueset
          ? valuesOf(this.session, choice, dimension)
          : Int32Array.of(binder.member(choices[++index], dimension).read() as number),
      );
    }
    const others = relation.dimensions.filter(
      (own) => own !== relation.type.dimension && (chosen.has(own) || !this.shared.includes(own)),
    );
    const hierarchies: Hierarchy[] = [];
    Space.of(others, (own) => chosen.get(own) ?? own.status).forEach(
      machine.pool,
      () => void hierarchies.push(hierarchyOf(relation)),
    );
    return hierarchies;
  }

  private method(
    statement: RelationStatement,
    text: string | undefined,
    args: AggregationArguments,
  ): AggregationMethod | undefined {
    const { session, variable } = this;
    const place = statement.operator ?? statement.relation;
    // An operator variable that says nothing for a line leaves the default.
    const word = operatorWord(
      aggregationWord(text ?? 'SUM') ?? text,
      AGGREGATION_WORDS,
      'an aggregation operator',
      place,
    );
    if (word === 'NOAGG') return undefined;
    const operator = AGGREGATION_OPERATORS[word];
    const picksOne = ['last', 'least', 'greatest'].includes(operator.fold) && operator.naWeight === undefined;
    if (operator.booleansOnly ? variable.type.kind !== 'boolean' : variable.type.kind !== 'number' && !picksOne) {
      throw new DmlError(`${word} cannot aggregate ${variable.name}, which is ${typeName(variable.type)}`, { place });
    }
    const { weights, naWeight } = args;
    if (operator.naWeight !== undefined && !weights) throw new DmlError(`${word} needs ARGS WEIGHTBY`, { place });
    if (
      operator.naWeight === undefined &&
      weights &&
      statement.operator?.kind !== 'name' &&
      !('kind' in (statement.args ?? {}))
    ) {
      throw new DmlError(`${word} takes no weights`, {
        place: weights,
        fix: 'Use a weighted operator, such as WSUM or WAVERAGE.',
      });
    }
    const method = {
      ...operator,
      word,
      skipsNA: operator.hierarchical || (args.skipsNA ?? session.option(NASKIP) === 1),
      zeroDivisorIsNA: args.zeroDivisorIsNA ?? session.option(DIVIDEBYZERO) === 1,
      overflowIsNA: args.overflowIsNA ?? session.option(DECIMALOVERFLOW) === 1,
    };
    if (operator.naWeight === undefined || !weights) return method;
    const bound = bindWeights(session, this.cells, { weights, naWeight }, operator.naWeight);
    const skipped =
      operator.addsWeight && method.skipsNA ? apply(operators.fill, DECIMAL, bound, constant(DECIMAL, 0)) : bound;
    const inUnits = operator.addsWeight ? rescale(skipped, variable.type) : skipped;
    const named = session.binder.bind(weights);
    const lines = variable.dimensions.find((own) => own === named.type.dimension);
    const fill = naWeight ? [session.binder.decimal(naWeight)] : [];
    this.inputs.push(...[named, ...fill].map((expr) => forCellsOf(session, variable, expr)));
    const weighted: AggregationMethod = {
      ...method,
      weights: (hierarchy) => (space) =>
        operandOver(session, forCellsOf(session, variable, inUnits, statement.parentAlias, hierarchy), space),
    };
    if (lines) {
      this.linked.add(lines);
      this.weightLines.set(weighted, named);
    }
    return weighted;
  }
}

function parseArguments(text: string | undefined): AggregationArguments {
  const [statement] = readStatements(sourceOf('ARGS', text?.replaceAll('\n', ' ') ?? ''));
  if (!statement) return {};
  const cursor = Cursor.over(statement.tokens);
  const args = readAggregationArguments(cursor);
  cursor.end();
  return args;
}
