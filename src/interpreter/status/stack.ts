import type { Dimension } from '../../cube/dimension.ts';
import { Loops } from '../programs/loops.ts';
import type { Session } from '../session.ts';
import { Pushed } from './push.ts';
import type { PastStatus } from './saved.ts';

/** A dimension's status lists, from the oldest that was saved to the present one. */
export function statusStack(session: Session, dimension: Dimension): PastStatus[] {
  const held = session.state(Loops).statusesOf(dimension);
  const pushed = session.state(Pushed).statusesOf(dimension);
  // What was pushed under n holds lies between the nth and the next.
  const saved = [...pushed, ...held.map((status, index) => ({ ...status, holds: index + 0.5 }))];
  return [...saved.sort((a, b) => a.holds - b.holds), { slots: dimension.status, current: dimension.current }];
}

/** Places count up from 1 at the oldest list, and down from 0 at the present one. */
export function stackedStatus(session: Session, dimension: Dimension, place: number): PastStatus | undefined {
  const stack = statusStack(session, dimension);
  const whole = Math.trunc(place);
  return stack[whole > 0 ? whole - 1 : stack.length - 1 + whole];
}
