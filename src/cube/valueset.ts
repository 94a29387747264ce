import type { Dimension } from './dimension.ts';
import type { Journal } from './journal.ts';
import { Named } from './named.ts';

const EMPTY = new Int32Array(0);

/** An ordered selection of a dimension's values: one list for each combination of its own dimensions' values. */
export class Valueset extends Named {
  readonly kind = 'valueset';
  /** By the slots of `dimensions`, joined with commas. A list may still hold slots that have since been retired. */
  readonly lists = new Map<string, Int32Array>();

  constructor(
    name: string,
    readonly dimension: Dimension,
    readonly dimensions: readonly Dimension[],
    private readonly journal: Journal,
  ) {
    super(name);
  }

  override get needs(): readonly Named[] {
    return [this.dimension, ...this.dimensions];
  }

  /** The list at the current values of its dimensions. */
  get status(): Int32Array {
    const list = this.lists.get(this.key) ?? EMPTY;
    const isLive = (slot: number): boolean => this.dimension.members.positionOf(slot) >= 0;
    return list.every(isLive) ? list : list.filter(isLive);
  }

  /** Sets that list, to all of the dimension's present values if none are given. */
  limit(slots: Int32Array | undefined): void {
    const { key } = this;
    let other = slots ?? this.dimension.members.order;
    this.journal.apply(() => {
      const held = this.lists.get(key) ?? EMPTY;
      this.lists.set(key, other);
      other = held;
    });
  }

  private get key(): string {
    return this.dimensions.map(({ current }) => current).join();
  }
}
