// A formula's text is bound in place of its name, so it joins the loop of whatever statement uses it.

import { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import type { Named } from '../../cube/named.ts';
import {
  type Cell,
  type DataType,
  DECIMAL,
  exactNumber,
  isNA,
  isWhole,
  NA,
  NA_TYPE,
  NAMED_TYPES,
  NUMBER,
} from '../../cube/types.ts';
import { basesOf, type Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Source } from '../../errors/place.ts';
import { operators } from '../../kernels/operators.ts';
import { Cursor } from '../../language/cursor.ts';
import { readStatements, sourceOf } from '../../language/reader.ts';
import type { Syntax } from '../../language/syntax.ts';
import { Definition } from '../../workspace/definition.ts';
import { acceptDataType } from '../commands/data-type.ts';
import { parseAxes } from '../commands/dimension-list.ts';
import { integerOption, switchOption } from '../options/option.ts';
import { Loops } from '../programs/loops.ts';
import type { Session } from '../session.ts';
import type { Binder } from './binder.ts';
import { convert, keepingShares } from './convert.ts';
import { apply, constant, contains, derived, type Expr, volatile } from './expr.ts';
import { type Qualifier, qualify } from './references.ts';
import { alongRelations } from './related.ts';

/** Formulas that each use the one before twice would otherwise double the work at every step, without end. */
const MAX_EXPANSIONS = 100_000;

export const RECURSIVE = switchOption(
  'RECURSIVE',
  false,
  'Whether a formula or a $NATRIGGER may use itself. One that does needs a data type, and is read cell by cell.',
);

export const TRIGGERMAXDEPTH = integerOption(
  'TRIGGERMAXDEPTH',
  50,
  [1, 500],
  'How many $NATRIGGER expressions may be under way at once, each read by the one before.',
);

/** A text that stands for an object's value, or for part of it. */
interface Rule {
  readonly owner: Named;
  readonly body: Source | undefined;
  readonly type: DataType | undefined;
  readonly dimensions: readonly Dimension[];
}

/** The objects whose text is being bound, outermost first, each with a box that will hold the result. */
class Expansion {
  readonly open = new Map<Named, { expr?: Expr }>();
  count = 0;
  /** The triggers that are being read. */
  depth = 0;
}

const parsedBodies = new WeakMap<Source, Syntax>();

export function syntaxOf(body: Source): Syntax {
  let syntax = parsedBodies.get(body);
  if (!syntax) {
    const [statement, extra] = readStatements(body);
    if (!statement || extra) throw new DmlError('expected one expression', { place: { source: body, offset: 0 } });
    const cursor = Cursor.over(statement.tokens);
    syntax = cursor.expression();
    cursor.end();
    parsedBodies.set(body, syntax);
  }
  return syntax;
}

/** A rule's use of itself: it reads what the outer binding gives, once that is finished. */
function recursion(session: Session, { owner, type, dimensions }: Rule, box: { expr?: Expr }): Expr {
  if (session.option(RECURSIVE) && type) {
    const read = (): Cell => {
      session.machine.pool.poll();
      return (box.expr as Expr).read();
    };
    return { type, dimensions, parts: [], read, volatile: true };
  }
  const open = [...session.state(Expansion).open.keys()];
  const cycle = [...open.slice(open.indexOf(owner)), owner].map(({ name }) => name).join(' > ');
  throw new DmlError(`${owner.name} depends on itself: ${cycle}`, {
    fix: type
      ? 'If that is meant, set RECURSIVE = YES.'
      : 'If that is meant, give it a data type and set RECURSIVE = YES.',
  });
}

/** A rule's value. Its text sees the workspace's objects, and never the locals of a program. */
function expand(session: Session, rule: Rule): Expr {
  const expansion = session.state(Expansion);
  const { open } = expansion;
  const outer = open.get(rule.owner);
  if (outer) return recursion(session, rule, outer);
  expansion.count = open.size === 0 ? 0 : expansion.count + 1;
  if (expansion.count > MAX_EXPANSIONS) {
    throw new DmlError(`${[...open.keys()][0].name} uses other formulas more than ${MAX_EXPANSIONS} times`, {
      fix: 'Store some of them in variables.',
    });
  }
  const box: { expr?: Expr } = {};
  open.set(rule.owner, box);
  try {
    const syntax = rule.body && syntaxOf(rule.body);
    const written = syntax ? session.binder.unscoped.bind(syntax) : constant(NA_TYPE, NA);
    const expr = session.state(Loops).cellByCell(written, rule.dimensions);
    box.expr = keepingShares(session, [expr], ([value]) =>
      forcedInto(session, convert(session, value, rule.type ?? value.type, syntax), rule.dimensions),
    );
    // NUMBER holds any number as it is, so a formula's exact units stay exact.
    const exact = rule.type === NUMBER && expr.type.kind === 'number' && rule.owner.kind === 'formula';
    return exact ? forcedInto(session, expr, rule.dimensions) : box.expr;
  } finally {
    open.delete(rule.owner);
  }
}

export function formulaExpr(session: Session, formula: Definition): Expr {
  const { body, type, dimensions } = formula;
  return expand(session, { owner: formula, body, type, dimensions });
}

/** Triggers are counted as they are read. A fused loop reads none, so their nesting in the text counts as well. */
function withinDepth(session: Session, { name }: Variable, trigger: Expr): Expr {
  const [expansion, most] = [session.state(Expansion), session.option(TRIGGERMAXDEPTH)];
  const refuse = (): never => {
    throw new DmlError(`the $NATRIGGER of ${name} is read more than ${most} triggers deep`, {
      fix: 'If that is meant, raise TRIGGERMAXDEPTH.',
    });
  };
  const outer = [...expansion.open.keys()].filter(({ kind }) => kind !== 'formula');
  if (outer.length >= most) return volatile(trigger.type, [trigger], refuse);
  if (!contains(trigger, ({ volatile }) => volatile)) return trigger;
  return derived(trigger.type, [trigger], () => {
    try {
      return ++expansion.depth > most ? refuse() : trigger.read();
    } finally {
      expansion.depth--;
    }
  });
}

/**
 * A variable's value, with its $NATRIGGER standing in for NA.
 * A sparse variable has it only at its tuples, unless it computes totals: those have no tuple until they are stored.
 */
export function withNaTrigger(session: Session, variable: Variable, stored: Expr): Expr {
  const text = variable.properties.get('$NATRIGGER')?.value;
  if (text === undefined || isNA(text)) return stored;
  if (typeof text !== 'string')
    throw new DmlError(`the $NATRIGGER of ${variable.name} must be an expression in quotes`);
  const { type, dimensions, support, target } = stored;
  const body = { ...sourceOf(`${variable.name} $NATRIGGER`, text), owner: variable };
  const trigger = withinDepth(session, variable, expand(session, { owner: variable, body, type, dimensions }));
  if (/^\s*AGGREGATE\s*\(/i.test(text)) return { ...apply(operators.fill, type, stored, trigger), target };
  const composites = variable.axes.filter((axis) => axis instanceof Composite);
  const atTuples = (): Cell => (composites.some(({ current }) => current < 0) ? NA : trigger.read());
  const filler = composites.length > 0 ? derived(type, [trigger], atTuples) : trigger;
  return { ...apply(operators.fill, type, stored, filler), support, target };
}

/** `expr` over exactly these dimensions. Any other follows a relation from them, or stands at its first in status. */
export function forcedInto(session: Session, expr: Expr, dimensions: readonly Dimension[]): Expr {
  const related = alongRelations(session, expr, dimensions);
  const pinned = related.dimensions
    .filter((dimension) => !dimensions.includes(dimension))
    .map((dimension): Qualifier => [dimension, derived(dimension.type, [], () => dimension.status[0] ?? NA)]);
  const inner = pinned.length > 0 ? qualify(related, pinned) : related;
  const { type, read, support } = inner;
  return { type, dimensions, parts: [inner], read, support, pure: true, fuse: (loop) => loop.text(inner) };
}

/** The type that DEFINE could have declared for a result. */
export function declarable(type: DataType): DataType {
  if (type.kind === 'na') return DECIMAL;
  if (type.dimension) return type;
  if (type.precision) return exactNumber(type.precision, type.scale ?? 0);
  return type.kind === 'number' && type.scale !== undefined && !isWhole(type)
    ? NUMBER
    : (NAMED_TYPES.get(type.name) ?? type);
}

/** Reads what follows `DEFINE name FORMULA`, and returns what makes the formula. */
export function parseFormula(cursor: Cursor): (name: string, binder: Binder) => Definition {
  const { mark } = cursor;
  const type = acceptDataType(cursor);
  const related = !type && cursor.atName() && cursor.peek(1)?.kind === 'angles' ? cursor.name() : undefined;
  const axes = parseAxes(cursor);
  if (cursor.done || cursor.at('AW', 'SESSION') || cursor.mark > mark + 1) {
    return (name, binder) => {
      return new Definition(
        name,
        'formula',
        related ? binder.dimension(related).type : type,
        axes(binder).flatMap(basesOf),
      );
    };
  }
  cursor.rewind(mark);
  const syntax = cursor.expression();
  const text = cursor.textSince(mark);
  return (name, { session }) => {
    const expr = session.binder.unscoped.bind(syntax);
    const formula = new Definition(name, 'formula', declarable(expr.type), expr.dimensions);
    formula.body = sourceOf(name, text);
    return formula;
  };
}
