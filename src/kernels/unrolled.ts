// V8 looks up each array's address and length anew at every turn of a loop, and the processor then waits for the store
// before. A short loop that writes is therefore twice as fast if a turn takes several steps, with their reads first.
import { generate } from './generate.ts';

const STEPS = [0, 1, 2, 3];
/** Short calls let V8 swap in optimised code early. */
const CALL_STEPS = 1 << 12;

export interface Step {
  readonly parameters: string;
  /** In both, `@` is the step's index, and `#` ends the names that are its own. No read may depend on a write. */
  readonly reads: string;
  readonly writes: string;
}

/** Takes the steps from `first` up to `past`, and returns `count`, which the steps may add to. */
export type Loop<Parameters extends unknown[]> = (
  first: number,
  past: number,
  count: number,
  ...parameters: Parameters
) => number;

export function compileLoop<Parameters extends unknown[]>(
  { parameters, reads, writes }: Step,
  isPlain = false,
): Loop<Parameters> {
  const turn = (steps: readonly number[]): string =>
    [reads, writes]
      .flatMap((text) => steps.map((step) => text.replaceAll('@', `((at + ${step}) | 0)`).replaceAll('#', `${step}`)))
      .join('\n');
  const several = `for (const end = (past - ${STEPS.length}) | 0; at < end; at = (at + ${STEPS.length}) | 0) { ${turn(STEPS)} }`;
  return generate(
    {},
    `return ((first, past, count, ${parameters}) => {
      let at = first | 0;
      ${isPlain ? '' : several}
      for (; at < past; at++) { ${turn([0])} }
      return count;
    });`,
  );
}

/** A loop of any length, which is compiled when it is first run. Under `least` steps it is plain, which V8 optimises sooner. */
export function unrolled<Parameters extends unknown[]>(
  step: Step,
  least = 0,
): (length: number, ...parameters: Parameters) => number {
  const loops: Loop<Parameters>[] = [];
  return (length, ...parameters) => {
    const kind = Number(length < least);
    loops[kind] ??= compileLoop(step, length < least);
    const loop = loops[kind];
    let count = 0;
    for (let first = 0; first < length; first += CALL_STEPS) {
      count = loop(first, Math.min(first + CALL_STEPS, length), count, ...parameters);
    }
    return count;
  };
}
