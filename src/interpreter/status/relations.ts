// Selecting through a relation: by a related dimension, by RELATION and by LEVELREL.
import type { Dimension } from '../../cube/dimension.ts';
import { countsMonths, periodLength } from '../../cube/periods.ts';
import { distinct, Groups, inDimensionOrder, NO_SLOTS, onlySlot, united, within } from '../../cube/slot-lists.ts';
import { Space, standingAt } from '../../cube/space.ts';
import type { TimeDimension } from '../../cube/time-dimension.ts';
import { isNA } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { Cursor } from '../../language/cursor.ts';
import type { Name, Syntax } from '../../language/syntax.ts';
import type { Binder } from '../expression/binder.ts';
import { asTime, impliedRelation } from '../expression/dates.ts';
import type { Expr } from '../expression/expr.ts';
import { variableExpr } from '../expression/references.ts';
import { relatedValue } from '../expression/related.ts';
import { LIMIT_SORTREL } from '../options/status.ts';
import type { Session } from '../session.ts';
import { type Choice, chosenFrom, currentChoice, type Inputs, inputsOf, type Subject, statusChoice } from './choice.ts';
import { tabulator } from './criterion.ts';
import type { RelationSyntax, Term } from './terms.ts';
import { bindList, namedDimension } from './value-list.ts';

/** The values that qualifiers and QUALIFY have named for some dimensions. */
export type Covers = Map<Dimension, Choice>;

export function memberChoice(member: Expr): Choice {
  const choose = (): Int32Array => {
    const slot = member.read() as number;
    return isNA(slot) ? NO_SLOTS : onlySlot(slot);
  };
  return { ...inputsOf([member]), choose };
}

/** A relation's name, with any qualifiers after it. */
export function bindRelation(binder: Binder, reference: Syntax): { relation: Variable; covers: Covers } {
  if (reference.kind !== 'name' && reference.kind !== 'call') {
    throw new DmlError('expected the name of a relation', { place: reference });
  }
  const relation = binder.object<Variable>(reference.kind === 'call' ? reference.name : reference, 'relation');
  const qualifiers = reference.kind === 'call' ? binder.qualifiers(Cursor.inside(reference.args), relation) : [];
  return { relation, covers: new Map(qualifiers.map(([dimension, member]) => [dimension, memberChoice(member)])) };
}

export function bindQualified(subject: Subject, syntax: RelationSyntax): { relation: Variable; covers: Covers } {
  const { binder } = subject;
  const { relation, covers } = bindRelation(binder, syntax.reference);
  const known = [...relation.dimensions, relation.type.dimension];
  const qualify = (name: Name, terms: readonly Term[]): void => {
    const dimension = binder.dimension(name);
    if (!known.includes(dimension)) {
      throw new DmlError(`${relation.name} is not dimensioned by ${dimension.name}`, { place: name });
    }
    if (covers.has(dimension)) throw new DmlError(`${dimension.name} is qualified twice`, { place: name });
    // One QUALIFY may go on to the relation's next dimension.
    const names = terms.map((term) => term.kind === 'value' && namedDimension(binder, term.syntax));
    const next = names.findIndex((other) => other && other !== dimension && relation.dimensions.includes(other));
    const own = next < 0 ? terms : terms.slice(0, next);
    covers.set(dimension, own.length > 0 ? subject.select(own, dimension) : statusChoice(dimension));
    if (next >= 0) qualify((terms[next] as { syntax: Syntax }).syntax as Name, terms.slice(next + 1));
  };
  for (const [name, terms] of syntax.qualifications) qualify(name, terms);
  return { relation, covers };
}

/** Every combination of the values that count along a relation's further dimensions. */
export interface Slices extends Inputs {
  each<Result>(work: () => Result): Result[];
}

export function slicesOf(
  { binder, standsAt }: Pick<Subject, 'binder' | 'standsAt'>,
  dimensions: readonly Dimension[],
  covers: Covers,
): Slices {
  const choices = dimensions.map((own) => covers.get(own) ?? (standsAt(own) ? currentChoice : statusChoice)(own));
  function each<Result>(work: () => Result): Result[] {
    if (dimensions.length === 0) return [work()];
    const results: Result[] = [];
    const space = Space.of(dimensions, (own) => chosenFrom(own, choices[dimensions.indexOf(own)]));
    space.forEach(binder.session.machine.pool, () => void results.push(work()));
    return results;
  }
  return { ...inputsOf(choices), each };
}

/** A relation, explicit or implicit, read along one of its dimensions. */
class Link {
  readonly to: Dimension;
  readonly others: readonly Dimension[];

  constructor(
    private readonly session: Session,
    readonly expr: Expr,
    readonly from: Dimension,
  ) {
    this.to = expr.type.dimension as Dimension;
    this.others = expr.dimensions.filter((dimension) => dimension !== from);
  }

  /** The related values of the slots, in order of first appearance. */
  valuesAt(slots: Int32Array): Int32Array {
    return this.reading(slots, (cells) => distinct(this.to, [cells]));
  }

  /** The slots that have each related value. It is kept, so that a loop over the related values stays linear. */
  groups(): Groups {
    const { expr, from, to } = this;
    const owner = expr.variable ?? expr;
    const stamp = [
      expr.variable?.version,
      to.members.version,
      ...expr.dimensions.map(({ members }) => members.version),
    ];
    let kept = keptGroups.get(owner);
    if (kept?.stamp !== stamp.join() || kept.bySlice.size >= MOST_SLICES_KEPT) {
      kept = { stamp: stamp.join(), bySlice: new Map() };
      keptGroups.set(owner, kept);
    }
    const slice = expr.dimensions.map((dimension) => (dimension === from ? '' : dimension.current)).join();
    const { order } = from.members;
    const groups = kept.bySlice.get(slice) ?? this.reading(order, (cells) => new Groups(order, cells, to.slotCount));
    kept.bySlice.set(slice, groups);
    return groups;
  }

  private reading<Result>(slots: Int32Array, use: (cells: Float64Array) => Result): Result {
    return tabulator(this.session, this.expr, this.from)(slots, (cells) => use(cells as Float64Array));
  }
}

const MOST_SLICES_KEPT = 16;
const keptGroups = new WeakMap<object, { stamp: string; bySlice: Map<string, Groups> }>();

/** Goes from the values that `source` picks at one end of a link to those at its other end. */
function across(subject: Subject, link: Link, backward: boolean, source: Choice, covers: Covers = new Map()): Choice {
  const { binder, dimension } = subject;
  const slices = slicesOf(subject, link.others, covers);
  const related = (): Int32Array => chosenFrom(backward ? link.to : link.from, source);
  const choose = (): Int32Array => {
    const values = related();
    const lists = slices.each(() => (backward ? link.groups().ofEach(values) : link.valuesAt(values)));
    const slots = united(dimension, lists);
    return binder.session.option(LIMIT_SORTREL) ? slots : inDimensionOrder(dimension, slots);
  };
  const reads: Inputs = { dimensions: [], parts: [link.expr] };
  return { ...inputsOf([source, slices, reads]), choose, lacksSource: () => related().length === 0 };
}

/** From one dimension to another, and back. Between time dimensions, only shorter periods belong to longer ones. */
function relationsBothWays(session: Session, from: Dimension, to: Dimension): (Expr | undefined)[] {
  const [own, other] = [asTime(from), asTime(to)];
  if (!own || !other) return [relatedValue(session, from, to), relatedValue(session, to, from)];
  const days = ({ periods }: TimeDimension): number => periodLength(periods) * (countsMonths(periods) ? 30 : 1);
  return days(own) <= days(other) ? [impliedRelation(from, to)] : [undefined, impliedRelation(to, from)];
}

/** The values that go with those that `source` picks from another dimension, if the two are related. */
export function bindRelatedDimension(subject: Subject, other: Dimension, source: Choice): Choice | undefined {
  const { binder, dimension } = subject;
  const { session } = binder;
  const [upward, downward] = relationsBothWays(session, dimension, other);
  if (upward && (upward.variable || !downward?.variable)) {
    return across(subject, new Link(session, upward, dimension), true, source);
  }
  return downward && across(subject, new Link(session, downward, other), false, source);
}

/** The relation's dimension that has the subject's values, which may go by an alias. */
export function ownDimension(relation: Variable, { members }: Dimension): Dimension | undefined {
  return relation.dimensions.find((own) => own.members === members);
}

export function bindByRelation(subject: Subject, syntax: RelationSyntax): Choice {
  const { binder, dimension, select } = subject;
  const { relation, covers } = bindQualified(subject, syntax);
  const [own, to] = [ownDimension(relation, dimension), relation.type.dimension as Dimension];
  const sourceOn = (related: Dimension): Choice =>
    syntax.values.length > 0 ? select(syntax.values, related) : (covers.get(related) ?? statusChoice(related));
  const linkFrom = (from: Dimension): Link => new Link(binder.session, variableExpr(relation), from);
  if (own && !covers.has(own)) return across(subject, linkFrom(own), true, sourceOn(to), covers);
  const from = own ?? relation.dimensions[0];
  if (from && to.members === dimension.members) return across(subject, linkFrom(from), false, sourceOn(from), covers);
  return bindLevel(subject, syntax);
}

/** The values on the same level as the current one, or as those that QUALIFY names. */
export function bindLevel(subject: Subject, syntax: RelationSyntax): Choice {
  const { binder, dimension } = subject;
  const { relation, covers } = bindQualified(subject, syntax);
  const own = ownDimension(relation, dimension);
  if (!own)
    throw new DmlError(`${relation.name} does not relate values of ${dimension.name}`, { place: syntax.reference });
  const link = new Link(binder.session, variableExpr(relation), own);
  const [examples, slices] = [covers.get(own) ?? currentChoice(dimension), slicesOf(subject, link.others, covers)];
  const [only, extra] = syntax.values;
  const valueset = only?.kind === 'value' && !extra ? bindList(binder, only.syntax).fixed : undefined;
  if (only && valueset?.dimension.members !== dimension.members) {
    throw new DmlError(`only a valueset of ${dimension.name} may follow ${relation.name}`, { place: syntax.reference });
  }
  const onLevel = (level: number): Int32Array => {
    const slots = link.groups().of(level);
    return valueset ? within(dimension, standingAt(link.to, level, valueset.slots), slots) : slots;
  };
  const choose = (): Int32Array => {
    const slots = chosenFrom(own, examples);
    return united(dimension, slices.each(() => Array.from(link.valuesAt(slots), onLevel)).flat());
  };
  const reads: Inputs = {
    dimensions: valueset?.dimensions.filter((other) => other !== link.to) ?? [],
    parts: [link.expr, ...(valueset?.parts ?? [])],
  };
  return { ...inputsOf([examples, slices, reads]), choose };
}
