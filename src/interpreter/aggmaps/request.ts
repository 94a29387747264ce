// The clauses that the AGGREGATE command and the AGGREGATE function share, and the properties that stand in for them.

import type { Named } from '../../cube/named.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { acceptClauses } from '../../language/clauses.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Name } from '../../language/syntax.ts';
import type { Definition } from '../../workspace/definition.ts';
import { convert } from '../expression/convert.ts';
import type { Session } from '../session.ts';
import type { Aggregating } from './aggregate.ts';
import { type AggregationSpecification, parseAggregation } from './aggregation-specification.ts';
import { gathered } from './detail.ts';
import { namedBy } from './operands.ts';
import { mapFor, propertyName } from './specification.ts';

/** The models that AGGMAP ADD has put at the end of maps. They are not saved. */
export class AddedModels {
  private readonly models = new Map<Named, readonly Name[]>();

  constructor(private readonly session: Session) {}

  of(map: Named): readonly Name[] {
    return this.models.get(map) ?? [];
  }

  change(map: Named, model: Name, adds: boolean): void {
    const rest = this.of(map).filter(({ value }) => value !== model.value);
    if (!adds && rest.length === this.of(map).length)
      throw new DmlError(`${model.value} has not been added to ${map.name}`, { place: model });
    let other: readonly Name[] = adds ? [...rest, model] : rest;
    this.session.journal.apply(() => {
      const held = this.of(map);
      this.models.set(map, other);
      other = held;
      this.session.catalog.touch();
    });
  }
}

function specificationOf(
  session: Session,
  map: Definition & { body: NonNullable<Definition['body']> },
): AggregationSpecification {
  const written = parseAggregation(map.body);
  const added = session.state(AddedModels).of(map);
  return added.length === 0
    ? written
    : { ...written, steps: [...written.steps, ...added.map((model) => ({ model, isStored: false }))] };
}

export interface RequestClauses {
  using?: Name;
  from?: Name;
  fromVar?: Name;
  counters?: Name[];
  recomputes?: boolean;
}

export function bindRequest(session: Session, variable: Variable, clauses: RequestClauses, index = 0): Aggregating {
  const { binder } = session;
  const given = clauses.from ?? clauses.fromVar;
  const from = given ? clauses.from : propertyName(variable, '$AGGREGATE_FROM');
  const fromVar = given ? clauses.fromVar : propertyName(variable, '$AGGREGATE_FROMVAR');
  const counter = clauses.counters?.[index] ?? propertyName(variable, '$COUNTVAR');
  const map = specificationOf(session, mapFor(binder, clauses.using, variable, 'AGGMAP'));
  const [first] = map.details;
  const detail = from
    ? first
      ? binder.bind(from)
      : binder.as(from, variable.type)
    : fromVar && namedBy(session, binder.text(fromVar), variable.type, fromVar);
  if (first && !detail) {
    throw new DmlError(`the map gathers detail along ${first.dimension.value}, so AGGREGATE needs FROM`, {
      place: clauses.using,
    });
  }
  const leaves =
    detail && map.details.reduce((expr, statement) => gathered(session, variable, expr, statement), detail);
  return {
    variable,
    map,
    from: leaves && convert(session, leaves, variable.type, from),
    counter: counter && binder.object<Variable>(counter, 'variable'),
  };
}

const KEYWORDS = ['USING', 'FROM', 'FROMVAR', 'FORCEORDER', 'FORCECALC', 'FUNCDATA', 'COUNTVAR'];

export function readRequest(
  cursor: Cursor,
  isFunction: boolean,
): RequestClauses & { bind(session: Session): Aggregating[] } {
  const names = isFunction ? [cursor.name('a variable')] : cursor.names('a variable', ...KEYWORDS);
  cursor.acceptGroup('parentheses')?.refuse(['PARTITION'], 'is not supported: variables have no partitions');
  const clauses: RequestClauses = {};
  const { place } = cursor;
  acceptClauses(cursor, {
    USING: () => Object.assign(clauses, { using: cursor.name('an aggmap') }),
    FROM: () => Object.assign(clauses, { from: cursor.name('a variable') }),
    FROMVAR: () => Object.assign(clauses, { fromVar: cursor.name('a text variable') }),
    COUNTVAR: () => Object.assign(clauses, { counters: cursor.names('a variable', ...KEYWORDS) }),
    FORCEORDER() {},
    ...(isFunction ? { FORCECALC: () => Object.assign(clauses, { recomputes: true }) } : { FUNCDATA() {} }),
  });
  if (clauses.from && clauses.fromVar) throw new DmlError('FROM and FROMVAR exclude each other', { place });
  if (clauses.counters && clauses.counters.length !== names.length)
    throw new DmlError('COUNTVAR needs one variable for each that is aggregated', { place });
  const bind = (session: Session): Aggregating[] =>
    names.map((name, index) => bindRequest(session, session.binder.object<Variable>(name, 'variable'), clauses, index));
  return { ...clauses, bind };
}
