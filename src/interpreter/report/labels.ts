// What a GROUP, DOWN or ACROSS phrase loops over, and what it prints for each step.

import { Composite } from '../../cube/composite.ts';
import { Conjoint } from '../../cube/conjoint.ts';
import { Dimension } from '../../cube/dimension.ts';
import { sameInAnyOrder, sameItems } from '../../cube/lists.ts';
import { type Course, inStatus, Space } from '../../cube/space.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Place } from '../../errors/place.ts';
import type { Syntax } from '../../language/syntax.ts';
import type { Binder } from '../expression/binder.ts';
import { compute, dimensionsOf, type Expr } from '../expression/expr.ts';
import { dimensionExpr } from '../expression/references.ts';
import { type Attribute, bindAttributes, type Styling } from './attributes.ts';
import type { Labels, ValueItem } from './syntax.ts';

export interface Label {
  readonly title: () => string;
  readonly expr: Expr;
  readonly styling: Styling;
}

export interface Phrase {
  /** Fastest first. */
  readonly dimensions: readonly Dimension[];
  /** Only its tuples are looped over. */
  readonly composite?: Composite;
  readonly labels: readonly Label[];
}

/** An expression as a heading: in capitals, except between quotes. */
export function titleOf(text: string): string {
  return text.replace(/'(?:[^'\\]|\\.)*'|[^']+/g, (part) => (part[0] === "'" ? part : part.toUpperCase()));
}

export function bindTitle(binder: Binder, heading: Syntax | undefined, otherwise: string): () => string {
  const expr = heading && binder.text(heading);
  return () => {
    const text = expr?.read();
    return typeof text === 'string' ? text : otherwise;
  };
}

/** The dimension or composite that an item names, if it does nothing else. */
export function axisNamed(binder: Binder, syntax: Syntax | undefined): Dimension | Composite | undefined {
  const object = syntax?.kind === 'name' && !binder.scope?.(syntax) && binder.session.catalog.find(syntax.value);
  return object instanceof Dimension || object instanceof Composite ? object : undefined;
}

/** The composite in `KEY(composite, base)`. */
function keyedComposite(binder: Binder, { syntax }: ValueItem): Composite | undefined {
  const first = syntax?.kind === 'call' && syntax.name.value === 'KEY' ? syntax.args.items[0] : undefined;
  const object = first?.kind === 'name' && binder.session.catalog.find(first.value);
  return object instanceof Composite ? object : undefined;
}

function baseValues(conjoint: Conjoint): Expr[] {
  return conjoint.bases.map(({ type }, base) => {
    return compute(type, [dimensionExpr(conjoint)], (slot: number) => conjoint.baseSlot(slot, base));
  });
}

export function axisPhrase(
  binder: Binder,
  axis: Dimension | Composite,
  attributes: readonly Attribute[] = [],
  heading?: Syntax,
): Phrase {
  const composite = axis instanceof Composite ? axis : undefined;
  const dimensions = composite?.bases ?? [axis as Dimension];
  const styling = bindAttributes(binder, attributes);
  const exprs = axis instanceof Conjoint ? baseValues(axis) : dimensions.map(dimensionExpr);
  const labels = exprs.map((expr, index) => {
    const { name } = expr.type.dimension as Dimension;
    return { title: bindTitle(binder, index === 0 ? heading : undefined, name), expr, styling };
  });
  return { dimensions, composite, labels };
}

/** The composite that a SPARSE list stands for: its own if a variable has that, or else the one with those bases. */
function compositeFor({ session }: Binder, listed: Composite, place: Place): Composite {
  const { objects, variables } = session.catalog;
  const known = new Set([...variables.flatMap(({ axes }) => axes), ...objects]);
  if (known.has(listed)) return listed;
  const { bases } = listed;
  const alike = [...known]
    .filter((object) => object instanceof Composite)
    .filter((other) => sameInAnyOrder(other.bases, bases));
  const inOrder = alike.filter((other) => sameItems(other.bases, bases));
  const found = inOrder.length > 0 ? inOrder : alike;
  if (found.length === 1) return found[0];
  const names = bases.map(({ name }) => name).join(' ');
  if (found.length === 0) {
    throw new DmlError(`there is no composite of just <${names}>`, {
      place,
      fix: 'Leave out SPARSE to print every combination.',
    });
  }
  const choices = found.map((one) => one.name || `SPARSE <${one.bases.map(({ name }) => name).join(' ')}>`);
  throw new DmlError(`${choices.join(' and ')} are composites of <${names}>`, { place, fix: 'Name one of them.' });
}

export function bindPhrase(binder: Binder, { axis, values, attributes, heading, place }: Labels): Phrase {
  if (axis) {
    const listed = axis(binder) as Composite;
    const composite = compositeFor(binder, listed, place);
    return { ...axisPhrase(binder, listed, attributes, heading), dimensions: composite.bases, composite };
  }
  const parts = values.map((value, index): Phrase => {
    const own = value.heading ?? (index === 0 ? heading : undefined);
    const named = axisNamed(binder, value.syntax);
    if (named) return axisPhrase(binder, named, value.attributes, own);
    if (!value.syntax) throw new DmlError('SKIP cannot be a label', { place });
    const expr = binder.bind(value.syntax);
    const label = {
      title: bindTitle(binder, own, titleOf(value.text)),
      expr,
      styling: bindAttributes(binder, value.attributes),
    };
    const composite = keyedComposite(binder, value);
    return { dimensions: composite?.bases ?? expr.dimensions, composite, labels: [label] };
  });
  const composite = parts.find((part) => part.composite)?.composite;
  const labels = parts.flatMap((part) => part.labels);
  // The label that is written first varies slowest.
  const dimensions = [
    ...new Set([...(composite?.bases ?? []), ...dimensionsOf(labels.map(({ expr }) => expr).reverse())]),
  ];
  if (dimensions.length === 0) throw new DmlError('expected a dimension, or text that has one', { place });
  return { dimensions, composite, labels };
}

export function coursesOf({ dimensions, composite }: Phrase, cover = inStatus): readonly Course[] {
  return Space.of(dimensions, cover, composite ? [composite] : []).courses;
}
