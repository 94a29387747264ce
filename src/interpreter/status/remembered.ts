import type { Cell } from '../../cube/types.ts';
import { contains, type Expr } from '../expression/expr.ts';
import type { Session } from '../session.ts';

/** Slots or characters. Past this, all is forgotten and computed again when asked for. */
const MOST_REMEMBERED = 16_000_000;
const ENTRY_COST = 32;

/**
 * Computes a list once per statement for each cell of its dimensions, however many cells of other dimensions read it.
 */
export function remembered<Value extends Int32Array | Cell>(
  session: Session,
  { dimensions, parts }: Pick<Expr, 'dimensions' | 'parts'>,
  compute: () => Value,
): () => Value {
  if (parts.some((part) => contains(part, ({ volatile }) => volatile))) return compute;
  const values = new Map<number | string, Value>();
  let [epoch, held] = [-1, 0];
  const forget = (): void => {
    if (held > 0) values.clear();
    held = 0;
  };
  return () => {
    const key = dimensions.length > 1 ? dimensions.map(({ current }) => current).join() : (dimensions[0]?.current ?? 0);
    let value = epoch === session.epoch ? values.get(key) : undefined;
    if (value !== undefined) return value;
    value = compute();
    if (epoch !== session.epoch) session.defer(forget);
    if (epoch !== session.epoch || held > MOST_REMEMBERED) forget();
    epoch = session.epoch;
    held += ENTRY_COST + (typeof value === 'number' ? 0 : value.length);
    values.set(key, value);
    return value;
  };
}
