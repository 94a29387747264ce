import { Dimension } from '../../cube/dimension.ts';
import { Valueset } from '../../cube/valueset.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Command, Family } from '../records.ts';
import { parseSelection } from '../status/selection.ts';

const LIMIT: Command = {
  name: 'LIMIT',
  abbreviations: ['LMT'],
  signature: 'LIMIT dimension TO | ADD | KEEP | REMOVE selection',
  help: 'Sets which values of a dimension statements work on, and their order.',
  parse(cursor) {
    const name = cursor.name('a dimension');
    const verb = cursor.expect('TO', 'ADD', 'KEEP', 'REMOVE');
    const selection = parseSelection(cursor);
    return ({ binder }) => {
      const limited = binder.object<Dimension | Valueset>(name, 'dimension', 'valueset');
      const dimension = limited instanceof Valueset ? limited.dimension : limited;
      const { status } = limited;
      const { order } = dimension.members;
      let slots = selection(binder, dimension, verb === 'TO' || verb === 'ADD' ? order : status);
      if (verb === 'ADD') slots = Int32Array.from(new Set([...status, ...slots]));
      else if (verb !== 'TO') {
        const chosen = new Set(slots);
        slots = status.filter((slot) => chosen.has(slot) === (verb === 'KEEP'));
      }
      if (slots.length === 0 && slots !== order && limited === dimension) {
        throw new DmlError(`this would leave no value of ${dimension.name} in status`);
      }
      limited.limit(slots === order ? undefined : slots);
    };
  },
};

const ALLSTAT: Command = {
  name: 'ALLSTAT',
  signature: 'ALLSTAT',
  help: 'Puts all values of every dimension back in status.',
  parse: () => (session) => {
    for (const object of session.catalog.objects) if (object instanceof Dimension) object.limit(undefined);
  },
};

export const limitCommands: Family = { title: 'Status', commands: [LIMIT, ALLSTAT] };
