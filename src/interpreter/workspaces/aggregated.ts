import type { Dimension } from '../../cube/dimension.ts';
import { united } from '../../cube/slot-lists.ts';
import { deletedRelation, recordTotals, totalsAlong } from '../../cube/totals.ts';
import type { Variable } from '../../cube/variable.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Command } from '../records.ts';
import { parseSelection } from '../status/selection.ts';

export const AGGREGATED: Command = {
  name: 'AGGREGATED',
  signature: 'AGGREGATED variable ALONG relation | dimension AT selection',
  help: 'Says that a variable holds totals at these values, as if AGGREGATE had written them: the next AGGREGATE erases those that have no child by then. It changes no cell. With a dimension, the relation is one that has been deleted. EXPORT ALL writes it, and it also suits totals that were loaded or copied.',
  extension: true,
  parse(cursor) {
    const name = cursor.name('a variable');
    cursor.expect('ALONG');
    const along = cursor.name('a relation');
    cursor.expect('AT');
    const select = parseSelection(cursor);
    return ({ binder }) => {
      const variable = binder.object<Variable>(name, 'variable');
      const object = binder.object<Variable | Dimension>(along, 'relation', 'dimension');
      const dimension = object.type.dimension as Dimension;
      const isRelation = object.kind === 'relation';
      if (
        !variable.dimensions.includes(dimension) ||
        (isRelation && !(object as Variable).dimensions.includes(dimension))
      ) {
        throw new DmlError(`${object.name} is not a hierarchy of a dimension of ${variable.name}`, { place: along });
      }
      const relation = isRelation ? (object as Variable) : deletedRelation(variable, dimension);
      const earlier = totalsAlong(variable, relation);
      const slots = select(binder, dimension, dimension.members.order);
      const all = earlier ? united(dimension, [earlier.slots, slots]) : slots;
      recordTotals(variable, relation, all, earlier?.entered);
    };
  },
};
