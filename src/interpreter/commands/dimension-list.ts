import type { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { type Axis, basesOf, type Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Place } from '../../errors/place.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Name } from '../../language/syntax.ts';
import type { Binder } from '../expression/binder.ts';
import type { Session } from '../session.ts';

export function namesIn(list: Cursor): Name[] {
  const names = list.names('a dimension');
  list.end();
  return names;
}

/** `dimension`, `composite`, `composite <bases>` or `SPARSE <bases>`. */
export function parseAxis(cursor: Cursor): (binder: Binder) => Axis {
  if (cursor.peek(1)?.kind === 'angles' && cursor.accept('SPARSE')) {
    const bases = namesIn(cursor.group('angles'));
    return (binder) => binder.session.catalog.sparse(bases.map((base) => binder.dimension(base)));
  }
  const name = cursor.name('a dimension');
  const list = cursor.acceptGroup('angles');
  if (!list) return (binder) => binder.object<Axis>(name, 'dimension', 'composite');
  const bases = list.done ? undefined : namesIn(list);
  return (binder) => {
    const composite = binder.object<Composite>(name, 'composite');
    if (!bases) return composite;
    const given: Dimension[] = bases.map((base) => binder.dimension(base));
    if (given.length === composite.bases.length && given.every((base) => composite.bases.includes(base)))
      return composite;
    throw new DmlError(`${composite.name} is a composite of ${composite.bases.map((base) => base.name).join(', ')}`, {
      place: name,
    });
  };
}

/** As `parseAxis`, where a SPARSE list must be that of some variable: it would otherwise have no tuples. */
export function parseUsedAxis(cursor: Cursor): (binder: Binder) => Axis {
  const { place } = cursor;
  const bind = parseAxis(cursor);
  return (binder) => {
    const axis = bind(binder);
    if (axis.name === '') firstUser(binder.session, axis, place);
    return axis;
  };
}

/** One axis or more, up to any of the keywords. */
export function parseAxisList(cursor: Cursor, ...until: readonly string[]): (binder: Binder) => Axis[] {
  const parsed = [parseAxis(cursor)];
  while (!cursor.done && !cursor.at(...until)) parsed.push(parseAxis(cursor));
  return (binder) => parsed.map((axis) => axis(binder));
}

/** The first dimension that is listed twice. */
export function repeatedIn(dimensions: readonly Dimension[]): Dimension | undefined {
  return dimensions.find((dimension, index) => dimensions.indexOf(dimension) < index);
}

/** `<axis ...>`, if it is there. */
export function parseAxes(cursor: Cursor): (binder: Binder) => Axis[] {
  const { place } = cursor;
  const list = cursor.acceptGroup('angles');
  if (!list || list.done) return () => [];
  const listed = parseAxisList(list);
  return (binder) => {
    const axes = listed(binder);
    const twice = repeatedIn(axes.flatMap(basesOf));
    if (twice)
      throw new DmlError(`${twice.name} is listed twice`, {
        place,
        fix: 'To use it twice, define an alias: DEFINE other DIMENSION ALIASOF ...',
      });
    return axes;
  };
}

/** The first variable over the composite of a SPARSE list. Without one, there is no such composite. */
export function firstUser({ catalog }: Session, composite: Axis, place: Place): Variable {
  const user = catalog.variables.find(({ axes }) => axes.includes(composite));
  if (user) return user;
  throw new DmlError('no object is defined over SPARSE with these dimensions, in this order', { place });
}
