import { inStatus } from '../../cube/space.ts';
import { type Cell, DECIMAL, fromUnits, isNA } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import type { Workspace } from '../../workspace/catalog.ts';
import { parentOf, someChange } from '../../workspace/promotion.ts';
import type { WhatIf } from '../../workspace/what-ifs.ts';
import { display } from '../expression/display.ts';
import type { Session } from '../session.ts';
import { printColumns } from './columns.ts';

const MOST_ROWS = 100_000;

interface Difference {
  readonly variable: Variable;
  readonly offset: number;
  readonly old: Cell;
  readonly changed: Cell;
  /** What the list is sorted by. It is 0 for cells that are not numbers. */
  readonly size: number;
}

/** In units. A cell that appears or goes moves the total by its whole value, so NA counts as zero. */
function changeOf(old: Cell, changed: Cell): number {
  return (Number(changed) || 0) - (Number(old) || 0);
}

function rowOf(session: Session, { variable, offset, old, changed }: Difference): string[] {
  const { type } = variable;
  const row = [
    variable.cellName(offset),
    ...[old, changed].map((cell) => display(session, cell, type).replaceAll('\n', ' ')),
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
  for (const variable of variables) {
    const home = session.catalog.homeOf(variable) as Workspace;
    const unit = variable.type.kind === 'number' ? fromUnits(1, variable.type) : 0;
    someChange(variable, [parent.in(home).tip, whatIf.in(home).tip], inStatus, (offset, old, changed) => {
      const size = unit && Math.abs(changeOf(old, changed)) * unit;
      count++;
      if (size > floor && largest.push({ variable, offset, old, changed, size }) > 2 * most + 1000) prune();
    });
  }
  prune();
  if (count === 0) session.notice(`'${whatIf.name}' and ${parent.name} agree in every cell in status.`);
  else {
    const headings = ['Cell', parent.name, whatIf.name, 'Change', 'Percent'];
    printColumns(session, [headings, ...largest.map((difference) => rowOf(session, difference))], 1);
  }
  if (count > most) session.notice(`These are the ${most} largest of ${count} changes. TOP n shows more or fewer.`);
}
