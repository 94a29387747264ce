// The generated loops of a hierarchy kernel. The kernel writes the text for one parent, `index`, with its children from
// `step` on, over the columns `from` up to `past`. That text may give up, with `return false`.
import { compile, loopFunction } from './generate.ts';
import { warmLoop } from './warm.ts';

export const when = (condition: unknown, text: string): string => (condition ? text : '');

/** Text for a value, or zero where the flag is 0, with no branch. The usual flag leaves out NA, and needs `lowest`. */
export const orZero = (value: string, flag = `(${value} >= lowest) | 0`): string =>
  `(zeros[1] = ${value}, zeros[${flag}])`;

type Bindings = Readonly<Record<string, unknown>>;

export interface TripPlan {
  /** With a variant, it decides the text. */
  readonly key: string;
  /** They are compiled into the code, which then serves any job that has the same ones. */
  readonly bindings: Bindings;
  textOf(variant: number): string;
  /** Whether a variant has enough work to repay code of its own. */
  repays(variant: number): boolean;
}

type Trip = (first: number, past: number, from: number, to: number, skipped: number) => boolean;

interface Loop {
  readonly trip: Trip;
  shortTrips: number;
}

/** Until it has been compiled a loop takes short trips, or V8 would compile it a second time to enter it halfway. */
const SHORT_TRIP = 24;
const SHORT_TRIPS = 1500;

/** Code that short jobs, such as incremental runs, share. */
const makers = new Map<string, (bindings: object) => Trip>();

const REUSED_ENTRIES = 1 << 15;
const holders = new Map<string, Int32Array | Uint8Array | Float64Array>();

/**
 * A job's table, copied to the array that every job on this thread uses for it, so that they can share their loops. A
 * long one stays where it is: its job can afford to compile.
 */
export function reused<Table extends Int32Array | Uint8Array | Float64Array>(name: string, table: Table): Table {
  if (table.length > REUSED_ENTRIES) return table;
  if (!holders.has(name)) holders.set(name, new (table.constructor as new (length: number) => Table)(REUSED_ENTRIES));
  const holder = holders.get(name) as Table;
  holder.set(table);
  return holder;
}

export class Trips {
  private readonly loops: Loop[] = [];

  constructor(private readonly plan: TripPlan) {}

  /** Takes each parent from `first` up to `past`, less its first `skipped` children. Returns whether it finished. */
  run(variant: number, first: number, past: number, from: number, to: number, skipped = 0): boolean {
    const loop = this.loops[variant] ?? this.make(variant);
    let parent = first;
    for (; parent < past && loop.shortTrips > 0; parent++) {
      for (let at = from; at < to; at += SHORT_TRIP, loop.shortTrips--) {
        if (!loop.trip(parent, parent + 1, at, Math.min(at + SHORT_TRIP, to), skipped)) return false;
      }
    }
    return loop.trip(parent, past, from, to, skipped);
  }

  private make(variant: number): Loop {
    const { bindings, repays } = this.plan;
    const key = `${this.plan.key} ${variant}`;
    if (repays(variant)) {
      const own = (): Loop => ({ trip: this.compiled(variant, true)(bindings), shortTrips: SHORT_TRIPS });
      this.loops[variant] = warmLoop(key, bindings, own);
    } else {
      const maker = makers.get(key) ?? this.compiled(variant, false);
      makers.set(key, maker);
      this.loops[variant] = { trip: maker(bindings), shortTrips: 0 };
    }
    return this.loops[variant];
  }

  private compiled(variant: number, fresh: boolean): (bindings: object) => Trip {
    const { bindings, textOf } = this.plan;
    const names = Object.keys(bindings);
    const text = `const past = to | 0;
      for (let index = firstParent | 0; index < pastParent; index++) {
        const step = (firstChild[index] + skipped) | 0;
        ${textOf(variant)}
      }
      return true;`;
    const loop = loopFunction(names, 'firstParent, pastParent, from, to, skipped', text);
    return compile<Trip>(names, `return ${loop};`, fresh);
  }
}
