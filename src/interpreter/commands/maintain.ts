import { isNA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Command, Family } from '../records.ts';

const MAINTAIN: Command = {
  name: 'MAINTAIN',
  abbreviations: ['MNT'],
  signature: 'MAINTAIN dimension ADD value ...',
  help: 'Adds values to a dimension, and sets its status to all values. Each line of a text is one value.',
  parse(cursor) {
    const name = cursor.name('a dimension');
    cursor.expect('ADD');
    const values = cursor.expressions();
    return ({ binder }) => {
      const dimension = binder.dimension(name);
      const keys = new Set<string>();
      for (const value of values) {
        const text = binder.text(value).read();
        for (const key of isNA(text) ? [] : String(text).split('\n')) {
          if (keys.has(key) || dimension.find(key) >= 0) {
            throw new DmlError(`'${key}' is already a value of ${dimension.name}`, { place: value });
          }
          keys.add(key);
        }
      }
      dimension.limit(undefined);
      dimension.members.append([...keys]);
    };
  },
};

export const maintainCommands: Family = { title: 'Dimension values', commands: [MAINTAIN] };
