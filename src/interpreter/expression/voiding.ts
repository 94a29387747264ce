// A loop along tuples never comes to the cells where a sparse operand is NA. So that no result depends on storage, an
// error in the other operands does not count at such a cell in any loop: the result is NA whatever they come to.
import { type Cell, isNA, NA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Voiders } from '../../kernels/formula.ts';
import { closureMaker } from '../../kernels/generate.ts';
import { isUsersError } from '../failure.ts';

type Reader = () => Cell;

/** A name that is no value of its dimension is more likely a slip than bad data, so it always counts. */
export function isVoidable(error: unknown): boolean {
  return isUsersError(error) && !(error instanceof DmlError && error.errorName === 'BADMEMBER');
}

export interface Voiding {
  readonly operands: readonly Reader[];
  readonly voiders: Voiders;
  /** Makes the operation's closure over some operands. */
  readonly combine: (operands: readonly Reader[]) => Reader;
  /** If so, no operand may be read again, and every error counts. */
  readonly hasEffects: () => boolean;
  /** Whether an operand must be read even beside an NA, for the sake of a bad name in it. */
  readonly looksUpNames: (index: number) => boolean;
}

/**
 * Reads each operand at most once. One that has failed goes last, since it may take long to fail again. The outcome at
 * a cell must not depend on which cells were read before.
 */
function warily({ operands, voiders, combine, looksUpNames }: Voiding): Reader {
  let order = [...operands.keys()];
  // A branch of an IF counts only where it is chosen.
  const isBranch = (index: number): boolean => voiders.some((list) => list.length > 1 && list.includes(index));
  const required = order.filter((index) => !isBranch(index) && looksUpNames(index));
  const outcomes: (Cell | { error: unknown } | undefined)[] = [];
  const result = combine(
    operands.map((_, index) => () => {
      const outcome = outcomes[index];
      if (typeof outcome === 'object') throw outcome.error;
      return outcome as Cell;
    }),
  );
  const isVoid = (list: readonly number[]): boolean => list.every((index) => isNA(outcomes[index] as Cell));
  const isRead = (index: number): boolean => outcomes[index] !== undefined;
  return () => {
    outcomes.length = 0;
    for (const index of order) {
      try {
        outcomes[index] = operands[index]();
      } catch (error) {
        if (!(isBranch(index) ? isUsersError(error) : isVoidable(error))) throw error;
        outcomes[index] = { error };
        order = [...order.filter((other) => other !== index), index];
      }
      if (voiders.some(isVoid) && required.every(isRead)) return NA;
    }
    return result();
  };
}

function untilError(plain: Reader, afterError: (error: unknown) => Reader): Reader {
  let wary: Reader | undefined;
  return () => {
    if (wary) return wary();
    try {
      return plain();
    } catch (error) {
      wary = afterError(error);
      return wary();
    }
  };
}

/** The operation's closure. It takes no care until it has met an error. */
export function voidingClosure(voiding: Voiding): Reader {
  return closureMaker(untilError)(voiding.combine(voiding.operands), (error) => {
    if (!isVoidable(error) || voiding.hasEffects()) throw error;
    return warily(voiding);
  });
}
