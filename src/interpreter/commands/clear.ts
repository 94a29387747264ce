import { NA } from '../../cube/types.ts';
import type { Variable } from '../../cube/variable.ts';
import { assignment } from '../assignment.ts';
import { constant } from '../expression/expr.ts';
import { variableExpr } from '../expression/references.ts';
import type { Command, Family } from '../records.ts';

const CLEAR: Command = {
  name: 'CLEAR',
  signature: 'CLEAR [STATUS | ALL] [VALUES] FROM variable ...',
  help: 'Sets the cells in status to NA. ALL sets every cell, and gives the memory back. CLEAR ALL CACHE does nothing, since no result is cached between statements.',
  example: 'CLEAR ALL FROM sales',
  lacks: 'AGGREGATES, LEAVES, PRECOMPUTES, NONPRECOMPUTES and partitions',
  parse(cursor) {
    const all = cursor.accept('STATUS', 'ALL') === 'ALL';
    const cache = all && cursor.accept('CACHE');
    cursor.refuse(['AGGREGATES', 'LEAVES', 'PRECOMPUTES', 'NONPRECOMPUTES'], 'is not supported: LIMIT to those values');
    const erases = cursor.accept('VALUES') || !cache;
    cursor.expect('FROM');
    const names = cursor.names('a variable');
    return (session) => {
      const variables = names.map((name) => session.binder.object<Variable>(name, 'variable', 'relation'));
      for (const variable of erases ? variables : []) {
        if (!variable.cells) continue;
        if (all || variable.dimensions.every(({ status, size }) => status.length === size)) variable.replace(undefined);
        else assignment(session, variableExpr(variable), constant(variable.type, NA))();
      }
    };
  },
};

export const clearCommands: Family = { title: 'Objects', commands: [CLEAR] };
