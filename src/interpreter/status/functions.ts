import { type Dimension, unionOf } from '../../cube/dimension.ts';
import { rankIn, sameOrder, without } from '../../cube/slot-lists.ts';
import { inStatus } from '../../cube/space.ts';
import { BOOLEAN, type Cell, type DataType, INTEGER, isNA, NA, TEXT } from '../../cube/types.ts';
import type { Valueset } from '../../cube/valueset.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { asLines } from '../expression/answer.ts';
import type { Arguments } from '../expression/arguments.ts';
import { convert } from '../expression/convert.ts';
import { denseOrder, spaceOver, tabulate } from '../expression/evaluate.ts';
import { compute, derived, dimensionsOf, type Expr } from '../expression/expr.ts';
import { dimensionExpr, variableExpr } from '../expression/references.ts';
import { checkSkipped } from '../expression/skipped-cells.ts';
import { Loops } from '../programs/loops.ts';
import type { DmlFunction, Family } from '../records.ts';
import { LSIZE } from '../report/options.ts';
import type { Session } from '../session.ts';
import { remembered } from './remembered.ts';
import { stackedStatus, statusStack } from './stack.ts';
import { summarize } from './summary-line.ts';
import { type ListSource, linesOf, listArgument, readValueset, type ValueList } from './value-list.ts';

/** A function of a list and of some further expressions. */
function ofList(type: DataType, source: ListSource, more: readonly Expr[], body: (list: ValueList) => Cell): Expr {
  const dimensions = unionOf(source.dimensions, dimensionsOf(more));
  return { type, dimensions, parts: [...source.parts, ...more], read: () => body(source.now()) };
}

/** For a function that goes through the whole list. */
function oncePerStatement(session: Session, expr: Expr): Expr {
  return { ...expr, read: remembered(session, expr, expr.read) };
}

/** One value of a list. It comes as its name where only a text tells which dimension it is of. */
function oneValue(source: ListSource, more: readonly Expr[], choose: (list: ValueList) => number | undefined): Expr {
  return ofList(source.fixed?.naming.type ?? TEXT, source, more, (list) => {
    const slot = choose(list);
    return slot === undefined ? NA : source.fixed ? slot : list.naming.label(slot);
  });
}

/** Reads a value of the list's dimension. Without one, it is the current value. */
function memberArgument(args: Arguments, source: ListSource): { expr: Expr[]; slotIn(list: ValueList): number } {
  const syntax = args.more ? args.cursor.expression() : undefined;
  if (source.fixed) {
    const { dimension, naming } = source.fixed;
    const member = syntax ? args.binder.member(syntax, naming) : dimensionExpr(dimension);
    return { expr: [member], slotIn: () => member.read() as number };
  }
  if (!syntax) return { expr: [], slotIn: ({ dimension: { current } }) => (current < 0 ? NA : current) };
  const value = args.binder.bind(syntax);
  return { expr: [value], slotIn: ({ naming }) => convert(args.session, value, naming.type, syntax).read() as number };
}

function extreme({ dimension: { members }, slots }: ValueList, direction: number): number | undefined {
  let best: number | undefined;
  for (const slot of slots()) {
    if (best === undefined || (members.positionOf(slot) - members.positionOf(best)) * direction > 0) best = slot;
  }
  return best;
}

const CHARLIST: DmlFunction = {
  name: 'CHARLIST',
  signature: 'CHARLIST(expression [dimension ...])',
  help: 'A text with one line for each cell in status that is not NA. The dimensions listed are those that the result keeps.',
  example: 'SHOW CHARLIST(store)',
  bind(args) {
    const { session } = args;
    const text = args.text();
    const dimensions: Dimension[] = [];
    while (args.more) {
      const { place } = args.cursor;
      const kept = args.dimension();
      if (!text.dimensions.includes(kept)) {
        throw new DmlError(`the expression is not dimensioned by ${kept.name}`, { place });
      }
      if (!dimensions.includes(kept)) dimensions.push(kept);
    }
    const listed = text.dimensions.filter((dimension) => !dimensions.includes(dimension));
    const read = (): Cell => {
      const space = spaceOver(listed, inStatus, text.support, denseOrder(session, listed));
      checkSkipped(session, text, space);
      const cells = tabulate(session, text, space) as Cell[];
      return asLines(cells.filter((cell) => !isNA(cell)));
    };
    return oncePerStatement(session, { type: TEXT, dimensions, parts: [text], read });
  },
};

const VALUES: DmlFunction = {
  name: 'VALUES',
  signature: 'VALUES(list [STATUS | NOSTATUS] [INTEGER])',
  help: 'The values in a status or a valueset, one on each line. NOSTATUS gives all values of a dimension, and INTEGER gives positions.',
  example: 'SHOW VALUES(store NOSTATUS)',
  bind(args) {
    const source = listArgument(args);
    const all = args.cursor.accept('STATUS', 'NOSTATUS') === 'NOSTATUS';
    const positions = args.cursor.accept('INTEGER') !== undefined;
    const lines = ofList(TEXT, source, [], ({ dimension, naming, holder, slots }) => {
      return linesOf(naming, all && holder === dimension ? dimension.members.order : slots(), positions);
    });
    return oncePerStatement(args.session, lines);
  },
};

const STATLEN: DmlFunction = {
  name: 'STATLEN',
  signature: 'STATLEN(list)',
  help: 'How many values a status or a valueset holds.',
  example: 'SHOW STATLEN(store)',
  bind: (args) => ofList(INTEGER, listArgument(args), [], ({ slots }) => slots().length),
};

const STATLIST: DmlFunction = {
  name: 'STATLIST',
  signature: 'STATLIST(list [TEXT | INTEGER] [width])',
  help: 'A status or a valueset in short: ALL, NULL, or values and ranges. INTEGER gives positions. The width defaults to LSIZE.',
  example: 'SHOW STATLIST(store 40)',
  bind(args) {
    const { session, place } = args;
    const source = listArgument(args);
    const positions = args.cursor.accept('TEXT', 'INTEGER') === 'INTEGER';
    const widths = args.more ? [args.decimal()] : [];
    const text = ofList(TEXT, source, widths, ({ naming, slots }) => {
      const width = (widths[0]?.read() as number | undefined) ?? session.option(LSIZE);
      if (!(width >= 1)) throw new DmlError('the width must be 1 or more', { place });
      return summarize(naming, slots(), width, positions);
    });
    return oncePerStatement(session, text);
  },
};

const STATFIRST: DmlFunction = {
  name: 'STATFIRST',
  signature: 'STATFIRST(list)',
  help: 'The first value in a status or a valueset.',
  example: 'SHOW sales(store STATFIRST(store))',
  bind: (args) => oneValue(listArgument(args), [], ({ slots }) => slots()[0]),
};

const STATLAST: DmlFunction = {
  name: 'STATLAST',
  signature: 'STATLAST(list)',
  help: 'The last value in a status or a valueset.',
  bind: (args) => oneValue(listArgument(args), [], ({ slots }) => slots().at(-1)),
};

function extremeFunction(name: string, direction: number, which: string): DmlFunction {
  return {
    name,
    signature: `${name}(list)`,
    help: `The value in a status or a valueset that comes ${which} in its dimension.`,
    bind(args) {
      const value = oneValue(listArgument(args), [], (list) => extreme(list, direction));
      return oncePerStatement(args.session, value);
    },
  };
}

const STATVAL: DmlFunction = {
  name: 'STATVAL',
  signature: 'STATVAL(list place [INTEGER])',
  help: 'The value at a place in a status or a valueset, or NA if there is none. INTEGER gives its position in the dimension.',
  example: 'SHOW STATVAL(store 2)',
  bind(args) {
    const source = listArgument(args);
    const place = args.decimal();
    const choose = ({ slots }: ValueList): number | undefined => slots()[Math.trunc(place.read() as number) - 1];
    if (!args.cursor.accept('INTEGER')) return oneValue(source, [place], choose);
    return ofList(INTEGER, source, [place], (list) => list.dimension.members.positionOf(choose(list) ?? -1) + 1 || NA);
  },
};

const STATRANK: DmlFunction = {
  name: 'STATRANK',
  signature: 'STATRANK(list [value])',
  help: 'The place of a value, or of the current value, in a status or a valueset; NA if it is not there. Inside FOR, it goes by the status that the loop runs over.',
  example: "SHOW STATRANK(store 'York')",
  bind(args) {
    const source = listArgument(args);
    const { expr, slotIn } = memberArgument(args, source);
    return ofList(INTEGER, source, expr, (list) => {
      const { dimension, holder } = list;
      const slots = holder === dimension ? args.session.state(Loops).outerStatus(dimension) : list.slots();
      return rankIn(dimension, slots, slotIn(list)) + 1 || NA;
    });
  },
};

const INSTAT: DmlFunction = {
  name: 'INSTAT',
  signature: 'INSTAT(list value)',
  help: 'Whether a value is in a status or a valueset. One that the dimension lacks is an error.',
  example: "SHOW INSTAT(store 'York')",
  bind(args) {
    const source = listArgument(args);
    if (!args.more) args.cursor.fail('a value');
    const { expr, slotIn } = memberArgument(args, source);
    return ofList(BOOLEAN, source, expr, (list) => Number(rankIn(list.dimension, list.slots(), slotIn(list)) >= 0));
  },
};

const STATALL: DmlFunction = {
  name: 'STATALL',
  signature: 'STATALL(list)',
  help: 'Whether a status or a valueset holds all values of its dimension, in their own order.',
  bind: (args) =>
    ofList(BOOLEAN, listArgument(args), [], ({ dimension, slots }) => {
      return Number(sameOrder(slots(), dimension.members.order));
    }),
};

const STATEQUAL: DmlFunction = {
  name: 'STATEQUAL',
  signature: 'STATEQUAL(list list [INORDER])',
  help: 'Whether two lists of one dimension hold the same values. With INORDER, their order must agree too.',
  example: 'SHOW STATEQUAL(store LIMIT(store TO sales GT 0))',
  bind(args) {
    const [first, second] = [listArgument(args), listArgument(args)];
    const inOrder = args.cursor.accept('INORDER');
    const parts = [first, second].map((source) => ofList(INTEGER, source, [], ({ slots }) => slots().length));
    const equal = derived(BOOLEAN, parts, () => {
      const [one, other] = [first.now(), second.now()];
      if (one.dimension.members !== other.dimension.members) {
        throw new DmlError(`values of ${one.dimension.name} cannot be compared with those of ${other.dimension.name}`, {
          place: args.place,
        });
      }
      const [these, those] = [one.slots(), other.slots()];
      if (these.length !== those.length) return 0;
      return Number(inOrder ? sameOrder(these, those) : without(one.dimension, these, those).length === 0);
    });
    return oncePerStatement(args.session, equal);
  },
};

const STATDEPTH: DmlFunction = {
  name: 'STATDEPTH',
  signature: 'STATDEPTH(dimension)',
  help: 'How many status lists a dimension has: the present one, and those that are saved.',
  bind(args) {
    const dimension = args.dimension();
    return derived(INTEGER, [], () => statusStack(args.session, dimension).length);
  },
};

const STATCURR: DmlFunction = {
  name: 'STATCURR',
  signature: 'STATCURR(dimension place)',
  help: 'The current value of one of the status lists: 0 is the present list, -1 the one before, and 1 the oldest.',
  bind(args) {
    const dimension = args.dimension();
    const value = compute(dimension.type, [args.decimal()], (place: number) => {
      const slot = stackedStatus(args.session, dimension, place)?.current ?? -1;
      return dimension.members.positionOf(slot) < 0 ? NA : slot;
    });
    return { ...value, dimensions: unionOf([dimension], value.dimensions) };
  },
};

function holdsData(variable: Variable): boolean {
  const { cells = [], dimensions, type } = variable;
  for (let offset = 0; offset < cells.length; offset++) {
    if (isNA(cells[offset])) continue;
    // The cells of a deleted value stay in the array, and so may a relation's mention of one.
    const live = variable.slotsAt(offset).every((slot, axis) => dimensions[axis].members.positionOf(slot) >= 0);
    if (live && type.dimension?.members.positionOf(cells[offset] as number) !== -1) return true;
  }
  return false;
}

const ISEMPTY: DmlFunction = {
  name: 'ISEMPTY',
  signature: 'ISEMPTY(variable)',
  help: 'Whether every cell of a variable is NA, in status or not.',
  lacks: 'partitions',
  bind({ binder, cursor, session }) {
    const variable = binder.object<Variable>(cursor.name('a variable'), 'variable', 'relation');
    const partitions = cursor.acceptGroup('parentheses');
    partitions?.refuse(['PARTITION']);
    partitions?.fail('PARTITION');
    const read = (): Cell => Number(!holdsData(variable));
    return oncePerStatement(session, { type: BOOLEAN, dimensions: [], parts: [variableExpr(variable)], read });
  },
};

export const statusFunctions: Family = {
  title: 'Status',
  functions: [
    CHARLIST,
    VALUES,
    STATLEN,
    STATLIST,
    STATFIRST,
    STATLAST,
    STATVAL,
    STATRANK,
    INSTAT,
    extremeFunction('STATMIN', -1, 'earliest'),
    extremeFunction('STATMAX', 1, 'latest'),
    STATALL,
    STATEQUAL,
    STATDEPTH,
    STATCURR,
    ISEMPTY,
  ],
  readers: { valueset: (valueset, args) => readValueset(valueset as Valueset, args) },
};
