import { DmlError } from '../../errors/dml-error.ts';
import { replaceFile } from '../../errors/replace-file.ts';
import { attempt } from '../../errors/system.ts';
import { writeBuffered } from '../../exchange/write/table.ts';
import type { Cursor } from '../../language/cursor.ts';
import { requiredText } from '../expression/required-text.ts';
import type { Action } from '../records.ts';
import { writeScript } from './script.ts';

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
      writeBuffered(descriptor, (add) => writeScript(session, (line) => add(`${line}\n`)));
    };
    attempt(`write ${name}`, () => replaceFile(session.path(name), write));
  };
}
