import { cellName, type Dimension } from '../cube/dimension.ts';
import { type DataType, fromUnits, typeName } from '../cube/types.ts';
import { DmlError, Interruption } from '../errors/dml-error.ts';
import { Fault } from '../kernels/arithmetic.ts';
import { textTooLong } from './expression/text-size.ts';

/** Words a loop's fault. `cell` names where it happened, and `type` is the type that could not hold the value. */
export function faultError({ kind, value }: Fault, cell?: string, type?: DataType): DmlError {
  const where = cell ? ` for ${cell}` : '';
  switch (kind) {
    case 'zero':
      return new DmlError(`division by zero${where}`, {
        fix: 'Test the divisor with IF, or set DIVIDEBYZERO = YES to get NA.',
        errorName: 'DIVIDEBYZERO',
      });
    case 'root':
      return new DmlError(`root of a negative number${where}`, { fix: 'Set ROOTOFNEGATIVE = YES to get NA.' });
    case 'bit':
      return new DmlError(`a bit is 0 or 1, not ${value}${where}`);
    case 'buckets':
      return new DmlError(`there are no buckets${where}: it takes two different ends and a count of 1 or more`);
    case 'overflow':
      return new DmlError(`the result${where} is too large for any number type`, { errorName: 'OVERFLOW' });
    case 'inexact':
      return new DmlError(`the result${where} is past 2^53 units, where it would no longer be exact`, {
        fix: 'Use DECIMAL for numbers this large.',
        errorName: 'OVERFLOW',
      });
    case 'range': {
      const limit = type?.limit ? `: ${typeName(type)} holds at most ${fromUnits(type.limit, type)}` : '';
      const shown = Number(value.toPrecision(16));
      return new DmlError(
        `${Number.isFinite(shown) ? shown : 'the value'} is too large${where || ' for its type'}${limit}`,
        {
          errorName: 'OVERFLOW',
        },
      );
    }
  }
}

/** What was thrown while a cell was stored, with a fault put into words. Only a fault asks for the cell's name. */
export function storeFailure(thrown: unknown, name: () => string, type: DataType | undefined): unknown {
  return thrown instanceof Fault ? faultError(thrown, name(), type) : thrown;
}

/** What was thrown while an expression over these dimensions was read, with a fault put into words. */
export function atCurrentCell(thrown: unknown, dimensions: readonly Dimension[]): unknown {
  if (!(thrown instanceof Fault) || dimensions.length === 0) return thrown;
  return faultError(
    thrown,
    cellName(
      'the cell ',
      dimensions,
      dimensions.map(({ current }) => current),
    ),
  );
}

/** A mistake in the user's data or formulas, as against a wish to stop or a fault of ours. */
export function isUsersError(error: unknown): boolean {
  return error instanceof Fault || (error instanceof DmlError && !(error instanceof Interruption));
}

/** What `work` gives, or undefined at any such mistake. */
export function unlessRefused<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (isUsersError(error)) return undefined;
    throw error;
  }
}

/** What `work` gives, or undefined at an overflow or a division by zero, which may be at a cell that nobody needs. */
export function unlessFault<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Fault) return undefined;
    if (error instanceof DmlError && ['OVERFLOW', 'DIVIDEBYZERO'].includes(error.errorName)) return undefined;
    throw error;
  }
}

/** Whatever a statement threw, as an error that is fit to show. */
export function toDmlError(thrown: unknown): DmlError {
  if (thrown instanceof DmlError) return thrown;
  if (thrown instanceof Fault) return faultError(thrown);
  const { message } = thrown as Error;
  if (!(thrown instanceof RangeError)) return new DmlError(`internal error: ${message}`, { cause: thrown });
  if (message === 'Invalid string length') return textTooLong();
  const deep = message.includes('call stack');
  return new DmlError(deep ? 'calls or expressions are nested too deeply' : `too large: ${message}`, { cause: thrown });
}
