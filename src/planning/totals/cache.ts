// What is kept only to save time. It counts against the memory budget, takes a quarter of it at most, and gives way
// to anything else that needs the room. What was used longest ago goes first, and what AGGREGATE stored goes last.
import type { Memory } from '../../kernels/memory.ts';

const SHARE_OF_MEMORY = 1 / 4;

interface Entry {
  readonly bytes: number;
  /** The part of `bytes` that the allocator does not know of. */
  readonly charged: number;
  readonly isStored: boolean;
  readonly evict: () => void;
}

class Cache {
  /** The latest is last. */
  readonly entries = new Set<Entry>();

  constructor(private readonly memory: Memory) {
    memory.reclaim = (bytes) => this.shrinkTo(this.memory.reclaimable - bytes);
  }

  /** The newest entry stays even if it is too large, since it is about to be used. */
  add(entry: Entry): void {
    const { memory } = this;
    this.shrinkTo(memory.budget * SHARE_OF_MEMORY - entry.bytes);
    memory.charge(entry.charged);
    this.entries.add(entry);
    this.memory.reclaimable += entry.bytes;
  }

  remove(entry: Entry): void {
    this.entries.delete(entry);
    this.memory.reclaimable -= entry.bytes;
    this.memory.refund(entry.charged);
  }

  private shrinkTo(bytes: number): void {
    for (const isStored of [false, true]) {
      for (const entry of this.entries) {
        if (this.memory.reclaimable <= bytes) return;
        if (entry.isStored === isStored) entry.evict();
      }
    }
  }
}

const caches = new WeakMap<Memory, Cache>();

export interface Cached {
  readonly bytes: number;
  /** Its array is the allocator's, and this gives it back. */
  readonly release?: () => void;
}

/** One owner's part of an engine's cache. */
export class Shelf<Item extends Cached> {
  private readonly cache: Cache;
  private readonly entries = new Map<Item, Entry>();

  /** It keeps no more than `most` items besides the stored ones, so that searching it stays quick. */
  constructor(
    memory: Memory,
    private readonly most: number,
  ) {
    this.cache = caches.get(memory) ?? new Cache(memory);
    caches.set(memory, this.cache);
  }

  get isEmpty(): boolean {
    return this.entries.size === 0;
  }

  /** The latest is last. */
  get items(): Item[] {
    return [...this.entries.keys()];
  }

  /** Adds an item, or says that it has been used and may have grown. */
  put(item: Item, isStored = this.entries.get(item)?.isStored ?? false): Item {
    const { cache, entries } = this;
    const { bytes } = item;
    const known = entries.get(item);
    if (known) cache.remove(known);
    entries.delete(item);
    const entry = { bytes, charged: item.release ? 0 : bytes, isStored, evict: () => this.remove(item) };
    cache.add(entry);
    entries.set(item, entry);
    if (known || entries.size <= this.most) return item;
    const others = this.items.filter((other) => !entries.get(other)?.isStored);
    if (others.length > this.most) this.remove(others[0]);
    return item;
  }

  remove(item: Item): void {
    const entry = this.entries.get(item);
    if (!entry) return;
    this.entries.delete(item);
    this.cache.remove(entry);
    item.release?.();
  }

  clear(): void {
    if (this.entries.size > 0) for (const item of this.items) this.remove(item);
  }
}
