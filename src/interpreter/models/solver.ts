// What running a block needs, whatever its kind.

import type { Coverage } from '../../cube/space.ts';
import { atPlace } from '../../errors/dml-error.ts';
import { type Block, equationsIn } from '../../planning/model-order.ts';
import type { Session } from '../session.ts';
import type { CompiledModel, Equation } from './compile.ts';
import type { Trace } from './trace.ts';

export interface Solver {
  readonly session: Session;
  readonly model: CompiledModel;
  readonly trace: Trace | undefined;
}

/** Runs `work` with the equation's line alone in status. */
export function onLine<Result>({ model }: Solver, { target, syntax }: Equation, work: () => Result): Result {
  model.combinations.refresh();
  const run = (): Result => atPlace(syntax, work);
  if (!target.line) return run();
  // As `narrowed`, without its lists: a stepped block comes here for every equation at every step.
  const { dimension, slot } = target.line;
  const { limited, current } = dimension;
  dimension.narrow(Int32Array.of(slot));
  try {
    return run();
  } finally {
    dimension.narrow(limited);
    dimension.current = current;
  }
}

/** The values that a step block goes through, in the order in which its equations need them. */
export function stepsOf({ equations }: CompiledModel, block: Block, cover: Coverage): Int32Array {
  const [dimension] = block.dimensions;
  const { members } = dimension;
  const followsStatus = equationsIn(block).some((index) => {
    return equations[index].sources.some(({ moves }) =>
      moves.some((move) => move.dimension === dimension && move.inStatus),
    );
  });
  const covered = cover(dimension);
  const isInOrder = followsStatus || covered === members.order;
  const slots = isInOrder ? covered : covered.toSorted((a, b) => members.positionOf(a) - members.positionOf(b));
  return block.kind === 'STEP-BACKWARD' ? slots.toReversed() : slots;
}
