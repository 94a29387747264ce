// The properties that mean something to the engine. The statements that they steer read them by name.
import type { Family, Topic } from '../records.ts';

function property(name: string, value: string, help: string): Topic {
  return { name, signature: `PROPERTY '${name}' ${value}`, help };
}

export const systemProperties: Family = {
  title: 'Objects',
  properties: [
    property('$NATRIGGER', "'expression'", 'What a variable gives in place of its NA cells.'),
    property(
      '$AGGMAP',
      "'aggmap'",
      'The aggmap that AGGREGATE uses for a variable, and that fills in its totals when it is read.',
    ),
    property('$ALLOCMAP', "'aggmap'", 'The aggmap that ALLOCATE uses for a variable when none is named.'),
    property('$COUNTVAR', "'variable'", 'The COUNTVAR of each AGGREGATE of a variable.'),
    property('$AGGREGATE_FROM', "'object'", 'The FROM of each AGGREGATE of a variable.'),
    property('$AGGREGATE_FROMVAR', "'variable'", 'The FROMVAR of each AGGREGATE of a variable.'),
    property('$AGGREGATE_FORCECALC', 'YES', "Has a variable's totals computed when read, even where one is stored."),
    property('$AGGREGATE_FORCEORDER', 'YES', 'Asks for relations to apply in the order written, which they always do.'),
    property(
      '$VARCACHE',
      "'place'",
      'Where Oracle keeps totals computed on reading. It is a storage hint, and changes nothing.',
    ),
  ],
};
