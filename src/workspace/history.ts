import { type Archive, type Change, discardAll } from '../cube/journal.ts';
import type { Resources } from '../cube/named.ts';
import { DmlError } from '../errors/dml-error.ts';

const MAX_STEPS = 10_000;
const MAX_DEFAULT_BUDGET = 2 ** 31;

/** Tells whether a step has been taken back, also once the step itself is forgotten. */
export interface Standing {
  undone: boolean;
}

interface Step {
  readonly standing: Standing;
  readonly changes: Change[];
  readonly weight: number;
  /** The statement that made it. */
  readonly label: string;
}

/** The steps that UNDO and REDO move through. The oldest make room for new ones. */
export class History implements Archive {
  private readonly done: Step[] = [];
  /** The next to redo is last. */
  private readonly undone: Step[] = [];
  private weight = 0;
  /** Why nothing before `done` can be undone. */
  private horizon: string | undefined;

  constructor(
    private readonly resources: Resources,
    private readonly runningLabel: () => string,
    readonly budget = Math.min(resources.machine.memory.budget / 4, MAX_DEFAULT_BUDGET),
  ) {}

  /** Of the step that UNDO would take back. */
  get latest(): Standing | undefined {
    return this.done.at(-1)?.standing;
  }

  add(changes: Change[], weight: number): void {
    this.forget(this.undone.splice(0));
    this.done.push({ changes, weight, label: this.runningLabel(), standing: { undone: false } });
    this.weight += weight;
    const { memory } = this.resources.machine;
    const crowded = (): boolean => this.done.length > 1 && memory.inUse > memory.budget * 0.6;
    while (this.weight > this.budget || this.done.length > MAX_STEPS || crowded()) {
      this.forget(this.done.splice(0, 1));
      this.horizon = 'Older statements have been forgotten, to make room.';
    }
  }

  cut(reason: string): void {
    this.forget([...this.undone.splice(0), ...this.done.splice(0)]);
    this.horizon = `The statement before cannot be undone: ${reason}.`;
  }

  /** Returns the statements, in the order in which they were taken back. */
  undo(count: number): string[] {
    return this.move(count, this.done, this.undone, 'undo', this.horizon);
  }

  redo(count: number): string[] {
    return this.move(count, this.undone, this.done, 'redo');
  }

  private move(count: number, from: Step[], to: Step[], verb: string, fix?: string): string[] {
    if (count > from.length) {
      const left = ['is nothing', 'is only 1 statement'][from.length] ?? `are only ${from.length} statements`;
      throw new DmlError(`there ${left} to ${verb}`, { fix });
    }
    return Array.from({ length: count }, () => {
      const step = from.pop() as Step;
      this.resources.journal.replay(step.changes);
      step.standing.undone = to === this.undone;
      to.push(step);
      return step.label;
    });
  }

  private forget(steps: readonly Step[]): void {
    for (const { changes, weight } of steps) {
      this.weight -= weight;
      discardAll(changes);
    }
  }
}
