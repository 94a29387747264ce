import { writeFileSync } from 'node:fs';
import { DmlError } from '../../errors/dml-error.ts';
import { replaceFile } from '../../errors/replace-file.ts';
import { attempt } from '../../errors/system.ts';
import type { Cursor } from '../../language/cursor.ts';
import { requiredText } from '../commands/basics.ts';
import type { Action, Command } from '../records.ts';
import { writeScript } from './script.ts';

const BUFFER_CHARACTERS = 1 << 18;

/** Reads what follows `EXPORT ALL`. */
export function parseExportAll(cursor: Cursor): Action {
  cursor.expect('TO');
  cursor.refuse(['EIF'], "is not supported: write TO FILE 'model.dml'");
  cursor.expect('FILE');
  const file = cursor.expression();
  return (session) => {
    const name = requiredText(session, file, 'a file name');
    if (!/\.dml$/i.test(name)) {
      throw new DmlError("EXPORT ALL writes a script, so the file's name must end in .dml", {
        place: file,
        fix: 'For a table, name the variables. UPDATE saves a workspace file.',
      });
    }
    const write = (descriptor: number): void => {
      let pending = '';
      writeScript(session, (line) => {
        pending += `${line}\n`;
        if (pending.length < BUFFER_CHARACTERS) return;
        writeFileSync(descriptor, pending);
        pending = '';
      });
      writeFileSync(descriptor, pending);
    };
    attempt(`write ${name}`, () => replaceFile(session.path(name), write));
  };
}

export const EXPORT_ALL: Command = {
  name: 'EXPORT',
  signature: "EXPORT ALL TO FILE 'name.dml'",
  help: 'EXPORT ALL writes a script that rebuilds the current workspace with its what-ifs, whatever the status.',
  parse(cursor) {
    cursor.expect('ALL');
    return parseExportAll(cursor);
  },
};
