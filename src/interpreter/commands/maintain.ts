import { Composite } from '../../cube/composite.ts';
import { Concat } from '../../cube/concat.ts';
import { Conjoint } from '../../cube/conjoint.ts';
import { type Dimension, ranksOf } from '../../cube/dimension.ts';
import { IntegerDimension } from '../../cube/dimension-kinds.ts';
import { Space, standingAt } from '../../cube/space.ts';
import { TimeDimension } from '../../cube/time-dimension.ts';
import { type Cell, isNA, TEXT } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { atPlace, DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import type { Name, Syntax } from '../../language/syntax.ts';
import { NameDimension } from '../../workspace/name-dimension.ts';
import type { Binder } from '../expression/binder.ts';
import { convert, toDecimal } from '../expression/convert.ts';
import { Loops } from '../programs/loops.ts';
import type { Command, Family } from '../records.ts';
import { bound, type Session } from '../session.ts';
import { Pushed } from '../status/push.ts';
import { parseSelection } from '../status/selection.ts';
import { firstUser, parseAxis } from './dimension-list.ts';
import { combinations, maintainComposite } from './maintain-composite.ts';
import { acceptPeriodCount, addPeriods, misplacedPeriod } from './time-dimensions.ts';

/** A change to a dimension's values. It reads its arguments under the status that it finds, and resets that after. */
type Maintenance = (binder: Binder, dimension: Dimension) => void;

export const PLACES = ['FIRST', 'LAST', 'BEFORE', 'AFTER'] as const;

/** How many of the present values go before the place. */
type Position = (binder: Binder, dimension: Dimension) => number;

function existing(binder: Binder, dimension: Dimension, syntax: Syntax): number {
  const slot = binder.member(syntax, dimension).read() as number;
  if (isNA(slot)) throw new DmlError(`expected a value of ${dimension.name}, but this is NA`, { place: syntax });
  return slot;
}

export function parsePosition(cursor: Cursor, word: string | undefined): Position {
  if (word === 'FIRST') return () => 0;
  if (word !== 'BEFORE' && word !== 'AFTER') return (_, { size }) => size;
  const value = cursor.expression();
  return (binder, dimension) =>
    dimension.members.positionOf(existing(binder, dimension, value)) + (word === 'AFTER' ? 1 : 0);
}

function move(dimension: Dimension, slots: Int32Array, position: number): void {
  const order = dimension.members.moved(slots, position);
  dimension.checkOrder(order);
  dimension.members.rearrange(order);
}

/** What gives the keys of the values that an expression spells at the current cell: one for each line, none for NA. */
interface Spelling {
  readonly dimensions: readonly Dimension[];
  keys(): Cell[];
}

function spelling(binder: Binder, dimension: Dimension, syntax: Syntax): Spelling {
  if (dimension instanceof Conjoint) {
    const { dimensions, read } = combinations(binder, dimension, syntax);
    return { dimensions, keys: () => read().map((slots) => slots.join()) };
  }
  const expr = binder.bind(syntax);
  // A number keeps all its digits, whatever DECIMALS and COMMAS say.
  const { dimensions, read } = expr.type.kind === 'number' ? toDecimal(expr) : convert(binder.session, expr, TEXT);
  const keys = (): Cell[] => {
    const text = read();
    const lines = isNA(text) ? [] : String(text).split('\n');
    return atPlace(syntax, () => lines.map((line) => dimension.keyFor(line)));
  };
  return { dimensions, keys };
}

/** A loop that adds values one by one binds its expression once. */
const spellings = new WeakMap<Syntax, { dimension: Dimension; plan: (session: Session) => Spelling }>();

function keptSpelling(binder: Binder, dimension: Dimension, syntax: Syntax): Spelling {
  if (syntax.kind === 'text' || syntax.kind === 'number' || dimension instanceof Conjoint)
    return spelling(binder, dimension, syntax);
  let kept = spellings.get(syntax);
  if (kept?.dimension !== dimension) {
    kept = { dimension, plan: bound((now) => spelling(now, dimension, syntax)) };
    spellings.set(syntax, kept);
  }
  return kept.plan(binder.session);
}

function countOf(binder: Binder, syntax: Syntax): number {
  const count = binder.decimal(syntax).read() as number;
  if (Number.isInteger(count) && count >= 0) return count;
  throw new DmlError('an INTEGER dimension takes the number of values, which is whole and not negative', {
    place: syntax,
  });
}

function newKeys(binder: Binder, dimension: Dimension, values: readonly Syntax[]): Cell[] {
  const keys = new Set<Cell>();
  for (const value of values) {
    for (const key of keptSpelling(binder, dimension, value).keys()) {
      const slot = dimension.members.slotOf(key);
      if (slot >= 0 || keys.has(key)) {
        const fault =
          slot >= 0
            ? `'${dimension.label(slot)}' is already a value of ${dimension.name}`
            : `${dimension.bracketed ? 'a value' : `'${key}'`} is listed twice`;
        throw new DmlError(fault, { place: value, fix: 'MERGE adds only the values that are new.' });
      }
      keys.add(key);
    }
  }
  return [...keys];
}

/** Adds the values where `position` of the present ones go before them. */
function addValues(binder: Binder, dimension: Dimension, values: readonly Syntax[], position: number): void {
  const { members, size } = dimension;
  const moves = position < size;
  if (dimension instanceof IntegerDimension) for (const value of values) dimension.grow(countOf(binder, value));
  else if (moves && position === 0) {
    members.append(newKeys(binder, dimension, values), true);
    return;
  } else members.append(newKeys(binder, dimension, values));
  if (moves) move(dimension, members.order.subarray(size), position);
}

function parseAdd(cursor: Cursor): Maintenance {
  cursor.refuse(['SESSION'], 'members are not supported');
  const periods = acceptPeriodCount(cursor);
  if (periods) return periods;
  const groups: { values: Syntax[]; word?: string; position: Position }[] = [];
  do {
    const values = cursor.expressions(...PLACES);
    const word = cursor.accept(...PLACES);
    groups.push({ values, word, position: parsePosition(cursor, word) });
  } while (cursor.atExpression());
  return (binder, dimension) => {
    for (const { values, word, position } of groups) {
      if (!(dimension instanceof TimeDimension)) addValues(binder, dimension, values, position(binder, dimension));
      else if (word !== 'BEFORE' && word !== 'AFTER') addPeriods(binder, dimension, values, 'ADD');
      else throw misplacedPeriod(word, dimension);
    }
  };
}

function parseMerge(cursor: Cursor): Maintenance {
  const values = cursor.expressions('RELATE');
  const relate = cursor.accept('RELATE') ? cursor.name('a relation') : undefined;
  return (binder, dimension) => {
    const { members } = dimension;
    if (dimension instanceof TimeDimension && !relate) return addPeriods(binder, dimension, values, 'MERGE');
    for (const value of values) {
      if (dimension instanceof IntegerDimension && !relate) {
        dimension.grow(Math.max(0, countOf(binder, value) - dimension.size));
        continue;
      }
      const source = keptSpelling(binder, dimension, value);
      const space = Space.of(source.dimensions);
      const fresh = new Set<Cell>();
      space.forEach(binder.session.machine.pool, () => {
        for (const key of source.keys()) if (members.slotOf(key) < 0) fresh.add(key);
      });
      if (fresh.size > 0) members.append([...fresh]);
      if (relate) relateMerged(binder, dimension, relate, source, space);
    }
  };
}

/** Links each merged value and the cell that it came from, in whichever direction the relation runs. */
function relateMerged(binder: Binder, dimension: Dimension, name: Name, source: Spelling, space: Space): void {
  const relation = binder.object<Variable>(name, 'relation');
  const related = relation.type.dimension as Dimension;
  const holdsMerged = related === dimension && relation.dimensions.some((own) => source.dimensions.includes(own));
  if (!holdsMerged && !(relation.dimensions.includes(dimension) && source.dimensions.includes(related))) {
    throw new DmlError(`${relation.name} does not relate ${dimension.name} to a dimension of the merged values`, {
      place: name,
    });
  }
  space.forEach(binder.session.machine.pool, () => {
    for (const key of source.keys()) {
      const [slot, origin] = [dimension.members.slotOf(key), related.current];
      if (holdsMerged) relation.store(slot);
      else standingAt(dimension, slot, () => relation.store(origin));
    }
  });
}

function parseDelete(cursor: Cursor): Maintenance {
  const selection = parseSelection(cursor);
  return (binder, dimension) => {
    const { members } = dimension;
    const ranks = ranksOf(dimension, selection(binder, dimension, members.order));
    const kept = members.order.filter((slot) => ranks[slot] < 0);
    dimension.checkOrder(kept);
    dimension.resetStatus();
    members.rearrange(kept);
  };
}

function parseMove(cursor: Cursor): Maintenance {
  const selection = parseSelection(cursor, ...PLACES);
  const position = parsePosition(cursor, cursor.accept(...PLACES));
  return (binder, dimension) => {
    move(dimension, selection(binder, dimension, dimension.members.order), position(binder, dimension));
    if (dimension instanceof Concat) binder.session.journal.set(dimension, 'reordered', true);
  };
}

function parseRename(cursor: Cursor): Maintenance {
  const pairs: Syntax[][] = [];
  do pairs.push([cursor.expression(), cursor.expression()]);
  while (!cursor.done);
  return (binder, dimension) => {
    for (const [old, name] of pairs) {
      const slot = existing(binder, dimension, old);
      const keys = spelling(binder, dimension, name).keys();
      if (keys.length !== 1) throw new DmlError('a new name is one line of text', { place: name });
      const holder = dimension.members.slotOf(keys[0]);
      if (holder < 0) dimension.members.rename(slot, keys[0]);
      else if (holder !== slot) {
        throw new DmlError(`'${dimension.label(holder)}' is already a value of ${dimension.name}`, { place: name });
      }
    }
  };
}

const VERBS = { ADD: parseAdd, MERGE: parseMerge, DELETE: parseDelete, MOVE: parseMove, RENAME: parseRename };

/** Refuses to change values that a dimension takes from others. */
function checkVerb(dimension: Dimension, verb: string): void {
  const { name, origin } = dimension;
  if (origin !== dimension) throw new DmlError(`${name} is an alias`, { fix: `Maintain ${origin.name}.` });
  // Neither has keys of its own, and asking for one gives its own refusal.
  if (dimension instanceof NameDimension || (dimension instanceof Concat && verb !== 'MOVE')) dimension.keyFor();
  if (dimension instanceof Conjoint && verb === 'RENAME') {
    throw new DmlError(`the values of ${name} take their names from its bases`, { fix: 'Rename the value there.' });
  }
}

const MAINTAIN: Command = {
  name: 'MAINTAIN',
  abbreviations: ['MNT'],
  signature: [
    'MAINTAIN dimension ADD value ... [FIRST | LAST | BEFORE value | AFTER value] ...',
    'MAINTAIN time-dimension ADD n PERIODS FIRST | LAST',
    'MAINTAIN dimension MERGE expression [RELATE relation]',
    'MAINTAIN dimension DELETE selection',
    'MAINTAIN dimension MOVE selection [FIRST | LAST | BEFORE value | AFTER value]',
    'MAINTAIN dimension RENAME value new-name ...',
    'MAINTAIN composite ADD | MERGE <value ...> ...',
    'MAINTAIN composite DELETE ALL | <value ...> ... | base [selection] | condition',
  ].join('\n'),
  help: 'Changes the values of a dimension; data stays with its value. Each line of a text is one value, and an INTEGER dimension takes a count. MERGE goes over all cells in status and skips the values that exist. All but RENAME put every value in status.',
  example: "MAINTAIN store ADD 'Hull' 'Wells'\nMAINTAIN store MOVE 'Wells' FIRST",
  lacks: 'ADD SESSION, partitions, and DELETE TOP or BOTTOM for a composite',
  parse(cursor) {
    const { place } = cursor;
    const axis = parseAxis(cursor);
    const verb = cursor.expect('ADD', 'MERGE', 'DELETE', 'MOVE', 'RENAME');
    const { mark } = cursor;
    const maintain = VERBS[verb](cursor);
    return (session) => {
      const { binder } = session;
      const dimension = axis(binder);
      if (dimension instanceof Composite) {
        if (!dimension.name) firstUser(session, dimension, place);
        cursor.rewind(mark);
        return maintainComposite(binder, dimension, verb, cursor);
      }
      atPlace(place, () => checkVerb(dimension, verb));
      if (verb === 'RENAME') return maintain(binder, dimension);
      const sharing = [dimension, ...dimension.aliases];
      for (const one of sharing) session.state(Loops).checkLimit(one);
      maintain(binder, dimension);
      dimension.resetStatus();
      for (const one of sharing) session.state(Pushed).forget(one);
    };
  },
};

export const maintainCommands: Family = { title: 'Dimension values', commands: [MAINTAIN] };
