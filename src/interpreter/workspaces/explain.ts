import { cellName, type Dimension } from '../../cube/dimension.ts';
import { Space } from '../../cube/space.ts';
import { isNA } from '../../cube/types.ts';
import { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { locate } from '../../errors/place.ts';
import { Cursor } from '../../language/cursor.ts';
import type { Statement } from '../../language/reader.ts';
import type { Name, Syntax } from '../../language/syntax.ts';
import { headOf } from '../../language/syntax.ts';
import { Definition } from '../../workspace/definition.ts';
import { planAggregation } from '../aggmaps/aggregation-plan.ts';
import { bindRequest } from '../aggmaps/request.ts';
import { explainStoredTotal, explainTotal } from '../aggmaps/total-reasons.ts';
import type { Binder } from '../expression/binder.ts';
import type { Expr } from '../expression/expr.ts';
import { syntaxOf } from '../expression/formula.ts';
import type { Command } from '../records.ts';
import type { Session } from '../session.ts';
import { columns } from './columns.ts';
import { operandsOf, valueText } from './operands.ts';
import { labelOf, Workspaces } from './state.ts';

function operandLines(binder: Binder, syntax: Syntax): string[] {
  const rows = Array.from(operandsOf(binder, syntax), ([text, expr]) => ['', text, valueText(binder.session, expr)]);
  return columns(rows, 2);
}

/** The statement that last wrote the current cell, and what that can say for itself. */
function writerLines(session: Session, variable: Variable, cells: Expr): string[] {
  const { provenance, whatIfs, attachments } = session.state(Workspaces);
  const slots = variable.axes.map(({ current }) => current);
  for (const { place, whatIf, reasons } of slots.includes(-1) ? [] : provenance.writersOf(variable, slots)) {
    const details = reasons ? reasons(variable) : [];
    if (!details) continue;
    const where = whatIfs.list.length > 1 ? `, in ${whatIf.name}` : '';
    const position = place && locate(place);
    const writer = position
      ? `Written at ${position.file}:${position.line}${where}: ${labelOf(place as Statement)}`
      : 'The statement that wrote it is not known.';
    return [writer, ...(details.length > 0 ? details : explainStoredTotal(session, variable, cells))];
  }
  const home = session.catalog.homeOf(variable);
  const file = home && attachments.fileOf(home);
  const origin = !provenance.remembersAll(variable)
    ? 'The statement that wrote it, if one did, is too long ago to be remembered.'
    : isNA(variable.read())
      ? 'No statement of this session has written it.'
      : `It is as it was read from ${file?.name}.`;
  return [origin, ...explainStoredTotal(session, variable, cells)];
}

function variableLines(session: Session, variable: Variable, expr: Expr): string[] {
  const { properties } = variable;
  const computed = isNA(variable.read()) || properties.has('$AGGREGATE_FORCECALC');
  if (computed && properties.has('$AGGMAP')) {
    const { map } = bindRequest(session, variable, {});
    const [plan] = planAggregation(session, variable, map, ({ current }) => Int32Array.of(current));
    const lines = plan && explainTotal(session, variable, plan.passes, expr);
    if (lines) return ['It is computed whenever it is read, by its default aggmap.', ...lines];
  }
  const trigger = isNA(variable.read()) && properties.get('$NATRIGGER')?.value;
  const fallback = typeof trigger === 'string' ? [`It holds NA, so it is read as its $NATRIGGER: ${trigger}`] : [];
  return [...fallback, ...writerLines(session, variable, expr)];
}

function formulaLines({ binder }: Session, { body }: Definition): string[] {
  return body
    ? [`It is the formula ${body.text}`, ...operandLines(binder.unscoped, syntaxOf(body))]
    : ['The formula has no EQ.'];
}

/** The variable or formula that is named, if the expression is no more than one of its cells. */
function subjectOf(
  { binder, catalog }: Session,
  syntax: Syntax,
): { name: Name; object: Variable | Definition } | undefined {
  const name = headOf(syntax);
  const object = name && !binder.scope?.(name) ? catalog.find(name.value) : undefined;
  const isData = object instanceof Variable || (object instanceof Definition && object.kind === 'formula');
  return name && isData ? { name, object } : undefined;
}

function explain(session: Session, syntax: Syntax, typed: string): void {
  const { binder } = session;
  const subject = subjectOf(session, syntax);
  const expr = binder.bind(subject?.name ?? syntax);
  const { dimensions } = expr;
  const name = subject?.object.name ?? typed;
  const qualifiers =
    subject && syntax.kind === 'call' ? binder.qualifiers(Cursor.inside(syntax.args), { name, dimensions }) : [];
  const chosen = new Map(qualifiers.map(([dimension, member]) => [dimension, member.read() as number]));
  const slotOf = (dimension: Dimension): number => chosen.get(dimension) ?? dimension.current;
  const absent = dimensions.find((dimension) => !(slotOf(dimension) >= 0));
  if (absent) throw new DmlError(`there is no cell to explain: ${absent.name} has no value here`, { place: syntax });
  const cell = cellName(subject || dimensions.length === 0 ? name : `${name} at `, dimensions, dimensions.map(slotOf));
  Space.of(dimensions, (dimension) => Int32Array.of(slotOf(dimension))).forEach(session.machine.pool, () => {
    const { object } = subject ?? {};
    const lines =
      object instanceof Variable
        ? variableLines(session, object, expr)
        : object
          ? formulaLines(session, object)
          : operandLines(binder, syntax);
    session.print(`${cell} is ${valueText(session, expr)}`);
    for (const line of lines) session.print(line);
  });
}

export const EXPLAIN: Command = {
  name: 'EXPLAIN',
  signature: 'EXPLAIN cell',
  help: "Says why a cell holds its value: the statement that wrote it, a total's children, a formula's operands, or an allocation's parent, weight, share and rounding. A dimension that is not named gives its first value in status. The latest writes of the session are remembered, and are not saved.",
  example: 'EXPLAIN sales',
  extension: true,
  parse(cursor) {
    const { mark } = cursor;
    const syntax = cursor.expression();
    const typed = cursor.textSince(mark);
    return (session) => explain(session, syntax, typed);
  },
};
