import { sourceOf } from '../../language/reader.ts';
import type { Definition } from '../../workspace/definition.ts';
import { formulaExpr, RECURSIVE, TRIGGERMAXDEPTH } from '../expression/formula.ts';
import type { Command, Family } from '../records.ts';
import { considered } from './objects.ts';

const EQ: Command = {
  name: 'EQ',
  signature: 'EQ [expression]',
  help: 'Gives the formula being considered its expression, or with none makes it NA. Names in it are looked up when the formula is used.',
  example: 'DEFINE margin FORMULA DECIMAL <store>\nEQ sales - costs',
  parse(cursor) {
    const { mark } = cursor;
    if (!cursor.done) cursor.expression();
    const text = cursor.textSince(mark);
    return (session) => {
      const formula = considered<Definition>(session, 'formula');
      session.journal.set(formula, 'body', text ? sourceOf(formula.name, text) : undefined, session.catalog.touch);
    };
  },
};

export const formulas: Family = {
  title: 'Objects',
  commands: [EQ],
  options: [RECURSIVE, TRIGGERMAXDEPTH],
  readers: { formula: (formula, { session }) => formulaExpr(session, formula as Definition) },
};
