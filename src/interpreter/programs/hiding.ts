import { createHash } from 'node:crypto';
import type { Named } from '../../cube/named.ts';
import { TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Cursor } from '../../language/cursor.ts';
import { HIDDEN, isHidden } from '../commands/definition-text.ts';
import { setProperty } from '../commands/objects.ts';
import { requiredText } from '../expression/required-text.ts';
import type { Action, Command } from '../records.ts';

function parseHiding(hides: boolean): (cursor: Cursor) => Action {
  return (cursor) => {
    const [name, seed] = [cursor.name('a program'), cursor.expression()];
    return (session) => {
      const object = session.binder.object<Named>(name, 'program', 'model');
      if (isHidden(object) === hides) {
        throw new DmlError(`${object.name} is ${hides ? 'hidden already' : 'not hidden'}`, { place: name });
      }
      const value = createHash('sha256')
        .update(requiredText(session, seed, 'the seed'))
        .digest('hex');
      if (!hides && object.properties.get(HIDDEN)?.value !== value) {
        throw new DmlError(`${object.name} was hidden with another seed`, { place: seed });
      }
      setProperty(session, object, HIDDEN, hides ? { type: TEXT, value } : undefined);
    };
  };
}

export const HIDE: Command = {
  name: 'HIDE',
  signature: "HIDE program 'seed'",
  help: 'Keeps the text of a program or a model out of DESCRIBE, OBJ and EDIT, by giving it the property $HIDDEN. It keeps no secret: errors, traces, EXPORT ALL and the workspace file still hold the text.',
  parse: parseHiding(true),
};

export const UNHIDE: Command = {
  name: 'UNHIDE',
  signature: "UNHIDE program 'seed'",
  help: 'Takes back a HIDE that had the same seed.',
  parse: parseHiding(false),
};
