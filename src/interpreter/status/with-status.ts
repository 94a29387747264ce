import type { Box } from '../../cube/box.ts';
import { Loops } from '../programs/loops.ts';
import type { Session } from '../session.ts';

/** Runs `work` under another status. With `keepsCurrent`, each dimension stays where it stands. */
export function withStatus<Result>(session: Session, box: Box, work: () => Result, keepsCurrent = false): Result {
  const hold = session.state(Loops).keep([...box.keys()]);
  try {
    for (const [dimension, slots] of box) {
      const { current } = dimension;
      dimension.narrow(slots);
      if (keepsCurrent) dimension.current = current;
    }
    return session.afresh(work);
  } finally {
    hold.leave();
  }
}
