// LIMIT BASEDIMS: from the combinations that a composite, a conjoint or a concat has, to the values of its bases.
import { Composite } from '../../cube/composite.ts';
import { Dimension } from '../../cube/dimension.ts';
import { distinct, within } from '../../cube/slot-lists.ts';
import { type Course, Space } from '../../cube/space.ts';
import { type Axis, Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Name } from '../../language/syntax.ts';
import type { Binder } from '../expression/binder.ts';
import { tabulate } from '../expression/evaluate.ts';
import type { Expr } from '../expression/expr.ts';
import { dimensionExpr, qualify, variableExpr } from '../expression/references.ts';
import { relatedValue } from '../expression/related.ts';
import { chosenFrom } from './choice.ts';
import { whereTrue } from './criterion.ts';
import { bindSelection } from './selection.ts';
import { moreTerms, type Term } from './terms.ts';
import { fixedList, namedDimension, statusList, type ValueList } from './value-list.ts';

function basesBelow({ needs }: Axis): Dimension[] {
  return needs.filter((base) => base instanceof Dimension).flatMap((base) => [base, ...basesBelow(base)]);
}

/** The tuples that a selection picks: all, those where a condition holds, or those with some values of one base. */
function chosenTuples(binder: Binder, composite: Composite, terms: readonly Term[], inStatus: boolean): Course {
  const [first, ...rest] = terms;
  const syntax = first?.kind === 'value' ? first.syntax : undefined;
  const base = syntax && namedDimension(binder, syntax);
  const isBase = base !== undefined && composite.bases.includes(base);
  const condition = syntax && !base && rest.length === 0 ? binder.boolean(syntax) : undefined;
  if (first && !isBase && !condition && !(first.kind === 'ALL' && rest.length === 0)) {
    throw new DmlError(
      `${composite.name} is a composite: select by ALL, a condition, or one of its bases and its values`,
    );
  }
  const cover = (dimension: Dimension): Int32Array => {
    const open = inStatus ? dimension.status : dimension.members.order;
    if (dimension !== base) return open;
    return within(
      base,
      chosenFrom(base, bindSelection(binder, statusList(base), rest.length > 0 ? rest : terms)),
      open,
    );
  };
  const space = Space.of(composite.bases, cover, [composite]);
  const [{ dimensions, slots }] = space.courses;
  if (!condition) return { dimensions, slots };
  const truths = tabulate(binder.session, condition, space);
  return { dimensions, slots: slots.map((column) => whereTrue(column, truths)) };
}

function chosenValues(binder: Binder, dimension: Dimension, terms: readonly Term[], inStatus: boolean): Course {
  const { status, members } = dimension;
  const choice = terms.length > 0 ? bindSelection(binder, statusList(dimension), terms) : undefined;
  const chosen = choice?.choose(inStatus ? status : members.order, status) ?? status;
  return { dimensions: [dimension], slots: [inStatus ? within(dimension, chosen, status) : chosen] };
}

/** Reads what follows LIMIT BASEDIMS, and returns what gives each list with its new values. */
export function parseBaseDimensions(cursor: Cursor): (binder: Binder) => [ValueList, Int32Array][] {
  const group = cursor.acceptGroup('angles');
  const names = (group ?? (cursor.at('TO') ? undefined : cursor))?.names('a dimension', 'TO');
  group?.end();
  cursor.expect('TO');
  const name = cursor.name('a composite, a conjoint or a concat');
  const keeps = cursor.accept('KEEP') !== undefined;
  const terms = moreTerms(cursor, []);
  return (binder) => {
    const { session } = binder;
    const owner = binder.object<Axis>(name, 'composite', 'dimension');
    const bases = basesBelow(owner);
    if (bases.length === 0) throw new DmlError(`${owner.name} has no base dimensions`, { place: name });
    const inStatus = keeps || terms.length === 0;
    const course =
      owner instanceof Composite
        ? chosenTuples(binder, owner, terms, inStatus)
        : chosenValues(binder, owner, terms, inStatus);

    function baseExpr(base: Dimension, place: Name): Expr {
      if (course.dimensions.includes(base)) return dimensionExpr(base);
      const from = course.dimensions.find((dimension) => basesBelow(dimension).includes(base));
      const related = from && relatedValue(session, from, base);
      if (!related) throw new DmlError(`${base.name} is not a base dimension of ${owner.name}`, { place });
      return related;
    }

    function targetOf(listed: Name): [ValueList, Expr] {
      const object = binder.object(listed, 'dimension', 'valueset', 'relation');
      if (!(object instanceof Variable)) {
        const list = fixedList(binder, listed);
        return [list, baseExpr(list.dimension, listed)];
      }
      const own = object.dimensions.filter((dimension) => dimension === owner || bases.includes(dimension));
      if (own.length === 0) throw new DmlError(`${object.name} has no dimension of ${owner.name}`, { place: listed });
      const value = qualify(
        variableExpr(object),
        own.map((base) => [base, baseExpr(base, listed)]),
      );
      return [statusList(object.type.dimension as Dimension), value];
    }

    const targets =
      names?.map(targetOf) ?? bases.map((base): [ValueList, Expr] => [statusList(base), baseExpr(base, name)]);
    return targets.map(([list, value]) => {
      const { dimension } = list;
      const found = distinct(dimension, [tabulate(session, value, new Space([course])) as Float64Array]);
      return [list, within(dimension, keeps ? dimension.status : dimension.members.order, found)];
    });
  };
}
