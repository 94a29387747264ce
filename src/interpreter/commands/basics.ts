import { isNA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Syntax } from '../../language/syntax.ts';
import { parseAssignment } from '../assignment.ts';
import { display } from '../expression/display.ts';
import type { Command, Family } from '../records.ts';
import { bound, type Session } from '../session.ts';

/** The text that an argument holds now. `what` words the refusal of NA. */
export function requiredText({ binder }: Session, syntax: Syntax, what: string): string {
  const text = binder.text(syntax).read();
  if (isNA(text)) throw new DmlError(`${what} cannot be NA`, { place: syntax });
  return String(text);
}

/** As `requiredText`, except that a word that names nothing stands for itself. */
export function textOrWord(session: Session, syntax: Syntax, what: string): string {
  return syntax.kind === 'name' && !session.binder.reference(syntax)
    ? syntax.text
    : requiredText(session, syntax, what);
}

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
