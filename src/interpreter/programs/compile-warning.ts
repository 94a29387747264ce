import type { Source } from '../../errors/place.ts';
import type { Definition } from '../../workspace/definition.ts';
import { switchOption } from '../options/option.ts';
import type { Session } from '../session.ts';

export const COMPILEWARN = switchOption(
  'COMPILEWARN',
  false,
  'Gives a notice when the text of a program or a model is first used without a COMPILE.',
);

const compiled = new WeakSet<Source>();

export function noteCompiled(session: Session, { name, body }: Definition, isAutomatic = true): void {
  if (!body || compiled.has(body)) return;
  compiled.add(body);
  if (isAutomatic && session.option(COMPILEWARN)) session.notice(`${name} is compiled automatically: its text is new.`);
}
