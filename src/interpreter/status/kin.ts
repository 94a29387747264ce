// Selecting by a parent relation: CHILDREN, ANCESTORS, HIERARCHY and their kin.

import type { Dimension } from '../../cube/dimension.ts';
import { type Hierarchy, hierarchyDimension, hierarchyOf } from '../../cube/hierarchy.ts';
import { drillDown, generation, lineage, siblings } from '../../cube/relatives.ts';
import { united } from '../../cube/slot-lists.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Place } from '../../errors/place.ts';
import { readStatements, sourceOf } from '../../language/reader.ts';
import type { Syntax } from '../../language/syntax.ts';
import { variableExpr } from '../expression/references.ts';
import { requiredText } from '../expression/required-text.ts';
import { Loops } from '../programs/loops.ts';
import type { Session } from '../session.ts';
import { compileStatement, runAs } from '../statement.ts';
import { bindCount, type Choice, inputsOf, type Subject } from './choice.ts';
import { bindQualified, slicesOf } from './relations.ts';
import type { FamilyTerm } from './terms.ts';

/** The dimension of a parent relation, which must have the values of `dimension`. */
export function parentedDimension(relation: Variable, dimension: Dimension, place: Place): Dimension {
  const own = hierarchyDimension(relation);
  if (own.members === dimension.members) return own;
  throw new DmlError(`${relation.name} is a hierarchy of ${own.name}, not of ${dimension.name}`, { place });
}

/** Runs statements with a group of children in status, and gives the status that they leave. */
function arranger(session: Session, dimension: Dimension, text: Syntax): (children: Int32Array) => Int32Array {
  const source = sourceOf('RUN', requiredText(session, text, 'the statement of RUN'));
  const steps = Array.from(readStatements(source), (statement) => {
    const action = runAs(session, statement, () => compileStatement(session.vocabulary, statement));
    return () => runAs(session, statement, action);
  });
  return (children) => {
    const { limited } = dimension;
    const hold = session.state(Loops).keep([dimension]);
    try {
      dimension.limit(children);
      for (const step of steps) step();
      return dimension.status;
    } finally {
      dimension.limit(limited);
      hold.leave();
    }
  };
}

export function bindFamily(subject: Subject, { word, flags, settings, relation: syntax }: FamilyTerm): Choice {
  const { binder, dimension } = subject;
  const { relation, covers } = bindQualified(subject, syntax);
  const own = parentedDimension(relation, dimension, syntax.reference);
  if (syntax.values.length > 0 && covers.has(own)) {
    throw new DmlError(`the values of ${own.name} to start from are given twice`, { place: syntax.reference });
  }
  const origins = syntax.values.length > 0 ? subject.select(syntax.values, dimension, subject.naming) : covers.get(own);
  const slices = slicesOf(
    subject,
    relation.dimensions.filter((other) => other !== own),
    covers,
  );
  const distance = settings.DISTANCE && bindCount(binder, settings.DISTANCE, 'DISTANCE', Number.NEGATIVE_INFINITY);
  const skip = settings.SKIP && bindCount(binder, settings.SKIP, 'SKIP');
  const depth = settings.DEPTH && bindCount(binder, settings.DEPTH, 'DEPTH');

  function relatives(hierarchy: Hierarchy, slots: Int32Array): Int32Array {
    switch (word) {
      case 'PARENTS':
        return generation(hierarchy, slots, -1);
      case 'CHILDREN':
        return generation(hierarchy, slots, 1);
      case 'SIBLINGS':
        return siblings(hierarchy, slots);
      case 'ANCESTORS':
        return distance ? generation(hierarchy, slots, -distance.value()) : lineage(hierarchy, slots, 'up');
      case 'DESCENDANTS':
        return distance ? generation(hierarchy, slots, distance.value()) : lineage(hierarchy, slots, 'down');
      case 'TOPANCESTORS':
      case 'TOPANC':
        return lineage(hierarchy, slots, 'up').filter((slot) => hierarchy.parents[slot] < 0);
      case 'BOTTOMDESCENDANTS':
      case 'BOTTOMDESC':
        return lineage(hierarchy, slots, 'down').filter((slot) => hierarchy.isLeaf(slot));
      case 'HIERARCHY':
        return drillDown(hierarchy, slots, {
          inverted: flags.includes('INVERTED'),
          withOrigins: !flags.includes('NOORIGIN'),
          skip: skip?.value() ?? 0,
          depth: depth?.value() ?? Number.POSITIVE_INFINITY,
          arrange: settings.RUN && arranger(binder.session, dimension, settings.RUN),
        });
    }
  }

  const choose = (_: Int32Array, list: Int32Array): Int32Array => {
    const slots = origins?.choose(dimension.members.order, list) ?? list;
    return united(
      dimension,
      slices.each(() => relatives(hierarchyOf(relation), slots)),
    );
  };
  const reads = { dimensions: [], parts: [variableExpr(relation)] };
  return {
    ...inputsOf([origins, slices, distance, skip, depth, reads]),
    choose,
  };
}
