import { Interruption } from '../errors/dml-error.ts';

/** One reversible step. `swap` trades the present state for the one that it holds, so it both undoes and redoes. */
export interface Change {
  swap(): void;
  /** About how much memory the held state takes. */
  readonly bytes: number;
  /** Called once, when the change will never be swapped again. */
  discard?(): void;
  /** What it is a change to, if changes to different subjects can be swapped in any order. */
  readonly subject?: object;
  /** Takes over a later change to the same subject, if it can. */
  absorb?(later: this): boolean;
}

/** Keeps the changes of finished steps, for UNDO. */
export interface Archive {
  /** The most that it can hold, as `weightOf` counts. */
  readonly budget: number;
  /** Takes the changes of an outermost step, and must discard them in the end. */
  add(changes: Change[], weight: number): void;
  /** A step has ended that cannot be undone, so no earlier one can be either. */
  cut(reason: string): void;
}

const SMALL_CHANGE_BYTES = 96;

/** A record also holds closures and lists on the JavaScript heap, where room is far scarcer than for cells. */
function weightOf(change: Change): number {
  return change.bytes + 4096;
}

export function discardAll(changes: readonly Change[]): void {
  for (const change of changes) change.discard?.();
}

/**
 * Every change to data, definitions, status and options is recorded here, with what it replaced, but only while
 * something could roll back.
 */
export class Journal {
  archive: Archive | undefined;
  /** Changes whenever a step begins or ends. Until then, a run of like changes may share one record. */
  step = 0;
  /** Changes whenever an outermost step begins or ends. */
  round = 0;
  /** Set while changes are swapped again. A write then restores a value, and nothing may interrupt it. */
  restoring = false;
  /** How many steps are open, one inside the other. */
  depth = 0;
  /** How many of them are sure to be undone. */
  tries = 0;
  private changes: Change[] = [];
  private keepers = 0;
  /** Where each open step that may roll back began. With none, only the archive has a use for `changes`. */
  private readonly guards: number[] = [];
  /** How many changes `merge` has seen, and the last to each subject since one that has none. */
  private merged = 0;
  private readonly latest = new Map<object, number>();
  /** The step that began last, until one ends, and how many changes there were then. */
  private lastBegun = -1;
  private lastMark = 0;
  /** The weight of the first `weighed` changes. */
  private weight = 0;
  private weighed = 0;
  /** Why the outermost open step can never be undone. */
  private barrier: string | undefined;

  get keeping(): boolean {
    return this.keepers > 0;
  }

  /** Keeps old contents until the returned function is called. */
  keep(): () => void {
    this.keepers++;
    return () => {
      this.keepers--;
    };
  }

  /** Records a change that has been made. */
  record(change: Change): void {
    if (this.keepers > 0) this.changes.push(change);
    else change.discard?.();
  }

  /** Makes a change by swapping for the first time, and records it. */
  apply(swap: () => void, bytes: number = SMALL_CHANGE_BYTES): void {
    swap();
    if (this.keepers > 0) this.changes.push({ swap, bytes });
  }

  /** Sets a field. `settle` runs after this and after every undo or redo of it. */
  set<Owner, Key extends keyof Owner>(owner: Owner, key: Key, value: Owner[Key], settle?: () => void): void {
    let other = value;
    this.apply(() => {
      [owner[key], other] = [other, owner[key]];
      settle?.();
    });
  }

  /** Runs `work`, and undoes all that it changed if it fails. */
  atomically<Result>(work: () => Result): Result {
    if (this.keepers === 0) return work();
    const mark = this.begin();
    this.guards.push(mark);
    try {
      return work();
    } catch (error) {
      this.rollBack(mark);
      throw error;
    } finally {
      this.guards.pop();
      this.end();
    }
  }

  /**
   * Runs `work` as one step whose finished parts stand even if it fails, as a program's statements do. Only
   * when the user stops the outermost step is all of it undone, as far as UNDO could have done so.
   */
  together<Result>(work: () => Result): Result {
    if (this.keepers === 0) return work();
    const mark = this.begin();
    try {
      return work();
    } catch (error) {
      // SIGNAL STOP is a subclass, and what it has finished stands.
      if (this.depth === 1 && this.archive && error instanceof Interruption && error.constructor === Interruption) {
        if (this.barrier === undefined) this.rollBack(mark);
        else error.fix = `What it had finished stands: ${this.barrier}.`;
      }
      throw error;
    } finally {
      this.end();
    }
  }

  /** Runs `work` for its result alone, and undoes all that it changed. */
  tentatively<Result>(work: () => Result): Result {
    const release = this.keep();
    const mark = this.begin();
    this.guards.push(mark);
    this.tries++;
    try {
      return work();
    } finally {
      this.rollBack(mark);
      this.guards.pop();
      this.tries--;
      this.end();
      release();
    }
  }

  /** Swaps changes from the last to the first. It reverses the list, so that the next call takes this one back. */
  replay(changes: Change[]): void {
    const { restoring } = this;
    this.restoring = true;
    try {
      for (const change of changes.reverse()) change.swap();
    } finally {
      this.restoring = restoring;
      this.step++;
    }
  }

  /** Says that UNDO cannot pass the running step, and why. */
  bar(reason: string): void {
    if (this.depth > 0) this.barrier ??= reason;
  }

  private begin(): number {
    if (this.depth++ === 0) this.round++;
    this.lastBegun = ++this.step;
    this.lastMark = this.changes.length;
    return this.lastMark;
  }

  private rollBack(mark: number): void {
    const changes = this.changes.splice(mark);
    this.forgetFrom(mark);
    this.replay(changes);
    discardAll(changes);
  }

  private forgetFrom(index: number): void {
    if (this.merged <= index) return;
    this.merged = index;
    this.latest.clear();
  }

  /** Joins new changes to earlier ones that would be undone with them, so that a loop leaves no record for each pass. */
  private merge(): void {
    const { changes, latest, guards } = this;
    const floor = guards.length > 0 ? guards[guards.length - 1] : 0;
    let kept = this.merged;
    for (let index = kept; index < changes.length; index++) {
      const change = changes[index];
      const { subject } = change;
      const host = (subject && latest.get(subject)) ?? -1;
      if (host >= floor && index >= this.weighed && this.absorbs(host, change)) continue;
      if (subject) latest.set(subject, kept);
      else if (latest.size > 0) latest.clear();
      changes[kept++] = change;
    }
    while (changes.length > kept) changes.pop();
    this.merged = kept;
  }

  private absorbs(index: number, later: Change): boolean {
    const host = this.changes[index];
    const { bytes } = host;
    if (!host.absorb?.(later)) return false;
    if (index < this.weighed) this.weight += host.bytes - bytes;
    return true;
  }

  private end(): void {
    if (--this.depth === 0) this.round++;
    // An inner step that has changed nothing need not break a run.
    const isEmpty =
      this.depth > 0 &&
      this.barrier === undefined &&
      this.step === this.lastBegun &&
      this.changes.length === this.lastMark;
    this.step += isEmpty ? -1 : 1;
    this.lastBegun = -1;
    if (isEmpty) return;
    if (this.depth > 0) this.merge();
    if (this.guards.length > 0) return;
    const { archive, changes } = this;
    for (; this.weighed < changes.length; this.weighed++) this.weight += weightOf(changes[this.weighed]);
    if (archive && this.weight > archive.budget) this.barrier ??= 'it changed more than there is room to remember';
    const { barrier, weight } = this;
    const wanted = archive !== undefined && barrier === undefined;
    if (wanted && this.depth > 0) return;
    if (changes.length > 0) {
      [this.changes, this.weight, this.weighed] = [[], 0, 0];
      this.forgetFrom(0);
      if (wanted) archive.add(changes, weight);
      else discardAll(changes);
    }
    if (barrier !== undefined) archive?.cut(barrier);
    if (this.depth === 0) this.barrier = undefined;
  }
}
