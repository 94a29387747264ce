// A backtracking search can take longer than anyone would wait, and no flag can stop it from outside.
import { DmlError } from '../../errors/dml-error.ts';
import { lazyLibrary } from '../../errors/library.ts';
import type { Session } from '../session.ts';

const vm = lazyLibrary<typeof import('node:vm')>('node:vm');

/** A search that cannot take more steps than this runs as it is, since a time limit costs a thread. */
export const SAFE_STEPS = 1e9;
const MOST_SECONDS = 2;

let timer: { script: import('node:vm').Script; context: { search?: () => unknown } } | undefined;

/** Runs a search that takes at most `steps` steps, under a time limit if they are many. */
export function searching<Result>({ machine }: Session, steps: number, pattern: string, search: () => Result): Result {
  if (steps <= SAFE_STEPS) return search();
  machine.pool.poll();
  timer ??= { script: new (vm().Script)('search()'), context: vm().createContext({}) };
  timer.context.search = search;
  try {
    return timer.script.runInContext(timer.context, { timeout: MOST_SECONDS * 1000 });
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw cause;
    machine.pool.poll();
    throw new DmlError(`the pattern '${pattern.slice(0, 60)}' takes more than ${MOST_SECONDS} seconds on one text`, {
      fix: 'Write it so that a stretch of text can match in only one way: a+ in place of (a+)+.',
      cause,
    });
  } finally {
    timer.context.search = undefined;
  }
}
