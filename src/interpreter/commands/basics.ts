import { parseAssignment } from '../assignment.ts';
import { display } from '../expression/display.ts';
import type { Command, Family } from '../records.ts';
import { bound } from '../session.ts';

const SET: Command = {
  name: 'SET',
  signature: '[SET] target = expression [ACROSS composite]',
  help: 'Stores the expression in every cell of the target that is in status. ACROSS keeps to the combinations that a composite already has.',
  example: "sales(store 'Leeds') = sales(store 'York') * 1.1",
  parse: (cursor) => parseAssignment(cursor, false),
};

const SHOW: Command = {
  name: 'SHOW',
  abbreviations: ['SHW'],
  signature: 'SHOW expression [NONL]',
  help: 'Prints one value: that of the first cell in status. NONL leaves the line open.',
  example: 'SHOW TOTAL(sales)',
  parse(cursor) {
    const syntax = cursor.expression();
    const ending = cursor.accept('NONL') ? '' : '\n';
    const expr = bound((binder) => binder.bind(syntax));
    return (session) => {
      const { read, type } = expr(session);
      const text = display(session, read(), type);
      session.output(text + ending);
    };
  },
};

export const basicCommands: Family = { title: 'Basics', commands: [SET, SHOW] };
