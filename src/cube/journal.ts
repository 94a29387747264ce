/** One reversible step. `swap` trades the present state for the one that it holds, so it both undoes and redoes. */
export interface Change {
  swap(): void;
  /** About how much memory the held state takes. */
  readonly bytes: number;
  /** Called once, when the change will never be swapped again. */
  discard?(): void;
}

const SMALL_CHANGE_BYTES = 96;

/**
 * Every change to data, definitions, status and options is recorded here, with what it replaced, but only while
 * something could roll back.
 */
export class Journal {
  /** Receives the changes of each outermost step, and must discard them in the end. */
  onStep: ((changes: Change[]) => void) | undefined;
  /** Changes whenever a step begins or ends. Until then, a run of like changes may share one record. */
  step = 0;
  /** True while old contents are being put back, so that a watcher can tell that from a user's write. */
  restoring = false;
  private changes: Change[] = [];
  private keepers = 0;
  private openSteps = 0;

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
    try {
      return work();
    } catch (error) {
      this.rollBack(mark);
      throw error;
    } finally {
      this.end();
    }
  }

  /** Runs `work` as one step whose finished parts stand even if it fails, as a program's statements do. */
  together<Result>(work: () => Result): Result {
    if (this.keepers === 0) return work();
    this.begin();
    try {
      return work();
    } finally {
      this.end();
    }
  }

  /** Runs `work` for its result alone, and undoes all that it changed. */
  tentatively<Result>(work: () => Result): Result {
    const release = this.keep();
    const mark = this.begin();
    try {
      return work();
    } finally {
      this.rollBack(mark);
      this.end();
      release();
    }
  }

  private begin(): number {
    this.openSteps++;
    this.step++;
    return this.changes.length;
  }

  private rollBack(mark: number): void {
    for (const change of this.changes.splice(mark).reverse()) {
      this.restoring = true;
      change.swap();
      this.restoring = false;
      change.discard?.();
    }
  }

  private end(): void {
    this.step++;
    if (--this.openSteps > 0 || this.changes.length === 0) return;
    const { changes } = this;
    this.changes = [];
    if (this.onStep) this.onStep(changes);
    else for (const change of changes) change.discard?.();
  }
}
