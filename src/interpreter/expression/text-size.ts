import { DmlError } from '../../errors/dml-error.ts';
import { claimHeap } from '../../kernels/heap.ts';
import type { Expr } from './expr.ts';

const MAX_TEXT_LENGTH = 100_000_000;
const TEXT_OVERHEAD_BYTES = 32;

export function textTooLong(): DmlError {
  return new DmlError(`a text may have at most ${MAX_TEXT_LENGTH.toLocaleString('en-US')} characters`);
}

/** Only functions make new text, so each one's result passes here. */
export function withinTextLimits(expr: Expr): Expr {
  if (expr.type.kind !== 'text' || expr.constant) return expr;
  const { read } = expr;
  const checked = (): ReturnType<Expr['read']> => {
    const text = read();
    if (typeof text !== 'string') return text;
    if (text.length > MAX_TEXT_LENGTH) throw textTooLong();
    claimHeap(text.length + TEXT_OVERHEAD_BYTES);
    return text;
  };
  return { ...expr, read: checked };
}
