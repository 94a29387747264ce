// The depth, the ancestors by level and the grouping id of each value of a hierarchy.

import { type Dimension, unionOf } from '../../cube/dimension.ts';
import { NumberDimension } from '../../cube/dimension-kinds.ts';
import { type Hierarchy, hierarchyDimension, hierarchyOf } from '../../cube/hierarchy.ts';
import { heightOf, levelsTopDown } from '../../cube/hierarchy-shape.ts';
import type { Named } from '../../cube/named.ts';
import { allValues, Space } from '../../cube/space.ts';
import { Surrogate } from '../../cube/surrogate.ts';
import { DECIMAL, INTEGER, isNA, NA, NUMBER } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Name } from '../../language/syntax.ts';
import { setProperty } from '../commands/objects.ts';
import type { Binder } from '../expression/binder.ts';
import { convert, toDecimal } from '../expression/convert.ts';
import { compute, derived, type Expr, type Target } from '../expression/expr.ts';
import { dimensionExpr, qualify, variableExpr } from '../expression/references.ts';
import { surrogateExpr } from '../expression/surrogates.ts';
import type { Command, DmlFunction, Family } from '../records.ts';
import type { Session } from '../session.ts';
import { Hierarchies, parseClauses, type Scope } from './hierarchy-scope.ts';
import { fixedList, parseList } from './value-list.ts';

const GID_DEPTH = '$GID_DEPTH';
const MOST_ID_BITS = 53;

function parseInto(cursor: Cursor): Name {
  cursor.expect('INTO');
  return cursor.name('a relation');
}

/** The destination, which must have a cell for each value in each hierarchy that is covered. */
function destinationOf(binder: Binder, name: Name, all: Hierarchies, ...kinds: readonly string[]): Variable {
  const destination = binder.object<Variable>(name, ...kinds);
  const needed = [all.dimension, ...(all.count() > 1 ? all.others : [])];
  const missing = needed.find((dimension) => !destination.dimensions.includes(dimension));
  if (missing) throw new DmlError(`${destination.name} is not dimensioned by ${missing.name}`, { place: name });
  return destination;
}

/** Stores a number for each value of a dimension. A NUMBER dimension that is to hold them gains those that it lacks. */
function storeNumbers(session: Session, destination: Expr, dimension: Dimension, bySlot: Float64Array): void {
  const holder = destination.type.dimension;
  if (holder instanceof NumberDimension) {
    const missing = [...new Set(bySlot)].filter((number) => !isNA(number) && holder.findNumber(number) < 0);
    if (missing.length > 0)
      holder.members.append(missing.sort((a, b) => a - b).map((number) => holder.keyFor(String(number))));
  } else if (destination.type.kind !== 'number') {
    throw new DmlError('the destination must be numeric, or a relation to a NUMBER dimension');
  }
  const value = convert(
    session,
    derived(DECIMAL, [], () => bySlot[dimension.current]),
    destination.type,
  );
  const target = destination.target as Target;
  Space.of([dimension], allValues).forEach(session.machine.pool, () => target.store(value.read()));
}

function numbersAt(dimension: Dimension, slots: Int32Array, numberAt: (slot: number) => number): Float64Array {
  const numbers = new Float64Array(dimension.slotCount).fill(NA);
  for (const slot of slots) numbers[slot] = numberAt(slot);
  return numbers;
}

const HIERDEPTH: Command = {
  name: 'HIERDEPTH',
  signature: 'HIERDEPTH relation INTO depths [INHIERARCHY valueset]',
  help: 'Stores how far each value is from the top of each hierarchy in status: 0 for a root. The depths go into a numeric variable, or a relation to a NUMBER dimension, which gains the numbers that it lacks.',
  parse(cursor) {
    const [reference, into] = [parseList(cursor), parseInto(cursor)];
    const clauses = parseClauses(cursor, 'INHIERARCHY');
    return (session) => {
      const all = new Hierarchies(session.binder, reference, clauses);
      const destination = variableExpr(destinationOf(session.binder, into, all, 'relation', 'variable'));
      all.each(({ hierarchy: { dimension, depths }, slots }) => {
        storeNumbers(
          session,
          destination,
          dimension,
          numbersAt(dimension, slots, (slot) => depths[slot]),
        );
      });
    };
  },
};

/** For each slot, the value itself or its nearest ancestor that passes a test, or NA. */
function nearest({ hierarchy, slots }: Scope, passes: (slot: number) => boolean): Float64Array {
  const { dimension, topDown, parents } = hierarchy;
  const found = new Float64Array(dimension.slotCount);
  for (const slot of topDown) found[slot] = passes(slot) ? slot : parents[slot] < 0 ? NA : found[parents[slot]];
  return numbersAt(dimension, slots, (slot) => found[slot]);
}

const HIERHEIGHT: Command = {
  name: 'HIERHEIGHT',
  signature: 'HIERHEIGHT relation INTO family [USING levels | A | D] [INHIERARCHY valueset]',
  help: "Fills a relation with each value's ancestor on each level; on its own level, that is the value itself. Without USING, the first level is the lowest generation, or with A the top.",
  parse(cursor) {
    const [reference, into] = [parseList(cursor), parseInto(cursor)];
    const direction = cursor.accept('A', 'D');
    const clauses = direction ? parseClauses(cursor, 'INHIERARCHY') : parseClauses(cursor, 'USING', 'INHIERARCHY');
    return (session) => {
      const { pool } = session.machine;
      const all = new Hierarchies(session.binder, reference, clauses);
      const { dimension, relation, levelRelation } = all;
      const family = destinationOf(session.binder, into, all, 'relation');
      const [tiers, extra] = family.dimensions.filter((other) => !relation.dimensions.includes(other));
      if (
        family.type.dimension !== dimension ||
        !tiers ||
        extra ||
        (levelRelation && levelRelation.type.dimension !== tiers)
      ) {
        const levels = levelRelation?.type.dimension?.name ?? 'one dimension of levels';
        throw new DmlError(
          `${family.name} must be a relation to ${dimension.name}, over the dimensions of ${relation.name} and ${levels}`,
          { place: into },
        );
      }
      const whole = (own: Dimension): Space => Space.of([own], allValues);
      all.each((scope) => {
        const { depths } = scope.hierarchy;
        const [levels, height] = [levelRelation && all.levels(), heightOf(scope.hierarchy)];
        whole(tiers).forEach(pool, (position) => {
          const [tier, depth] = [tiers.current, direction === 'A' ? position : height - 1 - position];
          const ancestors = nearest(scope, (slot) => (levels ? levels[slot] === tier : depths[slot] === depth));
          whole(dimension).forEach(pool, () => family.store(ancestors[dimension.current]));
        });
      });
    };
  },
};

function ancestorAt(hierarchy: Hierarchy, slot: number, height: number): number {
  const depth = heightOf(hierarchy) - Math.trunc(height);
  if (depth < 0 || depth > hierarchy.depths[slot]) return NA;
  let ancestor = slot;
  while (hierarchy.depths[ancestor] > depth) ancestor = hierarchy.parents[ancestor];
  return ancestor;
}

const ANCESTOR_AT_HEIGHT: DmlFunction = {
  name: 'HIERHEIGHT',
  signature: 'HIERHEIGHT(relation height)',
  help: 'The current value or its ancestor at a height, where 1 is the lowest generation of the whole hierarchy; NA below the value.',
  bind(args) {
    const { binder, cursor } = args;
    const relation = binder.object<Variable>(cursor.name('a relation'), 'relation');
    const list = cursor.peek(1) && cursor.acceptGroup('parentheses');
    const dimension = hierarchyDimension(relation);
    const value = compute(
      dimension.type,
      [dimensionExpr(dimension), args.decimal()],
      (slot: number, height: number) => {
        return ancestorAt(hierarchyOf(relation), slot, height);
      },
    );
    const dimensions = unionOf(relation.dimensions, value.dimensions);
    const expr = { ...value, dimensions, parts: [...value.parts, variableExpr(relation)] };
    return list ? qualify(expr, binder.qualifiers(list, relation)) : expr;
  },
};

function checkBits(levelCount: number): void {
  if (levelCount > MOST_ID_BITS)
    throw new DmlError(`grouping ids need ${MOST_ID_BITS} levels or fewer, not ${levelCount}`);
}

/** One bit for each level below a value's own. A rank counts from 0 at the top, and is -1 for no level. */
function groupingId(rank: number, levelCount: number): number {
  checkBits(levelCount);
  return rank < 0 ? NA : 2 ** (levelCount - 1 - rank) - 1;
}

function setDepth(session: Session, object: Named, value: number): void {
  setProperty(session, object, GID_DEPTH, { type: INTEGER, value });
}

const GROUPINGID: Command = {
  name: 'GROUPINGID',
  signature:
    'GROUPINGID relation INTO ids [USING levels] [INHIERARCHY valueset] [LEVELORDER valueset]\nGROUPINGID INTO surrogate LEVELORDER valueset',
  help: 'Stores an id for the level of each value: 0 for the lowest level, then 1, 3, 7 and so on. The ids go into a numeric variable, a relation to a NUMBER dimension, or a surrogate of the levels. The property $GID_DEPTH gets the number of levels.',
  lacks: 'ROLLUP and GROUPSET',
  parse(cursor) {
    const reference = cursor.at('INTO') ? undefined : parseList(cursor);
    const into = parseInto(cursor);
    const clauses = parseClauses(cursor, 'USING', 'INHIERARCHY', 'LEVELORDER');
    cursor.refuse(['ROLLUP', 'GROUPSET']);
    return (session) => {
      const { binder } = session;
      const object = binder.object(into);
      if (!reference || object instanceof Surrogate) {
        const order = clauses.LEVELORDER && fixedList(binder, clauses.LEVELORDER);
        if (!(object instanceof Surrogate) || order?.dimension !== object.dimension) {
          throw new DmlError('GROUPINGID needs a parent relation, or a surrogate of the levels that LEVELORDER lists', {
            place: into,
          });
        }
        const [levels, ids] = [order.slots(), surrogateExpr(object)];
        object.values.replace(undefined);
        storeNumbers(
          session,
          ids,
          order.dimension,
          numbersAt(order.dimension, levels, (slot) => groupingId(levels.indexOf(slot), levels.length)),
        );
        return setDepth(session, object, levels.length);
      }
      const all = new Hierarchies(binder, reference, clauses);
      const destination = variableExpr(destinationOf(binder, into, all, 'relation', 'variable'));
      const counts = all.each(({ hierarchy, slots }) => {
        const levels = all.levelRelation && all.levels();
        const order = levels && (all.levelOrder?.slots() ?? levelsTopDown(hierarchy, slots, levels));
        const count = order?.length ?? heightOf(hierarchy);
        const rankOf = (slot: number): number =>
          levels && order ? order.indexOf(levels[slot]) : hierarchy.depths[slot];
        storeNumbers(
          session,
          destination,
          all.dimension,
          numbersAt(all.dimension, slots, (slot) => groupingId(rankOf(slot), count)),
        );
        return count;
      });
      setDepth(
        session,
        object,
        counts.reduce((most, count) => Math.max(most, count), 0),
      );
    };
  },
};

const JOINED_IDS: DmlFunction = {
  name: 'GROUPINGID',
  signature: 'GROUPINGID(ids ...)',
  help: 'The grouping id of the current value. Several are joined into one number, each taking a bit for each of its levels.',
  bind({ binder, cursor, place }) {
    const sources = cursor.names('a relation').map((name) => binder.object<Variable>(name, 'relation', 'variable'));
    const bits = sources.map(({ name, properties }) => {
      const depth = properties.get(GID_DEPTH)?.value;
      if (typeof depth !== 'number')
        throw new DmlError(`${name} has not been filled by the GROUPINGID command`, { place });
      return depth;
    });
    checkBits(bits.reduce((sum, count) => sum + count));
    const ids = sources.map((source) => toDecimal(variableExpr(source)));
    return compute(NUMBER, ids, (...values: number[]) =>
      values.reduce((id, value, index) => id * 2 ** bits[index] + value),
    );
  },
};

export const hierarchyLevels: Family = {
  title: 'Hierarchies',
  commands: [HIERDEPTH, HIERHEIGHT, GROUPINGID],
  functions: [ANCESTOR_AT_HEIGHT, JOINED_IDS],
};
