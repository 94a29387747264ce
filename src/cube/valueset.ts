import type { Dimension } from './dimension.ts';
import type { Journal } from './journal.ts';
import { Named } from './named.ts';
import { NO_SLOTS, stillLive } from './slot-lists.ts';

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
    return stillLive(this.dimension, this.lists.get(this.key) ?? NO_SLOTS);
  }

  /** Sets that list, to all of the dimension's present values if none are given. */
  limit(slots: Int32Array | undefined): void {
    const { key } = this;
    let other = slots ?? this.dimension.members.order;
    this.journal.apply(() => {
      const held = this.lists.get(key) ?? NO_SLOTS;
      this.lists.set(key, other);
      other = held;
    });
  }

  /** Sets every list at once. */
  replace(lists: ReadonlyMap<string, Int32Array>): void {
    let other = lists;
    this.journal.apply(() => {
      const held = new Map(this.lists);
      this.lists.clear();
      for (const [key, list] of other) this.lists.set(key, list);
      other = held;
    });
  }

  private get key(): string {
    return this.dimensions.map(({ current }) => current).join();
  }
}
