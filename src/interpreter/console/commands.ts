import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { DmlError } from '../../errors/dml-error.ts';
import { attempt } from '../../errors/system.ts';
import type { Definition } from '../../workspace/definition.ts';
import { isHidden } from '../commands/definition-text.ts';
import { requiredText } from '../expression/required-text.ts';
import { Calls, EXIT as FRAME_END } from '../programs/frames.ts';
import { runScript } from '../programs/script.ts';
import type { Command, Family } from '../records.ts';
import { parseView } from '../report/measures.ts';
import { readScript } from '../script-file.ts';
import { Outfile } from '../session.ts';
import { Browser } from './browser.ts';
import { type Request, Requests } from './requests.ts';
import { ScriptLog } from './script-log.ts';

const BROWSE: Command = {
  name: 'BROWSE',
  extension: true,
  signature: 'BROWSE [DOWN dimension] [ACROSS dimension:] expression...',
  help: 'In the REPL, opens a full-screen pivot grid on the cells in status. A number typed on a total is spread over what is under it. ? lists the keys.',
  example: 'BROWSE budget actual',
  parse(cursor) {
    const view = parseView(cursor);
    return (session) => {
      const requests = session.state(Requests).attended('BROWSE');
      requests.push({ kind: 'browse', browser: new Browser(session, view(session.binder)) });
    };
  },
};

function editOf({ name, kind, body, mapType }: Definition): Request {
  const text = body?.text ?? '';
  if (kind === 'formula') return { kind: 'edit', name, text, before: `CONSIDER ${name}\nEQ `, after: '' };
  return { kind: 'edit', name, text, before: `CONSIDER ${name}\n${mapType ?? kind.toUpperCase()}\n`, after: '\nEND' };
}

const EDIT: Command = {
  name: 'EDIT',
  extension: true,
  signature: 'EDIT [program | model | aggmap | formula]',
  help: 'In the REPL, opens the text of an object in the editor that VISUAL or EDITOR names, and keeps what you save. With no name, opens the last thing that you typed.',
  example: 'EDIT month.end',
  parse(cursor) {
    const name = cursor.done ? undefined : cursor.name();
    return (session) => {
      const requests = session.state(Requests).attended('EDIT');
      const object = name && session.binder.object<Definition>(name, 'program', 'model', 'aggmap', 'formula');
      if (object && isHidden(object))
        throw new DmlError(`${object.name} is hidden`, { place: name, fix: 'UNHIDE it first.' });
      requests.push(object ? editOf(object) : { kind: 'edit', text: '', before: '', after: '' });
    };
  },
};

const HISTORY: Command = {
  name: 'HISTORY',
  extension: true,
  signature: "HISTORY ['file']",
  help: 'In the REPL, lists the statements that have run since it started and have not been undone, edits in BROWSE included, or writes them to a new file as a script.',
  example: "HISTORY 'today.dml'",
  parse(cursor) {
    const file = cursor.done ? undefined : cursor.expression();
    return (session) => {
      session.state(Requests).attended('HISTORY');
      const script = Array.from(session.state(ScriptLog).statements(), (statement) => `${statement}\n`).join('');
      if (!file) session.output(script);
      else {
        const name = requiredText(session, file, 'a file name');
        attempt(`write ${name}`, () => writeFileSync(session.path(name), script, { flag: 'wx', mode: 0o600 }));
      }
    };
  },
};

const EXIT: Command = {
  name: 'EXIT',
  abbreviations: ['QUIT'],
  extension: true,
  signature: 'EXIT',
  help: 'Ends the running programs and scripts. In the REPL it then leaves, after asking about unsaved changes.',
  parse: () => (session) => {
    for (const frame of session.state(Calls).frames) frame.jump = FRAME_END;
    session.state(Requests).waiting?.push({ kind: 'exit' });
  },
};

const SAMPLE: Command = {
  name: 'SAMPLE',
  extension: true,
  keepsFinished: true,
  signature: 'SAMPLE',
  help: "Builds a greengrocer's budget to try things on, by running dml/budget.dml without its report.",
  parse: () => (session) => {
    const { outfile } = session;
    session.outfile = new Outfile(() => {});
    try {
      runScript(session, readScript('dml/budget.dml', fileURLToPath(new URL('../dml/budget.dml', import.meta.url))));
    } finally {
      session.outfile = outfile;
    }
    session.print('Defined SALES and BUDGET by STORE, PRODUCT and MONTH. Now try BROWSE budget.');
  },
};

export const consoleCommands: Family = { title: 'The REPL', commands: [BROWSE, EDIT, HISTORY, SAMPLE, EXIT] };
