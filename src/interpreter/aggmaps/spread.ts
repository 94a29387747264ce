// SPREAD: one cell changes, what is under it follows, and the totals are brought up to date, all or nothing.

import { type Box, boxOver, slotsIn, withSlots } from '../../cube/box.ts';
import { cellName, type Dimension, unionOf } from '../../cube/dimension.ts';
import { type Hierarchy, hierarchyOf } from '../../cube/hierarchy.ts';
import { allValues, Space } from '../../cube/space.ts';
import { DECIMAL, fromUnits, isNA, NA, SHORTDECIMAL } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Operator } from '../../kernels/operators.ts';
import { acceptClauses } from '../../language/clauses.ts';
import { Cursor } from '../../language/cursor.ts';
import { sourceOf } from '../../language/reader.ts';
import type { Name, Syntax } from '../../language/syntax.ts';
import { affectedBy, isTotal, withAncestors } from '../../planning/ancestry.ts';
import type { Definition } from '../../workspace/definition.ts';
import { assignment } from '../assignment.ts';
import { convert } from '../expression/convert.ts';
import { display } from '../expression/display.ts';
import { reduce } from '../expression/evaluate.ts';
import { apply, constant, type Expr } from '../expression/expr.ts';
import { operate } from '../expression/operations.ts';
import { variableExpr } from '../expression/references.ts';
import type { Command } from '../records.ts';
import type { Session } from '../session.ts';
import { withStatus } from '../status/with-status.ts';
import { aggregate } from './aggregate.ts';
import { type PlannedPass, planAggregation } from './aggregation-plan.ts';
import type { AggregationSpecification } from './aggregation-specification.ts';
import { runAllocation } from './allocation.ts';
import { planAllocation } from './allocation-plan.ts';
import { parseAllocation } from './allocation-specification.ts';
import { withTotals } from './on-demand.ts';
import { SetbackLog } from './setbacks.ts';
import { leftOut } from './stale-totals.ts';
import { totallingMaps } from './totalling.ts';

interface SpreadSyntax {
  readonly name: Name;
  readonly cell: Syntax;
  readonly change: 'TO' | 'BY' | 'PERCENT';
  readonly amount: Syntax;
  readonly using?: Name;
  readonly hold?: Syntax;
}

const DISTANCE: Operator = { text: (a, b) => `Math.abs(${a} - ${b})`, na: 'any' };
/** Totals that were copied, scaled or rounded along with their parts are this close to their sums. */
const NEARLY_ADDITIVE = 0.01;

class Spread {
  private readonly variable: Variable;
  private readonly cell: Box;
  private readonly maps: readonly AggregationSpecification[];
  private readonly passes: readonly PlannedPass[];
  /** The status under which the maps run: everything that they total, at the cell's values of the other dimensions. */
  private readonly slice: Box;
  /** The variable has a default map and stores no totals, so they are computed as they are read. */
  private readonly totalsOnRead: boolean;

  constructor(
    private readonly session: Session,
    private readonly syntax: SpreadSyntax,
  ) {
    const { binder } = session;
    const { name, cell, using } = syntax;
    const variable = binder.object<Variable>(name, 'variable');
    if (variable.type.kind !== 'number') throw new DmlError(`${variable.name} does not hold numbers`, { place: name });
    const qualifiers = new Map(cell.kind === 'call' ? binder.qualifiers(Cursor.inside(cell.args), variable) : []);
    this.variable = variable;
    this.cell = boxOver(variable.dimensions, (dimension) => {
      const slot = (qualifiers.get(dimension)?.read() ??
        (dimension.status.length === 1 ? dimension.current : NA)) as number;
      if (slot >= 0) return Int32Array.of(slot);
      throw new DmlError(`SPREAD changes one cell, so it needs one value of ${dimension.name}`, { place: cell });
    });
    const given = using && binder.object<Definition>(using, 'aggmap');
    if (given?.mapType === 'ALLOCMAP') {
      throw new DmlError(`${given.name} holds an ALLOCMAP, and SPREAD takes the map that totals ${variable.name}`, {
        place: using,
        fix: `Name that map, or leave out USING: SPREAD shares in proportion. To follow ${given.name}, use ALLOCATE.`,
      });
    }
    this.maps = totallingMaps(session, variable, using);
    this.totalsOnRead = variable.properties.has('$AGGMAP') && variable.totals.length === 0;
    const plan = (): PlannedPass[] =>
      this.maps.flatMap((map) => planAggregation(session, variable, map, (own) => slotsIn(this.cell, own))[0].passes);
    const related = unionOf([], ...plan().map(({ relation }) => relation.dimensions));
    const hasModel = this.maps.some(({ steps, measures }) => measures || steps.some((step) => 'model' in step));
    this.slice = boxOver(unionOf(variable.dimensions, related), (own) => {
      return hasModel || related.includes(own) ? own.members.order : slotsIn(this.cell, own);
    });
    this.passes = withStatus(session, this.slice, plan);
  }

  run(): void {
    const { session, variable } = this;
    const amount = this.amount();
    const onTotal = variable.dimensions.some((own) => isTotal(this.hierarchiesOf(own), this.slotOf(own)));
    this.checkNotHeld();
    this.checkReadable();
    if (onTotal && isNA(amount))
      throw new DmlError(`${this.name} is a total, and NA cannot be spread`, {
        fix: 'Clear the cells under it instead.',
      });
    const keepsTotals = this.passes.length > 0 && this.isAdditive(onTotal);
    // The shares follow the totals on the way down, so those must be right first.
    if (onTotal) this.refresh();
    // Zero is never a deadlock, so NAOPERATOR would not hand it to empty cells.
    const operator = amount === 0 && isNA(this.read()) ? 'HEVEN' : 'PROPORTIONAL';
    withStatus(session, this.cell, () => variable.store(amount));
    if (onTotal) this.allocate(operator);
    if (keepsTotals) this.refresh();
    this.verify(amount);
  }

  private get name(): string {
    const { name, dimensions } = this.variable;
    return cellName(
      name,
      dimensions,
      dimensions.map((own) => this.slotOf(own)),
    );
  }

  private slotOf(dimension: Dimension): number {
    return slotsIn(this.cell, dimension)[0];
  }

  private hierarchiesOf(dimension: Dimension): Hierarchy[] {
    return this.passes.flatMap((pass) => (pass.dimension === dimension ? pass.hierarchies : []));
  }

  private read(): number {
    return withStatus(this.session, this.cell, () => this.session.binder.bind(this.syntax.name).read() as number);
  }

  /** The cell's new value, in the variable's units. */
  private amount(): number {
    const { session, syntax } = this;
    const { type } = this.variable;
    const given = session.binder.number(syntax.amount);
    const [old, number] = [this.read(), constant(given.type, withStatus(session, this.cell, given.read))];
    if (syntax.change !== 'TO' && isNA(number.read()))
      throw new DmlError('BY needs a number, not NA', { place: syntax.amount });
    if (syntax.change === 'PERCENT' && isNA(old)) throw new DmlError(`${this.name} is NA, so it has no percentage`);
    const percent = (): Expr =>
      constant(DECIMAL, (fromUnits(old, type) * (100 + fromUnits(number.read() as number, number.type))) / 100);
    const sum = (): Expr => operate(session, '+', [constant(type, old || 0), number], syntax.amount);
    return convert(
      session,
      syntax.change === 'TO' ? number : syntax.change === 'BY' ? sum() : percent(),
      type,
    ).read() as number;
  }

  /** Whether a test holds for the cell or for any total above it. */
  private holdsAbove(test: () => boolean): boolean {
    let holds = false;
    const above = (own: Dimension): Int32Array => withAncestors(this.hierarchiesOf(own), slotsIn(this.cell, own));
    Space.of(this.variable.dimensions, above).forEach(this.session.machine.pool, () => {
      holds = test();
      return holds;
    });
    return holds;
  }

  private checkNotHeld(): void {
    const hold = this.syntax.hold && this.session.binder.boolean(this.syntax.hold);
    if (hold && this.holdsAbove(() => hold.read() === 1))
      throw new DmlError(`${this.name} is held, or is under a total that is held`);
  }

  private checkReadable(): void {
    const { variable } = this;
    const isLeftOut = (pass: PlannedPass): unknown => leftOut(pass)?.(this.slotOf(pass.dimension));
    if (variable.properties.has('$AGGMAP') || variable.properties.has('$NATRIGGER') || !this.passes.some(isLeftOut))
      return;
    throw new DmlError(`${this.name} is a total that PRECOMPUTE leaves out, and ${variable.name} has no default map`, {
      fix: `AGGMAP SET map AS DEFAULT FOR ${variable.name} has such totals computed when they are read.`,
    });
  }

  /** A variable that has never been aggregated may hold prices, say, whose parents must not become sums. */
  private isAdditive(onTotal: boolean): boolean {
    const { session, variable, maps } = this;
    if (variable.totals.length > 0 || this.totalsOnRead || this.syntax.using) return true;
    const stored = variableExpr(variable);
    const isAbove = (): boolean => variable.dimensions.some((own) => own.current !== this.slotOf(own));
    const hasTotals = onTotal || this.holdsAbove(() => isAbove() && !isNA(variable.read()));
    const sum = (other: Expr): number => {
      const everything = boxOver([...this.slice.keys()], allValues);
      return (
        withStatus(
          session,
          everything,
          () => reduce(session, apply(DISTANCE, DECIMAL, stored, other), [], new Space([]), 'sumOfPresent')[0],
        ) || 0
      );
    };
    const addsUp = (map: AggregationSpecification): boolean =>
      sum(withTotals(session, { variable, map }, true)) <= NEARLY_ADDITIVE * sum(constant(DECIMAL, 0));
    if (hasTotals && maps.every(addsUp)) return true;
    const fix = 'If its totals should follow its details, AGGREGATE it once.';
    if (onTotal)
      throw new DmlError(`the totals of ${variable.name} are not sums of their parts, so none can be spread`, { fix });
    session.notice(`Only this cell has changed: ${variable.name} has never been aggregated. ${fix}`);
    return false;
  }

  private refresh(): void {
    const { session, variable } = this;
    if (this.totalsOnRead) return;
    for (const map of this.maps) withStatus(session, this.slice, () => aggregate(session, { variable, map }));
  }

  /** For each dimension one relation, at the values of its other dimensions under which the cell is a total if any are. */
  private paths(): { relations: Variable[]; status: Box } {
    let status = this.cell;
    const relations = this.variable.dimensions.flatMap((dimension) => {
      const isPath = (hierarchy: Hierarchy): boolean => !hierarchy.isLeaf(this.slotOf(dimension));
      const own = this.passes.filter((pass) => pass.dimension === dimension);
      const pass = own.find(({ hierarchies }) => hierarchies.some(isPath)) ?? own[0];
      if (!pass) return [];
      const wanted = pass.hierarchies.find(isPath) ?? pass.hierarchies[0];
      const others = pass.relation.dimensions.filter((other) => !status.has(other));
      const cover = (other: Dimension): Int32Array => status.get(other) ?? other.members.order;
      Space.of(pass.relation.dimensions, cover).forEach(this.session.machine.pool, () => {
        for (const other of others) status = withSlots(status, other, Int32Array.of(other.current));
        return hierarchyOf(pass.relation) === wanted;
      });
      return pass.relation;
    });
    return { relations, status };
  }

  private allocate(operator: 'PROPORTIONAL' | 'HEVEN'): void {
    const { session, variable, syntax } = this;
    const { relations, status } = this.paths();
    const reach = boxOver(variable.dimensions, (own) => affectedBy(this.hierarchiesOf(own), slotsIn(this.cell, own)));
    const isDense = !variable.isSparse;
    if (isDense) variable.preserve(reach);
    // Around locks, even shares need a tuple for every cell below, so they are a second try. A deadlock writes nothing.
    const tries = isDense || !syntax.hold ? ['NAOPERATOR HEVEN'] : ['', 'NAOPERATOR HEVEN'];
    tries.some((fallback) => {
      const body = relations.map(({ name }) => `RELATION ${name} OPERATOR ${operator} ${fallback}`).join('\n');
      const map = parseAllocation({ ...sourceOf('SPREAD', body), owner: variable });
      try {
        withStatus(session, status, () => {
          const plan = planAllocation(session, { source: syntax.name, hold: syntax.hold }, map);
          runAllocation(session, plan, new SetbackLog(session, map));
        });
        return true;
      } catch (error) {
        if (!(error instanceof DmlError && error.errorName === 'DEADLOCK')) throw error;
        if (!fallback) return false;
        error.fix = 'Let go of a held cell under it.';
        throw error;
      }
    });
    this.clearUnstored(reach);
  }

  /** A total that is computed on reading must not be left stored, or it would go stale. */
  private clearUnstored(reach: Box): void {
    const { session, variable } = this;
    for (const { dimension, hierarchies, precomputed } of this.passes) {
      if (!this.totalsOnRead && !precomputed) continue;
      const kept = new Set(this.totalsOnRead ? [] : precomputed);
      const unstored = slotsIn(reach, dimension).filter((slot) => isTotal(hierarchies, slot) && !kept.has(slot));
      const box = withSlots(reach, dimension, unstored);
      assignment(session, variableExpr(variable), constant(variable.type, NA))((own) => slotsIn(box, own));
    }
  }

  private verify(amount: number): void {
    const { type } = this.variable;
    const result = this.read();
    const tolerance = type.scale !== undefined ? 0 : type === SHORTDECIMAL ? 1e-5 : 1e-9;
    if (Object.is(result, amount) || Math.abs(result - amount) <= tolerance * Math.max(1, Math.abs(amount))) return;
    const [got, wanted] = [result, amount].map((cell) => display(this.session, cell, type));
    throw new DmlError(
      `${this.name} would come to ${got}, not ${wanted}: it is not a plain sum of the cells under it`,
      {
        fix: 'Change the cells that it is computed from.',
      },
    );
  }
}

export const SPREAD: Command = {
  name: 'SPREAD',
  extension: true,
  signature: 'SPREAD cell TO number | BY number [PERCENT] [USING aggmap] [HOLD condition]',
  help: 'Changes one cell and keeps every total right; it is what an edit in BROWSE runs. On a total, the cells under it change in proportion, or evenly if they are empty or add up to zero, and exact types lose no unit. HOLD keeps the cells for which its condition is true. Totals follow the map given, or else the way in which the variable was last aggregated. The status plays no part, except that a dimension with one value in status need not be named.',
  example: "SPREAD budget(store 'TOTAL' product 'FRUIT' month 'JAN03') BY 10 PERCENT",
  parse(cursor) {
    const { place } = cursor;
    const cell = cursor.expression();
    const name = cell.kind === 'call' ? cell.name : cell;
    if (name.kind !== 'name') throw new DmlError('expected a cell of a variable', { place });
    const verb = cursor.expect('TO', 'BY');
    const amount = cursor.expression();
    const change = verb === 'BY' && cursor.accept('PERCENT', '%') ? 'PERCENT' : verb;
    const { USING: using, HOLD: hold } = acceptClauses(cursor, {
      USING: () => cursor.name('an aggmap'),
      HOLD: () => cursor.expression(),
    });
    const syntax: SpreadSyntax = { name, cell, change, amount, using, hold };
    return (session) => new Spread(session, syntax).run();
  },
};
