import { isNA } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Syntax } from '../../language/syntax.ts';
import type { Session } from '../session.ts';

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
