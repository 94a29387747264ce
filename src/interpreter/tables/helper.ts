import { Helper } from '../../exchange/helper.ts';
import type { Session } from '../session.ts';

/** An engine's helper thread, which starts when first needed and stops with the engine. */
export class TableHelper extends Helper {
  constructor({ machine }: Session) {
    super(machine.pool);
  }
}
