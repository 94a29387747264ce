import type { Variable } from '../../cube/variable.ts';
import { affectedBy } from '../../planning/ancestry.ts';
import { usualHierarchy } from '../report/outlines.ts';
import type { Session } from '../session.ts';

/**
 * Leaves the allocator a spare array for the cells that a SPREAD of the current cell will keep for UNDO. Touching
 * fresh pages is a third of a large edit, and can be done before the amount is known.
 */
export function warmUndoRoom(session: Session, variable: Variable): void {
  const { machine } = session;
  const { memory } = machine;
  if (variable.type.kind !== 'number' || variable.isSparse) return;
  const reach = variable.dimensions.reduce((count, dimension) => {
    const hierarchy = usualHierarchy(session, dimension, variable);
    return hierarchy ? count * affectedBy([hierarchy], Int32Array.of(dimension.current)).length : count;
  }, 1);
  // The journal takes a copy of the whole once half of it changes.
  const count = reach * 2 < variable.layout.size ? reach : variable.layout.size;
  if (memory.inUse + count * 8 < memory.budget / 2) memory.release(machine.filled(count, 0));
}
