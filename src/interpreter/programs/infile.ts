import { textOrWord } from '../expression/required-text.ts';
import { parseCharset } from '../files/commands.ts';
import { Units } from '../files/units.ts';
import type { Command } from '../records.ts';
import { readScript } from '../script-file.ts';
import type { Session } from '../session.ts';
import { Calls, EXIT } from './frames.ts';
import { runScript } from './script.ts';

function endFile(session: Session): void {
  const calls = session.state(Calls);
  const script = calls.frames.findLast(({ invocation }) => !invocation) ?? calls.frame;
  script.jump = EXIT;
}

export const INFILE: Command = {
  name: 'INFILE',
  signature: "INFILE 'file' [NOW] [NLS_CHARSET 'name']\nINFILE EOF",
  help: 'Runs the statements in a file. In a program it waits, unless NOW is given, until all running programs have ended; the file named last then runs first. INFILE EOF ends the file that holds it.',
  keepsFinished: true,
  parse(cursor) {
    if (cursor.accept('EOF')) return endFile;
    const file = cursor.expression();
    const now = cursor.accept('NOW');
    const charset = parseCharset(cursor);
    return (session) => {
      const calls = session.state(Calls);

      const name = textOrWord(session, file, 'a file name');
      const [path, set] = [session.path(name), charset(session)];
      const run = (): void => {
        session.state(Units).flush();
        runScript(session, readScript(name, path, set));
      };
      if (now || !calls.frame.invocation) run();
      else calls.deferred.push(run);
    };
  },
};
