import { DmlError } from '../../errors/dml-error.ts';
import type { Browser } from './browser.ts';

/** What a statement asks of the front end, which does it once the typed text has run. */
export type Request =
  | { readonly kind: 'exit' }
  | { readonly kind: 'browse'; readonly browser: Browser }
  /** `before`, the edited text and `after` make the statements that keep it. With no name, the last entry is edited. */
  | {
      readonly kind: 'edit';
      readonly name?: string;
      readonly text: string;
      readonly before: string;
      readonly after: string;
    };

export class Requests {
  /** Undefined while no front end is there to take them. */
  waiting: Request[] | undefined;

  /** Refuses a command that nobody is there for. */
  attended(command: string): Request[] {
    if (this.waiting) return this.waiting;
    throw new DmlError(`${command} works only in the REPL`, { fix: 'Run prorata in a terminal, with no script.' });
  }
}
