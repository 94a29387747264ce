import { type DataType, isNA, TEXT } from '../../cube/types.ts';
import { DmlError } from '../../errors/dml-error.ts';
import { readStatements, sourceOf } from '../../language/reader.ts';
import type { Definition } from '../../workspace/definition.ts';
import { parseBodyOf } from '../commands/objects.ts';
import { convert, toDecimal } from '../expression/convert.ts';
import { compute, type Expr } from '../expression/expr.ts';
import { storeFailure } from '../failure.ts';
import type { Command, Family } from '../records.ts';
import { printStandardHeading } from '../report/paging.ts';
import { bound, type Session } from '../session.ts';
import { BLOCK_WORDS } from './block-words.ts';
import { CALL_FUNCTIONS } from './call-functions.ts';
import { bindCall, invokeProgram, parseArguments, readProgram } from './calls.ts';
import { execute, PRGTRACE } from './execute.ts';
import { Calls, EXIT, Frame, jumpTo } from './frames.ts';
import { parseLoopAxes } from './headers.ts';
import { type Hold, Loops, OKFORLIMIT } from './loops.ts';
import { routineOf } from './routine.ts';

const PROGRAM: Command = {
  name: 'PROGRAM',
  signature: 'PROGRAM\n  statement ...\nEND\nPROGRAM text',
  help: 'Gives the program that was last defined or considered its statements. Run it by its name, with CALL, or in an expression.',
  example: 'DEFINE twice PROGRAM DECIMAL\nPROGRAM\nARGUMENT n DECIMAL\nRETURN n * 2\nEND\nSHOW twice(21)',
  parse: (cursor, statement) => parseBodyOf('program', cursor, statement),
};

const CALL: Command = {
  name: 'CALL',
  signature: 'CALL program [(argument ...)]',
  help: 'Runs a program with the values of the arguments, and ignores what it returns. Missing arguments are NA.',
  keepsFinished: true,
  parse(cursor) {
    const name = cursor.name('a program');
    const list = parseArguments(cursor.acceptGroup('parentheses'));
    // The language describes STDHDR as a program.
    if (name.value === 'STDHDR' && list.length === 0) return printStandardHeading;
    const call = bound((binder) => bindCall(binder, binder.object<Definition>(name, 'program'), list));
    return (session) => void call(session)();
  },
};

/** A number that leaves a program of no declared type as text keeps all its digits. */
function returned(session: Session, expr: Expr, type: DataType, isDeclared: boolean): Expr {
  if (isDeclared || type.kind !== 'text' || expr.type.kind !== 'number') return convert(session, expr, type);
  return compute(TEXT, [toDecimal(expr)], String);
}

const RETURN: Command = {
  name: 'RETURN',
  signature: 'RETURN [expression]',
  help: 'Ends a program or a script. A program that was called in an expression gives this value, in its declared type.',
  keepsFinished: true,
  parse(cursor) {
    const syntax = cursor.done ? undefined : cursor.expression();
    const plan = bound((binder) => {
      return { binder, calls: binder.session.state(Calls), values: new Map<DataType | undefined, Expr>() };
    });
    return (session) => {
      const { binder, calls, values } = plan(session);
      const { frame } = calls;
      const type = frame.invocation?.resultType;
      if (syntax) {
        let value = values.get(type);
        if (!value) {
          const isDeclared = (session.catalog.find(frame.name) as Definition | undefined)?.type !== undefined;
          value = type?.dimension ? binder.value(syntax, type.dimension) : binder.bind(syntax);
          if (type) value = returned(session, value, type, isDeclared);
          values.set(type, value);
        }
        try {
          frame.result = value.read();
        } catch (error) {
          throw storeFailure(error, () => `the result of ${frame.name}`, type);
        }
      }
      frame.jump = EXIT;
    };
  },
};

const GOTO: Command = {
  name: 'GOTO',
  signature: 'GOTO label',
  help: 'Goes on at the line `label:` of the same program or script. It may leave a FOR loop, but not enter one.',
  keepsFinished: true,
  parse(cursor) {
    const label = cursor.name('a label');
    return (session) => jumpTo(session, label.value);
  },
};

const ACROSS: Command = {
  name: 'ACROSS',
  signature: "ACROSS dimension ... DO 'statements' [WHERE condition]",
  help: 'Runs the statements in a text once for each combination of values in status, first dimension slowest, where the condition holds.',
  example: "ACROSS store DO 'SHOW store' WHERE sales GT 0",
  keepsFinished: true,
  parse(cursor) {
    const axes = parseLoopAxes(cursor, 'DO');
    cursor.expect('DO');
    const text = cursor.expression();
    const where = cursor.accept('WHERE') ? cursor.expression() : undefined;
    const condition = bound((binder) => where && binder.boolean(where));
    return (session) => {
      const statements = session.binder.text(text).read();
      if (isNA(statements)) throw new DmlError('the statements of ACROSS cannot be NA', { place: text });
      const routine = routineOf(readStatements(sourceOf('ACROSS', String(statements))), false);
      const calls = session.state(Calls);
      const frame = new Frame('ACROSS');
      calls.enter(frame);
      let hold: Hold | undefined;
      try {
        hold = session.state(Loops).loop(axes(session));
        for (let more = hold !== undefined; more; more = frame.jump === undefined && hold?.advance() === true) {
          if (session.afresh(() => condition(session)?.read() ?? 1) === 1) execute(session, routine, frame);
        }
      } finally {
        hold?.leave();
        calls.leave();
      }
      if (frame.jump !== undefined) jumpTo(session, frame.jump);
    };
  },
};

export const programCommands: Family = {
  title: 'Programs',
  commands: [PROGRAM, CALL, RETURN, GOTO, ACROSS, ...BLOCK_WORDS],
  functions: CALL_FUNCTIONS,
  options: [OKFORLIMIT, PRGTRACE],
  invokers: {
    program(object, statement) {
      const call = bound(({ session }) => invokeProgram(session, object, statement));
      return (session) => void call(session)();
    },
  },
  readers: { program: readProgram },
};
