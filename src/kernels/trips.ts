// The generated loops of a hierarchy kernel. The kernel writes the text for one parent, `index`, with its children from
// `step` on, over the columns `from` up to `to`. That text may give up, with `return false`.
import { compile, loopFunction } from './generate.ts';

/** Takes each parent from `first` up to `past`, less its first `skipped` children. Returns whether it finished. */
export type Trip = (first: number, past: number, from: number, to: number, skipped: number) => boolean;

/** Until it has been compiled a loop takes short trips, or V8 would compile it a second time to enter it halfway. */
const SHORT_TRIP = 24;
const SHORT_TRIPS = 1500;

/** Code that short jobs, such as incremental runs, share. */
const makers = new Map<string, (bindings: object) => Trip>();

export class Trips {
  private readonly made: Trip[] = [];

  /** `key` and a variant must together decide the text. `repays` tells which sizes of family get code of their own. */
  constructor(
    private readonly key: string,
    private readonly bindings: object,
    private readonly textOf: (variant: number) => string,
    private readonly repays: (size: number) => boolean,
  ) {}

  /** The loop of a variant, generated when it is first needed, for a family of some size. */
  of(variant: number, size: number): Trip {
    this.made[variant] ??= this.repays(size) ? this.warming(variant) : this.shared(variant);
    return this.made[variant];
  }

  private compiled(variant: number, fresh: boolean): (bindings: object) => Trip {
    const names = Object.keys(this.bindings);
    const text = `const past = to | 0;
      for (let index = firstParent | 0; index < pastParent; index++) {
        const step = (firstChild[index] + skipped) | 0;
        ${this.textOf(variant)}
      }
      return true;`;
    return compile<Trip>(
      names,
      `return ${loopFunction(names, 'firstParent, pastParent, from, to, skipped', text)};`,
      fresh,
    );
  }

  private shared(variant: number): Trip {
    const key = `${this.key} ${variant}`;
    const maker = makers.get(key) ?? this.compiled(variant, false);
    makers.set(key, maker);
    return maker(this.bindings);
  }

  private warming(variant: number): Trip {
    const trip = this.compiled(variant, true)(this.bindings);
    let left = SHORT_TRIPS;
    return (first, past, from, to, skipped) => {
      let parent = first;
      for (; parent < past && left > 0; parent++) {
        for (let at = from; at < to; at += SHORT_TRIP, left--) {
          if (!trip(parent, parent + 1, at, Math.min(at + SHORT_TRIP, to), skipped)) return false;
        }
      }
      if (left <= 0) this.made[variant] = trip;
      return trip(parent, past, from, to, skipped);
    };
  }
}
