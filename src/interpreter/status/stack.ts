import type { Dimension } from '../../cube/dimension.ts';
import type { Session } from '../session.ts';
import { Pushed } from './push.ts';
import type { PastStatus } from './saved.ts';

/** A dimension's status lists, from the oldest that was saved to the present one. */
export function statusStack(session: Session, dimension: Dimension): PastStatus[] {
  return [...session.state(Pushed).statusesOf(dimension), { slots: dimension.status, current: dimension.current }];
}

/** Places count up from 1 at the oldest list, and down from 0 at the present one. */
export function stackedStatus(session: Session, dimension: Dimension, place: number): PastStatus | undefined {
  const stack = statusStack(session, dimension);
  const whole = Math.trunc(place);
  return stack[whole > 0 ? whole - 1 : stack.length - 1 + whole];
}
