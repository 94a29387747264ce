import type { Box } from '../../cube/box.ts';
import type { Dimension } from '../../cube/dimension.ts';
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

/** As `withStatus` in the present epoch, and unseen by STATDEPTH and by FOR: for a statement's own passing needs. */
export function narrowed<Result>(lists: readonly (readonly [Dimension, Int32Array])[], work: () => Result): Result {
  const before = lists.map(([dimension]) => ({ dimension, limited: dimension.limited, current: dimension.current }));
  try {
    for (const [dimension, slots] of lists) dimension.narrow(slots);
    return work();
  } finally {
    for (const { dimension, limited, current } of before) {
      dimension.narrow(limited);
      dimension.current = current;
    }
  }
}
