// What the bodies of AGGMAP and ALLOCMAP have in common.
import type { Dimension } from '../../cube/dimension.ts';
import type { Named } from '../../cube/named.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Place, Source } from '../../errors/place.ts';
import { Cursor } from '../../language/cursor.ts';
import { readStatements, type Statement, sourceOf } from '../../language/reader.ts';
import type { Name, Syntax } from '../../language/syntax.ts';
import type { Definition } from '../../workspace/definition.ts';
import type { Binder } from '../expression/binder.ts';
import type { Session } from '../session.ts';
import { withStatus } from '../status/with-status.ts';

export interface CommonSpecification {
  /** DIMENSION statements: a dimension's status while the map is in use. */
  readonly pins: { readonly dimension: Name; readonly value: Syntax }[];
  measures?: Name;
}

export type StatementReaders<Specification> = Readonly<Record<string, (cursor: Cursor, into: Specification) => void>>;

const COMMON: StatementReaders<CommonSpecification> = {
  DIMENSION(cursor, { pins }) {
    pins.push({ dimension: cursor.name('a dimension'), value: cursor.expression() });
  },
  MEASUREDIM(cursor, into) {
    into.measures = cursor.name('a dimension');
  },
};

export interface SpecificationParser<Specification> {
  (body: Source): Specification;
  /** Returns what adds each statement in turn to a specification. */
  statements(specification?: Specification): (statement: Statement) => void;
}

/** Returns the parser of a kind of body. It parses each body once. */
export function specificationParser<Specification extends CommonSpecification>(
  blank: () => Specification,
  own: StatementReaders<Specification>,
): SpecificationParser<Specification> {
  const parsed = new WeakMap<Source, Specification>();
  const readers = { ...own, ...COMMON } as StatementReaders<Specification>;
  const statements =
    (specification = blank()) =>
    ({ tokens }: Statement): void => {
      const cursor = Cursor.over(tokens);
      readers[cursor.expect(...Object.keys(readers))](cursor, specification);
      cursor.end();
    };
  const parse = (body: Source): Specification => {
    const known = parsed.get(body);
    if (known) return known;
    const specification = blank();
    for (const statement of readStatements(body)) statements(specification)(statement);
    parsed.set(body, specification);
    return specification;
  };
  return Object.assign(parse, { statements });
}

/** An operator's keyword, or else a text expression that holds one. */
export function readOperator(cursor: Cursor, keywords: readonly string[]): Syntax {
  const { source, offset } = cursor.place;
  const value = cursor.accept(...keywords);
  return value ? { kind: 'text', value, source, offset } : cursor.expression();
}

/** A name that was found in a text. */
export function nameFrom(text: string, { source, offset }: Place): Name {
  return { kind: 'name', text, value: text.trim().toUpperCase(), source, offset };
}

/** The name that a property of an object holds. */
export function propertyName(owner: Named, property: string): Name | undefined {
  const text = owner.properties.get(property)?.value;
  return typeof text === 'string'
    ? nameFrom(text, { source: { ...sourceOf(`${property} of ${owner.name}`, text), owner }, offset: 0 })
    : undefined;
}

/** The map that a statement names, or else the variable's default one. */
export function mapFor(
  binder: Binder,
  name: Name | undefined,
  variable: Named,
  type: 'AGGMAP' | 'ALLOCMAP',
): Definition & { body: Source } {
  const named = name ?? propertyName(variable, `$${type}`);
  const map = named && binder.object<Definition>(named, 'aggmap');
  if (!map) {
    throw new DmlError(`${variable.name} has no default map`, {
      fix: `Add USING and a map's name, or give it the property $${type}.`,
    });
  }
  if (map.body && map.mapType === type) return map as Definition & { body: Source };
  const problem = map.mapType ? `holds an ${map.mapType}, not an ${type}` : 'is empty';
  throw new DmlError(`${map.name} ${problem}`, { place: name, fix: `CONSIDER a map, and give it an ${type} block.` });
}

/** Runs `work` with the status that a map's DIMENSION statements set. */
export function withPins<Result>(session: Session, { pins }: CommonSpecification, work: () => Result): Result {
  if (pins.length === 0) return work();
  const { binder } = session;
  const statuses = pins.map(({ dimension: name, value }): [Dimension, Int32Array] => {
    const dimension = binder.dimension(name);
    const slot = binder.member(value, dimension).read() as number;
    if (!(slot >= 0)) throw new DmlError('a DIMENSION statement needs a value', { place: value });
    return [dimension, Int32Array.of(slot)];
  });
  return withStatus(session, new Map(statuses), work);
}
