import { isNA, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import type { Syntax } from '../../language/syntax.ts';
import { computedOption, switchOption } from '../options/option.ts';
import type { Command, Family } from '../records.ts';
import type { Session } from '../session.ts';
import { Calls, Reported, Stop } from './frames.ts';

const TRAP: Command = {
  name: 'TRAP',
  signature: 'TRAP ON label [PRINT | NOPRINT]\nTRAP OFF',
  help: 'Sends the next error in this program or script, or in what it calls, to the label, and then switches itself off. The statement that failed has changed nothing. Without NOPRINT the error is shown too.',
  keepsFinished: true,
  parse(cursor) {
    const label = cursor.expect('ON', 'OFF') === 'ON' ? cursor.name('a label').value : undefined;
    const prints = label !== undefined && cursor.accept('PRINT', 'NOPRINT') !== 'NOPRINT';
    return (session) => {
      const { frame } = session.state(Calls);
      frame.disarm();
      if (label) frame.trap = { label, prints, release: session.journal.keep() };
    };
  },
};

const ERRNAMES = switchOption('ERRNAMES', true, "Puts the error's name in ERRORTEXT, ahead of its message.");

const WRAPERRORS = switchOption('WRAPERRORS', false, 'Breaks the lines of ERRORTEXT after each 72 characters.');

function nameOf(error: DmlError | undefined): string {
  return !error || error instanceof Reported ? '' : error.errorName;
}

function textOf(session: Session, error: DmlError | undefined): string {
  if (!error) return '';
  const text = `ERROR: ${session.option(ERRNAMES) ? `(${error.errorName}) ` : ''}${error.message}`;
  return session.option(WRAPERRORS) ? text.replace(/.{72}(?=.)/gu, '$&\n') : text;
}

/** A bare word is the name itself, unless it stands for a text. */
function signalledName({ binder }: Session, syntax: Syntax): string {
  const object =
    syntax.kind === 'name' && !binder.scope?.(syntax) ? binder.session.catalog.find(syntax.value) : undefined;
  const isText =
    syntax.kind !== 'name' ||
    ((!object || object.kind === 'variable') && binder.reference(syntax)?.type.kind === 'text');
  if (!isText) return syntax.value;
  const name = binder.text(syntax).read();
  return isNA(name) ? '' : String(name);
}

/** The same error again, with the place and the calls that it had when it was trapped. */
function passedOn(Kind: typeof DmlError, { message, place, fix, errorName, cause, calls }: DmlError): DmlError {
  const error = new Kind(message, { place, fix, errorName, cause });
  for (const call of calls) error.calls.push(call);
  return error;
}

const SIGNAL: Command = {
  name: 'SIGNAL',
  signature: 'SIGNAL name [message]\nSIGNAL PRGERR | STOP',
  help: 'Raises an error of your own. SIGNAL ERRORNAME ERRORTEXT passes a trapped error on; PRGERR does so without showing it at each TRAP. STOP quietly ends all running programs.',
  parse(cursor) {
    const word = cursor.accept('STOP', 'PRGERR');
    const name = word ? undefined : cursor.expression();
    const message = name && !cursor.done ? cursor.expression() : undefined;
    return (session) => {
      const last = session.state(Calls).error;
      if (word === 'STOP') throw new Stop();
      if (!name) throw last ? passedOn(Reported, last) : new Reported('the program failed', { errorName: 'PRGERR' });
      const errorName = signalledName(session, name);
      const text = message ? session.binder.text(message).read() : Number.NaN;
      if (last && errorName === nameOf(last) && text === textOf(session, last)) throw passedOn(DmlError, last);
      throw new DmlError(isNA(text) ? `the error ${errorName} was signalled` : String(text), { errorName });
    };
  },
};

export const trapCommands: Family = {
  title: 'Programs',
  commands: [TRAP, SIGNAL],
  options: [
    ERRNAMES,
    WRAPERRORS,
    computedOption('ERRORNAME', TEXT, 'The name of the last error.', (session) => nameOf(session.state(Calls).error)),
    computedOption('ERRORTEXT', TEXT, 'The message of the last error.', (session) =>
      textOf(session, session.state(Calls).error),
    ),
  ],
};
