// The choices of OBJ that take no argument of their own. A fact that does not apply to an object is undefined.

import { Composite } from '../../cube/composite.ts';
import { Concat } from '../../cube/concat.ts';
import { Conjoint } from '../../cube/conjoint.ts';
import { Dimension } from '../../cube/dimension.ts';
import type { Named } from '../../cube/named.ts';
import { namesOf } from '../../cube/named.ts';
import { allValues } from '../../cube/space.ts';
import { Surrogate } from '../../cube/surrogate.ts';
import { TimeDimension } from '../../cube/time-dimension.ts';
import { BOOLEAN, type DataType, INTEGER, LONGINTEGER, SHORTDECIMAL, TEXT } from '../../cube/types.ts';
import { Valueset } from '../../cube/valueset.ts';
import { type Axis, Variable } from '../../cube/variable.ts';
import { product } from '../../kernels/lanes.ts';
import { Definition } from '../../workspace/definition.ts';
import { axisText, declaredWidth, isHidden, periodText, visibleDefinition } from '../commands/definition-text.ts';
import type { Answer } from '../expression/answer.ts';
import type { Session } from '../session.ts';
import { Pushed } from '../status/push.ts';

export interface Fact {
  readonly type: DataType;
  of(object: Named, session: Session): Answer;
}

export function dataName(type: DataType): string {
  return type.dimension?.name ?? (type.name === SHORTDECIMAL.name ? 'SHORT' : type.name);
}

function basesIn(object: Named): readonly Dimension[] | undefined {
  return object instanceof Composite || object instanceof Concat || object instanceof Conjoint
    ? object.bases
    : undefined;
}

/** The type of the values that an object holds or gives. */
function typeOf(object: Named): DataType | undefined {
  if (object instanceof Dimension) return object.keyType;
  if (object instanceof Valueset) return object.dimension.type;
  return object instanceof Variable || object instanceof Surrogate || object instanceof Definition
    ? object.type
    : undefined;
}

/** The list in its definition. */
function axesOf(object: Named): readonly Axis[] {
  if (object instanceof Variable) return object.axes;
  if (object instanceof Surrogate) return [object.dimension];
  return object instanceof Valueset || object instanceof Definition ? object.dimensions : (basesIn(object) ?? []);
}

function dimensionsIn(object: Named): readonly Named[] {
  return object instanceof Dimension ? [object] : object instanceof Variable ? object.dimensions : axesOf(object);
}

function sizeOf(object: Named): number {
  if (object instanceof Composite) return object.course(object.bases.map(allValues), true).tuples.length;
  return object instanceof Dimension ? object.size : 0;
}

function cellCount(object: Named): number | undefined {
  if (object instanceof Dimension || object instanceof Composite) return sizeOf(object);
  if (object instanceof Valueset) return object.status.length;
  return object instanceof Variable || object instanceof Surrogate ? product(axesOf(object).map(sizeOf)) : undefined;
}

function dimensionType(object: Named): string | undefined {
  if (basesIn(object))
    return object instanceof Concat ? 'CONCAT' : object instanceof Conjoint ? 'CONJOINT' : 'COMPOSITE';
  if (!(object instanceof Dimension)) return undefined;
  return object.origin instanceof TimeDimension ? object.origin.periods.unit : object.keyType.name;
}

function dataOf(object: Named): Answer {
  const [bases, type] = [basesIn(object), typeOf(object)];
  return bases ? namesOf(bases) : (dimensionType(object) ?? (type && dataName(type)));
}

const text = (of: Fact['of']): Fact => ({ type: TEXT, of });
const truth = (of: Fact['of']): Fact => ({ type: BOOLEAN, of });
const count = (of: Fact['of']): Fact => ({ type: INTEGER, of });
const body = (kind: string): Fact =>
  text((object) => (object.kind === kind && !isHidden(object) ? (object as Definition).body?.text : undefined));
const ofDimension =
  (of: (dimension: Dimension, session: Session) => Answer): Fact['of'] =>
  (object, session) =>
    object instanceof Dimension ? of(object, session) : undefined;

export const FACTS: Readonly<Record<string, Fact>> = {
  TYPE: text(({ kind }) => kind.toUpperCase()),
  DATA: text(dataOf),
  DEFINE: text((object) => visibleDefinition(object, false).slice(`DEFINE ${object.name} `.length)),
  LD: text(({ description }) => description),
  AW: text((object, { catalog }) => catalog.homeOf(object)?.name),
  AWLIST: text(({ name }, { catalog }) =>
    catalog.workspaces.filter(({ objects }) => objects.has(name)).map((home) => home.name),
  ),
  CLASS: text(({ temporary }) => (temporary ? 'TEMPORARY' : '')),
  // A body is compiled when it is needed, so none waits for COMPILE.
  ISCOMPILED: truth((object) => (object instanceof Definition ? object.body !== undefined : undefined)),
  SESSION: truth(({ sessionOnly }) => sessionOnly),
  PROPERTYLIST: text(({ properties }) => [...properties.keys()].sort()),

  FORMULA: body('formula'),
  PROGRAM: body('program'),
  MODEL: body('model'),
  AGGMAP: body('aggmap'),
  HIDDEN: truth((object) => (object.kind === 'program' || object.kind === 'model' ? isHidden(object) : undefined)),

  DIMS: text((object) => namesOf(dimensionsIn(object))),
  NUMDIMS: count((object) => dimensionsIn(object).length),
  DFNDIMS: text((object) => axesOf(object).map((axis) => axis.name || axisText(axis))),
  NUMDFNDIMS: count((object) => axesOf(object).length),
  SPARSE: text((object) =>
    axesOf(object).flatMap((axis) => (axis instanceof Composite ? axis.name || axisText(axis) : [])),
  ),
  SHAREMAP: truth((object, { catalog }) => {
    const composites = axesOf(object).filter((axis) => axis instanceof Composite);
    if (composites.length === 0) return undefined;
    return catalog.variables.some((other) => other !== object && composites.some((one) => other.axes.includes(one)));
  }),
  NUMVALS: { type: LONGINTEGER, of: cellCount },
  NUMCELLS: { type: LONGINTEGER, of: (object) => (object instanceof Variable ? cellCount(object) : undefined) },
  PRECISION: count((object) => typeOf(object)?.precision),
  SCALE: count((object) => (typeOf(object)?.precision ? typeOf(object)?.scale : undefined)),
  WIDTH: count((object) => declaredWidth(typeOf(object) ?? TEXT)),

  DIMTYPE: text(dimensionType),
  DIMMAX: count(sizeOf),
  VALCOUNT: count(sizeOf),
  PHYSMAX: count((object) =>
    object instanceof Dimension || object instanceof Composite ? object.slotCount : undefined,
  ),
  INORDER: truth((object) => {
    const dimensions = dimensionsIn(object) as readonly Dimension[];
    return dimensions.every(({ members }) =>
      members.order.every((slot, at, order) => at === 0 || order[at - 1] < slot),
    );
  }),
  UNIQUE: truth(ofDimension((dimension) => dimension instanceof Concat && dimension.unique)),
  ALIASOF: text(ofDimension((dimension) => (dimension.origin === dimension ? undefined : dimension.origin.name))),
  ALIASLIST: text(ofDimension(({ aliases }) => namesOf([...aliases].filter(({ removed }) => !removed)))),
  SURROGATELIST: text((object, { catalog }) => {
    const dimension = object instanceof Surrogate ? object.dimension : object;
    return namesOf(catalog.objects.filter((other) => other instanceof Surrogate && other.dimension === dimension));
  }),
  PERIOD: text(ofDimension(({ origin }) => (origin instanceof TimeDimension ? periodText(origin.periods) : undefined))),
  VNF: text(ofDimension(({ origin }) => (origin instanceof TimeDimension ? origin.vnf : undefined))),
  PUSHCOUNT: count((object, session) => session.state(Pushed).countOf(object)),
  ISCOMPRESSED: truth(() => false),
};

/** The choices about what no object here has: partitions, permits and triggers. The answer is always NA. */
export const ABSENT = 'PARTBY PARTMETH PARTNAMES ACQUIREDPARTITIONS PMTMAINTAIN PMTPERMIT PMTREAD PMTWRITE TRIGGER';

/** The choices that describe Oracle's own storage, compiler and versions. */
export const UNSUPPORTED =
  'ACQUIRED AGGMAPLIST BTREE CACHECOUNT CACHEEMPTY CHANGED CHANGEDPAGES DFNCHANGED DISKSIZE HASAGGCOUNT HASCACHE HASH HASHSIZE INDEXSIZE ISLATEST ISSOLVED KVSIZE LATESTVER NACACHECOUNT NACACHEEMPTY NAPAGES NOHASH NUMDELS NUMSEGS OWNSPACE PARTDIMS PARTITION PARTRANGE PROPCHANGED RSSIZE SEGWIDTH UPDATED VALSIZE VERSION';
