import { hierarchyDimension, hierarchyOf } from '../../cube/hierarchy.ts';
import type { Named } from '../../cube/named.ts';
import { inStatus, Space } from '../../cube/space.ts';
import { BOOLEAN, type Cell, type DataType, INTEGER, NA, TEXT } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { SPREAD_OPERATORS } from '../../kernels/spread.ts';
import type { Definition } from '../../workspace/definition.ts';
import { asLines } from '../expression/answer.ts';
import type { Arguments } from '../expression/arguments.ts';
import { tabulate } from '../expression/evaluate.ts';
import { constant, derived, type Expr } from '../expression/expr.ts';
import { variableExpr } from '../expression/references.ts';
import { summary } from '../expression/summary.ts';
import type { DmlFunction, Family } from '../records.ts';
import type { Session } from '../session.ts';
import { planAggregation } from './aggregation-plan.ts';
import { AGGREGATION_WORDS, parseAggregation } from './aggregation-specification.ts';
import { parseAllocation } from './allocation-specification.ts';
import { AGGMAP_COMMANDS } from './commands.ts';
import { leafCounts } from './leaf-counts.ts';
import { withTotals } from './on-demand.ts';
import { AddedModels, bindRequest, readRequest } from './request.ts';
import { ALLOCERRLOGFORMAT, ALLOCERRLOGHEADER } from './setbacks.ts';
import { propertyName } from './specification.ts';

const alwaysRecomputes = ({ properties }: Variable): boolean => properties.has('$AGGREGATE_FORCECALC');

const AGGREGATE: DmlFunction = {
  name: 'AGGREGATE',
  signature: 'AGGREGATE(variable [USING map] [FROM source | FROMVAR names] [FORCECALC])',
  help: 'The variable with its totals, storing nothing. A stored total is returned as it is, unless FORCECALC is given. COUNTVAR and FORCEORDER are storage hints, and are ignored: averages keep their own counts, which AGGCOUNT gives, and the order written always holds.',
  example: 'REPORT AGGREGATE(sales USING roll)',
  bind({ cursor, session }) {
    const clauses = readRequest(cursor, true);
    const [request] = clauses.bind(session);
    return withTotals(session, request, clauses.recomputes ?? alwaysRecomputes(request.variable));
  },
};

/** The variables whose default map is being bound: a weight that reads one gets its stored cells. */
const binding = new Set<Named>();

export function readWithDefaultMap(object: Named, { session }: Pick<Arguments, 'session'>): Expr | undefined {
  if (!object.properties.has('$AGGMAP') || binding.has(object)) return undefined;
  const variable = object as Variable;
  binding.add(variable);
  try {
    return {
      ...withTotals(session, bindRequest(session, variable, {}), alwaysRecomputes(variable)),
      target: variableExpr(variable).target,
    };
  } finally {
    binding.delete(variable);
  }
}

const AGGCOUNT: DmlFunction = {
  name: 'AGGCOUNT',
  signature: 'AGGCOUNT(variable)',
  help: 'How many leaves with a value are behind each cell, along the relations that the variable has been aggregated with, or that its default map names. NA where there is none.',
  bind({ binder, cursor, session }) {
    const variable = binder.object<Variable>(cursor.name('a variable'), 'variable');
    const compute = (space: Space): Float64Array => {
      const usual = variable.properties.has('$AGGMAP')
        ? planAggregation(session, variable, bindRequest(session, variable, {}).map, inStatus)[0]?.passes
        : [];
      const lasting = variable.totals.filter(({ relation }) => !relation.removed);
      const relations = new Map([...(usual ?? []), ...lasting].map(({ dimension, relation }) => [dimension, relation]));
      const passes = [...relations].map(([dimension, relation]) => {
        const hierarchies: ReturnType<typeof hierarchyOf>[] = [];
        Space.of(relation.dimensions.filter((own) => own !== dimension)).forEach(
          session.machine.pool,
          () => void hierarchies.push(hierarchyOf(relation)),
        );
        return { dimension, hierarchies };
      });
      return tabulate(session, variableExpr(leafCounts(session, variable, passes)), space) as Float64Array;
    };
    return summary(session, {
      type: INTEGER,
      dimensions: variable.dimensions,
      parts: [variableExpr(variable)],
      compute,
    });
  },
};

function describeMap(session: Session, map: Definition, choice: string, position: number): Cell {
  const { binder, catalog } = session;
  const aggregation = map.body && map.mapType === 'AGGMAP' ? parseAggregation(map.body) : undefined;
  const statements = aggregation?.steps.filter((step) => 'relation' in step) ?? [];
  const passes =
    map.body && !aggregation ? parseAllocation(map.body).passes.filter(({ kind }) => kind === 'relation') : [];
  const relations = [...statements.map(({ relation }) => relation), ...passes.map(({ name }) => name)];
  const dimensionAt = (index: number): ReturnType<typeof hierarchyDimension> =>
    hierarchyDimension(binder.object<Variable>(relations[index], 'relation'));
  if (AT_POSITION.includes(choice) && !relations[position])
    throw new DmlError(`${map.name} has no RELATION statement ${position + 1}`);
  const precompute = statements[position]?.precompute;
  switch (choice) {
    case 'MAPTYPE':
      return map.mapType ?? NA;
    case 'NUMRELS':
      return relations.length;
    case 'RELATIONS':
      return asLines(relations.map(({ value }) => value));
    case 'RELATION':
      return relations[position].value;
    case 'DIMENSION':
      return asLines(relations.map((_, index) => dimensionAt(index).name));
    case 'MODELS':
      return asLines(aggregation?.steps.flatMap((step) => ('model' in step ? step.model.value : [])) ?? []);
    case 'ADDED_MODELS':
      return asLines(
        session
          .state(AddedModels)
          .of(map)
          .map(({ value }) => value),
      );
    case 'VARIABLES':
      return asLines(
        catalog.variables
          .filter((variable) => propertyName(variable, '$AGGMAP')?.value === map.name)
          .map(({ name }) => name),
      );
    case 'AGGINDEX':
      return aggregation ? Number(aggregation.indexes) : NA;
    case 'STORE':
    case 'FCACHE':
      return aggregation ? Number(aggregation.cache === (choice === 'STORE' ? 'STORE' : 'SESSION')) : NA;
    case 'PRECOMPUTE':
      return precompute?.text ?? NA;
    default: {
      const dimension = dimensionAt(position);
      const { order } = dimension.members;
      return aggregation
        ? asLines(Array.from(precompute?.select(binder, dimension, order) ?? order, (slot) => dimension.label(slot)))
        : NA;
    }
  }
}

const AT_POSITION = ['RELATION', 'PRECOMPUTE', 'STATUS'];
const CHOICE_TYPES: Readonly<Record<string, DataType>> = {
  NUMRELS: INTEGER,
  AGGINDEX: BOOLEAN,
  STORE: BOOLEAN,
  FCACHE: BOOLEAN,
};
const CHOICES = [
  'MAPTYPE',
  'RELATIONS',
  'DIMENSION',
  'MODELS',
  'ADDED_MODELS',
  'VARIABLES',
  ...Object.keys(CHOICE_TYPES),
];

const AGGMAPINFO: DmlFunction = {
  name: 'AGGMAPINFO',
  signature: `AGGMAPINFO(map ${CHOICES.join(' | ')})\nAGGMAPINFO(map ${AT_POSITION.join(' | ')} n)`,
  help: 'What an aggmap holds, as a whole or for its nth RELATION statement.',
  lacks: 'CHILDREN and CUSTOMMEMBERS',
  bind(args) {
    const { binder, cursor, session } = args;
    const map = binder.object<Definition>(cursor.name('an aggmap'), 'aggmap');
    cursor.refuse(['CHILDREN', 'CUSTOMMEMBERS']);
    const choice = cursor.expect(...CHOICES, ...AT_POSITION);
    const position = AT_POSITION.includes(choice) ? args.decimal() : constant(INTEGER, 1);
    return derived(CHOICE_TYPES[choice] ?? TEXT, [position], () =>
      describeMap(session, map, choice, (position.read() as number) - 1),
    );
  },
};

function listOf(name: string, what: string, words: readonly string[]): DmlFunction {
  return {
    name,
    signature: name,
    help: `The ${what} operators, one on each line.`,
    bind: () => constant(TEXT, words.join('\n')),
  };
}

export const aggmaps: Family = {
  title: 'Aggregation and allocation',
  commands: AGGMAP_COMMANDS,
  functions: [
    AGGREGATE,
    AGGCOUNT,
    AGGMAPINFO,
    listOf('AGGROPS', 'aggregation', AGGREGATION_WORDS),
    listOf('ALLOCOPS', 'allocation', SPREAD_OPERATORS),
  ],
  options: [ALLOCERRLOGFORMAT, ALLOCERRLOGHEADER],
  readers: { variable: readWithDefaultMap },
};
