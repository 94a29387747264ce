// A workspace as the DML that rebuilds it. Each value and each cell has a line of its own, so that a change to the
// workspace is a small change to the script. Nothing in it depends on the options under which it is written or run.
import { slotsIn } from '../../cube/box.ts';
import { civilDate } from '../../cube/calendar.ts';
import { Composite } from '../../cube/composite.ts';
import { Concat, leafOf } from '../../cube/concat.ts';
import { Conjoint } from '../../cube/conjoint.ts';
import { MONTH_NAMES } from '../../cube/date-style.ts';
import { Dimension } from '../../cube/dimension.ts';
import { IntegerDimension } from '../../cube/dimension-kinds.ts';
import type { Cells } from '../../cube/layout.ts';
import type { Named } from '../../cube/named.ts';
import { stillLive } from '../../cube/slot-lists.ts';
import { type Coverage, Space } from '../../cube/space.ts';
import { Surrogate } from '../../cube/surrogate.ts';
import { TimeDimension } from '../../cube/time-dimension.ts';
import { type Cell, isNA } from '../../cube/types.ts';
import { Valueset } from '../../cube/valueset.ts';
import { Variable } from '../../cube/variable.ts';
import { quote } from '../../language/lexer.ts';
import type { Workspace } from '../../workspace/catalog.ts';
import { inOrderOfNeed } from '../../workspace/file/entries.ts';
import { someChange } from '../../workspace/promotion.ts';
import { type Snapshot, withCellsAt } from '../../workspace/snapshots.ts';
import type { WhatIf } from '../../workspace/what-ifs.ts';
import { definitionOf, literalOf } from '../commands/definition-text.ts';
import type { Session } from '../session.ts';
import { Workspaces } from './state.ts';

const VALUES_PER_STATEMENT = 10_000;

function isTemporary(dimension: Dimension): boolean {
  return dimension.temporary || dimension.needs.some((needed) => needed.temporary);
}

const savedValues: Coverage = (dimension) =>
  dimension.members.order.subarray(0, isTemporary(dimension) ? 0 : undefined);

function tupleText(bases: readonly Dimension[], slotOf: (base: number) => number): string {
  return `<${bases.map((base, index) => memberText(base, slotOf(index))).join(', ')}>`;
}

function memberText(named: Dimension, slot: number): string {
  const dimension = named.origin;
  if (dimension instanceof Conjoint) return tupleText(dimension.bases, (base) => dimension.baseSlot(slot, base));
  if (dimension instanceof TimeDimension) {
    const { year, month, day } = civilDate(dimension.lastDay(slot));
    return `'${String(day).padStart(2, '0')}${MONTH_NAMES[month - 1].slice(0, 3)}${year}'`;
  }
  if (dimension instanceof Concat && !dimension.unique) {
    const [leaf, inLeaf] = leafOf(dimension, slot);
    return `<${leaf.name}: ${memberText(leaf, inLeaf)}>`;
  }
  if (dimension.keyType.kind !== 'number') return quote(dimension.label(slot));
  const number = dimension.numberOf(slot);
  return number < 0 ? `(${number})` : String(number);
}

class ScriptWriter {
  constructor(
    private readonly session: Session,
    private readonly workspace: Workspace,
    private readonly line: (text: string) => void,
  ) {}

  write(): void {
    const { whatIfs } = this.session.state(Workspaces);
    const { workspace, line } = this;
    const objects = inOrderOfNeed(workspace).filter(({ name }) => name !== '');
    const lasting = objects.filter(({ temporary }) => !temporary);
    line(`" Rebuilds the workspace ${workspace.name.replace(/\p{Cc}/gu, ' ')}. Run it in an empty one.`);
    for (const object of objects) {
      line(`\n${definitionOf(object)}`);
      if (!object.temporary) this.values(object);
    }
    const listed = workspace.listed.filter(({ sessionOnly }) => !sessionOnly);
    if (listed.some((object, at) => object !== objects[at]))
      line(`\nMOVE ${listed.map(({ name }) => quote(name)).join(' ')} FIRST`);
    for (const object of lasting) if (object instanceof Valueset) this.lists(object);
    for (const object of lasting) if (object instanceof Surrogate) this.cells(object.values, object.values.cells);
    const variables = lasting.filter((object) => object instanceof Variable);
    for (const variable of variables) {
      withCellsAt(variable, [whatIfs.base.in(workspace).tip], ([cells]) => this.cells(variable, cells));
    }
    const branches = whatIfs.concerning(workspace);
    for (const whatIf of branches) this.whatIf(whatIf, variables);
    for (const whatIf of [whatIfs.base, ...branches]) {
      whatIfs.within(whatIf, () => {
        const totalled = variables.filter(({ totals }) => totals.length > 0);
        if (totalled.length > 0) line(branches.length > 0 ? `\nWHATIF USE ${quote(whatIf.name)}` : '');
        for (const variable of totalled) this.totals(variable, objects);
      });
    }
    line(branches.length > 0 ? '\nWHATIF USE BASE\nALLSTAT' : '\nALLSTAT');
  }

  private list(start: string, slots: Int32Array, textOf: (slot: number) => string, end = ''): void {
    for (let from = 0; from < slots.length; from += VALUES_PER_STATEMENT) {
      const texts = Array.from(slots.subarray(from, from + VALUES_PER_STATEMENT), textOf);
      this.line(`${start} -\n  ${texts.join(', -\n  ')}${end}`);
    }
  }

  private values(object: Named): void {
    const maintain = `MAINTAIN ${object.name}`;
    if (object instanceof Composite) {
      const { bases, columns } = object;
      const textOf = (tuple: number): string => tupleText(bases, (base) => columns[base][tuple]);
      this.list(`${maintain} ADD`, object.select(bases.map(savedValues)), textOf);
    }
    if (!(object instanceof Dimension) || object.origin !== object) return;
    const slots = savedValues(object);
    const textOf = (slot: number): string => memberText(object, slot);
    if (slots.length === 0) return;
    if (object instanceof IntegerDimension) this.line(`${maintain} ADD ${slots.length}`);
    else if (object instanceof TimeDimension) {
      this.line(`${maintain} ADD ${[...new Set([slots[0], slots[slots.length - 1]])].map(textOf).join(' ')}`);
    } else if (!(object instanceof Concat)) this.list(`${maintain} ADD`, slots, textOf);
    else if (object.reordered) this.list(`${maintain} MOVE`, slots, textOf, ' LAST');
  }

  private lists({ name, dimension, dimensions, lists }: Valueset): void {
    for (const [key, list] of isTemporary(dimension) ? [] : lists) {
      const place = dimensions.map((_, index) => Number(key.split(',')[index]));
      const slots = stillLive(dimension, list);
      const isGone = dimensions.some((own, index) => isTemporary(own) || own.members.positionOf(place[index]) < 0);
      if (isGone || slots.length === 0) continue;
      this.line('');
      this.list(`LIMIT ${this.reference(name, dimensions, place)} ADD`, slots, (slot) => memberText(dimension, slot));
    }
  }

  private reference(name: string, dimensions: readonly Dimension[], slots: readonly number[]): string {
    const pairs = dimensions.map((dimension, index) => `${dimension.name} ${memberText(dimension, slots[index])}`);
    return pairs.length > 0 ? `${name}(${pairs.join(', ')})` : name;
  }

  private assign({ name, type, dimensions }: Variable, slots: readonly number[], value: Cell): void {
    const literal = type.dimension ? memberText(type.dimension, value as number) : literalOf({ type, value });
    this.line(`${this.reference(name, dimensions, slots)} = ${literal}`);
  }

  private cells(variable: Variable, cells: Cells | undefined, cover = savedValues): void {
    const { dimensions, axes, type } = variable;
    if (!cells || (type.dimension && isTemporary(type.dimension))) return;
    let isFirst = true;
    const composites = axes.filter((axis) => axis instanceof Composite);
    const visit = (): void => {
      const value = cells[variable.currentOffset()];
      if (value === undefined || isNA(value) || (type.dimension?.members.positionOf(value as number) ?? 0) < 0) return;
      if (isFirst) this.line('');
      isFirst = false;
      this.assign(
        variable,
        dimensions.map(({ current }) => current),
        value,
      );
    };
    if (dimensions.length === 0) visit();
    else Space.of(dimensions, cover, composites).forEach(this.session.machine.pool, visit);
  }

  /** It comes after all the cells, so that only those which are assigned again count as entered. */
  private totals(variable: Variable, objects: readonly Named[]): void {
    for (const totals of variable.totals) {
      const { dimension, relation } = totals;
      const start = `AGGREGATED ${variable.name} ALONG ${(objects.includes(relation) ? relation : dimension).name} AT`;
      const slots = savedValues(dimension).filter((slot) => totals.has(slot));
      this.list(start, slots, (slot) => memberText(dimension, slot));
    }
    for (const box of variable.totals.flatMap(({ entered }) => entered)) {
      this.cells(variable, variable.cells, (own) => stillLive(own, slotsIn(box, own)).filter(() => !isTemporary(own)));
    }
  }

  /** The parent goes back to the branch point for a moment, so that PROMOTE still knows who has changed what. */
  private whatIf(whatIf: WhatIf, variables: readonly Variable[]): void {
    const parent = whatIf.parent as WhatIf;
    const { origin, tip } = whatIf.in(this.workspace);
    const parentTip = parent.in(this.workspace).tip;
    const step = (statement: string, from: Snapshot, to: Snapshot): void => {
      this.line(statement);
      for (const variable of variables) {
        someChange(variable, [from, to], savedValues, (offset, _, value) =>
          this.assign(variable, variable.slotsAt(offset), value),
        );
      }
    };
    step(`\nWHATIF USE ${quote(parent.name)}`, parentTip, origin);
    step(`WHATIF CREATE ${quote(whatIf.name)}`, origin, tip);
    step(`WHATIF USE ${quote(parent.name)}`, origin, parentTip);
  }
}

/** Gives the lines of a script that rebuilds the current workspace, each without its line break. */
export function writeScript(session: Session, line: (text: string) => void): void {
  new ScriptWriter(session, session.catalog.workspaces[0], line).write();
}
