// The `dimension value` pairs of a qualified data reference.
import { Composite } from '../../cube/composite.ts';
import { Concat, sharedValues } from '../../cube/concat.ts';
import { Conjoint } from '../../cube/conjoint.ts';
import { Dimension } from '../../cube/dimension.ts';
import { Surrogate } from '../../cube/surrogate.ts';
import { NA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { Cursor } from '../../language/cursor.ts';
import type { Group } from '../../language/syntax.ts';
import { LIMITSTRICT } from '../options/status.ts';
import type { Session } from '../session.ts';
import type { Binder } from './binder.ts';
import { convert } from './convert.ts';
import { derived, type Expr, retype } from './expr.ts';
import { dimensionExpr, type Qualifier } from './references.ts';
import { conjointValue, tupleMembers } from './tuples.ts';

/** What is being qualified. */
export interface Qualified {
  readonly name: string;
  readonly dimensions: readonly Dimension[];
  /** It may be qualified by a dimension that it does not have, as any expression may. */
  readonly isOpen?: boolean;
}

/** A member as a qualifier or a LIMIT takes it: with LIMITSTRICT off, a value that is not there is NA. */
export function sought(session: Session, member: Expr): Expr {
  if (session.option(LIMITSTRICT)) return member;
  return derived(member.type, [member], () => {
    try {
      return member.read();
    } catch (error) {
      if (error instanceof DmlError && error.errorName === 'BADMEMBER') return NA;
      throw error;
    }
  });
}

/** One pair; or, after SPARSE or a composite's name, a value for each of its bases. */
function readPairs(binder: Binder, cursor: Cursor, dimensions: readonly Dimension[]): Qualifier[] {
  const pairsIn = (list: Cursor): Qualifier[] => {
    const pairs: Qualifier[] = [];
    do pairs.push(...readPairs(binder, list, dimensions));
    while (!list.done);
    return pairs;
  };
  if (cursor.peek(1)?.kind === 'angles' && cursor.accept('SPARSE')) return pairsIn(cursor.group('angles'));
  const name = cursor.name('a dimension');
  const { catalog } = binder.session;
  // Several workspaces may have the name, and the one that holds the data is meant.
  const own = dimensions.find((dimension) => dimension.name === name.value);
  const object =
    own ?? (dimensions[0] && catalog.homeOf(dimensions[0])?.objects.get(name.value)) ?? catalog.meantBy(name);
  if (object instanceof Surrogate) {
    const { dimension, naming } = object;
    return [[dimension, retype(sought(binder.session, binder.member(cursor.expression(), naming)), dimension.type)]];
  }
  if (!(object instanceof Composite)) {
    const dimension = object instanceof Dimension ? object : binder.dimension(name);
    return [[dimension, sought(binder.session, binder.member(cursor.expression(), dimension))]];
  }
  if (cursor.peek()?.kind !== 'angles') cursor.fail('<');
  const parts = cursor.take() as Group;
  if (Cursor.inside(parts).expressions().length > object.bases.length) return pairsIn(Cursor.inside(parts));
  const members = tupleMembers(binder, object, { ...parts, kind: 'tuple', parts });
  return object.bases.map((base, index) => [base, members[index]]);
}

/** Reads pairs to the end of the cursor. Values for the bases of a conjoint or a concat pick one of its values. */
export function readQualifiers(binder: Binder, cursor: Cursor, qualified?: Qualified): Qualifier[] {
  const members = new Map<Dimension, Expr>();
  const conjoints = new Set<Conjoint>();
  do {
    const { place } = cursor;
    for (const [dimension, member] of readPairs(binder, cursor, qualified?.dimensions ?? [])) {
      if (members.has(dimension)) throw new DmlError(`${dimension.name} is qualified twice`, { place });
      members.set(dimension, member);
      if (!qualified || qualified.dimensions.includes(dimension)) continue;
      const conjoint = qualified.dimensions.find((own) => own instanceof Conjoint && own.bases.includes(dimension));
      const concat = qualified.dimensions.find((own) => own instanceof Concat && sharedValues(dimension, own));
      if (conjoint) conjoints.add(conjoint as Conjoint);
      else if (concat) {
        if (members.has(concat)) throw new DmlError(`${concat.name} is qualified twice`, { place });
        members.set(concat, convert(binder.session, member, concat.type, place));
      } else if (!qualified.isOpen) {
        const fix = `Its dimensions are: ${qualified.dimensions.map((own) => own.name).join(', ') || 'none'}.`;
        throw new DmlError(`${qualified.name} is not dimensioned by ${dimension.name}`, { place, fix });
      }
    }
  } while (!cursor.done);
  for (const conjoint of conjoints) {
    if (members.has(conjoint)) throw new DmlError(`${conjoint.name} is qualified twice: by itself and by a base`);
    const parts = conjoint.bases.map((base) => members.get(base) ?? dimensionExpr(base));
    members.set(conjoint, conjointValue(conjoint, parts));
  }
  return [...members].filter(
    ([dimension]) => !qualified || qualified.isOpen || qualified.dimensions.includes(dimension),
  );
}
