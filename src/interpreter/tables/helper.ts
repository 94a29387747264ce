import { Helper } from '../../exchange/helper.ts';
import type { Session } from '../session.ts';

/** An engine's helper thread, which starts when first needed and stops with the engine. */
export class TableHelper extends Helper {
  constructor({ machine }: Session) {
    super(machine.pool);
  }
}

/** What a long import or export calls now and then. It throws if the user has interrupted. */
export function progressOf({ machine, settings }: Session): (task: string, fraction: number | undefined) => void {
  return (task, fraction) => {
    machine.pool.poll();
    settings.onProgress?.({ task, fraction });
  };
}
