// IMPORT HIERARCHY: each row is a path from the top down.
import type { Dimension } from '../../cube/dimension.ts';
import { hierarchyDimension, hierarchyOf } from '../../cube/hierarchy.ts';
import { standingAt } from '../../cube/space.ts';
import { isNA } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { errorCell } from '../spreadsheet-text.ts';
import { type Batch, counted, shown, TOTAL_NAME } from '../table.ts';
import { requireColumn } from './headers.ts';
import { Combinations, MemberNaming, pathName } from './labels.ts';
import type { Flaw, Pass, Reading } from './reading.ts';

export interface LevelsPlan {
  readonly relation: Variable;
  readonly levels: readonly string[];
  readonly top?: string;
  readonly qualifies: boolean;
  readonly levelRelation?: Variable;
}

interface Step {
  readonly id: number;
  /** The index among the levels, or -1 for the top. */
  readonly level: number;
}

interface Member extends Step {
  readonly parent?: number;
  readonly line: number;
}

function requiredId(naming: MemberNaming, text: string): number {
  const id = naming.idOf(text, { owner: 'TOP', where: () => 'TOP' });
  if (typeof id === 'number' && id >= 0) return id;
  throw new DmlError(
    typeof id === 'number' ? `${shown(text)} cannot be a value of ${naming.dimension.name}` : id.reason,
  );
}

class Paths implements Pass {
  readonly naming: MemberNaming;
  /** By id. */
  readonly members = new Map<number, Member>();
  /** The values at which some row ends. */
  readonly ends = new Set<number>();
  readonly headers: string[];
  /** The first row that leaves the top level blank, as an outline does. */
  headless: string | undefined;
  private readonly top: Step[];
  private readonly combinations: Combinations;
  /** By code. A path that has been kept is emptied. */
  private readonly paths: (Step[] | Flaw)[] = [];
  private codes: Int32Array = new Int32Array(0);

  constructor(
    private readonly plan: LevelsPlan,
    private readonly reading: Reading,
  ) {
    const columns = plan.levels.map((header) => requireColumn(reading, header));
    this.headers = columns.map((column) => reading.headers[column]);
    this.naming = new MemberNaming(hierarchyDimension(plan.relation).origin, reading, true);
    this.combinations = new Combinations(reading, columns);
    this.top = plan.top === undefined ? [] : [{ id: requiredId(this.naming, plan.top), level: -1 }];
  }

  read(batch: Batch): void {
    this.codes = this.combinations.codes(batch);
    for (const [row, code] of this.codes.entries()) {
      this.paths[code] ??= this.pathOf(this.combinations.texts[code], row);
      const path = this.paths[code];
      if (!Array.isArray(path)) this.reading.flag(row, path);
    }
  }

  keep({ lines }: Batch): void {
    const { members, reading } = this;
    for (const [row, code] of this.codes.entries()) {
      const path = this.paths[code] as Step[];
      if (reading.passedOver.has(row) || path.length === 0) continue;
      const flaw = this.clashOf(path);
      if (flaw) {
        reading.clash(row, flaw);
        continue;
      }
      for (const [index, step] of path.entries()) {
        if (!members.has(step.id) || (index > 0 && members.get(step.id)?.parent === undefined)) {
          members.set(step.id, { ...step, parent: path[index - 1]?.id, line: lines[row] });
        }
      }
      if (path[this.top.length].level > 0) this.headless ??= `${reading.source.unit} ${lines[row]}`;
      this.ends.add(path[path.length - 1].id);
      this.paths[code] = [];
    }
  }

  private pathOf(texts: readonly string[], row: number): Step[] | Flaw {
    const path: Step[] = [];
    for (const [level, text] of texts.entries()) {
      if (text.trim() === '') continue;
      const [header, error] = [this.headers[level], errorCell(text.trim())];
      const name = this.plan.qualifies ? pathName(texts.slice(0, level + 1)) : text;
      const id = error
        ? { reason: error }
        : this.naming.idOf(name, { owner: header, where: () => this.reading.where(row, header) });
      if (typeof id !== 'number') return id;
      if (id >= 0) path.push({ id, level });
    }
    return path.length > 0 ? [...this.top, ...path] : [];
  }

  private clashOf(path: readonly Step[]): Flaw | undefined {
    const name = (id: number): string => shown(this.naming.label(id));
    const fix = (): string =>
      this.plan.qualifies
        ? 'Rename one of them.'
        : "QUALIFY keeps them apart: it names each value by its path, as in 'Sales / Other'.";
    for (let index = 1; index < path.length; index++) {
      const [{ id }, parent] = [path[index], path[index - 1].id];
      const known = this.members.get(id);
      if (known?.parent !== undefined && known.parent !== parent) {
        const earlier = `${this.reading.source.unit} ${known.line}`;
        return {
          reason: `${name(id)} has two parents: ${name(parent)} here, and ${name(known.parent)} in ${earlier}`,
          fix,
        };
      }
      const first = path.findIndex((step) => step.id === id);
      if (first < index) {
        const parents = first > 0 ? `has two parents, ${name(path[first - 1].id)} and ${name(parent)}, and ` : '';
        return { reason: `${name(id)} ${parents}would be under itself`, fix };
      }
    }
    return undefined;
  }
}

function slotsOf(naming: MemberNaming, ids: Iterable<number>): Int32Array {
  const used = new Uint8Array(naming.count);
  for (const id of ids) used[id] = 1;
  return naming.append(used);
}

function checkRelation(relation: Variable, dimension: Dimension): void {
  if (!relation.dimensions.includes(dimension))
    throw new DmlError(`${relation.name} is not dimensioned by ${dimension.name}`);
  const open = relation.dimensions.find((other) => other !== dimension && other.status.length !== 1);
  if (open) {
    throw new DmlError(`${relation.name} has a hierarchy for each value of ${open.name}`, {
      fix: `LIMIT ${open.name} to the one to load.`,
    });
  }
}

/** As `readCells`, for a hierarchy. */
export function readLevels(plan: LevelsPlan, reading: Reading): () => string[] {
  const { relation, levelRelation } = plan;
  const dimension = hierarchyDimension(relation);
  for (const each of [relation, levelRelation ?? relation]) checkRelation(each, dimension);
  if (levelRelation?.type.dimension === dimension)
    throw new DmlError(`LEVELREL must relate ${dimension.name} to a dimension of levels`);
  const { naming, members, ends, headers, headless } = reading.run(plan.levels, () => new Paths(plan, reading), true);
  return () => {
    const { size } = dimension;
    const slots = slotsOf(naming, members.keys());
    let moved = 0;
    for (const { id, parent } of members.values()) {
      if (parent === undefined) continue;
      standingAt(dimension, slots[id], () => {
        const old = relation.read();
        if (!isNA(old) && old !== slots[parent]) moved++;
        if (old !== slots[parent]) relation.store(slots[parent]);
      });
    }
    const hierarchy = hierarchyOf(relation);
    if (levelRelation) {
      const levels = new MemberNaming((levelRelation.type.dimension as Dimension).origin, reading, true);
      const names = plan.top === undefined ? headers : [plan.top, ...headers];
      const ids = names.map((name) => requiredId(levels, name));
      const levelSlots = slotsOf(levels, ids);
      for (const { id, level } of members.values()) {
        standingAt(dimension, slots[id], () =>
          levelRelation.store(levelSlots[ids[level + names.length - headers.length]]),
        );
      }
    }
    const notes = [
      `${relation.name}: ${counted(members.size, 'value')}, ${(dimension.size - size).toLocaleString('en-US')} of them new`,
    ];
    if (moved > 0) notes.push(`${moved} moved to another parent`);
    if (headless)
      notes.push(`${headless} has no ${shown(headers[0])}, and only FILLDOWN would give it that of the row above`);
    const total = [...ends].find((id) => TOTAL_NAME.test(naming.label(id).replace(/.* \/ /, '')));
    if (total !== undefined)
      notes.push(`${shown(naming.label(total))} looks like a total, which would be counted twice: see OMIT`);
    const inner = [...ends].find((id) => !hierarchy.isLeaf(slots[id]));
    if (inner !== undefined)
      notes.push(
        `a row ends at ${shown(naming.label(inner))}, which has children, so AGGREGATE replaces any data loaded there`,
      );
    return notes;
  };
}
