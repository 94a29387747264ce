// An object's definition as the file's catalog holds it: plain data, in which another object is its index. Objects come
// after those that they need.
import { LATEST_DAY } from '../../cube/calendar.ts';
import { Composite } from '../../cube/composite.ts';
import { Concat } from '../../cube/concat.ts';
import { Conjoint } from '../../cube/conjoint.ts';
import { Dimension } from '../../cube/dimension.ts';
import { AliasDimension, IntegerDimension, NumberDimension } from '../../cube/dimension-kinds.ts';
import type { Named, Resources } from '../../cube/named.ts';
import { countsMonths, type PeriodKind, TIME_UNITS } from '../../cube/periods.ts';
import { Surrogate } from '../../cube/surrogate.ts';
import { TimeDimension, type TimeResources } from '../../cube/time-dimension.ts';
import { type DataType, DECIMAL, exactNumber, NA_TYPE, NAMED_TYPES, withWidth } from '../../cube/types.ts';
import { Valueset } from '../../cube/valueset.ts';
import { type Axis, Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { dependenciesOf, type Workspace } from '../catalog.ts';
import { Definition } from '../definition.ts';
import { fromStored, type Stored, toStored } from './cells.ts';
import { Damage } from './frames.ts';
import { checkCells } from './soundness.ts';

export type FileResources = Resources & TimeResources;

interface TypeEntry {
  readonly name: string;
  readonly precision?: number;
  readonly scale?: number;
  readonly width?: number;
  readonly dimension?: number;
}

type Shape =
  | { kind: 'dimension' | 'integer dimension'; type: TypeEntry }
  | { kind: 'time dimension'; periods: PeriodKind; vnf?: string }
  | { kind: 'alias'; base: number }
  | { kind: 'concat'; bases: number[]; unique: boolean; reordered: boolean }
  | { kind: 'conjoint' | 'composite'; bases: number[] }
  | { kind: 'surrogate'; dimension: number; type: TypeEntry }
  | { kind: 'variable' | 'relation'; type: TypeEntry; axes: number[]; preferred?: true }
  | { kind: 'valueset'; dimension: number; dimensions: number[] }
  | {
      kind: Definition['kind'];
      type?: TypeEntry;
      dimensions: number[];
      mapType?: Definition['mapType'];
      body?: { text: Stored; file: string; line: number };
    };

export type Entry = Shape & {
  name: string;
  temporary?: true;
  description?: Stored;
  properties?: { name: Stored; type: TypeEntry; value: Stored }[];
};

export interface CatalogEntry {
  readonly objects: Entry[];
  /** The objects that have names, in order of definition, and in the order in which they are shown. */
  readonly defined: number[];
  readonly listed: number[];
}

/** The objects to save, each after those that it needs. That takes in the composites of SPARSE lists. */
export function inOrderOfNeed(workspace: Workspace): Named[] {
  return dependenciesOf([...workspace.objects.values()].filter(({ sessionOnly }) => !sessionOnly));
}

export function catalogEntry(workspace: Workspace, objects: readonly Named[]): CatalogEntry {
  const indexes = new Map(objects.map((object, index) => [object, index]));
  const [defined, listed] = [[...workspace.objects.values()], workspace.listed].map((list) =>
    list.flatMap((object) => indexes.get(object) ?? []),
  );
  const entries = objects.map((object) => entryOf(object, (other) => indexes.get(other) as number));
  return { objects: entries, defined, listed };
}

/** msgpack has no word for undefined. */
function present<Fields extends object>(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;
}

function typeEntry(type: DataType, indexOf: (object: Named) => number): TypeEntry {
  const { name, precision, scale, width, dimension } = type;
  return present({
    name,
    precision,
    scale: name === 'NUMBER' ? scale : undefined,
    width,
    dimension: dimension && indexOf(dimension),
  });
}

function entryOf(object: Named, indexOf: (object: Named) => number): Entry {
  const { name, description, temporary } = object;
  const properties = Array.from(object.properties, ([key, { type, value }]) => {
    return { name: toStored(key), type: typeEntry(type, indexOf), value: toStored(value) };
  });
  return present({
    name,
    ...shapeOf(object, indexOf),
    temporary: temporary || undefined,
    description: description === undefined ? undefined : toStored(description),
    properties: properties.length > 0 ? properties : undefined,
  });
}

function shapeOf(object: Named, indexOf: (object: Named) => number): Shape {
  const typed = (type: DataType): TypeEntry => typeEntry(type, indexOf);
  if (object instanceof Variable) {
    const { kind, type, axes, preferred } = object;
    return { kind, type: typed(type), axes: axes.map(indexOf), preferred: preferred || undefined };
  }
  if (object instanceof Definition) {
    const { kind, type, dimensions, mapType, body } = object;
    const text = body && { text: toStored(body.text), file: body.name, line: body.firstLine };
    return { kind, type: type && typed(type), dimensions: dimensions.map(indexOf), mapType, body: text };
  }
  if (object instanceof Valueset) {
    return { kind: 'valueset', dimension: indexOf(object.dimension), dimensions: object.dimensions.map(indexOf) };
  }
  if (object instanceof Surrogate) {
    return { kind: 'surrogate', dimension: indexOf(object.dimension), type: typed(object.type) };
  }
  if (object instanceof Composite) return { kind: 'composite', bases: object.bases.map(indexOf) };
  if (object instanceof Conjoint) return { kind: 'conjoint', bases: object.bases.map(indexOf) };
  if (object instanceof Concat) {
    return { kind: 'concat', bases: object.bases.map(indexOf), unique: object.unique, reordered: object.reordered };
  }
  if (object instanceof AliasDimension) return { kind: 'alias', base: indexOf(object.base) };
  if (object instanceof TimeDimension) return { kind: 'time dimension', periods: object.periods, vnf: object.vnf };
  if (object instanceof Dimension) {
    return {
      kind: object instanceof IntegerDimension ? 'integer dimension' : 'dimension',
      type: typed(object.keyType),
    };
  }
  throw new DmlError(`${object.name} cannot be saved: the file format has no ${object.kind}`);
}

/** Makes the object of an entry, with no values or data. `earlier` holds the objects of the entries before it. */
export function objectOf(entry: Entry, earlier: readonly Named[], resources: FileResources): Named {
  if (typeof entry.name !== 'string') throw new Damage('its catalog has an object with no name');
  const object = shaped(entry, earlier, resources);
  object.temporary = entry.temporary === true;
  if (entry.description !== undefined) object.description = textIn(entry.description);
  object.properties = new Map(
    entry.properties?.map(({ name, type, value }) => {
      const own = typeOf(type, earlier);
      return [textIn(name), { type: own, value: checkCells([fromStored(value)], own.dimension ? DECIMAL : own)[0] }];
    }),
  );
  return object;
}

function textIn(stored: Stored): string {
  const text = fromStored(stored);
  if (typeof text !== 'string') throw new Damage('its catalog has no text where one belongs');
  return text;
}

function dimensionAt(earlier: readonly Named[], index: number): Dimension {
  const object = earlier[index];
  if (object instanceof Dimension) return object;
  throw new Damage('its catalog refers to a dimension that it does not have');
}

function typeOf({ name, precision, scale, width, dimension }: TypeEntry, earlier: readonly Named[]): DataType {
  if (dimension !== undefined) return dimensionAt(earlier, dimension).type;
  const type = name === NA_TYPE.name ? NA_TYPE : NAMED_TYPES.get(name);
  try {
    if (precision !== undefined) return exactNumber(precision, Number(scale));
    if (type && scale !== undefined) return { ...type, scale: exactNumber(1, scale).scale };
    if (type) return width === undefined || width === type.width ? type : withWidth(type, width);
  } catch (error) {
    if (!(error instanceof DmlError)) throw error;
  }
  throw new Damage('its catalog has an unknown type');
}

function periodsOf({ unit, multiple, phase }: PeriodKind): PeriodKind {
  const fits = countsMonths({ unit, multiple, phase }) ? phase >= 0 && phase < 12 : Math.abs(phase) < 2 * LATEST_DAY;
  if (
    TIME_UNITS.includes(unit) &&
    Number.isInteger(multiple) &&
    multiple > 0 &&
    multiple <= 52 &&
    Number.isInteger(phase) &&
    fits
  ) {
    return { unit, multiple, phase };
  }
  throw new Damage('its catalog has an unknown kind of period');
}

function shaped(entry: Entry, earlier: readonly Named[], resources: FileResources): Named {
  const { name } = entry;
  const { journal } = resources;
  const dimension = (index: number): Dimension => dimensionAt(earlier, index);
  switch (entry.kind) {
    case 'dimension': {
      const type = typeOf(entry.type, earlier);
      return new (type.kind === 'text' ? Dimension : NumberDimension)(name, type, journal);
    }
    case 'integer dimension':
      return new IntegerDimension(name, journal);
    case 'time dimension':
      return Object.assign(new TimeDimension(name, periodsOf(entry.periods), resources), {
        vnf: entry.vnf === undefined ? undefined : textIn(entry.vnf),
      });
    case 'alias':
      return new AliasDimension(name, dimension(entry.base), journal);
    case 'concat': {
      const { unique, reordered } = entry;
      return Object.assign(new Concat(name, journal), { bases: entry.bases.map(dimension), unique, reordered });
    }
    case 'conjoint':
      return new Conjoint(name, entry.bases.map(dimension), journal);
    case 'composite':
      return new Composite(name, entry.bases.map(dimension), journal);
    case 'surrogate':
      return new Surrogate(name, dimension(entry.dimension), typeOf(entry.type, earlier), resources);
    case 'valueset':
      return new Valueset(name, dimension(entry.dimension), entry.dimensions.map(dimension), journal);
    case 'variable':
    case 'relation': {
      const axes = entry.axes.map((at): Axis => (earlier[at] instanceof Composite ? earlier[at] : dimension(at)));
      const variable = new Variable(name, typeOf(entry.type, earlier), axes, resources);
      return Object.assign(variable, { preferred: entry.preferred === true });
    }
    case 'formula':
    case 'program':
    case 'model':
    case 'aggmap': {
      const { kind, type, body, mapType } = entry;
      const definition = new Definition(
        name,
        kind,
        type === undefined ? type : typeOf(type, earlier),
        entry.dimensions.map(dimension),
      );
      const source =
        body === undefined ? body : { name: textIn(body.file), text: textIn(body.text), firstLine: body.line | 0 };
      return Object.assign(definition, { body: source, mapType });
    }
    default:
      throw new Damage('its catalog has an unknown kind of object');
  }
}
