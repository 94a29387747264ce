// Where FILEREAD's APPEND puts new values. Reordering a dimension takes time that follows its size, so the values
// that belong at neither end wait at the last, and all move at once.

import type { Members } from '../../cube/members.ts';
import type { Cell } from '../../cube/types.ts';

/** Stands before the first value and after the last. */
const EDGE = -1;

export class Placements {
  private readonly waiting: { slot: number; neighbour: number; isAfter: boolean }[] = [];

  constructor(private readonly members: Members) {}

  /** Adds a value that belongs beside this one; with none, at the start or else the end. */
  add(key: Cell, isAfter: boolean, neighbour = EDGE): void {
    const { members, waiting } = this;
    const waits = waiting.length > 0 || neighbour !== EDGE;
    members.append([key], isAfter && !waits);
    if (waits) waiting.push({ slot: members.keys.length - 1, neighbour, isAfter });
  }

  settle(): void {
    const { members } = this;
    // A record that failed has taken its values back.
    const waiting = this.waiting.splice(0).filter(({ slot }) => slot < members.keys.length);
    if (waiting.length === 0) return;
    // A ring through the edge, indexed by slot plus one.
    const [next, previous] = [0, 0].map(() => new Int32Array(members.keys.length + 1));
    const link = (node: number, before: number): void => {
      const after = next[before];
      next[before] = node;
      previous[node] = before;
      next[node] = after;
      previous[after] = node;
    };
    for (const slot of members.order) if (slot < waiting[0].slot) link(slot + 1, previous[0]);
    for (const { slot, neighbour, isAfter } of waiting)
      link(slot + 1, isAfter ? neighbour + 1 : previous[neighbour + 1]);
    const order = new Int32Array(members.order.length);
    for (let position = 0, node = next[0]; node > 0; node = next[node]) order[position++] = node - 1;
    members.rearrange(order);
  }
}
