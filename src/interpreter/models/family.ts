import type { Named } from '../../cube/named.ts';
import type { Variable } from '../../cube/variable.ts';
import { Cursor } from '../../language/cursor.ts';
import type { Statement } from '../../language/reader.ts';
import type { Definition } from '../../workspace/definition.ts';
import { parseBodyOf } from '../commands/objects.ts';
import type { Action, Command, Family } from '../records.ts';
import { MODEL_OPTIONS } from './options.ts';
import { MODEL_REPORTS } from './reports.ts';
import { runModel } from './run.ts';
import { statementParser } from './specification.ts';

const MODEL: Command = {
  name: 'MODEL',
  signature: [
    'MODEL',
    '  DIMENSION dimension ... | INCLUDE model',
    '  target = expression ...',
    'END',
    'MODEL text',
    'model-name [solution-variable] [NOWARN]',
  ].join('\n'),
  help:
    'Gives the model that is being considered its equations, in any order. A name in an equation is first a value of ' +
    'a listed dimension, and stands for the solution variable at that value. Its name as a command runs the model for ' +
    'the cells in status, all or nothing.',
  example: 'DEFINE pnl MODEL\nMODEL\nDIMENSION line\nprofit = margin - rent\nmargin = sales - cost\nEND\npnl accounts',
  bodyParser: statementParser,
  parse: (cursor, statement) => parseBodyOf('model', cursor, statement),
};

function invokeModel(model: Named, statement: Statement): Action {
  const cursor = Cursor.over(statement.tokens);
  cursor.take();
  const name = cursor.done || cursor.at('NOWARN') ? undefined : cursor.name('a solution variable');
  const warns = !cursor.accept('NOWARN');
  cursor.end();
  return (session) => {
    const solution = name && session.binder.object<Variable>(name, 'variable');
    session.journal.atomically(() => runModel(session, model as Definition, solution, warns));
  };
}

export const models: Family = {
  title: 'Models',
  commands: [MODEL, ...MODEL_REPORTS],
  options: MODEL_OPTIONS,
  invokers: { model: invokeModel },
};
