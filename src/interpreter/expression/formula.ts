// A formula's text is bound in place of its name, so it joins the loop of whatever statement uses it.
import type { Dimension } from '../../cube/dimension.ts';
import { type DataType, DECIMAL, isWhole, NA, NA_TYPE, NAMED_TYPES, NUMBER } from '../../cube/types.ts';
import { basesOf } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Source } from '../../errors/place.ts';
import { Cursor } from '../../language/cursor.ts';
import { readStatements, sourceOf } from '../../language/reader.ts';
import type { Syntax } from '../../language/syntax.ts';
import { Definition } from '../../workspace/definition.ts';
import { acceptDataType } from '../commands/data-type.ts';
import { parseAxes } from '../commands/dimension-list.ts';
import type { Session } from '../session.ts';
import { Binder } from './binder.ts';
import { convert } from './convert.ts';
import { constant, derived, type Expr } from './expr.ts';
import { type Qualifier, qualify } from './references.ts';
import { alongRelations } from './related.ts';

/** Formulas that each use the one before twice would otherwise double the work at every step, without end. */
const MAX_EXPANSIONS = 100_000;

/** The formulas whose text is being bound, outermost first. */
class Expansion {
  readonly open: Definition[] = [];
  count = 0;
}

const parsedBodies = new WeakMap<Source, Syntax>();

function syntaxOf(body: Source): Syntax {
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

/** The formula's value. Its text sees the workspace's objects, and never the locals of a program. */
export function formulaExpr(session: Session, formula: Definition): Expr {
  const expansion = session.state(Expansion);
  const { open } = expansion;
  if (open.includes(formula)) {
    const cycle = [...open.slice(open.indexOf(formula)), formula].map(({ name }) => name).join(' > ');
    throw new DmlError(`the formula ${formula.name} depends on itself: ${cycle}`, {
      fix: 'For a value that builds on an earlier one, assign to a variable or use a model.',
    });
  }
  expansion.count = open.length === 0 ? 0 : expansion.count + 1;
  if (expansion.count > MAX_EXPANSIONS) {
    throw new DmlError(`${open[0].name} uses other formulas more than ${MAX_EXPANSIONS} times`, {
      fix: 'Store some of them in variables.',
    });
  }
  open.push(formula);
  try {
    const syntax = formula.body && syntaxOf(formula.body);
    const expr = syntax ? new Binder(session).bind(syntax) : constant(NA_TYPE, NA);
    const { type = expr.type } = formula;
    // NUMBER holds any number as it is, so exact units stay exact.
    const typed = type === NUMBER && expr.type.kind === 'number' ? expr : convert(session, expr, type, syntax);
    return forcedInto(session, typed, formula.dimensions);
  } finally {
    open.pop();
  }
}

/** `expr` over exactly these dimensions. Any other follows a relation from them, or stands at its first in status. */
function forcedInto(session: Session, expr: Expr, dimensions: readonly Dimension[]): Expr {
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
  if (type.dimension || type.precision) return type;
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
    const expr = new Binder(session).bind(syntax);
    const formula = new Definition(name, 'formula', declarable(expr.type), expr.dimensions);
    formula.body = sourceOf(name, text);
    return formula;
  };
}
