import { DmlError } from '../../errors/dml-error.ts';
import { Cursor } from '../../language/cursor.ts';
import { Definition } from '../../workspace/definition.ts';
import { Arguments } from '../expression/arguments.ts';
import { compileModel } from '../models/compile.ts';
import { switchOption } from '../options/option.ts';
import type { Command } from '../records.ts';
import type { Session } from '../session.ts';
import { Checker } from './check.ts';
import { ObjectNames } from './check-names.ts';
import { noteCompiled } from './compile-warning.ts';
import { Program } from './program.ts';

export const COMPILEMESSAGE = switchOption(
  'COMPILEMESSAGE',
  true,
  'Whether COMPILE shows the mistakes that do not keep a program from starting.',
);

function compile(session: Session, definition: Definition): void {
  const { kind, body } = definition;
  if (!body) return;
  noteCompiled(session, definition, false);
  if (kind === 'model') compileModel(session, definition);
  else if (kind === 'formula') {
    const start = { source: body, offset: 0 };
    session.vocabulary.readers.formula(definition, new Arguments(session.binder, new Cursor([], start), start));
  } else {
    if (kind === 'program') Program.of(session, definition);
    const checker = new Checker(session, session.state(ObjectNames));
    checker.body(definition.mapType ?? 'PROGRAM', body);
    const mistakes = checker.finish();
    if (kind !== 'program' && mistakes.length > 0) throw mistakes[0];
    if (session.option(COMPILEMESSAGE))
      for (const mistake of mistakes) session.notice(`warning: ${mistake.describe()}`);
  }
}

export const COMPILE: Command = {
  name: 'COMPILE',
  signature: 'COMPILE name',
  help: "Checks a program, model, formula or aggmap without running it. Each mistake in a program's statements is shown, such as a name that is not defined, and is an error only when that statement runs; any other mistake is an error now.",
  parse(cursor) {
    const name = cursor.name();
    return (session) =>
      compile(session, session.binder.object<Definition>(name, 'program', 'model', 'formula', 'aggmap'));
  },
};

export const ALLCOMPILE: Command = {
  name: 'ALLCOMPILE',
  signature: 'ALLCOMPILE',
  help: 'Runs COMPILE on all that it applies to in the current workspace. It prints each name, and shows each mistake.',
  lacks: 'the count of objects after which to UPDATE',
  parse(cursor) {
    if (!cursor.done)
      throw new DmlError('ALLCOMPILE with a count is not supported', {
        place: cursor.place,
        fix: 'Leave it out, and run UPDATE afterwards.',
      });
    return (session) => {
      for (const object of session.catalog.workspaces[0].objects.values()) {
        if (!(object instanceof Definition)) continue;
        session.print(`Compiling ${object.name}`);
        try {
          compile(session, object);
        } catch (error) {
          if (!(error instanceof DmlError)) throw error;
          session.notice(`warning: ${error.describe()}`);
        }
      }
    };
  },
};
