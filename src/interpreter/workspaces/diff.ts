import { inStatus } from '../../cube/space.ts';
import { type Cell, DECIMAL, fromUnits, isNA } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import type { Workspace } from '../../workspace/catalog.ts';
import { parentOf, someChange } from '../../workspace/promotion.ts';
import type { Snapshot } from '../../workspace/snapshots.ts';
import type { WhatIf } from '../../workspace/what-ifs.ts';
import { display } from '../expression/display.ts';
import { isUsersError, toDmlError } from '../failure.ts';
import type { Session } from '../session.ts';
import { printColumns } from './columns.ts';
import { type Changes, readChanges } from './read-changes.ts';

const MOST_ROWS = 100_000;

interface Difference {
  readonly variable: Variable;
  readonly changes: Changes;
  readonly cell: number;
  readonly old: Cell;
  readonly changed: Cell;
  /** What the list is sorted by. It is 0 for cells that are not numbers. */
  readonly size: number;
}

/** In units. A cell that appears or goes moves the total by its whole value, so NA counts as zero. */
function changeOf(old: Cell, changed: Cell): number {
  return (Number(changed) || 0) - (Number(old) || 0);
}

function rowOf(session: Session, { variable, changes, cell, old, changed }: Difference): string[] {
  const { type } = variable;
  const row = [
    changes.nameOf(cell),
    ...[old, changed].map((value) => display(session, value, type).replaceAll('\n', ' ')),
  ];
  if (type.kind !== 'number') return row;
  const change = changeOf(old, changed);
  const percent = (100 * change) / Math.abs(old as number);
  const share = Number.isFinite(percent) && !isNA(changed) ? `${display(session, percent, DECIMAL)}%` : '';
  return [...row, display(session, change, type), share];
}

/** Prints the cells in status at which a what-if differs from its parent, largest change first. */
export function printDiff(session: Session, whatIf: WhatIf, variables: readonly Variable[], most = MOST_ROWS): void {
  const parent = parentOf(whatIf);
  let largest: Difference[] = [];
  let [count, floor] = [0, -1];
  const prune = (): void => {
    largest = largest.sort((a, b) => b.size - a.size).slice(0, most);
    if (largest.length === most) floor = largest[most - 1].size;
  };
  const doubts: string[] = [];
  const changesOf = (variable: Variable): Changes[] => {
    const home = session.catalog.homeOf(variable) as Workspace;
    const sides = [parent, whatIf];
    const tips = (): Snapshot[] => sides.map((side) => side.in(home).tip);
    try {
      const read = readChanges(session, variable, sides, tips());
      if (read) return read;
    } catch (error) {
      if (!isUsersError(error)) throw error;
      const { message } = toDmlError(error);
      doubts.push(`Only the stored cells of ${variable.name} were compared, and others may differ: ${message}.`);
    }
    return [{ each: (visit) => someChange(variable, tips(), inStatus, visit), nameOf: (at) => variable.cellName(at) }];
  };
  for (const variable of variables) {
    const unit = variable.type.kind === 'number' ? fromUnits(1, variable.type) : 0;
    for (const changes of changesOf(variable)) {
      changes.each((cell, old, changed) => {
        const size = unit && Math.abs(changeOf(old, changed)) * unit;
        count++;
        if (size > floor && largest.push({ variable, changes, cell, old, changed, size }) > 2 * most + 1000) prune();
      });
    }
  }
  prune();
  if (count === 0 && doubts.length === 0)
    session.notice(`'${whatIf.name}' and ${parent.name} agree in every cell in status.`);
  if (count > 0) {
    const headings = ['Cell', parent.name, whatIf.name, 'Change', 'Percent'];
    printColumns(session, [headings, ...largest.map((difference) => rowOf(session, difference))], 1);
  }
  if (count > most) session.notice(`These are the ${most} largest of ${count} changes. TOP n shows more or fewer.`);
  for (const doubt of doubts) session.notice(doubt);
}
