// Which equations mask which, and which read the results of which.
import type { Dimension } from '../../cube/dimension.ts';
import type { Variable } from '../../cube/variable.ts';
import type { Dependence } from '../../planning/model-order.ts';
import { pinsOf, type Reference, shiftsOf } from './references.ts';

export interface Flow {
  readonly target: Reference;
  readonly sources: readonly Reference[];
}

type Pins = ReadonlyMap<Dimension, number>;

interface Writer {
  readonly index: number;
  readonly target: Reference;
  readonly pins: Pins;
}

/** The targets, filed by variable and first pin, so that a long model is not searched once for each reference. */
class Writers {
  private readonly filed = new Map<Variable, Map<Dimension | undefined, Map<number | undefined, Writer[]>>>();

  add(writer: Writer): void {
    const [[dimension, slot] = []] = writer.pins;
    const byDimension = this.filed.get(writer.target.variable) ?? new Map();
    const bySlot = byDimension.get(dimension) ?? new Map();
    const writers = bySlot.get(slot) ?? [];
    writers.push(writer);
    bySlot.set(slot, writers);
    this.filed.set(writer.target.variable, byDimension.set(dimension, bySlot));
  }

  /** Those that may write a cell of the reference. Lines of different dimensions cross, but do not count as meeting. */
  meeting({ variable, line }: Reference, pins: Pins): Writer[] {
    const near = [...(this.filed.get(variable) ?? [])].flatMap(([dimension, bySlot]) => {
      return dimension && pins.has(dimension) ? (bySlot.get(pins.get(dimension)) ?? []) : [...bySlot.values()].flat();
    });
    return near.filter((writer) => {
      const crosses = line && writer.target.line && line.dimension !== writer.target.line.dimension;
      return !crosses && [...writer.pins].every(([dimension, slot]) => (pins.get(dimension) ?? slot) === slot);
    });
  }
}

/** Whether the later target is sure to cover all of the earlier one. */
function masks(later: Writer, earlier: Writer): boolean {
  const isFixed = later.target.moves.every(({ slot }) => slot !== undefined);
  return isFixed && [...later.pins].every(([dimension, slot]) => earlier.pins.get(dimension) === slot);
}

/** The dependences of each equation that no later one masks, by its index. */
export function dependencesOf(flows: readonly Flow[]): Map<number, Dependence[]> {
  const writers = new Writers();
  const graph = new Map<number, Dependence[]>();
  flows.forEach(({ target }, index) => {
    const writer = { index, target, pins: pinsOf(target) };
    // Where targets only overlap, the later equation has the last word.
    const overwritten: Dependence[] = [];
    for (const earlier of writers.meeting(target, writer.pins)) {
      if (masks(writer, earlier)) graph.delete(earlier.index);
      else overwritten.push({ on: earlier.index, shifts: new Map() });
    }
    graph.set(index, overwritten);
    writers.add(writer);
  });
  for (const [index, overwritten] of graph) {
    const { target, sources } = flows[index];
    const read = sources.flatMap((source): Dependence[] => {
      const [pins, shifts] = [pinsOf(source), shiftsOf(source)];
      const { line } = target;
      // A variable that has the line dimension is read at the target's line.
      if (line && !source.line && !source.hidden && !shifts.has(line.dimension)) pins.set(line.dimension, line.slot);
      return writers.meeting(source, pins).map(({ index: on }) => ({ on, shifts, weak: source.hidden }));
    });
    graph.set(
      index,
      [...read, ...overwritten].filter(({ on }) => graph.has(on)),
    );
  }
  return graph;
}
