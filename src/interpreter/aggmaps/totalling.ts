// How a variable's totals come about, for statements that must keep them right without being told.

import type { Dimension } from '../../cube/dimension.ts';
import { sortedUnion } from '../../cube/slot-lists.ts';
import { recordTotals, totalsAlong } from '../../cube/totals.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { sourceOf } from '../../language/reader.ts';
import type { Name } from '../../language/syntax.ts';
import { Definition } from '../../workspace/definition.ts';
import type { Session } from '../session.ts';
import { mapsUsedOn } from './aggregate.ts';
import {
  type AggregationSpecification,
  parseAggregation,
  type RelationStatement,
} from './aggregation-specification.ts';
import { bindRequest } from './request.ts';

const rollUpMaps = new WeakMap<Variable, { name: string; map: AggregationSpecification }>();

/** The map that sums along one relation. */
export function rollUpMap(relation: Variable): AggregationSpecification {
  let known = rollUpMaps.get(relation);
  if (known?.name !== relation.name) {
    known = {
      name: relation.name,
      map: parseAggregation({ ...sourceOf('ROLLUP', `RELATION ${relation.name}`), owner: relation }),
    };
    rollUpMaps.set(relation, known);
  }
  return known.map;
}

function definedMaps({ catalog }: Session): Map<AggregationSpecification, string> {
  const maps = new Map<AggregationSpecification, string>();
  for (const object of catalog.objects) {
    if (object instanceof Definition && object.mapType === 'AGGMAP' && object.body)
      maps.set(parseAggregation(object.body), object.name);
  }
  return maps;
}

function statementFor(
  { catalog }: Session,
  { steps }: AggregationSpecification,
  relation: Variable,
): RelationStatement | undefined {
  return steps.find(
    (step): step is RelationStatement => 'relation' in step && catalog.meantBy(step.relation) === relation,
  );
}

export function selfRelations({ catalog }: Session, dimension: Dimension): Variable[] {
  return catalog.variables.filter(
    ({ type, dimensions }) => type.dimension === dimension && dimensions.includes(dimension),
  );
}

/** The hierarchy that the variable was totalled along, or else one that an aggmap names, or else the first. */
export function parentRelation(session: Session, dimension: Dimension, variable?: Variable): Variable | undefined {
  const relations = selfRelations(session, dimension);
  const maps = [...definedMaps(session).keys()];
  return (
    relations.find((relation) => variable && totalsAlong(variable, relation)) ??
    relations.find((relation) => maps.some((map) => statementFor(session, map, relation))) ??
    relations[0]
  );
}

/** ALLOCATE stores totals that PRECOMPUTE leaves out. Once they are on record, the closing AGGREGATE clears them. */
export function recordAllocated(session: Session, variable: Variable, relation: Variable, parents: Int32Array): void {
  const leavesSomeOut = (map: AggregationSpecification): boolean => {
    const statement = statementFor(session, map, relation);
    return Boolean(statement && (statement.precompute ?? map.precompute));
  };
  const earlier = totalsAlong(variable, relation);
  if (parents.every((slot) => earlier?.has(slot)) || ![...definedMaps(session).keys()].some(leavesSomeOut)) return;
  recordTotals(variable, relation, sortedUnion([earlier?.slots ?? parents, parents]), earlier?.entered);
}

function methodOf({ operator, args }: RelationStatement): unknown {
  return args ?? (operator?.kind === 'text' ? operator.value : (operator ?? 'SUM'));
}

/**
 * The maps to run, in order, so that every hierarchy with stored totals is brought up to date: the one given, then
 * those last used, then any that fits. A variable that has never been aggregated gets those for its usual hierarchies.
 */
export function totallingMaps(
  session: Session,
  variable: Variable,
  using: Name | undefined,
): AggregationSpecification[] {
  const own = variable.dimensions.flatMap((dimension) => selfRelations(session, dimension));
  const maps = using || variable.properties.has('$AGGMAP') ? [bindRequest(session, variable, { using }).map] : [];
  const isTotalled = (relation: Variable): boolean =>
    variable.totals.some((totals) => {
      return (
        relation === (totals.relation.removed ? parentRelation(session, totals.dimension, variable) : totals.relation)
      );
    });
  const wanted =
    variable.totals.length > 0 || maps.length > 0
      ? own.filter(isTotalled)
      : variable.dimensions.flatMap((dimension) => parentRelation(session, dimension) ?? []);
  const missing = (): Variable[] =>
    wanted.filter((relation) => !maps.some((map) => statementFor(session, map, relation)));
  const defined = definedMaps(session);
  for (const map of mapsUsedOn(variable).reverse()) {
    const isCurrent = defined.has(map) || own.some((relation) => rollUpMap(relation) === map);
    if (isCurrent && missing().some((relation) => statementFor(session, map, relation))) maps.unshift(map);
  }
  for (let [relation] = missing(); relation; [relation] = missing()) {
    // A map that goes along further hierarchies would store totals where the variable has none.
    const fitting = [...defined.keys()].filter((map) => {
      return (
        statementFor(session, map, relation) &&
        own.every((other) => wanted.includes(other) || !statementFor(session, map, other))
      );
    });
    if (new Set(fitting.map((map) => methodOf(statementFor(session, map, relation) as RelationStatement))).size > 1) {
      const names = fitting.map((map) => defined.get(map));
      throw new DmlError(`${names.join(' and ')} total along ${relation.name} in different ways`, {
        fix: `Say which is right: AGGMAP SET ${names[0]} AS DEFAULT FOR ${variable.name}.`,
      });
    }
    maps.push(fitting.toSorted((a, b) => b.steps.length - a.steps.length)[0] ?? rollUpMap(relation));
  }
  return maps;
}
