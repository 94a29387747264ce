import type { Dimension } from '../../cube/dimension.ts';
import { sameOrder } from '../../cube/slot-lists.ts';
import { NameDimension } from '../../workspace/name-dimension.ts';

const SHORTEST_RANGE = 3;

/** A list as STATUS words it: ALL, NULL, or values and ranges on lines that keep to a width. */
export function summarize(dimension: Dimension, slots: Int32Array, width: number, positions = false): string {
  const { members } = dimension;
  if (slots.length === 0) return 'NULL';
  if (sameOrder(slots, members.order)) return 'ALL';
  const word = (slot: number): string => (positions ? String(members.positionOf(slot) + 1) : dimension.label(slot));
  // The order of objects means nothing, so a range of them would say nothing.
  const ranges = !(dimension instanceof NameDimension);
  const lines: string[] = [];
  let line = '';
  for (let first = 0; first < slots.length; ) {
    let end = first + 1;
    const start = members.positionOf(slots[first]);
    while (ranges && end < slots.length && members.positionOf(slots[end]) === start + end - first) end++;
    if (end - first < SHORTEST_RANGE) end = first + 1;
    const range = end > first + 1 ? ` TO ${word(slots[end - 1])}` : '';
    const item = `${word(slots[first])}${range}${end < slots.length ? ',' : ''}`;
    if (line && line.length + 1 + item.length > width) {
      lines.push(line);
      line = item;
    } else line = line ? `${line} ${item}` : item;
    first = end;
  }
  lines.push(line);
  return lines.join('\n');
}
