import type { Dimension } from '../../cube/dimension.ts';
import { distinct, NO_SLOTS, united } from '../../cube/slot-lists.ts';
import { type Cell, isNA, NA, TEXT } from '../../cube/types.ts';
import { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Syntax } from '../../language/syntax.ts';
import { headOf } from '../../language/syntax.ts';
import type { Binder } from '../expression/binder.ts';
import { convert, parseNumber } from '../expression/convert.ts';
import { derived } from '../expression/expr.ts';
import { sought } from '../expression/qualifiers.ts';
import { LIMITSTRICT } from '../options/status.ts';
import {
  bindCount,
  type Choice,
  chosenFrom,
  currentChoice,
  inputsOf,
  NO_INPUTS,
  type Subject,
  statusChoice,
} from './choice.ts';
import { bindCondition, bindRank } from './criterion.ts';
import { bindFamily } from './kin.ts';
import { bindByRelation, bindLevel, bindRelatedDimension, memberChoice, ownDimension } from './relations.ts';
import { FAMILY_WORDS, parseTerms, type Term } from './terms.ts';
import { bindList, listOf, type Naming, namedDimension, namedStatus, statusList } from './value-list.ts';

/**
 * What follows TO, ADD, KEEP or REMOVE in a LIMIT: it gives distinct slots, in order. FIRST, LAST and conditions choose
 * among `candidates`, which is the whole dimension or its status.
 */
export type Selection = (binder: Binder, dimension: Dimension, candidates: Int32Array) => Int32Array;

/** Reads a selection up to any of the keywords. */
export function parseSelection(cursor: Cursor, ...until: readonly string[]): Selection {
  const terms = parseTerms(cursor, until);
  return (binder, dimension, candidates) =>
    bindSelection(binder, statusList(dimension), terms).choose(candidates, dimension.status);
}

export function bindSelection(
  binder: Binder,
  { dimension, naming }: Naming,
  terms: readonly Term[],
  standsAt: Subject['standsAt'] = () => false,
): Choice {
  const select: Subject['select'] = (inner, other, names) =>
    bindSelection(binder, statusList(other, names), inner, standsAt);
  const subject: Subject = { binder, dimension, naming, standsAt, select };
  const [first] = terms;
  const related = first.kind === 'value' && bindRelated(subject, first.syntax, terms.slice(1));
  if (related) return related;
  const choices = terms.map((term) => bindTerm(subject, term));
  if (choices.length === 1) return choices[0];
  const choose: Choice['choose'] = (candidates, list) =>
    united(
      dimension,
      choices.map((choice) => choice.choose(candidates, list)),
    );
  return { ...inputsOf(choices), choose };
}

/** A selection that starts with another dimension or with a relation: the rest selects at the other end. */
function bindRelated(subject: Subject, syntax: Syntax, values: readonly Term[]): Choice | undefined {
  const { binder, dimension, select } = subject;
  const other = namedStatus(binder, syntax);
  if (other) {
    if (values.length === 0 || other.naming === subject.naming) return undefined;
    return translate(subject, other.dimension, select(values, other.dimension, other.naming), syntax);
  }
  const name = headOf(syntax);
  const object = name && !binder.scope?.(name) && binder.session.catalog.meantBy(name);
  if (!(object instanceof Variable) || !object.type.dimension || object.dimensions.length === 0) return undefined;
  const own = ownDimension(object, dimension);
  const givesValues = object.type.dimension.members === dimension.members;
  // With qualifiers it is an expression like any other, unless it still runs along the dimension.
  const relates =
    syntax === name ? own || givesValues : !givesValues && own && binder.bind(syntax).dimensions.includes(own);
  return relates ? bindByRelation(subject, { reference: syntax, values, qualifications: [] }) : undefined;
}

/** Values of another dimension as values of this one: the very same, the related ones, or those of the same name. */
function translate(subject: Subject, other: Dimension, source: Choice, place: Syntax): Choice {
  const { dimension } = subject;
  const values = (): Int32Array => chosenFrom(other, source);
  if (other.members === dimension.members) return { ...inputsOf([source]), choose: values };
  const related = bindRelatedDimension(subject, other, source);
  if (related) return related;
  const byName = namer(
    subject,
    place,
    `No relation joins ${other.name} and ${dimension.name}, so values are matched by name.`,
  );
  return { ...inputsOf([source]), choose: () => byName(Array.from(values(), (slot) => other.label(slot))) };
}

/** Gives what finds the values that some texts name. */
function namer(
  { binder, dimension, naming }: Subject,
  place: Syntax,
  fix?: string,
): (names: readonly string[]) => Int32Array {
  const { session } = binder;
  let name: Cell = NA;
  const member = sought(
    session,
    convert(
      session,
      derived(TEXT, [], () => name),
      naming.type,
      place,
    ),
  );
  const slotOf = (text: string): number => {
    name = text;
    return member.read() as number;
  };
  return (names) => {
    try {
      return distinct(dimension, [names.map(slotOf)]);
    } catch (error) {
      if (fix && error instanceof DmlError) error.fix = fix;
      throw error;
    }
  };
}

function linesIn(text: Cell): string[] {
  if (isNA(text)) return [];
  const lines = (text as string).split('\n');
  return lines.length > 1 ? lines.filter((line) => line.trim() !== '') : lines;
}

function bindValue(subject: Subject, syntax: Syntax): Choice {
  const { binder, dimension, naming } = subject;
  const { session } = binder;
  const named = namedDimension(binder, syntax);
  if (named) return translate(subject, named, statusChoice(named), syntax);
  if (syntax.kind === 'name' && !binder.reference(syntax)) {
    if (syntax.value === 'CURRENT') return currentChoice(dimension);
    if (naming.findLoosely(syntax.text) < 0) refuseLoneKeyword(syntax.value, syntax);
  }
  const expr = binder.value(syntax, naming);
  const list = listOf(expr);
  if (list) return translate(subject, list.dimension, { ...inputsOf([list]), choose: list.slots }, syntax);
  if (expr.type.kind === 'boolean') return bindCondition(subject, expr);
  if (expr.type.kind !== 'text' || expr.type.naming) {
    return memberChoice(sought(session, convert(session, expr, naming.type, syntax)));
  }
  const byName = namer(subject, syntax);
  return { ...inputsOf([expr]), choose: () => byName(linesIn(expr.read())) };
}

function refuseLoneKeyword(word: string, place: Syntax): void {
  if (word === 'SESSION') throw new DmlError('SESSION values are not supported', { place });
  if (['FIRST', 'LAST', 'NTH', 'TOP', 'BOTTOM'].includes(word)) throw new DmlError(`${word} needs a number`, { place });
  if (!FAMILY_WORDS.includes(word)) return;
  throw new DmlError(`${word} needs a parent relation`, { place, fix: `Write ${word} USING relation.` });
}

/** From one index to another, either way. */
function span(slots: Int32Array, from: number, to: number): Int32Array {
  return from <= to ? slots.subarray(from, to + 1) : slots.slice(to, from + 1).reverse();
}

function bindRange({ binder, dimension, naming }: Subject, syntaxes: readonly Syntax[]): Choice {
  const { members } = dimension;
  const strict = binder.session.option(LIMITSTRICT) === 1;
  const ends = syntaxes.map((end) => sought(binder.session, binder.member(end, naming)));
  const choose = (): Int32Array => {
    const [from, to] = ends.map((end) => members.positionOf(end.read() as number));
    if (from >= 0 && to >= 0) return span(members.order, from, to);
    if (strict) throw new DmlError('the end of a range cannot be NA', { place: syntaxes[from < 0 ? 0 : 1] });
    return NO_SLOTS;
  };
  return { ...inputsOf(ends), choose };
}

/** The values at some positions, counting from 1. */
function atPositions({ binder, dimension }: Subject, positions: ArrayLike<number>, place: Syntax): Int32Array {
  const strict = binder.session.option(LIMITSTRICT) === 1;
  const slots = Float64Array.from(positions, (position) => {
    const slot: number | undefined = dimension.members.order[Math.trunc(position) - 1];
    if (slot !== undefined || !strict || isNA(position)) return slot ?? NA;
    throw new DmlError(`${dimension.name} has no position ${position}; it has ${dimension.size} values`, { place });
  });
  return distinct(dimension, [slots]);
}

function bindTerm(subject: Subject, term: Term): Choice {
  const { binder, dimension } = subject;
  switch (term.kind) {
    case 'ALL':
      return { ...NO_INPUTS, choose: () => dimension.members.order };
    case 'NULL':
      return { ...NO_INPUTS, choose: () => NO_SLOTS };
    case 'STATUS':
      return statusChoice(dimension);
    case 'value':
      return bindValue(subject, term.syntax);
    case 'range':
      return bindRange(subject, [term.first, term.last]);
    case 'FIRST':
    case 'LAST': {
      const count = bindCount(binder, term.syntax, term.kind);
      const choose = (slots: Int32Array): Int32Array =>
        term.kind === 'FIRST'
          ? slots.subarray(0, count.value())
          : slots.subarray(Math.max(0, slots.length - count.value()));
      return { ...inputsOf([count]), choose };
    }
    case 'NTH': {
      const [first, last] = [term.first, term.last].map((end) => bindCount(binder, end, 'NTH', 1));
      return { ...inputsOf([first, last]), choose: (slots) => span(slots, first.value() - 1, last.value() - 1) };
    }
    case 'POSLIST': {
      const text = binder.text(term.syntax);
      const positions = (): number[] => linesIn(text.read()).map((line) => parseNumber(line, term.syntax));
      return { ...inputsOf([text]), choose: () => atPositions(subject, positions(), term.syntax) };
    }
    case 'NOCONVERT': {
      const source = bindList(binder, term.syntax);
      const choose = (): Int32Array => {
        const { dimension: other, holder, slots } = source.now();
        const positionOf = (slot: number): number =>
          holder === other ? other.members.positionOf(slot) + 1 : other.numberOf(slot);
        return atPositions(subject, Float64Array.from(slots(), positionOf), term.syntax);
      };
      return { ...inputsOf([source]), choose };
    }
    case 'TOP':
    case 'BOTTOM':
      return bindRank(subject, term);
    case 'RELATION':
      return bindByRelation(subject, term.relation);
    case 'LEVELREL':
      return bindLevel(subject, term.relation);
    case 'family':
      return bindFamily(subject, term);
  }
}
