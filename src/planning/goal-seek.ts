// Finds an input at which a function misses its goal by nothing. Secant steps settle a straight line in three tries. If
// they lead nowhere, ever wider steps to both sides look for a change of sign. Any change of sign is then closed in on.

export interface Search {
  readonly start: number;
  /** What 1 is, in the input's units. */
  readonly one: number;
  /** The largest input, to either side. */
  readonly limit: number;
  /** The nearest input that can be stored. */
  fit(input: number): number;
  /** The result less the goal, or NaN where there is no result. */
  miss(input: number): number;
  /** The size of the goal, against which a miss is judged. */
  readonly size: number;
  /** A miss that the user accepts. */
  readonly tolerance?: number;
  /** The share of the size that rounding may leave between neighbouring inputs. */
  readonly noise: number;
}

export interface Try {
  readonly input: number;
  readonly miss: number;
}

export interface Outcome {
  readonly solution?: Try;
  /** The neighbouring inputs between which the result jumps over the goal, or else the one that came nearest. */
  readonly nearest: readonly Try[];
}

const SECANT_STEPS = 60;
const CLOSING_STEPS = 150;
const EDGE_STEPS = 40;
const DIP_STEPS = 70;
const MOST_DIPS = 2;
/** The golden section. */
const INWARD = (3 - Math.sqrt(5)) / 2;
const MOST_JUMPS = 3;
const RANGE = 1e13;
const EXACT = 1e-13;

const crosses = (a: Try, b: Try): boolean => Math.sign(a.miss) * Math.sign(b.miss) < 0;
const byMiss = (a: Try, b: Try): number => Math.abs(a.miss) - Math.abs(b.miss);
const secant = (a: Try, b: Try): number => b.input - (b.miss * (b.input - a.input)) / (b.miss - a.miss);

export function seekGoal(search: Search): Outcome {
  return new Seeker(search).run();
}

class Seeker {
  private readonly tries = new Map<number, Try>();
  private readonly jumps: Try[][] = [];
  private readonly scale: number;
  private solution: Try | undefined;

  constructor(private readonly search: Search) {
    this.scale = Math.abs(search.start) || search.one;
    this.at(search.start);
  }

  run(): Outcome {
    this.followSlope();
    for (
      let reach = this.scale / 16;
      !this.finished && reach < 2 * this.range;
      reach *= reach < this.scale * 64 ? 2 : 8
    ) {
      for (const side of [1, -1]) if (!this.finished) this.visit(this.search.start + side * reach);
    }
    this.followEdges();
    this.followDips();
    const defined = [...this.tries.values()].filter(({ miss }) => !Number.isNaN(miss)).sort(byMiss);
    if (Math.abs(defined[0]?.miss) <= (this.search.tolerance ?? 0)) this.solution ??= defined[0];
    const jump = this.jumps.find((ends) => ends.some(({ miss }) => Math.abs(miss) <= Math.abs(defined[0].miss)));
    return { solution: this.solution && this.rounded(this.solution), nearest: jump ?? defined.slice(0, 1) };
  }

  private get finished(): boolean {
    return this.solution !== undefined || this.jumps.length >= MOST_JUMPS;
  }

  private get range(): number {
    return Math.min(this.search.limit, RANGE * Math.max(this.scale, this.search.one));
  }

  private at(wanted: number): Try {
    const input = this.search.fit(Math.max(-this.range, Math.min(this.range, wanted))) + 0;
    const tried = this.tries.get(input) ?? { input, miss: this.search.miss(input) };
    this.tries.set(input, tried);
    if (tried.miss === 0) this.solution ??= tried;
    return tried;
  }

  /** Tries an input, and then closes in on each change of sign, the nearest to the start first. */
  private visit(input: number): Try {
    const tried = this.at(input);
    const distance = ([a]: Try[]): number => Math.abs(a.input - this.search.start);
    while (!this.finished) {
      const [open] = this.neighbours()
        .filter(
          ([a, b]) => crosses(a, b) && !this.jumps.some(([low, high]) => low.input <= a.input && b.input <= high.input),
        )
        .sort((a, b) => distance(a) - distance(b));
      if (!open) break;
      this.closeIn(open[0], open[1]);
    }
    return tried;
  }

  /** Each try with the next larger one. */
  private neighbours(): Try[][] {
    const sorted = [...this.tries.values()].sort((a, b) => a.input - b.input);
    return sorted.slice(1).map((after, index) => [sorted[index], after]);
  }

  private followSlope(): void {
    if (this.finished) return;
    const { start, fit, one } = this.search;
    const nudge = fit(start + this.scale / 100) === start ? one : this.scale / 100;
    let [a, b] = [this.at(start), this.visit(start + nudge)];
    for (let step = 0; step < SECANT_STEPS && !this.finished && this.jumps.length === 0; step++) {
      const input = secant(a, b);
      if (!Number.isFinite(input)) return;
      // A result that only tends to the goal, as 1 / x does to 0, asks for ever longer steps.
      const settled = Math.abs(input - b.input) <= 1e-5 * Math.max(this.scale, Math.abs(b.input));
      const nearby = (): number => 100 * Math.abs(this.at(b.input + Math.max(Math.abs(b.input), one) / 10).miss) || 0;
      if (settled && Math.abs(b.miss) <= EXACT * Math.max(this.search.size, nearby())) this.solution ??= b;
      else [a, b] = [b, this.visit(input)];
    }
  }

  /** `low` has the smaller input. Secant steps alternate with halving whenever they are slow. */
  private closeIn(low: Try, high: Try): void {
    const { size, noise, one, tolerance = 0 } = this.search;
    let [a, b] = [low, high];
    let halves = false;
    const magnitude = (): number => Math.max(Math.abs(a.input), Math.abs(b.input), one * 1e-6);
    for (let step = 0; step < CLOSING_STEPS && !this.solution; step++) {
      const [width, least] = [b.input - a.input, magnitude() * 1e-15];
      if (width <= 2 * least) break;
      // Keeping clear of the ends makes a step that is all but right land on the other side.
      let next: Try = halves ? a : this.at(Math.max(a.input + least, Math.min(b.input - least, secant(a, b))));
      if (next === a || next === b || Number.isNaN(next.miss)) next = this.at(a.input / 2 + b.input / 2);
      if (next === a || next === b || Number.isNaN(next.miss)) break;
      if (Math.abs(next.miss) <= (EXACT / 10) * size) this.solution ??= next;
      if (crosses(a, next)) b = next;
      else a = next;
      halves = !halves && b.input - a.input > width / 2;
    }
    if (this.solution) return;
    // Rounding leaves a miss that is tiny beside the result's rise around it. A jump does not.
    const margin = magnitude() * 1e-4;
    const rise = Math.abs(this.at(b.input + margin).miss - this.at(a.input - margin).miss) / 2e-4 || 0;
    const [best] = [a, b].sort(byMiss);
    if (Math.abs(best.miss) <= Math.max(tolerance, noise * Math.max(size, rise))) this.solution ??= best;
    else this.jumps.push([a, b]);
  }

  /** A solution may lie just inside the inputs that have a result, as that of a logarithm does. */
  private followEdges(): void {
    const edges = this.neighbours().flatMap(([before, after]) => {
      if (Number.isNaN(before.miss) === Number.isNaN(after.miss)) return [];
      return [Number.isNaN(before.miss) ? [after, before] : [before, after]];
    });
    for (let [inside, outside] of edges.slice(0, 4)) {
      for (let step = 0; step < EDGE_STEPS && !this.finished; step++) {
        const middle = this.visit(inside.input / 2 + outside.input / 2);
        if (Number.isNaN(middle.miss)) outside = middle;
        else inside = middle;
      }
    }
  }

  /** Between two tries the result may just reach the goal and turn back, as profit does near the best price. */
  private followDips(): void {
    const pairs = this.neighbours();
    const dips = pairs
      .slice(1)
      .map(([middle, after], index) => [pairs[index][0], middle, after])
      .filter(([a, b, c]) => byMiss(b, a) < 0 && byMiss(b, c) < 0 && !crosses(a, b) && !crosses(b, c))
      .sort(([, a], [, b]) => byMiss(a, b));
    for (let [low, best, high] of dips.slice(0, MOST_DIPS)) {
      for (let step = 0; step < DIP_STEPS && !this.finished; step++) {
        const far = high.input - best.input > best.input - low.input ? high : low;
        const next = this.visit(best.input + (far.input - best.input) * INWARD);
        if (next === best || next === far || crosses(next, best)) break;
        const [inner, outer] = byMiss(next, best) < 0 ? [next, best] : [best, next];
        if (outer.input < inner.input) low = outer;
        else high = outer;
        best = inner;
      }
      if (Math.abs(best.miss) <= EXACT * this.search.size) this.solution ??= best;
    }
  }

  /** 500 rather than 500.00000000000006, if that does as well. */
  private rounded(solution: Try): Try {
    const allowed = Math.max(Math.abs(solution.miss), (EXACT / 100) * this.search.size);
    const isClose = (input: number): boolean => Math.abs(input - solution.input) <= 1e-5 * Math.abs(input);
    const neat = [4, 11].map((digits) => Number(solution.input.toPrecision(digits))).filter(isClose);
    const found = neat.find((input) => Math.abs(this.at(input).miss) <= allowed);
    return found === undefined ? solution : this.at(found);
  }
}
