import { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { onlySlot, stillLive } from '../../cube/slot-lists.ts';
import { type Course, inStatus, Space } from '../../cube/space.ts';
import type { Cell } from '../../cube/types.ts';
import { type Axis, basesOf } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { contains, type Expr } from '../expression/expr.ts';
import { switchOption } from '../options/option.ts';
import type { Session } from '../session.ts';

export const OKFORLIMIT = switchOption(
  'OKFORLIMIT',
  false,
  'Lets a FOR loop change the status of its own dimension. The change lasts until the next pass.',
);

/** A FOR or a TEMPSTAT that is under way. */
export interface Hold {
  /** Moves to the next pass, if there is one. */
  advance(): boolean;
  /** Puts back the status that it found. Holds end in the opposite order to that in which they began. */
  leave(): void;
}

/** A dimension as a FOR or a TEMPSTAT found it. */
interface Found {
  readonly dimension: Dimension;
  readonly looping: boolean;
  readonly limited: Int32Array | undefined;
  readonly current: number;
  readonly version: number;
}

/** Sets the status to one value, past the journal: for use under a hold. */
export function narrowTo(dimension: Dimension, slot: number): void {
  const { limited } = dimension;
  if (dimension.current === slot && limited?.length === 1 && limited[0] === slot) return;
  dimension.narrow(onlySlot(slot));
}

/** The dimensions that FOR loops and TEMPSTAT blocks hold now, in all running programs. */
export class Loops {
  private readonly found: Found[] = [];
  /** The dimensions that statements are going over while they call a program, with the status that each then had. */
  private readonly implicit: Pick<Found, 'dimension' | 'limited'>[] = [];
  /** The step of the journal in which each dimension's status was last recorded. */
  private readonly recorded = new WeakMap<Dimension, number>();

  constructor(private readonly session: Session) {}

  /** Whether a FOR loop holds the dimension at one value, with no TEMPSTAT inside it to free it. */
  isLooping(dimension: Dimension): boolean {
    return this.innermost(dimension)?.looping ?? false;
  }

  /** The status outside the loop that holds the dimension, or else its present status. */
  outerStatus(dimension: Dimension): Int32Array {
    const found = this.innermost(dimension);
    return found?.looping ? (found.limited ?? dimension.members.order) : dimension.status;
  }

  /** The statuses that the holds on a dimension will put back, outermost first. */
  statusesOf(dimension: Dimension): { slots: Int32Array; current: number }[] {
    const own = this.found.filter((found) => found.dimension === dimension);
    return own.map(({ limited, current }) => ({
      slots: stillLive(dimension, limited ?? dimension.members.order),
      current,
    }));
  }

  /** Refuses a change of status that would disturb a loop. */
  checkLimit(dimension: Dimension): void {
    if (!this.isLooping(dimension) || this.session.option(OKFORLIMIT)) return;
    throw new DmlError(`the status of ${dimension.name} cannot change while FOR loops over it`, {
      fix: `Put the change under TEMPSTAT ${dimension.name}, or set OKFORLIMIT = YES.`,
    });
  }

  /** The expression as read for one cell of these dimensions at a time, for the sake of any program that it calls. */
  cellByCell(expr: Expr, dimensions: readonly Dimension[]): Expr {
    if (dimensions.length === 0 || !contains(expr, (part) => part.volatile)) return expr;
    const { implicit } = this;
    const read = (): Cell => {
      for (const dimension of dimensions) implicit.push({ dimension, limited: dimension.limited });
      try {
        return expr.read();
      } finally {
        for (let count = dimensions.length; count > 0; count--) implicit.pop();
      }
    };
    return { ...expr, read };
  }

  /** Puts the dimensions' status back when it ends. */
  keep(dimensions: readonly Dimension[]): Hold {
    return { advance: () => false, leave: this.hold(dimensions, false) };
  }

  /** Begins a TEMPSTAT block. A dimension that a caller is going over starts at the one value that it has come to. */
  protect(axes: readonly Axis[]): Hold {
    const dimensions = axes.flatMap(basesOf);
    const hold = this.keep(dimensions);
    for (const dimension of dimensions) {
      const loop = this.implicit.findLast((one) => one.dimension === dimension);
      if (!loop || loop.limited !== dimension.limited || dimension.current < 0) continue;
      this.record(dimension);
      narrowTo(dimension, dimension.current);
    }
    return hold;
  }

  /** Begins a loop, first axis slowest, at its first pass. There is none if a status is empty. */
  loop(axes: readonly Axis[]): Hold | undefined {
    const courses = axes.map(courseOf);
    if (courses.some(({ slots }) => slots[0].length === 0)) return undefined;
    const dimensions = axes.flatMap(basesOf);
    for (const dimension of dimensions) this.record(dimension);
    const leave = this.hold(dimensions, true);
    const passes = new Passes(courses, leave);
    passes.stand();
    return passes;
  }

  private innermost(dimension: Dimension): Found | undefined {
    const { found } = this;
    for (let at = found.length - 1; at >= 0; at--) if (found[at].dimension === dimension) return found[at];
    return undefined;
  }

  /** Passes go by the journal, so it must know the status before them in case a LIMIT among them is undone. */
  private record(dimension: Dimension): void {
    const { journal } = this.session;
    if (!journal.keeping || this.recorded.get(dimension) === journal.step) return;
    this.recorded.set(dimension, journal.step);
    dimension.recordStatus();
  }

  private hold(dimensions: readonly Dimension[], looping: boolean): () => void {
    const outside = this.found.length;
    for (const dimension of dimensions) {
      const { limited, current, members } = dimension;
      this.found.push({ dimension, looping, limited, current, version: members.version });
    }
    return () => {
      while (this.found.length > outside) restore(this.found.pop() as Found);
    };
  }
}

function restore({ dimension, limited, current, version }: Found): void {
  const { members } = dimension;
  if (members.version !== version) {
    dimension.narrow(limited?.filter((slot) => members.positionOf(slot) >= 0));
    return;
  }
  dimension.narrow(limited);
  dimension.current = current;
}

function courseOf(axis: Axis): Course {
  if (axis instanceof Composite) return Space.of(axis.bases, inStatus, [axis]).courses[0];
  return { dimensions: [axis], slots: [axis.status] };
}

class Passes implements Hold {
  private readonly steps: number[];

  constructor(
    private readonly courses: readonly Course[],
    readonly leave: () => void,
  ) {
    this.steps = courses.map(() => 0);
  }

  advance(): boolean {
    const { courses, steps } = this;
    do {
      let axis = courses.length - 1;
      for (; ++steps[axis] === courses[axis].slots[0].length; axis--) {
        if (axis === 0) return false;
        steps[axis] = 0;
      }
    } while (!this.stand());
    return true;
  }

  /** Narrows each dimension to its value in this pass. False if an earlier pass has deleted one of them. */
  stand(): boolean {
    const { courses, steps } = this;
    for (let axis = 0; axis < courses.length; axis++) {
      const { dimensions, slots } = courses[axis];
      for (let index = 0; index < dimensions.length; index++) {
        const dimension = dimensions[index];
        const slot = slots[index][steps[axis]];
        if (dimension.members.positionOf(slot) < 0) return false;
        narrowTo(dimension, slot);
      }
    }
    return true;
  }
}
