import { getSystemErrorMap } from 'node:util';
import { DmlError } from './dml-error.ts';

/** Runs a file operation, and words the system's refusal as `cannot <doing>: <reason>`. */
export function attempt<Result>(doing: string, operation: () => Result): Result {
  try {
    return operation();
  } catch (cause) {
    const { errno, code, message } = cause as NodeJS.ErrnoException;
    if (cause instanceof DmlError || code === undefined) throw cause;
    const reason = (errno !== undefined && getSystemErrorMap().get(errno)?.[1]) || message;
    throw new DmlError(`cannot ${doing}: ${reason}`, { cause, errorName: 'FILE' });
  }
}

/** What `ask` gives, or nothing if the system refuses. */
export function ifPossible<Result>(ask: () => Result): Result | undefined {
  try {
    return ask();
  } catch {
    return undefined;
  }
}

const NEVER_SET = new Int32Array(new SharedArrayBuffer(4));

/** Blocks the thread. */
export function sleep(milliseconds: number): void {
  Atomics.wait(NEVER_SET, 0, 0, milliseconds);
}
