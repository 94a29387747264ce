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
  /** The columns of a short trip, and how many such trips are still to come. */
  readonly short: number;
  shortTrips: number;
}

/**
 * Until it has been compiled a loop takes short trips, or V8 would compile it a second time to enter it halfway. Each
 * runs through this much text. Shorter ones would have V8 compile their callers.
 */
const SHORT_TRIP_TEXT = 100_000;
const SHORT_TRIPS = 300;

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

function compiled(parentText: string, bindings: Bindings, fresh: boolean): (bindings: object) => Trip {
  const names = Object.keys(bindings);
  const text = `const past = to | 0;
    for (let index = firstParent | 0; index < pastParent; index++) {
      const step = (firstChild[index] + skipped) | 0;
      ${parentText}
    }
    return true;`;
  return compile<Trip>(
    names,
    `return ${loopFunction(names, 'firstParent, pastParent, from, to, skipped', text)};`,
    fresh,
  );
}

export class Trips {
  private readonly loops: Loop[] = [];

  constructor(private readonly plan: TripPlan) {}

  /** Takes each parent from `first` up to `past`, less its first `skipped` children. Returns whether it finished. */
  run(variant: number, first: number, past: number, from: number, to: number, skipped = 0): boolean {
    const loop = this.loops[variant] ?? this.make(variant);
    let parent = first;
    for (; parent < past && loop.shortTrips > 0; parent++) {
      for (let at = from; at < to; at += loop.short, loop.shortTrips--) {
        if (!loop.trip(parent, parent + 1, at, Math.min(at + loop.short, to), skipped)) return false;
      }
    }
    return loop.trip(parent, past, from, to, skipped);
  }

  private make(variant: number): Loop {
    const { bindings, repays, textOf } = this.plan;
    const key = `${this.plan.key} ${variant}`;
    if (repays(variant)) {
      this.loops[variant] = warmLoop(key, bindings, () => {
        const text = textOf(variant);
        const short = Math.ceil(SHORT_TRIP_TEXT / text.length);
        return { trip: compiled(text, bindings, true)(bindings), short, shortTrips: SHORT_TRIPS };
      });
    } else {
      const maker = makers.get(key) ?? compiled(textOf(variant), bindings, false);
      makers.set(key, maker);
      this.loops[variant] = { trip: maker(bindings), short: 0, shortTrips: 0 };
    }
    return this.loops[variant];
  }
}
