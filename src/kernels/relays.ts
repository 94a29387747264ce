import type { Passage } from './passage.ts';
import { reused } from './trips.ts';

/**
 * A relay is a parent that hands down only what it receives. Where receipts and source are one array, flags tell one that
 * has received from one that holds an old value. Each parent has a row of them, after one for all other nodes.
 */
export class Relays {
  /** For the columns of one chunk. */
  readonly flags: Uint8Array;
  /** By child: where its row of flags starts, or 0 if it is no relay. */
  readonly rows: Int32Array;
  private readonly flagCount: number;

  /** Without `isRelay`, no flags are kept. */
  constructor(
    private readonly passage: Passage,
    width: number,
    isRelay?: (parent: number) => boolean,
  ) {
    const { sizes, axis, parents, children } = passage;
    const [byNode, rows] = [new Int32Array(sizes[axis]), new Int32Array(children.length)];
    for (let at = 0; isRelay && at < parents.length; at++) if (isRelay(at)) byNode[parents[at]] = (at + 1) * width;
    for (let at = 0; at < children.length; at++) rows[at] = byNode[children[at]];
    this.flagCount = isRelay ? (parents.length + 1) * width : 0;
    this.flags = reused('relayed', new Uint8Array(this.flagCount));
    this.rows = reused('relayRows', rows);
  }

  areFedBy(parent: number): boolean {
    const { firstChild } = this.passage;
    for (let child = firstChild[parent]; child < firstChild[parent + 1]; child++) if (this.rows[child] > 0) return true;
    return false;
  }

  clear(): void {
    this.flags.fill(0, 0, this.flagCount);
  }

  /** Notes that the parents before `parent` have handed down in the columns before `to`, and it in those before `at`. */
  catchUp(parent: number, at: number, to: number): void {
    const { firstChild } = this.passage;
    for (let child = 0; child < firstChild[parent + 1]; child++) {
      const row = this.rows[child];
      if (row > 0) this.flags.fill(1, row, row + (child < firstChild[parent] ? to : at));
    }
  }
}
