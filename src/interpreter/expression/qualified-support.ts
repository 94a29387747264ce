// The support of an expression that reads a sparse one at other values of some bases.
import type { Composite } from '../../cube/composite.ts';
import type { Dimension } from '../../cube/dimension.ts';
import { Displacement, type Leads } from '../../cube/displacement.ts';
import { distinct } from '../../cube/slot-lists.ts';
import { standingAt } from '../../cube/space.ts';
import type { Memory } from '../../kernels/memory.ts';
import { isUsersError } from '../failure.ts';
import { contains, type Expr, forEachPart } from './expr.ts';
import type { Qualifier } from './references.ts';

/** Whether it is one value, or one for each value of its own dimension, and can be read ahead of a loop. */
function isForeseeable([dimension, member]: Qualifier): boolean {
  return member.dimensions.every((own) => own === dimension) && !contains(member, (part) => part.volatile);
}

function leadsOf([dimension, member]: Qualifier): Leads {
  const read = (): number => {
    const slot = member.read() as number;
    return slot >= 0 ? slot : -1;
  };
  return (slots) => {
    try {
      if (member.dimensions.length === 0) return Int32Array.of(read());
      return member.atSlots?.(slots) ?? slots.map((slot) => standingAt(dimension, slot, read));
    } catch (error) {
      if (isUsersError(error)) return { error };
      throw error;
    }
  };
}

function memoryOf(expr: Expr): Memory | undefined {
  let memory: Memory | undefined;
  forEachPart(expr, ({ variable }) => {
    memory ??= variable?.resources.machine.memory;
  });
  return memory;
}

/** `dimensions` are those of the result. `steady` holds wherever the qualifiers lead. */
export function qualifiedSupport(
  inner: Expr,
  qualifiers: readonly Qualifier[],
  dimensions: readonly Dimension[],
  steady?: Composite,
): Composite | undefined {
  const source = inner.support;
  const moving = qualifiers.filter(([dimension]) => source?.bases.includes(dimension));
  if (!source || moving.length === 0) return source;
  const isFixed = (base: Dimension): boolean =>
    moving.some(([dimension, member]) => dimension === base && member.dimensions.length === 0);
  const bases = dimensions.filter((base) => source.bases.includes(base) && !isFixed(base));
  if (bases.length === 0 || !moving.every(isForeseeable)) return undefined;
  // One value of another dimension moves no tuple, but it may be an error.
  const read = qualifiers.filter(
    (one) => moving.includes(one) || (one[1].dimensions.length === 0 && isForeseeable(one)),
  );
  const moves = new Map(read.map((qualifier) => [qualifier[0], leadsOf(qualifier)]));
  return new Displacement(bases, { source, moves, steady, memory: memoryOf(inner) });
}

/** The values to which a qualifier leads from some values of its dimension, if that can be told. */
export function targetsOf(qualifier: Qualifier, slots: Int32Array): Int32Array | undefined {
  const targets = isForeseeable(qualifier) && leadsOf(qualifier)(slots);
  return targets instanceof Int32Array ? distinct(qualifier[0], [targets]) : undefined;
}

/** Whether a support depends on where qualifiers lead. */
export function isDisplaced(support: Composite | undefined): boolean {
  return support !== support?.steady;
}
