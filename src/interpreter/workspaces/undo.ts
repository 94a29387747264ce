import { INTEGER } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Command } from '../records.ts';
import { Workspaces } from './state.ts';

const STATEMENTS_NAMED = 10;

function command(name: 'UNDO' | 'REDO', help: string): Command {
  return {
    name,
    signature: `${name} [n]`,
    help,
    extension: true,
    parse(cursor) {
      const syntax = cursor.done ? undefined : cursor.expression();
      return (session) => {
        const { history } = session.state(Workspaces);
        if (!history) {
          throw new DmlError(`${name} works in the REPL and the library: a batch run keeps no history`, {
            fix: 'To try something in a script, use WHATIF CREATE and WHATIF DROP.',
          });
        }
        if (session.journal.depth > 1)
          throw new DmlError(`${name} cannot be used inside a program, a block or an INFILE`);
        const count = syntax ? (session.binder.as(syntax, INTEGER).read() as number) : 1;
        if (!(count >= 1)) throw new DmlError(`${name} needs a count of 1 or more`, { place: syntax });
        const [verb, labels] = name === 'UNDO' ? ['Undid', history.undo(count)] : ['Redid', history.redo(count)];
        for (const label of labels.slice(0, STATEMENTS_NAMED)) session.notice(`${verb}: ${label}`);
        if (count > STATEMENTS_NAMED) session.notice(`${verb} ${count - STATEMENTS_NAMED} more.`);
      };
    },
  };
}

export const UNDO = command(
  'UNDO',
  'Takes back the last n statements that changed anything: data, definitions, values, status, options or the what-if. A program counts as one. It changes no file, and goes back no further than the last AW CREATE, ATTACH or DETACH.',
);

export const REDO = command('REDO', 'Brings back what UNDO took, unless something else has changed since.');
